//! `sweep --outcome`.

use crate::folder::Folder;
use crate::population::mill;

fn csv(folder: &Folder, flags: &str) -> Vec<String> {
    folder.run(&format!("sweep a.npc {flags} --csv out.csv")).exits(0);
    folder.read("out.csv").lines().map(String::from).collect()
}

#[test]
fn a_trait_is_held_from_each_spawn_for_every_named_agent() {
    let folder = mill(
        "test \"t\" over 3 seeds { spawn 4 Miller as folk, set pace = 1, run 1h every 1h, expect made > 30 }",
    );
    let header = "pace,least,median,greatest,mean,p10,p90,cases";
    assert_eq!(
        csv(&folder, "pace --outcome made --steps 2"),
        [header, "0,0,0,0,0,0,0,12", "5,50,50,50,50,50,50,12", "10,100,100,100,100,100,100,12"]
    );
    let out = folder
        .run("sweep a.npc pace --outcome made --steps 2")
        .says(&["made, of each of 4 Miller"])
        .out;
    let verdicts: Vec<_> =
        out.lines().skip(4).filter_map(|row| row.split(' ').next_back()).collect();
    assert_eq!(verdicts, ["fails", "passes", "passes"], "{out}");
}

#[test]
fn a_constant_scales_the_whole_spread() {
    let folder = mill("test \"t\" over 50 seeds { play hour }");
    let rows = csv(&folder, "RATE --outcome made --steps 2");
    let numbers = |row: &str| row.split(',').map(|it| it.parse().unwrap()).collect::<Vec<f64>>();
    let [none, once, twice] = [1, 2, 3].map(|row| numbers(&rows[row]));
    assert_eq!([none[0], once[0], twice[0], none[3]], [0.0, 10.0, 20.0, 0.0]);
    assert!(
        20.0 <= once[1] && once[1] < once[2] && once[2] < once[3] && once[3] <= 80.0,
        "{once:?}"
    );
    (1..7).for_each(|column| assert!((twice[column] - 2.0 * once[column]).abs() < 1e-5));
    assert_eq!(csv(&folder, "RATE --outcome made --steps 2 --threads 5"), rows);
}

#[test]
fn two_values_a_world_value_and_a_bool() {
    let folder = mill("test \"t\" { play hour }");
    let means = |flags| {
        csv(&folder, flags)
            .iter()
            .skip(1)
            .map(|it| it.rsplit(',').nth(3).unwrap().to_owned())
            .collect::<Vec<_>>()
    };
    assert_eq!(means("pace=1..3 RATE=1..2 --outcome made --steps 1"), ["1", "3", "2", "6"]);
    assert_eq!(means("is_open --outcome share(work)"), ["0", "1"]);
    assert_eq!(means("pace --outcome made>60 --steps 2"), ["0", "0", "1"]);
}

#[test]
fn an_until_that_never_comes_true_gives_the_time_allowed() {
    let folder = mill("test \"t\" { spawn Miller, run 4h every 1h until made >= 99 }");
    let out = folder.run("sweep a.npc pace --outcome elapsed --steps 2").exits(0).out;
    let rows: Vec<_> = out
        .lines()
        .skip(4)
        .map(|it| it.replace('●', "").split_whitespace().collect::<Vec<_>>().join(" "))
        .collect();
    assert_eq!(rows, ["0 4h fails", "5 2h passes", "10 1h passes"]);
}

#[test]
fn what_cannot_be_swept_is_refused_with_its_cause() {
    let folder = mill("test \"t\" { play hour }");
    folder.run("sweep a.npc pace --outcome mdae").refuses("can't read the outcome `mdae`");
    folder.run("sweep a.npc pace --outcome made)").refuses("can't read the outcome");
    folder.run("sweep a.npc time --outcome made").refuses("can't hold `time`");
    folder.run("sweep a.npc pace pace --outcome made").refuses("given twice");
    folder.run("sweep a.npc pcae --outcome made").refuses("can't vary `pcae`");
    folder.write("a.npc", folder.read("a.npc").replace("0..1000", "5..RATE"));
    folder
        .run("sweep a.npc RATE --outcome made --steps 2")
        .exits(0)
        .says(&["The first is at RATE 0: the program has an error"]);
}
