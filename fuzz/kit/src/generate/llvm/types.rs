//! The types of a program, with their layout on x86-64.

use std::fmt;
use std::rc::Rc;

use regionir::prelude::*;

/// The entries in which x86-64 differs from the default layout.
pub(super) const LAYOUT_SPEC: &str = "#dlti.dl_spec<i1 = dense<8> : vector<2xi64>, i8 = dense<8> : vector<2xi64>, \
     i16 = dense<16> : vector<2xi64>, i32 = dense<32> : vector<2xi64>, \
     i64 = dense<64> : vector<2xi64>, i128 = dense<128> : vector<2xi64>>";

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Ty {
    Int(u32),
    Float(u32),
    Pointer,
    Vector(Rc<Ty>, u64),
    Array(Rc<Ty>, u64),
    Struct { fields: Rc<[Ty]>, is_packed: bool },
}

pub(super) const I1: Ty = Ty::Int(1);
pub(super) const I8: Ty = Ty::Int(8);
pub(super) const I32: Ty = Ty::Int(32);
pub(super) const I64: Ty = Ty::Int(64);

impl Ty {
    /// The types of values where the user has chosen none. Some are listed twice, to be more likely.
    pub(super) fn defaults() -> Vec<Self> {
        let mut types = [32, 64, 8, 32, 16, 64, 8, 1, 24, 128].map(Self::Int).to_vec();
        types.extend([Self::Float(32), Self::Float(64)]);
        types.extend([Self::Vector(I32.into(), 2), Self::Vector(I8.into(), 4)]);
        types
    }

    /// `ty`, if it is an integer of up to 128 bits, `f32`, `f64`, or a vector of whole bytes of them.
    pub(super) fn of(ctx: &Context, ty: Type) -> Option<Self> {
        match ty.kind(ctx) {
            TypeKind::Int { .. } => {
                ty.int_width(ctx).filter(|width| (1..=128).contains(width)).map(Self::Int)
            }
            TypeKind::Vector { shape: &[Some(count @ (2 | 4 | 8))], element, .. } => {
                let lane = Self::of(ctx, element).filter(|lane| !lane.has_padding())?;
                (lane.size() * count as u64 <= 16).then(|| Self::Vector(lane.into(), count as u64))
            }
            _ if ty == ctx.f32_type() => Some(Self::Float(32)),
            _ => (ty == ctx.f64_type()).then_some(Self::Float(64)),
        }
    }

    pub(super) fn structure(fields: impl IntoIterator<Item = Self>) -> Self {
        Self::Struct { fields: fields.into_iter().collect(), is_packed: false }
    }

    /// The type of a lane, or else this type.
    pub(super) fn lane(&self) -> &Self {
        if let Self::Vector(lane, _) = self { lane } else { self }
    }

    /// The type with the shape of this one, and with `lane` as its lanes.
    pub(super) fn with_lane(&self, lane: Self) -> Self {
        if let &Self::Vector(_, count) = self { Self::Vector(lane.into(), count) } else { lane }
    }

    pub(super) fn is_aggregate(&self) -> bool {
        matches!(self, Self::Array(..) | Self::Struct { .. })
    }

    /// The distance between two values in an array.
    pub(super) fn size(&self) -> u64 {
        match self {
            Self::Int(width) | Self::Float(width) => {
                u64::from(width.div_ceil(8).next_power_of_two())
            }
            Self::Pointer => 8,
            Self::Vector(element, count) | Self::Array(element, count) => element.size() * count,
            Self::Struct { .. } => {
                let end = self.members().last().map_or(0, |(offset, ty)| offset + ty.size());
                end.next_multiple_of(self.alignment())
            }
        }
    }

    pub(super) fn alignment(&self) -> u64 {
        match self {
            Self::Array(element, _) => element.alignment(),
            Self::Struct { is_packed: true, .. } => 1,
            Self::Struct { fields, .. } => fields.iter().map(Self::alignment).max().unwrap_or(1),
            _ => self.size(),
        }
    }

    /// The offset and the type of each member of an aggregate.
    pub(super) fn members(&self) -> Vec<(u64, Self)> {
        match self {
            Self::Array(element, count) => {
                (0..*count).map(|index| (index * element.size(), (**element).clone())).collect()
            }
            Self::Struct { fields, is_packed } => {
                let mut end = 0u64;
                let place = |field: &Self| {
                    let offset =
                        end.next_multiple_of(if *is_packed { 1 } else { field.alignment() });
                    end = offset + field.size();
                    (offset, field.clone())
                };
                fields.iter().map(place).collect()
            }
            _ => Vec::new(),
        }
    }

    /// Whether a store of this type leaves some of the bits of its [`size`](Self::size) undefined.
    pub(super) fn has_padding(&self) -> bool {
        match self {
            Self::Int(width) => u64::from(*width) != self.size() * 8,
            Self::Array(element, _) => element.has_padding(),
            Self::Struct { fields, .. } => {
                fields.iter().any(Self::has_padding)
                    || fields.iter().map(Self::size).sum::<u64>() != self.size()
            }
            _ => false,
        }
    }

    /// Whether this type is `part`, or has a member of that type at any depth.
    pub(super) fn contains(&self, part: &Self) -> bool {
        self == part
            || match self {
                Self::Array(element, _) => element.contains(part),
                Self::Struct { fields, .. } => fields.iter().any(|field| field.contains(part)),
                _ => false,
            }
    }
}

impl fmt::Display for Ty {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Int(width) => write!(f, "i{width}"),
            Self::Float(width) => write!(f, "f{width}"),
            Self::Pointer => write!(f, "!llvm.ptr"),
            Self::Vector(lane, count) => write!(f, "vector<{count}x{lane}>"),
            Self::Array(element, count) => write!(f, "!llvm.array<{count} x {element}>"),
            Self::Struct { fields, is_packed } => {
                write!(
                    f,
                    "!llvm.struct<{}({})>",
                    if *is_packed { "packed " } else { "" },
                    list(fields.iter())
                )
            }
        }
    }
}

/// `items`, with commas between them.
pub(super) fn list(items: impl IntoIterator<Item: fmt::Display>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}
