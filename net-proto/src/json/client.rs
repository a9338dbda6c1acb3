//! The dialect's client: pairing, then a game, then a short goodbye.

use std::time::Duration;

use carom_sim::{Event, HeapWorld, Input, Micro, Rules, Seat};

use super::{
    OTHER_GAME, QUEUE,
    clocked::Clocked,
    exchange::Exchange,
    game::{Game, Mode, PATIENCE, State, TICK},
    lockstep::{Hello, Lockstep, read_key, write_key},
    message::{Frame, InputObject, Message, Quoted},
    pairing::Pairing,
};
use crate::{
    Certainty, Controls, Endpoint, Failure, Name, Notice, Replay, Session, Stats, Status, Verdict,
    View, internal::steady,
};

/// How long we go on acknowledging once the rival has all that it needs of ours.
const LINGER: Duration = Duration::from_millis(250);
/// A stall that is worth showing as a pause.
const PAUSE: Duration = Duration::from_secs(1);

/// Plays one match in the article's JSON dialect, through Carom's relay or the original.
///
/// The rival may be the Unity client or another `JsonClient`. Either way one's own seat is 0, in
/// the [`View`] and in the [`Verdict`]. Two `JsonClient`s give the same deciding tick and checksum,
/// with the winner and the health each from their own side.
///
/// ```
/// use std::time::Duration;
/// use carom_net::{Endpoint, Name, Session, json::JsonClient};
/// use carom_sim::{Input, Rules};
///
/// let mut client = JsonClient::new(Name::lossy("Black"), &Rules::classic());
/// client.advance(Duration::ZERO, &mut |_world, _seat| Input::default());
/// assert_eq!(client.poll_transmit(Duration::ZERO), Some(&br#"{"type":"match","name":"Black"}"#[..]));
/// ```
pub struct JsonClient {
    name: Name,
    rules: Rules,
    now: Duration,
    pairing: Pairing,
    /// From pairing on.
    pair: Option<Pair>,
    /// From the rival's first input on.
    game: Option<Game>,
    ending: Option<Ending>,
    datagram: Vec<u8>,
    sent: Stats,
}

struct Pair {
    exchange: Exchange,
    hello: Hello,
    rival: Name,
    send_at: Duration,
}

#[derive(Clone, Copy)]
struct Ending {
    result: Result<Verdict, Failure>,
    /// When we fall silent and show it. Through the original relay, anything sent later could
    /// reach the rival's next match and jam it.
    at: Duration,
}

impl JsonClient {
    /// A client that asks for a rival at once.
    ///
    /// The dialect cannot carry rules, so the rival must have the same: the classic ones, if it is
    /// the Unity client. Their time limit is ignored, since the original has none.
    pub fn new(name: Name, rules: &Rules) -> Self {
        let mut spec = rules.spec().clone();
        spec.r#match.time_limit = Micro(0);
        Self {
            name,
            rules: Rules::new(spec).expect("any rules are legal with no time limit"),
            now: Duration::ZERO,
            pairing: Pairing::default(),
            pair: None,
            game: None,
            ending: None,
            datagram: Vec::new(),
            sent: Stats::default(),
        }
    }

    /// The replay of a finished match with another `JsonClient`. Both hold the same one, so in it
    /// one of them has seat 1. A match with the Unity client has none: inputs do not determine it.
    pub fn replay(&self) -> Option<Replay> {
        self.game.as_ref()?.replay.clone()
    }

    fn result(&self) -> Option<Result<Verdict, Failure>> {
        self.ending
            .filter(|ending| self.now >= ending.at)
            .map(|ending| ending.result)
    }

    fn end(&mut self, result: Result<Verdict, Failure>, within: Duration) {
        self.ending.get_or_insert(Ending {
            result,
            at: self.now + within,
        });
    }

