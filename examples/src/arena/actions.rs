//! Agent to game: how a body carries out the action that its agent chose.

use temperament::{Point, Result, World};

use super::{
    Arena, STEP,
    bindings::{Action, ItemKind},
    cast::{Body, FULL_AMMO, REACH},
};
use crate::{Journal, map::toward};

const GUN_RANGE: f64 = 7.0;
const COMPANY: f64 = 2.5;
const RING: f64 = 3.8;
const STROLL: f64 = 0.6;
const HEALING_AT_HOME: f64 = 6.0;

/// The body or the loot that it is about.
pub fn target(intent: Option<Action>) -> Option<u64> {
    match intent? {
        Action::Attack(id)
        | Action::Shoot(id)
        | Action::Circle(id)
        | Action::Join(id)
        | Action::Loot(id) => Some(id),
        _ => None,
    }
}

impl Arena {
    /// Carries on with a body's intent for one frame, and tells its agent when that is done.
    pub(super) fn act(
        &mut self,
        world: &mut World,
        journal: &mut Journal,
        me: usize,
    ) -> Result<()> {
        let body = &self.bodies[me];
        let Some(intent) = body.intent else { return Ok(()) };
        let home = body.home();
        let other = target(body.intent).and_then(|id| self.living(id));
        let mut done = false;
        match (intent, other) {
            (Action::Attack(_), Some(foe)) => {
                let in_reach = self.approach(me, self.bodies[foe].position, REACH, 1.0);
                if in_reach {
                    self.strike(world, journal, me, foe)?;
                }
            }
            (Action::Shoot(_), Some(foe)) => {
                let in_range = self.approach(me, self.bodies[foe].position, GUN_RANGE, 1.0);
                if in_range
                    && self.bodies[me].ammo >= 1.0
                    && self.strike(world, journal, me, foe)?
                {
                    self.bodies[me].ammo -= 1.0;
                    self.shots.push((
                        self.bodies[me].position,
                        self.bodies[foe].position,
                        self.now(),
                    ));
                }
            }
            (Action::Circle(_), Some(foe)) => {
                let (at, center) = (self.bodies[me].position, self.bodies[foe].position);
                let ahead = (at.y - center.y).atan2(at.x - center.x) + 0.4;
                let to = Point::new(center.x + RING * ahead.cos(), center.y + RING * ahead.sin());
                self.approach(me, to, 0.0, 1.0);
            }
            (Action::Join(_), Some(ally)) => {
                self.approach(me, self.bodies[ally].position, COMPANY, 1.0);
            }
            (Action::Loot(id), _) => {
                if let Some(loot) = self.loot.iter().position(|loot| loot.id == id) {
                    done = self.approach(me, self.loot[loot].position, 1.0, 1.0);
                    if done {
                        self.pick_up(world, journal, me, loot)?;
                    }
                }
            }
            (Action::Flee, _) => {
                self.approach(me, self.away_from_enemies(&self.bodies[me]), 0.0, 1.0);
            }
            (Action::Retreat(_) | Action::Restock, _) => {
                self.approach(me, home.center, home.radius / 2.0, 1.0);
            }
            (Action::Hunt | Action::Patrol | Action::Wander | Action::Explore, _) => {
                let waypoint = self.bodies[me].waypoint.unwrap_or_else(|| match intent {
                    Action::Patrol => self.spot_in(home),
                    _ => self.open_spot(),
                });
                let pace = if intent == Action::Hunt { 1.0 } else { STROLL };
                let arrived = self.approach(me, waypoint, 1.5, pace);
                self.bodies[me].waypoint = (!arrived).then_some(waypoint);
            }
            (Action::Attack(_) | Action::Shoot(_) | Action::Circle(_) | Action::Join(_), None) => {}
            // It stands still for these.
            (Action::Hide | Action::Heal | Action::Teleport | Action::Enhance, _) => {}
        }
        let body = &self.bodies[me];
        if done && let (Some(agent), Some(ticket)) = (body.agent, body.ticket) {
            world.finish(agent, ticket)?;
        }
        Ok(())
    }

