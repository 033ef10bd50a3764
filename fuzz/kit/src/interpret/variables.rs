//! Running the ops of any dialect that implement the interfaces of `lift`.
//!
//! A variable is a buffer of one element. Some interfaces answer by emitting ops, as for the initial
//! value. Those ops are emitted into a copy of the program, and run there.

use regionir::UnrealizedConversionCastOp;
use regionir::prelude::*;
use regionir::transforms::lift::{AddressCast, Allocate, Free, Load, Marker, Store};

use super::datum::Datum;
use super::machine::{Evaluation, Machine};
use super::memory::{Buffer, Storage};
use super::run::Halt;

impl Machine<'_> {
    /// Runs `op`, if it is a plain allocation, access or annotation of a variable.
    pub(super) fn as_variable_op(&mut self, op: Op) -> Option<Evaluation> {
        let ir = self.ir;
        if let Some(allocate) = op.interface::<dyn Allocate>(ir) {
            let is_plain = allocate.is_promotable(ir) && op.results(ir).len() == 1;
            return is_plain.then(|| self.allocate_variable(op, &*allocate));
        }
        if let Some(load) = op.interface::<dyn Load>(ir).filter(|load| load.is_promotable(ir)) {
            return Some(self.load_variable(op, &*load));
        }
        if let Some(store) = op.interface::<dyn Store>(ir).filter(|store| store.is_promotable(ir)) {
            return Some(self.store_variable(op, &*store));
        }
        if let Some(free) = op.interface::<dyn Free>(ir) {
            let handle = self.datum(free.variable(ir))?.handle().clone();
            self.memory.buffer(&handle)?;
            return Some(self.free(op, &handle).map(|()| Vec::new()));
        }
        if op.interface::<dyn Marker>(ir).is_some() {
            return Some(Ok(Vec::new()));
        }
        let source = op.interface::<dyn AddressCast>(ir)?.same_address(ir)?;
        Some(Ok(vec![self.datum(source)?.clone()]))
    }

    fn allocate_variable(&mut self, op: Op, allocate: &dyn Allocate) -> Evaluation {
        let ir = self.ir;
        let ty = allocate.value_type(ir);
        let initial = self.run_emitted(op, ty, Datum::Poison, |b, _| allocate.initial_value(b))?;
        let outlives_frame = op.has(ir, Traits::FRAME_INDEPENDENT);
        let storage = if outlives_frame { Storage::Heap } else { Storage::Stack };
        let handle = self.allocate_buffer(Buffer::new(storage, ty, Some(1)));
        if initial != Datum::Poison {
            self.write(op, &handle, 0, initial)?;
        }
        Ok(vec![Datum::referring_to(ir, allocate.variable(ir).ty(ir), handle)])
    }

    fn load_variable(&mut self, op: Op, load: &dyn Load) -> Evaluation {
        let ir = self.ir;
        let address = self.operand_datum(op, load.variable(ir))?;
        let ty = op.result_at(ir, 0).ty(ir);
        let held_type = self.held_type(&address).unwrap_or(ty);
        let held = self.load_cell(op, &address, held_type)?;
        if held_type == ty {
            return Ok(vec![held]);
        }
        if !load.can_convert(ir, held_type) {
            return Err(self.unsupported(op, "reads a variable of another type"));
        }
        Ok(vec![self.run_emitted(op, held_type, held, |b, held| load.convert(b, held))?])
    }

    fn store_variable(&mut self, op: Op, store: &dyn Store) -> Evaluation {
        let ir = self.ir;
        let address = self.operand_datum(op, store.variable(ir))?;
        let ty = store.stored(ir).ty(ir);
        let held_type = self.held_type(&address).unwrap_or(ty);
        let datum = if held_type == ty {
            self.operand_datum(op, store.stored(ir))?
        } else if store.can_convert(ir, held_type) {
            let held = self.load_cell(op, &address, held_type)?;
            self.run_emitted(op, held_type, held, |b, held| store.convert(b, held))?
        } else {
            return Err(self.unsupported(op, "writes a variable of another type"));
        };
        self.store_cell(op, &address, held_type, datum)?;
        Ok(Vec::new())
    }

    fn operand_datum(&self, op: Op, operand: Value) -> Result<Datum, Halt> {
        let datum = self.datum(operand).cloned();
        datum.ok_or_else(|| self.unsupported(op, "names a value that is not its operand"))
    }

    fn held_type(&mut self, address: &Datum) -> Option<Type> {
        Some(self.memory.buffer(address.handle())?.element)
    }

    /// Reads the first element at `address` if that is in a buffer, and otherwise its cell.
    pub(super) fn load_cell(&mut self, op: Op, address: &Datum, ty: Type) -> Result<Datum, Halt> {
        if self.held_type(address).is_some() {
            return self.read(op, address.handle(), address.first_position());
        }
        let Self { ir, data_model, resources, .. } = self;
        let loaded = resources.load(ir, address, |bits| data_model.arbitrary(ir, ty, bits));
        loaded.map_err(|_| self.poisoned(op))
    }

    /// Writes what `load_cell` reads.
    pub(super) fn store_cell(
        &mut self,
        op: Op,
        address: &Datum,
        ty: Type,
        datum: Datum,
    ) -> Result<(), Halt> {
        if self.held_type(address).is_some() {
            return self.write(op, address.handle(), address.first_position(), datum);
        }
        let Self { ir, data_model, resources, .. } = self;
        let stored = resources.store(ir, address, datum, |bits| data_model.arbitrary(ir, ty, bits));
        stored.map_err(|_| self.poisoned(op))
    }

    /// The datum of the value that `emit` computes before `op`. `emit` may use the operands of
    /// `op`, and the value that it is given, which has the type `ty` and holds `input`.
    fn run_emitted(
        &mut self,
        op: Op,
        ty: Type,
        input: Datum,
        emit: impl FnOnce(&mut OpBuilder<'_>, Value) -> Value,
    ) -> Result<Datum, Halt> {
        let mut copy = self.scratch.take().unwrap_or_else(|| self.ir.clone());
        let mut b = OpBuilder::before(&mut copy, op);
        let source = b.create::<UnrealizedConversionCastOp>(op.loc(&b), ([ty], []));
        let placeholder = source.result_at(&b, 0);
        let result = emit(&mut b, placeholder);

        let following = std::iter::successors(source.next_op(&copy), |op| op.next_op(&copy));
        let emitted: Vec<_> = following.take_while(|&next| next != op).collect();
        let mut inputs = vec![(placeholder, input)];
        for operand in op.operands(self.ir) {
            inputs.push((operand, self.operand_datum(op, operand)?));
        }
        let datum = self.run_detached(&copy, inputs, &emitted, result)?;
        copy.erase_ops(emitted.into_iter().chain([*source]));
        self.scratch = Some(copy);
        datum.ok_or_else(|| self.unsupported(op, "names a value that is not its operand"))
    }
}
