//! Writing a whole op, type, attribute or location, with the alias definitions that it needs.

use std::io;

use super::aliases::MAX_UNSHARED_WEIGHT;
use super::state::{
    AliasPolicy, Counters, Names, OpPrinter, Placement, PrintOptions, Printer, Sink,
};
use super::survey::op_needs_survey;
use crate::builtin::node::Node;
use crate::{Context, Ir, Op, Traits};

pub(super) fn print_op(
    ir: &Ir,
    op: Op,
    mut options: PrintOptions,
    sink: Sink<'_>,
) -> io::Result<()> {
    let scope = naming_scope(ir, op);
    if !options.generic && !options.assume_verified && scope.verify(ir).is_err() {
        options.generic = true;
    }
    let names = Names::new(ir, scope, options, Counters::default());
    let mut p = OpPrinter::new(Printer::new(ir, sink), ir, options, names);

    let is_file = op.parent_block(ir).is_none() && !options.local_scope;
    if options.debug_info || needs_survey(ir, op) {
        p.begin_survey(if is_file { AliasPolicy::AsMlir } else { AliasPolicy::IfNeeded });
        p.op(op);
        p.end_survey();
    }

    p.alias_definitions(Placement::Before);
    p.op(op);
    if is_file || p.definitions.has_any_after_op() || op.file_resources(ir).next().is_some() {
        p.text("\n");
    }
    p.alias_definitions(Placement::After);
    p.metadata(op.file_resources(ir));
    p.printer.finish()
}

pub(super) fn print_node(ctx: &Context, node: Node, sink: Sink<'_>) -> io::Result<()> {
    let mut p = Printer::new(ctx, sink);
    if node.summary(ctx).weight > MAX_UNSHARED_WEIGHT {
        p.begin_survey(AliasPolicy::IfNeeded);
        p.node(node);
        p.end_survey();
        p.alias_definitions(Placement::Before);
    }
    p.node(node);
    p.finish()
}

/// The op within which the values of `op` are named: the nearest isolated ancestor, or else the
/// root. It may be `op` itself.
fn naming_scope(ir: &Ir, op: Op) -> Op {
    let mut scope = op;
    while !scope.has(ir, Traits::ISOLATED)
        && let Some(parent) = scope.parent_op(ir)
    {
        scope = parent;
    }
    scope
}

/// Whether `root`, or an op within it, has a type or attribute that may need an alias.
fn needs_survey(ir: &Ir, root: Op) -> bool {
    ir.has_nodes_to_survey() && root.walk(ir).any(|op| op_needs_survey(ir, op))
}
