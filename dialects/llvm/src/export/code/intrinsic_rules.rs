//! What LLVM demands of a call of an intrinsic, beyond what the intrinsic's op demands.

use regionir::prelude::*;

use crate::export::problem::{Outcome, Problem, refuse, require};
use crate::export::symbols::Symbols;
use crate::export::types::{have_one_shape, is_scalable_vector, scalar_width};
use crate::intrinsics::Intrinsic;
use crate::ops::constraints::{
    FloatOrVector, IntegerOrVector, address_space, scalar, vector_length,
};
use crate::ops::{AddressOfOp, AllocaOp, FuncOp, PoisonOp};
use crate::types::StructType;

/// The bits of `llvm.is.fpclass`, one for each class of floats.
const FLOAT_CLASSES: i64 = (1 << 10) - 1;

/// A call of an intrinsic, as LLVM sees it.
pub(super) struct Call {
    pub(super) result: Option<Type>,
    pub(super) arguments: Vec<Argument>,
}

pub(super) struct Argument {
    pub(super) ty: Type,
    pub(super) source: Source,
    /// The dictionary of its attributes.
    pub(super) attrs: Option<Attr>,
    pub(super) alignment: Option<u64>,
}

#[derive(Clone, Copy)]
pub(super) enum Source {
    Value(Value),
    Immediate(Attr),
    Poison,
    /// A string of metadata, in two parts.
    Mode(&'static str, &'static str),
    /// The list of one alias scope.
    Scope(Attr),
}

impl Argument {
    pub(super) fn new(ty: Type, source: Source) -> Self {
        Self { ty, source, attrs: None, alignment: None }
    }

    fn value(&self) -> Option<Value> {
        if let Source::Value(value) = self.source { Some(value) } else { None }
    }

    /// The number that it is, as an attribute of its own type.
    fn constant(&self, ir: &Ir) -> Option<Attr> {
        let attr = match self.source {
            Source::Immediate(attr) => attr,
            _ => self.value()?.constant(ir)?,
        };
        let is_zero = attr.is::<crate::ZeroAttr>(ir);
        match self.ty.kind(ir) {
            TypeKind::Int { .. } if is_zero => Some(ir.int_attr(self.ty, 0)),
            TypeKind::Int { .. } => Some(ir.int_attr(self.ty, attr.as_int(ir)?)),
            TypeKind::Float(_) if is_zero => Some(ir.float_attr(self.ty, 0.0)),
            _ => attr.as_float(ir).map(|_| attr),
        }
    }

    pub(super) fn integer(&self, ir: &Ir) -> Option<Int> {
        self.constant(ir)?.as_int(ir)
    }
}

impl Call {
    /// Checks a call by name, by verifying the op that `intrinsic` has for it.
    pub(super) fn check_signature(&self, ir: &Ir, intrinsic: Intrinsic) -> Outcome {
        use Intrinsic::*;

        let row = intrinsic.row();
        let mut properties = Vec::new();
        let mut operand_types: Vec<Type> =
            self.arguments.iter().map(|argument| argument.ty).collect();
        for immediate in row.immediates.iter().rev() {
            let position = immediate.position;
            let Some(attr) =
                self.arguments.get(position).and_then(|argument| argument.constant(ir))
            else {
                refuse!("argument #{position} of '{}' must be a constant", row.llvm_name)
            };
            properties.push(ir.named_attr(immediate.property, attr));
            operand_types.remove(position);
        }
        match intrinsic {
            MaskedLoad | MaskedGather | MaskedStore | MaskedScatter => {
                properties.push(ir.named_attr("alignment", 1_i32.to_attr(ir)));
            }
            Assume => properties.push(ir.named_attr("op_bundle_sizes", ir.i32_array_attr(&[]))),
            _ => {}
        }

        let mut scratch = Ir::new(ir);
        let mut b = OpBuilder::new(&mut scratch);
        let loc = ir.unknown_loc();
        let module = b.create::<ModuleOp>(loc, ());
        b.set_insertion_point_to_end(module.body(&b));
        let operands = operand_types.into_iter().map(|ty| b.create::<PoisonOp>(loc, ty).res(&b));
        let mut state = intrinsic.state(ir, loc, self.result, &Vec::from_iter(operands));
        b.create_op(state.add_attrs(properties));
        let verified = module.verify(&scratch);
        verified.map_err(|error| Problem(format!("as a call of an intrinsic, {}", error.message())))
    }

