//! How a match ended, and the ways on from there.

use carom_net::{Reason, Replay, Verdict, View};
use carom_sim::Seat;
use macroquad::math::vec2;

use super::{Route, replays};
use crate::paint::{Text, ink, ink::Ink};
use crate::stage::{Side, clock};
use crate::ui::{Column, Look, Ui, split};

/// The headline, its colour and a sentence. `view.seat` is who reads them.
pub fn describe(verdict: &Verdict, view: &View) -> (String, Ink, String) {
    let time = clock(verdict.ticks);
    let Some(winner) = verdict.winner else {
        let (title, why) = match verdict.reason {
            Reason::Knockout => ("Draw", "Both ships fell together."),
            Reason::Time => ("Draw", "Time ran out with health level."),
            _ => ("No result", "The match was abandoned."),
        };
        return (title.into(), ink::WHITE, why.into());
    };
    let (title, loser) = match view.seat {
        Some(seat) if seat == winner => ("You win".into(), view.names[winner.other()].as_str()),
        Some(_) => ("You lose".into(), "You"),
        None => (
            format!("{} wins", view.names[winner]),
            view.names[winner.other()].as_str(),
        ),
    };
    let why = match verdict.reason {
        Reason::Time => "Time ran out, and more health wins.".into(),
        Reason::Timeout => format!("{loser} left, or stayed away too long."),
        Reason::Foul(foul) => format!("{loser} {foul}."),
        Reason::Knockout | Reason::Abandoned => format!("Knockout at {time}."),
    };
    (title, Side::of(winner, view).ink(), why)
}

pub enum Choice {
    Again,
    Replay { save: bool },
    Leave,
}

impl Choice {
    /// None if the player stays on this screen.
    pub fn route(self, ui: &mut Ui, replay: impl FnOnce() -> Option<Replay>) -> Option<Route> {
        match self {
            Self::Again => None,
            Self::Replay { save } => {
                match replay() {
                    Some(replay) if save => replays::save(ui, &replay),
                    Some(replay) => return Some(Route::Viewer(Box::new(replay))),
                    None => {
                        ui.toast("There is no replay, because the rival was not a Carom client.")
                    }
                }
                None
            }
            Self::Leave => Some(Route::Title),
        }
    }
}

/// The button that starts another match.
pub struct Offer(pub &'static str, pub Look);

pub fn panel(ui: &mut Ui, view: &View, verdict: &Verdict, offer: Offer) -> Option<Choice> {
    let (title, accent, why) = describe(verdict, view);
    let red = view.seat.unwrap_or(Seat::Zero);
    ui.page("result");
    let mut column = ui.dialog(&title, accent, &why, 76.0 + 3.0 * Column::BUTTON);
    for (seat, half) in [red, red.other()]
        .into_iter()
        .zip(split::<2>(column.row(76.0)))
    {
        let at = vec2(half.center().x, half.y);
        ui.paint.text(
            &verdict.health[seat].to_string(),
            at + vec2(0.0, 20.0),
            Text::new(34.0, Side::of(seat, view).ink()),
        );
        ui.paint.text(
            view.names[seat].as_str(),
            at + vec2(0.0, 50.0),
            Text::new(14.0, ink::WHITE).within(half.w),
        );
    }
    let (again, [watch, save], leave) = (column.button(), split(column.button()), column.button());
    let mut chosen = ui.input.back().then_some(Choice::Leave);
    for (rect, label, look, choice) in [
        (again, offer.0, offer.1, Choice::Again),
        (
            watch,
            "Watch replay",
            Look::Plain,
            Choice::Replay { save: false },
        ),
        (
            save,
            "Save replay",
            Look::Plain,
            Choice::Replay { save: true },
        ),
        (leave, "Menu", Look::Plain, Choice::Leave),
    ] {
        if ui.button(rect, label, look) {
            chosen = Some(choice);
        }
    }
    chosen
}
