//! Edits that are no misuse, but pay no heed to whether the IR stays valid.

use regionir::prelude::*;

use super::literals::Literals;
use crate::Program;
use crate::generate::Choices;

/// Copying stops at this many ops and blocks, as each copy could double them.
const MAX_SIZE: usize = 300;

/// An edit gives `None` if what it picked does not allow it.
type Edit = fn(&mut Editor<'_>) -> Option<()>;

const EDITS: &[Edit] = &[
    |it| it.create_op(),
    |it| it.create_block(),
    |it| it.move_op(),
    |it| it.move_block(),
    |it| it.detach_op(),
    |it| it.erase_op(),
    |it| it.erase_block(),
    |it| it.replace_op(),
    |it| it.clone_op(),
    |it| it.move_or_copy_region(),
    |it| it.split_block(),
    |it| it.inline_block(),
    |it| it.change_uses(),
    |it| it.change_operands(),
    |it| it.change_results(),
    |it| it.change_arguments(),
    |it| it.change_attrs(),
];

pub(super) struct Editor<'a> {
    pub(super) program: Program,
    choices: Choices<'a>,
    /// The module, and each op that has been detached.
    roots: HandleSet<Op>,
    /// All that is within the roots.
    ops: Vec<Op>,
}

impl<'a> Editor<'a> {
    pub(super) fn new(program: Program, choices: Choices<'a>) -> Self {
        Self { roots: HandleSet::from_iter([program.module]), program, choices, ops: Vec::new() }
    }

    /// Tries one edit, unless the choices have run out.
    pub(super) fn step(&mut self) -> bool {
        let ir = &self.program.ir;
        self.roots.retain(|op| ir.contains(op) && op.parent_block(ir).is_none());
        self.ops = self.roots.iter().flat_map(|root| root.walk(ir)).collect();
        let has_choices = !self.choices.is_exhausted();
        if has_choices {
            self.choices.pick(EDITS).and_then(|edit| edit(self));
        }
        has_choices
    }

    fn may_copy(&self) -> bool {
        self.ops.len() + self.blocks().len() < MAX_SIZE
    }

    /// Any op but the module.
    fn op(&mut self) -> Option<Op> {
        self.choices.pick(&self.ops[1..])
    }

    fn regions(&self) -> impl Iterator<Item = Region> {
        self.ops.iter().flat_map(|op| op.regions(&self.program.ir))
    }

    fn region(&mut self) -> Option<Region> {
        self.choices.pick(&Vec::from_iter(self.regions()))
    }

    fn blocks(&self) -> Vec<Block> {
        self.regions().flat_map(|region| region.blocks(&self.program.ir)).collect()
    }

    fn block(&mut self) -> Option<Block> {
        self.choices.pick(&self.blocks())
    }

    fn value(&mut self) -> Option<Value> {
        let ir = &self.program.ir;
        let arguments = self.blocks().into_iter().flat_map(|block| block.arguments(ir));
        let results = self.ops.iter().flat_map(|op| op.results(ir));
        self.choices.pick(&Vec::from_iter(arguments.chain(results)))
    }

    /// Usually a type that the program has.
    fn ty(&mut self) -> Option<Type> {
        match self.choices.up_to(3) {
            3 => Some(Literals::new(&self.program.ir, &mut self.choices).ty()),
            _ => Some(self.value()?.ty(&self.program.ir)),
        }
    }

    fn few<T>(&mut self, one: fn(&mut Self) -> Option<T>) -> Vec<T> {
        (0..self.choices.up_to(3)).filter_map(|_| one(self)).collect()
    }

    fn up_to(&mut self, most: usize) -> usize {
        self.choices.up_to(most as u64) as usize
    }

    fn point(&mut self) -> Option<(InsertionPoint, Block)> {
        let block = self.block()?;
        let ir = &self.program.ir;
        let mut points = vec![InsertionPoint::Start(block), InsertionPoint::End(block)];
        let beside = |op| [InsertionPoint::Before(op), InsertionPoint::After(op)];
        points.extend(block.ops(ir).flat_map(beside));
        Some((self.choices.pick(&points)?, block))
    }

    fn position(&mut self) -> Option<(BlockPosition, Region)> {
        let region = self.region()?;
        let ir = &self.program.ir;
        let mut positions = vec![BlockPosition::Start(region), BlockPosition::End(region)];
        let beside = |block| [BlockPosition::Before(block), BlockPosition::After(block)];
        positions.extend(region.blocks(ir).flat_map(beside));
        Some((self.choices.pick(&positions)?, region))
    }

