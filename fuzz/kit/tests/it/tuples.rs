//! A one-to-many conversion that flattens a dialect's nested tuples, checked on generated programs.

use regionir::dialects::{self, arith, func};
use regionir::prelude::*;
use regionir::transforms::conversion::{self, Target, TypeConverter};
use regionir::transforms::pass;
use regionir_testkit::{Checker, Datum, Generator, Interpreter, Site};

#[derive(Debug, PartialEq, DialectType)]
#[dialect_type("sl.tuple", format = "`<` list($elements) `>`")]
struct TupleType {
    elements: Vec<Type>,
}

/// Makes a tuple.
#[op("sl.pack", pure, format = "`(` $elements `)` attr-dict `:` `(` type($elements) `)`")]
struct PackOp {
    elements: Vec<Operand>,
    #[infer(tuple_of(elements))]
    tuple: OpResult,
}

/// Takes a tuple apart.
#[op("sl.unpack", pure, format = "$tuple attr-dict `:` type($tuple)")]
struct UnpackOp {
    #[ty(TupleType)]
    tuple: Operand,
    #[infer(elements_of(tuple))]
    elements: Vec<OpResult>,
}

/// Reads one element of a tuple.
#[op("sl.get", pure, format = "$tuple `[` $index `]` attr-dict `:` type($tuple)")]
struct GetOp {
    #[ty(TupleType)]
    tuple: Operand,
    index: usize,
    #[infer(element_at(tuple, index))]
    element: OpResult,
}

fn tuple_of(ctx: &Context, elements: &[Type]) -> Result<Type> {
    TupleType { elements: elements.to_vec() }.try_to_type(ctx)
}

fn elements_of(ctx: &Context, tuple: Type) -> Result<Vec<Type>> {
    Ok(elements(ctx, tuple).expect("the constraint is checked first"))
}

fn element_at(ctx: &Context, tuple: Type, index: usize) -> Result<Type> {
    let element = elements_of(ctx, tuple)?.get(index).copied();
    element.ok_or_else(|| Diagnostic::new(format!("has no element {index}")))
}

fn context() -> Context {
    let sl = Dialect::new("sl").ty::<TupleType>().op::<PackOp>().op::<UnpackOp>().op::<GetOp>();
    Context::new(dialects::standard().with(sl))
}

fn flatten(ir: &mut Ir, root: Op) -> Result<()> {
    let types = TypeConverter::new()
        .expand(|ctx, ty| Some(ty.downcast::<TupleType>(ctx)?.elements))
        .function_types();
    let target = Target::new()
        .others_legal_if(|ir, op| types.is_legal(ir, op) && types.is_signature_legal(ir, op));
    let forward = |b: &mut OpBuilder<'_>, op: Op| {
        let values = types.operands(b, op);
        types.replace_op(b, op, &values);
        true
    };
    let patterns = (types.signature_patterns())
        .on_name(PackOp::NAME, forward)
        .on_name(UnpackOp::NAME, forward)
        .on(|b, op: GetOp| {
            let tuple = op.tuple(b);
            let before = &elements(b, tuple.ty(b)).unwrap()[..op.index(b)];
            let start: usize = before.iter().map(|&ty| scalar_count(b, ty)).sum();
            let end = start + scalar_count(b, op.element(b).ty(b));
            let values = types.values(b, tuple);
            types.replace_op(b, op, &values[start..end]);
            true
        })
        .on(|b, op: func::ConstantOp| {
            let result = op.result(b);
            types.retype(b, result);
            true
        })
        .on(|b, op: arith::SelectOp| {
            let [condition, yes, no] = [0, 1, 2].map(|index| op.operand_at(b, index));
            let pairs = types.values(b, yes).into_iter().zip(types.values(b, no));
            let select = |(yes, no)| b.create::<arith::SelectOp>(op.loc(b), (condition, yes, no));
            let selects: Vec<_> = pairs.map(select).collect();
            let values: Vec<_> = selects.iter().map(|select| select.result(b)).collect();
            types.replace_op(b, op, &values);
            true
        });
    conversion::full(ir, root, &target, &types, &patterns)
}

fn elements(ctx: &Context, ty: Type) -> Option<Vec<Type>> {
    Some(ty.downcast::<TupleType>(ctx)?.elements)
}

fn scalar_count(ctx: &Context, ty: Type) -> usize {
    elements(ctx, ty).map_or(1, |types| types.iter().map(|&ty| scalar_count(ctx, ty)).sum())
}

fn pack(site: &mut Site<'_>, ty: Type) -> Option<Value> {
    let types = elements(site, ty)?;
    let values = site.values(&types);
    Some(site.add::<PackOp>(values).tuple(site))
}

