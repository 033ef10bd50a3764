//! Patterns, and lists of them.

use std::any::type_name_of_val;
use std::borrow::Cow;
use std::fmt;
use std::marker::PhantomData;

use regionir_builder::OpBuilder;
use regionir_ir::{Context, DeclaredOp, Ir, Op, OpName, Result, RewriteRule, RuleKind};

use crate::interface_rules::{InterfaceRule, declared_op_names, rule_of};

/// An op that can rewrite itself into a simpler form. The `canonicalize` pass calls it.
///
/// ```
/// use regionir::dialects::{self, arith};
/// use regionir::prelude::*;
/// use regionir::transforms::canonicalize;
///
/// /// Doubles an integer.
/// #[op("toy.twice", pure, implements(Canonicalize), format = "$input attr-dict")]
/// pub struct TwiceOp { #[ty(= I32)] input: Operand, #[ty(= I32)] result: OpResult }
///
/// impl Canonicalize for TwiceOp {
///     fn canonicalize(&self, b: &mut OpBuilder<'_>) -> bool {
///         let input = self.input(b);
///         let sum = b.create::<arith::AddIOp>(self.loc(b), (input, input));
///         b.replace_op(*self, sum);
///         true
///     }
/// }
///
/// let toy = Dialect::new("toy").op::<TwiceOp>();
/// let mut ir = Ir::new(&Context::new(dialects::standard().with(toy)));
/// let module = ir.parse("func.func @f(%x: i32) -> i32 { %y = toy.twice %x  return %y : i32 }")?;
/// canonicalize::run(&mut ir, module);
/// assert!(module.display(&ir).to_string().contains("arith.addi %arg0, %arg0"));
/// # Ok::<(), Diagnostic>(())
/// ```
#[doc(alias = "getCanonicalizationPatterns")]
pub trait Canonicalize {
    /// Makes one simplification, if any applies, and returns whether it changed the IR. The builder
    /// inserts just before the op. After a change, the driver calls this again.
    fn canonicalize(&self, b: &mut OpBuilder<'_>) -> bool;
}

impl InterfaceRule for dyn Canonicalize {
    const KIND: RuleKind = RuleKind::Pattern;
    const NAME: &'static str = "Canonicalize";
}

/// What a pattern returns: `bool`, or `Result<bool>` if it may fail.
pub trait PatternResult {
    /// What a driver returns for such patterns: `T`, or `Result<T>`.
    type Of<T>;

    /// Whether the pattern changed the IR, or why it failed.
    fn into_result(self) -> Result<bool>;

    /// Converts the result of a driver, which is an error only if a pattern failed.
    fn from_result<T>(result: Result<T>) -> Self::Of<T>;
}

impl PatternResult for bool {
    type Of<T> = T;

    fn into_result(self) -> Result<bool> {
        Ok(self)
    }

    fn from_result<T>(result: Result<T>) -> T {
        result.expect("a pattern that returns `bool` cannot fail")
    }
}

impl PatternResult for Result<bool> {
    type Of<T> = Result<T>;

    fn into_result(self) -> Result<bool> {
        self
    }

    fn from_result<T>(result: Result<T>) -> Result<T> {
        result
    }
}

type Rewrite<'a> = Box<dyn Fn(&mut OpBuilder<'_>, Op) -> Result<bool> + 'a>;

type NameFilter<'a> = Box<dyn Fn(&str) -> bool + 'a>;

type RuleOfOp<'a> = Box<dyn Fn(&Context, OpName) -> Option<RewriteRule> + 'a>;

pub(crate) struct Pattern<'a> {
    /// The ops that the pattern matches, its name, and the line of Rust that added it.
    pub(super) rule: RewriteRule,
    /// Narrows the ops that the pattern matches.
    filter: Option<NameFilter<'a>>,
    /// If the pattern only dispatches to a rule for each kind of op, those rules. A log of rewrites
    /// has them in place of `rule`.
    dispatches_to: Option<RuleOfOp<'a>>,
    rewrite: Rewrite<'a>,
}

impl Pattern<'_> {
    /// Whether the pattern is tried on ops named `op_name`.
    pub(super) fn matches(&self, op_name: &str) -> bool {
        self.rule.op_name.as_ref().is_none_or(|name| name == op_name)
            && self.filter.as_ref().is_none_or(|is_enabled| is_enabled(op_name))
    }

    /// Calls the pattern on `op`, and returns whether it said that it changed the IR.
    pub(crate) fn call(&self, ir: &mut Ir, op: Op) -> Result<bool> {
        (self.rewrite)(&mut OpBuilder::before(ir, op), op)
    }

    /// The rule by which a log of rewrites names a call on `op`.
    pub(crate) fn rule_for(&self, ir: &Ir, op: Op) -> Option<RewriteRule> {
        match &self.dispatches_to {
            Some(rule_of) => rule_of(ir, op.op_name(ir)),
            None => Some(self.rule.clone()),
        }
    }

    /// The rules that the pattern makes available.
    pub(super) fn rules(&self, ir: &Ir) -> Vec<RewriteRule> {
        let Some(rule_of) = &self.dispatches_to else { return vec![self.rule.clone()] };
        let matched = declared_op_names(ir).filter(|name| self.matches(name.as_str(ir)));
        matched.filter_map(|name| rule_of(ir, name)).collect()
    }
}

