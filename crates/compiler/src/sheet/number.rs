//! A cell's number, in the spelling of any locale. What could be read two ways is never
//! read in silence.

use super::catalogue::DOUBTFUL_NUMBER;
use super::{bad_table, shown};
use crate::diagnostic::Diagnostic;
use crate::syntax::ast::Name;

/// The zero of each script whose digits a spreadsheet writes.
const ZEROS: [char; 8] = ['０', '٠', '۰', '०', '০', '๐', '၀', '༠'];

pub struct Reader {
    /// The decimal mark that the file shows itself to use.
    decimal: Option<char>,
}

/// A number taken apart, in ASCII.
struct Spelling {
    is_negative: bool,
    /// Digits, `.` and `,`, and `_` for a space or apostrophe between thousands.
    digits: String,
    exponent: i32,
}

pub fn is_like(text: &str) -> bool {
    Spelling::of(text).is_some()
}

/// Whether this is a count or an id, such as `12`.
pub fn is_whole(text: &str) -> bool {
    text.chars().all(|c| plain(c).is_ascii_digit())
}

pub fn is_percentage(text: &str) -> bool {
    is_like(text) && text.chars().any(|c| plain(c) == '%')
}

/// Whether this is a percentage but for some stray signs, such as `~20%` or `10-20%`.
pub fn is_near_percentage(text: &str) -> bool {
    let has = |test: fn(char) -> bool| text.chars().map(plain).any(test);
    has(|c| c == '%') && has(|c| c.is_ascii_digit()) && !has(char::is_alphabetic)
}

/// For a cell like `1.250`, the ways to write each of its meanings: `1.25` and `1250`.
pub fn spellings(text: &str) -> Option<[String; 2]> {
    let mark = Spelling::of(text)?.doubtful().filter(|_| !text.contains(['e', 'E']))?;
    let mut decimal: Vec<char> = text.chars().collect();
    let last = decimal.iter().rposition(|&c| plain(c).is_ascii_digit())?;
    match plain(decimal[last]) {
        '0' => _ = decimal.remove(last),
        _ => decimal.insert(last + 1, '0'),
    }
    Some([decimal.into_iter().collect(), text.replace(|c| plain(c) == mark, "")])
}

pub fn either([decimal, whole]: &[String; 2]) -> String {
    format!("write `{decimal}` or `{whole}`")
}

/// The warnings about cells that were read as decimals, although none of them shows its mark to be
/// a decimal one.
pub fn doubts(cells: &[&Name]) -> impl Iterator<Item = Diagnostic> {
    let is_settled = decimal_marks(cells.iter().map(|cell| cell.as_str())).next().is_some();
    cells.iter().filter(move |_| !is_settled).filter_map(|cell| {
        let spellings = spellings(cell.as_str())?;
        let [decimal, whole] = &spellings;
        let message = format!("`{cell}` is read as `{decimal}`, but may mean `{whole}`");
        let help = either(&spellings);
        Some(Diagnostic::warning(DOUBTFUL_NUMBER.code, cell.span, message).with_help(help))
    })
}

/// The marks that can only be decimal ones.
fn decimal_marks<'t>(cells: impl Iterator<Item = &'t str>) -> impl Iterator<Item = char> {
    cells
        .filter_map(Spelling::of)
        .filter(|it| it.doubtful().is_none())
        .filter_map(|it| it.decimal())
}

impl Reader {
    pub fn new<'t>(delimiter: char, cells: impl Iterator<Item = &'t str>) -> Reader {
        let mut marks = decimal_marks(cells);
        let decimal = match marks.next() {
            Some(first) => marks.all(|mark| mark == first).then_some(first),
            // Where the comma is the decimal mark, spreadsheets seldom separate cells with it.
            None => (delimiter == ',').then_some('.'),
        };
        Reader { decimal }
    }

    pub fn read(&self, cell: &Name) -> Result<f64, Box<Diagnostic>> {
        let spelling = Spelling::of(cell.as_str());
        if let Some(mark) =
            spelling.as_ref().and_then(Spelling::doubtful).filter(|it| Some(*it) != self.decimal)
        {
            let message = format!("the `{mark}` of `{cell}` could mark decimals or thousands");
            let help = match spellings(cell.as_str()) {
                Some(spellings) => either(&spellings),
                None => "show one more decimal place".into(),
            };
            return Err(bad_table(cell.span, message, help).into());
        }
        spelling.and_then(|it| it.value()).ok_or_else(|| {
            let message = format!("`{}` is not a number", shown(cell.as_str()));
            let help =
                "a cell of a sheet holds a number or a percentage, such as `70%`, or nothing";
            let error = bad_table(cell.span, message, help);
            let is_dash = cell.text.chars().all(|c| plain(c) == '-');
            Box::new(match is_dash {
                true => error.with_help("leave the cell empty").with_fix(cell.span, ""),
                false => error,
            })
        })
    }
}

