//! Looking into a game: the inspector, and recordings.

use std::ffi::c_char;

use temperament::{Access, Key, Recorder};

use crate::pointers::{free, output, owned, text, unique};
use crate::program::TmtSource;
use crate::status::{Refusal, TMT_BAD_FILE, TmtStatus, call, refuse};
use crate::world::TmtWorld;

/// Records a world's calls, for `temperament replay`, `diff` and `inspect`.
pub struct TmtRecorder(Recorder);

/// Lets `temperament inspect` look into the world that is given to tmt_source_apply, from this
/// machine only.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tmt_source_inspect(source: *mut TmtSource, read_only: bool) -> TmtStatus {
    call(|| {
        let access = if read_only { Access::ReadOnly } else { Access::Full };
        unsafe { unique(source, "source") }?
            .0
            .inspect(access)
            .map_err(failed("listen for the inspector"))
    })
}

/// Whether the designer wants the game to stand still. Go on calling tmt_source_apply meanwhile.
/// Without tmt_source_inspect it is false, and the next two do nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tmt_inspector_paused(
    source: *mut TmtSource,
    paused: *mut bool,
) -> TmtStatus {
    call(|| unsafe {
        let inspector = unique(source, "source")?.0.inspector();
        output(paused, "paused")?.write(inspector.is_some_and(|it| it.is_paused()));
        Ok(())
    })
}

/// Gives the agent with this key a name to be shown and found by.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tmt_inspector_name(
    source: *mut TmtSource,
    key: u64,
    name: *const c_char,
) -> TmtStatus {
    call(|| unsafe {
        let (source, name) = (unique(source, "source")?, text(name, "name")?);
        source.0.inspector().into_iter().for_each(|it| it.name(Key(key), name));
        Ok(())
    })
}

/// Has the page follow and show the agent with this key, as on a click in the game's window.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tmt_inspector_select(source: *mut TmtSource, key: u64) -> TmtStatus {
    call(|| unsafe {
        unique(source, "source")?.0.inspector().into_iter().for_each(|it| it.select(Key(key)));
        Ok(())
    })
}

/// Records everything from now on to a file. It replaces no file but an earlier recording.
///
/// `*recorder` is owned: tmt_recorder_free.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tmt_recorder_to_file(
    world: *mut TmtWorld,
    path: *const c_char,
    recorder: *mut *mut TmtRecorder,
) -> TmtStatus {
    call(|| unsafe {
        let (world, path) = (TmtWorld::unique(world)?, text(path, "path")?);
        let recorder = output(recorder, "recorder")?;
        let started = Recorder::to_file(&mut world.inner, path)
            .map_err(failed(&format!("write `{path}`")))?;
        recorder.write(owned(TmtRecorder(started)));
        Ok(())
    })
}

/// Keeps the last stretch of the game in about this many bytes, for tmt_recorder_save.
///
/// `*recorder` is owned: tmt_recorder_free.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tmt_recorder_buffered(
    world: *mut TmtWorld,
    bytes: usize,
    recorder: *mut *mut TmtRecorder,
) -> TmtStatus {
    call(|| unsafe {
        let world = TmtWorld::unique(world)?;
        output(recorder, "recorder")?
            .write(owned(TmtRecorder(Recorder::buffered(&mut world.inner, bytes))));
        Ok(())
    })
}

/// Takes in the calls since this was last called. Call it once a frame, and before freeing the
/// recorder. A refusal, as for a full disk, ends the recording and leaves the game alone.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tmt_recorder_record(
    recorder: *mut TmtRecorder,
    world: *mut TmtWorld,
) -> TmtStatus {
    call(|| unsafe {
        let (recorder, world) = (unique(recorder, "recorder")?, TmtWorld::unique(world)?);
        recorder.0.record(&mut world.inner).map_err(failed("record"))
    })
}

/// Writes all that is recorded so far to a file, and goes on recording.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tmt_recorder_save(
    recorder: *mut TmtRecorder,
    world: *mut TmtWorld,
    path: *const c_char,
) -> TmtStatus {
    call(|| unsafe {
        let (recorder, world, path) =
            (unique(recorder, "recorder")?, TmtWorld::unique(world)?, text(path, "path")?);
        recorder.0.save(&mut world.inner, path).map_err(failed(&format!("write `{path}`")))
    })
}

/// Completes the recorder's file, if it has one, and frees it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tmt_recorder_free(recorder: *mut TmtRecorder) {
    unsafe { free(recorder) }
}

fn failed(what: &str) -> impl Fn(std::io::Error) -> Refusal {
    move |cause| refuse(TMT_BAD_FILE, format!("can't {what}: {cause}"))
}
