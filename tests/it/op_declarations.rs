//! Each kind of field and each directive of `#[op]`: built, read, printed and parsed.

use regionir::OperandName;
use regionir::prelude::*;

use crate::support::{checked_text, parse_in};

#[op("t.source", format = "attr-dict `:` type(results)")]
struct SourceOp {
    results: Vec<OpResult>,
}

#[op(
    "t.groups",
    operand_segments,
    result_segments,
    format = "$first `[` $many `]` (`or` $maybe^ `:` type($maybe))? attr-dict `:` type($first) (`->` type($extra)^)?"
)]
struct GroupsOp {
    first: Operand,
    #[ty(= first)]
    many: Vec<Operand>,
    #[ty(AnyFloat)]
    maybe: Option<Operand>,
    #[ty(= many)]
    #[hint("copy")]
    copies: Vec<OpResult>,
    extra: Option<OpResult>,
}

#[op("t.split", format = "$values attr-dict `:` type($values)")]
struct SplitOp {
    #[split_by(sizes)]
    values: Vec<Operand>,
    sizes: Vec<i32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Keyword)]
enum Mode {
    Fast,
    #[keyword("slow")]
    VeryCareful,
}

#[op(
    "t.settings",
    format = "$mode (`by` $step^):(`plainly`)? $label
     oilist(`quietly` $quiet | `flags` `(` $flags `)` | `limit` qualified($limit)) prop-dict attr-dict"
)]
struct SettingsOp {
    mode: Mode,
    #[default(1)]
    step: i64,
    label: Option<String>,
    quiet: Unit,
    #[default]
    flags: Flags<Mode>,
    #[fallback(10)]
    limit: Option<i32>,
    #[rename("otherName")]
    other: Option<bool>,
}

fn pair(ctx: &Context, left: Type, right: Type) -> Type {
    ctx.tuple_type(&[left, right])
}

#[op("t.infer", format = "operands attr-dict `:` type(operands)")]
struct InferOp {
    left: Operand,
    right: Operand,
    #[ty(= pair(left, right))]
    both: OpResult,
    #[ty(= I1)]
    is_equal: OpResult,
}

#[op("t.apply", format = "`(` $inputs `)` ` ` `` attr-dict `:` functional-type($inputs, results)")]
struct ApplyOp {
    inputs: Vec<Operand>,
    results: Vec<OpResult>,
}

#[op(
    "t.scope",
    implicit_terminator,
    format = r"attr-dict-with-keyword $body (`\n` `` `else` $others^)?"
)]
struct ScopeOp {
    #[blocks(1)]
    #[ends_in(EndOp)]
    body: Region,
    others: Vec<Region>,
}

#[op("t.nest", format = "regions attr-dict")]
struct NestOp {
    head: Region,
    tail: Region,
}

#[op("t.end", terminator, parent(ScopeOp, NestOp), format = "attr-dict")]
struct EndOp;

#[op("t.jump", terminator, format = "successors attr-dict")]
struct JumpOp {
    likely: Successor,
    rest: Vec<Successor>,
}

#[op(
    "t.shift",
    same_type,
    format = "$by custom<Shifted>($input, type($input), ref($by)) attr-dict"
)]
struct ShiftOp {
    by: u32,
    input: Operand,
    output: OpResult,
}

/// The type is the narrowest that can be shifted so far, unless it is written.
fn parse_shifted(p: &mut OpParser<'_>, by: u32) -> Result<(OperandName, Type)> {
    Ok((p.operand()?, if p.eat(":") { p.ty()? } else { p.context().int_type(by + 1) }))
}

fn print_shifted(p: &mut OpPrinter<'_>, input: Value, ty: Type, by: u32) {
    p.value(input);
    if ty.int_width(p.context()) != Some(by + 1) {
        p.text(" : ").ty(ty);
    }
}

/// The names of its fields are also those of `t.settings`, in another order and with other types.
#[op("u.settings", format = "attr-dict")]
struct OtherSettingsOp {
    step: String,
    mode: i64,
}

