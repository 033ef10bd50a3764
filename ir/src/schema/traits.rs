//! Facts that hold of every op of a name.

use std::fmt;
use std::ops::BitOr;

/// A set of facts that hold of every op of a name. [`Op::has`](crate::Op::has) tests for them.
///
/// `#[op]` takes each by its name in lower case.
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
    /// It ends a block. If it has no successors, it passes its operands to the enclosing op.
    #[doc(alias = "IsTerminator")]
    TERMINATOR / terminator = 0,
    /// As a terminator, it passes control nowhere.
    NO_RETURN / no_return = 1,
    /// Nothing in its regions uses a value from outside them.
    #[doc(alias = "IsolatedFromAbove")]
    ISOLATED / isolated = 2,
    /// It neither reads nor changes anything but its operands and results.
    #[doc(alias = "NoMemoryEffect")]
    NO_EFFECTS / no_effects = 3,
    /// Its effects are those of the ops in its regions, and any that it declares.
    #[doc(alias = "RecursiveMemoryEffects")]
    RECURSIVE_EFFECTS / recursive_effects = 4,
    /// It always ends, never traps and is never undefined, even if an operand is poison. So it may
    /// run where it would not have.
    #[doc(alias = "AlwaysSpeculatable")]
    SPECULATABLE / speculatable = 5,
    /// It is speculatable if all the ops in its regions are.
    RECURSIVELY_SPECULATABLE / recursively_speculatable = 6,
    /// The order of its operands does not matter.
    #[doc(alias = "IsCommutative")]
    COMMUTATIVE / commutative = 7,
    /// Its one result is the value of its first property or, if it is undeclared, of `value`.
    #[doc(alias = "ConstantLike")]
    CONSTANT / constant = 8,
    /// It is referred to by its `sym_name`, if it has one.
    #[doc(alias = "SymbolOpInterface")]
    SYMBOL / symbol = 9,
    /// The symbols directly in its one block have unique names.
    SYMBOL_TABLE / symbol_table = 10,
    /// Its regions, which have one block, need no terminator.
    NO_TERMINATOR / no_terminator = 11,
    /// In its regions, which have one block, a value may be used before it is defined.
    #[doc(alias = "HasOnlyGraphRegion")]
    GRAPH_REGIONS / graph_regions = 12,
    /// The entry blocks of its regions have no arguments.
    NO_REGION_ARGUMENTS / no_region_arguments = 13,
    /// Its custom form may leave out a terminator that has neither operands nor attributes.
    #[doc(alias = "SingleBlockImplicitTerminator")]
    IMPLICIT_TERMINATOR / implicit_terminator = 14,
    /// On vectors and tensors it works element by element, so they all have one shape.
    ELEMENTWISE / elementwise = 15,
    /// Being unused is no reason to erase it, even if it has no effects.
    KEPT_IF_UNUSED / kept_if_unused = 16,
    /// It ends if its regions do, as a counted loop does. Without this or
    /// [`Termination`](crate::interfaces::Termination), a loop or a call may run for ever.
    #[doc(alias = "willreturn")]
    TERMINATES / terminates = 17,
    /// It does the same in any function, so it may be outlined. In particular, its results refer to
    /// nothing on the stack.
    FRAME_INDEPENDENT / frame_independent = 18,
}

impl Traits {
    /// No facts.
    pub const NONE: Self = Self(0);

    /// It has no effects and is speculatable.
    pub const PURE: Self = Self::NO_EFFECTS.union(Self::SPECULATABLE);

    /// The facts of both sets.
    #[must_use]
    pub const fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    /// Whether it has all of `other`.
    #[inline]
    pub const fn contains(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }

    /// Whether it has any of `other`.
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
