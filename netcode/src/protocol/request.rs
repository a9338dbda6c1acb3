//! What a client may ask of a server, and why it may be turned away.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

use super::Secret;
use crate::{
    game::{Foul, GameId, InvalidGame, Label, Name, PackedSetup, Room},
    transport::{HexError, PublicKey, from_hex},
};

/// The most bytes in the token that a client gives a server's admission hook.
pub const MAX_TOKEN_BYTES: usize = 4096;

/// What a client wants of the server.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Request {
    /// A match with the next players to name the same room.
    Play {
        /// What the others see.
        name: Name,
        /// None for the public queue. A room exists as soon as someone names it.
        room: Option<Room>,
    },
    /// A view of the match in this room, or of the next one there.
    Watch(Room),
    /// One's seat in a match that has begun.
    Rejoin(Ticket),
}

/// The setup that a player asks for. In a room, the first player's choice holds.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum SetupChoice {
    /// The server's first, or with no referee the game's default.
    #[default]
    Default,
    /// One that the server offers. The public queue always plays its first.
    Named(Name),
    /// One's own, at a server with no referee. The queue groups players who bring the same one.
    Own(PackedSetup),
}

impl SetupChoice {
    /// The most bytes in a player's own setup, once packed.
    pub const MAX_OWN_BYTES: usize = 12_000;
}

/// The right to a seat in a match, written as 96 hex digits. Keep it from other players.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ticket {
    pub(crate) secret: Secret,
    /// The secret is shown only to the server that holds this key.
    pub(crate) server: PublicKey,
}

impl fmt::Display for Ticket {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", hex::encode(self.secret), self.server)
    }
}

impl FromStr for Ticket {
    type Err = HexError;
    fn from_str(text: &str) -> Result<Self, HexError> {
        let bytes: [u8; 48] = from_hex(text)?;
        Ok(Self {
            secret: std::array::from_fn(|i| bytes[i]),
            server: PublicKey(std::array::from_fn(|i| bytes[16 + i])),
        })
    }
}

/// Why the server turned a client away.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
pub enum Refusal {
    /// A limit on connections, matches or spectators is reached.
    #[error("the server is full")]
    Full,
    /// The room's match has no free seat.
    #[error("a match is already being played in that room")]
    RoomBusy,
    /// The wait ran out.
    #[error("nobody came within ten minutes")]
    NoRival,
    /// The match is long over, or it lost its server and could not be taken up again.
    #[error("the server no longer knows that match")]
    UnknownTicket,
    /// The ticket was used again.
    #[error("the seat was rejoined from somewhere else")]
    Replaced,
    /// The server starts no more matches.
    #[error("the server is shutting down")]
    ShuttingDown,
    /// The server, or with no referee the room, plays another game or version.
    #[error("the server plays {server}, and this is {client}{}", if server == client { ", but with other constants" } else { "" })]
    OtherGame {
        /// What is played there.
        server: GameId,
        /// What the client asked to play.
        client: GameId,
    },
    /// A constant of the client's game is out of range.
    #[error(transparent)]
    InvalidGame(InvalidGame),
    /// The size asked for is not one that the game has.
    #[error("the game is for {least} to {most} players")]
    Size {
        /// The fewest seats.
        least: u8,
        /// The most.
        most: u8,
    },
    /// The server has no setup of that name, or has a referee and takes none from players.
    #[error("the server does not offer that setup")]
    UnknownSetup,
    /// The game would not start from its setup.
    #[error("the server could not start the game")]
    BadSetup,
    /// The server's admission hook said no, for this reason.
    #[error("the server did not admit this player: {0}")]
    Denied(Label),
    /// The match goes on without this player.
    #[error("removed from the match: this player {0}")]
    Removed(Foul),
}
