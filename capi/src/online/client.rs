//! Making a client, and all that is asked of one now and then.

use std::ffi::c_char;
use std::mem::MaybeUninit;

use carom_net::{DesyncReport, Duel, Game, GameInfo, Netcode, PackedSetup, SetupError, Status};
use carom_sim::Rules;

use super::frame::no_match;
use super::holder::{Either, Guarded, either, free};
use super::own_game::{GameFactory, OwnGame};
use super::session::Session;
use crate::boundary::{
    Result, bad_argument, create, fill_from, fill_text, give, guard, refused, require,
};
use crate::{CaromClientConfig, CaromGame, CaromStats, CaromStatus, CaromVerdict};

type AnySession = Either<Session<Duel>, Session<OwnGame>>;

/// A player or spectator at a server. When its connection is lost it dials again, and takes its
/// seat back. No call on it blocks.
pub struct CaromClient(pub(super) Guarded<AnySession>);

/// Makes a client of the duel. A name that cannot be looked up shows later, in its view.
///
/// # Safety
/// The config's pointers are as it describes them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn carom_client_new(
    config: Option<&CaromClientConfig>,
    out: Option<&mut MaybeUninit<*mut CaromClient>>,
) -> CaromStatus {
    create(out, || {
        require!(config);
        let pack = |text: &str| PackedSetup::new(&Rules::from_toml(text).map_err(SetupError::new)?);
        let session = unsafe { Session::new(config, GameInfo::of::<Duel>(), pack, Duel::new) }?;
        Ok(CaromClient(Guarded::new(Either::Duel(session))))
    })
}

/// Makes a client of a game of your own, for a server that was started with `--relay` and its name.
///
/// # Safety
/// Both structs' pointers are as they describe them. The callbacks and `user` outlive the client.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn carom_client_new_game(
    game: Option<&CaromGame>,
    config: Option<&CaromClientConfig>,
    out: Option<&mut MaybeUninit<*mut CaromClient>>,
) -> CaromStatus {
    create(out, || {
        require!(game, config);
        // A client keeps the first state, the confirmed one and a desync report's.
        let factory = GameFactory {
            game: *game,
            spares: 2 + DesyncReport::STATES,
        };
        let start = move |setup: &String, seats, seed| factory.start(setup, seats, seed);
        let pack = |text: &str| PackedSetup::new(&text);
        let session = unsafe { Session::new(config, game.info()?, pack, start) }?;
        Ok(CaromClient(Guarded::new(Either::Own(session))))
    })
}

/// Frees a client, and tells nobody: its ticket stays good. To give the match up, leave first.
/// From inside one of its own callbacks, it does nothing.
///
/// # Safety
/// It has not been freed already.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn carom_client_free(client: *mut CaromClient) {
    unsafe { free(client, |client| &client.0) }
}

fn command(client: Option<&CaromClient>, act: impl FnOnce(&mut AnySession)) -> CaromStatus {
    guard(|| {
        require!(client);
        act(&mut *client.0.get()?);
        Ok(())
    })
}

/// Stops waiting, playing or watching, and tells the server. On a lossy link, advance until the
/// view says `closed`, which takes a second at most.
#[unsafe(no_mangle)]
pub extern "C" fn carom_client_leave(client: Option<&CaromClient>) -> CaromStatus {
    command(
        client,
        |session| either!(session, session => session.leave()),
    )
}

/// Starts the room's match before it is full, if the view says `can_start`.
#[unsafe(no_mangle)]
pub extern "C" fn carom_client_start(client: Option<&CaromClient>) -> CaromStatus {
    command(
        client,
        |session| either!(session, session => session.client.start()),
    )
}

/// Asks for, or accepts, another match with the same players, if one is open or offered.
#[unsafe(no_mangle)]
pub extern "C" fn carom_client_ask_rematch(client: Option<&CaromClient>) -> CaromStatus {
    command(
        client,
        |session| either!(session, session => session.client.ask_rematch()),
    )
}

/// Fixes the input delay, from 0 to 30 ticks. With -1 it follows the link, as it does at first.
#[unsafe(no_mangle)]
pub extern "C" fn carom_client_set_delay(client: Option<&CaromClient>, ticks: i32) -> CaromStatus {
    if !(-1..=Netcode::MAX_DELAY as i32).contains(&ticks) {
        return bad_argument("a delay is from 0 to 30 ticks, or -1 to follow the link");
    }
    let delay = ticks.try_into().ok();
    command(
        client,
        |session| either!(session, session => session.client.set_delay(delay)),
    )
}

