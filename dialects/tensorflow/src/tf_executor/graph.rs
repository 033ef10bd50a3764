//! Graphs and islands.

use regionir::prelude::*;
use regionir::transforms::fold::KeepsConstants;
use regionir::transforms::graph::DataflowGraph;
use regionir::transforms::nest::{self, Wrapper};

use super::syntax::resolve_controls;
use super::types::{ControlType, check_controls_last, data_operands};
use crate::checks::{check_terminators, ensure};
use crate::tf;
use crate::tf_type::TfTensor;

/// Holds `tf_executor` ops. Its results are the data operands of its [`FetchOp`].
#[op("tf_executor.graph", implicit_terminator, no_region_arguments, custom_syntax,
     verify = check_terminators, verify_regions = Self::check,
     implements(RegionFlow, DataflowGraph, Canonicalize))]
pub struct GraphOp {
    results: Vec<OpResult>,
    #[blocks(1)]
    #[ends_in(FetchOp)]
    body: Region,
}

/// Ends a graph with its results, then the controls that must be reached.
#[op("tf_executor.fetch", terminator, parent(GraphOp), verify = check_controls_last,
     format = "($fetches^ `:` type($fetches))? attr-dict")]
pub struct FetchOp {
    fetches: Vec<Operand>,
}

/// Runs ordinary ops in order, once its controls and what it captures are ready.
///
/// ```mlir
/// %outputs, %control = tf_executor.island(%c) wraps "tf.Neg"(%x) : (tensor<f32>) -> tensor<f32>
/// ```
#[op(
    "tf_executor.island",
    implicit_terminator,
    no_region_arguments,
    custom_syntax,
    parent(GraphOp),
    verify = check_terminators,
    implements(RegionFlow, KeepsConstants, Canonicalize)
)]
pub struct IslandOp {
    #[ty(ControlType)]
    controls: Vec<Operand>,
    #[hint("outputs")]
    outputs: Vec<OpResult>,
    #[ty(ControlType)]
    #[hint("control")]
    control: OpResult,
    #[blocks(1)]
    #[ends_in(YieldOp)]
    body: Region,
}

/// Ends an island with its outputs.
#[op("tf_executor.yield", terminator, parent(IslandOp), verify = Self::check,
     format = "($values^ `:` type($values))? attr-dict")]
pub struct YieldOp {
    values: Vec<Operand>,
}

/// Reads a region, and gives the op a result for each data operand of the `End` that ends it.
fn parse_body<End: DeclaredOp>(p: &mut OpParser<'_>, state: &mut OperationState) -> Result<()> {
    let body = p.region(&[])?;
    let ir = &*p.ir();
    if let Some(end) = body.ops(ir).next_back().filter(|op| op.is::<End>(ir)) {
        state.add_results(data_operands(ir, end).types(ir));
    }
    state.add_region(body);
    Ok(())
}

impl GraphOp {
    fn check(self, ir: &Ir) -> Result<()> {
        for op in self.body(ir).ops(ir) {
            let is_node = op.dialect_name(ir) == "tf_executor" && !op.is::<Self>(ir);
            ensure!(is_node, op, ir, "is unallowed directly inside a 'tf_executor.graph'");
        }
        for fetch in self.body(ir).exits(ir) {
            let data = data_operands(ir, fetch);
            let wanted = self.results(ir).len();
            let types = data.clone().types(ir).zip(self.result_types(ir));
            for (index, (fetched, result)) in types.enumerate() {
                ensure!(
                    fetched == result,
                    fetch,
                    ir,
                    "has '{}' for the graph's result #{index} of '{}'",
                    fetched.display(ir),
                    result.display(ir)
                );
            }
            let found = data.len();
            ensure!(found == wanted, fetch, ir, "has {found} data operands for {wanted} results");
        }
        Ok(())
    }

    /// The islands of the graph, in order.
    pub(crate) fn islands(self, ir: &Ir) -> Vec<IslandOp> {
        self.body(ir).ops(ir).filter_map(|op| op.cast(ir)).collect()
    }

    /// The fetch that ends the graph, which must be valid.
    pub(crate) fn terminator(self, ir: &Ir) -> Op {
        self.body(ir).ops(ir).next_back().expect("a graph ends in a fetch")
    }

    /// Makes the fetch wait for `controls`, in place of the controls that it has.
    pub(crate) fn set_fetched_controls(self, ir: &mut Ir, controls: &[Value]) {
        let fetch = self.terminator(ir);
        let old = self.results(ir).len()..fetch.operands(ir).len();
        if !fetch.operands(ir).slice(old.clone()).eq(controls.iter().copied()) {
            ir.remove_operands(fetch, old);
            ir.add_operands(fetch, controls);
        }
    }

    /// Replaces the graph with the ops of its islands, in order. It must hold no other node.
    pub(crate) fn dissolve(self, ir: &mut Ir) -> Result<()> {
        let islands = self.islands(ir);
        for &island in &islands {
            ir.set_operands(island, &[]);
        }
        nest::dissolve(ir, self)?;
        islands.into_iter().try_for_each(|island| nest::dissolve(ir, island))
    }

    fn parse(p: &mut OpParser<'_>, state: &mut OperationState) -> Result<()> {
        parse_body::<FetchOp>(p, state)?;
        p.attr_dict(state)
    }

