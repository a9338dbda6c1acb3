//! A match's result, for a person and for a script.

use std::fmt;

use carom_net::{Hits, Name, Reason, Stats, Verdict};
use carom_sim::{Seat, TICKS_PER_SECOND};
use serde::{Serialize, Serializer};

pub struct Summary {
    pub verdict: Verdict,
    pub names: [Name; 2],
    /// A player's own seat and figures. A spectator and a replay have none.
    pub own: Option<(Seat, Stats)>,
}

#[derive(Serialize)]
struct Json<'a> {
    winner: Option<Seat>,
    reason: &'static str,
    ticks: u32,
    health: [u16; 2],
    checksum: String,
    hits: Hits,
    #[serde(flatten)]
    own: Option<OwnJson<'a>>,
}

#[derive(Serialize)]
struct OwnJson<'a> {
    seat: Seat,
    rival: &'a Name,
    net: NetJson,
}

#[derive(Serialize)]
struct NetJson {
    stalled_ticks: u64,
    rollbacks: u64,
    packets_sent: u64,
    bytes_sent: u64,
}

impl Serialize for Summary {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let Verdict {
            winner,
            reason,
            ticks,
            health,
            checksum,
            hits,
        } = self.verdict;
        let own = self.own.map(
            |(
                seat,
                Stats {
                    stalled_ticks,
                    rollbacks,
                    packets_sent,
                    bytes_sent,
                    ..
                },
            )| OwnJson {
                seat,
                rival: &self.names[seat.other()],
                net: NetJson {
                    stalled_ticks,
                    rollbacks,
                    packets_sent,
                    bytes_sent,
                },
            },
        );
        Json {
            winner,
            reason: reason.as_str(),
            ticks,
            health,
            checksum: format!("{checksum:016x}"),
            hits,
            own,
        }
        .serialize(to)
    }
}

impl Summary {
    /// Who won and how, the health that was left, and the hits.
    pub fn outcome(&self) -> String {
        let Verdict {
            winner,
            reason,
            ticks,
            health,
            hits,
            ..
        } = self.verdict;
        let names = labels(&self.names);
        let ending = match (
            winner.map(|seat| (&names[seat], &names[seat.other()])),
            reason,
        ) {
            (_, Reason::Abandoned) => "Stopped with no result".to_owned(),
            (Some((winner, _)), Reason::Knockout) => format!("{winner} wins by knockout"),
            (Some((winner, _)), Reason::Time) => {
                format!("{winner} wins on health as time runs out")
            }
            (Some((winner, loser)), Reason::Timeout) => {
                format!("{loser} left or stopped answering, so {winner} wins")
            }
            (Some((winner, loser)), Reason::Foul(foul)) => {
                format!("{loser} {foul}, so {winner} wins")
            }
            (None, Reason::Knockout) => "A draw by double knockout".to_owned(),
            (None, _) => "A draw".to_owned(),
        };
        format!(
            "{ending} at {} (tick {ticks}).\nHealth: {}. Hits: {} agreed by both sides, {} disputed.",
            clock(ticks),
            score(&names, health),
            hits.agreed,
            hits.disputed
        )
    }

    /// The checksum, and for a player what was sent.
    pub fn proof(&self) -> String {
        let checksum = format!("checksum {:016x}", self.verdict.checksum);
        match self.own {
            None => format!("Final {checksum}."),
            Some((
                seat,
                Stats {
                    packets_sent,
                    bytes_sent,
                    rollbacks,
                    stalled_ticks,
                    ..
                },
            )) => format!(
                "{} reached {checksum} ({packets_sent} packets, {bytes_sent} bytes, {rollbacks} rollbacks, {stalled_ticks} stalled ticks).",
                self.names[seat]
            ),
        }
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}\n{}", self.outcome(), self.proof())
    }
}

/// Minutes, seconds and tenths of play.
pub fn clock(ticks: u32) -> String {
    let tenths = ticks / (TICKS_PER_SECOND / 10);
    format!("{}:{:02}.{}", tenths / 600, tenths / 10 % 60, tenths % 10)
}

/// The names, with their seats if nothing else tells them apart.
pub fn labels(names: &[Name; 2]) -> [String; 2] {
    Seat::BOTH.map(|seat| {
        if names[0] == names[1] {
            format!("{} (seat {seat})", names[seat])
        } else {
            names[seat].to_string()
        }
    })
}

pub fn score(names: &[String; 2], health: [u16; 2]) -> String {
    format!("{} {}, {} {}", names[0], health[0], names[1], health[1])
}
