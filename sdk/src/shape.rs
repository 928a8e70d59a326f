//! What the `draw` hook returns.

use serde::{Deserialize, Serialize};

/// One shape of a picture, in the game's own units, with y growing downwards.
///
/// Later shapes cover earlier ones, and the picture is scaled to fit them all. A colour is any CSS
/// colour.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
#[allow(missing_docs)]
#[non_exhaustive]
pub enum Shape {
    /// A filled rectangle, by its top left corner.
    Rect { x: f64, y: f64, w: f64, h: f64, color: String },
    /// A filled circle, by its centre.
    Circle { x: f64, y: f64, r: f64, color: String },
    /// A thin line.
    Line { x: f64, y: f64, x2: f64, y2: f64, color: String },
    /// A line of text that is `size` high, by its top left corner.
    Text { x: f64, y: f64, size: f64, text: String, color: String },
}

impl Shape {
    /// A [`Shape::Rect`].
    pub fn rect(x: f64, y: f64, w: f64, h: f64, color: &str) -> Self {
        Self::Rect { x, y, w, h, color: color.into() }
    }

    /// A [`Shape::Circle`].
    pub fn circle(x: f64, y: f64, r: f64, color: &str) -> Self {
        Self::Circle { x, y, r, color: color.into() }
    }

    /// A [`Shape::Line`].
    pub fn line(x: f64, y: f64, x2: f64, y2: f64, color: &str) -> Self {
        Self::Line { x, y, x2, y2, color: color.into() }
    }

    /// A [`Shape::Text`].
    pub fn text(x: f64, y: f64, size: f64, text: impl Into<String>, color: &str) -> Self {
        Self::Text { x, y, size, text: text.into(), color: color.into() }
    }
}
