//! Reading regions, blocks and successors.

use super::state::{Argument, DeferredLoc, Label, LocOwner, OpParser, Scope, TrailingLoc};
use crate::schema::operation_state::NewRegion;
use crate::stack::with_stack;
use crate::{
    Arity, Block, BlockCount, HandleMap, Loc, OpSchema, OperationState, Region, Result, Traits,
    Type, Value,
};

/// # Regions and successors
impl<'a> OpParser<'a> {
    /// Reads `%name` and any `loc(...)`, as an argument of a region that is read later. Its type is
    /// `index` until you set it.
    #[doc(alias = "parseArgument")]
    pub fn argument(&mut self) -> Result<Argument> {
        let name = self.value_name()?;
        let loc = self.trailing_loc()?;
        Ok(Argument { name, ty: Type::INDEX, loc })
    }

    /// Reads `%name: type` and any `loc(...)`, as an argument of a region that is read later.
    pub fn typed_argument(&mut self) -> Result<Argument> {
        let (argument, ()) = self.typed_argument_with(|_| Ok(()))?;
        Ok(argument)
    }

    /// Like [`typed_argument`](Self::typed_argument), with `more` read between the type and the
    /// location, as a function's argument has attributes there.
    pub fn typed_argument_with<T>(
        &mut self,
        more: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<(Argument, T)> {
        let name = self.value_name()?;
        self.expect(":")?;
        let ty = self.ty()?;
        let more = more(self)?;
        let loc = self.trailing_loc()?;
        Ok((Argument { name, ty, loc }, more))
    }

    /// Reads `^block`, which may be defined later in the region.
    #[doc(alias = "parseSuccessor")]
    pub fn successor(&mut self) -> Result<Block> {
        let start = self.pos;
        let name = self.sigil_name(b'^', "a block such as ^bb1")?;
        Ok(self.label(name, start).block)
    }

    /// Reads `^block`, and then `(%a, %b : i32, i32)` if a parenthesis comes next.
    #[doc(alias = "parseSuccessorAndUseList")]
    pub fn successor_with_operands(&mut self) -> Result<(Block, Vec<Value>)> {
        let block = self.successor()?;
        if !self.eat("(") || self.eat(")") {
            return Ok((block, Vec::new()));
        }
        let names = self.comma_separated(Self::operand)?;
        self.expect(":")?;
        let types = self.types()?;
        self.expect(")")?;
        Ok((block, self.resolve_all(&names, &types)?))
    }

    /// Looks up the label `name`, written at `offset`, in the current region. The first mention of
    /// a name creates its block.
    fn label(&mut self, name: &'a [u8], offset: usize) -> &mut Label {
        let scope = self.scopes.last_mut().expect("the parser is in a region");
        scope.labels.entry(name).or_insert_with(|| {
            // Until its definition, the block waits at the start of the region, so that it is
            // erased with the region if parsing fails.
            let block = self.ir.create_block(Loc::UNKNOWN, &[]);
            self.ir.relink_block(block, scope.region, scope.region.entry(self.ir));
            Label { block, undefined_use: Some(offset) }
        })
    }

    /// A detached region without blocks, which is erased if parsing fails.
    pub fn empty_region(&mut self) -> Region {
        let region = self.ir.create_region();
        self.created_regions.push(region);
        region
    }

    /// Makes a region, and opens a scope for its names.
    pub(super) fn begin_region(&mut self) -> Region {
        let region = self.empty_region();
        let outer_value_count = self.values.defined.len();
        self.scopes.push(Scope { region, labels: HandleMap::new(), outer_value_count });
        region
    }

    /// Closes the scope of the current region, and checks that all its blocks were defined.
    pub(super) fn end_region(&mut self) -> Result<()> {
        let scope = self.scopes.pop().expect("the parser is in a region");
        self.values.truncate(scope.outer_value_count);

        let labels = scope.labels.iter();
        let undefined = labels.filter_map(|(name, label)| Some((label.undefined_use?, name)));
        let Some((offset, name)) = undefined.min() else { return Ok(()) };
        let problem = format!("'{}' is not a block of this region", name.escape_ascii());
        Err(self.error_at_offset(offset, problem))
    }

    pub(super) fn append_block(&mut self, region: Region) -> Block {
        let block = self.ir.create_block(Loc::UNKNOWN, &[]);
        self.ir.relink_block(block, region, None);
        block
    }

    /// Reads `{ ... }` into a detached region, for [`OperationState::add_region`]. `arguments`
    /// become the arguments of the entry block. If there are any, the entry block must have no
    /// label.
    #[doc(alias = "parseRegion")]
    pub fn region(&mut self, arguments: &[Argument]) -> Result<Region> {
        // The body of a module at the top of the file does not count as nesting.
        let uncounted = usize::from(self.is_in_top_module);
        if self.scopes.len() > self.options.max_nesting.saturating_add(uncounted) {
            return Err(self.too_deep(self.pos));
        }
        self.expect("{")?;
        let region = self.begin_region();
        with_stack(|| self.blocks(region, arguments))?;
        self.end_region()?;
        self.expect("}")?;
        Ok(region)
    }

    fn blocks(&mut self, region: Region, entry_arguments: &[Argument]) -> Result<()> {
        if !entry_arguments.is_empty() && self.peek() == b'^' {
            let problem = "the entry block takes no label, as its arguments are already named";
            return Err(self.error(problem));
        }
        if !entry_arguments.is_empty() || !self.is_at_block_end() {
            let entry = self.append_block(region);
            for &argument in entry_arguments {
                self.add_argument(entry, argument)?;
            }
            if self.is_in_top_module && self.scopes.len() == 2 {
                self.ops_on_threads(entry)?;
            }
            self.ops(entry)?;
        }
        while self.peek() == b'^' {
            let block = self.block_header(region)?;
            self.ops(block)?;
        }
        Ok(())
    }

    /// Reads `^name(arguments):`, and puts that block at the end of `region`.
    fn block_header(&mut self, region: Region) -> Result<Block> {
        let start = self.pos;
        let name = self.sigil_name(b'^', "a block")?;
        let label = self.label(name, start);
        if label.undefined_use.is_none() {
            let problem = format!("redefinition of block '{}'", name.escape_ascii());
            return Err(self.error_at_offset(start, problem));
        }
        label.undefined_use = None;
        let block = label.block;
        self.ir.relink_block(block, region, None);

        if self.is_next("(") {
            self.list("(", ")", |p| {
                let argument = p.typed_argument()?;
                p.add_argument(block, argument)
            })?;
        }
        self.expect(":")?;
        Ok(block)
    }

    #[inline]
    fn is_at_block_end(&self) -> bool {
        matches!(self.peek(), b'^' | b'}')
    }

    fn ops(&mut self, block: Block) -> Result<()> {
        while !self.is_at_block_end() {
            self.op(block)?;
        }
        Ok(())
    }

    fn add_argument(&mut self, block: Block, argument: Argument) -> Result<()> {
        let loc = match argument.loc {
            TrailingLoc::Given(loc) => loc,
            TrailingLoc::Absent | TrailingLoc::Deferred(_) => self.loc_at(argument.name.start),
        };
        let value = self.ir.add_argument(block, loc, argument.ty);
        if let TrailingLoc::Deferred(mark) = argument.loc {
            self.deferred_locs.push(DeferredLoc { owner: LocOwner::Argument(value), mark });
        }
        self.define(argument.name, value, 1)
    }

    /// Adds the regions, blocks and terminators that a custom form may leave out.
    pub(super) fn complete_regions(&mut self, schema: &OpSchema, state: &mut OperationState) {
        state.add_empty_regions(required_regions(schema).saturating_sub(state.regions.len()));

        let implies_terminators = schema.traits.contains(Traits::IMPLICIT_TERMINATOR);
        for (index, &new_region) in state.regions.iter().enumerate() {
            let NewRegion::Detached(region) = new_region else { continue };
            let Some(field) = schema.region_field(index) else { continue };
            let terminator = if implies_terminators { field.terminator } else { None };

            let needs_block = terminator.is_some() || field.blocks == BlockCount::One;
            if needs_block && region.is_empty(self.ir) {
                self.append_block(region);
            }
            if let Some(name) = terminator {
                self.ensure_terminator(region, name, state.loc);
            }
        }
    }

    /// Ends the last block of `region` with a new op called `name`, unless it has a terminator.
    fn ensure_terminator(&mut self, region: Region, name: &str, loc: Loc) {
        let block = region.blocks(self.ir).next_back().expect("the region has a block");
        if block.last_op(self.ir).is_some_and(|op| op.has(self.ir, Traits::TERMINATOR)) {
            return;
        }
        let name = self.ctx.op_name(name);
        let mut state = OperationState::new(name, loc);
        for _ in 0..name.schema(self.ctx).map_or(0, required_regions) {
            state.add_region_with_block();
        }
        let terminator = self.ir.create_op(&state);
        self.ir.append_new_op(block, terminator);
    }
}

/// How many regions every op of `schema` has.
fn required_regions(schema: &OpSchema) -> usize {
    schema.regions.iter().filter(|field| field.arity == Arity::One).count()
}
