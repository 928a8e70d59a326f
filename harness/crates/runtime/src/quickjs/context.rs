//! A QuickJS context with counted work, and owned values in it.
//!
//! States are read through the C API, since rquickjs's safe values cost more than a tick does. This
//! file holds every such call, and the rest of the runtime is safe code on top of it.

use std::cell::Cell;
use std::ffi::{CStr, CString};
use std::marker::PhantomData;
use std::rc::Rc;

use rquickjs::qjs;

use crate::interrupt;

/// QuickJS calls its interrupt handler after this many jumps and calls.
const POLLS_PER_INTERRUPT: u64 = 10_000;
/// About what a wasm build spends in instructions where its JavaScript twin jumps or calls once.
const WORK_PER_POLL: u64 = 20;
/// Threads that run games have several times this much, and above 16 MiB the check turns off.
const STACK_BYTES: usize = 4 << 20;

pub struct Context {
    raw: *mut qjs::JSContext,
    work: Rc<Work>,
    _context: rquickjs::Context,
    runtime: rquickjs::Runtime,
}

#[derive(Default)]
struct Work {
    done: Cell<u64>,
    ends_at: Cell<u64>,
}

/// An exception is pending in the context.
pub struct Threw;

pub fn version() -> &'static str {
    // SAFETY: it returns a static C string.
    unsafe { CStr::from_ptr(qjs::JS_GetVersion()) }.to_str().unwrap_or_default()
}

/// A script's bytecode, or its syntax error and that error's stack.
pub fn compile(name: &str, code: &str) -> Result<Vec<u8>, String> {
    let context = Context::new(usize::MAX >> 1)?;
    let name = CString::new(name).map_err(|error| error.to_string())?;
    let terminated = format!("{code}\0");
    let flags = (qjs::JS_EVAL_TYPE_GLOBAL | qjs::JS_EVAL_FLAG_COMPILE_ONLY) as i32;
    // SAFETY: both strings end in a NUL, as JS_Eval requires, and outlive the call.
    let compiled = unsafe {
        qjs::JS_Eval(context.raw, terminated.as_ptr().cast(), code.len() as _, name.as_ptr(), flags)
    };
    let function = context.own(compiled).map_err(|Threw| {
        let error = context.catch();
        let stack = error.get(c"stack").and_then(|stack| stack.string());
        format!("{}\n{}", error.string().unwrap_or_default(), stack.unwrap_or_default())
    })?;
    let mut length = 0;
    // SAFETY: the buffer has `length` bytes if it is not null, and is freed once, after the copy.
    unsafe {
        let buffer = qjs::JS_WriteObject(
            context.raw,
            &mut length,
            function.raw,
            qjs::JS_WRITE_OBJ_BYTECODE as i32,
        );
        if buffer.is_null() {
            return Err("QuickJS cannot store the compiled script".into());
        }
        let bytecode = std::slice::from_raw_parts(buffer, length as usize).to_vec();
        qjs::js_free(context.raw, buffer.cast());
        Ok(bytecode)
    }
}

impl Context {
    pub fn new(memory_bytes: usize) -> Result<Self, String> {
        let runtime = rquickjs::Runtime::new().map_err(|error| error.to_string())?;
        let context = rquickjs::Context::full(&runtime).map_err(|error| error.to_string())?;
        runtime.set_memory_limit(memory_bytes);
        runtime.set_max_stack_size(STACK_BYTES);
        let work = Rc::new(Work { ends_at: Cell::new(u64::MAX), ..Work::default() });
        let counted = work.clone();
        runtime.set_interrupt_handler(Some(Box::new(move || {
            counted.done.set(counted.done.get() + POLLS_PER_INTERRUPT * WORK_PER_POLL);
            counted.done.get() > counted.ends_at.get() || interrupt::requested()
        })));
        Ok(Self { raw: context.as_raw().as_ptr(), work, _context: context, runtime })
    }

    /// Lets the calls that follow do this much work. Work is counted in lumps, so one more is given.
    #[inline]
    pub fn allow_work(&self, work: u64) {
        self.work.ends_at.set(self.work.done.get() + work + POLLS_PER_INTERRUPT * WORK_PER_POLL);
    }

    pub fn is_out_of_work(&self) -> bool {
        self.work.done.get() > self.work.ends_at.get()
    }

    pub fn work_done(&self) -> u64 {
        self.work.done.get()
    }

    pub fn set_memory_limit(&self, bytes: usize) {
        self.runtime.set_memory_limit(bytes);
    }

    pub fn memory_used(&self) -> u64 {
        self.runtime.memory_usage().malloc_size as u64
    }

