//! The mistakes that can be switched on in the passes.
//!
//! The list is fixed. A bug that the kit misses stays in it.

/// One mistake, of a kind that the trackers of production compilers show.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Bug {
    /// A division by a power of two becomes a plain shift, which rounds negative numbers down.
    DivisionRoundsDown,
    /// The smallest number has one bit set, so it is taken for a positive power of two.
    MinimumIsPowerOfTwo,
    /// Two shifts are merged although the sum of their amounts reaches the width, and wraps.
    ShiftAmountsWrap,
    /// A constant moves across `<` as it may across `==`, although the addition can overflow.
    ComparisonIgnoresOverflow,
    /// Of two updates of a tuple, the first is dropped although it is of another element.
    EarlierUpdateDropped,
    /// A tuple that is rebuilt from the elements of another is taken for it, in any order.
    RepackIgnoresOrder,
    /// An element is replaced by value and not by position, so a value that is there twice is
    /// replaced twice.
    UpdateByValue,
    /// A branch that names one successor twice becomes a jump, whatever each edge passes.
    EdgeArgumentsIgnored,
    /// A variable is taken for private although a closure has captured it and may write it.
    CaptureIsNoEscape,
    /// What a variable holds before a loop is forwarded into it, past a store of the last iteration.
    BackEdgeForgotten,
    /// Two references are taken for two variables, although both may name the same one.
    ReferencesNeverAlias,
    /// A store is taken for overwritten, although an early exit can skip the second store.
    StoreDeadAcrossExit,
    /// A store that no load follows in the text is erased, although the next iteration reads it.
    LastStoreInLoopErased,
    /// A closure captures a variable by value, although the variable is written later.
    CapturedBeforeWrite,
    /// The inliner keeps its mapping between calls, so a second call gets the first one's argument.
    ParameterMappedOnce,
    /// The position of an element in a flattened tuple ignores the width of nested tuples.
    NestedTupleOffset,
    /// A `break` with a label leaves only the innermost loop.
    LabelIgnored,
    /// A `continue` jumps to the test of the loop, past the increment of the counter.
    ContinueSkipsIncrement,
    /// A `return` in a loop leaves only the loop.
    ReturnOnlyLeavesLoop,
    /// A shift is lowered without masking its amount, to an op for which a large amount is poison.
    ShiftAmountUnmasked,
}

impl Bug {
    pub(crate) const ALL: [Self; 20] = [
        Self::DivisionRoundsDown,
        Self::MinimumIsPowerOfTwo,
        Self::ShiftAmountsWrap,
        Self::ComparisonIgnoresOverflow,
        Self::EarlierUpdateDropped,
        Self::RepackIgnoresOrder,
        Self::UpdateByValue,
        Self::EdgeArgumentsIgnored,
        Self::CaptureIsNoEscape,
        Self::BackEdgeForgotten,
        Self::ReferencesNeverAlias,
        Self::StoreDeadAcrossExit,
        Self::LastStoreInLoopErased,
        Self::CapturedBeforeWrite,
        Self::ParameterMappedOnce,
        Self::NestedTupleOffset,
        Self::LabelIgnored,
        Self::ContinueSkipsIncrement,
        Self::ReturnOnlyLeavesLoop,
        Self::ShiftAmountUnmasked,
    ];
}
