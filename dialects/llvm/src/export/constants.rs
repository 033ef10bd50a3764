//! Constants: making them from attributes, and writing them.

use std::rc::Rc;

use regionir::prelude::*;
use regionir::{Elements, Float, FloatFormat};

use super::problem::{Outcome, Problem, refuse, require};
use super::symbols::Symbols;
use super::text::{Name, Quoted, comma, put};
use super::types::{Types, is_scalable_vector};
use crate::attrs::{PoisonAttr, UndefAttr, ZeroAttr};
use crate::ops::constraints::{address_space, scalar, vector_length};
use crate::types::{
    ArrayType, PPCFP128Type, StructType, TokenType, X86AMXType, member_count, member_type,
};

/// A short input can stand for a constant of any size. These limits make that an error, where it
/// would otherwise exhaust memory.
const MAX_LISTED_MEMBERS: u64 = 1 << 26;
const MAX_TEXT_BYTES: usize = 1 << 30;

/// A constant, without its type.
#[derive(Clone)]
pub(super) enum Constant {
    Zero,
    Undef,
    Poison,
    /// A number that is not zero, as a signed value of its type.
    Int(Int),
    Float(Float),
    /// The address of a symbol.
    Address(Ident),
    /// An array of `i8`.
    Bytes(Rc<[u8]>),
    /// An array or a vector whose members are equal.
    Splat(Rc<Constant>),
    Members(Rc<Vec<Constant>>),
    Expression {
        text: Rc<[u8]>,
        depth: u32,
    },
}

impl Constant {
    pub(super) fn int(value: &Int, width: u32) -> Self {
        let value = value.wrap_signed(width);
        if value.is_zero() { Self::Zero } else { Self::Int(value) }
    }

    /// Whether all its bits are zero.
    pub(super) fn is_zero(&self) -> bool {
        matches!(self, Self::Zero)
    }

    /// The aggregate of `members`.
    pub(super) fn of_members(members: Vec<Self>) -> Self {
        if members.iter().all(Self::is_zero) { Self::Zero } else { Self::Members(Rc::new(members)) }
    }

    fn splat(member: Self) -> Self {
        if member.is_zero() { Self::Zero } else { Self::Splat(Rc::new(member)) }
    }

    fn bytes(bytes: &[u8]) -> Self {
        if bytes.iter().all(|&byte| byte == 0) { Self::Zero } else { Self::Bytes(bytes.into()) }
    }

    /// The member at `index`, which must be in range.
    pub(super) fn member(&self, index: usize) -> Outcome<Self> {
        Ok(match self {
            Self::Zero | Self::Undef | Self::Poison => self.clone(),
            Self::Bytes(bytes) => Self::int(&bytes[index].into(), 8),
            Self::Splat(member) => (**member).clone(),
            Self::Members(members) => members[index].clone(),
            _ => refuse!("the elements of a constant expression are not known"),
        })
    }

    /// Its `count` members, to change. They are copied if they are shared.
    pub(super) fn members_mut(&mut self, count: u64) -> Outcome<&mut Vec<Self>> {
        if !matches!(self, Self::Members(_)) {
            let members = (0..listed(count)?).map(|index| self.member(index));
            *self = Self::Members(Rc::new(members.collect::<Outcome<_>>()?));
        }
        let Self::Members(members) = self else { unreachable!("the members were just listed") };
        Ok(Rc::make_mut(members))
    }
}

/// `count`, if that many members may be listed.
fn listed(count: u64) -> Outcome<usize> {
    require!(count <= MAX_LISTED_MEMBERS, "a constant would list more than 2^26 members");
    Ok(count as usize)
}

/// The number of members of an array, a struct or a vector.
pub(super) fn length(ctx: &Context, ty: Type) -> Option<u64> {
    member_count(ctx, ty).or_else(|| vector_length(ctx, ty).map(|length| length.count))
}

/// The type of the member at `index` of an array, a struct or a vector.
pub(super) fn type_at(ctx: &Context, ty: Type, index: usize) -> Type {
    member_type(ctx, ty, index as u64).unwrap_or_else(|| scalar(ctx, ty))
}

/// Makes constants from attributes. It recurses on types, whose depth [`Types`] has limited.
pub(super) struct Reader<'a> {
    ir: &'a Ir,
    symbols: &'a Symbols,
    /// Array attributes can share their items.
    arrays: HandleMap<(Attr, Type), Constant>,
}

