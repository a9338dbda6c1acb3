//! Which spellings name the same room.

use carom_netcode::{Label, Room};
use icu_casemap::CaseMapper;
use icu_normalizer::{ComposingNormalizer, DecomposingNormalizer};
use icu_properties::{CodePointSetData, props::DefaultIgnorableCodePoint};
use serde::{Deserialize, Serialize};

/// A game's name, and what the spellings of a room that look alike have in common. It is never shown.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct RoomId(Label, Box<str>);

impl RoomId {
    pub fn new(game: Label, room: &Room) -> Self {
        Self(game, fold(room.as_str()))
    }
}

/// Unicode's NFKC case fold, which ignores case, width, composition and invisible characters.
fn fold(room: &str) -> Box<str> {
    let invisible = CodePointSetData::new::<DefaultIgnorableCodePoint>();
    let visible = room.replace(|c| invisible.contains(c), "");
    // Decomposing comes first, since it can bring out capitals, as in "™".
    let decomposed = DecomposingNormalizer::new_nfkd().normalize(&visible);
    let folded = CaseMapper::new().fold_string(&decomposed);
    let composed = ComposingNormalizer::new_nfkc().normalize(&folded);
    composed.trim().into()
}
