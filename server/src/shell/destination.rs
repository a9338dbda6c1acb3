//! Where the other servers of a cluster send players to reach this one.

use std::net::{IpAddr, SocketAddr};

use anyhow::Result;
use carom_netcode::Destination;
use tracing::{info, warn};

use super::{Args, invite::lan_address};

/// How far away an address can be reached from.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Scope {
    Machine,
    Network,
    Internet,
}

pub fn scope(ip: IpAddr) -> Scope {
    match ip {
        _ if ip.is_loopback() => Scope::Machine,
        IpAddr::V4(ip) if ip.is_private() || ip.is_link_local() => Scope::Network,
        IpAddr::V6(ip) if ip.is_unique_local() || ip.is_unicast_link_local() => Scope::Network,
        _ => Scope::Internet,
    }
}

/// What the flags say, or else a guess from the addresses that are bound. It logs that, and who
/// could not follow it.
pub fn advertised(args: &Args, bound: SocketAddr, http: Option<SocketAddr>) -> Result<Destination> {
    let udp = match args.advertise {
        Some(given) => given,
        None => SocketAddr::new(lan_address(bound.ip())?, bound.port()),
    };
    let mut guess = http.filter(|_| args.advertise_ws.is_none());
    if let Some(http) = guess.as_mut().filter(|http| http.ip().is_unspecified()) {
        http.set_ip(udp.ip());
    }
    let websocket = (args.advertise_ws.clone()).or(guess.map(|at| format!("ws://{at}/ws")));
    info!(%udp, websocket, "other servers will send players here");

    let reach = |address: SocketAddr| match scope(address.ip()) {
        Scope::Machine => Some("on this machine"),
        Scope::Network => Some("on this network"),
        Scope::Internet => None,
    };
    if let Some(reach) = reach(udp) {
        warn!("only players {reach} can be sent to {udp}; give --advertise a public address");
    }
    match guess.map(|at| (at, reach(at))) {
        Some((at, _)) if !args.proxy.is_empty() => {
            warn!("browsers will be sent past the proxy, to {at}; give --advertise-ws")
        }
        Some((at, Some(reach))) if scope(at.ip()) < scope(udp.ip()) => {
            warn!("only browsers {reach} can be sent to {at}; give --advertise-ws")
        }
        _ => {}
    }
    Ok(Destination { udp, websocket })
}
