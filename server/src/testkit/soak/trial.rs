//! One match of a soak, from the first client's call until everyone has gone.

use std::{cell::Cell, rc::Rc, time::Duration};

use carom_netcode::{
    Absence, ClientConfig, Game, Name, Netcode, Request, SecretKey, SetupChoice, Status,
    netem::Profile,
};
use rand_chacha::ChaCha8Rng;
use rand_core::{RngCore, SeedableRng};

use super::{Played, Soak};
use crate::{
    Config, Hosted, Record,
    testkit::{
        Lab,
        faults::{Cue, Dice, Planned},
        participant::{Participant, Process},
    },
};

/// How often the harness looks at the clients, as their users would.
const GLANCE: Duration = Duration::from_millis(200);
/// With every fault over, a match that makes no progress for this long is waiting for ever.
const FOR_EVER: Duration = Duration::from_secs(100);

const SERVERS: usize = 3;

/// One match under way.
pub(super) struct Trial<'a, G: Game> {
    pub soak: &'a Soak<G>,
    pub lab: Lab,
    pub clients: Vec<Participant<G>>,
    pub records: Vec<Record>,
    pub played: Played,
    /// Whether the match has begun, on this server or one that was killed.
    pub started: bool,
    pub has_key: bool,
    dice: Dice,
    seats: u8,
    pub planned: Vec<Planned>,
    /// The faults that are to be undone, by their place among those injected.
    pub lasting: Vec<usize>,
    pub saw_outcome: Rc<Cell<bool>>,
    /// When a newcomer is to ask for the seat that was left free.
    late_arrival: Option<Duration>,
    /// For each server that was told to go: when it must exit, even if it is not idle.
    pub exit_by: Vec<Option<Duration>>,
}

impl<'a, G: Game> Trial<'a, G> {
    pub fn new(soak: &'a Soak<G>, seed: u64) -> Self {
        let mut dice = Dice(ChaCha8Rng::seed_from_u64(seed));
        let hosted = if soak.refereed {
            soak.hosted.clone()
        } else {
            Hosted::relayed(G::ID.name.as_str())
        };
        let is_cluster = soak.faults && dice.one_in(2);
        let has_key = is_cluster || !dice.one_in(4);
        let config = Config {
            key: has_key.then(|| SecretKey::from_bytes([7; 32])),
            keep_records: true,
            ..Config::new(hosted)
        };
        let seats = soak.seats.start() + dice.below(soak.seats.len().max(1)) as u8;
        let drops_in = matches!(
            G::ABSENCE,
            Absence::PlayOn {
                late_joining: true,
                ..
            }
        ) && seats > *G::SEATS.start();
        let late_arrival = (soak.faults && drops_in && dice.one_in(3))
            .then(|| Duration::from_secs_f64(dice.between(1.0..10.0)));
        let lab = if is_cluster {
            Lab::cluster(config, SERVERS, seed)
        } else {
            Lab::new(config, seed)
        };
        let mut trial = Self {
            soak,
            exit_by: vec![None; lab.servers()],
            lab,
            clients: Vec::new(),
            records: Vec::new(),
            played: Played::default(),
            started: false,
            has_key,
            seats,
            planned: if soak.faults {
                dice.schedule(is_cluster)
            } else {
                Vec::new()
            },
            dice,
            lasting: Vec::new(),
            saw_outcome: Rc::default(),
            late_arrival,
        };
        trial.played.players.push(match (is_cluster, has_key) {
            (true, _) => format!("a cluster of {SERVERS} servers, which the clients call in turn"),
            (_, true) => "a server with a lasting key".to_owned(),
            _ => "a server with no lasting key".to_owned(),
        });
        (usize::from(late_arrival.is_some())..seats.into()).for_each(|_| trial.add_client(true));
        trial
    }

    pub fn add_client(&mut self, plays: bool) {
        let (soak, dice, room) = (
            self.soak,
            &mut self.dice,
            "soak".parse().expect("a valid room"),
        );
        let drawn = Profile::NAMED[dice.below(Profile::NAMED.len())].1;
        let link = soak
            .link
            .unwrap_or(if soak.faults { drawn } else { Profile::MOBILE });
        let netcode = soak.netcode.unwrap_or(if soak.faults && dice.one_in(5) {
            Netcode::LOCKSTEP
        } else {
            Netcode::ROLLBACK
        });
        let name = Name::lossy(&self.clients.len().to_string());
        let config = ClientConfig {
            netcode,
            seats: Some(self.seats),
            setup: if soak.refereed {
                SetupChoice::Default
            } else {
                SetupChoice::Own(soak.setup.clone())
            },
            ..ClientConfig::new(if plays {
                Request::Play {
                    name,
                    room: Some(room),
                }
            } else {
                Request::Watch(room)
            })
        };
        let link_name = Profile::NAMED
            .iter()
            .find(|named| named.1 == link)
            .map_or("a link of its own", |named| named.0);
        let role = if !plays {
            "watches"
        } else if netcode.window == 0 {
            "plays in lockstep"
        } else {
            "plays with rollback"
        };
        self.played.players.push(format!(
            "client {} {role} on {link_name}",
            self.clients.len()
        ));
        let bot = soak.bots.spawn(dice.0.next_u64());
        let saw_outcome = self.saw_outcome.clone();
        let client = Participant::add(&mut self.lab, config, link, bot, saw_outcome, self.started);
        self.clients.push(client);
    }

