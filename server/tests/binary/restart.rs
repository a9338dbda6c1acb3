//! A match outlives the process that served it.

use std::fs;

use carom_net::Replay;

use crate::harness::*;

const FLAGS: &str = "--key key --rules long.toml --replays kept --metrics 127.0.0.1:0 --listen";
const TICKS: u32 = 180;

/// Plays a match whose server is ended by `end`, and then started again.
fn play_through(end: impl FnOnce(Server)) {
    let folder = folder();
    let rules = format!("[match]\ntime_limit = {}\n", TICKS / 60);
    fs::write(folder.path().join("long.toml"), rules).unwrap();
    let start = |address| {
        let flags = Vec::from_iter(FLAGS.split(' ').chain([address]));
        Server::start(&folder, &flags)
    };
    let first = start(LOOPBACK);
    let address = first.address("udp");
    let mut players = pair([(); 2].map(|()| Link::udp(address)));
    play_a_little(&mut players);
    end(first);

    let address = address.to_string();
    let second = start(&address);
    let verdict = finish(&mut players);
    assert_eq!((verdict.reason, verdict.ticks), (TIME, TICKS));
    // The replay waits until they have acknowledged the result.
    eventually(|| {
        _ = players.each_mut().map(Player::frame);
        (second.metric("carom_replays_written_total") == 1).then_some(())
    });
    assert_eq!(second.metric("carom_matches_resumed_total"), 1);
    assert_eq!(second.metric("carom_matches_started_total"), 0);

    let kept = Vec::from_iter(fs::read_dir(folder.path().join("kept")).unwrap().flatten());
    assert_eq!(kept.len(), 1);
    let replay = Replay::load(kept[0].path()).unwrap();
    assert_eq!((replay.verify(), replay.verdict), (Ok(()), verdict));
    for player in &players {
        let own = player.client.replay().unwrap();
        assert!((0..2).all(|seat| own.inputs(seat).eq(replay.inputs(seat))));
    }
}

#[test]
fn a_match_goes_on_after_its_server_is_killed() {
    play_through(drop);
}

#[test]
#[cfg(unix)]
fn sigusr2_leaves_a_match_to_the_next_run() {
    play_through(|server| {
        server.signal("USR2");
        // The players are not running, so a server that waited for the match would not exit.
        let (status, log) = server.exit();
        assert!(status.success() && !log.contains("match ended"), "{log}");
    });
}

#[test]
#[cfg(unix)]
fn with_no_key_sigusr2_lets_a_match_finish() {
    let folder = folder();
    let server = Server::start(&folder, &["--rules", "short.toml"]);
    let mut players = pair([(); 2].map(|()| Link::udp(server.address("udp"))));
    server.signal("USR2");
    assert_eq!(finish(&mut players).reason, TIME);
    assert!(server.exit().0.success());
}
