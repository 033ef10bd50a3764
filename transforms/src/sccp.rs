//! Sparse conditional constant propagation.

use regionir_ir::{InsertionPoint, Ir, Op, Value};

use crate::dataflow::{self, Constant, Constants};
use crate::fold::{Folder, is_constant};
use crate::pass::{self, Pass};
use crate::purity::Purity;

/// Replaces each value within `root` that [`Constants`] proves constant, erases unused ops without
/// effects, and says whether anything changed.
///
/// It assumes the best until shown otherwise, so it finds constants that go round loops and through
/// recursion. Branches stay, and unreachable code is only folded. It takes linear time.
#[doc(alias = "SCCP")]
pub fn run(ir: &mut Ir, root: impl Into<Op>) -> bool {
    let (root, revision) = (root.into(), ir.revision());
    let solution = dataflow::forward(ir, root, &mut Constants);
    let known = |value| solution.state(value).copied().filter(|it| it.value().is_some());
    let (mut folder, mut found, mut unreached) = (Folder::new(root), Vec::new(), Vec::new());
    for op in root.walk(ir).collect::<Vec<_>>() {
        if op != root && is_constant(ir, op) {
            folder.share(ir, op);
            continue;
        }
        let blocks = op.regions(ir).flat_map(|region| region.blocks(ir));
        let values = op.results(ir).chain(blocks.flat_map(|block| block.arguments(ir)));
        found.extend(values.filter_map(|value| Some((value, known(value)?, op))));
        if op != root && op.parent_block(ir).is_some_and(|block| !solution.is_reachable(block)) {
            unreached.push(op);
        }
    }
    for (value, constant, owner) in found {
        replace(ir, &mut folder, value, constant, owner);
    }
    // The analysis has no states there, and proving code unreachable should not leave more of it.
    for op in unreached {
        if ir.contains(op) {
            folder.fold(ir, op);
        }
    }

    // Users come after definitions, so one sweep from the end erases whole chains.
    let (mut purity, mut ops) = (Purity::default(), root.walk_post_order(ir).collect::<Vec<_>>());
    ops.pop();
    for op in ops.into_iter().rev() {
        if ir.contains(op) && purity.is_dead(ir, op) {
            ir.erase_op(op);
        }
    }
    ir.revision() != revision
}

/// Replaces `value`, a result of `owner` or an argument within it, if a dialect can make `constant`.
fn replace(
    ir: &mut Ir,
    folder: &mut Folder,
    value: Value,
    constant: Constant,
    owner: Op,
) -> Option<()> {
    let block = value.parent_block(ir).filter(|_| value.is_used(ir))?;
    let (attr, loc, ty) = (constant.value()?, value.loc(ir), value.ty(ir));
    let mut dialects =
        [owner.op_name(ir), constant.origin()?].into_iter().filter_map(|it| it.dialect(ir));
    let state = dialects.find_map(|dialect| dialect.make_constant(ir, loc, attr, ty))?;
    let replacement = folder.create(ir, InsertionPoint::Start(block), &state);
    ir.replace_all_uses(value, replacement);
    Some(())
}

/// The pass `sccp`.
pub fn pass() -> impl Pass + Clone {
    pass::from_fn("sccp", "Propagate constants through branches, regions and calls", |ir, op, _| {
        run(ir, op);
        Ok(())
    })
}
