//! Sharing out independent jobs among threads.

use std::panic::resume_unwind;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread::{Builder, scope};

/// A thread gets as much stack as a main thread has, since the hooks of a dialect may count on that.
const STACK_BYTES: usize = 8 << 20;

/// Runs `work` on each job, starting them in order, and returns the results in that order. Each
/// thread keeps a state that `start` makes. With one thread, all runs on the caller's.
pub(crate) fn map<Job: Sync, State, Output: Send>(
    jobs: &[Job],
    threads: usize,
    start: impl Fn() -> State + Sync,
    work: impl Fn(&mut State, &Job) -> Output + Sync,
) -> Vec<Output> {
    let claimed = AtomicUsize::new(0);
    let run = || {
        let mut state = start();
        let claim = || {
            let index = claimed.fetch_add(1, Ordering::Relaxed);
            Some((index, work(&mut state, jobs.get(index)?)))
        };
        std::iter::from_fn(claim).collect::<Vec<_>>()
    };
    let mut outputs = scope(|scope| {
        // If a thread cannot start, the others do its share.
        let spawn = |_| Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, run).ok();
        let helpers: Vec<_> = (1..threads.min(jobs.len())).filter_map(spawn).collect();
        let mut outputs = run();
        for helper in helpers {
            outputs.extend(helper.join().unwrap_or_else(|panic| resume_unwind(panic)));
        }
        outputs
    });
    outputs.sort_unstable_by_key(|&(index, _)| index);
    outputs.into_iter().map(|(_, output)| output).collect()
}
