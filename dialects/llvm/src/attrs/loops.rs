//! Hints for the optimization of a loop, which its latch branch carries. An absent field leaves the
//! choice to LLVM.

use regionir::prelude::*;

use super::aliasing::AccessGroupAttr;
use super::classes::{FusedLoc, IntegerAttr};

/// `#llvm.loop_annotation<mustProgress = true>`: all the hints for one loop.
#[derive(Clone, Debug, Default, PartialEq, Eq, DialectAttr)]
#[dialect_attr("llvm.loop_annotation", camel_case, alias)]
pub struct LoopAnnotationAttr {
    /// Whether only the transformations that a hint asks for may run.
    pub disable_nonforced: Option<bool>,
    /// The hints for vectorization.
    pub vectorize: Option<AttrOf<LoopVectorizeAttr>>,
    /// The hints for interleaving.
    pub interleave: Option<AttrOf<LoopInterleaveAttr>>,
    /// The hints for unrolling.
    pub unroll: Option<AttrOf<LoopUnrollAttr>>,
    /// The hints for unroll-and-jam.
    pub unroll_and_jam: Option<AttrOf<LoopUnrollAndJamAttr>>,
    /// The hints for loop-invariant code motion.
    pub licm: Option<AttrOf<LoopLICMAttr>>,
    /// The hints for distribution.
    pub distribute: Option<AttrOf<LoopDistributeAttr>>,
    /// The hints for software pipelining.
    pub pipeline: Option<AttrOf<LoopPipelineAttr>>,
    /// What has been peeled off.
    pub peeled: Option<AttrOf<LoopPeeledAttr>>,
    /// The hints for unswitching.
    pub unswitch: Option<AttrOf<LoopUnswitchAttr>>,
    /// Whether the loop must terminate or have an observable effect.
    pub must_progress: Option<bool>,
    /// Whether the loop has been vectorized.
    pub is_vectorized: Option<bool>,
    /// Where the loop starts in the source.
    pub start_loc: Option<FusedLoc>,
    /// Where the loop ends in the source.
    pub end_loc: Option<FusedLoc>,
    /// The accesses that do not depend on those of other iterations.
    #[list]
    pub parallel_accesses: Vec<AttrOf<AccessGroupAttr>>,
}

/// `#llvm.loop_vectorize<width = 4 : i32>`
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, DialectAttr)]
#[dialect_attr("llvm.loop_vectorize", camel_case, alias)]
pub struct LoopVectorizeAttr {
    /// Whether the loop must not be vectorized.
    pub disable: Option<bool>,
    /// Whether to mask the last iterations.
    pub predicate_enable: Option<bool>,
    /// Whether to use scalable vectors.
    pub scalable_enable: Option<bool>,
    /// The number of lanes.
    pub width: Option<IntegerAttr>,
    /// The hints for the vectorized loop.
    pub followup_vectorized: Option<AttrOf<LoopAnnotationAttr>>,
    /// The hints for the loop over the remaining iterations.
    pub followup_epilogue: Option<AttrOf<LoopAnnotationAttr>>,
    /// The hints for each loop that results.
    pub followup_all: Option<AttrOf<LoopAnnotationAttr>>,
}

/// `#llvm.loop_interleave<count = 2 : i32>`
#[derive(Clone, Copy, Debug, PartialEq, Eq, DialectAttr)]
#[dialect_attr("llvm.loop_interleave", alias, format = "`<` struct(params) `>`")]
pub struct LoopInterleaveAttr {
    /// The number of iterations to interleave.
    pub count: IntegerAttr,
}

