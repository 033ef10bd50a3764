//! Folds of the `math` dialect.

use super::folding::simplified;

/// The constant that `math.NAME` folds to on `inputs` of type `ty`, without its type.
#[track_caller]
fn fold_to(name: &str, inputs: &[&str], ty: &str) -> Option<String> {
    let mut body = String::new();
    let mut operands = Vec::new();
    for (index, input) in inputs.iter().enumerate() {
        body += &format!("%{index} = arith.constant {input} : {ty}\n");
        operands.push(format!("%{index}"));
    }
    body += &format!("%r = math.{name} {} : {ty}", operands.join(", "));
    let left = simplified(None, &body, ty);
    let constant = left.strip_prefix("arith.constant ").filter(|_| !left.contains(';'))?;
    constant.split(" : ").next().map(str::to_owned)
}

#[track_caller]
fn check(cases: &[(&str, &[&str], &str, Option<&str>)]) {
    for &(name, inputs, ty, expected) in cases {
        assert_eq!(fold_to(name, inputs, ty).as_deref(), expected, "{name} {inputs:?} {ty}");
    }
}

#[test]
fn integer_functions_fold_at_any_width() {
    check(&[
        ("absi", &["-128"], "i8", Some("-128")),
        ("absi", &["dense<[-3, 4]>"], "vector<2xi8>", Some("dense<[3, 4]>")),
        ("ctlz", &["0"], "i100", Some("100")),
        ("ctlz", &["-1"], "i8", Some("0")),
        ("ctlz", &["4"], "i8", Some("5")),
        ("cttz", &["-128"], "i8", Some("7")),
        ("cttz", &["0"], "index", Some("64")),
        ("ctpop", &["-2"], "i200", Some("199")),
        ("ipowi", &["3", "5"], "i8", Some("-13")),
        ("ipowi", &["-1", "-3"], "i8", Some("-1")),
        ("ipowi", &["2", "-1"], "i8", Some("0")),
        ("ipowi", &["0", "-1"], "i8", None),
        ("ipowi", &["3", "99999999999"], "i16000000", None),
    ]);
}

#[test]
fn exact_float_functions_fold() {
    check(&[
        ("absf", &["0xFFC00001"], "f32", Some("0x7FC00001")),
        ("copysign", &["2.0", "-0.0"], "f16", Some("-2.000000e+00")),
        ("ceil", &["-0.5"], "f64", Some("-0.000000e+00")),
        ("floor", &["-0.5"], "f80", Some("-1.000000e+00")),
        ("round", &["2.5"], "f32", Some("3.000000e+00")),
        ("roundeven", &["dense<2.5>"], "tensor<9xf32>", Some("dense<2.000000e+00>")),
        ("trunc", &["-2.75"], "bf16", Some("-2.000000e+00")),
        ("sqrt", &["2.0"], "f64", Some("1.4142135623730951")),
        ("sqrt", &["-1.0"], "f64", None),
        ("sqrt", &["2.0"], "f128", None),
        // With a rounded product, this would be zero.
        ("fma", &["4097.0", "4097.0", "-16785408.0"], "f32", Some("1.000000e+00")),
    ]);
}

#[test]
fn transcendental_functions_fold_only_to_the_correctly_rounded_result() {
    check(&[
        ("expm1", &["1.0"], "f32", Some("1.71828187")),
        ("log", &["0.0"], "f32", Some("0xFF800000")),
        ("log", &["-1.0"], "f32", None),
        ("atan2", &["0.0", "0.0"], "f32", Some("0.000000e+00")),
        ("exp", &["1.0"], "f64", None),
        ("exp", &["0.0"], "f64", Some("1.000000e+00")),
        ("exp2", &["-2.0"], "f64", Some("2.500000e-01")),
        ("log2", &["1024.0"], "f64", Some("1.000000e+01")),
        ("powf", &["-3.0", "3.0"], "f64", Some("-2.700000e+01")),
        ("powf", &["3.0", "-1.0"], "f64", None),
        ("exp", &["8.0"], "f8E4M3FN", None),
    ]);
}
