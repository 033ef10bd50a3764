//! Which standard ops need more than their schemas say. The folder `standard` implements each case.

use regionir::prelude::*;
use regionir::transforms::lift::{Allocate, Free, Load, Store};

use super::feature::Feature;
use super::options::{Options, WEIGHT_ONE};

/// A step that is written by hand.
#[derive(Clone, Copy)]
pub(super) enum StandardStep {
    Call,
    IndirectCall,
    Switch,
    For,
    While,
    Parallel,
    Forall,
    /// A loop or a recursion that might not terminate.
    EndlessLoop,
    /// A branch on a value that is poison only when an enclosing conditional skips the branch.
    GuardedPoison,
    Memory(MemoryStep),
    View(ViewStep),
    /// A block that updates a variable, and branches to itself.
    SelfLoop,
    /// A store to a variable, and a conditional that loads it.
    NestedLoad,
    Poison,
    Unreachable,
    /// Adds nothing. This takes the place of an op that cannot be made in this context.
    Skip,
}

/// A step on memrefs.
#[derive(Clone, Copy)]
pub(super) enum MemoryStep {
    /// An allocation by the op of this name.
    Allocate(&'static str),
    Load,
    Store,
    Dealloc,
    Realloc,
    Global,
    Copy,
    Transfer,
    Atomic,
    GenericAtomic,
    Prefetch,
    Scope,
    /// Memrefs that an entry point takes.
    Argument,
    /// A call that takes memrefs.
    Call,
    /// A choice between two memrefs.
    Merge,
}

/// A step that makes a view, and accesses or describes it.
#[derive(Clone, Copy)]
pub(super) enum ViewStep {
    SubView,
    Transpose,
    Collapse,
    Expand,
    Reinterpret,
    Reshape,
    Bytes,
    Metadata,
    Cast,
    SpaceCast,
    Aligned,
    Distinct,
    Dim,
    Rank,
    Address,
}

impl MemoryStep {
    fn for_op(name: &'static str) -> Option<Self> {
        Some(match name.strip_prefix("memref.")? {
            "alloc" | "alloca" => Self::Allocate(name),
            "load" => Self::Load,
            "store" => Self::Store,
            "dealloc" => Self::Dealloc,
            "realloc" => Self::Realloc,
            "get_global" => Self::Global,
            "copy" => Self::Copy,
            "dma_start" | "dma_wait" => Self::Transfer,
            "atomic_rmw" => Self::Atomic,
            "generic_atomic_rmw" => Self::GenericAtomic,
            "alloca_scope" => Self::Scope,
            "prefetch" => Self::Prefetch,
            _ => return None,
        })
    }
}

impl ViewStep {
    fn for_op(name: &str) -> Option<Self> {
        Some(match name.strip_prefix("memref.")? {
            "subview" => Self::SubView,
            "transpose" => Self::Transpose,
            "collapse_shape" => Self::Collapse,
            "expand_shape" => Self::Expand,
            "reinterpret_cast" => Self::Reinterpret,
            "reshape" => Self::Reshape,
            "view" => Self::Bytes,
            "extract_strided_metadata" => Self::Metadata,
            "cast" => Self::Cast,
            "memory_space_cast" => Self::SpaceCast,
            "assume_alignment" => Self::Aligned,
            "distinct_objects" => Self::Distinct,
            "dim" => Self::Dim,
            "rank" => Self::Rank,
            "extract_aligned_pointer_as_index" => Self::Address,
            _ => return None,
        })
    }
}

/// What an op does to a variable, as its interface of `lift` says.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Allocate,
    Load,
    Store,
    Free,
}

impl Role {
    /// The role of the op `name`. Only an op can be asked for its interfaces, so this makes an empty
    /// one in `scratch`.
    pub(super) fn for_op(scratch: &mut Ir, name: &str) -> Option<Self> {
        let state = OperationState::new(scratch.op_name(name), scratch.unknown_loc());
        let op = OpBuilder::new(scratch).create_op(&state);
        let roles = [
            op.interface::<dyn Allocate>(scratch).map(|_| Self::Allocate),
            op.interface::<dyn Load>(scratch).map(|_| Self::Load),
            op.interface::<dyn Store>(scratch).map(|_| Self::Store),
            op.interface::<dyn Free>(scratch).map(|_| Self::Free),
        ];
        roles.into_iter().flatten().next()
    }
}

