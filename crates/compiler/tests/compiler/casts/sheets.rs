//! A cast's sheet, as people and spreadsheets save it: read as the clean one, or else reported.

use super::{compiled, members};
use temperament_compiler::{Compilation, MemoryFiles, SourceKind};
use temperament_runtime::{Key, Seed, World};

const BEAST: &str = "enum Mood { calm, very_wild }
action bite, flee
archetype Beast {
  trait nerve = 50
  trait rabid: bool
  trait mood: Mood
  trait nap = 10s
  tank fear
  rain {
    | event  | fear |
    | bitten |  40% |
  }
  decide ratio odds { bite : flee = 1 : 1 }
}
event bitten
cast extends Beast from \"cast.csv\"";

const CLEAN: &str = "name,nerve,rabid,mood,nap,valve fear,odds,extends
Wolf,1234.5,true,very_wild,90s,50%,2:3,
Bär,-0.5,false,,,,13:5,
Dire Wolf,,,calm,,1.5,,Wolf
";

const VALUES: &str = "Wolf 1234.5 true very_wild 90 20 bite=2 flee=3
Bär -0.5 false calm 10 40 bite=13 flee=5
Dire_Wolf 1234.5 true calm 90 60 bite=2 flee=3
";

fn read(sheet: impl Into<Vec<u8>>) -> Compilation {
    compiled(&MemoryFiles::from_iter([("main.npc", BEAST.into()), ("cast.csv", sheet.into())]))
}

/// Each finding in the sheet, as `line code: message; help`.
fn findings(read: &Compilation) -> Vec<String> {
    let all = read
        .diagnostics
        .iter()
        .filter(|it| it.is_error() || read.sources[it.span.file].kind == SourceKind::Sheet);
    let said = all.map(|it| {
        let line = read.sources.position(it.span).line;
        format!("{line} {}: {}; {}", it.code, it.message, it.help.as_ref().unwrap())
    });
    said.collect()
}

/// Each row's traits, its fear after a bite, and its parts.
fn values(read: &Compilation) -> String {
    let program = read.program.as_ref().unwrap_or_else(|| panic!("{:#?}", findings(read)));
    let mut world = World::new(program, Seed(0));
    let rows = (0..).zip(program.archetypes().skip(1)).map(|(key, name)| {
        let agent = world.spawn(name, Key(key)).unwrap();
        world.emit(agent, world.event("bitten").unwrap()).unwrap();
        let [nerve, rabid, mood, nap, fear] = ["nerve", "rabid", "mood", "nap", "fear"]
            .map(|it| world.get(agent, world.var(it).unwrap()).unwrap());
        let [nerve, nap, fear] = [nerve, nap, fear].map(|it| it.number().unwrap());
        let (rabid, mood) = (rabid.bool().unwrap(), world.name(mood.variant().unwrap()));
        format!(
            "{name} {nerve} {rabid} {mood} {nap} {fear} {}\n",
            members(program.ir(), name, "odds")
        )
    });
    rows.collect()
}

fn each_line(change: impl Fn(usize, &str) -> String) -> String {
    CLEAN.lines().enumerate().map(|(number, line)| change(number, line) + "\n").collect()
}

#[test]
fn every_way_of_saving_it_reads_the_same() {
    let german = CLEAN.replace(',', ";").replace('.', ",");
    let texts = [
        CLEAN.to_owned(),
        CLEAN.trim_end().to_owned(),
        CLEAN.replace('\n', "\r\n"),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace('\n', "\n,,,,,,,\n\n"),
        CLEAN.replace(',', "\t"),
        CLEAN.replace(',', " | "),
        CLEAN.replace(',', ", "),
        CLEAN.replace("Dire Wolf", "Dire\u{A0}Wolf").replace("Bär", "Ba\u{308}r"),
        CLEAN.replace("Dire Wolf", "Dire-Wolf").replace(",Wolf\n", ",WOLF\n"),
        CLEAN.replace("nerve,", "Nerve ,").replace("valve fear", "Valve-Fear").replace("name", ""),
        CLEAN.replace("true", "TRUE").replace("false", "False").replace("very_wild", "Very Wild"),
        CLEAN.replace("1234.5", "\"1,234.50\"").replace("-0.5", "(0.5)").replace("50%", "50.00 %"),
        CLEAN.replace("1234.5", "1.2345E+03").replace("-0.5", "−0.5").replace("90s", "1.5 min"),
        CLEAN.replace("1234.5", "1234.5..1234.5").replace("90s", "90 seconds"),
        CLEAN.replace("2:3", "02:03:00").replace("13:5", "13:05"),
        CLEAN.replace("2:3", "2:03:00 AM").replace("13:5", "01:05:00\u{202F}PM"),
        CLEAN.replace("2:3", "'2 : 3"),
        format!("\u{FEFF}{CLEAN}"),
        format!("Beasts of the north,,,\nNerve\n\n{CLEAN}# checked on Monday\n"),
        format!("{CLEAN}{}\n", CLEAN.lines().next().unwrap()),
        format!("sep=;\n{german}"),
        german.replace("true", "WAHR").replace("false", "FALSCH").replace("1234,5", "1.234,5"),
        each_line(|_, line| format!("\"{}\"", line.replace(',', "\",\""))),
        each_line(|_, line| format!(",,{line},")),
        each_line(|_, line| line.trim_end_matches(',').to_owned()),
        each_line(|at, line| {
            format!("{},{line}", if at == 0 { String::new() } else { at.to_string() })
        }),
        each_line(|at, line| {
            format!("{line},{}", ["notes", "\"lean, grey\"", "\"two\nlines\"", "3 of them"][at])
        }),
    ];
    let utf16 = format!("\u{FEFF}{}", CLEAN.replace(',', "\t"))
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    let legacy = CLEAN.chars().map(|c| c as u8).collect();
    for sheet in texts.map(String::into_bytes).into_iter().chain([utf16, legacy]) {
        let read = read(sheet.clone());
        let sheet = String::from_utf8_lossy(&sheet);
        assert_eq!(findings(&read), [""; 0], "{sheet}");
        assert_eq!(values(&read), VALUES, "{sheet}");
    }
}

