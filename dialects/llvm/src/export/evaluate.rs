//! Evaluating values as LLVM's constants, for initializers and for operands that must be constant.

use regionir::prelude::*;

use super::constants::{Constant, length, type_at, write_constant};
use super::operator_rules::{cast_opcode, check_gep, check_shuffle, gep_flags};
use super::problem::{Outcome, refuse, require};
use super::symbols::first_tag;
use super::text::{Name, put};
use super::types::MAX_DEPTH;
use super::writer::Writer;
use crate::attrs::BlockAddressAttr;
use crate::ops::constraints::{address_space, vector_length};
use crate::ops::*;
use crate::types::FunctionType;

/// An expression repeats the text of an operand at each use, which can be exponential.
const MAX_EXPRESSION_BYTES: usize = 1 << 20;

impl Writer<'_> {
    /// The constant that `root` is, or `None` if LLVM IR has no constant for it. It takes time
    /// linear in the ops that `root` depends on.
    pub(super) fn evaluate(&mut self, root: Value) -> Outcome<Option<Constant>> {
        let ir = self.ir;
        let user = self.op;
        let mut pending = vec![(root, false)];
        while let Some((value, has_operands)) = pending.pop() {
            let op = value.defining_op(ir);
            if let Some(op) = op.filter(|_| has_operands) {
                self.op = op;
                let constant = self.evaluate_op(op)?;
                self.constants.insert(value, constant);
            } else if !self.constants.contains_key(value) {
                // This also ends a cycle, which unreachable code can have.
                self.constants.insert(value, None);
                if let Some(op) = op.filter(|op| op.is_effect_free(ir)) {
                    pending.push((value, true));
                    pending.extend(op.operands(ir).map(|operand| (operand, false)));
                }
            }
        }
        self.op = user;
        Ok(self.constants[root].clone())
    }

    /// The constant that an initializer region returns as `root`.
    pub(super) fn evaluate_initializer(&mut self, root: Value) -> Outcome<Constant> {
        if let Some(constant) = self.evaluate(root)? {
            return Ok(constant);
        }
        // Blame the first op that is not a constant.
        let ir = self.ir;
        let is_unknown = |value: Value| matches!(self.constants.get(value), Some(None));
        let mut ops = root.parent_block(ir).into_iter().flat_map(|block| block.ops(ir));
        let first = ops.find(|op| op.results(ir).any(is_unknown));
        self.op = first.unwrap_or(self.op);
        refuse!("it is in an initializer, but LLVM IR has no constant for its result")
    }

    /// The constant of an op that has no operands, if the op gives one.
    pub(super) fn evaluate_leaf(&mut self, op: Op) -> Outcome<Option<Constant>> {
        let ir = self.ir;
        let ty = op.result_at(ir, 0).ty(ir);
        let mut text = Vec::new();
        let function = if let Some(address) = op.cast::<BlockAddressOp>(ir) {
            let BlockAddressAttr { function: FlatSymbolRef(name), tag } = address.block_addr(ir);
            let tag = self.naming_tag(name, tag.id)?;
            put!(text, "blockaddress(@", Name(name.as_bytes(ir)), ", %tag.", tag, ")");
            name
        } else if let Some(equivalent) = op.cast::<DSOLocalEquivalentOp>(ir) {
            let FlatSymbolRef(name) = equivalent.function_name(ir);
            let alias = self.symbols.get(ir, name)?.cast::<AliasOp>(ir);
            let is_function = alias.is_none_or(|alias| alias.alias_type(ir).is::<FunctionType>(ir));
            require!(is_function, "the alias @{} does not have a function type", name.display(ir));
            put!(text, "dso_local_equivalent @", Name(name.as_bytes(ir)));
            name
        } else if op.is::<NoneTokenOp>(ir) {
            return Ok(Some(Constant::Zero));
        } else {
            return op.constant_value(ir).map(|attr| self.reader.read(attr, ty)).transpose();
        };
        let space = self.symbols.address_space(ir, function)?;
        require!(address_space(ir, ty) == Some(space), "code is in address space {space}");
        Ok(Some(Constant::Expression { text: text.into(), depth: 1 }))
    }

    /// The first tag of the block that has `tag` in `function`.
    fn naming_tag(&mut self, function: Ident, tag: u32) -> Outcome<u32> {
        let ir = self.ir;
        if !self.block_tags.contains_key((function, tag)) {
            for block in self.symbols.get(ir, function)?.region_at(ir, 0).blocks(ir) {
                let first = first_tag(ir, block).filter(|_| !block.is_entry(ir));
                for op in block.ops(ir).filter_map(|op| op.cast::<BlockTagOp>(ir)) {
                    self.block_tags.insert((function, op.tag(ir).id), first.map(|tag| tag.id));
                }
            }
        }
        match self.block_tags.get((function, tag)) {
            Some(&Some(first)) => Ok(first),
            _ => refuse!("an entry block has no address"),
        }
    }

    fn evaluate_op(&mut self, op: Op) -> Outcome<Option<Constant>> {
        let ir = self.ir;
        let is_known = |operand: Value| matches!(self.constants.get(operand), Some(Some(_)));
        let is_own = op.dialect_name(ir) == "llvm" && op.schema(ir).is_some();
        if !is_own || op.results(ir).len() != 1 || !op.operands(ir).all(is_known) {
            return Ok(None);
        }
        self.types.of_value(op.result_at(ir, 0).ty(ir))?;
        if op.operands(ir).is_empty() {
            return self.evaluate_leaf(op);
        }
        if let Some(insert) = op.cast::<InsertValueOp>(ir) {
            return self.insert(op, &insert.position(ir)).map(Some);
        }
        if let Some(extract) = op.cast::<ExtractValueOp>(ir) {
            let mut member = self.known(extract.container(ir));
            for index in extract.position(ir) {
                member = member.member(index as usize)?;
            }
            return Ok(Some(member));
        }
        if let Some(constant) = self.evaluate_on_lanes(op)? {
            return Ok(Some(constant));
        }
        if let Some(constant) = self.fold(op)? {
            return Ok(Some(constant));
        }
        self.expression(op)
    }

    /// The constant of an operand that has been evaluated.
    fn known(&self, value: Value) -> Constant {
        self.constants[value].clone().expect("the operands were checked")
    }

    /// Replaces the member at `position` of the first operand of `op` with the second.
    fn insert(&mut self, op: Op, position: &[i64]) -> Outcome<Constant> {
        let ir = self.ir;
        let container = op.operand_at(ir, 0);
        let member = self.known(op.operand_at(ir, 1));
        // Taking the container over, where that is possible, keeps a chain of insertions linear.
        let mut whole = self.known(container);
        if container.has_one_use(ir) {
            self.constants.swap_remove(container);
        }
        let mut place = &mut whole;
        let mut ty = container.ty(ir);
        for &index in position {
            place = &mut place.members_mut(length(ir, ty).unwrap_or(0))?[index as usize];
            ty = type_at(ir, ty, index as usize);
        }
        *place = member;
        Ok(whole)
    }

    /// Evaluates an op on the elements of a vector of a fixed length, if it is one.
    fn evaluate_on_lanes(&mut self, op: Op) -> Outcome<Option<Constant>> {
        let ir = self.ir;
        let vector = op.operand_at(ir, 0);
        let length = vector_length(ir, vector.ty(ir)).filter(|length| !length.is_scalable);
        let Some(count) = length.map(|length| length.count as usize) else { return Ok(None) };
        if let Some(shuffle) = op.cast::<ShuffleVectorOp>(ir) {
            check_shuffle(ir, shuffle)?;
            let lanes = shuffle.mask(ir).into_iter().map(|lane| match usize::try_from(lane) {
                Ok(lane) => self.known(op.operand_at(ir, lane / count)).member(lane % count),
                Err(_) => Ok(Constant::Poison),
            });
            return Ok(Some(Constant::of_members(lanes.collect::<Outcome<_>>()?)));
        }
        let inserts = op.is::<InsertElementOp>(ir);
        if !inserts && !op.is::<ExtractElementOp>(ir) {
            return Ok(None);
        }
        let position = op.operand_at(ir, if inserts { 2 } else { 1 });
        let lane = match self.known(position) {
            Constant::Zero => Some(0),
            Constant::Int(lane) => {
                lane.wrap_unsigned(position.ty(ir).int_width(ir).unwrap_or(0)).to::<usize>()
            }
            _ => return Ok(None),
        };
        Ok(Some(match lane.filter(|&lane| lane < count) {
            Some(lane) if inserts => self.insert(op, &[lane as i64])?,
            Some(lane) => self.known(vector).member(lane)?,
            None => Constant::Poison,
        }))
    }

    /// Has the dialect fold `op`, since LLVM IR has few kinds of constant expression.
    fn fold(&mut self, op: Op) -> Outcome<Option<Constant>> {
        let ir = self.ir;
        let Some(folder) = op.interface::<dyn Fold>(ir) else { return Ok(None) };
        let operands: Vec<_> = op.operands(ir).map(|operand| self.as_attr(operand)).collect();
        match folder.fold(ir, &operands).as_deref() {
            Some(&[Folded::Constant(attr)]) => {
                self.reader.read(attr, op.result_at(ir, 0).ty(ir)).map(Some)
            }
            Some(&[Folded::Value(value)]) => Ok(self.constants.get(value).cloned().flatten()),
            _ => Ok(None),
        }
    }

    /// The attribute for an evaluated `value`, if it is a number or has one already.
    fn as_attr(&self, value: Value) -> Option<Attr> {
        let ir = self.ir;
        let ty = value.ty(ir);
        match (self.known(value), ty.kind(ir)) {
            (Constant::Zero, TypeKind::Int { .. }) => Some(ir.int_attr(ty, 0)),
            (Constant::Zero, TypeKind::Float(_)) => Some(ir.float_attr(ty, 0.0)),
            (Constant::Int(number), _) => Some(ir.int_attr(ty, number)),
            (Constant::Float(number), TypeKind::Float(_)) => Some(ir.attr(AttrKind::Float(number))),
            _ => value.constant(ir),
        }
    }

    /// The constant expression for `op`, if LLVM IR has one.
    fn expression(&mut self, op: Op) -> Outcome<Option<Constant>> {
        let ir = self.ir;
        let mut text = Vec::new();
        match op.name(ir).trim_start_matches("llvm.") {
            "getelementptr" => {
                let gep = GepOp::from_op_unchecked(op);
                check_gep(ir, &mut self.types, gep)?;
                let element = self.types.facts(gep.elem_type(ir))?;
                if element.is_scalable {
                    return Ok(None);
                }
                put!(text, "getelementptr ", gep_flags(gep.no_wrap_flags(ir)), "(");
                put!(text, element.text, ", ");
                self.write_known(gep.base(ir), &mut text)?;
                for index in gep.indices(ir) {
                    put!(text, ", ");
                    match index {
                        GepIndex::Constant(index) => put!(text, "i32 ", index),
                        GepIndex::Dynamic(index) => self.write_known(index, &mut text)?,
                    }
                }
            }
            opcode @ ("add" | "sub" | "xor") => {
                put!(text, opcode, " (");
                self.write_known(op.operand_at(ir, 0), &mut text)?;
                put!(text, ", ");
                self.write_known(op.operand_at(ir, 1), &mut text)?;
            }
            opcode @ ("trunc" | "ptrtoint" | "inttoptr" | "bitcast" | "addrspacecast") => {
                let operand = op.operand_at(ir, 0);
                let ty = op.result_at(ir, 0).ty(ir);
                if operand.ty(ir) == ty {
                    return Ok(Some(self.known(operand)));
                }
                put!(text, cast_opcode(ir, op, opcode)?, " (");
                self.write_known(operand, &mut text)?;
                put!(text, " to ", self.types.text(ty)?);
            }
            _ => return Ok(None),
        }
        put!(text, ")");
        let depths = op.operands(ir).map(|operand| match self.known(operand) {
            Constant::Expression { depth, .. } => depth,
            _ => 0,
        });
        let depth = 1 + depths.max().unwrap_or(0);
        let fits = depth <= MAX_DEPTH && text.len() <= MAX_EXPRESSION_BYTES;
        Ok(fits.then(|| Constant::Expression { text: text.into(), depth }))
    }

    /// Writes the type and the constant of an evaluated `value`.
    fn write_known(&mut self, value: Value, out: &mut Vec<u8>) -> Outcome {
        let ty = value.ty(self.ir);
        let constant = self.known(value);
        put!(*out, self.types.text(ty)?, " ");
        write_constant(self.ir, &mut self.types, &constant, ty, out)
    }

    /// Writes `constant`, without its type `ty`.
    pub(super) fn constant(&mut self, constant: &Constant, ty: Type) -> Outcome {
        write_constant(self.ir, &mut self.types, constant, ty, &mut self.out)
    }
}
