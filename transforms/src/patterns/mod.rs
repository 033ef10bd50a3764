//! Local rewrites, and the drivers that apply them.
//!
//! A pattern is a closure or function that gets a builder and an op, and says whether it changed
//! the IR. It may use any edit and any transform: the drivers learn what it did from the record of
//! edits.
//!
//! ```
//! # use regionir::{Context, Dialects, Ir};
//! use regionir::transforms::patterns::{self, Patterns};
//!
//! let mut ir = Ir::new(&Context::new(Dialects::new()));
//! let module = ir.parse(
//!     r#"%x = "t.input"() : () -> i8
//!        %y = "t.copy"(%x) : (i8) -> i8
//!        "t.output"(%y) : (i8) -> ()"#,
//! )?;
//! let patterns = Patterns::new().on_name("t.copy", |b, copy| {
//!     b.replace_op(copy, [copy.operand_at(b, 0)]);
//!     true
//! });
//! assert!(patterns::apply(&mut ir, module, &patterns));
//! assert_eq!(module.body(&ir).ops(&ir).count(), 2);
//! # Ok::<(), regionir::Diagnostic>(())
//! ```

mod greedy;
pub mod matchers;
pub mod region_flow;
mod ripple;
mod set;
mod targets;
mod worklist;

use regionir_builder::OpBuilder;
use regionir_ir::{Ir, Op};

pub use self::greedy::{GreedyOptions, Order, Rewritten, apply, apply_checked, apply_with};
pub(crate) use self::set::Applier;
pub use self::set::Patterns;
use crate::graph::{self, Edges};
use crate::refused_constants;

/// An op that can rewrite itself into a simpler form. The `canonicalize` pass asks every op.
///
/// ```
/// use regionir::dialects::{self, arith};
/// use regionir::prelude::*;
/// use regionir::transforms::canonicalize;
///
/// /// Doubles an integer.
/// #[op("toy.twice", pure, implements(Canonicalize), format = "$input attr-dict")]
/// pub struct TwiceOp { #[ty(= I32)] input: Operand, #[ty(= I32)] result: OpResult }
///
/// impl Canonicalize for TwiceOp {
///     fn canonicalize(&self, b: &mut OpBuilder<'_>) -> bool {
///         let input = self.input(b);
///         let sum = b.create::<arith::AddIOp>(self.loc(b), (input, input));
///         b.replace_op(*self, sum);
///         true
///     }
/// }
///
/// let toy = Dialect::new("toy").op::<TwiceOp>();
/// let mut ir = Ir::new(&Context::new(dialects::standard().with(toy)));
/// let module = ir.parse("func.func @f(%x: i32) -> i32 { %y = toy.twice %x  return %y : i32 }")?;
/// canonicalize::run(&mut ir, module);
/// assert!(module.display(&ir).to_string().contains("arith.addi %arg0, %arg0"));
/// # Ok::<(), Diagnostic>(())
/// ```
#[doc(alias = "getCanonicalizationPatterns")]
pub trait Canonicalize {
    /// Makes a simplification if there is one, and says whether it changed the IR. The builder
    /// stands just before the op. The op is asked again after a change.
    fn canonicalize(&self, b: &mut OpBuilder<'_>) -> bool;
}

/// Offers each op within `root` to the patterns once, in post-order, and returns whether any
/// changed the IR. Nothing is folded or erased besides, and new ops are not visited.
#[doc(alias = "walkAndApplyPatterns")]
pub fn apply_once(ir: &mut Ir, root: impl Into<Op>, patterns: &Patterns<'_>) -> bool {
    let root = root.into();
    let revision = ir.revision();
    let edges = Edges::of(ir, root);
    let mut applier = set::Applier::new(patterns);
    for op in root.walk_post_order(ir).filter(|&op| op != root).collect::<Vec<_>>() {
        if ir.contains(op) && op.parent_block(ir).is_some() && !graph::is_foreign_node(ir, op) {
            applier.rewrite(ir, op);
        }
    }
    edges.restore(ir);
    if ir.revision() != revision {
        refused_constants::hide_within(ir, root);
    }
    ir.revision() != revision
}
