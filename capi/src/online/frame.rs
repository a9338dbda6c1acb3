//! A client's frame: datagrams, advancing, and what there is to draw and sound.

use std::ffi::{c_char, c_void};
use std::mem::MaybeUninit;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use carom_net::{Endpoint, View};
use carom_sim::Input;

use super::holder::either;
use crate::boundary::{
    Result, bad_argument, check_room, fill, fill_from, fill_text, give, guard, refused, require,
    to_slice,
};
use crate::{
    CAROM_MAX_DATAGRAM, CaromClient, CaromGameNotice, CaromInput, CaromNotice, CaromStatus,
    CaromView, CaromWorld,
};

/// Seconds on a clock that never goes back. A client's `now` may come from this or any other.
#[unsafe(no_mangle)]
pub extern "C" fn carom_now() -> f64 {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    START.elapsed().as_secs_f64()
}

fn to_time(now: f64) -> Result<Duration> {
    if (0.0..=3e9).contains(&now) {
        Ok(Duration::from_nanos((now * 1e9).round() as u64))
    } else {
        Err(bad_argument("`now` is from 0 to 3,000,000,000 seconds"))
    }
}

pub(super) fn no_match() -> CaromStatus {
    refused("no match has begun")
}

/// Runs one frame of the duel, at any frame rate: it takes what has arrived, runs the ticks that
/// are due with this input, and sends. Call it from the start, and also after the match.
#[unsafe(no_mangle)]
pub extern "C" fn carom_client_advance(
    client: Option<&CaromClient>,
    now: f64,
    input: Option<&CaromInput>,
    out: Option<&mut MaybeUninit<CaromView>>,
) -> CaromStatus {
    give(out, || {
        require!(client, input);
        client.0.run(|session| {
            let session = session.duel()?;
            let mut view = session.advance(to_time(now)?, Input::from(*input).into());
            view.health = View::of(&session.client).map_or([0; 2], |shown| shown.health);
            Ok(view)
        })
    })
}

/// The same for a game of your own. The input must fit in the game's `input_bytes`.
#[unsafe(no_mangle)]
pub extern "C" fn carom_client_advance_game(
    client: Option<&CaromClient>,
    now: f64,
    input: u64,
    out: Option<&mut MaybeUninit<CaromView>>,
) -> CaromStatus {
    give(out, || {
        require!(client);
        client.0.run(|session| {
            let session = session.own()?;
            let bytes = session.input_bytes;
            if input.unbounded_shr(8 * bytes) != 0 {
                let cause = format_args!(
                    "the input {input:#x} does not fit `input_bytes`, which is {bytes}"
                );
                return Err(bad_argument(cause));
            }
            Ok(session.advance(to_time(now)?, input))
        })
    })
}

/// Makes `world` a copy of the duel as it should be drawn now, with its rules and with no events.
#[unsafe(no_mangle)]
pub extern "C" fn carom_client_world(
    client: Option<&CaromClient>,
    world: Option<&mut CaromWorld>,
) -> CaromStatus {
    guard(|| {
        require!(client, world);
        let mut session = client.0.get()?;
        let view = session.duel()?.client.view();
        world.show(view.ok_or_else(no_match)?.world, &[]);
        Ok(())
    })
}

/// Gives the state of your own game that should be drawn now. Only read it, and only until the
/// client next advances or receives.
#[unsafe(no_mangle)]
pub extern "C" fn carom_client_game_state(
    client: Option<&CaromClient>,
    out: Option<&mut MaybeUninit<*const c_void>>,
) -> CaromStatus {
    give(out, || {
        require!(client);
        let mut session = client.0.get()?;
        let view = session.own()?.client.view();
        Ok(view.ok_or_else(no_match)?.world.state.cast_const())
    })
}

/// Lists the duel's notices from the latest frame.
///
/// # Safety
/// `buffer` has room for `capacity` items.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn carom_client_events(
    client: Option<&CaromClient>,
    buffer: *mut CaromNotice,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> CaromStatus {
    guard(|| {
        require!(client);
        let mut session = client.0.get()?;
        let notices = session.duel()?.notices.iter().map(CaromNotice::from);
        unsafe { fill(buffer, capacity, count, notices.len(), notices) }
    })
}

/// The same for a game of your own.
///
/// # Safety
/// `buffer` has room for `capacity` items.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn carom_client_game_events(
    client: Option<&CaromClient>,
    buffer: *mut CaromGameNotice,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> CaromStatus {
    guard(|| {
        require!(client);
        let mut session = client.0.get()?;
        let notices = session.own()?.notices.iter().map(CaromGameNotice::from);
        unsafe { fill(buffer, capacity, count, notices.len(), notices) }
    })
}

/// For a client with no socket: hands over a datagram from the server, before advancing. One that
/// is malformed or forged changes nothing.
///
/// # Safety
/// `datagram` holds `length` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn carom_client_receive(
    client: Option<&CaromClient>,
    now: f64,
    datagram: *const u8,
    length: usize,
) -> CaromStatus {
    guard(|| {
        require!(client);
        let (now, datagram) = (to_time(now)?, unsafe {
            to_slice("datagram", datagram, length)
        }?);
        client.0.run(|session| {
            either!(session, session => session.carried()?.handle_datagram(now, datagram));
            Ok(())
        })
    })
}

