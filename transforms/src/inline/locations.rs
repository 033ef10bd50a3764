//! The locations of inlined ops, which record the chain of calls that led to them.

use regionir_ir::{Block, Ir, Loc, LocKind, Op, Region};

/// A longer chain of call sites loses frames from its middle, so that its text can be read back.
const MAX_FRAMES: usize = 64;

/// `loc`, without its first frame if it has more than [`MAX_FRAMES`]. `next` picks the callee or
/// the caller of a call site, whichever continues the chain.
fn shorten(ir: &Ir, loc: Loc, next: fn(Loc, Loc) -> Loc) -> Loc {
    let step = |loc: &Loc| match loc.kind(ir) {
        LocKind::CallSite { callee, caller } => Some(next(callee, caller)),
        _ => None,
    };
    let is_too_long = std::iter::successors(Some(loc), step).nth(MAX_FRAMES).is_some();
    match step(&loc) {
        Some(rest) if is_too_long => rest,
        _ => loc,
    }
}

/// Notes in each location within `region` that it was reached through a call at `site`.
pub(super) fn add_call_site(ir: &mut Ir, region: Region, site: Loc) {
    let caller = shorten(ir, site, |_, caller| caller);
    let unknown = ir.unknown_loc();
    let relabel = |ir: &Ir, loc| match shorten(ir, loc, |callee, _| callee) {
        callee if callee == unknown && caller == unknown => unknown,
        callee => ir.loc(LocKind::CallSite { callee, caller }),
    };
    let ops: Vec<Op> = region.walk(ir).collect();
    let mut blocks: Vec<Block> = region.blocks(ir).skip(1).collect();
    for op in &ops {
        for nested in op.regions(ir) {
            blocks.extend(nested.blocks(ir));
        }
    }
    for block in blocks {
        for argument in block.arguments(ir).to_vec() {
            ir.set_argument_loc(argument, relabel(ir, argument.loc(ir)));
        }
    }
    for op in ops {
        ir.set_loc(op, relabel(ir, op.loc(ir)));
    }
}