/// `#llvm.loop_unroll<count = 4 : i32>`
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, DialectAttr)]
#[dialect_attr("llvm.loop_unroll", camel_case, alias)]
pub struct LoopUnrollAttr {
    /// Whether the loop must not be unrolled.
    pub disable: Option<bool>,
    /// The number of copies of the body.
    pub count: Option<IntegerAttr>,
    /// Whether a loop with an unknown trip count must not be unrolled.
    pub runtime_disable: Option<bool>,
    /// Whether to unroll all iterations.
    pub full: Option<bool>,
    /// The hints for the unrolled loop.
    pub followup_unrolled: Option<AttrOf<LoopAnnotationAttr>>,
    /// The hints for the loop over the remaining iterations.
    pub followup_remainder: Option<AttrOf<LoopAnnotationAttr>>,
    /// The hints for each loop that results.
    pub followup_all: Option<AttrOf<LoopAnnotationAttr>>,
}

/// `#llvm.loop_unroll_and_jam<count = 4 : i32>`: unrolling an outer loop, and fusing the copies of
/// the inner loop.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, DialectAttr)]
#[dialect_attr("llvm.loop_unroll_and_jam", camel_case, alias)]
pub struct LoopUnrollAndJamAttr {
    /// Whether the transformation must not run.
    pub disable: Option<bool>,
    /// The number of copies of the body.
    pub count: Option<IntegerAttr>,
    /// The hints for the unrolled outer loop.
    pub followup_outer: Option<AttrOf<LoopAnnotationAttr>>,
    /// The hints for the fused inner loop.
    pub followup_inner: Option<AttrOf<LoopAnnotationAttr>>,
    /// The hints for the outer loop over the remaining iterations.
    pub followup_remainder_outer: Option<AttrOf<LoopAnnotationAttr>>,
    /// The hints for the inner loop of the remaining iterations.
    pub followup_remainder_inner: Option<AttrOf<LoopAnnotationAttr>>,
    /// The hints for each loop that results.
    pub followup_all: Option<AttrOf<LoopAnnotationAttr>>,
}

/// `#llvm.loop_licm<disable = true>`
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, DialectAttr)]
#[dialect_attr("llvm.loop_licm", camel_case, alias)]
pub struct LoopLICMAttr {
    /// Whether invariant code must stay in the loop.
    pub disable: Option<bool>,
    /// Whether the loop must not be duplicated to move invariant code.
    pub versioning_disable: Option<bool>,
}

/// `#llvm.loop_distribute<disable = false>`: splitting a loop into several.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, DialectAttr)]
#[dialect_attr("llvm.loop_distribute", camel_case, alias)]
pub struct LoopDistributeAttr {
    /// Whether the loop must not be split.
    pub disable: Option<bool>,
    /// The hints for the loops whose iterations are independent.
    pub followup_coincident: Option<AttrOf<LoopAnnotationAttr>>,
    /// The hints for the loops whose iterations depend on each other.
    pub followup_sequential: Option<AttrOf<LoopAnnotationAttr>>,
    /// The hints for the original loop, if it is kept.
    pub followup_fallback: Option<AttrOf<LoopAnnotationAttr>>,
    /// The hints for each loop that results.
    pub followup_all: Option<AttrOf<LoopAnnotationAttr>>,
}

/// `#llvm.loop_pipeline<initiationinterval = 2 : i32>`
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, DialectAttr)]
#[dialect_attr("llvm.loop_pipeline", alias)]
pub struct LoopPipelineAttr {
    /// Whether the loop must not be pipelined.
    pub disable: Option<bool>,
    /// The number of cycles between the starts of two iterations.
    pub initiationinterval: Option<IntegerAttr>,
}

/// `#llvm.loop_peeled<count = 1 : i32>`
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, DialectAttr)]
#[dialect_attr("llvm.loop_peeled", alias)]
pub struct LoopPeeledAttr {
    /// The number of iterations that have been peeled off.
    pub count: Option<IntegerAttr>,
}

/// `#llvm.loop_unswitch<partialDisable = true>`
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, DialectAttr)]
#[dialect_attr("llvm.loop_unswitch", camel_case, alias)]
pub struct LoopUnswitchAttr {
    /// Whether a condition that is invariant on only some paths must stay in the loop.
    pub partial_disable: Option<bool>,
}
