//! Numbering nodes, and writing each once, without recursion.

use std::collections::VecDeque;

use regionir::prelude::*;

use crate::debug::{DICompileUnitAttr, DICompositeTypeAttr, DISubprogramAttr};
use crate::export::fragment::{Fragment, Hole, Node, Reference};
use crate::export::problem::{Outcome, refuse, require};
use crate::export::scopes::{ChainEnds, identity};
use crate::export::text::{comma, put};

pub(in crate::export) struct Metadata<'a> {
    pub(super) ir: &'a Ir,
    /// The definitions of the nodes.
    pub(super) out: Vec<u8>,
    /// The op to blame for a problem.
    pub(super) user: Op,
    count: usize,
    numbers: HandleMap<Node, usize>,
    /// The nodes that have a number but no definition yet.
    pending: VecDeque<(Node, usize, Op)>,

    /// The first attribute that was met for the `id` of a subprogram or a unit, by kind and `id`.
    by_identity: HandleMap<(&'static str, Attr), Attr>,
    /// The attribute that a reference to itself stands for, by kind and `rec_id`.
    recursive: HandleMap<(&'static str, Attr), Attr>,
    /// The identities of the subprograms that belong to a function's definition.
    attached: HandleSet<Attr>,
    /// The compile units, which are written last because they list their global variables.
    pub(super) units: Vec<(Attr, usize, Op)>,
    /// The number of each global variable's expression, and the unit of its scope if it has one.
    pub(super) globals: Vec<(usize, Option<Attr>)>,
    pub(super) has_debug_nodes: bool,

    pub(super) subprograms: ChainEnds,
    pub(super) top_scopes: ChainEnds,
    pub(super) sized_types: ChainEnds,
    pub(super) scalar_parents: ChainEnds,
}

impl<'a> Metadata<'a> {
    pub(in crate::export) fn new(ir: &'a Ir, module: Op) -> Self {
        Self {
            ir,
            out: Vec::new(),
            user: module,
            count: 0,
            numbers: HandleMap::new(),
            pending: VecDeque::new(),
            by_identity: HandleMap::new(),
            recursive: HandleMap::new(),
            attached: HandleSet::new(),
            units: Vec::new(),
            globals: Vec::new(),
            has_debug_nodes: false,
            subprograms: ChainEnds::default(),
            top_scopes: ChainEnds::default(),
            sized_types: ChainEnds::default(),
            scalar_parents: ChainEnds::default(),
        }
    }

    pub(in crate::export) fn has_debug_info(&self) -> bool {
        self.has_debug_nodes
    }

    pub(in crate::export) fn into_text(self) -> Vec<u8> {
        self.out
    }

    /// Appends the code of `fragment` to `code`, and defines the nodes that it refers to.
    pub(in crate::export) fn add_fragment(
        &mut self,
        fragment: &Fragment,
        code: &mut Vec<u8>,
    ) -> Result<()> {
        self.try_add_fragment(fragment, code).map_err(|problem| problem.at(self.ir, self.user))
    }

    fn try_add_fragment(&mut self, fragment: &Fragment, code: &mut Vec<u8>) -> Outcome {
        let first_location = self.count;
        let first_loop = first_location + fragment.location_count;
        self.count = first_loop + fragment.loop_count;
        let mut definitions = std::mem::take(&mut self.out);
        let (code_holes, other_holes) = fragment.holes.split_at(fragment.code_holes);
        let parts = [
            (0..fragment.code_length, code_holes, code),
            (fragment.code_length..fragment.text.len(), other_holes, &mut definitions),
        ];
        for (mut rest, holes, out) in parts {
            for &Hole { offset, reference, user } in holes {
                self.user = user;
                let number = match reference {
                    Reference::Location(index) => first_location + index,
                    Reference::Loop(index) => first_loop + index,
                    Reference::Shared(node) => self.number(node)?,
                    Reference::OwnSubprogram(attr) => {
                        let is_first = self.attached.insert(identity(self.ir, attr));
                        require!(is_first, "another function has the same subprogram");
                        self.number(Node::Of(attr))?
                    }
                };
                put!(*out, fragment.text[rest.start..offset], "!", number);
                rest.start = offset;
            }
            put!(*out, fragment.text[rest]);
        }
        self.out = definitions;
        self.define_pending()
    }

    /// Writes the named metadata `name` to `code`, unless it has no `nodes`.
    pub(in crate::export) fn write_named(
        &mut self,
        name: &str,
        nodes: Vec<Vec<u8>>,
        code: &mut Vec<u8>,
    ) {
        let first = self.count;
        for node in nodes {
            put!(self.out, "!", self.count, " = ", node, "\n");
            self.count += 1;
        }
        write_list(name, &Vec::from_iter(first..self.count), code);
    }

    /// The number of `node`. A new node is defined later.
    pub(super) fn number(&mut self, node: Node) -> Outcome<usize> {
        if let Some(&number) = self.numbers.get(node) {
            return Ok(number);
        }
        let canonical = match node {
            Node::Of(attr) => Node::Of(self.canonical(attr)?),
            list => list,
        };
        let number = *self.numbers.get_or_insert_with(canonical, || {
            self.pending.push_back((canonical, self.count, self.user));
            self.count += 1;
            self.count - 1
        });
        self.numbers.insert(node, number);
        Ok(number)
    }

    /// The attribute whose node stands for `attr` too.
    pub(super) fn canonical(&mut self, attr: Attr) -> Outcome<Attr> {
        let ir = self.ir;
        let kind = kind_of(ir, attr);
        let (rec_id, is_rec_self, id) = match kind {
            "di_subprogram" => (
                DISubprogramAttr::rec_id_of(ir, attr),
                DISubprogramAttr::is_rec_self_of(ir, attr),
                identity(ir, attr),
            ),
            "di_composite_type" => (
                DICompositeTypeAttr::rec_id_of(ir, attr),
                DICompositeTypeAttr::is_rec_self_of(ir, attr),
                attr,
            ),
            "di_compile_unit" => {
                (None, None, DICompileUnitAttr::id_of(ir, attr).map_or(attr, |id| id.attr()))
            }
            _ => return Ok(attr),
        };
        let key = rec_id.map(|rec_id| (kind, rec_id.attr()));
        if is_rec_self == Some(true) {
            // The whole is met before its parts.
            return match key.and_then(|key| self.recursive.get(key)) {
                Some(&whole) => Ok(whole),
                None => {
                    refuse!("a debug attribute has 'isRecSelf', but none around it has its 'recId'")
                }
            };
        }
        let first = *self.by_identity.get_or_insert_with((kind, id), || attr);
        if let Some(key) = key {
            self.recursive.get_or_insert_with(key, || first);
        }
        Ok(first)
    }

    pub(super) fn define_pending(&mut self) -> Outcome {
        let ir = self.ir;
        while let Some((node, number, user)) = self.pending.pop_front() {
            self.user = user;
            if let Node::Of(attr) = node
                && attr.is::<DICompileUnitAttr>(ir)
            {
                self.units.push((attr, number, user));
                continue;
            }
            put!(self.out, "!", number, " = ");
            match node {
                Node::Of(attr) if kind_of(ir, attr).starts_with("di_") => {
                    self.debug_node(attr, number)?
                }
                Node::Of(attr) => self.aliasing_node(attr, number)?,
                Node::List(array) => {
                    self.tuple(array.as_array(ir).unwrap_or_default().iter().copied())?
                }
                Node::Singleton(attr) => self.tuple([attr])?,
            }
            put!(self.out, "\n");
        }
        Ok(())
    }

    /// Writes `!{...}`.
    pub(super) fn tuple(&mut self, items: impl IntoIterator<Item = Attr>) -> Outcome {
        put!(self.out, "!{");
        for (index, item) in items.into_iter().enumerate() {
            put!(self.out, comma(index));
            self.operand(item)?;
        }
        put!(self.out, "}");
        Ok(())
    }

    /// Writes a reference to the node of `attr`.
    pub(super) fn operand(&mut self, attr: Attr) -> Outcome {
        if kind_of(self.ir, attr) == "di_null_type" {
            put!(self.out, "null");
        } else {
            put!(self.out, "!", self.number(Node::Of(attr))?);
        }
        Ok(())
    }
}

/// The name of an attribute of the dialect, without `llvm.`. It is empty for any other attribute.
pub(super) fn kind_of(ctx: &Context, attr: Attr) -> &'static str {
    match attr.kind(ctx) {
        AttrKind::Dialect(parameters) => {
            parameters.name(ctx).strip_prefix("llvm.").unwrap_or_default()
        }
        _ => "",
    }
}

/// Writes the named metadata `name`, unless there are no `numbers`.
pub(super) fn write_list(name: &str, numbers: &[usize], code: &mut Vec<u8>) {
    if numbers.is_empty() {
        return;
    }
    put!(*code, "!", name, " = !{");
    for (index, number) in numbers.iter().enumerate() {
        put!(*code, comma(index), "!", number);
    }
    put!(*code, "}\n");
}
