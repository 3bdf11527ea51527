//! Whatever befalls a sheet, each cell is either read, or covered by a finding.

use super::{Read, read};
use proptest::prelude::*;
use proptest::sample::{Index, select, subsequence};
use proptest::test_runner::RngSeed;
use std::collections::BTreeMap;

#[derive(Clone, Debug)]
struct Sheet {
    delimiter: &'static str,
    line_end: &'static str,
    rows: Vec<Vec<String>>,
    /// By event and tank: each a different whole percentage, so that its text shows where it is.
    cells: BTreeMap<(String, String), u32>,
}

#[derive(Clone, Debug)]
enum Damage {
    QuoteBefore(Index, Index),
    QuoteAfter(Index, Index),
    /// Moves the first row to this place.
    Sort(Index),
    Junk(Index, Vec<&'static str>),
    NoCorner,
    Misspell(Index, Index),
    /// Writes a row of data as one cell, with this between its parts.
    Join(Index, &'static str),
}

fn sheet() -> impl Strategy<Value = Sheet> {
    let tanks = subsequence(vec!["fear", "anger", "joy"], 1..=3);
    let events = subsequence(vec!["bitten", "fed", "rocket_hit", "petted"], 1..=4).prop_shuffle();
    let columns = (tanks, any::<bool>()).prop_flat_map(|(mut columns, has_notes)| {
        columns.extend(has_notes.then_some("notes"));
        let plain = [&["event"], &columns[..]].concat();
        prop_oneof![3 => Just(plain.clone()), 1 => Just(plain).prop_shuffle()]
    });
    let is_filled = prop::collection::vec(prop::bool::weighted(0.8), 20);
    let marks = (select(vec![",", ";", "\t", "|"]), select(vec!["\n", "\r\n", "\r"]));
    (columns, events, is_filled, marks).prop_map(|(columns, events, is_filled, marks)| {
        let mut rows = vec![columns.iter().map(|it| it.to_string()).collect()];
        let mut cells = BTreeMap::new();
        let mut numbers = (11..).zip(is_filled);
        for event in events {
            let cell = |column: &&str| match (*column, numbers.next().unwrap()) {
                ("event", _) => event.into(),
                ("notes", _) => "a note".into(),
                (_, (_, false)) => String::new(),
                (tank, (number, true)) => {
                    cells.insert((event.into(), tank.into()), number);
                    format!("{number}%")
                }
            };
            rows.push(columns.iter().map(cell).collect());
        }
        Sheet { delimiter: marks.0, line_end: marks.1, rows, cells }
    })
}

fn damage() -> impl Strategy<Value = Damage> {
    let at = any::<Index>;
    let junk: Vec<&[&str]> = vec![
        &[""],
        &["", "", ""],
        &["Moods"],
        &["", "see the wiki"],
        &["Version", "2"],
        &["\"two\nlines\""],
        &["\""],
        &["======="],
        &["event", "joy", "fear"],
        &["", "anger"],
    ];
    prop_oneof![
        3 => (at(), at()).prop_map(|(row, column)| Damage::QuoteBefore(row, column)),
        1 => (at(), at()).prop_map(|(row, column)| Damage::QuoteAfter(row, column)),
        2 => at().prop_map(Damage::Sort),
        3 => (at(), select(junk)).prop_map(|(row, cells)| Damage::Junk(row, cells.to_vec())),
        1 => Just(Damage::NoCorner),
        1 => (at(), at()).prop_map(|(row, column)| Damage::Misspell(row, column)),
        1 => (at(), select(vec![" ", "|", ";"])).prop_map(|(row, gap)| Damage::Join(row, gap)),
    ]
}

fn cell<'r>(rows: &'r mut [Vec<String>], row: &Index, column: &Index) -> &'r mut String {
    let row: &mut Vec<String> = row.get_mut(rows);
    column.get_mut(row)
}

impl Sheet {
    fn suffer(&mut self, damage: &Damage) {
        let rows = &mut self.rows;
        match damage {
            Damage::QuoteBefore(row, column) => cell(rows, row, column).insert(0, '"'),
            Damage::QuoteAfter(row, column) => cell(rows, row, column).push('"'),
            Damage::Sort(row) => {
                let last = row.index(rows.len());
                rows[..=last].rotate_left(1);
            }
            Damage::Junk(row, cells) => {
                let cells = cells.iter().map(|it| it.to_string()).collect();
                rows.insert(row.index(rows.len() + 1), cells);
            }
            Damage::NoCorner if rows[0].len() > 2 && rows[0][0] == "event" => _ = rows[0].remove(0),
            Damage::NoCorner => {}
            Damage::Misspell(row, column) => {
                let cell = cell(rows, row, column);
                if cell.ends_with(char::is_alphabetic) {
                    cell.push('x');
                }
            }
            Damage::Join(row, gap) => {
                let row = row.get_mut(rows);
                if !row.concat().contains('%') {
                    return;
                }
                // With a note in it and only spaces between, a row would be a sentence.
                row.iter_mut().for_each(|cell| *cell = cell.replace("a note", ""));
                *row = vec![row.join(gap)];
            }
        }
    }

    fn text(&self) -> String {
        self.rows.iter().map(|row| row.join(self.delimiter) + self.line_end).collect()
    }
}

/// A finding covers the cells on its lines. One about a heading covers those below it, or above.
fn is_covered(read: &Read, offset: usize) -> bool {
    let source = read.source();
    let line = |offset: u32| source.position(offset).line;
    read.findings.iter().any(|it| {
        let is_about_columns = ["heading", "is no tank", "above the events", "this column"];
        (line(it.span.start)..=line(it.span.end)).contains(&line(offset as u32))
            || is_about_columns.iter().any(|words| it.message.contains(words))
    })
}

proptest! {
    #![proptest_config(ProptestConfig { failure_persistence: None, rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn an_undamaged_sheet_is_read_whole_and_in_silence(sheet in sheet()) {
        let read = read(sheet.text());
        let cells = sheet.cells.into_iter().map(|(key, number)| (key, f64::from(number) / 100.0));
        prop_assert_eq!(read.findings, []);
        prop_assert_eq!(read.cells, Some(cells.collect()));
    }

    #[test]
    fn each_cell_is_read_or_covered_by_a_finding(
        mut sheet in sheet(),
        damages in prop::collection::vec(damage(), 1..4),
    ) {
        damages.iter().for_each(|damage| sheet.suffer(damage));
        let text = sheet.text();
        let outcome = read(text.as_str());
        let Some(cells) = &outcome.cells else {
            prop_assert!(outcome.findings.iter().any(|it| it.is_error()), "{:?}", text);
            return Ok(());
        };
        for (key, number) in &sheet.cells {
            let is_read = cells.get(key) == Some(&(f64::from(*number) / 100.0));
            let offset = text.find(&format!("{number}%")).unwrap();
            prop_assert!(is_read || is_covered(&outcome, offset), "{}% in {:?}", number, text);
        }
        for mended in outcome.findings.iter().flat_map(|it| outcome.mended(it)) {
            prop_assert!(read(mended.as_str()).cells.is_some(), "{:?} from {:?}", mended, text);
        }
    }
}
