//! The dialect's messages, for the client and the relay alike.
//!
//! Parsing borrows from the datagram, and leaves the JSON that is nested in strings [`Quoted`]
//! until someone needs it.

use std::borrow::Cow;

use arrayvec::ArrayVec;
use serde::{Deserialize, Serialize, de::Error as _};
use serde_json::value::RawValue;

use super::MAX_DATAGRAM;

/// Why a datagram is no message. The text is what the relay answers.
#[derive(Debug, thiserror::Error)]
pub enum Malformed {
    /// An object with no `type`.
    #[error("it is not include type")]
    NoType,
    /// A `type` that this end does not take.
    #[error("unknown type")]
    UnknownType,
    /// Broken JSON, or a key that is missing or has a wrong value.
    #[error(transparent)]
    Json(#[from] serde_json::Error),
}

/// One datagram.
#[derive(Debug, Serialize)]
#[serde(
    tag = "type",
    rename_all = "kebab-case",
    rename_all_fields = "camelCase"
)]
pub enum Message<'a> {
    /// A client asks for a rival.
    Match { name: Cow<'a, str> },
    /// The relay's answer to `match`.
    #[serde(rename = "playerInfo")]
    PlayerInfo {
        id: Cow<'a, str>,
        name: Cow<'a, str>,
    },
    /// The relay has found a rival.
    SuccessMatch {
        #[serde(serialize_with = "as_player_info")]
        rival: User<'a>,
    },
    /// The relay has found nobody.
    NotMatch { msg: Cow<'a, str> },
    /// A client's unacknowledged inputs, and the first of the rival's that it lacks.
    Input {
        own: Quoted<'a>,
        rival: Quoted<'a>,
        require_next_frame: Frame,
        input_objects: InputObjects<'a>,
    },
    /// An `input`, as the relay passes it on.
    RivalInput {
        require_next_frame: Frame,
        input_objects: InputObjects<'a>,
    },
    /// The sender saw a bullet hit. The colour is as the receiver sees it.
    HitBullet {
        bullet_type: Colour,
        fire_frame: Frame,
        own: Quoted<'a>,
        rival: Quoted<'a>,
    },
    /// The relay could not read a datagram.
    Error { msg: Cow<'a, str> },
}

/// Each holds an [`InputObject`]. A datagram has no room for more than these.
pub type InputObjects<'a> = ArrayVec<Quoted<'a>, 32>;

/// Every key of every message. Serde's own tagged enums would copy the whole datagram first.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Keys<'a> {
    #[serde(borrow, rename = "type")]
    kind: Option<Text<'a>>,
    id: Option<Text<'a>>,
    name: Option<Text<'a>>,
    msg: Option<Text<'a>>,
    own: Option<Quoted<'a>>,
    rival: Option<&'a RawValue>,
    require_next_frame: Option<Frame>,
    input_objects: Option<InputObjects<'a>>,
    bullet_type: Option<Text<'a>>,
    fire_frame: Option<Frame>,
}

/// Serde borrows a `Cow` only where it is a whole field.
#[derive(Deserialize)]
struct Text<'a>(#[serde(borrow)] Cow<'a, str>);

impl<'a> Message<'a> {
    /// Reads a datagram of at most [`MAX_DATAGRAM`] bytes.
    pub fn parse(datagram: &'a [u8]) -> Result<Self, Malformed> {
        if datagram.len() > MAX_DATAGRAM {
            return Err(invalid(format_args!("longer than {MAX_DATAGRAM} bytes")));
        }
        let keys: Keys = object(str::from_utf8(datagram).map_err(invalid)?)?;
        // Nothing is routed by `rival`, so a client may say what it likes there.
        let rival = keys.rival.unwrap_or(RawValue::NULL);
        Ok(match &*keys.kind.ok_or(Malformed::NoType)?.0 {
            "match" => Self::Match {
                name: need(keys.name, "name")?.0,
            },
            "playerInfo" => Self::PlayerInfo {
                id: need(keys.id, "id")?.0,
                name: need(keys.name, "name")?.0,
            },
            "success-match" => Self::SuccessMatch {
                rival: object(rival.get())?,
            },
            "not-match" => Self::NotMatch {
                msg: need(keys.msg, "msg")?.0,
            },
            "input" => Self::Input {
                own: need(keys.own, "own")?,
                rival: Quoted(rival),
                require_next_frame: need(keys.require_next_frame, "requireNextFrame")?,
                input_objects: need(keys.input_objects, "inputObjects")?,
            },
            "rival-input" => Self::RivalInput {
                require_next_frame: need(keys.require_next_frame, "requireNextFrame")?,
                input_objects: need(keys.input_objects, "inputObjects")?,
            },
            "hit-bullet" => Self::HitBullet {
                bullet_type: match &*need(keys.bullet_type, "bulletType")?.0 {
                    "RED" => Colour::Red,
                    "BLUE" => Colour::Blue,
                    _ => return Err(invalid("`bulletType` is neither RED nor BLUE")),
                },
                fire_frame: need(keys.fire_frame, "fireFrame")?,
                own: need(keys.own, "own")?,
                rival: Quoted(rival),
            },
            "error" => Self::Error {
                msg: need(keys.msg, "msg")?.0,
            },
            _ => return Err(Malformed::UnknownType),
        })
    }

