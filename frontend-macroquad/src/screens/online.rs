//! Playing or watching through a server.

use std::time::Duration;

use anyhow::Result;
use carom_net::{Failure, Refusal, Rematch, Status, Ticket};

use super::bout::{Bout, ONE_PLAYER, banner};
use super::figures::Figures;
use super::result::{Choice, Offer};
use super::waiting::Waiting;
use super::{Route, Screen, dialogs};
use crate::address::Address;
use crate::app::App;
use crate::game::{Goal, Online};
use crate::input::{Controls, Share};
use crate::platform::{self, IN_BROWSER, KeptSeat};
use crate::ui::{Hints, Look, Ui};

const SPECTATOR: Hints = Hints {
    keyboard: &[("Esc", "menu"), ("N", "stats")],
    touch: &[],
    gamepad: &[("B", "menu")],
};

pub struct Networked {
    game: Online,
    address: Address,
    waiting: Waiting,
    controls: [Controls; 1],
    bout: Bout,
    figures: Figures,
    ticket: Option<Ticket>,
    kept: Option<KeptSeat>,
}

impl Networked {
    pub fn new(goal: Goal, app: &mut App) -> Result<Self> {
        let address = Address::parse(&app.settings.server)?;
        let transport = platform::connect(&address)?;
        // A link is for one visit: its server is remembered, but not its room.
        if let Some(page) = address.link(None) {
            app.settings.server = page;
        }
        address
            .link(goal.room())
            .inspect(|link| platform::show_link(link));
        let waiting = Waiting::new(&goal, &address);
        let game = Online::new(
            goal,
            app.settings.player_name(),
            &app.options,
            platform::secret_seed(),
            transport,
        );
        let controls = [Controls::new(Share::All)];
        Ok(Self {
            game,
            address,
            waiting,
            controls,
            bout: Bout::default(),
            figures: Figures::default(),
            ticket: None,
            kept: None,
        })
    }

    fn advance(&mut self, ui: &mut Ui) -> Status {
        let [controls] = &mut self.controls;
        controls.read(ui.now, &ui.input);
        if self.bout.menu_open || self.game.session().status() != Status::Playing {
            controls.ignore();
        }
        self.game
            .advance(ui.now, &mut |world, seat| controls.input(world, seat, seat));

        let status = self.game.session().status();
        let is_over = matches!(status, Status::Ended(_));
        if self.bout.is_over() && !is_over {
            self.bout = Bout::default();
        }
        while let Some(notice) = self.game.session().poll_event() {
            if notice.first {
                self.bout.stage.notice(notice.event);
            }
        }
        if let Some(report) = self.game.client().and_then(|client| client.take_desync()) {
            let name = format!("desync-{:08x}.json", platform::random() as u32);
            let message = match platform::save(&name, report.to_json().as_bytes()) {
                Ok(place) => format!("The game went out of step. A report is saved as {place}"),
                Err(error) => format!("The game went out of step, and {error:#}"),
            };
            platform::announce(&message);
            ui.toast(message);
        }
        status
    }

    /// Keeps the ticket to a running match where a restart or a reload will find it.
    fn keep_seat(&mut self, app: &mut App, status: Status) {
        let issued = self.game.client().and_then(|client| client.ticket());
        let ticket = match self.game.goal {
            _ if matches!(status, Status::Ended(_)) => None,
            Goal::Rejoin(ticket, _) => issued.or(Some(ticket)),
            // A window that only watched has nothing to lose.
            Goal::Watch(_) if !IN_BROWSER => None,
            _ => issued,
        };
        if std::mem::replace(&mut self.ticket, ticket) != ticket {
            self.forget_seat();
            self.kept = ticket.and_then(|ticket| {
                KeptSeat::new(ticket, &app.settings, self.game.goal.room())
                    .inspect_err(|error| app.ui.toast(format!("{error:#}")))
                    .ok()
            });
        }
        if let Some(kept) = &mut self.kept {
            kept.renew(app.ui.now);
        }
    }

    fn forget_seat(&mut self) {
        if let Some(kept) = self.kept.take() {
            kept.forget();
        }
    }

    /// What the result's first button says, and whether it stays with this rival.
    fn again(&mut self) -> (&'static str, Look, bool) {
        let rematch = self.game.client().map(|client| client.rematch());
        match (&self.game.goal, rematch) {
            (Goal::Watch(_), _) => ("Watch the next match", Look::Primary, false),
            (_, Some(Rematch::Open)) => ("Rematch", Look::Primary, true),
            (_, Some(Rematch::Offered)) => ("Accept the rematch", Look::Primary, true),
            (_, Some(Rematch::Asked)) => ("Waiting for your rival…", Look::Disabled, true),
            (goal, Some(Rematch::Unavailable)) if goal.room().is_some() => {
                ("Rival gone: wait in the room", Look::Primary, false)
            }
            (_, Some(Rematch::Unavailable)) => ("Rival gone: find another", Look::Primary, false),
            (_, None) => ("Play again", Look::Primary, false),
        }
    }
}

impl Screen for Networked {
    fn frame(&mut self, app: &mut App) -> Option<Route> {
        let status = self.advance(&mut app.ui);
        self.keep_seat(app, status);
        match status {
            Status::Failed(Failure::Refused(Refusal::UnknownTicket))
                if self.game.goal.room().is_some() && self.game.session().view().is_none() =>
            {
                return Some(Route::Online(self.game.goal.afresh()));
            }
            Status::Failed(failure) => {
                return Some(dialogs::failed(failure, &self.game.goal, &self.address));
            }
            _ => {}
        }
        let (label, look, same_rival) = self.again();
        let offer = Offer(label, look);
        let session = self.game.session();
        let Some(view) = session.view() else {
            return self.waiting.cancelled(app, status).then_some(Route::Title);
        };

        let (hints, sticks, warning) = match view.seat {
            Some(_) => (
                ONE_PLAYER,
                &self.controls[..],
                "The match goes on meanwhile, and leaving forfeits it.",
            ),
            None => (SPECTATOR, &[][..], "You are watching."),
        };
        let choice = self.bout.frame(app, &view, status, hints, sticks, offer);
        match (status, view.seat) {
            (Status::Paused, Some(seat)) => banner(
                &mut app.ui,
                &format!("Waiting for {} to come back…", view.names[seat.other()]),
            ),
            (Status::Paused, None) => banner(&mut app.ui, "Waiting for a player to come back…"),
            (Status::Reconnecting, _) => banner(&mut app.ui, "Connection lost. Reconnecting…"),
            _ => {}
        }
        self.figures.draw(app, Some(session.stats()));
        match choice {
            Some(Choice::Again) if same_rival => {
                self.game.client()?.ask_rematch();
                None
            }
            Some(Choice::Again) => Some(Route::Online(self.game.goal.afresh())),
            Some(choice) => choice.route(&mut app.ui, || self.game.replay()),
            None => self.bout.menu(app, "Menu", warning).then_some(Route::Title),
        }
    }

    fn close(&mut self, now: Duration) {
        // The seat may still be there when the network is back.
        if self.game.session().status() != Status::Failed(Failure::NoServer) {
            self.forget_seat();
        }
        self.game.leave(now);
        self.address
            .link(None)
            .inspect(|page| platform::show_link(page));
    }
}
