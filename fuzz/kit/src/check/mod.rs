//! Differential testing of a pass: a program must behave the same before and after the pass.
//!
//! | File, lowest layer first | Its job |
//! |---|---|
//! | `outline` | the part of a message that stays the same while a program is reduced |
//! | `blame` | the part of a report that says where in a pass the failure appears |
//! | `coverage` | which ops the programs had, and what the pass did to them |
//! | `seeds`, `steering` | random seeds, and choosing better ones by that coverage |
//! | `signatures` | the arguments and results of a function whose type the pass has changed |
//! | `summary`, `failure` | the result of a check that succeeds, and of one that fails |
//! | `panics` | catching a panic without printing it |
//! | `casts` | the unrealized casts that the interpreter cannot run |
//! | `boundaries` | arguments next to the numbers that a function tests |
//! | `comparison` | running two programs, and comparing their behaviour |
//! | `native_oracle` | comparing native code with the interpreter |
//! | `case` | all the checks on one program |
//! | `faulty_pass` | finding the pass of a pipeline that causes a failure |
//! | `faulty_rewrite` | finding the pattern application or fold of that pass |
//! | `reduction` | reducing a failure without slipping to another one |
//! | `checker` | the settings, and the loop over programs |

mod blame;
mod boundaries;
mod case;
mod casts;
mod checker;
mod comparison;
mod coverage;
mod failure;
mod faulty_pass;
mod faulty_rewrite;
#[cfg(feature = "llvm")]
mod native_oracle;
mod outline;
mod panics;
mod reduction;
mod seeds;
mod signatures;
mod steering;
mod summary;

pub use self::checker::Checker;
pub use self::failure::{Failure, FailureKind};
pub use self::signatures::SignatureChange;
pub use self::summary::Summary;
