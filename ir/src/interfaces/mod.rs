//! The interfaces through which transforms understand ops of any dialect.
//!
//! Each is a plain trait. Implement it for a typed op, and list it in the declaration's
//! `implements(...)`; [`Op::interface`](crate::Op::interface) then finds it.

mod calls;
mod effects;
mod flow;
mod fold;
mod linkable;
mod successor_operands;
mod termination;

pub use self::calls::{Call, Callee, Function, Signature, SymbolUser};
pub use self::effects::{Effect, EffectKind, EffectTarget, Effects, Speculation};
pub use self::flow::{Branch, Carries, Edge, Loop, Place, RegionFlow};
pub use self::fold::{Fold, Folded, ImpliedValue};
pub use self::linkable::Linkable;
pub use self::termination::Termination;
