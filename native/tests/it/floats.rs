//! Floats, and their conversions.

use regionir::{Float, FloatFormat};

use crate::support::{Numbers, call, compile};

const EDGES: [f64; 12] =
    [0.0, -0.0, 1.0, -2.5, 3.5, 0.3, 1e-310, -1e30, 1e300, f64::INFINITY, -f64::INFINITY, f64::NAN];

fn is_same(x: f64, y: f64) -> bool {
    x.to_bits() == y.to_bits() || x.is_nan() && y.is_nan()
}

#[test]
fn math_agrees_with_rust() {
    type Model = fn(f64, f64) -> f64;
    let cases: &[(&str, Model)] = &[
        ("llvm.frem %x, %y : f64", |x, y| x % y),
        ("llvm.fneg %x : f64", |x, _| -x),
        ("llvm.intr.sqrt(%x) : (f64) -> f64", |x, _| x.sqrt()),
        ("llvm.intr.floor(%x) : (f64) -> f64", |x, _| x.floor()),
        ("llvm.intr.round(%x) : (f64) -> f64", |x, _| x.round()),
        ("llvm.intr.roundeven(%x) : (f64) -> f64", |x, _| x.round_ties_even()),
        ("llvm.intr.sin(%x) : (f64) -> f64", |x, _| x.sin()),
        ("llvm.intr.pow(%x, %y) : (f64, f64) -> f64", f64::powf),
        ("llvm.intr.copysign(%x, %y) : (f64, f64) -> f64", f64::copysign),
        ("llvm.intr.fma(%x, %y, %x) : (f64, f64, f64) -> f64", |x, y| x.mul_add(y, x)),
        ("llvm.intr.fmuladd(%x, %y, %x) : (f64, f64, f64) -> f64", |x, y| x * y + x),
        ("llvm.intr.powi(%x, %n) : (f64, i32) -> f64", |x, _| 1.0 / (x * (x * x))),
        ("llvm.intr.ldexp(%x, %n) : (f64, i32) -> f64", |x, _| x / 8.0),
        ("llvm.intr.maxnum(%x, %one) : (f64, f64) -> f64", |x, _| x.max(1.0)),
        ("llvm.intr.minimum(%x, %one) : (f64, f64) -> f64", |x, _| if x > 1.0 { 1.0 } else { x }),
        (r#"llvm.call_intrinsic "llvm.fabs.f64"(%x) : (f64) -> f64"#, |x, _| x.abs()),
    ];
    for (op, model) in cases {
        let executable = compile(&format!(
            "llvm.func @f(%x: f64, %y: f64) -> f64 {{
               %n = llvm.mlir.constant(-3 : i32) : i32
               %one = llvm.mlir.constant(1.0 : f64) : f64
               %r = {op}
               llvm.return %r : f64
             }}"
        ));
        for (x, y) in EDGES.into_iter().flat_map(|x| EDGES.map(|y| (x, y))) {
            assert!(is_same(call!(executable, "f"(x, y) -> f64), model(x, y)), "{op} on {x}, {y}");
        }
    }
}

#[test]
fn each_comparison_handles_nan() {
    // Whether it holds for less, equal, greater and unordered operands.
    let predicates = [
        ("_false", "----"),
        ("oeq", "-x--"),
        ("ogt", "--x-"),
        ("oge", "-xx-"),
        ("olt", "x---"),
        ("ole", "xx--"),
        ("one", "x-x-"),
        ("ord", "xxx-"),
        ("ueq", "-x-x"),
        ("ugt", "--xx"),
        ("uge", "-xxx"),
        ("ult", "x--x"),
        ("ule", "xx-x"),
        ("une", "x-xx"),
        ("uno", "---x"),
        ("_true", "xxxx"),
    ];
    for (predicate, expected) in predicates {
        let executable = compile(&format!(
            r#"llvm.func @f(%x: f32, %y: f32) -> i1 {{
                 %r = llvm.fcmp "{predicate}" %x, %y : f32
                 llvm.return %r : i1
               }}"#
        ));
        let mark = |x: f32| if call!(executable, "f"(x, 1_f32) -> bool) { "x" } else { "-" };
        assert_eq!([0.0, 1.0, 2.0, f32::NAN].map(mark).concat(), expected, "{predicate}");
    }
}

