//! The flags of arithmetic and of address computation.

use regionir::prelude::*;

use super::bit_set::{BitNames, bit_set};

/// A promise that an integer op does not overflow. If it does, its result is poison.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Keyword)]
#[keyword(width = 32)]
pub enum IntegerOverflowFlag {
    /// No signed wrap.
    Nsw,
    /// No unsigned wrap.
    Nuw,
}

/// A set of [`IntegerOverflowFlag`]s.
pub type IntegerOverflowFlags = Flags<IntegerOverflowFlag>;

/// A liberty that may be taken with a float op.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Keyword)]
#[keyword(width = 32, all = "fast")]
pub enum FastmathFlag {
    /// The operands and result are not NaN.
    Nnan,
    /// The operands and result are not infinite.
    Ninf,
    /// The sign of a zero does not matter.
    Nsz,
    /// A division may multiply by the reciprocal.
    Arcp,
    /// The op may be fused with another op, and rounded once.
    Contract,
    /// A function may be approximated.
    Afn,
    /// The op may be reassociated.
    Reassoc,
}

/// A set of [`FastmathFlag`]s.
pub type FastmathFlags = Flags<FastmathFlag>;

bit_set! {
    /// Promises about the address that `llvm.getelementptr` computes. `inbounds` includes `nusw`.
    GEPNoWrapFlags, none = "none", is_quoted = false,
    {
        INBOUNDS = 0b011 => "inbounds",
        INBOUNDS_FLAG = 0b001 => "inbounds_flag",
        NUSW = 0b010 => "nusw",
        NUW = 0b100 => "nuw",
    }
}

/// `#llvm.fastmath<nnan, ninf>`
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, DialectAttr)]
#[dialect_attr("llvm.fastmath")]
pub struct FastmathFlagsAttr {
    /// The flags that are set.
    pub value: FastmathFlags,
}

/// `#llvm.overflow<nsw, nuw>`
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, DialectAttr)]
#[dialect_attr("llvm.overflow")]
pub struct IntegerOverflowFlagsAttr {
    /// The flags that are set.
    pub value: IntegerOverflowFlags,
}

/// The flags in an integer of any type, as the `i32` that a native property holds.
pub(crate) fn upgrade_flags(ctx: &Context, value: Attr) -> Option<Attr> {
    Some(value.as_int(ctx)?.to::<i32>()?.to_attr(ctx))
}

/// Like [`upgrade_flags`], but also for `#llvm.overflow<...>`, which older versions of MLIR wrote.
pub(crate) fn upgrade_overflow_flags(ctx: &Context, value: Attr) -> Option<Attr> {
    match value.downcast::<IntegerOverflowFlagsAttr>(ctx) {
        Some(flags) => Some(flags.value.to_attr(ctx)),
        None => upgrade_flags(ctx, value),
    }
}
