//! The state of one run, and control flow between ops, blocks and functions.

use std::collections::HashSet;
use std::mem;
use std::ops::Range;

use regionir::OpName;
use regionir::prelude::*;

use super::data_model::DataModel;
use super::datum::{Closure, Datum};
use super::digest::Digest;
use super::graph::{self, EventWatch};
use super::memory::Memory;
use super::repetition::LoopWatch;
use super::resources::Resources;
use super::run::{GraphEvents, Halt, Run};
use crate::program::function_body;

/// The data that an op or a region gives, or why the run ends there.
pub(super) type Evaluation = Result<Vec<Datum>, Halt>;

/// How a region ended.
#[derive(Default)]
pub(super) struct Ending {
    /// The terminator that left the region, if it has one.
    pub exit: Option<Op>,
    /// What the terminator passes on.
    pub operands: Vec<Datum>,
}

/// How many regions and calls may be running, one inside the other.
const MAX_DEPTH: usize = 5_000;
/// A region starts on a new stack segment if less than this much stack is left.
const STACK_RED_ZONE: usize = 128 << 10;
const STACK_SEGMENT_SIZE: usize = 2 << 20;

/// Gives meaning to single ops. The machine itself only moves control and data between them.
pub(super) trait Evaluator {
    /// Runs `op`, which has no successors.
    fn evaluate(&self, machine: &mut Machine<'_>, op: Op, operands: &[Datum]) -> Evaluation;

    /// The index of the successor that the branch `op` takes, if `op` has semantics.
    fn successor(
        &self,
        machine: &mut Machine<'_>,
        op: Op,
        operands: &[Datum],
    ) -> Result<Option<usize>, Halt>;
}

/// The state of one run. The fields without a comment become the fields of the [`Run`].
pub(super) struct Machine<'a> {
    pub is_determined: bool,
    pub uninterpreted_ops: HandleSet<OpName>,
    pub known_defined: HashSet<Digest>,
    pub maybe_undefined: Vec<(Digest, Op)>,
    graph_events: GraphEvents,

    /// The program.
    pub ir: &'a Ir,
    /// The user's settings for types and attributes.
    pub data_model: &'a DataModel,
    /// The state that effects read and change.
    pub resources: Resources,
    /// The buffers of memrefs and variables.
    pub memory: Memory,
    #[cfg(feature = "llvm")]
    pub llvm: super::llvm_state::LlvmState,
    /// A copy of the program for interfaces to emit ops into, once one has needed it.
    pub scratch: Option<Ir>,
    /// Decides where control goes, if nothing in the program does.
    pub salt: u64,
    /// Whether an op with the fast-math flag `contract` has run.
    pub has_contractible_op: bool,
    /// The values of the function that is running.
    frame: HandleMap<Value, Datum>,
    /// The semantics of the ops.
    evaluator: &'a dyn Evaluator,
    /// The calls that have not returned yet.
    active_calls: HashSet<ActiveCall>,
    /// A cache for finding callees and globals.
    pub symbols: SymbolTables,
    /// How many more ops and regions may run.
    fuel: u64,
    /// How many regions are running.
    depth: usize,
}

/// All the state that a call depends on. If an equal call starts before it returns, the recursion
/// is infinite.
#[derive(Clone, PartialEq, Eq, Hash)]
struct ActiveCall {
    body: Region,
    arguments: Vec<Datum>,
    resources_version: u64,
}

impl<'a> Machine<'a> {
    pub(super) fn new(
        evaluator: &'a dyn Evaluator,
        data_model: &'a DataModel,
        ir: &'a Ir,
        fuel: u64,
        salt: u64,
    ) -> Self {
        Self {
            is_determined: true,
            uninterpreted_ops: HandleSet::new(),
            known_defined: HashSet::new(),
            maybe_undefined: Vec::new(),
            graph_events: GraphEvents::InOneOp,
            ir,
            data_model,
            resources: Resources::default(),
            memory: Memory::default(),
            #[cfg(feature = "llvm")]
            llvm: Default::default(),
            scratch: None,
            salt,
            has_contractible_op: false,
            frame: HandleMap::new(),
            evaluator,
            active_calls: HashSet::new(),
            symbols: SymbolTables::new(),
            fuel,
            depth: 0,
        }
    }

