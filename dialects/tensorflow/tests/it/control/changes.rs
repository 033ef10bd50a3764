//! The passes on control flow and resources say whether they changed anything.

use regionir::prelude::*;
use regionir_tensorflow::passes;

use crate::programs;

/// Runs `pass` twice on programs of the suite `name`, and compares what it returns with the text.
#[track_caller]
fn check_reports(name: &str, pass: impl Fn(&mut Ir, ModuleOp) -> Result<bool>) {
    const PROGRAMS: u64 = 8;
    let (_, suite) = programs::all().into_iter().find(|(other, _)| *other == name).unwrap();
    let generator = suite.generator();
    let mut reports = Vec::new();
    for seed in 0..PROGRAMS {
        let mut ir = Ir::new(generator.context());
        let module = ir.parse(generator.generate_seeded(seed).to_string()).unwrap();
        for _ in 0..2 {
            let before = module.display(&ir).to_string();
            let Ok(has_changed) = pass(&mut ir, module) else { break };
            assert_eq!(has_changed, module.display(&ir).to_string() != before, "{before}");
            reports.push(has_changed);
        }
    }
    assert!(reports.contains(&true) && reports.contains(&false), "{reports:?}");
}

#[test]
fn conversions_report_changes() {
    let options = passes::ToRegionsOptions::default();
    check_reports("to_regions", |ir, module| {
        passes::functional_control_flow_to_regions(ir, module, options)
    });
    check_reports("to_functional", passes::region_control_flow_to_functional);
    check_reports("while_loop_outline", passes::outline_while_loops);
}

#[test]
fn pruning_passes_report_changes() {
    check_reports("unused_while_results", |ir, module| {
        Ok(passes::remove_unused_while_results(ir, module))
    });
    check_reports("unused_arguments", |ir, module| Ok(passes::remove_unused_arguments(ir, module)));
    check_reports("reduce_while", |ir, module| Ok(passes::reduce_while(ir, module)));
}

#[test]
fn hoisting_reports_changes() {
    check_reports("loop_invariants", |ir, module| Ok(passes::hoist_loop_invariant(ir, module)));
}

#[test]
fn lifting_reports_changes() {
    check_reports("lifting", passes::lift_resources);
    check_reports("main_lifting", passes::lift_resources_in_main);
}

#[test]
fn decomposing_stacks_reports_changes() {
    check_reports("stacks", passes::decompose_stacks);
}

#[test]
fn localizing_reports_changes() {
    check_reports("localizing", |ir, module| Ok(passes::localize_var_handles(ir, module)));
}
