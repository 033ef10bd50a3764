//! Finding a value to replace one that is about to be erased.
//!
//! A replacement needs only the right type, and must dominate its users. It does not have to equal
//! the old value.

use regionir::prelude::*;
use regionir::transforms::signature;
use regionir::{Dominance, SymbolUsers};

use super::attrs;
use super::traversal::dialects_starting_at;
use crate::program::function_body;

/// How many ops back in a block, and how many blocks back, to search. This keeps a big edit linear.
const SEARCH_LIMIT: usize = 64;

/// Which kind of replacement to try first. If there is no such value, any other is taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Preference {
    /// The nth of the *related* values, which are usually those that the old one was computed from.
    Related(usize),
    /// The nth nearest value.
    Near(usize),
    /// A new argument of the enclosing function.
    Argument,
    /// A new constant.
    Constant(i8),
}

impl Preference {
    pub(super) const DEFAULT: Self = Self::Related(0);

    /// What to try once the default has failed.
    pub(super) fn alternatives() -> impl Iterator<Item = Self> {
        let new_values = [Self::Argument, Self::Constant(0), Self::Constant(1), Self::Constant(-1)];
        (1..3).map(Self::Related).chain((0..6).map(Self::Near)).chain(new_values)
    }
}

/// Supplies the replacements for one candidate. Blocks must not change while it is in use.
pub(super) struct Replacements {
    root: Op,
    preference: Preference,
    /// The values that are about to be erased, and so cannot be replacements.
    pub(super) to_be_erased: HandleSet<Value>,
    dominance: Dominance,
    /// Computed when a function first gains an argument.
    symbol_users: Option<SymbolUsers>,
    /// The argument that each function has gained for each type.
    new_arguments: HandleMap<(Op, Type), Value>,
}

impl Replacements {
    pub(super) fn new(root: Op, preference: Preference) -> Self {
        Self {
            root,
            preference,
            to_be_erased: HandleSet::new(),
            dominance: Dominance::new(),
            symbol_users: None,
            new_arguments: HandleMap::new(),
        }
    }

    /// A value of type `ty` that `user` may use.
    pub(super) fn find(
        &mut self,
        ir: &mut Ir,
        user: Op,
        ty: Type,
        related: &[Value],
    ) -> Option<Value> {
        let preferences = [
            self.preference,
            Preference::Related(0),
            Preference::Near(0),
            Preference::Argument,
            Preference::Constant(0),
        ];
        for preference in preferences {
            let found = match preference {
                Preference::Related(index) => {
                    self.usable(ir, user, ty, related).get(index).copied()
                }
                Preference::Near(index) => self.near(ir, user, ty).get(index).copied(),
                Preference::Argument => self.new_argument(ir, user, ty),
                Preference::Constant(number) => new_constant(ir, user, ty, number),
            };
            if found.is_some() {
                return found;
            }
        }
        None
    }

    /// Replaces all the uses of `value`, and returns the replacement if there is one.
    pub(super) fn replace(
        &mut self,
        ir: &mut Ir,
        value: Value,
        related: &[Value],
    ) -> Option<Value> {
        // Search at the definition of `value`: a value that is available there dominates all its
        // users.
        let definition = match value.definition(ir) {
            Definition::Result(op) => op,
            Definition::Argument(block) => block.first_op(ir)?,
        };
        self.to_be_erased.insert(value);
        let replacement = self.find(ir, definition, value.ty(ir), related)?;
        ir.replace_all_uses(value, replacement);
        Some(replacement)
    }

    /// The items of `values` that have type `ty` and that `user` may use, without duplicates.
    pub(super) fn usable(&mut self, ir: &Ir, user: Op, ty: Type, values: &[Value]) -> Vec<Value> {
        let mut usable = HandleSet::new();
        for &value in values {
            if self.is_candidate(ir, value, ty) && self.dominance.is_available(ir, value, user) {
                usable.insert(value);
            }
        }
        usable.to_vec()
    }

