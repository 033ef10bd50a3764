//! The state of one run, and control flow between ops, blocks and functions.

use std::collections::HashSet;
use std::mem;

use regionir::OpName;
use regionir::prelude::*;

use super::digest::Digest;
use super::repetition::LoopWatch;
use super::world::World;
use super::{Datum, Halt, Interpreter, Run, Semantics, Step, standard};

pub(super) type Data = Result<Vec<Datum>, Halt>;

/// The most regions and calls that may be open at once.
const MOST_DEPTH: usize = 5_000;

pub(super) struct Machine<'a> {
    pub interpreter: &'a Interpreter,
    pub ir: &'a Ir,
    pub world: World,
    pub is_determined: bool,
    /// Decides the choices that nothing in the program does.
    pub salt: u64,
    pub uninterpreted_ops: HandleSet<OpName>,
    pub survived: HashSet<Digest>,
    pub risked: Vec<(Digest, Op)>,
    /// The values of the function that is running.
    pub frame: HandleMap<Value, Datum>,
    /// The body and the arguments of each call under way, with the world's version at its start.
    open_calls: HashSet<(Region, Vec<Datum>, u64)>,
    symbols: SymbolTables,
    fuel: u64,
    depth: usize,
}

impl<'a> Machine<'a> {
    pub(super) fn new(interpreter: &'a Interpreter, ir: &'a Ir, fuel: u64, salt: u64) -> Self {
        Self {
            interpreter,
            ir,
            world: World::default(),
            is_determined: true,
            salt,
            uninterpreted_ops: HandleSet::new(),
            survived: HashSet::new(),
            risked: Vec::new(),
            frame: HandleMap::new(),
            open_calls: HashSet::new(),
            symbols: SymbolTables::new(),
            fuel,
            depth: 0,
        }
    }

    pub(super) fn run(mut self, function: Op, arguments: &[Datum]) -> Run {
        let outcome = match self.body(function) {
            Some(body) => self.call_body(body, arguments.to_vec()),
            None => Err(self.unsupported(function, "is not a function with a body")),
        };
        Run {
            outcome,
            is_determined: self.is_determined,
            histories: self.world.histories(),
            stored: self.world.stored(),
            trace: self.world.trace,
            uninterpreted_ops: self.uninterpreted_ops.to_vec(),
            survived: self.survived,
            risked: self.risked,
        }
    }

    pub(super) fn unsupported(&self, op: Op, what: &str) -> Halt {
        Halt::Unsupported(format!("'{}' {what}", op.name(self.ir)))
    }

    pub(super) fn undefined(&self, op: Op, what: &str) -> Halt {
        Halt::Undefined(format!("'{}' {what}", op.name(self.ir)))
    }

    pub(super) fn burn_fuel(&mut self) -> Result<(), Halt> {
        self.fuel = self.fuel.checked_sub(1).ok_or(Halt::OutOfFuel)?;
        Ok(())
    }

    pub(super) fn datum(&self, value: Value) -> Option<&Datum> {
        self.frame.get(value)
    }

    pub(super) fn operands(&self, op: Op) -> Data {
        let data = op.operands(self.ir).map(|value| self.datum(value).cloned());
        let data: Option<_> = data.collect();
        data.ok_or_else(|| self.unsupported(op, "uses a value before it is computed"))
    }

    fn bind(&mut self, op: Op, values: Values<'_>, data: Vec<Datum>) -> Result<(), Halt> {
        if values.len() != data.len() {
            let what = format!("has {} data for {} values", data.len(), values.len());
            return Err(self.unsupported(op, &what));
        }
        for (value, datum) in values.zip(data) {
            self.frame.insert(value, datum);
        }
        Ok(())
    }

    fn body(&self, function: Op) -> Option<Region> {
        let body = function.interface::<dyn Function>(self.ir)?.body(self.ir);
        (!body.is_empty(self.ir)).then_some(body)
    }

    /// The body of the function that `user` means by `symbol`, if it has one.
    pub(super) fn resolve(&mut self, user: Op, symbol: Attr) -> Option<Region> {
        let function = self.symbols.resolve(self.ir, user, symbol)?;
        self.body(function)
    }

    pub(super) fn call_body(&mut self, body: Region, arguments: Vec<Datum>) -> Data {
        let call = (body, arguments.clone(), self.world.version);
        if !self.open_calls.insert(call.clone()) {
            return Err(Halt::NeverEnds);
        }
        let caller = mem::take(&mut self.frame);
        let results = self.run_region(body, arguments);
        self.frame = caller;
        self.open_calls.remove(&call);
        results
    }

    /// Runs `callee`, which may be outside the program.
    pub(super) fn call(&mut self, op: Op, callee: &Datum, arguments: Vec<Datum>) -> Data {
        let body = match callee {
            Datum::Constant(symbol) => self.resolve(op, *symbol),
            _ => None,
        };
        match body {
            Some(body) => self.call_body(body, arguments),
            None => self.call_outside(op, callee, &arguments),
        }
    }