    /// Takes over a value that a C function returned.
    #[inline]
    fn own(&self, raw: qjs::JSValue) -> Result<Value<'_>, Threw> {
        Value::own(self.raw, raw)
    }

    /// Runs what [`compile`] gave, and gives the script's value.
    pub fn evaluate(&self, bytecode: &[u8]) -> Result<Value<'_>, Threw> {
        // SAFETY: the bytes came from `compile` in this process. JS_EvalFunction frees its argument.
        unsafe {
            let flags = qjs::JS_READ_OBJ_BYTECODE as i32;
            let function = self.own(qjs::JS_ReadObject(
                self.raw,
                bytecode.as_ptr(),
                bytecode.len() as _,
                flags,
            ))?;
            self.own(qjs::JS_EvalFunction(self.raw, function.into_raw()))
        }
    }

    pub fn global(&self, name: &CStr) -> Result<Value<'_>, Threw> {
        // SAFETY: the context is live.
        self.own(unsafe { qjs::JS_GetGlobalObject(self.raw) })?.get(name)
    }

    /// Takes the pending exception.
    pub fn catch(&self) -> Value<'_> {
        // SAFETY: the context is live.
        self.own(unsafe { qjs::JS_GetException(self.raw) })
            .unwrap_or_else(|Threw| self.plain(qjs::JS_NULL))
    }

    #[inline]
    fn plain(&self, raw: qjs::JSValue) -> Value<'_> {
        Value { raw, context: self.raw, lifetime: PhantomData }
    }

    #[inline]
    pub fn number(&self, number: f64) -> Value<'_> {
        self.plain(qjs::JS_NewFloat64(number))
    }

    pub fn boolean(&self, flag: bool) -> Value<'_> {
        self.plain(if flag { qjs::JS_TRUE } else { qjs::JS_FALSE })
    }

    pub fn text(&self, utf8: &[u8]) -> Result<Value<'_>, Threw> {
        // SAFETY: the pointer and length are a slice's, which is copied.
        self.own(unsafe { qjs::JS_NewStringLen(self.raw, utf8.as_ptr().cast(), utf8.len() as _) })
    }

    pub fn bytes(&self, bytes: &[u8]) -> Result<Value<'_>, Threw> {
        // SAFETY: the pointer and length are a slice's, which is copied.
        self.own(unsafe { qjs::JS_NewUint8ArrayCopy(self.raw, bytes.as_ptr(), bytes.len() as _) })
    }

    pub fn json(&self, text: &str) -> Result<Value<'_>, Threw> {
        let terminated = format!("{text}\0");
        // SAFETY: both strings end in a NUL, as JS_ParseJSON requires.
        self.own(unsafe {
            qjs::JS_ParseJSON(
                self.raw,
                terminated.as_ptr().cast(),
                text.len() as _,
                c"samerun".as_ptr(),
            )
        })
    }

    pub fn array<'c>(
        &'c self,
        items: impl Iterator<Item = Result<Value<'c>, Threw>>,
    ) -> Result<Value<'c>, Threw> {
        // SAFETY: the context is live.
        let array = self.own(unsafe { qjs::JS_NewArray(self.raw) })?;
        for (index, item) in items.enumerate() {
            // SAFETY: both values are live, and the call takes over the item.
            if unsafe {
                qjs::JS_SetPropertyUint32(self.raw, array.raw, index as u32, item?.into_raw())
            } < 0
            {
                return Err(Threw);
            }
        }
        Ok(array)
    }

    /// Runs jobs until a promise settles, and gives its value. `None` means that no job is left.
    pub fn settle<'c>(&'c self, promise: &Value<'c>) -> Result<Option<Value<'c>>, Threw> {
        // SAFETY: the promise is live, and JS_Throw takes over the reason that it is given.
        unsafe {
            let mut job_context = std::ptr::null_mut();
            while qjs::JS_PromiseState(self.raw, promise.raw)
                == qjs::JSPromiseStateEnum_JS_PROMISE_PENDING
            {
                // An endless chain of jobs may never loop within one, so each counts as work.
                self.work.done.set(self.work.done.get() + 50 * WORK_PER_POLL);
                match qjs::JS_ExecutePendingJob(qjs::JS_GetRuntime(self.raw), &mut job_context) {
                    _ if self.is_out_of_work() || interrupt::requested() => return Err(Threw),
                    0 => return Ok(None),
                    ..0 => return Err(Threw),
                    _ => {}
                }
            }
            let result = self.own(qjs::JS_PromiseResult(self.raw, promise.raw))?;
            if qjs::JS_PromiseState(self.raw, promise.raw)
                == qjs::JSPromiseStateEnum_JS_PROMISE_REJECTED
            {
                qjs::JS_Throw(self.raw, result.into_raw());
                return Err(Threw);
            }
            Ok(Some(result))
        }
    }

    /// Makes a value last as long as the context, which frees it.
    pub fn keep(&self, value: Value<'_>) -> Result<Kept, Threw> {
        let holder = self.global(c"__samerun")?;
        let kept = Kept { raw: value.raw, context: self.raw };
        // SAFETY: both values are live, and the call takes over the value. The property cannot be
        // changed or deleted, so the value lives until the context is dropped.
        let defined = unsafe {
            let key = qjs::JS_NewSymbol(self.raw, c"kept".as_ptr(), false);
            let atom = qjs::JS_ValueToAtom(self.raw, self.own(key)?.raw);
            let defined = qjs::JS_DefinePropertyValue(
                self.raw,
                holder.raw,
                atom,
                value.into_raw(),
                qjs::JS_PROP_THROW as i32,
            );
            qjs::JS_FreeAtom(self.raw, atom);
            defined
        };
        if defined < 0 { Err(Threw) } else { Ok(kept) }
    }

    /// Calls a function that this context keeps.
    #[inline]
    pub fn call<const N: usize>(
        &self,
        function: Kept,
        arguments: [&Value<'_>; N],
    ) -> Result<Value<'_>, Threw> {
        assert_eq!(function.context, self.raw);
        let mut arguments = arguments.map(|argument| argument.raw);
        // SAFETY: the function is kept by this context, and the arguments are borrowed for the call.
        self.own(unsafe {
            qjs::JS_Call(
                self.raw,
                function.raw,
                qjs::JS_UNDEFINED,
                N as i32,
                arguments.as_mut_ptr(),
            )
        })
    }
}

