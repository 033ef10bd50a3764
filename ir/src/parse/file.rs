//! The entry points, and the top level of a file: ops, alias definitions and resources.

use super::resources::Metadata;
use super::state::{Alias, OpParser, ParseOptions, Parser};
use crate::builtin::node::Node;
use crate::{
    AnyOp, Attr, Block, Context, Diagnostic, HandleMap, Ir, Loc, ModuleOp, Op, OperationState,
    Region, Result, Type,
};

impl Ir {
    /// Reads and verifies MLIR text, and returns it as a detached module. If the text is not a
    /// single module, its ops are wrapped in a new module.
    ///
    /// The text is bytes, and may start with a byte-order mark. After an error, the `Ir` is left as
    /// it was.
    #[doc(alias = "parseSourceString")]
    pub fn parse(&mut self, text: impl AsRef<[u8]>) -> Result<ModuleOp> {
        self.parse_with(text, &ParseOptions::default())
    }

    /// Like [`parse`](Self::parse), with options.
    pub fn parse_with(
        &mut self,
        text: impl AsRef<[u8]>,
        options: &ParseOptions,
    ) -> Result<ModuleOp> {
        let first_error = |module: Op, ir: &Ir| Vec::from_iter(module.verify(ir).err());
        self.parse_bytes(text.as_ref(), options, first_error).map_err(|mut errors| errors.remove(0))
    }

    /// Like [`parse_with`](Self::parse_with), but verifies with [`Op::verify_all`].
    ///
    /// # Errors
    ///
    /// The first syntax error, or else one error for each invalid function. The list is never
    /// empty, and starts with the error of `parse_with`.
    pub fn parse_with_all_errors(
        &mut self,
        text: impl AsRef<[u8]>,
        options: &ParseOptions,
    ) -> Result<ModuleOp, Vec<Diagnostic>> {
        self.parse_bytes(text.as_ref(), options, Op::verify_all)
    }

    fn parse_bytes(
        &mut self,
        text: &[u8],
        options: &ParseOptions,
        verify: fn(Op, &Ir) -> Vec<Diagnostic>,
    ) -> Result<ModuleOp, Vec<Diagnostic>> {
        check_is_text(text, options).map_err(|error| vec![error])?;

        self.reserve_for_text(text);

        let ctx = self.ctx.clone();
        let mut p = OpParser::new(Parser::new(&ctx, text, options), self);
        let mut result = p.file().map_err(|error| vec![p.with_source(error)]);
        if let (&Ok(module), true) = (&result, options.verify) {
            let errors = verify(module.into(), p.ir);
            if !errors.is_empty() {
                result = Err(p.point_into_text(errors));
            }
        }
        let kept = result.as_ref().ok().map(|&module| module.into());
        p.erase_detached_except(kept);
        result
    }
}

impl Context {
    /// Reads one type.
    pub fn parse_type(&self, text: impl AsRef<[u8]>) -> Result<Type> {
        self.parse_whole(text.as_ref(), |p| p.ty())
    }

    /// Reads one attribute.
    pub fn parse_attr(&self, text: impl AsRef<[u8]>) -> Result<Attr> {
        self.parse_whole(text.as_ref(), |p| p.attr())
    }

    /// Runs `read`, which must use up `text`.
    fn parse_whole<T>(&self, text: &[u8], read: fn(&mut Parser<'_>) -> Result<T>) -> Result<T> {
        let options = ParseOptions::default();
        check_is_text(text, &options)?;
        let mut p = Parser::new(self, text, &options);
        let value = read(&mut p).map_err(|error| p.with_source(error))?;
        if !p.is_at_end() {
            return Err(p.with_source(p.error("expected no more text")));
        }
        Ok(value)
    }
}

/// Refuses MLIR bytecode and UTF-16, with an error that names the format.
///
/// The parser skips null characters, as MLIR does. It would read UTF-16 as one-letter words, and
/// complain about an op that the user's editor does not show.
fn check_is_text(text: &[u8], options: &ParseOptions) -> Result<()> {
    const BYTECODE: &str = "this is MLIR bytecode, and not text: read it with regionir-bytecode";
    const UTF_16: &str = "this is UTF-16, and only UTF-8 is read: save the file as UTF-8";
    let problem = match text {
        [b'M', b'L', 0xEF, b'R', ..] => BYTECODE,
        // A byte-order mark, or else two ASCII characters, in either byte order.
        [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..] => UTF_16,
        [1..=127, 0, 1..=127, 0, ..] | [0, 1..=127, 0, 1..=127, ..] => UTF_16,
        _ => return Ok(()),
    };
    Err(Diagnostic::new(problem).at_position(&options.file_name, options.first_line, 1))
}

impl OpParser<'_> {
    fn file(&mut self) -> Result<ModuleOp> {
        let mut metadata = self.read_metadata_ahead()?;
        let module = self.top_level(&mut metadata)?;
        if !metadata.resources.is_empty() {
            self.ir.set_resources(module, &metadata.resources);
        }
        Ok(ModuleOp::from_op_unchecked(module))
    }

