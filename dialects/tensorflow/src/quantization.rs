//! The casts to and from [quantized types](crate::quant). They have only the generic form.
//!
//! ```
//! use regionir::prelude::*;
//!
//! let ctx = Context::new(regionir_tensorflow::dialects());
//! assert!(ctx.op_name("quantization.qcast").traits(&ctx).contains(Traits::PURE));
//! ```

use regionir::prelude::*;

use crate::block_end;

/// The `quantization` dialect.
pub fn dialect() -> Dialect {
    Dialect::new("quantization")
        .undeclared_ops(|name| if is_cast(name) { Traits::PURE } else { Traits::NONE })
        .answer::<dyn SymbolUser>(|ir, op| {
            if is_cast(op.name(ir)) { block_end::check(ir, op) } else { None }
        })
}

fn is_cast(name: &str) -> bool {
    matches!(name, "quantization.qcast" | "quantization.dcast" | "quantization.scast")
}
