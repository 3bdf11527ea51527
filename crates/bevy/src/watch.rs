//! Following a program's files by reading them again.
//!
//! Bevy's watcher can't do it: it knows nothing of a failed load's imports, and reloads nothing when
//! a file is deleted or joins an imported folder.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use bevy_asset::{AssetLoadFailedEvent, AssetPath, AssetServer};
use bevy_ecs::prelude::*;
use bevy_tasks::IoTaskPool;
use bevy_time::{Real, Time};
use temperament::Program;
use tracing::error;

use crate::asset::Failure;
use crate::reads::{self, Found, Reads};
use crate::{Behavior, NotReloaded};

const INTERVAL: Duration = Duration::from_millis(150);

/// What each root's latest load read. It stays empty unless Bevy watches for changes.
#[derive(Resource, Clone, Default)]
pub(crate) struct LoadHistory(Arc<Mutex<HashMap<AssetPath<'static>, Record>>>);

#[derive(Default)]
struct Record {
    reads: Reads,
    /// The last good one.
    program: Option<Program>,
    /// A broken edit that the game hasn't heard of.
    untold: Option<Failure>,
    /// The latest look, if it differed from `reads`, and how many looks in a row were the same.
    edit: Option<(Reads, u64)>,
}

impl LoadHistory {
    pub fn reads(&self, root: &AssetPath<'static>) -> Reads {
        self.lock().get(root).map(|record| record.reads.clone()).unwrap_or_default()
    }

    /// Notes a load, and gives the last good program if there is one.
    ///
    /// Both watchers may load one edit, and Bevy repeats a load that fails. So the same files give
    /// the same program, and a broken edit is no failed load: that way each edit is reported once.
    pub fn record(
        &self,
        root: AssetPath<'static>,
        reads: Reads,
        built: Result<Program, Failure>,
    ) -> Result<Program, Failure> {
        let mut records = self.lock();
        let record = records.entry(root).or_default();
        let is_new = record.reads != reads;
        record.reads = reads;
        record.edit = None;
        match (built, &record.program) {
            (_, Some(program)) if !is_new => Ok(program.clone()),
            (Err(failure), Some(program)) => {
                record.untold = Some(failure);
                Ok(program.clone())
            }
            (built, _) => {
                record.program = built.as_ref().ok().cloned();
                record.untold = None;
                built
            }
        }
    }

    async fn look_again(&self, server: &AssetServer) {
        let roots: Vec<_> = self.lock().keys().cloned().collect();
        for root in roots {
            let mut now = self.reads(&root);
            for (path, found) in &mut now {
                *found = reads::look(server, &root, path).await.or_kept(Some(found));
            }
            let is_due = self.lock().get_mut(&root).is_some_and(|record| record.note(now));
            if is_due {
                server.reload(root);
            }
        }
    }

    fn lock(&self) -> MutexGuard<'_, HashMap<AssetPath<'static>, Record>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Record {
    /// True once for each edit: on the second look that sees it, when the save must be over.
    fn note(&mut self, now: Reads) -> bool {
        let looks = self.edit.take().filter(|(seen, _)| *seen == now).map_or(1, |edit| edit.1 + 1);
        self.edit = (now != self.reads).then_some((now, looks));
        self.edit.is_some() && looks == 2
    }
}

#[derive(Default)]
pub(crate) struct Polling {
    due: Duration,
    /// The task that is looking holds a second reference.
    busy: Arc<()>,
}

pub(crate) fn poll(
    server: Res<AssetServer>,
    history: Res<LoadHistory>,
    time: Res<Time<Real>>,
    mut failures: MessageReader<AssetLoadFailedEvent<Behavior>>,
    mut polling: Local<Polling>,
) {
    if !server.watching_for_changes() {
        return;
    }
    // A root that isn't there never reaches the loader.
    for AssetLoadFailedEvent { path, .. } in failures.read() {
        let reads = Reads::from([(path.path().to_owned(), Found::Missing)]);
        history.lock().entry(path.clone()).or_insert(Record { reads, ..Record::default() });
    }
    if time.elapsed() < polling.due || Arc::strong_count(&polling.busy) > 1 {
        return;
    }
    polling.due = time.elapsed() + INTERVAL;
    history.lock().retain(|root, _| server.get_path_id(root).is_some());
    let server = server.clone();
    let history = history.clone();
    let busy = polling.busy.clone();
    let look = async move {
        history.look_again(&server).await;
        drop(busy);
    };
    IoTaskPool::get().spawn(look).detach();
}

pub(crate) fn report_broken_edits(
    server: Res<AssetServer>,
    history: Res<LoadHistory>,
    mut broken: MessageWriter<NotReloaded>,
) {
    for (root, record) in history.lock().iter_mut() {
        if let Some(Failure { text, diagnostics }) = record.untold.take()
            && let Some(behavior) = server.get_handle::<Behavior>(root)
        {
            error!("{root} not reloaded; the last good program is still running\n{text}");
            broken.write(NotReloaded { behavior: behavior.id(), text, diagnostics });
        }
    }
}
