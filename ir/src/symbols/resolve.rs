//! Finding the symbol that a reference names, through nested tables.

use crate::{Attr, DeclaredOp, HandleMap, Ident, Ir, Op, OpName, SymbolTable, Traits};

/// The [`SymbolTable`]s of many ops, each made when it is first needed.
///
/// ```
/// use regionir::dialects;
/// use regionir::prelude::*;
///
/// let mut ir = Ir::new(&Context::new(dialects::standard()));
/// let module = ir.parse(
///     "module @lib { func.func nested @sqrt(f32) -> f32 }
///      func.func @user() { return }",
/// )?;
/// let user = module.body(&ir).last_op(&ir).unwrap();
/// let sqrt = SymbolTables::new().resolve(&ir, user, ir.parse_attr("@lib::@sqrt")?);
/// assert_eq!(sqrt.unwrap().symbol_name(&ir), Some(ir.ident("sqrt")));
/// # Ok::<(), Diagnostic>(())
/// ```
#[doc(alias = "SymbolTableCollection")]
#[derive(Clone, Debug, Default)]
pub struct SymbolTables {
    tables: HandleMap<Op, SymbolTable>,
    /// The ops that [`labelled`](Self::labelled) has seen, by owner, name and label.
    labels: HandleMap<(Op, OpName, Attr), Op>,
}

impl SymbolTables {
    /// A collection that has made no table yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// The table of `op`.
    pub fn table(&mut self, ir: &Ir, op: impl Into<Op>) -> &mut SymbolTable {
        let op = op.into();
        self.tables.entry(op).or_insert_with(|| SymbolTable::new(ir, op))
    }

    /// Forgets all that is known, except for the table of `kept`.
    pub(crate) fn forget_all_but(&mut self, kept: Op) {
        if self.tables.keys().any(|op| op != kept) || !self.labels.is_empty() {
            self.tables.retain(|op, _| op == kept);
            self.labels.clear();
        }
    }

    /// Whether a table has added a number to a name, to make it unique.
    pub(crate) fn has_numbered_names(&self) -> bool {
        self.tables.values().any(|table| table.next_suffix > 0)
    }

    /// The symbol that `reference` names, as seen from `user`. O(nesting depth).
    ///
    /// The search starts in the nearest table that encloses `user`, never in `user` itself. An
    /// undeclared op on the way is tried as a table too, and skipped if it lacks the name.
    #[doc(alias = "lookupNearestSymbolFrom")]
    pub fn resolve(&mut self, ir: &Ir, user: impl Into<Op>, reference: Attr) -> Option<Op> {
        let path = reference.as_symbol_ref(ir)?;
        self.resolve_path(ir, user.into(), path).nth(path.len() - 1)
    }

    /// The innermost op that encloses `user` and is a symbol table, or looks like one: it is not
    /// declared, and it holds symbols.
    pub fn nearest_possible_table(&mut self, ir: &Ir, user: impl Into<Op>) -> Option<Op> {
        user.into()
            .ancestors(ir)
            .filter(|op| op.may_be_symbol_table(ir))
            .find(|&op| op.has(ir, Traits::SYMBOL_TABLE) || !self.table(ir, op).is_empty(ir))
    }

    /// Yields the symbol for each name in `path`: `@a`, then `@a::@b`, and so on. Stops at the
    /// first name that does not resolve.
    ///
    /// # Panics
    ///
    /// If `path` is empty.
    pub fn resolve_path<'a>(
        &'a mut self,
        ir: &'a Ir,
        user: Op,
        path: &'a [Ident],
    ) -> impl Iterator<Item = Op> {
        let mut root = None;
        for table in user.ancestors(ir).filter(|op| op.may_be_symbol_table(ir)) {
            root = self.table(ir, table).get(ir, path[0]);
            if root.is_some() || table.has(ir, Traits::SYMBOL_TABLE) {
                break;
            }
        }
        self.descend(ir, root, &path[1..])
    }

    /// Like [`resolve_path`](Self::resolve_path), but the search starts in `table` itself. A
    /// table's own attributes can refer to its symbols, as in `module attributes {entry = @f}`.
    /// Yields nothing if `table` is not a symbol table.
    pub fn resolve_within<'a>(
        &'a mut self,
        ir: &'a Ir,
        table: Op,
        reference: Attr,
    ) -> impl Iterator<Item = Op> {
        let path = reference.as_symbol_ref(ir).unwrap_or_default();
        let root = table.has(ir, Traits::SYMBOL_TABLE).then_some(table);
        self.descend(ir, root, path).skip(1)
    }

    /// The op of kind `O`, directly in a region of `owner`, whose first property is `label`. It is
    /// for names that are not symbols, such as the tags of a function's blocks. No two such ops
    /// may have one label.
    ///
    /// The first search in `owner` takes time linear in its ops, and so does one that finds nothing
    /// or follows an edit of the labels. Any other is O(1).
    pub fn labelled<O: DeclaredOp>(&mut self, ir: &Ir, owner: Op, label: Attr) -> Option<O> {
        let name = ir.op_name_of::<O>();
        let key = (owner, name, label);
        let is_current = |op: &Op| {
            ir.contains(*op)
                && op.parent_op(ir) == Some(owner)
                && op.property_at(ir, 0) == Some(label)
        };
        if !self.labels.get(key).is_some_and(is_current) {
            self.labels.swap_remove(key);
            let ops = owner.regions(ir).flat_map(|region| region.ops(ir));
            for op in ops.filter(|op| op.is::<O>(ir)) {
                self.labels.extend(op.property_at(ir, 0).map(|label| ((owner, name, label), op)));
            }
        }
        self.labels.get(key)?.cast(ir)
    }

    /// Yields `root`, and then looks up each of `names` in the symbol yielded before it.
    fn descend<'a>(
        &'a mut self,
        ir: &'a Ir,
        root: Option<Op>,
        names: &'a [Ident],
    ) -> impl Iterator<Item = Op> {
        let mut names = names.iter();
        std::iter::successors(root, move |&table| {
            let &name = names.next()?;
            if !table.may_be_symbol_table(ir) {
                return None;
            }
            self.table(ir, table).get(ir, name)
        })
    }
}
