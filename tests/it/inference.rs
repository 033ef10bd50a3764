//! `#[infer]`, in the builder, the parser and the verifier.

use std::panic::{AssertUnwindSafe, catch_unwind};

use regionir::prelude::*;
use regionir::transforms::{prune, slots};

use crate::support::{checked_text, parse_in};

#[derive(Debug, PartialEq, DialectType)]
#[dialect_type("t.tuple", format = "`<` list($elements) `>`")]
struct TupleType {
    elements: Vec<Type>,
}

#[op("t.source", format = "attr-dict `:` type($values)")]
struct SourceOp {
    values: Vec<OpResult>,
}

#[op("t.pack", format = "`(` $elements `)` attr-dict `:` `(` type($elements) `)`")]
struct PackOp {
    elements: Vec<Operand>,
    #[infer(tuple_of(elements))]
    tuple: OpResult,
}

#[op("t.unpack", format = "$tuple attr-dict `:` type($tuple)")]
struct UnpackOp {
    #[ty(TupleType)]
    tuple: Operand,
    #[infer(elements_of(tuple))]
    elements: Vec<OpResult>,
}

#[op("t.get", format = "$tuple `[` $index `]` attr-dict `:` type($tuple)")]
struct GetOp {
    #[ty(TupleType)]
    tuple: Operand,
    index: usize,
    #[infer(element_at(tuple, index))]
    element: OpResult,
}

/// The type of an operand is inferred, from a property in the dictionary.
#[op("t.set", format = "$tuple `,` $element attr-dict `:` type($tuple)")]
struct SetOp {
    #[ty(TupleType)]
    tuple: Operand,
    #[infer(element_at(tuple, index))]
    element: Operand,
    #[default(0)]
    index: usize,
    #[ty(= tuple)]
    updated: OpResult,
}

/// Reads a list and properties of each kind. A second list of results follows from the first.
#[op("t.pick", result_segments, format = "$inputs attr-dict `:` type($inputs)")]
struct PickOp {
    inputs: Vec<Operand>,
    index: usize,
    limit: Option<usize>,
    from_end: Unit,
    #[infer(pick(inputs, index, limit, from_end))]
    picked: Option<OpResult>,
    #[ty(= picked)]
    twin: Option<OpResult>,
}

/// The source of its function is constrained only through an equality of lists.
#[op(
    "t.first",
    operand_segments,
    format = "$items `and` $models attr-dict `:` type($items) `and` type($models)"
)]
struct FirstOp {
    #[ty(= models)]
    items: Vec<Operand>,
    #[ty(TupleType)]
    models: Vec<Operand>,
    #[infer(all_elements(items))]
    elements: Vec<OpResult>,
}

fn tuple_of(ctx: &Context, elements: &[Type]) -> Result<Type> {
    TupleType { elements: elements.to_vec() }.try_to_type(ctx)
}

fn elements_of(ctx: &Context, tuple: Type) -> Result<Vec<Type>> {
    Ok(tuple.downcast::<TupleType>(ctx).expect("the constraint is checked first").elements)
}

fn all_elements(ctx: &Context, tuples: &[Type]) -> Result<Vec<Type>> {
    let lists: Result<Vec<_>> = tuples.iter().map(|&tuple| elements_of(ctx, tuple)).collect();
    Ok(lists?.concat())
}

fn element_at(ctx: &Context, tuple: Type, index: usize) -> Result<Type> {
    let element = elements_of(ctx, tuple)?.get(index).copied();
    element.ok_or_else(|| Diagnostic::new(format!("has no element {index}")))
}

fn pick(
    _: &Context,
    inputs: &[Type],
    index: usize,
    limit: Option<usize>,
    from_end: bool,
) -> Result<Option<Type>> {
    let mut inputs = inputs.iter().copied().take(limit.unwrap_or(usize::MAX));
    Ok(if from_end { inputs.nth_back(index) } else { inputs.nth(index) })
}

