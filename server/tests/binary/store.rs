//! A cluster's store that is of no use. `.ci/cluster` has one that works.

use std::net::TcpListener;

use crate::harness::*;

const PASSWORD: &str = "hunter2";

#[test]
fn no_error_in_the_arguments_shows_the_password() {
    let folder = folder();
    for (line, cause) in [
        ("URL", "unexpected argument"),
        ("--cluster URL", "needs --key"),
        ("--cluster URL --cluster URL", "multiple times"),
        ("--cluster URL/x --key key", "takes redis://"),
        ("--cluster redis://:a hunter2@127.0.0.1", "in quotes"),
        ("--cluster URL --key key --cluster-ca key", "rediss://"),
        ("--advertise URL", "--advertise"),
        ("--drain=URL", "--drain"),
        ("--rules URL", "cannot use the rules"),
    ] {
        let line = line.replace("URL", &format!("redis://:{PASSWORD}@127.0.0.1:1"));
        let (status, log) = Server::start(&folder, &Vec::from_iter(line.split(' '))).exit();
        assert_eq!(status.code(), Some(2), "{line}: {log}");
        assert!(log.contains(cause) && !log.contains(PASSWORD), "{log}");
    }
}

/// A store's port, on which nothing is accepted unless the test does so, and a server that uses it.
fn store_and_server(folder: &tempfile::TempDir) -> (TcpListener, Server) {
    let store = TcpListener::bind(LOOPBACK).unwrap();
    let url = format!("redis://:{PASSWORD}@{}", store.local_addr().unwrap());
    let flags = "--key key --rules short.toml --log trace --cluster".split(' ');
    let server = Server::start(folder, &Vec::from_iter(flags.chain([url.as_str()])));
    (store, server)
}

#[test]
fn a_store_that_never_answers_holds_up_neither_play_nor_the_exit() {
    let folder = folder();
    let (_store, server) = store_and_server(&folder);
    let mut players = pair([(); 2].map(|()| Link::udp(server.address("udp"))));
    assert_eq!(finish(&mut players).reason, TIME);
    #[cfg(unix)]
    {
        (0..10).for_each(|_| _ = players.each_mut().map(Player::frame));
        let log = stop(server);
        assert!(log.contains("did not answer"), "{log}");
    }
}

#[cfg(unix)]
fn stop(server: Server) -> String {
    // Two different signals, since two of a kind may arrive as one.
    server.signal("TERM");
    server.signal("INT");
    let (status, log) = server.exit();
    assert!(status.success() && !log.contains(PASSWORD), "{log}");
    log
}

#[test]
#[cfg(unix)]
fn the_log_says_what_is_wrong_with_a_store_and_never_repeats_the_password() {
    use std::io::{BufRead, BufReader, Write};
    let echo = format!("-ERR unknown command 'AUTH', with args beginning with: '{PASSWORD}'");
    let garbage = format!("HTTP/1.1 400 {PASSWORD}");
    for (command, answer, cause) in [
        ("AUTH", echo.as_str(), "refuses the URL's user and password"),
        ("AUTH", &garbage, "does not answer as Valkey or Redis would"),
        ("INFO", "$20\r\nredis_version:4.0.14", "too old"),
        ("EVALSHA", "-READONLY a replica", "READONLY a replica"),
    ] {
        let folder = folder();
        let (store, server) = store_and_server(&folder);
        store.set_nonblocking(true).unwrap();
        // It has logged one failure by the time that it calls again.
        for _ in 0..2 {
            let mut stream = eventually(|| store.accept().ok()).0;
            stream.set_nonblocking(false).unwrap();
            let lines = BufReader::new(stream.try_clone().unwrap()).split(b'\n');
            for line in lines.map_while(Result::ok) {
                match str::from_utf8(line.trim_ascii()) {
                    Ok(word) if word == command => _ = write!(stream, "{answer}\r\n"),
                    Ok("AUTH" | "CLIENT" | "INFO" | "SCRIPT") => _ = write!(stream, "+OK\r\n"),
                    _ => {}
                }
            }
        }
        drop(store);
        let log = stop(server);
        assert!(log.contains(cause), "{log}");
    }
}
