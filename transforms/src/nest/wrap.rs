//! Putting ops into a new op.

use std::cmp::Ordering;

use regionir_ir::__private::sort_by;
use regionir_ir::{
    Block, BlockPosition, DeclaredOp, HandleSet, InsertionPoint, Ir, Loc, Op, OpName,
    OperationState, Result, Type, Value,
};

use super::placement::{ancestor_in, check_movable, escapes, is_among};

/// An op that will enclose other ops, and the terminator of its region.
///
/// The values that leave the region come before any operands of `exit`, and any results of `op`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Wrapper {
    /// The op, with one empty region. Add its attributes, operands and own results here.
    pub op: OperationState,
    /// The terminator.
    pub exit: OperationState,
}

impl Wrapper {
    /// A bare `O` whose region ends in an `Exit`.
    pub fn of<O: DeclaredOp, Exit: DeclaredOp>(ir: &Ir, loc: Loc) -> Self {
        Self::new(loc, ir.op_name_of::<O>(), ir.op_name_of::<Exit>())
    }

    /// Like [`of`](Self::of), but by name, so the ops can be unknown.
    pub fn named(ir: &Ir, loc: Loc, op: &str, exit: &str) -> Self {
        Self::new(loc, ir.op_name(op), ir.op_name(exit))
    }

    fn new(loc: Loc, op: OpName, exit: OpName) -> Self {
        let mut op = OperationState::new(op, loc);
        op.add_empty_regions(1);
        Self { op, exit: OperationState::new(exit, loc) }
    }

    /// Checks that `ops` are allowed in the wrapper.
    pub(super) fn check(&self, ir: &Ir, ops: impl IntoIterator<Item = Op>) -> Result<()> {
        ops.into_iter().try_for_each(|op| check_movable(ir, op, self.op.name().as_str(ir)))
    }

    /// Makes the op at `place`, moves `ops` into it, and has it return `values`. Their other users
    /// are not changed.
    fn build(
        &self,
        ir: &mut Ir,
        place: InsertionPoint,
        ops: impl IntoIterator<Item = Op>,
        values: &[Value],
    ) -> Op {
        let op = ir.create_op(&self.op);
        let block = ir.create_block(self.op.loc(), &[]);
        ir.move_op(op, place);
        ir.move_block(block, BlockPosition::End(op.region_at(ir, 0)));
        let exit = ir.create_op(&self.exit);
        if !values.is_empty() {
            let types: Vec<Type> = values.iter().map(|value| value.ty(ir)).collect();
            ir.insert_results(op, 0, &types);
            ir.insert_operands(exit, 0, values);
        }
        for inner in ops.into_iter().chain([exit]) {
            ir.move_op(inner, InsertionPoint::End(block));
        }
        op
    }
}

/// Moves `ops`, in the order given, into a new op at the position of the latest of them, and
/// returns the new op. It yields the results of `ops` that are used elsewhere, in order.
///
/// `ops` do not have to be adjacent. Intervening ops that depend on them move to just after the new
/// op, and keep their order. It takes O(uses of the moved ops × nesting depth).
///
/// # Errors
///
/// Fails if:
///
/// - one of `ops` depends on another through an op outside `ops`, which [`Groups`](super::Groups)
///   rules out;
/// - one of `ops` uses the result of a later one;
/// - one of `ops` is not allowed in the new op.
///
/// # Panics
///
/// If `ops` is empty, or if they are not all in one block.
#[track_caller]
pub fn wrap(ir: &mut Ir, ops: &[Op], wrapper: &Wrapper) -> Result<Op> {
    wrap_keeping(ir, ops, wrapper, |_| false)
}

