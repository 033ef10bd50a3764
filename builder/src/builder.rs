//! `OpBuilder`, which creates ops at an insertion point.

use std::fmt;
use std::ops::{Deref, DerefMut};
use std::panic::Location;

use regionir_ir::{
    AnyOp, Block, BlockPosition, BuildArgs, Commit, DeclaredOp, InsertionPoint, Ir, Loc, Mapping,
    Op, OperationState, Region, Replacement, Result, Type, Value,
};
use smallvec::SmallVec;

/// An `&mut Ir` and an insertion point, where new ops go in order. It derefs to the [`Ir`].
///
/// The point is held as the op that follows it, its *anchor*, or as the end of a block. The
/// builder's own [`erase_op`](Self::erase_op), [`replace_op`](Self::replace_op) and
/// [`take_body`](Self::take_body) keep it valid. If any other edit erases or detaches the anchor,
/// the next insertion panics. Without an insertion point, new ops are left detached.
///
/// ```
/// # use regionir::OpBuilder;
/// # use regionir::{Context, Dialects, Ir, ModuleOp};
/// let mut ir = Ir::new(&Context::new(Dialects::new()));
/// let mut b = OpBuilder::new(&mut ir);
/// let outer = b.create::<ModuleOp>(b.here(), ());
/// b.set_insertion_point_to_end(outer.body(&b));
/// let inner = b.create::<ModuleOp>(b.here(), ());
/// assert_eq!(inner.parent_of::<ModuleOp>(&ir), Some(outer));
/// ```
#[doc(alias = "IRRewriter", alias = "PatternRewriter")]
pub struct OpBuilder<'ir> {
    ir: &'ir mut Ir,
    /// Always `Before` or `End`, so that inserting does not move it.
    point: Option<InsertionPoint>,
    /// The points that unfinished calls of `build_block` will go back to.
    suspended: Vec<Option<InsertionPoint>>,
}

/// # Choosing the insertion point
///
/// A point beside an op needs that op to be in a block, and panics otherwise.
impl<'ir> OpBuilder<'ir> {
    /// A builder that has no insertion point yet.
    #[inline]
    pub fn new(ir: &'ir mut Ir) -> Self {
        Self { ir, point: None, suspended: Vec::new() }
    }

    /// A builder at `point`.
    #[inline]
    #[track_caller]
    pub fn at(ir: &'ir mut Ir, point: InsertionPoint) -> Self {
        let mut builder = Self::new(ir);
        builder.set_insertion_point(point);
        builder
    }

    /// A builder just before `op`.
    #[inline]
    #[track_caller]
    pub fn before(ir: &'ir mut Ir, op: impl Into<Op>) -> Self {
        Self::at(ir, InsertionPoint::Before(op.into()))
    }

    /// A builder just after `op`.
    #[inline]
    #[track_caller]
    pub fn after(ir: &'ir mut Ir, op: impl Into<Op>) -> Self {
        Self::at(ir, InsertionPoint::After(op.into()))
    }

    /// A builder before the ops that `block` has now.
    #[doc(alias = "atBlockBegin")]
    #[inline]
    #[track_caller]
    pub fn at_start(ir: &'ir mut Ir, block: Block) -> Self {
        Self::at(ir, InsertionPoint::Start(block))
    }

    /// A builder at the end of `block`.
    #[doc(alias = "atBlockEnd")]
    #[inline]
    #[track_caller]
    pub fn at_end(ir: &'ir mut Ir, block: Block) -> Self {
        Self::at(ir, InsertionPoint::End(block))
    }

    /// Where the next op goes: before an op, or at the end of a block.
    #[doc(alias = "saveInsertionPoint")]
    #[inline]
    pub fn insertion_point(&self) -> Option<InsertionPoint> {
        self.point
    }

    /// Puts new ops at `point`.
    #[doc(alias = "restoreInsertionPoint")]
    #[inline]
    #[track_caller]
    pub fn set_insertion_point(&mut self, point: InsertionPoint) {
        self.point = Some(anchored(self.ir, point));
    }

    /// Puts new ops just before `op`.
    #[inline]
    #[track_caller]
    pub fn set_insertion_point_before(&mut self, op: impl Into<Op>) {
        self.set_insertion_point(InsertionPoint::Before(op.into()));
    }

    /// Puts new ops after `op`, and before the op that follows it now.
    #[inline]
    #[track_caller]
    pub fn set_insertion_point_after(&mut self, op: impl Into<Op>) {
        self.set_insertion_point(InsertionPoint::After(op.into()));
    }

    /// Puts new ops before those that `block` has now.
    #[inline]
    #[track_caller]
    pub fn set_insertion_point_to_start(&mut self, block: Block) {
        self.set_insertion_point(InsertionPoint::Start(block));
    }

