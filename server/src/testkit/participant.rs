//! One client of a soak, and what it has been through.

use std::{cell::Cell, rc::Rc, time::Duration};

use carom_netcode::{
    Certainty, Client, ClientConfig, Destination, Endpoint, Game, GameInfo, netem::Profile,
};

use super::{
    Controls, Handle, Lab,
    lab::check,
    suspect::{Suspect, Switch},
};

/// A client's program. It is killed and started again in place, so that its link stays as it is.
pub(super) struct Process<G: Game> {
    pub client: Client<Suspect<G>>,
    pub alive: bool,
    /// The identities of the events that it was told are confirmed, and of its open predictions.
    pub confirmed: Vec<u64>,
    pub predicted: Vec<u64>,
    /// Whether it has run since before the match's first tick.
    pub from_the_start: bool,
}

impl<G: Game> Process<G> {
    pub fn new(
        config: ClientConfig,
        seed: [u8; 32],
        switch: &Switch,
        from_the_start: bool,
    ) -> Self {
        let switch = switch.clone();
        let new_game = move |setup: &G::Setup, seats, seed| {
            Ok(Suspect::of(G::new(setup, seats, seed)?, switch.clone()))
        };
        let client = Client::with_game(config, seed, GameInfo::of::<G>(), new_game);
        Self {
            client,
            alive: true,
            confirmed: Vec::new(),
            predicted: Vec::new(),
            from_the_start,
        }
    }

    fn frame(&mut self, now: Duration, bot: &mut Controls<G>, saw_outcome: &Cell<bool>) {
        if !self.alive {
            return;
        }
        self.client.advance(now, |suspect, seat| {
            saw_outcome.set(saw_outcome.get() || suspect.game.outcome().is_some());
            bot(&suspect.game, seat)
        });
        check(&self.client);
        while let Some(notice) = self.client.poll_event() {
            let id = G::identify(&notice.event.0);
            let was_open = self
                .predicted
                .iter()
                .position(|&open| open == id)
                .map(|place| self.predicted.swap_remove(place));
            assert_eq!(
                notice.first,
                was_open.is_none(),
                "an event was announced twice, or cancelled without being predicted"
            );
            match notice.certainty {
                Certainty::Predicted => self.predicted.push(id),
                Certainty::Confirmed => self.confirmed.push(id),
                Certainty::Cancelled => {}
            }
        }
    }
}

impl<G: Game> Endpoint for Process<G> {
    fn handle_datagram(&mut self, now: Duration, datagram: &[u8]) {
        if self.alive {
            self.client.handle_datagram(now, datagram);
        }
    }

    fn poll_transmit(&mut self, now: Duration) -> Option<&[u8]> {
        self.alive.then(|| self.client.poll_transmit(now))?
    }

    fn poll_timeout(&self) -> Duration {
        if self.alive {
            self.client.poll_timeout()
        } else {
            Duration::MAX
        }
    }

    fn destination(&self) -> Option<&Destination> {
        self.client.destination()
    }
}

pub(super) struct Participant<G: Game> {
    pub handle: Handle<Process<G>>,
    pub config: ClientConfig,
    pub link: Profile,
    pub switch: Switch,
    pub is_player: bool,
    pub lied: bool,
    /// Whether it left, or lost its seat by dying before it had a ticket.
    pub quit: bool,
    /// How many of its freezes are under way.
    pub freezes: u32,
    /// Its programs that were killed.
    pub killed: Vec<Process<G>>,
}

impl<G: Game> Participant<G> {
    pub fn add(
        lab: &mut Lab,
        config: ClientConfig,
        link: Profile,
        mut bot: Controls<G>,
        saw_outcome: Rc<Cell<bool>>,
        has_started: bool,
    ) -> Self {
        let (switch, is_player) = (
            Switch::default(),
            matches!(config.request, carom_netcode::Request::Play { .. }),
        );
        let from_the_start = is_player && !has_started;
        let process = Process::new(config.clone(), lab.seed(), &switch, from_the_start);
        let handle = lab.add(process, link, move |process, now| {
            process.frame(now, &mut bot, &saw_outcome)
        });
        Self {
            handle,
            config,
            link,
            switch,
            is_player,
            lied: false,
            quit: false,
            freezes: 0,
            killed: Vec::new(),
        }
    }
}