    fn print(self, p: &mut OpPrinter<'_>) {
        let body = self.body(p.ir());
        p.text(" ").region(body, RegionStyle::WHOLE).attr_dict(self, &[]);
    }
}

impl RegionFlow for GraphOp {
    fn edges(&self, ir: &Ir) -> Vec<Edge> {
        let body = self.body(ir);
        let count = self.results(ir).len();
        vec![Edge::enter(body).without_values(), Edge::exit(body).operands(..count)]
    }
}

impl YieldOp {
    fn check(self, ir: &Ir) -> Result<()> {
        let is_data = data_operands(ir, *self).len() == self.values(ir).len();
        ensure!(is_data, self, ir, "cannot yield a control");
        Ok(())
    }
}

impl IslandOp {
    /// The only op of the island, if the island yields exactly the results of that op, in order.
    pub fn wrapped(self, ir: &Ir) -> Option<Op> {
        let op = self.body(ir).ops(ir).next()?;
        let end = op.next_op(ir).filter(|end| end.is::<YieldOp>(ir))?;
        end.operands(ir).eq(op.results(ir)).then_some(op)
    }

    /// The yield that ends the island, which must be valid.
    pub(crate) fn terminator(self, ir: &Ir) -> Op {
        self.body(ir).ops(ir).next_back().expect("an island ends in a yield")
    }

    /// The ops of the island, without its yield.
    pub(crate) fn body_ops(self, ir: &Ir) -> Vec<Op> {
        let mut ops: Vec<Op> = self.body(ir).ops(ir).collect();
        ops.pop();
        ops
    }

    /// Describes an island that waits for `controls`, for [`nest`] to put around some ops.
    pub(crate) fn wrapper(ir: &Ir, loc: Loc, controls: impl IntoIterator<Item = Value>) -> Wrapper {
        let mut wrapper = Wrapper::of::<Self, YieldOp>(ir, loc);
        wrapper.op.add_operands(controls).add_results([ControlType.to_type(ir)]);
        wrapper
    }

    /// Puts `op`, which is in a graph, into an island that waits for `controls`.
    pub(crate) fn wrap(
        ir: &mut Ir,
        op: Op,
        controls: impl IntoIterator<Item = Value>,
    ) -> Result<Self> {
        let wrapper = Self::wrapper(ir, op.loc(ir), controls);
        let island = nest::wrap_op(ir, op, &wrapper)?;
        Ok(island.cast(ir).expect("the wrapper is an island"))
    }

    /// Gives the island an op if it has none, because TensorFlow exports no empty island. The new
    /// op forwards the yielded values, if they are tensors. Returns whether the island was empty.
    pub(crate) fn fill_if_empty(self, ir: &mut Ir) -> bool {
        let Some(end) = self.body(ir).ops(ir).next().filter(|op| op.is::<YieldOp>(ir)) else {
            return false;
        };
        let are_tensors = end.operand_types(ir).all(|ty| TfTensor::accepts(ir, ty));
        let values = if are_tensors { end.operands(ir).to_vec() } else { Vec::new() };
        let types: Vec<Type> = values.iter().map(|value| value.ty(ir)).collect();
        let name = match values.len() {
            0 => "tf.NoOp",
            1 => "tf.Identity",
            _ => "tf.IdentityN",
        };
        let loc = self.loc(ir);
        let filler = tf::create(&mut OpBuilder::before(ir, end), name, loc, values, types, &[]);
        if are_tensors {
            ir.set_operands(end, &filler.results(ir).to_vec());
        }
        true
    }

    fn parse(p: &mut OpParser<'_>, state: &mut OperationState) -> Result<()> {
        let names = if p.is_next("(") { p.list("(", ")", OpParser::operand)? } else { Vec::new() };
        let controls = resolve_controls(p, &names, &[])?;
        if p.eat("wraps") {
            let op = p.generic_op()?;
            let body = p.empty_region();
            let mut b = OpBuilder::new(p.ir());
            let loc = op.loc(&b);
            let results = op.results(&b).to_vec();
            *state = OperationState::new(state.name(), loc);
            state.add_results(op.result_types(&b)).add_region(body);
            b.build_block(body, loc, &[], |b, _| {
                b.insert(op);
                b.create::<YieldOp>(loc, results);
            });
        } else {
            parse_body::<YieldOp>(p, state)?;
        }
        state.add_operands(controls).add_results([ControlType.to_type(p.context())]);
        p.attr_dict(state)
    }

    fn print(self, p: &mut OpPrinter<'_>) {
        let ir = p.ir();
        if !self.controls(ir).is_empty() {
            p.text("(").values(self.controls(ir)).text(")");
        }
        // The short form has room for one location and no attributes.
        let can_be_short = self.attrs(ir).next().is_none()
            && self.body(ir).exits(ir).all(|end| end.attrs(ir).next().is_none())
            && self.body(ir).ops(ir).all(|op| op.loc(ir) == self.loc(ir));
        match self.wrapped(ir) {
            Some(op) if can_be_short => p.text(" wraps ").generic_op(op),
            _ => p.text(" ").region(self.body(ir), RegionStyle::WHOLE).attr_dict(self, &[]),
        };
    }
}

impl KeepsConstants for IslandOp {}

impl RegionFlow for IslandOp {
    fn edges(&self, ir: &Ir) -> Vec<Edge> {
        let body = self.body(ir);
        let count = self.outputs(ir).len();
        vec![Edge::enter(body).without_values(), Edge::exit(body).targets(..count)]
    }
}
