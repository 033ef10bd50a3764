//! LLVM's rules for a `musttail` call.

use regionir::prelude::*;

use super::forms::Form;
use crate::attrs::CConv;
use crate::export::parameter_attrs::{Kinds, ParameterAttrs, dictionaries};
use crate::export::problem::{Outcome, require};
use crate::export::writer::Writer;
use crate::ops::{CallOp, FuncOp, PoisonOp, ReturnOp, UndefOp};

impl Writer<'_> {
    pub(super) fn check_tail_call(&mut self, call: CallOp, caller: FuncOp) -> Outcome {
        let ir = self.ir;
        let mut later = std::iter::successors(call.next_op(ir), |op| op.next_op(ir));
        let next = later.find(|&op| Form::of(ir, op).is_ok_and(Form::is_instruction));
        let returns_result = next.and_then(|op| op.cast::<ReturnOp>(ir)).is_some_and(|exit| {
            exit.arg(ir).is_none_or(|value| {
                Some(value) == call.result(ir)
                    || value.defined_by::<UndefOp>(ir).is_some()
                    || value.defined_by::<PoisonOp>(ir).is_some()
            })
        });
        require!(returns_result, "a return of its result must follow a 'musttail' call");

        let own_type = caller.function_type(ir);
        let callee_type = call.callee_type(ir);
        let convention = call.cconv(ir).calling_conv;
        require!(
            convention == caller.cconv(ir).calling_conv
                && own_type.return_type == callee_type.return_type
                && own_type.var_arg == callee_type.var_arg,
            "a 'musttail' call needs the convention and the result type of its function"
        );
        let own = self.all_parameter_attrs(*caller, &own_type.params)?;
        let passed = self.all_parameter_attrs(*call, &callee_type.params)?;
        if matches!(convention, CConv::Tail | CConv::SwiftTail) {
            let is_plain =
                !own.iter().chain(&passed).any(|attrs| attrs.kinds.has(Kinds::NOT_IN_TAIL));
            require!(
                is_plain && !own_type.var_arg,
                "a 'musttail' call with '{}' must pass its arguments plainly",
                convention.keyword()
            );
        } else {
            let agree = own.iter().zip(&passed).all(|(own, passed)| own.abi == passed.abi);
            require!(
                agree && own_type.params == callee_type.params,
                "a 'musttail' call must pass its arguments as its function takes them"
            );
        }
        Ok(())
    }

    fn all_parameter_attrs(&mut self, op: Op, params: &[Type]) -> Outcome<Vec<ParameterAttrs>> {
        let dicts = dictionaries(self.ir, op, "arg_attrs");
        let attrs = params.iter().enumerate().map(|(index, &ty)| match dicts.get(index) {
            Some(&dict) => self.parameter_attrs(dict, ty),
            None => Ok(ParameterAttrs::default()),
        });
        attrs.collect()
    }
}
