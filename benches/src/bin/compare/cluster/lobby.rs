//! Players call, are paired, and leave as their countdown begins.

use std::{thread, time::Duration};

use anyhow::{Result, ensure};
use carom_benches::Dice;
use carom_netcode::Room;
use serde::Serialize;

use super::{
    JOINING,
    crowd::{Crowd, Player},
    report::{Pairing, Spread},
    start,
};
use crate::server::process::{ANY_PORT, Binary, Process};

/// How long players keep coming, and how long the last of them may then wait.
const LENGTH: Duration = Duration::from_secs(4);
const PATIENCE: Duration = Duration::from_secs(10);
/// The start, which is left out of the rate.
const FILLING: Duration = Duration::from_secs(1);
/// The most who wait at once, and who arrive in one frame.
const MAX_WAITING: usize = 1000;
const MAX_ARRIVALS: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Meeting {
    Queue,
    Rooms,
}

/// With no `rate`, a player comes whenever one has gone.
pub fn measure(
    binary: &Binary,
    count: usize,
    meeting: Meeting,
    rate: Option<u32>,
    round_trip: Duration,
) -> Result<Pairing> {
    eprintln!("the lobby of {count}: {meeting:?}");
    let store = (count > 1).then(Process::store).transpose()?;
    let servers = (0..count).map(|_| start(binary, ANY_PORT, store.as_ref()));
    let servers = servers.collect::<Result<Vec<_>>>()?;
    if store.is_some() {
        thread::sleep(JOINING);
    }
    let mut crowd = Crowd::new(servers[0].address, Duration::ZERO, round_trip)?;
    let (mut arrivals, mut waits, mut dice) = (Vec::new(), Vec::new(), Dice::new(1));
    let mut paired_in_time = 0;
    while crowd.now() < LENGTH || crowd.len() > 0 {
        ensure!(crowd.now() < LENGTH + PATIENCE, "not everyone was paired");
        let due = |rate| (crowd.now().as_secs_f64() * f64::from(rate)) as usize;
        let due = rate
            .map_or(usize::MAX, due)
            .min(arrivals.len() + MAX_ARRIVALS);
        while crowd.now() < LENGTH && arrivals.len() < due && crowd.len() < MAX_WAITING {
            let room = (meeting == Meeting::Rooms).then(|| Room::code(arrivals.len() as u64 / 2));
            for number in arrivals.len()..arrivals.len() + 2 {
                let home = servers[dice.roll(count as u32) as usize].address;
                arrivals.push(crowd.now());
                crowd.add(number, Player::new(number, room.clone(), home));
            }
        }
        crowd.frame(|number, player, now| {
            let is_paired = player.client.view().is_some();
            waits.extend(is_paired.then(|| now - arrivals[number]));
            paired_in_time += usize::from(is_paired && (FILLING..LENGTH).contains(&now));
            Ok(!is_paired)
        })?;
    }
    let counters = |name| Result::<Vec<_>>::from_iter(servers.iter().map(|own| own.counter(name)));
    let matches_by_server = counters("matches_started")?;
    let matches = matches_by_server.iter().sum::<u64>() as f64;
    ensure!(
        2.0 * matches == waits.len() as f64,
        "a player had two matches"
    );
    let per_match = |name| anyhow::Ok(counters(name)?.iter().sum::<u64>() as f64 / matches);
    let micros = |processes: &[Process]| {
        let time: Duration = processes.iter().map(Process::cpu_time).sum::<Result<_>>()?;
        anyhow::Ok(time.as_secs_f64() * 1e6 / matches)
    };
    Ok(Pairing {
        servers: count,
        meeting,
        offered_per_second: rate,
        paired_per_second: paired_in_time as f64 / (LENGTH - FILLING).as_secs_f64(),
        wait: Spread::new(waits),
        store_requests_per_match: per_match("store_requests")?,
        redirects_per_match: per_match("redirects")?,
        server_cpu_us_per_match: micros(&servers)?,
        store_cpu_us_per_match: micros(store.as_slice())?,
        matches_by_server,
    })
}
