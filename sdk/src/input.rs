//! Types that declare their own fields, in the words of `samerun.toml`.

use std::any::type_name;
use std::fmt::Debug;
use std::marker::PhantomData;

const USUAL_LENGTH: usize = 8;
const MAX_SAFE_INTEGER: i64 = (1 << 53) - 1;

/// A type whose values samerun can make. Derive it beside `Deserialize`, and write
/// `input = "derived"` or `setup = "derived"` in `samerun.toml`.
///
/// ```
/// #[derive(serde::Deserialize, samerun_sdk::Input)]
/// struct Controls {
///     #[input(max = 6, pulse)]
///     orders: Vec<Order>,
///     #[input(min = -1.0, max = 1.0)]
///     steer: f32,
/// }
///
/// #[derive(serde::Deserialize, samerun_sdk::Input)]
/// #[serde(tag = "type", rename_all = "lowercase")]
/// enum Order {
///     Attack { #[input(max = 9)] target: u8 },
///     Wait,
/// }
/// ```
///
/// A field's attributes are `min`, `max`, `default`, `one_of` and `pulse`, as in `samerun.toml`;
/// `item(...)`, with those of a list's items; and `move`, on an `Option` of any type.
pub trait Input {
    #[doc(hidden)]
    fn declare(keys: Keys) -> String;

    #[doc(hidden)]
    fn declare_list(keys: Keys, lengths: &[(&str, String)]) -> String {
        let item = keys.item.as_deref().cloned().unwrap_or_else(|| keys.part());
        let is_listed = item.given.iter().any(|(key, _)| *key == "one_of");
        let item = if is_listed { item.table(&[]) } else { Self::declare(item) };
        keys.table(&[lengths, &[("list", item)]].concat())
    }
}

/// The attributes of one field, each as TOML.
#[derive(Clone, Default)]
pub struct Keys {
    given: Vec<(&'static str, String)>,
    item: Option<Box<Self>>,
    /// The types that the field lies within.
    within: Vec<&'static str>,
}

fn table<'a>(members: impl Iterator<Item = (&'a str, &'a String)>) -> String {
    let members: Vec<String> = members.map(|(key, value)| format!("{key:?} = {value}")).collect();
    format!("{{ {} }}", members.join(", "))
}

impl Keys {
    /// Numbers, text and arrays of them print as TOML has them.
    pub fn with<T: Debug>(mut self, key: &'static str, value: T) -> Self {
        let value = format!("{value:?}");
        let is_past_toml = value.parse::<u64>().is_ok() && value.parse::<i64>().is_err();
        if self.given.iter().all(|(known, _)| *known != key) {
            self.given.push((key, if is_past_toml { format!("{value:?}") } else { value }));
        }
        self
    }

    pub fn with_item(self, item: Self) -> Self {
        Self { item: Some(item.into()), ..self }
    }

    pub fn entering<T: ?Sized>(mut self) -> Self {
        let name = type_name::<T>();
        assert!(
            !self.within.contains(&name),
            "`{name}` contains itself, so its values have no end"
        );
        self.within.push(name);
        self
    }

    pub fn part(&self) -> Self {
        Self { within: self.within.clone(), ..Self::default() }
    }

    /// The attributes, and those of `usual` that they leave out.
    pub fn table(&self, usual: &[(&str, String)]) -> String {
        let usual = usual.iter().filter(|(key, _)| self.given.iter().all(|(own, _)| own != key));
        table(self.given.iter().chain(usual).map(|(key, value)| (*key, value)))
    }

    pub fn record(&self, fields: &[(&str, String)]) -> String {
        self.table(&[("record", table(fields.iter().map(|(name, field)| (*name, field))))])
    }

    pub fn tuple(&self, fields: &[String]) -> String {
        self.table(&[("tuple", format!("[{}]", fields.join(", ")))])
    }

    pub fn variants(&self, tag: Option<&str>, variants: &[(&str, Option<String>)]) -> String {
        let written = |payload: &Option<String>| {
            payload.as_ref().map_or_else(|| "{}".into(), |field| format!("[{field}]"))
        };
        let payloads: Vec<String> = variants.iter().map(|(_, payload)| written(payload)).collect();
        let mut keys = vec![("variants", table(variants.iter().map(|own| own.0).zip(&payloads)))];
        keys.extend(tag.map(|tag| ("tag", format!("{tag:?}"))));
        self.table(&keys)
    }

