//! Playing or watching through a server. The session is the context's, and ends with this screen.

mod failure;
mod waiting;

use carom_net::{Failure, Refusal, Rematch, Status};
use carom_sim::Seat;

use super::parts::invitation;
use super::parts::live::{LiveMatch, ONE_PLAYER, Scene, banner};
use super::parts::result::{Choice, Offer};
use super::parts::stats::StatsOverlay;
use super::{Go, Screen};
use crate::context::{Context, replays};
use crate::game;
use crate::input::Share;
use crate::model::{Goal, Route, Visit};
use crate::platform;
use crate::ui::{Hints, Look};
use waiting::Waiting;

const SPECTATOR: Hints = Hints {
    keyboard: &[("Esc", "menu"), ("N", "stats")],
    touch: &[],
    gamepad: &[("B", "menu")],
};

pub struct Online {
    waiting: Waiting,
    live: LiveMatch,
    overlay: StatsOverlay,
    /// The link to a room that was in use, where the player watches instead.
    turned_away: Option<String>,
    /// Where a desync report went, to be told with the result.
    report: Option<String>,
}

impl Online {
    pub fn new(visit: Visit) -> Self {
        Self {
            waiting: Waiting::new(&visit),
            live: LiveMatch::new(&[Share::All]),
            overlay: StatsOverlay::default(),
            turned_away: None,
            report: None,
        }
    }

    fn advance(&mut self, cx: &mut Context) -> Option<Status> {
        let online = cx.online()?;
        let seat = online
            .view()
            .and_then(|view| view.seat)
            .unwrap_or(Seat::Zero);
        self.live.read_controls(&cx.ui, seat, online.status());
        cx.advance_online(&mut |world, seat| self.live.controls[0].input(world, seat, seat));

        let online = cx.online_mut()?;
        let status = online.status();
        if self.live.is_over() && !matches!(status, Status::Ended(_)) {
            self.live = LiveMatch::new(&[Share::All]);
        }
        std::iter::from_fn(|| online.poll_event()).for_each(|event| self.live.stage.notice(event));
        if let Some(report) = online.take_desync() {
            let name = format!("desync-{:08x}.json", platform::random() as u32);
            self.report = Some(match cx.store.export(&name, report.to_json().as_bytes()) {
                Ok(place) => format!("The games differed. A report is saved as {place}"),
                Err(error) => format!("The games differed, and {error:#}"),
            });
        }
        Some(status)
    }

    fn fail(&mut self, cx: &mut Context, failure: Failure) -> Option<Go> {
        let online = cx.online()?;
        let (visit, has_played) = (&online.visit, online.view().is_some());
        let next = match (failure, visit.goal.room()) {
            (Failure::Refused(Refusal::UnknownTicket), Some(_)) if !has_played => visit.afresh(),
            (Failure::Refused(Refusal::RoomBusy), Some(room)) => {
                self.turned_away = Some(visit.link());
                Visit {
                    goal: Goal::Watch(room.clone()),
                    ..visit.afresh()
                }
            }
            (Failure::Refused(Refusal::UnknownSetup), Some(room)) => {
                let visit = Visit {
                    goal: Goal::play(Some(room.clone())),
                    ..visit.afresh()
                };
                cx.ui
                    .toast("This server does not have that arena, so its own is played.");
                self.waiting = Waiting::new(&visit);
                visit
            }
            _ => return Some(Go::Instead(failure::problem(failure, visit, &cx.options))),
        };
        let error = cx.go_online(next).err()?;
        Some(Go::Instead(Route::problem("No server", &error)))
    }

