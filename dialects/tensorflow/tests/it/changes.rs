//! Each pass returns whether it changed anything.

use regionir::prelude::*;
use regionir_tensorflow::passes;

use crate::programs;
use crate::support::parse;

type Transform = fn(&mut Ir, Op) -> Result<bool>;

/// Runs `transform` on `module`, and checks its answer against the text before and after.
#[track_caller]
fn run_checked(ir: &mut Ir, module: Op, transform: Transform) -> Result<bool> {
    let before = module.display(ir).to_string();
    let has_changed = transform(ir, module)?;
    assert_eq!(has_changed, module.display(ir).to_string() != before, "on\n{before}");
    Ok(has_changed)
}

/// Checks the answers of `transform` on programs of the suite `name`, once `prepare` has run on them,
/// and again on its own results. It must give both answers.
#[track_caller]
fn check_after(name: &str, prepare: &[Transform], transform: Transform) {
    let (_, suite) = programs::all().into_iter().find(|&(other, _)| other == name).unwrap();
    let generator = suite.generator();
    let mut answers = Vec::new();
    for seed in 0..8 {
        let mut program = generator.generate_seeded(seed);
        for step in prepare {
            step(&mut program.ir, program.module).unwrap();
        }
        for _ in 0..2 {
            let Ok(has_changed) = run_checked(&mut program.ir, program.module, transform) else {
                break;
            };
            answers.push(has_changed);
        }
    }
    assert!(answers.contains(&true) && answers.contains(&false), "{name}: {answers:?}");
}

#[track_caller]
fn check(name: &str, transform: Transform) {
    check_after(name, &[], transform);
}

#[test]
fn passes_on_clusters() {
    check("cluster_formation", passes::form_clusters);
    check("cluster_outlining", passes::outline_clusters);
    check("constant_sinking", |ir, module| Ok(passes::sink_constants(ir, module)));
    check("head_and_tail", passes::extract_head_and_tail);
    check("launch_outlining", passes::outline_launches);
    check("launch_to_device", passes::dissolve_launches);
    check("launch_to_islands", passes::dissolve_launches_into_islands);
    check("outside_compilation", passes::extract_outside_compilation);
}

#[test]
fn passes_on_control_flow() {
    check("to_regions", |ir, module| {
        passes::functional_control_flow_to_regions(ir, module, Default::default())
    });
    check("to_functional", passes::region_control_flow_to_functional);
    check("while_loop_outline", passes::outline_while_loops);
    check("unused_while_results", |ir, module| Ok(passes::remove_unused_while_results(ir, module)));
    check("unused_arguments", |ir, module| Ok(passes::remove_unused_arguments(ir, module)));
    check("reduce_while", |ir, module| Ok(passes::reduce_while(ir, module)));
    check("loop_invariants", |ir, module| Ok(passes::hoist_loop_invariant(ir, module)));
}

#[test]
fn passes_on_resources() {
    check("lifting", passes::lift_resources);
    check("main_lifting", passes::lift_resources_in_main);
    check("stacks", passes::decompose_stacks);
    check("localizing", |ir, module| Ok(passes::localize_var_handles(ir, module)));
}

#[test]
fn passes_on_islands() {
    let to_graph: Transform = passes::functional_to_executor;
    check("to_executor", to_graph);
    check("from_executor", passes::executor_to_functional);
    check_after("break_up", &[to_graph], passes::break_up_islands);
    let split = [to_graph, passes::split_into_island_per_op];
    check_after("update_controls", &split, passes::update_control_dependencies);
    check_after("inline_tpu_islands", &[passes::outline_tpu_islands], passes::inline_tpu_islands);
}

#[test]
fn splitting_changes_only_an_island_of_several_ops() {
    let negate = r#""tf.Neg"(%x) : (!T) -> !T"#;
    for (ops, is_split) in
        [(format!("%y = {negate}"), false), (format!("%y = {negate} %z = {negate}"), true)]
    {
        let text = format!("func.func @f(%x: !T) -> !T {{ {ops} return %y : !T }}");
        let (mut ir, module) = parse(&text).unwrap();
        passes::functional_to_executor(&mut ir, module).unwrap();
        assert_eq!(
            run_checked(&mut ir, *module, passes::split_into_island_per_op).unwrap(),
            is_split
        );
    }
}

#[test]
fn passes_made_of_patterns() {
    check("fused_kernels", |ir, module| Ok(passes::fuse_kernels(ir, module)));
    check("quantize", |ir, module| passes::quantize(ir, module, Default::default()));
}

#[test]
fn fusing_composites_changes_only_a_composite() {
    let fuse: Transform =
        |ir, module| passes::fuse_composites(ir, module, |warning| panic!("{warning}"));
    let fusable = "attributes {tf._implements = #tf_type.func<@kernel, {tfl_fusable_op = true}>}";
    for (attrs, is_fused) in [("", false), (fusable, true)] {
        let (mut ir, module) = parse(&format!("func.func @f() {attrs} {{ return }}")).unwrap();
        assert_eq!(run_checked(&mut ir, *module, fuse).unwrap(), is_fused);
    }
}

#[test]
fn some_passes_change_even_an_empty_module() {
    let transforms: [Transform; 2] = [passes::outline_tpu_islands, passes::insert_main];
    for transform in transforms {
        let (mut ir, module) = parse("module {}").unwrap();
        assert!(run_checked(&mut ir, *module, transform).unwrap());
    }
}

#[test]
fn main_is_inserted_only_into_a_module() {
    let (mut ir, module) = parse("func.func @f() { return }").unwrap();
    let function = module.body(&ir).first_op(&ir).unwrap();
    let error = passes::insert_main(&mut ir, function).unwrap_err();
    assert_eq!(error.message(), "'func.func' op is not a module");
}
