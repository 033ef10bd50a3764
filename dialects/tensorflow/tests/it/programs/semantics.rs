//! What the interpreter must know of TensorFlow's ops, as passes add, remove or fold them.

use regionir_tensorflow::tf_type;
use regionir_testkit::{Datum, Halt, Interpreter, Step};

type Data = Result<Vec<Datum>, Halt>;

pub(super) fn interpreter() -> Interpreter {
    Interpreter::new()
        .ignore_attrs(|name| name == "device" || name.starts_with('_'))
        .op("tf.Cast", shaped(1, 1, cast))
        .op("tf.Identity", unchanged)
        .op("tf.IdentityN", unchanged)
        // A functional op tests its condition as this would, so both must choose the same branch.
        .op("tf.ToBool", unchanged)
        .op("tf.NoOp", unchanged)
        .op("tf.Neg", shaped(1, 1, |step| Ok(vec![involution(step)])))
        .op("tf.LogicalNot", shaped(1, 1, |step| Ok(vec![involution(step)])))
        .op("tf.Abs", shaped(1, 1, |step| Ok(vec![idempotent(step)])))
        .op("tf.VarHandleOp", shaped(0, 1, handle))
        .op(
            "tf.ReadVariableOp",
            shaped(1, 1, |step| Ok(vec![step.load(&step.operands()[0], step.result_type(0))?])),
        )
        .op("tf.AssignVariableOp", shaped(2, 0, |step| assign(step, step.operands()[1].clone())))
        .op(
            "tf.AssignAddVariableOp",
            shaped(2, 0, |step| {
                let ty = step.operand_type(1);
                let terms = [step.load(&step.operands()[0], ty)?, step.operands()[1].clone()];
                let sum = step.apply("sum", &terms, ty);
                assign(step, sum)
            }),
        )
        .op("tf_device.launch_func", |step| {
            step.call(step.op().attr(step.ir(), "func").unwrap(), step.operands())
        })
}

/// `semantics`, for an op with so many operands and results. The reducer may leave it fewer.
pub(super) fn shaped(
    operands: usize,
    results: usize,
    semantics: fn(&mut Step<'_, '_>) -> Data,
) -> impl Fn(&mut Step<'_, '_>) -> Data {
    move |step| {
        if (step.operands().len(), step.op().results(step.ir()).len()) != (operands, results) {
            return Err(Halt::Unsupported("an op lacks an operand or a result".into()));
        }
        semantics(step)
    }
}

fn unchanged(step: &mut Step<'_, '_>) -> Data {
    Ok(step.operands().to_vec())
}

fn cast(step: &mut Step<'_, '_>) -> Data {
    let ir = step.ir();
    let to = step.result_type(0);
    if tf_type::are_compatible(ir, step.operand_type(0), to) {
        return unchanged(step);
    }
    let function = format!("to {}", tf_type::element(ir, to).display(ir));
    Ok(vec![step.apply(&function, step.operands(), to)])
}

/// The operand of the op, tagged with its name, and what is within if it had that tag already.
fn tagged(step: &Step<'_, '_>) -> (Datum, Option<Datum>) {
    let tag = Datum::Constant(step.ir().string_attr(step.op().name(step.ir())));
    let operand = &step.operands()[0];
    let within = match operand {
        Datum::List(pair) if pair.first() == Some(&tag) => pair.last().cloned(),
        _ => None,
    };
    (Datum::List([tag, operand.clone()].into()), within)
}

fn involution(step: &Step<'_, '_>) -> Datum {
    let (once, within) = tagged(step);
    within.unwrap_or(once)
}

fn idempotent(step: &Step<'_, '_>) -> Datum {
    let (once, within) = tagged(step);
    within.map_or(once, |_| step.operands()[0].clone())
}

/// Handles with one name are those of one variable.
fn handle(step: &mut Step<'_, '_>) -> Data {
    let name = |key| step.op().attr(step.ir(), key).map(Datum::Constant);
    let names: Vec<Datum> = ["container", "shared_name"].into_iter().filter_map(name).collect();
    Ok(vec![step.apply("variable", &names, step.result_type(0))])
}

fn assign(step: &mut Step<'_, '_>, datum: Datum) -> Data {
    step.store(&step.operands()[0], step.operand_type(1), datum).map(|()| Vec::new())
}
