//! The title screen.

use carom_sim::Level;
use macroquad::math::{Rect, Vec2, vec2};

use super::{Route, Screen, bout, replays};
use crate::address::Address;
use crate::app::App;
use crate::game::Goal;
use crate::paint::{Painter, Shape, Text, centred, ink, inset};
use crate::platform::IN_BROWSER;
use crate::settings::NAME_CHARS;
use crate::ui::{Column, Hints, Look, split};

const HEADING: f32 = 24.0;
const MENU: Vec2 = vec2(
    300.0,
    2.0 * HEADING + Column::BUTTON * if IN_BROWSER { 5.0 } else { 6.0 } - 8.0,
);
const LINK_CHARS: usize = 512;

const HINTS: Hints = Hints {
    keyboard: &[("WASD", "move"), ("Space", "fire"), ("↑ ↓ Enter", "menu")],
    touch: &[("Drag", "move"), ("Tap", "fire")],
    gamepad: &[("Stick", "move"), ("A", "fire, select")],
};

pub struct Title;

impl Screen for Title {
    fn frame(&mut self, app: &mut App) -> Option<Route> {
        app.ui.page("title");
        let screen = app.ui.paint.viewport.rect();
        let middle = screen.center();
        let (logo_at, width, menu_at, hints_at);
        if app.ui.paint.viewport.is_wide() {
            let area = Rect {
                x: MENU.x + 24.0,
                w: screen.w - 2.0 * MENU.x - 48.0,
                ..inset(screen, 26.0)
            };
            let aside = vec2(
                (app.backdrop.draw_in(&mut app.ui, area).w / 2.0 + middle.x) / 2.0,
                0.0,
            )
            .min(vec2(400.0, 0.0));
            (logo_at, width, menu_at) = (middle - aside - vec2(0.0, 46.0), 264.0, middle + aside);
            hints_at = logo_at + vec2(0.0, 122.0);
        } else {
            // Wider than the window, so that no frame runs behind the menu.
            let area = centred(middle, vec2(screen.w * 1.04, screen.h * 2.0));
            app.backdrop.draw_in(&mut app.ui, area);
            app.ui
                .paint
                .fill(Shape::rect(screen, 0.0), ink::GROUND.fade(0.4));
            let words = centred(middle - vec2(0.0, 8.0), vec2(screen.w, MENU.y + 206.0));
            app.ui
                .paint
                .fill(Shape::rect(words, 0.0).glow(130.0), ink::GROUND.fade(0.93));
            menu_at = middle + vec2(0.0, 68.0);
            (logo_at, width) = (menu_at - vec2(0.0, MENU.y / 2.0 + 132.0), 260.0);
            hints_at = menu_at + vec2(0.0, MENU.y / 2.0 + 34.0);
        }
        logo(&mut app.ui.paint, logo_at, width);
        app.ui.paint.text(
            "A ricochet duel for two",
            logo_at + vec2(0.0, 54.0),
            Text::new(18.0, ink::WHITE),
        );
        app.ui.paint.text(
            "Every shot bounces twice. Use the walls.",
            logo_at + vec2(0.0, 79.0),
            Text::new(13.0, ink::MUTED),
        );
        app.ui.hint_row(HINTS, hints_at, 340.0);
        bout::mute_button(app, vec2(30.0, 31.0));
        menu(app, Column(centred(menu_at, MENU))).or_else(replays::offered)
    }
}

