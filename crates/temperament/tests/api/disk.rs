//! What can't be read or written gets a clear refusal, at once.

use std::fs;
use std::path::Path;

use temperament::{Source, write_atomically};

fn refusal_of_import(folder: &Path, import: &str) -> String {
    fs::write(folder.join("root.npc"), format!("import \"{import}\"\n")).unwrap();
    let error = Source::load(folder.join("root.npc")).unwrap_err();
    assert_eq!(error.diagnostics().len(), 1, "{error}");
    error.to_string()
}

#[test]
fn a_file_over_the_limit_is_not_read() {
    let folder = tempfile::tempdir().unwrap();
    fs::File::create(folder.path().join("huge.npc")).unwrap().set_len((16 << 20) + 1).unwrap();
    assert!(refusal_of_import(folder.path(), "huge.npc").contains("16 MiB"));
}

#[test]
fn another_encoding_is_named() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("latin.npc"), b"event caf\xe9\n").unwrap();
    assert!(refusal_of_import(folder.path(), "latin.npc").contains("UTF-8"));
    fs::write(folder.path().join("built.ron"), b"\xff\xff").unwrap();
    let error = Source::load(folder.path().join("built.ron")).unwrap_err();
    assert!(error.to_string().contains("UTF-8"), "{error}");
}

#[test]
fn a_write_replaces_the_content_and_leaves_nothing_else() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("save.ron");
    for content in ["first, and longer", "second"] {
        write_atomically(&path, content).unwrap();
        assert_eq!(fs::read_to_string(&path).unwrap(), content);
    }
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);

    let refusal = |path: &Path| write_atomically(path, "x").unwrap_err().to_string();
    assert_eq!(refusal(folder.path()), "it is a folder, not a file");
    assert_eq!(refusal(&folder.path().join("no/such.ron")), "its folder doesn't exist");
}

#[test]
fn a_reader_never_sees_half_of_a_write() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("save.ron");
    let content = |round: u8| vec![round; 200_000];
    write_atomically(&path, content(0)).unwrap();
    std::thread::scope(|scope| {
        let writer =
            scope.spawn(|| (1..20).try_for_each(|it| write_atomically(&path, content(it))));
        while !writer.is_finished() {
            let read = fs::read(&path).unwrap();
            assert!(read == content(read[0]));
        }
        writer.join().unwrap().unwrap();
    });
}

#[cfg(unix)]
mod unix {
    use std::os::unix::fs::{FileTypeExt, PermissionsExt, symlink};

    use super::*;

    fn make_pipe(path: &Path) {
        assert!(std::process::Command::new("mkfifo").arg(path).status().unwrap().success());
    }

    #[test]
    fn a_device_a_pipe_and_a_loop_are_refused() {
        let folder = tempfile::tempdir().unwrap();
        make_pipe(&folder.path().join("pipe.npc"));
        symlink("/dev/null", folder.path().join("device.npc")).unwrap();
        symlink("loop.npc", folder.path().join("loop.npc")).unwrap();
        for (name, cause) in
            [("pipe.npc", "is a pipe"), ("device.npc", "is a device"), ("loop.npc", "form a loop")]
        {
            let refusal = refusal_of_import(folder.path(), name);
            assert!(refusal.contains(cause), "{refusal}");
            let refusal = Source::watch(folder.path().join(name)).unwrap_err().to_string();
            assert!(refusal.contains(cause), "{refusal}");
        }
    }

    #[test]
    fn a_write_keeps_permissions_and_links() {
        let folder = tempfile::tempdir().unwrap();
        let (real, link) = (folder.path().join("real.npc"), folder.path().join("link.npc"));
        let mode = |path: &Path| fs::metadata(path).unwrap().permissions().mode() & 0o777;
        symlink("real.npc", &link).unwrap();
        write_atomically(&link, "new").unwrap();
        fs::write(folder.path().join("plain"), "").unwrap();
        assert_eq!(mode(&real), mode(&folder.path().join("plain")));

        fs::set_permissions(&real, fs::Permissions::from_mode(0o750)).unwrap();
        write_atomically(&link, "newer").unwrap();
        assert!(link.is_symlink());
        assert_eq!((mode(&real), fs::read(&real).unwrap()), (0o750, b"newer".to_vec()));

        fs::set_permissions(&real, fs::Permissions::from_mode(0o444)).unwrap();
        assert_eq!(write_atomically(&link, "x").unwrap_err().to_string(), "it is read-only");
    }

    #[test]
    fn a_write_does_not_replace_a_pipe_or_a_loop() {
        let folder = tempfile::tempdir().unwrap();
        let (pipe, ring) = (folder.path().join("pipe"), folder.path().join("ring"));
        make_pipe(&pipe);
        symlink("ring", &ring).unwrap();
        assert!(write_atomically(&pipe, "x").is_err() && write_atomically(&ring, "x").is_err());
        assert!(fs::metadata(&pipe).unwrap().file_type().is_fifo() && ring.is_symlink());
    }
}
