//! Turning the loads and stores of variables into SSA values, through branches and regions.
//! *Lifting* is promotion to SSA, which LLVM and MLIR call mem2reg.
//!
//! A dialect says which of its ops [`Allocate`], [`Load`], [`Store`] and [`Free`] a variable.
//! [`variables`] then removes each variable that is used in no other way, apart from [`Marker`]s
//! and [`AddressCast`]s. Values go between blocks in new block arguments, and through every op
//! with [`RegionFlow`](regionir_ir::interfaces::RegionFlow), of any dialect, in new
//! [slots](crate::slots).
//!
//! ```
//! # use regionir::prelude::*;
//! use regionir::transforms::lift::{self, Allocate, Load, Store};
//!
//! /// Makes a variable that holds `initial`.
//! #[op("my.var", implements(Allocate))]
//! pub struct VarOp { initial: Operand, address: OpResult }
//!
//! impl Allocate for VarOp {
//!     fn variable(&self, ir: &Ir) -> Value { self.address(ir) }
//!     fn value_type(&self, ir: &Ir) -> Type { self.initial(ir).ty(ir) }
//!     fn initial_value(&self, b: &mut OpBuilder<'_>) -> Value { self.initial(b) }
//! }
//!
//! /// Reads a variable.
//! #[op("my.get", implements(Load))]
//! pub struct GetOp { address: Operand, value: OpResult }
//!
//! impl Load for GetOp {
//!     fn variable(&self, ir: &Ir) -> Value { self.address(ir) }
//! }
//!
//! /// Writes a variable.
//! #[op("my.set", implements(Store))]
//! pub struct SetOp { address: Operand, value: Operand }
//!
//! impl Store for SetOp {
//!     fn variable(&self, ir: &Ir) -> Value { self.address(ir) }
//!     fn stored(&self, ir: &Ir) -> Value { self.value(ir) }
//! }
//!
//! /// Runs its region, or does not.
//! #[op("my.maybe", implements(RegionFlow))]
//! pub struct MaybeOp { inputs: Vec<Operand>, results: Vec<OpResult>, body: Region }
//!
//! impl RegionFlow for MaybeOp {
//!     fn edges(&self, ir: &Ir) -> Vec<Edge> {
//!         vec![Edge::skip(), Edge::enter(self.body(ir)), Edge::exit(self.body(ir))]
//!     }
//! }
//!
//! /// Ends a region.
//! #[op("my.yield", pure, terminator)]
//! pub struct YieldOp { values: Vec<Operand> }
//!
//! # fn main() -> Result<(), Diagnostic> {
//! let mine = Dialect::new("my").op::<VarOp>().op::<GetOp>().op::<SetOp>();
//! let mut ir = Ir::new(&Context::new(mine.op::<MaybeOp>().op::<YieldOp>()));
//! let module = ir.parse(
//!     r#""my.maybe"() ({
//!          %a, %b = "t.inputs"() : () -> (i32, i32)
//!          %x = "my.var"(%a) : (i32) -> index
//!          "my.maybe"() ({
//!            "my.set"(%x, %b) : (index, i32) -> ()
//!            "my.yield"() : () -> ()
//!          }) : () -> ()
//!          %y = "my.get"(%x) : (index) -> i32
//!          "t.print"(%y) : (i32) -> ()
//!          "my.yield"() : () -> ()
//!        }) : () -> ()"#,
//! )?;
//! assert!(lift::variables(&mut ir, module));
//! let print = module.walk(&ir).find(|op| op.name(&ir) == "t.print").unwrap();
//! assert!(print.operand_at(&ir, 0).defined_by::<MaybeOp>(&ir).is_some());
//! # Ok(())
//! # }
//! ```
//!
//! A variable that outlives the code at hand must still be loaded and stored somewhere. For those,
//! [`out_of`], [`arguments`] and [`forward`] are the mechanisms, and the caller says what may
//! alias.

// The algorithm, in the order in which it runs:
//
// - `bulk` expands the ops that fill or copy a variable into loads and stores;
// - `uses` finds the accesses of a variable;
// - `flow_graph` joins blocks and regions into one graph, and `dominance` analyzes it;
// - `reaching` finds, for one variable, the store or the phi that each load sees;
// - `ssa` drops the phis that are dead or get one value, and `phis` adds the others to the IR.
//
// `local` drives those steps for `variables`, and `regions` for `out_of`.

mod action;
mod adjacency;
mod arguments;
mod bulk;
mod carry;
mod dominance;
mod flow_graph;
mod forward;
mod interfaces;
mod local;
mod phis;
mod reaching;
mod regions;
mod shared_sets;
mod ssa;
mod uses;

use regionir_ir::interfaces::Function;

pub(crate) use self::action::{
    accessed_variable, announce_erasure, cast_source, is_simple, marked_variable, typed_access,
    uses_once,
};
pub use self::arguments::arguments;
pub use self::forward::forward;
pub use self::interfaces::{AddressCast, Allocate, BulkAccess, Free, Load, Marker, Store};
pub use self::local::variables;
pub use self::regions::{Variable, out_of};
use crate::pass_manager::{self, Pass};

/// The pass `lift-variables`: [`variables`] on the op that it is given.
pub fn pass() -> impl Pass + Clone {
    pass_named("lift-variables")
}

/// The same pass under MLIR's name, `mem2reg`.
pub fn mem2reg_pass() -> impl Pass + Clone {
    pass_named("mem2reg")
}

fn pass_named(name: &'static str) -> impl Pass + Clone {
    let summary = "Turn the loads and stores of local variables into SSA values";
    pass_manager::from_fn(name, summary, |ir, op, cx| {
        if op.interface::<dyn Function>(ir).is_some() {
            local::variables_with(ir, op, cx.outer_symbols());
        } else {
            variables(ir, op);
        }
        Ok(())
    })
    .local()
}
