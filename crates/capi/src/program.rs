//! Loading programs, and following their edits.

use std::ffi::c_char;
use std::ptr::null_mut;
use std::time::Duration;

use temperament::{LoadError, MemoryFiles, Program, Report, Source, World};

use crate::pointers::{array, free, output, owned, shared, text, unique};
use crate::status::{TMT_BAD_VALUE, TmtStatus, call, refuse};
use crate::text::{Format, TmtFormat};
use crate::world::TmtWorld;

/// Behaviour that is ready to run.
pub struct TmtProgram(pub(crate) Program);

/// A program on disk: a root .npc file and all that it imports, or a file of built IR.
pub struct TmtSource(pub(crate) Source);

/// A behaviour file or a table that the game has read for itself.
#[repr(C)]
pub struct TmtFile {
    /// Where imports find it. Borrowed.
    pub path: *const c_char,
    /// Its content, as it would be on disk. Borrowed.
    pub bytes: *const u8,
    /// The number of bytes.
    pub length: usize,
}

/// Compiles the file whose path is `root`, and those of `files` that it imports.
///
/// `*program` is owned: tmt_program_free.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tmt_program_compile(
    root: *const c_char,
    files: *const TmtFile,
    count: usize,
    program: *mut *mut TmtProgram,
) -> TmtStatus {
    call(|| unsafe {
        let root = text(root, "root")?;
        let program = output(program, "program")?;
        let mut memory = MemoryFiles::new();
        for file in array(files, count, "files")? {
            memory.insert(text(file.path, "path")?, array(file.bytes, file.length, "bytes")?);
        }
        program.write(owned(TmtProgram(memory.compile(root).program?)));
        Ok(())
    })
}

/// Loads the text that `temperament build` writes.
///
/// `*program` is owned: tmt_program_free.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tmt_program_from_ron(
    ron: *const c_char,
    program: *mut *mut TmtProgram,
) -> TmtStatus {
    call(|| unsafe {
        let ron = text(ron, "ron")?;
        let program = output(program, "program")?;
        program.write(owned(TmtProgram(Program::from_ron(ron)?)));
        Ok(())
    })
}

/// Frees a program. Worlds that run it carry on.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tmt_program_free(program: *mut TmtProgram) {
    unsafe { free(program) }
}

/// Loads a program, and reads its files again only on tmt_source_reload.
///
/// `*source` is owned: tmt_source_free.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tmt_source_load(
    path: *const c_char,
    source: *mut *mut TmtSource,
) -> TmtStatus {
    call(|| unsafe { open(path, source, |path| Source::load(path)) })
}

/// Loads a program, and compiles each later edit on another thread, for tmt_source_apply.
///
/// `*source` is owned: tmt_source_free.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tmt_source_watch(
    path: *const c_char,
    source: *mut *mut TmtSource,
) -> TmtStatus {
    call(|| unsafe { open(path, source, |path| Source::watch(path)) })
}

/// Like tmt_source_watch, but reads the files every so many seconds. It suits a network drive.
///
/// `*source` is owned: tmt_source_free.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tmt_source_poll(
    path: *const c_char,
    seconds: f64,
    source: *mut *mut TmtSource,
) -> TmtStatus {
    call(|| unsafe {
        let interval = Duration::try_from_secs_f64(seconds).ok().filter(|it| !it.is_zero());
        let interval = interval.ok_or_else(|| {
            refuse(TMT_BAD_VALUE, format!("can't poll every {seconds:?} seconds"))
        })?;
        open(path, source, |path| Source::poll(path, interval))
    })
}

/// Refuses every later edit that would break the game, as it does a typo. `contract` is the text that
/// `temperament contract` writes. It is itself refused if the program already breaks that.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tmt_source_set_contract(
    source: *mut TmtSource,
    contract: *const c_char,
) -> TmtStatus {
    call(|| unsafe { Ok(unique(source, "source")?.0.set_contract(text(contract, "contract")?)?) })
}

/// The program that was last loaded or applied.
///
/// `*program` is owned: tmt_program_free.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tmt_source_program(
    source: *const TmtSource,
    program: *mut *mut TmtProgram,
) -> TmtStatus {
    call(|| unsafe {
        let source = shared(source, "source")?;
        let program = output(program, "program")?;
        program.write(owned(TmtProgram(source.0.program().clone())));
        Ok(())
    })
}

/// Swaps the latest edit into the world, if one has finished compiling. It never waits, so call it
/// every frame. A broken edit is not a refusal: `*loaded` is false, the world keeps its program, and
/// the report has the errors.
///
/// `*report` is null if there was no edit, and otherwise owned: tmt_text_free.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tmt_source_apply(
    source: *mut TmtSource,
    world: *mut TmtWorld,
    format: TmtFormat,
    loaded: *mut bool,
    report: *mut *mut c_char,
) -> TmtStatus {
    unsafe { swap(source, world, format, loaded, report, Source::apply) }
}

/// Like tmt_source_apply, but reads and compiles the files now, on this thread.
///
/// `*report` is owned: tmt_text_free.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tmt_source_reload(
    source: *mut TmtSource,
    world: *mut TmtWorld,
    format: TmtFormat,
    loaded: *mut bool,
    report: *mut *mut c_char,
) -> TmtStatus {
    let reload = |source: &mut Source, world: &mut World| Some(source.reload(world));
    unsafe { swap(source, world, format, loaded, report, reload) }
}

/// Stops a source's watching, and frees it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tmt_source_free(source: *mut TmtSource) {
    unsafe { free(source) }
}

unsafe fn open(
    path: *const c_char,
    source: *mut *mut TmtSource,
    load: impl FnOnce(&str) -> Result<Source, LoadError>,
) -> crate::status::Result<()> {
    let (path, source) = unsafe { (text(path, "path")?, output(source, "source")?) };
    source.write(owned(TmtSource(load(path)?)));
    Ok(())
}

unsafe fn swap(
    source: *mut TmtSource,
    world: *mut TmtWorld,
    format: TmtFormat,
    loaded: *mut bool,
    report: *mut *mut c_char,
    swap: impl FnOnce(&mut Source, &mut World) -> Option<Report>,
) -> TmtStatus {
    call(|| unsafe {
        let source = unique(source, "source")?;
        let world = TmtWorld::unique(world)?;
        let loaded = output(loaded, "loaded")?;
        let report = output(report, "report")?;
        let format = Format::new(format)?;
        let outcome = swap(&mut source.0, &mut world.inner);
        loaded.write(outcome.as_ref().is_some_and(Report::is_loaded));
        report.write(outcome.map_or(null_mut(), |outcome| format.report(&outcome)));
        Ok(())
    })
}