fn dialect() -> Dialect {
    let dialect = Dialect::new("t").ty::<TupleType>().op::<SourceOp>().op::<PackOp>();
    dialect.op::<UnpackOp>().op::<GetOp>().op::<SetOp>().op::<PickOp>().op::<FirstOp>()
}

const VALUES: &str = "%i, %f, %t = t.source : i8, f32, !t.tuple<i8, f32>";

fn result_types(ir: &Ir, op: Op) -> String {
    Vec::from_iter(op.result_types(ir).map(|ty| ty.display(ir).to_string())).join(", ")
}

#[test]
fn the_parser_infers() {
    for (text, types) in [
        ("t.pack(%i, %t) : (i8, !t.tuple<i8, f32>)", "!t.tuple<i8, !t.tuple<i8, f32>>"),
        ("t.pack() : ()", "!t.tuple<>"),
        ("%r:2 = t.unpack %t : !t.tuple<i8, f32>", "i8, f32"),
        ("t.get %t[0] : !t.tuple<i8, f32>\n%r = t.get %t[1] : !t.tuple<i8, f32>", "f32"),
        ("t.set %t, %i : !t.tuple<i8, f32>", "!t.tuple<i8, f32>"),
        ("t.set %t, %f {index = 1 : index} : !t.tuple<i8, f32>", "!t.tuple<i8, f32>"),
        ("t.pick %i, %f {index = 1 : index} : i8, f32", "f32, f32"),
        ("t.pick %i, %f {index = 1 : index, from_end} : i8, f32", "i8, i8"),
        ("t.pick %i, %f {index = 1 : index, limit = 1 : index} : i8, f32", ""),
    ] {
        let (ir, module) = parse_in(dialect(), &format!("{VALUES}\n{text}"));
        assert_eq!(result_types(&ir, module.body(&ir).last_op(&ir).unwrap()), types, "{text}");
        checked_text(&ir, module);
    }
}

