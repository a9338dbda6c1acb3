//! The command line.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use carom_net::{Name, Netcode, PublicKey, Replay, Room, file};
use carom_sim::{Level, Rules};
use clap::{Parser, ValueEnum};

use super::data_folder;
use super::seat::{LeftBehind, claim};
use crate::address::Address;
use crate::app::{Launch, Options};
use crate::game::Goal;
use crate::screens::Route;
use crate::settings::NAME_CHARS;

/// A ricochet duel for two. With no flags it opens at the title screen.
#[derive(Parser)]
#[command(version)]
struct Flags {
    /// Play online, on this server or in this link's room
    #[arg(long, value_name = "HOST[:PORT]|LINK", conflicts_with = "offline")]
    server: Option<String>,
    /// Play online in this private room
    #[arg(long, conflicts_with = "offline")]
    room: Option<Room>,
    /// Watch the room's match instead of playing
    #[arg(long, conflicts_with = "offline")]
    watch: bool,
    /// Your name, cut to 10 characters
    #[arg(long)]
    name: Option<Name>,
    /// rollback or lockstep
    #[arg(long, default_value = "rollback")]
    netcode: Netcode,
    /// The wire protocol
    #[arg(long, default_value = "native")]
    protocol: Protocol,
    /// Refuse any server but the one with this public key
    #[arg(long, value_name = "HEX")]
    server_key: Option<PublicKey>,
    /// Practise against a bot
    #[arg(long, value_name = "LEVEL", group = "offline")]
    practice: Option<Skill>,
    /// Two players on this machine
    #[arg(long, group = "offline")]
    two_players: bool,
    /// Open this replay
    #[arg(long, value_name = "FILE", group = "offline", conflicts_with = "rules")]
    replay: Option<PathBuf>,
    /// Rules for offline play and for the JSON protocol; by itself it starts a practice match
    #[arg(long, value_name = "FILE")]
    rules: Option<PathBuf>,
    /// The window's size at the start
    #[arg(long, value_name = "WxH", default_value = "1024x720", value_parser = window_size)]
    window: [u16; 2],
    /// The most frames a second, if the display allows more
    #[arg(long, value_name = "N", default_value_t = Options::default().max_fps, value_parser = clap::value_parser!(u32).range(10..=1000))]
    max_fps: u32,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Protocol {
    /// Carom's own, encrypted and refereed
    Native,
    /// The original Unity game's
    Json,
}

#[derive(Clone, Copy, ValueEnum)]
enum Skill {
    Easy,
    Normal,
    Hard,
}

fn window_size(text: &str) -> Result<[u16; 2]> {
    let side = |side: &str| side.parse().ok().filter(|side| (100..=8192).contains(side));
    let size = text
        .split_once('x')
        .and_then(|(width, height)| Some([side(width)?, side(height)?]));
    size.context("expected a size such as 1280x720, with sides from 100 to 8192")
}

fn read_rules(path: &Path) -> Result<Rules> {
    let read = || {
        anyhow::Ok(Rules::from_toml(&String::from_utf8(file::read(
            path,
            1 << 20,
        )?)?)?)
    };
    read().with_context(|| path.display().to_string())
}

impl Flags {
    fn route(&self) -> Result<Route> {
        let linked = self
            .server
            .as_deref()
            .map(Address::parse)
            .transpose()?
            .and_then(|address| address.room);
        let (room, json) = (
            self.room.clone().or(linked),
            self.protocol == Protocol::Json,
        );
        ensure!(
            !json || room.is_none() && self.server_key.is_none(),
            "the JSON protocol has no rooms and no keys"
        );
        Ok(if let Some(path) = &self.replay {
            Route::Viewer(Box::new(
                Replay::load(path).with_context(|| path.display().to_string())?,
            ))
        } else if self.server.is_some() || room.is_some() || self.watch {
            ensure!(
                json || self.rules.is_none(),
                "--rules cannot be used online, where the server sets the rules"
            );
            Route::Online(match room {
                Some(room) if self.watch => Goal::Watch(room),
                None if self.watch => bail!("--watch needs --room or a room link"),
                room => Goal::Play(room),
            })
        } else if self.two_players {
            Route::Local(None)
        } else {
            match self.practice {
                Some(Skill::Easy) => Route::Local(Some(Level::Easy)),
                Some(Skill::Hard) => Route::Local(Some(Level::Hard)),
                None if json || self.rules.is_none() => Route::Title,
                Some(Skill::Normal) | None => Route::Local(Some(Level::Normal)),
            }
        })
    }

    fn launch(self) -> Result<Launch> {
        let route = self.route()?;
        let rules = self
            .rules
            .as_deref()
            .map_or(Ok(Rules::classic()), read_rules)?;
        let Self {
            netcode,
            server_key,
            max_fps,
            server,
            window,
            ..
        } = self;
        let options = Options {
            rules,
            netcode,
            json: self.protocol == Protocol::Json,
            server_key,
            max_fps,
        };
        let name = self
            .name
            .map(|name| name.as_str().chars().take(NAME_CHARS).collect());
        Ok(Launch {
            route,
            name,
            server,
            options,
            window,
        })
    }
}

/// Goes back to a match that a crash cut short, unless the flags ask for something else.
fn or_rejoin(launch: Launch) -> Launch {
    let udp = |server: &String| Address::parse(server).ok().map(|address| address.udp);
    let is_wanted = |seat: &LeftBehind| {
        let same_room = match &launch.route {
            Route::Title => true,
            Route::Online(Goal::Play(room)) => room.as_ref() == seat.goal.room(),
            _ => false,
        };
        same_room
            && !launch.options.json
            && launch.name.iter().all(|name| *name == seat.name)
            && launch
                .server
                .iter()
                .all(|server| udp(server) == udp(&seat.server))
    };
    match data_folder()
        .ok()
        .and_then(|folder| claim(&folder, is_wanted))
    {
        Some(LeftBehind { name, server, goal }) => Launch {
            route: Route::Online(goal),
            name: Some(name),
            server: Some(server),
            ..launch
        },
        None => launch,
    }
}

pub fn launch() -> Launch {
    Flags::parse()
        .launch()
        .map(or_rejoin)
        .unwrap_or_else(|error| {
            eprintln!("error: {error:#}");
            std::process::exit(2)
        })
}
