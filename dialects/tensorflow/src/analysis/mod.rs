//! Which handles may name one resource, and which ops must stay in order because of their effects.
//!
//! Both analyses describe the IR as it was when they were made. Run them on a whole module, because
//! a function outside their root is assumed to do anything.
//!
//! ```
//! use regionir::prelude::*;
//! use regionir_tensorflow::analysis::SideEffects;
//!
//! let dialects = regionir::dialects::standard().with(regionir_tensorflow::dialects());
//! let mut ir = Ir::new(&Context::new(dialects));
//! let module = ir.parse(
//!     r#"!R = tensor<!tf_type.resource>
//!        func.func @f(%a: !R, %b: !R, %x: tensor<f32>) {
//!          "tf.AssignVariableOp"(%a, %x) : (!R, tensor<f32>) -> ()
//!          "tf.AssignVariableOp"(%b, %x) : (!R, tensor<f32>) -> ()
//!          %y = "tf.ReadVariableOp"(%a) : (!R) -> tensor<f32>
//!          return
//!        }"#,
//! )?;
//! let ops: Vec<Op> = module.walk(&ir).skip(2).collect();
//! let order = SideEffects::new(&ir, module).order(&ir, ops[0].parent_block(&ir).unwrap());
//! assert_eq!(order.predecessors(ops[2]), [ops[0]]);
//! # Ok::<(), Diagnostic>(())
//! ```

mod accesses;
mod aliases;
mod callers;
mod declared;
mod functions;
mod order;
mod parallel;
mod placement;
mod resources;
mod tracer;

pub use self::aliases::Aliases;
pub(crate) use self::aliases::Precision;
pub use self::order::SideEffects;
pub(crate) use self::resources::MAX_RESOURCES;
pub use self::resources::ResourceId;
