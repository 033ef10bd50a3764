//! Moving ops into and out of a region that runs once, such as that of `scf.execute_region`.
//!
//! These are mechanisms: they keep each definition before its uses, and leave it to the caller to
//! say whether effects allow the move. Each checks first, so an `Err` means that nothing changed.
//! Handles of the moved ops stay valid.
//!
//! ```
//! # use regionir::*;
//! use regionir::transforms::nest::{self, Wrapper};
//! let mut ir = Ir::new(&Context::new(Dialects::new()));
//! let module = ir.parse(
//!     r#"%x = "t.make"() : () -> i32
//!        %y = "t.twice"(%x) : (i32) -> i32
//!        "t.use"(%y) : (i32) -> ()"#,
//! )?;
//! let ops: Vec<Op> = module.body(&ir).ops(&ir).collect();
//! let wrapper = Wrapper::named(&ir, module.loc(&ir), "t.scope", "t.yield");
//! let scope = nest::wrap(&mut ir, &ops[..2], &wrapper)?;
//! assert_eq!(scope.results(&ir).to_vec(), [ops[2].operand_at(&ir, 0)]);
//! # Ok::<(), Diagnostic>(())
//! ```

mod dissolve;
mod ends;
mod groups;
mod order;
mod wrap;

use regionir_ir::{Block, HandleSet, Ir, Op, Result, Traits, Value};

pub use self::dissolve::dissolve;
pub(crate) use self::dissolve::inline_path;
pub use self::ends::{move_out_after, move_out_before};
pub use self::groups::{Group, Groups};
pub(crate) use self::order::use_before_definition;
pub use self::order::{forward_use, keeps_order};
pub use self::wrap::{Wrapper, wrap, wrap_block, wrap_keeping, wrap_op};

/// What `op` and the ops within it use, in post-order and with repeats.
fn used_values(ir: &Ir, op: Op) -> impl Iterator<Item = Value> {
    op.walk_post_order(ir).flat_map(|it| it.operands(ir))
}

/// `op`, or the op round it, that stands in `block`.
fn ancestor_in(ir: &Ir, op: Op, block: Block) -> Option<Op> {
    std::iter::once(op).chain(op.ancestors(ir)).find(|it| it.parent_block(ir) == Some(block))
}

/// Whether `user` is one of `ops`, which stand in `block`, or is within one.
fn is_among(ir: &Ir, user: Op, block: Block, ops: &HandleSet<Op>) -> bool {
    ancestor_in(ir, user, block).is_some_and(|it| ops.contains(it))
}

/// Whether anything but `ops` uses `value`, which one of them defines.
pub(crate) fn escapes(ir: &Ir, value: Value, ops: &HandleSet<Op>) -> bool {
    let block = value.parent_block(ir);
    block.is_some_and(|block| value.users(ir).any(|user| !is_among(ir, user, block, ops)))
}

/// Checks that `op` may stand directly in an op with the name `parent`.
fn check_movable(ir: &Ir, op: Op, parent: &str) -> Result<()> {
    let parents = op.schema(ir).map_or(&[][..], |schema| schema.parents);
    let ends_block = op.has(ir, Traits::TERMINATOR) || op.successors(ir).len() > 0;
    if ends_block
        || op.has(ir, Traits::SYMBOL)
        || !(parents.is_empty() || parents.contains(&parent))
    {
        return Err(op.error(ir, format!("may not move into a '{parent}'")));
    }
    Ok(())
}
