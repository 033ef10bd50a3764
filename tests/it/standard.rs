//! The standard dialects: their text, verifiers, folds and canonicalization patterns.

mod arith;
mod branches;
mod folding;
mod index;
mod math;
mod memref;
mod text;
mod ub;

use expect_test::expect_file;
use regionir::dialects::{self, cf, func, scf};
use regionir::prelude::*;
use regionir::transforms::patterns::{self, GreedyOptions, Patterns};
use regionir::{Int, PrintOptions};

use crate::support::{check, checked_text, parse};

/// As `mlir-opt` 22 prints it.
const SYNTAX: &str = include_str!("standard/syntax.mlir");

fn canonicalize(ir: &mut Ir, module: ModuleOp) {
    patterns::apply_checked(ir, module, &Patterns::canonical(), GreedyOptions::default()).unwrap();
}

#[test]
fn custom_forms_print_as_in_mlir_and_survive_the_generic_form() {
    let (ir, module) = parse(SYNTAX);
    assert_eq!(checked_text(&ir, module), SYNTAX);
    let mut options = PrintOptions::default();
    options.generic = true;
    let (other, reread) = parse(&module.display_with(&ir, options).to_string());
    assert_eq!(checked_text(&other, reread), SYNTAX);

    let standard =
        ir.dialects().filter(|dialect| ["arith", "cf", "func", "scf"].contains(&dialect.name()));
    for schema in standard.flat_map(|dialect| dialect.ops()) {
        assert!(module.walk(&ir).any(|op| op.name(&ir) == schema.name), "no {}", schema.name);
    }
}

/// Each case marks the line on which `mlir-opt` 22 reports its error too.
#[test]
fn invalid_ops_are_refused_on_the_right_line() {
    let ctx = Context::new(dialects::standard());
    for case in include_str!("standard/invalid.mlir").split("// -----\n") {
        let mut lines = case.lines().zip(1..);
        let wanted = lines.find_map(|(text, line)| Some((line, text.split_once(" // error: ")?.1)));
        let error = Ir::new(&ctx).parse(case).expect_err(case);
        let (_, line, _) = error.position().unwrap();
        assert_eq!(Some((line, error.message())), wanted, "{case}");
    }
}

#[test]
fn patterns_simplify_and_converge() {
    let (mut ir, module) = parse(include_str!("standard/patterns.mlir"));
    canonicalize(&mut ir, module);
    expect_file!["standard/patterns.out.mlir"].assert_eq(&checked_text(&ir, module));
}

/// What an op on `constants` folds to. In `op`, they are `%0`, `%1` and so on.
fn fold(constants: &[impl AsRef<str>], op: &str, ty: &str) -> Option<String> {
    let define = |(index, value): (_, &str)| format!("%{index} = arith.constant {value}\n");
    let constants: String = constants.iter().map(AsRef::as_ref).enumerate().map(define).collect();
    let (mut ir, module) =
        parse(&format!("{constants}%r = arith.{op}\n\"t.use\"(%r) : ({ty}) -> ()"));
    canonicalize(&mut ir, module);
    let result = module.body(&ir).last_op(&ir)?.operand_at(&ir, 0);
    Some(result.constant(&ir)?.display(&ir).to_string())
}

