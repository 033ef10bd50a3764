//! The functions that ops run, and private copies of them.

use regionir::dialects::func::{FuncOp, ReturnOp};
use regionir::prelude::*;
use regionir::transforms::signature;
use regionir::transforms::unshare::{self, Sharing, Site};

use crate::checks::ensure;
use crate::passes::names::FreshNames;
use crate::tf;

/// The kinds of op whose functions these passes change.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Kind {
    /// A `tf.If` or a `tf.Case`.
    Branch,
    Loop,
    /// A partitioned call, stateful or not.
    Call,
}

impl Kind {
    pub(super) fn of(ir: &Ir, op: Op) -> Option<Self> {
        if op.is::<tf::IfOp>(ir) || op.is::<tf::CaseOp>(ir) {
            Some(Self::Branch)
        } else if op.is::<tf::WhileOp>(ir) {
            Some(Self::Loop)
        } else {
            let is_call =
                op.is::<tf::PartitionedCallOp>(ir) || op.is::<tf::StatefulPartitionedCallOp>(ir);
            is_call.then_some(Self::Call)
        }
    }
}

/// The references from `op` to its functions, if it is of a [`Kind`]: the branches in order, or a
/// loop's body and then its condition. They are the properties that hold references, in declaration
/// order.
pub(super) fn sites(ir: &Ir, op: Op) -> Vec<Site> {
    let (Some(kind), Some(schema)) = (Kind::of(ir, op), op.schema(ir)) else { return Vec::new() };
    let is_reference = |attr: &Attr| attr.as_symbol_ref(ir).is_some();
    let mut sites = Vec::new();
    for property in schema.properties {
        let Some(value) = op.attr(ir, property.name) else { continue };
        if is_reference(&value) {
            sites.push(Site::attribute(ir, op, property.name));
        } else if let Some(items) = value.as_array(ir)
            && items.iter().all(is_reference)
        {
            sites.extend((0..items.len()).map(|index| Site::item(ir, op, property.name, index)));
        }
    }
    if kind == Kind::Loop {
        sites.reverse();
    }
    sites
}

/// The operands that `op` passes to its functions.
pub(super) fn inputs(ir: &Ir, op: Op) -> Values<'_> {
    op.operands(ir).slice(signature::passed_operands(ir, op).unwrap_or_default())
}

/// The function `@main` of `module`.
pub(super) fn main_function(ir: &Ir, module: Op) -> Option<Op> {
    if !module.has(ir, Traits::SYMBOL_TABLE) {
        return None;
    }
    SymbolTable::new(ir, module).lookup(ir, "main").filter(|op| op.is::<FuncOp>(ir))
}

/// A function of one block.
#[derive(Clone, Copy)]
pub(super) struct Body {
    pub(super) function: Op,
    pub(super) block: Block,
    exit: Op,
}

impl Body {
    pub(super) fn of(ir: &Ir, function: Op) -> Result<Self> {
        if let Some(func) = function.cast::<FuncOp>(ir)
            && let Some(block) = func.body(ir).only_block(ir)
            && let Some(exit) = block.terminator(ir)
            && exit.is::<ReturnOp>(ir)
        {
            return Ok(Self { function, block, exit });
        }
        Err(function.error(ir, "expect the function to have 1 block"))
    }

    pub(super) fn returned(self, ir: &Ir) -> Values<'_> {
        self.exit.operands(ir)
    }

    pub(super) fn returned_types(self, ir: &Ir) -> Vec<Type> {
        self.returned(ir).types(ir).collect()
    }

    pub(super) fn name(self, ir: &Ir) -> Ident {
        self.function.symbol_name(ir).expect("a function has a name")
    }

    pub(super) fn is_exit(self, op: Op) -> bool {
        op == self.exit
    }

    /// The index of the argument that the function returns as its result `index`, if it returns
    /// one.
    pub(super) fn returned_argument(self, ir: &Ir, index: usize) -> Option<usize> {
        let value = self.returned(ir).get(index)?;
        (value.definition(ir) == Definition::Argument(self.block)).then(|| value.index(ir))
    }
}

