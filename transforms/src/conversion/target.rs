//! Which ops may remain after a conversion.

use std::fmt;

use hashbrown::HashMap;
use regionir_ir::{DeclaredOp, Ir, Op};

type Test<'a> = Box<dyn Fn(&Ir, Op) -> bool + 'a>;

/// Says which ops are legal. A rule for an op goes before one for its dialect, and that before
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
    sealed: Vec<&'static str>,
}

impl<'a> Target<'a> {
    /// A target that says nothing of any op.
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
        self.sealed.push(O::NAME);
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

    /// Lets an op that no other rule is for stay only if `test` accepts it.
    #[doc(alias = "markUnknownOpDynamicallyLegal")]
    pub fn others_legal_if(mut self, test: impl Fn(&Ir, Op) -> bool + 'a) -> Self {
        self.others = Some(Box::new(test));
        self
    }

    /// Whether `op` may stay, unless no rule is for it.
    pub fn is_legal(&self, ir: &Ir, op: impl Into<Op>) -> Option<bool> {
        let op = op.into();
        let test = self.ops.get(op.name(ir)).or_else(|| self.dialects.get(op.dialect_name(ir)));
        test.or(self.others.as_ref()).map(|test| test(ir, op))
    }

    /// Whether there is a rule for `op` by its own name, and that rejects it.
    pub(super) fn forbids_by_name(&self, ir: &Ir, op: Op) -> bool {
        self.ops.get(op.name(ir)).is_some_and(|test| !test(ir, op))
    }

    /// The ops within `root` whose legality matters, in pre-order.
    pub(super) fn ops_within(&self, ir: &Ir, root: Op) -> Vec<Op> {
        let mut walk = root.walk(ir);
        let mut ops = Vec::new();
        while let Some(op) = walk.next() {
            ops.extend((op != root).then_some(op));
            if self.sealed.contains(&op.name(ir)) && self.is_legal(ir, op) == Some(true) {
                walk.skip_regions();
            }
        }
        ops
    }

    /// Whether `op` is within an op whose contents are all legal.
    pub(super) fn is_sealed_in(&self, ir: &Ir, op: Op) -> bool {
        let seals =
            |it: Op| self.sealed.contains(&it.name(ir)) && self.is_legal(ir, it) == Some(true);
        !self.sealed.is_empty() && op.ancestors(ir).any(seals)
    }
}

impl fmt::Debug for Target<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Target").finish_non_exhaustive()
    }
}
