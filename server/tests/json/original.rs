//! A stand-in for the article's Node relay, faults included: it believes `rival`, and takes every
//! `match` for a new player.

use std::{collections::VecDeque, net::SocketAddr, time::Duration};

use serde_json::{Value, json};

#[derive(Default)]
pub struct OriginalRelay {
    pub outbox: VecDeque<(SocketAddr, Vec<u8>)>,
    waiting: Option<(Value, Duration)>,
    ids: u64,
}

impl OriginalRelay {
    pub fn receive(&mut self, now: Duration, from: SocketAddr, datagram: &[u8]) {
        let mut message: Value = serde_json::from_slice(datagram).unwrap();
        let rival = |message: &Value| {
            serde_json::from_str::<Value>(message["rival"].as_str().unwrap()).unwrap()
        };
        match message["type"].as_str().unwrap() {
            "match" => {
                self.ids += 1;
                let mut player = json!({"type": "playerInfo", "id": format!("{:014x}", self.ids), "name": message["name"]});
                self.outbox
                    .push_back((from, player.to_string().into_bytes()));
                player["port"] = from.port().to_string().into();
                player["address"] = from.ip().to_string().into();
                match self.waiting.take() {
                    None => self.waiting = Some((player, now + Duration::from_secs(5))),
                    Some((first, _)) => {
                        self.send(&first, json!({"type": "success-match", "rival": player}));
                        self.send(&player, json!({"type": "success-match", "rival": first}));
                    }
                }
            }
            "input" => {
                let (next, inputs) = (&message["requireNextFrame"], &message["inputObjects"]);
                self.send(&rival(&message), json!({"type": "rival-input", "requireNextFrame": next, "inputObjects": inputs}));
            }
            "hit-bullet" => {
                let to = rival(&message);
                (message["own"], message["rival"]) =
                    (message["rival"].take(), message["own"].take());
                self.send(&to, message);
            }
            other => panic!("a client sent {other}"),
        }
    }

    pub fn handle_timeout(&mut self, now: Duration) {
        if let Some((player, _)) = self.waiting.take_if(|(_, until)| now >= *until) {
            self.send(
                &player,
                json!({"type": "not-match", "msg": "sorry not matching"}),
            );
        }
    }

    fn send(&mut self, to: &Value, message: Value) {
        let [address, port] = ["address", "port"].map(|key| to[key].as_str().unwrap());
        self.outbox.push_back((
            format!("{address}:{port}").parse().unwrap(),
            message.to_string().into_bytes(),
        ));
    }
}
