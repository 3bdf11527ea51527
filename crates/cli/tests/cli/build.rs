use serde_json::json;

use crate::folder::{Folder, WOLF};

#[test]
fn built_ir_drives_without_its_source_and_is_the_same_from_any_folder() {
    let folder = Folder::with(&[("ai/root.npc", "import \"wolf.npc\""), ("ai/wolf.npc", WOLF)]);
    folder.run("build ai/root.npc -o a.ron").exits(0).says(&["1 archetype", "a.ron"]);
    let mut inside = folder.command("build root.npc -o ../b.ir");
    assert!(inside.current_dir(folder.path("ai")).output().unwrap().status.success());
    assert_eq!(folder.read("a.ron"), folder.read("b.ir"));

    std::fs::remove_dir_all(folder.path("ai")).unwrap();
    for built in ["a.ron", "b.ir"] {
        let mut drive = folder.start(&format!("drive {built}"));
        drive.call(json!({"call": "spawn", "agent": 1, "archetype": "Wolf"}));
        drive.call(json!({"call": "emit", "agent": 1, "event": "bitten"}));
        assert_eq!(drive.call(json!({"call": "decide", "agent": 1}))["steps"][0]["action"], "flee");
    }
    folder.run("check a.ron").refuses("built IR");
}

#[test]
fn nothing_is_overwritten_by_mistake() {
    let sheet = "event,fear\nbitten,10%\n";
    let cub = format!("{WOLF}archetype Cub extends Wolf {{ rain from \"rain.csv\" }}");
    let folder = Folder::with(&[
        ("wolf.npc", &cub),
        ("rain.csv", sheet),
        ("bad.npc", "const a = b"),
        ("old.ron", "old"),
    ]);
    folder.run("build bad.npc -o old.ron").exits(1).says(&["unknown-name"]);
    folder.run("build wolf.npc -o wolf.npc").refuses("it is source");
    folder.run("build wolf.npc -o rain.csv").refuses("it is source");
    folder.run("build wolf.npc -o no/such.ron").refuses("its folder doesn't exist");
    assert_eq!(["old.ron", "wolf.npc", "rain.csv"].map(|it| folder.read(it)), ["old", &cub, sheet]);
}
