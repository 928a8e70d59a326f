//! Makes the bundle of an adapter or a page, with what it needs of a browser around it.

use std::path::{Path, PathBuf};

use serde_json::{Value as Json, json};

use super::assets::Assets;
use super::bundle::{Bundle, Host};
use super::link::{Loading, link};
use super::modules::Modules;
use super::page;
use super::source_map::Mapped;
use crate::error::{Error, Result};
use crate::event::Listener;
use crate::project::{Game, Project, Surroundings};

/// A game's code before its host is put around it.
pub struct Script {
    /// An expression.
    pub code: Mapped,
    pub assets: Vec<PathBuf>,
    /// More members for the `Site` of `js/web/web.d.ts`.
    pub site: Json,
}

pub fn bundle(
    project: &Project,
    game: &Game,
    entry: &Path,
    listener: Listener<'_>,
) -> Result<Bundle> {
    let sources = &game.sources;
    let name = project.relative(entry);
    let page = sources.page.as_ref().filter(|page| page.file == entry);
    let has_dom = page.is_some() || sources.dom;
    if has_dom && game.surroundings == Surroundings::V1 {
        let message = "was released under surroundings that have no DOM; raise its `version`";
        return Err(Error::Refused(format!("{} {message}", game.name)));
    }
    let folder = entry.parent().unwrap_or(&project.root);
    let loading = Loading {
        project,
        surroundings: game.surroundings,
        bundling: &sources.bundling,
        is_built: sources.build.is_some(),
        site_folder: folder,
    };
    let mut needs_worker = false;
    let Script { code, assets: imported, mut site } = match page {
        Some(page) => page::script(&loading, game, page, listener)?,
        None => {
            let modules = Modules::load(&loading, entry, entry, has_dom)?;
            needs_worker = modules.tests_for_node;
            Script {
                code: link(&modules.graph, game.surroundings)?,
                assets: modules.assets,
                site: json!({}),
            }
        }
    };
    let is_glued = sources.glued.as_ref().is_some_and(|glued| glued.entry == entry);
    let may_load = has_dom || ["fetch", "XMLHttpRequest"].iter().any(|own| code.text.contains(own));
    if is_glued || game.surroundings == Surroundings::V1 || !(may_load || needs_worker) {
        return Ok(Bundle::new(name, code));
    }
    // An adapter's requests count from the project's folder. Vite serves `public` there too.
    let served = if page.is_some() { folder } else { &project.root };
    let folders = [served.into(), served.join("public"), folder.into()];
    let mut assets = Assets::new(project);
    imported.iter().try_for_each(|path| assets.add(path))?;
    assets.add_named(&code, &folders)?;
    if let Some(patterns) = &sources.data {
        let mut paths = patterns.iter().flat_map(|own| glob::glob(own)).flatten().flatten();
        paths.try_for_each(|path| assets.add(&path))?;
    } else if has_dom {
        let lines = code.text.lines().zip(&code.places);
        let own = lines.filter(|(_, place)| place.as_ref().is_some_and(|own| !own.is_library()));
        let markup = site["nodes"].to_string();
        assets.add_mentioned(own.map(|(line, _)| line).chain([&*markup]), &folders[..2])?;
    }
    let host = match page {
        Some(_) => Host::Page,
        None if has_dom => Host::Dom,
        None if needs_worker || !assets.found.is_empty() => Host::Worker,
        None => return Ok(Bundle::new(name, code)),
    };
    site["path"] = if page.is_some() { &name } else { "" }.into();
    site["seedField"] = json!(sources.seed_random);
    Ok(Bundle::hosted(name, host, &site, &json!(assets.found), &code))
}
