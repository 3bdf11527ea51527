//! A sheet that doesn't load gets its one cause, and what the help says to do makes it load.

use super::{clean, read};

#[track_caller]
fn is_refused_and_mended(sheet: &str, line: u32, words: &str, values: &str) {
    let read = read(sheet);
    let finding = read.only("bad-table", line, words);
    assert_eq!(clean(&read.mended(finding)[0]), values);
}

#[test]
fn a_unit_in_a_heading_moves_into_the_cells() {
    is_refused_and_mended(
        "Action,Fear (%),Anger (%)\nbitten,20,5\nfed,-5,15\n",
        1,
        "write `Fear`, and put the `%` in each cell",
        "bitten anger 0.05, bitten fear 0.2, fed anger 0.15, fed fear -0.05",
    );
    for heading in ["fear %", "% fear", "Fear [in %]", "\"Fear, %\""] {
        let sheet = format!("event;{heading};joy\nbitten;(12,5);1\nfed;5%;\n");
        let values = "bitten fear -0.125, bitten joy 1, fed fear 0.05";
        is_refused_and_mended(&sheet, 1, "has a unit", values);
    }
}

#[test]
fn a_transposed_table_is_told_so() {
    let help = "so that `fear` heads a column and `bitten` starts a row";
    read("Need,bitten,fed\nfear,20%,-5%\nanger,5%,15%\n").only("bad-table", 1, help);
    read("Moods\n,bitten,notes\nfear,20%,ok\n").only("bad-table", 2, help);
    assert_eq!(
        clean("Need,fear,anger\nbitten,20%,5%\nfed,-5%,15%\n"),
        "bitten anger 0.05, bitten fear 0.2, fed anger 0.15, fed fear -0.05"
    );
}

#[test]
fn a_header_that_was_sorted_down_moves_up() {
    let values = "bitten fear 0.7, fed fear 0.1, petted fear 0.05";
    let sheet = "bitten,70%,big\nfed,10%,\nMood,fear,notes\npetted,5%,\n";
    is_refused_and_mended(sheet, 3, "below some of its rows", values);
    let sheet = "Moods\r\nbitten;70%\r\nfed;10%\r\npetted;5%\r\nwhat;fear";
    is_refused_and_mended(sheet, 5, "below some of its rows", values);
}

#[test]
fn a_stray_quote_is_named_in_place_of_its_effects() {
    let values = "bitten fear 0.7, fed fear 0.1";
    for (sheet, line) in [
        ("\"Moods\nevent,fear\nbitten,70%\nfed,10%\n", 1),
        ("event,\"fear\nbitten,70%\nfed,10%\n", 1),
        ("event,fear\n\"bitten,70%\nfed,10%\n", 2),
        ("event,fear\nbitten,\"70%\nfed,10%\n", 2),
    ] {
        is_refused_and_mended(sheet, line, "this `\"`", values);
    }
}

#[test]
fn a_cell_is_respelt() {
    is_refused_and_mended("event,fear,joy\nfed,—,1%", 2, "leave the cell empty", "fed joy 0.01");
    let doubtful = read("event,fear\nfed,\"1,250\"");
    let mended = doubtful.mended(doubtful.only("bad-table", 2, "write `1,25` or `1250`"));
    assert_eq!([clean(&mended[0]), clean(&mended[1])], ["fed fear 1.25", "fed fear 1250"]);
}

#[test]
fn a_misspelt_name_is_guessed() {
    for (sheet, line) in [("event,Feer\nrocket hit,1%", 1), ("event,fear\nRoket Hit,1%", 2)] {
        let read = read(sheet);
        let mended = read.mended(read.only("unknown-name", line, "did you mean"));
        assert_eq!(clean(&mended[0]), "rocket_hit fear 0.01");
    }
}
