//! Handles to attributes that are known to be of one of several kinds.

use regionir::LocKind;
use regionir::prelude::*;

/// Declares a handle to an attribute that passes a test. The second form takes a list of the
/// dialect's attributes, whose handles then convert to this one.
macro_rules! attr_class {
    ($(#[$doc:meta])* $name:ident $description:literal, |$ctx:ident, $attr:ident| $test:expr) => {
        $(#[$doc])*
        ///
        /// [`AttrValue::from_attr`] makes one from an [`Attr`].
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub struct $name(Attr);

        impl $name {
            /// The attribute.
            pub fn attr(self) -> Attr {
                self.0
            }
        }

        impl AttrValue for $name {
            const DESCRIPTION: &'static str = $description;

            fn to_attr(&self, _: &Context) -> Attr {
                self.0
            }

            fn from_attr($ctx: &Context, $attr: Attr) -> Option<Self> {
                $test.then_some(Self($attr))
            }
        }
    };
    ($(#[$doc:meta])* $name:ident $description:literal: $($kind:ident)|*) => {
        attr_class!($(#[$doc])* $name $description, |ctx, attr| $(attr.is::<$kind>(ctx))||*);

        $(impl From<AttrOf<$kind>> for $name {
            fn from(handle: AttrOf<$kind>) -> Self {
                Self(handle.attr())
            }
        })*
    };
}
pub(crate) use attr_class;

attr_class! {
    /// An integer attribute of any type, such as `4 : i32`.
    IntegerAttr "an integer", |ctx, attr| matches!(attr.kind(ctx), AttrKind::Int(_))
}
attr_class! {
    /// A float attribute of any type.
    FloatAttr "a float", |ctx, attr| matches!(attr.kind(ctx), AttrKind::Float(_))
}
attr_class! {
    /// `distinct[0]<>`: an identity, which makes otherwise equal attributes differ.
    DistinctAttr "a distinct attribute",
    |ctx, attr| matches!(attr.kind(ctx), AttrKind::Distinct { .. })
}
attr_class! {
    /// A fused location, as an attribute.
    FusedLoc "a fused location", |ctx, attr| {
        matches!(attr.kind(ctx), AttrKind::Loc(loc) if matches!(loc.kind(ctx), LocKind::Fused { .. }))
    }
}

impl IntegerAttr {
    /// `value : i32`
    pub fn from_i32(ctx: &Context, value: i32) -> Self {
        Self(value.to_attr(ctx))
    }

    /// The integer.
    pub fn value(self, ctx: &Context) -> Int {
        self.0.as_int(ctx).expect("the handle holds an integer")
    }
}

impl DistinctAttr {
    /// An identity that nothing has yet.
    pub fn fresh(ctx: &Context) -> Self {
        Self(ctx.distinct_attr(ctx.unit_attr()))
    }
}

impl FusedLoc {
    /// The location.
    pub fn loc(self, ctx: &Context) -> Loc {
        let AttrKind::Loc(loc) = self.0.kind(ctx) else {
            unreachable!("the handle holds a location")
        };
        loc
    }
}
