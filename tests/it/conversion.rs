//! Dialect conversion, and the removal of casts that cancel.

use expect_test::expect;
use regionir::UnrealizedConversionCastOp;
use regionir::dialects::{arith, func, scf};
use regionir::prelude::*;
use regionir::transforms::conversion::{self, Target, TypeConverter};
use regionir::transforms::patterns::Patterns;

use crate::support::{check, checked_text, parse};

fn widening() -> TypeConverter<'static> {
    TypeConverter::new().rule(|ctx, ty| (ty == ctx.f32_type()).then(|| ctx.f64_type()))
}

fn widen_adds<'a>(types: &'a TypeConverter<'_>) -> Patterns<'a> {
    Patterns::new().on::<arith::AddFOp>(|b, op| {
        let operands = types.operands(b, op);
        let new = b.create::<arith::AddFOp>(op.loc(b), (operands[0], operands[1]));
        b.replace_op(op, new);
        true
    })
}

fn widen_all(ir: &mut Ir, module: ModuleOp) -> Result<()> {
    let types = widening();
    let target = Target::new()
        .others_legal_if(|ir, op| types.is_legal(ir, op) && types.is_signature_legal(ir, op));
    let patterns = widen_adds(&types).with(types.signature_patterns());
    conversion::full(ir, module, &target, &types, &patterns)
}

const SUMS: &str = "func.func @f(%x: f32) -> f32 {
  %a = arith.addf %x, %x : f32
  %b = arith.addf %a, %x : f32
  return %b : f32
}";

#[test]
fn types_change_through_functions_calls_regions_and_branches() {
    let input = "func.func private @g(f32 {t.note}, i1) -> f32
        func.func @f(%x: f32, %n: index, %c: i1) -> f32 {
          %sum = scf.for %i = %n to %n step %n iter_args(%s = %x) -> f32 {
            %t = scf.if %c -> f32 {
              %u = func.call @g(%s, %c) : (f32, i1) -> f32
              scf.yield %u : f32
            } else {
              scf.yield %x : f32
            }
            %next = arith.addf %s, %t : f32
            scf.yield %next : f32
          }
          cf.br ^define
        ^use(%y: f32):
          %w = scf.while (%v = %late) : (f32) -> f32 {
            scf.condition(%c) %v : f32
          } do {
          ^bb0(%v: f32):
            scf.yield %y : f32
          }
          return %w : f32
        ^define:
          %late = arith.addf %sum, %sum : f32
          cf.cond_br %c, ^use(%late : f32), ^use(%x : f32)
        }";
    let (mut ir, module) = parse(input);
    let expected = checked_text(&ir, module).replace("f32", "f64");
    widen_all(&mut ir, module).unwrap();
    assert_eq!(checked_text(&ir, module), expected);
}

