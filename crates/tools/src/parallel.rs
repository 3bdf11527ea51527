//! Spreads independent jobs over threads. The results don't depend on how many there are.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

/// The nesting limits keep the compiler and a test well within this.
const STACK_BYTES: usize = 16 << 20;

/// `job(0)`, `job(1)` and so on, in that order. This thread takes its part, and does them all
/// where no other can be started.
pub fn map<T: Send>(threads: usize, count: usize, job: impl Fn(usize) -> T + Sync) -> Vec<T> {
    let next = AtomicUsize::new(0);
    let work = || {
        let indexes = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        indexes.take_while(|index| *index < count).map(|it| (it, job(it))).collect::<Vec<_>>()
    };
    let mut done = thread::scope(|scope| {
        let start =
            |_| thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work).ok();
        let others: Vec<_> = (1..threads.min(count)).map_while(start).collect();
        let mut done = work();
        for other in others {
            done.extend(other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
        done
    });
    done.sort_by_key(|(index, _)| *index);
    done.into_iter().map(|(_, result)| result).collect()
}
