//! `scf.forall`.

use regionir::{OpResult, Operand, op};
use regionir_ir::constraints::{AnyRankedTensor, IndexType};
use regionir_ir::interfaces::{Edge, Loop, RegionFlow};
use regionir_ir::{
    Attr, AttrKind, BuildArgs, Context, Ir, Op, OpParser, OpPrinter, OperationState, Region,
    RegionStyle, Result, Value, Values,
};
use regionir_transforms::patterns::Canonicalize;

use super::bodies::terminator;
use super::parallel::parallel_loop_edges;
use super::syntax::{Assignments, parse_dimensions, print_result_types};
use crate::checks::{check_types, ensure};
use crate::mixed_index::{self, MixedIndex as Bound};

/// Runs its body for each point of a grid, as threads that fill in shared tensors. The arguments of
/// the body are the induction variables and then those tensors.
///
/// Its builder takes the lower bounds, upper bounds and steps, as slices of [`Bound`], and the tensors.
///
/// ```mlir
/// scf.forall (%i, %j) in (%n, 4) {
///   func.call @visit(%i, %j) : (index, index) -> ()
/// }
/// ```
#[op("scf.forall", recursive_effects, terminates, implicit_terminator, operand_segments, custom_syntax,
     no_builder, verify = Self::check, implements(RegionFlow, Loop, Canonicalize))]
pub struct ForallOp {
    #[ty(IndexType)]
    dynamic_lower: Vec<Operand>,
    #[ty(IndexType)]
    dynamic_upper: Vec<Operand>,
    #[ty(IndexType)]
    dynamic_steps: Vec<Operand>,
    #[ty(AnyRankedTensor)]
    outputs: Vec<Operand>,
    #[ty(= outputs)]
    results: Vec<OpResult>,
    #[rename("staticLowerBound")]
    static_lower: Vec<i64>,
    #[rename("staticUpperBound")]
    static_upper: Vec<i64>,
    #[rename("staticStep")]
    static_steps: Vec<i64>,
    /// The hardware that each dimension runs on.
    mapping: Option<Vec<Attr>>,
    #[blocks(1)]
    #[ends_in(InParallelOp)]
    body: Region,
}

/// Adds the lower bounds, upper bounds, steps and outputs to `state`, as operands and properties.
fn add_operands(
    ctx: &Context,
    state: &mut OperationState,
    bounds: [&[Bound]; 3],
    outputs: &[Value],
) {
    let properties = [ForallOp::STATIC_LOWER, ForallOp::STATIC_UPPER, ForallOp::STATIC_STEPS];
    let mut segment_sizes = [0, 0, 0, outputs.len()];
    for (group, property) in properties.into_iter().enumerate() {
        let (numbers, values) = mixed_index::split(bounds[group]);
        segment_sizes[group] = values.len();
        state.add_operands(values);
        state.set_property(ctx, property, numbers);
    }
    state.add_operands(outputs.iter().copied()).set_operand_segments(ctx, &segment_sizes);
}

impl<B: AsRef<[Bound]>, V: AsRef<[Value]>> BuildArgs<ForallOp> for (B, B, B, V) {
    fn fill(self, ir: &Ir, state: &mut OperationState) {
        let (lower, upper, steps, outputs) = self;
        let outputs = outputs.as_ref();
        add_operands(ir, state, [lower.as_ref(), upper.as_ref(), steps.as_ref()], outputs);
        state.add_results(outputs.iter().map(|output| output.ty(ir))).add_empty_regions(1);
    }
}

impl ForallOp {
    /// The lower bounds, the upper bounds and the steps.
    #[doc(alias = "getMixedLowerBound", alias = "getMixedUpperBound", alias = "getMixedStep")]
    pub fn bounds(self, ir: &Ir) -> [Vec<Bound>; 3] {
        self.stored_bounds(ir).map(|(numbers, values)| mixed_index::join(&numbers, values))
    }

    /// Whether the loop has shared outputs, or its `scf.forall.in_parallel` holds any op.
    pub(crate) fn writes_shared_outputs(self, ir: &Ir) -> bool {
        let has_writes = |in_parallel: Op| in_parallel.walk(ir).nth(1).is_some();
        !self.outputs(ir).is_empty() || terminator(ir, self.body(ir)).is_some_and(has_writes)
    }

