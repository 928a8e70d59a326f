//! One fresh QuickJS context with a game in it, called through `js/guest.js`.

use std::ffi::CStr;

use serde_json::Value as Json;

use super::context::{Context, Kept, Threw, Type, Value};
use super::encode::{Encoder, Problem};
use crate::build::Bundle;
use crate::case::{Field, FieldValue, Schema};
use crate::drive::state_too_large;
use crate::javascript::{Thrown, carried, opaque_message};
use crate::project::Limits;
use crate::session::{Explorable, Reported};
use crate::state::Rules;
use crate::{Call, Hook, How, Instance, Refusal};

/// The first byte of a save says which of the two types the game gave.
const SAVED_TEXT: u8 = 0;
const SAVED_BYTES: u8 = 1;

pub struct QuickJsInstance<'a> {
    engine: LoadedBundle<'a>,
    guest: GuestFunctions,
    encoder: Encoder,
    rules: &'a Rules,
    schema: &'a Schema,
    tick: u32,
    reported: Reported,
}

struct LoadedBundle<'a> {
    context: Context,
    bundle: &'a Bundle,
    limits: Limits,
    wake: Option<Kept>,
}

/// The functions of a `GuestFunctions` in `js/samerun.d.ts`.
struct GuestFunctions {
    init: Kept,
    hold: Kept,
    step: Kept,
    settle: Option<Kept>,
    over: Kept,
    state: Kept,
    save: Option<Kept>,
    load: Option<Kept>,
    render: Option<Kept>,
    invariant: Option<Kept>,
    draw: Option<Kept>,
    moves: Kept,
    bot: Option<Kept>,
    checksum: Option<Kept>,
    restore: Option<Kept>,
    record: Option<Kept>,
    import: Option<Kept>,
    keep: Kept,
    return_to: Kept,
}

impl LoadedBundle<'_> {
    /// Runs calls into the game, and says what an exception in them means.
    #[inline]
    fn guard<'c, T>(&'c self, calls: impl FnOnce(&'c Context) -> Result<T, Threw>) -> Call<T> {
        calls(&self.context).map_err(|Threw| self.refusal())
    }

    fn awaited<'c>(
        &'c self,
        start: impl FnOnce(&'c Context) -> Result<Value<'c>, Threw>,
    ) -> Call<Value<'c>> {
        let settled = self.guard(|context| {
            let promise = start(context)?;
            loop {
                let settled = context.settle(&promise)?;
                if settled.is_some() || !self.wake()? {
                    return Ok(settled);
                }
            }
        })?;
        settled.ok_or_else(|| {
            Refusal::failed(How::Hang, "a promise is awaited that nothing will settle")
        })
    }

    /// Tells `js/tasks.js` that no job is left, and says whether it was waiting for that.
    fn wake(&self) -> Result<bool, Threw> {
        let Some(wake) = self.wake else { return Ok(false) };
        Ok(matches!(self.context.call(wake, [])?.kind(), Type::Bool(true)))
    }

    #[cold]
    fn refusal(&self) -> Refusal {
        let (context, ran_out_of_work) = (&self.context, self.context.is_out_of_work());
        let error = context.catch();
        // With no memory left, QuickJS cannot even make the error that says so.
        let is_full =
            context.memory_used() > self.limits.memory_bytes - self.limits.memory_bytes / 64;
        context.allow_work(Limits::default().work);
        context.set_memory_limit(usize::MAX >> 1);
        let described = self
            .call_prelude(c"describe", [&error])
            .and_then(|json| serde_json::from_value::<Thrown>(json).ok());
        context.set_memory_limit(self.limits.memory_bytes as usize);
        match described.map(|thrown| thrown.into_refusal(self.bundle)) {
            Some(Refusal::Failed { place, .. }) if ran_out_of_work => {
                Refusal::out_of_work().at(place)
            }
            Some(Refusal::Failed { how: How::Memory, place, .. }) => {
                Refusal::out_of_memory(self.limits).at(place)
            }
            None if ran_out_of_work => Refusal::out_of_work(),
            _ if is_full => Refusal::out_of_memory(self.limits),
            Some(refusal) => refusal,
            None => Refusal::failed(How::Crash, "an exception that cannot be printed"),
        }
    }

    /// Calls a function of `__samerun`, and gives its result as JSON.
    fn call_prelude<const N: usize>(
        &self,
        name: &CStr,
        arguments: [&Value<'_>; N],
    ) -> Option<Json> {
        let context = &self.context;
        let function = |name| context.keep(context.global(c"__samerun")?.get(name)?);
        let text = || {
            context
                .call(function(c"stringify")?, [&context.call(function(name)?, arguments)?])?
                .string()
        };
        serde_json::from_str(&text().ok()?).ok()
    }
}

