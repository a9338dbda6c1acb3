//! What the program says when it cannot start.

use assert_cmd::Command;

fn refusal(arguments: &[&str]) -> (Option<i32>, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_carom-play"));
    let output = command
        .args(arguments)
        .env_remove("DISPLAY")
        .output()
        .unwrap();
    (
        output.status.code(),
        String::from_utf8(output.stderr).unwrap(),
    )
}

#[test]
#[cfg(target_os = "linux")]
fn with_no_display_it_suggests_a_duel() {
    let (status, message) = refusal(&[]);
    assert_eq!((status, message.lines().count()), (Some(1), 1), "{message}");
    assert!(message.contains("carom duel"), "{message}");
}

#[test]
fn a_bad_flag_or_file_is_one_line_that_names_the_cause() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, "[ship]\nsped = 3\n").unwrap();
    let path = file.path().to_str().unwrap();
    for (arguments, cause) in [
        (&["--rules", path][..], "sped"),
        (&["--replay", path], "replay"),
        (&["--replay", "missing.carom"], "missing.carom"),
        (
            &["--server", "localhost", "--rules", path],
            "the server sets the rules",
        ),
        (&["--server", "http://localhost/#udp=x"], "UDP port"),
        (&["--watch"], "--room"),
        (&["--protocol", "json", "--room", "a"], "no rooms"),
    ] {
        let (status, message) = refusal(arguments);
        assert_eq!((status, message.lines().count()), (Some(2), 1), "{message}");
        assert!(message.contains(cause), "{message}");
    }
}
