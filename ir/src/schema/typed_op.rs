//! The typed handle that `#[op]` and the builtin ops declare.

/// Declares the typed handle of an op.
#[doc(hidden)]
#[macro_export]
macro_rules! typed_op {
    ($(#[$meta:meta])* $visibility:vis struct $name:ident) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        $visibility struct $name($crate::Op);

        impl $crate::AnyOp for $name {
            #[inline]
            fn from_op_unchecked(op: $crate::Op) -> Self {
                Self(op)
            }
        }

        impl ::core::convert::From<$name> for $crate::Op {
            #[inline]
            fn from(op: $name) -> Self {
                op.0
            }
        }

        impl ::core::ops::Deref for $name {
            type Target = $crate::Op;

            #[inline]
            fn deref(&self) -> &$crate::Op {
                &self.0
            }
        }
    };
}