impl<'a> Reader<'a> {
    pub(super) fn new(ir: &'a Ir, symbols: &'a Symbols) -> Self {
        Self { ir, symbols, arrays: HandleMap::new() }
    }

    /// The constant of type `ty` that `attr` stands for.
    pub(super) fn read(&mut self, attr: Attr, ty: Type) -> Outcome<Constant> {
        let ir = self.ir;
        match attr.kind(ir) {
            AttrKind::Int(int) => self.splat(&Number::int(ir, int.value(), int.ty()), ty),
            AttrKind::Float(float) => self.splat(&Number::Float(float), ty),
            AttrKind::String { value, .. } => {
                let bytes = value.as_bytes(ir);
                let fits = ty == ArrayType::get(ir, ir.int_type(8), bytes.len() as u64);
                require!(fits, "a string must have the type of an array of as many i8");
                Ok(Constant::bytes(bytes))
            }
            AttrKind::SymbolRef(&[name]) => {
                let space = self.symbols.address_space(ir, name)?;
                require!(
                    address_space(ir, ty) == Some(space),
                    "the address of @{} is a pointer into address space {space}",
                    name.display(ir)
                );
                Ok(Constant::Address(name))
            }
            AttrKind::Array(items) => self.array(attr, items, ty),
            AttrKind::Dense { values, .. } | AttrKind::DenseArray(values) => self.dense(values, ty),
            AttrKind::DenseResource { key, blob: None, .. } => {
                refuse!("the resource '{}' is missing", key.display(ir))
            }
            AttrKind::DenseResource { ty: shaped, blob: Some(blob), .. } => {
                let dense = ir.dense_attr_from_bytes(shaped, blob.data.as_bytes(ir));
                self.read(dense.map_err(|error| Problem(error.message().into()))?, ty)
            }
            AttrKind::Sparse { ty: shaped, indices, values } => {
                self.filled(sparse_numbers(ir, shaped, indices, values)?.into_iter(), ty)
            }
            _ if attr.is::<ZeroAttr>(ir) => Ok(Constant::Zero),
            _ if attr.is::<UndefAttr>(ir) => Ok(Constant::Undef),
            _ if attr.is::<PoisonAttr>(ir) => Ok(Constant::Poison),
            _ => refuse!("LLVM IR has no constant for this kind of attribute"),
        }
    }

    fn array(&mut self, attr: Attr, items: &[Attr], ty: Type) -> Outcome<Constant> {
        if let Some(known) = self.arrays.get((attr, ty)) {
            return Ok(known.clone());
        }
        let ir = self.ir;
        let fits = length(ir, ty) == Some(items.len() as u64) && !is_scalable_vector(ir, ty);
        require!(fits, "an array of {} items does not suit '{}'", items.len(), ty.display(ir));
        let members = items.iter().enumerate();
        let members = members.map(|(index, &item)| self.read(item, type_at(ir, ty, index)));
        let constant = Constant::of_members(members.collect::<Outcome<_>>()?);
        self.arrays.insert((attr, ty), constant.clone());
        Ok(constant)
    }

    fn dense(&self, values: Elements<'_>, ty: Type) -> Outcome<Constant> {
        let ir = self.ir;
        let mut numbers = dense_numbers(ir, values);
        if values.is_splat() && !is_complex(ir, values) && !ty.is::<StructType>(ir) {
            return self.splat(&numbers.next().expect("a splat has an element"), ty);
        }
        let byte = ir.int_type(8);
        if values.element_type() == byte && ty == ArrayType::get(ir, byte, values.len()) {
            return Ok(Constant::bytes(values.as_bytes()));
        }
        listed(values.len())?;
        self.filled(numbers, ty)
    }

    /// `number`, or arrays and vectors of it.
    fn splat(&self, number: &Number, ty: Type) -> Outcome<Constant> {
        let ir = self.ir;
        let of_vector = || vector_length(ir, ty).map(|_| scalar(ir, ty));
        match ArrayType::element_type_of(ir, ty).or_else(of_vector) {
            Some(element) => Ok(Constant::splat(self.splat(number, element)?)),
            None => number.to_constant(ir, ty),
        }
    }

    /// The constant whose scalars are exactly the `numbers`, in order.
    fn filled(&self, mut numbers: impl Iterator<Item = Number>, ty: Type) -> Outcome<Constant> {
        let constant = self.fill(&mut numbers, ty)?;
        require!(numbers.next().is_none(), "the constant has more elements than its type");
        Ok(constant)
    }

