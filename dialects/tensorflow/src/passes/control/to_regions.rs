//! From control flow that names functions to control flow with regions that call them.

use regionir::dialects::func;
use regionir::prelude::*;
use regionir::transforms::pass::{Pass, PassContext, PassOption};

use super::{BRANCH_NAMES, TO_BOOL, other_form};
use crate::tf;

/// How [`functional_control_flow_to_regions`] works.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ToRegionsOptions {
    /// Whether the condition of a loop yields its arguments after its flag. Only then is a
    /// `tf.GeneratorDataset` converted.
    pub allow_passthrough_args: bool,
}

/// `tf-functional-control-flow-to-regions`: turns each `tf.If`, `tf.Case` and `tf.While` within
/// `root` into its form with regions, each of which calls one of the functions.
///
/// # Errors
///
/// If an op names a function that is not in its own symbol table.
#[doc(alias = "tf-functional-control-flow-to-regions")]
pub fn functional_control_flow_to_regions(
    ir: &mut Ir,
    root: impl Into<Op>,
    options: ToRegionsOptions,
) -> Result<()> {
    let mut walker = root.into().walker().post_order();
    let mut tables = SymbolTables::new();
    while let Some(op) = walker.next(ir) {
        let references = references(ir, op, options);
        if references.is_empty() {
            continue;
        }
        let callees = references.iter().map(|&reference| {
            let is_flat = FlatSymbolRef::from_attr(ir, reference).is_some();
            let callee = tables.resolve(ir, op, reference).and_then(|it| it.cast(ir));
            callee.filter(|_| is_flat).ok_or_else(|| {
                let name = reference.display(ir);
                op.error(ir, format!("failed to convert to region form: it cannot call {name}"))
            })
        });
        let callees = callees.collect::<Result<Vec<func::FuncOp>>>()?;
        let mut b = OpBuilder::before(ir, op);
        let new = match op.name(&b) {
            "tf.If" | "tf.Case" => convert_branch(&mut b, op, &callees),
            _ => convert_loop(&mut b, op, &callees, options),
        };
        ir.replace_op(op, new);
    }
    Ok(())
}

/// The functions of `op` in the order of the new regions, if it is to be converted.
fn references(ir: &Ir, op: Op, options: ToRegionsOptions) -> Vec<Attr> {
    let names: &[&str] = match op.name(ir) {
        "tf.If" => &["then_branch", "else_branch"],
        "tf.Case" => &["branches"],
        "tf.While" => &["cond", "body"],
        "tf.GeneratorDataset" if options.allow_passthrough_args => {
            &["init_func", "next_func", "finalize_func"]
        }
        _ => &[],
    };
    let attrs = names.iter().filter_map(|name| op.attr(ir, name));
    attrs.flat_map(|attr| attr.as_array(ir).map_or(vec![attr], <[Attr]>::to_vec)).collect()
}

fn convert_branch(b: &mut OpBuilder<'_>, op: Op, callees: &[func::FuncOp]) -> Op {
    let loc = op.loc(b);
    let mut choice = op.operand_at(b, 0);
    let mut private: Vec<NamedAttr> = tf::private_attrs(b, op).collect();
    let mut state = if op.is::<tf::IfOp>(b) {
        choice = to_bool(b, loc, choice, &private);
        for (name, callee) in BRANCH_NAMES.into_iter().zip(callees) {
            let written = op.attr(b, name);
            private.retain(|attr| attr.name.as_bytes(b) != name.as_bytes());
            let value =
                written.or(callee.attr(b, "sym_name")).filter(|it| it.as_ident(b).is_some());
            private.extend(value.map(|value| b.named_attr(name, value)));
        }
        other_form::<tf::IfRegionOp>(b, op)
    } else {
        other_form::<tf::CaseRegionOp>(b, op)
    };
    state.add_operands([choice]).add_attrs(private).add_empty_regions(callees.len());
    let new = b.create_op(&state);
    let inputs = op.operands(b).slice(1..).to_vec();
    for (index, &callee) in callees.iter().enumerate() {
        b.build_block(new.region_at(b, index), loc, &[], |b, _| {
            let results = call(b, loc, callee, &inputs);
            b.create::<tf::YieldOp>(loc, results);
        });
    }
    new
}

/// Converts a `tf.While` or a `tf.GeneratorDataset`, whose regions take what their callees do.
fn convert_loop(
    b: &mut OpBuilder<'_>,
    op: Op,
    callees: &[func::FuncOp],
    options: ToRegionsOptions,
) -> Op {
    let loc = op.loc(b);
    let is_while = op.is::<tf::WhileOp>(b);
    let mut state = match is_while {
        true => other_form::<tf::WhileRegionOp>(b, op),
        false => other_form::<tf::GeneratorDatasetRegionOp>(b, op),
    };
    state.add_operands(op.operands(b)).add_attrs(tf::private_attrs(b, op));
    let new = b.create_op(state.add_empty_regions(callees.len()));
    for (index, &callee) in callees.iter().enumerate() {
        b.build_block(new.region_at(b, index), loc, &inputs(b, callee), |b, arguments| {
            let mut results = call(b, loc, callee, arguments);
            if is_while && index == 0 {
                results = results.into_iter().map(|flag| to_bool(b, loc, flag, &[])).collect();
                if options.allow_passthrough_args {
                    results.extend(arguments);
                }
            }
            b.create::<tf::YieldOp>(loc, results);
        });
    }
    new
}

fn inputs(ir: &Ir, function: func::FuncOp) -> Vec<Type> {
    function.function_type(ir).signature(ir).map_or(Vec::new(), |(inputs, _)| inputs.to_vec())
}

fn call(b: &mut OpBuilder<'_>, loc: Loc, callee: func::FuncOp, values: &[Value]) -> Vec<Value> {
    let types = inputs(b, callee);
    let fit = |(&value, ty): (&Value, Type)| {
        if value.ty(b) == ty { value } else { tf::cast(b, loc, value, ty) }
    };
    let arguments: Vec<Value> = values.iter().zip(types).map(fit).collect();
    b.create::<func::CallOp>(loc, (callee, arguments)).results(b).to_vec()
}

/// `value` as a `tensor<i1>`.
fn to_bool(b: &mut OpBuilder<'_>, loc: Loc, value: Value, attrs: &[NamedAttr]) -> Value {
    let flag = b.tensor_type(&[], b.bool_type());
    if value.ty(b) == flag {
        return value;
    }
    let mut state = OperationState::new(b.op_name(TO_BOOL), loc);
    state.add_operands([value]).add_results([flag]).add_attrs(attrs.iter().copied());
    b.create_op(&state).result_at(b, 0)
}

#[derive(Clone, Default)]
pub(super) struct ToRegions(ToRegionsOptions);

impl Pass for ToRegions {
    fn name(&self) -> &'static str {
        "tf-functional-control-flow-to-regions"
    }

    fn summary(&self) -> &'static str {
        "Gives TensorFlow's branches and loops regions that call their functions"
    }

    fn anchor(&self) -> Option<&'static str> {
        Some("builtin.module")
    }

    fn options(&mut self) -> Vec<PassOption<'_>> {
        let summary = "Loop conditions yield their arguments too, and generators are converted";
        vec![PassOption::new("allow-passthrough-args", summary, &mut self.0.allow_passthrough_args)]
    }

    fn run(&self, ir: &mut Ir, op: Op, _: &mut PassContext) -> Result<()> {
        functional_control_flow_to_regions(ir, op, self.0)
    }
}
