//! `scf.parallel` and its reductions.

use regionir::{OpResult, Operand, op};
use regionir_ir::constraints::IndexType;
use regionir_ir::interfaces::{Edge, Loop, RegionFlow};
use regionir_ir::{Int, Ir, OpParser, OpPrinter, OperationState, Region, RegionStyle, Result};
use regionir_transforms::patterns::Canonicalize;

use super::syntax::{parse_dimensions, parse_index};
use crate::checks::{check_types, ensure};

/// Runs its body for each point of a grid, in any order or at once. Each result is its initial
/// value, combined with what every iteration passes to the [`ReduceOp`].
///
/// ```mlir
/// scf.parallel (%i, %j) = (%zero, %zero) to (%n, %m) step (%one, %one) {
///   func.call @visit(%i, %j) : (index, index) -> ()
/// }
/// ```
#[op("scf.parallel", recursive_effects, terminates, implicit_terminator, operand_segments,
     custom_syntax, verify = Self::check, implements(RegionFlow, Loop, Canonicalize))]
pub struct ParallelOp {
    #[ty(IndexType)]
    lower: Vec<Operand>,
    #[ty(IndexType)]
    upper: Vec<Operand>,
    #[ty(IndexType)]
    steps: Vec<Operand>,
    inits: Vec<Operand>,
    #[ty(= inits)]
    results: Vec<OpResult>,
    #[blocks(1)]
    #[ends_in(ReduceOp)]
    body: Region,
}

impl ParallelOp {
    /// Whether each step has its two bounds. MLIR's verifier does not require that. A loop with
    /// missing bounds is accepted, but has no custom form and no semantics.
    pub(crate) fn has_all_bounds(self, ir: &Ir) -> bool {
        [self.lower(ir).len(), self.upper(ir).len()] == [self.steps(ir).len(); 2]
    }

    fn check(self, ir: &Ir) -> Result<()> {
        let rank = self.steps(ir).len();
        let body = self.body(ir);
        ensure!(rank > 0, self, ir, "must have a dimension");
        // As in MLIR, validity does not depend on the width of `index`.
        let mut steps = self.steps(ir).filter_map(|step| step.constant(ir)?.as_int(ir));
        ensure!(steps.all(|step| step > Int::ZERO), self, ir, "must have positive steps");
        let indices = vec![ir.index_type(); rank];
        let counters = ("the arguments of its body", body.arguments(ir));
        check_types(ir, self, counters, ("its steps", &indices))?;

        let Some(reduce) = body.ops(ir).next_back().and_then(|last| last.cast::<ReduceOp>(ir))
        else {
            return Err(self.error(ir, "must end in 'scf.reduce'"));
        };
        let types: Vec<_> = self.result_types(ir).collect();
        let count = reduce.regions(ir).len();
        ensure!(
            types.len() == count,
            self,
            ir,
            "has {} results, but {count} reductions",
            types.len()
        );
        check_types(
            ir,
            reduce,
            ("its operands", reduce.operands(ir)),
            ("the loop's results", &types),
        )
    }

    fn parse(p: &mut OpParser<'_>, state: &mut OperationState) -> Result<()> {
        let counters = p.list("(", ")", OpParser::argument)?;
        let rank = counters.len();
        for keyword in ["=", "to", "step"] {
            state.add_operands(parse_dimensions(p, keyword, rank, parse_index)?);
        }
        let inits = if p.eat("init") { p.list("(", ")", OpParser::operand)? } else { Vec::new() };
        let types = p.arrow_types()?;
        state.add_operands(p.resolve_all(&inits, &types)?).add_results(types);
        state
            .set_operand_segments(p.context(), &[rank, rank, rank, inits.len()])
            .add_region(p.region(&counters)?);
        p.attr_dict(state)
    }

    fn print(self, p: &mut OpPrinter<'_>) {
        let ir = p.ir();
        if !self.has_all_bounds(ir) {
            return p.generic_instead(self);
        }
        p.text(" (").values(self.body(ir).arguments(ir)).text(") = (").values(self.lower(ir));
        p.text(") to (").values(self.upper(ir)).text(") step (").values(self.steps(ir)).text(")");
        if !self.inits(ir).is_empty() {
            p.text(" init (").values(self.inits(ir)).text(")");
        }
        p.arrow_types(self.result_types(ir)).text(" ");
        p.region(self.body(ir), RegionStyle::WHOLE.without_entry_arguments()).attr_dict(self, &[]);
    }
}

/// The edges of a loop that runs its body any number of times, and forwards no values on them.
pub(super) fn parallel_loop_edges(body: Region) -> Vec<Edge> {
    [Edge::enter(body), Edge::skip(), Edge::between(body, body), Edge::exit(body)]
        .map(Edge::without_values)
        .into()
}

impl RegionFlow for ParallelOp {
    fn edges(&self, ir: &Ir) -> Vec<Edge> {
        parallel_loop_edges(self.body(ir))
    }
}

impl Loop for ParallelOp {
    fn loop_regions(&self, ir: &Ir) -> Vec<Region> {
        vec![self.body(ir)]
    }
}

/// Ends an iteration of a [`ParallelOp`]. For each operand, it has a region that combines two
/// values of that operand's type.
#[op("scf.reduce", terminator, recursive_effects, terminates, parent(ParallelOp), custom_syntax,
     verify_regions = Self::check)]
pub struct ReduceOp {
    values: Vec<Operand>,
    #[blocks(1)]
    #[ends_in(ReduceReturnOp)]
    reductions: Vec<Region>,
}

impl ReduceOp {
    fn check(self, ir: &Ir) -> Result<()> {
        ensure!(
            self.regions(ir).len() == self.values(ir).len(),
            self,
            ir,
            "must have a region for each operand"
        );
        for (region, ty) in self.regions(ir).zip(self.operand_types(ir)) {
            let arguments = ("the arguments of a region", region.arguments(ir));
            check_types(ir, self, arguments, ("the two to combine", &[ty; 2]))?;
        }
        Ok(())
    }

    fn parse(p: &mut OpParser<'_>, state: &mut OperationState) -> Result<()> {
        if p.eat("(") {
            let names = p.operands()?;
            p.expect(":")?;
            let types = p.types()?;
            p.expect(")")?;
            state.add_operands(p.resolve_all(&names, &types)?);
            if p.is_next("{") {
                for region in p.comma_separated(|p| p.region(&[]))? {
                    state.add_region(region);
                }
            }
        }
        p.attr_dict(state)
    }

    fn print(self, p: &mut OpPrinter<'_>) {
        let ir = p.ir();
        if !self.values(ir).is_empty() {
            p.text("(").values(self.values(ir)).text(" : ").types(self.operand_types(ir)).text(")");
        }
        p.text(" ").list(self.regions(ir), |p, region| {
            p.region(region, RegionStyle::WHOLE);
        });
        p.attr_dict(self, &[]);
    }
}

/// Ends a region of a [`ReduceOp`], with the combined value.
#[op("scf.reduce.return", pure, terminator, parent(ReduceOp), verify = Self::check,
     format = "$value attr-dict `:` type($value)")]
pub struct ReduceReturnOp {
    value: Operand,
}

impl ReduceReturnOp {
    fn check(self, ir: &Ir) -> Result<()> {
        let Some(input) = self.parent_region(ir).and_then(|region| region.arguments(ir).next())
        else {
            return Ok(());
        };
        let ty = input.ty(ir);
        ensure!(
            self.value(ir).ty(ir) == ty,
            self,
            ir,
            "must return the type that it combines, '{}'",
            ty.display(ir)
        );
        Ok(())
    }
}
