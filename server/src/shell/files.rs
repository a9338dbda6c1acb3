//! The files read at start: the rules and the server's key.

use std::{
    io::{self, Write},
    path::{self, Path},
};

use anyhow::{Context, Result, bail, ensure};
use carom_netcode::{SecretKey, file};
use tempfile::NamedTempFile;

const MAX_FILE: usize = 4 << 20;
/// A key file is this word, a space, and the key's 32 bytes in hexadecimal.
const KEY_FORMAT: &str = "carom-secret-key-1";

pub fn read_or_create_key(path: &Path) -> Result<SecretKey> {
    if !path.exists() {
        let made = create_key(path);
        // Another server that started with this one may have been first.
        if made.is_ok() || !path.exists() {
            return made.with_context(|| format!("cannot create the key {}", path.display()));
        }
    }
    read_key(path).with_context(|| format!("cannot use the key {}", path.display()))
}

pub fn read_text(path: &Path) -> Result<String> {
    String::from_utf8(file::read(path, MAX_FILE)?)
        .ok()
        .context("it is not UTF-8 text")
}

fn read_key(path: &Path) -> Result<SecretKey> {
    let key = parse_key(&read_text(path)?)?;
    #[cfg(unix)]
    ensure!(
        std::os::unix::fs::MetadataExt::mode(&path.metadata()?) & 0o077 == 0,
        "other users have access to it; run chmod 600 on it"
    );
    Ok(key)
}

fn parse_key(text: &str) -> Result<SecretKey> {
    let words: Vec<_> = text
        .trim_start_matches('\u{feff}')
        .split_whitespace()
        .collect();
    let mut bytes = [0; 32];
    match words[..] {
        [KEY_FORMAT, digits] if hex::decode_to_slice(digits, &mut bytes).is_ok() => {
            Ok(SecretKey::from_bytes(bytes))
        }
        _ => bail!("it should hold `{KEY_FORMAT}` and 64 hexadecimal digits"),
    }
}

/// The file is its owner's alone from the first byte, appears whole, and replaces nothing.
fn create_key(path: &Path) -> Result<SecretKey> {
    let key = SecretKey::from_bytes(super::random_bytes()?);
    let path = path::absolute(path)?;
    let folder = path.parent().unwrap_or(&path);
    ensure!(folder.is_dir(), "there is no folder {}", folder.display());
    let mut file = NamedTempFile::new_in(folder).map_err(|error| io::Error::from(error.kind()))?;
    writeln!(file, "{KEY_FORMAT} {}", hex::encode(key.to_bytes()))?;
    file.as_file().sync_all()?;
    file.persist_noclobber(&path)
        .map_err(|failure| failure.error)?;
    tracing::info!(?path, "made a new key");
    Ok(key)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stored_key_opens_however_an_editor_saved_it() {
        let digits = "48".repeat(32);
        for text in [
            format!("carom-secret-key-1 {digits}\n"),
            format!("\u{feff}\r\ncarom-secret-key-1\t{digits}\r\n\r\n"),
        ] {
            assert_eq!(parse_key(&text).unwrap().to_bytes(), [0x48; 32]);
        }
    }

    #[test]
    fn servers_that_start_together_make_one_key() {
        let folder = tempfile::tempdir().unwrap();
        let (path, start) = (folder.path().join("key"), std::sync::Barrier::new(8));
        let open = || (start.wait(), read_or_create_key(&path).unwrap().to_bytes()).1;
        let keys = std::thread::scope(|scope| {
            let servers = [(); 8].map(|()| scope.spawn(open));
            servers.map(|server| server.join().unwrap())
        });
        assert_eq!(keys, [read_key(&path).unwrap().to_bytes(); 8]);
    }

    #[test]
    fn anything_else_is_not_taken_for_a_key() {
        let digits = "48".repeat(32);
        for text in [
            "",
            &digits,
            &format!("carom-secret-key-2 {digits}"),
            "carom-secret-key-1 4848",
        ] {
            assert!(parse_key(text).is_err(), "{text}");
        }
    }
}
