//! Folding ops, and sharing the constants that folds make.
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

use std::hash::BuildHasher;

use hashbrown::DefaultHashBuilder;
use regionir_ir::__private::sort_by_key;
use regionir_ir::interfaces::{Fold, Folded};
use regionir_ir::{
    Attr, AttrKind, HandleMap, InsertionPoint, Ir, Loc, Op, OpName, OperationState, Region,
    RewriteRule, RuleKind, Traits, Type, Value,
};
use smallvec::SmallVec;

use crate::interface_rules::{InterfaceRule, rule_of};

impl InterfaceRule for dyn Fold {
    const KIND: RuleKind = RuleKind::Fold;
    const NAME: &'static str = "Fold";
}

/// An op whose regions run elsewhere, such as on a device, though they may use values from outside.
/// A [`Folder`] keeps their constants within them, and nothing is sunk into them.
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

/// Which constants a [`Folder`] considers equal, and so merges.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Sharing {
    /// Ops with the same name, type, properties and attributes.
    #[default]
    Identical,
    /// Ops with the same name, type and value. The first keeps its other attributes.
    SameValue,
}

/// The region that a constant is shared in, and a hash of the constant.
type Key = (Region, u64);

/// Folds the ops within one op, and keeps one copy of each constant.
///
/// A shared constant goes to the start of its *insertion region*: the nearest enclosing region
/// whose op is the root, might be isolated from above, or [keeps constants](KeepsConstants).
///
/// A step takes time linear in the op's operands and the uses of its results. Merging a constant
/// takes O(nesting depth). The IR may be edited between steps, but call
/// [`forget_nesting`](Self::forget_nesting) after moving a region to another insertion region.
#[doc(alias = "OperationFolder")]
#[derive(Debug)]
pub struct Folder {
    root: Op,
    sharing: Sharing,
    /// The insertion region of each region that has been asked for.
    insertion_regions: HandleMap<Region, Region>,
    /// The shared constants. An entry may be out of date, so each hit is checked.
    constants: HandleMap<Key, Op>,
    hasher: DefaultHashBuilder,
}

/// What takes the place of a folded result.
enum Replacement {
    Existing(Value),
    NewConstant(Box<OperationState>),
}

impl Folder {
    /// A folder that moves nothing out of `root`.
    pub fn new(root: impl Into<Op>) -> Self {
        Self {
            root: root.into(),
            sharing: Sharing::default(),
            insertion_regions: HandleMap::new(),
            constants: HandleMap::new(),
            hasher: DefaultHashBuilder::default(),
        }
    }

    /// Sets which constants are merged.
    #[must_use]
    pub fn with_sharing(self, sharing: Sharing) -> Self {
        Self { sharing, ..self }
    }

    /// Replaces the results of `op` with what it folds to, and erases `op` unless it has effects.
    /// Returns whether anything changed.
    ///
    /// A constant is shared instead of folded. A commutative op first has its constant operands
    /// moved last.
    #[doc(alias = "tryToFold")]
    pub fn fold(&mut self, ir: &mut Ir, op: impl Into<Op>) -> bool {
        let op = op.into();
        let revision = ir.revision();
        if is_constant(ir, op) {
            self.share(ir, op);
            return ir.revision() != revision;
        }
        let is_commutative = op.has(ir, Traits::COMMUTATIVE);
        let foldable = op.interface::<dyn Fold>(ir);
        if !is_commutative && foldable.is_none() {
            return false;
        }

        let mut constants = constant_operands(ir, op);
        if is_commutative && !constants.is_sorted_by_key(Option::is_some) && may_reorder(ir, op) {
            let rule = |_: &Ir| Some(RewriteRule::new(RuleKind::Pattern, "commutative"));
            ir.apply_rule(op, rule, |ir| move_constants_last(ir, op));
            sort_by_key(&mut constants, Option::is_some);
        }
        if let Some(foldable) = foldable {
            let rule = |ir: &Ir| rule_of::<dyn Fold>(ir, op.op_name(ir));
            ir.apply_rule(op, rule, |ir| {
                if let Some(folded) = foldable.fold(ir, &constants)
                    && let Some(replacements) = replacements(ir, op, folded)
                {
                    self.replace_results(ir, op, replacements);
                }
            });
        }
        ir.revision() != revision
    }

