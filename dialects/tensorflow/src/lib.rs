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
    let all = [
        quant::dialect,
        quantization::dialect,
        tf::dialect,
        tf_device::dialect,
        tf_executor::dialect,
        tf_saved_model::dialect,
        tf_type::dialect,
        tfl::dialect,
    ];
    let all = all.into_iter().fold(Dialects::new(), |dialects, make| dialects.with(make()));
    all.attach(tf::with_noinline)
}

/// TensorFlow's passes, under TensorFlow's names.
pub fn passes() -> Passes {
    passes::all()
}

/// The most results that a count in an op's custom form may ask for.
const MAX_RESULTS: usize = 1 << 16;

/// Blames `op` for a wrong terminator, which would otherwise be blamed for standing there.
fn check_terminators(op: impl Into<Op>, ir: &Ir) -> Result<()> {
    op.into().verify_terminators(ir)
}

/// The inputs and results of the function that `user` refers to as `name`, which must exist.
fn signature_of<'a>(
    ir: &'a Ir,
    user: Op,
    name: Attr,
    tables: &mut SymbolTables,
) -> Result<(&'a [Type], &'a [Type])> {
    let function = tables.resolve(ir, user, name).and_then(|op| op.interface::<dyn Function>(ir));
    function.and_then(|it| it.function_type(ir).signature(ir)).ok_or_else(|| {
        user.error(ir, format_args!("refers to an undefined function: {}", name.display(ir)))
    })
}

/// Returns an error at `op` unless the condition holds.
macro_rules! ensure {
    ($holds:expr, $op:expr, $ir:expr, $($problem:tt)*) => {
        if !$holds {
            return Err($op.error($ir, format_args!($($problem)*)));
        }
    };
}
use ensure;
