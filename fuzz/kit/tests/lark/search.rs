//! What the kit finds in the compiler, with the default generator.

use regionir_testkit::{Checker, Generator};

use crate::bug::Bug;
use crate::passes::{Stage, pipeline};
use crate::{dialect, semantics};

fn checker() -> Checker {
    Checker::new(Generator::new(&dialect::context())).interpreter(semantics::interpreter())
}

/// Prints what 1,000 programs find of each bug.
#[test]
#[ignore = "takes minutes"]
fn report() {
    let checker = checker().seed(0);
    for bug in Bug::ALL {
        let stages = [Stage::of(bug)];
        let verdict = match checker.try_check(pipeline(&stages, Some(bug))) {
            Ok(_) => "missed".to_string(),
            Err(failure) => {
                let program = failure.program().unwrap();
                let replay = checker.clone().seed(failure.seed().unwrap());
                match replay.check_program(&pipeline(&stages, None), program) {
                    Ok(_) => format!("found, {:?}, {} ops", failure.kind(), program.op_count()),
                    Err(alarm) => format!("hidden by a false alarm: {}", alarm.message()),
                }
            }
        };
        println!("{bug:?}: {verdict}");
    }
}
