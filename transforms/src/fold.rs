//! Folding ops, and sharing the constants that come of it.
//!
//! ```
//! use regionir::dialects::{self, arith};
//! use regionir::prelude::*;
//! use regionir::transforms::fold;
//!
//! let mut ir = Ir::new(&Context::new(dialects::standard()));
//! let module = ir.parse(
//!     "func.func @f() -> i32 {
//!        %two = arith.constant 2 : i32
//!        %square = arith.muli %two, %two : i32
//!        return %square : i32
//!      }",
//! )?;
//! let square = module.walk_of::<arith::MulIOp>(&ir).next().unwrap();
//! assert!(fold::Folder::new(module).fold(&mut ir, square));
//! assert!(module.display(&ir).to_string().contains("return %c4_i32"));
//! # Ok::<(), Diagnostic>(())
//! ```

use std::hash::{BuildHasher, Hash, Hasher};

use hashbrown::{DefaultHashBuilder, HashMap};
use regionir_ir::interfaces::{Fold, Folded};
use regionir_ir::{Attr, InsertionPoint, Ir, Op, OperationState, Region, Traits, Type, Value};
use smallvec::SmallVec;

/// An op whose regions are a place of their own, such as a device, though they may use values from
/// outside. A [`Folder`] keeps their constants within them, and nothing is sunk into them.
///
/// ```
/// use regionir::dialects::{self, arith};
/// use regionir::prelude::*;
/// use regionir::transforms::canonicalize;
/// use regionir::transforms::fold::KeepsConstants;
///
/// /// Runs its region on another device.
/// #[op("toy.launch", no_terminator, implements(KeepsConstants), format = "$body attr-dict")]
/// pub struct LaunchOp { #[blocks(1)] body: Region }
///
/// impl KeepsConstants for LaunchOp {}
///
/// let toy = Dialect::new("toy").op::<LaunchOp>();
/// let mut ir = Ir::new(&Context::new(dialects::standard().with(toy)));
/// let module = ir.parse(r#"toy.launch { %x = arith.constant true  "t.use"(%x) : (i1) -> () }"#)?;
/// canonicalize::run(&mut ir, module);
/// let constant = module.walk_of::<arith::ConstantOp>(&ir).next().unwrap();
/// assert!(constant.parent_of::<LaunchOp>(&ir).is_some());
/// # Ok::<(), Diagnostic>(())
/// ```
#[doc(alias = "shouldMaterializeInto")]
pub trait KeepsConstants {}

/// How far up a use is followed to see that a shared constant already comes before it.
const NEAR: usize = 8;

/// A home, and a hash of a constant there.
type Key = (Region, u64);

/// Folds the ops within one op, and keeps one copy of each constant.
///
/// A constant's *home* is the start of the nearest region round it whose op is the root, may be
/// isolated from above, or [keeps constants](KeepsConstants). Each step costs O(1) amortized, plus
/// the op's operands and the uses of its results. The IR may be edited between steps, but after
/// moving a region from one home to another, call [`forget_homes`](Self::forget_homes).
#[doc(alias = "OperationFolder")]
#[derive(Debug)]
pub struct Folder {
    root: Op,
    homes: HashMap<Region, Region>,
    /// By home and hash. An entry may be out of date, so each hit is checked.
    constants: HashMap<Key, Op>,
    hasher: DefaultHashBuilder,
}

impl Folder {
    /// One that moves nothing out of `root`.
    pub fn new(root: impl Into<Op>) -> Self {
        let (homes, constants, hasher) = Default::default();
        Self { root: root.into(), homes, constants, hasher }
    }