/// A value that its context keeps alive.
#[derive(Clone, Copy)]
pub struct Kept {
    raw: qjs::JSValue,
    context: *mut qjs::JSContext,
}

/// One counted reference to a value.
pub struct Value<'c> {
    raw: qjs::JSValue,
    context: *mut qjs::JSContext,
    lifetime: PhantomData<&'c Context>,
}

pub enum Type {
    Nothing,
    Bool(bool),
    Int(i32),
    Float(f64),
    BigInt,
    Text,
    Symbol,
    Object,
}

/// The engine's own class of an object, which no script can fake.
pub type Class = qjs::JSClassID;

impl Drop for Value<'_> {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: this is the one owner of the reference, and the context outlives it.
        unsafe {
            if qjs::JS_VALUE_HAS_REF_COUNT(self.raw) {
                qjs::JS_FreeValue(self.context, self.raw);
            }
        }
    }
}

impl<'c> Value<'c> {
    #[inline]
    fn own(context: *mut qjs::JSContext, raw: qjs::JSValue) -> Result<Self, Threw> {
        // SAFETY: this reads only the tag.
        if unsafe { qjs::JS_IsException(raw) } {
            Err(Threw)
        } else {
            Ok(Self { raw, context, lifetime: PhantomData })
        }
    }

    fn into_raw(self) -> qjs::JSValue {
        std::mem::ManuallyDrop::new(self).raw
    }

    #[inline(always)]
    pub fn kind(&self) -> Type {
        // SAFETY: each payload is read only under its own tag.
        unsafe {
            match qjs::JS_VALUE_GET_NORM_TAG(self.raw) {
                qjs::JS_TAG_INT => Type::Int(qjs::JS_VALUE_GET_INT(self.raw)),
                qjs::JS_TAG_FLOAT64 => Type::Float(qjs::JS_VALUE_GET_FLOAT64(self.raw)),
                qjs::JS_TAG_BOOL => Type::Bool(qjs::JS_VALUE_GET_BOOL(self.raw)),
                qjs::JS_TAG_OBJECT => Type::Object,
                qjs::JS_TAG_STRING | qjs::JS_TAG_STRING_ROPE => Type::Text,
                qjs::JS_TAG_BIG_INT | qjs::JS_TAG_SHORT_BIG_INT => Type::BigInt,
                qjs::JS_TAG_SYMBOL => Type::Symbol,
                _ => Type::Nothing,
            }
        }
    }

    #[inline]
    pub fn class(&self) -> Class {
        // SAFETY: the value is live, and the call takes any value.
        unsafe { qjs::JS_GetClassID(self.raw) }
    }

    /// What tells one object from another.
    #[inline]
    pub fn address(&self) -> usize {
        // SAFETY: the pointer is only compared.
        unsafe { qjs::JS_VALUE_GET_PTR(self.raw) as usize }
    }

