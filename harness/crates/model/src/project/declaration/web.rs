//! The keys of a page, of the DOM around an adapter, and of bundling.

use std::collections::BTreeMap;

use serde::Deserialize;
use toml::Spanned;

use super::{Fields, GameTable, TableReader, Text};
use crate::case::{Domain, Schema};
use crate::error::{Result, suggest};
use crate::project::game::{Placed, Sources};
use crate::project::syntax::{Form, Named};
use crate::project::web::{Bundling, Control, Key, Page, PointerPart};

const LOADERS: [&str; 11] =
    ["base64", "binary", "dataurl", "empty", "js", "json", "jsx", "text", "ts", "tsx", "file"];
const MOST_FRAMES_A_SECOND: f64 = 1000.0;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct BundleTable {
    loader: Named<Text>,
    alias: BTreeMap<String, String>,
    define: BTreeMap<String, Spanned<toml::Value>>,
    external: Vec<String>,
}

/// An input field's name, and what it says of the page.
type Controls = Vec<(Text, Option<Control>)>;

impl TableReader<'_> {
    pub(super) fn bundling(&self, table: BundleTable) -> Result<Bundling> {
        let loader = |(ending, loader): (Text, Text)| match loader.get_ref().as_str() {
            // There is no folder for esbuild to copy a file to, and a data URL loads alike.
            "file" => Ok((ending, "dataurl".to_owned())),
            known if LOADERS.contains(&known) => Ok((ending, loader.into_inner())),
            unknown => Err(self.refuse(
                &loader,
                format!("there is no loader `{unknown}`; {}", suggest(unknown, LOADERS)),
            )),
        };
        let dotted = |(ending, loader): (Text, String)| {
            (format!(".{}", ending.get_ref().trim_start_matches('.')), loader)
        };
        let define = |(name, value): (String, Spanned<toml::Value>)| match value.get_ref() {
            toml::Value::String(expression) => Ok((name, expression.clone())),
            toml::Value::Boolean(_) | toml::Value::Integer(_) | toml::Value::Float(_) => {
                Ok((name, value.get_ref().to_string()))
            }
            _ => Err(self.refuse(
                &value,
                "this must be an expression in quotes; a name with dots goes in quotes too",
            )),
        };
        Ok(Bundling {
            loader: (table.loader.0.into_iter().map(|own| loader(own).map(dotted)))
                .collect::<Result<_>>()?,
            alias: table.alias,
            define: table.define.into_iter().map(define).collect::<Result<_>>()?,
            external: table.external,
        })
    }

    /// Takes `key`, `pointer` and `click` out of the input fields.
    pub(super) fn controls(&self, input: &mut Option<Fields>) -> Result<Controls> {
        let Some(Form::Table(Named(fields))) = input else { return Ok(Vec::new()) };
        let mut controls = Vec::new();
        for (name, form) in fields {
            let mut given = Vec::new();
            if let Form::Table(table) = form {
                given.extend(table.key.take().map(|key| self.key(&key)).transpose()?);
                given.extend(table.pointer.take().map(Control::Pointer));
                given.extend(table.click.take().map(Control::Click));
            }
            if given.len() > 1 {
                return Err(self.refuse(name, "an input takes one of `key`, `pointer` and `click`"));
            }
            controls.push((name.clone(), given.pop()));
        }
        Ok(controls)
    }

    fn key(&self, name: &Text) -> Result<Control> {
        Key::named(name.get_ref()).map(Control::Key).ok_or_else(|| {
            let keys = Key::all();
            let advice = suggest(name.get_ref(), keys.iter().map(|key| key.code.as_str()));
            self.refuse(name, format!("there is no key `{}`; {advice}", name.get_ref()))
        })
    }

    /// Adds the keys of the browser to sources that have their files already.
    pub(super) fn add_browser(
        &self,
        sources: &mut Sources,
        table: WebKeys,
        controls: Controls,
        schema: &Schema,
    ) -> Result<()> {
        let has_adapter = sources.js.len() > usize::from(table.page.is_some());
        if let Some(dom) = table.dom.as_ref().filter(|dom| *dom.get_ref()) {
            if sources.js.is_empty() {
                return Err(self.refuse(dom, "`dom` is for a game with `js`"));
            }
            sources.dom = has_adapter;
        }
        let has_dom = sources.dom || table.page.is_some();
        let needing_dom = [
            ("seed_random", table.seed_random.as_ref().map(Spanned::span)),
            ("frame_rates", table.frame_rates),
        ];
        if let Some((key, Some(span))) =
            needing_dom.into_iter().find(|own| !has_dom && own.1.is_some())
        {
            return Err(self.source.mistake(span, format!("`{key}` needs `page` or `dom = true`")));
        }
        if let Some(name) = table.seed_random {
            let fields = schema.setup.iter().map(|field| field.name.as_str());
            if fields.clone().all(|field| field != name.get_ref()) {
                let advice = suggest(name.get_ref(), fields);
                return Err(self.refuse(&name, format!("the setup has no such field; {advice}")));
            }
            sources.seed_random = Some(name.into_inner());
        }
        let Some(page) = table.page else {
            let keys = [&table.state, &table.over, &table.start, &table.pointer_target];
            let controlled = controls.iter().filter(|own| own.1.is_some()).map(|own| &own.0);
            let stray = keys.into_iter().flatten().chain(controlled).next();
            return stray.map_or(Ok(()), |at| Err(self.refuse(at, "this is only for a `page`")));
        };
        if schema.players.is_some() {
            let message = "a page has one keyboard, so it takes no `players`; declare each player's keys as inputs";
            return Err(self.refuse(&page, message));
        }
        let state = table.state.ok_or_else(|| {
            self.refuse(&page, "a page needs `state`, an expression such as \"({ score, ship })\"")
        })?;
        let placed =
            |text: Text| Placed { place: self.source.place(text.span()), name: text.into_inner() };
        let controls = controls.into_iter().zip(&schema.input);
        sources.page = Some(Page {
            file: sources.js[sources.js.len() - 1].clone(),
            state: placed(state),
            over: table.over.map(placed),
            start: table.start.map(placed),
            pointer_target: table.pointer_target.map(Spanned::into_inner),
            controls: controls
                .map(|((name, control), field)| self.control(name, control, &field.domain))
                .collect::<Result<_>>()?,
        });
        Ok(())
    }

    fn control(
        &self,
        name: Text,
        control: Option<Control>,
        domain: &Domain,
    ) -> Result<(String, Control)> {
        let is_bool = *domain == Domain::Bool;
        let is_whole = matches!(domain, Domain::Int { .. });
        let problem = match control {
            None => "it would do nothing to the page; give it `key`, `pointer` or `click`",
            Some(Control::Key(_) | Control::Pointer(PointerPart::Down)) if !is_bool => {
                "a key or a button is up or down, so it takes `type = \"bool\"`"
            }
            Some(Control::Pointer(PointerPart::X | PointerPart::Y))
                if !is_whole && !matches!(domain, Domain::Float { .. }) =>
            {
                "a pointer's place takes `min` and `max`, in pixels"
            }
            Some(Control::Click(_)) if !is_bool && !is_whole => {
                "a click takes `type = \"bool\"`, or whole numbers that choose an element"
            }
            Some(control) => return Ok((name.into_inner(), control)),
        };
        Err(self.refuse(&name, format!("field `{}`: {problem}", name.get_ref())))
    }

    pub(super) fn frame_rates(
        &self,
        rates: Option<Spanned<Vec<Spanned<f64>>>>,
    ) -> Result<Vec<f64>> {
        let rates = rates.into_iter().flat_map(Spanned::into_inner);
        let checked = |rate| self.within("frame_rates", Some(rate), 1.0, MOST_FRAMES_A_SECOND);
        rates.filter_map(|rate| checked(rate).transpose()).collect()
    }
}

/// The keys of a game's table that [`TableReader::add_browser`] reads.
pub struct WebKeys {
    page: Option<Text>,
    state: Option<Text>,
    over: Option<Text>,
    start: Option<Text>,
    pointer_target: Option<Text>,
    dom: Option<Spanned<bool>>,
    seed_random: Option<Text>,
    frame_rates: Option<std::ops::Range<usize>>,
}

impl WebKeys {
    pub(super) fn take(table: &mut GameTable) -> Self {
        Self {
            page: table.page.take(),
            state: table.state.take(),
            over: table.over.take(),
            start: table.start.take(),
            pointer_target: table.pointer_target.take(),
            dom: table.dom.take(),
            seed_random: table.seed_random.take(),
            frame_rates: table.frame_rates.as_ref().map(Spanned::span),
        }
    }
}
