use crate::harness::*;

const MATCH: &[u8] = br#"{"type":"match","name":"Ada"}"#;

#[test]
fn the_json_dialect_is_answered_when_allowed() {
    let folder = folder();
    let server = Server::start(&folder, &["--allow-json"]);
    let (caller, mut answer) = (udp_socket(server.address("udp")), [0; 200]);
    caller.send(MATCH).unwrap();
    eventually(|| caller.recv(&mut answer).ok());
    assert!(answer.starts_with(br#"{"type":"playerInfo""#));
}

#[test]
#[cfg(unix)]
fn otherwise_its_callers_earn_one_hint_in_the_log() {
    let folder = folder();
    let server = Server::start(&folder, &["--metrics", LOOPBACK]);
    let caller = udp_socket(server.address("udp"));
    for _ in 0..3 {
        caller.send(MATCH).unwrap();
    }
    eventually(|| (server.metric("carom_packets_invalid_total") == 3).then_some(()));
    server.signal("TERM");
    assert_eq!(server.exit().1.matches("--allow-json").count(), 1);
    assert!(caller.recv(&mut [0; 200]).is_err());
}