#[test]
fn integer_folds_agree_with_the_machine() {
    type Model = fn(i8, i8) -> Option<i8>;
    fn real(lhs: i8, rhs: i8) -> Option<f64> {
        lhs.checked_div(rhs).map(|_| f64::from(lhs) / f64::from(rhs))
    }
    let models: &[(&str, Model)] = &[
        ("addi", |lhs, rhs| Some(lhs.wrapping_add(rhs))),
        ("subi", |lhs, rhs| Some(lhs.wrapping_sub(rhs))),
        ("muli", |lhs, rhs| Some(lhs.wrapping_mul(rhs))),
        ("divsi", i8::checked_div),
        ("remsi", |lhs, rhs| (rhs != 0).then(|| lhs.wrapping_rem(rhs))),
        ("ceildivsi", |lhs, rhs| Some(real(lhs, rhs)?.ceil() as i8)),
        ("floordivsi", |lhs, rhs| Some(real(lhs, rhs)?.floor() as i8)),
        ("divui", |lhs, rhs| Some((lhs as u8).checked_div(rhs as u8)? as i8)),
        ("remui", |lhs, rhs| Some((lhs as u8).checked_rem(rhs as u8)? as i8)),
        ("ceildivui", |lhs, rhs| (rhs != 0).then(|| (lhs as u8).div_ceil(rhs as u8) as i8)),
        ("shli", |lhs, rhs| lhs.checked_shl(rhs as u32)),
        ("shrsi", |lhs, rhs| lhs.checked_shr(rhs as u32)),
        ("shrui", |lhs, rhs| Some((lhs as u8).checked_shr(rhs as u32)? as i8)),
        ("andi", |lhs, rhs| Some(lhs & rhs)),
        ("ori", |lhs, rhs| Some(lhs | rhs)),
        ("xori", |lhs, rhs| Some(lhs ^ rhs)),
        ("maxsi", |lhs, rhs| Some(lhs.max(rhs))),
        ("minsi", |lhs, rhs| Some(lhs.min(rhs))),
        ("maxui", |lhs, rhs| Some((lhs as u8).max(rhs as u8) as i8)),
        ("minui", |lhs, rhs| Some((lhs as u8).min(rhs as u8) as i8)),
    ];
    let samples = [-128, -7, -1, 0, 1, 2, 8, 127];
    for (name, model) in models {
        for (lhs, rhs) in samples.into_iter().flat_map(|lhs| samples.map(|rhs| (lhs, rhs))) {
            let typed = |int: i8| format!("{int} : i8");
            let folded = fold(&[typed(lhs), typed(rhs)], &format!("{name} %0, %1 : i8"), "i8");
            assert_eq!(folded, model(lhs, rhs).map(typed), "{name} {lhs}, {rhs}");
        }
    }
}

