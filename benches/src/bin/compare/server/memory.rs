//! What one long match holds, and whether many short ones leave anything behind.

use std::{
    collections::BTreeMap,
    net::SocketAddr,
    time::{Duration, Instant, SystemTime},
};

use anyhow::{Result, ensure};
use carom_net::Duel;
use carom_netcode::{SecretKey, internal::Scratch};
use carom_server::{Address, Config, Hosted, Server};
use carom_sim::TICKS_PER_SECOND;

use super::{
    COUNTDOWN,
    crowd::{ARRIVAL_INTERVAL, PATIENCE, Player},
    native::NativePlayer,
    network::{Network, Transport},
    process::{Binary, KEY, Process},
    report::{Memory, Sample},
    script::{RULES, Script},
};
use crate::allocator::live_bytes;

/// One tick short of the time limit, when a match is at its largest.
const LONG_TICKS: usize = 300 * TICKS_PER_SECOND as usize - 1;
/// What a short match plays. The server takes this much during the countdown.
const SHORT_TICKS: usize = 100;
const SAMPLES: usize = 5;

pub fn measure(binary: &Binary, churn: usize) -> Result<Memory> {
    Ok(Memory {
        five_minute_match_bytes: long_match()?,
        churn: come_and_go(&binary.start(&[])?, churn)?,
    })
}

/// The heap that a five-minute match and its two connections add to the core. The binary will not
/// let a match outrun its clock, so this one runs in this process, in virtual time.
fn long_match() -> Result<usize> {
    let script = Script::duel(0, LONG_TICKS);
    let config = Config {
        key: Some(SecretKey::from_bytes(KEY)),
        ..Config::new(Hosted::refereed::<Duel>(&RULES)?)
    };
    let new_server = || {
        let mut server = Server::new(config.clone(), [0; 32]);
        server.set_date(Duration::ZERO, SystemTime::now());
        server
    };
    let (mut server, mut players, mut scratch) = (
        new_server(),
        NativePlayer::dialing(0, &script),
        Scratch::default(),
    );
    let addresses = [1, 2].map(|port| Address::from(SocketAddr::from(([127, 0, 0, 1], port))));
    let lobby_ticks = (COUNTDOWN.as_secs() as usize + 1) * TICKS_PER_SECOND as usize;
    for tick in 0..lobby_ticks + LONG_TICKS {
        let now = Duration::from_secs(tick as u64) / TICKS_PER_SECOND;
        for (player, address) in players.iter_mut().zip(addresses) {
            if tick >= lobby_ticks {
                player.play_tick();
            }
            while let Some(datagram) = player.poll_transmit(now, &mut scratch) {
                server.handle_datagram(now, address, datagram);
            }
        }
        server.handle_timeout(now);
        while let Some((to, datagram)) = server.poll_transmit(now) {
            players[usize::from(to == addresses[1])].handle_datagram(
                now,
                datagram,
                &mut scratch,
            )?;
        }
    }
    ensure!(
        players.iter().all(|player| player.heard() == LONG_TICKS),
        "the long match stalled"
    );
    let held_by = |server: Server| {
        let before = live_bytes();
        drop(server);
        before.abs_diff(live_bytes())
    };
    Ok(held_by(server) - held_by(new_server()))
}

/// Players arrive as fast as the server admits them, play a moment, and leave.
fn come_and_go(server: &Process, matches: usize) -> Result<Vec<Sample>> {
    let script = Script::duel(0, SHORT_TICKS);
    let (mut network, mut scratch) = (Network::new(server.address)?, Scratch::default());
    let mut present = BTreeMap::new();
    let (mut arrived, mut gone, mut samples) = (0, 0, Vec::new());
    let (epoch, mut progressed) = (Instant::now(), Instant::now());
    while gone < matches {
        ensure!(
            progressed.elapsed() < PATIENCE,
            "the server stopped taking matches after {gone}"
        );
        let now = epoch.elapsed();
        if arrived < matches && now >= ARRIVAL_INTERVAL * 2 * arrived as u32 {
            present.insert(arrived, (NativePlayer::dialing(arrived, &script), false));
            arrived += 1;
        }
        network.receive(
            &mut |index, _, datagram| match present.get_mut(&(index / 2)) {
                Some((players, _)) => {
                    players[index % 2].handle_datagram(now, datagram, &mut scratch)
                }
                None => Ok(()),
            },
        )?;
        let mut finished = Vec::new();
        for (&game, (players, has_played)) in &mut present {
            if players.iter().all(Player::is_seated) && !std::mem::replace(has_played, true) {
                (0..SHORT_TICKS).for_each(|_| players.iter_mut().for_each(Player::play_tick));
            }
            if players.iter().all(|player| player.heard() == SHORT_TICKS) {
                players.iter_mut().for_each(NativePlayer::leave);
                finished.push(game);
            }
            for (side, player) in players.iter_mut().enumerate() {
                while let Some(datagram) = player.poll_transmit(now, &mut scratch) {
                    network.send(2 * game + side, datagram)?;
                }
            }
        }
        for game in finished {
            present.remove(&game);
            (gone, progressed) = (gone + 1, Instant::now());
            if gone * SAMPLES / matches > samples.len() {
                samples.push(Sample {
                    matches: gone,
                    rss_mib: server.rss_mib()?,
                });
            }
        }
    }
    Ok(samples)
}