impl<'a> QuickJsInstance<'a> {
    pub fn new(
        preludes: &[&[u8]],
        game: &[u8],
        settings: &str,
        bundle: &'a Bundle,
        schema: &'a Schema,
        rules: &'a Rules,
        limits: Limits,
    ) -> Call<Self> {
        let mut engine = LoadedBundle {
            wake: None,
            context: Context::new(limits.memory_bytes as usize).map_err(Refusal::Unfit)?,
            bundle,
            limits,
        };
        // Loading is no call into the game, so a lowered limit does not apply to it.
        engine.context.allow_work(limits.work.max(Limits::default().work));
        engine.wake = engine.guard(|context| {
            preludes.iter().try_for_each(|prelude| context.evaluate(prelude).map(drop))?;
            function_of(context, &context.global(c"__samerun")?, c"wake")
        })?;
        let opened = engine.awaited(|context| {
            let open = context.keep(context.global(c"__samerun")?.get(c"open")?)?;
            context.call(open, [&context.evaluate(game)?, &context.json(settings)?])
        })?;
        let (guest, encoder) = engine.guard(|context| {
            let required = |name| context.keep(opened.get(name)?);
            let optional = |name| function_of(context, &opened, name);
            let guest = GuestFunctions {
                init: required(c"init")?,
                hold: required(c"hold")?,
                step: required(c"step")?,
                settle: optional(c"settle")?,
                over: required(c"over")?,
                state: required(c"state")?,
                save: optional(c"save")?,
                load: optional(c"load")?,
                render: optional(c"render")?,
                invariant: optional(c"invariant")?,
                draw: optional(c"draw")?,
                moves: required(c"moves")?,
                bot: optional(c"bot")?,
                keep: required(c"keep")?,
                return_to: required(c"returnTo")?,
                checksum: optional(c"checksum")?,
                restore: optional(c"restore")?,
                record: optional(c"record")?,
                import: optional(c"import")?,
            };
            Ok((guest, Encoder::new(context)?))
        })?;
        drop(opened);
        Ok(Self { engine, guest, encoder, rules, schema, tick: 0, reported: Reported::default() })
    }

    /// What the probes recorded.
    pub fn probed(&self) -> Option<Json> {
        self.engine.context.allow_work(Limits::default().work);
        self.engine.call_prelude(c"probed", [])
    }

    fn copy(&self, function: Kept, slot: u32) -> Call<()> {
        let done =
            self.engine.guard(|context| context.call(function, [&context.number(slot.into())]))?;
        if matches!(done.kind(), Type::Bool(true)) { Ok(()) } else { Err(Refusal::Absent) }
    }

    /// Lends the counters of a bundle that is instrumented for coverage.
    pub fn with_counters(&self, read: impl FnOnce(&mut [u8])) {
        let counters =
            self.engine.context.global(c"__samerun").and_then(|samerun| samerun.get(c"counters"));
        if counters.and_then(|counters| counters.with_bytes(read)).is_err() {
            self.engine.context.catch();
        }
    }

