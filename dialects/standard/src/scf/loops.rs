//! Loops whose turns run in order.

use regionir::{OpResult, Operand, op};
use regionir_ir::constraints::{I1, SignlessIntegerOrIndex};
use regionir_ir::interfaces::{Edge, Loop, Place, RegionFlow, Speculation, Termination};
use regionir_ir::{
    Attr, Int, Ir, OpParser, OpPrinter, OperationState, Region, RegionStyle, Result, Unit, Value,
    Values,
};
use regionir_transforms::patterns::Canonicalize;

use super::YieldOp;
use super::poison::is_never_poison;
use super::syntax::{Assignments, print_result_types};
use crate::arith::{AddIOp, Overflow};
use crate::ensure;

/// Counts from `lower` up to but not including `upper`, by a positive `step`, and carries values
/// from turn to turn. The arguments of its body are the counter and then those values.
///
/// It always ends. It is undefined if a bound is poison, if the step is not positive, or if adding
/// the step overflows the counter.
///
/// ```mlir
/// %sum = scf.for %i = %lower to %upper step %one iter_args(%so_far = %zero) -> (index) {
///   %next = arith.addi %so_far, %i : index
///   scf.yield %next : index
/// }
/// ```
#[op("scf.for", recursive_effects, terminates, implicit_terminator, custom_syntax,
     verify_regions = Self::check, implements(RegionFlow, Loop, Speculation, Canonicalize))]
pub struct ForOp {
    #[ty(SignlessIntegerOrIndex)]
    lower: Operand,
    #[ty(= lower)]
    upper: Operand,
    #[ty(= lower)]
    step: Operand,
    inits: Vec<Operand>,
    #[ty(= inits)]
    results: Vec<OpResult>,
    /// Whether the bounds and the step are read as unsigned.
    #[rename("unsignedCmp")]
    is_unsigned: Unit,
    #[blocks(1)]
    #[ends_in(YieldOp)]
    body: Region,
}

/// The position of the first of a `ForOp`'s `inits`.
const FIRST_INIT: usize = 3;

/// How many of `lower`, `lower + step` and so on are below `upper`, if what is known tells.
pub(super) fn trip_count(lower: Int, upper: Int, step: Option<Int>) -> Option<Int> {
    let distance = upper - lower;
    if distance <= Int::ZERO {
        return Some(Int::ZERO);
    }
    let step = step.filter(|step| *step > Int::ZERO)?;
    Some((distance - Int::from(1)) / step + Int::from(1))
}

impl ForOp {
    /// The counter.
    #[doc(alias = "getInductionVar")]
    #[track_caller]
    pub fn induction_variable(self, ir: &Ir) -> Value {
        self.body(ir).arguments(ir).next().expect("the loop has no body yet")
    }

