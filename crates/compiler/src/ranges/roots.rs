//! Every expression of an archetype, with what it is for.
//!
//! Each struct is taken apart, so a new setting doesn't build until it is listed.

use temperament_runtime::ir::{
    Archetype, Claim, Decay, Does, Effect, Floor, Flow, Group, Hold, ItemTank, Keep, Message,
    Motive, Placed, Reaction, Recipients, Rule, Stage, Tank, Trigger, Written,
};

/// A whole line.
#[derive(Clone, Copy)]
pub struct Root {
    pub line: Placed,
    pub role: Role,
    pub within: Within,
    /// Its place among a job's stages.
    pub stage: Option<u32>,
    pub recipient: Option<Recipient>,
    /// The latest condition that was true on the way here, as an index of the roots. A write or
    /// the passing of time may have made it false since.
    pub given: Option<u32>,
}

/// The variable of a message to many.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Recipient {
    pub sense: u32,
    pub local: u32,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// With its place among the motive's guards.
    Guard(usize),
    /// A term or a factor.
    Score,
    /// Of a hold or a stage.
    Until,
    /// The `when` of a stage or a reaction, or the `where` of a message.
    Condition,
    Argument,
    /// Of a motive: no rule asks how long it is.
    Duration,
    /// Of a tank or a flow.
    Rate,
    /// A rain cell or a valve.
    Rain,
    Write(Written),
    /// To an item tank.
    Level,
    Amount,
    Other,
}

/// Whose locals a line sees.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Within {
    Archetype,
    Motive(u32),
    /// A reaction that names this motive's targets.
    Targets(u32),
    /// A reaction to this event.
    Event(u32),
    /// A setting of an item tank over this sense.
    ItemTank(u32),
}

/// The lines of all reactions and stages.
pub fn effects(archetype: &Archetype) -> impl Iterator<Item = &Effect> {
    let stages = archetype.motives.iter().flat_map(Motive::stages);
    archetype.reactions.iter().flat_map(|it| &it.effects).chain(stages.flat_map(|it| &it.effects))
}

pub(super) fn recipient(effect: &Effect) -> Option<Recipient> {
    match *effect {
        Effect::Send(Message { to: Recipients::Each { sense, local, .. }, .. }) => {
            Some(Recipient { sense, local })
        }
        _ => None,
    }
}

pub fn roots(archetype: &Archetype) -> Vec<Root> {
    let Archetype {
        name: _,
        place: _,
        base: _,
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
        item_tanks,
        item_rain,
    } = archetype;
    let mut roots = Roots {
        all: Vec::new(),
        within: Within::Archetype,
        stage: None,
        recipient: None,
        given: None,
    };
    roots.add(Role::Other, lets.iter().map(|it| it.value));
    roots.add(Role::Rain, rain.iter().chain(item_rain).map(|cell| cell.value));
    tanks.iter().for_each(|tank| roots.tank(tank, Within::Archetype));
    for ItemTank { tank, sense, keep: _ } in item_tanks {
        roots.tank(tank, Within::ItemTank(*sense));
    }
    groups.iter().for_each(|group| roots.group(group));
    (0..).zip(motives).for_each(|(index, motive)| roots.motive(index, motive));
    reactions.iter().for_each(|reaction| roots.reaction(reaction));
    roots.all
}

struct Roots {
    all: Vec<Root>,
    within: Within,
    stage: Option<u32>,
    recipient: Option<Recipient>,
    given: Option<u32>,
}

impl Roots {
    fn add(&mut self, role: Role, lines: impl IntoIterator<Item = Placed>) {
        let Roots { all: _, within, stage, recipient, given } = *self;
        self.all.extend(lines.into_iter().map(|line| Root {
            line,
            role,
            within,
            stage,
            recipient,
            given,
        }));
    }

    /// Adds a line that later ones come after only if it is true.
    fn condition(&mut self, role: Role, line: Option<Placed>) {
        if let Some(line) = line {
            self.add(role, [line]);
            self.given = Some(self.all.len() as u32 - 1);
        }
    }

