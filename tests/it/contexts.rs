//! Importing from another context, and moving an `Ir` to one.

use std::panic::{AssertUnwindSafe, catch_unwind};

use regionir::dialects::{self, arith, func};
use regionir::prelude::*;
use regionir::{AffineKind, AffineMap, AffineOperator, Edit, LocKind, Locations};
use regionir_testkit::{Generator, Program};

use crate::support::{parse, parse_in};

#[derive(Debug, PartialEq, DialectType)]
#[dialect_type("d.box", format = "`<` $content `>`")]
struct BoxType {
    content: Type,
}

#[derive(Debug, PartialEq, DialectAttr)]
#[dialect_attr("d.wrap")]
struct WrapAttr {
    content: Attr,
}

fn with_d() -> Dialects {
    dialects::standard().with(Dialect::new("d").ty::<BoxType>().attr::<WrapAttr>())
}

/// Every kind of type, attribute and location.
pub(crate) const EVERYTHING: &str = r#"
#alias = [1 : i7, distinct[4]<"in alias">]
!alias = tuple<i3, none>
module @top attributes {t.same = [distinct[0]<>, distinct[0]<>, distinct[1]<>]} {
  "t.numbers"() {a = 5 : si9, b = 0x123456789abcdef0123456789abcdef012 : i200, c = 1.5 : bf16,
    d = array<i24: 1, 2>, e = dense<(1.0, 2.0)> : tensor<2xcomplex<f16>>, f = dense<7> : tensor<0xi5>,
    g = sparse<[[1]], [3]> : tensor<4xi11>, h = dense<["a", "b"]> : tensor<2x!t.s>} : () -> ()
  "t.others"() <[unit]> {a = "s" : i13, b = @top::@f, c = affine_set<(d0)[s0] : (d0 - s0 == 0)>,
    d = dense_resource<blob> : tensor<1xi32>, e = loc("attr":1:2), f = dense<[1]> : !t.shaped,
    g = #t.a<#alias, !alias, #undefined, @f, distinct[1]<>, dense_resource<blob>> : i17,
    h = #d.wrap<[!d.box<i19>]>} : () -> () loc(fused<"why">["a":1:2 to 3:4, "b":9:300])
  %types:5 = "t.types"() : () -> (vector<2x[4]xf16>, tensor<?x3xui8, "enc">, memref<*xi2, 3>,
    memref<4xf32, strided<[2], offset: ?>>, memref<8xi4, affine_map<(d0) -> (d0 floordiv 2 + 1)>>)
  func.func @f(%x: i33 loc("x"), %y: !d.box<!t.t<!alias>> loc("y"("c":5:6))) -> i33 {
    %sum = arith.addi %x, %x : i33 loc(callsite("callee" at "caller":70:1))
    %product = arith.muli %sum, %x overflow<nsw> : i33
    cf.br ^exit(%product : i33)
  ^exit(%result: i33):
    return %result : i33
  }
}
{-# dialect_resources: {builtin: {blob: "0x0400000001000000"}}, external_resources: {tool: {on: true}} #-}
"#;

fn full_text(ir: &Ir, op: impl Into<Op>) -> String {
    let mut options = PrintOptions::default();
    options.generic = true;
    options.debug_info = true;
    op.into().display_with(ir, options).to_string()
}

/// An `Ir` whose context has interned other things first, so that no handle is right by accident.
pub(crate) fn used_ir(dialects: impl Into<Dialects>) -> Ir {
    let ctx = Context::new(dialects);
    ctx.parse_attr(r#"[distinct[0]<i77>, affine_map<(d0) -> (d0 * 9)>, loc("z":1:1)]"#).unwrap();
    Ir::new(&ctx)
}

pub(crate) fn parse_everything() -> (Ir, ModuleOp) {
    parse_in(with_d(), EVERYTHING)
}

#[test]
fn an_import_keeps_every_kind_of_content() {
    let (source, module) = parse_everything();
    let mut ir = used_ir(with_d());
    let copy = ir.import(&source, module, &mut Mapping::new());
    ir.check_integrity().unwrap();
    copy.verify(&ir).unwrap();
    assert_eq!(full_text(&ir, copy), full_text(&source, module));
    assert_eq!(
        copy.stable_hash(&ir, Locations::Include),
        module.stable_hash(&source, Locations::Include)
    );

    // The copies are the uniqued handles, and not just lookalikes.
    let function = copy.walk_of::<func::FuncOp>(&ir).next().unwrap();
    assert_eq!(function.signature(&ir).0[0], ir.int_type(33));
    let numbers = copy.body(&ir).first_op(&ir).unwrap();
    assert_eq!(numbers.attr(&ir, "d"), ir.parse_attr("array<i24: 1, 2>").ok());
    assert_eq!(numbers.loc(&ir), ir.file_loc("<input>", 5, 3));
}

#[test]
fn generated_programs_survive_a_move() {
    let generator = Generator::new(&Context::new(dialects::standard()));
    for seed in 0..30 {
        let Program { mut ir, module, .. } = generator.generate_seeded(seed);
        let before = full_text(&ir, module);
        ir.move_to_fresh_context();
        ir.check_integrity().unwrap();
        module.verify(&ir).unwrap();
        assert_eq!(full_text(&ir, module), before, "seed {seed}");
    }
}

#[test]
fn distinct_identities_last_as_long_as_the_mapping() {
    let (source, module) = parse("module attributes {t.a = distinct[0]<>, t.b = distinct[1]<>} {}");
    let (other, other_module) = parse("module attributes {t.a = distinct[0]<>} {}");
    let mut ir = used_ir(dialects::standard());
    let mut mapping = Mapping::new();
    let first = ir.import(&source, module, &mut mapping);
    let foreign = ir.import(&other, other_module, &mut mapping);
    let second = ir.import(&source, module, &mut mapping);
    let unrelated = ir.import(&source, module, &mut Mapping::new());

    let a = first.attr(&ir, "t.a");
    assert_eq!(second.attr(&ir, "t.a"), a);
    assert_ne!(first.attr(&ir, "t.b"), a);
    assert_ne!(foreign.attr(&ir, "t.a"), a);
    assert_ne!(unrelated.attr(&ir, "t.a"), a);
    assert_ne!(ir.parse_attr("distinct[0]<>").ok(), a);
    let original = module.attr(&source, "t.a").unwrap();
    assert_eq!(ir.import_attr(&source, original, &mut mapping).ok(), a);
}

#[test]
fn deep_and_shared_contents_need_neither_stack_nor_exponential_time() {
    let (mut ir, module) = parse("");
    let mut attr = ir.unit_attr();
    let mut ty = ir.int_type(3);
    let mut loc = ir.file_loc("f", 1, 1);
    let mut expr = ir.affine_expr(AffineKind::Dim(0));
    for _ in 0..20_000 {
        attr = ir.array_attr(&[attr, attr]);
        ty = ir.tuple_type(&[ty, ty]);
        loc = ir.loc(LocKind::CallSite { callee: loc, caller: loc });
        expr = ir.affine_expr(AffineKind::Binary(AffineOperator::Add, expr, expr));
    }
    let map = ir.attr(AttrKind::AffineMap(AffineMap { dims: 1, symbols: 0, results: &[expr] }));
    ir.set_attr(module, "t.all", ir.array_attr(&[attr, ir.type_attr(ty), map]));
    ir.set_loc(module, loc);

    let before = module.stable_hash(&ir, Locations::Include);
    ir.move_to_fresh_context();
    assert_eq!(module.stable_hash(&ir, Locations::Include), before);
}

/// Checks that an import between two sets of dialects gives what printing and parsing does.
#[track_caller]
fn check_like_text(from: impl Into<Dialects>, to: impl Into<Dialects>, text: &str) {
    let (source, module) = parse_in(from, text);
    let mut ir = used_ir(to);
    let copy = ir.import(&source, module, &mut Mapping::new());
    let parsed = ir.parse(full_text(&source, module)).unwrap();
    assert!(
        copy.is_equivalent(&ir, &ir, parsed),
        "{}{}",
        full_text(&ir, copy),
        full_text(&ir, parsed)
    );
}

#[test]
fn other_dialects_give_what_printing_and_parsing_gives() {
    let text = r#"
        %a = "arith.constant"() {value = 1 : i9, t.note} : () -> i9
        %b = "arith.addi"(%a, %a) : (i9, i9) -> i9
        %c = "arith.addi"(%a, %b) <{overflowFlags = #arith.overflow<nsw>}> : (i9, i9) -> i9
        %d = "t.op"() {a = [#d.wrap<#arith.overflow<nuw>>, #d.wrap<@f>, #d.wrap<affine_map<(d0) -> (d0)>>]}
          : () -> tuple<!d.box<!d.box<i5>>>"#;
    let only_d = || Dialect::new("d").ty::<BoxType>().attr::<WrapAttr>();
    check_like_text(Dialects::new(), with_d(), text);
    check_like_text(only_d(), with_d(), text);
    check_like_text(with_d(), only_d(), text);
    let without_map = text.replace("affine_map<(d0) -> (d0)>", "unit");
    check_like_text(with_d(), Dialects::new(), &without_map);
    check_like_text(
        with_d(),
        Dialect::new("d").undeclared_types().undeclared_attrs(),
        &without_map,
    );
}

#[test]
fn what_the_other_dialects_cannot_hold_is_an_error_that_changes_nothing() {
    let cases = [
        (r#""arith.nope"() : () -> ()"#, "'arith.nope' is not an op of the dialect 'arith'"),
        (r#"%0 = "t.op"() : () -> !d.nope"#, "is not declared by its dialect"),
        (
            r#""t.op"() ({ ^entry(%x: !d.box<1>): "t.end"() : () -> () }) : () -> ()"#,
            "does not parse",
        ),
        (r#""t.op"() {a = #d.wrap<distinct[0]<>>} : () -> ()"#, "a distinct attribute"),
        (r#""t.op"() {a = dense<1> : !d.box<i1>} : () -> ()"#, "does not parse"),
        (r#""t.op"() {a = dense_resource<x> : !d.box<i1>} : () -> ()"#, "needs a shaped type"),
        (r#"%0 = "arith.constant"() <{value = 1}> {value = 2} : () -> i64"#, "given twice"),
    ];
    for (text, expected) in cases {
        let (mut source, module) = parse_in(Dialects::new(), text);
        let mut ir = used_ir(with_d());
        let error = ir.try_import(&source, module, &mut Mapping::new()).unwrap_err();
        assert!(error.message().contains(expected), "{error}");
        assert!(error.position().is_some(), "{error}");
        assert_eq!(ir.op_count(), 0);

        let before = full_text(&source, module);
        assert!(source.move_to_context(&ir, &mut Mapping::new()).is_err());
        assert_eq!(full_text(&source, module), before);
    }
}

#[test]
fn a_typed_op_needs_its_declaration() {
    let (source, module) = parse("%0 = arith.constant 1 : i9");
    let constant = module.walk_of::<arith::ConstantOp>(&source).next().unwrap();
    let mut ir = used_ir(Dialects::new());
    let error = ir.try_import(&source, constant, &mut Mapping::new()).unwrap_err();
    assert!(error.message().contains("import it as a plain `Op`"));
    assert_eq!(ir.import(&source, *constant, &mut Mapping::new()).name(&ir), "arith.constant");
}

#[test]
fn a_move_keeps_handles_and_tells_cursors() {
    let (mut ir, module) = parse_everything();
    let detached = ir.create_block(ir.name_loc("detached", ir.unknown_loc()), &[ir.int_type(21)]);
    let mut cursor = ir.record_edits();
    ir.erase_op(module.body(&ir).first_op(&ir).unwrap());
    let text = full_text(&ir, module);
    let ops: Vec<Op> = module.walk(&ir).collect();
    let old = ir.context().clone();
    let revision = ir.revision();

    ir.move_to_fresh_context();
    ir.check_integrity().unwrap();
    assert_ne!(*ir.context(), old);
    assert!(ir.revision() > revision);
    assert_eq!(full_text(&ir, module), text);
    assert!(module.walk(&ir).eq(ops));
    let argument = detached.argument_at(&ir, 0);
    assert_eq!(argument.ty(&ir), ir.int_type(21));
    assert_eq!(argument.loc(&ir), ir.name_loc("detached", ir.unknown_loc()));

    let Some(Edit::OpErased { name, .. }) = ir.next_edit(&mut cursor) else { panic!("no erasure") };
    assert_eq!(name.as_str(&ir), "t.numbers");
    assert_eq!(ir.next_edit(&mut cursor), Some(Edit::ContextChanged));
    assert_eq!(ir.next_edit(&mut cursor), None);
}

#[test]
fn a_transaction_forbids_a_move_and_undoes_an_import() {
    let (source, module) = parse_everything();
    let mut ir = used_ir(with_d());
    let old = ir.context().clone();
    ir.transaction(|ir| {
        ir.import(&source, module, &mut Mapping::new());
        assert!(catch_unwind(AssertUnwindSafe(|| ir.move_to_fresh_context())).is_err());
        false
    });
    assert_eq!(*ir.context(), old);
    assert_eq!(ir.op_count(), 0);
    ir.check_integrity().unwrap();
}

#[test]
fn a_fresh_context_has_the_attached_interfaces() {
    trait Marked {}
    impl Marked for func::FuncOp {}

    let dialects = dialects::standard().attach::<func::FuncOp, dyn Marked>(|op| Box::new(op));
    let (mut ir, module) = parse_in(dialects, "func.func private @f()");
    ir.move_to_fresh_context();
    ir.move_to_fresh_context();
    let function = module.body(&ir).first_op(&ir).unwrap();
    assert!(function.interface::<dyn Marked>(&ir).is_some());
}

#[test]
fn a_move_leaves_the_properties_of_an_undeclared_op_alone() {
    let dialect = Dialect::new("d")
        .undeclared_ops(|_| Traits::NONE)
        .undeclared_properties(|_, _| vec![("operandSegmentSizes", None)]);
    let text = r#""d.op"() <{operandSegmentSizes = 1, operand_segment_sizes = 2}> : () -> ()"#;
    let (mut ir, module) = parse_in(dialect, text);
    let before = full_text(&ir, module);
    ir.move_to_fresh_context();
    assert_eq!(full_text(&ir, module), before);
}

#[test]
fn a_move_keeps_text_that_a_dialect_falls_back_on() {
    let dialect = Dialect::new("d").ty::<BoxType>().unregistered_fallback();
    let text = r#"#alias = 1 : i9
        %0 = "d.op"() {a = #d.other<#alias, distinct[0]<>>} : () -> !d.box<1, #alias>"#;
    let (mut ir, module) = parse_in(dialect, text);
    let before = full_text(&ir, module);
    ir.move_to_fresh_context();
    assert_eq!(full_text(&ir, module), before);
}

#[test]
fn a_type_whose_text_is_exponential_is_refused_if_it_must_go_through_text() {
    let source = Context::new(with_d());
    let mut ty = source.int_type(3);
    for _ in 0..5000 {
        ty = BoxType { content: source.tuple_type(&[ty, ty]) }.to_type(&source);
    }
    let ctx = Context::new(Dialects::new());
    let error = ctx.import_type(&source, ty, &mut Mapping::new()).unwrap_err();
    assert!(error.message().starts_with("the two contexts declare"), "{error}");
}
