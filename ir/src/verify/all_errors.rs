//! Finding an error in each invalid op of a module.
//!
//! A *member* is an op directly in a symbol table. The verifier's walk checks each member alone, and
//! the references to symbols are checked when their table is complete. A dialect's checks may assume
//! that all earlier checks have passed, so those that could read an invalid op are skipped.

use super::verifier::{Deferred, Verifier, check_after_regions, check_block_end};
use super::{schema, symbols};
use crate::interfaces::SymbolUser;
use crate::walk::threads::stands_alone;
use crate::{Block, Diagnostic, HandleSet, Ir, Op, Result, SymbolTables, Traits};

/// The outcome for a member or the root.
struct Checked {
    op: Op,
    outcome: Result<Deferred>,
}

/// A symbol table that the search is in.
struct Table {
    /// The position of the table's own outcome.
    index: usize,
    block: Block,
    next: Option<Op>,
    /// The positions of the outcomes of its members.
    members: Vec<usize>,
    /// Whether a member that values or branches may connect to others is invalid.
    has_invalid_values: bool,
}

struct Search<'a> {
    ir: &'a Ir,
    verifier: Verifier<'a>,
    /// In the order of the IR.
    checked: Vec<Checked>,
    /// The ops that other checks must not read: they are invalid, unchecked or defined twice, or
    /// they hold such an op.
    unreliable: HandleSet<Op>,
    symbols: SymbolTables,
}

/// The first error of each member of `root` and of its nested tables, in the order of the IR. It
/// finds none if `root` is not a symbol table.
pub(super) fn find(ir: &Ir, root: Op) -> Vec<Diagnostic> {
    let Some(block) = table_body(ir, root) else { return Vec::new() };
    if root.parent_op(ir).is_some_and(|parent| schema::check_fields(ir, parent).is_err()) {
        return Vec::new();
    }
    let mut search = Search {
        ir,
        verifier: Verifier::new(ir, root),
        checked: Vec::new(),
        unreliable: HandleSet::new(),
        symbols: SymbolTables::new(),
    };
    let mut open = Vec::from_iter(search.open(root, block));
    while let Some(table) = open.last_mut() {
        if let Some(op) = table.next {
            table.next = op.next_op(ir);
            let nested = search.visit(table, op);
            open.extend(nested);
        } else {
            search.close(table);
            open.pop();
        }
    }
    let error_of =
        |checked: Checked| checked.outcome.map_or_else(Some, |left| left.dominance_error);
    search.checked.into_iter().filter_map(error_of).collect()
}

/// The block of `op`, if `op` is a symbol table with exactly one.
fn table_body(ir: &Ir, op: Op) -> Option<Block> {
    if !op.has(ir, Traits::SYMBOL_TABLE) || op.regions(ir).len() != 1 {
        return None;
    }
    op.region_at(ir, 0).only_block(ir)
}

impl Search<'_> {
    /// Checks `op`, a member of `table`. If `op` is a table whose members come next, returns it.
    fn visit(&mut self, table: &mut Table, op: Op) -> Option<Table> {
        let ir = self.ir;
        let may_use_values = !op.operands(ir).is_empty()
            || (op.regions(ir).len() > 0 && !op.has(ir, Traits::ISOLATED));
        if table.has_invalid_values && may_use_values {
            self.unreliable.insert(op);
            return None;
        }

        table.members.push(self.checked.len());
        if let Some(block) = table_body(ir, op).filter(|_| stands_alone(ir, op)) {
            return self.open(op, block);
        }
        let outcome = self.verifier.check_member(op);
        table.has_invalid_values |= outcome.is_err() && !op.results(ir).is_empty();
        self.record(op, outcome);
        None
    }

    fn record(&mut self, op: Op, outcome: Result<Deferred>) {
        if outcome.is_err() {
            self.unreliable.insert(op);
        }
        self.checked.push(Checked { op, outcome });
    }

    /// Checks the table `op` without its members, and returns it if it is valid so far.
    fn open(&mut self, op: Op, block: Block) -> Option<Table> {
        let index = self.checked.len();
        let outcome = self.verifier.open_table(op);
        let is_valid = outcome.is_ok();
        self.record(op, outcome);
        let next = block.first_op(self.ir);
        is_valid.then(|| Table {
            index,
            block,
            next,
            members: Vec::new(),
            has_invalid_values: false,
        })
    }

    /// Runs the checks of `table` that come after those of its members.
    fn close(&mut self, table: &Table) {
        let ir = self.ir;
        let op = self.checked[table.index].op;
        self.verifier.close_table();
        self.check_names(op, &table.members);
        self.check_references(&table.members);

        let is_sound = |&member: &usize| {
            let Checked { op, outcome } = &self.checked[member];
            outcome.is_ok() && !self.unreliable.contains(*op)
        };
        let mut result = check_block_end(ir, op.region_at(ir, 0), table.block);
        if !table.members.iter().all(is_sound) {
            self.unreliable.insert(op);
        } else if let (Ok(()), Some(schema)) = (&result, op.schema(ir)) {
            result = check_after_regions(ir, op, schema);
        }
        // An invalid last op is the likely cause of a missing terminator.
        let ends_well = table.block.last_op(ir).is_none_or(|last| !self.unreliable.contains(last));
        if let (Err(error), true) = (result, ends_well) {
            self.unreliable.insert(op);
            self.checked[table.index].outcome = Err(error);
        }
    }

    /// Reports each member that has the name of an earlier one.
    fn check_names(&mut self, table: Op, members: &[usize]) {
        let ir = self.ir;
        for &member in members {
            let Checked { op, outcome } = &mut self.checked[member];
            let Some(name) = op.symbol_name(ir) else { continue };
            let first = self.symbols.table(ir, table).get(ir, name);
            let Some(first) = first.filter(|first| first != op) else { continue };
            // A reference resolves to the first, but may be meant for either.
            self.unreliable.insert(first);
            if outcome.is_ok() {
                *outcome = Err(symbols::redefinition(ir, name, *op, first));
            }
        }
    }

    /// Checks the references to symbols in each member that is valid so far.
    fn check_references(&mut self, members: &[usize]) {
        let ir = self.ir;
        let has_lost_name = members.iter().any(|&member| {
            let Checked { op, outcome } = &self.checked[member];
            outcome.is_err() && op.has(ir, Traits::SYMBOL) && op.symbol_name(ir).is_none()
        });
        for &member in members {
            let Ok(deferred) = &mut self.checked[member].outcome else { continue };
            for user in std::mem::take(&mut deferred.symbol_users) {
                if !self.may_read_unreliable(user, has_lost_name)
                    && let Some(user) = user.interface::<dyn SymbolUser>(ir)
                    && let Err(error) = user.verify_symbol_uses(ir, &mut self.symbols)
                {
                    self.checked[member].outcome = Err(error);
                    break;
                }
            }
        }
    }

    /// Whether `user` refers to an unreliable symbol. If a symbol of its table `has_lost_name`, any
    /// reference that does not resolve may be meant for that symbol.
    fn may_read_unreliable(&mut self, user: Op, has_lost_name: bool) -> bool {
        let ir = self.ir;
        let mut may_read = false;
        user.for_each_symbol_ref(ir, |reference| {
            let path = reference.as_symbol_ref(ir).unwrap_or_default();
            let mut found = self.symbols.resolve_path(ir, user, path).peekable();
            may_read |= has_lost_name && found.peek().is_none();
            may_read |= found.any(|symbol| self.unreliable.contains(symbol));
        });
        may_read
    }
}
