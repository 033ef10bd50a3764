//! Calls.

use cranelift_codegen::ir::{self as clif, InstBuilder};
use regionir::prelude::*;
use regionir_llvm::{CallOp, TailCallKind};

use super::signature::{Passing, Returning, Signature, check_convention, dictionary_at};
use super::translator::{Scalars, Translator};
use crate::abi::{Part, Role, Slot, from_parts, to_parts};
use crate::contents::{Reference, SymbolId};
use crate::emit::{Address, Distance, Scalar};
use crate::refusal::{Attempt, unsupported};
use crate::symbols::Binding;
use crate::target::Placement;

#[derive(Clone, Copy)]
enum Destination {
    Symbol(SymbolId),
    Pointer(Scalar),
}

impl Translator<'_> {
    pub(super) fn call(&mut self, call: CallOp) -> Attempt<Scalars> {
        let ir = self.ir;
        let module = self.module;
        let arguments = call.arguments(ir);
        let name = call.callee(ir).map(|name| name.0);
        if let Some(intrinsic) = name.and_then(|name| name.as_str(ir)?.strip_prefix("llvm.")) {
            return self.overloaded_intrinsic(*call, intrinsic, &arguments.to_vec());
        }
        check_convention(call.cconv(ir).calling_conv)?;
        if call.tail_call_kind(ir).tail_call_kind == TailCallKind::MustTail {
            return unsupported("guaranteed tail calls");
        }
        let destination = match name {
            Some(name) => Destination::Symbol(module.symbols.id(ir, name)?),
            None => Destination::Pointer(self.scalar(call.operand_at(ir, 0))),
        };

        let callee = name.and_then(|name| module.symbols.function(module.ir, name));
        let attributes = |list, index| {
            let declared = callee.and_then(|callee| dictionary_at(module.ir, *callee, list, index));
            [dictionary_at(ir, *call, list, index), declared]
        };
        let parameters = arguments.clone().types(ir).enumerate();
        let mut signature = self.signature(
            parameters.map(|(index, ty)| (ty, attributes("arg_attrs", index))),
            call.result_types(ir).next().map(|ty| (ty, attributes("res_attrs", 0))),
        )?;

        let mut values = Vec::with_capacity(signature.parts.len());
        let mut result_address = None;
        if let Returning::InMemory { size, alignment, .. } = signature.result {
            let place = self.frame.reserve(&mut self.e, size, alignment)?;
            values.push(self.frame.address(&mut self.e, place).value());
            result_address = Some(place);
        }
        for (argument, passing) in arguments.zip(&signature.parameters) {
            self.pass(argument, passing, &mut values)?;
        }
        let is_foreign_variadic = call.var_callee_type(ir).is_some() && !self.is_final(destination);
        let instruction = if is_foreign_variadic || signature.extra_alignment().is_some() {
            self.call_through_routine(destination, &mut signature, values)?
        } else {
            self.call_plainly(destination, &signature, &values)?
        };

        Ok(match (&signature.result, result_address) {
            (Returning::InRegisters { fields, .. }, _) => {
                let mut results = self.e.results(instruction).into_iter();
                from_parts(&mut self.e, &mut results, fields).into()
            }
            (Returning::InMemory { fields, .. }, Some(place)) => {
                let address = self.frame.address(&mut self.e, place);
                self.load_fields(fields, Address::new(address))
            }
            _ => Scalars::new(),
        })
    }

    /// Appends a value for each part of `argument`.
    fn pass(
        &mut self,
        argument: Value,
        passing: &Passing,
        values: &mut Vec<clif::Value>,
    ) -> Attempt<()> {
        let scalars = self.get(argument);
        match *passing {
            Passing::Direct { ref fields, extension } => {
                to_parts(&mut self.e, values, fields, extension, &scalars);
            }
            Passing::ByValue { size } => {
                // Cranelift copies whole words, and the bytes after the original might be unmapped.
                let padded = size.max(1).next_multiple_of(8);
                let mut source = scalars[0];
                if size < padded {
                    let place = self.frame.reserve(&mut self.e, padded, 8)?;
                    let copy = self.frame.address(&mut self.e, place);
                    self.e.copy_bytes(copy, source, size);
                    source = copy;
                }
                values.push(source.value());
            }
        }
        Ok(())
    }

    /// Whether the call goes to code of this module, which needs no preparation for a variadic call.
    fn is_final(&self, destination: Destination) -> bool {
        let Destination::Symbol(id) = destination else { return false };
        let symbol = &self.module.symbols.list[id];
        let is_in_memory = self.module.target.placement == Placement::Memory;
        symbol.is_defined && (is_in_memory || symbol.binding == Binding::Local)
    }

    fn call_plainly(
        &mut self,
        destination: Destination,
        signature: &Signature,
        values: &[clif::Value],
    ) -> Attempt<clif::Inst> {
        let slots = self.module.target.abi.arrange(&signature.parts)?;
        let (signature, arguments) = self.fill_slots(&slots, signature, values);
        Ok(match destination {
            Destination::Symbol(id) => {
                self.e.call(Reference::Symbol(id), self.distance(id), signature, &arguments)
            }
            Destination::Pointer(pointer) => {
                self.e.ins().call_indirect(signature, pointer.value(), &arguments)
            }
        })
    }

    /// A call that is variadic, or that must align the stack. Cranelift can do neither.
    fn call_through_routine(
        &mut self,
        destination: Destination,
        signature: &mut Signature,
        mut values: Vec<clif::Value>,
    ) -> Attempt<clif::Inst> {
        let pointer = match destination {
            Destination::Symbol(id) => self.symbol_address(id)?,
            Destination::Pointer(pointer) => pointer,
        };
        signature.parts.push(Part::pointer(Role::Plain));
        values.push(pointer.value());
        let abi = self.module.target.abi;
        let (slots, routine) = match signature.extra_alignment() {
            Some(alignment) => abi.arrange_aligned_call(&signature.parts, alignment)?,
            None => abi.variadics()?.arrange_call(&signature.parts),
        };
        let (signature, arguments) = self.fill_slots(&slots, signature, &values);
        Ok(self.e.call(Reference::Routine(routine), Distance::Near, signature, &arguments))
    }

    /// Cranelift's signature and arguments for a call whose parts have these `values`.
    fn fill_slots(
        &mut self,
        slots: &[Slot],
        signature: &Signature,
        values: &[clif::Value],
    ) -> (clif::SigRef, Vec<clif::Value>) {
        let value_of = |slot: &Slot| slot.part.map_or_else(|| self.e.filler(), |part| values[part]);
        let arguments = slots.iter().map(value_of).collect();
        let parameters = slots.iter().map(|slot| slot.parameter).collect();
        (self.e.signature(parameters, signature.returns.clone()), arguments)
    }
}