    fn is_candidate(&self, ir: &Ir, value: Value, ty: Type) -> bool {
        value.ty(ir) == ty && !self.to_be_erased.contains(value)
    }

    /// Values of type `ty` that dominate `user`, nearest first.
    pub(super) fn near(&mut self, ir: &Ir, user: Op, ty: Type) -> Vec<Value> {
        let mut found = Vec::new();
        let mut next = user.parent_block(ir).map(|block| (block, user.prev_op(ir)));
        for _ in 0..SEARCH_LIMIT {
            let Some((block, last_op)) = next else { break };
            let ops = std::iter::successors(last_op, |op| op.prev_op(ir)).take(SEARCH_LIMIT);
            let arguments = block.arguments(ir).rev().take(SEARCH_LIMIT);
            let values = ops.flat_map(|op| op.results(ir).take(SEARCH_LIMIT)).chain(arguments);
            found.extend(values.filter(|&value| self.is_candidate(ir, value, ty)));
            next = self.dominating_block(ir, block);
        }
        found
    }

    /// The nearest block whose values `block` may use, and the last op there that dominates
    /// `block`.
    fn dominating_block(&mut self, ir: &Ir, block: Block) -> Option<(Block, Option<Op>)> {
        let region = block.parent_region(ir)?;
        if !block.is_entry(ir)
            && let Some(dominator) = self.dominance.tree(ir, region).parent(block)
        {
            return Some((dominator, dominator.last_op(ir)));
        }
        let parent = region.parent_op(ir)?;
        if parent.has(ir, Traits::ISOLATED) {
            return None;
        }
        Some((parent.parent_block(ir)?, parent.prev_op(ir)))
    }

    /// A new argument of the function that encloses `user`. Its transitive callers gain one too,
    /// and pass it on. This fails if one of those functions has a user that is not a call.
    fn new_argument(&mut self, ir: &mut Ir, user: Op, ty: Type) -> Option<Value> {
        let function = enclosing_function(ir, user)?;
        if let Some(&argument) = self.new_arguments.get((function, ty)) {
            return Some(argument);
        }
        let users = self
            .symbol_users
            .get_or_insert_with(|| SymbolUsers::new(ir, self.root, &mut SymbolTables::new()));

        // The set of functions is its own worklist.
        let mut functions = HandleSet::from_iter([function]);
        let mut calls = Vec::new();
        let mut next = 0;
        while let Some(callee) = functions.get(next) {
            next += 1;
            for &call in users.of(callee) {
                let is_call = call.interface::<dyn Call>(ir).is_some();
                if !is_call {
                    return None;
                }
                let caller = enclosing_function(ir, call)?;
                calls.push((call, caller));
                if !self.new_arguments.contains_key((caller, ty)) {
                    functions.insert(caller);
                }
            }
        }

        for function in functions.iter() {
            let arguments = signature::add_inputs(ir, function, &[ty]);
            self.new_arguments.insert((function, ty), arguments[0]);
        }
        for (call, caller) in calls {
            signature::add_at_call(ir, call, &[self.new_arguments[(caller, ty)]], &[]);
        }
        Some(self.new_arguments[(function, ty)])
    }
}

/// The function whose arguments `op` may use.
fn enclosing_function(ir: &Ir, op: Op) -> Option<Op> {
    for ancestor in op.ancestors(ir) {
        if function_body(ir, ancestor).is_some() {
            return Some(ancestor);
        }
        if ancestor.has(ir, Traits::ISOLATED) {
            break;
        }
    }
    None
}

/// A new constant before `user`, of the dialect of `user` if that has one.
fn new_constant(ir: &mut Ir, user: Op, ty: Type, number: i8) -> Option<Value> {
    let value = attrs::number(ir, ty, number)?;
    let state = dialects_starting_at(ir, user)
        .find_map(|dialect| dialect.make_constant(ir, user.loc(ir), value, ty))?;
    let op = OpBuilder::before(ir, user).create_op(&state);
    op.results(ir).next()
}
