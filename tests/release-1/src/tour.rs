//! A program that uses all of release 1's documented Rust API, and prints what it gets.
//!
//! It prints data, and no message's wording.

use crate::game::steps;
use crate::{Result, here};
use std::fmt::{Debug, Write};
use std::time::Duration;
use temperament::explanation::Verdict;
use temperament::{
    Agent, Changes, Column, Decision, Decisions, Entry, ErrorKind, Key, MemoryFiles, Point,
    Program, Recorder, Report, Save, Seed, Severity, Source, Ticket, Value, World, compile_text,
    pack_circles, write_atomically,
};

const WOLF: &str = include_str!("../programs/wolf.npc");

struct Tour {
    world: World,
    wolf: Agent,
    cub: Agent,
    text: String,
}

pub fn run() -> Result<String> {
    let program = Program::from_ron(&compile_text("wolf.npc", WOLF)?.to_ron())?;
    let mut world = World::new(&program, Seed(7));
    let (wolf, cub) = (world.spawn("Wolf", Key(1))?, world.spawn("Wolf", Key(2))?);
    let mut tour = Tour { world, wolf, cub, text: String::new() };
    tour.say("archetypes", program.archetypes().collect::<Vec<_>>());
    tour.values()?;
    tour.one_agent()?;
    tour.explanations()?;
    tour.crowds()?;
    tour.parts()?;
    tour.refusals()?;
    tour.saves()?;
    tour.edits()?;
    Ok(tour.text)
}

impl Tour {
    fn say(&mut self, label: &str, value: impl Debug) {
        _ = writeln!(self.text, "{label}: {value:?}");
    }

    fn decided(&mut self, label: &str, decision: &Decision) {
        let ended: Vec<u64> = decision.ended().iter().map(|ticket| ticket.0).collect();
        let facts = (decision.score(), decision.changed(), decision.ticket().map(|it| it.0), ended);
        self.say(label, (decision.agent().key().0, steps(&self.world, decision), facts));
    }

    fn decide(&mut self, label: &str) -> Result<Decision> {
        let decision = self.world.decide(self.wolf)?;
        self.decided(label, &decision);
        Ok(decision)
    }

    fn read(&mut self, agent: Agent, name: &str) -> Result<()> {
        let value = self.world.get(agent, self.world.var(name)?)?;
        let point = value.point().map(|Point { x, y, z }| [x, y, z]);
        let variant = value.variant().map(|variant| self.world.name(variant).to_string());
        self.say(name, (value.number(), value.bool(), point, variant, value.item()));
        Ok(())
    }

    fn values(&mut self) -> Result<()> {
        let Tour { world, wolf, cub, .. } = self;
        let (wolf, cub) = (*wolf, *cub);
        world.set(wolf, world.var("health")?, 250.0)?;
        world.set(wolf, world.var("home")?, Point::from([1.0, 2.0, 3.0]))?;
        world.set(wolf, world.var("place")?, world.variant("river")?)?;
        world.set(wolf, world.var("is_wet")?, Value::Bool(true))?;
        world.set_row(cub, &[world.var("health")?, world.var("fear")?], &[25.0, 10.0])?;
        world.set_world(world.var("alarm")?, false)?;
        world.set_time(23.5 * 3600.0)?;
        world.set_day(3.0)?;
        world.advance(3600.0)?;
        for name in ["health", "home", "place", "is_wet", "nerve"] {
            self.read(wolf, name)?;
        }
        self.read(cub, "hurt")?;
        self.say("alarm", self.world.get_world(self.world.var("alarm")?)?.bool());
        self.say("dial", (self.world.time(), self.world.day()));
        self.say(
            "found",
            (self.world.agent(Key(2))? == cub, cub.index(), self.world.agents().count()),
        );
        self.say("archetype", self.world.archetype(cub)?.to_string());
        let entries = self.world.entries(wolf)?.into_iter();
        self.say("entries", entries.map(|it| self.world.name(it).to_string()).collect::<Vec<_>>());
        let spots = pack_circles(Point::new(1.0, 1.0), 2.0, 0.5)?;
        self.say("circles", (spots.len(), spots[1].distance(spots[0]) >= 1.0 - 1e-9));
        Ok(())
    }