    /// The arguments of the body that hold the carried values.
    #[doc(alias = "getRegionIterArgs")]
    pub fn iter_args(self, ir: &Ir) -> Values<'_> {
        self.body(ir).arguments(ir).slice(1..)
    }

    /// How many turns it takes, if its operands show that.
    #[doc(alias = "getStaticTripCount")]
    pub fn trip_count(self, ir: &Ir) -> Option<Int> {
        if self.lower(ir) == self.upper(ir) {
            return Some(Int::ZERO);
        }
        let number = |value: Value| self.number(ir, value.constant(ir));
        let (lower, upper) = match number(self.upper(ir)) {
            Some(upper) => (number(self.lower(ir))?, upper),
            None => (Int::ZERO, self.distance(ir)?),
        };
        trip_count(lower, upper, number(self.step(ir)))
    }

    /// The constant that `upper` adds to `lower`, if the sum is promised not to wrap.
    fn distance(self, ir: &Ir) -> Option<Int> {
        let sum =
            self.upper(ir).defined_by::<AddIOp>(ir).filter(|sum| sum.lhs(ir) == self.lower(ir))?;
        let promise = if self.is_unsigned(ir) { Overflow::Nuw } else { Overflow::Nsw };
        self.number(ir, sum.rhs(ir).constant(ir))
            .filter(|_| sum.overflow(ir).flags.contains(promise))
    }

    /// A bound or step, as the loop reads it.
    fn number(self, ir: &Ir, constant: Option<Attr>) -> Option<Int> {
        let int = constant?.as_int(ir)?;
        let width = self.lower(ir).ty(ir).int_width(ir).unwrap_or(64);
        Some(if self.is_unsigned(ir) { int.wrap_unsigned(width) } else { int })
    }

    fn check(self, ir: &Ir) -> Result<()> {
        let counter = self.body(ir).arguments(ir).types(ir).next();
        let ty = self.lower(ir).ty(ir);
        ensure!(
            counter == Some(ty),
            self,
            ir,
            "must have an induction variable of type '{}'",
            ty.display(ir)
        );
        Ok(())
    }

    fn parse(p: &mut OpParser<'_>, state: &mut OperationState) -> Result<()> {
        let ctx = p.context();
        if p.eat("unsigned") {
            state.set_property(ctx, Self::IS_UNSIGNED, Unit);
        }
        // The counter takes no `loc(...)`, though other arguments do.
        let start = p.mark();
        p.operand().and_then(|_| p.expect("="))?;
        p.rewind(start);
        let counter = p.argument()?;
        let mut after = |token| p.expect(token).and_then(|()| p.operand());
        let bounds = [after("=")?, after("to")?, after("step")?];
        let (assignments, types) = Assignments::parse_clause(p, "iter_args")?;
        let ty = if p.eat(":") { p.ty()? } else { ctx.index_type() };
        let mut arguments = vec![counter.with_type(ty)];
        state.add_operands(p.resolve_all(&bounds, &[ty; 3])?);
        state.add_operands(assignments.resolve(p, &types, &mut arguments)?);
        state.add_results(types).add_region(p.region(&arguments)?);
        p.attr_dict(state)
    }

    fn print(self, p: &mut OpPrinter<'_>) {
        let ir = p.ir();
        p.text(if self.is_unsigned(ir) { " unsigned " } else { " " })
            .value(self.induction_variable(ir));
        p.text(" = ")
            .value(self.lower(ir))
            .text(" to ")
            .value(self.upper(ir))
            .text(" step ")
            .value(self.step(ir));
        Assignments::print(p, " iter_args", self.iter_args(ir), self.inits(ir));
        print_result_types(p, self.results(ir));
        let ty = self.lower(ir).ty(ir);
        if ty != ir.index_type() {
            p.text("  : ").ty(ty);
        }
        p.text(" ").region(
            self.body(ir),
            RegionStyle::WHOLE.without_entry_arguments().without_implicit_terminator(),
        );
        p.attr_dict(self, &["unsignedCmp"]);
    }
}

impl RegionFlow for ForOp {
    fn edges(&self, ir: &Ir) -> Vec<Edge> {
        let body = self.body(ir);
        vec![
            Edge::enter(body).operands(FIRST_INIT..).targets(1..),
            Edge::skip().operands(FIRST_INIT..),
            Edge::between(body, body).targets(1..),
            Edge::exit(body),
        ]
    }

    fn next(&self, ir: &Ir, from: Place, operands: &[Option<Attr>]) -> Option<Place> {
        if from != Place::Op {
            return (self.trip_count(ir)? == Int::from(1)).then_some(Place::Op);
        }
        let bound = |index: usize| self.number(ir, *operands.get(index)?);
        let is_entered = match bound(1).and_then(|upper| Some((bound(0)?, upper))) {
            Some((lower, upper)) => lower < upper,
            None => !self.trip_count(ir)?.is_zero(),
        };
        Some(if is_entered { Place::Region(self.body(ir)) } else { Place::Op })
    }
}

impl Loop for ForOp {
    fn loop_regions(&self, ir: &Ir) -> Vec<Region> {
        vec![self.body(ir)]
    }
}

