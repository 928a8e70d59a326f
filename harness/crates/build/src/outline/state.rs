//! Chooses the variables that look like a game's state, and the parts of them that can be compared.

use super::values::{Given, Holder, Values};

/// How many names in a row are followed, and how many in all for one variable.
const MOST_HOPS: usize = 12;
const MOST_STEPS: usize = 20_000;

/// The globals whose members and results are data.
const PLAIN: &str = "Math Number String Boolean Array Object JSON Map Set parseInt parseFloat \
    structuredClone undefined NaN Infinity";
const CLOCKS_AND_SIZES: &str = "Date performance screen innerWidth innerHeight devicePixelRatio \
    clientWidth clientHeight offsetWidth offsetHeight timeStamp";
/// Assigning to these makes no variable.
const WINDOWS_OWN: &str = "history location navigator document event parent top self";
/// The properties of elements and events that are data.
const PLAIN_PROPERTIES: &str =
    "width height length value clientX clientY pageX pageY offsetX offsetY key code keyCode which";
/// A parameter has only its name to go by. These are the usual last words of one that is no data.
const OPAQUE_WORDS: &str = "ctx context canvas gl el elem element node container parent image img \
    sprite texture sheet audio sound callback fn handler event scene renderer game";
const TIME_WORDS: &str = "time timestamp stamp now ts";

#[derive(Clone, Debug, PartialEq)]
enum Shape {
    Data,
    /// A time or a size of the window, which is no part of the rules.
    Ambient,
    /// An element, a function, a handle or a cycle.
    Opaque,
    List(Box<Shape>),
    Record(Vec<(String, Shape)>),
}

impl Shape {
    fn is_data(&self) -> bool {
        match self {
            Self::Data => true,
            Self::Ambient | Self::Opaque => false,
            Self::List(item) => item.is_data(),
            Self::Record(fields) => fields.iter().all(|(_, field)| field.is_data()),
        }
    }

    fn or(self, other: Self) -> Self {
        match (self, other) {
            (Self::Opaque, _) | (_, Self::Opaque) => Self::Opaque,
            (Self::Data, other) | (other, Self::Data) => other,
            (Self::Ambient, _) | (_, Self::Ambient) => Self::Ambient,
            (Self::List(one), Self::List(other)) => Self::List(Box::new(one.or(*other))),
            (Self::Record(mut fields), Self::Record(more)) => {
                for (name, shape) in more {
                    match fields.iter_mut().find(|(own, _)| *own == name) {
                        Some((_, own)) => *own = own.clone().or(shape),
                        None => fields.push((name, shape)),
                    }
                }
                Self::Record(fields)
            }
            // A record that is also filled by computed keys.
            (one, other) if one.is_data() && other.is_data() => Self::Data,
            (Self::List(item), record) | (record, Self::List(item)) if item.is_data() => record,
            _ => Self::Opaque,
        }
    }
}

pub fn members(values: &Values) -> Vec<String> {
    let member = |name: &String| {
        let holder = &values.variables[name];
        let shape = Judge { values, open: Vec::new(), steps: 0 }.variable(name);
        let is_declared = values.declared.contains(name);
        let is_constant =
            !holder.accumulates && matches!(holder.given.as_slice(), [only] if is_literal(only));
        let is_implicit = holder.is_assigned && !is_constant && !is_in(WINDOWS_OWN, name);
        let is_own = (is_declared || is_implicit) && !values.loop_counters.contains(name);
        if !is_own || !holder.is_changed && !has_changing_field(values, holder) {
            return None;
        }
        // A global that is not declared may not exist yet, and only a property can be asked for then.
        let path = if is_declared { name.clone() } else { format!("window.{name}") };
        let value = comparable(values, &path, &shape)?;
        Some(if value == *name { value } else { format!("{name}: {value}") })
    };
    values.order.iter().filter_map(member).collect()
}

fn is_literal(given: &Given) -> bool {
    match given {
        Given::List(items) => !items.is_empty() && items.iter().all(is_literal),
        Given::Record(fields) => fields.iter().all(|(_, field)| is_literal(field)),
        other => matches!(other, Given::Plain),
    }
}

fn changes(values: &Values, field: &str) -> bool {
    values.properties.get(field).is_some_and(|property| property.is_changed)
}