    fn one_agent(&mut self) -> Result<()> {
        let (wolf, prey) = (self.wolf, self.world.sense("prey")?);
        let fields = [self.world.field(prey, "distance")?, self.world.field(prey, "is_hurt")?];
        let rows = [(9, [Value::Number(4.0), true.into()]), (5, [2.0.into(), false.into()])];
        self.world.see(wolf, prey, &fields, rows)?;
        let chase = self.decide("sees")?;
        self.say("chases", chase.action() == Some(self.world.action("chase")?));
        let ticket = chase.ticket().ok_or("no ticket")?;
        let ended = [self.world.fail(wolf, ticket)?, self.world.finish(wolf, ticket)?];
        self.say("fails, then finishes", ended);
        self.decide("in retry")?;
        self.world.fail_in(wolf, Entry::DEFAULT)?;
        self.decide("both in retry")?;
        self.world.finish_in(wolf, Entry::DEFAULT)?;
        self.world.advance_agent(wolf, 1.0)?;

        self.world.see_columns(
            wolf,
            prey,
            &[7, 8],
            &[(fields[0], Column::Numbers(&[0.0, 8.0]))],
        )?;
        let proposal = self.world.evaluate(wolf, Entry::DEFAULT)?;
        self.say("proposal", (proposal.steps().len(), proposal.score()));
        let decision = self.world.commit(proposal)?;
        self.decided("committed", &decision);
        for fault in self.world.take_faults() {
            self.say("fault", (fault.location.file, fault.count));
        }
        let mut search = self.world.search(wolf, Entry::DEFAULT)?;
        search.run(1)?;
        let is_done = search.run_while(|| true)?;
        self.say("search", (is_done, search.progress(), search.explain()?.choice));
        let decision = self.world.commit(search.best()?)?;
        self.decided("searched", &decision);

        let voice = self.world.entry("voice")?;
        for label in ["howls", "reaches its limit"] {
            let decision = self.world.decide_in(self.cub, voice)?;
            self.decided(label, &decision);
            self.world.advance(1.0)?;
        }
        Ok(())
    }

    fn explanations(&mut self) -> Result<()> {
        self.world.keep_events(4);
        self.world.emit(self.wolf, self.world.event("bitten")?)?;
        self.world.emit_amount(self.wolf, self.world.event("bitten")?, 10.0)?;
        self.decide("bitten")?;
        self.world.advance(0.5)?;
        for tank in self.world.tanks(self.wolf)? {
            self.say("tank", (tank.name, tank.level, tank.low, tank.high));
        }
        let why = self.world.explain(self.wolf, Entry::DEFAULT)?;
        self.say("why", (&why.archetype, &why.entry, &why.choice, &why.path, why.score));
        self.say("its text names the choice", why.to_string().contains("flee"));
        for group in &why.groups {
            let hold = group.hold.as_ref().map(|hold| (&hold.motive, hold.left));
            self.say("group", (&group.name, group.rule, group.location.line, hold));
            let chosen = group.candidates.iter().filter(|it| matches!(it.verdict, Verdict::Chosen));
            for candidate in chosen {
                self.say("chosen", (&candidate.member, candidate.fallback, candidate.score));
            }
        }
        for rain in why.tanks.iter().flat_map(|tank| &tank.events) {
            self.say("rain", (&rain.event, rain.ago, rain.amount, rain.added));
        }
        Ok(())
    }

    fn crowds(&mut self) -> Result<()> {
        let world = &mut self.world;
        let (prey, river) = (world.sense("prey")?, world.variant("river")?);
        world.set_column(world.var("is_wet")?, Column::Bools(&[false, true]))?;
        world.set_columns(&[
            (world.var("home")?, Column::Points(&[Point::new(4.0, 5.0), Point::default()])),
            (world.var("place")?, Column::Variants(&[river, river])),
            (world.var("nerve")?, Column::Values(&[Value::Number(40.0); 2])),
        ])?;
        world.set_rows(&[world.var("health")?], &[60.0, -5.0])?;
        let distances = (world.field(prey, "distance")?, Column::Numbers(&[5.0, 4.0, 10.0]));
        world.see_all(prey, &[0..1, 1..3], &[21, 23, 22], &[distances])?;
        let mut all = Decisions::default();
        world.decide_all(Entry::DEFAULT, &mut all)?;
        let mut each: Vec<_> = all.iter().collect();
        each.sort_by_key(|decision| decision.agent());
        for one in each {
            let whole = Decision::from(one);
            let facts = (one.action(), one.score(), one.changed(), one.ticket(), one.ended());
            let same =
                (whole.action(), whole.score(), whole.changed(), whole.ticket(), whole.ended());
            self.say("borrowed is the same", facts == same && one.steps().eq(whole.steps()));
            self.decided("crowd", &whole);
        }
        self.say("errors", all.errors().len());
        self.read(self.cub, "health")
    }

    fn parts(&mut self) -> Result<()> {
        let mut world = self.world.clone();
        let (health, bitten, prey) =
            (world.var("health")?, world.event("bitten")?, world.sense("prey")?);
        let distance = world.field(prey, "distance")?;
        let mut decisions = Vec::new();
        for mut part in world.split(2, 4.0)? {
            part.set_column(health, Column::Numbers(&[1.0, 2.0]))?;
            part.set_columns(&[(health, Column::Numbers(&[3.0, 4.0]))])?;
            part.set_rows(&[health], &[5.0, 6.0])?;
            part.see_all(prey, &[0..0, 0..0], &[], &[])?;
            for agent in part.agents() {
                part.set(agent, health, 7.0)?;
                part.see(agent, prey, &[distance], [(1, [Value::Number(1.0)])])?;
                part.see_columns(agent, prey, &[2], &[(distance, Column::Numbers(&[2.0]))])?;
                part.emit_amount(agent, bitten, 5.0)?;
                part.finish(agent, Ticket(99))?;
                part.fail(agent, Ticket(99))?;
            }
            part.advance();
            decisions.extend(part.decide_all(Entry::DEFAULT)?.iter().map(Decision::from));
        }
        decisions.sort_by_key(Decision::agent);
        decisions.iter().for_each(|decision| self.decided("part", decision));
        Ok(())
    }

