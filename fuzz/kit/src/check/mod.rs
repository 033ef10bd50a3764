//! Differential testing of a pass: a program must behave the same before and after the pass.
//!
//! | File, lowest layer first | Its job |
//! |---|---|
//! | `summary`, `failure` | the result of a check that succeeds, and of one that fails |
//! | `panics` | catching a panic without printing it |
//! | `comparison` | running two programs, and comparing their behaviour |
//! | `case` | all the checks on one program |
//! | `faulty_pass` | finding the pass of a pipeline that causes a failure |
//! | `checker` | the settings, the loop over programs, and reducing the one that fails |

mod case;
mod checker;
mod comparison;
mod failure;
mod faulty_pass;
mod panics;
mod summary;

pub use self::checker::Checker;
pub use self::failure::{Failure, FailureKind};
pub use self::summary::Summary;
