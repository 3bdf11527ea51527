//! What looks like data is never passed over in silence, and what doesn't draws no warning.

use super::{clean, read};

/// The sheet loads with one warning, whose fix gives these values.
#[track_caller]
fn warns_and_mends(sheet: &str, line: u32, words: &str, values: &str) {
    let read = read(sheet);
    let finding = read.only("unread-cell", line, words);
    assert!(read.cells.is_some());
    assert_eq!(clean(&read.mended(finding)[0]), values);
}

#[track_caller]
fn warns(sheet: &str, line: u32, words: &str) {
    let read = read(sheet);
    assert_eq!(read.only("unread-cell", line, words).fix, []);
    assert!(read.cells.is_some());
}

#[test]
fn a_quote_that_swallows_rows() {
    let all = "bitten anger 0.2, bitten fear 0.7, fed anger 0.05, fed fear 0.1";
    for (sheet, line) in [
        ("event,fear,anger,notes\nbitten,70%,20%,\"big bite\nfed,10%,5%,ok\n", 2),
        ("event;fear;anger;notes\r\nbitten;70%;20%;\"big;;\r\nfed;10%;5%;6\" tall\r\n", 2),
        ("event,fear,anger,notes\nbitten,70%,20%,\"big\nfed,10%,5%,feet 6\"\n", 2),
    ] {
        warns_and_mends(sheet, line, "runs on into the rows below", all);
    }
    let sheet = "event,notes,fear,anger\nfed,,10%,5%\nbitten,\"big,70%,20%";
    warns_and_mends(sheet, 3, "makes one cell of those after it", all);
    warns_and_mends("event,fear,anger\n\"fed,\",5%", 2, "makes one cell", "fed anger 0.05");
    warns_and_mends("\"event,fear\",joy\nfed,5%,", 1, "makes one heading", "fed fear 0.05");
}

#[test]
fn a_note_may_have_commas_quotes_and_lines() {
    for note in [
        "\"was 10%, 20%, 30%\"",
        "\"once\nfed, it calms\n10, 20\"",
        "\"say \"\"hi\"\", twice\"",
        "\"10, 20\" were tried",
        "\"never closed\n",
    ] {
        assert_eq!(clean(&format!("event,fear,notes\nfed,1%,{note}")), "fed fear 0.01");
    }
    assert_eq!(clean("notes,event,fear\n\"two\nlines\",fed,1%\n"), "fed fear 0.01");
    assert_eq!(clean("event,notes,fear\nfed,\"was 5%, 10%\",1%\n"), "fed fear 0.01");
}

#[test]
fn a_row_above_the_header() {
    warns_and_mends(
        "bitten,70%,20%\nevent,fear,anger\nfed,10%,5%\n",
        1,
        "above the header",
        "bitten anger 0.2, bitten fear 0.7, fed anger 0.05, fed fear 0.1",
    );
    warns_and_mends("bitten;1\r\nevent;fear", 1, "above the header", "bitten fear 1");
    // Below the header, these would stop the sheet from loading, so there is no fix.
    warns("Moods\nbiten,70%\nevent,fear\nfed,1%", 2, "above the header");
    warns("fed,70%\nevent,fear\nfed,1%", 1, "above the header");
    warns("bitten;70%\nevent,fear\nfed,1%", 1, "all in one cell");
    warns("bitten,70%,a big bite\nevent;fear\nfed;1%", 1, "all in one cell");
    warns("event,anger,fear\nevent,fear,anger\nfed,1%,2%", 1, "one header");
}

#[test]
fn titles_above_the_header_are_no_data() {
    for title in ["Moods, 2024", "Version,2", "0,1,2", "fed", "When it is fed,,", ",Feelings,"] {
        assert_eq!(clean(&format!("{title}\nevent,fear,anger\nfed,1%,")), "fed fear 0.01");
    }
}

#[test]
fn a_header_without_its_corner() {
    let values = "bitten fear 0.7, fed fear 0.1";
    warns_and_mends("fear,anger\nbitten,70%,\nfed,10%,\n", 1, "above the events", values);
    assert_eq!(clean("fear,fear\nbitten,70%\nfed,10%\n"), values);
}

#[test]
fn a_line_among_the_rows() {
    warns("event,fear\nfed,1%\nrocket hit 70 %\n", 3, "with `,` between its cells");
    warns("event,fear\nfed,1%\nbiten|70%\n", 3, "all in one cell");
    warns(",fear\nfed,1%\n,anger\nbitten,70%\n", 3, "one header");
    warns("event,fear,,anger\nfed,1%\nevent,,fear,anger\nbitten,70%\n", 3, "one header");
    warns("event,fear\nfed,1%\n,~70%\n", 3, "has no event");
    for aside in ["Combat", "fear", "event,Fear", "bitten 70% is too strong", "Chapter 2"] {
        let sheet = format!("event,Fear\n{aside}\nfed,1%\n");
        assert_eq!(clean(&sheet), "fed fear 0.01");
    }
}

#[test]
fn a_column_under_no_tank() {
    warns("feer,event,anger\n70%,bitten,1%\n", 1, "`feer` is no tank");
    warns("feer,event,anger\n1,bitten,1%\n1,fed,\n", 1, "`feer` is no tank");
    warns(",event,anger\n0.5,bitten,1%\n", 2, "no heading");
    warns("event,anger,feer\nbitten,1%,~70%\n", 1, "`feer` is no tank");
    warns("event,feer\nbitten,high\n", 1, "`feer` is no tank");
    warns("after,event,fear\nfed,bitten,70%\n", 1, "the events are taken from");
    assert_eq!(clean("event,fear,notes\nfed,1%,\n"), "fed fear 0.01");
    let sheet = "id,group,event,fear,notes\n7,calm,fed,1%,was 5%\n3,calm,bitten,,\n";
    assert_eq!(clean(sheet), "fed fear 0.01");
}
