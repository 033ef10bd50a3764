//! From control flow with regions to control flow that names functions.

use regionir::dialects::func;
use regionir::prelude::*;
use regionir::transforms::{capture, graph, outline};

use super::forms::{BRANCH_NAMES, TO_BOOL, other_form};
use super::navigation::terminator;
use super::reuse;
use crate::checks::ensure;
use crate::passes::functions::functions;
use crate::passes::names::OpNames;
use crate::tf;

/// `tf-region-control-flow-to-functional`: turns each `tf.IfRegion`, `tf.CaseRegion`,
/// `tf.WhileRegion` and `tf.GeneratorDatasetRegion` into its form with functions. `root` is a
/// function, or a module of them. Returns whether there was any such op.
///
/// Regions that only call a function are replaced by that function. The others become private
/// functions at the start of the module.
///
/// # Errors
///
/// Fails if a region captures a value that the new op cannot pass in:
///
/// - in a generator, any value but a constant;
/// - in the other ops, a value that is not a tensor.
#[doc(alias = "tf-region-control-flow-to-functional")]
pub fn region_control_flow_to_functional(ir: &mut Ir, root: impl Into<Op>) -> Result<bool> {
    let root = root.into();
    let revision = ir.revision();
    graph::preserve_edges(ir, root, |ir| convert_within(ir, root))?;
    Ok(ir.revision() != revision)
}

fn convert_within(ir: &mut Ir, root: Op) -> Result<()> {
    let functions = match root.cast::<func::FuncOp>(ir) {
        Some(function) => vec![function],
        None => functions(ir, root),
    };
    let mut outliner = Outliner::default();
    for function in functions.into_iter().rev() {
        let mut walker = function.walker().post_order();
        while let Some(op) = walker.next(ir) {
            if let Some(op) = op.cast(ir) {
                outliner.convert_if(ir, op)?;
            } else if let Some(op) = op.cast(ir) {
                outliner.convert_case(ir, op)?;
            } else if let Some(op) = op.cast(ir) {
                outliner.convert_while(ir, op)?;
            } else if let Some(op) = op.cast(ir) {
                outliner.convert_generator(ir, op)?;
            }
        }
    }
    Ok(())
}

#[derive(Default)]
struct Outliner {
    names: OpNames,
    tables: SymbolTables,
}

impl Outliner {
    fn convert_if(&mut self, ir: &mut Ir, op: tf::IfRegionOp) -> Result<()> {
        let (functions, inputs) = match reuse::branches(ir, op) {
            Some(found) => found,
            None => {
                let inputs = isolate(ir, *op);
                let then_function = self.outline_branch(ir, op, 0, "then")?;
                let else_function = self.outline_branch(ir, op, 1, "else")?;
                ([then_function, else_function], inputs)
            }
        };
        check_inputs(ir, *op, &inputs)?;

        // A `tf.If` takes a condition of any type, so it needs no `tf.ToBool`.
        let condition = op.condition(ir);
        let to_bool = condition.defining_op(ir).filter(|source| source.name(ir) == TO_BOOL);
        let tested = to_bool.and_then(|to_bool| to_bool.operands(ir).get(0)).unwrap_or(condition);
        let mut state = functional::<tf::IfOp>(ir, *op);
        state.add_operands([tested]).add_operands(inputs);
        add_functions(ir, &mut state, ["then_branch", "else_branch"], functions);
        replace(ir, *op, &state);
        if let Some(to_bool) = to_bool
            && !to_bool.is_used(ir)
        {
            ir.erase_op(to_bool);
        }
        Ok(())
    }

    fn convert_case(&mut self, ir: &mut Ir, op: tf::CaseRegionOp) -> Result<()> {
        let inputs = isolate(ir, *op);
        check_inputs(ir, *op, &inputs)?;
        let mut branches = Vec::new();
        for index in 0..op.regions(ir).len() {
            let name = self.outline(ir, *op, index, &format!("branch{index}"))?;
            branches.push(FlatSymbolRef(name).to_attr(ir));
        }
        let mut state = functional::<tf::CaseOp>(ir, *op);
        state.add_operands([op.branch_index(ir)]).add_operands(inputs);
        state.add_attr(ir.named_attr("branches", ir.array_attr(&branches)));
        replace(ir, *op, &state);
        Ok(())
    }

    fn convert_while(&mut self, ir: &mut Ir, op: tf::WhileRegionOp) -> Result<()> {
        let functions = match reuse::loop_functions(ir, op) {
            Some(functions) => functions,
            None => {
                // The function of a condition returns only the boolean.
                let exit = terminator(ir, op.cond(ir));
                ir.set_operands(exit, &[exit.operand_at(ir, 0)]);
                copy_constants(ir, *op);
                let captured = capture::into_slots(ir, op)?;
                check_inputs(ir, *op, &captured)?;
                [self.outline(ir, *op, 0, "cond")?, self.outline(ir, *op, 1, "body")?]
            }
        };
        let mut state = functional::<tf::WhileOp>(ir, *op);
        state.add_operands(op.operands(ir));
        add_functions(ir, &mut state, ["cond", "body"], functions);
        replace(ir, *op, &state);
        Ok(())
    }