    /// Replaces the results of `op` with what it folds to, and erases it unless it has effects. If
    /// `op` is a constant, shares it; if it is commutative, first moves its constant operands last.
    /// Returns whether anything changed.
    #[doc(alias = "tryToFold")]
    pub fn fold(&mut self, ir: &mut Ir, op: impl Into<Op>) -> bool {
        let op = op.into();
        let revision = ir.revision();
        if is_constant(ir, op) {
            self.share(ir, op);
        } else {
            let is_commutative = op.has(ir, Traits::COMMUTATIVE);
            let foldable = op.interface::<dyn Fold>(ir);
            if !is_commutative && foldable.is_none() {
                return false;
            }
            let mut known = constant_operands(ir, op);
            if is_commutative && !known.is_sorted_by_key(Option::is_some) && may_reorder(ir, op) {
                move_constants_last(ir, op);
                known.sort_by_key(Option::is_some);
            }
            if let Some(folded) = foldable.and_then(|it| it.fold(ir, &known)) {
                self.replace_results(ir, op, folded);
            }
        }
        ir.revision() != revision
    }

    /// A shared constant that is available at `user`, if its dialect or that of one of its constant
    /// operands can make one.
    ///
    /// # Panics
    ///
    /// If `user` is in no block.
    #[doc(alias = "getOrCreateConstant")]
    #[track_caller]
    pub fn constant(
        &mut self,
        ir: &mut Ir,
        user: impl Into<Op>,
        value: Attr,
        ty: Type,
    ) -> Option<Value> {
        let user = user.into();
        let state = describe_constant(ir, user, value, ty)?;
        Some(self.create(ir, InsertionPoint::Before(user), &state))
    }

    /// The result of the constant that `state` describes, shared, and available at `point`.
    #[doc(alias = "createOrFold")]
    #[track_caller]
    pub fn create(&mut self, ir: &mut Ir, point: InsertionPoint, state: &OperationState) -> Value {
        point.resolve(ir);
        let op = ir.create_op(state);
        ir.move_op(op, point);
        self.share(ir, op).result_at(ir, 0)
    }

    /// Moves the constant `op` to its home, or replaces it with an equal one there. Returns the one
    /// that is left. Any other op is left as it is.
    #[doc(alias = "insertKnownConstant")]
    pub fn share(&mut self, ir: &mut Ir, op: impl Into<Op>) -> Op {
        let op = op.into();
        let Some(region) = op.parent_region(ir).filter(|_| is_constant(ir, op)) else { return op };
        let home = self.home(ir, region);
        let Some(entry) = home.entry(ir) else { return op };
        let key = self.key(ir, home, op);
        let is_twin = |&twin: &Op| {
            ir.contains(twin)
                && twin.parent_block(ir) == Some(entry)
                && (twin == op || twin.is_equivalent(ir, ir, op))
        };
        match self.constants.get(&key).copied().filter(is_twin) {
            Some(twin) if twin == op => op,
            Some(twin) => {
                let is_home = |op: &Op| op.parent_region(ir) == Some(home);
                let beside = [op].into_iter().chain(op.ancestors(ir)).take(NEAR).find(is_home);
                if !beside
                    .is_some_and(|op| op.parent_block(ir) != Some(entry) || twin.is_before(ir, op))
                {
                    ir.move_op(twin, InsertionPoint::Start(entry));
                }
                ir.replace_op(op, twin);
                twin
            }
            None => {
                let is_shared = |op| {
                    is_constant(ir, op) && self.constants.get(&self.key(ir, home, op)) == Some(&op)
                };
                if op.parent_block(ir) != Some(entry) || !op.prev_op(ir).is_none_or(is_shared) {
                    ir.move_op(op, InsertionPoint::Start(entry));
                }
                self.constants.insert(key, op);
                op
            }
        }
    }

    /// Forgets which home each region has.
    pub fn forget_homes(&mut self) {
        self.homes = HashMap::new();
    }

    fn key(&self, ir: &Ir, home: Region, op: Op) -> Key {
        let mut state = self.hasher.build_hasher();
        (op.op_name(ir), op.properties(ir), op.result_at(ir, 0).ty(ir)).hash(&mut state);
        op.discardable_attrs(ir).iter().for_each(|attr| attr.hash(&mut state));
        (home, state.finish())
    }

