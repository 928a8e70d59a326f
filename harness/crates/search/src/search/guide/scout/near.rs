//! A camp in this process, which reads coverage.
//!
//! It returns to its base by a copy of the game's memory, or else by the game's own save, or else by
//! playing there again.

use super::counted::Counted;
use super::{Camp, Lookout, Looks, Spent};
use crate::case::{Case, Schema};
use crate::runtime::{Call, Chooser, Hook, IllegalMove, Instance, Refusal};

/// After so many saves have given their state back, the rest are taken on trust.
const SAVES_CHECKED: u32 = 2;
const COPIED_BYTES_PER_NANOSECOND: u64 = 24;

pub struct Near<'a, G> {
    game: G,
    schema: &'a Schema,
    base: Case,
    /// Empty where the memory cannot be copied.
    snapshot: Vec<u8>,
    /// The game's save at the base, if it has a `save` and `load` that seem to work.
    saved: Option<Vec<u8>>,
    trusts_saves: bool,
    sound_saves: u32,
    is_at_base: bool,
    base_state: (bool, Vec<u8>),
    spent: Spent,
}

impl<'a, G: Counted> Near<'a, G> {
    pub fn new(game: G, schema: &'a Schema, base: Case) -> Self {
        let spent = Spent { nanoseconds: G::START_COST, ticks: 0 };
        Self {
            game,
            schema,
            base,
            snapshot: Vec::new(),
            saved: None,
            trusts_saves: true,
            sound_saves: 0,
            is_at_base: false,
            base_state: (false, Vec::new()),
            spent,
        }
    }

    fn call(&mut self, hook: Hook, tick: u32) -> &mut impl Instance {
        let instance = self.game.instance();
        instance.enter(hook, tick);
        instance
    }

    /// Plays from tick `start`, calling `stepped` with each tick reached, until the game is over.
    fn play(
        &mut self,
        play: &Case,
        start: u32,
        mut stepped: impl FnMut(&mut Self, u32) -> Call<()>,
    ) -> Call<u32> {
        let (mut tick, mut stretches) = (start, play.stretches(self.schema, 0..play.ticks));
        let consults = self.schema.consults_game(play);
        while let Some((input, ticks)) = stretches.advance() {
            if !consults {
                self.call(Hook::Step, tick + 1).hold(input)?;
            }
            for _ in 0..ticks {
                if consults {
                    let (mut chooser, game) = (Chooser::new(self.schema), self.game.instance());
                    let chosen = chooser.choose(game, tick, input, IllegalMove::IsReplaced)?;
                    let Some(input) = chosen else { return Ok(tick) };
                    self.call(Hook::Step, tick + 1).hold(&input)?;
                }
                self.spent.ticks += 1;
                if !self.call(Hook::Step, tick + 1).step()? {
                    return Ok(tick);
                }
                tick += 1;
                stepped(self, tick)?;
            }
        }
        Ok(tick)
    }

    fn skip(&mut self, play: &Case, start: u32) -> Call<()> {
        let leapt = match self.schema.consults_game(play) {
            true => Err(Refusal::Absent),
            false => self.call(Hook::Step, start + 1).leap(play, 0, play.ticks),
        };
        match leapt {
            Err(Refusal::Absent) => self.play(play, start, |_, _| Ok(())).map(drop),
            played => played.map(|ticks| self.spent.ticks += u64::from(ticks)),
        }
    }

    fn return_to_base(&mut self) -> Call<()> {
        if std::mem::take(&mut self.is_at_base) {
            return Ok(());
        }
        // Memory cannot shrink, so a copy from before it grew is of no use.
        if let Some(memory) = self.game.snapshot().filter(|now| now.len() == self.snapshot.len()) {
            memory.copy_from_slice(&self.snapshot);
            self.spent.nanoseconds += memory.len() as u64 / COPIED_BYTES_PER_NANOSECOND;
            return Ok(());
        }
        let instance = self.game.instance();
        if let Some(saved) = &self.saved {
            self.spent.nanoseconds += saved.len() as u64 * G::STATE_BYTE_COST;
            instance.enter(Hook::Load, self.base.ticks);
            return instance.load(saved);
        }
        instance.enter(Hook::Init, 0);
        instance.init(&self.base.setup)?;
        let base = self.base.clone();
        self.skip(&base, 0)?;
        self.take_snapshot();
        Ok(())
    }

