//! The search: best first, over edits that grow by a number at a time.
//!
//! From an edit it finds the numbers that the failing lines feel, follows the most promising ones
//! alone and in company, and queues what did best. An edit that leads nowhere comes up again
//! later for a wider look, which finds the thresholds that a small step doesn't cross.

mod joint;
mod line;
mod polish;
mod screen;

use std::collections::{BTreeMap, BTreeSet};

use super::number::Edit;
use super::trials::{Halt, LineId, Sample, Trials, Tried};
use joint::Slopes;
use line::LineSearch;
use screen::{Probe, Screen};

const MOST_NUMBERS: usize = 8;
/// The answer and its runners-up.
const MOST_ANSWERS: usize = 4;
/// From one edit: how many numbers are followed alone, how many in company, and how many of the
/// results are queued.
const LINES: usize = 8;
const JOINTS: usize = 3;
const CHILDREN: usize = 3;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Look {
    /// One small step for each number.
    Near,
    /// Large steps, for those that the small one didn't show.
    Far,
    /// Several steps for every number by itself.
    Everywhere,
}

pub struct Search {
    /// The numbers that may change.
    candidates: Vec<usize>,
    screen: Screen,
    queue: Vec<(Sample, Look)>,
    /// The least loss at which each set of numbers has been queued.
    queued: BTreeMap<Vec<usize>, f64>,
    /// How many looks have been taken from edits of each length.
    looks: [u32; MOST_NUMBERS + 1],
    /// The most numbers in an edit that is still worth finding.
    most: usize,
    /// The best first.
    pub answers: Vec<Sample>,
    /// Edits that passed every test, each with the finding that it would add.
    pub refused: Vec<(Edit, String)>,
    /// What `check` finds before any edit.
    findings: Option<BTreeSet<(&'static str, std::path::PathBuf, u32)>>,
}

impl Search {
    pub fn new(candidates: Vec<usize>, seed: u64) -> Search {
        Search {
            candidates,
            screen: Screen::new(seed),
            queue: Vec::new(),
            queued: BTreeMap::new(),
            looks: Default::default(),
            most: MOST_NUMBERS,
            answers: Vec::new(),
            refused: Vec::new(),
            findings: None,
        }
    }

    pub fn moves(&self, line: LineId) -> bool {
        self.screen.moves.values().any(|lines| lines.contains(&line))
    }

    /// Fills `answers`, also when it is stopped. `hint` is an edit that is known to come near.
    pub fn run(&mut self, trials: &mut Trials, origin: &Sample, hint: Option<Sample>) -> Tried<()> {
        self.answers.clear();
        self.queued.clear();
        self.looks = Default::default();
        self.most = MOST_NUMBERS;
        self.queue = hint.into_iter().chain([origin.clone()]).map(|it| (it, Look::Near)).collect();
        trials.solutions.clear();
        // The rest is kept for polishing.
        trials.limit = trials.budget - (trials.budget - trials.count()) / 10;
        let Err(halt) = self.explore(trials, origin) else { return Ok(()) };
        trials.limit = if halt == Halt::Cancelled { 0 } else { trials.budget };
        trials.solutions.append(&mut self.answers);
        match (halt, self.harvest(trials, origin)) {
            (Halt::Cancelled, _) | (_, Err(Halt::Cancelled)) => Err(Halt::Cancelled),
            (Halt::Spent, _) => Ok(()),
        }
    }

    fn explore(&mut self, trials: &mut Trials, origin: &Sample) -> Tried<()> {
        let start = trials.count();
        let mut patience = u64::MAX;
        while let Some((base, look)) = self.next(origin).filter(|_| trials.count() < patience) {
            self.expand(trials, &base, look)?;
            self.harvest(trials, origin)?;
            if let Some(best) = self.answers.first() {
                // With an answer in hand, a little longer goes to looking for a shorter one, or
                // for a round one in place of one that only happens to fit.
                let is_round =
                    best.edit.iter().all(|(index, it)| trials.number(*index).digits(*it) <= 3);
                self.most = best.edit.len() - usize::from(is_round);
                let more = (trials.count() - start) / if is_round { 2 } else { 1 };
                patience = patience.min(trials.count() + more);
            }
        }
        Ok(())
    }

