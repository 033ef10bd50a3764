//! Random edits that use the API correctly, but can leave the IR invalid.
//!
//! Each edit picks what to work on, and does nothing if the API would not allow that combination.

use regionir::prelude::*;

use super::literals::Literals;
use crate::Program;
use crate::random::Random;

/// Copying stops at this many ops and blocks, since each copy could double their number.
const MAX_SIZE: usize = 300;

/// A program that is being edited.
pub(super) struct Editor<'a> {
    pub(super) program: Program,
    pub(super) random: Random<'a>,
    /// The module, and each op that has been detached.
    pub(super) roots: HandleSet<Op>,
    /// The roots and all the ops within them. The module comes first.
    ops: Vec<Op>,
}

impl<'a> Editor<'a> {
    pub(super) fn new(program: Program, random: Random<'a>) -> Self {
        Self { roots: HandleSet::from_iter([program.module]), program, random, ops: Vec::new() }
    }

    /// Whether the bytes that select the edits have run out.
    pub(super) fn is_exhausted(&self) -> bool {
        self.random.is_exhausted()
    }

    /// Tries one edit.
    pub(super) fn step(&mut self) {
        let ir = &self.program.ir;
        self.ops = self.roots.iter().flat_map(|root| root.walk(ir)).collect();

        let edits = [
            Self::create_op,
            Self::create_block,
            Self::move_op,
            Self::move_block,
            Self::detach_op,
            Self::erase_ops,
            Self::erase_block,
            Self::replace_op,
            Self::clone_op,
            Self::move_or_copy_region,
            Self::split_block,
            Self::inline_block,
            Self::change_uses,
            Self::change_operands,
            Self::change_results,
            Self::change_arguments,
            Self::change_attrs,
        ];
        let edit = self.random.pick(&edits).expect("the list is not empty");
        edit(self);

        let ir = &self.program.ir;
        self.roots.retain(|op| ir.contains(op) && op.parent_block(ir).is_none());
    }
}

