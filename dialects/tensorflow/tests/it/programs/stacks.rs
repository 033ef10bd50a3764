//! Stacks to decompose, and what stacks and their buffers mean.

use regionir::prelude::*;
use regionir_tensorflow::{tf, tf_type};
use regionir_testkit::{Datum, Feature, Generator, Halt, Interpreter, Site, Step};

use super::base::{outputs, set};
use super::handles::Handles;
use super::semantics::shaped;
use super::{Suite, variables};

const STACKS: Handles = Handles { create, touch: push_or_pop, may_alias: false };

/// The type of a stack tells the generator that of its elements.
fn create(site: &mut Site<'_>) -> Value {
    let element = site.choose(&["tensor<f32>", "tensor<i32>", "tensor<2x3xf32>"]);
    let ty = site.parse_type(format!("tensor<*x!tf_type.resource<{element}>>")).unwrap();
    let loc = site.unknown_loc();
    let size = site.choose(&[40, 50]);
    let size = site.parse_attr(format!("dense<{size}> : tensor<i32>")).unwrap();
    let size = tf::constant(&mut site.builder(), loc, size);
    let op = site.add_op("tf.StackV2", &[size], &[ty]);
    let stack = op.result_at(site, 0);
    let scalar = tf_type::element(site, element_type(site, stack));
    set(site, op, "elem_type", |ctx| ctx.type_attr(scalar));
    for _ in 0..site.number(1..=3) {
        push(site, stack);
    }
    stack
}

fn element_type(ir: &Ir, stack: Value) -> Type {
    tf_type::subtypes(ir, stack.ty(ir))[0]
}

fn push(site: &mut Site<'_>, stack: Value) {
    let ty = element_type(site, stack);
    let element = site.add_op("tf.Opaque", &[], &[ty]).result_at(site, 0);
    let pushed = site.add_op("tf.StackPushV2", &[stack, element], &[ty]).result_at(site, 0);
    offer_scalar(site, element);
    offer_scalar(site, pushed);
}

/// The other hooks take every tensor for a scalar.
fn offer_scalar(site: &mut Site<'_>, value: Value) {
    if value.ty(site).shape(site) != Some(&[]) {
        site.hide(value);
    }
}

fn push_or_pop(site: &mut Site<'_>, stack: Value) {
    if site.chance(3, 5) {
        return push(site, stack);
    }
    let popped = site.add_op("tf.StackPopV2", &[stack], &[element_type(site, stack)]);
    let popped = popped.result_at(site, 0);
    site.add_op("tf.Opaque", &[popped], &[]);
    offer_scalar(site, popped);
}

/// The pass does not follow a stack into a `tf.Case`.
fn generator(ctx: &Context, handles: Handles) -> Generator {
    handles.generator(ctx).weight("case", 0).entry(move |site| {
        let stack = create(site);
        site.fill_with(10);
        let types = site.any_types();
        let values = outputs(site, &types);
        site.add_op("tf.StackCloseV2", &[stack], &[]);
        values
    })
}

type Data = Result<Vec<Datum>, Halt>;

fn undefined(step: &Step<'_, '_>) -> Halt {
    Halt::Undefined(format!("{} is out of range", step.op().name(step.ir())))
}

fn numbers(step: &Step<'_, '_>, datum: &Datum) -> Result<Vec<i64>, Halt> {
    let Datum::Constant(attr) = datum else { return Err(undefined(step)) };
    let ints = attr
        .as_elements(step.ir())
        .and_then(|elements| elements.ints())
        .ok_or_else(|| undefined(step))?;
    Ok(ints.filter_map(|int| int.to()).collect())
}

fn items(step: &Step<'_, '_>, datum: &Datum) -> Result<Vec<Datum>, Halt> {
    if let Datum::List(items) = datum { Ok(items.to_vec()) } else { Err(undefined(step)) }
}

/// A stack is a cell with a list: its limit, and then its elements.
fn edit_stack(
    step: &mut Step<'_, '_>,
    edit: impl FnOnce(&mut Vec<Datum>) -> Option<Datum>,
) -> Data {
    let stack = &step.operands()[0];
    let ty = step.operand_type(0);
    let held = step.load(stack, ty)?;
    let mut list = items(step, &held)?;
    let result = edit(&mut list).filter(|_| !list.is_empty()).ok_or_else(|| undefined(step))?;
    if list.len() as i64 - 1 > numbers(step, &list[0])?[0] {
        return Err(undefined(step));
    }
    step.store(stack, ty, Datum::List(list.into()))?;
    Ok(vec![result])
}

