//! TensorFlow's dialects and graph passes, written against `regionir` as any outside compiler is.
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
