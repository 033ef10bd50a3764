//! Test-case reduction: making a program smaller while it stays *interesting*, which usually means
//! that it still shows a bug.
//!
//! A *step* is one kind of edit, and its *plan* lists the places where the edit may apply. As in
//! delta debugging, the reducer makes the edit on a copy at many places at once, and then at ever
//! fewer. An edit does not have to be correct: the copy is kept only if it verifies, is smaller and
//! is still interesting. So no step needs to know a dialect.
//!
//! | Files, lowest layer first | Their job |
//! |---|---|
//! | `traversal`, `plan` | listing the parts of a program, and the edits of a step |
//! | `attrs`, `size` | the steps on attributes, and the measure that each edit must lower |
//! | `replacement` | finding a value to replace one that is erased |
//! | `ops`, `blocks`, `regions`, `functions`, `slots` | the other steps |
//! | `steps` | the order of the steps |
//! | `reducer` | the search, which is also proptest's shrinker |
//! | `strategy` | a generator as a proptest strategy |

mod attrs;
mod blocks;
mod functions;
mod ops;
mod plan;
mod reducer;
mod regions;
mod replacement;
mod size;
mod slots;
mod steps;
mod strategy;
mod traversal;

pub use self::reducer::{Reducer, reduce};
