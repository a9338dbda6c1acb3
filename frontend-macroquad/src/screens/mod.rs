//! The screens. None knows of another: each names the [`Route`] that it leads to.

mod arenas;
mod invite;
mod join;
mod offline;
mod online;
pub mod parts;
mod problem;
mod replays;
mod room;
mod screen;
mod title;
mod viewer;

use crate::context::Context;
use crate::model::Route;
pub use screen::{Go, Screen};
pub use title::Title;

pub fn open(route: Route, cx: &mut Context) -> Box<dyn Screen> {
    match route {
        Route::Arenas => Box::new(arenas::Arenas::default()),
        Route::Join => Box::new(join::Join::new(cx)),
        Route::Room { address, watch } => Box::new(room::ChooseRoom::new(address, watch)),
        Route::Offline(level) => Box::new(offline::Offline::new(level, cx)),
        Route::Online(visit) => match cx.go_online(visit.clone()) {
            Ok(()) => Box::new(online::Online::new(visit)),
            Err(error) => open(Route::problem("No server", &error), cx),
        },
        Route::Host => match cx.start_hosting() {
            Ok(visit) => open(Route::Online(visit), cx),
            Err(error) => open(Route::problem("Cannot host", &error), cx),
        },
        Route::Invite => Box::new(invite::Invite::default()),
        Route::Replays => Box::new(replays::Replays::new(cx)),
        Route::Viewer(recording) => Box::new(viewer::Viewer::new(*recording)),
        Route::Problem(problem) => Box::new(problem),
    }
}
