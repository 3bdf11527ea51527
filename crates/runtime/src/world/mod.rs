//! The game's side of the runtime.

mod bulk;
mod claims;
mod context;
mod crowd;
mod deciding;
mod events;
mod excerpt;
mod faults;
mod feed;
mod inspecting;
mod items;
mod messages;
mod names;
mod part;
mod recorded;
mod reload;
mod roster;
mod saving;
mod search;
mod see;
mod sense_input;
mod values;

pub use events::{Follower, WorldEvent};
pub use faults::{Fault, FaultCause};
pub use part::Part;
pub use recorded::Recorded;
pub use search::{Proposal, Search};
pub use values::Tank;

use crate::changes::{StateChange, Tally};
use crate::error::{Location, Result};
use crate::eval::{Scene, Shared};
use crate::handle::{Agent, Key, Seed, Var};
use crate::named::Values;
use crate::program::Program;
use crate::stored::StoredAgent;
use crate::time::{self, Dial};
use crate::value::Value;
use context::{CallContext, Scratch};
use events::Followers;
use names::Names;
use roster::Roster;
use std::collections::BTreeMap;
use std::sync::Arc;

/// Agents, their state, and the program that they run.
///
/// The same seed and calls give the same bits on every platform. A clone carries on exactly as the
/// original does, so it serves for rollback; `clone_from` reuses its memory.
pub struct World {
    program: Program,
    seed: u64,
    shared: Shared,
    /// World values whose names are gone.
    dormant: Values,
    roster: Roster,
    /// No agent's clock is past this.
    latest_clock: u64,
    names: Arc<Names>,
    /// Faults from earlier programs and saves; the scratches count the running program's.
    faults: BTreeMap<Location, u64>,
    scratch: Scratch,
    /// One for each part that the world has been split into.
    spares: Vec<Scratch>,
    /// The step of a split whose parts' events are not yet gathered.
    unlogged_split: Option<f64>,
    followers: Followers,
    load_report: Vec<StateChange>,
    loads: u64,
}

impl World {
    /// A world with no agents, at `00:00` on day 0.
    pub fn new(program: &Program, seed: Seed) -> World {
        let (dial, work_limit) = (Dial::default(), crate::limits::MAX_WORK);
        let mut world = World {
            program: program.clone(),
            seed: seed.0,
            shared: Shared { dial, values: Vec::new(), version: 0, work_limit, history: 0 },
            dormant: Values::new(),
            roster: Roster::default(),
            latest_clock: 0,
            names: Arc::new(Names::new(&program.0)),
            faults: BTreeMap::new(),
            scratch: Scratch::default(),
            spares: Vec::new(),
            unlogged_split: None,
            followers: Followers::default(),
            load_report: Vec::new(),
            loads: 0,
        };
        world.restore_world_values(&mut Tally::default());
        world
    }

    /// Whether this build gives the same bits as every other. It doesn't if the game's lock file has
    /// a `libm` whose powers, logarithms or waves round differently, which this samples for. A
    /// lockstep game should ask once, or in a test.
    pub fn is_portable() -> bool {
        crate::math::libm_is_as_released()
    }

    /// The program that is running.
    pub fn program(&self) -> &Program {
        &self.program
    }

    /// Adds an agent. No two living agents may have the same key.
    pub fn spawn(&mut self, archetype: &str, key: Key) -> Result<Agent> {
        self.spawn_with(archetype, key, &[])
    }

    /// [`World::spawn`], with some of its traits, inputs, memories or tanks already set. The other
    /// tanks' `start` sees them.
    pub fn spawn_with(
        &mut self,
        archetype: &str,
        key: Key,
        values: &[(Var, Value)],
    ) -> Result<Agent> {
        let found = self.program.0.archetype(archetype)?;
        let program = self.program.clone();
        let archetype = program.0.plans[found.plan].name_of(found.heir);
        let mut stored = StoredAgent::spawned(key, archetype, self.seed);
        stored.state.values = self.first_values(found, key, values)?;
        let agent = self.admit(stored, &mut Tally::default())?;
        self.log(|| WorldEvent::Spawned {
            agent,
            archetype: archetype.into(),
            values: values.to_vec(),
        });
        Ok(agent)
    }

