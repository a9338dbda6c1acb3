//! What a client and a server say to each other. `docs/protocol.md` gives the bytes.

mod message;
mod request;

pub use self::{
    message::{
        Ask, Ending, Entry, Greeting, Held, Knowledge, Lobby, Pause, Receipt, RematchState,
        Seating, Secret, Start, ToClient, ToServer,
    },
    request::{MAX_TOKEN_BYTES, Refusal, Request, SetupChoice, Ticket},
};
