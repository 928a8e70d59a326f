//! The arena as shapes.

use samerun_sdk::Shape;

use super::{Arena, HAZARD_RADIUS, HEIGHT, PLAYER_RADIUS, Point, Power, WIDTH};

pub(super) fn of(arena: &Arena) -> Vec<Shape> {
    let disc = |at: Point, radius, color| Shape::circle(at.x, at.y, radius, color);
    let mut shapes = vec![Shape::rect(0.0, 0.0, WIDTH, HEIGHT, "#111827")];
    shapes.extend(arena.trail.iter().map(|&at| disc(at, 2.0, "gray")));
    shapes.extend(arena.shards.iter().map(|&at| disc(at, 6.0, "gold")));
    shapes.extend(arena.power_up.iter().map(|item| {
        disc(item.position(), 8.0, if item.kind == Power::Shield { "cyan" } else { "violet" })
    }));
    shapes.extend(arena.hazards.iter().map(|it| disc(it.position(), HAZARD_RADIUS, "tomato")));
    let color = if arena.player.shield { "cyan" } else { "white" };
    shapes.push(disc(arena.player.position(), PLAYER_RADIUS, color));
    let status = format!("score {}, lives {}", arena.score, arena.lives);
    shapes.push(Shape::text(8.0, 8.0, 20.0, status, "white"));
    shapes
}