    /// Puts new ops at the end of `block`.
    #[inline]
    #[track_caller]
    pub fn set_insertion_point_to_end(&mut self, block: Block) {
        self.set_insertion_point(InsertionPoint::End(block));
    }

    /// Leaves new ops detached.
    pub fn clear_insertion_point(&mut self) {
        self.point = None;
    }
}

/// # Making ops
///
/// All of these panic, before any change, if the insertion point is gone.
impl OpBuilder<'_> {
    /// Makes an `O` here. `args` are its result types, unless they are inferred, then its operands,
    /// required properties and successors as declared.
    ///
    /// # Panics
    ///
    /// If the result types cannot be inferred. [`try_create`](Self::try_create) returns an error
    /// instead.
    #[track_caller]
    pub fn create<O: DeclaredOp>(&mut self, loc: Loc, args: impl BuildArgs<O>) -> O {
        let state = OperationState::of::<O>(self.ir, loc, args);
        O::from_op_unchecked(self.create_op(&state))
    }

    /// Like [`create`](Self::create), for arguments that come from a user's program. It does not
    /// verify the op.
    ///
    /// # Errors
    ///
    /// If the result types cannot be inferred: an `#[infer]` function refuses its inputs, or an
    /// operand breaks a constraint that a type rule's function may rely on. The error is at `loc`,
    /// and nothing has changed.
    #[track_caller]
    pub fn try_create<O: DeclaredOp>(&mut self, loc: Loc, args: impl BuildArgs<O>) -> Result<O> {
        let state = OperationState::try_of::<O>(self.ir, loc, args)?;
        Ok(O::from_op_unchecked(self.create_op(&state)))
    }

    /// Makes any op here, declared or not.
    #[track_caller]
    pub fn create_op(&mut self, state: &OperationState) -> Op {
        self.check_point();
        let op = self.ir.create_op(state);
        self.place(op)
    }

    /// Moves `op` here, whether it is in a block or detached.
    #[track_caller]
    pub fn insert<O: AnyOp>(&mut self, op: O) -> O {
        self.check_point();
        self.place(op)
    }

    /// Inserts a deep copy of `op` here.
    #[doc(alias = "clone")]
    #[track_caller]
    pub fn clone_op<O: AnyOp>(&mut self, op: O) -> O {
        self.check_point();
        let copy = self.ir.clone_op(op);
        self.place(copy)
    }

    /// Like [`clone_op`](Self::clone_op), but the copy uses what `mapping` gives, and is added to it.
    #[track_caller]
    pub fn clone_op_with<O: AnyOp>(&mut self, op: O, mapping: &mut Mapping) -> O {
        self.check_point();
        let copy = self.ir.clone_op_with(op, mapping);
        self.place(copy)
    }

    #[track_caller]
    fn check_point(&self) {
        assert!(
            is_valid(self.ir, self.point),
            "the builder's insertion point is gone: \
             the op or block that it was at has been erased or detached"
        );
    }

    #[track_caller]
    fn place<O: AnyOp>(&mut self, op: O) -> O {
        if let Some(point) = self.point {
            self.ir.move_op(op, point);
        }
        op
    }
}

