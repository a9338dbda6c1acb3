//! How the client answers the server.

use super::{Client, Failure, Phase, Server, Session, State};
use crate::{
    game::{Game, new_game},
    protocol::{Ask, Entry, Greeting, Refusal, Request, Start, ToClient, ToServer},
    transport::{PublicKey, secret},
};

impl<G: Game> Client<G> {
    /// Makes the request on a new connection: for our seat back, if we have one.
    pub(super) fn greet(&mut self, key: PublicKey) -> Result<(), Failure> {
        self.route.connected = self.route.dialed.clone();
        // The address of a server that has gone may be a stranger's by now.
        if self.route.connected.is_some() && self.server_key() != Some(key) {
            self.move_on(None);
            return Ok(());
        }
        if self.config.server_key.is_some_and(|pinned| pinned != key) {
            return Err(Failure::WrongKey);
        }
        let seated = self
            .session()
            .is_some_and(|session| session.start.seat.is_some());
        let (known, ask) = match self.config.request.clone() {
            Request::Rejoin(ticket) => (Some(ticket.server), Ask::Rejoin),
            Request::Play { .. } if seated => (self.server_key(), Ask::Rejoin),
            Request::Play { name, room } => {
                let seats = self.config.seats.unwrap_or(*self.info.seats.start());
                (
                    self.server_key(),
                    Ask::Play(Entry {
                        name,
                        room,
                        seats,
                        setup: self.config.setup.clone(),
                    }),
                )
            }
            Request::Watch(room) => (self.server_key(), Ask::Watch(room)),
        };
        // A secret is shown only to the server that it was made for.
        if known.is_some_and(|known| known != key) {
            if ask == Ask::Rejoin {
                return Err(Refusal::UnknownTicket.into());
            }
            self.secret = secret(&mut self.random);
        }
        if self.server_key() != Some(key) {
            (self.server, self.give_up_at) = (
                Some(Server {
                    key,
                    keeps_key: false,
                }),
                None,
            );
        }
        self.link
            .connection_mut()
            .into_iter()
            .for_each(|open| open.expect_ticks(self.info.tick_rate));
        let held = self.session_mut().and_then(Session::reconnect);
        let (game, token) = (self.info.clone(), self.config.token.clone());
        self.send(&ToServer::Greeting(Box::new(Greeting {
            game,
            secret: self.secret,
            token,
            held,
            ask,
            moves: self.route.moves,
        })));
        if let Some(Phase::Ended { asked: true, .. }) = self.session().map(|session| &session.phase)
        {
            self.send(&ToServer::Rematch);
        }
        Ok(())
    }

    #[inline]
    pub(super) fn read_messages(&mut self) -> Result<(), Failure> {
        while let Some(connection) = self.link.connection_mut()
            && let Some(message) = connection.poll_message().map_err(|_| Failure::Protocol)?
        {
            if let ToClient::Lobby(_) | ToClient::Start(_) | ToClient::Names(_) = message {
                self.route.settle();
            }
            match (message, &mut self.state) {
                (ToClient::Move(to), _) => self.move_on(to),
                (ToClient::Peers(peers), _) => self.route.learn(peers),
                (ToClient::Refused(refusal), _) => return Err(refusal.into()),
                (ToClient::LastingKey, _) => self
                    .server
                    .iter_mut()
                    .for_each(|server| server.keeps_key = true),
                (ToClient::Start(start), _) => self.begin(*start)?,
                (message, State::InMatch(session)) => {
                    session.handle(self.now, message, connection.round_trip())?
                }
                (ToClient::Lobby(lobby), _) => self.state = State::Waiting(lobby),
                _ => return Err(Failure::Protocol),
            }
        }
        if let Some((session, open)) = self.state.session_mut().zip(self.link.connection_mut()) {
            session.upload(open);
        }
        Ok(())
    }

    fn begin(&mut self, start: Start) -> Result<(), Failure> {
        let players = start.names.len();
        if start.seat.is_some_and(|seat| usize::from(seat) >= players) {
            return Err(Failure::Protocol);
        }
        let started = start.setup.unpack().and_then(|setup| {
            let new = |seats| (self.new_game)(&setup, seats, start.seed);
            Ok((new_game(&self.info, players, new)?, setup))
        });
        let (game, setup) = started.map_err(|error| {
            self.setup_error = Some(error);
            Failure::Setup
        })?;
        self.state = State::InMatch(Box::new(Session::new(
            game,
            setup,
            start,
            &self.info,
            self.config.netcode,
        )));
        Ok(())
    }
}