    fn take_snapshot(&mut self) {
        self.game.snapshot().unwrap_or_default()[..].clone_into(&mut self.snapshot);
        self.spent.nanoseconds += self.snapshot.len() as u64 / COPIED_BYTES_PER_NANOSECOND;
    }

    /// Makes the current state the base's.
    fn settle(&mut self) -> Call<()> {
        let tick = self.base.ticks;
        self.base_state =
            self.call(Hook::State, tick).state().map(|(over, state)| (over, state.to_vec()))?;
        (self.saved, self.is_at_base) = (None, true);
        self.take_snapshot();
        if !self.snapshot.is_empty() {
            return Ok(());
        } else if self.sound_saves >= SAVES_CHECKED {
            self.saved = self.call(Hook::Save, tick).save().ok();
        } else if self.trusts_saves {
            self.saved = self.call(Hook::Save, tick).save().ok();
            self.is_at_base = false;
            let expected = self.base_state.1.clone();
            let is_restored = self.saved.is_some()
                && self.return_to_base().is_ok()
                && self.call(Hook::State, tick).state().is_ok_and(|(_, state)| state == expected);
            (self.trusts_saves, self.is_at_base) =
                (is_restored, is_restored || self.saved.is_none());
            self.sound_saves += u32::from(is_restored);
            self.saved.take_if(|_| !is_restored);
        }
        Ok(())
    }

    fn look(&mut self, tick: u32, lookout: &mut Lookout<'_>) -> Call<()> {
        let in_one_tick = lookout.last_seen.0 + 1 == tick;
        self.game.with_counters(|counters| lookout.counters(counters, tick, in_one_tick));
        let (over, state) = self.call(Hook::State, tick).state()?;
        let bytes = state.len() as u64;
        lookout.state(state, tick, over);
        self.spent.nanoseconds += 400 + bytes * G::STATE_BYTE_COST;
        // Reading the state runs code too, which says nothing about the play.
        self.game.with_counters(|counters| counters.fill(0));
        Ok(())
    }
}

impl<G: Counted> Camp for Near<'_, G> {
    fn pitch(&mut self, case: Case, lookout: &mut Lookout<'_>) -> Call<()> {
        (self.base, self.saved, self.is_at_base) = (case, None, false);
        self.snapshot.clear();
        self.return_to_base()?;
        if self.base.ticks == 0 {
            self.game.with_counters(|counters| lookout.counters(counters, 0, false));
        }
        self.settle()
    }

    fn advance(&mut self, play: &Case) -> Call<()> {
        self.return_to_base()?;
        self.skip(play, self.base.ticks)?;
        self.base = std::mem::replace(&mut self.base, play.cut(0)).followed_by(play, self.schema);
        self.settle()
    }

    fn roam(&mut self, play: &Case, looks: Looks, lookout: &mut Lookout<'_>) -> Call<()> {
        self.return_to_base()?;
        let start = self.base.ticks;
        lookout.resume(&self.base_state.1, start, self.base_state.0);
        self.game.with_counters(|counters| counters.fill(0));
        let end = self.play(play, start, |camp, tick| {
            if looks.includes(tick - start) { camp.look(tick, lookout) } else { Ok(()) }
        })?;
        if lookout.last_seen.0 < end { self.look(end, lookout) } else { Ok(()) }
    }

    fn ticks_to_return(&self) -> u32 {
        if self.saved.is_none() && self.snapshot.is_empty() { self.base.ticks } else { 0 }
    }

    fn spent(&self) -> Spent {
        let nanoseconds =
            self.spent.nanoseconds + self.spent.ticks * G::TICK_COST + self.game.work_nanoseconds();
        Spent { nanoseconds, ..self.spent }
    }
}
