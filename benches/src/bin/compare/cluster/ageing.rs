//! Plays matches to five minutes in virtual time, each at a server in this process. Those have the
//! binary's key, so it takes the matches up as it would from an earlier run of its own.

use std::{
    net::SocketAddr,
    time::{Duration, SystemTime},
};

use anyhow::{Result, ensure};
use carom_net::Duel;
use carom_netcode::{Endpoint, SecretKey};
use carom_server::{Address, Config, Hosted, Server};
use carom_sim::{Rules, TICKS_PER_SECOND};

use super::{RULES_FILE, crowd::Player};
use crate::server::{native::seed, process::KEY};

const TICKS: u32 = 300 * TICKS_PER_SECOND;
/// The players' time at the end: five minutes, the countdown, and some to spare.
pub const AGE: Duration = Duration::from_secs(305);
/// The last stretch, in which each player gets a receipt with today's date.
const LAST: Duration = Duration::from_secs(7);
/// A frame. A log does not depend on the frame rate, and packets are most of the work.
const STEP: Duration = Duration::from_millis(100);

struct Table {
    server: Server,
    players: [Player; 2],
    now: Duration,
}

/// The players of so many matches, rivals next to each other. They will call `home`.
pub fn age(matches: usize, home: SocketAddr) -> Result<Vec<Player>> {
    let config = Config {
        key: Some(SecretKey::from_bytes(KEY)),
        ..Config::new(Hosted::refereed::<Duel>(&Rules::from_toml(RULES_FILE)?)?)
    };
    let mut tables = Vec::new();
    for game in 0..matches {
        let mut table = Table {
            server: Server::new(config.clone(), seed(usize::MAX - game)),
            players: [0, 1].map(|seat| Player::new(2 * game + seat, None, home)),
            now: Duration::ZERO,
        };
        table.play_until(AGE - LAST, SystemTime::now() - LAST)?;
        tables.push(table);
    }
    eprintln!("the matches are five minutes old");
    // The first matches' receipts may have expired while the others were played.
    let mut players = Vec::new();
    for mut table in tables {
        table.play_until(AGE, SystemTime::now())?;
        let is_old = |player: &Player| player.client.log().is_some_and(|log| log.ticks() >= TICKS);
        ensure!(table.players.iter().all(is_old), "a match fell behind");
        players.extend(table.players);
    }
    Ok(players)
}

impl Table {
    /// Plays until a time, which is to have this date.
    fn play_until(&mut self, end: Duration, date: SystemTime) -> Result<()> {
        let addresses = [1, 2].map(|port| Address::from(SocketAddr::from(([127, 0, 0, 1], port))));
        self.server.set_date(self.now, date - (end - self.now));
        while self.now < end {
            self.now += STEP;
            let now = self.now;
            for (player, address) in self.players.iter_mut().zip(addresses) {
                player.advance(now)?;
                while let Some(datagram) = player.client.poll_transmit(now) {
                    self.server.handle_datagram(now, address, datagram);
                }
            }
            self.server.handle_timeout(now);
            while let Some((to, datagram)) = self.server.poll_transmit(now) {
                let player = &mut self.players[usize::from(to == addresses[1])];
                player.client.handle_datagram(now, datagram);
            }
        }
        Ok(())
    }
}
