//! The stay on a server. It goes on under any screen, and keeps its own seat and replays.

use std::time::Duration;

use anyhow::Result;
use carom_net::{Controls, Failure, PublicKey, Room, Status, Ticket};
use carom_sim::Input;

use super::{Context, replays};
use crate::game::Online;
use crate::model::{Goal, SeatedReplay, Visit};
use crate::platform::{self, Host, IN_BROWSER, KeptSeat, Signal};

pub struct Session {
    online: Online,
    advanced_at: Option<Duration>,
    ticket: Option<Ticket>,
    seat: Option<KeptSeat>,
    /// Tells this session's replays from others where the protocol gives a match no seed.
    id: String,
    is_finished: bool,
}

impl Context {
    pub fn online(&self) -> Option<&Online> {
        self.session.as_ref().map(|session| &session.online)
    }

    pub fn online_mut(&mut self) -> Option<&mut Online> {
        self.session.as_mut().map(|session| &mut session.online)
    }

    /// The session's match and the interface, for drawing the one with the other.
    pub fn online_and_ui(&mut self) -> Option<(&mut Online, &mut crate::ui::Ui)> {
        Some((&mut self.session.as_mut()?.online, &mut self.ui))
    }

    /// Leaves any other server first.
    pub fn go_online(&mut self, visit: Visit) -> Result<()> {
        self.go_offline();
        let transport = (self.dial)(&visit.address)?;
        if !IN_BROWSER && self.host.is_none() {
            self.settings.server = visit.address.without_key().link(None);
        }
        platform::note_visit(&visit);
        let name = self.settings.player_name();
        let online = if self.options.json && !IN_BROWSER {
            Online::json(visit, name, &self.json_rules(), transport)
        } else {
            let key = self.expected_key(&visit);
            Online::native(visit, name, self.options.netcode, key, transport)
        };
        self.session = Some(Session {
            online,
            advanced_at: None,
            ticket: None,
            seat: None,
            id: replays::new_id(),
            is_finished: false,
        });
        Ok(())
    }

    /// Starts a server in this program, and gives the way to a new room on it.
    pub fn start_hosting(&mut self) -> Result<Visit> {
        let chosen = self.arena();
        let others = self.arenas.iter().filter(|arena| arena.name != chosen.name);
        let (host, address) =
            Host::start([chosen].into_iter().chain(others), self.options.host_ports)?;
        self.host = Some(host);
        Ok(Visit::new(
            address,
            Goal::play(Some(Room::code(platform::random()))),
        ))
    }

    /// It waits for goodbyes, so that the server knows who left before it stops.
    pub fn stop_hosting(&mut self) {
        self.host.take_if(|_| self.leaving.is_empty());
    }

    /// A page came from its server, so there is no other that it could mean.
    fn expected_key(&self, visit: &Visit) -> Option<PublicKey> {
        let known = self.settings.server_keys.get(&visit.address.canonical());
        let known = known
            .filter(|_| !visit.accepts_new_key)
            .and_then(|key| key.parse().ok());
        self.options
            .server_key
            .or(visit.address.key)
            .or(known)
            .filter(|_| !IN_BROWSER)
    }

    pub fn go_offline(&mut self) {
        self.keep_replay();
        if let Some(Session {
            mut online, seat, ..
        }) = self.session.take()
        {
            match seat {
                // The seat may still be there when the network is back.
                Some(seat) if online.status() == Status::Failed(Failure::NoServer) => {
                    seat.release()
                }
                Some(seat) => seat.forget(),
                None => {}
            }
            online.leave(self.ui.now);
            self.leaving.push(online);
        }
    }

    pub fn handle(&mut self, signal: Signal) {
        self.keep_replay();
        if signal == Signal::Unload
            && let Some(seat) = self
                .session
                .as_mut()
                .and_then(|session| session.seat.take())
        {
            // Its socket closes, so the rival is told of a pause, and not of a forfeit.
            seat.release();
            self.session = None;
        }
        if signal != Signal::Hidden {
            self.go_offline();
        }
    }

    /// Repeats goodbyes that may have been lost, for a second at most. False once none is left.
    pub fn say_goodbyes(&mut self, now: Duration) -> bool {
        self.leaving.retain_mut(|online| {
            online.advance(now, &mut |_, _| Input::default());
            !online.is_closed()
        });
        !self.leaving.is_empty()
    }

    pub fn advance_online(&mut self, controls: Controls) {
        let Some(session) = &mut self.session else {
            return;
        };
        session.advanced_at = Some(self.ui.now);
        session.online.advance(self.ui.now, controls);
        self.keep_key();
        self.keep_seat();
        self.keep_result();
    }

    /// For a frame in which no screen has advanced the session.
    pub(super) fn keep_session_going(&mut self) {
        self.say_goodbyes(self.ui.now);
        if self
            .session
            .as_ref()
            .is_some_and(|session| session.advanced_at != Some(self.ui.now))
        {
            self.advance_online(&mut |_, _| Input::default());
        }
    }

    /// Remembers the key of a server that keeps one, and forgets that of one that no longer does.
    fn keep_key(&mut self) {
        let Some(Session { online, .. }) = &self.session else {
            return;
        };
        let is_trusted =
            online.server_key().is_some() && online.failure() != Some(Failure::WrongKey);
        if is_trusted && !IN_BROWSER {
            let (keys, server) = (
                &mut self.settings.server_keys,
                online.visit.address.canonical(),
            );
            match online.lasting_key() {
                Some(key) => keys.insert(server, key.to_string()),
                None => keys.remove(&server),
            };
        }
    }

    /// Keeps the ticket to a running match where a restart or a reload will find it.
    fn keep_seat(&mut self) {
        let Some(Session {
            online,
            ticket,
            seat,
            ..
        }) = &mut self.session
        else {
            return;
        };
        if std::mem::replace(ticket, online.ticket()) != *ticket {
            seat.take().into_iter().for_each(KeptSeat::forget);
            // A server in this program would not outlive a crash.
            if let Some(ticket) = ticket.filter(|_| self.host.is_none()) {
                let kept = KeptSeat::new(&self.store, ticket, online.name.as_str(), &online.visit);
                *seat = kept
                    .inspect_err(|error| self.ui.toast(format!("{error:#}")))
                    .ok();
            }
        }
        if let Some(seat) = seat {
            seat.renew(self.ui.now);
        }
    }

    fn keep_result(&mut self) {
        let has_ended = self
            .online()
            .is_some_and(|online| matches!(online.status(), Status::Ended(_)));
        if has_ended {
            self.keep_replay();
        }
        if let Some(session) = &mut self.session {
            session.is_finished = has_ended;
        }
    }

    /// The match so far.
    pub fn recording(&self) -> Option<SeatedReplay> {
        let online = self.online()?;
        Some(SeatedReplay {
            replay: online.replay()?,
            seat: online.view()?.seat,
        })
    }

    /// It is named for its match, so that after a rejoin the whole replaces the part.
    fn keep_replay(&mut self) {
        if let Some(session) = self.session.as_ref().filter(|session| !session.is_finished)
            && let Some(recording) = self.recording()
        {
            let id = match recording.replay.seed {
                0 => session.id.clone(),
                seed => format!("{seed:016x}"),
            };
            replays::keep(&self.store, &mut self.ui, &id, &recording);
        }
    }
}
