//! The `Ir` in which one thread edits the functions of a module, one at a time.
//!
//! It has a *shell* of each op of the module: a copy with the attributes, whose regions are hidden.
//! So symbols resolve as in the real module, and reading a hidden region ends the attempt.

use std::hash::Hash;

use crate::edit::body::{Body, Handles, Reused};
use crate::schema::operation_state::NewRegion;
use crate::storage::handles::{ArenaHandle, HAS_READ_HIDDEN, HIDDEN};
use crate::{
    Attr, Block, Diagnostic, HandleSet, Ir, Loc, Op, OpParts, OpTemplate, Region, Result,
    SymbolTables,
};

/// What an edit has done to one op, in terms of the real `Ir`.
pub(super) struct Outcome {
    pub(super) op: Op,
    /// It is `None` if nothing has changed.
    pub(super) change: Option<Change>,
    pub(super) warnings: Vec<Warning>,
}

/// The new body of an op, and what becomes of the handles in the old one.
pub(super) struct Change {
    pub(super) body: Body,
    pub(super) reused: Reused,
    pub(super) erased: Handles,
}

pub(super) struct Warning {
    pub(super) diagnostic: Diagnostic,
    /// One for each of [`Diagnostic::ops_mut`].
    pub(super) subjects: Vec<Subject>,
}

/// The op that a diagnostic is about.
pub(super) enum Subject {
    Nothing,
    Existing(Op),
    /// The op at this position in the new body.
    Created(usize),
}

pub(super) struct Scratch<'a> {
    source: &'a Ir,
    ir: Ir,
    /// The module, and then each op in it.
    originals: HandleSet<Op>,
    /// The shell of each of those.
    shells: HandleSet<Op>,
    /// The block of the module's shell.
    block: Block,
    symbols: SymbolTables,
}

impl<'a> Scratch<'a> {
    /// The shells of the top op that holds `block`, its only block.
    pub(super) fn new(source: &'a Ir, block: Block) -> Self {
        let mut ir = Ir::new(source);
        let module = block.parent_op(source).expect("the block is the body of a module");
        let mut originals = HandleSet::new();
        let mut shells = HandleSet::new();

        let holder = ir.create_block(Loc::UNKNOWN, &[]);
        let mut append_shell = |ir: &mut Ir, op: Op, parts: OpParts<'_>| {
            let shell = ir.append_op(holder, OpTemplate::of(source, op), op.loc(source), parts);
            ir.update_extras(shell, |extras| extras.resources = resources(source, op));
            originals.insert(op);
            shells.insert(shell);
            shell
        };
        let top = append_shell(&mut ir, module, OpParts { region_count: 1, ..OpParts::default() });
        ir.detach_op(top);
        ir.relink_block(holder, top.region_at(&ir, 0), None);