    fn next(&mut self, origin: &Sample) -> Option<(Sample, Look)> {
        if !self.answers.is_empty() {
            self.queue.retain(|(it, look)| {
                it.edit.len() + usize::from(*look == Look::Everywhere) < self.most
            });
        }
        let priority = |(sample, look): &(Sample, Look)| {
            let delay = match look {
                Look::Near => 0.0,
                Look::Far => 0.15,
                Look::Everywhere => 0.9,
            };
            // Long edits abound, and must not starve the short ones.
            let length = sample.edit.len();
            let left = if length == 0 { 0.65 } else { sample.loss() / origin.loss() };
            left + 0.2 * length as f64 + 0.1 * f64::from(self.looks[length]) + delay
        };
        let priorities = self.queue.iter().map(priority).enumerate();
        let (index, _) = priorities.min_by(|a, b| a.1.total_cmp(&b.1))?;
        Some(self.queue.remove(index))
    }

    fn expand(&mut self, trials: &mut Trials, base: &Sample, look: Look) -> Tried<()> {
        let failing = base.failing_tests();
        self.looks[base.edit.len()] += 1;
        let is_last = base.edit.len() + 1 >= self.most;
        let is_candidate = |&index: &usize| match is_last {
            true => failing.iter().all(|&test| trials.reaches(index, test)),
            false => failing.iter().any(|&test| trials.reaches(index, test)),
        };
        let is_full = base.edit.len() >= MOST_NUMBERS;
        let numbers =
            self.candidates.iter().copied().filter(|it| !is_full || base.edit.contains_key(it));
        let numbers: Vec<_> = numbers.filter(is_candidate).collect();
        let mut results = Vec::new();
        let later = match look {
            Look::Near => {
                let probes = self.near_probes(trials, base, &numbers)?;
                self.follow(trials, base, &probes, 0..LINES, &mut results)?;
                if trials.solutions.is_empty() {
                    self.combine(trials, base, &probes, &mut results)?;
                }
                let is_blind = |line| probes.iter().all(|(_, it)| !it.differs(base, line));
                // There is no use in going on from here while nothing moves one of the lines.
                if trials.solutions.is_empty() && base.failing_lines().any(is_blind) {
                    self.look_far(trials, base, &numbers, &mut results)?;
                    Some(Look::Everywhere)
                } else {
                    Some(Look::Far)
                }
            }
            Look::Far => {
                self.look_far(trials, base, &numbers, &mut results)?;
                Some(Look::Everywhere)
            }
            Look::Everywhere => {
                self.look_everywhere(trials, base, &numbers, &mut results)?;
                None
            }
        };
        self.queue.extend(later.map(|look| (base.clone(), look)));
        results.retain(|it| it.loss() > 0.0 && it.loss() < base.loss() * 0.97);
        let worth = |it: &Sample| {
            it.loss()
                + base.loss()
                    * (0.1 * it.edit.len() as f64 + 1e-11 * trials.rank(&it.edit).1 as f64)
        };
        results.sort_by(|a, b| worth(a).total_cmp(&worth(b)));
        let is_new = |it: &Sample| {
            let least =
                self.queued.entry(it.edit.keys().copied().collect()).or_insert(f64::INFINITY);
            let is_new = it.loss() < *least * 0.97;
            *least = least.min(it.loss());
            is_new
        };
        self.queue
            .extend(results.into_iter().filter(is_new).take(CHILDREN).map(|it| (it, Look::Near)));
        Ok(())
    }

