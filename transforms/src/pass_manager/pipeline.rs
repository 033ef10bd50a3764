//! Lists of passes. The *anchor* of a pipeline or a pass is the name of the op that it runs on.

use std::fmt;

use regionir_ir::{Context, Ir, Op, Result};

use super::option_text::options_text;
use super::pass::Pass;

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
    /// Whether all those passes are [local](Pass::is_local).
    pub(super) is_local: bool,
}

pub(super) enum Step {
    Pass { pass: Box<dyn Pass>, options_text: String },
    Nested(Pipeline),
}

impl Pipeline {
    /// How a pipeline's text spells the lack of an anchor.
    pub(super) const ANY: &str = "any";

    /// An empty pipeline for ops named `anchor`, such as `builtin.module`.
    pub fn on(anchor: impl Into<String>) -> Self {
        Self { anchor: Some(anchor.into()), ..Self::on_any() }
    }

    /// An empty pipeline for any op that its passes can all run on. When nested, it runs on each
    /// such op that is isolated from above.
    pub fn on_any() -> Self {
        Self { anchor: None, steps: Vec::new(), pass_count: 0, is_local: true }
    }

    /// Adds `pass`. If its anchor differs from the pipeline's, it is put in a nested pipeline.
    #[doc(alias = "addPass", alias = "addNestedPass")]
    pub fn then(self, pass: impl Pass) -> Self {
        self.then_boxed(Box::new(pass))
    }

    /// Like [`then`](Self::then), for a pass that [`Passes::create`](super::Passes::create) made.
    pub fn then_boxed(mut self, mut pass: Box<dyn Pass>) -> Self {
        if let (Some(own_anchor), Some(pass_anchor)) = (&self.anchor, pass.anchor())
            && own_anchor != pass_anchor
        {
            return self.nest(Self::on(pass_anchor).then_boxed(pass));
        }
        let options_text = options_text(&mut *pass);
        self.is_local &= pass.is_local();
        self.steps.push(Step::Pass { pass, options_text });
        self.pass_count += 1;
        self
    }

    /// Adds a step that runs `inner` on each op that matches its anchor and is directly within this
    /// pipeline's op. Those ops must be isolated from above.
    pub fn nest(mut self, inner: Pipeline) -> Self {
        self.pass_count += inner.pass_count;
        self.is_local &= inner.is_local;
        self.steps.push(Step::Nested(inner));
        self
    }

    /// The name of the op that it runs on, or `None` for any op.
    pub fn anchor(&self) -> Option<&str> {
        self.anchor.as_deref()
    }

    /// The text, with all options, of the pass at a [`PassRun::position`](super::PassRun::position).
    pub fn pass_text(&self, mut position: usize) -> Option<String> {
        let mut steps = self.steps.iter();
        loop {
            match steps.next()? {
                step @ Step::Pass { .. } if position == 0 => return Some(step.to_string()),
                Step::Pass { .. } => position -= 1,
                Step::Nested(inner) if position < inner.pass_count => steps = inner.steps.iter(),
                Step::Nested(inner) => position -= inner.pass_count,
            }
        }
    }

    /// Checks that each nested anchor is a valid op name. With a mistyped one, a pipeline would
    /// silently run on nothing.
    pub(super) fn verify_anchors(&self, ctx: &Context) -> Result<()> {
        let mut pending = vec![self];
        while let Some(pipeline) = pending.pop() {
            for step in &pipeline.steps {
                if let Step::Nested(inner) = step {
                    if let Some(anchor) = &inner.anchor {
                        ctx.op_name(anchor).verify(ctx)?;
                    }
                    pending.push(inner);
                }
            }
        }
        Ok(())
    }

    /// The first anchor, of the pipeline or of one of its own passes, that `op` does not match.
    pub(super) fn unmet_anchor(&self, ir: &Ir, op: Op) -> Option<&str> {
        let pass_anchors = self.steps.iter().filter_map(|step| match step {
            Step::Pass { pass, .. } => pass.anchor(),
            Step::Nested(_) => None,
        });
        let mut anchors = self.anchor.as_deref().into_iter().chain(pass_anchors);
        anchors.find(|&anchor| anchor != op.name(ir))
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
            if index > 0 {
                f.write_str(",")?;
            }
            step.fmt(f)?;
        }
        f.write_str(")")
    }
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Pass { pass, options_text } if options_text.is_empty() => {
                f.write_str(pass.name())
            }
            Self::Pass { pass, options_text } => write!(f, "{}{{{options_text}}}", pass.name()),
            Self::Nested(inner) => inner.fmt(f),
        }
    }
}

impl fmt::Debug for Pipeline {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
