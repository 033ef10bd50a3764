//! The one walk that checks structure, dominance and each op's declaration.

use super::valid_signatures::{Remaining, ValidSignatures};
use super::{flow, schema, symbols};
use crate::analysis::signature_cache::OpSignature;
use crate::interfaces::SymbolUser;
use crate::layout::check::check_stated_layout;
use crate::storage::{OpData, ValueData};
use crate::walk::threads::Units;
use crate::{
    Block, Definition, Diagnostic, DominatorTree, HandleSet, Ir, Op, OpSchema, Region, Result,
    SymbolTables, Threads, Traits, Value,
};

/// How many users of symbols a thread checks at a time.
const USERS_PER_JOB: usize = 256;

/// A region that the walk is in.
struct Scope {
    region: Region,
    /// The block that the walk is in.
    block: Block,
    /// The op of `block` that the walk is at or in.
    op: Option<Op>,
    /// The dominator tree, which only a region of several blocks needs.
    tree: Option<Box<DominatorTree>>,
    is_graph: bool,
    /// Whether the entry of the region reaches `block`.
    is_reachable: bool,
    /// The depth of the outermost scope whose values may be used here, if an op is isolated.
    isolation_depth: Option<usize>,
}

/// What is left of the checks of one op in a symbol table, after the walk over it has succeeded.
#[derive(Default)]
pub(super) struct Deferred {
    /// The ops whose references to the table's symbols are still to be checked.
    pub(super) symbol_users: Vec<Op>,
    pub(super) dominance_error: Option<Diagnostic>,
}

/// The state of the walk, which keeps its own stack and so does not recurse.
pub(super) struct Verifier<'a> {
    ir: &'a Ir,
    root: Op,
    /// The regions that the walk is in, outermost first.
    scopes: Vec<Scope>,
    /// The region of each scope, to find its depth.
    regions: HandleSet<Region>,
    /// Blocks that are known to be outside the root.
    outside: HandleSet<Block>,
    /// For each symbol table that the walk is in, the ops to check on leaving it.
    symbol_users: Vec<Vec<Op>>,
    tables: SymbolTables,
    signatures: ValidSignatures<'a>,
    /// The first use that is not dominated. It is reported last, as other problems often cause it.
    dominance_error: Option<Diagnostic>,
}

impl<'a> Verifier<'a> {
    pub(super) fn new(ir: &'a Ir, root: Op) -> Self {
        Self {
            ir,
            root,
            scopes: Vec::new(),
            regions: HandleSet::new(),
            outside: HandleSet::new(),
            symbol_users: Vec::new(),
            tables: SymbolTables::new(),
            signatures: ValidSignatures::borrow(ir),
            dominance_error: None,
        }
    }

    /// Checks the root and everything nested in it.
    pub(super) fn run(&mut self) -> Result<()> {
        self.enter_op(self.root)?;
        if Threads::ARE_ENABLED
            && let Some(scope) = self.scopes.first().filter(|scope| scope.tree.is_none())
            && let Some(units) = Units::of(self.ir, scope.block)
        {
            self.check_on_threads(scope.region, &units)?;
        }
        self.leave_scopes(0)?;
        self.dominance_error.take().map_or(Ok(()), Err)
    }

    /// Checks all the ops of the outermost scope, whose region is `region`.
    fn check_on_threads(&mut self, region: Region, units: &Units) -> Result<()> {
        let ir = self.ir;
        let root = self.root;
        let check = |(): &mut (), ops: &[Op]| {
            let mut verifier = Self { symbol_users: vec![Vec::new()], ..Self::new(ir, root) };
            verifier.enter_region(root, region.index(ir))?;
            for &op in ops {
                verifier.scopes[0].op = Some(op);
                schema::check_signature(ir, op)?;
                verifier.enter_op(op)?;
                verifier.leave_scopes(1)?;
            }
            Ok((verifier.symbol_users.remove(0), verifier.dominance_error))
        };
        self.scopes[0].op = units.ops().last().copied();
        units.try_each_part(
            || (),
            check,
            |found: Result<_>| {
                let (symbol_users, dominance_error) = found?;
                self.symbol_users[0].extend(symbol_users);
                self.dominance_error = self.dominance_error.take().or(dominance_error);
                Ok(())
            },
        )
    }