fn dialects() -> Dialects {
    let values = Dialect::new("t")
        .op::<SourceOp>()
        .op::<GroupsOp>()
        .op::<SplitOp>()
        .op::<InferOp>()
        .op::<ApplyOp>();
    let rest = values
        .op::<SettingsOp>()
        .op::<ScopeOp>()
        .op::<NestOp>()
        .op::<EndOp>()
        .op::<JumpOp>()
        .op::<ShiftOp>();
    Dialects::new().with(rest).with(Dialect::new("u").op::<OtherSettingsOp>())
}

const SOURCE: &str = "%0:2 = t.source : i8, f32";

fn in_module(lines: &str) -> String {
    format!("module {{\n  {SOURCE}\n  {}\n}}\n", lines.replace('\n', "\n  "))
}

/// Checks that `lines` print as they are written, and returns their first `O`.
#[track_caller]
fn read<O: DeclaredOp>(lines: &str) -> (Ir, O) {
    let (ir, module) = parse_in(dialects(), &in_module(lines));
    assert_eq!(checked_text(&ir, module), in_module(lines));
    let op = module.walk_of(&ir).next().unwrap();
    (ir, op)
}

/// Checks that `build`, given an `i8` and an `f32`, makes the ops that `lines` are read as.
#[track_caller]
fn check_built<T>(lines: &str, build: impl FnOnce(&mut OpBuilder<'_>, Loc, Value, Value) -> T) {
    let (mut ir, module) = parse_in(dialects(), SOURCE);
    let source = module.walk_of::<SourceOp>(&ir).next().unwrap();
    let loc = ir.unknown_loc();
    let int = source.result_at(&ir, 0);
    let float = source.result_at(&ir, 1);
    build(&mut OpBuilder::after(&mut ir, source), loc, int, float);
    let parsed = ir.parse(in_module(lines)).unwrap();
    assert_eq!(checked_text(&ir, module), in_module(lines));
    assert!(module.is_equivalent(&ir, &ir, parsed));
}

#[test]
fn optional_and_variadic_values_are_told_apart_by_their_sizes() {
    let full = "%copy:3 = t.groups %0#0[%0#0, %0#0] or %0#1 : f32 : i8 -> f32";
    let (ir, op) = read::<GroupsOp>(full);
    assert_eq!((op.many(&ir).len(), op.copies(&ir).len()), (2, 2));
    assert_eq!(
        (op.maybe(&ir), op.extra(&ir)),
        (Some(op.operand_at(&ir, 3)), Some(op.result_at(&ir, 2)))
    );
    check_built(full, |b, loc, int, float| {
        b.create::<GroupsOp>(loc, ([int.ty(b); 2], Some(float.ty(b)), int, [int, int], Some(float)))
    });
    let (ir, op) = read::<GroupsOp>("t.groups %0#0[] : i8");
    assert_eq!((op.first(&ir), op.maybe(&ir), op.extra(&ir)), (op.operand_at(&ir, 0), None, None));
}

#[test]
fn a_split_operand_keeps_its_sizes() {
    let text = "t.split %0#0, %0#1, %0#0 {sizes = array<i32: 2, 0, 1>} : i8, f32, i8";
    check_built(text, |b, loc, int, float| {
        b.create::<SplitOp>(loc, ([vec![int, float], vec![], vec![int]],))
    });
    let (ir, op) = read::<SplitOp>(text);
    assert_eq!(op.values_parts(&ir).map(|part| part.len()).collect::<Vec<_>>(), [2, 0, 1]);
}

#[test]
fn absent_properties_have_their_defaults_and_fallbacks() {
    check_built("t.settings fast plainly", |b, loc, _, _| b.create::<SettingsOp>(loc, Mode::Fast));
    let (ir, op) = read::<SettingsOp>("t.settings fast plainly");
    assert_eq!((op.step(&ir), op.label(&ir), op.quiet(&ir), op.limit(&ir)), (1, None, false, 10));
    assert!(op.attr(&ir, "step").is_some() && op.attr(&ir, "limit").is_none());
}

#[test]
fn properties_are_written_in_groups_clauses_and_the_dictionary() {
    let text = r#"t.settings slow by 3 "x" quietly flags(fast, slow) limit 10 : i32 <{otherName = true}> {t.note}"#;
    let (ir, op) = read::<SettingsOp>(text);
    assert_eq!(
        (op.mode(&ir), op.step(&ir), op.label(&ir).as_deref()),
        (Mode::VeryCareful, 3, Some("x"))
    );
    assert_eq!((op.quiet(&ir), op.flags(&ir), op.other(&ir)), (true, Flags::all(), Some(true)));
    let (ir, module) = parse_in(dialects(), "t.settings fast plainly flags(slow) quietly");
    assert!(checked_text(&ir, module).contains("quietly flags(slow)"));
}

#[test]
fn result_types_follow_from_functions_and_fixed_types() {
    let text = "%1:2 = t.infer %0#0, %0#1 : i8, f32";
    check_built(text, |b, loc, int, float| b.create::<InferOp>(loc, (int, float)));
    let (ir, op) = read::<InferOp>(text);
    assert_eq!(
        (op.both(&ir).ty(&ir), op.is_equal(&ir).ty(&ir)),
        (ir.parse_type("tuple<i8, f32>").unwrap(), ir.bool_type())
    );
}

#[test]
fn whitespace_literals_decide_the_spaces() {
    check_built("%1 = t.apply(%0#0) : (i8) -> f32", |b, loc, int, float| {
        b.create::<ApplyOp>(loc, ([float.ty(b)], [int]))
    });
}

#[test]
fn regions_and_successors() {
    let (ir, op) = read::<ScopeOp>("t.scope attributes {t.note} {\n}\nelse {\n}, {\n}");
    assert!(op.body(&ir).ops(&ir).all(|end| end.is::<EndOp>(&ir)) && !op.body(&ir).is_empty(&ir));
    assert_eq!(op.others(&ir).len(), 2);
    let (ir, op) = read::<JumpOp>(
        "t.nest {\n  t.jump ^bb2, ^bb1\n^bb1:  // pred: ^bb0\n  t.end\n^bb2:  // pred: ^bb0\n  t.end\n}, {\n}",
    );
    assert_eq!(
        op.rest(&ir).map(|block| block.next_block(&ir)).collect::<Vec<_>>(),
        [Some(op.likely(&ir))]
    );
}

#[test]
fn a_custom_directive_sees_what_came_before() {
    check_built("%1 = t.shift 7 %0#0\n%2 = t.shift 3 %0#0 : i8", |b, loc, int, _| {
        [7, 3].map(|by| b.create::<ShiftOp>(loc, (by, int)))
    });
}

#[test]
fn two_dialects_may_use_the_same_names() {
    let (ir, op) = read::<OtherSettingsOp>(
        "t.settings fast by 2\nu.settings {mode = 5 : i64, step = \"two\"}",
    );
    let ours: SettingsOp = op.prev_op(&ir).unwrap().cast(&ir).unwrap();
    assert_eq!(
        (ours.mode(&ir), ours.step(&ir), op.mode(&ir), &*op.step(&ir)),
        (Mode::Fast, 2, 5, "two")
    );
}

#[test]
fn what_breaks_a_declaration_is_an_error() {
    for (line, word) in [
        ("t.groups %0#0[] or %0#0 : i8 : i8", "a float"),
        ("%1:2 = \"t.infer\"(%0#0, %0#1) : (i8, f32) -> (i8, i1)", "both"),
        ("t.split %0#0 {sizes = array<i32: 2>} : i8", "sizes"),
        ("t.settings hasty", "slow"),
        ("t.settings fast plainly quietly quietly", "once"),
        ("u.settings {mode = 5}", "step"),
        ("t.end", "t.scope"),
    ] {
        let error = Ir::new(&Context::new(dialects())).parse(in_module(line)).unwrap_err();
        assert!(error.message().contains(word) && error.position().unwrap().1 == 3, "{error}");
    }
}

/// The only member of a tuple. Like a user's function, it trusts the op's constraints.
fn member(ctx: &Context, ty: Type) -> Type {
    let TypeKind::Tuple(&[member]) = ty.kind(ctx) else { panic!("the rule ran unchecked") };
    member
}

fn boxed(ctx: &Context, ty: Type) -> Type {
    ctx.tuple_type(&[ty])
}

struct Boxed;

impl TypeConstraint for Boxed {
    const DESCRIPTION: &'static str = "a box";

    fn accepts(ctx: &Context, ty: Type) -> bool {
        matches!(ty.kind(ctx), TypeKind::Tuple([_]))
    }
}

#[op("t.unbox", format = "$input attr-dict `:` type($input)")]
struct UnboxOp {
    #[ty(Boxed)]
    input: Operand,
    #[ty(= member(input))]
    result: OpResult,
}

/// The source of its function is constrained only through an equality that is declared later.
#[op("t.unbox_twin", format = "$first `,` $twin `,` $model attr-dict `:` type($twin)")]
struct UnboxTwinOp {
    #[ty(= member(twin))]
    first: Operand,
    #[ty(= model)]
    twin: Operand,
    #[ty(Boxed)]
    model: Operand,
}

/// The source of one function is constrained only by another.
#[op("t.rebox", format = "$input attr-dict `:` type($input) `,` type($outer)")]
struct ReboxOp {
    input: Operand,
    #[ty(= member(outer))]
    inner: OpResult,
    #[ty(= boxed(input))]
    outer: OpResult,
}

#[test]
fn a_type_rule_sees_only_checked_types() {
    let dialect =
        Dialect::new("t").op::<SourceOp>().op::<UnboxOp>().op::<UnboxTwinOp>().op::<ReboxOp>();
    let mut ir = Ir::new(&Context::new(dialect));
    let valid = "%i, %b = t.source : i64, tuple<i64>
        t.unbox %b : tuple<i64>
        t.unbox_twin %i, %b, %b : tuple<i64>
        t.rebox %i : i64, tuple<i64>";
    let source = ir.parse(valid).unwrap().body(&ir).first_op(&ir).unwrap();
    let not_a_box = "'t.unbox' op operand #0 ('input') must be a box, but is 'i64'";
    let [int, boxed] = [0, 1].map(|index| source.result_at(&ir, index));
    let mut b = OpBuilder::after(&mut ir, source);
    assert_eq!(b.try_create::<UnboxOp>(b.here(), int).unwrap_err().message(), not_a_box);
    assert_eq!(b.try_create::<UnboxOp>(b.here(), boxed).unwrap().result(&b).ty(&b), int.ty(&b));
    let not_boxed =
        "'t.rebox' op 'outer' must have type 'tuple<i64>', going by 'input', but has 'i64'";
    for (op, message) in [
        ("t.unbox %i : i64", not_a_box),
        (r#""t.unbox"(%i) : (i64) -> i64"#, not_a_box),
        (
            "t.unbox_twin %i, %i, %i : i64",
            "'t.unbox_twin' op operand #2 ('model') must be a box, but is 'i64'",
        ),
        (
            r#""t.unbox_twin"(%i, %i, %b) : (i64, i64, tuple<i64>) -> ()"#,
            "'t.unbox_twin' op 'twin' must have type 'tuple<i64>', going by 'model', but has 'i64'",
        ),
        ("t.rebox %i : i64, i64", not_boxed),
        (r#""t.rebox"(%i) : (i64) -> (i64, i64)"#, not_boxed),
    ] {
        let error = ir.parse(format!("{valid}\n{op}")).unwrap_err();
        assert_eq!((error.position().unwrap().1, error.message()), (5, message));
    }
}