/// Finds and copies the functions of one module.
pub(super) struct Callees {
    pub(super) tables: SymbolTables,
    sharing: Sharing,
    names: FreshNames,
}

impl Callees {
    pub(super) fn new(ir: &mut Ir, module: Op) -> Self {
        let sharing = Sharing::new(ir, module);
        Self { tables: SymbolTables::new(), sharing, names: FreshNames::default() }
    }

    /// The functions of `op`, in the order of its [`sites`].
    pub(super) fn bodies(&mut self, ir: &Ir, op: Op) -> Result<Vec<Body>> {
        let body = |site: Site| Body::of(ir, site.function(ir, &mut self.tables)?);
        sites(ir, op).into_iter().map(body).collect()
    }

    /// The function of a partitioned call, whose verifier does not count the results.
    pub(super) fn called(&mut self, ir: &Ir, op: Op) -> Result<Body> {
        let path = op.attr(ir, "f").and_then(|callee| callee.as_symbol_ref(ir)).unwrap_or_default();
        ensure!(path.len() == 1, op, ir, "does not support call with nested references");
        let body = self.bodies(ir, op)?[0];
        let has_same_count = op.results(ir).len() == body.returned(ir).len();
        ensure!(has_same_count, op, ir, "must have as many results as its function");
        Ok(body)
    }

    /// Whether there is more than one reference to the function.
    pub(super) fn is_shared(&mut self, ir: &Ir, body: Body) -> bool {
        self.sharing.is_shared(ir, body.function, &mut self.tables)
    }

    /// Points `site` at a private copy of its function, whose name gains `suffix`.
    pub(super) fn copy(&mut self, ir: &mut Ir, site: Site, suffix: &str) -> Result<Body> {
        let copies = self.copy_all(ir, &[site], suffix)?;
        Body::of(ir, copies[0])
    }

    fn copy_all(&mut self, ir: &mut Ir, sites: &[Site], suffix: &str) -> Result<Vec<Op>> {
        let name_for = |ir: &Ir, original: Op, tables: &mut SymbolTables| {
            let table = original.parent_op(ir).expect("it was found in a table");
            let name = original.symbol_name(ir).expect("it was found by its name");
            let base = [name.as_bytes(ir), suffix.as_bytes()].concat();
            self.names.free(ir, tables.table(ir, table), base).as_bytes(ir).to_vec()
        };
        unshare::copy_all(ir, sites, name_for, &mut self.tables)
    }

    /// Gives `op` its own copy of each function that anything else refers to.
    pub(super) fn unshare(&mut self, ir: &mut Ir, op: Op) -> Result<Vec<Body>> {
        let bodies = self.bodies(ir, op)?;
        let has_same_branches = op.is::<tf::IfOp>(ir) && bodies[0].function == bodies[1].function;
        let mut pairs: Vec<_> = sites(ir, op).into_iter().zip(bodies).collect();
        // The order decides which copy comes first, and which site keeps the original. TensorFlow
        // copies a loop's condition first, and the second of two equal branches.
        if has_same_branches || op.is::<tf::WhileOp>(ir) {
            pairs.reverse();
        }

        // The last site keeps the original, if all the references to it are among these sites.
        let mut sites_by_function: HandleMap<Op, Vec<Site>> = HandleMap::new();
        for &(site, body) in &pairs {
            sites_by_function.get_or_insert_with(body.function, Vec::new).push(site);
        }
        let mut keepers = HandleSet::new();
        for (function, own) in sites_by_function {
            if !self.sharing.has_more_references_than(ir, function, own.len(), &mut self.tables) {
                keepers.extend(own.last().copied());
            }
        }
        // A copy of the function that holds `op` will refer to each of these functions too.
        let copies_op = |&(site, body): &(Site, Body)| {
            !keepers.contains(site) && body.function.is_ancestor_of(ir, op)
        };
        if pairs.iter().any(copies_op) {
            keepers = HandleSet::new();
        }
        let to_copy: Vec<Site> =
            pairs.iter().map(|&(site, _)| site).filter(|&site| !keepers.contains(site)).collect();
        self.copy_all(ir, &to_copy, "_lifted")?;
        self.bodies(ir, op)
    }
}
