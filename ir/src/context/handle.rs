//! The handles of interned data, and the salt that ties them to that context.
//!
//! A handle is a position in one of the context's tables, plus one, with the context's salt XORed
//! into its high bits. Another context XORs a different salt out of it, which leaves a position far
//! past the end of its table. Only the *common* items, which every context interns first, such as
//! `i32`, have no salt.

use std::num::NonZeroU32;
use std::sync::atomic::{AtomicU32, Ordering};

/// The bits of a handle that no salt changes.
pub(crate) const UNSALTED_BITS: u32 = (1 << 21) - 1;

/// The bit that marks a [`Loc`](crate::Loc) that holds its position in a file. No other handle has
/// it.
pub(crate) const PACKED: u32 = 1 << 31;

/// Distinguishes the handles of a context from the handles of the next 1,023 contexts.
#[derive(Clone, Copy)]
pub(crate) struct Salt(u32);

impl Salt {
    /// Positions count up from the low end and salts from the high end, so the handles of two
    /// contexts differ until their tables are large.
    pub(crate) fn next() -> Self {
        static COUNT: AtomicU32 = AtomicU32::new(0);
        let count = COUNT.fetch_add(1, Ordering::Relaxed);
        // The shift keeps the bit `PACKED` clear.
        Self((count.reverse_bits() >> 1) & !UNSALTED_BITS)
    }

    /// Puts the salt into `bits`, or takes it out again.
    #[inline]
    pub(crate) fn toggle(self, bits: u32) -> u32 {
        bits ^ self.0
    }

    /// Like [`toggle`](Self::toggle), but leaves the first `common` handles as they are. That also
    /// keeps any handle from becoming zero.
    #[inline]
    pub(crate) fn toggle_unless_common(self, bits: u32, common: u32) -> u32 {
        if bits & UNSALTED_BITS <= common { bits } else { self.toggle(bits) }
    }
}

/// The bits of a handle. They are never zero, so an `Option` of it is no larger.
#[inline]
pub(crate) const fn non_zero(bits: u32) -> NonZeroU32 {
    match NonZeroU32::new(bits) {
        Some(bits) => bits,
        None => NonZeroU32::MIN,
    }
}

/// Panics because a handle belongs to another context.
#[cold]
#[track_caller]
pub(crate) fn foreign() -> ! {
    panic!("this type, attribute, location or name belongs to another `Context`")
}

/// Declares a 4-byte handle of uniqued data. The first `common` handles are the same in every
/// context.
macro_rules! uniqued_handle {
    ($(#[$meta:meta])* $visibility:vis struct $name:ident, common = $common:expr) => {
        $(#[$meta])*
        #[derive(Clone, Copy, PartialEq, Eq)]
        $visibility struct $name(std::num::NonZeroU32);

        impl $name {
            /// The handle of `position` in its table in `ctx`.
            #[inline]
            pub(crate) fn at(ctx: &$crate::Context, position: u32) -> Self {
                Self::from_bits(ctx.salt().toggle_unless_common(position + 1, $common))
            }

            #[inline]
            const fn from_bits(bits: u32) -> Self {
                Self($crate::context::handle::non_zero(bits))
            }

            /// The position in its table in `ctx`. For a foreign handle it is out of range.
            #[inline]
            pub(crate) fn position(self, ctx: &$crate::Context) -> u32 {
                ctx.salt().toggle_unless_common(self.0.get(), $common) - 1
            }

            /// A number that is the same for any salt, and that few other handles share.
            #[inline]
            pub(crate) fn unsalted_bits(self) -> u32 {
                self.0.get() & $crate::context::handle::UNSALTED_BITS
            }
        }

        // Neither `Hash` nor `Debug` shows the salt, which differs from run to run. Only a packed
        // location is hashed whole, since its low bits repeat within a long file.
        impl std::hash::Hash for $name {
            #[inline]
            fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
                let is_packed = self.0.get() & $crate::context::handle::PACKED != 0;
                state.write_u32(if is_packed { self.0.get() } else { self.unsalted_bits() });
            }
        }

        impl std::fmt::Debug for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.debug_tuple(stringify!($name)).field(&self.unsalted_bits()).finish()
            }
        }
    };
}
pub(crate) use uniqued_handle;