    /// Calls `function` from outside the program.
    pub(super) fn enter(&mut self, function: Op, arguments: &[Datum]) -> Evaluation {
        match function_body(self.ir, function) {
            Some(body) => self.call_body(body, arguments.to_vec()),
            None => Err(self.unsupported(function, "is not a function with a body")),
        }
    }

    /// Ends the run.
    pub(super) fn finish(self, outcome: Evaluation) -> Run {
        let mut memory = self.resources.visible_memory();
        memory.extend(self.memory.left_behind(outcome.as_deref().unwrap_or_default()));
        Run {
            outcome,
            is_determined: self.is_determined,
            histories: self.resources.histories(),
            memory,
            trace: self.resources.trace,
            uninterpreted_ops: self.uninterpreted_ops.to_vec(),
            known_defined: self.known_defined,
            maybe_undefined: self.maybe_undefined,
            graph_events: self.graph_events,
        }
    }

    pub(super) fn unsupported(&self, op: Op, what: &str) -> Halt {
        Halt::Unsupported(format!("'{}' {what}", op.name(self.ir)))
    }

    pub(super) fn undefined(&self, op: Op, what: &str) -> Halt {
        Halt::Undefined(format!("'{}' {what}", op.name(self.ir)))
    }

    /// The undefined behaviour of a branch or an effect that depends on poison.
    pub(super) fn poisoned(&self, op: Op) -> Halt {
        self.undefined(op, "depends on poison")
    }

    pub(super) fn burn_fuel(&mut self) -> Result<(), Halt> {
        self.fuel = self.fuel.checked_sub(1).ok_or(Halt::OutOfFuel)?;
        Ok(())
    }

    /// Tells `watch` that control goes to `place` with the `carried` data. This fails if the loop
    /// has been in the same state before.
    pub(super) fn check_progress<P: PartialEq>(
        &self,
        watch: &mut LoopWatch<P>,
        place: P,
        carried: &[Datum],
    ) -> Result<(), Halt> {
        watch.visit(place, carried, &self.frame, self.resources.version)
    }

    /// What `value` holds, if it has been computed.
    pub(super) fn datum(&self, value: Value) -> Option<&Datum> {
        self.frame.get(value)
    }

    fn operands(&self, op: Op) -> Evaluation {
        let data = op.operands(self.ir).map(|value| self.datum(value).cloned());
        let data: Option<_> = data.collect();
        data.ok_or_else(|| self.unsupported(op, "uses a value before it is computed"))
    }

    /// Assigns `data` to `values`, which belong to `op`.
    fn bind(&mut self, op: Op, values: Values<'_>, data: Vec<Datum>) -> Result<(), Halt> {
        if values.len() != data.len() {
            let what = format!("gives {} values where {} are expected", data.len(), values.len());
            return Err(self.unsupported(op, &what));
        }
        let index_width = op.stated_index_width(self.ir);
        for (value, mut datum) in values.zip(data) {
            // Constants, arguments and invented data have 64 bits until they get here.
            if let (Some(width), Datum::Int(int)) = (index_width, &mut datum)
                && value.ty(self.ir) == self.ir.index_type()
            {
                *int = int.wrap_signed(width);
            }
            self.adopt(&datum);
            self.frame.insert(value, datum);
        }
        Ok(())
    }

    /// The body of the function that `symbol` names in `user`, if there is one.
    pub(super) fn resolve(&mut self, user: Op, symbol: Attr) -> Option<Region> {
        let function = self.symbols.resolve(self.ir, user, symbol)?;
        function_body(self.ir, function)
    }

    /// Runs the body of a function, in a new frame.
    pub(super) fn call_body(&mut self, body: Region, arguments: Vec<Datum>) -> Evaluation {
        let resources_version = self.resources.version;
        let call = ActiveCall { body, arguments: arguments.clone(), resources_version };
        let is_new = self.active_calls.insert(call.clone());
        if !is_new {
            return Err(Halt::NeverEnds);
        }
        let results = self.run_in_frame(HandleMap::new(), body, arguments);
        self.active_calls.remove(&call);
        results
    }

