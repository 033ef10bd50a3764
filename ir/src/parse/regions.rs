//! Reading regions and blocks.

use hashbrown::HashMap;

use super::ops::{Argument, Located, OpParser, Trailing};
use super::with_stack;
use crate::edit::create::NewRegion;
use crate::{
    Arity, Block, BlockCount, Loc, OpSchema, OperationState, Region, Result, Traits, Type,
};

/// The block names of one region.
pub(super) struct Labels<'a> {
    region: Region,
    /// Each block, with its first use if it is not yet defined.
    blocks: HashMap<&'a [u8], (Block, Option<usize>)>,
    values_start: usize,
}

impl<'a> OpParser<'a> {
    /// Reads `%name` and any `loc(...)`, for a region to come. Its type is `index` until you set it.
    #[doc(alias = "parseArgument")]
    pub fn argument(&mut self) -> Result<Argument> {
        Ok(Argument { name: self.value_name()?, ty: Type::INDEX, loc: self.trailing_loc()? })
    }

    /// Reads `%name: type` and any `loc(...)`, for a region to come.
    pub fn typed_argument(&mut self) -> Result<Argument> {
        self.typed_argument_with(|_| Ok(())).map(|(argument, ())| argument)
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
        Ok((Argument { name, ty, loc: self.trailing_loc()? }, more))
    }

    /// Reads `^block`, which may be defined later in the region.
    #[doc(alias = "parseSuccessor")]
    pub fn successor(&mut self) -> Result<Block> {
        let start = self.pos;
        let name = self.sigil_name(b'^', "a block such as ^bb1")?;
        Ok(self.label(name, start).0)
    }

    fn label(&mut self, name: &'a [u8], offset: usize) -> &mut (Block, Option<usize>) {
        let labels = self.labels.last_mut().expect("the parser is in a region");
        labels.blocks.entry(name).or_insert_with(|| {
            // It waits at the start of its region, where a failure will find it.
            let block = self.ir.create_block(Loc::UNKNOWN, &[]);
            self.ir.relink_block(block, labels.region, labels.region.entry(self.ir));
            (block, Some(offset))
        })
    }

    /// A detached region without blocks, which is erased if parsing fails.
    pub fn empty_region(&mut self) -> Region {
        let region = self.ir.create_region();
        self.regions.push(region);
        region
    }

    pub(super) fn begin_region(&mut self) -> Region {
        let region = self.empty_region();
        self.labels.push(Labels {
            region,
            blocks: HashMap::new(),
            values_start: self.names.scope_start(),
        });
        region
    }

    pub(super) fn end_region(&mut self) -> Result<()> {
        let labels = self.labels.pop().expect("the parser is in a region");
        self.names.end_scope(labels.values_start);
        match labels.blocks.iter().filter_map(|(name, &(_, used))| Some((used?, name))).min() {
            Some((offset, name)) => Err(self.error_at_offset(
                offset,
                format_args!("'{}' is not a block of this region", name.escape_ascii()),
            )),
            None => Ok(()),
        }
    }

    pub(super) fn append_block(&mut self, region: Region) -> Block {
        let block = self.ir.create_block(Loc::UNKNOWN, &[]);
        self.ir.relink_block(block, region, None);
        block
    }

    /// Reads `{ ... }` into a detached region, for [`OperationState::add_region`]. If there are
    /// `arguments`, they are those of its entry block, which then has no label.
    #[doc(alias = "parseRegion")]
    pub fn region(&mut self, arguments: &[Argument]) -> Result<Region> {
        // The top of the file, and a module that is the whole of it, are not counted.
        if self.labels.len() > self.options.max_nesting.saturating_add(self.is_in_top_module.into())
        {
            return Err(self.too_deep(self.pos));
        }
        self.expect("{")?;
        let region = self.begin_region();
        with_stack(|| self.blocks(region, arguments))?;
        self.end_region()?;
        self.expect("}")?;
        Ok(region)
    }

    fn blocks(&mut self, region: Region, arguments: &[Argument]) -> Result<()> {
        if !arguments.is_empty() && self.peek() == b'^' {
            return Err(
                self.error("the entry block takes no label, as its arguments are already named")
            );
        }
        if !arguments.is_empty() || !matches!(self.peek(), b'^' | b'}') {
            let entry = self.append_block(region);
            arguments.iter().try_for_each(|argument| self.add_argument(entry, *argument))?;
            self.ops(entry)?;
        }
        while self.peek() == b'^' {
            let start = self.pos;
            let name = self.sigil_name(b'^', "a block")?;
            let (block, first_use) = self.label(name, start);
            let block = *block;
            let is_new = first_use.take().is_some();
            if !is_new {
                return Err(self.error_at_offset(
                    start,
                    format_args!("redefinition of block '{}'", name.escape_ascii()),
                ));
            }
            self.ir.relink_block(block, region, None);
            if self.is_next("(") {
                self.list("(", ")", |p| {
                    p.typed_argument().and_then(|argument| p.add_argument(block, argument))
                })?;
            }
            self.expect(":")?;
            self.ops(block)?;
        }
        Ok(())
    }

    fn ops(&mut self, block: Block) -> Result<()> {
        while !matches!(self.peek(), b'^' | b'}') {
            self.op(block)?;
        }
        Ok(())
    }

    fn add_argument(
        &mut self,
        block: Block,
        Argument { name, ty, loc: trailing }: Argument,
    ) -> Result<()> {
        let loc = if let Trailing::Given(loc) = trailing { loc } else { self.loc_at(name.start) };
        let value = self.ir.add_argument(block, loc, ty);
        if let Trailing::Deferred(mark) = trailing {
            self.deferred_locs.push((Located::Argument(value), mark));
        }
        self.define(name, value, 1)
    }

    /// Adds the regions, blocks and terminators that a custom form may leave out.
    pub(super) fn complete_regions(&mut self, schema: &OpSchema, state: &mut OperationState) {
        let fixed = schema.regions.iter().filter(|field| field.arity == Arity::One).count();
        state.add_empty_regions(fixed.saturating_sub(state.regions.len()));
        for (index, &new) in state.regions.iter().enumerate() {
            let (NewRegion::Detached(region), Some(field)) = (new, schema.region_field(index))
            else {
                continue;
            };
            let terminator =
                field.terminator.filter(|_| schema.traits.contains(Traits::IMPLICIT_TERMINATOR));
            if region.is_empty(self.ir) && (terminator.is_some() || field.blocks == BlockCount::One)
            {
                self.append_block(region);
            }
            let last = region.blocks(self.ir).next_back();
            if let (Some(name), Some(block)) = (terminator, last)
                && !block.last_op(self.ir).is_some_and(|op| op.has(self.ir, Traits::TERMINATOR))
            {
                let mut terminator = OperationState::new(self.ctx.op_name(name), state.loc);
                for field in
                    terminator.name.schema(self.ctx).map_or(&[][..], |schema| schema.regions)
                {
                    terminator
                        .regions
                        .extend((field.arity == Arity::One).then_some(NewRegion::WithBlock));
                }
                let op = self.ir.create_op(&terminator);
                self.ir.link_op(op, block, None);
            }
        }
    }
}
