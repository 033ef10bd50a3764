//! Sparse conditional constant propagation.
//!
//! ```
//! use regionir::dialects;
//! use regionir::prelude::*;
//! use regionir::transforms::sccp;
//!
//! let mut ir = Ir::new(&Context::new(dialects::standard()));
//! let module = ir.parse(
//!     "func.func @f(%from: i32, %to: i32, %by: i32) -> i32 {
//!        %one = arith.constant 1 : i32
//!        %power = scf.for %i = %from to %to step %by iter_args(%x = %one) -> i32 : i32 {
//!          %square = arith.muli %x, %x : i32
//!          scf.yield %square : i32
//!        }
//!        return %power : i32
//!      }",
//! )?;
//! assert!(sccp::run(&mut ir, module));
//! assert!(module.display(&ir).to_string().contains("return %c1_i32"));
//! # Ok::<(), Diagnostic>(())
//! ```

use regionir_ir::interfaces::{Carries, Edge, Place, RegionFlow};
use regionir_ir::{HandleSet, InsertionPoint, Ir, Op, Region, Use, Value};

use crate::dataflow::{self, Constant, Constants};
use crate::fold::{Folder, is_constant};
use crate::graph::{self, Edges};
use crate::pass_manager::{self, Pass};
use crate::purity::Purity;
use crate::refused_constants;

/// Replaces each value within `root` that [`Constants`] proves constant, erases unused ops without
/// effects, and says whether anything changed.
///
/// It assumes the best until shown otherwise, so it finds constants that go round loops and through
/// recursion. Branches stay, and unreachable code is only folded. It takes linear time.
#[doc(alias = "SCCP")]
pub fn run(ir: &mut Ir, root: impl Into<Op>) -> bool {
    let root = root.into();
    let revision = ir.revision();
    let edges = Edges::of(ir, root);
    let solution = dataflow::forward(ir, root, &mut Constants);
    let known = |value| solution.state(value).copied().filter(|it| it.value().is_some());
    let mut folder = Folder::new(root);
    let mut found = Vec::new();
    let mut unreached = Vec::new();
    let mut repeating = HandleSet::new();
    for op in root.walk(ir).collect::<Vec<_>>() {
        if !edges.is_empty() && graph::is_node(ir, op) {
            continue;
        }
        if op != root && is_constant(ir, op) {
            folder.share(ir, op);
            continue;
        }
        let blocks = op.regions(ir).flat_map(|region| region.blocks(ir));
        let values = op.results(ir).chain(blocks.flat_map(|block| block.arguments(ir)));
        let values =
            values.filter(|&value| edges.is_empty() || !graph::has_no_room_for_constant(ir, value));
        let count = found.len();
        found.extend(values.filter_map(|value| Some((value, known(value)?, op))));
        if found.len() > count && op.regions(ir).len() > 0 {
            repeating.extend(repeating_exits(ir, op));
        }
        if op != root && op.parent_block(ir).is_some_and(|block| !solution.is_reachable(block)) {
            unreached.push(op);
        }
    }
    for (value, constant, owner) in found {
        replace(ir, &mut folder, value, constant, owner, &repeating);
    }
    // The analysis has no states there, and proving code unreachable should not leave more of it.
    for op in unreached {
        if ir.contains(op) {
            folder.fold(ir, op);
        }
    }

    // Users come after definitions, so one sweep from the end erases whole chains.
    let mut purity = Purity::default();
    let mut ops = root.walk_post_order(ir).collect::<Vec<_>>();
    ops.pop();
    for op in ops.into_iter().rev() {
        if ir.contains(op) && purity.is_dead(ir, op) {
            ir.erase_op(op);
        } else if ir.contains(op) && ir.revision() != revision {
            refused_constants::hide(ir, op);
        }
    }
    edges.restore(ir);
    ir.revision() != revision
}

/// The exits of the regions of `op` whose edges carry both their arguments and their exits'
/// operands. Such an exit repeats the arguments, and nothing else will do in their place.
fn repeating_exits(ir: &Ir, op: Op) -> Vec<Op> {
    let edges = op.interface::<dyn RegionFlow>(ir).map_or_else(Vec::new, |flow| flow.edges(ir));
    let starts = |carries| {
        let carry = edges.iter().filter(move |it| it.carries == carries && !it.is_control_only());
        carry.filter_map(
            |it: &Edge| if let Place::Region(from) = it.from { Some(from) } else { None },
        )
    };
    let with_operands: HandleSet<Region> = starts(Carries::Operands).collect();
    let with_both = starts(Carries::Arguments).filter(|&region| with_operands.contains(region));
    with_both.flat_map(|region| region.exits(ir)).collect()
}

/// Replaces `value`, a result of `owner` or an argument within it, if a dialect can make `constant`.
fn replace(
    ir: &mut Ir,
    folder: &mut Folder,
    value: Value,
    constant: Constant,
    owner: Op,
    repeating: &HandleSet<Op>,
) -> Option<()> {
    let block = value.parent_block(ir)?;
    let is_argument = value.defining_op(ir).is_none();
    let may_change = |ir: &Ir, Use { op, .. }| {
        !(is_argument && repeating.contains(op) && op.parent_block(ir) == Some(block))
    };
    value.uses(ir).find(|&it| may_change(ir, it))?;
    let attr = constant.value()?;
    let loc = value.loc(ir);
    let ty = value.ty(ir);
    let mut dialects =
        [owner.op_name(ir), constant.origin()?].into_iter().filter_map(|it| it.dialect(ir));
    let state = dialects.find_map(|dialect| dialect.make_constant(ir, loc, attr, ty))?;
    let replacement = folder.create(ir, InsertionPoint::Start(block), &state);
    ir.replace_uses_if(value, replacement, may_change);
    Some(())
}

/// The pass `sccp`.
#[doc(alias = "createSCCPPass")]
pub fn pass() -> impl Pass + Clone {
    pass_manager::from_fn(
        "sccp",
        "Propagate constants through branches, regions and calls",
        |ir, op, _| {
            run(ir, op);
            Ok(())
        },
    )
}
