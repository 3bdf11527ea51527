//! Decides whether what is wrong in one archetype is a bug, given its ancestors and heirs.

use super::extent::Extent;
use super::family::Family;
use super::tanks::tanks;
use super::{Certainty, Finding};
use crate::diagnostic::{Diagnostic, Span};
use crate::ranges::roots;
use crate::syntax::ast::{Mode, Part};
use crate::syntax::lex::words;
use rustc_hash::{FxHashMap, FxHashSet};
use temperament_runtime::ir::Archetype;

/// Something that is wrong in one archetype.
pub struct LocalFinding<'a> {
    pub archetype: u32,
    pub about: About<'a>,
    pub warning: Diagnostic,
    /// Whether it is a bug even in an heir that only made it so. If not, that was the heir's aim.
    pub blames_heir: bool,
    /// Whether it is a bug only in an archetype that is more than a part for others to extend.
    pub needs_whole: bool,
    /// The tank whose settings, rain and flows it follows from.
    pub tank: Option<&'a str>,
    pub causes: Vec<Span>,
}

/// What a finding is about, in a form that an archetype shares with its heirs.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum About<'a> {
    /// A whole expression, or a member of a group.
    Line(Span),
    /// A tank, a memory or a window.
    Value(&'a str),
    /// A motive or a group.
    Choice(&'a str),
}

struct Attribution<'f, 'a> {
    family: &'f Family<'a>,
    extents: &'f [Extent],
    raised: FxHashMap<(&'static str, About<'a>, u32), Span>,
    /// What each body has wrong whatever the numbers of its skipped heirs are.
    lasting: FxHashSet<(&'static str, About<'a>, u32)>,
    /// By body.
    contents: FxHashMap<u32, FxHashSet<About<'a>>>,
}

/// Blames each finding on the first archetype that has it, unless an heir puts it right.
/// `extents` says how much of each archetype the rules looked at.
pub fn attribute<'a>(
    family: &Family<'a>,
    extents: &[Extent],
    locals: Vec<LocalFinding<'a>>,
    lasting: &[LocalFinding<'a>],
) -> Vec<Finding> {
    let raised = locals.iter().map(|it| (it.key(it.archetype), it.warning.span)).collect();
    let lasting = lasting.iter().map(|it| it.key(it.archetype)).collect();
    let mut attribution =
        Attribution { family, extents, raised, lasting, contents: FxHashMap::default() };
    locals.into_iter().map(|local| attribution.finding(local)).collect()
}

impl<'a> Attribution<'_, 'a> {
    fn finding(&mut self, local: LocalFinding<'a>) -> Finding {
        let family = self.family;
        let index = local.archetype;
        let is_patched_off = !local.blames_heir && is_patched_off(family, &local);
        let is_inherited = (family.ancestors(index).iter())
            .any(|&it| self.raised.get(&local.key(it)) == Some(&local.warning.span));
        let mut is_fine_in = |&other: &u32| self.is_fine_in(&local, other);
        let is_suppressed = is_inherited
            || is_patched_off
            || (local.needs_whole && !family.is_whole(index))
            || family.heirs(index).iter().any(&mut is_fine_in);
        let is_heirs_doing = !is_suppressed && family.ancestors(index).iter().any(is_fine_in);

        let LocalFinding { mut warning, mut causes, blames_heir, .. } = local;
        let name = family.name(index);
        causes.push(name.span);
        let certainty = if is_suppressed || (is_heirs_doing && !blames_heir) {
            Certainty::Suppressed
        } else if family.declares(index, warning.span) || !is_heirs_doing {
            Certainty::Provisional
        } else {
            warning.message = format!("in `{name}`, {}", warning.message);
            warning = warning.with_label(name.span, format!("`{name}` inherits it"));
            Certainty::Certain
        };
        Finding { warning, certainty, causes }
    }

    /// Whether another archetype has what the finding is about, and may have nothing wrong with it.
    fn is_fine_in(&mut self, local: &LocalFinding<'a>, other: u32) -> bool {
        let archetype = self.family.archetype(other);
        let is_changed =
            |&tank: &u32| local.tank == tanks(archetype).nth(tank as usize).map(|it| &*it.name);
        let body = self.family.body(other);
        let is_wrong = match &self.extents[other as usize] {
            Extent::Tanks(changed) if !changed.iter().any(is_changed) => {
                self.raised.contains_key(&local.key(body))
            }
            Extent::Whole | Extent::Tanks(_) => self.raised.contains_key(&local.key(other)),
            Extent::Skipped => self.lasting.contains(&local.key(body)),
            Extent::Own => {
                let family = self.family;
                let own = self.contents.entry(other).or_insert_with(|| own_contents(family, other));
                let is_touched = own.contains(&local.about)
                    || local.tank.is_some_and(|tank| own.contains(&About::Value(tank)));
                return !self.raised.contains_key(&local.key(other))
                    && (is_touched || archetype.base.is_some_and(|it| self.is_fine_in(local, it)));
            }
        };
        !is_wrong && self.has(other, local.about)
    }

    fn has(&mut self, index: u32, about: About<'a>) -> bool {
        let family = self.family;
        if let (Some(heir), About::Line(line)) = (family.sharing(index), about) {
            let checked = family.checked;
            for (old, new) in &heir.numbers {
                if checked.span(new.1) == line {
                    return true;
                } else if line.contains(checked.span(checked.ir.nodes[old.0 as usize].1)) {
                    return false;
                }
            }
        }
        let body = family.body(index);
        self.contents.entry(body).or_insert_with(|| contents(family, body)).contains(&about)
    }
}