/// Fails unless the operand `index` lists the shape of the result.
fn check_shape(step: &Step<'_, '_>, index: usize) -> Result<Vec<i64>, Halt> {
    let listed = numbers(step, &step.operands()[index])?;
    let shape = step.result_type(0).shape(step.ir()).into_iter().flatten().flatten();
    if shape.eq(&listed) { Ok(listed) } else { Err(undefined(step)) }
}

/// The rows of a buffer, and the one that the operand `index` points to the start of.
fn row(step: &Step<'_, '_>, index: usize) -> Result<(Vec<Datum>, usize), Halt> {
    let rows = items(step, &step.operands()[0])?;
    let start = numbers(step, &step.operands()[index])?;
    let rank = step.operand_type(0).shape(step.ir()).map(<[_]>::len);
    let is_aligned = rank == Some(start.len()) && start[1..].iter().all(|&offset| offset == 0);
    let at = usize::try_from(start[0]).ok().filter(|&at| is_aligned && at < rows.len());
    Ok((rows, at.ok_or_else(|| undefined(step))?))
}

fn list(step: &Step<'_, '_>, values: Vec<i64>) -> Data {
    let attr =
        step.ir().dense_int_attr(step.result_type(0), values).map_err(|_| undefined(step))?;
    Ok(vec![Datum::Constant(attr)])
}

/// Only the sizes of stacks are really computed.
fn on_sizes(step: &mut Step<'_, '_>, sign: i64) -> Data {
    if step.result_type(0).shape(step.ir()) != Some(&[Some(1)]) {
        return step.as_declared();
    }
    let [left, right] = [0, 1].map(|at| numbers(step, &step.operands()[at]));
    list(step, vec![left?[0] + sign * right?[0]])
}

fn interpreter() -> Interpreter {
    variables::interpreter()
        .op(
            "tf.StackV2",
            shaped(1, 1, |step| {
                let stack = step.allocate();
                step.store(&stack, step.result_type(0), Datum::List(step.operands().into()))?;
                Ok(vec![stack])
            }),
        )
        .op(
            "tf.StackPushV2",
            shaped(2, 1, |step| {
                let element = &step.operands()[1];
                edit_stack(step, |list| {
                    list.push(element.clone());
                    Some(element.clone())
                })
            }),
        )
        .op("tf.StackPopV2", shaped(1, 1, |step| edit_stack(step, Vec::pop)))
        .op("tf.StackCloseV2", shaped(1, 0, |_| Ok(Vec::new())))
        .op(
            "tf.BroadcastTo",
            shaped(2, 1, |step| {
                let rows = vec![step.operands()[0].clone(); check_shape(step, 1)?[0] as usize];
                Ok(vec![Datum::List(rows.into())])
            }),
        )
        .op(
            "tf.Reshape",
            shaped(2, 1, |step| check_shape(step, 1).map(|_| vec![step.operands()[0].clone()])),
        )
        .op(
            "tf.ConcatV2",
            shaped(3, 1, |step| {
                let [first, rest] = [0, 1].map(|at| numbers(step, &step.operands()[at]));
                list(step, [first?, rest?].concat())
            }),
        )
        .op(
            "tf.XlaDynamicUpdateSlice",
            shaped(3, 1, |step| {
                let (mut rows, at) = row(step, 2)?;
                rows[at] = step.operands()[1].clone();
                Ok(vec![Datum::List(rows.into())])
            }),
        )
        .op(
            "tf.Slice",
            shaped(3, 1, |step| {
                check_shape(step, 2)?;
                row(step, 1).map(|(rows, at)| vec![rows[at].clone()])
            }),
        )
        .op("tf.AddV2", shaped(2, 1, |step| on_sizes(step, 1)))
        .op("tf.Sub", shaped(2, 1, |step| on_sizes(step, -1)))
}

const PASS: &str = "tf-stack-ops-decomposition";
const THEN_LIFTING: &str = "tf-stack-ops-decomposition,tf-resource-op-lifting-for-main-function";

fn aliased(ctx: &Context) -> Generator {
    let generator = generator(ctx, Handles { may_alias: true, ..STACKS });
    generator.without(Feature::Duplicates).weight("func.call", 0)
}

suites! {
    stacks: Suite::new(PASS, |ctx| generator(ctx, STACKS)).interpreter(interpreter),
    stack_hazards:
        Suite::new(THEN_LIFTING, aliased).interpreter(interpreter).not_in_tensorflow(),
}
