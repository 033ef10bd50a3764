//! Putting the bodies of functions in place of calls.
//!
//! [`call`] and [`last_call`] inline one call. [`run`] decides which calls to inline.
//!
//! ```
//! use regionir::dialects;
//! use regionir::prelude::*;
//! use regionir::transforms::inline;
//!
//! let mut ir = Ir::new(&Context::new(dialects::standard()));
//! let module = ir.parse(
//!     "func.func private @negate(%x: f32) -> f32 { %y = arith.negf %x : f32  return %y : f32 }
//!      func.func @f(%x: f32) -> f32 { %y = call @negate(%x) : (f32) -> f32  return %y : f32 }",
//! )?;
//! assert!(inline::run(&mut ir, module));
//! let names: Vec<_> = module.walk(&ir).skip(1).map(|op| op.name(&ir)).collect();
//! assert_eq!(names, ["func.func", "arith.negf", "func.return"]);
//! # Ok::<(), Diagnostic>(())
//! ```

mod adapt;
mod locations;
mod pass;
mod policy;
mod returns;
mod splice;
mod stack;

pub use self::adapt::Adapt;
pub use self::pass::{InlinePass, pass};
pub use self::policy::{InlineOptions, run, run_with};
pub use self::returns::Return;
pub use self::splice::{call, last_call};
