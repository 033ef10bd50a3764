//! Finding a value to take the place of one that goes.

use regionir::prelude::*;
use regionir::{Dominance, SymbolUsers};

use super::{attrs, functions};

/// How many ops back in a block, and how many blocks back, to look. It keeps a big edit linear.
const REACH: usize = 64;

/// Which stand-in to prefer. Where there is no such value, any will do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Choice {
    /// The nth of the values that the old one was made from.
    Related(usize),
    /// The nth nearest value.
    Near(usize),
    /// A new argument of the function.
    Argument,
    /// A new constant.
    Constant(i8),
}

impl Choice {
    /// What to try once the first related value has failed.
    pub(super) fn others() -> impl Iterator<Item = Self> + Clone {
        let made = [Self::Argument, Self::Constant(0), Self::Constant(1), Self::Constant(-1)];
        (1..3).map(Self::Related).chain((0..6).map(Self::Near)).chain(made)
    }
}

/// Supplies the stand-ins for one candidate. Blocks must not change while it is in use.
pub(super) struct StandIns {
    root: Op,
    choice: Choice,
    /// Values that are about to go, and so cannot stand in.
    pub(super) doomed: HandleSet<Value>,
    dominance: Dominance,
    users: Option<SymbolUsers>,
    /// The arguments that functions have gained.
    added: HandleMap<(Op, Type), Value>,
}

impl StandIns {
    pub(super) fn new(root: Op, choice: Choice) -> Self {
        let doomed = HandleSet::new();
        let added = HandleMap::new();
        Self { root, choice, doomed, dominance: Dominance::new(), users: None, added }
    }

    /// A value of type `ty` that `user` may use.
    pub(super) fn find(
        &mut self,
        ir: &mut Ir,
        user: Op,
        ty: Type,
        related: &[Value],
    ) -> Option<Value> {
        let preferred = match self.choice {
            Choice::Related(index) => self.usable(ir, user, ty, related).get(index).copied(),
            Choice::Near(index) => self.near(ir, user, ty).get(index).copied(),
            Choice::Argument => self.argument(ir, user, ty),
            Choice::Constant(number) => constant(ir, user, ty, number),
        };
        preferred
            .or_else(|| self.usable(ir, user, ty, related).first().copied())
            .or_else(|| self.near(ir, user, ty).first().copied())
            .or_else(|| self.argument(ir, user, ty))
            .or_else(|| constant(ir, user, ty, 0))
    }

    /// Gives all the uses of `value` to a stand-in.
    pub(super) fn replace(&mut self, ir: &mut Ir, value: Value, related: &[Value]) -> Option<()> {
        let user = value.defining_op(ir).or_else(|| value.parent_block(ir)?.first_op(ir))?;
        self.doomed.insert(value);
        let stand_in = self.find(ir, user, value.ty(ir), related)?;
        ir.replace_all_uses(value, stand_in);
        Some(())
    }

    /// Those of `values` that have type `ty` and that `user` may use, each once.
    pub(super) fn usable(&mut self, ir: &Ir, user: Op, ty: Type, values: &[Value]) -> Vec<Value> {
        let fitting = values.iter().copied().filter(|&it| it.ty(ir) == ty);
        let usable = fitting
            .filter(|&it| !self.doomed.contains(it) && self.dominance.is_available(ir, it, user));
        usable.collect::<HandleSet<Value>>().to_vec()
    }

    /// Values of type `ty` that dominate `user`, nearest first.
    pub(super) fn near(&mut self, ir: &Ir, user: Op, ty: Type) -> Vec<Value> {
        let mut found = Vec::new();
        let mut place = user.parent_block(ir).map(|block| (block, user.prev_op(ir)));
        for _ in 0..REACH {
            let Some((block, last)) = place else { break };
            let ops = std::iter::successors(last, |op| op.prev_op(ir)).take(REACH);
            let arguments = block.arguments(ir).rev().take(REACH);
            let values = ops.flat_map(|op| op.results(ir).take(REACH)).chain(arguments);
            found.extend(values.filter(|&it| it.ty(ir) == ty && !self.doomed.contains(it)));
            place = self.before(ir, block);
        }
        found
    }

    /// The nearest block whose values `block` sees, with the last op of it that counts.
    fn before(&mut self, ir: &Ir, block: Block) -> Option<(Block, Option<Op>)> {
        let region = block.parent_region(ir)?;
        if !block.is_entry(ir)
            && let Some(dominator) = self.dominance.tree(ir, region).parent(block)
        {
            return Some((dominator, dominator.last_op(ir)));
        }
        let parent = region.parent_op(ir).filter(|op| !op.has(ir, Traits::ISOLATED))?;
        Some((parent.parent_block(ir)?, parent.prev_op(ir)))
    }

    /// A new argument of the function round `user`. Its callers gain one too, to pass on.
    fn argument(&mut self, ir: &mut Ir, user: Op, ty: Type) -> Option<Value> {
        let function = function_round(ir, user)?;
        if let Some(&argument) = self.added.get((function, ty)) {
            return Some(argument);
        }
        let users = self
            .users
            .get_or_insert_with(|| SymbolUsers::new(ir, self.root, &mut SymbolTables::new()));
        let mut widened = HandleSet::from_iter([function]);
        let mut calls = Vec::new();
        let mut next = 0;
        while let Some(callee) = widened.get(next) {
            next += 1;
            for &call in users.of(callee) {
                let caller = function_round(ir, call)?;
                calls.push((call, call.interface::<dyn Call>(ir)?, caller));
                if !self.added.contains_key((caller, ty)) {
                    widened.insert(caller);
                }
            }
        }
        for function in widened.iter() {
            self.added.insert((function, ty), functions::add_argument(ir, function, ty)?);
        }
        for (op, call, caller) in calls {
            let range = call.argument_range(ir);
            let inputs = op.operands(ir).slice(range.clone()).types(ir);
            let mut signature = functions::unchanged(inputs, op.result_types(ir));
            signature.inputs.push((ty, None));
            ir.insert_operands(op, range.end, &[self.added[(caller, ty)]]);
            call.signature_changed(ir, &signature);
        }
        Some(self.added[(function, ty)])
    }
}

/// The function whose arguments `op` sees.
fn function_round(ir: &Ir, op: Op) -> Option<Op> {
    let is_function = |op: &Op| op.interface::<dyn Function>(ir).is_some();
    let mut parents = std::iter::successors(op.parent_op(ir), |op| op.parent_op(ir));
    parents.find(|op| is_function(op) || op.has(ir, Traits::ISOLATED)).filter(is_function)
}

/// A new constant before `user`, of its own dialect if that has one.
fn constant(ir: &mut Ir, user: Op, ty: Type, number: i8) -> Option<Value> {
    let value = attrs::number(ir, ty, number)?;
    let mut dialects = user.op_name(ir).dialect(ir).into_iter().chain(ir.dialects());
    let state = dialects.find_map(|it| it.make_constant(ir, user.loc(ir), value, ty))?;
    drop(dialects);
    let op = ir.create_op(&state);
    ir.move_op(op, InsertionPoint::Before(user));
    op.results(ir).next()
}
