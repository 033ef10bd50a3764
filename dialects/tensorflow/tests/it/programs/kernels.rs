//! TensorFlow's kernels on scalars. They compute real values, and do not consult the table of ops,
//! so a mistake in that table shows as a change of behaviour.
//!
//! A kernel that fails is undefined here: a pass may erase it, but may not run it where it did not
//! run. A loop that goes on for too long traps, which a pass must keep.

use regionir::prelude::*;
use regionir::{Float, FloatFormat};
use regionir_tensorflow::tf_type;
use regionir_testkit::{Datum, Halt, Interpreter, Step};

use super::semantics::{self, shaped};

type Data = Result<Vec<Datum>, Halt>;

/// A loop that goes on after this many iterations is taken never to end.
const MAX_ITERATIONS: usize = 4;

pub(super) fn interpreter() -> Interpreter {
    let as_scalar = |ctx: &Context, ty: Type| {
        let element = ty.element_type(ctx)?;
        (element.int_width(ctx).is_some() || F32::accepts(ctx, element)).then_some(element)
    };
    semantics::interpreter()
        .represent(as_scalar)
        .op("tf.Const", shaped(0, 1, constant))
        .op("arith.constant", shaped(0, 1, constant))
        .op("tf.Identity", inputs)
        .op("tf.AddV2", |step| fold(step, i32::wrapping_add, |x, y| x + y))
        .op("tf.AddN", |step| fold(step, i32::wrapping_add, |x, y| x + y))
        .op("tf.Sub", |step| fold(step, i32::wrapping_sub, |x, y| x - y))
        .op("tf.Mul", |step| fold(step, i32::wrapping_mul, |x, y| x * y))
        .op("tf.Neg", shaped(1, 1, |step| map(step, |x| -x)))
        .op("tf.Reciprocal", shaped(1, 1, |step| map(step, f32::recip)))
        .op("tf.Less", shaped(2, 1, less))
        .op("tf.FloorMod", shaped(2, 1, floor_mod))
        .op("tf.GatherV2", shaped(3, 1, gather))
        .op("tf.VariableV2", shaped(0, 1, |step| Ok(vec![cell(step, "reference")])))
        .op("tf.Assign", shaped(2, 1, assign))
        .op("tf.ReadFile", shaped(1, 1, read_file))
        .op("tf.WriteFile", shaped(2, 0, write_file))
        .op("tf.Placeholder", shaped(0, 1, placeholder))
        .op("tf.XlaCustomCallV2", |step| step.emit("log", step.operands()).map(|()| Vec::new()))
        .op("tf.WhileRegion", run_loop)
        .op("tfl.while", run_loop)
}

fn unsupported() -> Halt {
    Halt::Unsupported("an operand is not a scalar of the right type".into())
}

fn from_float(value: f32) -> Datum {
    Datum::Float(Float::from_bits(FloatFormat::F32, value.to_bits().into()))
}

fn to_float(datum: &Datum) -> Result<f32, Halt> {
    let Datum::Float(float) = datum else { return Err(unsupported()) };
    Ok(float.to_f64() as f32)
}

fn to_integer(datum: &Datum) -> Result<i32, Halt> {
    let Datum::Int(int) = datum else { return Err(unsupported()) };
    int.to().ok_or_else(unsupported)
}

fn constant(step: &mut Step<'_, '_>) -> Data {
    let value = step.op().attr(step.ir(), "value").ok_or_else(unsupported)?;
    let scalar = value.as_elements(step.ir()).filter(|elements| elements.len() == 1);
    let float = scalar.and_then(|elements| elements.floats()?.next()).map(Datum::Float);
    let int =
        scalar.and_then(|elements| elements.ints()?.next()).map(|int| step.int_result(0, int));
    Ok(vec![float.or(int).unwrap_or(Datum::Constant(value))])
}

/// The operands, with what each reference holds now in its place.
fn inputs(step: &mut Step<'_, '_>) -> Data {
    let ir = step.ir();
    let operands = step.operands();
    let read = |(index, datum): (usize, &Datum)| match step.operand_type(index) {
        ty if tf_type::is_ref(ir, ty) => step.load(datum, tf_type::drop_ref(ir, ty)),
        _ => Ok(datum.clone()),
    };
    operands.iter().enumerate().map(read).collect()
}