    fn play(&mut self, cx: &mut Context, status: Status) -> Option<Go> {
        let (online, ui) = cx.online_and_ui()?;
        let (view, stats, (offer, same_rival)) = (online.view()?, online.stats(), offer(online));
        let (hints, sign, warning) = match (view.seat, &self.turned_away) {
            (Some(_), _) => (
                ONE_PLAYER,
                "",
                "The match goes on meanwhile, and leaving forfeits it.",
            ),
            (None, Some(_)) => (
                SPECTATOR,
                "Watching: both seats are taken",
                "You are watching.",
            ),
            (None, None) => (SPECTATOR, "Watching", "You are watching."),
        };
        let choice = self.live.frame(
            ui,
            &Scene {
                view,
                status,
                hints,
                sign,
                offer,
                leave: "Menu",
            },
        );
        let wait = match (status, view.seat) {
            (Status::Paused, Some(seat)) => Some(format!(
                "Waiting for {} to come back…",
                view.names[seat.other()]
            )),
            (Status::Paused, None) => Some("Waiting for a player to come back…".into()),
            (Status::Reconnecting, _) => Some("Connection lost. Reconnecting…".into()),
            _ => None,
        };
        if let Some(wait) = wait {
            let left = online
                .pause_left()
                .map(|left| format!(" {} s", left.as_secs_f32().ceil()));
            let wait = wait + &left.unwrap_or_default();
            banner(ui, &wait);
            ui.say(wait);
        }
        if let Some(report) = self.report.take_if(|_| self.live.shows_result()) {
            ui.toast(report);
        }
        self.overlay.draw(cx, Some(stats));
        let leaves = self.live.menu(cx, "Menu", warning).then_some(Choice::Leave);
        match (choice.or(leaves)?, cx.recording()) {
            (Choice::Leave, _) => return Some(Go::Title),
            (Choice::Again, _) if same_rival => cx.online_mut()?.ask_rematch(),
            (Choice::Again, _) => {
                return Some(Go::Instead(Route::Online(cx.online()?.visit.afresh())));
            }
            (Choice::Watch, Some(recording)) => {
                return Some(Go::To(Route::Viewer(Box::new(recording))));
            }
            (Choice::Save, Some(recording)) => {
                replays::save(&cx.store, &mut cx.ui, &recording.replay)
            }
            (_, None) => cx
                .ui
                .toast("There is no replay, because the rival was not a Carom client."),
        }
        None
    }
}

/// The result's first button, and whether it stays with this rival.
fn offer(online: &game::Online) -> (Offer, bool) {
    let has_stopped = online.failure() == Some(Failure::Refused(Refusal::ShuttingDown));
    let (label, note, same_rival) = match (&online.visit.goal, online.rematch()) {
        _ if has_stopped => ("Try the server again", "The server has stopped.", false),
        _ if online.failure() == Some(Failure::ServerLost) => {
            ("Connect again", "The server no longer answers.", false)
        }
        (Goal::Watch(_), _) => ("Watch the next match", "", false),
        (_, Some(Rematch::Open)) => ("Rematch", "", true),
        (_, Some(Rematch::Offered)) => ("Accept the rematch", "Your rival wants a rematch.", true),
        (_, Some(Rematch::Asked)) => ("Waiting for your rival…", "", true),
        (Goal::Queue, Some(Rematch::Unavailable)) => {
            ("Find another rival", "Your rival is not here now.", false)
        }
        (_, Some(Rematch::Unavailable)) => {
            ("Wait in the room", "Your rival is not here now.", false)
        }
        (_, None) => ("Play again", "", false),
    };
    let look = if online.rematch() == Some(Rematch::Asked) {
        Look::Disabled
    } else {
        Look::Primary
    };
    (Offer { label, look, note }, same_rival)
}

impl Screen for Online {
    fn frame(&mut self, cx: &mut Context) -> Option<Go> {
        let Some(status) = self.advance(cx) else {
            return Some(Go::Back);
        };
        match status {
            Status::Failed(failure) => {
                let go = self.fail(cx, failure);
                cx.backdrop.draw(&mut cx.ui);
                go
            }
            _ if cx.online()?.view().is_some() => self.play(cx, status),
            _ => self.waiting.frame(cx),
        }
    }

    fn is_due(&self, cx: &Context) -> bool {
        cx.online().is_some_and(|online| {
            online.is_in_match() || matches!(online.status(), Status::Failed(_))
        })
    }

    fn link(&self, cx: &Context) -> Option<String> {
        self.turned_away
            .clone()
            .or(cx.online().map(invitation::link))
    }

    fn close(&mut self, cx: &mut Context) {
        cx.go_offline();
    }
}