impl Spelling {
    fn of(text: &str) -> Option<Spelling> {
        let text: String = text.chars().map(plain).collect();
        // A leading apostrophe marks text, and accountants put a negative in brackets.
        let mut rest = text.trim_start_matches('_');
        let is_bracketed = rest.starts_with('(') && rest.ends_with(')');
        if is_bracketed {
            rest = &rest[1..rest.len() - 1];
        }
        let digits = rest.trim_matches(['%', '-', '+', '_']);
        let (before, after) = rest.split_once(digits).filter(|_| !digits.is_empty())?;
        let around = |marks: &[char]| before.matches(marks).count() + after.matches(marks).count();
        if around(&['%']) > 1
            || around(&['-', '+']) + usize::from(is_bracketed) > 1
            || after.contains('+')
        {
            return None;
        }
        let (digits, exponent) = match digits.split_once(['e', 'E']) {
            Some((digits, exponent)) => (digits, exponent.parse::<i16>().ok()?),
            None => (digits, 0),
        };
        let is_number = digits.contains(|c: char| c.is_ascii_digit())
            && digits.chars().all(|c| c.is_ascii_digit() || matches!(c, '.' | ',' | '_'));
        is_number.then(|| Spelling {
            is_negative: is_bracketed || around(&['-']) == 1,
            digits: digits.into(),
            exponent: i32::from(exponent) - 2 * around(&['%']) as i32,
        })
    }

    /// The last mark is the decimal one, unless it comes more than once.
    fn decimal(&self) -> Option<char> {
        let last = self.digits.chars().rfind(|c| matches!(c, '.' | ','))?;
        (self.digits.matches(last).count() == 1).then_some(last)
    }

    /// The mark of a number like `1,250`.
    fn doubtful(&self) -> Option<char> {
        let mark = self.decimal()?;
        let (whole, fraction) = self.digits.split_once(mark)?;
        let could_group =
            (1..=3).contains(&whole.len()) && !whole.starts_with('0') && fraction.len() == 3;
        could_group.then_some(mark)
    }

    fn value(&self) -> Option<f64> {
        let split = self.decimal().and_then(|mark| self.digits.split_once(mark));
        let (whole, fraction) = split.unwrap_or((&self.digits, ""));
        let groups: Vec<_> = whole.split(['.', ',', '_']).collect();
        // India groups by twos above the last three, but a date is not a number.
        let is_grouped = match groups[..] {
            [first, ref middle @ .., last] => {
                (1..=3).contains(&first.len())
                    && middle.iter().all(|it| matches!(it.len(), 2 | 3))
                    && last.len() == 3
            }
            _ => true,
        };
        let sign = if self.is_negative { "-" } else { "" };
        let value: f64 =
            format!("{sign}0{}.{fraction}e{}", groups.concat(), self.exponent).parse().ok()?;
        (is_grouped && value.is_finite()).then_some(value)
    }
}

fn plain(c: char) -> char {
    let digit = |zero: &char| char::from_digit(u32::from(c).checked_sub(u32::from(*zero))?, 10);
    match c {
        '−' | '–' | '—' | '‐' | '‑' | '－' => '-',
        '％' | '٪' => '%',
        '．' | '٫' => '.',
        '，' => ',',
        '\'' | '’' | '٬' => '_',
        _ if c.is_whitespace() => '_',
        _ => ZEROS.iter().find_map(digit).unwrap_or(c),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(delimiter: char, cells: &[&str]) -> Option<f64> {
        let cell = Name { text: cells[0].into(), span: Default::default() };
        Reader::new(delimiter, cells.iter().copied()).read(&cell).ok()
    }

    #[test]
    fn every_locale_spells_the_same_number() {
        for text in [
            "-0.125",
            "-0,125",
            "−12,5\u{202F}%",
            "-%12,5",
            "(12.5%)",
            "12.5%-",
            "-1.25E-1",
            "'-.125",
            "-١٢٫٥٪",
        ] {
            assert_eq!(read(';', &[text]), Some(-0.125), "{text}");
        }
        for text in ["1,234.5", "1.234,5", "1 234,5", "1'234.5", "+1234.5"] {
            assert_eq!(read(';', &[text]), Some(1234.5), "{text}");
        }
    }

    #[test]
    fn a_mark_before_three_digits_is_decimal_only_if_the_file_shows_it() {
        assert_eq!(read(';', &["1,250"]), None);
        assert_eq!(read(';', &["1,250", "0,5"]), Some(1.25));
        assert_eq!(read(';', &["1.250", "0,5"]), None);
        assert_eq!(read(',', &["1.250"]), Some(1.25));
        assert_eq!(read(',', &["1,250"]), None);
    }

    #[test]
    fn what_is_not_a_number_is_refused() {
        for text in [
            "-", "%", "5%%", "--5", "1.2.2024", "1 2", "#DIV/0!", "1e999", "nan", "inf", "5 kg",
            "()", "1-2", "5+",
        ] {
            assert_eq!(read(';', &[text]), None, "{text}");
        }
    }
}