/// An object may be changed by its own methods, or through a parameter.
fn has_changing_field(values: &Values, holder: &Holder) -> bool {
    let accumulates =
        |field: &String| values.properties.get(field).is_some_and(|it| it.accumulates);
    holder.given.iter().any(|given| match given {
        Given::New(class) => {
            matches!(&**class, Given::Name(name) if values.fields.contains_key(name))
        }
        Given::Record(fields) => fields.iter().any(|(field, _)| accumulates(field)),
        _ => false,
    })
}

/// An expression for the part of `path` that is data and changes.
fn comparable(values: &Values, path: &str, shape: &Shape) -> Option<String> {
    let is_name = |name: &str| {
        name.starts_with(|c: char| !c.is_ascii_digit())
            && name.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '_' | '$'))
    };
    match shape {
        _ if shape.is_data() => Some(path.into()),
        Shape::Record(fields) => {
            let fields = fields.iter().filter(|(name, shape)| {
                is_name(name)
                    && (changes(values, name)
                        || matches!(shape, Shape::Record(_)) && !shape.is_data())
            });
            let member = |(name, shape): &(String, Shape)| {
                Some(format!("{name}: {}", comparable(values, &format!("{path}?.{name}"), shape)?))
            };
            let members: Vec<String> = fields.filter_map(member).collect();
            (!members.is_empty()).then(|| format!("{{ {} }}", members.join(", ")))
        }
        Shape::List(item) => {
            let Shape::Record(fields) = &**item else { return None };
            let own = fields
                .iter()
                .filter(|(name, shape)| is_name(name) && shape.is_data() && changes(values, name));
            let own: Vec<String> = own.map(|(name, _)| format!("{name}: it?.{name}")).collect();
            Some(match own.is_empty() {
                true => format!("{path}?.length"),
                false => {
                    format!("Object.values({path} ?? []).map((it) => ({{ {} }}))", own.join(", "))
                }
            })
        }
        _ => None,
    }
}

struct Judge<'v> {
    values: &'v Values,
    /// The names that are being followed, to end a circle of them.
    open: Vec<(&'static str, &'v str)>,
    steps: usize,
}

impl<'v> Judge<'v> {
    /// What `judge` finds, or `in_circle` if the name leads back to itself.
    fn follow(
        &mut self,
        key: (&'static str, &'v str),
        in_circle: Shape,
        judge: impl FnOnce(&mut Self) -> Shape,
    ) -> Shape {
        self.steps += 1;
        if self.open.contains(&key) || self.open.len() > MOST_HOPS || self.steps > MOST_STEPS {
            return in_circle;
        }
        self.open.push(key);
        let shape = judge(self);
        self.open.pop();
        shape
    }

    fn any_of(&mut self, all: &'v [Given]) -> Shape {
        all.iter().fold(Shape::Data, |shape, given| shape.or(self.shape(given)))
    }

    fn variable(&mut self, name: &'v str) -> Shape {
        let values = self.values;
        match values.variables.get(name) {
            _ if is_in(CLOCKS_AND_SIZES, name) && !values.declared.contains(name) => Shape::Ambient,
            _ if values.results.contains_key(name) => Shape::Opaque,
            Some(holder) if holder.is_scalar => Shape::Data,
            // Setting a property of `document` does not make it the game's.
            Some(holder) if values.declared.contains(name) || holder.is_assigned => {
                match self.follow(("variable", name), Shape::Data, |it| it.any_of(&holder.given)) {
                    Shape::Ambient if holder.accumulates => Shape::Data,
                    shape => shape,
                }
            }
            _ if is_in(PLAIN, name) || name.ends_with("Array") => Shape::Data,
            _ => Shape::Opaque,
        }
    }