#[test]
fn classes_are_told_apart() {
    let executable = compile(
        r#"llvm.func @is_subnormal_or_negative_infinity(%x: f64) -> i1 {
          %r = "llvm.intr.is.fpclass"(%x) <{bit = 148 : i32}> : (f64) -> i1
          llvm.return %r : i1
        }"#,
    );
    for x in EDGES {
        let actual = call!(executable, "is_subnormal_or_negative_infinity"(x) -> bool);
        assert_eq!(actual, x.is_subnormal() || x == -f64::INFINITY, "{x}");
    }
}

#[test]
fn wide_integers_convert_with_correct_rounding() {
    let executable = compile(
        r#"llvm.func @signed(%x: i128) -> f32 {
          %r = llvm.sitofp %x : i128 to f32
          llvm.return %r : f32
        }
        llvm.func @unsigned(%x: i128) -> f64 {
          %wide = llvm.zext %x : i128 to i300
          %r = llvm.uitofp %wide : i300 to f64
          llvm.return %r : f64
        }
        llvm.func @back(%x: f64) -> i128 {
          %r = llvm.call_intrinsic "llvm.fptosi.sat.i128.f64"(%x) : (f64) -> i128
          llvm.return %r : i128
        }"#,
    );
    let mut numbers = Numbers(3);
    for _ in 0..2000 {
        let x = numbers.wide();
        assert_eq!(call!(executable, "signed"(x) -> f32), x as i128 as f32);
        assert_eq!(call!(executable, "unsigned"(x) -> f64), x as f64);
        let float = x as i128 as f64 / 1000.0;
        assert_eq!(call!(executable, "back"(float) -> i128), float as i128);
    }
    for x in EDGES {
        assert_eq!(call!(executable, "back"(x) -> i128), x as i128);
    }
}

#[test]
fn a_conversion_out_of_range_does_not_trap() {
    let executable = compile(
        r#"llvm.func @f(%x: f64) -> i64 {
          %small = llvm.fptosi %x : f64 to i8
          %large = llvm.fptoui %x : f64 to i64
          %wide = llvm.sext %small : i8 to i64
          %sum = llvm.add %wide, %large : i64
          %one = llvm.mlir.constant(1.0 : f64) : f64
          %fits = llvm.fcmp "oeq" %x, %one : f64
          %zero = llvm.mlir.zero : i64
          %r = llvm.select %fits, %sum, %zero : i1, i64
          llvm.return %r : i64
        }"#,
    );
    for x in EDGES {
        assert_eq!(call!(executable, "f"(x) -> i64), if x == 1.0 { 2 } else { 0 });
    }
}

#[test]
fn floats_of_16_bits_convert_as_the_core_does() {
    for format in [FloatFormat::F16, FloatFormat::BF16] {
        let text = "llvm.func @widen(%bits: i16) -> f64 {
              %x = llvm.bitcast %bits : i16 to HALF
              %r = llvm.fpext %x : HALF to f64
              llvm.return %r : f64
            }
            llvm.func @round(%x: f64) -> HALF {
              %r = llvm.fptrunc %x : f64 to HALF
              llvm.return %r : HALF
            }
            llvm.func @narrow(%x: f64) -> i16 {
              %half = llvm.call @round(%x) : (f64) -> HALF
              %bits = llvm.bitcast %half : HALF to i16
              llvm.return %bits : i16
            }";
        let executable = compile(&text.replace("HALF", format.name()));
        let value_of = |bits: u16| Float::from_bits(format, bits.into()).to_f64();
        for bits in (0..u16::MAX).step_by(7) {
            assert!(is_same(call!(executable, "widen"(bits) -> f64), value_of(bits)), "{bits:x}");
            let tie = f64::midpoint(value_of(bits), value_of(bits + 1));
            for x in [tie.next_down(), tie, tie.next_up(), EDGES[usize::from(bits) % EDGES.len()]] {
                let rounded = value_of(call!(executable, "narrow"(x) -> u16));
                assert!(is_same(rounded, Float::from_f64(format, x).to_f64()), "{x}");
            }
        }
    }
}
