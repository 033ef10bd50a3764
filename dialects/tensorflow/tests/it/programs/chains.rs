//! Each of TensorFlow's passes takes what any other leaves: it succeeds with IR that verifies, or
//! refuses with an error that has a position.

use regionir::prelude::*;
use regionir::transforms::pass::{PassManager, Pipeline};

fn pipelines() -> Vec<Pipeline> {
    let all = regionir_tensorflow::passes();
    let pipeline = |name: &str, anchor| {
        let is_nested = anchor == Some("func.func");
        let passes = if is_nested { format!("func.func({name})") } else { name.to_owned() };
        Pipeline::parse(&format!("builtin.module({passes})"), &all).unwrap()
    };
    all.iter().map(|pass| pipeline(pass.name(), pass.anchor())).collect()
}

/// What `pipeline` makes of `text`, unless it refuses.
fn run(ctx: &Context, pipeline: &Pipeline, text: &str) -> Option<String> {
    let mut ir = Ir::new(ctx);
    let module = ir.parse(text).unwrap();
    // The manager would report broken IR as an error, which looks like a refusal.
    if let Err(error) = PassManager::new().without_verification().run(&mut ir, module, pipeline) {
        assert!(error.position().is_some(), "{pipeline} refuses with {error}:\n{text}");
        return None;
    }
    module.verify(&ir).unwrap_or_else(|error| panic!("{pipeline} leaves {error}:\n{text}"));
    Some(module.display(&ir).to_string())
}

#[test]
fn every_pass_takes_the_output_of_every_suite() {
    let pipelines = pipelines();
    let mut accepted = 0;
    for (seed, (_, suite)) in (0..).zip(super::all()) {
        let generator = suite.generator();
        let program = generator.generate_seeded(seed).to_string();
        let ctx = generator.context();
        let output = run(ctx, &suite.pipeline(), &program).unwrap_or(program);
        accepted += pipelines.iter().filter_map(|next| run(ctx, next, &output)).count();
    }
    assert!(accepted * 2 > super::all().len() * pipelines.len(), "most runs were refused");
}
