//! A machine that runs a cluster beside its hosts, which the kit's interpreter cannot.
//!
//! A value is a hash of how it was made. A split program must give each op the operands that it had
//! before, on the side that its mark names, and must neither deadlock nor leave a message unread.

use std::collections::{BTreeMap, VecDeque};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};

use regionir::prelude::*;
use regionir_testkit::Program;

use super::Suite;

/// Checks the programs of `suite`. A refused one must be unchanged.
pub(super) fn check(suite: &Suite) {
    let generator = suite.generator();
    let pipeline = suite.pipeline();
    let mut split_count = 0;
    for seed in 0..u64::from(suite.cases) {
        let input = generator.generate_seeded(seed);
        let mut output = input.clone();
        if let Err(error) = pipeline.run(&mut output.ir, output.module) {
            assert_eq!(output.to_string(), input.to_string(), "seed {seed}: {error}");
            continue;
        }
        output.ir.check_integrity().unwrap();
        assert!(
            !output.to_string().contains("_xla_outside_compilation = \""),
            "seed {seed}: a mark stays"
        );
        let mut expected = run(&input).unwrap();
        let found = run(&output).unwrap_or_else(|why| panic!("seed {seed}: {why}\n{output}"));
        if input.to_string().contains("_xla_map_outside_compilation") {
            let hosts = output
                .module
                .walk(&output.ir)
                .filter(|op| op.name(&output.ir) == "tf_device.launch");
            for core in 1..hosts.count() {
                expected.insert(Side::Host(core), expected[&Side::Host(0)].clone());
            }
        }
        assert!(found == expected, "seed {seed} behaves differently:\n{input}\n{output}");
        split_count += u32::from(found.contains_key(&Side::Host(0)));
    }
    assert!(split_count * 4 >= suite.cases * 3, "only {split_count} programs were split");
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Side {
    Device,
    Host(usize),
}

/// The ids and operands of the ops that each side has run, in order.
type Traces = BTreeMap<Side, Vec<(i64, Vec<u64>)>>;

/// One region that is running.
struct Thread {
    /// The op to run next, or `None` once the region has returned.
    next: Option<Op>,
    /// The op that ends it.
    last: Op,
    side: Side,
    /// Whether the exchange at `next` has sent its inputs.
    has_sent: bool,
}

struct Machine<'a> {
    ir: &'a Ir,
    values: HandleMap<Value, u64>,
    run_counts: HandleMap<Op, u64>,
    /// The unread messages for each key and core.
    channels: BTreeMap<(&'a str, usize), VecDeque<Vec<u64>>>,
    host_count: usize,
    traces: Traces,
}

fn run(program: &Program) -> Result<Traces, &'static str> {
    let ir = &program.ir;
    let body = program.entry_points().next().unwrap().region_at(ir, 0);
    let mut machine = Machine {
        ir,
        values: body.arguments(ir).zip(0..).collect(),
        run_counts: HandleMap::new(),
        channels: BTreeMap::new(),
        host_count: 0,
        traces: Traces::new(),
    };
    machine.run_together(vec![Thread::new(ir, body, Side::Device)])?;
    if machine.channels.values().any(|messages| !messages.is_empty()) {
        return Err("a message is never read");
    }
    Ok(machine.traces)
}

fn hash(parts: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(parts)
}

impl Thread {
    fn new(ir: &Ir, region: Region, side: Side) -> Self {
        let last = region.exits(ir).next().unwrap();
        Self { next: region.ops(ir).next(), last, side, has_sent: false }
    }
}

