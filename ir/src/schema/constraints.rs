//! Constraints on the type of an operand or result, for `#[ty(...)]`.

use std::any::TypeId;
use std::sync::PoisonError;

use crate::stack::with_stack;
use crate::{Context, Signedness, Type, TypeKind};

/// A class of types, named by a Rust type. A dialect's own types are constraints too.
///
/// ```
/// # use regionir::{Context, Type, constraints::TypeConstraint};
/// struct Byte;
/// impl TypeConstraint for Byte {
///     const DESCRIPTION: &str = "an integer of 8 bits";
///     fn accepts(ctx: &Context, ty: Type) -> bool {
///         ty.int_width(ctx) == Some(8)
///     }
/// }
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a type constraint",
    note = "use one such as `AnyInteger`, a dialect type, or a type that implements `TypeConstraint`"
)]
pub trait TypeConstraint {
    /// What the constraint accepts, in words that follow "must be".
    const DESCRIPTION: &'static str;

    /// Whether `ty` is in the class.
    fn accepts(ctx: &Context, ty: Type) -> bool;
}

impl Type {
    /// Whether `C` accepts this type. The context remembers the answer.
    ///
    /// It is for a constraint that looks at the parts of a type. If `accepts` calls this on each part,
    /// all checks together take time linear in the number of types, and do not overflow the stack.
    pub fn satisfies_cached<C: TypeConstraint + 'static>(self, ctx: &Context) -> bool {
        let key = (TypeId::of::<C>(), self);
        // Each write is one insertion, so a panic leaves the table valid.
        let answers = ctx.constraint_answers();
        let known = answers.read().unwrap_or_else(PoisonError::into_inner).get(&key).copied();
        known.unwrap_or_else(|| {
            let answer = with_stack(|| C::accepts(ctx, self));
            answers.write().unwrap_or_else(PoisonError::into_inner).insert(key, answer);
            answer
        })
    }
}

/// A constraint that names one type, which builders and parsers can therefore supply.
#[doc(alias = "BuildableType")]
#[diagnostic::on_unimplemented(
    message = "`{Self}` does not name one fixed type",
    note = "drop the `=` to make it a constraint, or implement `FixedType`"
)]
pub trait FixedType: TypeConstraint {
    /// The type.
    fn get(ctx: &Context) -> Type;
}

/// Declares constraints, each from its name, its description and its test.
macro_rules! constraints {
    ($($name:ident $description:literal |$ctx:ident, $ty:ident| $accepts:expr;)*) => {$(
        #[doc = concat!("Accepts ", $description, ".")]
        #[derive(Clone, Copy, Debug)]
        pub struct $name;

        impl TypeConstraint for $name {
            const DESCRIPTION: &'static str = $description;

            #[inline]
            fn accepts($ctx: &Context, $ty: Type) -> bool {
                $accepts
            }
        }
    )*};
}

/// The element type of a vector or tensor, or else `ty` itself.
#[inline]
fn scalar(ctx: &Context, ty: Type) -> Type {
    match ty.kind(ctx) {
        TypeKind::Vector { element, .. } | TypeKind::Tensor { element, .. } => element,
        _ => ty,
    }
}

constraints! {
    AnyInteger "an integer" |ctx, ty| ty.int_width(ctx).is_some();
    SignlessInteger "a signless integer" |ctx, ty| {
        matches!(ty.kind(ctx), TypeKind::Int { signedness: Signedness::Signless, .. })
    };
    SignlessIntegerOrIndex "a signless integer or index" |ctx, ty| {
        ty == Type::INDEX || SignlessInteger::accepts(ctx, ty)
    };
    AnyFloat "a float" |ctx, ty| ty.float_format(ctx).is_some();
    AnyFunction "a function" |ctx, ty| ty.signature(ctx).is_some();
    AnyVector "a vector" |ctx, ty| matches!(ty.kind(ctx), TypeKind::Vector { .. });
    AnyTensor "a tensor" |ctx, ty| matches!(ty.kind(ctx), TypeKind::Tensor { .. });
    AnyRankedTensor "a ranked tensor" |ctx, ty| {
        matches!(ty.kind(ctx), TypeKind::Tensor { shape: Some(_), .. })
    };
    AnyMemRef "a memref" |ctx, ty| matches!(ty.kind(ctx), TypeKind::MemRef { .. });
    BoolLike "i1, or a vector or tensor of it" |ctx, ty| scalar(ctx, ty) == Type::I1;
    IntegerLike "a signless integer, or a vector or tensor of them" |ctx, ty| {
        SignlessInteger::accepts(ctx, scalar(ctx, ty))
    };
    IntegerOrIndexLike "a signless integer or index, or a vector or tensor of them" |ctx, ty| {
        let accepts = |ty| SignlessIntegerOrIndex::accepts(ctx, ty);
        accepts(ty) || accepts(scalar(ctx, ty))
    };
    FloatLike "a float, or a vector or tensor of them" |ctx, ty| {
        AnyFloat::accepts(ctx, scalar(ctx, ty))
    };
}

/// Declares constraints that accept only the type that a method of the context gives.
macro_rules! fixed_types {
    ($($name:ident $description:literal $method:ident($($width:literal)?),)*) => {$(
        constraints! { $name $description |ctx, ty| ty == <$name as FixedType>::get(ctx); }

        impl FixedType for $name {
            #[inline]
            fn get(ctx: &Context) -> Type {
                ctx.$method($($width)?)
            }
        }
    )*};
}

fixed_types! {
    I1 "i1" int_type(1),
    I8 "i8" int_type(8),
    I16 "i16" int_type(16),
    I32 "i32" int_type(32),
    I64 "i64" int_type(64),
    IndexType "index" index_type(),
    F32 "f32" f32_type(),
    F64 "f64" f64_type(),
}
