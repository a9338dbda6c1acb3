//! Players who wait for the same match: a private room, or a part of the public queue.

use std::{sync::Arc, time::Duration};

use carom_netcode::{
    GameInfo, Lobby as LobbyView, Refusal, SetupChoice,
    internal::{Ask, Entry, Greeting, Secret, ToClient},
};
use serde::Serialize;

use super::Lobby;
use crate::{
    config::MatchSpec,
    room::RoomId,
    sessions::{SessionId, State},
};

pub(crate) type GroupId = usize;

#[derive(Clone, PartialEq, Eq, Hash, Serialize)]
pub(super) enum GroupKey {
    Room(RoomId),
    Queue {
        game: GameInfo,
        seats: u8,
        own_setup: SetupChoice,
    },
}

impl GroupKey {
    pub fn new(room: Option<RoomId>, game: &GameInfo, entry: &Entry) -> Self {
        room.map_or_else(
            || Self::Queue {
                game: game.clone(),
                seats: entry.seats,
                own_setup: match &entry.setup {
                    SetupChoice::Named(_) => SetupChoice::Default,
                    other => other.clone(),
                },
            },
            Self::Room,
        )
    }
}

pub(super) struct Group {
    pub key: GroupKey,
    pub spec: Arc<MatchSpec>,
    pub seats: u8,
    /// The first player's, which the others take on.
    setup: SetupChoice,
    /// In order of arrival.
    pub members: Vec<SessionId>,
    /// Since when it has taken nobody else, and waits for each member to show that it is there.
    pub closed_at: Option<Duration>,
}

impl Lobby {
    /// Puts a player in a free seat of its room's match, or in a group.
    pub(super) fn play(
        &mut self,
        now: Duration,
        id: SessionId,
        greeting: &Greeting,
        entry: &Entry,
    ) -> Result<(), Refusal> {
        let room = self.sessions[id].details.room.clone();
        if let Some(&game) = room.as_ref().and_then(|room| self.rooms.get(room)) {
            return self.join_late(now, id, game, &greeting.game);
        }
        self.check_capacity()?;
        let key = GroupKey::new(room, &greeting.game, entry);
        // A client that has dialed again may have left a dead connection here.
        let earlier = self.waiting_with(&key, &greeting.secret);
        match earlier {
            Some((_, other)) if self.sessions.is_newer(other, id) => return Err(Refusal::Replaced),
            Some((_, dead)) => self.close(now, dead),
            None => {}
        }
        let group = match self.open_groups.get(&key) {
            Some(&group) => group,
            None => self.open_group(key, greeting, entry)?,
        };
        let joined = &mut self.groups[group];
        if joined.spec.info != greeting.game {
            return Err(Refusal::OtherGame {
                server: joined.spec.info.id,
                client: greeting.game.id,
            });
        }
        // So that the choice outlasts the player who made it.
        if let Some(Ask::Play(entry)) = self.sessions[id]
            .details
            .greeting
            .as_mut()
            .map(|greeting| &mut Arc::make_mut(greeting).ask)
        {
            (entry.seats, entry.setup) = (joined.seats, joined.setup.clone());
        }
        let place = earlier.map_or(joined.members.len(), |(place, _)| place);
        joined.members.insert(place, id);
        self.sessions[id].enter(now, State::Waiting(group));
        if joined.members.len() == usize::from(joined.seats) {
            self.close_group(now, group);
        } else {
            self.tell_group(now, group);
        }
        Ok(())
    }

    /// The member of an open group who has this secret, after its place there.
    pub(super) fn waiting_with(
        &self,
        key: &GroupKey,
        secret: &Secret,
    ) -> Option<(usize, SessionId)> {
        let members = &self.groups[*self.open_groups.get(key)?].members;
        members.iter().copied().enumerate().find(|&(_, id)| {
            let greeting = self.sessions[id].details.greeting.as_ref();
            greeting.is_some_and(|theirs| theirs.secret == *secret)
        })
    }

