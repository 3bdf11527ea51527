//! Three wolves hunt two deer, with no window. Edit `crates/bevy/assets/den.npc` while it runs.
//!
//!     cargo run -p bevy_temperament --example den

mod console;

use std::time::Duration;

// A game writes `use bevy::prelude::*` for these.
use bevy_app::{ScheduleRunnerPlugin, prelude::*};
use bevy_asset::prelude::*;
use bevy_ecs::prelude::*;
use bevy_time::{TimePlugin, prelude::*};

use bevy_temperament::prelude::*;

#[derive(Component)]
struct Wolf {
    x: f32,
    health: f32,
}

#[derive(Component)]
struct Deer {
    /// Unlike an `Entity`, this is the same in every run, so a save can hold it.
    id: u64,
    x: f32,
}

fn main() -> AppExit {
    tracing::subscriber::set_global_default(console::Console(|line| println!("{line}"))).unwrap();
    App::new()
        .add_plugins((
            TaskPoolPlugin::default(),
            TimePlugin,
            ScheduleRunnerPlugin::run_loop(Duration::from_millis(20)),
            AssetPlugin { watch_for_changes_override: Some(true), ..AssetPlugin::default() },
            TemperamentPlugin::new(FixedUpdate).with_seed(7),
        ))
        .insert_resource(Time::<Fixed>::from_hz(10.0))
        .add_systems(Startup, populate)
        .add_systems(FixedUpdate, (bite, sense).chain().in_set(NpcSystems::Sense))
        .add_systems(FixedUpdate, (announce, act).in_set(NpcSystems::Act))
        .run()
}

fn populate(mut commands: Commands, assets: Res<AssetServer>) {
    for key in 1..=3 {
        commands.spawn((
            Name::new(format!("wolf {key}")),
            Wolf { x: 9.0 * (key - 1) as f32, health: 100.0 },
            Npc::new(assets.load("den.npc"), "Wolf").with_key(key),
        ));
    }
    commands.spawn_batch([Deer { id: 1, x: 4.0 }, Deer { id: 2, x: 17.0 }]);
}

fn bite(
    mut wolves: Query<(Entity, &mut Wolf)>,
    mut emit: MessageWriter<Emit>,
    mut tick: Local<usize>,
) {
    *tick += 1;
    if *tick % 40 == 10
        && let Some((entity, mut wolf)) = wolves.iter_mut().nth(*tick / 40 % 3)
    {
        wolf.health -= 30.0;
        emit.write(Emit::new(entity, "bitten"));
    }
}

fn sense(mut wolves: Query<(&Wolf, &mut Inputs, &mut Senses)>, deer: Query<&Deer>) {
    for (wolf, mut inputs, mut senses) in &mut wolves {
        inputs.set("health", wolf.health);
        let prey = deer.iter().map(|deer| (deer.id, [(deer.x - wolf.x).abs()]));
        senses.see("prey", ["distance"], prey);
    }
}

fn announce(mut decided: MessageReader<Decided>, names: Query<&Name>, time: Res<Time>) -> Result {
    for Decided { entity, choice, .. } in decided.read() {
        let (name, action) = (names.get(*entity)?, choice.action().unwrap_or("nothing"));
        println!("{:5.1}s  {name}: {action}", time.elapsed_secs());
    }
    Ok(())
}

fn act(
    mut wolves: Query<(Entity, &mut Wolf, &Choices)>,
    deer: Query<&Deer>,
    mut finish: MessageWriter<Finish>,
    mut emit: MessageWriter<Emit>,
) -> Result {
    for (entity, mut wolf, choices) in &mut wolves {
        let choice = choices.main();
        match (choice.action(), choice.args(), choice.ticket()) {
            (Some("chase"), [Datum::Item(id)], Some(ticket)) => {
                let gap = deer.iter().find(|deer| deer.id == *id).ok_or("no such deer")?.x - wolf.x;
                wolf.x += gap.clamp(-0.5, 0.5);
                if gap.abs() <= 0.5 {
                    finish.write(Finish { entity, ticket });
                    emit.write(Emit::new(entity, "fed"));
                }
            }
            (Some("flee"), ..) => wolf.x -= 0.3,
            _ => {
                wolf.x += 0.1;
                wolf.health = f32::min(100.0, wolf.health + 1.0);
            }
        }
    }
    Ok(())
}