    /// Gives the data with which an exit of the region leaves it.
    pub(super) fn run_region(&mut self, region: Region, arguments: Vec<Datum>) -> Data {
        if self.depth == MOST_DEPTH {
            return Err(Halt::OutOfFuel);
        }
        self.burn_fuel()?;
        self.depth += 1;
        let data = stacker::maybe_grow(128 << 10, 2 << 20, || self.run_blocks(region, arguments));
        self.depth -= 1;
        data
    }

    fn run_blocks(&mut self, region: Region, mut arguments: Vec<Datum>) -> Data {
        let ir = self.ir;
        let (Some(mut block), Some(owner)) = (region.entry(ir), region.parent_op(ir)) else {
            return Ok(Vec::new());
        };
        let mut watch = LoopWatch::new();
        'blocks: loop {
            self.bind(owner, block.arguments(ir), arguments)?;
            for op in block.ops(ir) {
                self.burn_fuel()?;
                let operands = self.operands(op)?;
                if op.successors(ir).len() > 0 {
                    (block, arguments) = self.branch(op, &operands)?;
                    watch.turn(self, block, &arguments)?;
                    continue 'blocks;
                }
                let data = self.evaluate(op, operands)?;
                if op.has(ir, Traits::TERMINATOR) {
                    return Ok(data);
                }
                self.bind(op, op.results(ir), data)?;
            }
            return Ok(Vec::new());
        }
    }

    fn branch(&mut self, op: Op, operands: &[Datum]) -> Result<(Block, Vec<Datum>), Halt> {
        let ir = self.ir;
        let Some(branch) = op.interface::<dyn Branch>(ir) else {
            return Err(self.unsupported(op, "has successors, but does not implement Branch"));
        };
        let ranges = branch.successor_operands(ir);
        let taken = match standard::successor(&Step { machine: self, op, operands })? {
            Some(taken) => taken,
            None => match branch.taken(ir, &self.constants(op.operands(ir), operands)) {
                Some(taken) => taken,
                None => self.steering(op, operands, &ranges)?.0 as usize % ranges.len().max(1),
            },
        };
        let arguments = ranges.get(taken).and_then(|range| operands.get(range.clone()));
        let target = op.successors(ir).nth(taken).zip(arguments.map(<[_]>::to_vec));
        target.ok_or_else(|| self.unsupported(op, "takes a successor that it lacks"))
    }

    /// A datum of type `ty` that depends on `bits` alone.
    pub(super) fn arbitrary(&self, ty: Type, bits: u64) -> Datum {
        self.interpreter.make_up(self.ir, ty, bits, Datum::uniform)
    }

    pub(super) fn data_type(&self, ty: Type) -> Type {
        self.interpreter.representation(self.ir, ty)
    }

    /// The data as constants, for the interfaces that take those.
    pub(super) fn constants(&self, values: Values<'_>, data: &[Datum]) -> Vec<Option<Attr>> {
        values
            .zip(data)
            .map(|(it, datum)| datum.to_attr(self.ir, self.data_type(it.ty(self.ir))))
            .collect()
    }

    fn evaluate(&mut self, op: Op, operands: Vec<Datum>) -> Data {
        let ir = self.ir;
        let interpreter = self.interpreter;
        let mut step = Step { machine: self, op, operands: &operands };
        if let Some(evaluate) = interpreter.ops.get(op.name(ir)) {
            return evaluate(&mut step);
        }
        if let Some(semantics) = op.interface::<dyn Semantics>(ir) {
            return semantics.evaluate(&mut step);
        }
        standard::evaluate(&mut step).unwrap_or_else(|| step.as_declared())
    }

    /// Runs an op by its traits and interfaces alone.
    pub(super) fn as_declared(&mut self, op: Op, operands: &[Datum]) -> Data {
        let ir = self.ir;
        if op.has(ir, Traits::NO_RETURN) {
            return Err(Halt::Trap(format!("'{}' does not return", op.name(ir))));
        }
        if op.has(ir, Traits::TERMINATOR) {
            self.declared_effects(op, operands)?;
            return Ok(operands.to_vec());
        }
        if let Some(value) = op.constant_value(ir) {
            return Ok(vec![Datum::from_attr(ir, value)]);
        }
        if let Some(call) = op.interface::<dyn Call>(ir) {
            let callee = match call.callee(ir) {
                Callee::Symbol(symbol) => Some(Datum::Constant(symbol)),
                Callee::Value(value) => self.datum(value).cloned(),
            };
            let call = callee.zip(operands.get(call.argument_range(ir)));
            let (callee, arguments) =
                call.ok_or_else(|| self.unsupported(op, "calls with operands that it lacks"))?;
            return self.call(op, &callee, arguments.to_vec());
        }
        if let Some(flow) = op.interface::<dyn RegionFlow>(ir) {
            return self.follow_flow(op, &*flow, operands);
        }
        if op.has(ir, Traits::SYMBOL) && op.results(ir).is_empty() {
            return Ok(Vec::new());
        }
        self.uninterpreted(op, operands)
    }
}