    /// `rates` is what its decay and its fill see.
    fn tank(&mut self, tank: &Tank, rates: Within) {
        let Tank { name: _, place: _, range: _, rest, start, decay, fill, valve } = *tank;
        self.add(Role::Other, rest.into_iter().chain(start));
        self.within = rates;
        match decay {
            Some(Decay::Leak(rate)) => self.add(Role::Rate, [rate]),
            Some(Decay::Halflife(time)) => self.add(Role::Other, [time]),
            None => {}
        }
        self.add(Role::Rate, fill);
        self.within = Within::Archetype;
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
            claims,
            cooldown_each,
            retry_each,
            resume,
        } = motive;
        self.within = Within::Motive(index);
        for (position, guard) in guards.iter().enumerate() {
            self.add(Role::Guard(position), [guard.value]);
        }
        self.add(Role::Score, factors.iter().chain(terms).map(|part| part.value));
        match does {
            Does::Action(_, arguments) => self.add(Role::Argument, arguments.iter().copied()),
            Does::Group(_) => {}
            Does::Stages(stages) => {
                (0..).zip(stages).for_each(|(index, stage)| self.stage(index, stage));
                self.stage = None;
                self.given = None;
            }
        }
        if let Some(Hold { duration, until }) = *hold {
            self.add(Role::Duration, duration);
            self.add(Role::Until, until);
        }
        self.add(Role::Duration, [*limit, *cooldown, *retry, *resume].into_iter().flatten());
        self.add(Role::Duration, cooldown_each.iter().chain(retry_each).map(|it| it.1));
        self.flows_and_claims(flows, claims);
        self.add(Role::Other, assumes.iter().map(|it| it.value));
        for it in remembers {
            self.add(Role::Write(Written::Memory(it.memory)), [it.value]);
        }
    }

    fn flows_and_claims(&mut self, flows: &[Flow], claims: &[Claim]) {
        self.add(Role::Rate, flows.iter().map(|flow| flow.rate));
        self.add(Role::Other, claims.iter().filter_map(|claim| claim.limit));
    }

    fn stage(&mut self, index: u32, stage: &Stage) {
        let Stage {
            place: _,
            action: _,
            arguments,
            when,
            until,
            lasts,
            timeout,
            flows,
            claims,
            effects,
            always: _,
        } = stage;
        self.stage = Some(index);
        let earlier = self.given;
        self.condition(Role::Condition, *when);
        self.add(Role::Argument, arguments.iter().copied());
        self.add(Role::Duration, lasts.iter().chain(timeout).copied());
        self.flows_and_claims(flows, claims);
        self.condition(Role::Until, *until);
        let next = if until.is_some() { self.given } else { earlier };
        effects.iter().for_each(|effect| self.effect(effect));
        self.given = next;
    }

    fn reaction(&mut self, Reaction { trigger, place: _, effects, names_targets }: &Reaction) {
        use Trigger::{Event, Fail, Finish, Start, Stop};
        self.within = match *trigger {
            Event(event) => Within::Event(event),
            Start(it) | Finish(it) | Fail(it) | Stop(it) if *names_targets => Within::Targets(it),
            Start(_) | Finish(_) | Fail(_) | Stop(_) => Within::Archetype,
        };
        effects.iter().for_each(|effect| self.effect(effect));
        self.given = None;
    }

    fn effect(&mut self, effect: &Effect) {
        match *effect {
            Effect::When(condition) => self.condition(Role::Condition, Some(condition)),
            Effect::Set(written, value) => self.add(Role::Write(written), [value]),
            Effect::SetLevel(_, item, level) => {
                self.add(Role::Other, [item]);
                self.add(Role::Level, [level]);
            }
            Effect::Emit(_, amount) => self.add(Role::Amount, [amount]),
            Effect::EmitBy(_, amount, source) => {
                self.add(Role::Amount, [amount]);
                self.add(Role::Other, [source]);
            }
            Effect::Send(Message { place: _, event: _, amount, by, to }) => {
                let given = self.given;
                self.recipient = recipient(effect);
                match to {
                    Recipients::One(item) => self.add(Role::Other, [item]),
                    Recipients::Each { filter, .. } => self.condition(Role::Condition, filter),
                }
                self.add(Role::Amount, [amount]);
                self.add(Role::Other, by);
                self.recipient = None;
                self.given = given;
            }
        }
    }
}
