//! Moves pages of agents from one version of an archetype to the next.
//!
//! A piece that both versions store alike is copied by the column. Only the rest goes by name,
//! agent by agent.

use super::piece::{Piece, pieces};
use crate::agent::{Actor, Page};
use crate::eval::{Machine, Scene, Shared};
use crate::plan::{Cell, Plan, layout};
use crate::program::Compiled;
use rustc_hash::FxHashMap;
use std::mem::discriminant;

pub struct Migration<'a> {
    old: Version<'a>,
    new: Version<'a>,
    twins: Vec<(Piece, Piece)>,
    stowed: Vec<Piece>,
    restored: Vec<Piece>,
}

#[derive(Clone, Copy)]
struct Version<'a> {
    program: &'a Compiled,
    plan: &'a Plan,
    herd: usize,
}

impl<'a> Migration<'a> {
    pub fn new(old: (&'a Compiled, usize), new: (&'a Compiled, usize)) -> Migration<'a> {
        let [old, new] =
            [old, new].map(|(program, herd)| Version { program, plan: &program.plans[herd], herd });
        let by_name = pieces(old.program, old.plan)
            .map(|piece| ((discriminant(&piece), old.name(piece)), piece));
        let mut unmatched: FxHashMap<_, _> = by_name.collect();
        let (mut twins, mut restored) = (Vec::new(), Vec::new());
        for piece in pieces(new.program, new.plan) {
            let name = (discriminant(&piece), new.name(piece));
            match unmatched.get(&name).filter(|twin| are_alike((old, **twin), (new, piece))) {
                Some(_) => twins.extend(unmatched.remove(&name).map(|twin| (twin, piece))),
                None => restored.push(piece),
            }
        }
        Migration { old, new, twins, stowed: unmatched.into_values().collect(), restored }
    }

    pub fn apply(&self, mut from: Page, shared: &Shared, machine: &mut Machine) -> Page {
        let Migration { old, new, .. } = self;
        let mut page = from.successor(new.herd, &new.plan.layout);
        for column in 0..layout::FIXED_WORDS {
            page.words_mut(column).copy_from_slice(from.words(column));
        }
        for twins in &self.twins {
            self.copy(*twins, &mut from, &mut page, shared, machine);
        }
        if self.stowed.is_empty() && self.restored.is_empty() {
            return page;
        }
        for row in 0..page.len() {
            let mut stash = page
                .existing_extras(row)
                .map(|extras| std::mem::take(&mut extras.dormant))
                .unwrap_or_default();
            let before = Scene { plan: old.plan, shared, page: &from, row };
            self.stowed.iter().for_each(|piece| piece.stow(old.program, &before, &mut stash));
            let mut actor = Actor { plan: new.plan, shared, page: &mut page, row, machine };
            self.restored
                .iter()
                .for_each(|piece| piece.restore(new.program, &mut actor, &mut stash));
            page.keep_dormant(row, stash);
        }
        page
    }

    fn copy(
        &self,
        twins: (Piece, Piece),
        from: &mut Page,
        page: &mut Page,
        shared: &Shared,
        machine: &mut Machine,
    ) {
        let (old, new) = (&self.old.plan.layout, &self.new.plan.layout);
        let (mut numbers, mut words) = (Vec::new(), Vec::new());
        if let (Some(was), Some(cell)) = (self.old.cell(twins.0), self.new.cell(twins.1)) {
            for (source, column) in was.columns().zip(cell.columns()) {
                let pairs = page.numbers_mut(column).iter_mut().zip(from.numbers(source));
                pairs.for_each(|(number, before)| *number = cell.clamp(*before));
            }
        }
        match twins {
            (Piece::Trait(was), Piece::Trait(index)) => {
                let (was, own) = (&old.traits[was], &new.traits[index]);
                numbers.push((was.overwritten, own.overwritten));
                if (was.cell.default, was.cell.range, was.roll)
                    != (own.cell.default, own.cell.range, own.roll)
                {
                    for row in
                        (0..page.len()).filter(|row| from.number(was.overwritten, *row) == 0.0)
                    {
                        Actor { plan: self.new.plan, shared, page, row, machine }.follow_file(own);
                    }
                }
            }
            (Piece::Sense(was), Piece::Sense(sense)) => {
                (0..page.len()).for_each(|row| {
                    std::mem::swap(page.list_mut(sense, row), from.list_mut(was, row))
                });
            }
            (Piece::Since(was), Piece::Since(event)) => {
                words.push((layout::since(was), layout::since(event)))
            }
            (Piece::Cooldown(was), Piece::Cooldown(motive)) => {
                words.extend(old.cooldowns[was].zip(new.cooldowns[motive]))
            }
            (Piece::Choices, _) => {
                for (was, entry) in old.entries.iter().zip(&new.entries) {
                    numbers.push((was.score, entry.score));
                    words.extend(was.words().zip(entry.words()));
                }
                numbers.extend(
                    old.tracked.iter().zip(&new.tracked).filter_map(|(was, paths)| was.zip(*paths)),
                );
            }
            _ => {}
        }
        numbers.into_iter().for_each(|(source, column)| {
            page.numbers_mut(column).copy_from_slice(from.numbers(source))
        });
        words.into_iter().for_each(|(source, column)| {
            page.words_mut(column).copy_from_slice(from.words(source))
        });
    }
}

