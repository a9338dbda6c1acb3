//! Servers and room links, as people type and paste them.

use anyhow::{Context, Result, ensure};
use carom_net::Room;
use percent_encoding::{NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

/// `HOST`, `HOST:PORT`, or a link such as `http://HOST:8080/#room=CODE&udp=PORT`.
#[derive(Clone, Debug, PartialEq)]
pub struct Address {
    /// Where a desktop sends its datagrams.
    pub udp: String,
    /// The game's web page, when the address was a link.
    page: Option<String>,
    udp_port: Option<u16>,
    pub room: Option<Room>,
}

impl Address {
    pub fn parse(text: &str) -> Result<Self> {
        let text = text.trim();
        ensure!(
            !text.is_empty(),
            "no server is given: enter its address or a room link"
        );
        if !text.contains(['/', '#']) {
            return Ok(Self {
                udp: text.into(),
                page: None,
                udp_port: None,
                room: None,
            });
        }
        let (page, fragment) = text.split_once('#').unwrap_or((text, ""));
        let value = |key: &str| fragment.split('&').find_map(|pair| pair.strip_prefix(key));
        let udp_port = value("udp=")
            .map(str::parse)
            .transpose()
            .context("the link's UDP port is not valid")?;
        let room = value("room=").map(|code| percent_decode_str(code).decode_utf8_lossy().parse());
        let room = room.transpose().context("the link's room is not valid")?;

        let after_scheme = page.split_once("://").map_or(page, |(_, rest)| rest);
        let authority = after_scheme.split(['/', '?']).next().unwrap_or_default();
        let host = match authority.rsplit_once(':') {
            Some((host, port)) if !port.ends_with(']') => host,
            _ => authority,
        };
        ensure!(!host.is_empty(), "the link names no server");
        let udp = format!("{host}:{}", udp_port.unwrap_or(carom_net::DEFAULT_PORT));
        Ok(Self {
            udp,
            page: Some(page.into()),
            udp_port,
            room,
        })
    }

    /// The link to a room on this server, or with no room to its page. None if the page is unknown.
    pub fn link(&self, room: Option<&Room>) -> Option<String> {
        let room = room.map(|room| {
            format!(
                "room={}",
                utf8_percent_encode(room.as_str(), NON_ALPHANUMERIC)
            )
        });
        let keys: Vec<_> = room
            .into_iter()
            .chain(self.udp_port.map(|port| format!("udp={port}")))
            .collect();
        let mark = if keys.is_empty() { "" } else { "#" };
        Some(format!("{}{mark}{}", self.page.as_ref()?, keys.join("&")))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_link_gives_the_udp_address_and_the_room() {
        for (text, udp, room) in [
            (" localhost ", "localhost", None),
            ("[::1]:4000", "[::1]:4000", None),
            (
                "http://192.168.1.5:8080/#room=AB12\n",
                "192.168.1.5:33333",
                Some("ab12"),
            ),
            ("192.168.1.5:8080/#room=ab", "192.168.1.5:33333", Some("ab")),
            (
                "https://example.org/games/carom/?a=b:c#udp=9&room=a%20%26b",
                "example.org:9",
                Some("a &b"),
            ),
            (
                "http://[fd00::1]:8080/#room=%E5%B1%B1",
                "[fd00::1]:33333",
                Some("山"),
            ),
            ("http://[fd00::1]", "[fd00::1]:33333", None),
        ] {
            let address = Address::parse(text).unwrap();
            assert_eq!(
                (
                    address.udp.as_str(),
                    address.room.as_ref().map(Room::as_str)
                ),
                (udp, room)
            );
        }
    }

    #[test]
    fn a_link_to_any_room_leads_back_to_it_on_the_same_server() {
        let address = Address::parse("http://example.org:81/x/#room=old&udp=7").unwrap();
        let room = "金曜 & #50%=".parse().unwrap();
        let linked = Address::parse(&address.link(Some(&room)).unwrap()).unwrap();
        assert_eq!(
            linked,
            Address {
                room: Some(room),
                ..address
            }
        );
    }

    #[test]
    fn a_broken_link_says_what_is_wrong() {
        for (text, problem) in [
            (" ", "no server"),
            ("http:///#room=a", "no server"),
            ("h/#udp=70000", "port"),
            ("h/#room=%1B", "room"),
        ] {
            assert!(
                Address::parse(text)
                    .unwrap_err()
                    .to_string()
                    .contains(problem),
                "{text}"
            );
        }
    }
}
