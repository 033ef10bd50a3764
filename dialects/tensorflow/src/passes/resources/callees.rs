//! The functions that ops run, and private copies of them.

use regionir::dialects::func::FuncOp;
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

/// Where `op` names its functions: the branches in order, or a loop's body and then its condition.
pub(super) fn sites(ir: &Ir, op: Op) -> Vec<Site> {
    let names: &[&str] = match Kind::of(ir, op) {
        Some(Kind::Branch) => match op.cast::<tf::CaseOp>(ir) {
            Some(case) => {
                let item = |index| Site::item(ir, op, "branches", index);
                return (0..case.branches(ir).len()).map(item).collect();
            }
            None => &["then_branch", "else_branch"],
        },
        Some(Kind::Loop) => &["body", "cond"],
        Some(Kind::Call) => &["f"],
        None => &[],
    };
    names.iter().map(|name| Site::attribute(ir, op, name)).collect()
}

/// The operands that `op` passes to its functions.
pub(super) fn inputs(ir: &Ir, op: Op) -> Values<'_> {
    op.operands(ir).slice(signature::passed_operands(ir, op).unwrap_or_default())
}

/// Whether `op` runs its own regions as a branch or a loop.
pub(super) fn is_region_control_flow(ir: &Ir, op: Op) -> bool {
    op.is::<tf::IfRegionOp>(ir) || op.is::<tf::CaseRegionOp>(ir) || op.is::<tf::WhileRegionOp>(ir)
}

/// The function `@main` of `module`.
pub(super) fn main_function(ir: &Ir, module: Op) -> Option<Op> {
    let main = module.has(ir, Traits::SYMBOL_TABLE).then(|| SymbolTable::new(ir, module))?;
    main.lookup(ir, "main").filter(|op| op.is::<FuncOp>(ir))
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
        let block = function.cast::<FuncOp>(ir).and_then(|it| it.region_at(ir, 0).only_block(ir));
        let exit = block.and_then(|it| it.terminator(ir)).filter(|it| it.name(ir) == "func.return");
        let body = block.zip(exit).map(|(block, exit)| Self { function, block, exit });
        body.ok_or_else(|| function.error(ir, "expect the function to have 1 block"))
    }

    pub(super) fn returned(self, ir: &Ir) -> Values<'_> {
        self.exit.operands(ir)
    }

    pub(super) fn is_exit(self, op: Op) -> bool {
        op == self.exit
    }

    /// The index of the argument that is the result `index`.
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
        let path = op.attr(ir, "f").and_then(|it| it.as_symbol_ref(ir)).unwrap_or_default();
        ensure!(path.len() == 1, op, ir, "does not support call with nested references");
        let body = self.bodies(ir, op)?[0];
        let fits = op.results(ir).len() == body.returned(ir).len();
        ensure!(fits, op, ir, "must have as many results as its function");
        Ok(body)
    }

    pub(super) fn is_shared(&mut self, ir: &Ir, body: Body) -> bool {
        self.sharing.is_shared(ir, body.function, &mut self.tables)
    }

    /// Points `site` at a private copy of its function, whose name gains `suffix`.
    pub(super) fn copy(&mut self, ir: &mut Ir, site: Site, suffix: &str) -> Result<Body> {
        let original = site.function(ir, &mut self.tables)?;
        let table = original.parent_op(ir).expect("it was found in a table");
        let name = original.symbol_name(ir).expect("it was found by its name");
        let base = [name.as_bytes(ir), suffix.as_bytes()].concat();
        let name = self.names.free(ir, self.tables.table(ir, table), base).as_bytes(ir).to_vec();
        let copy = unshare::copy(ir, site, name, &mut self.tables)?;
        Body::of(ir, copy)
    }

    /// Gives `op` its own copy of each function that anything else refers to.
    pub(super) fn unshare(&mut self, ir: &mut Ir, op: Op) -> Result<Vec<Body>> {
        let mut pairs: Vec<_> = sites(ir, op).into_iter().zip(self.bodies(ir, op)?).collect();
        // These two orders decide which copy comes first, and which branch keeps the original.
        let is_twin = op.is::<tf::IfOp>(ir) && pairs[0].1.function == pairs[1].1.function;
        if is_twin || op.is::<tf::WhileOp>(ir) {
            pairs.reverse();
        }
        for (site, body) in pairs {
            if self.is_shared(ir, body) {
                self.copy(ir, site, "_lifted")?;
            }
        }
        self.bodies(ir, op)
    }
}
