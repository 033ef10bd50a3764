//! The device's end of a transfer: an op that sends values to the host and waits for its answer.

use regionir::dialects::func::{FuncOp, ReturnOp};
use regionir::prelude::*;
use regionir::transforms::analysis::reachable_symbols;
use regionir::transforms::capture;

use super::sharding::Sharding;
use super::types::is_dynamic;
use crate::tf::{self, IfRegionOp};

/// Host ops that move together, and the values that cross for them.
pub(super) struct Exchange<'a> {
    /// The ops, which are still on the device.
    pub(super) members: &'a [Op],
    /// The values that the device sends to the host.
    pub(super) inputs: Vec<Value>,
    /// The values that the host sends back.
    pub(super) outputs: Vec<Value>,
    /// The names that pair each of the two sends with its receive.
    pub(super) inputs_key: Attr,
    pub(super) outputs_key: Attr,
}

impl<'a> Exchange<'a> {
    pub(super) fn new(
        ir: &Ir,
        members: &'a [Op],
        inputs: Vec<Value>,
        outputs: Vec<Value>,
        channel: usize,
    ) -> Self {
        let inputs_key = match members {
            [only] if only.is::<IfRegionOp>(ir) && inputs.len() == 1 => {
                format!("if_predicate_channel_{channel}")
            }
            _ => format!("host_compute_channel_{channel}_args"),
        };
        let outputs_key = format!("host_compute_channel_{channel}_retvals");
        Self {
            members,
            inputs,
            outputs,
            inputs_key: ir.string_attr(inputs_key),
            outputs_key: ir.string_attr(outputs_key),
        }
    }

    pub(super) fn last_member(&self) -> Op {
        self.members[self.members.len() - 1]
    }

    /// Builds the exchange before the last member, and returns the device's value for each output.
    pub(super) fn build(
        &self,
        ir: &mut Ir,
        sharding: Option<&mut Sharding>,
        tables: &mut SymbolTables,
    ) -> Result<Vec<Value>> {
        let last = self.last_member();
        let needs_shapes = self.outputs.iter().any(|&output| is_dynamic(ir, output));
        let shape_module = if needs_shapes { self.shape_module(ir, tables) } else { Vec::new() };
        let mut attrs = vec![
            ("send_key", self.inputs_key),
            ("recv_key", self.outputs_key),
            ("host_mlir_module", ir.string_attr(shape_module)),
        ];
        let mut inputs = self.inputs.clone();
        let mut types: Vec<Type> = self.outputs.iter().map(|output| output.ty(ir)).collect();
        let loc = last.loc(ir);
        let mut b = OpBuilder::before(ir, last);
        let name = "tf._XlaHostComputeMlir";

        let Some(sharding) = sharding else {
            return Ok(tf::create(&mut b, name, loc, inputs, types, &attrs).results(&b).to_vec());
        };
        for ty in &mut types {
            *ty = sharding.shard_type(&b, last, *ty)?;
        }
        for input in &mut inputs {
            *input = sharding.shard(&mut b, last, *input)?;
        }
        attrs.push(("manual_sharding", b.bool_attr(true)));
        let shards = tf::create(&mut b, name, loc, inputs, types, &attrs).results(&b).to_vec();
        let join = |(shard, &output)| sharding.join(&mut b, loc, shard, output);
        Ok(shards.into_iter().zip(&self.outputs).map(join).collect())
    }

    /// The text of a module whose function computes the outputs. TensorFlow infers their shapes
    /// from it, once those of the inputs are known.
    fn shape_module(&self, ir: &mut Ir, tables: &mut SymbolTables) -> Vec<u8> {
        let types_of =
            |values: &[Value]| -> Vec<Type> { values.iter().map(|value| value.ty(ir)).collect() };
        let input_types = types_of(&self.inputs);
        let function_type = ir.function_type(&input_types, &types_of(&self.outputs));
        let name = SymbolName(ir.ident("host_func"));
        let loc = self.members[0].loc(ir);

        let mut b = OpBuilder::new(ir);
        let module = b.create::<ModuleOp>(loc, ());
        b.set_insertion_point_to_end(module.body(&b));
        let function = b.create::<FuncOp>(loc, (name, function_type));
        b.build_block(function.body(&b), loc, &input_types, |b, arguments| {
            let mut mapping = Mapping::new();
            for (&input, &argument) in self.inputs.iter().zip(arguments) {
                mapping.map_value(input, argument);
            }
            for &member in self.members {
                // Use a placeholder for a value that does not cross. It is not an argument, and
                // only its type matters here.
                let used: Vec<Value> =
                    capture::uses_from_outside(b, member).map(|operand| operand.value(b)).collect();
                for value in used {
                    if mapping.value(value).is_none() {
                        let ty = value.ty(b);
                        let placeholder = tf::create(b, "tf.Placeholder", loc, [], [ty], &[]);
                        mapping.map_value(value, placeholder.result_at(b, 0));
                    }
                }
                b.clone_op_with(member, &mut mapping);
            }
            let results: Vec<Value> =
                self.outputs.iter().filter_map(|&output| mapping.value(output)).collect();
            b.create::<ReturnOp>(loc, &results[..]);
        });

        for symbol in referenced_symbols(&b, self.members, tables) {
            b.clone_op(symbol);
        }

        let mut text = Vec::new();
        module.write(ir, PrintOptions::default(), &mut text).expect("a vector takes any text");
        ir.erase_op(module);
        text
    }
}

/// The symbols in the table of `ops` that they refer to, directly or through other symbols. For
/// `@a::@b` that is `@a`, which holds `@b`.
fn referenced_symbols(ir: &Ir, ops: &[Op], tables: &mut SymbolTables) -> Vec<Op> {
    let table = ops[0].parent_symbol_table(ir);
    let is_in_table = |op: Op| op.parent_op(ir) == table;
    let roots: HandleSet<Op> = ops.iter().copied().collect();
    let reached = reachable_symbols(ir, roots.iter(), tables, |op, users| {
        if roots.contains(op) || is_in_table(op) {
            users.extend(op.walk(ir));
        }
    });
    reached.iter().filter(|&op| is_in_table(op)).collect()
}