    fn open_group(
        &mut self,
        key: GroupKey,
        greeting: &Greeting,
        entry: &Entry,
    ) -> Result<GroupId, Refusal> {
        let sizes = &greeting.game.seats;
        if !sizes.contains(&entry.seats) {
            return Err(Refusal::Size {
                least: *sizes.start(),
                most: *sizes.end(),
            });
        }
        let spec = self.config.find(&greeting.game)?.spec(
            &greeting.game,
            &entry.setup,
            entry.room.is_none(),
        )?;
        let (seats, setup) = (entry.seats, entry.setup.clone());
        let group = self.groups.insert(Group {
            key: key.clone(),
            spec,
            seats,
            setup,
            members: Vec::new(),
            closed_at: None,
        });
        self.open_groups.insert(key, group);
        Ok(group)
    }

    /// Takes nobody else. A member shows that it is there by acknowledging this news.
    fn close_group(&mut self, now: Duration, group: GroupId) {
        self.open_groups.remove(&self.groups[group].key);
        self.groups[group].closed_at = Some(now);
        self.tell_group(now, group);
    }

    pub(super) fn start_early(&mut self, now: Duration, group: GroupId, id: SessionId) {
        if self.groups[group].can_start(id) {
            self.close_group(now, group);
        }
    }

    pub(super) fn start_if_ready(&mut self, now: Duration, group: GroupId) {
        let Group {
            members, closed_at, ..
        } = &self.groups[group];
        if closed_at.is_some()
            && members
                .iter()
                .all(|&id| self.sessions[id].connection.backlog() == 0)
        {
            let group = self.groups.remove(group);
            self.start_group(now, group);
        }
    }

    pub(super) fn leave_group(&mut self, now: Duration, group: GroupId, id: SessionId) {
        let left = &mut self.groups[group];
        left.members.retain(|&other| other != id);
        match left.closed_at {
            None if !left.members.is_empty() => self.tell_group(now, group),
            None => _ = self.open_groups.remove(&self.groups.remove(group).key),
            Some(_) => self.place_again(now, group),
        }
    }

    /// Breaks up a group that is not open, and gives each member a place anew.
    fn place_again(&mut self, now: Duration, group: GroupId) {
        let members = self.groups.remove(group).members;
        members
            .iter()
            .for_each(|&id| self.sessions[id].state = State::New);
        for id in members {
            // Its wait is not started again.
            let since = self.sessions[id].since;
            self.place(now, id);
            if matches!(self.sessions[id].state, State::Waiting(_)) {
                self.sessions[id].since = since;
            }
        }
    }

    /// Deals with those who wait in a room where a match has just started.
    pub(super) fn clear_room(&mut self, now: Duration, room: RoomId) {
        if let Some(group) = self.open_groups.remove(&GroupKey::Room(room)) {
            self.place_again(now, group);
        }
    }

    pub(super) fn tell_group(&mut self, now: Duration, group: GroupId) {
        for place in 0..self.groups[group].members.len() {
            self.tell_lobby(now, self.groups[group].members[place]);
        }
    }

    /// Tells a waiting client who else is there.
    pub(super) fn tell_lobby(&mut self, now: Duration, id: SessionId) {
        let mut view = LobbyView {
            online: self.online(now),
            ..LobbyView::default()
        };
        if let State::Waiting(group) = self.sessions[id].state {
            let group = &self.groups[group];
            let name =
                |&member: &SessionId| match &self.sessions[member].details.greeting.as_ref()?.ask {
                    Ask::Play(entry) => Some(entry.name.clone()),
                    _ => None,
                };
            (view.players, view.seats, view.can_start) = (
                group.members.iter().filter_map(name).collect(),
                group.seats,
                group.can_start(id),
            );
        }
        self.sessions[id].details.told_online = (view.online, now);
        self.sessions.send(id, &ToClient::Lobby(view));
    }
}

impl Group {
    fn can_start(&self, id: SessionId) -> bool {
        let enough = self.members.len() >= usize::from(*self.spec.info.seats.start());
        enough
            && self.members[0] == id
            && self.closed_at.is_none()
            && matches!(self.key, GroupKey::Room(_))
    }
}