/// For a client with no socket: writes the next datagram for the server. After advancing, call it
/// until `count` is 0. The buffer must hold `CAROM_MAX_DATAGRAM`.
///
/// # Safety
/// `buffer` has room for `capacity` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn carom_client_transmit(
    client: Option<&CaromClient>,
    now: f64,
    buffer: *mut u8,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> CaromStatus {
    guard(|| {
        require!(client, count);
        // A datagram cannot be put back, so the buffer is checked first.
        check_room(buffer, capacity, Some(&mut *count), CAROM_MAX_DATAGRAM)?;
        let now = to_time(now)?;
        let mut session = client.0.get()?;
        let datagram = either!(&mut *session, session => session.carried()?.poll_transmit(now));
        unsafe { fill_from(buffer, capacity, Some(count), datagram.unwrap_or_default()) }
    })
}

/// For a client with no socket: writes the `IP:PORT` of the server that its datagrams are to go to,
/// or "" for the one that you called. A server of a cluster may send it to another, so ask after
/// each advance, and hand over what comes from any. The text takes 64 bytes at most.
///
/// # Safety
/// `buffer` has room for `capacity` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn carom_client_destination(
    client: Option<&CaromClient>,
    buffer: *mut c_char,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> CaromStatus {
    guard(|| {
        require!(client);
        let mut session = client.0.get()?;
        let server = either!(&mut *session, session => session.carried()?.destination());
        let text = server.map_or_else(String::new, |server| server.udp.to_string());
        unsafe { fill_text(buffer, capacity, count, &text) }
    })
}

#[cfg(test)]
mod tests {
    use std::ffi::CStr;

    use carom_net::{Duel, netem::Profile};
    use carom_netcode::Destination;
    use carom_server::{Config, Hosted, testkit::Lab};
    use carom_sim::Rules;

    use super::*;
    use crate::{CaromClientConfig, CaromStage, carom_client_free, carom_client_new};

    /// An engine that carries a client's datagrams, through the C functions alone.
    struct Engine {
        client: *mut CaromClient,
        stage: CaromStage,
        destination: Option<Destination>,
        datagram: [u8; CAROM_MAX_DATAGRAM],
        next_frame: Duration,
    }

    fn out<T>(call: impl FnOnce(Option<&mut MaybeUninit<T>>) -> CaromStatus) -> T {
        let mut value = MaybeUninit::uninit();
        assert_eq!(call(Some(&mut value)), CaromStatus::Ok);
        unsafe { value.assume_init() }
    }

    impl Engine {
        fn new(seed: [u8; 32]) -> Self {
            let config = CaromClientConfig {
                room: c"den".as_ptr(),
                secret_seed: seed.as_ptr(),
                ..unsafe { std::mem::zeroed() }
            };
            Self {
                client: out(|client| unsafe { carom_client_new(Some(&config), client) }),
                stage: CaromStage::Connecting,
                destination: None,
                datagram: [0; _],
                next_frame: Duration::ZERO,
            }
        }

        fn frame(&mut self, now: Duration) {
            let (client, mut text) = (unsafe { self.client.as_ref() }, [0; 64]);
            let (seconds, input) = (now.as_secs_f64(), unsafe { std::mem::zeroed() });
            self.stage =
                out(|view| carom_client_advance(client, seconds, Some(&input), view)).stage;
            out(|count| unsafe { carom_client_destination(client, text.as_mut_ptr(), 64, count) });
            let text = unsafe { CStr::from_ptr(text.as_ptr()) }.to_str().unwrap();
            self.destination = (!text.is_empty()).then(|| Destination {
                udp: text.parse().unwrap(),
                websocket: None,
            });
            self.next_frame = now + Duration::from_millis(16);
        }
    }

    impl Endpoint for Engine {
        fn handle_datagram(&mut self, now: Duration, datagram: &[u8]) {
            let (bytes, length) = (datagram.as_ptr(), datagram.len());
            unsafe { carom_client_receive(self.client.as_ref(), now.as_secs_f64(), bytes, length) };
        }

        fn poll_transmit(&mut self, now: Duration) -> Option<&[u8]> {
            let (now, buffer) = (now.as_secs_f64(), self.datagram.as_mut_ptr());
            let length = out(|count| unsafe {
                carom_client_transmit(self.client.as_ref(), now, buffer, CAROM_MAX_DATAGRAM, count)
            });
            (length > 0).then(|| &self.datagram[..length])
        }

        fn poll_timeout(&self) -> Duration {
            self.next_frame
        }

        fn destination(&self) -> Option<&Destination> {
            self.destination.as_ref()
        }
    }

    #[test]
    fn carried_clients_who_call_different_servers_meet() {
        let config = Config::new(Hosted::refereed::<Duel>(&Rules::classic()).unwrap());
        let mut lab = Lab::cluster(config, 2, 1);
        lab.run(Duration::from_secs(1));
        let engines = [1, 2].map(|n| lab.add(Engine::new([n; 32]), Profile::LAN, Engine::frame));
        lab.run(Duration::from_secs(5));
        assert!(engines.iter().any(|&own| lab[own].destination.is_some()));
        for engine in engines {
            assert!(matches!(lab[engine].stage, CaromStage::Playing));
            unsafe { carom_client_free(lab[engine].client) };
        }
    }
}
