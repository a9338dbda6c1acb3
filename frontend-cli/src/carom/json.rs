//! `duel` and `bot` in the article's JSON dialect.

use std::time::Duration;

use anyhow::{Result, bail};
use carom_net::{Duel, Endpoint, Name, Recording, Session as _, Stats, Status, json::JsonClient};
use carom_server::Config;
use carom_sim::{Bot, Level, Rules, Seat};

use crate::{
    Cli,
    commands::{duel, online},
    player::{Player, Scoreboard, Session},
};

/// In this dialect one's own seat is always 0.
struct Json {
    client: JsonClient,
    bot: Bot,
}

fn player(cli: &Cli<Duel>, name: Name, rules: &Rules, seed: u64) -> Player {
    Player::new(
        cli,
        Box::new(Json {
            client: JsonClient::new(name, rules),
            bot: Bot::new(seed, Level::Normal),
        }),
    )
}

pub fn duel(command: &duel::Duel, cli: &Cli<Duel>) -> Result<()> {
    let (rules, config) = (
        command.rules.load(cli)?,
        Config {
            allow_json: true,
            ..Config::default()
        },
    );
    command.play(config, command.players.count::<Duel>()?, |name, seed| {
        Ok(player(cli, name, &rules, seed))
    })
}

pub fn bot(command: &online::Bot, cli: &Cli<Duel>) -> Result<()> {
    let (rules, seed, mut connection) = (
        command.rules.load(cli)?,
        command.seed.or_random()?,
        command.server.connect()?,
    );
    let native = [
        ("--room", command.room.is_some()),
        ("--ticket", command.ticket.is_some()),
        ("--server-key", command.server.server_key.is_some()),
        ("--token", command.server.token.is_some()),
    ];
    if let Some((option, _)) = native.iter().find(|(_, is_given)| *is_given) {
        bail!("the JSON dialect has no {option}");
    }
    command
        .server
        .report(&connection.run(player(cli, command.name.clone(), &rules, seed), None))
}

impl Session for Json {
    fn endpoint(&mut self) -> &mut dyn Endpoint {
        &mut self.client
    }

    fn advance(&mut self, now: Duration) {
        self.client
            .advance(now, &mut |world, seat| self.bot.input(world, seat));
        while self.client.poll_event().is_some() {}
    }

    fn status(&self) -> Status {
        self.client.status()
    }

    fn scoreboard(&self) -> Option<Scoreboard<'_>> {
        let view = self.client.view()?;
        Some(Scoreboard {
            names: view.names,
            seat: view.seat.map(Seat::index),
            tick: view.world.tick(),
            scores: view.health.into_iter().map(i32::from).collect(),
        })
    }

    fn stats(&self) -> Stats {
        self.client.stats()
    }

    fn recording(&self) -> Result<Option<Recording>, &'static str> {
        match self.client.replay() {
            None if self.client.view().is_some() => {
                Err("the rival was not a Carom client, so inputs do not determine the match")
            }
            replay => Ok(replay.as_deref().cloned()),
        }
    }

    fn leave(&mut self) {
        self.client.leave();
    }
}
