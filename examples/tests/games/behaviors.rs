use temperament::{Key, Seed, Source, World};

use crate::Folder;

#[test]
fn every_shipped_file_can_be_imported_with_every_other() {
    let folder = Folder::new();
    std::fs::write(folder.file("everything.npc"), "import \"./\"\n").unwrap();
    let source = Source::load(folder.file("everything.npc")).unwrap();
    let mut world = World::new(source.program(), Seed(0));
    let idle = [
        ("Fighter", "patrol"),
        ("Soldier", "patrol"),
        ("Kobold", "explore"),
        ("Villager", "sleep"),
        ("Smith", "stroll"),
        ("Grunt", "patrol"),
        ("Brute", "pass"),
        ("Guard", "patrol"),
        ("GraveZombie", "wander"),
    ];
    for (key, (archetype, action)) in (1..).zip(idle) {
        let agent = world.spawn(archetype, Key(key)).unwrap();
        let chosen = world.decide(agent).unwrap().action().unwrap();
        assert_eq!(world.name(chosen), action, "{archetype}");
    }
}
