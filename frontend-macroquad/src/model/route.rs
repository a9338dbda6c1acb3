//! The places that the game can go to, and what it is asked for at the start.

use std::path::PathBuf;

use carom_net::{Netcode, PublicKey, Replay};
use carom_sim::{Level, Seat};

use super::{Address, Arena, Visit};

pub enum Route {
    Arenas,
    /// Asks which server to play on.
    Join,
    /// Asks which room to play in, or to watch.
    Room {
        address: Address,
        watch: bool,
    },
    /// Against a bot, or else between two people.
    Offline(Option<Level>),
    Online(Visit),
    /// Starts a server, and opens a room on it.
    Host,
    /// Shows the link to where one is waiting.
    Invite,
    Replays,
    Viewer(Box<SeatedReplay>),
    Problem(Problem),
}

/// A replay, and the seat that this player had in it.
pub struct SeatedReplay {
    pub replay: Replay,
    pub seat: Option<Seat>,
}

pub struct Problem {
    pub title: &'static str,
    pub text: String,
    /// A button's label, and where it leads.
    pub retry: Option<(&'static str, Visit)>,
    /// The link that was being followed.
    pub link: Option<String>,
}

impl Route {
    pub fn problem(title: &'static str, error: &anyhow::Error) -> Self {
        Self::Problem(Problem {
            title,
            text: format!("{error:#}"),
            retry: None,
            link: None,
        })
    }

    /// Opens a replay from outside the game, which is nobody's own.
    pub fn replay(replay: anyhow::Result<Replay>) -> Self {
        match replay {
            Ok(replay) => Self::Viewer(Box::new(SeatedReplay { replay, seat: None })),
            Err(error) => Self::problem("Cannot open that", &error),
        }
    }
}

/// What the command line or the page's address asks for.
#[derive(Default)]
pub struct Launch {
    /// What to open over the title screen.
    pub route: Option<Route>,
    pub name: Option<String>,
    pub options: Options,
    pub window: [u16; 2],
}

/// Choices that have no place on a screen.
pub struct Options {
    /// The server that served the page. A desktop has none.
    pub home: Option<Address>,
    /// A rules file and what it held, for offline play, hosting and the JSON dialect.
    pub rules: Option<(PathBuf, Arena)>,
    pub netcode: Netcode,
    pub json: bool,
    pub server_key: Option<PublicKey>,
    pub max_fps: u32,
    /// The UDP and HTTP ports to host on, if they are free.
    pub host_ports: [u16; 2],
}

impl Default for Options {
    fn default() -> Self {
        Self {
            home: None,
            rules: None,
            netcode: Netcode::default(),
            json: false,
            server_key: None,
            max_fps: 250,
            host_ports: [carom_net::DEFAULT_PORT, 8080],
        }
    }
}
