//! The reliable messages.

use serde::{Deserialize, Serialize};

use super::{Refusal, SetupChoice};
use crate::{
    game::{Checkpoint, GameInfo, Log, Name, PackedSetup, Report, Room, SeatSet, Verdict},
    rollback::frame::Mac,
    transport::Destination,
};

/// What a client is known by. It draws this itself, so it can come back whatever was lost.
pub type Secret = [u8; 16];

/// From a client.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ToServer {
    /// The first message on every connection.
    Greeting(Box<Greeting>),
    /// The next claim, checkpoint or outcome.
    Report(Report),
    /// From a room's first player: start with those who are here.
    Start,
    /// After the end: the same players again, please.
    Rematch,
    /// A block of the log and its first tick, in answer to [`ToClient::Fetch`].
    Log(u32, Vec<u8>),
}

/// Who a client is, and what it wants.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Greeting {
    /// The game that it runs.
    pub game: GameInfo,
    /// If a seat is held under it, the client gets that seat, whatever it asks.
    pub secret: Secret,
    /// For the server's admission hook.
    pub token: String,
    /// The match that it holds.
    pub held: Option<Held>,
    /// What it wants.
    pub ask: Ask,
    /// How many servers have sent it on, since it last had a place.
    pub moves: u8,
}

/// What a client has of a match.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Held {
    /// The match's seed.
    pub seed: u64,
    /// The confirmed ticks that it has, and the [`Log::digest`] of those.
    pub ticks: (u32, u64),
    /// What that says about the match.
    pub knowledge: Knowledge,
    /// What a server with a lasting key has given it.
    pub receipt: Option<Receipt>,
}

impl Held {
    /// For a client that has this log, and no receipt.
    pub fn new(seed: u64, log: &Log) -> Self {
        Self {
            seed,
            ticks: (log.ticks(), log.digest(log.ticks())),
            knowledge: Knowledge::Partial,
            receipt: None,
        }
    }
}

/// How much a player can vouch for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Knowledge {
    /// Its program was restarted, and has not yet caught up with the one before.
    Partial,
    /// It holds every tick that was ever confirmed to its seat.
    Whole,
    /// It has been told the result.
    Result,
}

/// All that a server needs, besides the log, to take a match up again. Only servers can read it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Receipt {
    /// What the match was made from, and who plays.
    pub manifest: Vec<u8>,
    /// How it stood a few seconds ago.
    pub snapshot: Vec<u8>,
    /// The most ticks for which the server has vouched, and its code for those.
    pub proof: (u32, Mac),
}

/// What a [`Greeting`] asks for.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Ask {
    /// A seat.
    Play(Entry),
    /// A view of a room.
    Watch(Room),
    /// Only the seat that it had.
    Rejoin,
}

/// A request for a seat.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Entry {
    /// What the others see.
    pub name: Name,
    /// None for the public queue.
    pub room: Option<Room>,
    /// The size of the match.
    pub seats: u8,
    /// Its setup.
    pub setup: SetupChoice,
}

/// From the server.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ToClient {
    /// The request failed, or the seat was lost.
    Refused(Refusal),
    /// The server's key outlives a restart, so it is worth remembering.
    LastingKey,
    /// Who waits here.
    Lobby(Lobby),
    /// A match that the client does not hold yet.
    Start(Box<Start>),
    /// The players' names, when a newcomer has taken a seat or the client has been away.
    Names(Vec<Name>),
    /// A player's place. Frames travel from here on.
    Seat(Seating),
    /// A block of the log, and its first tick.
    Log(u32, Vec<u8>),
    /// How early the player's inputs arrive, in tenths of a millisecond.
    Pace(i16),
    /// How many claims every player has made.
    Agreed(u32),
    /// Someone's report differs from the true one, so keep the latest states.
    Differs,
    /// The match is waiting; sent once a second while it is.
    Paused(Pause),
    /// The result. It follows the last block of the log.
    End(Box<Ending>),
    /// After the end: who is still here, and who wants to play again.
    Rematch(RematchState),
    /// A new snapshot for the player's [`Receipt`], and a new manifest if that has changed.
    Receipt(Vec<u8>, Option<Vec<u8>>),
    /// The server is taking the match up again, and wants the proved ticks from this one on.
    Fetch(u32),
    /// Other servers of the cluster, to try when this one is silent.
    Peers(Vec<Destination>),
    /// Call this server instead; with none, try the next that is known.
    Move(Option<Destination>),
}

/// A room or a place in the queue, before its match starts.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Lobby {
    /// Those who wait for the same match, in order of arrival. A spectator is shown none.
    pub players: Vec<Name>,
    /// How many the match is for.
    pub seats: u8,
    /// Whether this client may start it now, with [`Client::start`](crate::Client::start).
    pub can_start: bool,
    /// How many clients the server, or its cluster, has in all, this one included.
    pub online: u32,
}

/// What a match starts from.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Start {
    /// The game's setup.
    pub setup: PackedSetup,
    /// The game's seed, which also tells this match from others.
    pub seed: u64,
    /// A name for each seat.
    pub names: Vec<Name>,
    /// The client's seat; none for a spectator.
    pub seat: Option<u8>,
}

/// Where a match stands when a player takes their seat, or takes it back.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Seating {
    /// Milliseconds until the first tick.
    pub countdown: u16,
    /// The ticks that are confirmed.
    pub confirmed: u32,
    /// The ticks that this seat has in the log. Blocks that start before that hold its inputs too.
    pub logged: u32,
    /// How many of its reports the server needs no more.
    pub reports: u32,
    /// Changes when the match is taken up again. What was logged but not confirmed is then void.
    pub term: u64,
}

/// A match that is waiting.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pause {
    /// For whom.
    pub seats: SeatSet,
    /// For how many more milliseconds at most.
    pub left: u32,
}

/// How a match ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Ending {
    /// The result.
    pub verdict: Verdict,
    /// The last checkpoint known to be true, against which a client checks those that it keeps.
    pub checkpoint: Checkpoint,
}

/// Who could play again.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct RematchState {
    /// The seats whose players are connected.
    pub here: SeatSet,
    /// Those of them who have asked.
    pub asked: SeatSet,
}
