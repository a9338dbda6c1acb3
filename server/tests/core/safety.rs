//! Strangers, garbage and limits.

use std::net::SocketAddr;

use carom_net::{
    Endpoint, Failure, PublicKey, Refusal, Urgency,
    internal::{Dialer, Rejection},
};
use carom_server::{Address, Limits, Server};

use crate::{puppet::Puppet, *};

/// Each is in a /24 of its own.
fn stranger(host: u16) -> Address {
    SocketAddr::from(([127, 200 + (host >> 8) as u8, host as u8, 1], 9)).into()
}

/// Bytes of every length up to well past a datagram, with each kind of first byte.
fn garbage(lab: &mut Lab) -> Vec<Vec<u8>> {
    let starts = [
        &[][..],
        &[0x80, 2, 1],
        &[0x81],
        &[0x82],
        &[0x83],
        &[0xc0, 0, 0],
        &[0xc0, 0, 1],
        &[0xff; 3],
    ];
    let lengths = (0..130).chain([547, 548, 549, 1200, 65_000]);
    let noise: Vec<u8> = std::iter::repeat_with(|| lab.seed())
        .flatten()
        .take(66_000)
        .collect();
    let each = |len| {
        starts.map(|start| {
            start
                .iter()
                .chain(&noise[len % 999..])
                .take(len)
                .copied()
                .collect()
        })
    };
    lengths.flat_map(each).collect()
}

#[test]
fn garbage_and_oversized_datagrams_change_nothing_in_client_or_server() {
    let results = [false, true].map(|disturbed| {
        let mut lab = lab_lasting(10, 1);
        let players = pair(&mut lab, Profile::LAN);
        lab.run(seconds(2));
        let (now, from) = (lab.now(), lab.host(players[0]).address);
        for datagram in garbage(&mut lab).iter().filter(|_| disturbed) {
            lab[players[0]].handle_datagram(now, datagram);
            lab.server
                .handle_datagrams(now, [(stranger(0), &datagram[..])].into_iter());
            // The answer to a hello would use up the pipe's luck, and so change the match.
            if datagram.first() != Some(&0x80) {
                lab.server.handle_datagram(now, from, datagram);
            }
        }
        assert_eq!(lab.server.metrics().connections, 2);
        (
            verdict(&mut lab, &players),
            players.map(|player| lab[player].stats()),
        )
    });
    assert_eq!(results[0], results[1]);
}

#[test]
fn an_unproven_address_costs_no_memory_or_key_exchange_and_gets_no_more_than_it_sent() {
    let mut lab = lab_lasting(10, 1);
    let mut datagrams = garbage(&mut lab);
    datagrams.push(
        Dialer::new([1; 32])
            .poll_transmit(Duration::ZERO)
            .unwrap()
            .to_vec(),
    );
    let mut replies = 0;
    for (host, datagram) in datagrams.iter().enumerate() {
        lab.server
            .handle_datagram(seconds(1), stranger(host as u16), datagram);
        let mut sent = 0;
        while let Some((_, reply)) = lab.server.poll_transmit(seconds(1)) {
            (sent, replies) = (sent + reply.len(), replies + 1);
        }
        assert!(sent <= datagram.len());
    }
    let metrics = lab.server.metrics();
    assert!(replies > 0 && metrics.connections == 0 && metrics.handshakes == 0);
}

/// Runs a handshake, and gives its outcome if the server answers.
fn dial(
    server: &mut Server,
    now: Duration,
    from: Address,
    seed: u16,
) -> Option<Result<(), Rejection>> {
    let mut dialer = Dialer::new(std::array::from_fn(|index| (seed >> (index % 2 * 8)) as u8));
    loop {
        server.handle_datagram(now, from, dialer.poll_transmit(now)?);
        match dialer.handle(server.poll_transmit(now)?.1) {
            Ok(None) => {}
            outcome => return Some(outcome.map(drop)),
        }
    }
}

