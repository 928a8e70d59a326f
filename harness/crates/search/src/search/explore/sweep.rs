//! A beam's way through its layers, from the lowest to the highest.

use std::collections::BTreeMap;

#[derive(Clone, Default)]
pub struct Sweep {
    /// The positions of each layer's elites.
    layers: BTreeMap<i64, Vec<u32>>,
    current: Option<i64>,
    /// The runs that the current layer has had, and that each gets.
    runs: u32,
    breadth: u32,
    pub is_done: bool,
}

impl Sweep {
    pub fn new(breadth: u32) -> Self {
        Self { breadth, ..Self::default() }
    }

    pub fn add(&mut self, layer: i64, elite: u32) {
        self.layers.entry(layer).or_default().push(elite);
    }

    pub fn next_layer(&self) -> Option<i64> {
        self.layers.range(self.current.map_or(i64::MIN, |own| own + 1)..).next().map(|own| *own.0)
    }

    /// The elites to take so many more runs from.
    pub fn elites_for(&mut self, runs: u32) -> &[u32] {
        if self.current.is_none() || self.runs >= self.breadth {
            let next = self.next_layer();
            self.is_done |= next.is_none() && self.current.is_some();
            if next.is_some() {
                (self.current, self.runs) = (next, 0);
            }
        }
        self.runs += runs;
        self.current.map_or(&[], |own| &self.layers[&own])
    }
}