    fn handle_pairing(&mut self, message: Message<'_>) {
        if let Err(failure) = self.pairing.handle(self.now, message) {
            self.end(Err(failure), Duration::ZERO);
        }
        let Some((id, rival)) = self.pairing.paired() else {
            return self.pair = None;
        };
        self.pair.get_or_insert_with(|| {
            let (mut exchange, hello) = (
                Exchange::new(id, &self.name, rival),
                Hello::new(&self.rules, rival),
            );
            // There is nothing to see yet, so the queue starts full of idle inputs.
            let ship = HeapWorld::sized_for(&self.rules).ship(Seat::Zero);
            exchange.push(self.now, Input::default(), ship, &write_key(&hello));
            (1..QUEUE).for_each(|_| exchange.push(self.now, Input::default(), ship, ""));
            Pair {
                exchange,
                hello,
                rival: Name::lossy(&rival.name),
                send_at: self.now,
            }
        });
    }

    fn handle_inputs(&mut self, required: Frame, objects: &[Quoted<'_>]) {
        let Some(Pair {
            exchange,
            hello,
            rival,
            ..
        }) = &mut self.pair
        else {
            return;
        };
        let mut no_match = None;
        exchange.receive(self.now, required, objects, |object| {
            if self.game.is_none() && self.ending.is_none() && no_match.is_none() {
                match meet(&self.rules, *hello, object) {
                    Ok((mode, state)) => {
                        self.game = Some(Game::new(
                            self.now,
                            state,
                            mode,
                            [self.name.clone(), rival.clone()],
                        ))
                    }
                    Err(why) => no_match = Some(why),
                }
            }
            self.game
                .as_mut()
                .is_none_or(|game| game.mode.take(&mut game.state, object, required))
        });
        match no_match {
            Some(NoMatch::Ourselves) => {
                self.pair = None;
                self.pairing.drop_attempt(self.now);
            }
            Some(NoMatch::OtherGame) => self.end(Err(OTHER_GAME), PATIENCE),
            None => {}
        }
    }

    /// Writes the next datagram that is due, if any.
    fn write_next(&mut self) -> Option<()> {
        if self.game.is_none() && self.ending.is_none() {
            match self.pairing.attempt(self.now) {
                Ok(false) => {}
                Ok(true) => {
                    self.pair = None;
                    Message::Match {
                        name: self.name.as_str().into(),
                    }
                    .write(&mut self.datagram);
                    return Some(());
                }
                Err(failure) => self.end(Err(failure), Duration::ZERO),
            }
        }
        let over = self.result().is_some();
        let pair = self.pair.as_mut().filter(|_| !over)?;
        if let Some(hit) = pair.exchange.next_hit() {
            hit.write(&mut self.datagram);
            return Some(());
        }
        (self.now >= pair.send_at).then(|| {
            pair.send_at = self.now + TICK;
            pair.exchange.inputs().write(&mut self.datagram);
        })
    }
}

/// Why there can be no match with the sender of a first input.
enum NoMatch {
    /// The original relay pairs a client with itself if it hears `match` twice.
    Ourselves,
    OtherGame,
}

/// Tells from the rival's first input who it is.
fn meet(
    rules: &Rules,
    ours: Hello,
    first: &InputObject<'_>,
) -> Result<(Box<dyn Mode>, State), NoMatch> {
    if first.carom.is_empty() {
        let (mode, state) = Clocked::new(rules);
        return Ok((Box::new(mode), state));
    }
    let theirs = read_key(first).ok_or(NoMatch::OtherGame)?;
    if theirs == ours {
        return Err(NoMatch::Ourselves);
    }
    let (mode, state) = Lockstep::new(rules, ours, theirs).ok_or(NoMatch::OtherGame)?;
    Ok((Box::new(mode), state))
}

impl Endpoint for JsonClient {
    fn handle_datagram(&mut self, now: Duration, datagram: &[u8]) {
        steady(&mut self.now, now);
        match (Message::parse(datagram), &mut self.game) {
            (
                Ok(Message::RivalInput {
                    require_next_frame,
                    input_objects,
                }),
                _,
            ) => self.handle_inputs(require_next_frame, &input_objects),
            (
                Ok(Message::HitBullet {
                    bullet_type,
                    fire_frame,
                    ..
                }),
                Some(game),
            ) if self.ending.is_none() => {
                game.mode.take_hit(&mut game.state, bullet_type, fire_frame);
            }
            (Ok(message), None) if self.ending.is_none() => self.handle_pairing(message),
            _ => {}
        }
    }