#[test]
fn connections_are_limited_overall_and_for_one_address_and_a_full_server_says_so() {
    let limits = Limits {
        connections: 5,
        connections_per_address: 3,
        ..Limits::default()
    };
    let mut server = Server::new(
        Config {
            limits,
            ..Config::default()
        },
        [1; 32],
    );
    let (open, full) = (Some(Ok(())), Some(Err(Rejection::Full)));
    // Past each limit are a few places for rejoining: two for the address, and three in all.
    let hosts = [1, 1, 1, 1, 1, 1, 2, 3, 4, 5].into_iter().zip(0..);
    let outcomes: Vec<_> = hosts
        .map(|(host, seed)| dial(&mut server, seconds(1), stranger(host), seed))
        .collect();
    assert_eq!(
        outcomes,
        [open, open, open, open, open, full, open, open, open, full]
    );

    // They never made a request, so their places come free.
    for now in [7, 8].map(seconds) {
        server.handle_timeout(now);
        while server.poll_transmit(now).is_some() {}
    }
    assert_eq!(dial(&mut server, seconds(8), stranger(1), 99), open);
}

#[test]
fn one_address_can_try_only_twenty_rooms_a_second() {
    let limits = Limits {
        connections_per_address: usize::MAX,
        ..Limits::default()
    };
    let mut server = Server::new(
        Config {
            limits,
            ..Config::default()
        },
        [1; 32],
    );
    let opened = (0..1000)
        .filter(|&try_| dial(&mut server, millis(2) * try_.into(), stranger(1), try_).is_some());
    assert!(
        (540..=552).contains(&opened.count()),
        "a burst of 512, and 40 in two seconds"
    );
    assert_eq!(
        dial(&mut server, seconds(2), stranger(2), 1000),
        Some(Ok(()))
    );
}

/// Addresses that spread over a network, and its multiple of the limits.
type Network = (fn(u8) -> Address, usize);

/// A /56, a /48, a /32 and a /24.
const NETWORKS: [Network; 4] = [
    (|n| ipv6([0x2001, 0xdb8, 0, n.into()]), 2),
    (|n| ipv6([0x2001, 0xdb8, 0, u16::from(n) << 8]), 4),
    (|n| ipv6([0x2001, 0xdb8, n.into(), 0]), 16),
    (|n| SocketAddr::from(([203, 0, 113, n], 9)).into(), 4),
];

fn ipv6([a, b, c, d]: [u16; 4]) -> Address {
    SocketAddr::from(([a, b, c, d, 0, 0, 0, 1], 9)).into()
}

#[test]
fn one_network_cannot_fill_the_server() {
    for ((address, multiple), connections) in NETWORKS.into_iter().flat_map(|n| [(n, 200), (n, 16)])
    {
        let limits = Limits {
            connections,
            connections_per_address: 4,
            ..Limits::default()
        };
        let config = Config {
            limits,
            ..Config::default()
        };
        let mut server = Server::new(config, [1; 32]);
        let opened = (0..=255).filter(|&n| {
            dial(&mut server, millis(2) * n.into(), address(n), n.into()) == Some(Ok(()))
        });
        let limit = (4 * multiple).min(connections / 2);
        assert_eq!(opened.count(), limit + limit / 4 + 2);
        assert_eq!(
            dial(&mut server, seconds(1), stranger(1), 999),
            Some(Ok(()))
        );
    }
}

#[test]
fn one_network_cannot_use_up_the_handshakes() {
    for (address, multiple) in NETWORKS {
        let mut server = Server::new(Config::default(), [1; 32]);
        // Two thousand a second, for a second and a half.
        let now = |attempt: u16| Duration::from_micros(500) * attempt.into();
        for attempt in 0..3000 {
            dial(&mut server, now(attempt), address(attempt as u8), attempt);
        }
        let handshakes = server.metrics().handshakes as usize;
        assert!(handshakes <= 512 + 30 * multiple, "{handshakes}");
        for host in 0..50 {
            let outcome = dial(&mut server, now(3000), stranger(host), 3000 + host);
            assert_eq!(outcome, Some(Ok(())));
        }
    }
}

#[test]
fn matches_and_spectators_are_limited() {
    let limits = Limits {
        matches: 1,
        spectators: 1,
        ..Limits::default()
    };
    let mut lab = Lab::new(
        Config {
            limits,
            ..Config::default()
        },
        1,
    );
    pair(&mut lab, Profile::LAN);
    let watch = ClientConfig::new(Request::Watch("arena".parse().unwrap()));
    let clients = [watch.clone(), watch, play("third", None)].map(|config| {
        lab.run(millis(100));
        lab.bot(config, Profile::LAN)
    });
    lab.run(seconds(1));
    let full = Status::Failed(Refusal::Full.into());
    assert_eq!(
        clients.map(|client| lab[client].status()),
        [Status::Playing, full, full]
    );
}