    fn shape(&mut self, given: &'v Given) -> Shape {
        match given {
            Given::Plain => Shape::Data,
            Given::Opaque => Shape::Opaque,
            Given::Name(name) => self.variable(name),
            Given::Parameter(name) => {
                // A parameter that is named after a class is most likely one of its instances.
                match self
                    .values
                    .fields
                    .keys()
                    .filter(|class| class.eq_ignore_ascii_case(name))
                    .min()
                {
                    Some(class) => self.instance_of(class),
                    None => by_name(name),
                }
            }
            Given::Either(all) => self.any_of(all),
            Given::List(items) => Shape::List(Box::new(self.any_of(items))),
            Given::Record(fields) => self.record(fields),
            Given::Arithmetic(operands) => {
                let is_ambient = operands.iter().any(|it| self.shape(it) == Shape::Ambient);
                if is_ambient { Shape::Ambient } else { Shape::Data }
            }
            Given::Item(list) => match self.shape(list) {
                Shape::List(item) => *item,
                Shape::Record(fields) => {
                    fields.into_iter().map(|it| it.1).fold(Shape::Data, Shape::or)
                }
                other => other,
            },
            Given::Member(object, name) => self.member(object, name),
            Given::Call(callee) => match &**callee {
                Given::Name(name) if self.values.results.contains_key(name) => {
                    let results = &self.values.results[name];
                    self.follow(("result", name), Shape::Data, |it| it.any_of(results))
                }
                Given::Member(object, method) => match (self.shape(object), method.as_str()) {
                    (Shape::List(item), "pop" | "shift" | "find" | "at") => *item,
                    (list @ Shape::List(_), "filter" | "slice" | "splice" | "concat") => list,
                    (Shape::Ambient, _) => Shape::Ambient,
                    (Shape::Opaque, _) if !matches!(**object, Given::Opaque) => Shape::Opaque,
                    _ => Shape::Data,
                },
                other => self.shape(other),
            },
            Given::New(class) => self.instance(class),
        }
    }

    fn member(&mut self, object: &'v Given, name: &'v str) -> Shape {
        match self.shape(object) {
            _ if is_in(CLOCKS_AND_SIZES, name) => Shape::Ambient,
            Shape::Record(fields) => {
                fields.into_iter().find(|(own, _)| own == name).map_or(by_name(name), |it| it.1)
            }
            Shape::Ambient => Shape::Ambient,
            // A canvas that is sized to the window passes that size on.
            Shape::Opaque if is_in(PLAIN_PROPERTIES, name) => match self.assigned(name) {
                Shape::Ambient => Shape::Ambient,
                _ => Shape::Data,
            },
            Shape::Opaque if !matches!(object, Given::Opaque) => Shape::Opaque,
            _ if self.values.methods.contains(name) => Shape::Opaque,
            _ => match self.assigned(name) {
                list @ Shape::List(_) => list,
                _ => by_name(name),
            },
        }
    }

    /// What any property of this name is assigned.
    fn assigned(&mut self, name: &'v str) -> Shape {
        let Some(property) = self.values.properties.get(name) else { return Shape::Data };
        self.follow(("property", name), Shape::Data, |it| it.any_of(&property.given))
    }

    fn record(&mut self, fields: &'v [(String, Given)]) -> Shape {
        fields.iter().fold(Shape::Record(Vec::new()), |record, (name, given)| {
            let mut shape = self.shape(given);
            // `null` and `[]` say little of what a method puts there later.
            if matches!(given, Given::Plain)
                || matches!(given, Given::List(items) if items.is_empty())
            {
                shape = shape.or(self.assigned(name));
            }
            if shape == Shape::Ambient
                && self.values.properties.get(name).is_some_and(|it| it.accumulates)
            {
                shape = Shape::Data;
            }
            record.or(Shape::Record(vec![(name.clone(), shape)]))
        })
    }

    fn instance(&mut self, class: &'v Given) -> Shape {
        match class {
            Given::Name(name) if self.values.results.contains_key(name) => self.instance_of(name),
            other => self.shape(other),
        }
    }

    fn instance_of(&mut self, class: &'v str) -> Shape {
        let values = self.values;
        self.follow(("class", class), Shape::Opaque, |it| {
            let own = it.record(values.fields.get(class).map_or(&[], Vec::as_slice));
            match values.superclasses.get(class).map(|parent| it.instance(parent)) {
                // What a library's class holds is unknown, so only the game's own fields are taken.
                Some(Shape::Opaque) => own.or(Shape::Record(vec![(String::new(), Shape::Opaque)])),
                Some(inherited) => inherited.or(own),
                None => own,
            }
        })
    }
}

fn is_in(words: &str, word: &str) -> bool {
    words.split_whitespace().any(|known| known == word)
}

fn by_name(name: &str) -> Shape {
    let is_break = |c: char| c.is_ascii_uppercase() || c == '_';
    let last = name[name.rfind(is_break).unwrap_or(0)..].trim_start_matches('_').to_lowercase();
    if is_in(OPAQUE_WORDS, &last) {
        Shape::Opaque
    } else if is_in(TIME_WORDS, &last) {
        Shape::Ambient
    } else {
        Shape::Data
    }
}