    /// Reads the whole text, and returns it as a detached module.
    fn top_level(&mut self, metadata: &mut Metadata) -> Result<Op> {
        let region = self.begin_region();
        let block = self.append_block(region);
        while !self.is_at_end() {
            match self.peek() {
                sigil @ (b'#' | b'!') => self.alias_definition(sigil)?,
                _ if self.is_next("{-#") => self.skip_metadata(metadata)?,
                _ if !self.has_tried_threads && !self.is_module_next() => {
                    self.ops_on_threads(block)?;
                }
                _ => self.op(block)?,
            }
        }
        self.check_all_defined()?;
        self.replace_late_uses();
        self.resolve_deferred_locs()?;
        self.end_region()?;

        let module = self.as_module(region, block);
        self.detached_ops.push(module);
        Ok(module)
    }

    fn is_module_next(&self) -> bool {
        matches!(self.peek_keyword(), b"module" | b"builtin.module")
            || self.text[self.pos..].starts_with(br#""builtin.module""#)
    }

    /// Detaches the only op of `block` if that is a module. Otherwise it makes a module of
    /// `region`, which holds `block`.
    fn as_module(&mut self, region: Region, block: Block) -> Op {
        if let Some(first) = block.first_op(self.ir)
            && first.next_op(self.ir).is_none()
            && first.is::<ModuleOp>(self.ir)
        {
            self.ir.detach_op(first);
            return first;
        }
        let loc = self.ctx.file_loc(&self.options.file_name, 0, 0);
        let mut state = OperationState::new(self.ctx.op_name_of::<ModuleOp>(), loc);
        state.add_region(region);
        self.ir.create_op(&state)
    }

    /// Reads `#name = attribute` or `!name = type`.
    fn alias_definition(&mut self, sigil: u8) -> Result<()> {
        let start = self.pos;
        let name = self.sigil_name(sigil, "an alias")?;
        let error = |problem: &str| {
            self.error_at_offset(start, format!("the alias '{}' {problem}", name.escape_ascii()))
        };
        if self.aliases.contains_key(name) {
            return Err(error("is already defined"));
        }
        if name.contains(&b'.') {
            return Err(error("has a '.', which is reserved for the names of dialects"));
        }

        self.expect("=")?;
        let (value, depth) = self.measure_depth(|p| match sigil {
            b'#' => p.enclosed_attr(),
            _ => Ok(p.ctx.type_attr(p.ty()?)),
        })?;
        // What its dialect prints through an alias never nests in the output. A chain of debug
        // attributes may be as long as the program that it describes.
        let has_alias = Node::of_attr(self.ctx, value).dialect_alias(self.ctx).is_some();
        let depth = if has_alias { 1 } else { depth };
        self.aliases.insert(name, Alias { value, depth });
        // Opaque text that mentions the name means something else from now on.
        self.line_cache.clear();
        Ok(())
    }

    /// Adds the source lines to the verifier's `errors`.
    ///
    /// An error about an op with its own `loc(...)` moves to the op's position in the text. The
    /// `loc(...)` might be unknown or in another file, and the user needs to correct this text.
    fn point_into_text(&mut self, errors: Vec<Diagnostic>) -> Vec<Diagnostic> {
        let offsets: HandleMap<Op, usize> = self.ops_with_own_loc.iter().copied().collect();
        let relocate = |error: Diagnostic| {
            let found = error.op().and_then(|op| Some((op, *offsets.get(op)?)));
            let Some((op, offset)) = found else { return error };
            let origin = Diagnostic::new("the op comes from here").at(self.ctx, op.loc(self.ir));
            // The errors are nearly in order, so this reads the text about once.
            self.move_to_line_of(offset);
            let error = self.locate(error, offset);
            if origin.position().is_some() { error.with_note(origin) } else { error }
        };
        let errors = errors.into_iter().map(relocate).collect();
        let ParseOptions { file_name, first_line, .. } = self.options;
        Diagnostic::all_with_source_from(errors, file_name, self.text, *first_line)
    }

    /// Erases the ops and regions that the parser created and that are still detached, except
    /// `kept`.
    fn erase_detached_except(&mut self, kept: Option<Op>) {
        let ir = &mut *self.ir;
        let regions = &mut self.created_regions;
        regions.retain(|&region| ir.contains(region) && region.parent_op(ir).is_none());

        // All these may use each other's values, so they are erased together, as one set of blocks.
        let holder = ir.create_block(Loc::UNKNOWN, &[]);
        for &op in &self.detached_ops {
            if ir.contains(op) && op.parent_block(ir).is_none() && Some(op) != kept {
                ir.append_new_op(holder, op);
            }
        }
        let mut blocks: Vec<Block> = regions.iter().flat_map(|region| region.blocks(ir)).collect();
        blocks.extend(self.values.placeholder_block);
        blocks.push(holder);
        ir.erase_blocks(blocks);

        for &region in &*regions {
            ir.erase_region(region);
        }
    }
}