    /// Checks a call whose arguments suit the op of `intrinsic`.
    pub(super) fn check(
        &self,
        ir: &Ir,
        symbols: &Symbols,
        intrinsic: Intrinsic,
        caller: FuncOp,
    ) -> Outcome {
        use Intrinsic::*;

        let first = self.arguments.first().and_then(Argument::value);
        let is_within = |index: usize, greatest: i64| {
            let number = self.arguments[index].integer(ir).and_then(|number| number.to());
            number.is_some_and(|number: i64| (0..=greatest).contains(&number))
        };
        match intrinsic {
            LifetimeStart | LifetimeEnd => {
                let op = first.and_then(|value| value.defining_op(ir));
                let is_slot = op.is_some_and(|op| op.is::<AllocaOp>(ir) || op.is::<PoisonOp>(ir));
                require!(is_slot, "its operand must be an 'llvm.alloca' or poison");
            }
            ThreadlocalAddress => {
                let address = first.and_then(|value| value.defined_by::<AddressOfOp>(ir));
                let symbol = address.map(|op| symbols.get(ir, op.global_name(ir).0)).transpose()?;
                let is_local = symbol.is_some_and(|op| op.attr(ir, "thread_local_").is_some());
                require!(is_local, "its operand must be the address of a 'thread_local' global");
            }
            VaStart => require!(caller.function_type(ir).var_arg, "its function is not variadic"),
            Prefetch => {
                let is_valid = is_within(1, 1) && is_within(2, 3) && is_within(3, 1);
                require!(is_valid, "'rw' and 'cache' must be 0 or 1, and 'hint' at most 3");
            }
            IsFPClass => require!(is_within(1, FLOAT_CLASSES), "it tests a class that floats lack"),
            ExpectWithProbability => {
                let probability = self.arguments[2].constant(ir).and_then(|attr| attr.as_float(ir));
                let is_valid =
                    probability.is_some_and(|float| (0.0..=1.0).contains(&float.to_f64()));
                require!(is_valid, "its probability must be from 0 to 1");
            }
            PtrMask => {
                let space = address_space(ir, scalar(ir, self.arguments[0].ty)).unwrap_or(0);
                let width = scalar_width(ir, self.arguments[1].ty).map(u64::from);
                require!(
                    width == symbols.layout.index_width(space),
                    "its mask must be as wide as an offset"
                );
            }
            _ => {}
        }
        let name = intrinsic.row().llvm_name;
        require!(self.has_valid_types(ir, intrinsic), "'{name}' has no form for these types");
        Ok(())
    }

    fn has_valid_types(&self, ir: &Ir, intrinsic: Intrinsic) -> bool {
        use Intrinsic::*;

        let types: Vec<Type> = self.arguments.iter().map(|argument| argument.ty).collect();
        let agree = |first: Type, second: Type| have_one_shape(ir, first, second);
        let width = |ty: Type| scalar_width(ir, ty).unwrap_or(0);
        let is_float = |ty: Type| FloatOrVector::accepts(ir, ty);
        let is_integer = |ty: Type| IntegerOrVector::accepts(ir, ty);
        let pair = self.result.and_then(|ty| match ty.downcast(ir)? {
            StructType { name: None, is_packed: false, body, .. } => {
                <[Type; 2]>::try_from(body).ok()
            }
            _ => None,
        });
        match (intrinsic, &types[..], self.result) {
            (ByteSwap, &[ty], _) => width(ty) % 16 == 0,
            (SCmp | UCmp, &[ty, _], Some(result)) => agree(ty, result) && width(result) >= 2,
            (Lround | Lrint | Llrint, &[ty], Some(result)) => agree(ty, result),
            (Frexp, &[ty], _) => pair.is_some_and(|[fraction, power]| {
                fraction == ty && is_integer(power) && agree(ty, power)
            }),
            (ConstrainedSIToFP | ConstrainedUIToFP, &[from, ..], Some(to)) => {
                is_integer(from) && is_float(to) && agree(from, to)
            }
            (ConstrainedFPTrunc | ConstrainedFPExt, &[from, ..], Some(to)) => {
                let (narrow, wide) =
                    if intrinsic == ConstrainedFPExt { (from, to) } else { (to, from) };
                is_float(from) && is_float(to) && agree(from, to) && width(narrow) < width(wide)
            }
            (VaCopy | GetActiveLaneMask, &[first, second], _) => first == second,
            (PtrMask, &[pointer, mask], _) => agree(pointer, mask),
            (MaskedLoad | MaskedGather | MaskedExpandLoad, _, Some(result)) => {
                matches!(types[..], [_, mask, rest] if rest == result && agree(mask, result))
            }
            (MaskedStore | MaskedScatter | MaskedCompressStore, &[value, _, mask], _) => {
                agree(value, mask)
            }
            (StepVector, _, Some(result)) => width(result) >= u8::BITS,
            (VectorInsert, &[whole, part, _], _) => self.is_part(ir, part, whole),
            (VectorExtract, &[whole, _], Some(part)) => self.is_part(ir, part, whole),
            (VectorDeinterleave2, &[whole], _) => pair.is_some_and(|[even, odd]| {
                let count = |ty: Type| vector_length(ir, ty).map(|length| length.count);
                even == odd
                    && scalar(ir, even) == scalar(ir, whole)
                    && count(even).map(|count| 2 * count) == count(whole)
                    && is_scalable_vector(ir, even) == is_scalable_vector(ir, whole)
            }),
            _ => true,
        }
    }

    /// Whether a vector of type `whole` has one of type `part` at the last argument's position.
    fn is_part(&self, ir: &Ir, part: Type, whole: Type) -> bool {
        let position = self.arguments.last().and_then(|argument| argument.integer(ir)?.to::<u64>());
        let lengths = vector_length(ir, part).zip(vector_length(ir, whole));
        let Some((position, (short, long))) = position.zip(lengths) else { return false };
        let fits = short.is_scalable != long.is_scalable || position + short.count <= long.count;
        let is_aligned = position.checked_rem(short.count) == Some(0);
        fits && is_aligned && scalar(ir, part) == scalar(ir, whole)
    }
}
