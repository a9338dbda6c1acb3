//! The address at which a page is told to find the UDP port.

use std::net::{IpAddr, SocketAddr};

use crate::shell::destination::{Scope, scope};

/// What is known of the way to the UDP port.
#[derive(Clone, Copy)]
pub struct Candidates {
    pub advertised: Option<SocketAddr>,
    pub bound: SocketAddr,
}

impl Candidates {
    /// The address for a page whose WebSocket arrived at `local`. There is none if it could not be
    /// reached from the page's own, which is taken to be far away where it is not known.
    pub fn choose(self, local: IpAddr, page: Option<IpAddr>) -> Option<SocketAddr> {
        let mut own = self.bound;
        if own.ip().is_unspecified() && (own.is_ipv6() || local.is_ipv4()) {
            own.set_ip(local);
        }
        let is_reachable =
            !own.ip().is_unspecified() && scope(own.ip()) >= page.map_or(Scope::Internet, scope);
        self.advertised.or(is_reachable.then_some(own))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_page_is_told_only_of_an_address_that_it_could_reach() {
        let (home, far, public) = ("192.168.1.5", "198.51.100.9", "203.0.113.7");
        for (bound, local, page, told) in [
            ("[::]:7", home, "192.168.1.6", "192.168.1.5:7"),
            ("[::]:7", public, far, "203.0.113.7:7"),
            ("[::]:7", "127.0.0.1", "127.0.0.1", "127.0.0.1:7"),
            ("203.0.113.7:7", "127.0.0.1", far, "203.0.113.7:7"),
            // A forwarded port, a proxy, a tunnel, and a port that has no IPv6.
            ("[::]:7", home, far, ""),
            ("[::]:7", "127.0.0.1", "192.168.1.6", ""),
            ("[::]:7", "127.0.0.1", "", ""),
            ("0.0.0.0:7", "2001:db8::1", "2001:db8::2", ""),
        ] {
            let choose = |advertised| {
                let bound = bound.parse().unwrap();
                Candidates { advertised, bound }.choose(local.parse().unwrap(), page.parse().ok())
            };
            assert_eq!(choose(None), told.parse().ok(), "{bound} {local} {page}");
            let advertised = "192.0.2.1:9".parse().ok();
            assert_eq!(choose(advertised), advertised);
        }
    }
}
