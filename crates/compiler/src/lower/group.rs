//! Groups: their members, sequences and settings, and the rule that none contains itself.

use super::Lowering;
use super::base::Over;
use super::names::MEMBER;
use crate::diagnostic::{Code, Diagnostic, Span};
use crate::graph;
use crate::inherit::{Flat, FlatGroup, MotiveItem};
use crate::kind::{Kind, Set};
use crate::suggest::arrows;
use crate::syntax::ast::{ExprId, GroupLine, GroupRule, MotiveLine, Name};
use temperament_runtime::ir::{self, Choice, Does, Floor, Keep, Placed, Rule, Table, Type};

/// An archetype's motives as written, and as lowered.
#[derive(Clone, Copy)]
struct Motives<'a, 'm> {
    flat: &'m Flat<'a>,
    lowered: &'m Table<ir::Motive>,
}

/// What a group may inherit its members and parts from.
type Inherited<'a, 'm> = Option<(&'m Over<'a>, &'m ir::Group)>;

impl<'a> Lowering<'a> {
    pub(super) fn groups(
        &mut self,
        flat: &Flat<'a>,
        groups: &[(usize, &FlatGroup<'a>)],
        over: Option<&Over<'a>>,
        archetype: &mut ir::Archetype,
    ) {
        let motives = Motives { flat, lowered: &archetype.motives };
        for &(row, group) in groups {
            let inherited = over.and_then(|it| Some((it, it.base.tables.groups.get(row)?)));
            archetype.groups.set(row, self.group(group, motives, inherited));
        }
        let index = |name: &&'a str| self.own.get(Set::Member, name)?.index();
        archetype.entries = flat.entries.keys().filter_map(index).collect();
        let does_group = |motive: &ir::Motive| matches!(motive.does, Does::Group(_));
        let lists_group = |group: &ir::Group| {
            let mut own = group.members.own_rows().chain(&group.fallback);
            own.any(|member| inner(member, &archetype.motives).is_some())
        };
        if archetype.motives.own_rows().any(does_group)
            || archetype.groups.own_rows().any(lists_group)
        {
            self.refuse_circles(&archetype.groups, &archetype.motives);
        }
    }

    fn group(
        &mut self,
        flat: &FlatGroup<'a>,
        motives: Motives<'a, '_>,
        inherited: Inherited<'a, '_>,
    ) -> ir::Group {
        let place = self.place(flat.name.span);
        let mut members = inherited.map(|(_, it)| it.members.heir(0)).unwrap_or_default();
        let rows = inherited.map(|(over, _)| over.members(flat)).unwrap_or_default();
        for (at, steps) in flat.members.iter().enumerate() {
            match rows.get(at).copied().flatten() {
                Some(row) => members.inherit(row..row + 1),
                None => members.extend(self.listed(flat, steps, motives)),
            }
        }
        let mut group = ir::Group {
            name: flat.name.text.clone(),
            place,
            rule: Rule::First,
            members,
            fallback: flat
                .fallback()
                .and_then(|name| Some(ir::Member(self.member(name)?, self.place(name.span)))),
            inertia: None,
            margin: None,
            floor: Floor::Zero,
        };
        let mut keep = None;
        let mut weighted = None;
        let mut low_floor = None;
        for line in flat.settings.values() {
            let context = self.context(line.span);
            let mut number = |id, what| self.placed(context, id, Type::Number, what);
            match line.kind {
                GroupLine::Inertia(id) => group.inertia = number(id, "`inertia`"),
                GroupLine::Margin(id) => group.margin = number(id, "`margin`"),
                GroupLine::Floor(None) => {
                    group.floor = Floor::None;
                    low_floor = Some(line.span);
                }
                GroupLine::Floor(Some(id)) => {
                    let Some(floor) = number(id, "`floor`") else { continue };
                    let is_low = self.known_number(floor.0, line.span).is_some_and(|it| it < 0.0);
                    group.floor = Floor::At(floor);
                    low_floor = is_low.then_some(line.span);
                }
                GroupLine::Difficulty(id) => {
                    let help = "write 1 for the best choice only, down to 0 for any";
                    keep = self
                        .bounded(line.span, id, "`difficulty`", 0.0..=1.0, help)
                        .map(Keep::Difficulty);
                }
                GroupLine::Top(id) => {
                    let help = "write how many of the best to pick among, as in `top 3`";
                    keep = self
                        .bounded(line.span, id, "`top`", 1.0..=f64::INFINITY, help)
                        .map(Keep::Top);
                }
                GroupLine::PickWeighted => weighted = Some(line.span),
                GroupLine::Member(_)
                | GroupLine::Before(..)
                | GroupLine::Ratio(..)
                | GroupLine::Fallback(_)
                | GroupLine::Broken => {}
            }
        }
        if let Some((pick, floor)) = weighted.zip(low_floor) {
            let message =
                "`pick weighted` needs a floor of 0 or more, since the scores are its odds";
            let error = Diagnostic::error(Code::ConflictingSettings, pick, message)
                .with_label(floor, "the floor");
            self.report.add(error.with_help("write `floor 0`, or remove `pick weighted`"));
        }
        group.rule = match flat.rule {
            GroupRule::First => Rule::First,
            GroupRule::Best => Rule::Best { keep, weighted: weighted.is_some() },
            GroupRule::Ratio => Rule::Ratio(self.parts(flat, inherited)),
        };
        group
    }

    /// A setting that must lie within these bounds if it is constant.
    fn bounded(
        &mut self,
        line: Span,
        id: ExprId,
        what: &str,
        bounds: std::ops::RangeInclusive<f64>,
        help: &str,
    ) -> Option<Placed> {
        let context = self.context(line);
        let placed = self.placed(context, id, Type::Number, what)?;
        let span = context.ast[id].span;
        let Some(value) = self.known_number(placed.0, span).filter(|it| !bounds.contains(it))
        else {
            return Some(placed);
        };
        let (low, high) = bounds.into_inner();
        let wanted = if high.is_finite() {
            format!("from {low} to {high}")
        } else {
            format!("{low} or more")
        };
        let message = format!("{what} must be {wanted}, but this is {value}");
        self.report.fail(Diagnostic::error(Code::BadValue, span, message).with_help(help))
    }

    fn parts(&mut self, flat: &FlatGroup<'a>, inherited: Inherited<'a, '_>) -> Table<Placed> {
        if flat.parts.is_empty() && !flat.is_broken {
            let message = format!("`{}` has no members", flat.name);
            let error = Diagnostic::error(Code::MissingSetting, flat.name.span, message);
            self.report.add(error.with_help("list them with their parts, as in `a : b = 2 : 1`"));
        }
        let inherited = inherited.filter(|it| !it.0.changes.rereading.contains(flat.name.as_str()));
        let inherited = inherited.and_then(|(over, it)| Some((&over.base.parts, it.rule.parts()?)));
        let mut parts = inherited.map(|(_, it)| it.heir(0)).unwrap_or_default();
        for &(line, id) in &flat.parts {
            match inherited.and_then(|(rows, _)| rows.get(&(line, id))) {
                Some(&row) => parts.inherit(row..row + 1),
                None => parts.extend(self.placed(
                    self.context(line),
                    id,
                    Type::Number,
                    "a part of a ratio",
                )),
            }
        }
        parts
    }

    fn listed(
        &mut self,
        group: &FlatGroup<'a>,
        steps: &'a [Name],
        motives: Motives<'a, '_>,
    ) -> Option<ir::Member> {
        let span = steps.first()?.span.to(steps.last()?.span);
        let choice = match steps {
            [name] => match self.member(name)? {
                Choice::Group(_) if group.rule == GroupRule::Best => {
                    let message =
                        format!("`{name}` is a group, so it has no score for `best` to compare");
                    let help = format!(
                        "give it one with `motive use_{name} {{ term …, do {name} }}`, and list that"
                    );
                    return self
                        .report
                        .fail(Diagnostic::error(Code::BadMember, span, message).with_help(help));
                }
                choice => choice,
            },
            _ => {
                let steps: Vec<_> = steps.iter().map(|name| self.step(name, motives)).collect();
                Choice::Sequence(steps.into_iter().collect::<Option<_>>()?)
            }
        };
        Some(ir::Member(choice, self.place(span)))
    }

    fn member(&mut self, name: &'a Name) -> Option<Choice> {
        let symbol = self.find(name, &MEMBER)?;
        let index = symbol.index()?;
        match symbol.kind {
            Kind::Motive => return Some(Choice::Motive(index)),
            Kind::Group => return Some(Choice::Group(index)),
            _ if self.own.gaps.hides(Set::Member, name.as_str()) => return None,
            _ => {}
        }
        let message = format!(
            "the action `{}` has arguments, so it needs a motive",
            self.action_usage(index, None)
        );
        let help = match self.ir.actions[index as usize].parameters[..] {
            [ty @ Type::Item(_)] => {
                format!("declare `motive {name} for x in {} {{ … }}`", self.spell(ty))
            }
            _ => format!("declare `motive {name} {{ do {name}(…) }}`"),
        };
        self.report.fail(Diagnostic::error(Code::BadMember, name.span, message).with_help(help))
    }

    fn step(&mut self, name: &'a Name, motives: Motives<'a, '_>) -> Option<u32> {
        let refuse = |why: &str, help: &str| {
            let message = format!("`{name}` can't be a step of a sequence, because it {why}");
            Diagnostic::error(Code::BadSequence, name.span, message).with_help(help)
        };
        let Choice::Motive(index) = self.member(name)? else {
            return self
                .report
                .fail(refuse("is a group", "write one sequence for each of its members"));
        };
        let does_group = matches!(motives.lowered[index as usize].does, Does::Group(_));
        for (_, item) in motives.flat.motive(name.as_str()).into_iter().flat_map(|it| it.lines()) {
            let MotiveItem::Line(line) = item else { continue };
            let why = match line.kind {
                MotiveLine::Do(_) if does_group => "does a group",
                MotiveLine::Hold { .. } => "has `hold`",
                MotiveLine::Stage(_) => "is a job",
                MotiveLine::Limit(_) => "has `limit`",
                MotiveLine::Fill(_) => "has `fill`",
                MotiveLine::Drain(_) => "has `drain`",
                MotiveLine::Do(_)
                | MotiveLine::Let(_)
                | MotiveLine::When(_)
                | MotiveLine::Weights(_)
                | MotiveLine::Term(..)
                | MotiveLine::Factor(..)
                | MotiveLine::CombineMean
                | MotiveLine::Cooldown(_)
                | MotiveLine::Retry(_)
                | MotiveLine::CooldownEach(..)
                | MotiveLine::RetryEach(..)
                | MotiveLine::Resume(_)
                | MotiveLine::Claim(_)
                | MotiveLine::Assume { .. }
                | MotiveLine::Remember(_)
                | MotiveLine::Broken(_) => continue,
            };
            let error =
                refuse(why, "make a motive for the step that does an action, without that line");
            return self.report.fail(error.with_label(line.span, "this line"));
        }
        Some(index)
    }

    fn refuse_circles(&mut self, groups: &Table<ir::Group>, motives: &Table<ir::Motive>) {
        let inner = |member| inner(member, motives);
        let members = |group: usize| groups[group].members.iter().chain(&groups[group].fallback);
        let edges: Vec<Vec<_>> =
            (0..groups.len()).map(|group| members(group).filter_map(inner).collect()).collect();
        for cycle in graph::components(&edges).iter().filter(|component| component.is_cycle) {
            let first = cycle.nodes[0];
            let circle = cycle.circle(&edges, first);
            let through = members(first).find(|member| inner(member) == Some(circle[1]));
            let span = self.resolution.spans
                [through.map_or(groups[first].place, |member| member.1).0 as usize];
            let circle = arrows(circle.iter().map(|&group| groups[group].name.as_str()));
            let message = format!("`{}` contains itself: {circle}", groups[first].name);
            let error = Diagnostic::error(Code::CircularDefinition, span, message);
            self.report.add(error.with_help("remove one of these members"));
        }
    }
}

/// The group that a member is, or does.
fn inner(member: &ir::Member, motives: &Table<ir::Motive>) -> Option<usize> {
    match member.0 {
        Choice::Group(group) => Some(group as usize),
        Choice::Motive(motive) => match motives.get(motive as usize)?.does {
            Does::Group(group) => Some(group as usize),
            Does::Action(..) | Does::Stages(_) => None,
        },
        Choice::Sequence(_) => None,
    }
}
