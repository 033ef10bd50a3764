//! Calls and invokes of functions.

use regionir::prelude::*;

use super::edges::Edges;
use crate::attrs::{CConv, TailCallKind};
use crate::export::function_attrs::{Convention, Memory};
use crate::export::functions::check_not_reserved;
use crate::export::parameter_attrs::{Kinds, ParameterList, dictionaries};
use crate::export::problem::{Outcome, require};
use crate::export::symbols::RESERVED;
use crate::export::text::{Clause, Name, Piece, comma, put, when};
use crate::export::writer::Writer;
use crate::ops::constraints::address_space;
use crate::ops::{AllocaOp, CallOp, FuncOp, InvokeOp};
use crate::types::FunctionType;

/// What a call and an invoke have in common.
struct Site<'a> {
    op: Op,
    callee: Callee,
    convention: CConv,
    variadic_type: Option<FunctionType>,
    arguments: Values<'a>,
}

impl Piece for TailCallKind {
    fn append(&self, out: &mut Vec<u8>) {
        if *self != Self::None {
            put!(*out, self.keyword(), " ");
        }
    }
}

/// The name of `callee`, if it is an intrinsic.
fn intrinsic_name(ctx: &Context, callee: Callee) -> Option<Ident> {
    symbol_name(ctx, callee).filter(|name| name.as_bytes(ctx).starts_with(RESERVED))
}

fn symbol_name(ctx: &Context, callee: Callee) -> Option<Ident> {
    let Callee::Symbol(reference) = callee else { return None };
    reference.as_symbol_ref(ctx)?.first().copied()
}

