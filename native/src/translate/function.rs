//! A function as a whole: its parameters, the order of its blocks, and its returns.

use std::iter::successors;

use cranelift_codegen::ir::{self as clif, InstBuilder};
use regionir::DominatorTree;
use regionir::prelude::*;
use regionir_llvm::{AllocaOp, CallOp, FuncOp};

use super::control::{check_parameter_count, only_jump_to};
use super::frame::Frame;
use super::memory::fixed_count;
use super::signature::{Passing, Returning, Signature, check_convention, dictionary_at};
use super::translator::{Module, Translator};
use crate::abi::{from_parts, to_parts};
use crate::contents::Reference;
use crate::emit::{Address, Emitter, Scalar};
use crate::refusal::{Attempt, Refusal};
use crate::shapes::Shapes;

/// The functions of the C library that can return twice, even if a declaration does not say so.
const RETURNING_TWICE: &[&str] =
    &["setjmp", "_setjmp", "sigsetjmp", "__sigsetjmp", "vfork", "getcontext", "savectx"];

/// Fills the empty function `output` from `function`, which lies in `ir`. Returns what each
/// external name of `output` stands for.
pub(crate) fn translate(
    module: Module<'_>,
    shapes: &mut Shapes,
    ir: &Ir,
    function: FuncOp,
    output: &mut clif::Function,
) -> Result<Vec<Reference>> {
    let body = function.body(ir);
    // Each definition comes before its uses in this order, and unreachable blocks are left out.
    let blocks = DominatorTree::new(ir, body).pre_order();
    let ops = || blocks.iter().flat_map(|block| block.ops(ir));
    let mut translator = Translator {
        ir,
        module,
        shapes,
        e: Emitter::new(output),
        frame: Frame::default(),
        body,
        blocks: HandleMap::with_capacity(blocks.len()),
        locations: HandleMap::new(),
        scalars: Vec::new(),
        setjmps_left: ops().filter(|&op| returns_twice(module, ir, op)).count(),
        result_address: None,
        variadic_area: None,
    };
    let mut allocations = ops().filter_map(|op| op.cast::<AllocaOp>(ir));
    if let Some(dynamic) = allocations.find(|&alloca| fixed_count(ir, alloca).is_none()) {
        let routines = module.target.abi.stack_routines();
        let routines = routines.map_err(|refusal| refusal.at(ir, *dynamic))?;
        translator.frame = Frame::moving(&mut translator.e, routines, translator.setjmps_left > 0);
    }

    let at_function = |refusal: Refusal| refusal.at(ir, *function);
    let signature = translator.enter(function).map_err(at_function)?;
    let continuation = |block: &Block| {
        block.successors(ir).next().filter(|&next| only_jump_to(ir, next).is_some())
    };
    for &first in blocks.iter().filter(|&&block| only_jump_to(ir, block).is_none()) {
        if !first.is_entry(ir) {
            translator.start_block(first).map_err(at_function)?;
        }
        for op in successors(Some(first), continuation).flat_map(|block| block.ops(ir)) {
            let is_setjmp = translator.setjmps_left > 0 && returns_twice(module, ir, op);
            translator.op(op, &signature).map_err(|refusal| refusal.at(ir, op))?;
            translator.setjmps_left -= usize::from(is_setjmp);
        }
    }
    translator.frame.finish(&mut translator.e);
    Ok(translator.e.finish())
}

/// Whether `function`, which lies in `ir`, calls `setjmp` or the like. Optimizers do not know that
/// control can come back to such a call, so none must run on the function.
pub(crate) fn calls_returning_twice(module: Module<'_>, ir: &Ir, function: FuncOp) -> bool {
    function.body(ir).ops(ir).any(|op| returns_twice(module, ir, op))
}

fn returns_twice(module: Module<'_>, ir: &Ir, op: Op) -> bool {
    let Some(call) = op.cast::<CallOp>(ir) else { return false };
    // A call whose type differs from the declaration's goes through the function's address.
    let through_address = || FlatSymbolRef::from_attr(ir, call.operands(ir).get(0)?.constant(ir)?);
    let Some(FlatSymbolRef(name)) = call.callee(ir).or_else(through_address) else { return false };
    let Some(callee) = module.symbols.function(module.ir, name) else { return false };
    name.as_str(ir).is_some_and(|name| RETURNING_TWICE.contains(&name))
        || callee.has_passthrough(module.ir, "returns_twice")
}

impl Translator<'_> {
    /// Receives the arguments.
    fn enter(&mut self, function: FuncOp) -> Attempt<Signature> {
        let ir = self.ir;
        check_convention(function.cconv(ir).calling_conv)?;
        let attributes = |list, index| [dictionary_at(ir, *function, list, index), None];
        let arguments = self.body.arguments(ir);
        let parameters = arguments.clone().types(ir).enumerate();
        let signature = self.signature(
            parameters.map(|(index, ty)| (ty, attributes("arg_attrs", index))),
            function.result_type(ir).map(|ty| (ty, attributes("res_attrs", 0))),
        )?;
        self.e.cursor.func.signature.returns.clone_from(&signature.returns);

        let abi = self.module.target.abi;
        let variadics = function.function_type(ir).var_arg.then(|| abi.variadics()).transpose()?;
        let slots = match variadics {
            Some(variadics) => variadics.arrange_definition(&signature.parts),
            None => abi.arrange(&signature.parts)?,
        };
        check_parameter_count(slots.len())?;
        let values = slots.iter().map(|slot| self.e.add_function_parameter(slot.parameter));
        let values: Vec<clif::Value> = values.collect();
        if let Some(variadics) = variadics {
            let place = self.frame.reserve(&mut self.e, variadics.save_area_bytes(), 16)?;
            let area = self.frame.address(&mut self.e, place);
            variadics.save_arguments(&mut self.e, &signature.parts, &values, area);
            self.variadic_area = Some(place);
        }

        let mut parts = Vec::from_iter(slots.iter().zip(values));
        parts.retain(|(slot, _)| slot.part.is_some());
        parts.sort_by_key(|(slot, _)| slot.part);
        let mut parts = parts.into_iter().map(|(_, value)| value).peekable();
        let pointer = self.fields(regionir_llvm::PointerType::get(ir))?;
        let result_address = match signature.result {
            Returning::InMemory { .. } => parts.next(),
            Returning::ThroughParameter => parts.peek().copied(),
            _ => None,
        };
        if let Some(address) = result_address {
            self.result_address = Some(self.keep(pointer.clone(), &[Scalar::pointer(address)])?);
        }
        for (argument, passing) in arguments.zip(&signature.parameters) {
            let fields = match passing {
                Passing::Direct { fields, .. } => fields,
                Passing::ByValue { .. } => &pointer,
            };
            let scalars = from_parts(&mut self.e, &mut parts, fields);
            self.define(argument, &scalars)?;
        }
        Ok(signature)
    }

    /// Returns `result`, if there is one.
    pub(super) fn leave(&mut self, signature: &Signature, result: Option<Value>) {
        let scalars = self.get_all(result);
        let address = self.result_address.clone().map(|location| self.fetch(location)[0]);
        let mut values = Vec::new();
        match (&signature.result, address) {
            (Returning::InRegisters { fields, extension }, _) => {
                to_parts(&mut self.e, &mut values, fields, *extension, &scalars);
            }
            (Returning::InMemory { fields, .. }, Some(address)) => {
                self.store_fields(fields, &scalars, Address::new(address));
            }
            _ => {}
        }
        values.extend(address.filter(|_| !signature.returns.is_empty()).map(Scalar::value));
        self.e.ins().return_(&values);
    }
}
