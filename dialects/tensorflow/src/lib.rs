//! TensorFlow's dialects and graph passes. The crate uses only the public API of `regionir`.
//!
//! These terms recur. `docs/tensorflow.md` has a longer list.
//!
//! - A *declared* op has a Rust type and is verified. An *undeclared* op has only a name, and
//!   perhaps a row in a table of facts that gives its traits and effects.
//! - A *resource* is mutable state, such as a variable. A *handle* is a value that names one.
//! - A *branch* is a `tf.If` or a `tf.Case`, or the form of either with regions.
//! - A *slot* is one value that a branch, a loop or a call passes along: its operand, arguments,
//!   returned values and result together. See [`regionir::transforms::slots`].
//!
//! ```
//! use regionir::prelude::*;
//!
//! let dialects = regionir::dialects::standard().with(regionir_tensorflow::dialects());
//! let mut ir = Ir::new(&Context::new(dialects));
//! let module = ir.parse(
//!     r#"func.func @f(%x: tensor<f32>) {
//!          "tf_device.cluster"() ({
//!            "tf.Print"(%x) : (tensor<f32>) -> ()
//!            tf_device.return
//!          }) : () -> ()
//!          return
//!        }"#,
//! )?;
//! regionir_tensorflow::passes::outline_clusters(&mut ir, module)?;
//! assert!(SymbolTable::new(&ir, module).lookup(&ir, "_func").is_some());
//! # Ok::<(), Diagnostic>(())
//! ```
#![forbid(unsafe_code)]

pub mod analysis;
mod block_end;
mod checks;
mod devices;
pub mod passes;
pub mod quant;
pub mod quantization;
pub mod tf;
pub mod tf_device;
pub mod tf_executor;
pub mod tf_saved_model;
pub mod tf_type;
pub mod tfl;

use regionir::prelude::*;
use regionir::transforms::pass::Passes;

/// TensorFlow's dialects. Its programs also need the [standard ones](regionir::dialects::standard).
pub fn dialects() -> Dialects {
    Dialects::new()
        .with(quant::dialect())
        .with(quantization::dialect())
        .with(tf::dialect())
        .with(tf_device::dialect())
        .with(tf_executor::dialect())
        .with(tf_saved_model::dialect())
        .with(tf_type::dialect())
        .with(tfl::dialect())
        .attach(tf::with_noinline)
}

/// TensorFlow's passes, under TensorFlow's names.
pub fn passes() -> Passes {
    passes::all()
}