    fn refusals(&mut self) -> Result<()> {
        let (mut world, wolf, cub) = (self.world.clone(), self.wolf, self.cub);
        let health = world.var("health")?;
        world.despawn(cub)?;
        world.set_work_limit(1);
        let refusals = [
            (world.var("helth").err(), ErrorKind::UnknownName),
            (world.set(wolf, health, true).err(), ErrorKind::WrongType),
            (world.set(wolf, health, f64::NAN).err(), ErrorKind::BadValue),
            (world.set_column(health, Column::Numbers(&[f64::NAN; 2])).err(), ErrorKind::BadValue),
            (world.set(cub, health, 1.0).err(), ErrorKind::StaleAgent),
            (world.spawn("Wolf", Key(1)).err(), ErrorKind::Duplicate),
            (world.advance(1e12).err(), ErrorKind::Limit),
            (Save::from_ron("(version:1,").err(), ErrorKind::BadData),
            (Program::from_ron("(version:999)").err(), ErrorKind::BadData),
        ];
        self.say("refusals", refusals.map(|(error, kind)| error.map(|it| it.kind()) == Some(kind)));
        let proposal = self.world.evaluate(wolf, Entry::DEFAULT)?;
        self.world.finish_in(wolf, Entry::DEFAULT)?;
        let stale = self.world.commit(proposal).err().map(|error| error.kind());
        self.say("stale proposal", stale == Some(ErrorKind::StaleProposal));
        Ok(())
    }

    fn saves(&mut self) -> Result<()> {
        let folder = tempfile::tempdir()?;
        let (path, recording) = (folder.path().join("game.ron"), folder.path().join("game.jsonl"));
        let mut recorder = Recorder::buffered(&mut self.world, 1 << 20);
        write_atomically(&path, self.world.save().to_ron())?;
        let alone = serde_json::to_string(&self.world.save_agent(self.cub)?)?;
        self.decide("before the load")?;
        recorder.record(&mut self.world)?;
        self.world.load(&Save::from_ron(&std::fs::read_to_string(&path)?)?)?;
        self.decide("after the load")?;
        self.world.despawn(self.cub)?;
        self.cub = self.world.load_agent(&serde_json::from_str(&alone)?)?;
        recorder.save(&mut self.world, &recording)?;
        recorder.stop(&mut self.world)?;
        self.say("recorded", std::fs::read_to_string(recording)?.matches("\"result\"").count());
        self.read(self.cub, "health")
    }

    fn edits(&mut self) -> Result<()> {
        let mut watched = Source::watch(here("programs/wolf.npc"))?;
        let polled = Source::poll(here("programs/wolf.npc"), Duration::from_secs(1))?;
        let report = watched.apply(&mut self.world);
        self.say("no edit", (report.is_none(), polled.path().ends_with("wolf.npc")));

        let folder = tempfile::tempdir()?;
        let path = folder.path().join("wolf.npc");
        std::fs::write(&path, WOLF)?;
        let mut source = Source::load(&path)?;
        std::fs::write(&path, WOLF.replace("when fear", "when feer"))?;
        let report = source.reload(&mut self.world);
        self.say("broken", (report.is_loaded(), matches!(report, Report::Failed(_))));
        for found in report.diagnostics() {
            let place = (found.line, found.column, found.end_line, found.end_column);
            self.say("diagnostic", (&found.code, found.severity == Severity::Error, place));
            self.say("its line", (found.source_line(), found.help.is_some(), found.notes.len()));
        }
        std::fs::write(&path, WOLF.replace("is_wet", "is_soaked").replace("wander", "roam"))?;
        if let Some(changes) = source.reload(&mut self.world).changes() {
            let Changes { added, removed, changed, new_actions, new_inputs, .. } = changes;
            self.say("added and removed", (added, removed, changed.is_empty()));
            self.say("new", (new_actions, new_inputs));
        }
        let changes = self.world.reload(source.program());
        self.say("the same again", changes.is_empty());

        let mut files = MemoryFiles::new();
        files.insert("main.npc", "import \"beasts/\"\nimport \"lost.npc\"\n");
        files.insert_folder("beasts");
        files.insert("beasts/wolf.npc", WOLF);
        let mut built = files.compile("main.npc");
        built.files.sort();
        self.say("built", (&built.files, &built.missing, built.folders.len()));
        let error = built.program.err().ok_or("a missing import should be an error")?;
        self.say("its error", &error.diagnostics()[0].code);
        Ok(())
    }
}