    /// The player walks where the keys say, takes what is underfoot, and hits what is in reach.
    pub(super) fn act_as_player(
        &mut self,
        world: &mut World,
        journal: &mut Journal,
        me: usize,
    ) -> Result<()> {
        if self.autoplay && self.bodies[me].waypoint.is_none() {
            self.bodies[me].waypoint = Some(self.open_spot());
        }
        let pace = if self.autoplay { 0.3 } else { 1.0 };
        if self.bodies[me].waypoint.is_some_and(|to| self.approach(me, to, 0.0, pace)) {
            self.bodies[me].waypoint = None;
        }
        let at = self.bodies[me].position;
        if let Some(loot) = self.loot.iter().position(|loot| loot.position.distance(at) <= REACH) {
            self.pick_up(world, journal, me, loot)?;
        }
        let in_reach =
            |foe: &Body| !foe.is_player() && foe.is_alive() && foe.position.distance(at) <= REACH;
        if let Some(foe) = self.bodies.iter().position(in_reach) {
            self.strike(world, journal, me, foe)?;
        }
        Ok(())
    }

    /// Out of a fight and at home, wounds heal and guns are reloaded.
    pub(super) fn recover(&mut self, me: usize) {
        let now = self.now();
        let body = &mut self.bodies[me];
        if body.home().holds(body.position) && now > body.hurt_at.max(body.next_blow) + 2.0 {
            body.health = (body.health + HEALING_AT_HOME * STEP).min(body.breed.health);
            if body.breed.has_gun {
                body.ammo = FULL_AMMO;
            }
        }
    }

    /// Returns whether the body is already `near` enough.
    fn approach(&mut self, me: usize, to: Point, near: f64, pace: f64) -> bool {
        let body = &mut self.bodies[me];
        let arrived = body.position.distance(to) <= near;
        if !arrived {
            body.position = toward(body.position, to, body.breed.speed * pace * STEP);
        }
        arrived
    }

    fn away_from_enemies(&self, me: &Body) -> Point {
        let mut away = me.position;
        for enemy in me.in_view.iter().filter_map(|&id| self.living(id)).map(|i| &self.bodies[i]) {
            let push = 10.0 / me.distance(enemy).max(1.0).powi(2);
            away.x += (me.position.x - enemy.position.x) * push;
            away.y += (me.position.y - enemy.position.y) * push;
        }
        away
    }

    /// Returns whether the weapon was ready.
    fn strike(
        &mut self,
        world: &mut World,
        journal: &mut Journal,
        me: usize,
        foe: usize,
    ) -> Result<bool> {
        let now = self.now();
        let striker = &mut self.bodies[me];
        if now < striker.next_blow {
            return Ok(false);
        }
        striker.next_blow = now + 1.0 / striker.breed.attack_speed;
        let damage = striker.damage();
        let culprit = striker.id;
        let victim = &mut self.bodies[foe];
        victim.health = (victim.health - damage).max(0.0);
        victim.hurt_at = now;
        if victim.is_alive() {
            if let Some(agent) = victim.agent {
                let share = 100.0 * damage / victim.breed.health;
                world.emit_by(agent, self.names.events.wounded, share, culprit)?;
            }
        } else {
            if let Some(agent) = victim.agent.take() {
                world.despawn(agent)?;
            }
            // It will return with the same id, and with nothing held against it.
            world.forget(self.names.senses.enemies, victim.id)?;
            world.forget(self.names.senses.allies, victim.id)?;
            let news = format!("{} kills {}", self.bodies[me].name(), self.bodies[foe].name());
            journal.headline(self.clock(), news);
        }
        Ok(true)
    }

    fn pick_up(
        &mut self,
        world: &mut World,
        journal: &mut Journal,
        me: usize,
        loot: usize,
    ) -> Result<()> {
        let kind = self.loot.remove(loot).kind;
        let news =
            format!("{} picks up {}", self.bodies[me].name(), kind.of.name().replace('_', " "));
        journal.headline(self.clock(), news);
        let body = &mut self.bodies[me];
        match kind.of {
            ItemKind::MedicalKit => {
                body.health = (body.health + kind.effect).min(body.breed.health);
                if let Some(agent) = body.agent {
                    world.emit(agent, self.names.events.found_medical_kit)?;
                }
            }
            ItemKind::Ammunition if body.breed.has_gun => body.ammo = kind.effect,
            ItemKind::Ammunition | ItemKind::Treasure => {}
            ItemKind::Weapon => body.equipment = kind.effect,
        }
        Ok(())
    }
}
