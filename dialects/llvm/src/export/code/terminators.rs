//! Branches, phis and landing pads.

use regionir::prelude::*;

use super::edges::Edges;
use crate::export::constants::Constant;
use crate::export::fragment::Reference;
use crate::export::problem::{Outcome, refuse, require};
use crate::export::text::{comma, put, when};
use crate::export::writer::Writer;
use crate::ops::constraints::address_space;
use crate::ops::{LandingpadOp, SwitchOp};
use crate::types::ArrayType;

impl Writer<'_> {
    pub(super) fn phis(&mut self, block: Block, edges: &Edges<'_>) {
        for (position, argument) in block.arguments(self.ir).enumerate() {
            put!(
                self.out,
                "  ",
                self.names.bare(argument),
                " = phi ",
                self.names.type_of(argument)
            );
            for (index, edge) in edges.incoming_edges(block).iter().enumerate() {
                let value = edge.operands.get(position).expect("the branch was verified");
                put!(self.out, when(index > 0, ","), " [ ", self.names.bare(value), ", ");
                match edge.split {
                    Some(number) => put!(self.out, "%edge.", number, " ]"),
                    None => put!(self.out, self.names.label(edge.source), " ]"),
                }
            }
            put!(self.out, "\n");
        }
    }

    /// Writes the label of the successor at `index`.
    pub(super) fn successor(&mut self, op: Op, index: usize, edges: &Edges<'_>) {
        match edges.split(op, index) {
            Some(number) => put!(self.out, "label %edge.", number),
            None => put!(self.out, "label ", self.names.label(op.successor_at(self.ir, index))),
        }
    }

    /// Writes the blocks that split the edges of `op`.
    pub(super) fn split_edges(&mut self, op: Op, edges: &Edges<'_>, position: Option<usize>) {
        for (index, target) in op.successors(self.ir).enumerate() {
            let Some(number) = edges.split(op, index) else { continue };
            put!(self.out, "\nedge.", number, ":\n  br label ", self.names.label(target));
            // LLVM reads the hints of a loop only if all its latches have them.
            self.loop_annotation(op);
            self.end_instruction(position);
        }
    }

    /// Writes an `llvm.br` or an `llvm.cond_br`.
    pub(super) fn branch(&mut self, op: Op, edges: &Edges<'_>) {
        put!(self.out, "br ");
        let count = op.successors(self.ir).len();
        if count > 1 {
            put!(self.out, self.names.typed(op.operand_at(self.ir, 0)), ", ");
        }
        for index in 0..count {
            put!(self.out, comma(index));
            self.successor(op, index, edges);
        }
        if count > 1 {
            self.branch_weights(op);
        }
        self.loop_annotation(op);
    }

    pub(super) fn switch(&mut self, switch: SwitchOp, edges: &Edges<'_>) -> Outcome {
        let ir = self.ir;
        let value = switch.value(ir);
        let width = value.ty(ir).int_width(ir).unwrap_or(0);
        put!(self.out, "switch ", self.names.typed(value), ", ");
        self.successor(*switch, 0, edges);
        put!(self.out, " [");
        let mut cases: Vec<Int> = switch.cases(ir).map(|case| case.value).collect();
        for (index, case) in cases.iter().enumerate() {
            put!(self.out, "\n    ", self.names.type_of(value), " ");
            self.constant(&Constant::int(case, width), value.ty(ir))?;
            put!(self.out, ", ");
            self.successor(*switch, index + 1, edges);
        }
        put!(self.out, "\n  ]");
        self.branch_weights(*switch);

        cases.sort_unstable();
        match cases.windows(2).find(|pair| pair[0] == pair[1]) {
            Some(pair) => refuse!("it has the case {} twice", pair[0]),
            None => Ok(()),
        }
    }

    pub(super) fn indirect_branch(&mut self, op: Op, edges: &Edges<'_>) {
        put!(self.out, "indirectbr ", self.names.typed(op.operand_at(self.ir, 0)), ", [");
        for index in 0..op.successors(self.ir).len() {
            put!(self.out, comma(index));
            self.successor(op, index, edges);
        }
        put!(self.out, "]");
    }

    pub(super) fn landingpad(&mut self, pad: LandingpadOp) -> Outcome {
        let ir = self.ir;
        let is_in_entry = pad.parent_block(ir).is_some_and(|block| block.is_entry(ir));
        require!(
            pad.prev_op(ir).is_none() && !is_in_entry,
            "it must start a block other than the entry"
        );
        put!(self.out, "landingpad ", self.names.type_of(pad.res(ir)));
        put!(self.out, when(pad.cleanup(ir), " cleanup"));
        for clause in pad.clauses(ir) {
            let ty = clause.ty(ir);
            let Some(constant) = self.evaluate(clause)? else {
                refuse!("a clause is not a constant")
            };
            let is_filter = ty.is::<ArrayType>(ir);
            let element = ArrayType::element_type_of(ir, ty).unwrap_or(ty);
            require!(address_space(ir, element).is_some(), "a clause must be made of pointers");
            require!(
                !is_filter || !matches!(constant, Constant::Undef | Constant::Poison),
                "a filter must list its types, or be zero"
            );
            put!(self.out, if is_filter { " filter " } else { " catch " });
            put!(self.out, self.names.type_of(clause), " ");
            self.constant(&constant, ty)?;
        }
        Ok(())
    }

    pub(super) fn branch_weights(&mut self, op: Op) {
        let ir = self.ir;
        let weights =
            op.attr(ir, "branch_weights").and_then(|attr| Vec::<i32>::from_attr(ir, attr));
        let Some(weights) = weights.filter(|weights| !weights.is_empty()) else { return };
        put!(self.out, ", !prof !{!\"branch_weights\"");
        for weight in weights {
            put!(self.out, ", i32 ", weight);
        }
        put!(self.out, "}");
    }

    fn loop_annotation(&mut self, op: Op) {
        let attr = op.attr(self.ir, "loop_annotation");
        if let Some(annotation) = attr.and_then(|attr| AttrOf::from_attr(self.ir, attr)) {
            let index = self.loops.index_or_insert(annotation);
            self.refer(", !llvm.loop ", Reference::Loop(index));
        }
    }
}