impl StandardStep {
    /// The step that makes the op `name`, if its schema does not say enough.
    pub(super) fn for_op(ctx: &Context, name: &'static str) -> Option<Self> {
        // Skip loops if arith is not registered, since making them terminate needs arith ops.
        let if_arith = |step| if ctx.dialect("arith").is_some() { step } else { Self::Skip };
        Some(match name {
            "func.call" => Self::Call,
            "func.call_indirect" | "func.constant" => Self::IndirectCall,
            "cf.switch" => Self::Switch,
            "scf.for" => if_arith(Self::For),
            "scf.while" => if_arith(Self::While),
            "scf.parallel" => if_arith(Self::Parallel),
            "scf.forall" => if_arith(Self::Forall),
            "ub.poison" => if_arith(Self::Poison),
            "ub.unreachable" => if_arith(Self::Unreachable),
            _ => MemoryStep::for_op(name)
                .map(Self::Memory)
                .or(ViewStep::for_op(name).map(Self::View))?,
        })
    }

    pub(super) fn needs_memref(self) -> bool {
        matches!(self, Self::Memory(_) | Self::View(_) | Self::SelfLoop | Self::NestedLoad)
    }

    /// The steps that make a pattern of several ops and that `options` allow, with their weights.
    pub(super) fn patterns(options: &Options) -> Vec<(u64, Self)> {
        let is_possible = options.has(Feature::Regions)
            && options.has(Feature::Captures)
            && ["arith.constant", "arith.cmpi", "scf.if"].iter().all(|name| options.may_add(name));
        let mut steps = Vec::new();
        if is_possible && options.has(Feature::EndlessLoops) {
            steps.push((6 * WEIGHT_ONE, Self::EndlessLoop));
        }
        if is_possible && options.has(Feature::GuardedPoison) {
            steps.push((3 * WEIGHT_ONE, Self::GuardedPoison));
        }
        if is_possible {
            steps.push((4 * WEIGHT_ONE, Self::NestedLoad));
        }
        if options.has(Feature::Branches)
            && options.has(Feature::BackEdges)
            && ["arith.constant", "cf.cond_br"].iter().all(|name| options.may_add(name))
        {
            steps.push((4 * WEIGHT_ONE, Self::SelfLoop));
        }
        if options.may_add("memref.load") {
            steps.push((WEIGHT_ONE, Self::Memory(MemoryStep::Argument)));
            if options.may_add("arith.select") {
                steps.push((WEIGHT_ONE, Self::Memory(MemoryStep::Merge)));
            }
            if options.has(Feature::Calls) && options.may_add("func.call") {
                steps.push((2 * WEIGHT_ONE, Self::Memory(MemoryStep::Call)));
            }
        }
        steps
    }
}

/// A change to the operands or properties of an op, just before the op is made from its schema.
#[derive(Clone, Copy)]
pub(super) enum Adjustment {
    Division,
    Shift,
    FloatToInt,
    OverflowFlags,
    FastMathFlags,
    FloatComparison,
    Scaling,
    Clamping,
    Assertion,
    SwitchFlag,
}

impl Adjustment {
    /// Whether it only adds flags, so that the op may have any operands.
    pub(super) fn only_adds_flags(self) -> bool {
        matches!(self, Self::OverflowFlags | Self::FastMathFlags)
    }

    pub(super) fn for_op(name: &str) -> Option<Self> {
        Some(match name {
            "arith.divsi" | "arith.divui" | "arith.remsi" | "arith.remui" => Self::Division,
            "arith.ceildivsi" | "arith.ceildivui" | "arith.floordivsi" => Self::Division,
            "arith.shli" | "arith.shrsi" | "arith.shrui" => Self::Shift,
            "arith.fptosi" | "arith.fptoui" => Self::FloatToInt,
            "arith.addi" | "arith.subi" | "arith.muli" | "arith.trunci" => Self::OverflowFlags,
            "arith.addf" | "arith.subf" | "arith.mulf" | "arith.divf" => Self::FastMathFlags,
            "arith.extf" | "arith.truncf" => Self::FastMathFlags,
            "arith.cmpf" => Self::FloatComparison,
            "arith.scaling_extf" | "arith.scaling_truncf" => Self::Scaling,
            "index.divs" | "index.divu" | "index.rems" | "index.remu" => Self::Division,
            "index.ceildivs" | "index.ceildivu" | "index.floordivs" => Self::Division,
            "index.shl" | "index.shrs" | "index.shru" => Self::Shift,
            // An exponent, like the amount of a shift, should not be negative.
            "math.ipowi" => Self::Shift,
            "math.clampf" => Self::Clamping,
            "cf.assert" => Self::Assertion,
            "scf.index_switch" => Self::SwitchFlag,
            _ => return None,
        })
    }
}
