//! The passes of the compiler. Each takes the bug to switch on, if any.

mod build;
mod closures;
mod dead_stores;
mod flatten;
mod forward;
mod lower_arithmetic;
mod lower_control;
mod simplify;
mod variables;

use regionir::prelude::*;
use regionir::transforms::pass::{self, Pipeline};

use crate::bug::Bug;

/// One pass of the compiler.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stage {
    CaptureByValue,
    Inline,
    Flatten,
    Forward,
    DeadStores,
    Simplify,
    LowerControl,
    LowerArithmetic,
}

impl Stage {
    /// All of them, in the order that the compiler runs them.
    pub(crate) const ALL: [Self; 8] = [
        Self::CaptureByValue,
        Self::Inline,
        Self::Flatten,
        Self::Forward,
        Self::DeadStores,
        Self::Simplify,
        Self::LowerControl,
        Self::LowerArithmetic,
    ];

    /// The pass that `bug` is planted in.
    pub(crate) fn of(bug: Bug) -> Self {
        use Bug::*;
        match bug {
            DivisionRoundsDown | MinimumIsPowerOfTwo | ShiftAmountsWrap => Self::Simplify,
            ComparisonIgnoresOverflow | EdgeArgumentsIgnored => Self::Simplify,
            EarlierUpdateDropped | RepackIgnoresOrder | UpdateByValue => Self::Simplify,
            CaptureIsNoEscape | BackEdgeForgotten | ReferencesNeverAlias => Self::Forward,
            StoreDeadAcrossExit | LastStoreInLoopErased => Self::DeadStores,
            CapturedBeforeWrite => Self::CaptureByValue,
            ParameterMappedOnce => Self::Inline,
            NestedTupleOffset => Self::Flatten,
            LabelIgnored | ContinueSkipsIncrement | ReturnOnlyLeavesLoop => Self::LowerControl,
            ShiftAmountUnmasked => Self::LowerArithmetic,
        }
    }
}

/// A pipeline of `stages`, with `bug` switched on.
pub(crate) fn pipeline(stages: &[Stage], bug: Option<Bug>) -> Pipeline {
    let mut pipeline = Pipeline::on("builtin.module");
    for stage in stages {
        let (name, run): (_, fn(&mut Ir, Op, Option<Bug>)) = match stage {
            Stage::CaptureByValue => ("lark-capture-by-value", closures::capture_by_value),
            Stage::Inline => ("lark-inline", closures::inline),
            Stage::Flatten => ("lark-flatten", flatten::run),
            Stage::Forward => ("lark-forward", forward::run),
            Stage::DeadStores => ("lark-dead-stores", dead_stores::run),
            Stage::Simplify => ("lark-simplify", simplify::run),
            Stage::LowerControl => ("lark-lower-control", lower_control::run),
            Stage::LowerArithmetic => ("lark-lower-arithmetic", lower_arithmetic::run),
        };
        pipeline = pipeline.then(pass::from_fn(name, "", move |ir, root, _| {
            run(ir, root, bug);
            Ok(())
        }));
    }
    pipeline
}
