//! `scf.for` and `scf.while`: the loops whose iterations run in order.

use regionir::{OpResult, Operand, op};
use regionir_ir::constraints::{I1, SignlessIntegerOrIndex};
use regionir_ir::interfaces::{Edge, Loop, Place, RegionFlow, Speculation, Termination};
use regionir_ir::{
    Attr, Int, Ir, OpParser, OpPrinter, OperationState, Region, RegionStyle, Result, Unit, Value,
    Values,
};
use regionir_transforms::patterns::Canonicalize;

use super::YieldOp;
use super::syntax::{Assignments, print_result_types};
use crate::arith::types::bit_width;
use crate::arith::{AddIOp, Overflow};
use crate::checks::ensure;

/// Counts from `lower` up to but not including `upper`, by a positive `step`, and carries values
/// from one iteration to the next. The arguments of its body are the induction variable and then
/// those values.
///
/// The loop always terminates. Its behaviour is undefined if:
///
/// - a bound is poison;
/// - the step is not positive;
/// - adding the step overflows the induction variable.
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

/// How many of `lower`, `lower + step` and so on are below `upper`. Returns `None` if the range is
/// not empty and the step is unknown or not positive.
pub(super) fn trip_count(lower: Int, upper: Int, step: Option<Int>) -> Option<Int> {
    let distance = upper - lower;
    if distance <= Int::ZERO {
        return Some(Int::ZERO);
    }
    let step = step.filter(|step| *step > Int::ZERO)?;
    Some((distance - Int::from(1)) / step + Int::from(1))
}

impl ForOp {
    /// The induction variable: the first argument of the body.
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

    /// The number of iterations, if it is statically known.
    #[doc(alias = "getStaticTripCount")]
    pub fn trip_count(self, ir: &Ir) -> Option<Int> {
        if self.lower(ir) == self.upper(ir) {
            return Some(Int::ZERO);
        }
        let step = self.constant_bound(ir, self.step(ir));
        match self.constant_bound(ir, self.upper(ir)) {
            Some(upper) => trip_count(self.constant_bound(ir, self.lower(ir))?, upper, step),
            None => trip_count(Int::ZERO, self.distance(ir)?, step),
        }
    }

    /// The constant that `upper` adds to `lower`, if an overflow flag says that the sum does not wrap.
    fn distance(self, ir: &Ir) -> Option<Int> {
        let sum = self.upper(ir).defined_by::<AddIOp>(ir)?;
        let no_wrap = if self.is_unsigned(ir) { Overflow::Nuw } else { Overflow::Nsw };
        if sum.lhs(ir) != self.lower(ir) || !sum.overflow(ir).flags.contains(no_wrap) {
            return None;
        }
        self.constant_bound(ir, sum.rhs(ir))
    }

    /// The value of a constant bound or step, read with the loop's signedness.
    pub(super) fn constant_bound(self, ir: &Ir, bound: Value) -> Option<Int> {
        self.read_bound(ir, bound.constant(ir)?)
    }

    /// The number in `constant`, read as signed or as unsigned.
    fn read_bound(self, ir: &Ir, constant: Attr) -> Option<Int> {
        let int = self.read_integer(ir, constant)?;
        if !self.is_unsigned(ir) {
            return Some(int);
        }
        Some(int.wrap_unsigned(bit_width(ir, self, self.lower(ir).ty(ir))))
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

        // Look ahead for `=`: unlike other arguments, the induction variable must not have a
        // `loc(...)`.
        let start = p.mark();
        p.operand()?;
        p.expect("=")?;
        p.rewind(start);
        let counter = p.argument()?;

        let mut operand_after = |token| {
            p.expect(token)?;
            p.operand()
        };
        let bounds = [operand_after("=")?, operand_after("to")?, operand_after("step")?];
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
        if self.is_unsigned(ir) {
            p.text(" unsigned");
        }
        p.text(" ").value(self.induction_variable(ir));
        p.text(" = ").value(self.lower(ir));
        p.text(" to ").value(self.upper(ir));
        p.text(" step ").value(self.step(ir));
        Assignments::print(p, " iter_args", self.iter_args(ir), self.inits(ir));
        print_result_types(p, self.results(ir));
        let ty = self.lower(ir).ty(ir);
        if ty != ir.index_type() {
            p.text("  : ").ty(ty);
        }
        let style = RegionStyle::WHOLE.without_entry_arguments().without_implicit_terminator();
        p.text(" ").region(self.body(ir), style);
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
            let runs_once = self.trip_count(ir)? == Int::from(1);
            return runs_once.then_some(Place::Op);
        }
        let is_entered = match *operands {
            [Some(lower), Some(upper), ..] => {
                self.read_bound(ir, lower)? < self.read_bound(ir, upper)?
            }
            _ => !self.trip_count(ir)?.is_zero(),
        };
        Some(if is_entered { Place::Region(self.body(ir)) } else { Place::Op })
    }
}

impl Loop for ForOp {
    fn loop_regions(&self, ir: &Ir) -> Vec<Region> {
        vec![self.body(ir)]
    }

    fn is_sequential(&self, _: &Ir) -> bool {
        true
    }
}

/// Runs `before`. While the [`ConditionOp`] that ends `before` is true, runs `after` and then
/// `before` again.
///
/// The loop might not terminate. Transforms assume that it does only if they can prove it, as when
/// the condition compares a counter with an invariant bound that the counter must reach.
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
        let &[Some(condition), ..] = operands else { return None };
        Some(if condition.as_bool(ir)? { Place::Region(self.after(ir)) } else { Place::Op })
    }
}

impl Loop for WhileOp {
    fn loop_regions(&self, ir: &Ir) -> Vec<Region> {
        self.regions(ir).collect()
    }

    fn is_sequential(&self, _: &Ir) -> bool {
        true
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
