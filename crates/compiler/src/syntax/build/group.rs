//! `best`, `ratio` and `first`.

use super::{Builder, Built, Failed, Pair, Place, inner, keyword, split_block, take};
use crate::diagnostic::{Code, Diagnostic, Span};
use crate::syntax::ast::{ExprId, Group, GroupLine, GroupRule, Mode, Name, Part};
use temperament_grammar::Rule;
use temperament_runtime::text::count;

impl<'a> Builder<'a> {
    pub(super) fn group(&mut self, pair: Pair<'a>) -> Built<Part> {
        let (mut header, block) = split_block(pair, Rule::group_lines);
        let mode = self.mode(&mut header);
        let is_entry = take(&mut header, Rule::entry).is_some();
        let word = self.need(&mut header)?;
        let rule = match word.as_str() {
            "best" => GroupRule::Best,
            "ratio" => GroupRule::Ratio,
            _ => GroupRule::First,
        };
        let name = take(&mut header, Rule::name).map(|name| self.name_of(&name));
        if let Some(shares) = take(&mut header, Rule::shares) {
            let is_plain = rule == GroupRule::Ratio && mode == Mode::Declare && !is_entry;
            let Some(name) = name.filter(|_| is_plain) else {
                let message = "only a ratio's numbers can be changed with `=`";
                let error = Diagnostic::error(Code::UnexpectedText, self.span(&shares), message);
                return self.fail(
                    error.with_help("write just `ratio NAME = 2 : 3 : 1`, or a `{ }` block"),
                );
            };
            let parts = self.shares(shares)?;
            return self.done(header).map(|()| Part::RatioParts(name, parts));
        }

        let is_named = name.is_some();
        let name = self.done(header).and_then(|()| match name {
            Some(name) => Ok(name),
            None if is_entry => Ok(Name { text: "main".to_owned(), span: self.span(&word) }),
            None => {
                let span = self.span(&word);
                let word = word.as_str();
                let error = Diagnostic::error(Code::IncompleteLine, span, "this group has no name");
                self.fail(error.with_help(match mode {
                    Mode::Declare => {
                        format!("write `{word} NAME`, or `decide {word}` for the main entry")
                    }
                    _ => format!("write `{word} NAME`; an entry declared without a name is `main`"),
                }))
            }
        });
        let line = |this: &mut Self, pair| this.group_line(pair, rule);
        let lines = self.lines(block.ok_or(Failed)?, Place::Group, line, |_| GroupLine::Broken);
        Ok(Part::Group(Group { mode, is_entry, rule, name: name?, is_named, lines }))
    }

    fn group_line(&mut self, pair: Pair<'a>, rule: GroupRule) -> Built<GroupLine> {
        Ok(match pair.as_rule() {
            Rule::member => {
                let (steps, before) = split_block(pair, Rule::before);
                let steps = self.names(steps)?;
                match before {
                    Some(before) => GroupLine::Before(steps, self.names(inner(before))?),
                    None => GroupLine::Member(steps),
                }
            }
            Rule::ratio_line => self.ratio_line(pair, rule)?,
            Rule::no_floor => GroupLine::Floor(None),
            Rule::fallback => GroupLine::Fallback(self.name(&mut inner(pair))?),
            Rule::pick => self.done(inner(pair)).map(|()| GroupLine::PickWeighted)?,
            _ => {
                let line = match keyword(&pair) {
                    "inertia" => GroupLine::Inertia,
                    "margin" => GroupLine::Margin,
                    "difficulty" => GroupLine::Difficulty,
                    "top" => GroupLine::Top,
                    _ => |floor| GroupLine::Floor(Some(floor)),
                };
                line(self.setting(pair)?)
            }
        })
    }

    fn ratio_line(&mut self, pair: Pair<'a>, rule: GroupRule) -> Built<GroupLine> {
        let span = self.span(&pair);
        let is_ratio = rule == GroupRule::Ratio
            && pair
                .clone()
                .into_inner()
                .all(|part| matches!(part.as_rule(), Rule::name | Rule::shares));
        let mut pairs = inner(pair);
        let mut members = Vec::new();
        while let Some(member) = take(&mut pairs, Rule::name) {
            members.push(self.name_of(&member));
        }
        // `margin: 2` has the look of a ratio's members.
        if let Some(first) = members.first().filter(|it| !is_ratio && Place::Group.has(it.as_str()))
        {
            let stray = self.token_span(self.token_at(first.span.range().end));
            return self.fail(self.stray_colon(first.as_str(), stray));
        }
        let shares = self.need(&mut pairs)?;
        let parts = self.shares(shares)?;
        if members.len() != parts.len() {
            return self.fail(uneven(span, members.len(), parts.len()));
        }
        Ok(GroupLine::Ratio(members, parts))
    }

    fn shares(&mut self, pair: Pair<'a>) -> Built<Vec<ExprId>> {
        self.list(inner(pair), Self::expr)
    }
}

fn uneven(span: Span, members: usize, parts: usize) -> Diagnostic {
    let message =
        format!("this ratio has {} but {}", count(members, "member"), count(parts, "number"));
    Diagnostic::error(Code::RatioParts, span, message).with_help(
        "give one number for each member, as in `a : b : c = 2 : 3 : 1`; a sum goes in parentheses",
    )
}