/// # Blocks and edits
impl OpBuilder<'_> {
    /// Appends to `region` a block with arguments of these types, and calls `fill` with the builder
    /// at its end and with the arguments. Then the builder goes back to where it was.
    #[doc(alias = "createBlock")]
    #[track_caller]
    pub fn build_block<R>(
        &mut self,
        region: Region,
        loc: Loc,
        argument_types: &[Type],
        fill: impl FnOnce(&mut Self, &[Value]) -> R,
    ) -> R {
        assert!(self.ir.contains(region), "this region was erased, or belongs to another `Ir`");
        let block = self.ir.create_block(loc, argument_types);
        self.ir.move_block(block, BlockPosition::End(region));
        let arguments: SmallVec<[Value; 8]> = block.arguments(self.ir).collect();
        self.suspended.push(self.point);
        self.point = Some(InsertionPoint::End(block));
        let result = fill(self, &arguments);
        self.point = self.suspended.pop().flatten();
        result
    }

    /// [`Ir::erase_op`]. If the builder was just before `op` or inside it, it is left where `op` was.
    #[track_caller]
    pub fn erase_op(&mut self, op: impl Into<Op>) {
        let op = op.into();
        let fallback = point_after(self.ir, op);
        let were_valid = self.valid_points();
        self.ir.erase_op(op);
        self.repair_points(&were_valid, fallback);
    }

    /// [`Ir::replace_op`]. If the builder was just before `op` or inside it, it is left where `op` was.
    #[track_caller]
    pub fn replace_op(&mut self, op: impl Into<Op>, with: impl Replacement) {
        let op = op.into();
        let fallback = point_after(self.ir, op);
        let were_valid = self.valid_points();
        self.ir.replace_op(op, with);
        self.repair_points(&were_valid, fallback);
    }

    /// [`Ir::take_body`]. If the builder was in `source`, it moves with the blocks. If it was in what
    /// `destination` held, it is left at the start of the new body or, if that is empty, without an
    /// insertion point.
    #[doc(alias = "takeBody")]
    #[track_caller]
    pub fn take_body(&mut self, destination: Region, source: Region) {
        let entry = source.entry(self.ir);
        let fallback = entry.map(|entry| anchored(self.ir, InsertionPoint::Start(entry)));
        let were_valid = self.valid_points();
        self.ir.take_body(destination, source);
        self.repair_points(&were_valid, fallback);
    }

    /// [`Ir::transaction`]. A rollback also puts the insertion point back.
    ///
    /// ```
    /// use regionir::dialects::{self, arith};
    /// use regionir::prelude::*;
    ///
    /// let mut ir = Ir::new(&Context::new(dialects::standard()));
    /// let module = ir.parse("%x = arith.constant 1 : i32")?;
    /// let constant = module.walk_of::<arith::ConstantOp>(&ir).next().unwrap();
    /// let mut b = OpBuilder::before(&mut ir, constant);
    /// b.transaction(|b| {
    ///     b.erase_op(constant);
    ///     false
    /// });
    /// assert_eq!(b.insertion_point(), Some(InsertionPoint::Before(*constant)));
    /// # Ok::<(), Diagnostic>(())
    /// ```
    pub fn transaction<R: Commit>(&mut self, edit: impl FnOnce(&mut OpBuilder<'_>) -> R) -> R {
        let Self { ir, point, suspended } = self;
        ir.transaction(|ir| {
            let mut inner = OpBuilder { ir, point: *point, suspended: suspended.clone() };
            let outcome = edit(&mut inner);
            if outcome.should_commit() {
                *point = inner.point;
                *suspended = inner.suspended;
            }
            outcome
        })
    }

    /// The location of the Rust line that calls this, so that an error in the op points at the code
    /// that made it.
    #[track_caller]
    pub fn here(&self) -> Loc {
        let caller = Location::caller();
        self.ir.file_loc(caller.file(), caller.line(), caller.column())
    }

    /// Whether each suspended insertion point, and then the current one, is valid.
    fn valid_points(&self) -> SmallVec<[bool; 8]> {
        let points = self.suspended.iter().chain([&self.point]);
        points.map(|&point| is_valid(self.ir, point)).collect()
    }

    /// Moves to `fallback` each insertion point that an edit has invalidated. One that was invalid
    /// before the edit stays so, and using it still panics.
    fn repair_points(&mut self, were_valid: &[bool], fallback: Option<InsertionPoint>) {
        let points = self.suspended.iter_mut().chain([&mut self.point]);
        for (point, &was_valid) in points.zip(were_valid) {
            if was_valid && !is_valid(self.ir, *point) {
                *point = fallback;
            }
        }
    }
}

/// The same position as `Before` an op or at the `End` of a block, which inserting does not move.
#[track_caller]
fn anchored(ir: &Ir, point: InsertionPoint) -> InsertionPoint {
    let (block, next) = point.resolve(ir);
    next.map_or(InsertionPoint::End(block), InsertionPoint::Before)
}

/// The position after `op`, unless `op` is detached.
#[track_caller]
fn point_after(ir: &Ir, op: Op) -> Option<InsertionPoint> {
    op.parent_block(ir).map(|_| anchored(ir, InsertionPoint::After(op)))
}

/// Whether the builder can insert at `point`. Having no insertion point is valid.
fn is_valid(ir: &Ir, point: Option<InsertionPoint>) -> bool {
    match point {
        Some(InsertionPoint::Before(op) | InsertionPoint::After(op)) => {
            ir.contains(op) && op.parent_block(ir).is_some()
        }
        Some(InsertionPoint::Start(block) | InsertionPoint::End(block)) => ir.contains(block),
        None => true,
    }
}

impl Deref for OpBuilder<'_> {
    type Target = Ir;

    #[inline]
    fn deref(&self) -> &Ir {
        self.ir
    }
}

impl DerefMut for OpBuilder<'_> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Ir {
        self.ir
    }
}

impl fmt::Debug for OpBuilder<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("OpBuilder").field("point", &self.point).finish_non_exhaustive()
    }
}
