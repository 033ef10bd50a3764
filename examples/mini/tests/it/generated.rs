//! The test kit checks each pass, and native code against the interpreter.

use std::ops::RangeInclusive;

use mini::dialect::*;
use regionir::dialects::func;
use regionir::prelude::*;
use regionir::transforms::lift;
use regionir::transforms::pass::Pipeline;
use regionir_testkit::{Checker, Datum, Feature, Generator, Halt, Interpreter, Site, Step};

use crate::run_natively;

/// The most ops that a run executes.
const FUEL: u64 = 400;

fn generator() -> Generator {
    let ctx = Context::new(dialects());
    let num = NumType.to_type(&ctx);
    let array = ArrayType.to_type(&ctx);
    let pair = ctx.tuple_type(&[num, array]);
    Generator::new(&ctx)
        .only(["mini", "func.call", "cf.br", "cf.cond_br"])
        .types([num, array, pair, ctx.tuple_type(&[pair, num])])
        // Lowering changes how tuples and arrays are passed, so only numbers leave the program.
        .without(Feature::Declarations)
        .entry(|site| {
            site.fill();
            site.outputs(&[NumType.to_type(site)])
        })
        .source(new_value)
        // This is the shape that `merge_constants` looks for.
        .hook("x op 1 op 2", |site| {
            let operator = site.choose(&[Operator::Add, Operator::Sub, Operator::Mul]);
            let mut value = site.value(NumType.to_type(site));
            for _ in 0..2 {
                let constant = small_number(site, 1..=9);
                value = site.add::<BinaryOp>((operator, value, constant)).result(site);
            }
        })
        // A random number is seldom a valid length or index.
        .hook("mini.array", |site| {
            site.fresh(ArrayType.to_type(site));
        })
        .hook("mini.read", |site| {
            let array = site.value(ArrayType.to_type(site));
            let index = small_number(site, 0..=2);
            site.add::<ReadOp>((array, index));
        })
        .hook("mini.write", |site| {
            let array = site.value(ArrayType.to_type(site));
            let index = small_number(site, 0..=2);
            let value = site.value(NumType.to_type(site));
            site.add::<WriteOp>((array, index, value));
        })
}

fn small_number(site: &mut Site<'_>, range: RangeInclusive<usize>) -> Value {
    let number = site.number(range) as i64;
    site.add::<ConstOp>(number).result(site)
}

/// Makes an array, a tuple, or the condition of a branch.
fn new_value(site: &mut Site<'_>, ty: Type) -> Option<Value> {
    let num = NumType.to_type(site);
    let fields = fields_of(site, ty).to_vec();
    if ty.is::<ArrayType>(site) {
        let element = site.value(num);
        let length = small_number(site, 2..=4);
        Some(site.add::<ArrayOp>((element, length)).result(site))
    } else if !fields.is_empty() {
        let values = site.values(&fields);
        Some(site.add::<TupleOp>(values).result(site))
    } else if ty == site.bool_type() {
        let number = site.value(num);
        Some(site.add::<NonzeroOp>(number).result(site))
    } else {
        None
    }
}