#[test]
fn a_partial_conversion_leaves_casts_only_at_its_borders() {
    let types = widening();
    let target = Target::new().dialect_legal_if("arith", |ir, op| types.is_legal(ir, op));
    check(
        SUMS,
        |ir, module| conversion::partial(ir, module, &target, &types, &widen_adds(&types)).unwrap(),
        expect![[r#"
            module {
              func.func @f(%arg0: f32) -> f32 {
                %0 = builtin.unrealized_conversion_cast %arg0 : f32 to f64
                %1 = builtin.unrealized_conversion_cast %arg0 : f32 to f64
                %2 = arith.addf %0, %1 : f64
                %3 = builtin.unrealized_conversion_cast %arg0 : f32 to f64
                %4 = arith.addf %2, %3 : f64
                %5 = builtin.unrealized_conversion_cast %4 : f64 to f32
                return %5 : f32
              }
            }
        "#]],
    );
}

#[test]
fn casts_that_stay_are_materialized() {
    let types = widening().casts(|b, loc, value, ty| {
        let cast = if ty == b.f64_type() {
            *b.create::<arith::ExtFOp>(loc, (ty, value))
        } else {
            *b.create::<arith::TruncFOp>(loc, (ty, value))
        };
        Some(cast.result_at(b, 0))
    });
    let target = Target::new()
        .legal_dialect("func")
        .legal_dialect("arith")
        .legal_if::<arith::AddFOp>(|ir, op| types.is_legal(ir, op));
    check(
        SUMS,
        |ir, module| conversion::full(ir, module, &target, &types, &widen_adds(&types)).unwrap(),
        expect![[r#"
            module {
              func.func @f(%arg0: f32) -> f32 {
                %0 = arith.extf %arg0 : f32 to f64
                %1 = arith.extf %arg0 : f32 to f64
                %2 = arith.addf %0, %1 : f64
                %3 = arith.extf %arg0 : f32 to f64
                %4 = arith.addf %2, %3 : f64
                %5 = arith.truncf %4 : f64 to f32
                return %5 : f32
              }
            }
        "#]],
    );
}

#[test]
fn a_cast_that_stays_fails_a_full_conversion_or_one_that_forbids_it() {
    let types = widening();
    let target = || {
        Target::new()
            .legal_dialect("func")
            .dialect_legal_if("arith", |ir, op| types.is_legal(ir, op))
    };
    let (mut ir, module) = parse(SUMS);
    let error =
        conversion::full(&mut ir, module, &target(), &types, &widen_adds(&types)).unwrap_err();
    expect!["'builtin.unrealized_conversion_cast' op of type '(f32) -> f64' does not cancel, and the type converter cannot materialize it"].assert_eq(error.message());
    let (mut ir, module) = parse(SUMS);
    let strict = target().illegal::<UnrealizedConversionCastOp>();
    assert!(conversion::partial(&mut ir, module, &strict, &types, &widen_adds(&types)).is_err());
}

#[test]
fn the_error_names_the_op_that_stays_illegal_and_the_ir_stays_valid() {
    let (mut ir, module) = parse(&SUMS.replace("addf %a", "mulf %a"));
    let error = widen_all(&mut ir, module).unwrap_err();
    assert_eq!(error.message(), "'arith.mulf' op is illegal, and no pattern converts it");
    assert_eq!(error.position().map(|(_, line, _)| line), Some(3));
    checked_text(&ir, module);
}

#[test]
fn only_a_full_conversion_rejects_ops_without_a_rule() {
    let (mut ir, module) = parse(SUMS);
    let target = Target::new().legal_dialect("func");
    let types = TypeConverter::new();
    let none = Patterns::new();
    conversion::partial(&mut ir, module, &target, &types, &none).unwrap();
    let error = conversion::full(&mut ir, module, &target, &types, &none).unwrap_err();
    assert!(error.message().contains("arith.addf"));
    let recursive = Target::new().illegal_dialect("arith").legal_with_contents::<func::FuncOp>();
    conversion::full(&mut ir, module, &recursive, &types, &none).unwrap();
}

fn rename<From: DeclaredOp, To: DeclaredOp>() -> Patterns<'static>
where
    (Value, Value): BuildArgs<To>,
{
    Patterns::new().on::<From>(|b, op| {
        let op: Op = op.into();
        let new = b.create::<To>(op.loc(b), (op.operand_at(b, 0), op.operand_at(b, 1)));
        b.replace_op(op, new);
        true
    })
}

#[test]
fn patterns_chain_and_a_cycle_of_them_is_an_error() {
    let target = Target::new().illegal::<arith::AddFOp>().illegal::<arith::SubFOp>();
    let add_to_sub = rename::<arith::AddFOp, arith::SubFOp>;
    let types = TypeConverter::new();
    let (mut ir, module) = parse(SUMS);
    let cycle = add_to_sub().with(rename::<arith::SubFOp, arith::AddFOp>());
    let error = conversion::partial(&mut ir, module, &target, &types, &cycle).unwrap_err();
    assert!(error.message().contains("cycle"));
    let chain = add_to_sub().with(rename::<arith::SubFOp, arith::MulFOp>());
    conversion::partial(&mut ir, module, &target, &types, &chain).unwrap();
    assert_eq!(module.walk_of::<arith::MulFOp>(&ir).count(), 2);
}

#[test]
fn an_operand_that_the_op_itself_needs_keeps_its_type() {
    let (mut ir, module) = parse(
        "func.func @f(%c: i1) -> i1 {
          %r = scf.if %c -> i1 { scf.yield %c : i1 } else { scf.yield %c : i1 }
          return %r : i1
        }",
    );
    let types =
        TypeConverter::new().rule(|ctx, ty| (ty == ctx.bool_type()).then(|| ctx.int_type(8)));
    let if_op = module.walk_of::<scf::IfOp>(&ir).next().unwrap();
    assert!(types.convert_signature(&mut ir, if_op));
    assert_eq!(
        (if_op.condition(&ir).ty(&ir), if_op.result_at(&ir, 0).ty(&ir)),
        (ir.bool_type(), ir.int_type(8))
    );
    assert!(!types.convert_signature(&mut ir, if_op));
    checked_text(&ir, module);
}

#[test]
fn chains_of_casts_cancel_only_when_whole() {
    check(
        "func.func @f(%x: i32, %y: i8) -> (i32, i8, i32, i16, i32) {
          %a = builtin.unrealized_conversion_cast %x, %y : i32, i8 to i64
          %b:2 = builtin.unrealized_conversion_cast %a : i64 to i16, i16
          %c:2 = builtin.unrealized_conversion_cast %b#0, %b#1 : i16, i16 to i32, i8
          %swapped:2 = builtin.unrealized_conversion_cast %b#1, %b#0 : i16, i16 to i32, i8
          %same = builtin.unrealized_conversion_cast %x : i32 to i32
          %dead = builtin.unrealized_conversion_cast %a : i64 to f32
          return %c#0, %c#1, %swapped#0, %b#1, %same : i32, i8, i32, i16, i32
        }",
        |ir, module| {
            assert!(conversion::reconcile_casts(ir, module));
            assert!(!conversion::reconcile_casts(ir, module));
        },
        expect![[r#"
            module {
              func.func @f(%arg0: i32, %arg1: i8) -> (i32, i8, i32, i16, i32) {
                %0 = builtin.unrealized_conversion_cast %arg0, %arg1 : i32, i8 to i64
                %1:2 = builtin.unrealized_conversion_cast %0 : i64 to i16, i16
                %2:2 = builtin.unrealized_conversion_cast %1#1, %1#0 : i16, i16 to i32, i8
                return %arg0, %arg1, %2#0, %1#1, %arg0 : i32, i8, i32, i16, i32
              }
            }
        "#]],
    );
}

#[test]
fn a_dead_cycle_of_casts_is_erased() {
    let (mut ir, module) = parse(
        "%a = builtin.unrealized_conversion_cast %b : i8 to i16
         %b = builtin.unrealized_conversion_cast %a : i16 to i8",
    );
    conversion::reconcile_casts(&mut ir, module);
    assert_eq!(module.walk(&ir).count(), 1);
}
