//! The values that a program computes.

use std::fmt;
use std::sync::Arc;

use regionir::prelude::*;
use regionir::{Float, Signedness};

use super::digest::{Digest, mix};

/// What a [`Value`] holds while a program runs.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Datum {
    /// An integer, as [`Datum::int`] wraps it.
    Int(Int),
    /// A float.
    Float(Float),
    /// The result of a broken promise, such as a shift by too much. A pass may put anything in its
    /// place. To steer control or an effect by it is undefined.
    Poison,
    /// Any other constant: a tensor, a string, or the symbol of a function.
    Constant(Attr),
    /// Several data as one, for the semantics of tuples, arrays and the like.
    List(Arc<[Datum]>),
    /// Something that the program allocated.
    Allocation(Allocation),
    /// Something of which only its identity is known.
    Opaque(u64),
}

/// One allocation of a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Allocation {
    /// How it was made. Unlike `number`, this stays when a pass erases another allocation.
    pub(super) origin: Digest,
    pub(super) number: usize,
}

/// The bits of an integer type. `index` has 64.
pub(super) fn int_width(ctx: &Context, ty: Type) -> Option<u32> {
    if ty == ctx.index_type() { Some(64) } else { ty.int_width(ctx) }
}

impl Datum {
    /// `value`, wrapped into the range of `ty`. That range is signed, except in `i1` and the
    /// unsigned types. `index` has 64 bits.
    ///
    /// # Panics
    ///
    /// If `ty` is neither an integer nor `index`.
    #[track_caller]
    pub fn int(ctx: &Context, ty: Type, value: impl Into<Int>) -> Self {
        let Some(width) = int_width(ctx, ty) else {
            panic!(
                "'{}' is not an integer type; `Step::int_result` knows represented types",
                ty.display(ctx)
            )
        };
        let is_unsigned = width <= 1
            || matches!(ty.kind(ctx), TypeKind::Int { signedness: Signedness::Unsigned, .. });
        let value = value.into();
        Self::Int(if is_unsigned { value.wrap_unsigned(width) } else { value.wrap_signed(width) })
    }

    /// The value of a constant.
    pub fn from_attr(ctx: &Context, attr: Attr) -> Self {
        match attr.kind(ctx) {
            AttrKind::Int(int) => Self::int(ctx, int.ty(), int.value()),
            AttrKind::Float(float) => Self::Float(float),
            _ => Self::Constant(attr),
        }
    }

    /// The constant of type `ty` with this value, if there is one.
    pub fn to_attr(&self, ctx: &Context, ty: Type) -> Option<Attr> {
        match self {
            Self::Int(int) => int_width(ctx, ty).map(|_| ctx.int_attr(ty, int.clone())),
            Self::Float(float) => Some(ctx.attr(AttrKind::Float(*float))),
            Self::Constant(attr) => Some(*attr),
            _ => None,
        }
    }

    /// A datum of type `ty` that depends only on `seed`. Numbers are often small or extreme, and
    /// other data come from so few that two of them are often one.
    pub fn argument(ctx: &Context, ty: Type, seed: u64) -> Self {
        let bits = mix(seed, 0);
        let family = bits % 8;
        let pick = (bits >> 8) as usize;
        if let Some(width) = int_width(ctx, ty).filter(|&width| width > 1) {
            let sign = Int::from(1) << (width - 1);
            return match family {
                0..4 => Self::int(ctx, ty, [0, 0, 1, 1, 2, 3, 4, 7, -1, -2][pick % 10]),
                4 => Self::int(ctx, ty, sign - Int::from((pick % 2) as i64)),
                5 => Self::int(ctx, ty, (pick % 200) as i64 - 100),
                _ => Self::uniform(ctx, ty, bits),
            };
        }
        match ty.float_format(ctx) {
            Some(format) if family < 3 => {
                let edges = [0.0, -0.0, 1.0, -1.0, f64::INFINITY, f64::NEG_INFINITY, f64::NAN, 0.1];
                Self::Float(Float::from_f64(format, edges[pick % edges.len()]))
            }
            None if int_width(ctx, ty).is_none() => {
                let digest = Digest::of_text(ty.display(ctx).to_string());
                Self::Opaque(digest.and(bits % 3).0)
            }
            _ => Self::uniform(ctx, ty, bits),
        }
    }

    /// A datum of type `ty` that seldom equals the one for other `bits`.
    pub(super) fn uniform(ctx: &Context, ty: Type, bits: u64) -> Self {
        if int_width(ctx, ty).is_some() {
            return Self::int(ctx, ty, bits as i64);
        }
        match ty.float_format(ctx) {
            Some(format) => Self::Float(Float::from_f64(format, f64::from(bits as i16) / 64.0)),
            None => Self::Opaque(bits),
        }
    }

    /// The integer, if it is one.
    pub fn as_int(&self) -> Option<&Int> {
        if let Self::Int(int) = self { Some(int) } else { None }
    }

    /// The float, if it is one.
    pub fn as_float(&self) -> Option<Float> {
        if let Self::Float(float) = self { Some(*float) } else { None }
    }

    /// Whether a pass may turn `original` into this: they are equal, or `original` is poison. All
    /// NaNs count as equal.
    pub fn refines(&self, original: &Self) -> bool {
        match (self, original) {
            (_, Self::Poison) => true,
            (Self::Float(a), Self::Float(b)) => {
                a == b || a.to_f64().is_nan() && b.to_f64().is_nan()
            }
            (Self::List(a), Self::List(b)) => {
                a.len() == b.len() && a.iter().zip(b.iter()).all(|(a, b)| a.refines(b))
            }
            (Self::Allocation(a), Self::Allocation(b)) => a.origin == b.origin,
            _ => self == original,
        }
    }

    /// Shows it in a report.
    pub fn display<'a>(&'a self, ctx: &'a Context) -> impl fmt::Display + 'a {
        Shown(std::slice::from_ref(self), ctx)
    }
}

impl From<bool> for Datum {
    fn from(value: bool) -> Self {
        Self::Int(Int::from(i64::from(value)))
    }
}

impl From<Float> for Datum {
    fn from(value: Float) -> Self {
        Self::Float(value)
    }
}

/// Data with commas between them.
pub(crate) struct Shown<'a>(pub &'a [Datum], pub &'a Context);

impl fmt::Display for Shown<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, datum) in self.0.iter().enumerate() {
            f.write_str(if index == 0 { "" } else { ", " })?;
            match datum {
                Datum::Int(int) => write!(f, "{int}"),
                Datum::Float(float) => write!(f, "{float}"),
                Datum::Poison => write!(f, "poison"),
                Datum::Constant(attr) => write!(f, "{}", attr.display(self.1)),
                Datum::List(items) => write!(f, "[{}]", Shown(items, self.1)),
                Datum::Allocation(it) => write!(f, "allocation#{}", it.number),
                Datum::Opaque(bits) => write!(f, "opaque#{:08x}", bits >> 32),
            }?;
        }
        Ok(())
    }
}