    fn poll_transmit(&mut self, now: Duration) -> Option<&[u8]> {
        steady(&mut self.now, now);
        self.datagram.clear();
        self.write_next()?;
        self.sent.packets_sent += 1;
        self.sent.bytes_sent += self.datagram.len() as u64;
        Some(&self.datagram)
    }

    fn poll_timeout(&self) -> Duration {
        let own = match (self.ending, &self.game) {
            _ if self.result().is_some() => return Duration::MAX,
            (Some(ending), _) => ending.at,
            // A tick that is still due is waiting for a datagram.
            (None, Some(game)) if game.next_tick <= self.now => self.now + TICK,
            (None, Some(game)) => game.next_tick,
            (None, None) => self.pairing.retry_at,
        };
        self.pair.as_ref().map_or(own, |pair| pair.send_at.min(own))
    }
}

impl Session for JsonClient {
    fn advance(&mut self, now: Duration, controls: Controls<'_>) {
        let now = steady(&mut self.now, now);
        let Some(pair) = &mut self.pair else { return };
        if let Some(ending) = &mut self.ending {
            if pair.exchange.is_acknowledged() {
                ending.at = ending.at.min(now + LINGER);
            }
        } else if let Some(game) = &mut self.game {
            let frame = pair.exchange.next_frame;
            let result = game.advance(now, &mut pair.exchange, controls);
            if pair.exchange.next_frame > frame {
                pair.send_at = now;
            }
            match result {
                Some(Ok(verdict)) if game.mode.needs_last_inputs() => {
                    self.end(Ok(verdict), PATIENCE)
                }
                Some(Ok(verdict)) => self.end(Ok(verdict), LINGER),
                Some(Err(failure)) => self.end(Err(failure), Duration::ZERO),
                None => {}
            }
        }
    }

    /// Nothing is predicted, so each event comes once, confirmed.
    fn poll_event(&mut self) -> Option<Notice<Event>> {
        let event = self.game.as_mut()?.state.events.pop_front()?;
        Some(Notice {
            event,
            certainty: Certainty::Confirmed,
            first: true,
        })
    }

    fn status(&self) -> Status {
        match (self.result(), &self.game) {
            (Some(result), _) => result.map_or_else(Status::Failed, Status::Ended),
            (None, Some(game)) if self.ending.is_none() && self.now > game.progress_at + PAUSE => {
                Status::Paused
            }
            (None, Some(_)) => Status::Playing,
            (None, None) if self.pairing.answered => Status::Waiting,
            (None, None) => Status::Connecting,
        }
    }

    fn view(&self) -> Option<View<'_>> {
        let game = self.game.as_ref()?;
        Some(View {
            world: &game.state.world,
            seat: Some(Seat::Zero),
            names: &game.names,
            health: game.state.ledger.health(),
            phase: (1.0
                - game
                    .next_tick
                    .saturating_sub(self.now)
                    .div_duration_f32(TICK))
            .max(0.0),
        })
    }

    /// The round trip is to the rival, since the relay acknowledges nothing. Loss cannot be seen.
    fn stats(&self) -> Stats {
        Stats {
            round_trip: self
                .pair
                .as_ref()
                .map_or(Duration::ZERO, |pair| pair.exchange.round_trip),
            delay: QUEUE,
            stalled_ticks: self
                .game
                .as_ref()
                .map_or(0, |game| game.stalled.div_duration_f64(TICK) as u64),
            ..self.sent
        }
    }

    /// The dialect has no goodbye: the rival gives up after five seconds.
    fn leave(&mut self) {
        let result = self
            .ending
            .map_or(Err(Failure::Left), |ending| ending.result);
        self.ending = Some(Ending {
            result,
            at: self.now,
        });
    }
}