    /// Runs the body of `closure`, in a new frame that starts with its captures.
    pub(super) fn call_closure(&mut self, closure: &Closure, arguments: Vec<Datum>) -> Evaluation {
        self.run_in_frame(closure.captures.iter().cloned().collect(), closure.body, arguments)
    }

    fn run_in_frame(
        &mut self,
        frame: HandleMap<Value, Datum>,
        body: Region,
        arguments: Vec<Datum>,
    ) -> Evaluation {
        let caller_frame = mem::replace(&mut self.frame, frame);
        let stack_frame = self.memory.start_frame();
        let results = self.run_region(body, arguments);
        self.memory.end_frame(stack_frame);
        self.frame = caller_frame;
        results
    }

    /// Runs `ops` of another `Ir` with a memory of their own, and gives what `result` then holds.
    pub(super) fn run_detached(
        &mut self,
        ir: &Ir,
        inputs: Vec<(Value, Datum)>,
        ops: &[Op],
        result: Value,
    ) -> Result<Option<Datum>, Halt> {
        let mut machine = Machine::new(self.evaluator, self.data_model, ir, self.fuel, self.salt);
        machine.frame.extend(inputs);
        for &op in ops {
            let operands = machine.operands(op)?;
            let data = self.evaluator.evaluate(&mut machine, op, &operands)?;
            machine.bind(op, op.results(ir), data)?;
        }
        self.is_determined &= machine.is_determined;
        Ok(machine.datum(result).cloned())
    }

    /// Runs `callee`, which may be outside the program.
    pub(super) fn call(&mut self, op: Op, callee: &Datum, arguments: Vec<Datum>) -> Evaluation {
        let body = match callee {
            Datum::Constant(symbol) => self.resolve(op, *symbol),
            _ => None,
        };
        match body {
            Some(body) => self.call_body(body, arguments),
            None => self.call_external(op, callee, &arguments),
        }
    }

    /// Runs `region`, and gives the operands of the exit that leaves it.
    pub(super) fn run_region(&mut self, region: Region, arguments: Vec<Datum>) -> Evaluation {
        Ok(self.run_to_exit(region, arguments)?.operands)
    }

    /// Like [`run_region`](Self::run_region), but also says which exit it was.
    pub(super) fn run_to_exit(
        &mut self,
        region: Region,
        arguments: Vec<Datum>,
    ) -> Result<Ending, Halt> {
        if self.depth == MAX_DEPTH {
            return Err(Halt::OutOfFuel);
        }
        self.burn_fuel()?;
        self.depth += 1;
        let ending = stacker::maybe_grow(STACK_RED_ZONE, STACK_SEGMENT_SIZE, || {
            self.run_blocks(region, arguments)
        });
        self.depth -= 1;
        ending
    }

