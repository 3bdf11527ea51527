//! `temperament inspect`, for each world.

use bevy_app::{App, PreUpdate};
use bevy_asset::{AssetPlugin, AssetServer};
use bevy_ecs::prelude::*;
use temperament::{Access, Inspector, Key, Report};
use tracing::error;

use crate::{NotReloaded, Reloaded, Worlds};

impl Worlds {
    /// Whether the inspector wants the game to stand still. Stop the game's own systems then, and
    /// [`NpcSystems::Think`](crate::NpcSystems::Think).
    pub fn is_paused(&self) -> bool {
        self.by_behavior
            .values()
            .filter_map(|it| it.inspector.as_ref()?.as_ref())
            .any(Inspector::is_paused)
    }

    /// Gives an entity's agent a name in the inspector.
    pub fn name(&mut self, entity: Entity, name: &str) {
        self.inspector(entity).into_iter().for_each(|(inspector, key)| inspector.name(key, name));
    }

    /// Has the inspector follow and show an entity's agent, as on a click in the game's window.
    pub fn select(&mut self, entity: Entity) {
        self.inspector(entity).into_iter().for_each(|(inspector, key)| inspector.select(key));
    }

    fn inspector(&mut self, entity: Entity) -> Option<(&mut Inspector, Key)> {
        let (behavior, key) = self.agents.get(&entity)?;
        Some((self.by_behavior.get_mut(behavior)?.inspector.as_mut()?.as_mut()?, *key))
    }
}

pub(crate) fn start(app: &mut App, access: Access) {
    let plugins = app.get_added_plugins::<AssetPlugin>();
    let folder = plugins.first().map_or("assets", |it| &it.file_path);
    #[cfg(not(target_family = "wasm"))]
    let folder = bevy_asset::io::file::FileAssetReader::get_base_path().join(folder);
    let folder = std::path::PathBuf::from(&folder);
    let update = move |mut worlds: ResMut<Worlds>,
                       server: Res<AssetServer>,
                       mut loaded: MessageReader<Reloaded>,
                       mut broken: MessageReader<NotReloaded>| {
        let loaded = loaded
            .read()
            .map(|it| (it.behavior, true, Report::Loaded(it.changes.clone()).to_string()));
        let reports: Vec<_> =
            loaded.chain(broken.read().map(|it| (it.behavior, false, it.text.clone()))).collect();
        for (id, hosted) in &mut worlds.by_behavior {
            let listen = || {
                let listening =
                    Inspector::listen(folder.join(server.get_path(*id)?.path()), access);
                listening
                    .inspect_err(|cause| {
                        error!("{} can't be inspected: {cause}", hosted.log.program)
                    })
                    .ok()
            };
            let Some(inspector) = hosted.inspector.get_or_insert_with(listen) else { continue };
            for (_, is_loaded, text) in reports.iter().filter(|it| it.0 == *id) {
                inspector.report_in_words(*is_loaded, text.clone());
            }
            inspector.update(&mut hosted.world);
        }
    };
    app.add_systems(PreUpdate, update.after(crate::watch::report_broken_edits));
}
