//! Which ops may leave a loop that might not have run them.

use crate::support::run;

/// Whether the op `name` leaves a loop, in both passes that hoist. Each operand is the text of a
/// constant, or the type of an argument. In all types, `<` stands for `tensor<`.
fn is_hoisted(name: &str, operands: &[&str], attrs: &str, result: &str) -> bool {
    let mut arguments = vec![];
    let mut constants = vec![];
    let mut names = vec![];
    let mut types = vec![];
    for (index, operand) in operands.iter().enumerate() {
        let (value, ty) = operand.split_once(" : ").unwrap_or(("", operand));
        if value.is_empty() {
            arguments.push(format!(", %v{index}: tensor{ty}"));
        } else {
            constants.push(format!("%v{index} = arith.constant dense<{value}> : tensor{ty}\n"));
        }
        names.push(format!("%v{index}"));
        types.push(format!("tensor{ty}"));
    }
    let arguments = arguments.concat();
    let constants = constants.concat();
    let names = names.join(", ");
    let types = types.join(", ");
    let input = format!(
        r#"func.func @main(%p: tensor<i1> {arguments}) {{
          {constants}
          "tf.WhileRegion"() ({{ "tf.Yield"(%p) : (tensor<i1>) -> () }}, {{
            %r = "{name}"({names}) {{{attrs}}} : ({types}) -> tensor{result}
            "tf.Yield"() : () -> ()
          }}) {{is_stateless = false}} : () -> ()
          return
        }}
        func.func private @safe(%x: !T) -> !T {{ %y = "tf.Neg"(%x) : (!T) -> !T  return %y : !T }}
        func.func private @risky(%x: !T) -> !T {{
          %y = "tf.Div"(%x, %x) : (!T, !T) -> !T
          return %y : !T
        }}"#
    );
    let passes = ["func.func(tf-hoist-loop-invariant)", "loop-invariant-code-motion"];
    let [ours, general] = passes.map(|pass| {
        let output = run(pass, &input).unwrap();
        output.find(name) < output.find("tf.WhileRegion")
    });
    assert_eq!(ours, general, "{input}");
    ours
}

#[track_caller]
fn check(cases: &[(bool, &str, &[&str], &str, &str)]) {
    for &(expected, name, operands, attrs, result) in cases {
        assert_eq!(is_hoisted(name, operands, attrs, result), expected, "{name} {operands:?}");
    }
}

#[test]
fn elementwise_ops_need_shapes_that_are_sure_to_broadcast() {
    check(&[
        (true, "tf.Sqrt", &["<*xf32>"], "", "<*xf32>"),
        (true, "tf.AddV2", &["<*xf32>", "<f32>"], "", "<*xf32>"),
        (true, "tf.AddV2", &["<?x4xf32>", "<4xf32>"], "", "<?x4xf32>"),
        (true, "tfl.maximum", &["<2x1xf32>", "<4xf32>"], "", "<2x4xf32>"),
        (false, "tf.AddV2", &["<?xf32>", "<?xf32>"], "", "<?xf32>"),
        (false, "tf.AddV2", &["<?xf32>", "<4xf32>"], "", "<4xf32>"),
        (false, "tfl.maximum", &["<*xf32>", "<4xf32>"], "", "<*xf32>"),
        (true, "tf.AddN", &["<4xf32>", "<4xf32>"], "", "<4xf32>"),
        (false, "tf.AddN", &["<?xf32>", "<?xf32>"], "", "<?xf32>"),
    ]);
}

#[test]
fn a_shape_that_holds_only_in_the_loop_stays_there() {
    check(&[
        (true, "tf.Cast", &["<4xf32>"], "", "<?xi32>"),
        (false, "tf.Cast", &["<?xf32>"], "", "<4xf32>"),
        (false, "tf.Identity", &["<*xf32>"], "", "<4xf32>"),
        (false, "tf.EnsureShape", &["<?xf32>"], "shape = #tf_type.shape<4>", "<4xf32>"),
        (true, "tf.Shape", &["<?x?xf32>"], "", "<2xi32>"),
    ]);
}

