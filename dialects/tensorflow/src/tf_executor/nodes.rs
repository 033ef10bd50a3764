//! The nodes that make branches and loops in a graph.

use regionir::prelude::*;

use super::graph::GraphOp;
use super::syntax::{Expansion, is_short, parse_short, parse_types, print_types, resolve_controls};
use super::types::{ControlType, TokenType, check_controls_last, data_operands};
use crate::checks::{MAX_RESULTS, ensure};
use crate::tf_type::{self, BoolTensor, I32Tensor};

/// The default of `parallel_iterations`.
const DEFAULT_ITERATIONS: i64 = 10;

/// The type of a scalar tensor of integers with `width` bits.
fn scalar(ctx: &Context, width: u32) -> Type {
    ctx.tensor_type(&[], ctx.int_type(width))
}

/// The types of a node that forwards one value.
fn forwarded(_: &Context, ty: Type) -> Expansion {
    Expansion { operands: vec![ty], results: vec![ty] }
}

/// Gives ops the form `%operands : types {attrs}`.
macro_rules! plain_syntax {
    ($($name:ident: $expand:expr;)*) => {$(
        impl $name {
            fn parse(p: &mut OpParser<'_>, state: &mut OperationState) -> Result<()> {
                let names = p.operands()?;
                parse_types(p, state, &names, $expand)
            }

            fn print(self, p: &mut OpPrinter<'_>) {
                let operands = self.operands(p.ir());
                print_types(p.text(" ").values(operands), *self, &[], $expand);
            }
        }
    )*};
}

plain_syntax! {
    SwitchOp: |ctx, ty| Expansion { operands: vec![ty, scalar(ctx, 1)], results: vec![ty, ty] };
    MergeOp: |ctx, ty| Expansion { operands: vec![ty, ty], results: vec![ty, scalar(ctx, 32)] };
    LoopCondOp: forwarded;
}

/// Checks that the first operand broadcasts to each result before the control.
fn check_broadcast(op: impl Into<Op>, ir: &Ir) -> Result<()> {
    let op = op.into();
    let data = op.operand_at(ir, 0).ty(ir);
    for (index, ty) in op.result_types(ir).enumerate().take(op.results(ir).len() - 1) {
        let is_valid = AnyTensor::accepts(ir, data) && tf_type::are_broadcastable(ir, data, ty);
        ensure!(is_valid, op, ir, "must have data that is broadcastable to result #{index}");
    }
    Ok(())
}

/// Checks that `op` may forward a value of type `from` as one of type `to`. It ignores subtypes.
fn check_forwarding(ir: &Ir, op: Op, from: Type, to: Type) -> Result<()> {
    let source = from.display(ir);
    let target = to.display(ir);
    ensure!(AnyTensor::accepts(ir, from), op, ir, "must have tensors as data, not '{source}'");
    let keeps_ref = tf_type::is_ref(ir, from) || !tf_type::is_ref(ir, to);
    ensure!(keeps_ref, op, ir, "cannot make the reference '{target}' of '{source}'");
    let element = |ty| tf_type::drop_subtypes(ir, tf_type::drop_ref(ir, ty));
    let is_valid = element(from) == element(to) && tf_type::do_shapes_broadcast(ir, from, to);
    ensure!(is_valid, op, ir, "has data of '{source}', which is not broadcastable to '{target}'");
    Ok(())
}

/// Sends its data to one of two outputs.
#[op("tf_executor.Switch", parent(GraphOp), custom_syntax, verify = check_broadcast)]
pub struct SwitchOp {
    data: Operand,
    #[ty(BoolTensor)]
    predicate: Operand,
    #[ty(ControlType)]
    controls: Vec<Operand>,
    #[hint("falseOutput")]
    false_output: OpResult,
    #[hint("trueOutput")]
    true_output: OpResult,
    #[ty(ControlType)]
    #[hint("control")]
    control: OpResult,
}

/// Sends its data to the output that an index picks.
#[op("tf_executor._SwitchN", parent(GraphOp), custom_syntax, verify = Self::check)]
pub struct SwitchNOp {
    #[ty(AnyTensor)]
    data: Operand,
    #[ty(I32Tensor)]
    index: Operand,
    #[ty(ControlType)]
    controls: Vec<Operand>,
    #[ty(AnyTensor)]
    #[hint("outputs")]
    outputs: Vec<OpResult>,
    #[ty(ControlType)]
    #[hint("control")]
    control: OpResult,
    num_outs: i64,
}

impl SwitchNOp {
    fn check(self, ir: &Ir) -> Result<()> {
        let count = self.outputs(ir).len();
        let is_valid = count > 0 && self.num_outs(ir) == count as i64;
        ensure!(is_valid, self, ir, "must have 'num_outs' outputs, and at least one");
        let data = self.data(ir).ty(ir);
        self.outputs(ir).types(ir).try_for_each(|ty| check_forwarding(ir, *self, data, ty))
    }

