//! Requests to stop: SIGTERM, Ctrl-C, SIGUSR2 and the closing of the terminal.

use std::{io, process};

use super::event_loop::{Mailbox, Message};

/// Passes two signals to the event loop. A third ends the process, whatever it is waiting for.
pub fn forward(mailbox: Mailbox) -> io::Result<()> {
    forward_hangup(mailbox.clone())?;
    #[cfg(unix)]
    {
        use tokio::signal::unix::{SignalKind, signal};
        let (mut restart, mailbox) = (signal(SignalKind::user_defined2())?, mailbox.clone());
        tokio::spawn(async move {
            restart.recv().await;
            mailbox.post(Message::Restart).await;
        });
    }
    #[cfg(unix)]
    let (mut terminate, mut interrupt) = {
        use tokio::signal::unix::{SignalKind, signal};
        (
            signal(SignalKind::terminate())?,
            signal(SignalKind::interrupt())?,
        )
    };
    #[cfg(windows)]
    let (mut terminate, mut interrupt) = {
        use tokio::signal::windows::{ctrl_break, ctrl_c};
        (ctrl_break()?, ctrl_c()?)
    };
    tokio::spawn(async move {
        for count in 1.. {
            tokio::select! {
                _ = terminate.recv() => {}
                _ = interrupt.recv() => {}
            }
            if count == 3 {
                process::exit(1);
            }
            mailbox.post(Message::Signal).await;
        }
    });
    Ok(())
}

/// Only the first counts, since a terminal and its shell may each send one.
fn forward_hangup(mailbox: Mailbox) -> io::Result<()> {
    #[cfg(unix)]
    let mut hangup = {
        use tokio::signal::unix::{SignalKind, signal};
        if hangup_is_ignored()? {
            return Ok(());
        }
        signal(SignalKind::hangup())?
    };
    // Windows ends the process five seconds after this event.
    #[cfg(windows)]
    let mut hangup = tokio::signal::windows::ctrl_close()?;
    tokio::spawn(async move {
        hangup.recv().await;
        mailbox.post(Message::Stop).await;
    });
    Ok(())
}

/// Whether whoever started the program, such as `nohup`, wants it to outlive the terminal.
#[cfg(unix)]
#[expect(unsafe_code, reason = "no safe call reads a signal's action")]
pub fn hangup_is_ignored() -> io::Result<bool> {
    // SAFETY: zeros are a valid `sigaction`, and with no new action the call only fills it in.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        match libc::sigaction(libc::SIGHUP, std::ptr::null(), &mut action) {
            0 => Ok(action.sa_sigaction == libc::SIG_IGN),
            _ => Err(io::Error::last_os_error()),
        }
    }
}
