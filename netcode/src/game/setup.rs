//! What a match starts from.

use serde::{Deserialize, Serialize, de::DeserializeOwned};

use super::{Game, GameInfo, portable_checksum, printable};

/// Why a game cannot start from a setup.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct SetupError(String);

impl SetupError {
    /// An error with this cause.
    pub fn new(cause: impl ToString) -> Self {
        Self(printable(&cause.to_string()))
    }
}

/// Makes a game for this many players, if that is one of its sizes.
///
/// One that is over already is refused. It may never be stepped, so its match could not end.
pub fn new_game<G: Game>(
    info: &GameInfo,
    players: usize,
    new: impl FnOnce(u8) -> Result<G, SetupError>,
) -> Result<G, SetupError> {
    let (least, most) = (info.seats.start(), info.seats.end());
    let seats = u8::try_from(players)
        .ok()
        .filter(|seats| info.seats.contains(seats));
    let game = new(seats.ok_or_else(|| {
        SetupError::new(format_args!("a match is for {least} to {most} players"))
    })?)?;
    match game.outcome() {
        None => Ok(game),
        Some(_) => Err(SetupError::new(
            "the game has an outcome before its first tick",
        )),
    }
}

/// A [`Game::Setup`](crate::Game::Setup) as it travels and is stored: JSON, or nothing for the default.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct PackedSetup(Vec<u8>);

impl PackedSetup {
    /// The most bytes of JSON.
    pub const MAX_BYTES: usize = 4 << 20;

    /// Packs a setup.
    pub fn new(setup: &impl Serialize) -> Result<Self, SetupError> {
        Self::within(setup, Self::MAX_BYTES)
    }

    pub(crate) fn within(setup: &impl Serialize, limit: usize) -> Result<Self, SetupError> {
        let json = serde_json::to_vec(setup).map_err(SetupError::new)?;
        if json.len() > limit {
            return Err(SetupError::new(format_args!(
                "the setup is over {limit} bytes of JSON"
            )));
        }
        Ok(Self(miniz_oxide::deflate::compress_to_vec(&json, 6)))
    }

    /// The setup that was packed.
    pub fn unpack<S: Default + DeserializeOwned>(&self) -> Result<S, SetupError> {
        self.unpack_within(Self::MAX_BYTES)
    }

    pub(crate) fn unpack_within<S: Default + DeserializeOwned>(
        &self,
        limit: usize,
    ) -> Result<S, SetupError> {
        if self.0.is_empty() {
            return Ok(S::default());
        }
        let json = miniz_oxide::inflate::decompress_to_vec_with_limit(&self.0, limit);
        serde_json::from_slice(&json.map_err(SetupError::new)?).map_err(SetupError::new)
    }

    /// A hash that is the same for equal setups, however they were packed.
    #[doc(hidden)]
    pub fn digest(&self) -> Result<u64, SetupError> {
        Ok(portable_checksum(&self.unpack::<serde_json::Value>()?))
    }

    /// The JSON, as raw DEFLATE.
    pub fn as_bytes(&self) -> &[u8] {
        &self.0
    }

    pub(crate) fn from_bytes(bytes: Vec<u8>) -> Self {
        Self(bytes)
    }
}