    /// For each group of [`bounds`](Self::bounds), its static list and its dynamic operands.
    fn stored_bounds(self, ir: &Ir) -> [(Vec<i64>, Values<'_>); 3] {
        [
            (self.static_lower(ir), self.dynamic_lower(ir)),
            (self.static_upper(ir), self.dynamic_upper(ir)),
            (self.static_steps(ir), self.dynamic_steps(ir)),
        ]
    }

    fn check(self, ir: &Ir) -> Result<()> {
        let rank = self.static_lower(ir).len();
        for (numbers, values) in self.stored_bounds(ir) {
            ensure!(
                numbers.len() == rank,
                self,
                ir,
                "must have two bounds and a step for each dimension"
            );
            let count = mixed_index::operand_count(&numbers);
            ensure!(
                count == values.len(),
                self,
                ir,
                "must have one operand for each dynamic bound or step"
            );
        }
        let types: Vec<_> =
            std::iter::repeat_n(ir.index_type(), rank).chain(self.result_types(ir)).collect();
        let arguments = ("the arguments of its body", self.body(ir).arguments(ir));
        check_types(ir, self, arguments, ("its counters and outputs", &types))?;

        let mapping = self.mapping(ir).unwrap_or_default();
        let is_valid = mapping.is_empty() || maps_dimensions(ir, &mapping, rank);
        ensure!(
            is_valid,
            self,
            ir,
            "must have a device's attribute in 'mapping' for each of its {rank} dimensions"
        );
        Ok(())
    }

    fn parse(p: &mut OpParser<'_>, state: &mut OperationState) -> Result<()> {
        let mut arguments = p.list("(", ")", OpParser::argument)?;
        let rank = arguments.len();
        let is_normalized = p.is_next("in");
        let mut list = |keyword| parse_dimensions(p, keyword, rank, Bound::parse);
        let [lower, upper, steps] = if is_normalized {
            [vec![Bound::Static(0); rank], list("in")?, vec![Bound::Static(1); rank]]
        } else {
            [list("=")?, list("to")?, list("step")?]
        };
        let (assignments, types) = if p.eat("shared_outs") {
            (Assignments::parse(p)?, p.arrow_types()?)
        } else {
            (Assignments::default(), Vec::new())
        };
        let outputs = assignments.resolve(p, &types, &mut arguments)?;
        add_operands(p.context(), state, [&lower, &upper, &steps], &outputs);
        state.add_results(types).add_region(p.region(&arguments)?);
        p.attr_dict(state)
    }

    fn print(self, p: &mut OpPrinter<'_>) {
        let ir = p.ir();
        let [lower, upper, steps] = self.bounds(ir);
        let arguments = self.body(ir).arguments(ir);
        let list = |p: &mut OpPrinter<'_>, keyword, bounds: &[Bound]| {
            p.text(keyword).list(bounds, |p, &bound| bound.print(p));
        };
        let are_all = |bounds: &[Bound], number| {
            bounds.iter().all(|bound| bound.constant(ir) == Some(number))
        };
        p.text(" (").values(arguments.slice(..lower.len()));
        if are_all(&lower, 0) && are_all(&steps, 1) {
            list(p, ") in (", &upper);
        } else {
            list(p, ") = (", &lower);
            list(p, ") to (", &upper);
            list(p, ") step (", &steps);
        }
        p.text(")");
        Assignments::print(p, " shared_outs", arguments.slice(lower.len()..), self.outputs(ir));
        print_result_types(p, self.results(ir));
        let style = RegionStyle::WHOLE.without_entry_arguments();
        let style =
            if self.results(ir).is_empty() { style.without_implicit_terminator() } else { style };
        p.text(" ").region(self.body(ir), style);
        p.attr_dict(self, &["staticLowerBound", "staticUpperBound", "staticStep"]);
    }
}

/// Whether `mapping` could be one device mapping attribute for each of `rank` dimensions, plus an
/// optional mask. Which attributes are masks is known only for the `gpu` dialect.
fn maps_dimensions(ir: &Ir, mapping: &[Attr], rank: usize) -> bool {
    let may_be_of_device = |attr: &Attr| match attr.kind(ir) {
        AttrKind::Dialect(parameters) => !parameters.name(ir).starts_with("arith."),
        kind => matches!(kind, AttrKind::Opaque { .. }),
    };
    let may_be_mask = |attr: &Attr| match attr.kind(ir) {
        AttrKind::Opaque { value, .. } if value.dialect().as_bytes(ir) == b"gpu" => {
            value.body().starts_with(b"mask")
        }
        _ => true,
    };
    let has_mask = mapping.len() == rank + 1 && mapping.iter().any(may_be_mask);
    (mapping.len() == rank || has_mask) && mapping.iter().all(may_be_of_device)
}

impl RegionFlow for ForallOp {
    fn edges(&self, ir: &Ir) -> Vec<Edge> {
        parallel_loop_edges(self.body(ir))
    }
}

impl Loop for ForallOp {
    fn loop_regions(&self, ir: &Ir) -> Vec<Region> {
        vec![self.body(ir)]
    }
}

/// Ends a thread of a [`ForallOp`]. Its body holds ops of other dialects, which write the thread's
/// results into the shared tensors.
#[op(
    "scf.forall.in_parallel",
    terminator,
    recursive_effects,
    terminates,
    no_terminator,
    graph_regions,
    parent(ForallOp),
    custom_syntax,
    verify = Self::check
)]
pub struct InParallelOp {
    #[blocks(1)]
    body: Region,
}

impl InParallelOp {
    fn check(self, ir: &Ir) -> Result<()> {
        for op in self.body(ir).ops(ir) {
            let is_standard =
                matches!(op.dialect_name(ir), "builtin" | "func" | "arith" | "scf" | "cf");
            ensure!(
                !is_standard,
                self,
                ir,
                "may hold only ops that fill in shared tensors, not '{}'",
                op.name(ir)
            );
        }
        Ok(())
    }

    fn parse(p: &mut OpParser<'_>, state: &mut OperationState) -> Result<()> {
        state.add_region(p.region(&[])?);
        p.attr_dict(state)
    }

    fn print(self, p: &mut OpPrinter<'_>) {
        let body = self.body(p.ir());
        p.text(" ").region(body, RegionStyle::WHOLE).attr_dict(self, &[]);
    }
}
