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
mod groups;
mod move_out;
mod order;
mod placement;
mod wrap;

pub use self::dissolve::dissolve;
pub(crate) use self::dissolve::inline_path;
pub use self::groups::{Group, Groups};
pub use self::move_out::{move_out_after, move_out_before};
pub(crate) use self::order::forward_user_of;
pub use self::order::{forward_use, keeps_order};
pub(crate) use self::placement::escapes;
pub use self::wrap::{Wrapper, wrap, wrap_block, wrap_keeping, wrap_op};
