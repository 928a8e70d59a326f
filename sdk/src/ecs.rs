//! A state made of an ECS world's entities. The macros use the game's own `hecs` or `bevy_ecs`, of any recent version.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

use serde::ser::{Error as _, SerializeMap, SerializeSeq};
use serde::{Serialize, Serializer};

use crate::encoding::{self, Reader, Token, tag};

thread_local! {
    static LEFT_OUT: RefCell<BTreeSet<String>> = const { RefCell::new(BTreeSet::new()) };
}

/// What the states so far have left out, for samerun's warnings.
pub(crate) fn left_out() -> Vec<String> {
    LEFT_OUT.with_borrow(|names| names.iter().cloned().collect())
}

/// A map from each entity's key to its components by name.
#[derive(Default)]
pub struct Entities(BTreeMap<String, Vec<(&'static str, Encoded)>>);

/// The components of one entity.
#[doc(hidden)]
#[derive(Default)]
pub struct Components(Vec<(&'static str, Encoded)>);

/// A component's value, in a form that needs neither its type nor a borrow of the world.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Encoded(Result<Vec<u8>, String>);

impl Components {
    pub fn add(&mut self, name: &'static str, value: Option<&impl Serialize>) {
        let name = name.rsplit(':').next().unwrap_or(name).trim();
        self.0.extend(value.map(|value| {
            let mut bytes = Vec::new();
            (
                name,
                Encoded(
                    encoding::encode(value, &mut bytes)
                        .map(|()| bytes)
                        .map_err(|error| format!("{name}: {error}")),
                ),
            )
        }));
    }
}

#[doc(hidden)]
impl Entities {
    /// `entities` are in the order of their ids, which is what one with no key goes by. Each comes with
    /// the names of the components that it has and the state does not list.
    pub fn new(
        entities: impl Iterator<Item = (Option<String>, Components, Vec<Option<String>>)>,
    ) -> Self {
        let (mut all, mut counts) = (Self::default(), BTreeMap::<String, u32>::new());
        for (key, Components(components), unlisted) in
            entities.filter(|(_, own, _)| !own.0.is_empty())
        {
            let listed = components.iter().map(|(name, _)| *name).collect::<Vec<_>>().join(", ");
            let describe = |name: Option<String>| {
                name.map_or_else(
                    || format!("a component of the entities with {listed}"),
                    |name| format!("the component `{name}`"),
                )
            };
            LEFT_OUT.with_borrow_mut(|names| names.extend(unlisted.into_iter().map(describe)));
            let (is_keyed, key) = (key.is_some(), key.unwrap_or_else(|| components[0].0.into()));
            let count = counts.entry(key.clone()).or_default();
            *count += 1;
            all.0.insert(
                if is_keyed && *count == 1 { key } else { format!("{key} {count}") },
                components,
            );
        }
        all
    }
}

impl Serialize for Entities {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        struct Named<'a>(&'a [(&'static str, Encoded)]);
        impl Serialize for Named<'_> {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                let mut record = serializer.serialize_struct("Entity", self.0.len())?;
                for (name, Encoded(bytes)) in self.0 {
                    let bytes = bytes.as_ref().map_err(S::Error::custom)?;
                    serde::ser::SerializeStruct::serialize_field(
                        &mut record,
                        name,
                        &Replayed(&RefCell::new(Reader::new(bytes))),
                    )?;
                }
                serde::ser::SerializeStruct::end(record)
            }
        }
        serializer.collect_map(self.0.iter().map(|(key, components)| (key, Named(components))))
    }
}

/// The next value of a reader.
struct Replayed<'a, 'b>(&'a RefCell<Reader<'b>>);

impl Serialize for Replayed<'_, '_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let token = self.0.borrow_mut().token().map_err(S::Error::custom)?;
        let has_more = || !self.0.borrow_mut().eat(tag::END);
        match token {
            Token::Null | Token::End => serializer.serialize_none(),
            Token::Bool(flag) => serializer.serialize_bool(flag),
            Token::Signed(number) => serializer.serialize_i64(number),
            Token::Unsigned(number) => serializer.serialize_u64(number),
            Token::Float(number) => serializer.serialize_f64(number),
            Token::Big(digits) => match digits.parse() {
                Ok(number) => serializer.serialize_i128(number),
                Err(_) => serializer.serialize_u128(digits.parse().map_err(S::Error::custom)?),
            },
            Token::Text(text) => serializer.serialize_str(&String::from_utf8_lossy(text)),
            Token::List => {
                let mut list = serializer.serialize_seq(None)?;
                while has_more() {
                    list.serialize_element(self)?;
                }
                list.end()
            }
            Token::Record | Token::Map => {
                let mut map = serializer.serialize_map(None)?;
                while has_more() {
                    map.serialize_entry(self, self)?;
                }
                map.end()
            }
        }
    }
}

/// The entities of a `hecs::World`, for [`Sim::state`](crate::Sim::state).
///
/// `hecs_state!(world, [Position, Health], key = Name, ignore = [Sprite])`. `key` and `ignore` are optional, and the key is shown with `Display`.
#[cfg(feature = "hecs")]
#[macro_export]
macro_rules! hecs_state {
    ($world:expr, [$($listed:ty),+ $(,)?] $(, key = $key:ty)? $(, ignore = [$($ignored:ty),* $(,)?])? $(,)?) => {{
        let known = [$(::core::any::TypeId::of::<$listed>(),)+ $(::core::any::TypeId::of::<$key>(),)? $($(::core::any::TypeId::of::<$ignored>(),)*)?];
        let mut entities: ::std::vec::Vec<_> = $world.iter().collect();
        entities.sort_by_key(|entity| entity.entity().id());
        $crate::ecs::Entities::new(entities.into_iter().map(|entity| {
            let mut components = $crate::ecs::Components::default();
            $(components.add(::core::stringify!($listed), entity.get::<&$listed>().as_deref());)+
            let key = ::core::option::Option::None $(.or(entity.get::<&$key>().map(|key| ::std::string::ToString::to_string(&*key))))?;
            // hecs keeps no names of types.
            (key, components, entity.component_types().filter(|kind| !known.contains(kind)).map(|_| ::core::option::Option::None).collect())
        }))
    }};
}

/// The entities of a `bevy_ecs::world::World`, for [`Sim::state`](crate::Sim::state).
///
/// `bevy_state!(world, [Position, Health], key = Name, ignore = [Sprite])`. `key` and `ignore` are optional, and the key is shown with `Display`.
#[cfg(feature = "bevy_ecs")]
#[macro_export]
macro_rules! bevy_state {
    ($world:expr, [$($listed:ty),+ $(,)?] $(, key = $key:ty)? $(, ignore = [$($ignored:ty),* $(,)?])? $(,)?) => {{
        let world = &$world;
        let known = [$(::core::any::TypeId::of::<$listed>(),)+ $(::core::any::TypeId::of::<$key>(),)? $($(::core::any::TypeId::of::<$ignored>(),)*)?];
        let mut entities: ::std::vec::Vec<_> = world.archetypes().iter().flat_map(|own| own.entities()).map(|own| own.id()).collect();
        entities.sort_by_key(|entity| entity.index());
        $crate::ecs::Entities::new(entities.into_iter().map(|id| {
            let (entity, mut components) = (world.entity(id), $crate::ecs::Components::default());
            $(components.add(::core::stringify!($listed), entity.get::<$listed>());)+
            let key = ::core::option::Option::None $(.or(entity.get::<$key>().map(::std::string::ToString::to_string)))?;
            let has = world.components().iter_registered().filter(|info| entity.contains_id(info.id()));
            let unlisted = has.filter(|info| !info.type_id().is_some_and(|kind| known.contains(&kind)));
            // Without its `debug` feature, bevy gives a notice in place of a name.
            (key, components, unlisted.map(|info| ::core::option::Option::Some(info.name().to_string()).filter(|name| !name.starts_with('<'))).collect())
        }))
    }};
}