    fn convert_generator(&mut self, ir: &mut Ir, op: tf::GeneratorDatasetRegionOp) -> Result<()> {
        copy_constants(ir, *op);
        let is_closed = capture::values_defined_above(ir, op.regions(ir)).is_empty();
        ensure!(is_closed, op, ir, "failed to convert to functional form: it captures values");

        // TensorFlow names every generator, even one whose functions are all reused. That takes a
        // number, so the functions of later generators get the same names as in TensorFlow.
        self.names.of(ir, op);
        let mut state = other_form::<tf::GeneratorDatasetOp>(ir, *op);
        state.add_operands(op.operands(ir));
        for (index, part) in ["init", "next", "finalize"].into_iter().enumerate() {
            let function = match reuse::forwarded_to(ir, op.region_at(ir, index)) {
                Some(function) => function,
                None => self.outline(ir, *op, index, part)?,
            };
            add_functions(ir, &mut state, [&format!("{part}_func")], [function]);
        }
        replace(ir, *op, &state);
        Ok(())
    }

    /// Outlines a region of `op` under the name that the op remembers for it, if there is one.
    fn outline_branch(
        &mut self,
        ir: &mut Ir,
        op: tf::IfRegionOp,
        index: usize,
        part: &str,
    ) -> Result<Ident> {
        let wanted = op.attr(ir, BRANCH_NAMES[index]).and_then(|name| name.as_ident(ir));
        match wanted.filter(|name| !name.as_bytes(ir).is_empty()) {
            Some(base) => {
                let name = self.names.numbered(ir, base).as_bytes(ir).to_vec();
                self.outline_as(ir, op.region_at(ir, index), &name)
            }
            None => self.outline(ir, *op, index, part),
        }
    }

    /// Outlines a region of `op` under the name of `op` and of the `part` that the region plays.
    fn outline(&mut self, ir: &mut Ir, op: Op, index: usize, part: &str) -> Result<Ident> {
        let name = [self.names.of(ir, op).as_bytes(ir), b"_", part.as_bytes()].concat();
        self.outline_as(ir, op.region_at(ir, index), &name)
    }

    fn outline_as(&mut self, ir: &mut Ir, region: Region, name: &[u8]) -> Result<Ident> {
        let outlined = outline::body(ir, region, name, &func::Outlining, &mut self.tables)?;
        let module = outlined.function.parent_block(ir).expect("it is in a symbol table");
        ir.move_op(outlined.function, InsertionPoint::Start(module));
        Ok(outlined.name)
    }
}

/// Gives each region of `op` its own copies of the constants that it captures.
fn copy_constants(ir: &mut Ir, op: Op) {
    for index in 0..op.regions(ir).len() {
        capture::copy_constants(ir, op.region_at(ir, index), |_, _| true);
    }
}

/// Gives each region of `op` copies of its constants, and an argument for each other value that any
/// of the regions captures.
fn isolate(ir: &mut Ir, op: Op) -> Vec<Value> {
    copy_constants(ir, op);
    let regions: Vec<Region> = op.regions(ir).collect();
    capture::isolate_together(ir, &regions, [])
}

fn check_inputs(ir: &Ir, op: Op, inputs: &[Value]) -> Result<()> {
    let are_tensors = inputs.iter().all(|value| AnyTensor::accepts(ir, value.ty(ir)));
    ensure!(are_tensors, op, ir, "failed to convert to functional form: it captures a non-tensor");
    Ok(())
}

/// The initial state of the op `New`, which names functions in place of the regions of `old`.
fn functional<New: DeclaredOp>(ir: &Ir, old: Op) -> OperationState {
    let propagate = ir.named_attr("_xla_propagate_compile_time_consts", ir.bool_attr(true));
    let mut state = other_form::<New>(ir, old);
    state.add_attrs(tf::private_attrs(ir, old).filter(|attr| attr.name != propagate.name));
    state.add_attr(propagate);
    state
}

fn add_functions<const N: usize>(
    ir: &Ir,
    state: &mut OperationState,
    keys: [&str; N],
    functions: [Ident; N],
) {
    let attr = |(key, function)| ir.named_attr(key, FlatSymbolRef(function).to_attr(ir));
    state.add_attrs(keys.into_iter().zip(functions).map(attr));
}

fn replace(ir: &mut Ir, old: Op, state: &OperationState) {
    let new = OpBuilder::before(ir, old).create_op(state);
    ir.replace_op(old, new);
}