    /// A shared constant that is available at `user`, if the dialect of `user` or of one of its
    /// constant operands can make one.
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
        // A stale insertion point must panic before anything is made.
        point.resolve(ir);
        let op = ir.create_op(state);
        ir.move_op(op, point);
        self.share(ir, op).result_at(ir, 0)
    }

    /// Moves the constant `op` to the start of its insertion region, or replaces it with an equal
    /// constant there. Returns the constant that is left. Any other op is left as it is.
    #[doc(alias = "insertKnownConstant")]
    pub fn share(&mut self, ir: &mut Ir, op: impl Into<Op>) -> Op {
        let op = op.into();
        if !is_constant(ir, op) {
            return op;
        }
        let Some(parent) = op.parent_region(ir) else { return op };
        let region = self.insertion_region(ir, parent);
        let Some(entry) = region.entry(ir) else { return op };
        let key = self.key(ir, region, op);

        let shared = self.constants.get(key).copied().filter(|&shared| {
            ir.contains(shared)
                && shared.parent_block(ir) == Some(entry)
                && (shared == op || self.are_equal(ir, shared, op))
        });
        let Some(shared) = shared else {
            let follows_shared = op.prev_op(ir).is_none_or(|prev| self.is_shared(ir, region, prev));
            if op.parent_block(ir) != Some(entry) || !follows_shared {
                ir.move_op(op, InsertionPoint::Start(entry));
            }
            self.constants.insert(key, op);
            return op;
        };

        if shared != op {
            // A pattern may have put `op` and its users at the very start, before `shared`.
            let position = op.ancestor_in(ir, region).expect("the region encloses the op");
            if position.parent_block(ir) == Some(entry) && position.is_before(ir, shared) {
                ir.move_op(shared, InsertionPoint::Start(entry));
            }
            ir.replace_op(op, shared);
        }
        shared
    }

    /// Forgets the insertion region of each region.
    pub fn forget_nesting(&mut self) {
        self.insertion_regions = HandleMap::new();
    }

    fn is_shared(&self, ir: &Ir, region: Region, op: Op) -> bool {
        is_constant(ir, op) && self.constants.get(self.key(ir, region, op)) == Some(&op)
    }

    fn are_equal(&self, ir: &Ir, first: Op, second: Op) -> bool {
        match self.value_key(ir, first) {
            Some(key) => self.value_key(ir, second) == Some(key),
            None => first.is_equivalent(ir, ir, second),
        }
    }

    /// What identifies `constant` if it is shared by its value alone.
    fn value_key(&self, ir: &Ir, constant: Op) -> Option<(OpName, Attr, Type)> {
        if self.sharing != Sharing::SameValue {
            return None;
        }
        let ty = constant.result_at(ir, 0).ty(ir);
        Some((constant.op_name(ir), constant.constant_value(ir)?, ty))
    }

    fn key(&self, ir: &Ir, region: Region, constant: Op) -> Key {
        let hash = match self.value_key(ir, constant) {
            Some(key) => self.hasher.hash_one(key),
            None => self.hasher.hash_one((
                constant.op_name(ir),
                constant.properties(ir),
                constant.discardable_attrs(ir),
                constant.result_at(ir, 0).ty(ir),
            )),
        };
        (region, hash)
    }

    fn insertion_region(&mut self, ir: &Ir, mut region: Region) -> Region {
        let mut path = SmallVec::<[Region; 8]>::new();
        while let Some(outer) = self.region_to_hoist_to(ir, region) {
            if let Some(&known) = self.insertion_regions.get(region) {
                region = known;
                break;
            }
            path.push(region);
            region = outer;
        }
        self.insertion_regions.extend(path.into_iter().map(|inner| (inner, region)));
        region
    }

    /// The region that encloses `region`, unless constants must stay in `region`.
    fn region_to_hoist_to(&self, ir: &Ir, region: Region) -> Option<Region> {
        let parent = region.parent_op(ir)?;
        let keeps_constants = parent == self.root
            || parent.might_have(ir, Traits::ISOLATED)
            || parent.interface::<dyn KeepsConstants>(ir).is_some();
        if keeps_constants { None } else { parent.parent_region(ir) }
    }

    fn replace_results(&mut self, ir: &mut Ir, op: Op, replacements: SmallVec<[Replacement; 2]>) {
        for (index, replacement) in replacements.into_iter().enumerate() {
            let result = op.result_at(ir, index);
            if !result.is_used(ir) {
                continue;
            }
            let value = match replacement {
                Replacement::Existing(value) => value,
                Replacement::NewConstant(state) => {
                    self.create(ir, InsertionPoint::Before(op), &state)
                }
            };
            ir.replace_all_uses(result, value);
        }
        if op.is_dead(ir) {
            ir.erase_op(op);
        }
    }
}