#[test]
fn folds_are_exact_at_any_width_and_shape() {
    // Constants | op | its result, or the type of that if it must not fold.
    let cases = "
        18446744073709551616 : i200 | muli %0, %0 : i200 | 340282366920938463463374607431768211456 : i200
        -1 : i8 | extui %0 : i8 to i130 | 255 : i130
        -1 : i32 | index_castui %0 : i32 to index | 4294967295 : index
        dense<[1, 2]> : tensor<2xi4>; dense<7> : tensor<2xi4> | addi %0, %1 : tensor<2xi4> | dense<[-8, -7]> : tensor<2xi4>
        dense<[1, 0]> : tensor<2xi4> | divui %0, %0 : tensor<2xi4> | tensor<2xi4>
        dense<3> : tensor<4000000000xi8> | muli %0, %0 : tensor<4000000000xi8> | dense<9> : tensor<4000000000xi8>
        0.1 : f32; 0.2 : f32 | addf %0, %1 : f32 | 3.000000e-01 : f32
        0.1; 0.2 | addf %0, %1 : f64 | 0.30000000000000004 : f64
        1.0 : f80; 3.0 : f80 | divf %0, %1 : f80 | 0x3FFDAAAAAAAAAAAAAAAB : f80
        0.0 : f4E2M1FN | divf %0, %0 : f4E2M1FN | f4E2M1FN
        -5.5 : f16; 2.0 : f16 | remf %0, %1 : f16 | -1.500000e+00 : f16
        -0.0 : f32; 0.0 : f32 | minimumf %1, %0 : f32 | -0.000000e+00 : f32
        0x7FC00001 : f32; 2.0 : f32 | maxnumf %0, %1 : f32 | 2.000000e+00 : f32
        0x7F800001 : f32; 2.0 : f32 | maxnumf %0, %1 : f32 | 2.000000e+00 : f32
        0x7F800001 : f32; 2.0 : f32 | minnumf %1, %0 : f32 | 2.000000e+00 : f32
        0x7F800001 : f32 | minnumf %0, %0 : f32 | 0x7FC00001 : f32
        0x7F800001 : f32; 2.0 : f32 | maximumf %1, %0 : f32 | 0x7FC00001 : f32
        1.0 : f4E2M1FN; 0.0 : f4E2M1FN | divf %0, %1 : f4E2M1FN | f4E2M1FN
        0x40000000000000000001 : f80 | cmpf uno, %0, %0 : f80 | true
        28.0 : f6E3M2FN | extf %0 : f6E3M2FN to f8E3M4 | f8E3M4
        14.0 : f6E3M2FN | extf %0 : f6E3M2FN to f8E3M4 | 1.400000e+01 : f8E3M4
        6.0 : f4E2M1FN | extf %0 : f4E2M1FN to f8E8M0FNU | f8E8M0FNU
        100.0 : f32 | truncf %0 : f32 to f4E2M1FN | f4E2M1FN
        3.0 : f32 | truncf %0 : f32 to f8E8M0FNU | f8E8M0FNU
        0x7FC00001 : f32 | extf %0 : f32 to f64 | 0x7FF8000020000000 : f64
        0xFF800001 : f32 | extf %0 : f32 to f80 | 0xFFFFC000010000000000 : f80
        0x7FA02001 : f32 | truncf %0 : f32 to f16 | 0x7F01 : f16
        0x7FC02001 : f32 | truncf %0 : f32 to f8E5M2FNUZ | 0x80 : f8E5M2FNUZ
        0x7FC02001 : f32 | truncf %0 : f32 to f4E2M1FN | f4E2M1FN
        0x7F : f8E4M3FN | extf %0 : f8E4M3FN to f32 | 0x7FC00000 : f32
        0x7FC00001 : f32 | negf %0 : f32 | 0xFFC00001 : f32
        16777217 : i32 | sitofp %0 : i32 to f32 | 0x4B800000 : f32
        -2.9 : f32 | fptosi %0 : f32 to i8 | -2 : i8
        128.0 : f32 | fptosi %0 : f32 to i8 | i8
        -1.0 : f32 | fptoui %0 : f32 to i8 | i8
        0.1 | truncf %0 downward : f64 to f32 | f32
        -2.0 : f32 | bitcast %0 : f32 to i32 | -1073741824 : i32";
    for case in cases.trim().lines() {
        let [constants, op, result] = case.split(" | ").collect::<Vec<_>>()[..] else {
            panic!("{case}")
        };
        let ty = if result == "true" { "i1" } else { result.rsplit(" : ").next().unwrap() };
        let folded = fold(&constants.split("; ").collect::<Vec<_>>(), op, ty);
        assert_eq!(folded.as_deref().unwrap_or(ty), result, "{case}");
    }
}

#[test]
fn a_division_is_speculated_only_if_it_cannot_trap() {
    for name in ["divsi", "ceildivsi", "floordivsi", "remsi", "divui", "ceildivui", "remui"] {
        for (divisor, is_safe) in [(0, false), (-1, name.ends_with("ui")), (2, true)] {
            let (ir, module) =
                parse(&format!("%k = arith.constant {divisor}\n%r = arith.{name} %k, %k : i64"));
            let op = module.body(&ir).last_op(&ir).unwrap();
            assert_eq!(op.is_speculatable(&ir), is_safe, "{name} by {divisor}");
        }
    }
}

