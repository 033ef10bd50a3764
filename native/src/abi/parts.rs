//! Splitting arguments and results into *parts*, each of which takes one register or stack slot.
//!
//! A front end has already applied C's rules for structs, as LLVM expects: it passes them as
//! scalars, or `byval`. An aggregate that remains is passed member by member.

use cranelift_codegen::ir::{AbiParam, ArgumentExtension, InstBuilder, Type, Value, types};

use crate::emit::{Emitter, Kind, Scalar, Sign};
use crate::shapes::Field;

const VECTOR: Type = types::I64X2;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Part {
    pub(crate) parameter: AbiParam,
    pub(crate) role: Role,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Plain,
    /// The low half of an integer of 128 bits. The next part is the high half.
    LowHalf,
    /// The address of bytes that the callee gets a copy of. The size is a multiple of 8.
    ByValue {
        size: u32,
        alignment: u32,
    },
    /// The address at which the callee writes its result.
    ResultAddress,
}

impl Part {
    pub(crate) fn pointer(role: Role) -> Self {
        Self { parameter: AbiParam::new(types::I64), role }
    }
}

/// Appends the parts of a value with these `fields`. `extension` is what its attributes ask for.
pub(crate) fn add_parts(parts: &mut Vec<Part>, fields: &[Field], extension: Option<Sign>) {
    for field in fields {
        let count = part_count(field);
        let mut parameter = AbiParam::new(match field.kind {
            _ if field.lanes > 1 => VECTOR,
            Kind::F16 | Kind::BF16 => types::F32,
            kind => kind.limb_type(),
        });
        let ty = parameter.value_type;
        parameter.extension = match extension {
            _ if !ty.is_int() || ty == types::I64 => ArgumentExtension::None,
            Some(Sign::Signed) => ArgumentExtension::Sext,
            None if ty == types::I32 => ArgumentExtension::None,
            _ => ArgumentExtension::Uext,
        };
        let is_pair = ty.is_int() && count == 2;
        let role_at = |index| if is_pair && index == 0 { Role::LowHalf } else { Role::Plain };
        parts.extend((0..count).map(|index| Part { parameter, role: role_at(index) }));
    }
}

fn part_count(field: &Field) -> usize {
    match field.lanes {
        1 => field.kind.limb_count(),
        lanes => (lanes * field.kind.width()).div_ceil(VECTOR.bits()) as usize,
    }
}

/// Appends a value for each part of `scalars`.
pub(crate) fn to_parts(
    e: &mut Emitter<'_>,
    values: &mut Vec<Value>,
    fields: &[Field],
    extension: Option<Sign>,
    mut scalars: &[Scalar],
) {
    for field in fields {
        let (lanes, rest) = scalars.split_at(field.lanes as usize);
        scalars = rest;
        match (field.kind, lanes) {
            (Kind::F16 | Kind::BF16, &[half]) => {
                let bits = e.bits_of(half);
                let bits = e.resize(bits, 32, Sign::Unsigned);
                values.push(e.bitcast(bits, Kind::F32).value());
            }
            (_, &[scalar]) => {
                values.extend(e.extended_limbs(scalar, extension.unwrap_or(Sign::Unsigned)));
            }
            _ => {
                let bits = e.pack(lanes);
                let bits = e.resize(bits, bits.width().next_multiple_of(128), Sign::Unsigned);
                for halves in e.limbs(bits).chunks(2) {
                    let vector = e.ins().scalar_to_vector(VECTOR, halves[0]);
                    values.push(e.ins().insertlane(vector, halves[1], 1));
                }
            }
        }
    }
}

/// Takes the parts of a value with these `fields` from `values`.
pub(crate) fn from_parts(
    e: &mut Emitter<'_>,
    values: &mut impl Iterator<Item = Value>,
    fields: &[Field],
) -> Vec<Scalar> {
    let mut scalars = Vec::new();
    for field in fields {
        let parts = values.by_ref().take(part_count(field));
        match field.kind {
            _ if field.lanes > 1 => {
                let halves_of = |vector| [0, 1].map(|lane| e.ins().extractlane(vector, lane));
                let limbs = parts.flat_map(halves_of).collect();
                let bits = e.wrap(Kind::Int(VECTOR.bits() * part_count(field) as u32), limbs);
                scalars.extend(e.unpack(bits, field.kind, field.lanes));
            }
            Kind::F16 | Kind::BF16 => {
                let float = e.wrap(Kind::F32, parts.collect());
                let bits = e.bits_of(float);
                let bits = e.resize(bits, 16, Sign::Unsigned);
                scalars.push(e.bitcast(bits, field.kind));
            }
            kind => scalars.push(e.wrap(kind, parts.collect())),
        }
    }
    scalars
}
