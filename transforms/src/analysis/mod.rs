//! Facts about IR of any dialect. Each describes the IR as it was when it was made.

mod call_graph;
mod effect_history;
mod effect_order;
mod liveness;
pub(crate) mod references;

pub use self::call_graph::CallGraph;
pub use self::effect_order::{Access, EffectOrder, EffectOrderBuilder};
pub use self::liveness::Liveness;