impl<'a> Version<'a> {
    fn cell(self, piece: Piece) -> Option<&'a Cell> {
        let layout = &self.plan.layout;
        match piece {
            Piece::Input(index) => Some(&self.program.vocabulary.inputs[index]),
            Piece::Trait(index) => Some(&layout.traits[index].cell),
            Piece::Memory(index) => Some(&layout.memories[index]),
            Piece::Tank(index) => Some(&layout.tanks[index]),
            _ => None,
        }
    }

    fn name(self, piece: Piece) -> &'a str {
        match piece {
            Piece::Sense(sense) => &self.program.vocabulary.senses[sense].name,
            Piece::Since(event) => &self.program.vocabulary.events[event],
            Piece::Cooldown(motive) => &self.plan.motives[motive].name,
            _ => self.cell(piece).map_or("", |cell| &cell.name),
        }
    }

    /// Everything that gives the choices' columns their meaning.
    fn choices(self) -> impl PartialEq + 'a {
        let Version { program, plan, herd } = self;
        let entries = plan
            .entries
            .iter()
            .map(|entry| (&entry.name, entry.root, entry.layout.words().len(), entry.layout.holds));
        let motives = plan.motives.iter().zip(&plan.layout.tracked).map(|(motive, tracked)| {
            (
                &motive.name,
                motive.hold.as_ref().map(Option::is_some),
                motive.limit.is_some(),
                tracked.is_some(),
            )
        });
        let seats = (1..plan.seats.len() as u32).map(|index| {
            let senses =
                plan.senses(index).map(|sense| (sense, &program.vocabulary.senses[sense].name));
            let actions = super::choices::actions(program, herd, index);
            let seat = plan.seat(index);
            (
                &seat.name,
                seat.group,
                seat.child,
                plan.is_fallback(index),
                Vec::from_iter(senses),
                Vec::from_iter(actions),
            )
        });
        (Vec::from_iter(entries), Vec::from_iter(motives), Vec::from_iter(seats))
    }
}

fn are_alike<'a>((old, was): (Version<'a>, Piece), (new, piece): (Version<'a>, Piece)) -> bool {
    match (was, piece) {
        (Piece::Sense(was), Piece::Sense(sense)) => {
            let (was, fields) = (
                &old.program.vocabulary.senses[was].fields,
                &new.program.vocabulary.senses[sense].fields,
            );
            let same = |(a, b): (&Cell, &Cell)| {
                a.name == b.name && a.range == b.range && a.is_stored_like(b)
            };
            was.len() == fields.len() && was.iter().zip(fields).all(same)
        }
        (Piece::Choices, _) => old.choices() == new.choices(),
        _ => old.cell(was).zip(new.cell(piece)).is_none_or(|(was, cell)| was.is_stored_like(cell)),
    }
}
