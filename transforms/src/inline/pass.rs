//! The pass `inline`, and the pipelines that it runs on functions.

use std::sync::Arc;

use regionir_ir::{Diagnostic, Ir, Op, Result};

use super::policy::{InlineOptions, canonicalize_definitions, inline_calls, outermost_definitions};
use crate::canonicalize;
use crate::pass_manager::{Counter, CreatePass, Pass, PassContext, PassOption, Pipeline};

const INLINED: Counter = Counter::new("num-inlined", "Calls that were inlined");

/// The default of `default-pipeline`.
const CANONICALIZE: &str = "canonicalize";

/// The pass `inline`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct InlinePass {
    /// The bounds of the pass.
    pub options: InlineOptions,
    default_pipeline_text: String,
    op_pipelines_text: String,
    /// Without one, a function is canonicalized.
    default_pipeline: Option<Arc<Pipeline>>,
    op_pipelines: Arc<[Pipeline]>,
}

impl Default for InlinePass {
    fn default() -> Self {
        Self {
            options: InlineOptions::default(),
            default_pipeline_text: CANONICALIZE.to_owned(),
            op_pipelines_text: String::new(),
            default_pipeline: None,
            op_pipelines: Arc::default(),
        }
    }
}

/// The pass `inline`, with its default options.
#[doc(alias = "createInlinerPass")]
pub fn pass() -> InlinePass {
    InlinePass::default()
}

impl InlinePass {
    fn simplify(&self, ir: &mut Ir, function: Op, cx: &mut PassContext) -> Result<()> {
        let name = function.name(ir);
        let own = self.op_pipelines.iter().find(|pipeline| pipeline.anchor() == Some(name));
        match own.or(self.default_pipeline.as_deref()) {
            Some(pipeline) => pipeline.run_within_pass(ir, function, cx)?,
            None => {
                canonicalize::run(ir, function);
            }
        }
        Ok(())
    }
}

impl Pass for InlinePass {
    fn name(&self) -> &'static str {
        "inline"
    }

    fn summary(&self) -> &'static str {
        "Inline calls, and canonicalize every function"
    }

    fn options(&mut self) -> Vec<PassOption<'_>> {
        let InlineOptions { max_iterations, small_size, base_budget, growth, threshold } =
            &mut self.options;
        vec![
            PassOption::new(
                "default-pipeline",
                "The passes that simplify a function",
                &mut self.default_pipeline_text,
            ),
            PassOption::new(
                "op-pipelines",
                "Pipelines for certain kinds of function, as in 'func.func(cse)'",
                &mut self.op_pipelines_text,
            ),
            PassOption::new(
                "inlining-threshold",
                "The most ops of a callee, in percent of those of its caller",
                threshold,
            ),
            PassOption::new(
                "max-iterations",
                "How often a function is searched for calls",
                max_iterations,
            ),
            PassOption::new(
                "small-size",
                "The most ops of a callee that needs no budget",
                small_size,
            ),
            PassOption::new(
                "base-budget",
                "The ops that may be inlined into any input",
                base_budget,
            ),
            PassOption::new(
                "growth",
                "The further ops that may be, for each op of the input",
                growth,
            ),
        ]
    }

    fn parse_pipelines(&mut self, create: CreatePass<'_>) -> Result<()> {
        let name_option = |option: &str, error: Diagnostic| {
            error.with_note(Diagnostic::new(format_args!(
                "this is in the option '{option}' of 'inline'"
            )))
        };
        if self.default_pipeline_text != CANONICALIZE {
            let pipeline =
                Pipeline::parse_with(&format!("any({})", self.default_pipeline_text), create)
                    .map_err(|error| name_option("default-pipeline", error))?;
            self.default_pipeline = Some(Arc::new(pipeline));
        }
        self.op_pipelines = Pipeline::parse_list(&self.op_pipelines_text, create)
            .map_err(|error| name_option("op-pipelines", error))?
            .into();
        Ok(())
    }

    fn run(&self, ir: &mut Ir, op: Op, cx: &mut PassContext) -> Result<()> {
        for anchor in self.op_pipelines.iter().filter_map(Pipeline::anchor) {
            // With a mistyped anchor, a pipeline would silently run on nothing.
            ir.op_name(anchor).verify(ir)?;
        }
        if self.default_pipeline.is_none() && self.op_pipelines.is_empty() {
            canonicalize_definitions(ir, op);
        } else {
            for function in outermost_definitions(ir, op) {
                if ir.contains(function) {
                    self.simplify(ir, function, cx)?;
                }
            }
        }
        let count = inline_calls(ir, op, self.options, &mut |ir, function| {
            self.simplify(ir, function, cx)
        })?;
        cx.count(INLINED, count);
        Ok(())
    }
}
