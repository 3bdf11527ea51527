//! Programs as assets.

use std::path::{Path, PathBuf};

use bevy_asset::io::Reader;
use bevy_asset::{Asset, AssetLoader, AssetPath, AssetServer, LoadContext};
use bevy_ecs::error::BevyError;
use bevy_reflect::TypePath;
use temperament::{Built, Contract, Diagnostic, MemoryFiles, Program, disk, limits};

use crate::reads::{self, Found, Reads};
use crate::watch::LoadHistory;

/// A program: a root `.npc` file with all that it imports, or a `.ron` file of built IR.
///
/// The first load fails if the files have errors. After a broken edit, it is the last good program.
#[derive(Asset, TypePath, Clone, Debug)]
pub struct Behavior(Program);

impl Behavior {
    /// The program.
    pub fn program(&self) -> &Program {
        &self.0
    }
}

/// For a program that the game has made itself, to add to `Assets<Behavior>`.
impl From<Program> for Behavior {
    fn from(program: Program) -> Self {
        Self(program)
    }
}

/// Why a load gave no program.
pub(crate) struct Failure {
    pub text: String,
    pub diagnostics: Vec<Diagnostic>,
}

impl From<String> for Failure {
    fn from(text: String) -> Self {
        Self { text, diagnostics: Vec::new() }
    }
}

#[derive(TypePath)]
pub(crate) struct BehaviorLoader {
    pub server: AssetServer,
    pub history: LoadHistory,
    /// Each with its asset's path.
    pub contracts: Vec<(String, String)>,
}

impl AssetLoader for BehaviorLoader {
    type Asset = Behavior;
    type Settings = ();
    type Error = BevyError;

    // Imports are not read through `context`. Bevy would forget them when a load fails, and would
    // overflow its stack on two assets that read each other. `watch` follows them instead.
    async fn load(
        &self,
        reader: &mut dyn Reader,
        _: &(),
        context: &mut LoadContext<'_>,
    ) -> Result<Behavior, BevyError> {
        let root = context.path().clone();
        let before = self.history.reads(&root);
        let mut reads = Reads::new();
        let found = reads::read(reader, root.path()).await.or_kept(before.get(root.path()));
        reads.insert(root.path().to_owned(), found);
        let mut built = self.build(&root, &before, &mut reads).await;
        if self.server.watching_for_changes() {
            built = self.history.record(root, reads, built);
        }
        // Bevy puts its own words before these.
        built.map(Behavior).map_err(|failure| format!("\n{}", failure.text).into())
    }

    fn extensions(&self) -> &[&str] {
        &["npc", "npc.ron"]
    }
}

impl BehaviorLoader {
    /// Compiles and fetches by turns, until the compiler asks for nothing new.
    async fn build(
        &self,
        root: &AssetPath<'static>,
        before: &Reads,
        reads: &mut Reads,
    ) -> Result<Program, Failure> {
        let own = self.contracts.iter().find(|(path, _)| Path::new(path) == root.path());
        let contract = own.map(|(_, json)| Contract::from_json(json.as_bytes())).transpose();
        let contract = contract.map_err(|cause| format!("can't use its contract: {cause}"))?;
        if let Some(Found::File(bytes)) = reads.get(root.path())
            && disk::is_built(root.path())
        {
            let not_text = |_| "it is not UTF-8 text, as built IR is".to_owned();
            let text = str::from_utf8(bytes).map_err(not_text)?;
            let program = Program::from_ron(text).map_err(|error| error.to_string())?;
            return Ok(temperament::kept_to(program, contract.as_ref(), root.path())
                .map_err(|it| it.to_string())?);
        }
        let mut size = 0;
        loop {
            let built = compile(&in_memory(reads)?, root.path(), contract.as_ref());
            let mut wanted: Vec<PathBuf> = built.missing.into_iter().chain(built.folders).collect();
            let known = reads.len();
            while let Some(path) = wanted.pop() {
                if reads.contains_key(&path) {
                    continue;
                }
                let found = reads::look(&self.server, root, &path).await.or_kept(before.get(&path));
                if let Found::Folder(files) = &found {
                    wanted.extend_from_slice(files);
                }
                size += found.size();
                reads.insert(path, found);
                // The compiler would refuse it too, but only once a whole folder was in memory.
                if size > limits::MAX_PROGRAM_BYTES {
                    let limit = limits::MAX_PROGRAM_BYTES >> 20;
                    return Err(format!(
                        "its files are over the program size limit of {limit} MiB"
                    )
                    .into());
                }
            }
            if reads.len() == known {
                return built.program.map_err(|errors| Failure {
                    text: errors.to_string(),
                    diagnostics: errors.diagnostics().to_vec(),
                });
            }
        }
    }
}

fn in_memory(reads: &Reads) -> Result<MemoryFiles, String> {
    let mut files = MemoryFiles::new();
    for (path, found) in reads {
        match found {
            Found::File(bytes) => files.insert(path, &bytes[..]),
            Found::Folder(_) => files.insert_folder(path),
            Found::Missing => {}
            Found::Unreadable(cause) => {
                return Err(format!("can't read `{}`: {cause}", path.display()));
            }
        }
    }
    Ok(files)
}

/// The limits on nesting allow for a main thread's stack, and a task pool's is smaller.
fn compile(files: &MemoryFiles, root: &Path, contract: Option<&Contract>) -> Built {
    let compile = || files.compile_for(root, contract);
    std::thread::scope(|scope| {
        match std::thread::Builder::new().stack_size(8 << 20).spawn_scoped(scope, compile) {
            Ok(thread) => thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
            Err(_) => compile(),
        }
    })
}