    /// Whether `inner` is `outer` or lies within it.
    fn holds(&self, outer: Block, inner: Block) -> bool {
        let ir = &self.program.ir;
        std::iter::successors(Some(inner), |it| it.parent_op(ir)?.parent_block(ir))
            .any(|block| block == outer)
    }

    /// Whether nothing but `ops` uses `blocks`, their arguments, or what `ops` hold and define.
    fn is_closed(&self, ops: &HandleSet<Op>, blocks: &[Block]) -> bool {
        let ir = &self.program.ir;
        let held = ops.iter().flat_map(|op| op.regions(ir)).flat_map(|region| region.blocks(ir));
        let blocks: Vec<Block> = held.chain(blocks.iter().copied()).collect();
        let arguments = blocks.iter().flat_map(|block| block.arguments(ir));
        let values = arguments.chain(ops.iter().flat_map(|op| op.results(ir)));
        let branches = blocks.iter().flat_map(|block| block.uses(ir)).map(|(op, _)| op);
        values.flat_map(|value| value.users(ir)).chain(branches).all(|user| ops.contains(user))
    }

    fn create_op(&mut self) -> Option<()> {
        let model = self.op();
        let (point, _) = self.point()?;
        let ir = &self.program.ir;
        let mut state = match model.filter(|_| self.choices.up_to(1) == 1) {
            Some(model) => OperationState::like(ir, model),
            None => OperationState::new(ir.op_name("fuzz.op"), ir.unknown_loc()),
        };
        state.add_operands(self.few(Self::value)).add_results(self.few(Self::ty));
        match self.up_to(3) {
            2 => state.add_successors(self.few(Self::block)),
            3 => state.add_empty_regions(self.up_to(1)).add_region_with_block(),
            _ => &mut state,
        };
        let op = self.program.ir.create_op(&state);
        self.program.ir.move_op(op, point);
        Some(())
    }

    fn create_block(&mut self) -> Option<()> {
        let types = self.few(Self::ty);
        let (position, _) = self.position()?;
        let ir = &mut self.program.ir;
        let block = ir.create_block(ir.unknown_loc(), &types);
        ir.move_block(block, position);
        Some(())
    }

    fn move_op(&mut self) -> Option<()> {
        let op = self.op()?;
        let (point, block) = self.point()?;
        let ir = &mut self.program.ir;
        (!op.is_ancestor_of(ir, block.parent_op(ir)?)).then(|| ir.move_op(op, point))
    }

    fn move_block(&mut self) -> Option<()> {
        let block = self.block()?;
        let (position, region) = self.position()?;
        let outer = region.parent_op(&self.program.ir)?.parent_block(&self.program.ir);
        let is_inside = outer.is_some_and(|outer| self.holds(block, outer));
        (!is_inside).then(|| self.program.ir.move_block(block, position))
    }

    fn detach_op(&mut self) -> Option<()> {
        let op = self.op()?;
        self.program.ir.detach_op(op);
        self.roots.insert(op);
        Some(())
    }

    fn erase_op(&mut self) -> Option<()> {
        let roots: HandleSet<Op> = self.few(Self::op).into_iter().collect();
        let ops = roots.iter().flat_map(|op| op.walk(&self.program.ir)).collect();
        self.is_closed(&ops, &[]).then(|| match roots.to_vec()[..] {
            [only] => self.program.ir.erase_op(only),
            _ => self.program.ir.erase_ops(roots.iter()),
        })
    }

    fn erase_block(&mut self) -> Option<()> {
        let block = self.block()?;
        let ops = block.walk(&self.program.ir).collect();
        self.is_closed(&ops, &[block]).then(|| self.program.ir.erase_block(block))
    }

    fn replace_op(&mut self) -> Option<()> {
        let op = self.op().filter(|op| op.regions(&self.program.ir).len() == 0)?;
        let count = op.results(&self.program.ir).len();
        let values = (0..count).map(|_| self.value()).collect::<Option<Vec<Value>>>()?;
        let ir = &mut self.program.ir;
        values.iter().all(|it| it.defining_op(ir) != Some(op)).then(|| ir.replace_op(op, &values))
    }

    fn clone_op(&mut self) -> Option<()> {
        let op = self.op().filter(|_| self.may_copy())?;
        let (point, _) = self.point()?;
        let copy = self.program.ir.clone_op(op);
        self.program.ir.move_op(copy, point);
        Some(())
    }

    fn move_or_copy_region(&mut self) -> Option<()> {
        let source = self.region()?;
        let (position, target) = self.position()?;
        let kind = self.up_to(2);
        let old = (target.walk(&self.program.ir).collect(), target.blocks(&self.program.ir));
        let may_copy = self.may_copy();
        let can_clear = self.is_closed(&old.0, &Vec::from_iter(old.1));
        let ir = &mut self.program.ir;
        let is_inside = source.is_ancestor_of(ir, target);
        match kind {
            0 => (!is_inside).then(|| ir.inline_region(source, position)),
            1 => (can_clear && !is_inside && !target.is_ancestor_of(ir, source))
                .then(|| ir.take_body(target, source)),
            _ => may_copy.then(|| ir.clone_region(source, position, &mut Mapping::new())),
        }
    }