    fn typed(&self, name: &str) -> String {
        self.table(&[("type", format!("{name:?}"))])
    }

    fn ranged(&self, min: i64, max: i64) -> String {
        self.table(&[("min", min.to_string()), ("max", max.to_string())])
    }

    fn analog(mut self) -> String {
        let mut bounds = 0;
        for (_, value) in self.given.iter_mut().filter(|(key, _)| matches!(*key, "min" | "max")) {
            // A bound may have been written as an integer.
            *value = value.parse::<f64>().map_or_else(|_| value.clone(), |own| format!("{own:?}"));
            bounds += 1;
        }
        let holder = self.within.last().unwrap_or(&"the type");
        assert!(bounds == 2, "a float in `{holder}` needs `#[input(min = ..., max = ...)]`");
        self.table(&[])
    }
}

macro_rules! scalars {
    ($($($own:ty),+ => |$keys:ident| $declaration:expr;)+) => {
        $($(impl Input for $own {
            fn declare($keys: Keys) -> String {
                $declaration
            }
        })+)+
    };
}

scalars! {
    bool => |keys| keys.typed("bool");
    String => |keys| keys.typed("text");
    u64 => |keys| keys.typed("u64");
    i8, i16, u16, i32, u32 => |keys| keys.ranged(Self::MIN.into(), Self::MAX.into());
    // These are as wide as they are in wasm.
    usize => |keys| u32::declare(keys);
    isize => |keys| i32::declare(keys);
    i64 => |keys| keys.ranged(-MAX_SAFE_INTEGER, MAX_SAFE_INTEGER);
    f32, f64 => |keys| keys.analog();
    () => |keys| keys.record(&[]);
}

impl Input for u8 {
    fn declare(keys: Keys) -> String {
        keys.ranged(0, 255)
    }

    fn declare_list(keys: Keys, lengths: &[(&str, String)]) -> String {
        match keys.item {
            Some(_) => <Narrowed as Input>::declare_list(keys, lengths),
            None => keys.table(&[lengths, &[("type", "\"bytes\"".into())]].concat()),
        }
    }
}

/// A `u8` with attributes, a list of which is no `bytes` field.
struct Narrowed;

scalars! { Narrowed => |keys| u8::declare(keys); }

impl<T: Input> Input for Vec<T> {
    fn declare(keys: Keys) -> String {
        T::declare_list(keys, &[("max", USUAL_LENGTH.to_string())])
    }
}

impl<T: Input, const N: usize> Input for [T; N] {
    fn declare(keys: Keys) -> String {
        T::declare_list(keys, &[("min", N.to_string()), ("max", N.to_string())])
    }
}

impl<T: Input> Input for Box<T> {
    fn declare(keys: Keys) -> String {
        T::declare(keys)
    }
}

/// Its range is that of the value in it.
impl<T: Input> Input for Option<T> {
    fn declare(mut keys: Keys) -> String {
        let mut outer = keys.part();
        (outer.given, keys.given) =
            keys.given.into_iter().partition(|(key, _)| matches!(*key, "pulse" | "default"));
        outer.table(&[("optional", T::declare(keys))])
    }
}

macro_rules! tuples {
    ($(($($part:ident),+))+) => {
        $(
            /// `item(...)` holds for every part.
            impl<$($part: Input),+> Input for ($($part,)+) {
                fn declare(keys: Keys) -> String {
                    let item = keys.item.as_deref().cloned().unwrap_or_else(|| keys.part());
                    keys.tuple(&[$($part::declare(item.clone())),+])
                }
            }
        )+
    };
}

tuples!((A, B)(A, B, C)(A, B, C, D));

/// Lets `export!` ask a type that may not be an [`Input`]: [`Derived`] is found first where it holds.
pub struct Probe<T>(pub PhantomData<T>);

pub trait Derived {
    fn declaration(&self) -> Option<String>;
}

impl<T: Input> Derived for Probe<T> {
    fn declaration(&self) -> Option<String> {
        Some(T::declare(Keys::default()))
    }
}

pub trait NotDerived {
    fn declaration(&self) -> Option<String> {
        None
    }
}

impl<T> NotDerived for &Probe<T> {}