/// Like [`wrap`], but the new op also passes on the unused results that `keep` accepts.
///
/// # Errors
///
/// In the same cases as [`wrap`].
#[track_caller]
pub fn wrap_keeping(
    ir: &mut Ir,
    ops: &[Op],
    wrapper: &Wrapper,
    keep: impl Fn(Value) -> bool,
) -> Result<Op> {
    let block = ops.first().and_then(|op| op.parent_block(ir));
    let block = block.expect("there are no ops to wrap, or they are in no block");
    let is_together = ops.iter().all(|op| op.parent_block(ir) == Some(block));
    assert!(is_together, "the ops to wrap are in different blocks");
    let ops: HandleSet<Op> = ops.iter().copied().collect();
    wrapper.check(ir, ops.iter())?;
    let mut last = ops[0];
    for op in ops.iter() {
        if last.is_before(ir, op) {
            last = op;
        }
    }
    let displaced = displaced_ops(ir, block, &ops, last)?;

    let results = ops.iter().flat_map(|op| op.results(ir));
    let values: Vec<Value> =
        results.filter(|&value| keep(value) || escapes(ir, value, &ops)).collect();
    let made = wrapper.build(ir, InsertionPoint::After(last), ops, &values);
    for (index, &value) in values.iter().enumerate() {
        ir.replace_uses_if(value, made.result_at(ir, index), |ir, operand| {
            ancestor_in(ir, operand.op, block) != Some(made)
        });
    }
    for op in displaced.into_iter().rev() {
        ir.move_op(op, InsertionPoint::After(made));
    }
    Ok(made)
}

/// The other ops of `block` that depend on `ops` and come before `last`, in order. They must move
/// after the wrapper. It is an error if `ops` cannot run together, in their given order.
fn displaced_ops(ir: &Ir, block: Block, ops: &HandleSet<Op>, last: Op) -> Result<Vec<Op>> {
    // A search along the uses. The set is its queue too, and starts with `ops`.
    let mut reached = ops.clone();
    let mut index = 0;
    while let Some(op) = reached.get(index) {
        let is_displaced = index >= ops.len();
        let users = op.results(ir).flat_map(|value| value.users(ir));
        for user in users.filter_map(|user| ancestor_in(ir, user, block)) {
            match ops.index_of(user) {
                Some(_) if is_displaced => {
                    return Err(op.error(ir, "both needs and is needed by the ops to wrap"));
                }
                Some(user_index) if user_index <= index => {
                    return Err(user.error(ir, "would be wrapped before an op that it needs"));
                }
                None if user.is_before(ir, last) => {
                    reached.insert(user);
                }
                _ => {}
            }
        }
        index += 1;
    }

    let mut displaced: Vec<Op> = reached.iter().skip(ops.len()).collect();
    sort_by(&mut displaced, |&left, &right| {
        if left == right {
            Ordering::Equal
        } else if left.is_before(ir, right) {
            Ordering::Less
        } else {
            Ordering::Greater
        }
    });
    Ok(displaced)
}

/// Moves `op` into a new op in its place, and returns the new op, which yields all the results of
/// `op`, used or not.
///
/// # Errors
///
/// If `op` is not allowed in the new op.
///
/// # Panics
///
/// If `op` is in no block.
#[track_caller]
pub fn wrap_op(ir: &mut Ir, op: impl Into<Op>, wrapper: &Wrapper) -> Result<Op> {
    wrap_keeping(ir, &[op.into()], wrapper, |_| true)
}

/// Moves all the ops of `block` but the last into a new op, and returns the new op. It yields the
/// operands of the last op, which then uses its results instead.
///
/// # Errors
///
/// If one of the ops is not allowed in the new op, or if another block uses its results.
///
/// # Panics
///
/// If the block is empty.
#[track_caller]
pub fn wrap_block(ir: &mut Ir, block: Block, wrapper: &Wrapper) -> Result<Op> {
    let end = block.last_op(ir).expect("the block to wrap is empty");
    let ops: HandleSet<Op> = block.ops(ir).filter(|&op| op != end).collect();
    wrapper.check(ir, ops.iter())?;
    for user in ops.iter().flat_map(|op| op.results(ir)).flat_map(|value| value.users(ir)) {
        if user != end && !is_among(ir, user, block, &ops) {
            return Err(user.error(ir, "uses a value that wrapping its block would hide"));
        }
    }
    let values = end.operands(ir).to_vec();
    let made = wrapper.build(ir, InsertionPoint::Before(end), ops, &values);
    for index in 0..values.len() {
        ir.set_operand(end, index, made.result_at(ir, index));
    }
    Ok(made)
}
