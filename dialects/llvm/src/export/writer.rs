//! The state of writing the ops of a module, one [`Fragment`] at a time.

use std::ops::Range;

use regionir::OpName;
use regionir::layout::DataLayout;
use regionir::prelude::*;

use super::constants::{Constant, Reader};
use super::fragment::{Fragment, Hole, IntrinsicDeclaration, Node, Reference};
use super::locations::Locations;
use super::problem::Outcome;
use super::scopes::ChainEnds;
use super::symbols::Symbols;
use super::text::put;
use super::types::Types;
use crate::attrs::LoopAnnotationAttr;
use crate::debug::DILocalVariableAttr;

/// Nothing that it keeps between fragments changes their text.
pub(super) struct Writer<'a> {
    pub(super) ir: &'a Ir,
    pub(super) symbols: &'a Symbols,
    /// The op to blame for a problem.
    pub(super) op: Op,
    pub(super) out: Vec<u8>,
    pub(super) holes: Vec<Hole>,

    // The state of the current fragment.
    pub(super) names: Names,
    pub(super) locations: Locations<'a>,
    pub(super) loops: HandleSet<AttrOf<LoopAnnotationAttr>>,
    /// The values that were evaluated. `None` stands for one that is not a constant.
    pub(super) constants: HandleMap<Value, Option<Constant>>,
    /// The variable that describes each parameter of the function, by its position.
    pub(super) parameter_variables: HandleMap<u32, DILocalVariableAttr>,
    pub(super) intrinsics: Vec<IntrinsicDeclaration>,

    // Caches.
    pub(super) reader: Reader<'a>,
    pub(super) types: Types<'a>,
    pub(super) sizes: DataLayout,
    /// For a debug type, the one that states its size.
    pub(super) sized_types: ChainEnds,
    /// For the name and the properties of a load or a store.
    pub(super) accesses: HandleMap<(OpName, Option<Attr>), Access>,
    /// For a function and a tag, the tag that names the block. `None` stands for the entry block.
    pub(super) block_tags: HandleMap<(Ident, u32), Option<u32>>,
    /// The aliases that are known to lead to a definition.
    pub(super) sound_aliases: HandleSet<Op>,
}

/// The parts of a load or a store that its properties decide.
pub(super) struct Access {
    pub(super) is_atomic: bool,
    pub(super) before: &'static str,
    pub(super) after: Vec<u8>,
    pub(super) attachments: Vec<(&'static str, Node)>,
}

impl<'a> Writer<'a> {
    pub(super) fn new(ir: &'a Ir, module: ModuleOp, symbols: &'a Symbols) -> Self {
        Self {
            ir,
            symbols,
            op: *module,
            out: Vec::new(),
            holes: Vec::new(),
            names: Names::default(),
            locations: Locations::new(ir),
            loops: HandleSet::new(),
            constants: HandleMap::new(),
            parameter_variables: HandleMap::new(),
            reader: Reader::new(ir, symbols),
            types: Types::new(ir, &symbols.renamed_structs),
            sizes: DataLayout::at(ir, module),
            sized_types: ChainEnds::default(),
            accesses: HandleMap::new(),
            block_tags: HandleMap::new(),
            sound_aliases: HandleSet::new(),
            intrinsics: Vec::new(),
        }
    }

    /// The fragment of `op`, whose code `write` writes.
    pub(super) fn fragment(
        &mut self,
        op: Op,
        write: &dyn Fn(&mut Self) -> Outcome,
    ) -> Result<Fragment> {
        self.op = op;
        self.out.clear();
        self.holes.clear();
        // Clearing these would take time linear in the largest function so far.
        self.names = Names::default();
        self.locations = Locations::new(self.ir);
        self.loops = HandleSet::new();
        self.constants = HandleMap::new();
        self.parameter_variables = HandleMap::new();
        self.intrinsics.clear();
        let known_structs = self.types.named_struct_count();

        write(self).map_err(|problem| problem.at(self.ir, self.op))?;
        let code_length = self.out.len();
        let code_holes = self.holes.len();
        self.op = op;
        self.local_metadata().map_err(|problem| problem.at(self.ir, op))?;
        Ok(Fragment {
            text: std::mem::take(&mut self.out),
            holes: std::mem::take(&mut self.holes),
            code_length,
            code_holes,
            location_count: self.locations.positions.len(),
            loop_count: self.loops.len(),
            new_structs: self.types.named_structs_after(known_structs),
            intrinsics: std::mem::take(&mut self.intrinsics),
        })
    }

    /// Writes `prefix`, and a reference to metadata.
    pub(super) fn refer(&mut self, prefix: &str, reference: Reference) {
        put!(self.out, prefix);
        self.holes.push(Hole { offset: self.out.len(), reference, user: self.op });
    }

    /// Writes `prefix`, and a reference to the node of `attr`.
    pub(super) fn refer_to(&mut self, prefix: &str, attr: Attr) {
        self.refer(prefix, Reference::Shared(Node::Of(attr)));
    }
}

/// The text of the values and blocks of a function.
#[derive(Default)]
pub(super) struct Names {
    pub(super) text: Vec<u8>,
    pub(super) values: HandleMap<Value, ValueName>,
    pub(super) blocks: HandleMap<Block, Range<usize>>,
}

/// Where a value's type, a space and its name are in [`Names::text`].
#[derive(Clone, Copy)]
pub(super) struct ValueName {
    pub(super) start: usize,
    pub(super) name_start: usize,
    pub(super) end: usize,
}

impl Names {
    /// Such as `i32 %4`.
    pub(super) fn typed(&self, value: Value) -> &[u8] {
        let ValueName { start, end, .. } = self.values[value];
        &self.text[start..end]
    }

    /// Such as `%4` or `null`.
    pub(super) fn bare(&self, value: Value) -> &[u8] {
        let ValueName { name_start, end, .. } = self.values[value];
        &self.text[name_start..end]
    }

    /// Such as `i32`.
    pub(super) fn type_of(&self, value: Value) -> &[u8] {
        let ValueName { start, name_start, .. } = self.values[value];
        &self.text[start..name_start - 1]
    }

    /// Such as `%7`.
    pub(super) fn label(&self, block: Block) -> &[u8] {
        &self.text[self.blocks[block].clone()]
    }
}
