//! What a pass is.

use std::fmt;

use regionir_ir::{Ir, Op, Result};

use super::context::PassContext;
use super::options::PassOption;

/// A transform with a name and options. For one without options, [`from_fn`] is shorter.
///
/// ```
/// # use regionir::{Ir, Op, Result};
/// use regionir::transforms::pass::{Pass, PassContext, PassOption};
///
/// #[derive(Clone, Default)]
/// struct LimitSize {
///     max_ops: usize,
/// }
///
/// impl Pass for LimitSize {
///     fn name(&self) -> &'static str {
///         "limit-size"
///     }
///
///     fn summary(&self) -> &'static str {
///         "Warns of large functions"
///     }
///
///     fn anchor(&self) -> Option<&'static str> {
///         Some("func.func")
///     }
///
///     fn options(&mut self) -> Vec<PassOption<'_>> {
///         vec![PassOption::new("max-ops", "The most ops without a warning", &mut self.max_ops)]
///     }
///
///     fn run(&self, ir: &mut Ir, op: Op, cx: &mut PassContext) -> Result<()> {
///         if op.walk(ir).count() > self.max_ops {
///             cx.warn(op.error(ir, "is large"));
///         }
///         Ok(())
///     }
/// }
/// ```
pub trait Pass: Send + Sync + 'static {
    /// Its name in a pipeline and as a flag, such as `symbol-dce`.
    #[doc(alias = "getArgument")]
    fn name(&self) -> &'static str;

    /// What it does, in one line.
    #[doc(alias = "getDescription")]
    fn summary(&self) -> &'static str;

    /// Its *anchor*: the name of the op that it runs on. With `None`, it runs on any op.
    #[doc(alias = "getOpName")]
    fn anchor(&self) -> Option<&'static str> {
        None
    }

    /// Whether the pass is *local*: it changes only the IR and its [`PassContext`], and it stores no
    /// handle of an op, region, block or value.
    ///
    /// A nested pipeline of local passes runs on the [threads](Ir::threads) of
    /// the context, with the same result as on one. A local pass may then get a copy of its op in
    /// another `Ir`, and may run twice for one op. [`Ir::edit_on_threads`] has the details.
    fn is_local(&self) -> bool {
        false
    }

    /// The fields that a pipeline's text can set.
    fn options(&mut self) -> Vec<PassOption<'_>> {
        Vec::new()
    }

    /// Reads the options that are the text of pipelines. [`Passes::create`](super::Passes::create)
    /// calls it after setting the options. Read each with [`parse_with`](super::Pipeline::parse_with),
    /// and run it with [`run_within_pass`](super::Pipeline::run_within_pass).
    fn parse_pipelines(&mut self, create: CreatePass<'_>) -> Result<()> {
        let _ = create;
        Ok(())
    }

    /// Transforms what is within `op`, and perhaps its attributes. `op` itself must stay.
    #[doc(alias = "runOnOperation")]
    fn run(&self, ir: &mut Ir, op: Op, cx: &mut PassContext) -> Result<()>;
}

/// Makes a pass from its name and the text of its options.
pub type CreatePass<'a> = &'a dyn Fn(&str, &str) -> Result<Box<dyn Pass>>;

impl fmt::Debug for dyn Pass {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Pass({})", self.name())
    }
}

/// A pass without options that calls `run`.
pub fn from_fn<F>(name: &'static str, summary: &'static str, run: F) -> FnPass<F>
where
    F: Fn(&mut Ir, Op, &mut PassContext) -> Result<()> + Send + Sync + 'static,
{
    FnPass { name, summary, anchor: None, is_local: false, run }
}

/// The pass that [`from_fn`] makes.
#[derive(Clone, Copy)]
#[must_use]
pub struct FnPass<F> {
    name: &'static str,
    summary: &'static str,
    anchor: Option<&'static str>,
    is_local: bool,
    run: F,
}

impl<F> FnPass<F> {
    /// Makes the pass run only on ops named `anchor`.
    pub fn on(self, anchor: &'static str) -> Self {
        Self { anchor: Some(anchor), ..self }
    }

    /// Declares that the pass is [local](Pass::is_local), so that it can run on several threads.
    pub fn local(self) -> Self {
        Self { is_local: true, ..self }
    }
}

impl<F> Pass for FnPass<F>
where
    F: Fn(&mut Ir, Op, &mut PassContext) -> Result<()> + Send + Sync + 'static,
{
    fn name(&self) -> &'static str {
        self.name
    }

    fn summary(&self) -> &'static str {
        self.summary
    }

    fn anchor(&self) -> Option<&'static str> {
        self.anchor
    }

    fn is_local(&self) -> bool {
        self.is_local
    }

    fn run(&self, ir: &mut Ir, op: Op, cx: &mut PassContext) -> Result<()> {
        (self.run)(ir, op, cx)
    }
}

impl<F> fmt::Debug for FnPass<F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Pass({})", self.name)
    }
}