    /// Starts to check the symbol table `op`, which is the root or is in the innermost open table.
    /// It must have one block. The caller then gives each op of that block to
    /// [`check_member`](Self::check_member), or to this function, and calls `close_table`.
    pub(super) fn open_table(&mut self, op: Op) -> Result<Deferred> {
        let enclosing = self.symbol_users.len().checked_sub(1);
        let result = self.recovering(|verifier| verifier.start_member(op));
        let symbol_users = enclosing.map(|index| std::mem::take(&mut self.symbol_users[index]));
        result?;
        Ok(Deferred { symbol_users: symbol_users.unwrap_or_default(), dominance_error: None })
    }

    /// Checks `op`, which is in the innermost open table, and everything nested in it.
    pub(super) fn check_member(&mut self, op: Op) -> Result<Deferred> {
        let depth = self.scopes.len();
        let result = self.recovering(|verifier| {
            verifier.start_member(op)?;
            verifier.leave_scopes(depth)
        });
        let deferred = Deferred {
            symbol_users: self.symbol_users.last_mut().map(std::mem::take).unwrap_or_default(),
            dominance_error: self.dominance_error.take(),
        };
        result.map(|()| deferred)
    }

    /// Leaves the innermost open table, without any check.
    pub(super) fn close_table(&mut self) {
        self.scopes.pop();
        self.regions.pop();
        self.symbol_users.pop();
    }

    fn start_member(&mut self, op: Op) -> Result<()> {
        let ir = self.ir;
        if let Some(scope) = self.scopes.last_mut() {
            scope.op = Some(op);
            self.check_operands(op, &ir.ops[op])?;
        }
        schema::check_signature(ir, op)?;
        self.enter_op(op)
    }

    /// Runs `check`. If that fails, leaves the regions and the tables that it has entered.
    fn recovering(&mut self, check: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let depth = self.scopes.len();
        let table_count = self.symbol_users.len();
        let result = check(self);
        if result.is_err() {
            for _ in self.scopes.drain(depth..) {
                self.regions.pop();
            }
            self.symbol_users.truncate(table_count);
        }
        result
    }

    /// Walks on until only `depth` scopes are left.
    fn leave_scopes(&mut self, depth: usize) -> Result<()> {
        let ir = self.ir;
        while let Some(scope) = self.scopes[depth..].last_mut() {
            let region = scope.region;
            let block = scope.block;
            let next = scope.op.map_or_else(|| block.first_op(ir), |op| op.next_op(ir));
            if let Some(first) = next {
                self.check_run(first)?;
                continue;
            }
            scope.op = None;
            check_block_end(ir, region, block)?;
            if let Some(next) = block.next_block(ir) {
                scope.is_reachable =
                    scope.tree.as_ref().is_some_and(|tree| tree.is_reachable(next));
                scope.block = next;
            } else {
                self.scopes.pop();
                self.regions.pop();
                let owner = self.scopes.last().and_then(|scope| scope.op).unwrap_or(self.root);
                self.enter_region(owner, region.index(ir) + 1)?;
            }
        }
        Ok(())
    }

    /// Checks the ops of a block from `op` on. Stops after the last op, or on entering an op's
    /// region.
    fn check_run(&mut self, mut op: Op) -> Result<()> {
        let ir = self.ir;
        let depth = self.scopes.len();
        loop {
            let data = &ir.ops[op];
            self.scopes[depth - 1].op = Some(op);
            let mut are_all_local = true;
            let signature = OpSignature::of(ir, data, |value| {
                are_all_local &= is_defined_earlier_in_block(ir, value, data)
            });
            if !are_all_local {
                self.check_operands(op, data)?;
            }
            match signature.as_ref().and_then(|signature| self.signatures.get(signature)) {
                Some(Remaining::Nothing) => {}
                Some(remaining) => self.check_remaining(op, remaining)?,
                None => self.check_uncached(op, signature)?,
            }
            match data.next {
                Some(next) if self.scopes.len() == depth => op = next,
                _ => return Ok(()),
            }
        }
    }

    /// Runs all the checks of `op`, and then remembers that its signature is valid, if it has one.
    fn check_uncached(&mut self, op: Op, signature: Option<OpSignature>) -> Result<()> {
        schema::check_signature(self.ir, op)?;
        self.enter_op(op)?;
        if let Some(signature) = signature {
            self.signatures.insert(signature, Remaining::of(self.ir, op));
        }
        Ok(())
    }

