//! Requests to stop: SIGTERM and Ctrl-C.

use std::{io, process};

use super::event_loop::{Mailbox, Message};

/// Passes two signals to the event loop. A third ends the process, whatever it is waiting for.
pub fn forward(mailbox: Mailbox) -> io::Result<()> {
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
