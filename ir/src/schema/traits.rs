//! Traits: facts that are true of every op with a given name.

use std::fmt;
use std::ops::BitOr;

/// A set of facts that are true of every op with a given name. [`Op::has`](crate::Op::has) tests for them.
///
/// `#[op]` takes each trait by its name in lower case.
///
/// ```
/// use regionir::dialects;
/// use regionir::prelude::*;
///
/// let mut ir = Ir::new(&Context::new(dialects::standard()));
/// let module = ir.parse("%x = arith.constant 2 : i32  %y = arith.addi %x, %x : i32")?;
/// let add = module.body(&ir).last_op(&ir).unwrap();
/// assert!(add.has(&ir, Traits::PURE | Traits::COMMUTATIVE));
/// assert!(!add.has(&ir, Traits::TERMINATOR));
/// # Ok::<(), Diagnostic>(())
/// ```
#[doc(alias = "OpTrait")]
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Traits(u64);

/// The traits by the names that `#[op]` takes. The macro looks up here any option that is not its
/// own, so the compiler reports a misspelt trait and suggests the right name.
#[derive(Debug)]
pub struct TraitOption;

/// Defines each trait from `CONSTANT / option = bit`. This is the only list of traits.
macro_rules! traits {
    ($($(#[$doc:meta])* $name:ident / $option:ident = $bit:literal,)*) => {
        impl Traits {
            $($(#[$doc])* pub const $name: Self = Self(1 << $bit);)*

            const NAMED: &[(Self, &str)] = &[$((Self::$name, stringify!($name))),*];
        }

        #[allow(missing_docs, non_upper_case_globals)]
        impl TraitOption {
            pub const pure: Traits = Traits::PURE;
            $(pub const $option: Traits = Traits::$name;)*
        }
    };
}

traits! {
    /// The op is the last of its block. A terminator without successors passes its operands to the
    /// enclosing op.
    #[doc(alias = "IsTerminator")]
    TERMINATOR / terminator = 0,
    /// The op is a terminator that transfers control nowhere, as `llvm.unreachable` does.
    NO_RETURN / no_return = 1,
    /// The op's regions use no value that is defined outside them.
    #[doc(alias = "IsolatedFromAbove")]
    ISOLATED / isolated = 2,
    /// The op has no memory effects: it only reads its operands and defines its results.
    #[doc(alias = "NoMemoryEffect")]
    NO_EFFECTS / no_effects = 3,
    /// The op's effects are those of the ops in its regions, plus any that it declares.
    #[doc(alias = "RecursiveMemoryEffects")]
    RECURSIVE_EFFECTS / recursive_effects = 4,
    /// The op may be executed speculatively: it always terminates, never traps and has no undefined
    /// behaviour, even if an operand is poison.
    #[doc(alias = "AlwaysSpeculatable")]
    SPECULATABLE / speculatable = 5,
    /// The op may be executed speculatively if all the ops in its regions may.
    RECURSIVELY_SPECULATABLE / recursively_speculatable = 6,
    /// The order of the op's operands does not affect its results.
    #[doc(alias = "IsCommutative")]
    COMMUTATIVE / commutative = 7,
    /// The op has one result, a constant whose value is the op's first property. An op without
    /// properties implements [`ImpliedValue`](crate::interfaces::ImpliedValue). For an undeclared
    /// op, the value is the attribute `value`.
    #[doc(alias = "ConstantLike")]
    CONSTANT / constant = 8,
    /// The op defines a symbol if it has a `sym_name`. Other ops refer to it by that name.
    #[doc(alias = "SymbolOpInterface")]
    SYMBOL / symbol = 9,
    /// The op has one block, and the symbols directly in that block have unique names.
    SYMBOL_TABLE / symbol_table = 10,
    /// A region of the op needs no terminator if it has a single block.
    NO_TERMINATOR / no_terminator = 11,
    /// The op's regions are graphs: each has at most one block, in which a value may be used before
    /// it is defined.
    #[doc(alias = "HasOnlyGraphRegion")]
    GRAPH_REGIONS / graph_regions = 12,
    /// The entry blocks of the op's regions have no arguments.
    NO_REGION_ARGUMENTS / no_region_arguments = 13,
    /// The op's custom form may leave out a terminator that has neither operands nor attributes.
    #[doc(alias = "SingleBlockImplicitTerminator")]
    IMPLICIT_TERMINATOR / implicit_terminator = 14,
    /// The op works on vectors and tensors element by element, so its results and non-scalar
    /// operands all have the same shape.
    ELEMENTWISE / elementwise = 15,
    /// The op is not erased for being unused, even if it has no effects.
    KEPT_IF_UNUSED / kept_if_unused = 16,
    /// The op terminates if its regions do, as a counted loop does. A loop or a call with neither
    /// this trait nor [`Termination`](crate::interfaces::Termination) might not terminate.
    #[doc(alias = "willreturn")]
    TERMINATES / terminates = 17,
    /// The op behaves the same in any function, so it may be outlined. In particular, its results
    /// do not refer to the stack frame.
    FRAME_INDEPENDENT / frame_independent = 18,
    /// The stack allocations in a region of the op are freed when control leaves that region. A
    /// function is a stack frame without this trait.
    #[doc(alias = "AutomaticAllocationScope")]
    STACK_FRAME / stack_frame = 19,
    /// The op's verifier refuses ops with effects in its regions, so outlining puts no call there.
    EFFECT_FREE_REGIONS / effect_free_regions = 20,
    /// The op's own `verify`, `parse` and `print` depend only on its attributes and types, and its
    /// text is one line. They are then skipped for an op with the same name, attributes and types as an
    /// earlier one. They must not look at the op's location, at its surroundings, or at which values it uses.
    SELF_CONTAINED / self_contained = 21,
}

impl Traits {
    /// The empty set.
    pub const NONE: Self = Self(0);

    /// The op has no effects and may be executed speculatively.
    pub const PURE: Self = Self::NO_EFFECTS.union(Self::SPECULATABLE);

    /// The traits that are in either set.
    #[must_use]
    pub const fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    /// Whether this set has every trait in `other`.
    #[inline]
    pub const fn contains(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }

    /// Whether this set has any trait in `other`.
    #[inline]
    pub const fn intersects(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

impl BitOr for Traits {
    type Output = Self;

    #[inline]
    fn bitor(self, other: Self) -> Self {
        self.union(other)
    }
}

impl fmt::Debug for Traits {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names = Self::NAMED
            .iter()
            .filter(|(constant, _)| self.contains(*constant))
            .map(|(_, name)| name);
        f.debug_set().entries(names).finish()
    }
}
