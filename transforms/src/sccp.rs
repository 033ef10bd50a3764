//! Sparse conditional constant propagation.

use regionir_ir::{HandleSet, InsertionPoint, Ir, Op, Value};

use crate::dataflow::{self, Constant, Constants};
use crate::fold::{Folder, is_constant};
use crate::pass::{self, Pass};
use crate::purity::Purity;

/// Replaces each value within `root` that [`Constants`] proves constant, erases the ops that this
/// leaves dead, and says whether anything changed.
///
/// It assumes the best until shown otherwise, so it finds constants that go round loops and through
/// recursion. Branches and unreachable code are left for `canonicalize`. It takes linear time.
#[doc(alias = "SCCP")]
pub fn run(ir: &mut Ir, root: impl Into<Op>) -> bool {
    let (root, revision) = (root.into(), ir.revision());
    let solution = dataflow::forward(ir, root, &mut Constants);
    let known = |value| solution.state(value).copied().filter(|it| it.value().is_some());
    let (mut folder, mut suspects) = (Folder::new(root), HandleSet::new());
    let mut found = Vec::new();
    for op in root.walk(ir).collect::<Vec<_>>() {
        let is_reached = op.parent_block(ir).is_some_and(|it| solution.is_reachable(it));
        if is_reached && is_constant(ir, op) {
            suspects.insert(folder.share(ir, op));
            continue;
        }
        let blocks = op.regions(ir).flat_map(|region| region.blocks(ir));
        let values = op.results(ir).chain(blocks.flat_map(|block| block.arguments(ir)));
        found.extend(values.filter_map(|it| Some((it, known(it)?, op))));
        if is_reached && op.results(ir).all(|result| known(result).is_some()) {
            suspects.insert(op);
        }
    }
    for (value, constant, owner) in found {
        suspects.extend(replace(ir, &mut folder, value, constant, owner));
    }

    // Users come after definitions, so one sweep from the end erases whole chains.
    let mut purity = Purity::default();
    for op in root.walk(ir).skip(1).collect::<Vec<_>>().into_iter().rev() {
        if suspects.contains(op) && purity.is_dead(ir, op) {
            let operands = op.walk(ir).flat_map(|op| op.operands(ir));
            suspects.extend(operands.filter_map(|value| value.defining_op(ir)));
            ir.erase_op(op);
        }
    }
    ir.revision() != revision
}

/// Replaces `value`, a result of `owner` or an argument within it, and returns the constant op.
fn replace(
    ir: &mut Ir,
    folder: &mut Folder,
    value: Value,
    constant: Constant,
    owner: Op,
) -> Option<Op> {
    let block = value.parent_block(ir).filter(|_| value.is_used(ir))?;
    let (attr, loc, ty) = (constant.value()?, value.loc(ir), value.ty(ir));
    let mut dialects =
        [owner.op_name(ir), constant.origin()?].into_iter().filter_map(|it| it.dialect(ir));
    let state = dialects.find_map(|dialect| dialect.make_constant(ir, loc, attr, ty))?;
    let replacement = folder.create(ir, InsertionPoint::Start(block), &state);
    ir.replace_all_uses(value, replacement);
    replacement.defining_op(ir)
}

/// The pass `sccp`.
pub fn pass() -> impl Pass + Clone {
    pass::from_fn("sccp", "Propagate constants through branches, regions and calls", |ir, op, _| {
        run(ir, op);
        Ok(())
    })
}