    fn fill(&self, numbers: &mut dyn Iterator<Item = Number>, ty: Type) -> Outcome<Constant> {
        let ir = self.ir;
        let Some(count) = length(ir, ty) else {
            let Some(number) = numbers.next() else {
                refuse!("the constant has fewer elements than its type")
            };
            return number.to_constant(ir, ty);
        };
        require!(!is_scalable_vector(ir, ty), "a scalable vector needs a splat");
        let members = (0..listed(count)?).map(|index| self.fill(numbers, type_at(ir, ty, index)));
        Ok(Constant::of_members(members.collect::<Outcome<_>>()?))
    }
}

#[derive(Clone)]
enum Number {
    Int(Int),
    Float(Float),
    /// The zero of any scalar type.
    Zero,
}

impl Number {
    /// An integer whose attribute has the type `ty`. As in MLIR, `true` is 1 in a wider type.
    fn int(ctx: &Context, value: Int, ty: Type) -> Self {
        Self::Int(if ty == ctx.bool_type() { value.wrap_unsigned(1) } else { value })
    }

    fn to_constant(&self, ctx: &Context, ty: Type) -> Outcome<Constant> {
        match (self, ty.int_width(ctx)) {
            (Self::Zero, _) => Ok(Constant::Zero),
            (Self::Int(value), Some(width)) => Ok(Constant::int(value, width)),
            (Self::Float(value), Some(width)) if value.format().width() == width => {
                Ok(Constant::int(&value.to_bits().into(), width))
            }
            (Self::Float(value), None) if suits(ctx, value.format(), ty) => {
                Ok(if value.to_bits() == 0 { Constant::Zero } else { Constant::Float(*value) })
            }
            _ => refuse!("a number of the constant does not suit '{}'", ty.display(ctx)),
        }
    }
}

fn suits(ctx: &Context, format: FloatFormat, ty: Type) -> bool {
    ty.float_format(ctx) == Some(format)
        || (format == FloatFormat::F64 && ty.is::<PPCFP128Type>(ctx))
}

fn is_complex(ctx: &Context, values: Elements<'_>) -> bool {
    matches!(values.element_type().kind(ctx), TypeKind::Complex(_))
}

fn dense_numbers<'a>(ctx: &'a Context, values: Elements<'a>) -> impl Iterator<Item = Number> {
    let ints = values.ints().into_iter().flatten();
    let ints = ints.map(move |value| Number::int(ctx, value, values.element_type()));
    ints.chain(values.floats().into_iter().flatten().map(Number::Float))
}

/// All numbers of a sparse attribute, in row-major order.
fn sparse_numbers(ctx: &Context, ty: Type, indices: Attr, values: Attr) -> Outcome<Vec<Number>> {
    let indices = indices.as_elements(ctx).and_then(Elements::ints);
    let values = values.as_elements(ctx).filter(|&values| !is_complex(ctx, values));
    let Some((mut indices, values)) = indices.zip(values) else {
        refuse!("a sparse constant must have integers or floats")
    };
    let mut numbers = vec![Number::Zero; listed(ty.element_count(ctx).unwrap_or(u64::MAX))?];
    listed(values.len())?;
    for number in dense_numbers(ctx, values) {
        let sizes = ty.shape(ctx).unwrap_or_default().iter().flatten();
        let offset = sizes.zip(&mut indices).try_fold(0_usize, |offset, (&size, index)| {
            offset.checked_mul(size as usize)?.checked_add(index.to()?)
        });
        let Some(slot) = offset.and_then(|offset| numbers.get_mut(offset)) else {
            refuse!("an index of a sparse constant is out of range")
        };
        *slot = number;
    }
    Ok(numbers)
}

