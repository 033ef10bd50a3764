//! Putting the definitions of several variables into SSA form, with no phi that is dead or always
//! gets one value.
//!
//! The variables are treated together because they copy each other: whether a phi of one is needed
//! can depend on the reads of another.

use regionir_ir::__private::sort_by_key;
use regionir_ir::{Block, HandleMap, HandleSet, Ir, Loc, Op, Region, Result, Type, Value};

use super::carry::Groups;
use super::dominance::dominator_tree;
use super::flow_graph::{FlowGraph, Link, Start};
use super::phis::{self, NewPhi};
use super::reaching::{INITIAL, Phi, Reaching};

enum Definition {
    Write(Value),
    /// A phi of the variable with this index. Its numbers are relative to the variable's first.
    Phi(usize, Phi),
}

struct Variable {
    ty: Type,
    loc: Loc,
    /// The number of its first definition.
    first: usize,
}

/// The definitions and the reads of some variables.
pub(super) struct Ssa {
    variables: Vec<Variable>,
    definitions: Vec<Definition>,
    /// The definition that each read sees. A read is known by a value that stands for it.
    reads: HandleMap<Value, usize>,
    /// A detached block, whose arguments are placeholders.
    scratch: Block,
    loc: Loc,
}

/// What [`Ssa::build`] has done.
pub(super) struct Built {
    /// The value that has replaced each needed read.
    pub(super) replacements: HandleMap<Value, Value>,
    /// The tentative ops that are needed.
    pub(super) kept: HandleSet<Op>,
    /// The index of the variable, the place and the value of each new phi.
    pub(super) phis: Vec<(usize, Start, Value)>,
}

/// What the wanted values depend on.
#[derive(Default)]
struct Needs {
    reads: HandleSet<Value>,
    ops: HandleSet<Op>,
    phis: Vec<NewPhi>,
    /// The groups of the ops that gain slots.
    groups: HandleMap<Op, Groups>,
}

impl Ssa {
    pub(super) fn new(ir: &mut Ir, loc: Loc) -> Self {
        let scratch = ir.create_block(loc, &[]);
        Self {
            variables: Vec::new(),
            definitions: Vec::new(),
            reads: HandleMap::new(),
            scratch,
            loc,
        }
    }

    /// A new value that can stand for a read until [`finish`](Self::finish).
    pub(super) fn placeholder(&self, ir: &mut Ir, ty: Type) -> Value {
        ir.add_argument(self.scratch, self.loc, ty)
    }

    /// Erases the placeholders, which must be unused.
    pub(super) fn finish(self, ir: &mut Ir) {
        ir.erase_block(self.scratch);
    }

    /// Adds a variable. `written` has the value of each write of `reaching`, and `read` has the
    /// value that stands for each read. A written value may stand for a read of any variable.
    pub(super) fn add_variable(
        &mut self,
        ty: Type,
        loc: Loc,
        reaching: Reaching,
        written: &[Value],
        read: &[Value],
    ) {
        let first = self.definitions.len();
        let index = self.variables.len();
        self.variables.push(Variable { ty, loc, first });
        self.definitions.extend(written.iter().map(|&value| Definition::Write(value)));
        self.definitions.extend(reaching.phis.into_iter().map(|phi| Definition::Phi(index, phi)));
        for (&value, definition) in read.iter().zip(reaching.reads) {
            self.reads.insert(value, first + definition);
        }
    }

    /// Adds the phis that the `wanted` values depend on, and replaces the uses of the reads that
    /// they depend on. The operands of a `tentative` op count only if one of its results does.
    ///
    /// Fails if a written value would go to a block argument of another type.
    pub(super) fn build(
        &self,
        ir: &mut Ir,
        graph: &FlowGraph,
        wanted: Vec<Value>,
        tentative: &HandleSet<Op>,
    ) -> Result<Built> {
        let originals = self.originals(ir, graph);
        let mut needs = self.needs(ir, graph, &originals, wanted, tentative);
        sort_by_key(&mut needs.phis, |phi| phi.definition);

        let written = |definition: &Definition| match *definition {
            Definition::Write(value) => Some(value),
            Definition::Phi(..) => None,
        };
        let mut values: Vec<Option<Value>> = self.definitions.iter().map(written).collect();
        let placeholder = |ir: &mut Ir, ty| self.placeholder(ir, ty);
        phis::add(ir, &needs.phis, &needs.groups, &mut values, placeholder)?;

        let value_of = |definition: usize| values[definition].expect("the definition is needed");
        let mut replacements = HandleMap::new();
        for read in needs.reads.iter() {
            let value = value_of(originals[self.reads[read]]);
            ir.replace_all_uses(read, value);
            replacements.insert(read, value);
        }
        let phis = needs.phis.iter().map(|phi| (phi.variable, phi.start, value_of(phi.definition)));
        Ok(Built { replacements, kept: needs.ops, phis: phis.collect() })
    }