    pub fn get(&self, name: &CStr) -> Result<Self, Threw> {
        // SAFETY: the value is live, and the name ends in a NUL.
        Self::own(self.context, unsafe {
            qjs::JS_GetPropertyStr(self.context, self.raw, name.as_ptr())
        })
    }

    #[inline]
    pub fn item(&self, index: u32) -> Result<Self, Threw> {
        // SAFETY: the value is live.
        Self::own(self.context, unsafe { qjs::JS_GetPropertyUint32(self.context, self.raw, index) })
    }

    #[inline]
    pub fn length(&self) -> Result<u32, Threw> {
        let mut length = 0;
        // SAFETY: the value is live, and the call writes one integer.
        if unsafe { qjs::JS_GetLength(self.context, self.raw, &mut length) } < 0 {
            Err(Threw)
        } else {
            Ok(length as u32)
        }
    }

    /// The own enumerable properties that have text keys.
    #[inline]
    pub fn keys(&self) -> Result<Keys<'c>, Threw> {
        let (mut table, mut length) = (std::ptr::null_mut(), 0);
        let flags = (qjs::JS_GPN_STRING_MASK | qjs::JS_GPN_ENUM_ONLY) as i32;
        // SAFETY: the value is live, and `Keys` frees the table.
        if unsafe {
            qjs::JS_GetOwnPropertyNames(self.context, &mut table, &mut length, self.raw, flags)
        } < 0
        {
            return Err(Threw);
        }
        Ok(Keys { table, length, context: self.context, lifetime: PhantomData })
    }

    #[inline]
    pub fn property(&self, key: Key<'_>) -> Result<Self, Threw> {
        // SAFETY: the value is live, and the key's table holds its atom.
        Self::own(self.context, unsafe { qjs::JS_GetProperty(self.context, self.raw, key.atom) })
    }

    /// Lends the value as UTF-8, converted as `String(value)` would.
    #[inline]
    pub fn with_text<T>(&self, read: impl FnOnce(&[u8]) -> T) -> Result<T, Threw> {
        let mut length = 0;
        // SAFETY: the string has `length` bytes if it is not null, and is freed once, after `read`.
        unsafe {
            let text = qjs::JS_ToCStringLen2(self.context, &mut length, self.raw, false);
            if text.is_null() {
                return Err(Threw);
            }
            let result = read(std::slice::from_raw_parts(text.cast(), length as usize));
            qjs::JS_FreeCString(self.context, text);
            Ok(result)
        }
    }

    pub fn string(&self) -> Result<String, Threw> {
        self.with_text(|text| String::from_utf8_lossy(text).into())
    }

    /// Lends the contents of a `Uint8Array`.
    #[inline]
    pub fn with_bytes<T>(&self, read: impl FnOnce(&mut [u8]) -> T) -> Result<T, Threw> {
        let mut length = 0;
        // SAFETY: the array has `length` bytes if they are not null. `read` cannot run a script that
        // would move them, as long as it makes no call into the context.
        unsafe {
            let bytes = qjs::JS_GetUint8Array(self.context, &mut length, self.raw);
            if bytes.is_null() {
                Err(Threw)
            } else {
                Ok(read(std::slice::from_raw_parts_mut(bytes, length as usize)))
            }
        }
    }
}

pub struct Keys<'c> {
    table: *mut qjs::JSPropertyEnum,
    length: u32,
    context: *mut qjs::JSContext,
    lifetime: PhantomData<&'c Context>,
}

#[derive(Clone, Copy)]
pub struct Key<'k> {
    /// One text has one atom for as long as something holds that atom.
    pub atom: qjs::JSAtom,
    lifetime: PhantomData<&'k ()>,
}

impl<'c> Keys<'c> {
    #[inline]
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Key<'_>> {
        (0..self.length as usize).map(|at| {
            // SAFETY: the table has `length` entries.
            let atom = unsafe { (*self.table.add(at)).atom };
            Key { atom, lifetime: PhantomData }
        })
    }

    pub fn text(&self, key: Key<'_>) -> Result<Vec<u8>, Threw> {
        // SAFETY: the table holds the atom.
        Value::own(self.context, unsafe { qjs::JS_AtomToString(self.context, key.atom) })?
            .with_text(<[u8]>::to_vec)
    }

    /// Holds a key's atom until the context ends, so that its number is never given to another text.
    pub fn pin(&self, key: Key<'_>) {
        // SAFETY: the table holds the atom. The runtime frees every atom when it is dropped.
        unsafe { qjs::JS_DupAtom(self.context, key.atom) };
    }
}

impl Drop for Keys<'_> {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: the table came from JS_GetOwnPropertyNames and is freed once.
        unsafe { qjs::JS_FreePropertyEnum(self.context, self.table, self.length) };
    }
}
