//! How the bot steps out of the way.

use arrayvec::ArrayVec;

use super::{COMPASS, View};
use crate::Bullet;
use crate::math::{Wide, bits};

/// The most bullets that it looks at, however many are live.
pub(super) const WATCHED: usize = 48;

/// The most near ones that it weighs.
const THREATS: usize = 8;

/// How far ahead it looks, in ticks.
const FORESIGHT: i64 = 20;

/// `course` if it is safe, or else the safest way out that is most like it.
pub(super) fn safest(view: &View, course: Wide, bullets: impl Iterator<Item = Bullet>) -> Wide {
    let margin = bits(view.rules.ship_radius() + view.rules.bullet_radius()) * 5 / 4;
    let threats: ArrayVec<_, THREATS> = bullets
        .map(|bullet| (bullet.at.wide() - view.me, bullet.velocity.wide()))
        .filter(|&(offset, velocity)| {
            offset.extent() < margin + FORESIGHT * (velocity.extent() + view.speed)
                && offset.dot(velocity) < 0
        })
        .take(THREATS)
        .collect();
    let danger = |own: Wide| -> i64 {
        let urgency = |&(offset, velocity): &(Wide, Wide)| {
            let closing = velocity - own;
            let ticks = (-offset.dot(closing) / closing.dot(closing).max(1)).clamp(0, FORESIGHT);
            let miss = offset + closing.scaled(ticks, 1);
            if miss.dot(miss) < margin * margin {
                1 + FORESIGHT - ticks
            } else {
                0
            }
        };
        threats.iter().map(urgency).sum()
    };
    let wanted = course.with_length(view.speed);
    if danger(wanted) == 0 {
        return course;
    }
    COMPASS
        .into_iter()
        .map(|(x, y)| Wide::new(x, y).with_length(view.speed))
        .filter(|way| {
            view.obstacle(
                view.me,
                way.scaled(FORESIGHT / 4, 1),
                view.rules.ship_radius(),
            )
            .is_none()
        })
        .min_by_key(|&way| (danger(way), -way.dot(wanted)))
        .unwrap_or(course)
}
