//! Resource aliasing and effect order.

use regionir::prelude::*;
use regionir_tensorflow::analysis::{Aliases, SideEffects};

use crate::support::parse;

/// A module of `others` and a function that runs `body`. In both, `ID: read %h`, `ID: write %h`,
/// `ID: unknown` and `ID: send` are short for ops with the attribute `id`.
fn program(others: &str, body: &str) -> (Ir, ModuleOp) {
    let expand = |line: &str| match line.split_whitespace().collect::<Vec<_>>()[..] {
        [id, verb, ref rest @ ..] if id.len() == 2 && id.ends_with(':') => {
            let (name, ty) = match verb {
                "read" => ("ReadVariableOp", "(!R) -> !T"),
                "write" => ("AssignVariableOp", "(!R, !T) -> ()"),
                "send" => ("XlaSendToHost", "(!T) -> ()"),
                _ => ("Unknown", "(!T) -> ()"),
            };
            let operands = rest.iter().copied().chain((verb != "read").then_some("%x"));
            let operands = Vec::from_iter(operands).join(", ");
            let id = &id[..1];
            format!(r#""tf.{name}"({operands}) {{id = "{id}"}} : {ty}"#)
        }
        _ => line.to_owned(),
    };
    let text = format!(
        "!R = tensor<!tf_type.resource>
         {others}
         func.func @main(%x: !T, %p: tensor<i1>, %g: !R, %h: !R) {{
           {body}
           return
         }}"
    );
    parse(&Vec::from_iter(text.lines().map(expand)).join("\n")).unwrap()
}

fn id(ir: &Ir, op: Op) -> Option<&str> {
    op.attr(ir, "id")?.as_str(ir)
}

/// Checks the predecessors of each op with an id, written as `c<ab`.
#[track_caller]
fn check_order(others: &str, body: &str, expected: &str) {
    let (ir, module) = program(others, body);
    let effects = SideEffects::new(&ir, module);
    let edges = module.walk(&ir).filter_map(|op| {
        let name = id(&ir, op)?;
        let order = effects.order(&ir, op.parent_block(&ir)?);
        let earlier: String =
            order.predecessors(op).iter().map(|&other| id(&ir, other).unwrap_or("?")).collect();
        (!earlier.is_empty()).then(|| format!("{name}<{earlier}"))
    });
    assert_eq!(Vec::from_iter(edges).join(" "), expected);
}

/// Checks which of `%g` and `%h` each operand of `tf.Ask` may name, or `?` for any resource.
#[track_caller]
fn check_aliases(others: &str, body: &str, expected: &[&str]) {
    let (ir, module) = program(others, body);
    let aliases = Aliases::new(&ir, module);
    let ask = module.walk(&ir).find(|op| op.name(&ir) == "tf.Ask").unwrap();
    let arguments = module.body(&ir).last_op(&ir).unwrap().region_at(&ir, 0).arguments(&ir);
    let names = |handle| -> String {
        if aliases.resources(handle).is_none() {
            return "?".into();
        }
        let named = arguments.slice(2..).zip(['g', 'h']);
        named
            .filter(|&(argument, _)| aliases.may_alias(argument, handle))
            .map(|(_, name)| name)
            .collect()
    };
    assert_eq!(Vec::from_iter(ask.operands(&ir).map(names)), expected);
}

const SWAP: &str = "
    func.func @swap(%a: !R, %b: !R) -> (!R, !R) { return %b, %a : !R, !R }
    func.func @second(%a: !R, %b: !R) -> (!R, !R) { return %b, %b : !R, !R }
    func.func private @test(!R, !R) -> tensor<i1>";

#[test]
fn handles_are_followed_through_copies_regions_and_calls() {
    check_aliases(
        SWAP,
        r#"%a = "tf.Cast"(%h) : (!R) -> !R
           %b:2 = func.call @swap(%g, %a) : (!R, !R) -> (!R, !R)
           %c:2 = "tf.If"(%p, %g, %h) {then_branch = @swap, else_branch = @second, is_stateless = true}
               : (tensor<i1>, !R, !R) -> (!R, !R)
           %d = "tf_device.cluster"() ({ tf_device.return %b#1 : !R }) : () -> !R
           %e = "tf.TPUReplicatedInput"(%g, %h) : (!R, !R) -> !R
           %f = "tf.Mystery"(%g) : (!R) -> !R
           %i = "tf.IfRegion"(%p) ({ "tf.Yield"(%g) : (!R) -> () }, { "tf.Yield"(%f) : (!R) -> () })
               {is_stateless = true} : (tensor<i1>) -> !R
           %j = "tf.MlirLocalVarOp"() : () -> !R
           "tf.Ask"(%b#0, %c#0, %c#1, %d, %e, %f, %i, %j) : (!R, !R, !R, !R, !R, !R, !R, !R) -> ()"#,
        &["h", "h", "gh", "g", "gh", "?", "?", ""],
    );
}

#[test]
fn a_loop_may_give_a_handle_back_after_no_iteration() {
    check_aliases(
        SWAP,
        r#"%a:2 = "tf.While"(%g, %h) {cond = @test, body = @second, is_stateless = true} : (!R, !R) -> (!R, !R)
           "tf.Ask"(%a#0, %a#1) : (!R, !R) -> ()"#,
        &["gh", "h"],
    );
}

#[test]
fn arguments_with_one_number_alias() {
    check_order(
        "func.func @f(%x: !T, %a: !R {tf._resource_arg_unique_id = 1}, %b: !R {tf._resource_arg_unique_id = 2},
                      %c: !R {tf._resource_arg_unique_id = 1}) {
           a: write %a
           b: write %b
           c: write %c
           return
         }",
        "",
        "c<a",
    );
}

#[test]
fn variables_are_told_apart_by_name_unless_anonymous() {
    let anonymous = "cd2c89b7-88b7-44c8-ad83-06c2a9158347";
    let names = [("a", "v"), ("b", "w"), ("c", "v"), ("d", anonymous), ("e", anonymous)];
    let lines = names.map(|(id, name)| {
        format!("%{id} = \"tf.VarHandleOp\"() {{shared_name = \"{name}\"}} : () -> !R\n{id}: write %{id}")
    });
    check_order("", &lines.join("\n"), "c<a");
}

#[test]
fn reads_are_concurrent_and_an_unknown_op_orders_everything() {
    check_order(
        "",
        "a: write %g\n b: read %g\n c: read %g\n d: write %h\n e: write %g\n f: unknown\n g: read %h",
        "b<a c<a e<bc f<de g<f",
    );
}

#[test]
fn an_unknown_handle_conflicts_with_every_known_one() {
    check_order(
        "",
        "%u = \"tf.A\"() : () -> !R\n a: write %g\n b: write %h\n c: read %u\n d: write %g\n e: write %u",
        "c<ab d<ac e<bd",
    );
}

#[test]
fn an_op_does_not_follow_itself() {
    check_order(
        "",
        r#"%u = "tf.A"() : () -> !R
           "tf_device.cluster"() ({
             y: read %u
             z: write %g
             tf_device.return
           }) {id = "a"} : () -> ()
           b: write %h"#,
        "z<y b<a",
    );
}

#[test]
fn global_state_is_split_into_instances() {
    check_order(
        "",
        r#""tf.RandomUniform"(%x) {id = "a"} : (!T) -> !T
           "tf.RandomUniform"(%x) {id = "b"} : (!T) -> !T
           "tf.RandomShuffle"(%x) {id = "c"} : (!T) -> !T
           "tf.RandomShuffle"(%x) {id = "d"} : (!T) -> !T
           "tf.EnqueueTPUEmbeddingBatch"(%x) {id = "e", device_ordinal = 1} : (!T) -> ()
           "tf.EnqueueTPUEmbeddingBatch"(%x) {id = "f"} : (!T) -> ()
           "tf.EnqueueTPUEmbeddingBatch"(%x) {id = "g", device_ordinal = -1} : (!T) -> ()
           "tf.CollectiveGatherV2"(%x, %x, %x, %x) {id = "h"} : (!T, !T, !T, !T) -> !T
           "tf.CollectiveGatherV2"(%x, %x, %x, %x, %g) {id = "i"} : (!T, !T, !T, !T, !R) -> !T
           "tf.CollectiveGatherV2"(%x, %x, %x, %x) {id = "j"} : (!T, !T, !T, !T) -> !T
           "tf.CheckNumerics"(%x) {id = "k"} : (!T) -> !T
           "tf.CheckNumerics"(%x) {id = "l"} : (!T) -> !T"#,
        "d<c g<f j<h",
    );
}

#[test]
fn a_claim_to_be_stateless_hides_nothing() {
    check_order(
        r#"func.func @writes(%a: !R) {
             %x = "tf.Const"() {value = dense<1> : !T} : () -> !T
             z: write %a
             return
           }
           func.func @idles(%a: !R) { return }"#,
        r#"a: read %g
           "tf.PartitionedCall"(%g) {id = "b", f = @idles} : (!R) -> ()
           "tf.LegacyCall"(%g) {id = "c", f = @writes} : (!R) -> ()
           "tf.If"(%p, %g) {id = "d", then_branch = @idles, else_branch = @writes, is_stateless = true} : (tensor<i1>, !R) -> ()
           "tf.If"(%p, %g) {id = "e", then_branch = @idles, else_branch = @idles, is_stateless = true} : (tensor<i1>, !R) -> ()
           "tf.CaseRegion"(%x) ({
             y: read %g
             "tf.Yield"() : () -> ()
           }) {id = "f", is_stateless = true} : (!T) -> ()"#,
        "c<a d<c f<d",
    );
}

#[test]
fn reads_of_references_and_loops_stay_between_unknown_ops() {
    check_order(
        "",
        r#"%v = "tf.VariableV2"() {id = "a"} : () -> tensor<!tf_type.int32ref>
           "tf.Neg"(%v) {id = "b"} : (tensor<!tf_type.int32ref>) -> !T
           "tf.WhileRegion"() ({ "tf.Yield"(%p) : (tensor<i1>) -> () }, { "tf.Yield"() : () -> () }) {id = "c", is_stateless = true} : () -> ()
           d: unknown"#,
        "b<a c<a d<bc",
    );
}

#[test]
fn arguments_alias_if_a_caller_passes_one_handle_twice() {
    let callee = r#"func.func @both(%x: !T, %a: !R, %b: !R) {
          a: write %a
          b: read %b
          return
        }"#;
    check_order(callee, "func.call @both(%x, %g, %h) : (!T, !R, !R) -> ()", "");
    check_order(callee, "func.call @both(%x, %g, %g) : (!T, !R, !R) -> ()", "b<a");
}

#[test]
fn handles_are_apart_only_if_their_devices_must_differ() {
    for (device, expected) in [("/device:CPU:1", ""), ("/job:a/cpu:0", "b<a"), ("", "b<a")] {
        let body = format!(
            r#"%a = "tf.VarHandleOp"() {{shared_name = "v", device = "/device:CPU:0"}} : () -> !R
               %b = "tf.VarHandleOp"() {{shared_name = "v", device = "{device}"}} : () -> !R
               a: write %a
               b: read %b"#
        );
        check_order("", &body, expected);
    }
}

#[test]
fn an_iterator_runs_the_functions_of_data_sets() {
    let body = r#""tf.MapDataset"() {id = "z", f = @map} : () -> tensor<!tf_type.variant>
        "tf.IteratorGetNext"(%h) {id = "a"} : (!R) -> !T
        b: read %g"#;
    check_order("func.func @map() { return }", body, "");
    check_order("func.func private @map()", body, "a<z b<a");
}

#[test]
fn a_call_does_what_its_callee_does() {
    check_order(
        r#"func.func @checks(%p: tensor<i1>, %a: !R) { "tf.Assert"(%p) : (tensor<i1>) -> ()  return }
           func.func @reads(%a: !R) {
             z: read %a
             return
           }
           func.func private @external(!R)"#,
        r#"a: write %g
           func.call @checks(%p, %g) {id = "b"} : (tensor<i1>, !R) -> ()
           func.call @reads(%g) {id = "c"} : (!R) -> ()
           d: read %h
           func.call @external(%h) {id = "e"} : (!R) -> ()"#,
        "b<a c<b d<b e<cd",
    );
}

#[test]
fn recursive_functions_share_their_effects() {
    check_order(
        r#"func.func @ping(%x: !T, %a: !R) { func.call @pong(%x, %a) : (!T, !R) -> ()  return }
           func.func @pong(%x: !T, %a: !R) {
             y: write %a
             func.call @ping(%x, %a) {id = "z"} : (!T, !R) -> ()
             "tf.RandomShuffle"(%x) {id = "w"} : (!T) -> !T
             return
           }"#,
        r#""tf.RandomShuffle"(%x) {id = "a"} : (!T) -> !T
           func.call @ping(%x, %g) {id = "b"} : (!T, !R) -> ()
           c: read %h"#,
        "z<y w<z b<a",
    );
}

#[test]
fn a_variable_that_a_callee_names_itself_counts() {
    check_order(
        r#"func.func @f(%x: !T, %a: !R) {
             %v = "tf.VarHandleOp"() {shared_name = "v"} : () -> !R
             z: write %v
             return
           }"#,
        r#"%v = "tf.VarHandleOp"() {shared_name = "v"} : () -> !R
           func.call @f(%x, %g) {id = "a"} : (!T, !R) -> ()
           b: read %v
           c: read %h"#,
        "b<a",
    );
}

#[test]
fn the_condition_of_a_loop_counts() {
    check_order(
        r#"func.func @cond(%x: !T, %a: !R) -> tensor<i1> {
             %p = "tf.Unknown"() : () -> tensor<i1>
             return %p : tensor<i1>
           }
           func.func @body(%x: !T, %a: !R) -> (!T, !R) { return %x, %a : !T, !R }"#,
        r#"a: write %h
           "tf.While"(%x, %g) {id = "b", cond = @cond, body = @body, is_stateless = false} : (!T, !R) -> (!T, !R)"#,
        "b<a",
    );
}