#[test]
fn builders_make_switches_foralls_and_calls() {
    let input = "func.func private @log(index)\nfunc.func @f(%n: index, %k: i8) {\n  return\n^end(%a: index):\n  return\n}";
    let build = |ir: &mut Ir, module: ModuleOp| {
        let [log, function] = module.walk_of::<func::FuncOp>(ir).collect::<Vec<_>>()[..] else {
            panic!()
        };
        let [entry, end] = function.body(ir).blocks(ir).collect::<Vec<_>>()[..] else { panic!() };
        let size = entry.argument_at(ir, 0);
        let flag = entry.argument_at(ir, 1);
        let loc = ir.unknown_loc();
        ir.erase_op(entry.last_op(ir).unwrap());
        let mut b = OpBuilder::at_end(ir, entry);
        let bounds = [scf::Bound::Static(2), scf::Bound::Dynamic(size), scf::Bound::Static(3)];
        let forall = b.create::<scf::ForallOp>(loc, ([bounds[0]], [bounds[1]], [bounds[2]], []));
        b.build_block(forall.body(&b), loc, &[size.ty(&b)], |b, counters| {
            b.create::<func::CallOp>(loc, (log, counters));
            let exit = b.create::<scf::InParallelOp>(loc, ());
            b.build_block(exit.body(b), loc, &[], |_, _| ());
        });
        let cases = [cf::Case { value: Int::from(-2), target: end, arguments: vec![size] }];
        assert_eq!(b.create::<cf::SwitchOp>(loc, (flag, end, [size], &cases)).cases(&b), cases);
    };
    check(
        input,
        build,
        expect_test::expect![[r#"
        module {
          func.func private @log(index)
          func.func @f(%arg0: index, %arg1: i8) {
            scf.forall (%arg2) = (2) to (%arg0) step (3) {
              func.call @log(%arg2) : (index) -> ()
            }
            cf.switch %arg1 : i8, [
              default: ^bb1(%arg0 : index),
              254: ^bb1(%arg0 : index)
            ]
          ^bb1(%0: index):  // 2 preds: ^bb0, ^bb0
            return
          }
        }
    "#]],
    );
}

#[test]
fn a_wide_case_has_a_sign_so_that_mlir_can_read_it() {
    let (ir, module) = parse(
        "func.func @f(%k: i64) { cf.switch %k : i64, [default: ^end, -1: ^end] ^end: return }",
    );
    assert!(checked_text(&ir, module).contains(" -1: ^bb1"));
}

#[test]
fn a_switch_is_generic_where_mlir_could_not_read_it() {
    let text = |default: &str, case: &str| {
        let (ir, module) = parse(&format!(
            r#"func.func @f(%k: i8) {{
                %pair:2 = "t.pair"() : () -> (i8, i8)
                cf.switch %k : i8, [default: ^end({default} : i8), 1: ^end({case} : i8)]
              ^end(%x: i8):
                return
            }}"#
        ));
        checked_text(&ir, module)
    };
    assert!(text("%pair#1", "%k").contains(r#""cf.switch"(%arg0, %0#1, %arg0)"#));
    assert!(text("%k", "%pair#1").contains("1: ^bb1(%0#1 : i8)"));
}

#[test]
fn a_function_in_generic_form_gives_its_ops_their_full_names() {
    let (ir, module) = parse(
        r#""func.func"() <{function_type = () -> (), stray, sym_name = "f"}> ({ func.return }) : () -> ()"#,
    );
    assert!(checked_text(&ir, module).contains("func.return"));
}

#[test]
fn an_operand_that_the_ops_own_region_defines_is_an_error() {
    let text = "func.func @f(%n: index) {
      scf.for %i = %inner to %n step %n { %inner = arith.constant 5 : index }
      return
    }";
    let mut ir = Ir::new(&Context::new(dialects::standard()));
    let error = ir.parse(text).unwrap_err();
    assert_eq!(error.message(), "'scf.for' op operand #0 does not dominate this use");
    let mut options = ParseOptions::default();
    options.verify = false;
    let module = ir.parse_with(text, &options).unwrap();
    let counted = module.walk_of::<scf::ForOp>(&ir).next().unwrap();
    assert_eq!(counted.lower(&ir).parent_region(&ir), Some(counted.body(&ir)));
}

#[test]
fn a_wrong_op_name_gets_suggestions() {
    let mut ir = Ir::new(&Context::new(dialects::standard()));
    let mut message = |text: &str| ir.parse(text).unwrap_err().message().to_owned();
    assert!(message("scf.whlie").ends_with("generic form; did you mean 'scf.while'?"));
    assert!(message("cond_br").ends_with("did you mean 'cf.cond_br'?"));
    assert!(
        message(r#""arith.selct"() : () -> ()"#).ends_with("'arith'; did you mean 'arith.select'?")
    );
    assert!(message("toy.print").contains("the context has no dialect 'toy'"));
    assert!(message("arith.nothing_like_it").ends_with("generic form"));
}
