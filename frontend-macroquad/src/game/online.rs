//! A session joined to whatever carries its datagrams.

use std::time::Duration;

use carom_net::json::JsonClient;
use carom_net::{
    Client, ClientConfig, Controls, Endpoint, Name, Replay, Request, Room, Session, Ticket,
};

use crate::app::Options;

/// A UDP socket or a WebSocket. Neither call blocks.
pub trait Transport {
    fn receive(&mut self, now: Duration, endpoint: &mut dyn Endpoint);
    fn send(&mut self, now: Duration, endpoint: &mut dyn Endpoint);
}

/// What the player came for. With no room, that is the public queue.
#[derive(Clone)]
pub enum Goal {
    Play(Option<Room>),
    Watch(Room),
    Rejoin(Ticket, Option<Room>),
}

impl Goal {
    /// The room to play in.
    pub fn room(&self) -> Option<&Room> {
        match self {
            Self::Play(room) | Self::Rejoin(_, room) => room.as_ref(),
            Self::Watch(_) => None,
        }
    }

    /// The same again, from the start.
    pub fn afresh(&self) -> Self {
        match self {
            Self::Rejoin(_, room) => Self::Play(room.clone()),
            other => other.clone(),
        }
    }
}

enum Dialect {
    Native(Box<Client>),
    Json(Box<JsonClient>),
}

impl Dialect {
    fn session(&mut self) -> &mut dyn Session {
        match self {
            Self::Native(client) => client.as_mut(),
            Self::Json(client) => client.as_mut(),
        }
    }
}

pub struct Online {
    pub goal: Goal,
    dialect: Dialect,
    transport: Box<dyn Transport>,
}

impl Online {
    pub fn new(
        goal: Goal,
        name: Name,
        options: &Options,
        seed: [u8; 32],
        transport: Box<dyn Transport>,
    ) -> Self {
        let dialect = if options.json && !crate::platform::IN_BROWSER {
            Dialect::Json(Box::new(JsonClient::new(name, &options.rules)))
        } else {
            let request = match goal.clone() {
                Goal::Play(room) => Request::Play { name, room },
                Goal::Watch(room) => Request::Watch(room),
                Goal::Rejoin(ticket, _) => Request::Rejoin(ticket),
            };
            let config = ClientConfig {
                request,
                netcode: options.netcode,
                server_key: options.server_key,
            };
            Dialect::Native(Box::new(Client::new(config, seed)))
        };
        Self {
            goal,
            dialect,
            transport,
        }
    }

    /// Reads before it advances, so that after a long sleep nothing times out whose answer is
    /// already waiting.
    pub fn advance(&mut self, now: Duration, controls: Controls) {
        let session = self.dialect.session();
        self.transport.receive(now, session);
        session.advance(now, controls);
        self.transport.send(now, session);
    }

    pub fn leave(&mut self, now: Duration) {
        let session = self.dialect.session();
        session.leave();
        self.transport.send(now, session);
    }

    pub fn session(&mut self) -> &mut dyn Session {
        self.dialect.session()
    }

    /// None against the Unity client, whose game does not follow from the inputs.
    pub fn replay(&self) -> Option<Replay> {
        match &self.dialect {
            Dialect::Native(client) => client.replay(),
            Dialect::Json(client) => client.replay(),
        }
    }

    /// None for the JSON dialect, which has no tickets or rematches.
    pub fn client(&mut self) -> Option<&mut Client> {
        match &mut self.dialect {
            Dialect::Native(client) => Some(client),
            Dialect::Json(_) => None,
        }
    }
}
