//! Lets the relay pass on an `input` without reading again what its sender has said before.

use std::ops::Range;

use carom_net::json::{
    MAX_DATAGRAM,
    message::{Frame, InputObject, Message, Quoted},
};

/// What `input` and `rival-input` have in common starts at this key.
const SHARED: &[u8] = br#""requireNextFrame":"#;

/// One sender's last `input`. The next has the same `own` and `rival` and most of the same inputs,
/// and comparing those costs a fraction of parsing them.
///
/// It knows only the spelling that the Unity client and ours use. Anything that it declines is for
/// [`Message::parse`] to judge.
#[derive(Default)]
pub(super) struct Shortcut {
    /// The datagram up to [`SHARED`].
    head: Vec<u8>,
    /// The datagram from there on, and where its inputs lie in it.
    tail: Vec<u8>,
    inputs: Vec<Range<usize>>,
    next_inputs: Vec<Range<usize>>,
}

impl Shortcut {
    /// From now on, expects the `own` and `rival` of this `input`, which the caller has accepted.
    pub fn trust(&mut self, own: Quoted<'_>, rival: Quoted<'_>) {
        let (require_next_frame, input_objects) = (Frame(0), Default::default());
        self.head.clear();
        Message::Input {
            own,
            rival,
            require_next_frame,
            input_objects,
        }
        .write(&mut self.head);
        self.head
            .truncate(self.head.len() - SHARED.len() - br#"0,"inputObjects":[]}"#.len());
    }

    /// If the datagram is such an `input` and is well-formed, gives its `rival-input` in two pieces.
    pub fn read<'a>(&mut self, datagram: &'a [u8], scratch: &mut String) -> Option<[&'a [u8]; 2]> {
        if self.head.is_empty() || datagram.len() > MAX_DATAGRAM {
            return None;
        }
        let tail = datagram.strip_prefix(&*self.head)?;
        let rest = tail.strip_prefix(SHARED)?;
        let (frame, rest) = rest.split_at(rest.iter().position(|&byte| byte == b',')?);
        serde_json::from_slice::<Frame>(frame).ok()?;
        let mut rest = rest.strip_prefix(br#","inputObjects":["#)?;

        self.next_inputs.clear();
        // Both lists are in order, so each search goes on from the last.
        let mut known = self.inputs.iter().map(|range| &self.tail[range.clone()]);
        while rest != b"]}" {
            if !self.next_inputs.is_empty() {
                rest = rest.strip_prefix(b",")?;
            }
            let length = match known.find(|known| rest.starts_with(known)) {
                Some(known) => known.len(),
                None => check_input(rest, scratch)?,
            };
            let start = tail.len() - rest.len();
            self.next_inputs.push(start..start + length);
            rest = &rest[length..];
        }
        std::mem::swap(&mut self.inputs, &mut self.next_inputs);
        tail.clone_into(&mut self.tail);
        Some([br#"{"type":"rival-input","#, tail])
    }
}

/// The length of the well-formed input at the front of `list`.
fn check_input(list: &[u8], scratch: &mut String) -> Option<usize> {
    let mut values = serde_json::Deserializer::from_slice(list).into_iter::<Quoted>();
    values.next()?.ok()?.open::<InputObject>(scratch).ok()?;
    Some(values.byte_offset())
}
