//! Reading an op: the names of its results, its generic or custom form, and its location.

use smallvec::SmallVec;

use super::state::{DeferredLoc, LocOwner, OpParser, OperandName, TrailingLoc};
use crate::schema::Syntax;
use crate::{Block, Loc, ModuleOp, Op, OperationState, Result};

/// `%name` or `%name:count`, before the `=` of an op.
struct ResultGroup {
    name: OperandName,
    count: u32,
}

type ResultGroups = SmallVec<[ResultGroup; 2]>;

/// # Ops
impl OpParser<'_> {
    /// Reads an op with the names of its results, and puts it at the end of `block`.
    pub(super) fn op(&mut self, block: Block) -> Result<()> {
        let start = self.pos;
        let mut groups = ResultGroups::new();
        if self.peek() == b'%' {
            self.result_groups(&mut groups)?;
        }
        let op = self.unnamed_op(Some(block))?;

        let named: u64 = groups.iter().map(|group| u64::from(group.count)).sum();
        let results = op.results(self.ir).len();
        if named > 0 && named != results as u64 {
            let problem = format!("the op has {results} results, but {named} are named");
            return Err(self.error_at_offset(start, problem));
        }
        let mut first = 0;
        for group in &groups {
            self.define(group.name, op.result_at(self.ir, first), group.count)?;
            first += group.count as usize;
        }
        Ok(())
    }

    /// Reads `%a, %b:2 =` into `groups`.
    #[inline]
    fn result_groups(&mut self, groups: &mut ResultGroups) -> Result<()> {
        loop {
            let name = self.value_name()?;
            let count = if self.eat(":") { self.integer()? } else { 1 };
            if count == 0 {
                return Err(self.error_at(name.mark(), "a group of results needs at least one"));
            }
            groups.push(ResultGroup { name, count });
            if !self.eat(",") {
                return self.expect("=");
            }
        }
    }

    /// Reads a whole op in generic form, without names for its results. The op is detached: move it
    /// into a region that this parser gave you.
    ///
    /// You may copy the returned op's location to the wrapper op that you are parsing, and to other
    /// ops directly inside the wrapper. If the location is an alias that the file defines further
    /// on, the copies are updated too.
    #[doc(alias = "parseGenericOperation")]
    pub fn generic_op(&mut self) -> Result<Op> {
        if self.peek() != b'"' {
            return Err(self.expected("an op in generic form"));
        }
        let op = self.unnamed_op(None)?;
        if let Some(deferred) = self.deferred_locs.last_mut()
            && deferred.owner == LocOwner::Op(op)
        {
            deferred.owner = LocOwner::WrappedOp(op);
        }
        Ok(op)
    }

    /// Reads an op from its name to its location, and appends it to `block` if there is one.
    #[inline]
    fn unnamed_op(&mut self, block: Option<Block>) -> Result<Op> {
        let start = self.pos;
        let loc = self.loc_at(start);
        let op = match self.op_from_line_cache(loc) {
            Some(op) => op,
            None => self.op_by_syntax(loc)?,
        };
        match block {
            Some(block) => self.ir.append_new_op(block, op),
            None => self.detached_ops.push(op),
        }

        match self.trailing_loc()? {
            TrailingLoc::Absent => return Ok(op),
            TrailingLoc::Given(loc) => self.ir.set_loc_of_new_op(op, loc),
            TrailingLoc::Deferred(mark) => {
                self.deferred_locs.push(DeferredLoc { owner: LocOwner::Op(op), mark });
            }
        }
        self.ops_with_own_loc.push((op, start));
        self.line_cache.note_loc();
        Ok(op)
    }

    /// Reads an op up to its location, and creates it.
    #[inline(never)]
    fn op_by_syntax(&mut self, loc: Loc) -> Result<Op> {
        let start = self.pos;
        let is_generic = self.peek() == b'"';
        let name = if is_generic { self.generic_name()? } else { self.custom_name()? };
        let is_at_top = self.scopes.len() == 1;
        if is_at_top {
            self.is_in_top_module = name == self.ctx.op_name_of::<ModuleOp>();
        }

        let mut state = OperationState::new(name, loc);
        let first_property = self.written_properties.len();
        if is_generic {
            self.generic_rest(&mut state)?;
        } else {
            self.custom_rest(start, &mut state)?;
        }
        if self.written_properties.len() > first_property {
            self.check_written_properties(&state, first_property)?;
        }

        let op = self.ir.create_op(&state);
        self.offer_to_line_cache(op, start);
        Ok(op)
    }

    /// Reads into `state` all that follows the name of an op in custom form, which is at `start`.
    #[inline]
    fn custom_rest(&mut self, start: usize, state: &mut OperationState) -> Result<()> {
        let schema = state.name.schema(self.ctx).expect("the name is declared");
        let outer_dialect = std::mem::replace(&mut self.default_dialect, schema.default_dialect);
        match schema.hooks.syntax {
            Syntax::Format(format) => self.by_format(start, schema, format, state)?,
            Syntax::Custom { parse, .. } => parse(self, state)?,
            Syntax::Generic => {
                let name = schema.name;
                let problem = format!("'{name}' has no custom form: put its name in quotes");
                return Err(self.error_at_offset(start, problem));
            }
        }
        self.default_dialect = outer_dialect;
        if !schema.regions.is_empty() {
            self.complete_regions(schema, state);
        }
        Ok(())
    }

    /// Reads into `state` all that follows the name of an op in generic form.
    #[doc(alias = "parseGenericOperationAfterOpName")]
    pub fn generic_rest(&mut self, state: &mut OperationState) -> Result<()> {
        // The names are collected on the stack, since most ops have few.
        let mut names = SmallVec::<[OperandName; 4]>::new();
        self.list("(", ")", |p| {
            names.push(p.operand()?);
            Ok(())
        })?;
        if self.eat("[") {
            state.add_successors(self.comma_separated(Self::successor)?);
            self.expect("]")?;
        }
        if self.eat("<") {
            self.properties(state)?;
        }
        if self.eat("(") {
            self.comma_separated(|p| {
                state.add_region(p.region(&[])?);
                Ok(())
            })?;
            self.expect(")")?;
        }
        self.attr_dict(state)?;

        self.expect(":")?;
        let type_start = self.pos;
        let (inputs, results) = self.function_type()?;
        self.check_type_count(&names, &inputs).map_err(|error| self.locate(error, type_start))?;
        for (&name, ty) in names.iter().zip(inputs) {
            state.operands.push(self.resolve(name, ty)?);
        }
        state.add_results(results);
        Ok(())
    }
}
