//! How a match ended, and the ways on from there.

use carom_net::{Reason, Verdict, View};
use carom_sim::Seat;
use macroquad::math::vec2;

use crate::paint::{Text, ink, ink::Ink};
use crate::stage::{Side, clock};
use crate::ui::{Dialog, Look, Ui, split};

/// The headline, its colour and a sentence. `view.seat` is who reads them.
pub fn describe(verdict: &Verdict, view: &View) -> (String, Ink, String) {
    let time = clock(verdict.ticks);
    let is_time_up = verdict.reason.as_str() == "time";
    let Some(winner) = verdict.winner().map(|seat| Seat::BOTH[seat]) else {
        let (title, why) = match verdict.reason {
            Reason::Decided(_) if is_time_up => ("Draw", "Time ran out with health level."),
            Reason::Decided(_) => ("Draw", "Both ships fell together."),
            Reason::Desync => ("No result", "The games differed."),
            _ => ("No result", "The match was not played to its end."),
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
        _ if is_time_up => "Time ran out, and more health wins.".into(),
        Reason::Timeout => format!("{loser} left, or stayed away too long."),
        Reason::Foul(foul) => format!("{loser} {foul}."),
        _ => format!("Knockout at {time}."),
    };
    (title, Side::of(winner, view).ink(), why)
}

pub enum Choice {
    Again,
    Watch,
    Save,
    Leave,
}

/// The button that starts another match, and what there is to say about it.
#[derive(Clone, Copy)]
pub struct Offer {
    pub label: &'static str,
    pub look: Look,
    pub note: &'static str,
}

pub struct Buttons {
    pub offer: Offer,
    pub leave: &'static str,
    pub is_armed: bool,
}

pub fn panel(ui: &mut Ui, view: &View, verdict: &Verdict, buttons: Buttons) -> Option<Choice> {
    const SCORE: f32 = 64.0;
    const NOTE: f32 = 24.0;
    let Buttons {
        offer,
        leave,
        is_armed,
    } = buttons;
    let (title, accent, why) = describe(verdict, view);
    let red = view.seat.unwrap_or(Seat::Zero);
    ui.page("result", 0);
    let mut dialog = Dialog::new(&title, &why, 3);
    (dialog.accent, dialog.space) = (accent, dialog.space + SCORE + NOTE);
    let mut column = dialog.show(ui);
    for (seat, half) in [red, red.other()]
        .into_iter()
        .zip(split::<2>(column.row(SCORE)))
    {
        let at = vec2(half.center().x, half.y);
        ui.paint.text(
            &view.health[seat].to_string(),
            at + vec2(0.0, 20.0),
            Text::new(34.0, Side::of(seat, view).ink()),
        );
        ui.paint.text(
            view.names[seat].as_str(),
            at + vec2(0.0, 50.0),
            Text::new(14.0, ink::WHITE).within(half.w),
        );
    }
    let note = column.row(NOTE);
    ui.paint.text(
        offer.note,
        note.center() - vec2(0.0, 2.0),
        Text::new(13.0, ink::AMBER).within(note.w),
    );
    let (again, [watch, save], last) = (column.button(), split(column.button()), column.button());
    let mut chosen = (is_armed && ui.input.back()).then_some(Choice::Leave);
    for (rect, label, look, choice) in [
        (again, offer.label, offer.look, Choice::Again),
        (watch, "Watch replay", Look::Plain, Choice::Watch),
        (save, "Save replay", Look::Plain, Choice::Save),
        (last, leave, Look::Plain, Choice::Leave),
    ] {
        if ui.button(rect, label, if is_armed { look } else { Look::Disabled }) {
            chosen = Some(choice);
        }
    }
    chosen
}
