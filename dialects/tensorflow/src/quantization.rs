//! The casts to and from [quantized types](crate::quant). All its ops are in generic form.
//!
//! ```
//! use regionir::prelude::*;
//!
//! let ctx = Context::new(regionir_tensorflow::dialects());
//! assert!(ctx.op_name("quantization.qcast").traits(&ctx).contains(Traits::PURE));
//! ```

use regionir::prelude::*;

/// The `quantization` dialect.
pub fn dialect() -> Dialect {
    Dialect::new("quantization").undeclared_ops(|name| match name {
        "quantization.qcast" | "quantization.dcast" | "quantization.scast" => Traits::PURE,
        _ => Traits::NONE,
    })
}
