//! Where things lie, on a phone held either way and on a desktop.

use carom_net::Name;
use carom_sim::{Level, Rules};
use macroquad::math::{Rect, Vec2, vec2};

use super::player::{PHONE, Player, SIDEWAYS};
use crate::game::Local;
use crate::input::Share;
use crate::model::Route;
use crate::paint::inset;
use crate::screens::parts::live::{LiveMatch, Scene};
use crate::screens::parts::result::Offer;
use crate::ui::{Hints, Look};

const DESKTOP: Vec2 = vec2(1024.0, 720.0);

/// Every widget is whole on the screen, and clear of the others and of the toast.
#[track_caller]
fn check(player: &Player) {
    let ui = &player.app.cx.ui;
    let screen = ui.paint.viewport.rect();
    let mut taken = Vec::from_iter(ui.toast_place().map(|place| ("the toast", place)));
    for widget in &ui.outline.widgets {
        let ([x, y, w, h], label) = (widget.rect, widget.label.as_str());
        let rect = Rect::new(x * screen.w, y * screen.h, w * screen.w, h * screen.h);
        let rect = inset(rect, 0.5);
        assert_eq!(screen.combine_with(rect), screen, "{label} in {screen:?}");
        let over = taken.iter().find(|(_, other)| other.overlaps(&rect));
        assert_eq!(over, None, "{label} in {screen:?}");
        taken.push((label, rect));
    }
}

#[test]
fn no_control_is_cut_off_or_covered() {
    for size in [PHONE, SIDEWAYS, DESKTOP] {
        let mut player = Player::alone(Some(Route::Offline(Some(Level::Easy))), size);
        player.wait(11.0);
        for label in [
            "Save replay",
            "Watch replay",
            "Save replay",
            "Close",
            "Menu",
            "Replays",
            "Back",
            "Arena",
            "Back",
            "Join a game",
            "Quick match",
        ] {
            player.tap(label);
            let has_toast = ["Save replay", "Quick match"].contains(&label);
            assert_eq!(player.app.cx.ui.toast_place().is_some(), has_toast);
            check(&player);
        }
    }
}

/// Where two players' ships are drawn, in pixels, when they start 18 apart in an arena of 20 by 15.
fn ships_in_a_wide_arena(size: Vec2) -> [Vec2; 2] {
    let text = "arena = { size = [20, 15], walls = [] }\nship.spawn = [-9, 0]";
    let (rules, names) = (Rules::from_toml(text).unwrap(), ["a", "b"].map(Name::lossy));
    let game = Local::new(&rules, names, [None, None], Local::COUNTDOWN);
    let scene = Scene {
        view: game.view(),
        status: game.status(),
        hints: Hints::MENU,
        sign: "",
        offer: Offer {
            label: "",
            look: Look::Plain,
            note: "",
        },
        leave: "",
    };
    let (mut player, mut live) = (
        Player::alone(None, size),
        LiveMatch::new(&[Share::Red, Share::Blue]),
    );
    let ui = &mut player.app.cx.ui;
    live.frame(ui, &scene);
    live.stage
        .on_screen
        .map(|at| at * ui.paint.viewport.pixels_per_point)
}

#[test]
fn a_wide_arena_fills_most_of_a_desktop_window() {
    let [red, blue] = ships_in_a_wide_arena(DESKTOP);
    let width = red.distance(blue) / 18.0 * 20.0;
    assert!(width > 0.75 * DESKTOP.x, "{width} pixels");
}

#[test]
fn two_players_on_one_phone_both_see_their_ships_in_a_large_arena() {
    let screen = Rect::new(0.0, 0.0, PHONE.x, PHONE.y);
    assert_eq!(
        ships_in_a_wide_arena(PHONE).map(|at| screen.contains(at)),
        [true; 2]
    );
}
