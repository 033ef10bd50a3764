//! The seeds of a check, and proptest's file of the seeds that have failed.

use std::cell::RefCell;

use proptest::prelude::{Strategy, any};
use proptest::test_runner::{Config, PersistedSeed, TestRunner};

/// The seeds that proptest supplies for one check.
pub(super) struct SeedList {
    /// The seeds that failed in earlier runs. They must be checked as they are, without steering.
    pub regressions: Vec<u64>,
    pub fresh: Vec<u64>,
}

impl SeedList {
    pub(super) fn new(config: &Config) -> Self {
        Self {
            regressions: seeds(Config { cases: 0, ..config.clone() }),
            fresh: seeds(Config { failure_persistence: None, ..config.clone() }),
        }
    }
}

fn seeds(config: Config) -> Vec<u64> {
    let seeds = RefCell::new(Vec::new());
    let outcome = TestRunner::new(config).run(&any::<u64>().no_shrink(), |seed| {
        seeds.borrow_mut().push(seed);
        Ok(())
    });
    outcome.expect("no case fails");
    seeds.into_inner()
}

/// Adds `seed` to the file of regressions, if `config` has one.
pub(super) fn save_regression(mut config: Config, seed: u64) {
    // The file holds states of proptest's random number generator. This is the state of its
    // pass-through generator, whose output is the bytes that are given.
    let state: PersistedSeed =
        format!("pt {:016x}", seed.swap_bytes()).parse().expect("the state is well formed");
    if let Some(file) = &mut config.failure_persistence {
        file.save_persisted_failure2(config.source_file, state, &seed);
    }
}

#[cfg(test)]
mod tests {
    use std::{env, fs, process};

    use proptest::test_runner::FileFailurePersistence;

    use super::*;

    #[test]
    fn a_saved_seed_comes_back() {
        let path = env::temp_dir().join(format!("regionir-regressions-{}.txt", process::id()));
        let file = FileFailurePersistence::Direct(path.display().to_string().leak());
        let config =
            Config { failure_persistence: Some(Box::new(file)), cases: 3, ..Config::default() };
        save_regression(config.clone(), 0x0123_4567_89ab_cdef);
        let list = SeedList::new(&config);
        fs::remove_file(path).unwrap();
        assert_eq!(list.regressions, [0x0123_4567_89ab_cdef]);
        assert_eq!(list.fresh.len(), 3);
    }
}
