//! What the semantics of an op can see and do.

use std::fmt;

use regionir::prelude::*;

use super::digest::Digest;
use super::machine::Machine;
use super::{Datum, Event, Halt, Resource};

/// One execution of one op, as its [`Semantics`](super::Semantics) sees it.
///
/// ```
/// use regionir_testkit::{Datum, Interpreter};
///
/// let interpreter = Interpreter::new()
///     .op("toy.square", |step| {
///         let Datum::Int(x) = &step.operands()[0] else { return Ok(vec![Datum::Poison]) };
///         Ok(vec![step.int_result(0, x * x)])
///     })
///     .op("toy.variable", |step| Ok(vec![step.allocate()]))
///     .op("toy.load", |step| Ok(vec![step.load(&step.operands()[0], step.result_type(0))?]))
///     .op("toy.store", |step| {
///         let [variable, datum] = step.operands() else { unreachable!() };
///         step.store(variable, step.operand_type(1), datum.clone())?;
///         Ok(vec![])
///     })
///     .op("toy.print", |step| step.emit("output", step.operands()).map(|()| vec![]));
/// ```
pub struct Step<'a, 'ir> {
    pub(super) machine: &'a mut Machine<'ir>,
    pub(super) op: Op,
    pub(super) operands: &'a [Datum],
}

impl<'a, 'ir> Step<'a, 'ir> {
    /// The IR that is running.
    pub fn ir(&self) -> &'ir Ir {
        self.machine.ir
    }

    /// The op.
    pub fn op(&self) -> Op {
        self.op
    }

    /// What its operands hold.
    pub fn operands(&self) -> &'a [Datum] {
        self.operands
    }

    /// What any value of the running function holds, such as one that a region of the op captures.
    /// It is `None` if the value has not been computed.
    pub fn datum(&self, value: Value) -> Option<&Datum> {
        self.machine.datum(value)
    }

    /// The type of one of its operands.
    #[track_caller]
    pub fn operand_type(&self, index: usize) -> Type {
        self.op.operand_at(self.ir(), index).ty(self.ir())
    }

    /// The type of one of its results.
    #[track_caller]
    pub fn result_type(&self, index: usize) -> Type {
        self.op.result_at(self.ir(), index).ty(self.ir())
    }

    /// `value`, wrapped to fit the op's result `index`, or the type that
    /// [represents](super::Interpreter::represent) that.
    #[track_caller]
    pub fn int_result(&self, index: usize, value: impl Into<Int>) -> Datum {
        Datum::int(self.ir(), self.machine.data_type(self.result_type(index)), value)
    }

    /// An operand as an integer that steers control or an effect, so that poison is undefined.
    #[track_caller]
    pub fn defined_int(&self, index: usize) -> Result<&'a Int, Halt> {
        match &self.operands[index] {
            Datum::Int(int) => Ok(int),
            Datum::Poison => Err(self.poisoned()),
            _ => Err(self.machine.unsupported(self.op, "needs an integer")),
        }
    }

    /// Runs a region of the op, and gives the operands of the exit that leaves it.
    pub fn run_region(&mut self, region: Region, arguments: &[Datum]) -> Result<Vec<Datum>, Halt> {
        self.machine.run_region(region, arguments.to_vec())
    }

    /// Calls the function that a symbol reference names. If that has no body, the call is an
    /// event, and gives data for the op's results.
    pub fn call(&mut self, symbol: Attr, arguments: &[Datum]) -> Result<Vec<Datum>, Halt> {
        self.machine.call(self.op, &Datum::Constant(symbol), arguments.to_vec())
    }

    /// Runs the op as if it had no semantics.
    pub fn as_declared(&mut self) -> Result<Vec<Datum>, Halt> {
        self.machine.as_declared(self.op, self.operands)
    }

    /// The value, of type `ty`, of an uninterpreted function. Ops that name the same function are
    /// equivalent, so a pass may turn one into another.
    pub fn apply(&mut self, function: &str, arguments: &[Datum], ty: Type) -> Datum {
        match self.machine.world.digests.data(self.machine.ir, arguments) {
            Some(digest) => self.machine.arbitrary(ty, Digest::of_text(function).then(digest).0),
            None => Datum::Poison,
        }
    }

    /// A handle to a new cell, which the caller of the program cannot see.
    pub fn allocate(&mut self) -> Datum {
        self.machine.world.allocate(Digest::default())
    }

    /// What the cell of `handle` holds. Every datum but poison is the handle of a cell, which
    /// holds something arbitrary of type `ty` until it is stored to.
    pub fn load(&mut self, handle: &Datum, ty: Type) -> Result<Datum, Halt> {
        let Machine { ir, interpreter, world, .. } = &mut *self.machine;
        let loaded =
            world.load(ir, handle, |bits| interpreter.make_up(ir, ty, bits, Datum::uniform));
        loaded.ok_or_else(|| self.poisoned())
    }

    /// Puts a datum of type `ty` in the cell of `handle`. That is no event: only what is left at
    /// the end counts, and only in cells that the program did not allocate.
    pub fn store(&mut self, handle: &Datum, ty: Type, datum: Datum) -> Result<(), Halt> {
        let Machine { ir, interpreter, world, .. } = &mut *self.machine;
        let make_up = |bits| interpreter.make_up(ir, ty, bits, Datum::uniform);
        world.store(ir, handle, datum, make_up).ok_or_else(|| self.poisoned())
    }

    /// Adds an event to the trace of a named resource. Which op emits it does not count.
    pub fn emit(&mut self, resource: &str, data: &[Datum]) -> Result<(), Halt> {
        let ir = self.machine.ir;
        let world = &mut self.machine.world;
        let resource = Resource::Named(ir.ident(resource));
        let event = Event { op: self.op, resource, operands: data.to_vec() };
        let cause = world.digests.data(ir, data);
        cause.and_then(|cause| world.record(ir, event, cause)).ok_or_else(|| self.poisoned())
    }

    /// Says that the op might rightly have given other results, so that the run is not
    /// [determined](super::Run::is_determined).
    pub fn note_choice(&mut self) {
        self.machine.is_determined = false;
    }

    fn poisoned(&self) -> Halt {
        self.machine.poisoned(self.op)
    }
}

impl fmt::Debug for Step<'_, '_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Step({}{:?})", self.op.name(self.ir()), self.operands)
    }
}