    /// Runs until every fault is undone and every client is over.
    pub fn run(&mut self) -> Result<(), String> {
        let (mut progress, mut progress_at) = (0, Duration::ZERO);
        loop {
            let now = self.lab.now();
            self.inject(now);
            self.glance(now);
            self.partition();
            let processes = || self.clients.iter().map(|client| &self.lab[client.handle]);
            let ticks = processes()
                .filter_map(|process| Some(process.client.log()?.ticks()))
                .max()
                .unwrap_or(0);
            if ticks > progress || !self.lasting.is_empty() {
                (progress, progress_at) = (progress.max(ticks), now);
            }
            match processes()
                .position(|process| process.alive && !process.client.status().is_over())
            {
                None if self.lasting.is_empty() => return Ok(()),
                Some(client) if now > progress_at + FOR_EVER => {
                    return Err(format!(
                        "client {client} is still {:?}",
                        self.lab[self.clients[client].handle].client.status()
                    ));
                }
                _ => {}
            }
            let cues = self.planned.iter().filter_map(|planned| {
                if let Cue::At(at) = planned.cue {
                    Some(at)
                } else {
                    None
                }
            });
            let ends = self
                .lasting
                .iter()
                .map(|&place| self.played.faults[place].at + self.played.faults[place].lasts);
            let next = cues.chain(ends).fold(now + GLANCE, Duration::min);
            let awaits_outcome = self
                .planned
                .iter()
                .any(|planned| matches!(planned.cue, Cue::AfterOutcome(_)));
            self.lab.run_until(next.saturating_sub(now), |_| {
                awaits_outcome && self.saw_outcome.get()
            });
        }
    }

    /// Starts a client's program again, with the ticket that it had stored.
    pub fn restart(&mut self, client: usize) {
        self.note_progress();
        let target = &mut self.clients[client];
        let old = &self.lab[target.handle].client;
        let stored = old.ticket().map(Request::Rejoin).or(matches!(
            target.config.request,
            Request::Rejoin(_)
        )
        .then(|| target.config.request.clone()));
        // Without one, a seat that it was given is lost.
        target.quit |=
            stored.is_none() && target.is_player && !matches!(old.status(), Status::Failed(_));
        if stored.is_none() && self.started && target.is_player {
            return target.quit = true;
        }
        target.config.request = stored.unwrap_or(target.config.request.clone());
        let process = Process::new(
            target.config.clone(),
            self.lab.seed(),
            &target.switch,
            target.is_player && !self.started,
        );
        target
            .killed
            .push(std::mem::replace(&mut self.lab[target.handle], process));
    }

    /// Does what people would: tries again, starts a room, joins late, or stops waiting.
    fn glance(&mut self, now: Duration) {
        self.note_progress();
        self.retire(now);
        // Nobody waits for a match that the others have given up, or that has gone with its server.
        let mut statuses = self.clients.iter().map(|client| {
            let process = &self.lab[client.handle];
            client.is_player && (client.quit || process.client.status().is_over())
        });
        let is_over = !self.records.is_empty()
            || self.started && self.has_moved() && (!self.has_key || statuses.any(|over| over));
        if self
            .late_arrival
            .take_if(|at| self.started && now >= *at)
            .is_some()
            && !is_over
        {
            self.add_client(true);
        }
        for client in 0..self.clients.len() {
            let target = &mut self.clients[client];
            let process = &mut self.lab[target.handle];
            match process.client.status() {
                _ if !process.alive => {}
                Status::Failed(_)
                    if self.soak.faults
                        && !self.started
                        && self.exit_by.iter().any(Option::is_none)
                        && target.is_player
                        && !self.played.faults.is_empty() =>
                {
                    self.restart(client);
                }
                Status::Waiting if is_over && process.client.lobby().is_some() => {
                    target.quit = true;
                    process.client.leave();
                }
                _ if self.late_arrival.is_some()
                    && process.client.lobby().is_some_and(|lobby| {
                        lobby.players.len() + 1 == usize::from(self.seats)
                    }) =>
                {
                    process.client.start();
                }
                _ => {}
            }
        }
    }
}
