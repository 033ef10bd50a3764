//! The host's program while it is built, and its end of each transfer.

use regionir::prelude::*;

use super::plan::Plan;
use crate::passes::clusters::host_device;
use crate::tf;
use crate::tf_type::StringType;

/// The program of the first host. It stays detached until [`Host::into_programs`].
pub(super) struct Host {
    program: Block,
    /// The program and the blocks of the host copies within it.
    blocks: HandleSet<Block>,
    /// The value that names the compiled cluster. Each transfer takes it.
    program_key: Value,
    /// The number of the core, which in a replicated cluster is an operand of each transfer.
    ordinal: Option<Value>,
    device_type: Option<Attr>,
    /// The ops that name the core, each with the attribute that holds the number.
    core_attrs: HandleMap<Op, &'static str>,
    channel_count: usize,
}

impl Host {
    pub(super) fn new(ir: &mut Ir, plan: &Plan) -> Self {
        let loc = plan.cluster.loc(ir);
        let device_type = plan.cluster.attr(ir, "_xla_compile_device_type");
        let program = detached_block(ir, loc);
        let mut b = OpBuilder::at_end(ir, program);
        let key_type = b.tensor_type(&[Some(3)], StringType.to_type(&b));
        let name = "tf._XlaCompileMlirPlaceholderProgramKey";
        let mut host = Self {
            program,
            blocks: [program].into_iter().collect(),
            program_key: tf::create(&mut b, name, loc, [], [key_type], &[]).result_at(&b, 0),
            ordinal: None,
            device_type: device_type.filter(|attr| attr.as_ident(&b).is_some()),
            core_attrs: HandleMap::new(),
            channel_count: 0,
        };
        if host_device::is_replicated(&b, plan.cluster) {
            let ty = b.tensor_type(&[], b.int_type(64));
            let ordinal = if plan.has_tpus {
                let op = tf::create(&mut b, "tf._TPUDeviceOrdinalPlaceholder", loc, [], [ty], &[]);
                host.name_core(&mut b, op, "logical_core");
                op.result_at(&b, 0)
            } else {
                let zero = b.dense_int_attr(ty, [0]).expect("the type has one element");
                tf::constant(&mut b, loc, zero)
            };
            host.ordinal = Some(ordinal);
        }
        host
    }

    pub(super) fn program(&self) -> Block {
        self.program
    }

    /// Counts `block`, which belongs to a host copy, as a part of the program.
    pub(super) fn adopt(&mut self, block: Block) {
        self.blocks.insert(block);
    }

    /// Whether `value` is defined by an op that is already on the host.
    pub(super) fn defines(&self, ir: &Ir, value: Value) -> bool {
        value.parent_block(ir).is_some_and(|block| self.blocks.contains(block))
    }

    /// The number of a new channel.
    pub(super) fn new_channel(&mut self) -> usize {
        self.channel_count += 1;
        self.channel_count - 1
    }

    /// Builds an op that receives values of `types` from the device.
    pub(super) fn receive(
        &mut self,
        b: &mut OpBuilder<'_>,
        loc: Loc,
        key: Attr,
        types: &[Type],
    ) -> Op {
        self.transfer(b, "tf._XlaRecvAtHost", loc, key, &[], types)
    }

    /// Builds an op that sends `values` to the device.
    pub(super) fn send(&mut self, b: &mut OpBuilder<'_>, loc: Loc, key: Attr, values: &[Value]) {
        self.transfer(b, "tf._XlaSendFromHost", loc, key, values, &[]);
    }

    /// Builds a send or a receive. In a replicated cluster it is the `V2` op, which takes the core
    /// as an operand.
    fn transfer(
        &mut self,
        b: &mut OpBuilder<'_>,
        name: &str,
        loc: Loc,
        key: Attr,
        values: &[Value],
        types: &[Type],
    ) -> Op {
        let name = if self.ordinal.is_some() { &format!("{name}V2") } else { name };
        let mut attrs = vec![("key", key), ("_xla_has_host_transfer", b.bool_attr(true))];
        attrs.extend(self.device_type.map(|kind| ("device_type", kind)));
        let operands = values.iter().copied().chain([self.program_key]).chain(self.ordinal);
        let op = tf::create(b, name, loc, operands, types.iter().copied(), &attrs);
        if self.ordinal.is_none() {
            self.name_core(b, op, "device_ordinal");
        }
        op
    }

    /// Makes the attribute `name` of `op` name the core, here and in each copy of the program.
    fn name_core(&mut self, ir: &mut Ir, op: Op, name: &'static str) {
        set_core(ir, op, name, 0);
        self.core_attrs.insert(op, name);
    }

    /// The program of each host, as a block in a detached region, without a terminator.
    pub(super) fn into_programs(self, ir: &mut Ir, plan: &Plan) -> Vec<Block> {
        let mut prologue: Vec<Op> = [self.program_key]
            .into_iter()
            .chain(self.ordinal)
            .filter_map(|value| value.defining_op(ir))
            .collect();
        if self.channel_count == 0 {
            ir.erase_ops(prologue.drain(..));
        }
        // The other hosts run the whole program if it is mapped, and otherwise only its prologue.
        let shared = if plan.is_mapped { self.program.ops(ir).collect() } else { prologue };

        let mut programs = vec![self.program];
        for core in 1..plan.hosts.len() {
            let program = detached_block(ir, plan.cluster.loc(ir));
            let mut b = OpBuilder::at_end(ir, program);
            let mut mapping = Mapping::new();
            for &op in &shared {
                let copy = b.clone_op_with(op, &mut mapping);
                if let Some(name) = self.core_attrs.get(op) {
                    set_core(&mut b, copy, name, core);
                }
            }
            programs.push(program);
        }
        programs
    }
}

fn set_core(ir: &mut Ir, op: Op, name: &str, core: usize) {
    let number = ir.int_attr(ir.int_type(64), core as i64);
    ir.set_attr(op, name, number);
}

/// An empty block in a region that is in no op.
fn detached_block(ir: &mut Ir, loc: Loc) -> Block {
    let region = ir.create_region();
    let block = ir.create_block(loc, &[]);
    ir.move_block(block, BlockPosition::End(region));
    block
}