impl Speculation for ForOp {
    fn is_speculatable(&self, ir: &Ir) -> bool {
        // With any other step the counter could overflow.
        self.number(ir, self.step(ir).constant(ir)) == Some(Int::from(1))
            && is_never_poison(ir, self.lower(ir), **self)
            && is_never_poison(ir, self.upper(ir), **self)
    }
}

/// Runs `before`, and then, for as long as its [`ConditionOp`] says so, `after` and `before` again.
///
/// It may run for ever. Transforms take it to end only if they can show that its condition must
/// fail, as when it compares a fixed bound with a counter that is certain to reach that.
///
/// ```mlir
/// %last = scf.while (%i = %zero) : (i32) -> i32 {
///   %more = arith.cmpi slt, %i, %n : i32
///   scf.condition(%more) %i : i32
/// } do {
/// ^bb0(%i: i32):
///   %next = arith.addi %i, %one : i32
///   scf.yield %next : i32
/// }
/// ```
#[op("scf.while", recursive_effects, custom_syntax, verify = Self::check,
     implements(RegionFlow, Loop, Termination, Canonicalize))]
pub struct WhileOp {
    inits: Vec<Operand>,
    results: Vec<OpResult>,
    #[blocks(1)]
    #[ends_in(ConditionOp)]
    before: Region,
    #[blocks(1)]
    #[ends_in(YieldOp)]
    after: Region,
}

impl WhileOp {
    fn check(self, ir: &Ir) -> Result<()> {
        self.verify_terminators(ir)
    }

    fn parse(p: &mut OpParser<'_>, state: &mut OperationState) -> Result<()> {
        let assignments =
            if p.is_next("(") { Assignments::parse(p)? } else { Assignments::default() };
        p.expect(":")?;
        let (inputs, results) = p.function_type()?;
        let mut arguments = Vec::new();
        state.add_operands(assignments.resolve(p, &inputs, &mut arguments)?).add_results(results);
        state.add_region(p.region(&arguments)?);
        p.expect("do")?;
        state.add_region(p.region(&[])?);
        p.attr_dict_with_keyword(state)
    }

    fn print(self, p: &mut OpPrinter<'_>) {
        let ir = p.ir();
        Assignments::print(p, " ", self.before(ir).arguments(ir), self.inits(ir));
        p.text(" : ").function_type(self.operand_types(ir), self.result_types(ir));
        p.text(" ").region(self.before(ir), RegionStyle::WHOLE.without_entry_arguments());
        p.text(" do ").region(self.after(ir), RegionStyle::WHOLE).attr_dict_with_keyword(self, &[]);
    }
}

impl RegionFlow for WhileOp {
    fn edges(&self, ir: &Ir) -> Vec<Edge> {
        let before = self.before(ir);
        let after = self.after(ir);
        vec![
            Edge::enter(before),
            Edge::between(before, after).operands(1..),
            Edge::exit(before).operands(1..),
            Edge::between(after, before),
        ]
    }

    fn next(&self, ir: &Ir, from: Place, operands: &[Option<Attr>]) -> Option<Place> {
        let before = Place::Region(self.before(ir));
        if from != before {
            return Some(before);
        }
        Some(if (*operands.first()?)?.as_bool(ir)? {
            Place::Region(self.after(ir))
        } else {
            Place::Op
        })
    }
}

impl Loop for WhileOp {
    fn loop_regions(&self, ir: &Ir) -> Vec<Region> {
        self.regions(ir).collect()
    }
}

/// Ends the `before` region of a [`WhileOp`]. Its values go to the `after` region if the condition
/// holds, and otherwise become the results.
#[op(
    "scf.condition",
    pure,
    terminator,
    parent(WhileOp),
    format = "`(` $condition `)` attr-dict ($values^ `:` type($values))?"
)]
pub struct ConditionOp {
    #[ty(= I1)]
    condition: Operand,
    values: Vec<Operand>,
}
