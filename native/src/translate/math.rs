//! The intrinsics for arithmetic on integers and on floats.

use cranelift_codegen::ir::InstBuilder;
use cranelift_codegen::ir::condcodes::IntCC;

use super::intrinsics::Intrinsic;
use super::translator::Expected::{Float, Int, LikeFirst};
use super::translator::{Scalars, Translator, wrong_types};
use crate::emit::Sign::{Signed, Unsigned};
use crate::emit::{Address, Arithmetic, Emitter, Kind, MathFunction, Scalar, Sign};
use crate::refusal::Attempt;

type Binary = fn(&mut Emitter<'_>, Scalar, Scalar) -> Scalar;

macro_rules! math_functions {
    ($($name:literal)*) => { &[$(MathFunction(concat!($name, "f"), $name)),*] };
}

/// The intrinsics that are calls of the C library's function of the same name, by its signature.
const UNARY: &[MathFunction] = math_functions! {
    "sin" "cos" "tan" "asin" "acos" "atan" "sinh" "cosh" "tanh" "exp" "exp2" "exp10" "log" "log2"
    "log10" "round" "rint" "nearbyint"
};
const BINARY: &[MathFunction] = math_functions!("pow" "atan2");
const TO_INTEGER: &[MathFunction] = math_functions!("lround" "llround" "lrint" "llrint");

fn find(functions: &[MathFunction], name: &str) -> Option<MathFunction> {
    functions.iter().copied().find(|function| function.1 == name)
}

/// The operation in a name such as `sadd` or `ushl`.
fn signed_arithmetic(name: &str) -> Option<(Arithmetic, Sign)> {
    let (sign, operation) = match name.split_at_checked(1)? {
        ("s", operation) => (Signed, operation),
        ("u", operation) => (Unsigned, operation),
        _ => return None,
    };
    let arithmetic = match operation {
        "add" => Arithmetic::Add,
        "sub" => Arithmetic::Sub,
        "mul" => Arithmetic::Mul,
        "shl" => Arithmetic::ShiftLeft,
        _ => return None,
    };
    Some((arithmetic, sign))
}

fn integer_extreme(name: &str) -> Option<Binary> {
    Some(match name {
        "smax" => |e, x, y| e.pick(IntCC::SignedGreaterThan, x, y),
        "smin" => |e, x, y| e.pick(IntCC::SignedLessThan, x, y),
        "umax" => |e, x, y| e.pick(IntCC::UnsignedGreaterThan, x, y),
        "umin" => |e, x, y| e.pick(IntCC::UnsignedLessThan, x, y),
        _ => return None,
    })
}

/// How `vector.reduce.NAME` combines two lanes.
fn reduction(name: &str) -> Option<Binary> {
    Some(match name {
        "add" => |e, x, y| e.add(x, y),
        "mul" => |e, x, y| e.mul(x, y),
        "and" => |e, x, y| e.and(x, y),
        "or" => |e, x, y| e.or(x, y),
        "xor" => |e, x, y| e.xor(x, y),
        "fadd" => |e, x, y| e.fadd(x, y),
        "fmul" => |e, x, y| e.fmul(x, y),
        "fmax" => |e, x, y| e.max_number(x, y),
        "fmin" => |e, x, y| e.min_number(x, y),
        "fmaximum" => |e, x, y| e.maximum(x, y),
        "fminimum" => |e, x, y| e.minimum(x, y),
        _ => return integer_extreme(name),
    })
}

impl Translator<'_> {
    /// Returns `None` for any other intrinsic.
    pub(super) fn integer_intrinsic(&mut self, of: Intrinsic<'_>) -> Attempt<Option<Scalars>> {
        let Intrinsic { op, name, operands } = of;
        let three = [Int, LikeFirst, LikeFirst];
        let overflowing = name.strip_suffix(".with.overflow").and_then(signed_arithmetic);
        let saturating = name.strip_suffix(".sat").and_then(signed_arithmetic);
        let results = match name {
            "abs" => self.map_lanes(operands, [Int], |e, [x]| [e.abs(x)]),
            "ctpop" => self.map_lanes(operands, [Int], |e, [x]| [e.count_ones(x)]),
            "ctlz" => self.map_lanes(operands, [Int], |e, [x]| [e.leading_zeros(x)]),
            "cttz" => self.map_lanes(operands, [Int], |e, [x]| [e.trailing_zeros(x)]),
            "bswap" => self.map_lanes(operands, [Int], |e, [x]| [e.swap_bytes(x)]),
            "bitreverse" => self.map_lanes(operands, [Int], |e, [x]| [e.reverse_bits(x)]),
            "fshl" => self.map_lanes(operands, three, |e, [x, y, n]| [e.funnel_left(x, y, n)]),
            "fshr" => self.map_lanes(operands, three, |e, [x, y, n]| [e.funnel_right(x, y, n)]),
            "scmp" | "ucmp" => {
                let sign = if name == "scmp" { Signed } else { Unsigned };
                let kind = self.result_field(op)?.kind;
                self.on_ints(operands, |e, x, y| e.order(x, y, sign, kind))
            }
            "stepvector" => {
                let field = self.result_field(op)?;
                Ok((0..field.lanes).map(|lane| self.e.int(field.kind, lane.into())).collect())
            }
            _ if let Some(pick) = integer_extreme(name) => self.on_ints(operands, pick),
            _ if let Some((arithmetic, sign)) = overflowing => {
                self.map_lanes(operands, [Int, LikeFirst], |e, [x, y]| {
                    e.with_overflow(arithmetic, sign, x, y)
                })
            }
            _ if let Some((arithmetic, sign)) = saturating => {
                self.on_ints(operands, |e, x, y| e.saturating(arithmetic, sign, x, y))
            }
            _ if let Some(operation) = name.strip_prefix("vector.reduce.") => {
                let Some(combine) = reduction(operation) else { return Ok(None) };
                // The start value of `fadd` and `fmul` comes first.
                let lanes = self.get_all(operands.iter().copied());
                let wants_floats = operation.starts_with('f');
                let fits =
                    |x: &Scalar| x.kind == lanes[0].kind && x.kind.is_float() == wants_floats;
                if !lanes.iter().all(fits) {
                    return wrong_types();
                }
                Ok(lanes
                    .into_iter()
                    .reduce(|x, y| combine(&mut self.e, x, y))
                    .into_iter()
                    .collect())
            }
            _ => return Ok(None),
        };
        results.map(Some)
    }

    /// Returns `None` for any other intrinsic.
    pub(super) fn float_intrinsic(&mut self, of: Intrinsic<'_>) -> Attempt<Option<Scalars>> {
        let Intrinsic { op, name, operands } = of;
        let three = [Float, LikeFirst, LikeFirst];
        let results = match name {
            "fabs" => self.map_lanes(operands, [Float], |e, [x]| [e.fabs(x)]),
            "canonicalize" => self.map_lanes(operands, [Float], |e, [x]| {
                let one = e.float(x.kind, 1.0);
                [e.fmul(x, one)]
            }),
            "sqrt" | "floor" | "ceil" | "trunc" | "roundeven" => {
                self.map_lanes(operands, [Float], |e, x| {
                    [e.compute(x, |e, [x]| match name {
                        "sqrt" => e.ins().sqrt(x),
                        "floor" => e.ins().floor(x),
                        "ceil" => e.ins().ceil(x),
                        "trunc" => e.ins().trunc(x),
                        _ => e.ins().nearest(x),
                    })]
                })
            }
            "copysign" => self.on_floats(operands, |e, x, y| e.copy_sign(x, y)),
            "maxnum" | "maximumnum" => self.on_floats(operands, |e, x, y| e.max_number(x, y)),
            "minnum" | "minimumnum" => self.on_floats(operands, |e, x, y| e.min_number(x, y)),
            "maximum" => self.on_floats(operands, |e, x, y| e.maximum(x, y)),
            "minimum" => self.on_floats(operands, |e, x, y| e.minimum(x, y)),
            "fma" => self.map_lanes(operands, three, |e, lanes| {
                [e.compute(lanes, |e, [x, y, z]| e.ins().fma(x, y, z))]
            }),
            // Never fused, so that the result is the same on every processor.
            "fmuladd" => self.map_lanes(operands, three, |e, [x, y, z]| {
                let product = e.fmul(x, y);
                [e.fadd(product, z)]
            }),
            "powi" => self.map_lanes(operands, [Float, Int], |e, [x, n]| [e.integer_power(x, n)]),
            "ldexp" => self.map_lanes(operands, [Float, Int], |e, [x, exponent]| {
                let exponent = clamp_to_int(e, exponent);
                [e.call_math(MathFunction("ldexpf", "ldexp"), &[x, exponent])]
            }),
            "sincos" => self.map_lanes(operands, [Float], |e, x| {
                [MathFunction("sinf", "sin"), MathFunction("cosf", "cos")]
                    .map(|function| e.call_math(function, &x))
            }),
            "frexp" | "modf" => self.split_float(of),
            "is.fpclass" => {
                let classes = self.immediate(of, "bit", 1)?;
                self.map_lanes(operands, [Float], |e, [x]| [e.is_in_class(x, classes)])
            }
            "fptosi.sat" | "fptoui.sat" => {
                let sign = if name == "fptosi.sat" { Signed } else { Unsigned };
                let width = self.result_field(op)?.kind.width();
                self.map_lanes(operands, [Float], |e, [x]| {
                    [e.float_to_int_saturating(x, sign, width)]
                })
            }
            _ if let Some(function) = find(UNARY, name) => {
                self.map_lanes(operands, [Float], |e, x| [e.call_math(function, &x)])
            }
            _ if let Some(function) = find(BINARY, name) => {
                self.on_floats(operands, |e, x, y| e.call_math(function, &[x, y]))
            }
            _ if let Some(function) = find(TO_INTEGER, name) => {
                let width = self.result_field(op)?.kind.width();
                self.map_lanes(operands, [Float], |e, [x]| {
                    let x = e.computable(x);
                    let rounded = e.call_library(function.name(x.kind), &[x], Kind::Int(64));
                    [e.resize(rounded, width, Signed)]
                })
            }
            _ => return Ok(None),
        };
        results.map(Some)
    }

    /// `frexp` and `modf`, whose C functions return the second result through a pointer.
    fn split_float(&mut self, of: Intrinsic<'_>) -> Attempt<Scalars> {
        let Some(result) = of.op.results(self.ir).get(0) else { return wrong_types() };
        let [_, second] = *self.fields_of(result)? else { return wrong_types() };
        let place = self.frame.reserve(&mut self.e, 8, 8)?;
        let pointer = self.frame.address(&mut self.e, place);
        self.map_lanes(of.operands, [Float], |e, [x]| {
            if of.name == "frexp" {
                let fraction = e.call_math(MathFunction("frexpf", "frexp"), &[x, pointer]);
                let exponent = e.load(Kind::Int(32), Address::new(pointer));
                return [fraction, e.resize(exponent, second.kind.width(), Signed)];
            }
            let computed = e.computable(x);
            let fraction = e.call_math(MathFunction("modff", "modf"), &[computed, pointer]);
            let whole = e.load(computed.kind, Address::new(pointer));
            [fraction, whole].map(|part| e.convert_float(part, x.kind))
        })
    }
}

/// The C `int` nearest to `x`.
fn clamp_to_int(e: &mut Emitter<'_>, mut x: Scalar) -> Scalar {
    if x.width() > 32 {
        let [smallest, largest] = [i32::MIN, i32::MAX].map(|limit| e.int(x.kind, limit.into()));
        x = e.pick(IntCC::SignedGreaterThan, x, smallest);
        x = e.pick(IntCC::SignedLessThan, x, largest);
    }
    e.resize(x, 32, Signed)
}