#[test]
fn talking_does_not_put_off_the_wait_for_a_request() {
    let mut lab = lab_lasting(10, 1);
    let puppet = Puppet::add(&mut lab);
    lab[puppet].greets = false;
    for (wait, connections) in [(4900, 1), (500, 0)] {
        lab.run(millis(wait));
        assert_eq!(lab.server.metrics().connections, connections);
    }
    assert!(lab.server.metrics().packets_received > 100);
}

#[test]
fn talking_does_not_put_off_the_wait_for_a_paired_player_to_confirm() {
    let mut lab = lab_lasting(10, 1);
    let honest = lab.bot(play("Honest", Some("arena")), Profile::LAN);
    settle(&mut lab, honest);
    let puppet = Puppet::add(&mut lab);
    // It talks on, but never hears that it has a rival.
    assert!(lab.run_until(seconds(1), |lab| lab[puppet].link.connection().is_some()));
    lab.host(puppet).down.cut(Duration::ZERO..Duration::MAX);
    for (wait, connections) in [(2900, 2), (500, 1)] {
        lab.run(millis(wait));
        assert_eq!(lab.server.metrics().connections, connections);
    }
    assert_eq!(lab[honest].status(), Status::Waiting);
}

#[test]
fn packets_past_the_rate_are_dropped() {
    let mut lab = lab_lasting(10, 1);
    let puppet = Puppet::add(&mut lab);
    lab.run(seconds(1));
    let (now, from) = (lab.now(), lab.host(puppet).address);
    for _ in 0..3000 {
        let packet = lab[puppet]
            .link
            .poll_transmit(now, Urgency::Now, |_| {})
            .unwrap()
            .to_vec();
        lab.server.handle_datagram(now, from, &packet);
    }
    assert!((1000..=1001).contains(&lab.server.metrics().rate_limited));
}

#[test]
fn a_player_who_sends_a_malformed_message_is_cut_off_and_loses() {
    let mut lab = lab_lasting(60, 1);
    let (honest, puppet) = (
        lab.bot(play("honest", Some("arena")), Profile::LAN),
        Puppet::add(&mut lab),
    );
    lab.run(seconds(5));
    lab[puppet]
        .link
        .connection_mut()
        .unwrap()
        .send(&(0u8, u64::MAX));
    let verdict = verdict(&mut lab, &[honest]);
    assert_eq!(
        (verdict.reason, verdict.winner()),
        (Reason::Timeout, Some(1 - lab[puppet].seat))
    );
}

#[test]
fn a_pinned_key_admits_only_its_server() {
    let mut lab = lab_lasting(10, 1);
    let clients = [lab.server.public_key(), PublicKey([9; 32])].map(|key| {
        lab.bot(
            ClientConfig {
                server_key: Some(key),
                ..play("wary", None)
            },
            Profile::LAN,
        )
    });
    lab.run(seconds(1));
    assert_eq!(
        clients.map(|client| lab[client].status()),
        [Status::Waiting, Status::Failed(Failure::WrongKey)]
    );
    assert_eq!(lab[clients[0]].server_key(), Some(lab.server.public_key()));
}

#[test]
fn results_kept_for_absent_players_are_bounded_and_take_no_matchs_place() {
    let limits = Limits {
        matches: 2,
        ..Limits::default()
    };
    let mut lab = Lab::new(
        Config {
            limits,
            ..Config::default()
        },
        1,
    );
    for _ in 0..6 {
        let players = pair(&mut lab, Profile::LAN);
        lab.host(players[0]).asleep = true;
        lab[players[1]].leave();
        lab.run(seconds(16));
    }
    assert_eq!(lab.server.metrics().matches_held, 2);
}

#[test]
fn past_the_limit_on_logs_the_longest_match_is_given_up_and_the_rest_play_on() {
    let limits = Limits {
        // Twenty-five seconds of a duel.
        log_bytes: 25 * 60 * 11,
        ..Limits::default()
    };
    let mut lab = Lab::new(
        Config {
            limits,
            ..hosting(&lasting(20))
        },
        1,
    );
    let older = pair(&mut lab, Profile::LAN);
    lab.run(seconds(6));
    let newer = ["a", "b"].map(|name| lab.bot(play(name, None), Profile::LAN));
    assert_eq!(verdict(&mut lab, &older).reason, Reason::Abandoned);
    assert_eq!(verdict(&mut lab, &newer).reason, TIME);
    assert_eq!(lab.server.metrics().matches_held, 1);
}