    /// Removes an agent. Its handle goes stale, and its key is free again.
    pub fn despawn(&mut self, agent: Agent) -> Result<()> {
        self.roster.remove(&self.program.0, agent)?;
        let ties = &mut self.scratch.machine.ties;
        ties.mail.doubt(agent.key);
        if ties.claims.as_ref().is_some_and(|claims| !claims.of(agent.key).is_empty()) {
            ties.claims_mut().replace(agent.key, &[], |_| {});
        }
        self.log(|| WorldEvent::Despawned { agent });
        Ok(())
    }

    /// The living agent with this key.
    pub fn agent(&self, key: Key) -> Result<Agent> {
        self.roster.by_key(key)
    }

    /// Every living agent, by rising [`Agent::index`].
    pub fn agents(&self) -> impl Iterator<Item = Agent> {
        self.roster.agents()
    }

    /// The name of the agent's archetype.
    pub fn archetype(&self, agent: Agent) -> Result<&str> {
        Ok(self.scene(agent)?.archetype())
    }

    /// Delivers the messages that wait. Then it turns the dial, and advances every agent's clock and
    /// tanks.
    pub fn advance(&mut self, seconds: f64) -> Result<()> {
        self.advance_all(seconds, true)
    }

    /// The step of a split world, for a replay.
    #[doc(hidden)]
    pub fn advance_undelivered(&mut self, seconds: f64) -> Result<()> {
        self.advance_all(seconds, false)
    }

    fn advance_all(&mut self, seconds: f64, delivers: bool) -> Result<()> {
        let ticks = self.step_for_all(seconds)?;
        if delivers {
            self.deliver(None);
        }
        let (program, machine) = (&*self.program.0, &mut self.scratch.machine);
        for page in self.roster.pages_mut() {
            crate::agent::advance(
                &program.plans[page.plan_index],
                &self.shared,
                page,
                machine,
                ticks,
            );
        }
        self.shared.dial.turn(ticks, program.vocabulary.day);
        self.shared.version += 1;
        self.log(|| WorldEvent::Advanced { agent: None, seconds, delivers });
        Ok(())
    }

    /// Delivers one agent's messages and advances its clock and tanks. It leaves the dial alone.
    pub fn advance_agent(&mut self, agent: Agent, seconds: f64) -> Result<()> {
        let clock = self.scene(agent)?.word(crate::layout::CLOCK);
        let ticks = time::step(seconds, clock)?;
        self.latest_clock = self.latest_clock.max(clock + ticks);
        self.deliver(Some(agent.key));
        let (mut context, page, row) = self.open(agent)?;
        context.actor(page, row).advance(ticks);
        self.log(|| WorldEvent::Advanced { agent: Some(agent), seconds, delivers: true });
        Ok(())
    }

    /// The time of day, in seconds since midnight.
    pub fn time(&self) -> f64 {
        self.shared.dial.time()
    }

    /// Whole days passed.
    pub fn day(&self) -> f64 {
        self.shared.dial.day()
    }

    /// Sets the time of day, wrapping round the dial. It keeps the day, and advances nothing.
    pub fn set_time(&mut self, seconds: f64) -> Result<()> {
        self.shared.dial.set_time(seconds)?;
        self.shared.version += 1;
        self.log(|| WorldEvent::SetTime { seconds });
        Ok(())
    }

    /// Sets the day, rounding down. It advances nothing.
    pub fn set_day(&mut self, day: f64) -> Result<()> {
        self.shared.dial.set_day(day)?;
        self.shared.version += 1;
        self.log(|| WorldEvent::SetDay { day });
        Ok(())
    }

    /// Sets how many nodes one agent's decision may evaluate before it is refused. The default is
    /// 100,000,000.
    pub fn set_work_limit(&mut self, nodes: u64) {
        self.shared.work_limit = nodes;
        self.log(|| WorldEvent::SetWorkLimit { nodes });
    }