    #[inline]
    fn ask(&self, function: Kept) -> Call<Value<'_>> {
        self.engine.guard(|context| context.call(function, [&context.number(self.tick.into())]))
    }

    /// Gives the game's promise jobs and timers their turn.
    #[inline]
    fn settle(&self) -> Call<()> {
        let Some(settle) = self.guest.settle else { return Ok(()) };
        self.engine
            .awaited(|context| context.call(settle, [&context.number(self.tick.into())]))
            .map(drop)
    }

    /// Calls `load` or `restore`.
    fn give_save(&self, function: Option<Kept>, saved: &[u8]) -> Call<()> {
        let function = function.ok_or(Refusal::Absent)?;
        let given = self.engine.awaited(|context| {
            let saved = match saved {
                [SAVED_TEXT, text @ ..] => context.text(text)?,
                _ => context.bytes(saved.get(1..).unwrap_or_default())?,
            };
            context.call(function, [&context.number(self.tick.into()), &saved])
        });
        given.map(drop)
    }

    /// Calls a function with some numbers, and encodes its result.
    fn encode<const N: usize>(
        &mut self,
        function: Kept,
        numbers: [u32; N],
        masked: bool,
    ) -> Call<&[u8]> {
        self.encode_result(masked, |context| {
            context.call(function, numbers.map(|number| context.number(number.into())).each_ref())
        })
    }

    fn encode_result(
        &mut self,
        masked: bool,
        call: impl for<'c> FnOnce(&'c Context) -> Result<Value<'c>, Threw>,
    ) -> Call<&[u8]> {
        let Self { engine, encoder, .. } = self;
        let value = engine.guard(call)?;
        match encoder.encode(&engine.context, &value, masked.then_some(&self.rules.mask)) {
            Ok(()) => Ok(&encoder.out),
            Err(Problem::Threw) => Err(engine.refusal()),
            Err(Problem::TooLarge) => Err(Refusal::Unfit(state_too_large())),
            Err(Problem::Opaque(what, steps)) => Err(Refusal::Unfit(format!(
                "{}: {}",
                engine.bundle.entry,
                opaque_message(&what, steps)
            ))),
        }
    }
}

fn function_of(context: &Context, holder: &Value<'_>, name: &CStr) -> Result<Option<Kept>, Threw> {
    let function = holder.get(name)?;
    matches!(function.kind(), Type::Object).then(|| context.keep(function)).transpose()
}

/// The guest gives null where the game is over.
fn unless_over(encoded: &[u8]) -> (bool, &[u8]) {
    (encoded == [samerun_sdk::encoding::tag::NULL], encoded)
}

fn values<'c>(
    context: &'c Context,
    fields: &[Field],
    values: &[FieldValue],
) -> Result<Value<'c>, Threw> {
    context.array(fields.iter().cycle().zip(values).map(|(field, value)| match value {
        FieldValue::Bool(flag) if field.domain.is_scalar() => Ok(context.boolean(*flag)),
        FieldValue::Int(number) if field.domain.is_scalar() => Ok(context.number(*number as f64)),
        FieldValue::Float(number) if field.domain.is_scalar() => Ok(context.number(*number)),
        _ => context.text(carried(field, value).as_str().unwrap_or_default().as_bytes()),
    }))
}