    fn expand(ctx: &Context, ty: Type, count: usize) -> Expansion {
        Expansion { operands: vec![ty, scalar(ctx, 32)], results: vec![ty; count] }
    }

    fn parse(p: &mut OpParser<'_>, state: &mut OperationState) -> Result<()> {
        let mut names = p.operands()?;
        p.expect("of")?;
        let start = p.mark();
        let count = p.integer::<usize>()?;
        if count > MAX_RESULTS {
            return Err(p.error_at(start, format_args!("expected at most {MAX_RESULTS} outputs")));
        }
        if p.is_next("(") {
            names.extend(p.list("(", ")", OpParser::operand)?);
        }
        state.set_property(p.context(), Self::NUM_OUTS, count as i64);
        parse_short(p, state, &names, |ctx, ty| Self::expand(ctx, ty, count))
    }

    fn print(self, p: &mut OpPrinter<'_>) {
        let ir = p.ir();
        let count = self.outputs(ir).len();
        // TensorFlow reads no function type here.
        if !is_short(ir, *self, |ctx, ty| Self::expand(ctx, ty, count)) {
            return p.generic_instead(self);
        }
        p.text(" ").values(self.operands(ir).slice(..2)).text(" of ").display(count);
        if !self.controls(ir).is_empty() {
            p.text(" (").values(self.controls(ir)).text(")");
        }
        print_types(p, *self, &["num_outs"], |ctx, ty| Self::expand(ctx, ty, count));
    }
}

/// Forwards whichever of its data operands is ready, and says which. Controls follow the data.
#[op("tf_executor.Merge", parent(GraphOp), custom_syntax, verify = Self::check)]
pub struct MergeOp {
    inputs: Vec<Operand>,
    #[ty(AnyTensor)]
    #[hint("output")]
    output: OpResult,
    #[ty(I32Tensor)]
    #[hint("value_index")]
    value_index: OpResult,
    #[ty(ControlType)]
    #[hint("control")]
    control: OpResult,
}

impl MergeOp {
    fn check(self, ir: &Ir) -> Result<()> {
        let data = data_operands(ir, *self);
        ensure!(!data.is_empty(), self, ir, "must have a data operand");
        let output = self.output(ir).ty(ir);
        data.types(ir).try_for_each(|ty| check_forwarding(ir, *self, ty, output))?;
        check_controls_last(self, ir)
    }
}

/// Takes a value into the frame of a loop.
#[op("tf_executor.Enter", parent(GraphOp), custom_syntax, verify = check_broadcast)]
pub struct EnterOp {
    data: Operand,
    #[ty(ControlType)]
    controls: Vec<Operand>,
    #[hint("output")]
    output: OpResult,
    #[ty(ControlType)]
    #[hint("control")]
    control: OpResult,
    frame_name: Ident,
    #[fallback(DEFAULT_ITERATIONS)]
    parallel_iterations: Option<i64>,
    #[fallback(false)]
    is_constant: Option<bool>,
}

impl EnterOp {
    fn parse(p: &mut OpParser<'_>, state: &mut OperationState) -> Result<()> {
        let names = p.operands()?;
        let ctx = p.context();
        p.expect("frame")?;
        state.set_property(ctx, Self::FRAME_NAME, p.string()?);
        let iterations =
            if p.eat("parallel_iterations") { p.integer::<i64>()? } else { DEFAULT_ITERATIONS };
        state.set_property(ctx, Self::PARALLEL_ITERATIONS, iterations);
        state.set_property(ctx, Self::IS_CONSTANT, p.eat("constant"));
        parse_types(p, state, &names, forwarded)
    }

    fn print(self, p: &mut OpPrinter<'_>) {
        let ir = p.ir();
        p.text(" ").values(self.operands(ir));
        p.text(" frame ").string(self.frame_name(ir).as_bytes(ir));
        if self.parallel_iterations(ir) != DEFAULT_ITERATIONS {
            p.text(" parallel_iterations ").display(self.parallel_iterations(ir));
        }
        if self.is_constant(ir) {
            p.text(" constant");
        }
        print_types(p, *self, &["frame_name", "parallel_iterations", "is_constant"], forwarded);
    }
}

/// Takes a value out of the frame of a loop.
#[op("tf_executor.Exit", parent(GraphOp), custom_syntax, verify = check_broadcast)]
pub struct ExitOp {
    data: Operand,
    #[ty(ControlType)]
    controls: Vec<Operand>,
    #[hint("output")]
    output: OpResult,
    #[ty(ControlType)]
    #[hint("control")]
    control: OpResult,
}

