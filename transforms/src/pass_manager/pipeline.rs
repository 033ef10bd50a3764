//! Lists of passes.

use std::fmt;

use regionir_ir::{Context, Diagnostic, Ir, Op, Result};

use super::{Pass, PassManager, Passes, syntax};

/// Passes to run on an op in order, and pipelines to run on the ops directly within it.
///
/// It displays in the syntax that [`parse`](Self::parse) reads, with every option.
///
/// ```
/// use regionir::dialects;
/// use regionir::prelude::*;
/// use regionir::transforms::{cse, symbol_dce};
///
/// let pipeline = Pipeline::on("builtin.module")
///     .nest(Pipeline::on("func.func").then(cse::pass()))
///     .then(symbol_dce::pass());
/// assert_eq!(pipeline.to_string(), "builtin.module(func.func(cse),symbol-dce)");
///
/// let mut ir = Ir::new(&Context::new(dialects::standard()));
/// let module = ir.parse("func.func private @unused() { return }")?;
/// pipeline.run(&mut ir, module)?;
/// assert_eq!(module.body(&ir).first_op(&ir), None);
/// # Ok::<(), Diagnostic>(())
/// ```
#[doc(alias = "OpPassManager")]
#[must_use]
pub struct Pipeline {
    pub(super) anchor: Option<String>,
    pub(super) steps: Vec<Step>,
    /// How many passes it has, with the nested ones.
    pub(super) pass_count: usize,
}

pub(super) enum Step {
    /// A pass, and the text of its options.
    Pass(Box<dyn Pass>, String),
    Nested(Pipeline),
}

impl Pipeline {
    pub(super) const ANY: &str = "any";

    /// An empty pipeline for ops named `anchor`, such as `builtin.module`.
    pub fn on(anchor: impl Into<String>) -> Self {
        Self { anchor: Some(anchor.into()), ..Self::on_any() }
    }

    /// An empty pipeline for any op that its passes can all run on. When nested, it runs on each
    /// such op that is isolated from above.
    pub fn on_any() -> Self {
        Self { anchor: None, steps: Vec::new(), pass_count: 0 }
    }

    /// Reads MLIR's syntax, such as `builtin.module(func.func(cse),canonicalize{top-down=false})`.
    #[doc(alias = "parsePassPipeline")]
    pub fn parse(text: &str, passes: &Passes) -> Result<Self> {
        syntax::parse(text, passes)
    }

    /// Adds `pass`. If its anchor is another op than the pipeline's, it nests itself.
    #[doc(alias = "addPass", alias = "addNestedPass")]
    pub fn then(self, pass: impl Pass) -> Self {
        self.then_boxed(Box::new(pass))
    }

    /// Like [`then`](Self::then), for a pass that [`Passes::create`] made.
    pub fn then_boxed(mut self, mut pass: Box<dyn Pass>) -> Self {
        if let (Some(ours), Some(wanted)) = (&self.anchor, pass.anchor())
            && ours != wanted
        {
            return self.nest(Self::on(wanted).then_boxed(pass));
        }
        let options = syntax::options_text(&mut *pass);
        self.steps.push(Step::Pass(pass, options));
        self.pass_count += 1;
        self
    }

    /// Adds a step that runs `inner` on each op that it is for, directly within this one's op.
    /// Those ops must be isolated from above.
    pub fn nest(mut self, inner: Pipeline) -> Self {
        self.pass_count += inner.pass_count;
        self.steps.push(Step::Nested(inner));
        self
    }

    /// Runs it with a default [`PassManager`], and returns the warnings.
    pub fn run(&self, ir: &mut Ir, op: impl Into<Op>) -> Result<Vec<Diagnostic>> {
        let mut manager = PassManager::new();
        manager.run(ir, op, self)?;
        Ok(manager.take_warnings())
    }

    /// A nested pipeline with a mistyped anchor would run on nothing, and say nothing.
    pub(super) fn verify_anchors(&self, ctx: &Context) -> Result<()> {
        let mut pending = vec![self];
        while let Some(pipeline) = pending.pop() {
            for step in &pipeline.steps {
                if let Step::Nested(inner) = step {
                    inner.anchor.iter().try_for_each(|name| ctx.op_name(name).verify(ctx))?;
                    pending.push(inner);
                }
            }
        }
        Ok(())
    }

    /// The name that `op` would need for this to run on it, unless it has it.
    pub(super) fn unmet_anchor(&self, ir: &Ir, op: Op) -> Option<&str> {
        let is_unmet = |anchor: &&str| *anchor != op.name(ir);
        self.anchor.as_deref().filter(is_unmet).or_else(|| {
            self.steps.iter().find_map(|step| match step {
                Step::Pass(pass, _) => pass.anchor().filter(is_unmet),
                Step::Nested(_) => None,
            })
        })
    }
}

/// A pipeline on `builtin.module` of one pass.
impl<P: Pass> From<P> for Pipeline {
    fn from(pass: P) -> Self {
        Self::on("builtin.module").then(pass)
    }
}

impl fmt::Display for Pipeline {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}(", self.anchor.as_deref().unwrap_or(Self::ANY))?;
        for (index, step) in self.steps.iter().enumerate() {
            f.write_str(if index == 0 { "" } else { "," })?;
            match step {
                Step::Pass(pass, options) if options.is_empty() => f.write_str(pass.name())?,
                Step::Pass(pass, options) => write!(f, "{}{{{options}}}", pass.name())?,
                Step::Nested(inner) => inner.fmt(f)?,
            }
        }
        f.write_str(")")
    }
}

impl fmt::Debug for Pipeline {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
