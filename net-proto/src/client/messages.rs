//! How the client answers the server.

use carom_sim::Rules;

use super::{Client, Match, Rematch, Role, player::Player, spectator::Spectator};
use crate::{
    Failure, Name, PublicKey, Refusal, Request, Ticket,
    message::{ToClient, ToServer},
};

impl Client {
    /// Makes the request on a new connection: for our seat back, if we have one.
    pub(super) fn greet(&mut self, key: PublicKey) -> Result<(), Failure> {
        if self.config.server_key.is_some_and(|pinned| pinned != key) {
            return Err(Failure::WrongKey);
        }
        if self.server_key.replace(key).is_none() {
            self.give_up_at = None;
        }
        let greeting = match (self.ticket, self.config.request.clone()) {
            (Some(ticket), _) | (None, Request::Rejoin(ticket)) if ticket.server != key => {
                return self.handle(ToClient::Refused(Refusal::UnknownTicket));
            }
            (Some(ticket), _) | (None, Request::Rejoin(ticket)) => ToServer::Rejoin(ticket.secret),
            (None, Request::Play { name, room }) => ToServer::Play(name, room),
            (None, Request::Watch(room)) => ToServer::Watch(room),
        };
        self.send(&greeting);
        Ok(())
    }

    pub(super) fn read_messages(&mut self) -> Result<(), Failure> {
        while let Some(connection) = self.line.connection()
            && let Some(message) = connection.poll_message().map_err(|_| Failure::Protocol)?
        {
            self.handle(message)?;
        }
        Ok(())
    }

    fn handle(&mut self, message: ToClient) -> Result<(), Failure> {
        let role = self.current.as_mut().map(|current| &mut current.role);
        match (message, role) {
            // The ticket was for an offer that came to nothing, so the first request stands.
            (ToClient::Refused(Refusal::UnknownTicket), None) if self.ticket.is_some() => {
                self.ticket = None;
                self.lose_connection();
            }
            (ToClient::Refused(refusal), _) => return Err(refusal.into()),
            (ToClient::Ticket(secret), _) => {
                self.ticket = self.server_key.map(|server| Ticket { secret, server })
            }
            (ToClient::Offer, _) => {
                self.current = None;
                self.send(&ToServer::Ready);
            }
            (ToClient::Start(rules, names), _) => self.start(*rules, names),
            (ToClient::Log(part), role) => match (&mut self.loading, role) {
                (Some((_, _, log)), _) => part.append_to(log),
                (None, Some(Role::Spectator(spectator))) => part.append_to(&mut spectator.log),
                _ => return Err(Failure::Protocol),
            },
            (ToClient::Seat(seating), _) => {
                let (Some((rules, names, log)), Some(connection)) =
                    (self.loading.take(), self.line.connection())
                else {
                    return Err(Failure::Protocol);
                };
                let replaced = self.current.take().and_then(|old| match old.role {
                    Role::Player(player) => Some(*player),
                    Role::Spectator(_) => None,
                });
                let player = Player::new(
                    self.now,
                    &rules,
                    &log,
                    seating,
                    self.config.netcode,
                    replaced,
                    connection,
                );
                self.current = Some(Match::new(names, Role::Player(Box::new(player))));

                self.live = true;
            }
            (ToClient::Report(report), Some(Role::Player(player))) => {
                player.account.hear_rival(report)
            }
            (ToClient::Pace(pace), Some(Role::Player(player))) => player.peer.handle_pace(pace),
            (ToClient::End(verdict), Some(role)) => {
                let verdict = match role {
                    Role::Player(player) => player.finish(verdict),
                    Role::Spectator(spectator) => spectator.finish(verdict),
                };
                if let Some(current) = &mut self.current {
                    current.verdict = Some(verdict);
                }
                (self.ticket, self.rematch) = (None, Rematch::Open);
            }
            (ToClient::RematchOffered, _) if self.rematch == Rematch::Open => {
                self.rematch = Rematch::Offered
            }
            (ToClient::RematchOffered, _) => {}
            (ToClient::RivalLeft, _) => self.rematch = Rematch::Unavailable,
            (ToClient::Report(_) | ToClient::Pace(_) | ToClient::End(_), _) => {
                return Err(Failure::Protocol);
            }
        }
        Ok(())
    }

    fn start(&mut self, rules: Rules, names: [Name; 2]) {
        self.live = matches!(self.config.request, Request::Watch(_));
        if self.live {
            self.current = Some(Match::new(
                names,
                Role::Spectator(Box::new(Spectator::new(&rules))),
            ));
        } else {
            self.loading = Some((rules, names, Default::default()));
        }
    }
}
