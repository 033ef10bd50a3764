//! A compiler for a small language, lark, with 20 planted bugs that measure the kit.
//!
//! The language has tuples, mutable variables, closures and early exits. The compiler uses only what
//! a user of regionir can. The generator gets no hook, weight or type from it.
//!
//! | File | Its job |
//! |---|---|
//! | `dialect`, `semantics` | the ops, and what they do |
//! | `bug`, `passes/` | the bugs, and the passes that they are planted in |
//! | `witnesses` | a proof that each bug is a miscompilation |
//! | `search` | what the kit finds |

mod bug;
mod dialect;
mod passes;
mod search;
mod semantics;
mod witnesses;