    /// Appends the datagram.
    pub fn write(&self, out: &mut Vec<u8>) {
        serde_json::to_writer(out, self)
            .expect("a message always encodes, and a Vec takes any bytes");
    }
}

fn invalid(why: impl std::fmt::Display) -> Malformed {
    serde_json::Error::custom(why).into()
}

fn need<T>(value: Option<T>, key: &'static str) -> Result<T, Malformed> {
    value.ok_or_else(|| serde_json::Error::missing_field(key).into())
}

/// Serde would also read a struct from an array, which the Unity client cannot.
fn object<'a, T: Deserialize<'a>>(json: &'a str) -> Result<T, Malformed> {
    if json.trim_ascii_start().starts_with('[') {
        return Err(invalid("expected an object"));
    }
    Ok(serde_json::from_str(json)?)
}

fn as_player_info<S: serde::Serializer>(user: &User<'_>, serializer: S) -> Result<S::Ok, S::Error> {
    #[derive(Serialize)]
    #[serde(tag = "type", rename_all = "camelCase")]
    enum Tagged<'a> {
        PlayerInfo(&'a User<'a>),
    }
    Tagged::PlayerInfo(user).serialize(serializer)
}

/// A string that should hold JSON, still in its quotes and escapes.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Quoted<'a>(#[serde(borrow)] &'a RawValue);

impl Quoted<'_> {
    /// Reads the object inside, which may borrow from `scratch`.
    pub fn open<'s, T: Deserialize<'s>>(self, scratch: &'s mut String) -> Result<T, Malformed> {
        // Quotes are nearly always the only escapes, and dropping those needs no allocation.
        let mut bytes = std::mem::take(scratch).into_bytes();
        bytes.clear();
        let text = self.0.get().as_bytes();
        *scratch = match text {
            [b'"', inner @ .., b'"'] if !has_other_escapes(text) => {
                bytes.extend_from_slice(inner);
                bytes.retain(|&byte| byte != b'\\');
                String::from_utf8(bytes).map_err(invalid)?
            }
            _ => serde_json::from_slice(text)?,
        };
        object(scratch)
    }
}

/// A fold, which the compiler vectorises; `any` would go byte by byte.
fn has_other_escapes(text: &[u8]) -> bool {
    text.iter()
        .zip(&text[1..])
        .fold(false, |found, (&byte, &next)| {
            found | (byte == b'\\') & (next != b'"')
        })
}

/// A value written as JSON inside a string, to be lent to a [`Message`].
#[derive(Clone, Debug)]
pub struct QuotedBuf(Box<RawValue>);

impl QuotedBuf {
    pub fn new(value: &impl Serialize) -> Self {
        let quoted =
            serde_json::to_string(value).and_then(|json| serde_json::value::to_raw_value(&json));
        Self(quoted.expect("our types always encode"))
    }

    /// Lends it.
    pub fn get(&self) -> Quoted<'_> {
        Quoted(&self.0)
    }
}

/// A player. The protocol writes even the port as a string.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct User<'a> {
    /// What the relay calls the player.
    #[serde(borrow)]
    pub id: Cow<'a, str>,
    /// What the player calls themselves.
    #[serde(borrow)]
    pub name: Cow<'a, str>,
    /// Where the original relay sends; empty in `own`.
    #[serde(borrow)]
    pub port: Cow<'a, str>,
    /// Where the original relay sends; empty in `own`.
    #[serde(borrow)]
    pub address: Cow<'a, str>,
}

/// Whose bullet. Each player sees their own in red.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum Colour {
    /// The receiver's.
    Red,
    /// The sender's.
    Blue,
}

/// An input's place in its sender's order, within the range of a C# `int`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "u32")]
pub struct Frame(pub u32);

impl TryFrom<u32> for Frame {
    type Error = &'static str;
    fn try_from(frame: u32) -> Result<Self, Self::Error> {
        i32::try_from(frame)
            .map(|_| Self(frame))
            .map_err(|_| "frame out of range")
    }
}

/// A number that a C# `float` can hold.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(try_from = "f32")]
pub(super) struct Finite(pub f32);

impl TryFrom<f32> for Finite {
    type Error = &'static str;
    fn try_from(number: f32) -> Result<Self, Self::Error> {
        if number.is_finite() {
            Ok(Self(number))
        } else {
            Err("number out of range")
        }
    }
}

/// One frame's controls, and where the ship was when they were read, in the sender's coordinates.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct InputObject<'a> {
    pub(super) frame: Frame,
    pub(super) axis_x: Finite,
    pub(super) axis_y: Finite,
    pub(super) is_fire: bool,
    pub(super) fire_dir_x: Finite,
    pub(super) fire_dir_y: Finite,
    pub(super) pos_x: Finite,
    pub(super) pos_y: Finite,
    pub(super) rot_z: Finite,
    /// What one Carom client tells another. Unity ignores it.
    #[serde(borrow, default, skip_serializing_if = "str::is_empty")]
    pub(super) carom: Cow<'a, str>,
}
