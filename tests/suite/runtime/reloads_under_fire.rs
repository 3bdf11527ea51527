//! Random edits between random calls, against a model of what the rules keep.

use super::{Random, random};
use rand::RngExt;
use rand::seq::{IndexedRandom, SliceRandom};
use std::collections::{BTreeMap, BTreeSet};
use temperament::{
    Agent, Decision, Decisions, Entry, Key, Seed, Ticket, Value, World, compile_text,
};

const VALUES: [&str; 4] = ["v0", "v1", "v2", "v3"];
const MOTIVES: [&str; 5] = [
    "m0 { when chance(0.5), hold 2s }",
    "m1 { when chance(0.5), limit 1s, cooldown 1s }",
    "m2 for f in foes { when chance(0.3), hold, do aim(f) }",
    "m3 { when chance(0.5), do inner }",
    "m4 { when chance(0.5) }",
];

#[derive(Clone, Copy, Debug, PartialEq)]
enum Form {
    Tank(f64),
    Memory,
    Truth,
}

#[derive(Clone)]
struct Draft {
    values: Vec<(&'static str, Form)>,
    motives: Vec<&'static str>,
    has_speech: bool,
    has_archetype: bool,
}

#[derive(Default)]
struct Model {
    values: BTreeMap<(Agent, &'static str), (Form, Value)>,
    /// Values whose names have gone to another type or role, with any tank as `Tank(0.0)`.
    set_aside: Vec<(Agent, &'static str, Form, Value)>,
    issued: BTreeMap<Agent, u64>,
    open: BTreeSet<(Agent, Ticket)>,
}

impl Draft {
    fn text(&self) -> String {
        let values = self.values.iter().map(|(name, form)| match form {
            Form::Tank(top) => format!("tank {name} {{ range 0..{top}, start 5 }}"),
            Form::Memory => format!("memory {name} = 5"),
            Form::Truth => format!("memory {name}: bool"),
        });
        let motives = self.motives.iter().map(|motive| format!("motive {motive}"));
        let members: String =
            self.motives.iter().map(|motive| format!("{}, ", &motive[..2])).collect();
        let speech = self.has_speech.then(|| format!("decide best speech {{ {members} floor 0 }}"));
        let lines: Vec<String> = values.chain(motives).chain(speech).collect();
        format!(
            "sense foes {{ size }}\naction m0, m1, m4, aim(foes), left, right, idle\narchetype {} {{\n{}\nratio inner {{ left : right = 1 : 1 }}\ndecide first {{ {members} idle }}\n}}",
            if self.has_archetype { "A" } else { "B" },
            lines.join("\n")
        )
    }

    fn edit(&mut self, random: &mut Random) {
        let (name, motive) = (*VALUES.choose(random).unwrap(), *MOTIVES.choose(random).unwrap());
        let form = *[Form::Tank(100.0), Form::Tank(40.0), Form::Memory, Form::Truth]
            .choose(random)
            .unwrap();
        match random.random_range(0..9) {
            0 => self.values.retain(|value| value.0 != name),
            1 | 2 => {
                self.values.retain(|value| value.0 != name);
                self.values.push((name, form));
            }
            3 => self.motives.retain(|own| *own != motive),
            4 | 5 => self.motives.extend((!self.motives.contains(&motive)).then_some(motive)),
            6 => self.has_speech ^= true,
            7 => self.has_archetype ^= true,
            _ => {
                self.values.shuffle(random);
                self.motives.shuffle(random);
            }
        }
    }
}

impl Model {
    fn follow(&mut self, draft: &Draft, agents: &[Agent]) {
        for (agent, (name, form)) in agents
            .iter()
            .flat_map(|agent| draft.values.iter().map(move |value| (*agent, *value)))
            .filter(|_| draft.has_archetype)
        {
            let kind = |form| if let Form::Tank(_) = form { Form::Tank(0.0) } else { form };
            if let Some((was, value)) = self.values.remove(&(agent, name)) {
                self.set_aside.push((agent, name, kind(was), value));
            }
            let is_its = |it: &mut (_, _, _, _)| (it.0, it.1, it.2) == (agent, name, kind(form));
            let value = match (self.set_aside.extract_if(.., is_its).next().map(|it| it.3), form) {
                (Some(Value::Number(level)), Form::Tank(top)) => level.min(top).into(),
                (Some(value), _) => value,
                (None, Form::Truth) => false.into(),
                (None, _) => 5.0.into(),
            };
            self.values.insert((agent, name), (form, value));
        }
    }

    fn hear(&mut self, decision: &Decision) {
        let agent = decision.agent();
        for ticket in decision.ended() {
            assert!(self.open.remove(&(agent, *ticket)), "{ticket:?} ended twice");
        }
        let Some(ticket) = decision.ticket() else { return };
        if decision.changed() {
            let issued = self.issued.entry(agent).and_modify(|count| *count += 1).or_insert(1);
            assert_eq!(ticket.0, *issued);
            self.open.insert((agent, ticket));
        }
        assert!(self.open.contains(&(agent, ticket)), "{ticket:?} outlived its end");
    }
}

#[test]
fn edits_lose_no_state_and_every_ticket_ends_exactly_once() {
    for seed in 0..20 {
        let mut random = random(seed);
        let whole = Draft {
            values: VALUES.map(|name| (name, Form::Tank(100.0))).into(),
            motives: MOTIVES.into(),
            has_speech: true,
            has_archetype: true,
        };
        let compile = |draft: &Draft| compile_text("a.npc", &draft.text()).unwrap();
        let mut world = World::new(&compile(&whole), Seed(seed));
        let agents: Vec<Agent> = (0..3).map(|key| world.spawn("A", Key(key)).unwrap()).collect();
        let (entries, foes) =
            ([Entry::DEFAULT, world.entry("speech").unwrap()], world.sense("foes").unwrap());
        let (mut model, mut history) = (Model::default(), vec![whole.clone()]);
        model.follow(&whole, &agents);

        for _ in 0..400 {
            let (agent, entry) =
                (*agents.choose(&mut random).unwrap(), *entries.choose(&mut random).unwrap());
            let mut draft = history[history.len() - 1].clone();
            match random.random_range(0..16) {
                0 | 1 => {
                    match history.len() > 1 && random.random_ratio(1, 3) {
                        true => draft = history[history.len() - 2].clone(),
                        false => draft.edit(&mut random),
                    }
                    if random.random_ratio(1, 5) {
                        // A broken edit gives no program, so the world never hears of it.
                        assert!(
                            compile_text(
                                "a.npc",
                                &draft.text().replace("decide first {", "decide first { nobody,")
                            )
                            .is_err()
                        );
                        continue;
                    }
                    if random.random() {
                        world.reload(&compile(&draft));
                    } else {
                        let save = world.save();
                        world = World::new(&compile(&draft), Seed(0));
                        world.load(&save).unwrap();
                    }
                    model.follow(&draft, &agents);
                    history.push(draft.clone());
                }
                2..5 => {
                    let name = *VALUES.choose(&mut random).unwrap();
                    let (form, value) = model.values.get_mut(&(agent, name)).unwrap();
                    *value = if *form == Form::Truth {
                        random.random::<bool>().into()
                    } else {
                        random.random_range(0.0..40.0).into()
                    };
                    world.set(agent, world.var(name).unwrap(), *value).unwrap();
                }
                5 => world
                    .see(
                        agent,
                        foes,
                        &[],
                        (0..4).filter(|_| random.random()).map(|id| (id, [] as [Value; 0])),
                    )
                    .unwrap(),
                6 | 7 => world.advance(random.random_range(0.0..1.0)).unwrap(),
                8 | 9 => {
                    let ticket = Ticket(
                        model
                            .issued
                            .get(&agent)
                            .unwrap_or(&0)
                            .saturating_sub(random.random_range(0..2)),
                    );
                    let ended = if random.random() {
                        world.finish(agent, ticket)
                    } else {
                        world.fail(agent, ticket)
                    };
                    assert!(
                        !ended.unwrap() || model.open.remove(&(agent, ticket)),
                        "{ticket:?} ended twice"
                    );
                }
                10 | 11 => {
                    let mut decisions = Decisions::default();
                    world.decide_all(entry, &mut decisions).unwrap();
                    decisions.iter().for_each(|decision| model.hear(&decision.into()));
                }
                _ => model.hear(&world.decide_in(agent, entry).unwrap()),
            }
            for ((agent, name), (_, value)) in &model.values {
                assert_eq!(
                    world.get(*agent, world.var(name).unwrap()),
                    Ok(*value),
                    "seed {seed}, {name}\n{}",
                    draft.text()
                );
            }
        }

        world.reload(&compile(&whole));
        for (agent, entry) in agents.iter().flat_map(|agent| entries.map(|entry| (*agent, entry))) {
            let decision = world.decide_in(agent, entry).unwrap();
            model.hear(&decision);
            assert!(decision.ticket().is_none_or(|ticket| world.finish(agent, ticket).unwrap()
                && model.open.remove(&(agent, ticket))));
        }
        assert_eq!(model.open, BTreeSet::new(), "seed {seed}");
    }
}
