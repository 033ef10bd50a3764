//! TensorFlow's dataflow graphs, in which order comes only from data and control edges.
//!
//! A *node* is an op directly in a graph, such as an island or a switch. Its last result is its
//! *control*, a value that other nodes take as an operand in order to run after it.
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
mod types;

use regionir::prelude::*;

pub(crate) use self::edges::{Controls, Dependence};
pub use self::graph::{FetchOp, GraphOp, IslandOp, YieldOp};
pub use self::nodes::{
    ControlTriggerOp, EnterOp, ExitOp, LoopCondOp, MergeOp, NextIterationSinkOp,
    NextIterationSourceOp, SwitchNOp, SwitchOp,
};
pub use self::types::{ControlType, TokenType};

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
