//! What each side saves when two games differ, and the search for where they parted.

use std::{collections::BTreeMap, io, path::Path};

use carom_sim::{BulletId, HeapWorld, SIM_VERSION, Seat};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, value::RawValue};

use crate::{Difference, file};

const FORMAT: &str = "carom-desync";
const VERSION: u32 = 1;

/// One side's last confirmed states, as JSON that `carom diff` compares with the other side's.
///
/// The states stay text and are never validated as worlds, since a fault may have broken them.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct DesyncReport {
    format: String,
    version: u32,
    simulation: u8,
    seat: Option<Seat>,
    states: Vec<Box<RawValue>>,
}

/// Why a file is not a usable desync report, or two cannot be compared.
#[derive(Debug, thiserror::Error)]
pub enum ReportError {
    /// It could not be read.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// It is some other kind of file.
    #[error("it is not a Carom desync report")]
    NotAReport,
    /// A later release wrote it.
    #[error("it needs a newer Carom (report format {0}; this one reads {VERSION})")]
    Newer(u32),
    /// Its JSON is cut short or is not as it was written.
    #[error("the desync report is damaged: {0}")]
    Damaged(String),
    /// The two have no tick in common.
    #[error("the reports have no tick in common")]
    Disjoint,
}

impl From<serde_json::Error> for ReportError {
    fn from(error: serde_json::Error) -> Self {
        Self::Damaged(error.to_string())
    }
}

/// What every version of the format starts with.
#[derive(Deserialize)]
struct Header {
    format: Option<String>,
    version: Option<u32>,
}

#[derive(Deserialize)]
struct Dated {
    tick: u32,
}

#[derive(Deserialize)]
struct State {
    rules: Value,
    ships: [Value; 2],
    bullets: Vec<Bullet>,
    #[serde(flatten)]
    rest: Value,
}

#[derive(Deserialize)]
struct Bullet {
    id: BulletId,
    #[serde(flatten)]
    rest: Map<String, Value>,
}

impl DesyncReport {
    /// How many states a report holds at most.
    pub const STATES: usize = 128;
    /// The most bytes in a file. The most bullets that any rules allow take half of it.
    pub const MAX_BYTES: usize = 256 << 20;

    /// A report of these states, oldest first, or of the last [`Self::STATES`] of them.
    pub fn new<'a>(seat: Option<Seat>, states: impl Iterator<Item = &'a HeapWorld>) -> Self {
        let states: Vec<_> = states.collect();
        let last = &states[states.len().saturating_sub(Self::STATES)..];
        let states = last
            .iter()
            .map(|world| serde_json::value::to_raw_value(world).expect("a world has a JSON form"))
            .collect();
        Self {
            format: FORMAT.to_owned(),
            version: VERSION,
            simulation: SIM_VERSION,
            seat,
            states,
        }
    }

    /// Whose report it is; none for a referee's or a spectator's.
    pub fn seat(&self) -> Option<Seat> {
        self.seat
    }

    /// The text of the report's file.
    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("a report has a JSON form") + "\n"
    }

    /// Reads the bytes of a file.
    pub fn from_json(bytes: &[u8]) -> Result<Self, ReportError> {
        let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
        if !bytes.trim_ascii_start().starts_with(b"{") {
            return Err(ReportError::NotAReport);
        }
        let Header { format, version } = serde_json::from_slice(bytes)?;
        match (format.as_deref(), version) {
            (Some(FORMAT), Some(version)) if version > VERSION => Err(ReportError::Newer(version)),
            (Some(FORMAT), _) => Ok(serde_json::from_slice(bytes)?),
            _ => Err(ReportError::NotAReport),
        }
    }

    /// Writes the report's file, whole or not at all.
    pub fn save(&self, path: impl AsRef<Path>) -> io::Result<()> {
        file::write(path.as_ref(), self.to_json().as_bytes())
    }

    /// The first tick and field in which two reports differ, among the ticks that both hold.
    pub fn diff(&self, other: &Self) -> Result<Option<Difference>, ReportError> {
        if self.simulation != other.simulation {
            return Ok(Some(Difference::new(
                "simulation version",
                [self.simulation, other.simulation],
            )));
        }
        let (ours, theirs) = (self.by_tick()?, other.by_tick()?);
        let mut common = ours
            .iter()
            .filter_map(|(tick, ours)| Some((tick, ours, theirs.get(tick)?)))
            .peekable();
        common.peek().ok_or(ReportError::Disjoint)?;
        for (&tick, ours, theirs) in common.filter(|(_, ours, theirs)| ours != theirs) {
            if let Some(found) =
                diff_states(serde_json::from_str(ours)?, serde_json::from_str(theirs)?)
            {
                return Ok(Some(found.at(tick)));
            }
        }
        Ok(None)
    }

    fn by_tick(&self) -> Result<BTreeMap<u32, &str>, ReportError> {
        self.states
            .iter()
            .map(|state| {
                Ok((
                    serde_json::from_str::<Dated>(state.get())?.tick,
                    state.get(),
                ))
            })
            .collect()
    }
}

fn diff_states(ours: State, theirs: State) -> Option<Difference> {
    let ship = |seat| {
        Difference::within(
            &format!("seat {seat}, ship"),
            "",
            &ours.ships[seat],
            &theirs.ships[seat],
        )
    };
    Difference::within("rule", "", &ours.rules, &theirs.rules)
        .or_else(|| Seat::BOTH.into_iter().find_map(ship))
        .or_else(|| diff_bullets(ours.bullets, theirs.bullets))
        .or_else(|| Difference::within("", "", &ours.rest, &theirs.rest))
}

/// Bullets are paired by identity, since one that ends on one side alone reorders the list.
fn diff_bullets(ours: Vec<Bullet>, theirs: Vec<Bullet>) -> Option<Difference> {
    let order =
        [&ours, &theirs].map(|list| list.iter().map(|bullet| bullet.id).collect::<Vec<_>>());
    let [ours, theirs] = [ours, theirs].map(|list| {
        list.into_iter()
            .map(|bullet| (bullet.id, Value::Object(bullet.rest)))
            .collect::<BTreeMap<_, _>>()
    });
    let differing =
        ours.keys()
            .chain(theirs.keys())
            .find_map(|id| match [ours.get(id), theirs.get(id)] {
                [Some(ours), Some(theirs)] => {
                    Difference::within(&bullet_name(id), "", ours, theirs)
                }
                sides => Some(Difference::new(
                    &bullet_name(id),
                    sides.map(|side| if side.is_some() { "live" } else { "absent" }),
                )),
            });
    differing.or_else(|| Difference::between("order of bullets", &order[0], &order[1]))
}

fn bullet_name(BulletId { seat, fired, index }: &BulletId) -> String {
    match index {
        0 => format!("seat {seat}, bullet fired at {fired}"),
        _ => format!("seat {seat}, bullet {index} fired at {fired}"),
    }
}
