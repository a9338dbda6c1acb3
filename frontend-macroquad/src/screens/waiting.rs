//! The wait for a match, with the invitation to a private room.

use carom_net::Status;
use macroquad::math::{Rect, Vec2, vec2};
use qrcode::{Color, EcLevel, QrCode};

use crate::address::Address;
use crate::app::App;
use crate::game::Goal;
use crate::paint::{Painter, Shape, Text, centred, ink};
use crate::platform;
use crate::ui::{Column, Look, Ui, split};

pub struct Waiting {
    title: String,
    body: String,
    /// What to send to a friend: the room's link, or else its code.
    invitation: Option<String>,
    qr_code: Option<QrCode>,
}

impl Waiting {
    pub fn new(goal: &Goal, address: &Address) -> Self {
        let link = goal.room().and_then(|room| address.link(Some(room)));
        let (title, body) = match goal {
            Goal::Play(None) => (
                "Finding a rival".into(),
                "You play the next person who asks for a quick match.".into(),
            ),
            Goal::Play(Some(room)) if link.is_some() => (
                format!("Room {room}"),
                "Send the link, or let a friend scan it.".into(),
            ),
            Goal::Play(Some(room)) => (
                format!("Room {room}"),
                format!(
                    "Ask a friend to enter this room on the same server, {}",
                    address.udp
                ),
            ),
            Goal::Watch(room) => (
                format!("Room {room}"),
                "Waiting for a match to watch.".into(),
            ),
            Goal::Rejoin(..) => ("Rejoining".into(), "Catching up with your match.".into()),
        };
        let invites = matches!(goal, Goal::Play(_));
        let qr_code = link
            .as_ref()
            .filter(|_| invites)
            .and_then(|link| QrCode::with_error_correction_level(link, EcLevel::L).ok());
        let invitation = link
            .or(goal.room().map(ToString::to_string))
            .filter(|_| invites);
        Self {
            title,
            body,
            invitation,
            qr_code,
        }
    }

    pub fn cancelled(&self, App { ui, backdrop, .. }: &mut App, status: Status) -> bool {
        const QR_SIDE: f32 = 148.0;
        ui.page("waiting");
        backdrop.draw(ui);
        let (body, qr_code) = match status {
            Status::Connecting => ("Connecting to the server…", None),
            _ => (self.body.as_str(), self.qr_code.as_ref()),
        };
        let picture = if qr_code.is_some() {
            QR_SIDE + 26.0
        } else {
            0.0
        };
        let mut column = ui.dialog(
            &self.title,
            ink::WHITE,
            body,
            picture + 36.0 + Column::BUTTON,
        );
        if let Some((code, link)) = qr_code.zip(self.invitation.as_ref()) {
            draw_qr_code(&mut ui.paint, code, column.row(QR_SIDE).center(), QR_SIDE);
            let row = column.row(26.0);
            ui.paint.text(
                link,
                row.center() + vec2(0.0, 3.0),
                Text::new(12.0, ink::BLUE).within(row.w),
            );
        }
        rally(ui, column.row(36.0).center() - vec2(0.0, 5.0));

        let mut cancel = column.button();
        if let Some(invitation) = &self.invitation {
            let copy;
            [cancel, copy] = split(cancel);
            if ui.button(
                copy,
                if self.qr_code.is_some() {
                    "Copy link"
                } else {
                    "Copy code"
                },
                Look::Primary,
            ) {
                ui.toast(if platform::copy(invitation) {
                    "Copied."
                } else {
                    "Copy the link from the address bar."
                });
            }
        }
        ui.button(cancel, "Cancel", Look::Plain) || ui.input.back()
    }
}

/// A shot that bounces to and fro, to show that the game is alive.
fn rally(ui: &mut Ui, centre: Vec2) {
    let swing = |time: f32| ((time * 1.6).rem_euclid(2.0) - 1.0).abs() * 2.0 - 1.0;
    for (x, ink) in [(-52.0, ink::RED), (52.0, ink::BLUE)] {
        ui.paint
            .path(&[centre + vec2(x, -7.0), centre + vec2(x, 7.0)], 3.0, ink);
    }
    for age in 0..8 {
        let at = centre + vec2(46.0 * swing(ui.now.as_secs_f32() - age as f32 * 0.016), 0.0);
        ui.paint.fill(
            Shape::disc(at, 3.5 - 0.3 * age as f32),
            ink::WHITE.fade(1.0 / (1.0 + age as f32)),
        );
    }
}

/// In whole pixels, so that it stays sharp.
fn draw_qr_code(paint: &mut Painter, code: &QrCode, centre: Vec2, side: f32) {
    const QUIET_MODULES: usize = 3;
    let (scale, width) = (paint.viewport.pixels_per_point, code.width());
    let module = (side * scale / (width + 2 * QUIET_MODULES) as f32)
        .floor()
        .max(1.0)
        / scale;
    let corner = ((centre - module * width as f32 / 2.0) * scale).round() / scale;
    paint.fill(
        Shape::rect(centred(centre, Vec2::splat(side)), 10.0),
        ink::WHITE,
    );
    for (x, y) in (0..width * width)
        .map(|index| (index % width, index / width))
        .filter(|&at| code[at] == Color::Dark)
    {
        let rect = Rect::new(
            corner.x + x as f32 * module,
            corner.y + y as f32 * module,
            module,
            module,
        );
        paint.fill(Shape::rect(rect, 0.0), ink::GROUND);
    }
}