#[test]
fn integers_need_a_harmless_divisor_or_exponent() {
    check(&[
        (true, "tf.Div", &["<f32>", "<f32>"], "", "<f32>"),
        (true, "tf.FloorMod", &["<2xi32>", "[3, -2] : <2xi32>"], "", "<2xi32>"),
        (false, "tf.FloorMod", &["<2xi32>", "[3, 0] : <2xi32>"], "", "<2xi32>"),
        (false, "tf.Div", &["<i32>", "-1 : <i32>"], "", "<i32>"),
        (false, "tfl.floor_div", &["<i32>", "<i32>"], "", "<i32>"),
        (true, "tf.Pow", &["<i32>", "2 : <i32>"], "", "<i32>"),
        (false, "tf.Pow", &["<i32>", "<i32>"], "", "<i32>"),
    ]);
}

#[test]
fn indices_must_be_constants_within_a_static_shape() {
    let one = "1 : <1xi32>";
    let two = "2 : <1xi32>";
    let single = "shrink_axis_mask = 1";
    check(&[
        (true, "tf.StridedSlice", &["<2xf32>", one, two, one], single, "<f32>"),
        (false, "tf.StridedSlice", &["<1xf32>", one, two, one], single, "<f32>"),
        (false, "tf.StridedSlice", &["<?xf32>", one, two, one], single, "<f32>"),
        (false, "tf.StridedSlice", &["<2xf32>", one, two, "0 : <1xi32>"], "", "<?xf32>"),
        (true, "tf.Slice", &["<3xf32>", one, two], "", "<2xf32>"),
        (false, "tf.Slice", &["<2xf32>", one, two], "", "<2xf32>"),
        (true, "tf.GatherV2", &["<3xf32>", two, "0 : <i32>"], "", "<1xf32>"),
        (false, "tf.GatherV2", &["<2xf32>", two, "0 : <i32>"], "", "<1xf32>"),
        (false, "tf.GatherV2", &["<3xf32>", "<1xi32>", "0 : <i32>"], "", "<1xf32>"),
        (false, "tfl.gather", &["<3xf32>", "<1xi32>"], "", "<1xf32>"),
    ]);
}

#[test]
fn static_shapes_must_pass_the_checks_of_the_kernel() {
    let matrix = "<2x3xf32>";
    check(&[
        (true, "tf.MatMul", &[matrix, matrix], "transpose_b = true", "<2x2xf32>"),
        (false, "tf.MatMul", &[matrix, matrix], "", "<2x3xf32>"),
        (false, "tf.MatMul", &["<2x?xf32>", "<?x2xf32>"], "", "<2x2xf32>"),
        (true, "tf.BiasAdd", &[matrix, "<3xf32>"], "", matrix),
        (false, "tf.BiasAdd", &[matrix, "<2xf32>"], "", matrix),
        (true, "tf.Reshape", &[matrix, "[3, -1] : <2xi32>"], "", "<3x2xf32>"),
        (false, "tf.Reshape", &[matrix, "[4, -1] : <2xi32>"], "", "<4x?xf32>"),
        (false, "tf.Reshape", &[matrix, "<2xi32>"], "", "<?x?xf32>"),
        (true, "tf.Transpose", &[matrix, "[1, 0] : <2xi32>"], "", "<3x2xf32>"),
        (false, "tf.Transpose", &[matrix, "[1, 1] : <2xi32>"], "", "<3x3xf32>"),
        (true, "tf.Sum", &[matrix, "-1 : <i32>"], "", "<2xf32>"),
        (false, "tf.Sum", &[matrix, "2 : <i32>"], "", "<*xf32>"),
        (true, "tf.ConcatV2", &[matrix, "<1x3xf32>", "0 : <i32>"], "", "<3x3xf32>"),
        (false, "tf.ConcatV2", &[matrix, "<1x3xf32>", "1 : <i32>"], "", "<*xf32>"),
        (true, "tf.Fill", &["2 : <1xi32>", "<f32>"], "", "<2xf32>"),
        (false, "tf.Fill", &["<1xi32>", "<f32>"], "", "<?xf32>"),
        (false, "tf.Cholesky", &["<2x2xf32>"], "", "<2x2xf32>"),
    ]);
}

#[test]
fn a_call_leaves_if_nothing_in_its_callee_can_fail() {
    check(&[
        (true, "tf.PartitionedCall", &["<i32>"], "f = @safe", "<i32>"),
        (false, "tf.PartitionedCall", &["<*xi32>"], "f = @safe", "<i32>"),
        (false, "tf.PartitionedCall", &["<i32>"], "f = @risky", "<i32>"),
    ]);
}