impl Writer<'_> {
    pub(super) fn call(&mut self, call: CallOp, caller: FuncOp) -> Outcome {
        let ir = self.ir;
        let callee = call.target(ir);
        if let Some(name) = intrinsic_name(ir, callee) {
            return self.named_intrinsic(*call, name, call.arguments(ir), caller);
        }
        let kind = call.tail_call_kind(ir).tail_call_kind;
        let variadic_type = call.var_callee_type(ir);
        let is_guaranteed = kind == TailCallKind::MustTail;
        if is_guaranteed {
            self.check_tail_call(call, caller)?;
        }
        put!(self.out, kind, "call");
        self.float_flags(*call);
        let forwards_variadic = is_guaranteed && variadic_type.is_some();
        let arguments = call.arguments(ir);
        let convention = call.cconv(ir).calling_conv;
        self.site(Site {
            op: *call,
            callee,
            convention,
            variadic_type,
            arguments: arguments.clone(),
        })?;
        put!(
            self.out,
            when(forwards_variadic, comma(arguments.len())),
            when(forwards_variadic, "..."),
            ")"
        );

        require!(
            !call.no_inline(ir) || !call.always_inline(ir),
            "'no_inline' and 'always_inline' exclude each other"
        );
        put!(self.out, when(call.always_inline(ir), " alwaysinline"));
        put!(self.out, when(call.convergent(ir), " convergent"));
        put!(self.out, when(call.inline_hint(ir), " inlinehint"));
        put!(self.out, Clause(" ", call.memory_effects(ir).map(Memory)));
        put!(
            self.out,
            when(call.no_inline(ir), " noinline"),
            when(call.no_unwind(ir), " nounwind")
        );
        put!(self.out, when(call.will_return(ir), " willreturn"));
        if let Some(tags) = call.op_bundle_tags(ir) {
            let is_direct = matches!(callee, Callee::Symbol(_));
            self.bundles(&tags, call.op_bundle_operands_parts(ir), is_direct)?;
        }
        self.aliasing(*call);
        // LLVM refuses the tags on a call that accesses no memory, and they only allow optimization.
        if !call.discardable_attrs(ir).is_empty() && !self.states_effects(call) {
            self.relaxations(*call)?;
        }
        Ok(())
    }

    /// Whether `call` or its callee says which memory it accesses.
    fn states_effects(&self, call: CallOp) -> bool {
        let ir = self.ir;
        let callee = call.callee(ir).and_then(|name| self.symbols.get(ir, name.0).ok());
        let callee = callee.and_then(|op| op.cast::<FuncOp>(ir));
        call.memory_effects(ir).is_some()
            || callee.is_some_and(|op| op.memory_effects(ir).is_some())
    }

    pub(super) fn invoke(&mut self, invoke: InvokeOp, edges: &Edges<'_>) -> Outcome {
        let ir = self.ir;
        let callee = invoke.target(ir);
        require!(intrinsic_name(ir, callee).is_none(), "an intrinsic must be called, not invoked");
        if let Some(name) = symbol_name(ir, callee) {
            // The verifier does not look the callee of an invoke up.
            let is_code =
                self.symbols.address_space(ir, name)? == self.symbols.layout.program_space;
            require!(is_code, "its callee is not in the address space of code");
            // Without that type, the arguments would be passed as if the callee were not variadic.
            let function = self.symbols.get(ir, name)?.cast::<FuncOp>(ir);
            let is_variadic = function.is_some_and(|function| function.function_type(ir).var_arg);
            require!(
                !is_variadic || invoke.var_callee_type(ir).is_some(),
                "its callee is variadic, so it needs 'var_callee_type'"
            );
        }
        put!(self.out, "invoke");
        self.site(Site {
            op: *invoke,
            callee,
            convention: invoke.cconv(ir).calling_conv,
            variadic_type: invoke.var_callee_type(ir),
            arguments: invoke.arguments(ir),
        })?;
        put!(self.out, ")");
        if let Some(tags) = invoke.op_bundle_tags(ir) {
            let is_direct = matches!(callee, Callee::Symbol(_));
            self.bundles(&tags, invoke.op_bundle_operands_parts(ir), is_direct)?;
        }
        put!(self.out, " to ");
        self.successor(*invoke, 0, edges);
        put!(self.out, " unwind ");
        self.successor(*invoke, 1, edges);
        self.branch_weights(*invoke);
        Ok(())
    }

    /// Writes all from the calling convention up to the last argument.
    fn site(&mut self, site: Site<'_>) -> Outcome {
        let ir = self.ir;
        let Site { op, callee, convention, variadic_type, arguments } = site;
        let is_callable = !Convention(convention).is_gpu_entry();
        require!(is_callable, "a function with '{}' cannot be called", convention.keyword());
        let result = op.results(ir).get(0);
        let result_type = result.map(|value| value.ty(ir));
        result_type.map_or(Ok(()), |ty| check_not_reserved(ir, ty))?;

        put!(self.out, " ", Convention(convention));
        self.result_attrs(op, result_type)?;
        if let Callee::Value(address) = callee {
            let space = address_space(ir, address.ty(ir));
            if space != Some(self.symbols.layout.program_space) {
                put!(self.out, "addrspace(", space, ") ");
            }
        }
        match (&variadic_type, result) {
            (Some(ty), _) => put!(self.out, self.types.text(ty.to_type(ir))?),
            (None, Some(result)) => put!(self.out, self.names.type_of(result)),
            (None, None) => put!(self.out, "void"),
        }
        match (callee, symbol_name(ir, callee)) {
            (Callee::Value(address), _) => put!(self.out, " ", self.names.bare(address), "("),
            (_, name) => put!(self.out, " @", name.map(|name| Name(name.as_bytes(ir))), "("),
        }

        let dicts = dictionaries(ir, op, "arg_attrs");
        let fixed_count = variadic_type.map_or(arguments.len(), |ty| ty.params.len());
        let mut list = ParameterList::new(result_type, arguments.len(), fixed_count);
        for (index, argument) in arguments.enumerate() {
            let ty = argument.ty(ir);
            check_not_reserved(ir, ty)?;
            put!(self.out, comma(index), self.names.type_of(argument));
            let kinds = self.write_parameter_attrs(dicts.get(index), ty)?;
            put!(self.out, " ", self.names.bare(argument));
            list.add(index, ty, kinds)?;
            if kinds.has(Kinds::INALLOCA) {
                let is_marked =
                    argument.defined_by::<AllocaOp>(ir).is_none_or(|op| op.inalloca(ir));
                require!(is_marked, "the allocation for 'llvm.inalloca' must be 'inalloca'");
            }
        }
        require!(!list.seen.has(Kinds::ELEMENT_TYPE), "only an intrinsic takes 'llvm.elementtype'");
        require!(!list.seen.has(Kinds::PREALLOCATED), "a call cannot have 'llvm.preallocated'");
        Ok(())
    }
}
