//! TensorFlow's ops. Control flow and calls are declared. The table `facts.txt` gives the traits
//! and effects of the other ops.
//!
//! ```
//! use regionir::prelude::*;
//! use regionir_tensorflow::tf;
//!
//! let dialects = regionir::dialects::standard().with(regionir_tensorflow::dialects());
//! let mut ir = Ir::new(&Context::new(dialects));
//! let module = ir.parse(
//!     r#"func.func @f(%x: tensor<f32>) {
//!          %y = "tf.Neg"(%x) : (tensor<f32>) -> tensor<f32>
//!          "tf.PrintV2"(%y) : (tensor<f32>) -> ()
//!          return
//!        }"#,
//! )?;
//! let ops: Vec<Op> = module.walk(&ir).filter(|op| op.dialect_name(&ir) == "tf").collect();
//! assert!(tf::is_effect_free(&ir, ops[0]) && !tf::is_effect_free(&ir, ops[1]));
//! # Ok::<(), Diagnostic>(())
//! ```

mod attrs;
mod build;
pub(crate) mod callees;
mod calls;
mod control;
mod control_checks;
mod dataset;
pub(crate) mod effects;
pub(crate) mod facts;
mod fold;
mod identity;
mod operand_types;
pub(crate) mod speculation;
mod static_shapes;
pub(crate) mod variables;

use regionir::prelude::*;
use regionir::transforms::lift::{Load, Store};
use regionir::transforms::memory::Address;

pub use self::attrs::private_attrs;
pub(crate) use self::attrs::says_stateless;
pub(crate) use self::build::{CAST, CONST, make_cast};
pub use self::build::{cast, constant, create};
pub(crate) use self::calls::with_noinline;
pub use self::calls::{
    LegacyCallOp, PartitionedCallOp, RemoteCallOp, StatefulPartitionedCallOp, TPUPartitionedCallOp,
};
pub use self::control::{CaseOp, CaseRegionOp, IfOp, IfRegionOp, WhileOp, WhileRegionOp, YieldOp};
pub(crate) use self::control::{is_region_control_flow, loop_edges};
pub use self::dataset::{GeneratorDatasetOp, GeneratorDatasetRegionOp};
pub(crate) use self::identity::is_identity;
pub(crate) use self::operand_types::takes_type;

/// The `tf` dialect.
pub fn dialect() -> Dialect {
    Dialect::new("tf")
        .op::<CaseOp>()
        .op::<CaseRegionOp>()
        .op::<GeneratorDatasetOp>()
        .op::<GeneratorDatasetRegionOp>()
        .op::<IfOp>()
        .op::<IfRegionOp>()
        .op::<LegacyCallOp>()
        .op::<PartitionedCallOp>()
        .op::<RemoteCallOp>()
        .op::<StatefulPartitionedCallOp>()
        .op::<TPUPartitionedCallOp>()
        .op::<WhileOp>()
        .op::<WhileRegionOp>()
        .op::<YieldOp>()
        .undeclared_ops(facts::traits)
        .undeclared_properties(facts::properties)
        .answer::<dyn Address>(variables::address)
        .answer::<dyn Effects>(effects::answer)
        .answer::<dyn Fold>(fold::answer)
        .answer::<dyn Load>(variables::load)
        .answer::<dyn Speculation>(speculation::answer)
        .answer::<dyn Store>(variables::store)
        .answer::<dyn SymbolUser>(calls::symbol_user)
        .answer::<dyn Termination>(effects::termination)
        .constants(build::make_constant)
        .casts(make_cast)
}

/// Whether `op` is known to terminate and to have no effects, or is a terminator of `tf`.
///
/// - A branch is effect-free if it says `is_stateless = true`, and its regions or functions are
///   pure.
/// - A loop is never effect-free, since it might not terminate.
/// - An otherwise unknown op is effect-free if it says `is_stateless = true` and takes no
///   reference.
#[doc(alias = "CanHaveSideEffects")]
pub fn is_effect_free(ir: &Ir, op: impl Into<Op>) -> bool {
    let op = op.into();
    if op.is_effect_free(ir) {
        return op.always_terminates(ir);
    }
    if op.dialect_name(ir) != "tf" {
        return false;
    }
    if op.has(ir, Traits::TERMINATOR) {
        return true;
    }
    if !says_stateless(ir, op) || effects::takes_reference(ir, op) {
        return false;
    }
    if op.regions(ir).len() > 0 || effects::runs_functions(ir, op) {
        return effects::runs_only_pure_code(ir, op);
    }
    facts::row(op.name(ir)).is_none_or(|row| row.properties.contains(&"is_stateless"))
}
