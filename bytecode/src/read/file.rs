//! Reading a file into a module, and verifying what was read.

use hashbrown::HashMap;
use regionir::{Context, Diagnostic, Ir, ModuleOp, Op, OperationState, ParseOptions, Region};

use super::cursor::Cursor;
use super::fields::Fields;
use super::ops::{OpReader, SkippedSymbol, Symbols};
use super::tables::Tables;
use super::templates::Templates;

/// An op seldom takes fewer bytes than this.
const MIN_BYTES_PER_OP: usize = 8;
/// The most ops that room is reserved for in advance.
const MAX_RESERVED_OPS: usize = 1 << 20;

/// Returns the errors in an op, the first of them first.
pub(super) type Verifier = fn(Op, &Ir) -> Vec<Diagnostic>;

pub(super) fn first_error(op: Op, ir: &Ir) -> Vec<Diagnostic> {
    Vec::from_iter(op.verify(ir).err())
}

/// The first of the errors of a [`Verifier`], which has found some.
pub(super) fn first_of(mut errors: Vec<Diagnostic>) -> Diagnostic {
    errors.remove(0)
}

/// A file whose tables have been found.
pub(super) struct File<'a> {
    pub(super) ctx: Context,
    tables: Tables<'a>,
    templates: Templates,
    ops: Cursor<'a>,
    /// Each op that has been read, with its offset.
    op_offsets: Vec<(Op, usize)>,
}

impl<'a> File<'a> {
    pub(super) fn open(
        ctx: &Context,
        bytes: &'a [u8],
        options: &ParseOptions,
    ) -> regionir::Result<Self> {
        let (tables, ops) =
            Tables::read(ctx, bytes, options).map_err(|error| error.in_file(&options.file_name))?;
        let templates = Templates::new(ctx, &tables);
        Ok(Self { ctx: ctx.clone(), templates, tables, ops, op_offsets: Vec::new() })
    }

    pub(super) fn options(&self) -> &ParseOptions {
        &self.tables.options
    }

    /// Whether the file has an earlier version of some dialect.
    pub(super) fn needs_upgrade(&self) -> bool {
        !self.tables.dialects.outdated(&self.ctx).is_empty()
    }

    /// Reads, upgrades and verifies the whole file. After an error, nothing that was read is left.
    pub(super) fn read_whole(
        &mut self,
        ir: &mut Ir,
        verify: Verifier,
    ) -> Result<ModuleOp, Vec<Diagnostic>> {
        let expected_ops = (self.ops.rest().len() / MIN_BYTES_PER_OP).min(MAX_RESERVED_OPS);
        ir.reserve(ir.op_count() + expected_ops);
        self.op_offsets.reserve(expected_ops);
        let module = self.read_module(ir, Symbols::Read).map_err(|error| vec![error])?;

        let result = if self.needs_upgrade() {
            // A hook that fails may leave detached ops behind.
            ir.transaction(|ir| {
                for (encoding, version) in self.tables.dialects.outdated(&self.ctx) {
                    encoding.upgrade(ir, *module, version).map_err(|error| vec![error])?;
                }
                self.verify(ir, *module, verify)
            })
        } else {
            self.verify(ir, *module, verify)
        };
        if result.is_err() {
            ir.erase_op(module);
        }
        result.map(|()| module)
    }

    /// Reads the top op, and returns it as a module.
    pub(super) fn read_module(
        &mut self,
        ir: &mut Ir,
        symbols: Symbols<'_, 'a>,
    ) -> regionir::Result<ModuleOp> {
        let fields = Fields::new(&self.ctx, &mut self.tables, self.ops);
        let read = OpReader::new(ir, fields, &mut self.templates, symbols, &mut self.op_offsets)
            .top_level();
        let region = read.map_err(|error| error.in_file(&self.options().file_name))?;
        let module = self.as_module(ir, region);
        ir.add_resources(module, &self.tables.resources.kept);
        Ok(module)
    }

    /// The only op of `region` if that is a module, and otherwise a new module around `region`.
    fn as_module(&self, ir: &mut Ir, region: Region) -> ModuleOp {
        let ops: Vec<Op> = region.ops(ir).take(2).collect();
        if let [only] = ops[..]
            && let Some(module) = only.cast::<ModuleOp>(ir)
        {
            ir.detach_op(module);
            ir.erase_region(region);
            return module;
        }
        let loc = ir.file_loc(&self.options().file_name, 0, 0);
        let mut state = OperationState::new(ir.op_name_of::<ModuleOp>(), loc);
        state.add_region(region);
        ir.create_op(&state).cast(ir).expect("the op was made as a module")
    }

    /// Reads `symbol` into the end of its block.
    pub(super) fn read_symbol(
        &mut self,
        ir: &mut Ir,
        symbol: SkippedSymbol<'a>,
    ) -> regionir::Result<Op> {
        let fields = Fields::new(&self.ctx, &mut self.tables, symbol.bytes);
        let read =
            OpReader::new(ir, fields, &mut self.templates, Symbols::Read, &mut self.op_offsets)
                .skipped_symbol(symbol);
        read.map_err(|error| error.in_file(&self.options().file_name))
    }

    /// Verifies `root`, which has been read, if the options ask for that. Each error gets the offset
    /// of its op as a note.
    pub(super) fn verify(
        &self,
        ir: &Ir,
        root: Op,
        verify: Verifier,
    ) -> Result<(), Vec<Diagnostic>> {
        let errors = if self.options().verify { verify(root, ir) } else { Vec::new() };
        if errors.is_empty() {
            return Ok(());
        }
        // The ops in `root` were read after it, so the search is short for a symbol that is new.
        let start = self.op_offsets.iter().rposition(|&(op, _)| op == root).unwrap_or(0);
        let offsets: HashMap<Op, usize> = self.op_offsets[start..].iter().copied().collect();
        let add_offset = |error: Diagnostic| {
            let Some(offset) = error.op().and_then(|op| offsets.get(&op)) else { return error };
            let file_name = &self.options().file_name;
            error.with_note(Diagnostic::new(format_args!(
                "{file_name}, byte {offset}: the op is stored here"
            )))
        };
        Err(errors.into_iter().map(add_offset).collect())
    }
}
