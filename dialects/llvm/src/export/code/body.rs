//! Naming the values and blocks of a function, and then writing its blocks.

use regionir::prelude::*;

use super::edges::{Edges, check_exceptions};
use super::forms::Form;
use crate::export::constants::write_constant;
use crate::export::fragment::Reference;
use crate::export::problem::{Outcome, require};
use crate::export::symbols::first_tag;
use crate::export::text::put;
use crate::export::writer::{ValueName, Writer};
use crate::ops::FuncOp;
use crate::types::TokenType;

impl Writer<'_> {
    pub(in crate::export) fn body(&mut self, function: FuncOp) -> Outcome {
        let ir = self.ir;
        let body = function.body(ir);
        let mut forms = self.name_all(body)?.into_iter();
        check_exceptions(ir, body, &mut self.op)?;
        let edges = Edges::of(ir, body, &mut self.op)?;
        for block in body.blocks(ir) {
            if !block.is_entry(ir) {
                put!(self.out, "\n", self.names.label(block)[1..], ":\n");
                self.phis(block, &edges);
            }
            for (op, form) in block.ops(ir).zip(&mut forms) {
                self.op = op;
                match form {
                    Form::Constant | Form::BlockTag => {}
                    Form::DebugRecord(kind) => self.debug_record(op, kind)?,
                    _ => self.instruction(op, form, function, &edges)?,
                }
            }
        }
        Ok(())
    }

    /// Gives each value and block its text. Returns the form of each op. LLVM IR allows a use before
    /// the definition, so the blocks keep their order.
    fn name_all(&mut self, body: Region) -> Outcome<Vec<Form>> {
        let ir = self.ir;
        let mut forms = Vec::new();
        let mut count = 0;
        for block in body.blocks(ir) {
            let first_form = forms.len();
            for op in block.ops(ir) {
                self.op = op;
                forms.push(Form::of(ir, op)?);
            }
            let block_forms = &forms[first_form..];
            let has_tag = block_forms.contains(&Form::BlockTag);
            self.op = block.first_op(ir).unwrap_or(self.op);
            self.name_block(block, has_tag, &mut count)?;

            for (op, &form) in block.ops(ir).zip(block_forms) {
                let Some(result) = form.result(ir, op) else { continue };
                self.op = op;
                if form != Form::Constant {
                    self.number(result, &mut count)?;
                } else if result.is_used(ir) {
                    self.name_constant(op, result)?;
                }
            }
        }
        Ok(forms)
    }

    fn name_block(&mut self, block: Block, has_tag: bool, count: &mut usize) -> Outcome {
        let ir = self.ir;
        let is_entry = block.is_entry(ir);
        if is_entry {
            block.arguments(ir).try_for_each(|argument| self.number(argument, count))?;
        }
        let start = self.names.text.len();
        if has_tag && !is_entry {
            put!(self.names.text, "%tag.", first_tag(ir, block).map(|tag| tag.id));
        } else {
            put!(self.names.text, "%", *count);
            *count += 1;
        }
        self.names.blocks.insert(block, start..self.names.text.len());

        for argument in block.arguments(ir).filter(|_| !is_entry) {
            require!(!argument.ty(ir).is::<TokenType>(ir), "its block has a token as an argument");
            self.number(argument, count)?;
        }
        Ok(())
    }

    fn number(&mut self, value: Value, count: &mut usize) -> Outcome {
        let text = &mut self.names.text;
        let start = text.len();
        put!(*text, self.types.of_value(value.ty(self.ir))?, " ");
        let name_start = text.len();
        put!(*text, "%", *count);
        *count += 1;
        self.names.values.insert(value, ValueName { start, name_start, end: text.len() });
        Ok(())
    }

    fn name_constant(&mut self, op: Op, value: Value) -> Outcome {
        let ty = value.ty(self.ir);
        let start = self.names.text.len();
        put!(self.names.text, self.types.of_value(ty)?, " ");
        let name_start = self.names.text.len();
        let constant = self.evaluate_leaf(op)?.expect("the op is a constant");
        write_constant(self.ir, &mut self.types, &constant, ty, &mut self.names.text)?;
        let end = self.names.text.len();
        self.names.values.insert(value, ValueName { start, name_start, end });
        Ok(())
    }

    fn instruction(&mut self, op: Op, form: Form, function: FuncOp, edges: &Edges<'_>) -> Outcome {
        let ir = self.ir;
        put!(self.out, "  ");
        if let Some(result) = form.result(ir, op) {
            put!(self.out, self.names.bare(result), " = ");
        }
        match form {
            Form::Constant | Form::BlockTag | Form::DebugRecord(_) => {
                unreachable!("the op is not an instruction")
            }
            Form::Binary(opcode) => self.binary(op, opcode),
            Form::Cast(opcode) => self.cast(op, opcode)?,
            Form::Plain(opcode) => self.plain(op, opcode),
            Form::Compare => self.compare(op),
            Form::Select => self.select(AnyOp::from_op_unchecked(op))?,
            Form::Member => self.member(op)?,
            Form::Shuffle => self.shuffle(AnyOp::from_op_unchecked(op))?,
            Form::Gep => self.gep(AnyOp::from_op_unchecked(op))?,
            Form::Alloca => self.alloca(AnyOp::from_op_unchecked(op))?,
            Form::Load | Form::Store => self.load_or_store(op)?,
            Form::AtomicUpdate => self.atomic_update(AnyOp::from_op_unchecked(op))?,
            Form::CompareExchange => self.compare_exchange(AnyOp::from_op_unchecked(op))?,
            Form::Fence => self.fence(AnyOp::from_op_unchecked(op))?,
            Form::VaArg => self.va_arg(AnyOp::from_op_unchecked(op)),
            Form::Call => self.call(AnyOp::from_op_unchecked(op), function)?,
            Form::CallIntrinsic => self.call_intrinsic(AnyOp::from_op_unchecked(op), function)?,
            Form::InlineAsm => self.inline_asm(AnyOp::from_op_unchecked(op))?,
            Form::Intrinsic(intrinsic) => self.intrinsic_op(op, intrinsic, function)?,
            Form::Landingpad => self.landingpad(AnyOp::from_op_unchecked(op))?,
            Form::Return if op.operands(ir).is_empty() => put!(self.out, "ret void"),
            Form::Return => self.plain(op, "ret"),
            Form::Resume => {
                require!(function.personality(ir).is_some(), "its function has no 'personality'");
                self.plain(op, "resume");
            }
            Form::Br | Form::CondBr => self.branch(op, edges),
            Form::Switch => self.switch(AnyOp::from_op_unchecked(op), edges)?,
            Form::IndirectBr => self.indirect_branch(op, edges),
            Form::Invoke => self.invoke(AnyOp::from_op_unchecked(op), edges)?,
        }

        let mut position = self.locations.of_op(op.loc(ir))?;
        if position.is_none() && matches!(form, Form::Call | Form::Invoke) {
            // LLVM needs a location for each call that it may inline.
            position = self.locations.line_zero()?;
        }
        self.end_instruction(position);
        if matches!(form, Form::CondBr | Form::Switch) {
            self.split_edges(op, edges, position);
        }
        Ok(())
    }

    pub(super) fn end_instruction(&mut self, position: Option<usize>) {
        if let Some(index) = position {
            self.refer(", !dbg ", Reference::Location(index));
        }
        put!(self.out, "\n");
    }
}