/// Writes `constant`, without its type `ty`. It recurses on types, whose depth `types` limits.
pub(super) fn write_constant(
    ctx: &Context,
    types: &mut Types<'_>,
    constant: &Constant,
    ty: Type,
    out: &mut Vec<u8>,
) -> Outcome {
    match constant {
        Constant::Zero => put!(*out, zero(ctx, types, ty)?),
        Constant::Undef | Constant::Poison => {
            require!(!ty.is::<X86AMXType>(ctx), "'x86_amx' has no constants");
            put!(*out, if matches!(constant, Constant::Undef) { "undef" } else { "poison" });
        }
        Constant::Int(_) if ty == ctx.bool_type() => put!(*out, "true"),
        Constant::Int(value) => put!(*out, value),
        Constant::Float(value) if ty.is::<PPCFP128Type>(ctx) => {
            put!(*out, format!("0xM{:016X}{:016X}", value.to_bits(), 0));
        }
        Constant::Float(value) => put!(*out, float_text(*value)),
        Constant::Address(name) => put!(*out, "@", Name(name.as_bytes(ctx))),
        Constant::Bytes(bytes) => put!(*out, "c", Quoted(bytes)),
        Constant::Expression { text, .. } => put!(*out, **text),
        Constant::Splat(element) if vector_length(ctx, ty).is_some() => {
            put!(*out, "splat (", types.text(scalar(ctx, ty))?, " ");
            write_constant(ctx, types, element, scalar(ctx, ty), out)?;
            put!(*out, ")");
        }
        Constant::Splat(_) | Constant::Members(_) => write_members(ctx, types, constant, ty, out)?,
    }
    Ok(())
}

fn write_members(
    ctx: &Context,
    types: &mut Types<'_>,
    constant: &Constant,
    ty: Type,
    out: &mut Vec<u8>,
) -> Outcome {
    let (open, close) = match StructType::is_packed_of(ctx, ty) {
        Some(true) => ("<{ ", " }>"),
        Some(false) => ("{ ", " }"),
        None if ty.is::<ArrayType>(ctx) => ("[", "]"),
        None => ("<", ">"),
    };
    put!(*out, open);
    for index in 0..listed(length(ctx, ty).unwrap_or(0))? {
        let member_type = type_at(ctx, ty, index);
        put!(*out, comma(index), types.text(member_type)?, " ");
        write_constant(ctx, types, &constant.member(index)?, member_type, out)?;
        require!(out.len() <= MAX_TEXT_BYTES, "the text of a constant is longer than 1 GiB");
    }
    put!(*out, close);
    Ok(())
}

fn zero(ctx: &Context, types: &mut Types<'_>, ty: Type) -> Outcome<&'static str> {
    Ok(match ty.kind(ctx) {
        TypeKind::Int { width: 1, .. } => "false",
        TypeKind::Int { .. } => "0",
        TypeKind::Float(FloatFormat::F32 | FloatFormat::F64) => "0.000000e+00",
        _ if address_space(ctx, ty).is_some() => "null",
        _ if ty.is::<TokenType>(ctx) => "none",
        _ => {
            require!(types.facts(ty)?.has_zero, "'{}' has no zero", ty.display(ctx));
            "zeroinitializer"
        }
    })
}

/// The text that gives exactly the bits of `value`.
pub(super) fn float_text(value: Float) -> String {
    let bits = value.to_bits();
    let double = match value.format() {
        FloatFormat::F16 => return format!("0xH{bits:04X}"),
        FloatFormat::BF16 => return format!("0xR{bits:04X}"),
        FloatFormat::F80 => return format!("0xK{bits:020X}"),
        FloatFormat::F128 => return format!("0xL{:016X}{:016X}", bits as u64, bits >> 64),
        FloatFormat::F32 => widen(bits as u32),
        _ => value.to_f64(),
    };
    let decimal = format!("{double:.6e}");
    match decimal.split_once('e') {
        Some((digits, exponent)) if decimal.parse() == Ok(double) => {
            let sign = if exponent.starts_with('-') { '-' } else { '+' };
            format!("{digits}e{sign}{:0>2}", exponent.trim_start_matches('-'))
        }
        _ => format!("0x{:016X}", double.to_bits()),
    }
}

/// LLVM IR writes a `float` as a `double`. Converting by hardware would make a signalling NaN quiet.
fn widen(bits: u32) -> f64 {
    const FRACTION_BITS: u32 = f32::MANTISSA_DIGITS - 1;
    let value = f32::from_bits(bits);
    if !value.is_nan() {
        return value.into();
    }
    let sign = u64::from(bits >> 31) << 63;
    let payload = u64::from(bits & ((1 << FRACTION_BITS) - 1));
    let shift = f64::MANTISSA_DIGITS - f32::MANTISSA_DIGITS;
    f64::from_bits(sign | f64::INFINITY.to_bits() | payload << shift)
}
