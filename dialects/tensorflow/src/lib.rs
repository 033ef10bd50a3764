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

pub mod passes;
pub mod tf;
pub mod tf_device;
pub mod tf_executor;
pub mod tf_type;
pub mod tfl;

use regionir::Dialects;
use regionir::transforms::pass::Passes;

/// TensorFlow's dialects. Its programs also need the [standard ones](regionir::dialects::standard).
pub fn dialects() -> Dialects {
    let all =
        [tf::dialect, tf_device::dialect, tf_executor::dialect, tf_type::dialect, tfl::dialect];
    all.into_iter().fold(Dialects::new(), |dialects, make| dialects.with(make()))
}

/// TensorFlow's passes, under TensorFlow's names.
pub fn passes() -> Passes {
    passes::all()
}

/// The most results that a count in an op's custom form may ask for.
const MAX_RESULTS: usize = 1 << 16;

/// Returns an error at `op` unless the condition holds.
macro_rules! ensure {
    ($holds:expr, $op:expr, $ir:expr, $($problem:tt)*) => {
        if !$holds {
            return Err($op.error($ir, format_args!($($problem)*)));
        }
    };
}
use ensure;
