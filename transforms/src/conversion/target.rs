//! Which ops may remain after a conversion.

use std::fmt;

use hashbrown::HashMap;
use regionir_ir::{DeclaredOp, HandleMap, Ir, Op, OpName};

type TestFn<'a> = dyn Fn(&Ir, Op) -> bool + 'a;
type Test<'a> = Box<TestFn<'a>>;

/// Says which ops are legal. A rule for an op overrides one for its dialect, and that overrides
/// [`others_legal_if`](Self::others_legal_if). A later rule replaces an earlier one for the same name.
///
/// ```
/// use regionir::dialects::{self, arith};
/// use regionir::prelude::*;
/// use regionir::transforms::conversion::Target;
///
/// let target = Target::new().legal_dialect("arith").illegal::<arith::NegFOp>();
///
/// let mut ir = Ir::new(&Context::new(dialects::standard()));
/// let module = ir.parse("%x = arith.constant 1.0 : f32  %y = arith.negf %x : f32")?;
/// let answers: Vec<_> = module.walk(&ir).map(|op| target.is_legal(&ir, op)).collect();
/// assert_eq!(answers, [None, Some(true), Some(false)]);
/// # Ok::<(), Diagnostic>(())
/// ```
#[doc(alias = "ConversionTarget")]
#[derive(Default)]
#[must_use]
pub struct Target<'a> {
    ops: HashMap<String, Test<'a>>,
    dialects: HashMap<String, Test<'a>>,
    others: Option<Test<'a>>,
    /// The names of the ops whose contents are legal if they are.
    recursively_legal: Vec<&'static str>,
}

impl<'a> Target<'a> {
    /// A target without rules.
    pub fn new() -> Self {
        Self::default()
    }

    /// Lets each `O` stay.
    #[doc(alias = "addLegalOp")]
    pub fn legal<O: DeclaredOp>(self) -> Self {
        self.name_legal_if(O::NAME, |_, _| true)
    }

    /// Lets each `O` stay, with all that it holds.
    #[doc(alias = "markOpRecursivelyLegal")]
    pub fn legal_with_contents<O: DeclaredOp>(mut self) -> Self {
        self.recursively_legal.push(O::NAME);
        self.legal::<O>()
    }

    /// Lets no `O` stay.
    #[doc(alias = "addIllegalOp")]
    pub fn illegal<O: DeclaredOp>(self) -> Self {
        self.name_legal_if(O::NAME, |_, _| false)
    }

    /// Lets an `O` stay only if `test` accepts it.
    #[doc(alias = "addDynamicallyLegalOp")]
    pub fn legal_if<O: DeclaredOp>(self, test: impl Fn(&Ir, O) -> bool + 'a) -> Self {
        self.name_legal_if(O::NAME, move |ir, op| op.cast(ir).is_some_and(|op| test(ir, op)))
    }

    /// Lets an op named `name`, declared or not, stay only if `test` accepts it.
    pub fn name_legal_if(mut self, name: &str, test: impl Fn(&Ir, Op) -> bool + 'a) -> Self {
        self.ops.insert(name.into(), Box::new(test));
        self
    }

    /// Lets the ops of a dialect stay.
    #[doc(alias = "addLegalDialect")]
    pub fn legal_dialect(self, dialect: &str) -> Self {
        self.dialect_legal_if(dialect, |_, _| true)
    }

    /// Lets no op of a dialect stay.
    #[doc(alias = "addIllegalDialect")]
    pub fn illegal_dialect(self, dialect: &str) -> Self {
        self.dialect_legal_if(dialect, |_, _| false)
    }

    /// Lets an op of a dialect stay only if `test` accepts it.
    #[doc(alias = "addDynamicallyLegalDialect")]
    pub fn dialect_legal_if(mut self, dialect: &str, test: impl Fn(&Ir, Op) -> bool + 'a) -> Self {
        self.dialects.insert(dialect.into(), Box::new(test));
        self
    }

