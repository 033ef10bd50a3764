//! Facts about IR of any dialect. Each describes the IR as it was when it was made.

mod attr_parts;
mod call_graph;
mod components;
mod cycles;
mod effect_history;
mod effect_order;
mod linkage;
mod liveness;
mod loops;
mod reachable;
pub(crate) mod references;
mod second_returns;
mod use_counts;

pub use self::call_graph::CallGraph;
pub(crate) use self::cycles::blocks_on_cycles;
pub use self::effect_history::Access;
pub use self::effect_order::{EffectOrder, EffectOrderBuilder};
pub use self::linkage::SymbolLinkage;
pub use self::liveness::Liveness;
pub use self::loops::{NaturalLoop, NaturalLoops};
pub use self::reachable::reachable_symbols;
pub(crate) use self::second_returns::{SecondReturns, may_return_twice};
pub(crate) use self::use_counts::UseCounts;