    fn home(&mut self, ir: &Ir, mut region: Region) -> Region {
        let is_boundary = |op: Op| {
            op == self.root
                || op.might_have(ir, Traits::ISOLATED)
                || op.interface::<dyn KeepsConstants>(ir).is_some()
        };
        let mut path = SmallVec::<[Region; 8]>::new();
        while let Some(outer) =
            region.parent_op(ir).filter(|&op| !is_boundary(op)).and_then(|op| op.parent_region(ir))
        {
            if let Some(&home) = self.homes.get(&region) {
                region = home;
                break;
            }
            path.push(std::mem::replace(&mut region, outer));
        }
        self.homes.extend(path.into_iter().map(|inner| (inner, region)));
        region
    }

    fn replace_results(&mut self, ir: &mut Ir, op: Op, folded: Vec<Folded>) -> Option<()> {
        enum Plan {
            Use(Value),
            Make(Box<OperationState>),
        }
        op.parent_block(ir).filter(|_| folded.len() == op.results(ir).len())?;
        // Nothing changes until every result is sure of a replacement.
        let plan = |(folded, result): (Folded, Value)| match folded {
            Folded::Value(value) => (value.ty(ir) == result.ty(ir)
                && value.defining_op(ir) != Some(op))
            .then_some(Plan::Use(value)),
            Folded::Constant(value) => {
                describe_constant(ir, op, value, result.ty(ir)).map(Box::new).map(Plan::Make)
            }
        };
        let plans: SmallVec<[Plan; 2]> =
            folded.into_iter().zip(op.results(ir)).map(plan).collect::<Option<_>>()?;
        for (index, plan) in plans.into_iter().enumerate() {
            let result = op.result_at(ir, index);
            if result.is_used(ir) {
                let value = match plan {
                    Plan::Use(value) => value,
                    Plan::Make(state) => self.create(ir, InsertionPoint::Before(op), &state),
                };
                ir.replace_all_uses(result, value);
            }
        }
        op.is_dead(ir).then(|| ir.erase_op(op))
    }
}

#[inline]
pub(crate) fn is_constant(ir: &Ir, op: Op) -> bool {
    op.has(ir, Traits::CONSTANT) && op.operands(ir).is_empty() && op.results(ir).len() == 1
}

fn describe_constant(ir: &Ir, user: Op, value: Attr, ty: Type) -> Option<OperationState> {
    let sources = user
        .operands(ir)
        .filter_map(|operand| operand.defining_op(ir))
        .filter(|&op| is_constant(ir, op));
    let mut dialects =
        [user].into_iter().chain(sources).filter_map(|op| op.op_name(ir).dialect(ir));
    dialects.find_map(|dialect| dialect.make_constant(ir, user.loc(ir), value, ty))
}

/// Whether the op's type rules hold for its operands in any order.
fn may_reorder(ir: &Ir, op: Op) -> bool {
    let first = op.operand_types(ir).next();
    op.operand_types(ir).all(|ty| Some(ty) == first)
        || op.schema(ir).is_none_or(|schema| schema.type_rules.is_empty())
}

fn move_constants_last(ir: &mut Ir, op: Op) {
    let mut operands: SmallVec<[Value; 4]> = op.operands(ir).collect();
    operands.sort_by_key(|value| value.constant(ir).is_some());
    // One at a time, so that the sizes of its operand groups stay.
    for (index, value) in operands.into_iter().enumerate() {
        ir.set_operand(op, index, value);
    }
}

/// The constant that each operand of `op` is, if any.
#[inline]
pub(crate) fn constant_operands(ir: &Ir, op: Op) -> SmallVec<[Option<Attr>; 8]> {
    let mut known = SmallVec::new();
    op.operands(ir).for_each(|operand| known.push(operand.constant(ir)));
    known
}

/// Whether folding `op` would give the uses of a result to a value that is already there.
pub(crate) fn folds_to_value(ir: &Ir, op: Op) -> bool {
    let folded =
        op.interface::<dyn Fold>(ir).and_then(|it| it.fold(ir, &constant_operands(ir, op)));
    folded.into_iter().flatten().any(|it| matches!(it, Folded::Value(_)))
}
