//! The kinds of construct that a generator can be told to leave out.

/// Something that generated programs have, unless [`Generator::without`](super::Generator::without)
/// switches it off.
///
/// A *slot* is a value that an op carries, with all its positions. For example, one `iter_args`
/// value of an `scf.for` is a slot: its init, block argument, yield operand and result.
///
/// Dead slots, dead code, duplicates and invariants also arise by chance. Switching one of those
/// off stops the generator from making them on purpose.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Feature {
    /// Ops with regions, within functions.
    Regions,
    /// Ops that are a [`Loop`](regionir::interfaces::Loop). The standard ones run a few iterations.
    Loops,
    /// Standard loops and back edges that may run no iteration.
    ZeroTripLoops,
    /// Uses of values from outside a region, at any depth.
    Captures,
    /// Arguments and results that nothing uses, and loop values that feed only themselves.
    DeadSlots,
    /// Unused ops, unused functions and unreachable blocks.
    DeadCode,
    /// Functions and regions of several blocks.
    Branches,
    /// Loops made of branches.
    BackEdges,
    /// Calls, of private and public functions.
    Calls,
    /// Calls of functions without a body. They are the effects of a standard program.
    Declarations,
    /// Functions that call themselves, or each other, a few times.
    Recursion,
    /// Ops that have effects, or might have them.
    Effects,
    /// Copies of earlier ops, exact or with one small difference.
    Duplicates,
    /// Ops in a loop that use only values from outside it.
    Invariants,
    /// Constants such as the least and greatest integers, infinities and NaN.
    EdgeCases,
    /// Standard ops that may be undefined or give poison, in one program of six, and fast-math flags.
    Undefined,
    /// Loops and recursion that do not terminate for some inputs.
    EndlessLoops,
    /// Conditions and bounds that are poison only when an enclosing conditional or loop skips them.
    GuardedPoison,
    /// Uses of a value before its definition, in ops that declare graph regions. Some form cycles.
    ForwardUses,
}