    fn run_blocks(&mut self, region: Region, mut arguments: Vec<Datum>) -> Result<Ending, Halt> {
        let ir = self.ir;
        let (Some(mut block), Some(owner)) = (region.entry(ir), region.parent_op(ir)) else {
            return Ok(Ending::default());
        };
        if owner.has(ir, Traits::GRAPH_REGIONS) {
            self.bind(owner, block.arguments(ir), arguments)?;
            return self.run_graph(block);
        }
        let mut watch = LoopWatch::new();
        'blocks: loop {
            self.bind(owner, block.arguments(ir), arguments)?;
            for op in block.ops(ir) {
                if op.successors(ir).len() > 0 {
                    self.burn_fuel()?;
                    (block, arguments) = self.branch(op, &self.operands(op)?)?;
                    self.check_progress(&mut watch, block, &arguments)?;
                    continue 'blocks;
                }
                if let Some(ending) = self.run_op(op)? {
                    return Ok(ending);
                }
            }
            return Ok(Ending::default());
        }
    }

    /// Runs the block of a graph region.
    fn run_graph(&mut self, block: Block) -> Result<Ending, Halt> {
        let ops = graph::schedule(self.ir, block)
            .map_err(|op| self.unsupported(op, "is used before it can be computed"))?;
        let mut watch = EventWatch::default();
        for op in ops {
            let start = self.resources.trace.len();
            if let Some(ending) = self.run_op(op)? {
                return Ok(ending);
            }
            let events = watch.visit(self.ir, op, &self.resources.trace[start..]);
            self.graph_events = self.graph_events.max(events);
        }
        Ok(Ending::default())
    }

    /// Runs `op`, which has no successors. If it is a terminator, returns how its region ends.
    fn run_op(&mut self, op: Op) -> Result<Option<Ending>, Halt> {
        self.burn_fuel()?;
        let operands = self.operands(op)?;
        let data = self.evaluator.evaluate(self, op, &operands)?;
        if op.has(self.ir, Traits::TERMINATOR) {
            return Ok(Some(Ending { exit: Some(op), operands: data }));
        }
        self.bind(op, op.results(self.ir), data)?;
        Ok(None)
    }

    /// The successor that the branch `op` takes, and the data for its arguments.
    fn branch(&mut self, op: Op, operands: &[Datum]) -> Result<(Block, Vec<Datum>), Halt> {
        let ir = self.ir;
        let Some(branch) = op.interface::<dyn Branch>(ir) else {
            return Err(self.unsupported(op, "has successors, but does not implement Branch"));
        };
        let ranges = branch.successor_operands(ir);

        let known = self.evaluator.successor(self, op, operands)?;
        let known = known.or_else(|| branch.taken(ir, &self.constants(op.operands(ir), operands)));
        let taken = match known {
            Some(taken) => taken,
            None => self.control_digest(op, operands, &ranges)?.bits as usize % ranges.len().max(1),
        };

        let arguments = ranges.get(taken).and_then(|range| operands.get(range.clone()));
        match (op.successors(ir).nth(taken), arguments) {
            (Some(block), Some(arguments)) => Ok((block, arguments.to_vec())),
            _ => Err(self.unsupported(op, "takes a successor that it does not have")),
        }
    }

    /// The digest of the *control operands*: those that are in none of the `carried` ranges. Since
    /// they are not passed on, they are assumed to decide where control goes.
    pub(super) fn control_digest(
        &mut self,
        op: Op,
        operands: &[Datum],
        carried: &[Range<usize>],
    ) -> Result<Digest, Halt> {
        let is_carried = |index: &usize| carried.iter().any(|range| range.contains(index));
        let indices = (0..operands.len()).filter(|index| !is_carried(index));
        self.defined_digest(op, indices.map(|index| &operands[index]))
    }

    /// The digest of `data`. If an item is poison, `op` has undefined behaviour.
    pub(super) fn defined_digest<'d>(
        &mut self,
        op: Op,
        data: impl IntoIterator<Item = &'d Datum>,
    ) -> Result<Digest, Halt> {
        self.resources.digester.data(self.ir, data).ok_or_else(|| self.poisoned(op))
    }

    /// A datum of type `ty` that depends on `digest` alone.
    pub(super) fn arbitrary(&self, ty: Type, digest: Digest) -> Datum {
        self.data_model.arbitrary(self.ir, ty, digest.bits)
    }

    /// A datum for each of `values`, which depends on `digest` alone. An aggregate gets the data
    /// that its elements would get in its place, so that a pass may flatten it.
    pub(super) fn arbitrary_list(&self, values: Values<'_>, digest: Digest) -> Vec<Datum> {
        let ir = self.ir;
        let mut position = 0;
        let mut next_leaf = |ty| {
            let leaf = Datum::uniform(ir, ty, digest.with_word(position).bits);
            position += 1;
            leaf
        };
        values.types(ir).map(|ty| self.data_model.invent(ir, ty, &mut next_leaf)).collect()
    }

    /// The `data` of `values` as constants, for the interfaces that take constant operands.
    pub(super) fn constants(&self, values: Values<'_>, data: &[Datum]) -> Vec<Option<Attr>> {
        let ir = self.ir;
        let types = values.types(ir).map(|ty| self.data_model.representation(ir, ty));
        types.zip(data).map(|(ty, datum)| datum.to_attr(ir, ty)).collect()
    }
}
