//! Sharing out independent jobs among the threads of a pool.

use std::cell::Cell;
use std::convert::Infallible;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::channel;
use std::sync::{Arc, Mutex};

use self::pool::Pool;

thread_local! {
    /// Whether this thread is working on a job that it shares with others. It must then not wait for
    /// them: they may be waiting for a lock that the job holds.
    static IS_IN_JOB: Cell<bool> = const { Cell::new(false) };
}

/// A pool of threads, whose results always come in the order of the jobs.
///
/// The calling thread counts as one of them. The others start when they are first needed, and end
/// when the last clone is dropped. If a job uses a pool itself, its own thread does all of that inner
/// work.
///
/// ```
/// # use regionir::Threads;
/// let threads = Threads::new(4.try_into().unwrap());
/// let lengths = threads.map(&["one", "three"], || (), |(), word| word.len());
/// assert_eq!(lengths, [3, 5]);
/// ```
#[doc(alias = "ThreadPool")]
#[derive(Clone, Debug, Default)]
pub struct Threads(Option<Arc<Pool>>);

impl Threads {
    /// Whether the cargo feature `threads` is on. If it is off, no machine code is generated for
    /// what this constant guards.
    pub(crate) const ARE_ENABLED: bool = cfg!(feature = "threads");

    /// A pool of `count` threads. It needs the cargo feature `threads`, unlike the
    /// [default](Self::default), which is one thread.
    #[cfg(feature = "threads")]
    pub fn new(count: std::num::NonZeroUsize) -> Self {
        Self((count.get() > 1).then(|| Arc::new(Pool::new(count.get() - 1))))
    }

    /// How many threads there are, with the calling one.
    pub fn count(&self) -> usize {
        1 + self.0.as_ref().map_or(0, |pool| pool.helpers)
    }

    /// The result of `work` for each job. Each thread keeps a state, which `start` makes.
    ///
    /// # Panics
    ///
    /// If `work` does.
    pub fn map<Job: Sync, State, T: Send>(
        &self,
        jobs: &[Job],
        start: impl Fn() -> State + Sync,
        work: impl Fn(&mut State, &Job) -> T + Sync,
    ) -> Vec<T> {
        let mut results = Vec::with_capacity(jobs.len());
        let Ok(()) = self.try_for_each(jobs, start, work, |result| {
            results.push(result);
            Ok::<(), Infallible>(())
        });
        results
    }

    /// Like [`map`](Self::map), but gives each result to `take`, on the calling thread, as soon as
    /// its turn comes. Once `take` has failed, each thread starts at most one more job.
    ///
    /// # Panics
    ///
    /// If `work` panics for a job, when the turn of that job comes.
    pub fn try_for_each<Job: Sync, State, T: Send, E>(
        &self,
        jobs: &[Job],
        start: impl Fn() -> State + Sync,
        work: impl Fn(&mut State, &Job) -> T + Sync,
        mut take: impl FnMut(T) -> Result<(), E>,
    ) -> Result<(), E> {
        let Some(pool) = self.0.as_deref().filter(|_| jobs.len() > 1 && !IS_IN_JOB.get()) else {
            let mut state = start();
            return jobs.iter().try_for_each(|job| take(work(&mut state, job)));
        };

        let results = Vec::from_iter(jobs.iter().map(|_| Mutex::new(None)));
        let result_of = |index: usize| results[index].lock().expect("no code runs under this lock");
        let (start, work, result_of) = (&start, &work, &result_of);
        let new_worker = || -> Worker<'_> {
            let mut state = None;
            Box::new(move |index| {
                let run = || work(state.get_or_insert_with(start), &jobs[index]);
                let result = catch_unwind(AssertUnwindSafe(run));
                if result.is_err() {
                    state = None;
                }
                *result_of(index) = Some(result);
            })
        };

        let mut outcome = Ok(());
        share_out(pool, jobs.len(), &new_worker, &mut |index| {
            let result = result_of(index).take().expect("the job is finished");
            outcome = take(result.unwrap_or_else(|panic| resume_unwind(panic)));
            outcome.is_ok()
        });
        outcome
    }
}

/// Does the job at an index, without panicking. Each thread has one.
type Worker<'a> = Box<dyn FnMut(usize) + 'a>;

/// Has `count` jobs done, and calls `finish` on each in order, until that returns false.
fn share_out<'a>(
    pool: &Pool,
    count: usize,
    new_worker: &(dyn Fn() -> Worker<'a> + Sync),
    finish: &mut dyn FnMut(usize) -> bool,
) {
    // Each thread claims a job when it is free, so a slow job holds up little.
    let claimed = AtomicUsize::new(0);
    let work_on_next = |worker: &mut Worker<'_>| {
        let index = Some(claimed.fetch_add(1, Ordering::Relaxed)).filter(|&index| index < count)?;
        IS_IN_JOB.set(true);
        worker(index);
        IS_IN_JOB.set(false);
        Some(index)
    };

    let (sender, receiver) = channel();
    let help = || {
        let mut worker = new_worker();
        while let Some(index) = work_on_next(&mut worker) {
            // The receiver is gone once the calling thread has stopped.
            if sender.send(index).is_err() {
                break;
            }
        }
    };
    pool.run(count - 1, &help, move || {
        let mut worker = new_worker();
        let mut is_done = vec![false; count];
        for turn in 0..count {
            while !is_done[turn] {
                // Note a job that is done, or else work on one, or else wait for one.
                let index = receiver
                    .try_recv()
                    .ok()
                    .or_else(|| work_on_next(&mut worker))
                    .unwrap_or_else(|| receiver.recv().expect("the sender outlives this loop"));
                is_done[index] = true;
            }
            if !finish(turn) {
                return;
            }
        }
    });
}

#[cfg(feature = "threads")]
mod pool {
    use std::sync::OnceLock;

    use rayon_core::{ThreadPool, ThreadPoolBuilder};

    /// A thread gets as much stack as a main thread has, since the hooks of a dialect may count on
    /// that.
    const STACK_BYTES: usize = 8 << 20;

    #[derive(Debug)]
    pub(super) struct Pool {
        pub(super) helpers: usize,
        /// It holds `None` if the system has refused to start the threads.
        started: OnceLock<Option<ThreadPool>>,
    }

    impl Pool {
        pub(super) fn new(helpers: usize) -> Self {
            Self { helpers, started: OnceLock::new() }
        }

        /// Runs `lead` on this thread and `help` on at most `limit` others, and waits for them all.
        pub(super) fn run<T>(
            &self,
            limit: usize,
            help: &(dyn Fn() + Sync),
            lead: impl FnOnce() -> T,
        ) -> T {
            let builder =
                ThreadPoolBuilder::new().num_threads(self.helpers).stack_size(STACK_BYTES);
            let Some(pool) = self.started.get_or_init(|| builder.build().ok()) else {
                return lead();
            };
            pool.in_place_scope(|scope| {
                for _ in 0..self.helpers.min(limit) {
                    scope.spawn(|_| help());
                }
                lead()
            })
        }
    }
}

#[cfg(not(feature = "threads"))]
mod pool {
    #[derive(Debug)]
    pub(super) struct Pool {
        pub(super) helpers: usize,
    }

    impl Pool {
        pub(super) fn run<T>(&self, _: usize, _: &dyn Fn(), lead: impl FnOnce() -> T) -> T {
            lead()
        }
    }
}
