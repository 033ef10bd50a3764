//! Scalar replacement of aggregates: splitting the allocation of a struct or an array into one
//! allocation for each field, which [`lift`](crate::lift) can then promote.
//!
//! A dialect says which of its ops allocate an [`Aggregate`], and which follow a [`Path`] into one.
//!
//! ```
//! # use regionir::prelude::*;
//! use regionir::transforms::sroa::{self, Aggregate, Path, Step};
//!
//! /// Allocates `length` words.
//! #[op("my.words", implements(Aggregate))]
//! pub struct WordsOp { length: i64, #[ty(= IndexType)] address: OpResult }
//!
//! impl Aggregate for WordsOp {
//!     fn aggregate_type(&self, ir: &Ir) -> Type { ir.index_type() }
//!     fn field_count(&self, ir: &Ir) -> Option<u64> {
//!         u64::try_from(self.length(ir)).ok().filter(|&length| length > 1)
//!     }
//!     fn allocate_field(&self, b: &mut OpBuilder<'_>, _: u64) -> Value {
//!         b.create::<WordsOp>(self.loc(b), 1).address(b)
//!     }
//! }
//!
//! /// Adds one to the word at an index.
//! #[op("my.bump", implements(Path))]
//! pub struct BumpOp { address: Operand, index: i64 }
//!
//! impl Path for BumpOp {
//!     fn step(&self, ir: &Ir, _: Value, _: Type) -> Option<Step> {
//!         u64::try_from(self.index(ir)).ok().map(Step::field)
//!     }
//!     fn redirect(&self, b: &mut OpBuilder<'_>, _: Value, field: Value) {
//!         b.create::<BumpOp>(self.loc(b), (field, 0));
//!         b.erase_op(*self);
//!     }
//! }
//!
//! # fn main() -> Result<(), Diagnostic> {
//! let mut ir = Ir::new(&Context::new(Dialect::new("my").op::<WordsOp>().op::<BumpOp>()));
//! let module = ir.parse(
//!     r#"%words = "my.words"() <{length = 1000}> : () -> index
//!        "my.bump"(%words) <{index = 7}> : (index) -> ()
//!        "my.bump"(%words) <{index = 99}> : (index) -> ()"#,
//! )?;
//! assert!(sroa::run(&mut ir, module));
//! let lengths: Vec<i64> = module.walk_of::<WordsOp>(&ir).map(|op| op.length(&ir)).collect();
//! assert_eq!(lengths, [1, 1]);
//! # Ok(())
//! # }
//! ```

mod interfaces;
mod split;

pub use self::interfaces::{Aggregate, Path, Step};
pub use self::split::run;
use crate::pass_manager::{self, Pass};

/// The pass `sroa`: [`run`] on the op that it is given.
pub fn pass() -> impl Pass + Clone {
    let summary = "Split the allocations of structs and arrays into their fields";
    pass_manager::from_fn("sroa", summary, |ir, op, _| {
        run(ir, op);
        Ok(())
    })
    .local()
}
