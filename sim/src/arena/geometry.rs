//! Points, and the table of directions that stands in for trigonometry.

use serde::{Deserialize, Serialize};

pub const DIRECTIONS: u8 = 64;

#[allow(clippy::approx_constant, reason = "the rules give these literals")]
const QUARTER_COSINES: [f64; 17] = [
    1.0,
    0.9951847266721969,
    0.9807852804032304,
    0.9569403357322088,
    0.9238795325112867,
    0.881921264348355,
    0.8314696123025452,
    0.773010453362737,
    0.7071067811865476,
    0.6343932841636455,
    0.5555702330196023,
    0.4713967368259978,
    0.38268343236508984,
    0.29028467725446233,
    0.19509032201612833,
    0.09801714032956077,
    0.0,
];

/// A position or an offset.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Point {
    pub x: f64,
    pub y: f64,
}

impl Point {
    /// The unit vector of one of the 64 directions.
    pub fn direction(index: u8) -> Self {
        let step = usize::from(index % 16);
        let first = Self { x: QUARTER_COSINES[step], y: QUARTER_COSINES[16 - step] };
        (0..index / 16).fold(first, |unit, _| Self { x: 0.0 - unit.y, y: unit.x })
    }

    pub fn scaled(self, factor: f64) -> Self {
        Self { x: self.x * factor, y: self.y * factor }
    }

    pub fn offset_to(self, other: Self) -> Self {
        Self { x: other.x - self.x, y: other.y - self.y }
    }

    pub fn length(self) -> f64 {
        self.length_squared().sqrt()
    }

    pub(super) fn is_within(self, radius: f64, other: Self) -> bool {
        self.offset_to(other).length_squared() < radius * radius
    }

    /// The offset of the given length that leads towards `other`.
    pub(super) fn stride_to(self, other: Self, length: f64) -> Self {
        let offset = self.offset_to(other);
        let distance = offset.length();
        Self { x: offset.x / distance * length, y: offset.y / distance * length }
    }

    fn length_squared(self) -> f64 {
        self.x * self.x + self.y * self.y
    }
}

/// Keeps a coordinate `margin` inside `0..extent`, and tells whether it had to be moved.
pub(super) fn confine(coordinate: &mut f64, margin: f64, extent: f64) -> bool {
    let free = *coordinate;
    *coordinate = free.clamp(margin, extent - margin);
    *coordinate != free
}
