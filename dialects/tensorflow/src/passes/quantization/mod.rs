//! Passes of TensorFlow's quantizer.

mod cancel;
mod casts;
mod insert_main;
mod options;
mod quantize;
mod same_scale;

use regionir::transforms::pass::{self, Passes};

pub use self::insert_main::insert_main;
pub use self::options::{OpSet, QuantizeOptions};
pub use self::quantize::quantize;

pub(super) fn passes() -> Passes {
    let inserting = pass::from_fn(
        "quant-insert-main-function",
        "Adds a main function that calls each signature of a saved model",
        |ir, op, _| insert_main(ir, op).map(drop),
    );
    Passes::new().with(inserting.on("builtin.module")).with(quantize::QuantizePass::default())
}
