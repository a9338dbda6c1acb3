//! The store's URL, whose password must reach nothing but the store.

use std::{ffi::OsString, path::Path};

use anyhow::{Context, Result, anyhow, ensure};
use redis::{Client, ConnectionAddr, IntoConnectionInfo, TlsCertificates, io::tcp::TcpSettings};

use crate::shell::files;

/// A client for a URL. An error never repeats the URL.
pub fn client(url: &str, authority: Option<&Path>) -> Result<Client> {
    // It fails only if the program has chosen a provider of its own.
    #[allow(
        deprecated,
        reason = "the provider in its place takes CMake or NASM to build"
    )]
    let provider = rustls::crypto::ring::default_provider();
    _ = provider.install_default();
    let info = escape_login(url.trim()).into_connection_info();
    let info = info.map_err(|_| {
        anyhow!(
            "--cluster (or CAROM_CLUSTER) takes redis://[[USER]:PASSWORD@]HOST[:PORT][/DB], or rediss:// for TLS"
        )
    })?;
    let info = info.set_tcp_settings(TcpSettings::default().set_nodelay(true));
    let Some(path) = authority else {
        return Ok(Client::open(info)?);
    };
    ensure!(
        matches!(info.addr(), ConnectionAddr::TcpTls { .. }),
        "--cluster-ca is for a store whose URL starts with rediss://"
    );
    let with_authority = || {
        let text = files::read_text(path)?;
        ensure!(
            text.contains("-----BEGIN CERTIFICATE-----"),
            "it has no BEGIN CERTIFICATE line"
        );
        let certificates = TlsCertificates {
            client_tls: None,
            root_cert: Some(text.trim_start_matches('\u{feff}').into()),
        };
        Ok(Client::build_with_tls(info, certificates)?)
    };
    with_authority().with_context(|| format!("cannot use the certificate {}", path.display()))
}

/// Escapes what would end a password early, and leave a piece of it to be called as the host.
fn escape_login(url: &str) -> String {
    let parts = url.split_once("://").and_then(|(scheme, rest)| {
        let (login, host) = rest.rsplit_once('@')?;
        // A Unix socket's URL has a path there.
        (!login.starts_with('/')).then_some((scheme, login, host))
    });
    let Some((scheme, login, host)) = parts else {
        return url.to_owned();
    };
    let login = login.replace('/', "%2F").replace('?', "%3F");
    format!("{scheme}://{}@{host}", login.replace('#', "%23"))
}

/// A message about these arguments, less any URL among them that may hold a password. One may have
/// been given to the wrong flag, or to none.
pub fn hide_passwords(message: &str, args: impl IntoIterator<Item = OsString>) -> String {
    args.into_iter().fold(message.to_owned(), |message, arg| {
        match arg.to_string_lossy().split_once("://") {
            Some((_, rest)) if rest.contains('@') || rest.contains("pass=") => {
                message.replace(&format!("://{rest}"), "://…")
            }
            _ => message,
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_password_may_hold_any_sign() {
        for (written, meant) in [
            ("12#34", "12#34"),
            ("12?34", "12?34"),
            ("/a+b/c==", "/a+b/c=="),
            ("p@ss#w:[\\] \"é", "p@ss#w:[\\] \"é"),
            ("50%25%2f%", "50%/%"),
        ] {
            for user in ["", "carom"] {
                let client = client(&format!("redis://{user}:{written}@store:7/2\r"), None);
                let info = client.unwrap().get_connection_info().clone();
                assert_eq!(info.addr().to_string(), "store:7");
                let login = info.redis_settings();
                assert_eq!(login.username().unwrap_or_default(), user);
                assert_eq!((login.password(), login.db()), (Some(meant), 2));
            }
        }
    }
}