impl Instance for QuickJsInstance<'_> {
    #[inline]
    fn enter(&mut self, _hook: Hook, tick: u32) {
        self.tick = tick;
        self.engine.context.allow_work(self.engine.limits.work);
    }

    fn init(&mut self, setup: &[FieldValue]) -> Call<()> {
        let start = |context| {
            Context::call(
                context,
                self.guest.init,
                [&Context::number(context, 0.0), &values(context, &self.schema.setup, setup)?],
            )
        };
        self.engine.awaited(start).map(drop)
    }

    fn hold(&mut self, input: &[FieldValue]) -> Call<()> {
        self.engine
            .guard(|context| {
                context.call(self.guest.hold, [&values(context, &self.schema.input, input)?])
            })
            .map(drop)
    }

    fn step(&mut self) -> Call<bool> {
        let has_stepped = matches!(self.ask(self.guest.step)?.kind(), Type::Bool(true));
        if has_stepped {
            self.settle()?;
        }
        Ok(has_stepped)
    }

    fn state(&mut self) -> Call<(bool, &[u8])> {
        let over = matches!(self.ask(self.guest.over)?.kind(), Type::Bool(true));
        Ok((over, self.encode(self.guest.state, [self.tick], true)?))
    }

    fn save(&mut self) -> Call<Vec<u8>> {
        let saved = self.ask(self.guest.save.ok_or(Refusal::Absent)?)?;
        self.engine.guard(|_| match saved.kind() {
            Type::Text => saved.with_text(|text| [&[SAVED_TEXT], text].concat()),
            _ if saved.length()? == 0 => Ok(vec![SAVED_BYTES]),
            _ => saved.with_bytes(|bytes| [&[SAVED_BYTES], &*bytes].concat()),
        })
    }

    fn load(&mut self, saved: &[u8]) -> Call<()> {
        self.give_save(self.guest.load, saved)
    }

    fn snapshot(&mut self) -> Call<()> {
        Err(Refusal::Absent)
    }

    fn restore(&mut self, saved: Option<&[u8]>) -> Call<()> {
        self.give_save(self.guest.restore, saved.ok_or(Refusal::Absent)?)
    }

    fn checksum(&mut self) -> Call<&[u8]> {
        self.encode(self.guest.checksum.ok_or(Refusal::Absent)?, [self.tick], false)
    }

    fn record(&mut self) -> Call<Vec<u8>> {
        let recording = self.ask(self.guest.record.ok_or(Refusal::Absent)?)?;
        self.engine.guard(|_| match recording.length()? {
            0 => Ok(Vec::new()),
            _ => recording.with_bytes(|bytes| bytes.to_vec()),
        })
    }

    fn import(&mut self, raw: &[u8]) -> Call<&[u8]> {
        let import = self.guest.import.ok_or(Refusal::Absent)?;
        self.encode_result(false, |context| context.call(import, [&context.bytes(raw)?]))
    }

    fn render(&mut self) -> Call<()> {
        self.ask(self.guest.render.ok_or(Refusal::Absent)?)?;
        self.settle()
    }

    fn invariant(&mut self) -> Call<()> {
        self.ask(self.guest.invariant.ok_or(Refusal::Absent)?).map(drop)
    }

    fn draw(&mut self) -> Call<&[u8]> {
        self.encode(self.guest.draw.ok_or(Refusal::Absent)?, [self.tick], false)
    }

    fn moves(&mut self, player: u16) -> Call<(bool, &[u8])> {
        self.encode(self.guest.moves, [self.tick, player.into()], false).map(unless_over)
    }

    fn bot(&mut self, player: u16, seed: u32) -> Call<(bool, &[u8])> {
        let bot = self.guest.bot.ok_or(Refusal::Absent)?;
        self.encode(bot, [self.tick, player.into(), seed], false).map(unless_over)
    }

    fn keep(&mut self, slot: u32) -> Call<()> {
        self.copy(self.guest.keep, slot)
    }

    fn return_to(&mut self, slot: u32) -> Call<()> {
        self.copy(self.guest.return_to, slot)
    }

    fn add_new_code(&mut self, out: &mut Vec<u8>) {
        let mut reported = std::mem::take(&mut self.reported);
        self.with_counters(|counters| reported.add_new(counters, out));
        self.reported = reported;
    }
}

impl Explorable for QuickJsInstance<'_> {
    fn slots(&mut self) -> u32 {
        crate::javascript::SNAPSHOT_SLOTS
    }

    fn work(&self) -> u64 {
        self.engine.context.work_done() * 3
    }
}