/// Whether a patch may have turned off, as an heir may, a line that is written elsewhere.
fn is_patched_off(family: &Family, local: &LocalFinding) -> bool {
    let turns_off = |part: &Part| match (part, local.tank) {
        (Part::Valve(it), Some(tank)) => it.name.text == tank,
        (Part::Tank(it), Some(tank)) => it.names.iter().any(|it| it.text == tank),
        (Part::Rain(_) | Part::RainFrom(_), Some(_)) => true,
        (Part::Motive(it), _) => it.mode != Mode::Declare,
        (Part::Group(it), None) => it.mode == Mode::Override,
        _ => false,
    };
    let patches = || family.lineage(local.archetype).flat_map(|it| family.patches(it));
    !patches().any(|it| it.1.contains(local.warning.span))
        && patches().flat_map(|it| &it.0.parts).any(|part| turns_off(&part.kind))
}

fn contents<'a>(family: &Family<'a>, index: u32) -> FxHashSet<About<'a>> {
    let archetype = family.archetype(index);
    let mut places: Vec<_> = roots(archetype).iter().map(|root| root.line.1).collect();
    let mut all: FxHashSet<_> =
        archetype.motives.iter().map(|it| About::Choice(&it.name)).collect();
    for group in &archetype.groups {
        places.extend(group.members.iter().map(|member| member.1));
        all.insert(About::Choice(&group.name));
    }
    places.extend(archetype.motives.iter().flat_map(|it| it.stages()).map(|it| it.place));
    all.extend(tanks(archetype).map(|tank| About::Value(&tank.name)));
    all.extend(archetype.memories.iter().map(|memory| About::Value(&memory.name)));
    all.extend(archetype.lets.iter().map(|it| About::Value(&it.name)));
    all.extend(places.into_iter().map(|place| About::Line(family.checked.span(place))));
    all
}

/// What the lines that an archetype doesn't inherit from its base may have put right.
fn own_contents<'a>(family: &Family<'a>, index: u32) -> FxHashSet<About<'a>> {
    let archetype = family.archetype(index);
    let motives = archetype.motives.own_rows();
    let lines = roots(&Archetype { motives: motives.clone().cloned().collect(), ..<_>::default() });
    let mut all: FxHashSet<_> = motives.map(|it| About::Choice(&it.name)).collect();
    all.extend(lines.iter().map(|root| About::Line(family.checked.span(root.line.1))));
    let layers = family.lineage(index).take_while(|it| Some(*it) != archetype.base);
    for part in layers.flat_map(|it| family.parts(it)) {
        let text = &family.checked.sources[part.span.file].text[part.span.range()];
        all.extend(words(text).flat_map(|word| [About::Value(word), About::Choice(word)]));
    }
    all
}

impl<'a> LocalFinding<'a> {
    fn key(&self, archetype: u32) -> (&'static str, About<'a>, u32) {
        (self.warning.code, self.about, archetype)
    }

    #[must_use]
    pub fn blaming_heir(self, blames_heir: bool) -> Self {
        LocalFinding { blames_heir, ..self }
    }

    #[must_use]
    pub fn unless_a_part(self) -> Self {
        LocalFinding { needs_whole: true, ..self }
    }
}