impl<'a> Machine<'a> {
    fn run_together(&mut self, mut threads: Vec<Thread>) -> Result<(), &'static str> {
        while threads.iter().any(|thread| thread.next.is_some()) {
            let mut has_advanced = false;
            for thread in &mut threads {
                has_advanced |= self.step(thread)?;
            }
            if !has_advanced {
                return Err("it deadlocks");
            }
        }
        Ok(())
    }

    fn operands(&self, op: Op) -> Vec<u64> {
        op.operands(self.ir).map(|operand| self.values[operand]).collect()
    }

    fn define(&mut self, values: Values<'_>, data: &[u64]) {
        assert_eq!(values.len(), data.len());
        for (value, &datum) in values.zip(data) {
            self.values.insert(value, datum);
        }
    }

    fn enter(&mut self, op: Op, region: usize, arguments: &[u64]) -> Option<Op> {
        let region = op.region_at(self.ir, region);
        self.define(region.arguments(self.ir), arguments);
        region.ops(self.ir).next()
    }

    fn finish(&mut self, op: Op, results: &[u64]) -> Option<Op> {
        self.define(op.results(self.ir), results);
        op.next_op(self.ir)
    }

    fn channel(&mut self, op: Op, key: &str, core: usize) -> &mut VecDeque<Vec<u64>> {
        let key = op.attr(self.ir, key).unwrap().as_str(self.ir).unwrap();
        self.channels.entry((key, core)).or_default()
    }

    /// Runs the next op of `thread`, and returns `false` if it must wait.
    fn step(&mut self, thread: &mut Thread) -> Result<bool, &'static str> {
        let ir = self.ir;
        let Some(op) = thread.next else { return Ok(false) };
        let operands = self.operands(op);
        let number = |name| op.attr(ir, name).and_then(|attr| attr.as_int(ir)?.to::<usize>());
        // The number of the core is an attribute, or else the last operand.
        let (core, context_len) = match number("device_ordinal") {
            Some(core) => (core, 1),
            None => (operands.last().map_or(0, |&core| core as usize), 2),
        };
        thread.next = match op.name(ir) {
            _ if op == thread.last => None,
            "tf.Yield" | "tf_device.return" => self.leave(op, &operands),
            "tf.IfRegion" | "tf.CaseRegion" => self.enter(op, (operands[0] % 2) as usize, &[]),
            "tf.WhileRegion" => self.enter(op, 0, &operands),
            "tf_device.cluster" | "tf_device.launch" | "tf_device.replicate" => {
                self.enter(op, 0, &[])
            }
            "tf_device.parallel_execute" => self.run_in_parallel(op)?,
            // The only constant is the number of a core.
            "tf._XlaCompileMlirPlaceholderProgramKey" | "tf.Const" => self.finish(op, &[0]),
            "tf._TPUDeviceOrdinalPlaceholder" => {
                self.finish(op, &[number("logical_core").unwrap() as u64])
            }
            "tf.XlaSpmdFullToShardShape" | "tf.XlaSpmdShardToFullShape" => {
                self.finish(op, &operands)
            }
            "tf.XlaSendToHost" => {
                self.channel(op, "key", 0).push_back(operands);
                self.finish(op, &[])
            }
            "tf._XlaSendFromHost" | "tf._XlaSendFromHostV2" => {
                let message = operands[..operands.len() - context_len].to_vec();
                self.channel(op, "key", core).push_back(message);
                self.finish(op, &[])
            }
            "tf._XlaRecvAtHost" | "tf._XlaRecvAtHostV2" => {
                match self.channel(op, "key", core).pop_front() {
                    Some(message) => self.finish(op, &message),
                    None => return Ok(false),
                }
            }
            "tf._XlaHostComputeMlir" => return Ok(self.exchange(thread, op, &operands)),
            _ => self.run_plain(op, thread.side, operands),
        };
        Ok(true)
    }

    /// Goes on after the terminator `exit`.
    fn leave(&mut self, exit: Op, operands: &[u64]) -> Option<Op> {
        let ir = self.ir;
        let parent = exit.parent_op(ir)?;
        let region = exit.parent_region(ir)?;
        if parent.name(ir) != "tf.WhileRegion" {
            return self.finish(parent, operands);
        }
        if region.index(ir) == 1 {
            return self.enter(parent, 0, operands);
        }
        let carried: Vec<u64> = region.arguments(ir).map(|value| self.values[value]).collect();
        if operands[0].is_multiple_of(2) {
            self.enter(parent, 1, &carried)
        } else {
            self.finish(parent, &carried)
        }
    }

    fn run_in_parallel(&mut self, op: Op) -> Result<Option<Op>, &'static str> {
        let ir = self.ir;
        self.host_count = op.regions(ir).len() - 1;
        let sides = (0..self.host_count).map(Side::Host).chain([Side::Device]);
        self.run_together(
            op.regions(ir).zip(sides).map(|(region, side)| Thread::new(ir, region, side)).collect(),
        )?;
        let exits = op.regions(ir).flat_map(|region| region.exits(ir));
        let results: Vec<u64> = exits.flat_map(|exit| self.operands(exit)).collect();
        Ok(self.finish(op, &results))
    }

    /// Sends to the hosts that take part, or else takes their answers if they all have one.
    fn exchange(&mut self, thread: &mut Thread, op: Op, inputs: &[u64]) -> bool {
        let is_mapped = op.attr(self.ir, "manual_sharding").is_some();
        let cores = 0..if is_mapped { self.host_count } else { 1 };
        if !thread.has_sent {
            for core in cores.filter(|_| !inputs.is_empty()) {
                self.channel(op, "send_key", core).push_back(inputs.to_vec());
            }
            thread.has_sent = true;
            return true;
        }
        let mut answer = Vec::new();
        if !op.results(self.ir).is_empty() {
            if cores.clone().any(|core| self.channel(op, "recv_key", core).is_empty()) {
                return false;
            }
            for core in cores {
                answer = self.channel(op, "recv_key", core).pop_front().unwrap();
            }
        }
        thread.has_sent = false;
        thread.next = self.finish(op, &answer);
        true
    }

    fn run_plain(&mut self, op: Op, mut side: Side, operands: Vec<u64>) -> Option<Op> {
        let ir = self.ir;
        let is_marked = |op: Op| op.attr(ir, "_xla_outside_compilation").is_some();
        if is_marked(op) || op.ancestors(ir).any(is_marked) {
            side = Side::Host(0);
        }
        let id = op.attr(ir, "id").and_then(|id| id.as_int(ir)?.to()).unwrap();
        let run_count = self.run_counts.get_or_insert_with(op, || 0);
        *run_count += 1;
        let result = |index| hash((id, *run_count, index, &operands));
        let results: Vec<u64> = (0..op.results(ir).len()).map(result).collect();
        self.traces.entry(side).or_default().push((id, operands));
        self.finish(op, &results)
    }
}