#[test]
fn bad_text_is_a_located_error_in_both_forms() {
    let no_element = "'t.get' op has no element 2";
    let no_tuple = "'t.get' op operand #0 ('tuple') must be a !t.tuple, but is 'i8'";
    let mut ir = Ir::new(&Context::new(dialect()));
    for (text, message) in [
        ("t.get %t[2] : !t.tuple<i8, f32>", no_element),
        (r#""t.get"(%t) <{index = 2 : index}> : (!t.tuple<i8, f32>) -> i8"#, no_element),
        ("t.get %i[0] : i8", no_tuple),
        (r#""t.get"(%i) <{index = 0 : index}> : (i8) -> i8"#, no_tuple),
        (r#""t.get"(%t) : (!t.tuple<i8, f32>) -> i8"#, "'t.get' op requires attribute 'index'"),
        ("t.pick %i : i8", "'t.pick' op requires attribute 'index'"),
        (
            "t.pick %i {index = unit} : i8",
            "'t.pick' op attribute 'index' must be an integer of type index, but is unit",
        ),
        (
            "t.pack(%i, %f) : (i8)",
            "'t.pack' op needs as many types as operands for 'elements': 2, not 1",
        ),
        (
            r#""t.unpack"(%t) : (!t.tuple<i8, f32>) -> i8"#,
            "'t.unpack' op 'elements' must have type 'i8, f32', going by 'tuple', but has 'i8'",
        ),
        (
            "t.first %i and : i8 and",
            "'t.first' op 'items' must have type '', going by 'models', but has 'i8'",
        ),
    ] {
        let error = ir.parse(format!("{VALUES}\n{text}")).unwrap_err();
        assert_eq!((error.position().unwrap().1, error.message()), (2, message));
    }
}

fn values(ir: &Ir, module: ModuleOp) -> [Value; 3] {
    let source = module.body(ir).first_op(ir).unwrap();
    [0, 1, 2].map(|index| source.result_at(ir, index))
}

#[test]
fn the_builder_infers() {
    let (mut ir, module) = parse_in(dialect(), VALUES);
    let [int, float, tuple] = values(&ir, module);
    let body = module.body(&ir);
    let mut b = OpBuilder::at_end(&mut ir, body);
    let loc = b.here();
    let built = [
        (*b.create::<PackOp>(loc, [float, int]), "!t.tuple<f32, i8>"),
        (*b.create::<PackOp>(loc, ()), "!t.tuple<>"),
        (*b.create::<UnpackOp>(loc, tuple), "i8, f32"),
        (*b.try_create::<GetOp>(loc, (tuple, 1)).unwrap(), "f32"),
        (*b.create::<SetOp>(loc, (tuple, int)), "!t.tuple<i8, f32>"),
        (*b.create::<PickOp>(loc, ([int, float], 1)), "f32, f32"),
        (*b.create::<PickOp>(loc, ([int, float], 2)), ""),
        (*b.create::<FirstOp>(loc, ([tuple, tuple], [tuple, tuple])), "i8, f32, i8, f32"),
    ];
    for (op, types) in built {
        assert_eq!(result_types(&ir, op), types);
    }
    checked_text(&ir, module);
}

#[test]
fn a_builder_that_cannot_infer_changes_nothing() {
    let (mut ir, module) = parse_in(dialect(), VALUES);
    let [int, _, tuple] = values(&ir, module);
    let revision = ir.revision();
    let body = module.body(&ir);
    let mut b = OpBuilder::at_end(&mut ir, body);
    let loc = b.file_loc("in.t", 3, 4);
    for (operand, message) in [
        (tuple, "'t.get' op has no element 2"),
        (int, "'t.get' op operand #0 ('tuple') must be a !t.tuple, but is 'i8'"),
    ] {
        let error = b.try_create::<GetOp>(loc, (operand, 2)).unwrap_err();
        assert_eq!(error.to_string(), format!("in.t:3:4: error: {message}"));
        let panic = catch_unwind(AssertUnwindSafe(|| b.create::<GetOp>(loc, (operand, 2))));
        assert_eq!(panic.unwrap_err().downcast_ref::<String>().unwrap(), message);
    }
    assert!(b.try_create::<FirstOp>(loc, ([int], [tuple])).is_err());
    assert_eq!(ir.revision(), revision);
}

/// Runs its body, whose results have the types of the inputs in reverse order.
#[op("t.reverse", recursive_effects, implements(RegionFlow))]
struct ReverseOp {
    inputs: Vec<Operand>,
    #[infer(reversed(inputs))]
    outputs: Vec<OpResult>,
    body: Region,
}

#[op("t.yield", pure, terminator)]
struct YieldOp {
    values: Vec<Operand>,
}

fn reversed(_: &Context, types: &[Type]) -> Result<Vec<Type>> {
    Ok(types.iter().rev().copied().collect())
}

impl RegionFlow for ReverseOp {
    fn edges(&self, ir: &Ir) -> Vec<Edge> {
        vec![Edge::enter(self.body(ir)), Edge::exit(self.body(ir))]
    }
}

#[test]
fn inferred_fields_keep_their_length() {
    let text = r#"%i, %f, %b = t.source : i8, f32, i1
        %r:3 = "t.reverse"(%i, %f, %b) ({
        ^entry(%x: i8, %y: f32, %z: i1):
          "t.yield"(%b, %y, %i) : (i1, f32, i8) -> ()
        }) : (i8, f32, i1) -> (i1, f32, i8)
        "u.use"(%r#1, %r#2) : (f32, i8) -> ()"#;
    let (mut ir, module) = parse_in(dialect().op::<ReverseOp>().op::<YieldOp>(), text);
    let before = checked_text(&ir, module);
    let reverse = module.walk_of::<ReverseOp>(&ir).next().unwrap();
    let found = slots::Slots::of(&ir, reverse);
    assert!(found.iter().all(|slot| found.is_pinned(slot)));
    prune::dead_values(&mut ir, module);
    assert_eq!(checked_text(&ir, module), before);
}
