//! From control flow that names functions to control flow with regions that call them.

use regionir::dialects::func;
use regionir::prelude::*;
use regionir::transforms::pass::{Pass, PassContext, PassOption};

use super::forms::{BRANCH_NAMES, TO_BOOL, other_form};
use crate::tf;

/// How [`functional_control_flow_to_regions`] works.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ToRegionsOptions {
    /// Whether the condition of a loop yields its arguments after its boolean. Only then is a
    /// `tf.GeneratorDataset` converted.
    pub allow_passthrough_args: bool,
}

/// `tf-functional-control-flow-to-regions`: turns each `tf.If`, `tf.Case` and `tf.While` within
/// `root` into its form with regions, each of which calls one of the functions. Returns whether
/// there was any.
///
/// # Errors
///
/// If an op names a function that is not in its own symbol table.
#[doc(alias = "tf-functional-control-flow-to-regions")]
pub fn functional_control_flow_to_regions(
    ir: &mut Ir,
    root: impl Into<Op>,
    options: ToRegionsOptions,
) -> Result<bool> {
    let mut walker = root.into().walker().post_order();
    let mut tables = SymbolTables::new();
    let mut has_changed = false;
    while let Some(op) = walker.next(ir) {
        let is_branch = op.is::<tf::IfOp>(ir) || op.is::<tf::CaseOp>(ir);
        let references = match op.cast::<tf::GeneratorDatasetOp>(ir) {
            Some(generator) if options.allow_passthrough_args => generator_functions(ir, generator),
            None if is_branch || op.is::<tf::WhileOp>(ir) => tf::callees::references(ir, op),
            _ => continue,
        };
        let mut callees = Vec::new();
        for reference in references {
            callees.push(resolve(ir, op, reference, &mut tables)?);
        }

        let mut b = OpBuilder::before(ir, op);
        let new = if is_branch {
            convert_branch(&mut b, op, &callees)
        } else {
            convert_loop(&mut b, op, &callees, options)
        };
        ir.replace_op(op, new);
        has_changed = true;
    }
    Ok(has_changed)
}

/// The functions of `op`. They run later, when the dataset is read, so no edges lead to them.
fn generator_functions(ir: &Ir, op: tf::GeneratorDatasetOp) -> Vec<Attr> {
    let functions = [op.init_func(ir), op.next_func(ir), op.finalize_func(ir)];
    functions.into_iter().map(|function| function.to_attr(ir)).collect()
}

/// The function that `reference` means to `op`, which a `func.call` must be able to name.
fn resolve(ir: &Ir, op: Op, reference: Attr, tables: &mut SymbolTables) -> Result<func::FuncOp> {
    let is_flat = FlatSymbolRef::from_attr(ir, reference).is_some();
    match tables.resolve(ir, op, reference).and_then(|symbol| symbol.cast(ir)) {
        Some(function) if is_flat => Ok(function),
        _ => {
            let name = reference.display(ir);
            Err(op.error(ir, format!("failed to convert to region form: it cannot call {name}")))
        }
    }
}

/// Converts a `tf.If` or a `tf.Case`, whose regions capture its inputs.
fn convert_branch(b: &mut OpBuilder<'_>, op: Op, callees: &[func::FuncOp]) -> Op {
    let loc = op.loc(b);
    let mut selector = op.operand_at(b, 0);
    let mut attrs: Vec<NamedAttr> = tf::private_attrs(b, op).collect();
    let mut state = if op.is::<tf::IfOp>(b) {
        selector = to_bool(b, loc, selector, &attrs);
        for (key, callee) in BRANCH_NAMES.into_iter().zip(callees) {
            attrs.retain(|attr| attr.name.as_bytes(b) != key.as_bytes());
            if let Some(name) = op.attr(b, key).or(callee.attr(b, "sym_name"))
                && name.as_ident(b).is_some()
            {
                attrs.push(b.named_attr(key, name));
            }
        }
        other_form::<tf::IfRegionOp>(b, op)
    } else {
        other_form::<tf::CaseRegionOp>(b, op)
    };
    state.add_operands([selector]).add_attrs(attrs).add_empty_regions(callees.len());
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

/// Converts a `tf.While` or a `tf.GeneratorDataset`, whose regions take the same arguments as their
/// callees.
fn convert_loop(
    b: &mut OpBuilder<'_>,
    op: Op,
    callees: &[func::FuncOp],
    options: ToRegionsOptions,
) -> Op {
    let loc = op.loc(b);
    let is_while = op.is::<tf::WhileOp>(b);
    let mut state = if is_while {
        other_form::<tf::WhileRegionOp>(b, op)
    } else {
        other_form::<tf::GeneratorDatasetRegionOp>(b, op)
    };
    state.add_operands(op.operands(b)).add_attrs(tf::private_attrs(b, op));
    let new = b.create_op(state.add_empty_regions(callees.len()));
    for (index, &callee) in callees.iter().enumerate() {
        b.build_block(new.region_at(b, index), loc, &input_types(b, callee), |b, arguments| {
            let mut results = call(b, loc, callee, arguments);
            let is_condition = is_while && index == 0;
            if is_condition {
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

fn input_types(ir: &Ir, function: func::FuncOp) -> Vec<Type> {
    function.function_type(ir).signature(ir).map_or(Vec::new(), |(inputs, _)| inputs.to_vec())
}

/// Builds a call of `callee`, with casts of `values` to its input types, and returns the results.
fn call(b: &mut OpBuilder<'_>, loc: Loc, callee: func::FuncOp, values: &[Value]) -> Vec<Value> {
    let types = input_types(b, callee);
    let convert = |(&value, ty): (&Value, Type)| {
        if value.ty(b) == ty { value } else { tf::cast(b, loc, value, ty) }
    };
    let arguments: Vec<Value> = values.iter().zip(types).map(convert).collect();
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

/// [`functional_control_flow_to_regions`] as a pass.
#[derive(Clone, Default)]
pub(super) struct ToRegions {
    options: ToRegionsOptions,
}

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
        vec![PassOption::new(
            "allow-passthrough-args",
            summary,
            &mut self.options.allow_passthrough_args,
        )]
    }

    fn run(&self, ir: &mut Ir, op: Op, _: &mut PassContext) -> Result<()> {
        functional_control_flow_to_regions(ir, op, self.options).map(drop)
    }
}
