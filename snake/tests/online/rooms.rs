//! Rooms, the queue and rematches, for more than two.

use carom_netcode::{Failure, GameId, GameInfo, PackedSetup, Refusal, Rematch, SetupChoice};

use crate::*;

#[test]
fn the_queue_groups_players_who_ask_for_the_same_size() {
    let mut lab = refereed();
    let players = [3, 2, 3, 4, 3, 2]
        .into_iter()
        .enumerate()
        .map(|(name, seats)| add(&mut lab, play(name, None, seats), Profile::WIFI));
    let players: Vec<_> = players.collect();
    lab.run(seconds(1));
    assert_eq!(
        (names(&lab[players[0]]), names(&lab[players[1]])),
        (vec!["0", "2", "4"], vec!["1", "5"])
    );
    assert_eq!(lab[players[3]].status(), Status::Waiting);
}

#[test]
fn everyone_sees_who_is_there_and_only_the_first_may_start_with_enough() {
    let mut lab = refereed();
    let first = add(&mut lab, play("a", Some("den"), 4), Profile::LAN);
    assert!(!lab[first].lobby().unwrap().can_start);
    let second = add(&mut lab, play("b", Some("den"), 2), Profile::LAN);
    lab[second].start();
    lab.run(seconds(3));
    for (player, can_start) in [(first, true), (second, false)] {
        let lobby = lab[player].lobby().unwrap();
        assert_eq!(
            (&lobby.players[..], lobby.seats, lobby.online),
            (&["a", "b"].map(Name::lossy)[..], 4, 2)
        );
        assert_eq!(lobby.can_start, can_start);
    }
    lab[first].start();
    lab.run(seconds(10));
    assert_eq!(
        lab[second]
            .view()
            .unwrap()
            .absent
            .iter()
            .collect::<Vec<_>>(),
        [2, 3]
    );

    // The seats that were left free go to newcomers, who are in within a second.
    let late =
        ["c", "d", "e"].map(|name| add(&mut lab, play(name, Some("den"), 2), Profile::MOBILE));
    lab.run(seconds(1));
    assert_eq!(
        late.map(|player| lab[player].status()),
        [
            Status::Playing,
            Status::Playing,
            Status::Failed(Refusal::RoomBusy.into())
        ]
    );
    assert_eq!(names(&lab[first]), ["a", "b", "c", "d"]);
    let (_, replay) = finish(&mut lab, &[first, second, late[0], late[1]]);
    assert!(
        replay.inputs(2).take(100).all(|input| input.is_none())
            && replay.inputs(2).last().unwrap().is_some()
    );
    assert_eq!(lab[first].replay().unwrap(), replay);
    assert_eq!(lab[first].stats().stalled_ticks, 0);
}

#[test]
fn a_rematch_takes_those_who_are_still_there() {
    let mut lab = lab_of(Hosted::refereed::<Snakes>(&Setup::default()).unwrap());
    let players = room(&mut lab, &[Profile::WIFI; 4]);
    let (_, first) = finish(&mut lab, &players);
    players[..3]
        .iter()
        .for_each(|&player| lab[player].ask_rematch());
    lab.run(seconds(1));
    assert_eq!(
        [0, 3].map(|seat| lab[players[seat]].rematch()),
        [Rematch::Asked, Rematch::Offered]
    );
    lab[players[3]].leave();
    lab.run(seconds(1));
    assert_eq!(names(&lab[players[0]]), ["0", "1", "2", "(free)"]);
    assert_ne!(finish(&mut lab, &players[..3]).1.seed, first.seed);
}