fn menu(app: &mut App, mut column: Column) -> Option<Route> {
    let App {
        ui,
        settings,
        options,
        ..
    } = app;
    let name = column.button();
    let online_heading = column.row(HEADING);
    let server = (!IN_BROWSER).then(|| column.button());
    let (play, [room, watch]) = (column.button(), split(column.button()));
    let offline_heading = column.row(HEADING);
    let ([easy, normal, hard], [two, replays]) = (split(column.button()), split(column.button()));
    for (row, heading) in [(online_heading, "ONLINE"), (offline_heading, "PRACTICE")] {
        let at = vec2(row.x + 2.0, row.center().y - 2.0);
        let width = ui
            .paint
            .text(heading, at, Text::new(11.0, ink::MUTED).left());
        ui.paint.path(
            &[at + vec2(width + 10.0, 0.0), vec2(row.right() - 2.0, at.y)],
            1.0,
            ink::EDGE.fade(0.7),
        );
    }

    let linked = Address::parse(&settings.server)
        .ok()
        .and_then(|address| address.room);
    let label = linked
        .as_ref()
        .map_or("Quick match".into(), |room| format!("Join room {room}"));
    let rooms = if options.json {
        Look::Disabled
    } else {
        Look::Plain
    };
    let mut route = None;
    for (rect, label, look, to) in [
        (
            play,
            label.as_str(),
            Look::Primary,
            Route::Online(Goal::Play(linked.clone())),
        ),
        (
            room,
            "Private room",
            rooms,
            Route::ChooseRoom { watch: false },
        ),
        (watch, "Spectate", rooms, Route::ChooseRoom { watch: true }),
        (easy, "Easy", Look::Plain, Route::Local(Some(Level::Easy))),
        (
            normal,
            "Normal",
            Look::Plain,
            Route::Local(Some(Level::Normal)),
        ),
        (hard, "Hard", Look::Plain, Route::Local(Some(Level::Hard))),
        (two, "Two players", Look::Plain, Route::Local(None)),
        (replays, "Replays", Look::Plain, Route::Replays),
    ] {
        if ui.button(rect, label, look) {
            route = Some(to);
        }
    }
    ui.field(name, "Name", &mut settings.name, NAME_CHARS);
    if server.is_some_and(|rect| ui.field(rect, "Server", &mut settings.server, LINK_CHARS)) {
        route = Some(Route::Online(Goal::Play(linked)));
    }
    route
}

/// The name in strokes. Its A is a shot that bounces, and its O the target.
fn logo(paint: &mut Painter, centre: Vec2, width: f32) {
    const C: &[[f32; 2]] = &[
        [0.8, 0.0],
        [0.24, 0.0],
        [0.0, 0.24],
        [0.0, 0.76],
        [0.24, 1.0],
        [0.8, 1.0],
    ];
    const A: &[[f32; 2]] = &[[1.1, 1.0], [1.58, 0.0], [2.06, 1.0]];
    const R: &[[f32; 2]] = &[
        [2.4, 1.0],
        [2.4, 0.0],
        [3.0, 0.0],
        [3.17, 0.17],
        [3.17, 0.38],
        [3.0, 0.55],
        [2.76, 0.55],
        [3.17, 1.0],
    ];
    const M: &[[f32; 2]] = &[
        [4.84, 1.0],
        [4.84, 0.0],
        [5.34, 0.68],
        [5.84, 0.0],
        [5.84, 1.0],
    ];
    let unit = width / 5.84;
    let (stroke, place) = (unit * 0.16, |point: [f32; 2]| {
        centre + (Vec2::from(point) - vec2(2.92, 0.5)) * unit
    });
    let target = place([4.0, 0.5]);
    let ring = Shape::disc(target, unit * 0.51).outline(stroke);
    paint.fill(ring.glow(unit * 0.5), ink::BLUE.light(0.45));
    for leg in A.windows(2) {
        paint.fill(
            Shape::line(place(leg[0]), place(leg[1]), stroke).glow(unit * 0.5),
            ink::RED.light(0.4),
        );
    }
    for (letter, ink) in [
        (C, ink::WHITE),
        (A, ink::RED),
        (R, ink::WHITE),
        (M, ink::WHITE),
    ] {
        paint.path(
            &letter.iter().copied().map(place).collect::<Vec<_>>(),
            stroke,
            ink,
        );
    }
    paint.fill(ring, ink::BLUE);
    paint.fill(Shape::disc(target, stroke * 0.8), ink::WHITE);
}
