//! Threads change no result.
//!
//! They do not show in the output, so hooks and passes observe them. That way these tests fail if
//! their inputs no longer reach the threads.

mod parsing;
mod passes;
mod reading;

use std::collections::HashSet;
use std::sync::{Condvar, Mutex};
use std::thread::{self, ThreadId};
use std::time::Duration;

/// Holds up a thread until a second thread arrives, so that one thread cannot do all the work.
#[derive(Default)]
struct Rendezvous {
    threads: Mutex<HashSet<ThreadId>>,
    arrived: Condvar,
}

impl Rendezvous {
    /// Turns a hang into a failure. A test that passes never waits this long.
    const HANG_LIMIT: Duration = Duration::from_secs(120);

    fn wait_for_second_thread(&self) {
        let mut threads = self.threads.lock().unwrap();
        threads.insert(thread::current().id());
        self.arrived.notify_all();
        let is_alone = |threads: &mut HashSet<ThreadId>| threads.len() < 2;
        let (_threads, wait) =
            self.arrived.wait_timeout_while(threads, Self::HANG_LIMIT, is_alone).unwrap();
        assert!(!wait.timed_out(), "no second thread ran");
    }

    fn thread_count(&self) -> usize {
        self.threads.lock().unwrap().len()
    }
}

/// The last op before the `return` of each function of a [`large_module`].
const CALL: &str = "call @f0(%v40) : (i32) -> i32";

/// A module with enough ops for two threads. Each of `extra_lines` is the number of a function, and
/// a line to add to that function.
fn large_module(extra_lines: &[(usize, &str)]) -> String {
    let adds: String = (0..40)
        .map(|index| format!("%v{} = arith.addi %v{index}, %k : i32\n", index + 1))
        .collect();
    let function = |number| {
        let extra = extra_lines.iter().find(|&&(function, _)| function == number);
        let extra = extra.map_or("", |&(_, line)| line);
        format!(
            "func.func @f{number}(%v0: i32) -> i32 {{\n%k = arith.constant {number} : i32\n\
             {extra}\n{adds}%r = {CALL}\nreturn %r : i32\n}}\n"
        )
    };
    (0..100).map(function).chain(["func.func private @g()".into()]).collect()
}