/// Picking what an edit works on. A pick is `None` if the program has no such thing.
impl Editor<'_> {
    fn may_copy(&self) -> bool {
        self.ops.len() + self.blocks().len() < MAX_SIZE
    }

    /// Any op but the module.
    fn op(&mut self) -> Option<Op> {
        self.random.pick(&self.ops[1..])
    }

    fn regions(&self) -> impl Iterator<Item = Region> {
        self.ops.iter().flat_map(|op| op.regions(&self.program.ir))
    }

    fn region(&mut self) -> Option<Region> {
        self.random.pick(&Vec::from_iter(self.regions()))
    }

    fn blocks(&self) -> Vec<Block> {
        self.regions().flat_map(|region| region.blocks(&self.program.ir)).collect()
    }

    fn block(&mut self) -> Option<Block> {
        self.random.pick(&self.blocks())
    }

    fn value(&mut self) -> Option<Value> {
        let ir = &self.program.ir;
        let arguments = self.blocks().into_iter().flat_map(|block| block.arguments(ir));
        let results = self.ops.iter().flat_map(|op| op.results(ir));
        self.random.pick(&Vec::from_iter(arguments.chain(results)))
    }

    /// Usually a type that the program has.
    fn ty(&mut self) -> Option<Type> {
        if self.random.one_in(4) {
            return Some(Literals::new(&self.program.ir, &mut self.random).ty());
        }
        Some(self.value()?.ty(&self.program.ir))
    }

    fn values(&mut self, count: usize) -> Option<Vec<Value>> {
        (0..count).map(|_| self.value()).collect()
    }

    /// Up to three results of `one`.
    fn few<T>(&mut self, one: fn(&mut Self) -> Option<T>) -> Vec<T> {
        (0..self.random.up_to(3)).filter_map(|_| one(self)).collect()
    }

    fn up_to(&mut self, max: usize) -> usize {
        self.random.up_to(max as u64) as usize
    }

    /// A place for an op, and the block that the place is in.
    fn point(&mut self) -> Option<(InsertionPoint, Block)> {
        let block = self.block()?;
        let ir = &self.program.ir;
        let mut points = vec![InsertionPoint::Start(block), InsertionPoint::End(block)];
        let beside = |op| [InsertionPoint::Before(op), InsertionPoint::After(op)];
        points.extend(block.ops(ir).flat_map(beside));
        Some((self.random.pick(&points)?, block))
    }

    /// A place for a block, and the region that the place is in.
    fn position(&mut self) -> Option<(BlockPosition, Region)> {
        let region = self.region()?;
        let ir = &self.program.ir;
        let mut positions = vec![BlockPosition::Start(region), BlockPosition::End(region)];
        let beside = |block| [BlockPosition::Before(block), BlockPosition::After(block)];
        positions.extend(region.blocks(ir).flat_map(beside));
        Some((self.random.pick(&positions)?, region))
    }

    /// Whether `inner` is `outer` or is nested in it.
    fn contains(&self, outer: Block, inner: Block) -> bool {
        let ir = &self.program.ir;
        let enclosing = |block: &Block| block.parent_op(ir)?.parent_block(ir);
        std::iter::successors(Some(inner), enclosing).any(|block| block == outer)
    }

    /// Whether `ops` and `blocks` can be erased together: no other op uses their values or branches
    /// to their blocks. `ops` must include the ops nested in them.
    fn can_erase(&self, ops: &HandleSet<Op>, blocks: &[Block]) -> bool {
        let ir = &self.program.ir;
        let nested = ops.iter().flat_map(|op| op.regions(ir)).flat_map(|region| region.blocks(ir));
        let blocks: Vec<Block> = nested.chain(blocks.iter().copied()).collect();
        let arguments = blocks.iter().flat_map(|block| block.arguments(ir));
        let values = arguments.chain(ops.iter().flat_map(|op| op.results(ir)));
        let branches = blocks.iter().flat_map(|block| block.uses(ir)).map(|(op, _)| op);
        values.flat_map(|value| value.users(ir)).chain(branches).all(|user| ops.contains(user))
    }
}