/// `if`, `while` and constants need no semantics: the interpreter runs them by their interfaces.
fn interpreter() -> Interpreter {
    Interpreter::new()
        .represent(|ctx, ty| (ty == NumType.to_type(ctx)).then(|| ctx.int_type(64)))
        .op("mini.binary", |step| {
            let ir = step.ir();
            let lhs = step.defined_int(0)?;
            let rhs = step.defined_int(1)?;
            let result = match step.op().cast::<BinaryOp>(ir).unwrap().operator(ir) {
                Operator::Add => lhs + rhs,
                Operator::Sub => lhs - rhs,
                Operator::Mul => lhs * rhs,
                Operator::Div if rhs.is_zero() => Int::ZERO,
                Operator::Div => lhs / rhs,
                Operator::Equal => i64::from(lhs == rhs).into(),
                Operator::Less => i64::from(lhs < rhs).into(),
            };
            Ok(vec![step.int_result(0, result)])
        })
        .op("mini.nonzero", |step| {
            Ok(vec![step.int_result(0, i64::from(!step.defined_int(0)?.is_zero()))])
        })
        .op("mini.let", |step| {
            let variable = step.allocate();
            step.store(&variable, step.operand_type(0), step.operands()[0].clone())?;
            Ok(vec![variable])
        })
        .op("mini.get", |step| Ok(vec![step.load(&step.operands()[0], step.result_type(0))?]))
        .op("mini.set", |step| {
            step.store(&step.operands()[0], step.operand_type(1), step.operands()[1].clone())?;
            Ok(vec![])
        })
        .op("mini.tuple", |step| Ok(vec![Datum::List(step.operands().into())]))
        .op("mini.field", |step| {
            let index = step.op().cast::<FieldOp>(step.ir()).unwrap().index(step.ir());
            Ok(vec![items(&step.operands()[0])[index].clone()])
        })
        // An array is a list of memory cells.
        .op("mini.array", |step| {
            let length = step.defined_int(1)?.to::<i64>().unwrap();
            if !(0..=MAX_LENGTH).contains(&length) {
                return Err(Halt::Trap("the length is invalid".into()));
            }
            if length > FUEL as i64 {
                return Err(Halt::OutOfFuel);
            }
            let cells: Vec<_> = (0..length).map(|_| step.allocate()).collect();
            for cell in &cells {
                step.store(cell, step.operand_type(0), step.operands()[0].clone())?;
            }
            Ok(vec![Datum::List(cells.into())])
        })
        .op("mini.len", |step| {
            Ok(vec![step.int_result(0, items(&step.operands()[0]).len() as i64)])
        })
        .op("mini.read", |step| Ok(vec![step.load(&cell(step)?, step.result_type(0))?]))
        .op("mini.write", |step| {
            step.store(&cell(step)?, step.operand_type(2), step.operands()[2].clone())?;
            Ok(vec![])
        })
        .fuel(FUEL)
}

fn items(list: &Datum) -> &[Datum] {
    let Datum::List(items) = list else { panic!("{list:?} is not a tuple or an array") };
    items
}

/// The cell that a `mini.read` or a `mini.write` accesses.
fn cell(step: &Step<'_, '_>) -> Result<Datum, Halt> {
    let index = step.defined_int(1)?.to::<usize>();
    let cell = index.and_then(|index| items(&step.operands()[0]).get(index));
    cell.cloned().ok_or_else(|| Halt::Trap("the index is out of bounds".into()))
}

fn checker() -> Checker {
    Checker::new(generator()).interpreter(interpreter()).cases(100).seed(0)
}

#[test]
fn the_programs_have_the_ops_that_are_lowered() {
    let generator = generator();
    let text: String = (0..50).map(|seed| generator.generate_seeded(seed).to_string()).collect();
    for name in ["if", "while", "set", "tuple", "field", "array", "len", "read", "write", "nonzero"]
    {
        assert!(
            text.contains(&format!(" mini.{name} ")) || text.contains(&format!("\"mini.{name}\"")),
            "no program has a 'mini.{name}'"
        );
    }
    assert!(text.contains("cf.cond_br"));
}

#[test]
fn simplifying() {
    assert!(checker().check(mini::simplify::pass()).changed > 30);
}

#[test]
fn lifting_and_lowering() {
    let pipeline = Pipeline::from(lift::pass()).then(mini::lower::pass());
    assert!(checker().check(pipeline).compared_runs > 100);
}

#[test]
fn the_whole_pipeline() {
    assert!(checker().check(mini::pipeline()).compared_runs > 100);
}

#[test]
fn native_code_agrees_with_the_interpreter() {
    let generator = generator();
    let mut compared = 0;
    for seed in 0..200 {
        let program = generator.generate_seeded(seed);
        let ir = &program.ir;
        let main = program.entry_points().next().unwrap();
        if main.cast::<func::FuncOp>(ir).unwrap().body(ir).arguments(ir).is_empty()
            && let Ok(expected) = interpreter().run(ir, main, &[]).outcome
        {
            let result = run_natively(ir.clone(), program.module.cast(ir).unwrap()).returned;
            assert_eq!(expected, [Datum::Int(result.into())], "{program}");
            compared += 1;
        }
    }
    assert!(compared > 50, "only {compared} programs end");
}
