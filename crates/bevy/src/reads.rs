//! What lies at a path of an asset source.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use bevy_asset::io::{AssetReaderError, Reader};
use bevy_asset::{AssetPath, AssetServer, AssetServerMode};
use bevy_ecs::error::BevyError;
use bevy_tasks::futures_lite::{AsyncReadExt, StreamExt};
use temperament::{disk, limits};

/// Every path that a load asked for.
pub(crate) type Reads = BTreeMap<PathBuf, Found>;

#[derive(Clone, PartialEq)]
pub(crate) enum Found {
    File(Arc<[u8]>),
    /// Its `.npc` files, in order.
    Folder(Vec<PathBuf>),
    Missing,
    Unreadable(String),
}

impl Found {
    pub fn size(&self) -> usize {
        if let Found::File(bytes) = self { bytes.len() } else { 0 }
    }

    /// A file that has just become empty is a save in progress, and keeps its last content.
    pub fn or_kept(self, before: Option<&Found>) -> Found {
        match (&self, before) {
            (Found::File(now), Some(kept @ Found::File(_))) if now.is_empty() => kept.clone(),
            _ => self,
        }
    }
}

pub(crate) async fn read(reader: &mut dyn Reader, path: &Path) -> Found {
    // One byte too many is enough for a file to be refused.
    let most = if disk::is_built(path) { limits::MAX_IR_BYTES } else { limits::MAX_SOURCE_BYTES };
    let mut bytes = Vec::new();
    match AsyncReadExt::read_to_end(&mut reader.take(most as u64 + 1), &mut bytes).await {
        Ok(_) => Found::File(bytes.into()),
        Err(error) => Found::Unreadable(error.to_string()),
    }
}

/// Looks at a path in the same asset source as `root`.
pub(crate) async fn look(server: &AssetServer, root: &AssetPath<'_>, path: &Path) -> Found {
    if path != root.path() && AssetPath::from_path(path).is_unapproved() {
        return Found::Unreadable("it lies outside the assets folder".into());
    }
    let found = fetch(server, root, path.strip_prefix(".").unwrap_or(path)).await;
    found.unwrap_or_else(|error| Found::Unreadable(error.to_string().trim_end().into()))
}

async fn fetch(
    server: &AssetServer,
    root: &AssetPath<'_>,
    path: &Path,
) -> Result<Found, BevyError> {
    let source = server.get_source(root.source())?;
    let reader = match server.mode() {
        AssetServerMode::Unprocessed => source.reader(),
        AssetServerMode::Processed => source.processed_reader()?,
    };
    if !disk::is_source(path) && reader.is_directory(path).await.unwrap_or(false) {
        let is_hidden = |name: &std::ffi::OsStr| name.as_encoded_bytes().starts_with(b".");
        let mut files: Vec<PathBuf> = reader.read_directory(path).await?.collect().await;
        files.retain(|file| disk::is_source(file) && !file.file_name().is_some_and(is_hidden));
        files.sort();
        return Ok(Found::Folder(files));
    }
    match reader.read(path).await {
        Ok(mut file) => Ok(read(&mut *file, path).await),
        Err(AssetReaderError::NotFound(_)) => Ok(Found::Missing),
        Err(error) => Err(error.into()),
    }
}