/// The edits.
impl Editor<'_> {
    fn create_op(&mut self) {
        let model = self.op();
        let Some((point, _)) = self.point() else { return };
        let ir = &self.program.ir;
        let mut state = match model {
            Some(model) if self.random.one_in(2) => OperationState::like(ir, model),
            _ => OperationState::new(ir.op_name("fuzz.op"), ir.unknown_loc()),
        };
        state.add_operands(self.few(Self::value)).add_results(self.few(Self::ty));
        match self.up_to(3) {
            2 => {
                state.add_successors(self.few(Self::block));
            }
            3 => {
                state.add_empty_regions(self.up_to(1)).add_region_with_block();
            }
            _ => {}
        }
        let op = self.program.ir.create_op(&state);
        self.program.ir.move_op(op, point);
    }

    fn create_block(&mut self) {
        let types = self.few(Self::ty);
        let Some((position, _)) = self.position() else { return };
        let ir = &mut self.program.ir;
        let block = ir.create_block(ir.unknown_loc(), &types);
        ir.move_block(block, position);
    }

    fn move_op(&mut self) {
        let Some(op) = self.op() else { return };
        let Some((point, block)) = self.point() else { return };
        let ir = &mut self.program.ir;
        let Some(new_parent) = block.parent_op(ir) else { return };
        if !op.is_ancestor_of(ir, new_parent) {
            ir.move_op(op, point);
        }
    }

    fn move_block(&mut self) {
        let Some(block) = self.block() else { return };
        let Some((position, region)) = self.position() else { return };
        let Some(new_parent) = region.parent_op(&self.program.ir) else { return };
        let enclosing = new_parent.parent_block(&self.program.ir);
        let moves_into_itself = enclosing.is_some_and(|enclosing| self.contains(block, enclosing));
        if !moves_into_itself {
            self.program.ir.move_block(block, position);
        }
    }

    fn detach_op(&mut self) {
        let Some(op) = self.op() else { return };
        self.program.ir.detach_op(op);
        self.roots.insert(op);
    }

    fn erase_ops(&mut self) {
        let picked: HandleSet<Op> = self.few(Self::op).into_iter().collect();
        let erased = picked.iter().flat_map(|op| op.walk(&self.program.ir)).collect();
        if !self.can_erase(&erased, &[]) {
            return;
        }
        match picked.to_vec()[..] {
            [only] => self.program.ir.erase_op(only),
            _ => self.program.ir.erase_ops(picked.iter()),
        }
    }

    fn erase_block(&mut self) {
        let Some(block) = self.block() else { return };
        let erased = block.walk(&self.program.ir).collect();
        if self.can_erase(&erased, &[block]) {
            self.program.ir.erase_block(block);
        }
    }

    fn replace_op(&mut self) {
        let Some(op) = self.op() else { return };
        if op.regions(&self.program.ir).len() > 0 {
            return;
        }
        let Some(values) = self.values(op.results(&self.program.ir).len()) else { return };
        let ir = &mut self.program.ir;
        if values.iter().all(|value| value.defining_op(ir) != Some(op)) {
            ir.replace_op(op, &values);
        }
    }

    fn clone_op(&mut self) {
        let Some(op) = self.op() else { return };
        if !self.may_copy() {
            return;
        }
        let Some((point, _)) = self.point() else { return };
        let copy = self.program.ir.clone_op(op);
        self.program.ir.move_op(copy, point);
    }

    fn move_or_copy_region(&mut self) {
        let Some(source) = self.region() else { return };
        let Some((position, target)) = self.position() else { return };
        let kind = self.up_to(2);

        let target_ops = target.walk(&self.program.ir).collect();
        let target_blocks: Vec<Block> = target.blocks(&self.program.ir).collect();
        let can_clear_target = self.can_erase(&target_ops, &target_blocks);
        let may_copy = self.may_copy();

        let ir = &mut self.program.ir;
        let target_is_in_source = source.is_ancestor_of(ir, target);
        let are_disjoint = !target_is_in_source && !target.is_ancestor_of(ir, source);
        match kind {
            0 if !target_is_in_source => ir.inline_region(source, position),
            1 if can_clear_target && are_disjoint => ir.take_body(target, source),
            2 if may_copy => ir.clone_region(source, position, &mut Mapping::new()),
            _ => {}
        }
    }

    fn split_block(&mut self) {
        let Some((point, _)) = self.point() else { return };
        self.program.ir.split_block(point);
    }

    fn inline_block(&mut self) {
        let Some(source) = self.block() else { return };
        let Some((point, target)) = self.point() else { return };
        let Some(values) = self.values(source.arguments(&self.program.ir).len()) else { return };
        if self.contains(source, target) {
            return;
        }
        let ir = &mut self.program.ir;
        let is_own_argument = |value: &Value| value.definition(ir) == Definition::Argument(source);
        if !source.is_used(ir) && !values.iter().any(is_own_argument) {
            ir.inline_block(source, point, &values);
        }
    }

    /// Redirects the uses of a value or of a block, or changes the type of a value.
    fn change_uses(&mut self) {
        match self.up_to(3) {
            0 => {
                let (Some(old), Some(new)) = (self.value(), self.value()) else { return };
                self.program.ir.replace_all_uses(old, new);
            }
            1 => {
                let (Some(old), Some(new)) = (self.block(), self.block()) else { return };
                self.program.ir.replace_block_uses(old, new);
            }
            2 => {
                let (Some(old), Some(new)) = (self.block(), self.block()) else { return };
                let Some((branch, index)) = old.uses(&self.program.ir).next() else { return };
                self.program.ir.set_successor(branch, index, new);
            }
            _ => {
                let Some(value) = self.value() else { return };
                let Some(ty) = self.ty() else { return };
                self.program.ir.set_type(value, ty);
            }
        }
    }

    fn change_operands(&mut self) {
        let Some(op) = self.op() else { return };
        let values = self.few(Self::value);
        let len = op.operands(&self.program.ir).len();
        let kind = self.up_to(4);
        let index = self.up_to(len);
        let Program { ir, module } = &mut self.program;
        let successor_count = op.successors(ir).len();
        match kind {
            0 if index < len => {
                let Some(&value) = values.first() else { return };
                ir.set_operand(op, index, value);
            }
            1 if successor_count <= 1 || values.len() <= len => ir.set_operands(op, &values),
            2 if successor_count <= 1 => ir.insert_operands(op, index, &values),
            // An interface may be asked only about a valid op.
            2 if module.is_ancestor_of(ir, op) && module.verify(ir).is_ok() => {
                let _refusal = ir.add_successor_operands(op, index % successor_count, &values);
            }
            3 if index < len => ir.expand_operands(op, &[(index, values)]),
            _ => ir.remove_operands(op, (index..len).step_by(values.len() + 1)),
        }
    }

    fn change_results(&mut self) {
        let Some(op) = self.op() else { return };
        let types = self.few(Self::ty);
        let index = self.up_to(op.results(&self.program.ir).len());
        let ir = &mut self.program.ir;
        if types.is_empty() {
            ir.remove_results(op, unused_indices(ir, op.results(ir).slice(index..)));
        } else if op.results(ir).get(index).is_some_and(|result| !result.is_used(ir)) {
            ir.expand_results(op, &[(index, types[1..].to_vec())]);
        } else {
            ir.insert_results(op, index, &types);
        }
    }

    fn change_arguments(&mut self) {
        let Some(block) = self.block() else { return };
        let types = self.few(Self::ty);
        let index = self.up_to(block.arguments(&self.program.ir).len());
        let ir = &mut self.program.ir;
        if types.is_empty() {
            ir.remove_arguments(block, unused_indices(ir, block.arguments(ir).slice(index..)));
        } else if block.arguments(ir).get(index).is_some_and(|argument| !argument.is_used(ir)) {
            ir.expand_arguments(block, &[(index, types[1..].to_vec())]);
        } else {
            ir.insert_arguments(block, index, ir.unknown_loc(), &types);
        }
    }

    /// Removes an attribute, or gives it the value of another attribute, or a random value.
    fn change_attrs(&mut self) {
        let (Some(op), Some(other)) = (self.op(), self.op()) else { return };
        let ir = &mut self.program.ir;
        let ctx = Context::clone(ir);
        let attrs: Vec<NamedAttr> = op.attrs(ir).chain(other.attrs(ir)).collect();
        let Some(attr) = self.random.pick(&attrs) else { return };
        let name = attr.name.as_bytes(&ctx);
        match self.random.up_to(2) {
            0 => {
                ir.remove_attr(op, name);
            }
            1 => {
                let Some(source) = self.random.pick(&attrs) else { return };
                ir.set_attr(op, name, source.value);
            }
            _ => ir.set_attr(op, name, Literals::new(&ctx, &mut self.random).attr()),
        }
    }
}

/// The result or argument indices of the unused ones among `values`.
fn unused_indices(ir: &Ir, values: Values<'_>) -> Vec<usize> {
    values.filter(|value| !value.is_used(ir)).map(|value| value.index(ir)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn copies_of_empty_blocks_are_bounded() {
        let program = Program::parse(&Context::new(Dialects::new()), "").unwrap();
        // This byte picks the edit that copies a region, and then copying over moving.
        let mut editor = Editor::new(program, Random::Bytes(&[26; 200]));
        while !editor.is_exhausted() {
            editor.step();
            assert!(editor.blocks().len() < 2 * MAX_SIZE);
        }
        assert!(editor.blocks().len() >= MAX_SIZE);
    }
}
