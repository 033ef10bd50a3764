//! Turning the loads and stores of variables into SSA values, through regions.
//!
//! A dialect says which of its ops [`Allocate`], [`Load`], [`Store`] and [`Free`] a variable.
//! [`variables`] then removes each variable that is used in no other way. Values go through every
//! op with [`RegionFlow`](regionir_ir::interfaces::RegionFlow), of any dialect, in new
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
//! [`out_of`], [`arguments`] and [`forward`] are the mechanisms, and the caller says what may alias.

mod arguments;
mod carry;
mod forward;
mod local;
mod regions;

use regionir_builder::OpBuilder;
use regionir_ir::{Ir, Op, Traits, Type, Value};

pub use self::arguments::arguments;
pub use self::forward::forward;
pub use self::local::variables;
pub use self::regions::{Variable, out_of};
use crate::pass_manager::{self, Pass};

/// An op that does nothing but make a new variable each time it runs.
///
/// [`lift`](crate::lift) has an example.
#[doc(alias = "PromotableAllocationOpInterface")]
pub trait Allocate {
    /// The result that stands for the variable.
    fn variable(&self, ir: &Ir) -> Value;

    /// The type of what the variable holds.
    fn value_type(&self, ir: &Ir) -> Type;

    /// What the variable holds before the first store: an operand, or a zero or an undefined value
    /// made with `b`, which stands before the op. Ops that turn out to be dead are erased again.
    #[doc(alias = "getDefaultValue")]
    fn initial_value(&self, b: &mut OpBuilder<'_>) -> Value;
}

/// An op that does nothing but give all that a variable holds, as its one result.
///
/// [`lift`](crate::lift) has an example.
#[doc(alias = "PromotableMemOpInterface")]
pub trait Load {
    /// The operand that stands for the variable.
    fn variable(&self, ir: &Ir) -> Value;
}

/// An op without results that does nothing but replace all that a variable holds.
///
/// [`lift`](crate::lift) has an example.
#[doc(alias = "PromotableMemOpInterface")]
pub trait Store {
    /// The operand that stands for the variable.
    fn variable(&self, ir: &Ir) -> Value;

    /// The operand that the variable holds afterwards.
    #[doc(alias = "getStored")]
    fn stored(&self, ir: &Ir) -> Value;
}

/// An op without results that does nothing but end the life of a variable.
///
/// ```
/// use regionir::prelude::*;
/// use regionir::transforms::lift::Free;
///
/// /// Releases a variable. It goes away with the variable, when that is lifted.
/// #[op("my.drop", implements(Free))]
/// pub struct DropOp { address: Operand }
///
/// impl Free for DropOp {
///     fn variable(&self, ir: &Ir) -> Value { self.address(ir) }
/// }
/// ```
pub trait Free {
    /// The operand that stands for the variable.
    fn variable(&self, ir: &Ir) -> Value;
}

/// The pass `lift-variables`: [`variables`] on the op that it is given.
#[doc(alias = "mem2reg")]
pub fn pass() -> impl Pass + Clone {
    let summary = "Turn the loads and stores of local variables into SSA values";
    pass_manager::from_fn("lift-variables", summary, |ir, op, _| {
        variables(ir, op);
        Ok(())
    })
}

/// What an op does to a variable.
#[derive(Clone, Copy)]
enum Action {
    /// It gives this result.
    Load(Value),
    /// It stores this operand.
    Store(Value),
    Free,
}

/// The variable that `op` loads, stores to or frees.
pub(crate) fn accessed_variable(ir: &Ir, op: Op) -> Option<Value> {
    Action::of(ir, op).map(|(variable, _)| variable)
}

impl Action {
    /// The variable on which `op` acts, and how.
    fn of(ir: &Ir, op: Op) -> Option<(Value, Self)> {
        if op.regions(ir).len() > 0 || op.has(ir, Traits::TERMINATOR) {
            return None;
        }
        match op.results(ir).len() {
            0 => match op.interface::<dyn Store>(ir) {
                Some(store) => Some((store.variable(ir), Self::Store(store.stored(ir)))),
                None => Some((op.interface::<dyn Free>(ir)?.variable(ir), Self::Free)),
            },
            1 => {
                let variable = op.interface::<dyn Load>(ir)?.variable(ir);
                Some((variable, Self::Load(op.result_at(ir, 0))))
            }
            _ => None,
        }
    }

    /// Erases `op`, whose action this is, given what its variable holds.
    fn apply(self, ir: &mut Ir, op: Op, held: &mut Value) {
        match self {
            Self::Load(result) => ir.replace_all_uses(result, *held),
            Self::Store(value) => *held = value,
            Self::Free => {}
        }
        ir.erase_op(op);
    }
}
