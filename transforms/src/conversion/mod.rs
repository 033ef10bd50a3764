//! Dialect conversion: rewriting ops, and their types, until only legal ones are left.
//!
//! A [`Target`] says which ops may stay, a [`TypeConverter`] what each type becomes, and ordinary
//! [`Patterns`](crate::patterns::Patterns) do the rewriting. A pattern gets its operands in their
//! new types from [`TypeConverter::operands`], and may replace a result by a value of the new type.
//! Meanwhile, unrealized casts bridge the old types and the new. They are removed at the end where
//! they cancel.
//!
//! Each edit is real when it is made, so a pattern sees the IR as it is. Each attempt runs in a
//! [transaction](regionir_ir::Ir::transaction), so a conversion that fails changes nothing.
//!
//! ```
//! use regionir::dialects::{self, arith};
//! use regionir::prelude::*;
//! use regionir::transforms::conversion::{self, Target, TypeConverter};
//!
//! let types = TypeConverter::new().rule(|ctx, ty| (ty == ctx.f32_type()).then(|| ctx.f64_type()));
//! let target = Target::new()
//!     .others_legal_if(|ir, op| types.is_legal(ir, op) && types.is_signature_legal(ir, op));
//! let patterns = types.signature_patterns().on::<arith::NegFOp>(|b, op| {
//!     let operands = types.operands(b, op);
//!     let wide = b.create::<arith::NegFOp>(op.loc(b), operands[0]);
//!     b.replace_op(op, wide);
//!     true
//! });
//!
//! let mut ir = Ir::new(&Context::new(dialects::standard()));
//! let module = ir.parse(
//!     "func.func @f(%x: f32) -> f32 { %y = arith.negf %x : f32  return %y : f32 }",
//! )?;
//! conversion::full(&mut ir, module, &target, &types, &patterns)?;
//! assert!(module.display(&ir).to_string().contains("@f(%arg0: f64) -> f64"));
//! # Ok::<(), Diagnostic>(())
//! ```

mod casts;
mod driver;
mod legalize;
mod materialize;
mod signatures;
mod target;
mod types;
mod values;

pub use self::casts::{reconcile_casts, reconcile_casts_pass};
pub use self::driver::{full, partial};
pub use self::target::Target;
pub use self::types::TypeConverter;