/// Gives the figures about the link and the netcode.
#[unsafe(no_mangle)]
pub extern "C" fn carom_client_stats(
    client: Option<&CaromClient>,
    out: Option<&mut MaybeUninit<CaromStats>>,
) -> CaromStatus {
    give(out, || {
        require!(client);
        Ok(either!(&*client.0.get()?, session => session.client.stats()).into())
    })
}

/// Gives the result, once the match has ended.
#[unsafe(no_mangle)]
pub extern "C" fn carom_client_verdict(
    client: Option<&CaromClient>,
    out: Option<&mut MaybeUninit<CaromVerdict>>,
) -> CaromStatus {
    give(out, || {
        require!(client);
        match either!(&*client.0.get()?, session => session.client.status()) {
            Status::Ended(verdict) => Ok(verdict.into()),
            _ => Err(refused("the match has not ended")),
        }
    })
}

/// # Safety
/// `buffer` has room for `capacity` bytes.
unsafe fn write_text(
    client: Option<&CaromClient>,
    buffer: *mut c_char,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
    text: impl FnOnce(&AnySession) -> Result<String>,
) -> CaromStatus {
    guard(|| {
        require!(client);
        unsafe { fill_text(buffer, capacity, count, &text(&*client.0.get()?)?) }
    })
}

/// Writes a few words for the player, in English, with the cause of any failure.
///
/// # Safety
/// `buffer` has room for `capacity` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn carom_client_status_text(
    client: Option<&CaromClient>,
    buffer: *mut c_char,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> CaromStatus {
    let text = |session: &AnySession| Ok(either!(session, session => session.status_text()));
    unsafe { write_text(client, buffer, capacity, count, text) }
}

/// Writes the name of a seat's player, or before the match of one who waits.
///
/// # Safety
/// `buffer` has room for `capacity` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn carom_client_name(
    client: Option<&CaromClient>,
    seat: u8,
    buffer: *mut c_char,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> CaromStatus {
    let text = |session: &AnySession| {
        let names = either!(session, session => {
            let waiting = session.client.lobby().map(|lobby| &lobby.players[..]);
            waiting.or(session.client.view().map(|view| view.names))
        });
        let name = names.unwrap_or_default().get(usize::from(seat));
        Ok(name
            .ok_or_else(|| bad_argument("nobody has that seat"))?
            .to_string())
    };
    unsafe { write_text(client, buffer, capacity, count, text) }
}

/// Writes what to store in order to rejoin the running match after a restart: 96 hex digits. Keep
/// them from other players.
///
/// # Safety
/// `buffer` has room for `capacity` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn carom_client_ticket(
    client: Option<&CaromClient>,
    buffer: *mut c_char,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> CaromStatus {
    let text = |session: &AnySession| {
        let ticket = either!(session, session => session.client.ticket());
        Ok(ticket
            .ok_or_else(|| refused("there is no seat to rejoin"))?
            .to_string())
    };
    unsafe { write_text(client, buffer, capacity, count, text) }
}

/// Writes the last confirmed states as JSON, once anyone's game has been found to differ.
/// `carom diff` compares two players' reports.
///
/// # Safety
/// `buffer` has room for `capacity` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn carom_client_desync_report(
    client: Option<&CaromClient>,
    buffer: *mut c_char,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> CaromStatus {
    let text = |session: &AnySession| {
        let report = either!(session, session => session.desync_report());
        Ok(report
            .ok_or_else(|| refused("no game has differed"))?
            .to_owned())
    };
    unsafe { write_text(client, buffer, capacity, count, text) }
}

/// Writes the file of the match's replay. Before the result, that holds the confirmed ticks.
///
/// # Safety
/// `buffer` has room for `capacity` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn carom_client_save_replay(
    client: Option<&CaromClient>,
    buffer: *mut u8,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> CaromStatus {
    guard(|| {
        require!(client);
        let bytes = client.0.run(|session| {
            either!(session, session => session.client.replay().map(|replay| replay.to_bytes()))
                .ok_or_else(no_match)
        })?;
        unsafe { fill_from(buffer, capacity, count, &bytes) }
    })
}
