//! What a server hosts, and how.

use std::sync::Arc;

use carom_netcode::{
    Game, GameId, GameInfo, Label, Name, PackedSetup, Refusal, SecretKey, SetupChoice, SetupError,
    internal::new_game, portable_checksum,
};

use crate::{
    Limits,
    matches::{NewReferee, referee_for},
    receipts::Manifest,
};

/// How a [`Server`](crate::Server) runs.
#[derive(Clone)]
pub struct Config {
    /// The games that clients may ask for.
    pub games: Vec<Hosted>,
    /// The server's identity. None makes a fresh one. With one that lasts, and
    /// [the date](crate::Server::set_date), its matches outlive a restart.
    pub key: Option<SecretKey>,
    /// How much it takes on.
    pub limits: Limits,
    /// Whether each newcomer waits for [`Server::admit`](crate::Server::admit).
    pub check_admission: bool,
    /// Whether [`Server::poll_record`](crate::Server::poll_record) gives each match that ends.
    pub keep_records: bool,
    /// Whether to relay the JSON dialect of Carom's duel, which has no encryption. It takes the
    /// feature `duel`.
    pub allow_json: bool,
}

impl Config {
    /// One game, a fresh key, the default limits, and everyone admitted.
    pub fn new(game: Hosted) -> Self {
        Self {
            games: vec![game],
            key: None,
            limits: Limits::default(),
            check_admission: false,
            keep_records: false,
            allow_json: false,
        }
    }

    /// The game that a client's constants ask for.
    pub(crate) fn find(&self, asked: &GameInfo) -> Result<&Hosted, Refusal> {
        asked.check().map_err(Refusal::InvalidGame)?;
        let mut named = self
            .games
            .iter()
            .filter(|game| game.id().name == asked.id.name);
        let nearest = named.clone().next().or(self.games.first());
        named
            .find(|game| {
                game.setups
                    .first()
                    .is_none_or(|(_, spec)| spec.info == *asked)
            })
            .ok_or(Refusal::OtherGame {
                server: nearest.map_or(GameId::new("nothing", 0), Hosted::id),
                client: asked.id,
            })
    }

    /// The [ids](MatchSpec::id) of all that it can host.
    pub(crate) fn spec_ids(&self) -> Vec<u64> {
        self.games.iter().flat_map(Hosted::spec_ids).collect()
    }

    /// The spec that a manifest names, if this server has it.
    pub(crate) fn spec_of(&self, manifest: &Manifest) -> Option<Arc<MatchSpec>> {
        let (hosted, (id, setup)) = (self.find(&manifest.game).ok()?, &manifest.spec);
        let own = hosted.spec(&manifest.game, &SetupChoice::Own(setup.clone()), false);
        let offered = hosted.setups.iter().map(|(_, spec)| spec.clone());
        offered.chain(own).find(|spec| spec.id == *id)
    }
}

/// Carom's duel, by the classic rules.
#[cfg(feature = "duel")]
impl Default for Config {
    fn default() -> Self {
        Self::new(
            Hosted::refereed::<carom_net::Duel>(&Default::default())
                .expect("the classic rules play"),
        )
    }
}

/// A game that a server hosts.
#[derive(Clone)]
pub struct Hosted {
    name: Label,
    /// The first is the default. A game with no referee has none.
    setups: Vec<(Name, Arc<MatchSpec>)>,
}

/// All that a match is made from, but for its players and seed.
pub(crate) struct MatchSpec {
    /// The same on every server that can host it: a hash of the game and the setup, or with no
    /// referee of the game's name.
    pub id: u64,
    pub info: GameInfo,
    pub setup: PackedSetup,
    pub new_referee: Option<NewReferee>,
}

impl Hosted {
    /// A game that the server runs too, from one setup.
    pub fn refereed<G: Game + Send>(setup: &G::Setup) -> Result<Self, SetupError>
    where
        G::Setup: Send + Sync,
    {
        Self::with_setups::<G>([(Name::lossy("default"), setup)])
    }

    /// The same, with setups from which whoever opens a room picks one by name. The first is the
    /// default, and case does not matter.
    pub fn with_setups<'a, G: Game + Send>(
        setups: impl IntoIterator<Item = (Name, &'a G::Setup)>,
    ) -> Result<Self, SetupError>
    where
        G::Setup: Send + Sync,
    {
        let mut hosted = Self::relayed(G::ID.name.as_str());
        for (name, setup) in setups {
            if hosted.setup(&name).is_some() {
                return Err(SetupError::new(format_args!(
                    "two setups are called {name}"
                )));
            }
            // The referee starts from what the players are sent, in case JSON changes anything.
            let setup = PackedSetup::new(setup)?;
            let unpacked = setup.unpack()?;
            let (info, players) = (GameInfo::of::<G>(), usize::from(*G::SEATS.start()));
            new_game(&info, players, |seats| G::new(&unpacked, seats, 0))?;
            let new_referee = Some(referee_for::<G>(unpacked));
            hosted.setups.push((
                name,
                Arc::new(MatchSpec {
                    id: portable_checksum(&(&info, setup.digest()?)),
                    info,
                    setup,
                    new_referee,
                }),
            ));
        }
        if hosted.setups.is_empty() {
            return Err(SetupError::new("a refereed game needs a setup"));
        }
        Ok(hosted)
    }

    /// Any version of the game of this name, with no referee. A result stands when the players
    /// agree on it, and whoever opens a room may bring a setup.
    pub fn relayed(name: &str) -> Self {
        Self {
            name: Label::new(name),
            setups: Vec::new(),
        }
    }

    fn id(&self) -> GameId {
        self.setups.first().map_or(
            GameId {
                name: self.name,
                version: 0,
            },
            |(_, spec)| spec.info.id,
        )
    }

    /// The ids of its specs, the default first.
    pub(crate) fn spec_ids(&self) -> impl Iterator<Item = u64> {
        let relayed = (self.setups.is_empty()).then(|| portable_checksum(&self.name));
        self.setups.iter().map(|(_, spec)| spec.id).chain(relayed)
    }

    fn setup(&self, name: &Name) -> Option<&Arc<MatchSpec>> {
        let name = name.as_str().to_lowercase();
        self.setups
            .iter()
            .find(|setup| setup.0.as_str().to_lowercase() == name)
            .map(|setup| &setup.1)
    }

    /// What a player's choice stands for. The public queue plays only a referee's first setup.
    pub(crate) fn spec(
        &self,
        info: &GameInfo,
        choice: &SetupChoice,
        is_queue: bool,
    ) -> Result<Arc<MatchSpec>, Refusal> {
        let relayed = |setup| {
            Arc::new(MatchSpec {
                id: portable_checksum(&self.name),
                info: info.clone(),
                setup,
                new_referee: None,
            })
        };
        let spec = match (self.setups.first(), choice) {
            (None, SetupChoice::Default) => Some(relayed(PackedSetup::default())),
            (None, SetupChoice::Own(setup)) => Some(relayed(setup.clone())),
            (Some(_), SetupChoice::Own(_)) => None,
            (Some((_, first)), _) if is_queue => Some(first.clone()),
            (Some((_, first)), SetupChoice::Default) => Some(first.clone()),
            (_, SetupChoice::Named(name)) => self.setup(name).cloned(),
        };
        spec.ok_or(Refusal::UnknownSetup)
    }
}
