//! Where the bot shoots.

use super::{Dice, Skill, View, length};
use crate::math::{Wide, bits};

/// The furthest ahead that it leads a moving rival, in ticks.
const LEAD: i64 = 30;

/// The direction of a shot worth taking, if it finds one.
pub(super) fn choose(view: &View, skill: Skill, dice: &mut Dice) -> Option<Wide> {
    let line = view.rival - view.me;
    if !view.has_clear_shot(view.me) {
        let reach = length(line).min(1 << 26);
        return (0..skill.bank_shots * u32::from(view.rules.bounces() > 0))
            .map(|_| dice.point(Wide::new(reach, reach)).with_length(2 * reach))
            .find(|&shot| banks_home(view, shot));
    }
    // The rival may turn at any moment, so it spreads its shots over the lead.
    let flight = (length(line) / bits(view.rules.bullet_speed())).min(LEAD);
    let lead = line + view.rival_velocity.scaled(dice.below(flight + 1), 1);
    Some(lead + Wide::new(-lead.y, lead.x).scaled(dice.within(skill.scatter), 100))
}

/// Whether `shot` passes near the rival after one bounce.
fn banks_home(view: &View, shot: Wide) -> bool {
    let Some(contact) = view.obstacle(view.me, shot, view.rules.bullet_radius()) else {
        return false;
    };
    let (at, normal) = (contact.at.wide(), contact.normal().wide());
    if normal == Wide::ZERO {
        return false;
    }
    let inward = shot.along(normal);
    let (rebound, wanted) = (shot - inward - inward, view.rival - at);
    rebound.dot(wanted) > 4 * rebound.cross(wanted).abs() && view.has_clear_shot(at)
}