#[test]
fn the_argument_of_a_region_aliases_its_operand() {
    check_order(
        "",
        r#""tf.WhileRegion"(%g) ({
           ^bb0(%a: !R):
             "tf.Yield"(%p) : (tensor<i1>) -> ()
           }, {
           ^bb0(%a: !R):
             y: write %a
             z: read %g
             "tf.Yield"(%a) : (!R) -> ()
           }) {id = "a", is_stateless = false} : (!R) -> !R
           b: read %g
           c: read %h
           tf_device.replicate([%g, %g] as %r: !R, %h as %s: !R) {n = 2 : i32} {
             u: write %r
             v: write %s
             w: read %g
           }"#,
        "z<y b<a w<u",
    );
}

#[test]
fn sends_keep_their_order_but_ignore_unknown_ops() {
    check_order(
        "",
        r#"a: send
           b: unknown
           c: send
           "tf_device.launch"() ({
             y: unknown
             z: send
             tf_device.return
           }) {id = "d", device = "cpu"} : () -> ()
           e: send"#,
        "c<a d<bc e<d",
    );
}

#[test]
fn a_long_chain_of_calls_needs_no_deep_stack() {
    let link = |k: usize| {
        format!(
            r#"func.func @f{k}(%x: !T, %a: !R) -> !R {{
                 "tf.RandomUniform"(%x) : (!T) -> !T
                 %b = func.call @f{}(%x, %a) : (!T, !R) -> !R
                 return %b : !R
               }}"#,
            k + 1
        )
    };
    let chain: String = (0..3000).map(link).collect();
    check_order(
        &(chain + "func.func @f3000(%x: !T, %a: !R) -> !R { return %a : !R }"),
        "%a = func.call @f0(%x, %g) {id = \"a\"} : (!T, !R) -> !R\n b: read %a\n c: read %h\n d: write %g",
        "b<a c<a d<b",
    );
}

#[test]
fn a_callee_whose_blocks_form_a_loop_stays_in_order_with_unknown_ops() {
    let callee = "func.func private @spin() { cf.br ^again  ^again: cf.br ^again }";
    let body = r#"a: unknown
        "tf.LegacyCall"() {f = @spin, id = "b"} : () -> ()
        c: unknown"#;
    check_order(callee, body, "b<a c<b");
}