    /// Makes each agent keep its latest events, for explanations to show what filled its tanks.
    /// The default is 0, which costs nothing.
    pub fn keep_events(&mut self, count: usize) {
        self.shared.history = count;
    }

    #[inline]
    fn scene(&self, agent: Agent) -> Result<Scene<'_>> {
        let (page, row) = self.roster.find(agent)?;
        Ok(Scene { plan: &self.program.0.plans[page.plan_index], shared: &self.shared, page, row })
    }

    #[inline]
    fn context(&mut self) -> (CallContext<'_>, &mut Roster) {
        self.tend_events();
        let context = CallContext {
            program: &self.program.0,
            shared: &self.shared,
            names: &self.names,
            scratch: &mut self.scratch,
        };
        (context, &mut self.roster)
    }

    #[inline]
    fn open(&mut self, agent: Agent) -> Result<(CallContext<'_>, &mut crate::page::Page, usize)> {
        let (context, roster) = self.context();
        let (page, row) = roster.find_mut(agent)?;
        Ok((context, page, row))
    }

    fn admit(&mut self, stored: StoredAgent, tally: &mut Tally) -> Result<Agent> {
        let agent = self.roster.enrol(stored.key)?;
        self.settle(agent, stored, tally);
        let (mut context, page, row) = self.open(agent)?;
        context.note_claims(page, row);
        Ok(agent)
    }

    /// Gives an enrolled agent its state and its row.
    fn settle(&mut self, agent: Agent, stored: StoredAgent, tally: &mut Tally) {
        self.latest_clock = self.latest_clock.max(stored.clock);
        let page =
            stored.restore(agent, &self.program.0, &self.shared, &mut self.scratch.machine, tally);
        self.roster.place(&self.program.0, page);
    }

    fn step_for_all(&mut self, seconds: f64) -> Result<u64> {
        let ticks = time::step(seconds, self.latest_clock).or_else(|_| {
            let clocks = self.roster.pages().flat_map(|page| page.words(crate::layout::CLOCK));
            self.latest_clock = clocks.copied().max().unwrap_or(0);
            time::step(seconds, self.latest_clock)
        })?;
        self.latest_clock += ticks;
        Ok(ticks)
    }
}

impl Clone for World {
    fn clone(&self) -> World {
        World {
            program: self.program.clone(),
            seed: self.seed,
            shared: self.shared.clone(),
            dormant: self.dormant.clone(),
            roster: self.roster.clone(),
            latest_clock: self.latest_clock,
            names: self.names.clone(),
            faults: self.faults.clone(),
            scratch: self.scratch.clone(),
            spares: self.spares.clone(),
            load_report: self.load_report.clone(),
            loads: self.loads,
            unlogged_split: None,
            followers: Followers::default(),
        }
    }

    fn clone_from(&mut self, source: &World) {
        let World {
            program,
            seed,
            shared,
            dormant,
            roster,
            latest_clock,
            names,
            faults,
            scratch,
            spares,
            unlogged_split,
            followers,
            load_report,
            loads,
        } = self;
        if !program.is(&source.program) {
            spares.iter_mut().chain([&mut *scratch]).for_each(Scratch::forget_program);
        }
        program.clone_from(&source.program);
        *seed = source.seed;
        shared.clone_from(&source.shared);
        dormant.clone_from(&source.dormant);
        roster.clone_from(&source.roster);
        *latest_clock = source.latest_clock;
        names.clone_from(&source.names);
        faults.clone_from(&source.faults);
        scratch.clone_from(&source.scratch);
        spares.clone_from(&source.spares);
        *unlogged_split = None;
        *followers = Followers::default();
        load_report.clone_from(&source.load_report);
        *loads = source.loads;
    }
}

impl std::fmt::Debug for World {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let mut world = f.debug_struct("World");
        world
            .field("program", &self.program)
            .field("agents", &self.agents().count())
            .finish_non_exhaustive()
    }
}