        for op in block.ops(source) {
            let shell = append_shell(&mut ir, op, OpParts::default());
            let hidden = vec![Region::from_raw(HIDDEN); op.regions(source).len()];
            let regions = ir.region_lists.store(&hidden);
            ir.update_extras(shell, |extras| extras.regions = regions);
            ir.note_layout_spec(shell);
        }
        Self { source, ir, originals, shells, block: holder, symbols: SymbolTables::new() }
    }

    /// Runs `edit` on a copy of `op`. Returns `None` if that fails, or does what an [`Outcome`] cannot
    /// express. After that, or after a panic, this `Scratch` must not be used again.
    pub(super) fn attempt(
        &mut self,
        op: Op,
        edit: impl FnOnce(&mut Ir, Op, &mut SymbolTables) -> Result<Vec<Diagnostic>>,
    ) -> Option<Outcome> {
        let shell = self.shells[self.originals.index_of(op)?];
        let counts_without_body = counts(&self.ir);
        let (body, originals) =
            Body::of(self.source, self.source.regions_of(&self.source.ops[op]))?;
        let hidden = self.ir.extras_of(&self.ir.ops[shell]).regions;
        self.ir.attach_regions(shell, (0..hidden.len).map(|_| NewRegion::Empty));
        let regions = Vec::from_iter(shell.regions(&self.ir));
        let copies = body.write(&mut self.ir, &regions, &Reused::default());

        let revision = self.ir.revision();
        HAS_READ_HIDDEN.set(false);
        let diagnostics = edit(&mut self.ir, shell, &mut self.symbols).ok()?;
        if HAS_READ_HIDDEN.get() || !self.is_unchanged(op, shell) {
            return None;
        }
        // The tables within the op would outlive its body. And a name that the module's table makes up
        // depends on the names that it has made up for earlier ops.
        self.symbols.forget_all_but(self.shells[0]);
        if self.symbols.has_numbered_names() {
            return None;
        }
        let edited =
            if self.ir.revision() == revision { None } else { Some(Body::of(&self.ir, &regions)?) };
        let present = edited.as_ref().map_or(&copies, |(_, handles)| handles);
        let warnings = self.warnings(diagnostics, &originals.ops, &copies.ops, &present.ops);

        self.ir.clear_body(&regions, present, &Reused::default());
        let shown = self.ir.extras_of(&self.ir.ops[shell]).regions;
        for region in regions {
            self.ir.regions.remove(region);
        }
        self.ir.region_lists.release(shown);
        self.ir.update_extras(shell, |extras| extras.regions = hidden);
        // Whatever is left over was put outside the op, or detached.
        if counts(&self.ir) != counts_without_body {
            return None;
        }
        let change = edited.map(|(body, present)| change(body, &originals, &copies, &present));
        Some(Outcome { op, change, warnings })
    }

    /// Whether the module and its ops still match their originals. It takes time linear in their
    /// number.
    pub(super) fn is_module_unchanged(&self) -> bool {
        self.originals
            .iter()
            .zip(self.shells.iter())
            .all(|(op, shell)| self.is_unchanged(op, shell))
            && self.shells.iter().skip(1).eq(self.block.ops(&self.ir))
    }

    /// Whether `shell` still matches `op`, apart from what is in its regions.
    fn is_unchanged(&self, op: Op, shell: Op) -> bool {
        let Self { source, ir, .. } = self;
        ir.contains(shell)
            && OpTemplate::of(ir, shell) == OpTemplate::of(source, op)
            && resources(ir, shell) == resources(source, op)
            && shell.loc(ir) == op.loc(source)
            && shell.regions(ir).len() == op.regions(source).len()
            && shell.operands(ir).len() + shell.results(ir).len() + shell.successors(ir).len() == 0
    }

    /// Finds the subjects of `diagnostics`. `copies` were made of `originals`, and the body now has the
    /// ops `present`.
    fn warnings(
        &self,
        diagnostics: Vec<Diagnostic>,
        originals: &[Op],
        copies: &[Op],
        present: &[Op],
    ) -> Vec<Warning> {
        if diagnostics.is_empty() {
            return Vec::new();
        }
        let copies = HandleSet::from_iter(copies.iter().copied());
        let present = HandleSet::from_iter(present.iter().copied());
        let subject = |op: &mut Option<Op>| {
            let Some(op) = *op else { return Subject::Nothing };
            if let Some(position) = copies.index_of(op) {
                return Subject::Existing(originals[position]);
            }
            if let Some(position) = present.index_of(op) {
                return Subject::Created(position);
            }
            match self.shells.index_of(op) {
                Some(position) => Subject::Existing(self.originals[position]),
                None => Subject::Nothing,
            }
        };
        let with_subjects = |mut diagnostic: Diagnostic| {
            let subjects = diagnostic.ops_mut().into_iter().map(subject).collect();
            Warning { diagnostic, subjects }
        };
        diagnostics.into_iter().map(with_subjects).collect()
    }
}

fn resources(ir: &Ir, op: Op) -> Option<Attr> {
    ir.extras_of(&ir.ops[op]).resources
}

/// The numbers of ops, regions, blocks and values.
fn counts(ir: &Ir) -> [usize; 4] {
    [ir.ops.len(), ir.regions.len(), ir.blocks.len(), ir.values.len()]
}

/// `copies` were made of `originals`, and `present` are the handles of `body`.
fn change(body: Body, originals: &Handles, copies: &Handles, present: &Handles) -> Change {
    let (reused_ops, ops) = trace(&originals.ops, &copies.ops, &present.ops);
    let (reused_regions, regions) = trace(&originals.regions, &copies.regions, &present.regions);
    let (reused_blocks, blocks) = trace(&originals.blocks, &copies.blocks, &present.blocks);
    let (reused_values, values) = trace(&originals.values, &copies.values, &present.values);
    let reused = Reused {
        ops: reused_ops,
        regions: reused_regions,
        blocks: reused_blocks,
        values: reused_values,
    };
    Change { body, reused, erased: Handles { ops, regions, blocks, values } }
}

/// The original of each handle in `present`, if it has one, and the originals whose copy is gone.
fn trace<H: Copy + Eq + Hash>(
    originals: &[H],
    copies: &[H],
    present: &[H],
) -> (Vec<Option<H>>, Vec<H>) {
    let copies = HandleSet::from_iter(copies.iter().copied());
    let mut unclaimed = Vec::from_iter(originals.iter().copied().map(Some));
    let reused = present.iter().map(|&handle| unclaimed[copies.index_of(handle)?].take()).collect();
    (reused, unclaimed.into_iter().flatten().collect())
}
