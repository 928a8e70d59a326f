//! Line charts, laid out in percent of the plot with y growing downwards, as SVG has it.

use serde::Serialize;

use crate::event::{CoveragePoint, GrowthPoint};
use crate::grouped;

const MOST_POINTS: usize = 400;

#[derive(Serialize)]
pub struct Chart {
    title: &'static str,
    x_title: &'static str,
    /// The points of a polyline.
    line: String,
    start: (f64, f64),
    end: (f64, f64),
    last_value: String,
    x_marks: Vec<Mark>,
    y_marks: Vec<Mark>,
}

/// A labelled place on an axis.
#[derive(Serialize)]
pub struct Mark {
    percent: f64,
    label: String,
}

pub struct Axis {
    low: f64,
    high: f64,
    step: f64,
    /// Whether the three above are powers of ten.
    is_logarithmic: bool,
}

impl Axis {
    /// From `low` to `high` exactly, marked at round numbers no closer than `finest`.
    pub fn linear(low: f64, high: f64, finest: f64) -> Self {
        let high = high.max(low + finest);
        let rough = ((high - low) / 5.0).max(finest);
        let decade = 10f64.powf(rough.log10().floor());
        let mut steps = [1.0, 2.0, 5.0].into_iter().map(|multiple| multiple * decade);
        let step = steps.find(|step| *step >= rough).unwrap_or(10.0 * decade);
        Self { low, high, step, is_logarithmic: false }
    }

    fn counting(most: f64) -> Self {
        Self::linear(0.0, most, 1.0).widened()
    }

    fn logarithmic(least: f64, most: f64) -> Self {
        // One more decade below, so that the floor is left for zero.
        let decades = Self::linear(least.log10().ceil() - 1.0, most.log10().ceil(), 1.0);
        Self { is_logarithmic: true, ..decades.widened() }
    }

    fn widened(self) -> Self {
        let Self { low, high, step, .. } = self;
        Self { low: (low / step).floor() * step, high: (high / step).ceil() * step, ..self }
    }

    pub fn percent(&self, value: f64) -> f64 {
        self.place(if self.is_logarithmic { value.log10() } else { value })
    }

    fn place(&self, value: f64) -> f64 {
        let share = (value - self.low) / (self.high - self.low);
        if share.is_nan() { 0.0 } else { (share.clamp(0.0, 1.0) * 1e4).round() / 100.0 }
    }

    pub fn marks(&self) -> Vec<Mark> {
        let first = (self.low / self.step).ceil();
        let values = (0..10).map(|index| (first + f64::from(index)) * self.step);
        let label = |value: f64| match value {
            _ if !self.is_logarithmic => number(value),
            -2.0..=4.0 => number(10f64.powf(value)),
            _ => format!("1e{value}"),
        };
        let values = values.take_while(|value| *value <= self.high + self.step * 1e-9);
        values.map(|value| Mark { percent: self.place(value), label: label(value) }).collect()
    }
}

fn number(value: f64) -> String {
    match value {
        0.0 => "0".into(),
        0.001..1000.0 => ((value * 1e3).round() / 1e3).to_string(),
        1000.0..1e9 => grouped(value.round() as u64),
        _ => format!("{value:.1e}"),
    }
}

fn chart(
    [title, x_title]: [&'static str; 2],
    points: &[(f64, f64)],
    x: &Axis,
    y: &Axis,
) -> Option<Chart> {
    let (first, last) = (points.first()?, points.last()?);
    let place = |point: &(f64, f64)| (x.percent(point.0), 100.0 - y.percent(point.1));
    let shown = points.iter().step_by(points.len().div_ceil(MOST_POINTS)).chain([last]);
    Some(Chart {
        title,
        x_title,
        line: shown.map(place).map(|(x, y)| format!("{x:.2},{y:.2} ")).collect(),
        start: place(first),
        end: place(last),
        last_value: number(last.1),
        x_marks: x.marks(),
        y_marks: y.marks(),
    })
}

fn largest(values: impl Iterator<Item = f64>) -> f64 {
    values.filter(|value| value.is_finite()).fold(0.0, f64::max)
}

/// One chart for each measure that the search had.
pub fn coverage(points: &[CoveragePoint]) -> Vec<Chart> {
    let x = Axis::linear(0.0, largest(points.iter().map(|point| point.seconds)), 0.001);
    let of = |title, measure: fn(&CoveragePoint) -> u64| {
        let reached = points.iter().map(|point| (point.seconds, measure(point) as f64));
        // Nothing is measured until the guided search starts, which may be after a long shrinking.
        let before = [(0.0, 0.0), (points.first()?.seconds, 0.0)];
        let points: Vec<_> = before.into_iter().chain(reached).collect();
        let most = Some(largest(points.iter().map(|point| point.1))).filter(|most| *most > 0.0)?;
        chart([title, "seconds"], &points, &x, &Axis::counting(most))
    };
    let blocks = of("Blocks of code reached", |point| point.blocks);
    blocks.into_iter().chain(of("State features reached", |point| point.features)).collect()
}

/// The distance between the sides or, where no numbers differ, the count of fields that do.
pub fn divergence(points: &[GrowthPoint]) -> Option<Chart> {
    let [first, .., last] = points else { return None };
    let x = Axis::linear(first.tick.into(), last.tick.into(), 1.0);
    let series = |measure: fn(&GrowthPoint) -> f64| -> Vec<(f64, f64)> {
        points.iter().map(|point| (point.tick.into(), measure(point))).collect()
    };
    let distances = points.iter().map(|point| point.distance).filter(|d| d.is_normal() && *d > 0.0);
    match distances.clone().min_by(f64::total_cmp) {
        Some(least) => {
            let y = Axis::logarithmic(least, largest(distances));
            chart(
                ["Largest difference at each tick, log scale, ending at", "tick"],
                &series(|p| p.distance),
                &x,
                &y,
            )
        }
        None => {
            let y = Axis::counting(largest(points.iter().map(|point| point.fields as f64)));
            chart(
                ["Fields that differ at each tick, ending at", "tick"],
                &series(|p| p.fields as f64),
                &x,
                &y,
            )
        }
    }
}
