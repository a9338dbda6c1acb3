//! What must hold between any two calls into the server. The lab checks it on every step.

use super::Lobby;
use crate::{
    limits::MAX_BACKLOG,
    matches::Recovery,
    sessions::{Acceptor, State},
};

macro_rules! require {
    ($holds:expr, $what:literal) => {
        if !$holds {
            return Err($what);
        }
    };
}

impl Lobby {
    /// Fails with the first invariant that does not hold.
    pub fn check_invariants(&self, acceptor: &Acceptor) -> Result<(), &'static str> {
        let (mut seated, mut watching, mut awaiting, mut waiting) = (0, 0, 0, 0);
        let mut returning = 0;
        for (id, session) in &self.sessions.all {
            let connection = &session.connection;
            // The sweep cuts off one that is past its limit, so it can be over by what comes between.
            require!(
                connection.backlog().saturating_sub(MAX_BACKLOG) <= self.most_backlog(id),
                "a session's outbox is past its bound"
            );
            require!(
                connection.is_bounded(),
                "a session's inbox is past its bound"
            );
            match session.state {
                State::Playing { game, seat } => {
                    require!(
                        self.matches
                            .get(game)
                            .is_some_and(|game| game.session(seat.into()) == Some(id)),
                        "a player is not in its seat"
                    );
                    seated += 1;
                }
                State::Watching { game, sent } => {
                    let game = self
                        .matches
                        .get(game)
                        .filter(|game| game.spectators.contains(&id));
                    require!(
                        game.is_some_and(|game| sent <= game.log().ticks()),
                        "a spectator is not in its match"
                    );
                    watching += 1;
                }
                State::Waiting(group) => {
                    require!(
                        self.groups
                            .get(group)
                            .is_some_and(|group| group.members.contains(&id)),
                        "a player is not in its group"
                    );
                    waiting += 1;
                }
                State::AwaitingMatch => awaiting += 1,
                State::Returning { seed, seat } => {
                    let recovery = self.recoveries.get(&seed);
                    require!(
                        recovery.is_some_and(|recovery| recovery.session(seat.into()) == Some(id)),
                        "a player is not in its recovery"
                    );
                    returning += 1;
                }
                State::New
                | State::Locating
                | State::Admitting
                | State::Refused
                | State::Closed => {}
            }
        }
        require!(
            self.spectators == watching + awaiting,
            "the count of spectators is wrong"
        );
        require!(
            self.sessions.is_queue_sound(),
            "the queue of sessions to send to is wrong"
        );
        require!(
            acceptor.is_sound(self.sessions.all.len()),
            "the handshakes remembered are not the sessions"
        );

        let recoveries = || self.recoveries.values();
        require!(
            recoveries().flat_map(Recovery::sessions).count() == returning
                && (self.returning.values()).all(|seed| self.recoveries.contains_key(seed)),
            "a recovery refers to a session that is not in it, or has left a secret behind"
        );

        let (mut running, mut in_rooms, mut holders) = (0, 0, 0);
        for (id, game) in &self.matches {
            require!(
                game.is_sound(),
                "a match's log or reports are past their bounds"
            );
            seated -= game.sessions().count() as isize;
            watching = watching.wrapping_sub(game.spectators.len());
            running += usize::from(!game.is_over());
            in_rooms += usize::from(
                !game.is_over()
                    && game.room.as_ref().and_then(|room| self.rooms.get(room)) == Some(&id),
            );
            holders += game.holders.iter().flatten().count();
        }
        require!(
            seated == 0 && watching == 0,
            "a match refers to a session that is not in it"
        );
        require!(
            self.running == running && self.rooms.len() == in_rooms,
            "the running matches are miscounted"
        );
        require!(
            self.seeds.len() == self.matches.len() && self.tickets.len() <= holders,
            "a ticket has outlived its match"
        );

        let groups = || self.groups.iter().map(|(_, group)| group);
        require!(
            groups().map(|group| group.members.len()).sum::<usize>() == waiting,
            "a group refers to a session that is not in it"
        );
        require!(
            groups().all(|group| (1..=group.seats.into()).contains(&group.members.len())),
            "a group is empty or too large"
        );
        require!(
            groups().filter(|group| group.closed_at.is_none()).count() == self.open_groups.len(),
            "the open groups are miscounted"
        );
        Ok(())
    }
}
