//! Keeping the stack from growing when a callee's stack allocations move into a loop.
//!
//! A stack allocation lives until its frame is left. A call leaves a frame each time it runs, but an
//! inlined body does not. So where a call may run several times in one frame, the callee's
//! allocations must move to the entry of that frame, or the call must stay.

use std::cell::LazyCell;

use regionir_ir::interfaces::{EffectKind, Function, Loop, Place, RegionFlow};
use regionir_ir::{InsertionPoint, Ir, Op, Region, Traits};

use crate::analysis::blocks_on_cycles;
use crate::memory::{Address, AliasAnalysis, Origin};
use crate::patterns::matchers;

/// Where an op runs, relative to the closest enclosing stack frame.
#[derive(Clone, Copy)]
pub(super) struct Site {
    /// The region whose exit frees the stack allocations of this site.
    frame: Region,
    /// Whether the op may run more than once before the frame is left.
    may_repeat: bool,
    /// Whether the op's runs may share one allocation at the entry of the frame.
    can_hoist: bool,
}

impl Site {
    /// The site of the entry block of `frame`.
    pub(super) fn entry_of(frame: Region) -> Self {
        Self { frame, may_repeat: false, can_hoist: true }
    }

    /// The site of the entry block of `region`, whose op `owner` is at this site.
    fn enter(self, ir: &Ir, owner: Op, region: Region) -> Self {
        if is_frame(ir, owner) {
            return Self::entry_of(region);
        }
        let loop_op = owner.interface::<dyn Loop>(ir);
        let runs_once = loop_op.is_none() && enters_one_region(ir, owner);
        let is_sequential = runs_once || loop_op.is_some_and(|loop_op| loop_op.is_sequential(ir));
        // Without `recursive_effects`, the region might still run after its op has finished.
        let is_transparent =
            owner.has(ir, Traits::RECURSIVE_EFFECTS) && !owner.has(ir, Traits::ISOLATED);
        Self {
            frame: self.frame,
            may_repeat: self.may_repeat || !runs_once,
            can_hoist: self.can_hoist && is_sequential && is_transparent,
        }
    }

    /// Calls `visit` with each op within `region` and its site, given that the entry block of
    /// `region` is at this site. It skips the bodies of nested functions.
    pub(super) fn walk(self, ir: &Ir, region: Region, mut visit: impl FnMut(Op, Self)) {
        let mut pending = vec![(region, self)];
        while let Some((region, entry)) = pending.pop() {
            let cyclic = blocks_on_cycles(ir, region);
            for block in region.blocks(ir) {
                let site = Self { may_repeat: entry.may_repeat || cyclic.contains(block), ..entry };
                for op in block.ops(ir) {
                    visit(op, site);
                    if op.regions(ir).len() > 0 && op.interface::<dyn Function>(ir).is_none() {
                        let enter = |inner| (inner, site.enter(ir, op, inner));
                        pending.extend(op.regions(ir).map(enter));
                    }
                }
            }
        }
    }

    /// Whether a callee that uses its frame as `usage` says may be inlined here.
    pub(super) fn accepts(self, usage: FrameUsage) -> bool {
        match usage {
            FrameUsage::Unused => true,
            FrameUsage::Fixed => !self.may_repeat || self.can_hoist,
            FrameUsage::Variable => !self.may_repeat,
        }
    }

    /// Moves the stack allocations of `inlined`, the outermost ops of a callee that this site
    /// [accepts](Self::accepts), to the entry of the frame if the site may repeat.
    pub(super) fn hoist_allocations(self, ir: &mut Ir, inlined: &[Op]) {
        if !self.may_repeat {
            return;
        }
        let mut allocations = Vec::new();
        for mut walk in inlined.iter().map(|op| op.walk(ir)) {
            while let Some(op) = walk.next() {
                if is_frame(ir, op) {
                    walk.skip_regions();
                } else if is_stack_allocation(ir, op) {
                    allocations.push(op);
                }
            }
        }
        let entry = self.frame.entry(ir).expect("the frame held the call");
        for allocation in allocations.into_iter().rev() {
            let constants = allocation.operands(ir).filter_map(|size| size.defining_op(ir));
            let moved: Vec<Op> = std::iter::once(allocation).chain(constants).collect();
            for op in moved {
                ir.move_op(op, InsertionPoint::Start(entry));
            }
        }
    }
}

/// What a function allocates in its own frame.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum FrameUsage {
    Unused,
    /// Each allocation has a fixed size, runs at most once, and could move to the entry. None
    /// escapes, so no other code can tell if several calls share it.
    Fixed,
    Variable,
}

impl FrameUsage {
    /// The usage of `function`, whose body is `body`.
    pub(super) fn of(ir: &Ir, function: Op, body: Region) -> Self {
        let mut usage = Self::Unused;
        let aliases = LazyCell::new(|| AliasAnalysis::new(ir, function));
        Site::entry_of(body).walk(ir, body, |op, site| {
            if site.frame == body && is_stack_allocation(ir, op) {
                let is_fixed = !site.may_repeat
                    && site.can_hoist
                    && only_reserves_space(ir, op)
                    && !op.results(ir).any(|address| aliases.escapes(address));
                usage = usage.max(if is_fixed { Self::Fixed } else { Self::Variable });
            }
        });
        usage
    }
}

pub(super) fn is_stack_allocation(ir: &Ir, op: Op) -> bool {
    op.interface::<dyn Address>(ir).is_some_and(|address| {
        op.results(ir).any(|result| matches!(address.origin(ir, result), Origin::Stack { .. }))
    })
}

/// Whether `allocation` has a constant size, and leaves the memory uninitialized.
fn only_reserves_space(ir: &Ir, allocation: Op) -> bool {
    allocation.regions(ir).len() == 0
        && allocation.operands(ir).all(|size| matchers::integer(ir, size).is_some())
        && allocation.all_effects(ir, |_, effect| effect.kind == EffectKind::Allocate)
}

fn is_frame(ir: &Ir, op: Op) -> bool {
    op.has(ir, Traits::STACK_FRAME) || op.interface::<dyn Function>(ir).is_some()
}

/// Whether `op` is known to run at most one of its regions, once.
fn enters_one_region(ir: &Ir, op: Op) -> bool {
    op.interface::<dyn RegionFlow>(ir).is_some_and(|flow| {
        flow.edges(ir).iter().all(|edge| edge.from == Place::Op || edge.to == Place::Op)
    })
}