    /// Runs the checks of `op` that follow [`schema::check_signature`], and enters its regions.
    fn enter_op(&mut self, op: Op) -> Result<()> {
        self.check_remaining(op, Remaining::Hooks)
    }

    fn check_remaining(&mut self, op: Op, remaining: Remaining) -> Result<()> {
        let ir = self.ir;
        let data = &self.ir.ops[op];
        let extras = ir.extras_of(data);
        let traits = data.name.traits(ir);
        if extras.successors.len > 0 {
            check_successors(ir, op)?;
        }
        schema::check_hooks(ir, op, remaining == Remaining::Hooks)?;
        if data.name.may_implement::<dyn SymbolUser>(ir)
            && let Some(users) = self.symbol_users.last_mut()
        {
            users.push(op);
        }
        if traits.contains(Traits::SYMBOL_TABLE) {
            self.symbol_users.push(Vec::new());
        }
        if extras.regions.len == 0 {
            return self.leave_op(op);
        }
        if extras.attrs.is_some() {
            check_stated_layout(ir, op)?;
        }
        self.enter_region(op, 0)
    }

    /// Enters the first region of `op` from `index` on that has blocks, or else leaves `op`.
    #[inline]
    fn enter_region(&mut self, op: Op, index: usize) -> Result<()> {
        let ir = self.ir;
        let regions = &ir.regions_of(&ir.ops[op])[index..];
        let Some((region, block)) =
            regions.iter().find_map(|&region| Some((region, region.entry(ir)?)))
        else {
            return self.leave_op(op);
        };
        if block.is_used(ir) {
            return Err(op.error(ir, "has a region whose entry block has predecessors"));
        }
        let depth = self.scopes.len();
        let inherited = self.scopes.last().and_then(|scope| scope.isolation_depth);
        self.regions.insert(region);
        self.scopes.push(Scope {
            region,
            block,
            op: None,
            tree: block.next_block(ir).map(|_| Box::new(DominatorTree::new(ir, region))),
            is_graph: region.is_graph(ir),
            is_reachable: true,
            isolation_depth: if op.has(ir, Traits::ISOLATED) { Some(depth) } else { inherited },
        });
        Ok(())
    }

    /// Runs the checks of `op` that need its nested ops to be valid.
    #[inline]
    fn leave_op(&mut self, op: Op) -> Result<()> {
        let ir = self.ir;
        let info = op.op_name(self.ir).info(self.ir);
        if info.traits.contains(Traits::SYMBOL_TABLE) {
            self.leave_table(op)?;
        }
        info.schema.map_or(Ok(()), |schema| check_after_regions(ir, op, schema))
    }

    /// Checks the symbols of the table `op`, and the references to them.
    fn leave_table(&mut self, op: Op) -> Result<()> {
        let ir = self.ir;
        symbols::check_table(ir, op, &mut self.tables)?;
        let users = self.symbol_users.pop().unwrap_or_default();
        let has_several_jobs = op == self.root && users.len() > USERS_PER_JOB;
        if Threads::ARE_ENABLED && has_several_jobs && ir.threads().count() > 1 {
            // A look-up may add to the tables, so each thread works on a copy of them.
            let jobs = Vec::from_iter(users.chunks(USERS_PER_JOB));
            let check = |tables: &mut _, users: &&[Op]| symbols::check_uses(ir, users, tables);
            ir.threads().try_for_each(&jobs, || self.tables.clone(), check, |result| result)
        } else {
            symbols::check_uses(ir, &users, &mut self.tables)
        }
    }

    /// The depth of the scope whose region has `block`, if the walk is in that region.
    fn depth_of(&self, block: Block) -> Option<usize> {
        self.regions.index_of(block.parent_region(self.ir)?)
    }

    /// Checks each operand of `op` that is not defined earlier in its block.
    fn check_operands(&mut self, op: Op, data: &OpData) -> Result<()> {
        let ir = self.ir;
        for (index, value) in op.operands(ir).enumerate() {
            if !is_defined_earlier_in_block(ir, &ir.values[value], data) {
                self.check_operand(op, index, value)?;
            }
        }
        Ok(())
    }

