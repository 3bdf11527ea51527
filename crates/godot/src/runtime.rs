//! A world and its program: loading, edits, saves and the inspector.

use godot::prelude::*;
use temperament::{Access, Contract, Decisions, Key, Program, Report, Save, Seed, Source, World};

use crate::Result;
use crate::convert::{Giver, dictionary};

/// A refused call changes nothing, gives false or an empty value, and is an error in Godot's output.
#[derive(GodotClass)]
#[class(init, tool, base = RefCounted)]
pub struct NpcRuntime {
    /// Whether a point comes back as a Vector3, and not a Vector2.
    #[var]
    is_3d: bool,
    /// Why the latest refused call was refused.
    #[var]
    last_error: GString,
    world: Option<World>,
    source: Option<Source>,
    pub(crate) decisions: Decisions,
}

#[godot_api]
impl NpcRuntime {
    /// Loads a file on the disk, and follows its edits. `contract` may be empty.
    #[func]
    fn open_file(&mut self, path: GString, seed: i64, contract: GString) -> bool {
        let watch = || -> Result<Source> {
            let mut source = Source::watch(path.to_string())?;
            if !contract.is_empty() {
                source.set_contract(&contract.to_string())?;
            }
            Ok(source)
        };
        let Some(source) = self.logged(watch()) else { return false };
        self.world = Some(World::new(source.program(), Seed(seed as u64)));
        self.source = Some(source);
        true
    }

    /// Loads built IR.
    #[func]
    fn open_built(&mut self, built: GString, seed: i64, contract: GString) -> bool {
        let load = || -> Result<Program> {
            let contract = (!contract.is_empty())
                .then(|| Contract::from_json(contract.to_string().as_bytes()));
            let program = Program::from_ron(&built.to_string())?;
            Ok(temperament::kept_to(
                program,
                contract.transpose()?.as_ref(),
                "the built program".as_ref(),
            )?)
        };
        let Some(program) = self.logged(load()) else { return false };
        self.world = Some(World::new(&program, Seed(seed as u64)));
        self.source = None;
        true
    }

    /// The built IR of a file on the disk.
    #[func]
    fn build(&mut self, path: GString) -> GString {
        let built = Source::load(path.to_string()).map(|source| source.program().to_ron());
        self.logged(built.map_err(Into::into)).unwrap_or_default().as_str().into()
    }

    /// Swaps in the latest edit, and gives `loaded` and `text`; or nothing. It never waits.
    #[func]
    fn apply(&mut self) -> VarDictionary {
        self.swap(Source::apply)
    }

    /// The same, but it reads the files now.
    #[func]
    fn reload(&mut self) -> VarDictionary {
        self.swap(|source, world| Some(source.reload(world)))
    }

    #[func]
    fn entries(&mut self) -> PackedStringArray {
        self.with(|world| Ok(world.program().schema().entries.iter().map(GString::from).collect()))
    }

    #[func]
    fn save(&mut self) -> GString {
        self.with(|world| Ok(GString::from(&world.save().to_ron())))
    }

    /// Whatever finds no place in an edited program is a warning.
    #[func]
    fn load(&mut self, save: GString) -> bool {
        self.done(|world| {
            world.load(&Save::from_ron(&save.to_string())?)?;
            world
                .load_report()
                .iter()
                .for_each(|change| godot_warn!("in the loaded save, {change}"));
            Ok(())
        })
    }

    #[func]
    fn take_faults(&mut self) -> PackedStringArray {
        self.with(|world| {
            let faults = world.take_faults().into_iter();
            Ok(faults.map(|it| GString::from(&format!("{}: {}", it.location, it.cause))).collect())
        })
    }

    /// Lets `temperament inspect` attach.
    #[func]
    fn inspect(&mut self, read_only: bool) -> bool {
        let access = if read_only { Access::ReadOnly } else { Access::Full };
        let listening = match &mut self.source {
            Some(source) => source.inspect(access).map_err(Into::into),
            None => Err("only a program that was opened as a file can be inspected".into()),
        };
        self.logged(listening).is_some()
    }

    #[func]
    fn is_paused(&mut self) -> bool {
        self.source.as_mut().and_then(Source::inspector).is_some_and(|it| it.is_paused())
    }

    #[func]
    fn name_agent(&mut self, key: i64, name: GString) {
        let inspector = self.source.as_mut().and_then(Source::inspector);
        inspector.into_iter().for_each(|it| it.name(Key(key as u64), &name.to_string()));
    }

    #[func]
    fn select_agent(&mut self, key: i64) {
        let inspector = self.source.as_mut().and_then(Source::inspector);
        inspector.into_iter().for_each(|it| it.select(Key(key as u64)));
    }
}

impl NpcRuntime {
    fn logged<T>(&mut self, result: Result<T>) -> Option<T> {
        let log = |error: &dyn std::fmt::Display| {
            godot_error!("{error}");
            GString::from(&error.to_string())
        };
        result.inspect_err(|error| self.last_error = log(error)).ok()
    }

    pub(crate) fn with<T: Default>(&mut self, call: impl FnOnce(&mut World) -> Result<T>) -> T {
        let result = self.world.as_mut().ok_or_else(|| "no program is open".into()).and_then(call);
        self.logged(result).unwrap_or_default()
    }

    pub(crate) fn done(&mut self, call: impl FnOnce(&mut World) -> Result<()>) -> bool {
        self.with(|world| call(world).map(|()| true))
    }

    /// Makes a call, and converts what it gave.
    pub(crate) fn give<T, U: Default>(
        &mut self,
        call: impl FnOnce(&mut World) -> Result<T>,
        convert: impl FnOnce(Giver<'_>, T) -> U,
    ) -> U {
        let is_3d = self.is_3d;
        self.with(|world| call(world).map(|got| convert(Giver { world, is_3d }, got)))
    }

    fn swap(
        &mut self,
        swap: impl FnOnce(&mut Source, &mut World) -> Option<Report>,
    ) -> VarDictionary {
        let report = self
            .source
            .as_mut()
            .zip(self.world.as_mut())
            .and_then(|(source, world)| swap(source, world));
        let fields = |it: Report| {
            dictionary([
                ("loaded", it.is_loaded().to_variant()),
                ("text", it.to_string().to_variant()),
            ])
        };
        report.map(fields).unwrap_or_default()
    }
}
