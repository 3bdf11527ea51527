//! The outline of motives, their stages, and reactions.
//!
//! No pattern here has `..`, so a new setting doesn't build until a reload can report it.

use super::Kind;
use super::fingerprint::{name, variant_name};
use super::outline::{Outliner, Unit, type_name, words};
use crate::ir::{self, Assumed, ClaimedAs, Does, Effect, Recipients, Trigger, Type, Written};

impl<'a> Outliner<'a, '_> {
    pub fn motive(&mut self, motive: &ir::Motive) {
        let (ir, archetype) = (self.prints.ir, self.prints.archetype);
        let ir::Motive {
            name: own,
            place: _,
            targets,
            guards,
            factors,
            terms,
            mean,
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
        self.prints.locals = targets.iter().map(ir::Target::ty).collect();
        self.lines.extend(targets.iter().map(|target| words("for", type_name(ir, target.ty()))));
        for ir::Guard { text, value, shown: _ } in guards {
            self.written("when", text, *value);
        }
        for (name, parts) in [("factor", factors), ("term", terms)] {
            parts.iter().for_each(|ir::Part { label, value }| self.written(name, label, *value));
        }
        if terms.is_empty() && self.tanks.contains(own.as_str()) {
            self.lines.push(words("term", format!("`{own}`")));
        }
        self.lines.extend(mean.then(|| words("combine", "mean")));
        match does {
            Does::Action(action, arguments) => {
                self.lines.push(words("do", name(&ir.actions, *action, |it| &it.name)));
                arguments.iter().for_each(|it| self.line("argument", Some(*it), Unit::Plain));
            }
            Does::Group(group) => {
                let group = name(&archetype.groups, *group, |it| &it.name);
                self.lines.push(words("do", format!("group {group}")));
            }
            Does::Stages(stages) => stages.iter().for_each(|stage| self.stage(stage)),
        }
        if let Some(ir::Hold { duration, until }) = *hold {
            self.line("hold", duration, Unit::Duration);
            self.lines.extend(duration.is_none().then(|| words("hold", "without a time")));
            self.line("hold until", until, Unit::Plain);
        }
        let durations = [("limit", limit), ("cooldown", cooldown), ("retry", retry)];
        for (name, duration) in durations.into_iter().chain([("resume", resume)]) {
            self.line(name, *duration, Unit::Duration);
        }
        for (name, each) in [("cooldown", cooldown_each), ("retry", retry_each)] {
            let Some((variable, duration)) = *each else { continue };
            self.line(
                &format!("{name} for each {}", target(variable)),
                Some(duration),
                Unit::Duration,
            );
        }
        self.flows_and_claims("", flows, claims);
        for ir::Assume { subject, value } in assumes {
            let subject = match *subject {
                Assumed::Input(input) => name(&ir.inputs, input, |it| &it.name).into(),
                Assumed::Tank(tank) => self.tank_name(tank).into(),
                Assumed::Field(variable, field) => {
                    let sense = targets.get(variable as usize).map(|target| target.over);
                    format!("{} of {}", self.prints.field_name(sense, field), target(variable))
                }
            };
            self.line(&format!("assume {subject}"), Some(*value), Unit::Plain);
        }
        for ir::Remember { memory, value } in remembers {
            let memory = name(&archetype.memories, *memory, |it| &it.name);
            self.line(&format!("remember {memory}"), Some(*value), Unit::Plain);
        }
        self.prints.locals.clear();
        self.end(Kind::Motive, own);
    }

    pub fn reaction(&mut self, reaction: &ir::Reaction) {
        let (ir, archetype) = (self.prints.ir, self.prints.archetype);
        let ir::Reaction { trigger, place: _, effects, names_targets } = reaction;
        let (motive, word) = match *trigger {
            Trigger::Event(event) => {
                let source = ir.source(event).map(Type::Item);
                self.prints.locals = [Type::Number].into_iter().chain(source).collect();
                return self.block(Kind::Reaction, name(&ir.events, event, |it| it), "", effects);
            }
            Trigger::Start(motive) => (motive, "start"),
            Trigger::Finish(motive) => (motive, "finish"),
            Trigger::Fail(motive) => (motive, "fail"),
            Trigger::Stop(motive) => (motive, "stop"),
        };
        let targets = archetype.motives.get(motive as usize).into_iter().flat_map(|it| &it.targets);
        self.prints.locals = targets.map(ir::Target::ty).collect();
        let when = format!("on {word}{}, ", if *names_targets { " with targets" } else { "" });
        self.block(Kind::Motive, self.motive_name(motive), &when, effects);
    }

    fn block(&mut self, kind: Kind, owner: &str, when: &str, effects: &[Effect]) {
        for effect in effects {
            self.effect(when, effect);
            self.end(kind, owner);
        }
        // Where a block ends matters only after a `when`.
        if effects.iter().any(|effect| matches!(effect, Effect::When(_))) {
            self.lines.push(words(&format!("{when}end of"), "`when`"));
            self.end(kind, owner);
        }
        self.prints.locals.clear();
    }

    fn stage(&mut self, stage: &ir::Stage) {
        let ir::Stage {
            place: _,
            action,
            arguments,
            when,
            until,
            lasts,
            timeout,
            flows,
            claims,
            effects,
            always,
        } = stage;
        let action = name(&self.prints.ir.actions, *action, |it| &it.name);
        self.lines.push(words("stage", action));
        let within = format!("stage {action}, ");
        let plain = arguments.iter().map(|it| ("argument", Some(*it)));
        for (name, value) in plain.chain([("when", *when), ("until", *until)]) {
            self.line(&format!("{within}{name}"), value, Unit::Plain);
        }
        for (name, value) in [("lasts", lasts), ("timeout", timeout)] {
            self.line(&format!("{within}{name}"), *value, Unit::Duration);
        }
        self.flows_and_claims(&within, flows, claims);
        effects.iter().for_each(|effect| self.effect(&within, effect));
        self.lines.extend(always.then(|| words(within.trim_end(), "always")));
    }

    fn flows_and_claims(&mut self, within: &str, flows: &[ir::Flow], claims: &[ir::Claim]) {
        for ir::Flow { tank, rate, target: variable } in flows {
            let tank = match variable {
                Some(variable) => {
                    format!("{} of {}", self.item_tank_name(*tank), target(*variable))
                }
                None => self.tank_name(*tank).into(),
            };
            self.line(&format!("{within}flow of {tank}"), Some(*rate), Unit::Rate);
        }
        for ir::Claim { place: _, target: variable, variant, limit } in claims {
            let variant = variant.map(|variant| match variant {
                ClaimedAs::Variant(of, variant) => variant_name(self.prints.ir, of, variant).into(),
                ClaimedAs::Target(variable) => target(variable),
            });
            let claim =
                Vec::from_iter(variable.map(target).into_iter().chain(variant)).join(" as ");
            self.line(&format!("{within}claim {claim} up to"), *limit, Unit::Plain);
            self.lines.push(words(&format!("{within}claim"), claim));
        }
    }

    fn effect(&mut self, within: &str, effect: &Effect) {
        let (ir, archetype) = (self.prints.ir, self.prints.archetype);
        let emit = |event| format!("emit {}", name(&ir.events, event, |it| it));
        let (line, value, others) = match *effect {
            Effect::Set(written, value) => {
                let subject = match written {
                    Written::Memory(index) => name(&archetype.memories, index, |it| &it.name),
                    Written::Tank(index) => self.tank_name(index),
                    Written::Trait(index) => name(&archetype.traits, index, |it| &it.slot.name),
                };
                (format!("set {subject}"), value, Vec::new())
            }
            Effect::SetLevel(tank, item, level) => {
                (format!("set {}", self.item_tank_name(tank)), level, vec![("of", Some(item))])
            }
            Effect::When(holds) => ("when".into(), holds, Vec::new()),
            Effect::Emit(event, amount) => (emit(event), amount, Vec::new()),
            Effect::EmitBy(event, amount, by) => (emit(event), amount, vec![("by", Some(by))]),
            Effect::Send(ir::Message { place: _, event, amount, by, to }) => {
                let to = match to {
                    Recipients::One(item) => ("to", Some(item)),
                    Recipients::Each { sense, local: _, filter } => {
                        let name = format!("{within}{} to each of", emit(event));
                        self.lines.push(words(&name, type_name(ir, Type::Item(sense))));
                        ("where", filter)
                    }
                };
                (emit(event), amount, vec![("by", by), to])
            }
        };
        self.line(&format!("{within}{line}"), Some(value), Unit::Plain);
        for (word, value) in others {
            self.line(&format!("{within}{line} {word}"), value, Unit::Plain);
        }
    }
}

fn target(variable: u32) -> String {
    format!("target {}", variable.saturating_add(1))
}