    /// Lets an op that no other rule covers stay only if `test` accepts it.
    #[doc(alias = "markUnknownOpDynamicallyLegal")]
    pub fn others_legal_if(mut self, test: impl Fn(&Ir, Op) -> bool + 'a) -> Self {
        self.others = Some(Box::new(test));
        self
    }

    /// Whether `op` may stay, or `None` if no rule covers it.
    pub fn is_legal(&self, ir: &Ir, op: impl Into<Op>) -> Option<bool> {
        let op = op.into();
        self.rule_for(ir, op).test.map(|test| test(ir, op))
    }

    fn rule_for(&self, ir: &Ir, op: Op) -> Rule<'_> {
        let name = op.name(ir);
        let op_test = self.ops.get(name);
        let test =
            op_test.or_else(|| self.dialects.get(op.dialect_name(ir))).or(self.others.as_ref());
        Rule {
            test: test.map(Box::as_ref),
            is_for_op: op_test.is_some(),
            is_recursive: self.recursively_legal.contains(&name),
        }
    }
}

/// What a [`Target`] says about the ops of one name.
#[derive(Clone, Copy)]
struct Rule<'a> {
    test: Option<&'a TestFn<'a>>,
    /// Whether the test was given for this op name, rather than for its dialect or for all others.
    is_for_op: bool,
    /// Whether all that a legal op holds is legal too.
    is_recursive: bool,
}

/// A [`Target`] in use with one context. The text of each op name is looked up only once.
pub(super) struct Legality<'a> {
    target: &'a Target<'a>,
    rules: HandleMap<OpName, Rule<'a>>,
    /// Whether an op without a rule may stay.
    is_partial: bool,
}

impl<'a> Legality<'a> {
    pub(super) fn partial(target: &'a Target<'a>) -> Self {
        Self { target, rules: HandleMap::new(), is_partial: true }
    }

    pub(super) fn full(target: &'a Target<'a>) -> Self {
        Self { is_partial: false, ..Self::partial(target) }
    }

    fn rule_for(&mut self, ir: &Ir, op: Op) -> Rule<'a> {
        *self.rules.get_or_insert_with(op.op_name(ir), || self.target.rule_for(ir, op))
    }

    /// Like [`Target::is_legal`].
    pub(super) fn is_legal(&mut self, ir: &Ir, op: Op) -> Option<bool> {
        self.rule_for(ir, op).test.map(|test| test(ir, op))
    }

    /// Whether `op` may be left at the end of the conversion.
    pub(super) fn may_stay(&mut self, ir: &Ir, op: Op) -> bool {
        self.is_legal(ir, op).unwrap_or(self.is_partial)
    }

    /// Whether a cast that the conversion has made may be left at its end. In a partial conversion,
    /// only a rule for the cast op itself forbids that.
    pub(super) fn cast_may_stay(&mut self, ir: &Ir, cast: Op) -> bool {
        self.is_partial && !self.rule_for(ir, cast).is_for_op || self.may_stay(ir, cast)
    }

    /// Whether `op` is legal, and with it all that it holds.
    fn is_recursively_legal(&mut self, ir: &Ir, op: Op) -> bool {
        self.rule_for(ir, op).is_recursive && self.is_legal(ir, op) == Some(true)
    }

    pub(super) fn has_recursively_legal_ancestor(&mut self, ir: &Ir, op: Op) -> bool {
        // Most targets have no such rule, so skip the walk over the ancestors.
        !self.target.recursively_legal.is_empty()
            && op.ancestors(ir).any(|ancestor| self.is_recursively_legal(ir, ancestor))
    }

    /// The ops within `root`, in pre-order, but for those within a recursively legal op.
    pub(super) fn ops_to_check(&mut self, ir: &Ir, root: Op) -> Vec<Op> {
        let mut walk = root.walk(ir);
        let mut ops = Vec::new();
        while let Some(op) = walk.next() {
            if op != root {
                ops.push(op);
            }
            if op.regions(ir).len() > 0 && self.is_recursively_legal(ir, op) {
                walk.skip_regions();
            }
        }
        ops
    }
}

impl fmt::Debug for Target<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Target").finish_non_exhaustive()
    }
}
