//! Agents that depend on each other: item tanks, claims, messages and jobs.

mod beds;
mod colony;
mod neighbours;

use crate::race::{self, Figure, race};
use crate::{Result, crowd};
use beds::Beds;
use colony::Colony;
use neighbours::{Kind, Neighbours};

const AGENTS: usize = 1_000;
const MANY: usize = 10 * AGENTS;

pub fn against_fields() -> Result<Vec<Figure>> {
    let mut tanks = Neighbours::new(Kind::Tanks, AGENTS)?;
    let mut fields = Neighbours::new(Kind::Fields, AGENTS)?;
    let [ours, plain] = race(20, [&mut tanks, &mut fields])?.map(|time| time / AGENTS as f64);
    let [claiming, full] = tanks.contention().map(|share| 100.0 * share);
    let unit = format!("an agent; {claiming:.0}% have a claim, and {full:.0}% of claims are full");
    let allocations = [
        ("neighbours", race::allocations(&mut tanks)?),
        ("beds", race::allocations(&mut Beds::new(AGENTS)?)?),
    ];
    Ok(vec![
        Figure::ratio("society_vs_fields", 2.0, ours, plain, &unit),
        Figure::worst("society_allocations", 0.0, &allocations),
    ])
}

pub fn at_scale() -> Result<Vec<Figure>> {
    let neighbours = |count| Neighbours::new(Kind::Tanks, count);
    let [many, few] = race::time(5, [&mut neighbours(MANY)?, &mut neighbours(AGENTS)?])?;
    Ok(vec![Figure::ratio("society_10x", 12.0, many, few, "a tick")])
}

pub fn on_ten_beds() -> Result<Vec<Figure>> {
    let [many, few] = race::time(10, [&mut Beds::new(MANY)?, &mut Beds::new(AGENTS)?])?;
    Ok(vec![Figure::ratio("ten_beds_10x", 12.0, many, few, "a tick")])
}

pub fn colony_against_crowd() -> Result<Vec<Figure>> {
    let inputs = crowd::Inputs::new(AGENTS);
    let mut colony = Colony::new(AGENTS)?;
    // The rounds add up to a day.
    let times = race::time(96, [&mut colony, &mut crowd::plain(&inputs, AGENTS)?])?;
    let [ours, crowd] = times.map(|time| time / AGENTS as f64);
    let unit = format!("an agent; {:.2}% of choices change", 100.0 * colony.changes()?);
    Ok(vec![Figure::ratio("colony_vs_crowd", 10.0, ours, crowd, &unit)])
}
