//! Whole matches between bots, with faults or without.

mod inject;
mod oracle;
mod servers;
mod trial;

use std::{
    ops::RangeInclusive,
    panic::{AssertUnwindSafe, catch_unwind},
};

use carom_netcode::{Game, Netcode, PackedSetup, SetupError, Verdict, netem::Profile};

use self::trial::Trial;
use super::{Bots, Injected};
use crate::Hosted;

/// The conditions of a soak test.
pub struct Soak<G: Game> {
    /// Each player's link. With none, it is `mobile`, or with faults any of the named ones.
    pub link: Option<Profile>,
    /// Each player's netcode. With none, it is rollback, or with faults sometimes lockstep.
    pub netcode: Option<Netcode>,
    /// The sizes of match to draw from. It starts as all that the game has.
    pub seats: RangeInclusive<u8>,
    /// Whether the server has a referee. It starts as true.
    pub refereed: bool,
    /// Whether to give each match a schedule of faults. It starts as false.
    pub faults: bool,
    bots: Bots<G>,
    hosted: Hosted,
    setup: PackedSetup,
}

/// How one match went.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Played {
    /// The first promise that was broken, in words.
    pub failure: Option<String>,
    /// The server's result, if it lived to give one.
    pub verdict: Option<Verdict>,
    /// How often the match was taken up again, by a restarted server or another.
    pub resumed: u64,
    /// Whether a client found that its game differed, though nobody lied.
    pub desync: bool,
    /// The mean of the players' stalled ticks.
    pub stalled_ticks: u64,
    /// The servers, and each player's link and netcode, in words.
    pub players: Vec<String>,
    /// The faults that it was given, in order.
    pub faults: Vec<Injected>,
}

impl<G: Game> Soak<G> {
    /// A soak of this setup, with no faults.
    pub fn new(setup: &G::Setup, bots: Bots<G>) -> Result<Self, SetupError>
    where
        G: Send,
        G::Setup: Send + Sync,
    {
        let (hosted, setup) = (Hosted::refereed::<G>(setup)?, PackedSetup::new(setup)?);
        Ok(Self {
            link: None,
            netcode: None,
            seats: G::SEATS,
            refereed: true,
            faults: false,
            bots,
            hosted,
            setup,
        })
    }

    /// Plays one match. The same seed gives the same match, down to each lost packet.
    pub fn play(&self, seed: u64) -> Played {
        let mut trial = Trial::new(self, seed);
        let ran = catch_unwind(AssertUnwindSafe(|| {
            trial.run().and_then(|()| trial.settle())
        }));
        let text = |panic: Box<dyn std::any::Any + Send>| {
            let text = panic
                .downcast_ref::<String>()
                .map(String::as_str)
                .or(panic.downcast_ref::<&str>().copied());
            Err(format!(
                "a panic at {:.3} s: {}",
                trial.lab.now().as_secs_f64(),
                text.unwrap_or("no message")
            ))
        };
        Played {
            failure: ran.unwrap_or_else(text).err(),
            verdict: trial.records.last().map(|record| record.recording.verdict),
            ..trial.played
        }
    }
}