/// A replacement for each result of `op`, or `None` if some result has no valid replacement.
fn replacements(ir: &Ir, op: Op, folded: Vec<Folded>) -> Option<SmallVec<[Replacement; 2]>> {
    if op.parent_block(ir).is_none() || folded.len() != op.results(ir).len() {
        return None;
    }
    let replacement = |(folded, result): (Folded, Value)| match folded {
        Folded::Value(value) => {
            let is_usable = value.ty(ir) == result.ty(ir) && value.defining_op(ir) != Some(op);
            is_usable.then_some(Replacement::Existing(value))
        }
        Folded::Constant(value) => {
            let state = describe_constant(ir, op, value, result.ty(ir))?;
            Some(Replacement::NewConstant(Box::new(state)))
        }
    };
    folded.into_iter().zip(op.results(ir)).map(replacement).collect()
}

/// Whether `op` is a constant that can be shared: it has one result and no operands.
#[inline]
pub(crate) fn is_constant(ir: &Ir, op: Op) -> bool {
    op.has(ir, Traits::CONSTANT) && op.operands(ir).is_empty() && op.results(ir).len() == 1
}

/// A constant op for `value`, from the first dialect that can make one.
///
/// The dialect that declares the attribute is asked before those of the `candidates`, which might
/// not expect an attribute of another dialect, such as poison.
pub(crate) fn materialize(
    ir: &Ir,
    loc: Loc,
    value: Attr,
    ty: Type,
    candidates: impl IntoIterator<Item = OpName>,
) -> Option<OperationState> {
    let declaring = match value.kind(ir) {
        AttrKind::Dialect(parameters) => Some(parameters.dialect(ir)),
        _ => None,
    };
    let others = candidates.into_iter().filter_map(|name| name.dialect(ir));
    let mut dialects = declaring.into_iter().chain(others);
    dialects.find_map(|dialect| dialect.make_constant(ir, loc, value, ty))
}

/// A constant op for `value`, from the dialect of `user` or else of one of its constant operands.
fn describe_constant(ir: &Ir, user: Op, value: Attr, ty: Type) -> Option<OperationState> {
    let sources = user
        .operands(ir)
        .filter_map(|operand| operand.defining_op(ir))
        .filter(|&op| is_constant(ir, op));
    let candidates = [user].into_iter().chain(sources).map(|op| op.op_name(ir));
    materialize(ir, user.loc(ir), value, ty, candidates)
}

/// Whether the op's type rules hold for its operands in any order.
fn may_reorder(ir: &Ir, op: Op) -> bool {
    let first = op.operand_types(ir).next();
    op.operand_types(ir).all(|ty| Some(ty) == first)
        || op.schema(ir).is_none_or(|schema| schema.type_rules.is_empty())
}

fn move_constants_last(ir: &mut Ir, op: Op) {
    let mut operands: SmallVec<[Value; 4]> = op.operands(ir).collect();
    sort_by_key(&mut operands, |value| value.constant(ir).is_some());
    // One at a time, so that the sizes of its operand groups stay.
    for (index, value) in operands.into_iter().enumerate() {
        ir.set_operand(op, index, value);
    }
}

/// For each operand of `op`, its value if it is a constant.
#[inline]
pub(crate) fn constant_operands(ir: &Ir, op: Op) -> SmallVec<[Option<Attr>; 8]> {
    op.operands(ir).map(|operand| operand.constant(ir)).collect()
}