    fn split_block(&mut self) -> Option<()> {
        let (point, _) = self.point()?;
        self.program.ir.split_block(point);
        Some(())
    }

    fn inline_block(&mut self) -> Option<()> {
        let source = self.block()?;
        let (point, target) = self.point()?;
        let count = source.arguments(&self.program.ir).len();
        let values = (0..count).map(|_| self.value()).collect::<Option<Vec<Value>>>()?;
        let is_inside = self.holds(source, target);
        let ir = &mut self.program.ir;
        let is_own = |value: &Value| value.definition(ir) == Definition::Argument(source);
        (!is_inside && !source.is_used(ir) && !values.iter().any(is_own))
            .then(|| ir.inline_block(source, point, &values))
    }

    fn change_uses(&mut self) -> Option<()> {
        match self.up_to(3) {
            0 => {
                let old = self.value()?;
                let new = self.value()?;
                self.program.ir.replace_all_uses(old, new);
            }
            1 => {
                let old = self.block()?;
                let new = self.block()?;
                self.program.ir.replace_block_uses(old, new);
            }
            2 => {
                let old = self.block()?;
                let new = self.block()?;
                let (op, index) = old.uses(&self.program.ir).next()?;
                self.program.ir.set_successor(op, index, new);
            }
            _ => {
                let value = self.value()?;
                let ty = self.ty()?;
                self.program.ir.set_type(value, ty);
            }
        }
        Some(())
    }

    fn change_operands(&mut self) -> Option<()> {
        let op = self.op()?;
        let values = self.few(Self::value);
        let len = op.operands(&self.program.ir).len();
        let kind = self.up_to(3);
        let index = self.up_to(len);
        let ir = &mut self.program.ir;
        match kind {
            0 if index < len => ir.set_operand(op, index, *values.first()?),
            1 => ir.set_operands(op, &values),
            2 => ir.insert_operands(op, index, &values),
            _ => ir.remove_operands(op, (index..len).step_by(values.len() + 1)),
        }
        Some(())
    }

    fn change_results(&mut self) -> Option<()> {
        let op = self.op()?;
        let types = self.few(Self::ty);
        let index = self.up_to(op.results(&self.program.ir).len());
        let ir = &mut self.program.ir;
        if types.is_empty() {
            ir.remove_results(op, unused(ir, op.results(ir).slice(index..)));
        } else {
            ir.insert_results(op, index, &types);
        }
        Some(())
    }

    fn change_arguments(&mut self) -> Option<()> {
        let block = self.block()?;
        let types = self.few(Self::ty);
        let index = self.up_to(block.arguments(&self.program.ir).len());
        let ir = &mut self.program.ir;
        if types.is_empty() {
            ir.remove_arguments(block, unused(ir, block.arguments(ir).slice(index..)));
        } else {
            ir.insert_arguments(block, index, ir.unknown_loc(), &types);
        }
        Some(())
    }

    /// Removes an attribute, or gives it any value, or that of another.
    fn change_attrs(&mut self) -> Option<()> {
        let op = self.op()?;
        let other = self.op()?;
        let ir = &mut self.program.ir;
        let ctx = Context::clone(ir);
        let attrs: Vec<NamedAttr> = op.attrs(ir).chain(other.attrs(ir)).collect();
        let name = self.choices.pick(&attrs)?.name.as_bytes(&ctx);
        match self.choices.up_to(2) {
            0 => drop(ir.remove_attr(op, name)),
            1 => ir.set_attr(op, name, self.choices.pick(&attrs)?.value),
            _ => ir.set_attr(op, name, Literals::new(&ctx, &mut self.choices).attr()),
        }
        Some(())
    }
}

fn unused(ir: &Ir, values: Values<'_>) -> Vec<usize> {
    values.filter(|value| !value.is_used(ir)).map(|value| value.index(ir)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn copies_of_empty_blocks_are_bounded() {
        let program = Program::parse(&Context::new(Dialects::new()), "").unwrap();
        // This byte picks the edit that copies a region, and then copying over moving.
        let mut editor = Editor::new(program, Choices::Bytes(&[26; 200]));
        while editor.step() {
            assert!(editor.blocks().len() < 2 * MAX_SIZE);
        }
        assert!(editor.blocks().len() >= MAX_SIZE);
    }
}
