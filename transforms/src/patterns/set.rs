//! Lists of patterns, and offering them an op.

use std::borrow::Cow;
use std::fmt;
use std::panic::Location;

use regionir_builder::OpBuilder;
use regionir_ir::{DeclaredOp, HandleMap, Ir, Op, OpName};
use smallvec::SmallVec;

use super::Canonicalize;

type Rewrite<'a> = Box<dyn Fn(&mut OpBuilder<'_>, Op) -> bool + 'a>;

pub(super) struct Pattern<'a> {
    /// The name of the ops that it is for, unless it is for all.
    root: Option<Cow<'static, str>>,
    /// Where it was added, which is how errors name it.
    pub(super) origin: &'static Location<'static>,
    rewrite: Rewrite<'a>,
}

/// A list of patterns. An op is offered to those for it in order, until one changes the IR.
///
/// Each gets a builder that stands just before the op, and returns whether it changed anything.
///
/// ```
/// use regionir::dialects::{self, arith};
/// use regionir::prelude::*;
/// use regionir::transforms::patterns::{self, matchers};
///
/// /// `x * 2` becomes `x + x`.
/// fn double(b: &mut OpBuilder, mul: arith::MulIOp) -> bool {
///     let times_two = |x, k| (matchers::constant::<i32>(b, k)? == 2).then_some(x);
///     let Some(x) = matchers::either_order(b, mul, times_two) else { return false };
///     let sum = b.create::<arith::AddIOp>(mul.loc(b), (x, x));
///     b.replace_op(mul, sum);
///     true
/// }
///
/// let mut ir = Ir::new(&Context::new(dialects::standard()));
/// let module = ir.parse(
///     "func.func @f(%x: i32) -> i32 {
///        %two = arith.constant 2 : i32
///        %y = arith.muli %two, %x : i32
///        return %y : i32
///      }",
/// )?;
/// patterns::apply(&mut ir, module, &Patterns::new().on(double));
/// assert!(module.display(&ir).to_string().contains("arith.addi %arg0, %arg0"));
/// # Ok::<(), Diagnostic>(())
/// ```
#[doc(alias = "RewritePatternSet")]
#[derive(Default)]
#[must_use]
pub struct Patterns<'a>(Vec<Pattern<'a>>);

impl<'a> Patterns<'a> {
    /// No patterns.
    pub fn new() -> Self {
        Self::default()
    }

    /// The one pattern that asks each op to [canonicalize](Canonicalize) itself.
    #[track_caller]
    pub fn canonical() -> Self {
        Self::new().on_any(|b, op| {
            op.interface::<dyn Canonicalize>(b).is_some_and(|op| op.canonicalize(b))
        })
    }

    /// Adds a pattern for each `O`.
    #[doc(alias = "OpRewritePattern")]
    #[track_caller]
    pub fn on<O: DeclaredOp>(self, pattern: impl Fn(&mut OpBuilder<'_>, O) -> bool + 'a) -> Self {
        self.on_name(O::SCHEMA.name, move |b, op| op.cast(b).is_some_and(|op| pattern(b, op)))
    }

    /// Adds a pattern for each op named `name`, declared or not.
    #[track_caller]
    pub fn on_name(
        mut self,
        name: impl Into<Cow<'static, str>>,
        pattern: impl Fn(&mut OpBuilder<'_>, Op) -> bool + 'a,
    ) -> Self {
        self.0.push(Pattern {
            root: Some(name.into()),
            origin: Location::caller(),
            rewrite: Box::new(pattern),
        });
        self
    }

    /// Adds a pattern for every op.
    #[doc(alias = "MatchAnyOpTypeTag")]
    #[track_caller]
    pub fn on_any(mut self, pattern: impl Fn(&mut OpBuilder<'_>, Op) -> bool + 'a) -> Self {
        self.0.push(Pattern { root: None, origin: Location::caller(), rewrite: Box::new(pattern) });
        self
    }

    /// Adds the patterns of `more`, after its own.
    pub fn with(mut self, more: Patterns<'a>) -> Self {
        self.0.extend(more.0);
        self
    }
}

impl fmt::Debug for Patterns<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list()
            .entries(self.0.iter().map(|pattern| pattern.root.as_deref().unwrap_or("any")))
            .finish()
    }
}

/// A pattern that changed the IR, or said so.
pub(crate) struct Attempt<'a> {
    pub(super) pattern: &'a Pattern<'a>,
    pub(crate) has_changed: bool,
    pub(super) says_changed: bool,
}

/// Finds the patterns for an op in O(1).
pub(crate) struct Applier<'a> {
    patterns: &'a [Pattern<'a>],
    are_for_all: bool,
    /// It stays empty if every pattern is for all ops.
    by_name: HandleMap<OpName, SmallVec<[&'a Pattern<'a>; 2]>>,
}

impl<'a> Applier<'a> {
    pub(crate) fn new(patterns: &'a Patterns<'a>) -> Self {
        let are_for_all = patterns.0.iter().all(|pattern| pattern.root.is_none());
        Self { patterns: &patterns.0, are_for_all, by_name: HandleMap::new() }
    }

    pub(crate) fn rewrite(&mut self, ir: &mut Ir, op: Op) -> Option<Attempt<'a>> {
        if self.are_for_all {
            return self.patterns.iter().find_map(|pattern| pattern.offer(ir, op));
        }
        let candidates = self.by_name.get_or_insert_with(op.op_name(ir), || {
            let is_for_op =
                |pattern: &&Pattern| pattern.root.as_ref().is_none_or(|root| root == op.name(ir));
            self.patterns.iter().filter(is_for_op).collect()
        });
        candidates.iter().find_map(|pattern| pattern.offer(ir, op))
    }
}

impl<'a> Pattern<'a> {
    #[inline]
    fn offer(&'a self, ir: &mut Ir, op: Op) -> Option<Attempt<'a>> {
        let revision = ir.revision();
        let says_changed = (self.rewrite)(&mut OpBuilder::before(ir, op), op);
        let has_changed = ir.revision() != revision;
        (has_changed || says_changed).then_some(Attempt {
            pattern: self,
            has_changed,
            says_changed,
        })
    }
}