#[test]
fn what_could_be_misread_is_reported_once_with_its_line() {
    for (sheet, start, words) in [
        ("", "1 bad-table", "no table"),
        ("Wolf,60\nBear,70", "1 bad-table", "no header"),
        ("name,Wolf,Bear\nnerve,60,70\nnap,1s,2s", "2 bad-table", "Transpose"),
        ("nerve,nap\nWolf,60,", "1 bad-table", "above the names"),
        ("name,nevre\nWolf,60", "1 unknown-name", "did you mean `nerve`?"),
        ("name,fear\nWolf,50%", "1 unknown-name", "did you mean `valve fear`?"),
        ("name,nerve,temper\nWolf,1,calm", "1 unknown-name", "the headings can be"),
        ("name,nerve,mad\nWolf,1,TRUE", "1 unknown-name", "the headings can be"),
        ("name,nerve,parts\nWolf,1,2:3", "1 unknown-name", "the headings can be"),
        ("name,nap,nerve (%)\nWolf,1s,60", "1 unknown-name", "put the `%`"),
        ("name,nerve,Nerve\nWolf,1,2", "1 duplicate-setting", "given twice"),
        ("name,nerve\nWolf,0,5", "2 bad-table", "write `0.5`"),
        ("name,nerve,valve fear\nWolf,0,1,\nBear,1,", "2 unread-cell", "split at its comma"),
        ("name;nerve\nWolf;1,250", "2 bad-table", "decimals or thousands"),
        ("name,nerve\nWolf,1.250", "2 doubtful-number", "`1250`"),
        ("name,nerve\nWolf,30-50", "2 bad-table", "`30..50`"),
        ("name,nerve\nWolf,30...50", "2 bad-table", "`30..50`"),
        ("name,nerve\nWolf,01.05.2024", "2 bad-table", "not a number"),
        ("name,nerve\nWolf,#REF!", "2 bad-table", "not a number"),
        ("name,nap\nWolf,00:01:30", "2 bad-table", "with its unit"),
        ("name,rabid\nWolf,x", "2 bad-table", "neither true nor false"),
        ("name,mood\nWolf,wild", "2 unknown-name", "`calm` and `very_wild`"),
        ("name,odds\nWolf,1.298611111", "2 bad-table", "format the column as text"),
        ("name,odds\nWolf,2:3:1", "2 bad-extension", "3 parts"),
        ("name,valve fear\nWolf,1..2", "2 bad-table", "only a trait"),
        ("name,nerve\n,60\nWolf,1", "2 bad-table", "no name"),
        ("name,nerve\nWolf (old),60", "2 bad-table", "can't be the name"),
        ("name,nerve\nWolf,1\nWolf,2", "3 duplicate-name", "twice"),
        ("name,extends\nWolf,Baest", "2 unknown-name", "did you mean `Beast`?"),
        ("name,nerve,parent\nWolf,1,\nCub,2,Wolf", "1 unread-cell", "did you mean `extends`?"),
        ("Bear,70\nname,nerve\nWolf,60", "1 unread-cell", "above the header"),
        ("name,nerve\nWolf,60\nBear;70", "3 unread-cell", "its row isn't read"),
        ("Wolf\nBear", "1 unread-cell", "only as the heading"),
        ("name,nerve,notes\nWolf,1,\"big\nBear,2,", "2 bad-table", "runs on"),
        ("name,nerve,notes\nWolf,1,\"big\nBear,2,small\"", "2 unread-cell", "runs on"),
        ("name,notes,nerve\nWolf,\"big,60", "2 bad-table", "makes one cell"),
        (
            "<<<<<<< ours\nname,nerve\n=======\nname,nap\n>>>>>>> theirs\n",
            "1 merge-conflict",
            "merge",
        ),
    ] {
        let found = findings(&read(sheet));
        assert!(
            matches!(&found[..], [one] if one.starts_with(start) && one.contains(words)),
            "{sheet}\n{found:#?}"
        );
    }
    // `Волк` in Windows-1251.
    let found = findings(&read(*b"name,nerve\n\xC2\xEE\xEB\xEA,60"));
    assert!(matches!(&found[..], [one] if one.starts_with("2 bad-encoding")), "{found:#?}");
}

#[test]
fn rows_share_their_parents_tables() {
    let cells = ["7,,,,,,", "1..2,true,,,,,", ",,calm,3s,,2:1,", ",,,,50%,,", "9,,,,2,,Row 0"];
    let rows: String =
        (0..200).map(|row| format!("Row {row},{}\n", cells[row % cells.len()])).collect();
    let read = read(format!("{}\n{rows}", CLEAN.lines().next().unwrap()));
    let ir = read.program.as_ref().unwrap().ir();
    // The first row with a valve needs tables of its own, which the others then share.
    assert_eq!((ir.archetypes.len(), ir.heirs.len()), (2, 199));
}

#[test]
fn the_sheet_is_watched_even_while_it_is_missing() {
    let source =
        "archetype Beast {}\ncast extends Beast from \"cast.csv\"\narchetype Cub extends Wolf {}";
    let read = compiled(&MemoryFiles::from_iter([("main.npc", source)]));
    assert_eq!(read.diagnostics.iter().map(|it| it.code).collect::<Vec<_>>(), ["missing-file"]);
    assert!(read.reads.files.iter().any(|it| it.ends_with("cast.csv")));
}
