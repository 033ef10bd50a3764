//! Blocks and branches.

use cranelift_codegen::ir as clif;
use regionir::prelude::*;
use regionir_llvm::{BlockTagOp, BrOp, CondBrOp, IndirectBrOp, SwitchOp};

use super::translator::{Scalars, Translator};
use crate::data::{block_address, int_bytes};
use crate::emit::{Kind, Scalar};
use crate::refusal::{Attempt, unsupported};
use crate::shapes::kinds;

/// The only branch to `block`, if it is unconditional. The block's code then follows in its place.
pub(super) fn only_jump_to(ir: &Ir, block: Block) -> Option<BrOp> {
    let mut uses = block.uses(ir);
    let (branch, _) = uses.next()?;
    branch.cast(ir).filter(|_| uses.next().is_none())
}

/// Cranelift numbers the parameters of a block, and so those of a function, with 16 bits.
pub(super) fn check_parameter_count(count: usize) -> Attempt<()> {
    if count > usize::from(u16::MAX) {
        return unsupported(format_args!("arguments of more than {} words", u16::MAX));
    }
    Ok(())
}

/// A block without parameters that passes arguments on to another one. Jump tables need them.
struct Forwarder {
    block: clif::Block,
    destination: clif::Block,
    arguments: Vec<Value>,
}

impl Translator<'_> {
    /// Cranelift's block for `block`.
    fn block(&mut self, block: Block) -> Attempt<clif::Block> {
        if let Some(&(known, _)) = self.blocks.get(block) {
            return Ok(known);
        }
        let created = self.e.create_block();
        let mut parameters = Scalars::new();
        let mut count = 0;
        for argument in block.arguments(self.ir) {
            let fields = self.fields_of(argument)?;
            count += kinds(&fields).map(Kind::limb_count).sum::<usize>();
            check_parameter_count(count)?;
            parameters.extend(kinds(&fields).map(|kind| self.e.add_parameter(created, kind)));
        }
        self.blocks.insert(block, (created, parameters));
        Ok(created)
    }

    pub(super) fn start_block(&mut self, block: Block) -> Attempt<()> {
        let ir = self.ir;
        let started = self.block(block)?;
        self.e.start_block(started);
        let parameters = self.blocks.get_mut(block).map(|(_, scalars)| std::mem::take(scalars));
        let mut parameters = parameters.as_deref().unwrap_or_default();
        for argument in block.arguments(ir) {
            let count = self.shapes.shape(ir, argument.ty(ir))?.scalar_count;
            let (own, rest) = parameters.split_at(count as usize);
            self.define(argument, own)?;
            parameters = rest;
        }
        Ok(())
    }

    pub(super) fn jump(&mut self, block: Block, arguments: Values<'_>) -> Attempt<()> {
        if only_jump_to(self.ir, block).is_some() {
            for (parameter, argument) in block.arguments(self.ir).zip(arguments) {
                let scalars = self.get(argument);
                self.define(parameter, &scalars)?;
            }
            return Ok(());
        }
        let block = self.block(block)?;
        let arguments = self.get_all(arguments);
        self.e.jump(block, &arguments);
        Ok(())
    }

    pub(super) fn branch(&mut self, branch: CondBrOp) -> Attempt<()> {
        let ir = self.ir;
        let condition = self.scalar(branch.condition(ir));
        let then = self.block(branch.true_dest(ir))?;
        let otherwise = self.block(branch.false_dest(ir))?;
        let then_arguments = self.get_all(branch.true_dest_operands(ir));
        let other_arguments = self.get_all(branch.false_dest_operands(ir));
        self.e.branch(condition, (then, &then_arguments), (otherwise, &other_arguments));
        Ok(())
    }

    pub(super) fn switch(&mut self, switch: SwitchOp) -> Attempt<()> {
        let ir = self.ir;
        let key = self.scalar(switch.value(ir));
        let mut forwarders = Vec::new();
        let default_arguments = switch.default_operands(ir).to_vec();
        let default =
            self.edge(switch.default_destination(ir), default_arguments, &mut forwarders)?;
        let mut cases = Vec::new();
        for case in switch.cases(ir) {
            let block = self.edge(case.destination, case.operands, &mut forwarders)?;
            cases.push((int_bytes(&case.value, key.width()), block));
        }

        let limb_at = |bytes: &[u8], index: usize| {
            let bytes = bytes[8 * index..].iter().take(8);
            bytes.rev().fold(0, |limb, &byte| limb << 8 | u64::from(byte))
        };
        if key.width() <= 64 {
            let cases = cases.iter().map(|(bytes, block)| (limb_at(bytes, 0), *block));
            self.e.switch(key, cases.collect(), default);
        } else {
            let cases = cases.iter().map(|(bytes, block)| {
                (self.e.constant(key.kind, |index| limb_at(bytes, index)), *block)
            });
            let cases: Vec<(Scalar, clif::Block)> = cases.collect();
            self.e.compare_in_turn(key, &cases, default);
        }
        self.fill_forwarders(forwarders);
        Ok(())
    }

    /// The address of a block is a number, so this is a switch.
    pub(super) fn branch_indirectly(&mut self, branch: IndirectBrOp) -> Attempt<()> {
        let ir = self.ir;
        let address = self.scalar(branch.addr(ir));
        let mut forwarders = Vec::new();
        let mut cases = Vec::new();
        for (block, arguments) in branch.successors(ir).zip(branch.succ_operands_parts(ir)) {
            let edge = self.edge(block, arguments.to_vec(), &mut forwarders)?;
            let tags = block.ops(ir).filter_map(|op| op.cast::<BlockTagOp>(ir));
            cases.extend(tags.map(|tag| (block_address(tag.tag(ir).id), edge)));
        }
        let invalid = self.e.create_block();
        self.e.switch(address, cases, invalid);
        self.e.start_block(invalid);
        self.e.trap();
        self.fill_forwarders(forwarders);
        Ok(())
    }

    /// A block without parameters that leads to `block`.
    fn edge(
        &mut self,
        block: Block,
        arguments: Vec<Value>,
        forwarders: &mut Vec<Forwarder>,
    ) -> Attempt<clif::Block> {
        let destination = self.block(block)?;
        if arguments.is_empty() {
            return Ok(destination);
        }
        let block = self.e.create_block();
        forwarders.push(Forwarder { block, destination, arguments });
        Ok(block)
    }

    fn fill_forwarders(&mut self, forwarders: Vec<Forwarder>) {
        for Forwarder { block, destination, arguments } in forwarders {
            self.e.start_block(block);
            let arguments = self.get_all(arguments);
            self.e.jump(destination, &arguments);
        }
    }
}