/// The scalars in `value`.
fn unpack_fully(site: &mut Site<'_>, value: Value) -> Vec<Value> {
    if elements(site, value.ty(site)).is_none() {
        return vec![value];
    }
    let parts = site.add::<UnpackOp>(value).elements(site).to_vec();
    parts.into_iter().flat_map(|part| unpack_fully(site, part)).collect()
}

/// Programs in which tuples pass through everything.
fn generator() -> Generator {
    let ctx = context();
    let tuple = |elements: &[Type]| TupleType { elements: elements.to_vec() }.to_type(&ctx);
    let scalars = [ctx.bool_type(), ctx.int_type(32), ctx.index_type()];
    let [flag, int, index] = scalars;
    let empty = tuple(&[]);
    let pair = tuple(&[int, int]);
    let tuples =
        [empty, tuple(&[flag]), pair, tuple(&[empty, empty]), tuple(&[pair, empty, index])];

    Generator::new(&ctx)
        .types(scalars.into_iter().chain(tuples))
        .source(pack)
        .hook("sl.pack", move |site| {
            let ty = site.choose(&tuples);
            pack(site, ty);
        })
        .hook("sl.unpack", move |site| {
            let ty = site.choose(&tuples);
            let value = site.value(ty);
            unpack_fully(site, value);
        })
}

fn interpreter() -> Interpreter {
    Interpreter::new()
        .aggregate(elements)
        .op("sl.pack", |step| Ok(vec![Datum::List(step.operands().into())]))
        .op("sl.unpack", |step| match &step.operands()[0] {
            Datum::List(elements) => Ok(elements.to_vec()),
            _ => Ok(vec![Datum::Poison; step.op().results(step.ir()).len()]),
        })
        .op("sl.get", |step| {
            let index = step.op().cast::<GetOp>(step.ir()).unwrap().index(step.ir());
            match &step.operands()[0] {
                Datum::List(elements) => Ok(vec![elements[index].clone()]),
                _ => Ok(vec![Datum::Poison]),
            }
        })
}

#[test]
fn flattening_tuples_keeps_what_programs_do() {
    let flatten = pass::from_fn("flatten", "Flattens tuples", |ir, root, _| {
        flatten(ir, root)?;
        assert!(!root.display(ir).to_string().contains("sl."));
        Ok(())
    });
    let checker = Checker::new(generator()).interpreter(interpreter()).flatten_aggregates();
    let summary = checker.cases(100).seed(0).check(flatten);
    println!("{summary:?}");
    assert!(summary.changed >= 95, "almost every program has a tuple: {summary:?}");
    assert!(summary.compared_runs > summary.skipped_runs, "most runs show nothing: {summary:?}");
}

#[test]
fn tuples_pass_through_every_kind_of_control_flow() {
    let generator = generator();
    let mut carriers = std::collections::BTreeSet::new();
    for seed in 0..500 {
        let program = generator.generate_seeded(seed);
        let ir = &program.ir;
        for op in program.module.walk(ir) {
            if op.operand_types(ir).chain(op.result_types(ir)).any(|ty| elements(ir, ty).is_some())
            {
                carriers.insert(op.name(ir).to_owned());
            }
        }
    }
    for name in [
        "cf.br",
        "cf.cond_br",
        "cf.switch",
        "func.call",
        "func.return",
        "scf.for",
        "scf.if",
        "scf.index_switch",
        "scf.while",
    ] {
        assert!(carriers.contains(name), "no tuple passes through '{name}': {carriers:?}");
    }
}

#[test]
fn the_generator_makes_ops_with_inferred_types_without_hooks() {
    let generator = Generator::new(&context());
    let mut indices = std::collections::BTreeSet::new();
    let mut widest_pack = 0;
    let mut widest_unpack = 0;
    for seed in 0..100 {
        let program = generator.generate_seeded(seed);
        let ir = &program.ir;
        program.module.verify(ir).unwrap();
        let text = program.module.display(ir).to_string();
        let mut other = Ir::new(ir);
        assert_eq!(other.parse(&text).unwrap().display(&other).to_string(), text);

        indices.extend(program.module.walk_of::<GetOp>(ir).map(|get| get.index(ir)));
        for pack in program.module.walk_of::<PackOp>(ir) {
            widest_pack = widest_pack.max(pack.elements(ir).len());
        }
        for unpack in program.module.walk_of::<UnpackOp>(ir) {
            widest_unpack = widest_unpack.max(unpack.elements(ir).len());
        }
    }
    assert!(indices.contains(&0) && indices.contains(&1), "{indices:?}");
    assert!(widest_pack > 1 && widest_unpack > 1, "{widest_pack}, {widest_unpack}");
}
