//! Every expression of an archetype, with what it is for.
//!
//! Each struct is taken apart, so a new setting doesn't build until it is listed.

use temperament_runtime::ir::{
    Archetype, Decay, Does, Effect, Floor, Group, Hold, Keep, Motive, Placed, Reaction, Rule, Tank,
    Trigger, Written,
};

/// A whole line.
#[derive(Clone, Copy)]
pub struct Root {
    pub line: Placed,
    pub role: Role,
    pub within: Within,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// With its place among the motive's guards.
    Guard(usize),
    /// A term or a factor.
    Score,
    Until,
    Argument,
    /// Of a motive: no rule asks how long it is.
    Duration,
    /// Of a tank or a flow.
    Rate,
    /// A rain cell or a valve.
    Rain,
    Write(Written),
    Amount,
    Other,
}

/// Whose locals a line sees.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Within {
    Archetype,
    Motive(u32),
    /// A reaction to an event.
    Event,
}

pub fn roots(archetype: &Archetype) -> Vec<Root> {
    let Archetype {
        name: _,
        place: _,
        traits: _,
        tanks,
        memories: _,
        lets,
        rain,
        motives,
        groups,
        entries: _,
        reroll: _,
        reactions,
    } = archetype;
    let mut roots = Roots { all: Vec::new(), within: Within::Archetype };
    roots.add(Role::Other, lets.iter().map(|it| it.value));
    roots.add(Role::Rain, rain.iter().map(|cell| cell.value));
    tanks.iter().for_each(|tank| roots.tank(tank));
    groups.iter().for_each(|group| roots.group(group));
    (0..).zip(motives).for_each(|(index, motive)| roots.motive(index, motive));
    reactions.iter().for_each(|reaction| roots.reaction(reaction));
    roots.all
}

struct Roots {
    all: Vec<Root>,
    within: Within,
}

impl Roots {
    fn add(&mut self, role: Role, lines: impl IntoIterator<Item = Placed>) {
        self.all.extend(lines.into_iter().map(|line| Root { line, role, within: self.within }));
    }

    fn tank(&mut self, tank: &Tank) {
        let Tank { name: _, place: _, range: _, rest, start, decay, fill, valve } = *tank;
        self.add(Role::Other, rest.into_iter().chain(start));
        match decay {
            Some(Decay::Leak(rate)) => self.add(Role::Rate, [rate]),
            Some(Decay::Halflife(time)) => self.add(Role::Other, [time]),
            None => {}
        }
        self.add(Role::Rate, fill);
        self.add(Role::Rain, valve);
    }

    fn group(&mut self, group: &Group) {
        let Group { name: _, place: _, rule, members: _, fallback: _, inertia, margin, floor } =
            group;
        self.add(Role::Other, inertia.iter().chain(margin).copied());
        match *floor {
            Floor::At(floor) => self.add(Role::Other, [floor]),
            Floor::Zero | Floor::None => {}
        }
        match rule {
            Rule::Ratio(parts) => self.add(Role::Other, parts.iter().copied()),
            Rule::Best { keep, weighted: _ } => {
                self.add(Role::Other, keep.map(|(Keep::Difficulty(it) | Keep::Top(it))| it));
            }
            Rule::First => {}
        }
    }

    fn motive(&mut self, index: u32, motive: &Motive) {
        let Motive {
            name: _,
            place: _,
            targets: _,
            guards,
            factors,
            terms,
            mean: _,
            does,
            hold,
            limit,
            cooldown,
            retry,
            flows,
            assumes,
            remembers,
        } = motive;
        self.within = Within::Motive(index);
        for (position, guard) in guards.iter().enumerate() {
            self.add(Role::Guard(position), [guard.value]);
        }
        self.add(Role::Score, factors.iter().chain(terms).map(|part| part.value));
        match does {
            Does::Action(_, arguments) => self.add(Role::Argument, arguments.iter().copied()),
            Does::Group(_) => {}
        }
        if let Some(Hold { duration, until }) = *hold {
            self.add(Role::Duration, duration);
            self.add(Role::Until, until);
        }
        self.add(Role::Duration, [*limit, *cooldown, *retry].into_iter().flatten());
        self.add(Role::Rate, flows.iter().map(|flow| flow.rate));
        self.add(Role::Other, assumes.iter().map(|it| it.value));
        for it in remembers {
            self.add(Role::Write(Written::Memory(it.memory)), [it.value]);
        }
    }

    fn reaction(&mut self, Reaction { trigger, place: _, effects }: &Reaction) {
        self.within = match trigger {
            Trigger::Event(_) => Within::Event,
            Trigger::Start(_) | Trigger::Finish(_) | Trigger::Fail(_) => Within::Archetype,
        };
        for effect in effects {
            match *effect {
                Effect::Set(written, value) => self.add(Role::Write(written), [value]),
                Effect::Emit(_, amount) => self.add(Role::Amount, [amount]),
            }
        }
    }
}