    /// For each definition, the *original* that it is always a copy of, which may be itself.
    ///
    /// Take the graph in which values flow from a root to the writes, and on through reads and
    /// phis. A definition always equals any other that dominates it in that graph. This finds the
    /// cycles of phis that only pass one value around too, irreducible ones included.
    fn originals(&self, ir: &Ir, graph: &FlowGraph) -> Vec<usize> {
        let root = self.definitions.len();
        let mut first_writes = HandleMap::new();
        let mut edges = Vec::new();
        for (number, definition) in self.definitions.iter().enumerate() {
            match definition {
                &Definition::Write(value) => {
                    let source = match self.reads.get(value) {
                        Some(&seen) => seen,
                        None => *first_writes.get_or_insert_with(value, || number),
                    };
                    edges.push((if source == number { root } else { source }, number));
                }
                Definition::Phi(variable, phi) => {
                    let first = self.variables[*variable].first;
                    let operands = phi.operands.iter().filter_map(|&(_, operand)| operand);
                    edges.extend(operands.map(|operand| (first + operand, number)));
                }
            }
        }

        let tree = dominator_tree(root + 1, root, &edges);
        let mut originals: Vec<usize> = (0..root).collect();
        for number in tree.pre_order() {
            let Some(parent) = tree.parent(number).filter(|&parent| parent != root) else {
                continue;
            };
            let original = originals[parent];
            // A value that is defined in a region still needs a slot to leave it.
            let is_in_scope = match &self.definitions[number] {
                Definition::Write(_) => true,
                Definition::Phi(_, phi) => (self.region_of(ir, graph, original))
                    .is_none_or(|region| graph.is_within(phi.node, region)),
            };
            if is_in_scope {
                originals[number] = original;
            }
        }
        originals
    }

    fn region_of(&self, ir: &Ir, graph: &FlowGraph, definition: usize) -> Option<Region> {
        match &self.definitions[definition] {
            Definition::Write(value) => value.parent_region(ir),
            Definition::Phi(_, phi) => graph.region(ir, phi.node),
        }
    }

    fn needs(
        &self,
        ir: &Ir,
        graph: &FlowGraph,
        originals: &[usize],
        mut values: Vec<Value>,
        tentative: &HandleSet<Op>,
    ) -> Needs {
        let mut needs = Needs::default();
        let mut is_needed = vec![false; self.definitions.len()];
        let mut definitions = Vec::new();
        // Take the values in their order, which becomes the order of the uses that they hand over.
        values.reverse();
        loop {
            while let Some(value) = values.pop() {
                if let Some(&seen) = self.reads.get(value) {
                    needs.reads.insert(value);
                    definitions.push(originals[seen]);
                } else if let Some(op) = value.defining_op(ir)
                    && tentative.contains(op)
                    && needs.ops.insert(op)
                {
                    values.extend(op.operands(ir));
                }
            }
            let Some(number) = definitions.pop() else { return needs };
            if std::mem::replace(&mut is_needed[number], true) {
                continue;
            }
            match &self.definitions[number] {
                &Definition::Write(value) => values.push(value),
                Definition::Phi(variable, phi) => {
                    let new = self.new_phi(graph, originals, number, *variable, phi);
                    let first = self.variables[*variable].first;
                    definitions.extend(new.operands.iter().map(|&(_, operand)| operand));
                    definitions.extend(phi.forwarded.iter().map(|forwarded| first + forwarded));
                    if needs.needs_filler(ir, &new) {
                        definitions.push(new.filler);
                    }
                    needs.phis.push(new);
                }
            }
        }
    }

    /// The plan for `phi`, whose operands become originals.
    fn new_phi(
        &self,
        graph: &FlowGraph,
        originals: &[usize],
        definition: usize,
        variable: usize,
        phi: &Phi,
    ) -> NewPhi {
        let Variable { ty, loc, first } = self.variables[variable];
        let passed = |&(link, operand): &(Link, Option<usize>)| match link {
            Link::Branch(..) => Some((link, originals[first + operand.unwrap_or(INITIAL)])),
            Link::Operands(_) => Some((link, originals[first + operand?])),
            Link::Arguments(_) => None,
        };
        let operands = phi.operands.iter().filter_map(passed).collect();
        let filler = originals[first + INITIAL];
        NewPhi { definition, variable, ty, loc, start: graph.start(phi.node), operands, filler }
    }
}

impl Needs {
    /// Whether `phi` is in a slot that has more operands than `phi` reads.
    fn needs_filler(&mut self, ir: &Ir, phi: &NewPhi) -> bool {
        let Start::Place(op, place) = phi.start else { return false };
        let groups = self.groups.get_or_insert_with(op, || Groups::of(ir, op));
        phi.operands.len() < groups.list[groups.index[place]].senders.len()
    }
}