    /// Upwards, or downwards for a number at its bound.
    fn near_probes(
        &mut self,
        trials: &mut Trials,
        base: &Sample,
        numbers: &[usize],
    ) -> Tried<Vec<Probe>> {
        let is_statistical = base.failing_tests().iter().any(|it| base.readings[it].is_statistical);
        let factor = if is_statistical { 1.35 } else { 1.5 };
        let is_stuck = |&index: &usize| {
            self.screen.amount(trials, base, index, factor)
                == base.amount(index, trials.number(index))
        };
        let (stuck, free): (Vec<_>, Vec<_>) = numbers.iter().copied().partition(is_stuck);
        let mut probes = self.screen.felt(trials, base, &free, factor)?;
        probes.extend(self.screen.felt(trials, base, &stuck, 1.0 / factor)?);
        Ok(probes)
    }

    fn look_far(
        &mut self,
        trials: &mut Trials,
        base: &Sample,
        numbers: &[usize],
        results: &mut Vec<Sample>,
    ) -> Tried<()> {
        let near = self.near_probes(trials, base, numbers)?;
        self.follow(trials, base, &near, LINES..2 * LINES, results)?;
        let is_blind = |line: &LineId| near.iter().all(|(_, it)| !it.differs(base, *line));
        let blind: Vec<_> = base.failing_lines().filter(is_blind).collect();
        let mut hidden = numbers.to_vec();
        hidden.retain(|index| !blind.is_empty() || near.iter().all(|(it, _)| it != index));
        let mut seen: Vec<Probe> = Vec::new();
        for factor in [0.3, 4.5, 0.11] {
            if !trials.solutions.is_empty() {
                break;
            }
            let mut probes = self.screen.felt(trials, base, &hidden, factor)?;
            seen.extend(probes.iter().cloned());
            probes.retain(|(_, it)| {
                it.loss() < base.loss() || blind.iter().any(|line| it.differs(base, *line))
            });
            let again = seen.iter().filter(|(index, _)| probes.iter().any(|(it, _)| it == index));
            self.follow(trials, base, &again.cloned().collect::<Vec<_>>(), 0..LINES, results)?;
        }
        Ok(())
    }

    fn look_everywhere(
        &mut self,
        trials: &mut Trials,
        base: &Sample,
        numbers: &[usize],
        results: &mut Vec<Sample>,
    ) -> Tried<()> {
        let mut numbers = numbers.to_vec();
        numbers.sort_by_key(|index| !self.screen.moves.contains_key(index));
        for index in numbers {
            let mut line = LineSearch::new(trials, base, index);
            for factor in [0.5, 2.5, 0.17, 7.0] {
                let edit =
                    trials.with(base, [(index, self.screen.amount(trials, base, index, factor))]);
                let sample = trials.attempt(edit, &base.failing_tests(), 0.0)?;
                let moved = base
                    .failing_lines()
                    .filter(|it| !sample.is_broken && sample.differs(base, *it));
                moved.for_each(|it| _ = self.screen.moves.entry(index).or_default().insert(it));
                line.add(sample);
            }
            results.push(line.run(trials)?);
            if !trials.solutions.is_empty() {
                break;
            }
        }
        Ok(())
    }

    /// Searches along some of the probed numbers, counted from the most promising.
    fn follow(
        &self,
        trials: &mut Trials,
        base: &Sample,
        probes: &[Probe],
        places: std::ops::Range<usize>,
        results: &mut Vec<Sample>,
    ) -> Tried<()> {
        let numbers: BTreeSet<_> = probes.iter().map(|(index, _)| *index).collect();
        let lines = numbers.into_iter().map(|index| {
            let own = || probes.iter().filter(|(it, _)| *it == index).map(|(_, probe)| probe);
            let mut line = LineSearch::new(trials, base, index);
            own().for_each(|probe| line.add(probe.clone()));
            let (loss, cost) = line.promise();
            let moves_all =
                base.failing_lines().all(|it| own().any(|probe| probe.differs(base, it)));
            (loss / base.loss() + 0.02 * cost, moves_all, line)
        });
        let mut lines: Vec<_> = lines.collect();
        lines.sort_by(|a, b| a.0.total_cmp(&b.0));
        let needs_whole = base.edit.len() + 1 >= self.most;
        for (_, moves_all, line) in lines.into_iter().take(places.end).skip(places.start) {
            // Once there is a solution, only what could be another is of interest.
            if moves_all || (trials.solutions.is_empty() && !needs_whole) {
                results.push(line.run(trials)?);
            }
        }
        Ok(())
    }

