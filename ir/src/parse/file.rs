//! Reading a whole file.

use super::ops::{Located, OpParser};
use super::resources::Sections;
use super::{Alias, ParseOptions, Parser};
use crate::{AnyOp, Diagnostic, HandleMap, HandleSet, Ir, ModuleOp, OperationState, Result};

impl Ir {
    /// Reads and verifies MLIR text, and returns it as a detached module. Unless the text is just
    /// one module, its ops are put into a new one.
    ///
    /// The text is bytes, and may start with a byte-order mark. After an error, the `Ir` holds
    /// what it held before.
    #[doc(alias = "parseSourceString")]
    pub fn parse(&mut self, text: impl AsRef<[u8]>) -> Result<ModuleOp> {
        self.parse_bytes(text.as_ref(), &ParseOptions::default())
    }

    /// Like [`parse`](Self::parse), with options.
    pub fn parse_with(
        &mut self,
        text: impl AsRef<[u8]>,
        options: &ParseOptions,
    ) -> Result<ModuleOp> {
        self.parse_bytes(text.as_ref(), options)
    }

    fn parse_bytes(&mut self, text: &[u8], options: &ParseOptions) -> Result<ModuleOp> {
        // Most lines are an op. Room that is never touched costs next to nothing, unlike growing.
        self.reserve(memchr::memchr_iter(b'\n', text).count().min(text.len() / 16).min(1 << 20));
        let ctx = self.ctx.clone();
        let mut p = OpParser::new(Parser::new(&ctx, text, options)?, self);
        let result = p.file().map_err(|error| p.with_source(error));
        p.erase_all_but(result.as_ref().ok().copied());
        result
    }
}

impl OpParser<'_> {
    fn file(&mut self) -> Result<ModuleOp> {
        let mut sections = self.read_sections()?;
        let module = self.top_level(&mut sections)?;
        if !sections.kept.is_empty() {
            let resources = Some(self.ctx.array_attr(&sections.kept));
            self.ir.update_extras(*module, |extras| extras.resources = resources);
        }
        if self.options.verify {
            module.verify(self.ir).map_err(|error| self.point_into_text(error))?;
        }
        Ok(module)
    }

    fn top_level(&mut self, sections: &mut Sections) -> Result<ModuleOp> {
        let region = self.begin_region();
        let block = self.append_block(region);
        while self.pos < self.text.len() {
            match self.peek() {
                sigil @ (b'#' | b'!') => self.alias_definition(sigil)?,
                _ if self.is_next("{-#") => self.skip_section(sections)?,
                _ => self.op(block)?,
            }
        }
        self.check_all_defined()?;
        self.replace_late_uses();
        self.resolve_deferred_locs()?;
        self.end_region()?;
        let only = block
            .first_op(self.ir)
            .filter(|&op| op.next_op(self.ir).is_none() && op.is::<ModuleOp>(self.ir));
        let module = only.unwrap_or_else(|| {
            let loc = self.ctx.file_loc(&self.options.file_name, 0, 0);
            self.ir.create_op(
                OperationState::new(self.ctx.op_name_of::<ModuleOp>(), loc).add_region(region),
            )
        });
        self.ir.detach_op(module);
        self.loose_ops.push(module);
        Ok(ModuleOp::from_op_unchecked(module))
    }

    fn alias_definition(&mut self, sigil: u8) -> Result<()> {
        let start = self.pos;
        let name = self.sigil_name(sigil, "an alias")?;
        let error = |problem| {
            Err(self.error_at_offset(
                start,
                format_args!("the alias '{}' {problem}", name.escape_ascii()),
            ))
        };
        if self.aliases.contains_key(name) {
            return error("is already defined");
        }
        if name.contains(&b'.') {
            return error("has a '.', which is reserved for the names of dialects");
        }
        self.expect("=")?;
        self.deepest = 0;
        let value =
            if sigil == b'#' { self.enclosed_attr()? } else { self.ctx.type_attr(self.ty()?) };
        let depth = self.deepest;
        self.templates.forget();
        self.aliases.insert(name, Alias { value, depth });
        Ok(())
    }

    fn resolve_deferred_locs(&mut self) -> Result<()> {
        // An op whose custom form wraps another may have taken that op's provisional location.
        let mut wrappers = HandleSet::new();
        let mut resolved = HandleMap::new();
        for (located, mark) in std::mem::take(&mut self.deferred_locs) {
            self.rewind(mark);
            let loc = self.parenthesized_loc()?;
            match located {
                Located::Op(op) => self.ir.set_loc(op, loc),
                Located::Argument(value) => self.ir.set_argument_loc(value, loc),
                Located::Wrapped(op) => {
                    resolved.insert(op.loc(self.ir), loc);
                    wrappers.extend(op.parent_op(self.ir));
                    self.ir.set_loc(op, loc);
                }
            }
        }
        for wrapper in wrappers {
            let inner = wrapper.regions(self.ir).flat_map(|region| region.ops(self.ir));
            for op in inner.chain([wrapper]).collect::<Vec<_>>() {
                if let Some(&loc) = resolved.get(op.loc(self.ir)) {
                    self.ir.set_loc(op, loc);
                }
            }
        }
        Ok(())
    }

    /// An op's own location may be in another file, or nowhere; the text is what can be mended.
    fn point_into_text(&self, error: Diagnostic) -> Diagnostic {
        let Some(&(op, offset)) = self.relocated.iter().find(|(op, _)| Some(*op) == error.op())
        else {
            return error;
        };
        let origin = Diagnostic::new("the op comes from here").at(self.ctx, op.loc(self.ir));
        let error = self.place(error, offset);
        if origin.position().is_some() { error.with_note(origin) } else { error }
    }

    /// Erases whatever was made and is still detached, except for `module`.
    fn erase_all_but(&mut self, module: Option<ModuleOp>) {
        let ir = &mut *self.ir;
        self.regions.retain(|&region| ir.contains(region) && region.parent_op(ir).is_none());
        self.loose_ops.retain(|&op| {
            ir.contains(op) && op.parent_block(ir).is_none() && Some(op) != module.map(Into::into)
        });
        // These may use each other, so they go as one set.
        let holder = ir.create_block(crate::Loc::UNKNOWN, &[]);
        self.loose_ops.iter().for_each(|&op| ir.link_op(op, holder, None));
        let blocks =
            self.regions.iter().flat_map(|region| region.blocks(ir)).chain(self.names.stand_ins);
        ir.erase_blocks(blocks.chain([holder]).collect::<Vec<_>>());
        self.regions.iter().for_each(|&region| ir.erase_region(region));
    }
}
