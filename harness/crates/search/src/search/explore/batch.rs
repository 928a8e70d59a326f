//! Writes many short runs as one request, each returning to its start by a snapshot or else by replay.

use std::borrow::Cow;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::trail::Spot;
use crate::case::{Case, Change, Schema};
use crate::runtime::{Operation, Request};

/// On a long way back, a snapshot is also left this many stretches before its end, for its neighbours.
const SHARED_STRETCHES: usize = 4;

/// The spots that a session has snapshots of. The oldest gives way.
pub struct Snapshots {
    /// A spot that is held here keeps its address its own.
    slots: Vec<Spot>,
    by_trail: FxHashMap<usize, Vec<u32>>,
    room: u32,
    next: u32,
}

fn address(spot: &Spot) -> usize {
    Arc::as_ptr(&spot.trail) as usize
}

impl Snapshots {
    pub fn new(room: u32) -> Self {
        Self { slots: Vec::new(), by_trail: FxHashMap::default(), room, next: 0 }
    }

    pub fn has_room(&self) -> bool {
        self.room > 0
    }

    /// The latest one on a spot's own stretch that is not past it.
    fn before(&self, spot: &Spot) -> Option<(u32, u32)> {
        let kept = self
            .by_trail
            .get(&address(spot))?
            .iter()
            .map(|slot| (self.slots[*slot as usize].tick, *slot));
        kept.filter(|(tick, _)| *tick <= spot.tick).max()
    }

    fn add(&mut self, spot: &Spot) -> u32 {
        let slot = self.next;
        self.next = (slot + 1) % self.room;
        match self.slots.get_mut(slot as usize) {
            None => self.slots.push(spot.clone()),
            Some(old) => {
                let old = address(&std::mem::replace(old, spot.clone()));
                let others = self.by_trail.entry(old).or_default();
                others.retain(|own| *own != slot);
                if others.is_empty() {
                    self.by_trail.remove(&old);
                }
            }
        }
        self.by_trail.entry(address(spot)).or_default().push(slot);
        slot
    }
}

pub struct Batch<'a> {
    pub request: Request<'a>,
    pub schema: &'a Schema,
    /// The ticks that it plays only to get back.
    pub replayed: u64,
}

impl Batch<'_> {
    fn add_case(&mut self, case: Case) -> usize {
        self.request.cases.push(Cow::Owned(case));
        self.request.cases.len() - 1
    }

    fn add_play(&mut self, play: &Case, start: u32, ticks: u32) -> usize {
        let changes = &play.tape[..play.changes_before(ticks)];
        let tape =
            changes.iter().map(|change| Change { tick: start + change.tick, ..change.clone() });
        self.add_case(Case { setup: Vec::new(), ticks: start + ticks, tape: tape.collect() })
    }

    pub fn go_to(&mut self, spot: &Spot, snapshots: &mut Snapshots) {
        let (mut way, mut kept) = (Vec::new(), None);
        for stretch in spot.way_back() {
            kept = snapshots.before(stretch);
            way.extend(kept.is_none_or(|(tick, _)| tick < stretch.tick).then_some(stretch));
            if kept.is_some() {
                break;
            }
        }
        self.replayed += u64::from(spot.tick - kept.map_or(0, |(tick, _)| tick));
        match kept {
            Some((tick, slot)) => self.request.operations.push(Operation::Return { slot, tick }),
            None => {
                // The far part of the way is one case, which costs less than its many stretches.
                let is_far = |near: &usize| *near < way.len() - 1 || !snapshots.has_room();
                let near =
                    Some(if snapshots.has_room() { SHARED_STRETCHES } else { 0 }).filter(is_far);
                let far = way[near.unwrap_or(way.len() - 1)];
                way.truncate(near.unwrap_or(way.len() - 1));
                let case = self.add_case(far.case(self.schema));
                self.request.operations.push(Operation::Init { case });
                self.skip(case, far, true, snapshots);
            }
        }
        for (left, stretch) in way.iter().enumerate().rev() {
            let start = stretch.trail.start();
            let case = self.add_play(&stretch.trail.play, start, stretch.tick - start);
            self.skip(case, stretch, left % SHARED_STRETCHES == 0, snapshots);
        }
    }

    fn skip(&mut self, case: usize, to: &Spot, keeps: bool, snapshots: &mut Snapshots) {
        let operations = &mut self.request.operations;
        operations.push(Operation::Play { case, until: to.tick, watched: false, renders: 0 });
        operations.extend(
            (keeps && snapshots.has_room()).then(|| Operation::Keep { slot: snapshots.add(to) }),
        );
    }

    /// Plays on from the current tick, and reports states. With no ticks to play, it reports the current one.
    pub fn roam(&mut self, play: &Case, start: u32, stride: u32) {
        let case = self.add_play(play, start, play.ticks);
        self.request.operations.push(Operation::Roam { case, until: start + play.ticks, stride });
    }
}
