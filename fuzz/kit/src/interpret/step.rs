//! What the semantics of an op can see and do.

use std::fmt;
use std::sync::Arc;

use regionir::prelude::*;
use regionir::transforms::capture;

use super::datum::{Closure, Datum};
use super::digest::Digest;
use super::machine::Machine;
use super::run::{Event, Halt, Resource};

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

    /// The run-time values of the op's operands.
    pub fn operands(&self) -> &'a [Datum] {
        self.operands
    }

    /// The run-time value of any SSA value in the running function, such as a captured value. It is
    /// `None` if the value has not been computed.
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
    /// [represents](super::Interpreter::represent) the type of that result.
    #[track_caller]
    pub fn int_result(&self, index: usize, value: impl Into<Int>) -> Datum {
        let ty = self.machine.data_model.representation(self.ir(), self.result_type(index));
        self.int(ty, value)
    }

    /// Like [`Datum::int`], with the width that `index` has at the op.
    #[track_caller]
    pub(super) fn int(&self, ty: Type, value: impl Into<Int>) -> Datum {
        let ir = self.ir();
        if ty == ir.index_type() {
            return Datum::Int(value.into().wrap_signed(self.op.index_width(ir)));
        }
        Datum::int(ir, ty, value)
    }

    /// The width of an integer type, or the width that `index` has at the op.
    pub(super) fn width(&self, ty: Type) -> Option<u32> {
        let ir = self.ir();
        if ty == ir.index_type() { Some(self.op.index_width(ir)) } else { ty.int_width(ir) }
    }

    /// An integer operand that a branch or an effect depends on. Poison is undefined behaviour.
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

    /// A closure of `body`, which keeps what the values that `body` uses from above hold now.
    pub fn closure(&self, body: Region) -> Result<Datum, Halt> {
        let mut captures = Vec::new();
        for value in capture::values_defined_above(self.ir(), [body]).iter() {
            let Some(datum) = self.datum(value) else {
                let what = "captures a value before it is computed";
                return Err(self.machine.unsupported(self.op, what));
            };
            captures.push((value, datum.clone()));
        }
        Ok(Datum::Closure(Arc::new(Closure { body, captures })))
    }

    /// Calls what [`closure`](Self::closure) has made, and gives the operands of its exit. The call
    /// of any other datum, such as a closure from outside the program, is an event.
    pub fn call_closure(
        &mut self,
        callee: &Datum,
        arguments: &[Datum],
    ) -> Result<Vec<Datum>, Halt> {
        match callee {
            Datum::Closure(closure) => self.machine.call_closure(closure, arguments.to_vec()),
            _ => self.machine.call(self.op, callee, arguments.to_vec()),
        }
    }

    /// Runs the op as if it had no semantics.
    pub fn as_declared(&mut self) -> Result<Vec<Datum>, Halt> {
        self.machine.as_declared(self.op, self.operands)
    }

    /// The value, of type `ty`, of an uninterpreted function. Ops that name the same function are
    /// equivalent, so a pass may turn one into another.
    pub fn apply(&mut self, function: &str, arguments: &[Datum], ty: Type) -> Datum {
        match self.machine.resources.digester.data(self.machine.ir, arguments) {
            Some(digest) => self.machine.arbitrary(ty, Digest::of_bytes(function).with(digest)),
            None => Datum::Poison,
        }
    }

    /// The handle of a new memory cell, which the caller of the program cannot see.
    pub fn allocate(&mut self) -> Datum {
        self.machine.resources.allocate(Digest::default())
    }

    /// Reads the memory cell of `handle`. Any datum but poison can be a handle. Before its first
    /// store, a cell holds an arbitrary datum of type `ty`. The cell of a memref is its first element.
    pub fn load(&mut self, handle: &Datum, ty: Type) -> Result<Datum, Halt> {
        self.machine.load_cell(self.op, handle, ty)
    }

    /// Puts a datum of type `ty` in the cell of `handle`. A store is not an event: only the content
    /// at the end of the run is compared, and only in cells that the program did not allocate.
    pub fn store(&mut self, handle: &Datum, ty: Type, datum: Datum) -> Result<(), Halt> {
        self.machine.store_cell(self.op, handle, ty, datum)
    }

    /// Adds an event to the trace of a named resource. Which op emits the event is not compared.
    pub fn emit(&mut self, resource: &str, data: &[Datum]) -> Result<(), Halt> {
        let ir = self.machine.ir;
        let cause = self.machine.defined_digest(self.op, data)?;
        let resource = Resource::Named(ir.ident(resource));
        let event = Event { op: self.op, resource, operands: data.to_vec() };
        self.machine.resources.record(ir, event, cause).map_err(|_| self.poisoned())
    }

    /// Says that the op has several allowed results here, so that the run is not
    /// [determined](super::Run::is_determined) and is not compared.
    pub fn mark_undetermined(&mut self) {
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