#[test]
fn whoever_opens_a_room_picks_one_of_the_servers_setups() {
    let small = Setup { size: 9, goal: 1 };
    let mut lab = lab_of(
        Hosted::with_setups::<Snakes>([
            (Name::lossy("big"), &LONG),
            (Name::lossy("small"), &small),
        ])
        .unwrap(),
    );
    let mut ask = |room, setup: &str| {
        let setup = if setup.is_empty() {
            SetupChoice::Default
        } else {
            SetupChoice::Named(Name::lossy(setup))
        };
        add(
            &mut lab,
            ClientConfig {
                setup,
                ..play("a", room, 2)
            },
            Profile::LAN,
        )
    };
    let [opener, _, queued, _, wrong] = [
        (Some("den"), "Small"),
        (Some("den"), "big"),
        (None, "small"),
        (None, ""),
        (Some("x"), "huge"),
    ]
    .map(|(room, setup)| ask(room, setup));
    lab.run(seconds(1));
    assert_eq!(
        [opener, queued].map(|player| lab[player].view().unwrap().world.setup.size),
        [9, 48]
    );
    assert_eq!(
        lab[wrong].status(),
        Status::Failed(Refusal::UnknownSetup.into())
    );
}

#[test]
fn with_no_referee_the_opener_brings_the_setup_and_a_bad_one_is_named() {
    let mut lab = lab_of(Hosted::relayed("snake"));
    let mut open = |room, size| {
        let setup = SetupChoice::Own(PackedSetup::new(&Setup { size, goal: 1 }).unwrap());
        add(
            &mut lab,
            ClientConfig {
                setup,
                ..play("a", Some(room), 2)
            },
            Profile::LAN,
        );
        add(&mut lab, play("b", Some(room), 2), Profile::LAN)
    };
    let (good, bad) = (open("good", 9), open("bad", 3));
    lab.run(seconds(1));
    assert_eq!(lab[good].view().unwrap().world.setup.size, 9);
    assert_eq!(lab[bad].status(), Status::Failed(Failure::Setup));
    assert_eq!(
        lab[bad].setup_error().unwrap().to_string(),
        "size must be from 8 to 100"
    );
}

#[test]
fn another_game_version_or_size_is_refused_with_both_named() {
    let refusal = |mut lab: Lab, id, seats| {
        add(&mut lab, play("first", Some("den"), 3), Profile::LAN);
        let info = GameInfo {
            id,
            ..GameInfo::of::<Snakes>()
        };
        let client = Client::with_game(
            play("b", (seats == 2).then_some("den"), seats),
            lab.seed(),
            info,
            Snakes::new,
        );
        let client = lab.add(client, Profile::LAN, |client: &mut Client<Snakes>, now| {
            client.advance(now, |_, _| 0)
        });
        lab.run(seconds(1));
        lab[client].failure().unwrap().to_string()
    };
    let (newer, other, relay) = (GameId::new("snake", 2), GameId::new("chess", 1), || {
        lab_of(Hosted::relayed("snake"))
    });
    for lab in [refereed(), relay()] {
        assert_eq!(
            refusal(lab, newer, 2),
            "the server plays snake version 1, and this is snake version 2"
        );
    }
    assert_eq!(
        refusal(refereed(), other, 2),
        "the server plays snake version 1, and this is chess version 1"
    );
    assert_eq!(
        refusal(relay(), other, 2),
        "the server plays snake, and this is chess version 1"
    );
    assert_eq!(
        refusal(refereed(), Snakes::ID, 9),
        "the game is for 2 to 8 players"
    );
}

#[test]
fn the_countdown_starts_at_three_though_the_input_delay_is_longer_than_the_round_trip() {
    let mut lab = refereed();
    let first = add(&mut lab, play("a", None, 2), Profile::LAN);
    lab.add_bot(play("b", None, 2), Profile::LAN, &Bots::new(snake::bot));
    assert!(lab.run_until(seconds(1), |lab| lab[first].view().is_some()));
    assert_eq!(lab[first].status().to_string(), "Starting in 3");
}

#[test]
fn a_rooms_first_player_is_still_first_after_dialing_again() {
    let mut lab = refereed();
    let [first, _] =
        ["first", "second"].map(|name| add(&mut lab, play(name, Some("den"), 4), Profile::LAN));
    lab.host(first).down.cut(Duration::ZERO..seconds(4));
    lab.run(seconds(3));
    lab.host(first).address = std::net::SocketAddr::from(([127, 9, 9, 9], 1)).into();
    lab.run(seconds(3));
    assert_eq!(lab.server.metrics().handshakes, 3);
    let lobby = lab[first].lobby().unwrap();
    assert_eq!(
        (lobby.players[0].as_str(), lobby.can_start),
        ("first", true)
    );
}
