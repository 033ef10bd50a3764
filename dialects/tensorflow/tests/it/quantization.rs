//! Quantizing ops, and giving a saved model a main function.

use std::fmt::Write;

use expect_test::expect;

use crate::support::{check, check_error, run};

const TYPES: &str = "!F = tensor<*xf32>
!A = tensor<*x!quant.uniform<i8:f32, 0.5>>
!B = tensor<*x!quant.uniform<i8:f32, 0.25:3>>\n";

/// A chain of `steps`: `A` and `B` are round trips through those types, a word in lower case is a
/// quantizable call, and any other is a `tf` op.
fn chain(steps: &str) -> String {
    let mut body = String::new();
    let mut callees = String::new();
    let mut count = 0;
    for (at, step) in steps.split(' ').enumerate() {
        count = at + 1;
        let op = match step {
            "A" | "B" => {
                writeln!(body, r#"%q{at} = "quantization.qcast"(%v{at}) : (!F) -> !{step}"#)
                    .unwrap();
                format!(r#""quantization.dcast"(%q{at}) : (!{step})"#)
            }
            _ if step.starts_with(char::is_lowercase) => {
                writeln!(callees, "func.func private @composite_{step}(!F) -> !F").unwrap();
                let attrs =
                    format!(r#"f = @composite_{step}, _tfl_quant_trait = "fully_quantizable""#);
                format!(r#""tf.PartitionedCall"(%v{at}) {{{attrs}}} : (!F)"#)
            }
            _ => format!(r#""tf.{step}"(%v{at}) : (!F)"#),
        };
        writeln!(body, "%v{count} = {op} -> !F").unwrap();
    }
    format!("{TYPES} func.func @f(%v0: !F) -> !F {{ {body} return %v{count} : !F }} {callees}")
}

fn passes(options: &str) -> String {
    format!("func.func(quant-quantize{{{options}}})")
}

/// The names of the ops that are left of a chain.
fn quantized(options: &str, steps: &str) -> String {
    let text = run(&passes(options), &chain(steps)).unwrap();
    let names = text.lines().filter_map(|line| line.split('"').nth(1)?.split('.').nth(1));
    names.collect::<Vec<_>>().join(" ").replace("PartitionedCall", "call")
}

#[test]
fn a_quantizable_call_absorbs_the_casts_around_it() {
    check(
        &passes(""),
        &chain("A dense B"),
        expect![[r#"
        module {
          func.func @f(%arg0: tensor<*xf32>) -> tensor<*xf32> {
            %0 = "quantization.qcast"(%arg0) : (tensor<*xf32>) -> tensor<*x!quant.uniform<i8:f32, 5.000000e-01>>
            %1 = "tf.PartitionedCall"(%0) <{f = @composite_dense}> {_tfl_quant_trait = "fully_quantizable"} : (tensor<*x!quant.uniform<i8:f32, 5.000000e-01>>) -> tensor<*x!quant.uniform<i8:f32, 2.500000e-01:3>>
            %2 = "quantization.dcast"(%1) : (tensor<*x!quant.uniform<i8:f32, 2.500000e-01:3>>) -> tensor<*xf32>
            return %2 : tensor<*xf32>
          }
          func.func private @composite_dense(tensor<*xf32>) -> tensor<*xf32>
        }
    "#]],
    );
    assert_eq!(quantized("", "A dense"), "call");
    assert_eq!(quantized("", "dense B"), "call");
    assert_eq!(quantized("", "A B A Tanh B"), "Tanh");
}

#[test]
fn a_hybrid_call_keeps_its_floats() {
    assert_eq!(quantized("", "A gather"), "qcast call");
    assert_eq!(quantized("", "gather B"), "call dcast");
    assert_eq!(quantized("weight-quantization=true", "A dense"), "qcast call");
    assert_eq!(quantized("weight-quantization=true", "A Identity A"), "Identity");
    let kept = quantized("weight-quantization=true target-opset=XLA", "A Identity A");
    assert_eq!(kept, "qcast dcast Identity qcast dcast");
}

#[test]
fn ops_that_move_data_run_on_integers_as_the_target_allows() {
    let steps = "A Squeeze A Identity A";
    assert_eq!(quantized("", steps), "qcast scast Squeeze Identity scast dcast");
    assert_eq!(quantized("target-opset=XLA", steps), "Squeeze Identity");
    assert_eq!(quantized("target-opset=UNIFORM_QUANTIZED", steps), "Squeeze Identity");
    assert_eq!(
        quantized("target-opset=XLA", &format!("{steps} dense {steps}")),
        "qcast scast Squeeze Identity scast call scast Squeeze Identity scast dcast"
    );
}

#[test]
fn integers_are_not_reinterpreted_at_another_scale() {
    assert_eq!(quantized("", "A Squeeze B"), "Squeeze");
    check_error(
        &passes(""),
        &chain("A AvgPool B"),
        expect!["'tf.AvgPool' op must have the same quantized type for its operand and its result"],
    );
}

#[test]
fn a_pool_averages_in_float_even_between_integer_ops() {
    assert_eq!(
        quantized("", "A Squeeze A AvgPool A Identity A"),
        "qcast scast Squeeze Cast AvgPool Round Cast Identity scast dcast"
    );
}

#[test]
fn each_user_of_a_cast_gets_its_integers_in_time() {
    let input = r#"func.func @f(%a: !A) -> (!A, tensor<?xi32>) {
      %x = "quantization.dcast"(%a) : (!A) -> !F
      %shape = "tf.Shape"(%x) : (!F) -> tensor<?xi32>
      %y = "tf.Identity"(%x) : (!F) -> !F
      %q = "quantization.qcast"(%y) : (!F) -> !A
      return %q, %shape : !A, tensor<?xi32>
    }"#;
    check(
        &passes(""),
        &format!("{TYPES}{input}"),
        expect![[r#"
        module {
          func.func @f(%arg0: tensor<*x!quant.uniform<i8:f32, 5.000000e-01>>) -> (tensor<*x!quant.uniform<i8:f32, 5.000000e-01>>, tensor<?xi32>) {
            %0 = "quantization.scast"(%arg0) : (tensor<*x!quant.uniform<i8:f32, 5.000000e-01>>) -> tensor<*xi8>
            %1 = "quantization.scast"(%arg0) : (tensor<*x!quant.uniform<i8:f32, 5.000000e-01>>) -> tensor<*xi8>
            %2 = "tf.Shape"(%1) : (tensor<*xi8>) -> tensor<?xi32>
            %3 = "quantization.scast"(%2) : (tensor<?xi32>) -> tensor<?xi32>
            %4 = "tf.Identity"(%0) : (tensor<*xi8>) -> tensor<*xi8>
            %5 = "quantization.scast"(%4) : (tensor<*xi8>) -> tensor<*x!quant.uniform<i8:f32, 5.000000e-01>>
            return %5, %3 : tensor<*x!quant.uniform<i8:f32, 5.000000e-01>>, tensor<?xi32>
          }
        }
    "#]],
    );
}

const MAIN: &str = "quant-insert-main-function";

/// An exported function that returns its argument `count` times.
fn entry(name: &str, inputs: &str, outputs: &str, count: usize) -> String {
    let types = vec!["!T"; count].join(", ");
    let values = vec!["%x"; count].join(", ");
    format!(
        r#"func.func @{name}(%x: !T {{tf_saved_model.index_path = ["x"], tf.kept}}) -> ({types})
             attributes {{tf.entry_function = {{inputs = "{inputs}", outputs = "{outputs}"}},
                          tf_saved_model.exported_names = ["{name}"]}} {{
          return {values} : {types}
        }}"#
    )
}

#[test]
fn main_calls_each_entry_and_an_old_one_is_renamed() {
    let others = "func.func private @main_0() attributes {a = #tf_type.func<@main, {b = [@main]}>}";
    let input = entry("main", "x:0", "sum", 1) + &entry("g", ",x:0,", "top:2,top:0", 2) + others;
    check(
        MAIN,
        &input,
        expect![[r#"
        module {
          func.func private @main_1(%arg0: !T {tf.kept}) -> !T attributes {tf.entry_function = {inputs = "x:0", outputs = "sum"}} {
            return %arg0 : !T
          }
          func.func private @g(%arg0: !T {tf.kept}) -> (!T, !T) attributes {tf.entry_function = {inputs = ",x:0,", outputs = "top:2,top:0"}} {
            return %arg0, %arg0 : !T, !T
          }
          func.func private @main_0() attributes {a = #tf_type.func<@main_1, {b = [@main_1]}>}
          func.func @main(%arg0: !T {tf_saved_model.index_path = ["main_1_x:0"]}, %arg1: !T {tf_saved_model.index_path = ["g_x:0"]}) -> (!T {tf_saved_model.index_path = ["sum"]}, !T {tf_saved_model.index_path = ["top:2"]}, !T {tf_saved_model.index_path = ["top:0"]}) attributes {tf.entry_function = {inputs = "main_1_x:0,g_x:0", outputs = "sum,top:2,top:0"}, tf_saved_model.exported_names = ["main"]} {
            %0 = "tf.PartitionedCall"(%arg0) <{config = "", config_proto = "", executor_type = "", f = @main_1}> : (!T) -> !T
            %1:2 = "tf.PartitionedCall"(%arg1) <{config = "", config_proto = "", executor_type = "", f = @g}> : (!T) -> (!T, !T)
            %2 = "tf.Const"() <{value = dense<1.000000e+00> : tensor<f32>}> : () -> tensor<f32>
            %3 = "tf.Identity"(%0) : (!T) -> !T
            %4:3 = "tf.IdentityN"(%1#1, %2, %1#0) : (!T, tensor<f32>, !T) -> (!T, tensor<f32>, !T)
            return %3, %4#2, %4#0 : !T, !T, !T
          }
        }
    "#]],
    );
}

#[test]
fn an_empty_module_gets_an_empty_main() {
    check(
        MAIN,
        "module {}",
        expect![[r#"
        module {
          func.func @main() attributes {tf.entry_function = {inputs = "", outputs = ""}, tf_saved_model.exported_names = ["main"]} {
            %0 = "tf.Const"() <{value = dense<1.000000e+00> : tensor<f32>}> : () -> tensor<f32>
            return
          }
        }
    "#]],
    );
}

#[test]
fn mismatched_names_are_refused() {
    check_error(
        MAIN,
        &entry("f", "x,y", "z", 1),
        expect![
            "'func.func' op has 1 inputs, but names 2: the number of inputs and outputs in the tf.entry_function attribute mismatched"
        ],
    );
    check_error(
        MAIN,
        &entry("f", "x", "z:last", 1),
        expect!["'func.func' op has an output 'z:last' with a bad index"],
    );
    check_error(
        MAIN,
        &entry("f", "x", "z:4000000000", 1),
        expect!["'func.func' op has an output whose index 4000000000 leaves over 1024 gaps"],
    );
    check_error(
        MAIN,
        &(entry("f", "x", "z", 1) + &entry("g", "y", "z:0", 1)),
        expect!["'func.func' op has a second output named 'z:0'"],
    );
}