    /// Checks that `op` may use `value` as its operand `index`.
    fn check_operand(&mut self, op: Op, index: usize, value: Value) -> Result<()> {
        let ir = self.ir;
        let error = |problem: &str| {
            let note = Diagnostic::new("the operand is defined here").at(ir, value.loc(ir));
            let error = op.error(ir, format_args!("operand #{index} {problem}"));
            if note.position().is_some() { error.with_note(note) } else { error }
        };
        let crosses_isolation =
            || error("is defined outside an enclosing op that is isolated from above");
        let here = &self.scopes[self.scopes.len() - 1];
        let Some(block) = value.parent_block(ir) else {
            if here.isolation_depth.is_none() && value.defining_op(ir) == Some(self.root) {
                return Ok(());
            }
            return Err(error("is the result of an op that is in no block"));
        };

        let dominates = match self.depth_of(block) {
            Some(depth) => {
                if here.isolation_depth.is_some_and(|isolated| depth < isolated) {
                    return Err(crosses_isolation());
                }
                !here.is_reachable || self.scopes[depth].is_available(ir, value, block)
            }
            // The definition is outside the root, where dominance is not checked.
            None if self.outside.contains(block) || is_outside(ir, self.root, block) => {
                if here.isolation_depth.is_some() {
                    return Err(crosses_isolation());
                }
                self.outside.insert(block);
                true
            }
            // The definition is in a region that does not enclose the use.
            None => false,
        };
        if !dominates && self.dominance_error.is_none() {
            self.dominance_error = Some(error("does not dominate this use"));
        }
        Ok(())
    }
}

impl Scope {
    /// Whether `value`, which is defined in `block` of this region, is available where the walk is.
    fn is_available(&self, ir: &Ir, value: Value, block: Block) -> bool {
        if block != self.block {
            return self.tree.as_ref().is_some_and(|tree| tree.dominates(block, self.block));
        }
        if self.is_graph {
            return true;
        }
        match (value.defining_op(ir), self.op) {
            (Some(source), Some(user)) => source.is_before(ir, user),
            _ => true,
        }
    }
}

/// Runs the checks of the declaration of `op` that need its nested ops to be valid.
#[inline]
pub(super) fn check_after_regions(ir: &Ir, op: Op, schema: &OpSchema) -> Result<()> {
    let has_regions = !schema.regions.is_empty();
    if has_regions {
        schema::check_terminators(ir, op, schema)?;
    }
    if let Some(verify_regions) = schema.hooks.verify_regions {
        verify_regions(op, ir)?;
    }
    if has_regions { flow::check_region_flow(ir, op) } else { Ok(()) }
}

/// Whether `value` is defined before `user` in the same block.
#[inline]
fn is_defined_earlier_in_block(ir: &Ir, value: &ValueData, user: &OpData) -> bool {
    match value.definition() {
        Definition::Result(source) => {
            let source = &ir.ops[source];
            source.parent == user.parent && source.order < user.order
        }
        Definition::Argument(owner) => Some(owner) == user.parent,
    }
}

/// Whether `block` is not nested in `root`.
fn is_outside(ir: &Ir, root: Op, block: Block) -> bool {
    !block.parent_op(ir).is_some_and(|op| root.is_ancestor_of(ir, op))
}

fn check_successors(ir: &Ir, op: Op) -> Result<()> {
    if op.next_op(ir).is_some() {
        return Err(op.error(ir, "has successors, so it must be the last op of its block"));
    }
    let region = op.parent_region(ir);
    if region.is_some() && op.successors(ir).any(|block| block.parent_region(ir) != region) {
        return Err(op.error(ir, "branches to a block of another region"));
    }
    Ok(())
}

/// Checks that `block` ends in a terminator, if it needs one.
pub(super) fn check_block_end(ir: &Ir, region: Region, block: Block) -> Result<()> {
    let Some(owner) = region.parent_op(ir) else { return Ok(()) };
    let needs_none =
        || region.only_block(ir).is_some() && owner.might_have(ir, Traits::NO_TERMINATOR);
    if block.terminator(ir).is_some() || needs_none() {
        return Ok(());
    }
    Err(match block.last_op(ir) {
        Some(last) => last.error(ir, "ends a block, but is not a terminator"),
        None => owner.error(ir, "has an empty block, which needs at least a terminator"),
    })
}
