//! The members of aggregates, and the lanes of vectors.

use cranelift_codegen::ir::condcodes::IntCC;
use regionir::prelude::*;
use regionir_llvm::{
    ExtractElementOp, ExtractValueOp, InsertElementOp, InsertValueOp, SelectOp, ShuffleVectorOp,
};

use super::translator::{Expected, Location, Scalars, Translator, wrong_types};
use crate::emit::{Scalar, Sign};
use crate::refusal::Attempt;

impl Translator<'_> {
    pub(super) fn extract_value(&mut self, op: ExtractValueOp) -> Attempt<Scalars> {
        let ir = self.ir;
        let container = op.container(ir);
        let member = self.shapes.member(ir, container.ty(ir), &op.position(ir))?;
        let first = member.first_scalar as usize;
        let count = self.shapes.shape(ir, member.ty)?.scalar_count as usize;
        Ok(match self.location(container) {
            Location::Scalars(range) => self.scalars[range][first..][..count].into(),
            saved => self.fetch(saved)[first..][..count].into(),
        })
    }

    pub(super) fn insert_value(&mut self, op: InsertValueOp) -> Attempt<()> {
        let ir = self.ir;
        let container = op.container(ir);
        let first = self.shapes.member(ir, container.ty(ir), &op.position(ir))?.first_scalar;
        let member = self.get(op.value(ir));
        let insert = |whole: &mut [Scalar]| {
            whole[first as usize..][..member.len()].copy_from_slice(&member);
        };
        match self.location(container) {
            // Copying would make a chain of insertions take quadratic time.
            Location::Scalars(range) if container.has_one_use(ir) => {
                insert(&mut self.scalars[range.clone()]);
                self.locations.insert(op.res(ir), Location::Scalars(range));
                Ok(())
            }
            shared => {
                let mut whole = self.fetch(shared);
                insert(&mut whole);
                self.define(op.res(ir), &whole)
            }
        }
    }

    pub(super) fn extract_element(&mut self, op: ExtractElementOp) -> Scalars {
        let lanes = self.get(op.vector(self.ir));
        let position = op.position(self.ir);
        let mut picked = lanes[0];
        if let Some(known) = self.known_count(position) {
            picked = lanes.get(known as usize).copied().unwrap_or(picked);
        } else {
            for (index, &lane) in lanes.iter().enumerate().skip(1) {
                let is_picked = self.is_index(position, index);
                picked = self.e.select(is_picked, lane, picked);
            }
        }
        Scalars::from_elem(picked, 1)
    }

    pub(super) fn insert_element(&mut self, op: InsertElementOp) -> Scalars {
        let mut lanes = self.get(op.vector(self.ir));
        let inserted = self.scalar(op.value(self.ir));
        let position = op.position(self.ir);
        let known = self.known_count(position);
        for (index, lane) in lanes.iter_mut().enumerate() {
            if known.is_none() {
                let is_replaced = self.is_index(position, index);
                *lane = self.e.select(is_replaced, inserted, *lane);
            } else if known == Some(index as u64) {
                *lane = inserted;
            }
        }
        lanes
    }

    fn is_index(&mut self, position: Value, index: usize) -> Scalar {
        let position = self.scalar(position);
        let position = self.e.resize(position, 64, Sign::Unsigned);
        self.e.compare_to(IntCC::Equal, position, index as i64)
    }

    pub(super) fn shuffle(&mut self, op: ShuffleVectorOp) -> Scalars {
        let lanes = self.get_all(op.operands(self.ir));
        // A negative index asks for poison.
        let lane_at = |index| lanes.get(index as usize).copied().unwrap_or(lanes[0]);
        op.mask(self.ir).into_iter().map(lane_at).collect()
    }

    pub(super) fn select(&mut self, op: SelectOp, operands: &[Value]) -> Attempt<Scalars> {
        if self.shapes.shape(self.ir, op.res(self.ir).ty(self.ir))?.scalar_count == 0 {
            return Ok(Scalars::new());
        }
        self.map_lanes(operands, [Expected::Any; 3], |e, [condition, then, otherwise]| {
            [e.select(condition, then, otherwise)]
        })
    }

    pub(super) fn bitcast(&mut self, op: Op, operand: Value) -> Attempt<Scalars> {
        let from = self.get(operand);
        let to = self.result_field(op)?;
        if from.iter().map(|lane| lane.width()).sum::<u32>() != to.lanes * to.kind.width() {
            return wrong_types();
        }
        if from.len() == to.lanes as usize {
            return Ok(from.into_iter().map(|lane| self.e.bitcast(lane, to.kind)).collect());
        }
        let bits = self.e.pack(&from);
        Ok(self.e.unpack(bits, to.kind, to.lanes).into())
    }
}
