//! The heap that agents take, and what allocates.

use crate::game::{self, Game};
use crate::race::{self, Figure, count_allocations};
use crate::{Result, crowd, targets, turn};

pub fn figures() -> Result<Vec<Figure>> {
    let mut ticks = crowd::allocations()?;
    ticks.push(("targets", targets::allocations()?));
    ticks.push(("turn", turn::allocations()?));
    let (mut clones, mut saves) = (Vec::new(), Vec::new());
    for cast in game::ALL {
        let mut game = Game::ours(cast, game::AGENTS)?;
        ticks.push((cast.name, race::allocations(&mut game)?));
        let save = count_allocations(|| game.mind.world.save()).0;
        saves.push((cast.name, save / game::AGENTS as f64));

        // Rollback: each frame is copied over an earlier one.
        let mut copy = game.mind.world.clone();
        let mut counts = Vec::new();
        for frame in 0..100 {
            race::play(&mut game, frame)?;
            counts.push(count_allocations(|| copy.clone_from(&game.mind.world)).0);
        }
        clones.push((cast.name, race::median(counts)));
    }
    Ok(vec![
        Figure {
            key: "bytes_per_agent",
            value: crowd::bytes_per_agent()?,
            target: 400.0,
            detail: "the world and its decisions".into(),
        },
        Figure::worst("allocations_per_tick", 0.0, &ticks),
        Figure::worst("allocations_per_clone", 0.0, &clones),
        Figure::worst("allocations_per_saved", 2.0, &saves),
    ])
}
