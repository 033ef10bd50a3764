//! Removing locations.
//!
//! ```
//! use regionir::dialects;
//! use regionir::prelude::*;
//! use regionir::transforms::debug_info;
//!
//! let mut ir = Ir::new(&Context::new(dialects::standard()));
//! let module = ir.parse(r#"%x = arith.constant true loc("a.toy":1:2)"#)?;
//! assert!(debug_info::strip(&mut ir, module));
//! assert!(module.walk(&ir).all(|op| op.loc(&ir) == ir.unknown_loc()));
//! # Ok::<(), Diagnostic>(())
//! ```

use regionir_ir::{Ir, Op, Value};

use crate::pass_manager::{self, Pass};

/// Gives `root`, and every op and block argument within it, the unknown location. Returns whether
/// that changed any. It takes linear time.
#[doc(alias = "createStripDebugInfoPass")]
pub fn strip(ir: &mut Ir, root: impl Into<Op>) -> bool {
    let revision = ir.revision();
    let unknown = ir.unknown_loc();
    let mut walker = root.into().walker();
    while let Some(op) = walker.next(ir) {
        if op.loc(ir) != unknown {
            ir.set_loc(op, unknown);
        }
        let blocks = op.regions(ir).flat_map(|region| region.blocks(ir));
        let arguments: Vec<Value> = blocks.flat_map(|block| block.arguments(ir)).collect();
        for argument in arguments {
            if argument.loc(ir) != unknown {
                ir.set_argument_loc(argument, unknown);
            }
        }
    }
    ir.revision() != revision
}

/// The pass `strip-debuginfo`.
pub fn pass() -> impl Pass + Clone {
    pass_manager::from_fn("strip-debuginfo", "Make every location unknown", |ir, op, _| {
        strip(ir, op);
        Ok(())
    })
}