/// Combines the operands from left to right.
fn fold(step: &mut Step<'_, '_>, ints: fn(i32, i32) -> i32, floats: fn(f32, f32) -> f32) -> Data {
    let mut terms = inputs(step)?.into_iter();
    let first = terms.next().ok_or_else(unsupported)?;
    let combine = |left: Datum, right: Datum| match left {
        Datum::Float(_) => Ok(from_float(floats(to_float(&left)?, to_float(&right)?))),
        _ => Ok(step.int_result(0, ints(to_integer(&left)?, to_integer(&right)?))),
    };
    Ok(vec![terms.try_fold(first, combine)?])
}

fn map(step: &mut Step<'_, '_>, function: fn(f32) -> f32) -> Data {
    Ok(vec![from_float(function(to_float(&step.operands()[0])?))])
}

fn less(step: &mut Step<'_, '_>) -> Data {
    let is_less = to_integer(&step.operands()[0])? < to_integer(&step.operands()[1])?;
    Ok(vec![step.int_result(0, i32::from(is_less))])
}

fn floor_mod(step: &mut Step<'_, '_>) -> Data {
    let divisor = to_integer(&step.operands()[1])?;
    let rest = to_integer(&step.operands()[0])?.checked_rem(divisor);
    let rest = rest.ok_or_else(|| Halt::Undefined("a division fails".into()))?;
    let has_wrong_sign = rest != 0 && (rest < 0) != (divisor < 0);
    Ok(vec![step.int_result(0, if has_wrong_sign { rest + divisor } else { rest })])
}

fn gather(step: &mut Step<'_, '_>) -> Data {
    let Datum::Constant(table) = step.operands()[0] else { return Err(unsupported()) };
    let mut table = table
        .as_elements(step.ir())
        .and_then(|elements| elements.ints())
        .ok_or_else(unsupported)?;
    let index = usize::try_from(to_integer(&step.operands()[1])?).ok();
    let item = index.and_then(|index| table.nth(index));
    let item = item.ok_or_else(|| Halt::Undefined("an index is out of range".into()))?;
    Ok(vec![step.int_result(0, item)])
}

/// The handle of the one variable or file that a program has.
fn cell(step: &Step<'_, '_>, name: &str) -> Datum {
    Datum::Constant(step.ir().string_attr(name))
}

fn assign(step: &mut Step<'_, '_>) -> Data {
    let reference = &step.operands()[0];
    let value = inputs(step)?.swap_remove(1);
    step.store(reference, step.operand_type(1), value)?;
    Ok(vec![reference.clone()])
}

fn read_file(step: &mut Step<'_, '_>) -> Data {
    let file = cell(step, "file");
    Ok(vec![step.load(&file, step.result_type(0))?])
}

fn write_file(step: &mut Step<'_, '_>) -> Data {
    let file = cell(step, "file");
    step.store(&file, step.operand_type(1), step.operands()[1].clone()).map(|()| Vec::new())
}

/// A placeholder is fed by the name in its location, which inlining keeps first.
fn placeholder(step: &mut Step<'_, '_>) -> Data {
    let location = step.op().loc(step.ir()).display(step.ir()).to_string();
    let name = location.split('"').nth(1).ok_or_else(unsupported)?;
    Ok(vec![step.apply(name, &[], step.result_type(0))])
}

fn run_loop(step: &mut Step<'_, '_>) -> Data {
    let [cond, body] = [0, 1].map(|index| step.op().region_at(step.ir(), index));
    let mut values = step.operands().to_vec();
    for _ in 0..MAX_ITERATIONS {
        let flags = step.run_region(cond, &values)?;
        if to_integer(flags.first().ok_or_else(unsupported)?)? == 0 {
            return Ok(values);
        }
        values = step.run_region(body, &values)?;
    }
    Err(Halt::Trap("a loop never ends".into()))
}