    /// Moves the base's numbers together with one more, or at the start, two numbers.
    fn combine(
        &self,
        trials: &mut Trials,
        base: &Sample,
        probes: &[Probe],
        results: &mut Vec<Sample>,
    ) -> Tried<()> {
        let slopes = Slopes::new(trials, base, probes);
        let (own, others): (Vec<_>, Vec<_>) =
            (0..probes.len()).partition(|&it| base.edit.contains_key(&slopes.numbers[it]));
        let mut sets: Vec<Vec<usize>> =
            others.iter().map(|&it| [&own[..], &[it]].concat()).collect();
        if own.is_empty() {
            let pairs = others.iter().flat_map(|&a| {
                others.iter().take_while(move |&&b| b < a).map(move |&b| vec![b, a])
            });
            sets = pairs.collect();
        }
        sets.push(own.clone());
        sets.retain(|set| set.len() > 1 && base.edit.len() + set.len() - own.len() <= self.most);
        let promised = sets.into_iter().map(|set| {
            let (step, loss) = slopes.step(&set);
            let amounts = set.iter().zip(step).map(|(&column, step)| {
                let (index, number) =
                    (slopes.numbers[column], trials.number(slopes.numbers[column]));
                let from = base.amount(index, number);
                number.change(number.clamp(from + step * number.stride(from)))
            });
            (loss / base.loss() + 0.02 * amounts.sum::<f64>(), loss, set)
        });
        let mut promised: Vec<_> = promised.collect();
        promised.sort_by(|a, b| a.0.total_cmp(&b.0));
        let alone = results.iter().map(Sample::loss).fold(base.loss(), f64::min);
        for (_, _, set) in promised.iter().filter(|it| it.1 < alone * 0.9).take(JOINTS) {
            results.push(joint::descend(trials, base, &slopes, set)?);
            if !trials.solutions.is_empty() {
                break;
            }
        }
        Ok(())
    }

    /// Polishes the best of the new solutions, and keeps those that add no warning.
    fn harvest(&mut self, trials: &mut Trials, origin: &Sample) -> Tried<()> {
        let mut solutions = std::mem::take(&mut trials.solutions);
        solutions.sort_by_key(|it| trials.rank(&it.edit));
        let mut sets = BTreeSet::new();
        solutions.retain(|it| sets.insert(it.edit.keys().copied().collect::<Vec<_>>()));
        let mut ended = Ok(());
        let mut kept = 0;
        for rough in solutions {
            // Runners-up of several numbers are dear to polish, and seldom overtake.
            if kept >= MOST_ANSWERS / rough.edit.len().clamp(1, MOST_ANSWERS) {
                break;
            }
            let mut polished = rough.clone();
            ended =
                ended.and_then(|()| polish::polish(trials, &mut polished, &origin.failing_tests()));
            let clean = [polished, rough].into_iter().find(|it| self.is_clean(trials, &it.edit));
            kept += usize::from(clean.is_some());
            self.answers.extend(clean);
        }
        trials.solutions.clear();
        self.answers.sort_by_key(|it| trials.rank(&it.edit));
        let mut sets = BTreeSet::new();
        self.answers.retain(|it| sets.insert(it.edit.keys().copied().collect::<Vec<_>>()));
        self.answers.truncate(MOST_ANSWERS);
        ended
    }

    fn is_clean(&mut self, trials: &Trials, edit: &Edit) -> bool {
        if self.refused.iter().any(|(known, _)| known == edit) {
            return false;
        }
        let before = self
            .findings
            .get_or_insert_with(|| trials.project.findings(&Edit::new()).into_keys().collect());
        let added =
            trials.project.findings(edit).into_iter().find(|(key, _)| !before.contains(key));
        let is_clean = added.is_none();
        self.refused.extend(added.map(|(_, finding)| (edit.clone(), finding)));
        is_clean
    }
}