/// A list of patterns. A driver tries them on an op in order, until one changes the IR.
///
/// A pattern gets a builder that inserts just before the op, and returns whether it changed the IR.
/// `R` is that return type: `bool`, or `Result<bool>` if the list is [fallible](Self::fallible).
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
#[must_use]
pub struct Patterns<'a, R = bool> {
    pub(super) list: Vec<Pattern<'a>>,
    returns: PhantomData<R>,
}

impl<'a> Patterns<'a> {
    /// No patterns.
    pub fn new() -> Self {
        Self { list: Vec::new(), returns: PhantomData }
    }

    /// The one pattern that calls [`Canonicalize`] on each op that implements it.
    #[track_caller]
    pub fn canonical() -> Self {
        Self::canonical_where(|_| true)
    }

    /// Like [`canonical`](Self::canonical), but only for the op names that `is_enabled` accepts.
    #[track_caller]
    pub(crate) fn canonical_where(is_enabled: impl Fn(&str) -> bool + 'a) -> Self {
        let pattern = Pattern {
            rule: RewriteRule::new(RuleKind::Pattern, <dyn Canonicalize>::NAME),
            filter: Some(Box::new(is_enabled)),
            dispatches_to: Some(Box::new(rule_of::<dyn Canonicalize>)),
            rewrite: Box::new(|b, op| {
                Ok(op.interface::<dyn Canonicalize>(b).is_some_and(|op| op.canonicalize(b)))
            }),
        };
        Self { list: vec![pattern], returns: PhantomData }
    }

    /// Lets the patterns that are added next return `Result<bool>`. A driver stops at the first
    /// error and returns it. The rewrites before it stay.
    ///
    /// ```
    /// # use regionir::{Context, Dialects, Ir};
    /// use regionir::transforms::patterns::{self, Patterns};
    ///
    /// let patterns = Patterns::new().fallible().on_name("t.copy", |b, copy| {
    ///     let [source] = copy.operands(b).to_vec()[..] else {
    ///         return Err(copy.error(b, "needs one operand"));
    ///     };
    ///     b.replace_op(copy, [source]);
    ///     Ok(true)
    /// });
    ///
    /// let mut ir = Ir::new(&Context::new(Dialects::new()));
    /// let module = ir.parse(r#"%x = "t.copy"() : () -> i8"#)?;
    /// let error = patterns::apply(&mut ir, module, &patterns).unwrap_err();
    /// assert_eq!(error.message(), "'t.copy' op needs one operand");
    /// # Ok::<(), regionir::Diagnostic>(())
    /// ```
    pub fn fallible(self) -> Patterns<'a, Result<bool>> {
        Patterns { list: self.list, returns: PhantomData }
    }
}

impl<'a, R: PatternResult> Patterns<'a, R> {
    /// Adds a pattern for each `O`.
    #[doc(alias = "OpRewritePattern")]
    #[track_caller]
    pub fn on<O: DeclaredOp>(self, pattern: impl Fn(&mut OpBuilder<'_>, O) -> R + 'a) -> Self {
        self.add(type_name_of_val(&pattern), Some(O::NAME.into()), move |b, op| match op.cast(b) {
            Some(op) => pattern(b, op).into_result(),
            None => Ok(false),
        })
    }

    /// Adds a pattern for each op named `name`, declared or not.
    #[track_caller]
    pub fn on_name(
        self,
        name: impl Into<Cow<'static, str>>,
        pattern: impl Fn(&mut OpBuilder<'_>, Op) -> R + 'a,
    ) -> Self {
        self.add(type_name_of_val(&pattern), Some(name.into()), move |b, op| {
            pattern(b, op).into_result()
        })
    }

    /// Adds a pattern for every op.
    #[doc(alias = "MatchAnyOpTypeTag")]
    #[track_caller]
    pub fn on_any(self, pattern: impl Fn(&mut OpBuilder<'_>, Op) -> R + 'a) -> Self {
        self.add(type_name_of_val(&pattern), None, move |b, op| pattern(b, op).into_result())
    }

    /// Like [`on_any`](Self::on_any), for a pattern that only looks up the code for an op, in a table
    /// or an interface, and calls it. A [log of rewrites](regionir_ir::RewriteLog) names each call by
    /// the rule that `rule_of` gives for the op's name. A call without a rule is not logged.
    #[track_caller]
    pub fn dispatch(
        self,
        rule_of: impl Fn(&Context, OpName) -> Option<RewriteRule> + 'a,
        pattern: impl Fn(&mut OpBuilder<'_>, Op) -> R + 'a,
    ) -> Self {
        let mut patterns = self.on_any(pattern);
        let added = patterns.list.last_mut().expect("a pattern was just added");
        added.dispatches_to = Some(Box::new(rule_of));
        patterns
    }

    /// Adds the patterns of `more`, after its own.
    pub fn with(mut self, more: Self) -> Self {
        self.list.extend(more.list);
        self
    }

    #[track_caller]
    fn add(
        mut self,
        name: &'static str,
        op_name: Option<Cow<'static, str>>,
        rewrite: impl Fn(&mut OpBuilder<'_>, Op) -> Result<bool> + 'a,
    ) -> Self {
        let mut rule = RewriteRule::new(RuleKind::Pattern, name);
        rule.op_name = op_name;
        self.list.push(Pattern {
            rule,
            filter: None,
            dispatches_to: None,
            rewrite: Box::new(rewrite),
        });
        self
    }
}

impl Default for Patterns<'_> {
    fn default() -> Self {
        Self::new()
    }
}

impl<R> fmt::Debug for Patterns<'_, R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names =
            self.list.iter().map(|pattern| pattern.rule.op_name.as_deref().unwrap_or("any"));
        f.debug_list().entries(names).finish()
    }
}
