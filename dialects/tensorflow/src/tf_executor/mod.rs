//! TensorFlow's dataflow graphs, in which order comes only from data and control edges.
//!
//! ```
//! use regionir::prelude::*;
//! use regionir_tensorflow::tf_executor;
//!
//! let dialects = regionir::dialects::standard().with(regionir_tensorflow::dialects());
//! let mut ir = Ir::new(&Context::new(dialects));
//! let module = ir.parse(
//!     r#"func.func @f() {
//!          tf_executor.graph {
//!            %first = tf_executor.island wraps "tf.NoOp"() : () -> ()
//!            %second = tf_executor.island(%first) wraps "tf.NoOp"() : () -> ()
//!            tf_executor.fetch %second : !tf_executor.control
//!          }
//!          return
//!        }"#,
//! )?;
//! let islands: Vec<_> = module.walk_of::<tf_executor::IslandOp>(&ir).collect();
//! assert_eq!(islands[1].operands(&ir).to_vec(), [islands[0].control(&ir)]);
//! # Ok::<(), Diagnostic>(())
//! ```

mod canonical;
mod edges;
mod graph;
mod nodes;
mod syntax;

use regionir::prelude::*;

pub(crate) use self::edges::{Bearing, Controls};
pub use self::graph::{FetchOp, GraphOp, IslandOp, YieldOp};
pub use self::nodes::{
    ControlTriggerOp, EnterOp, ExitOp, LoopCondOp, MergeOp, NextIterationSinkOp,
    NextIterationSourceOp, SwitchNOp, SwitchOp,
};
use crate::checks::ensure;

/// The `tf_executor` dialect.
pub fn dialect() -> Dialect {
    Dialect::new("tf_executor")
        .ty::<ControlType>()
        .ty::<TokenType>()
        .op::<ControlTriggerOp>()
        .op::<EnterOp>()
        .op::<ExitOp>()
        .op::<FetchOp>()
        .op::<GraphOp>()
        .op::<IslandOp>()
        .op::<LoopCondOp>()
        .op::<MergeOp>()
        .op::<NextIterationSinkOp>()
        .op::<NextIterationSourceOp>()
        .op::<SwitchNOp>()
        .op::<SwitchOp>()
        .op::<YieldOp>()
}

/// An edge that orders two ops and carries no data.
#[derive(DialectType, Clone, Copy, Debug, PartialEq, Eq)]
#[dialect_type("tf_executor.control")]
pub struct ControlType;

/// What ties a [`NextIterationSourceOp`] to its [`NextIterationSinkOp`].
#[derive(DialectType, Clone, Copy, Debug, PartialEq, Eq)]
#[dialect_type("tf_executor.token")]
pub struct TokenType;

/// The operands of `op` before the first control.
fn data_operands(ir: &Ir, op: Op) -> Values<'_> {
    let count = op.operand_types(ir).take_while(|&ty| !ControlType::accepts(ir, ty)).count();
    op.operands(ir).slice(..count)
}

fn check_controls_last(op: impl Into<Op>, ir: &Ir) -> Result<()> {
    let op = op.into();
    let mut rest = op.operand_types(ir).skip(data_operands(ir, op).len());
    let are_controls = rest.all(|ty| ControlType::accepts(ir, ty));
    ensure!(are_controls, op, ir, "found non-control operand after a control operand");
    Ok(())
}