impl ExitOp {
    fn parse(p: &mut OpParser<'_>, state: &mut OperationState) -> Result<()> {
        let names = p.operands()?;
        parse_short(p, state, &names, forwarded)
    }

    fn print(self, p: &mut OpPrinter<'_>) {
        let ir = p.ir();
        // TensorFlow reads no function type here.
        if !is_short(ir, *self, forwarded) {
            return p.generic_instead(self);
        }
        print_types(p.text(" ").values(self.operands(ir)), *self, &[], forwarded);
    }
}

/// Forwards the flag that says whether a loop goes on.
#[op("tf_executor.LoopCond", parent(GraphOp), custom_syntax)]
pub struct LoopCondOp {
    #[ty(BoolTensor)]
    input: Operand,
    #[ty(ControlType)]
    controls: Vec<Operand>,
    #[ty(BoolTensor)]
    #[hint("output")]
    output: OpResult,
    #[ty(ControlType)]
    #[hint("control")]
    control: OpResult,
}

/// Where the back edge of a loop arrives.
#[op("tf_executor.NextIteration.Source", parent(GraphOp), custom_syntax, verify = Self::check)]
pub struct NextIterationSourceOp {
    #[hint("output")]
    output: OpResult,
    #[ty(TokenType)]
    #[hint("token")]
    token: OpResult,
    #[ty(ControlType)]
    #[hint("control")]
    control: OpResult,
}

impl NextIterationSourceOp {
    fn check(self, ir: &Ir) -> Result<()> {
        let token = self.token(ir);
        let is_tied =
            token.has_one_use(ir) && token.users(ir).all(|op| op.is::<NextIterationSinkOp>(ir));
        ensure!(is_tied, self, ir, "must have a token whose one user is a sink");
        Ok(())
    }

    fn expand(ctx: &Context, ty: Type) -> Expansion {
        Expansion { operands: Vec::new(), results: vec![ty, TokenType.to_type(ctx)] }
    }

    fn parse(p: &mut OpParser<'_>, state: &mut OperationState) -> Result<()> {
        parse_short(p, state, &[], Self::expand)
    }

    fn print(self, p: &mut OpPrinter<'_>) {
        let ir = p.ir();
        p.text(" : ").ty(self.output(ir).ty(ir)).attr_dict(self, &[]);
    }
}

/// Where the back edge of a loop leaves.
#[op("tf_executor.NextIteration.Sink", parent(GraphOp), custom_syntax, verify = Self::check)]
pub struct NextIterationSinkOp {
    #[ty(TokenType)]
    token: Operand,
    input: Operand,
    #[ty(ControlType)]
    controls: Vec<Operand>,
}

impl NextIterationSinkOp {
    fn check(self, ir: &Ir) -> Result<()> {
        let source = self.token(ir).defined_by::<NextIterationSourceOp>(ir);
        ensure!(source.is_some(), self, ir, "must take its token straight from a source");
        let ty = source.and_then(|source| source.result_types(ir).next());
        let is_valid = ty == Some(self.input(ir).ty(ir));
        ensure!(is_valid, self, ir, "must have an input of the type that its source gives");
        Ok(())
    }

    fn parse(p: &mut OpParser<'_>, state: &mut OperationState) -> Result<()> {
        p.expect("[")?;
        let mut names = vec![p.operand()?];
        p.expect("]")?;
        names.extend(p.operands()?);
        p.expect(":")?;
        let data = [TokenType.to_type(p.context()), p.ty()?];
        state.add_operands(resolve_controls(p, &names, &data)?);
        p.attr_dict(state)
    }

    fn print(self, p: &mut OpPrinter<'_>) {
        let ir = p.ir();
        p.text("[").value(self.token(ir)).text("] ").values(self.operands(ir).slice(1..));
        p.text(" : ").ty(self.input(ir).ty(ir)).attr_dict(self, &[]);
    }
}

/// Runs once all its controls have arrived, even those from a branch that was not taken.
#[op("tf_executor.ControlTrigger", parent(GraphOp), custom_syntax)]
pub struct ControlTriggerOp {
    #[ty(ControlType)]
    controls: Vec<Operand>,
    #[ty(ControlType)]
    control: OpResult,
}

impl ControlTriggerOp {
    fn parse(p: &mut OpParser<'_>, state: &mut OperationState) -> Result<()> {
        let names = p.operands()?;
        state.add_operands(resolve_controls(p, &names, &[])?);
        state.add_results([ControlType.to_type(p.context())]);
        p.attr_dict(state)
    }

    fn print(self, p: &mut OpPrinter<'_>) {
        let controls = self.controls(p.ir());
        if !controls.is_empty() {
            p.text(" ").values(controls);
        }
        p.attr_dict(self, &[]);
    }
}
