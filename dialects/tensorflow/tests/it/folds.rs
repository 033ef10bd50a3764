//! The folds that run no kernel. TensorFlow's greedy driver makes them in any pass.

use crate::support::run;

/// The names of the ops that are left of `body`, which gives `%r` of the type `result`.
fn left(body: &str, result: &str) -> String {
    let input = format!(
        r#"func.func @f(%x: !V, %d: !D) -> {result} {{
          %zero = "tf.Const"() {{value = dense<0.0> : tensor<f32>}} : () -> tensor<f32>
          %minus = "tf.Const"() {{value = dense<-0.0> : tensor<f32>}} : () -> tensor<f32>
          %ones = "tf.Const"() {{value = dense<1.0> : !V}} : () -> !V
          %swap = "tf.Const"() {{value = dense<[1, 0]> : !I}} : () -> !I
          {body}
          return %r : {result}
        }}"#
    );
    let input = input.replace("!V", "tensor<2x2xf32>").replace("!D", "tensor<?x?xf32>");
    let input = input.replace("!C", "tensor<complex<f32>>");
    let output =
        run("func.func(tf-remove-unused-while-results)", &input.replace("!I", "tensor<2xi32>"));
    let names = output.as_ref().unwrap().split("\"tf.").skip(1);
    names.filter_map(|rest| rest.split('"').next()).collect::<Vec<_>>().join(" ")
}

#[test]
fn canonicalize_erases_a_call_whose_callee_it_leaves_without_effects() {
    let input = r#"
        func.func @caller(%x: !T) {
          %unused = "tf.PartitionedCall"(%x) {f = @callee} : (!T) -> !T
          return
        }
        func.func private @callee(%x: !T) -> !T {
          %never = arith.constant false
          scf.if %never { "tf.PrintV2"(%x) : (!T) -> () }
          return %x : !T
        }"#;
    assert!(!run("canonicalize", input).unwrap().contains("tf.PartitionedCall"));
}

#[test]
fn only_what_cannot_change_the_value_folds() {
    for (body, result, expected) in [
        (r#"%r = "tf.AddV2"(%minus, %d) : (tensor<f32>, !D) -> !D"#, "!D", ""),
        (r#"%r = "tf.AddV2"(%zero, %d) : (tensor<f32>, !D) -> !D"#, "!D", "Const AddV2"),
        (r#"%r = "tf.Sub"(%d, %zero) : (!D, tensor<f32>) -> !D"#, "!D", ""),
        (
            r#"%y = "tf.Reciprocal"(%x) : (!V) -> !V  %r = "tf.Reciprocal"(%y) : (!V) -> !V"#,
            "!V",
            "Reciprocal Reciprocal",
        ),
        (
            r#"%z = "tf.Const"() {value = dense<0.0> : !V} : () -> !V  %r = "tf.AddN"(%x, %z) : (!V, !V) -> !V"#,
            "!V",
            "Const AddN",
        ),
        (
            r#"%c = "tf.Make"() : () -> !C  %y = "tf.Sign"(%c) : (!C) -> !C  %r = "tf.Sign"(%y) : (!C) -> !C"#,
            "!C",
            "Make Sign Sign",
        ),
        (
            r#"%v = "tf.Make"() : () -> tensor<2x2x!tf_type.f32ref>  %r = "tf.Shape"(%v) : (tensor<2x2x!tf_type.f32ref>) -> !I"#,
            "!I",
            "Make Shape",
        ),
        (
            r#"%l = "tf.Make"() : () -> tensor<!tf_type.variant<!V>>  %r = "tf.TensorListElementShape"(%l) : (tensor<!tf_type.variant<!V>>) -> !I"#,
            "!I",
            "Make TensorListElementShape",
        ),
        (r#"%r = "tf.Sub"(%x, %minus) : (!V, tensor<f32>) -> !V"#, "!V", "Const Sub"),
        (r#"%r = "tf.Sub"(%zero, %x) : (tensor<f32>, !V) -> !V"#, "!V", "Const Sub"),
        (r#"%r = "tf.RealDiv"(%x, %ones) : (!V, !V) -> !V"#, "!V", ""),
        (r#"%r = "tf.Mul"(%d, %ones) : (!D, !V) -> !D"#, "!D", "Const Mul"),
        (r#"%r = "tf.Cast"(%x) : (!V) -> !V"#, "!V", ""),
        (r#"%r = "tf.Cast"(%x) : (!V) -> !D"#, "!D", "Cast"),
        (r#"%r = "tf.Identity"(%x) : (!V) -> !V"#, "!V", "Identity"),
        (r#"%r = "tf.AddN"(%d) : (!D) -> !D"#, "!D", ""),
        (r#"%r = "tf.Reshape"(%d, %swap) : (!D, !I) -> !D"#, "!D", "Const Reshape"),
        (r#"%y = "tf.Abs"(%x) : (!V) -> !V  %r = "tf.Abs"(%y) : (!V) -> !V"#, "!V", "Abs"),
        (r#"%y = "tf.Neg"(%x) : (!V) -> !V  %r = "tf.Neg"(%y) : (!V) -> !V"#, "!V", ""),
        (
            r#"%y = "tf.Transpose"(%x, %swap) : (!V, !I) -> !V  %r = "tf.Transpose"(%y, %swap) : (!V, !I) -> !V"#,
            "!V",
            "",
        ),
        (r#"%r = "tf.Shape"(%x) : (!V) -> !I"#, "!I", "Const"),
        (r#"%r = "tf.Shape"(%d) : (!D) -> !I"#, "!I", "Shape"),
        (r#"%r = "tf.Rank"(%d) : (!D) -> !T"#, "!T", "Const"),
        (r#"%r = "tf.Neg"(%ones) : (!V) -> !V"#, "!V", "Const Neg"),
    ] {
        assert_eq!(left(body, result), expected, "{body}");
    }
}

#[test]
fn constants_merge_whatever_their_device_and_unmodelled_ops_stay() {
    let body = r#"%copy = "tf.Const"() {value = dense<1.0> : !V, device = "d"} : () -> !V
        %unused = "tf.A"() : () -> !V
        %dead = "tf.Acos"(%x) : (!V) -> !V
        %r = "tf.MadeUp"(%ones, %copy) : (!V, !V) -> !V"#;
    assert_eq!(left(body, "!V"), "Const A MadeUp");
}
