//! Whole matches between two bots, checked from both ends.

use std::time::Duration;

use carom_net::{
    Client, ClientConfig, MAX_TICKS, Name, Netcode, Reason, Request, Session, Status,
    netem::Profile,
};
use carom_sim::{Rules, TICKS_PER_SECOND};

use super::Lab;
use crate::Config;

/// The conditions of a soak test.
#[derive(Clone)]
pub struct Soak {
    /// Each player's link to the server.
    pub link: Profile,
    /// Both players' netcode.
    pub netcode: Netcode,
    /// The rules.
    pub rules: Rules,
}

/// How one match went.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Played {
    /// Both players reached a knockout or the time limit.
    pub finished: bool,
    /// Why the first player's match ended, if it did.
    pub reason: Option<Reason>,
    /// Their checksums, results or ledgers differ.
    pub desync: bool,
    /// Hits that only one side claimed.
    pub disputed: u32,
    /// The deciding tick.
    pub ticks: u32,
    /// The mean of the two players' stalled ticks.
    pub stalled_ticks: u64,
}

impl Played {
    /// Whether anything went wrong.
    pub fn failed(&self) -> bool {
        !self.finished || self.desync || self.disputed > 0
    }
}

impl Soak {
    /// Plays one match. The same seed gives the same match, down to each lost packet.
    pub fn play(&self, seed: u64) -> Played {
        let mut lab = Lab::new(
            Config {
                rules: self.rules.clone(),
                ..Config::default()
            },
            seed,
        );
        let players = ["Red", "Blue"].map(|name| {
            let request = Request::Play {
                name: Name::lossy(name),
                room: None,
            };
            lab.add_bot(
                ClientConfig {
                    netcode: self.netcode,
                    ..ClientConfig::new(request)
                },
                self.link,
            )
        });
        // Lockstep on a bad link is slow, but the server ends any match under five ticks a second.
        let limit = Duration::from_secs((12 * MAX_TICKS / TICKS_PER_SECOND).into());
        lab.run_until(limit, |lab| {
            players
                .iter()
                .all(|&player| matches!(lab[player].status(), Status::Ended(_) | Status::Failed(_)))
        });

        let reported = players
            .map(|player| lab[player].take_desync().is_some())
            .contains(&true);
        let clients = players.map(|player| &lab[player]);
        let verdicts = clients.map(|client| match client.status() {
            Status::Ended(verdict) => Some(verdict),
            _ => None,
        });
        let finished = verdicts.iter().all(|verdict| {
            matches!(
                verdict.map(|v| v.reason),
                Some(Reason::Knockout | Reason::Time)
            )
        });
        let ledgers = clients.map(Client::ledger);
        let outcomes = ledgers.map(|ledger| {
            ledger.and_then(|ledger| Some((ledger.outcome()?.winner, ledger.health())))
        });
        let ruled = verdicts[0].map(|verdict| (verdict.winner, verdict.health));
        let disputed = ledgers.iter().flatten().map(|ledger| ledger.disputed());
        Played {
            finished,
            reason: verdicts[0].map(|verdict| verdict.reason),
            desync: reported || finished && (verdicts[0] != verdicts[1] || outcomes != [ruled; 2]),
            disputed: disputed
                .chain(verdicts[0].map(|verdict| verdict.hits.disputed))
                .max()
                .unwrap_or(0),
            ticks: verdicts[0].map_or(0, |verdict| verdict.ticks),
            stalled_ticks: clients
                .iter()
                .map(|client| client.stats().stalled_ticks)
                .sum::<u64>()
                / 2,
        }
    }
}
