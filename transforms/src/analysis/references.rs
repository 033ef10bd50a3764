//! Who can see a symbol, and which symbols an op refers to.
//!
//! Many ops may share one attribute that lists many symbols. Resolving it for each op would take
//! O(ops × symbols), so the attribute becomes a *group*, which is resolved once. An op then refers
//! to the group, and the group to its members: symbols and smaller groups.

use regionir_ir::__private::sort_by_key;
use regionir_ir::interfaces::{Call, Callee, Place, RegionFlow};
use regionir_ir::{Attr, HandleSet, Ir, Op, SymbolTables, Traits, Visibility};
use smallvec::SmallVec;

use super::attr_parts::AttrParts;
use super::linkage::SymbolLinkage;

/// Whether only ops within `root` can refer to `symbol`, which is `root` or lies within it.
pub(crate) fn is_internal(ir: &Ir, symbol: Op, root: Op) -> bool {
    let is_root_nameless = || root.parent_block(ir).is_none() || root.symbol_name(ir).is_none();
    is_symbol_within(ir, symbol, root)
        && (is_private(ir, symbol)
            || (symbol.visibility(ir) == Visibility::Nested && is_root_nameless()))
}

/// Whether `symbol` may be erased if no op within `root` refers to it or to its group.
pub(crate) fn is_discardable(ir: &Ir, symbol: Op, root: Op) -> bool {
    let linkage = || symbol.interface::<dyn SymbolLinkage>(ir);
    is_internal(ir, symbol, root)
        || (is_symbol_within(ir, symbol, root)
            && linkage().is_some_and(|linkage| linkage.is_discardable(ir)))
}

/// Whether the visibility or the linkage of `symbol` hides it from other modules.
pub(crate) fn is_private(ir: &Ir, symbol: Op) -> bool {
    symbol.visibility(ir) == Visibility::Private
        || symbol.interface::<dyn SymbolLinkage>(ir).is_some_and(|linkage| linkage.is_local(ir))
}

/// The reference to the [group](SymbolLinkage::group) of `symbol`.
pub(crate) fn linkage_group(ir: &Ir, symbol: Op) -> Option<Attr> {
    symbol.interface::<dyn SymbolLinkage>(ir)?.group(ir)
}

fn is_symbol_within(ir: &Ir, symbol: Op, root: Op) -> bool {
    symbol != root
        && symbol.has(ir, Traits::SYMBOL)
        && symbol.symbol_name(ir).is_some()
        && symbol.parent_op(ir).is_some_and(|table| table.has(ir, Traits::SYMBOL_TABLE))
}

/// The references by which `op` calls functions: those that its edges lead to if it has region
/// flow, and otherwise its callee if it is a direct call.
pub(super) fn called_references(ir: &Ir, op: Op) -> HandleSet<Attr> {
    let mut called = HandleSet::new();
    if let Some(flow) = op.interface::<dyn RegionFlow>(ir) {
        for edge in flow.edges(ir) {
            if let Place::Function(reference) = edge.to {
                called.insert(reference);
            }
        }
    } else if let Some(call) = op.interface::<dyn Call>(ir)
        && let Callee::Symbol(reference) = call.callee(ir)
    {
        called.insert(reference);
    }
    called
}

/// What an op or a group refers to.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Target {
    Symbol(Op),
    /// A group, by its number.
    Group(usize),
}

/// A function that an op calls.
pub(super) struct CallTarget {
    pub(super) reference: Attr,
    pub(super) function: Op,
}

/// All that one op refers to.
#[derive(Default)]
pub(super) struct Targets {
    pub(super) calls: SmallVec<[CallTarget; 2]>,
    /// What the op refers to for any other purpose than to call it.
    pub(super) mentions: Vec<Target>,
    /// What the types of its results and block arguments refer to.
    pub(super) type_mentions: Vec<Target>,
}

/// The symbol tables that decide how an op's references resolve.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Scope {
    enclosing_table: Option<Op>,
    /// The op itself if it is a symbol table, since its attributes may name its own symbols.
    own_table: Option<Op>,
}

impl Scope {
    pub(crate) fn of(ir: &Ir, tables: &mut SymbolTables, user: Op) -> Self {
        Self {
            enclosing_table: tables.nearest_possible_table(ir, user),
            own_table: user.has(ir, Traits::SYMBOL_TABLE).then_some(user),
        }
    }
}

/// Resolves the references of ops, and keeps the groups that it meets.
#[derive(Default)]
pub(super) struct References {
    parts: AttrParts,
    groups: HandleSet<(Scope, Attr)>,
    /// The members of each group.
    members: Vec<Vec<Target>>,
}

impl References {
    /// Whether an attribute of `op` holds a symbol reference.
    pub(super) fn is_user(&mut self, ir: &Ir, op: Op) -> bool {
        attr_values(ir, op).any(|attr| self.parts.has_references(ir, attr))
    }

    /// The members of each group so far.
    pub(super) fn members(&self) -> &[Vec<Target>] {
        &self.members
    }

    /// What `op` calls, and what else it refers to.
    pub(super) fn targets(&mut self, ir: &Ir, tables: &mut SymbolTables, op: Op) -> Targets {
        let mut targets = Targets::default();
        for ty in types_with_references(ir, op) {
            self.add_targets(ir, tables, op, ty, &mut targets.type_mentions);
        }
        if !self.is_user(ir, op) {
            return targets;
        }

        let mut unseen_calls = called_references(ir, op);
        for reference in unseen_calls.iter() {
            let Some(path) = reference.as_symbol_ref(ir) else { continue };
            for (depth, symbol) in tables.resolve_path(ir, op, path).enumerate() {
                if depth + 1 == path.len() {
                    targets.calls.push(CallTarget { reference, function: symbol });
                } else {
                    targets.mentions.push(Target::Symbol(symbol));
                }
            }
            targets.mentions.extend(tables.resolve_within(ir, op, reference).map(Target::Symbol));
        }

        // The first attribute that has a called reference is assumed to make the call. The meaning
        // of that reference in any later attribute is unknown.
        let attrs = if unseen_calls.is_empty() {
            attr_values(ir, op).collect()
        } else {
            attrs_of_call_site(ir, op)
        };
        for attr in attrs {
            if unseen_calls.is_empty() {
                self.add_targets(ir, tables, op, attr, &mut targets.mentions);
                continue;
            }
            attr.for_each_symbol_ref(ir, |reference| {
                let is_call = unseen_calls.swap_remove(reference);
                if !is_call {
                    add_symbols(ir, tables, op, reference, &mut targets.mentions);
                }
            });
        }
        targets
    }

    /// Appends to `targets` what `attr`, an attribute of `user`, refers to.
    pub(super) fn add_targets(
        &mut self,
        ir: &Ir,
        tables: &mut SymbolTables,
        user: Op,
        attr: Attr,
        targets: &mut Vec<Target>,
    ) {
        if attr.as_symbol_ref(ir).is_some() {
            return add_symbols(ir, tables, user, attr, targets);
        }
        if !self.parts.has_references(ir, attr) {
            return;
        }
        let scope = Scope::of(ir, tables, user);
        targets.push(Target::Group(self.groups.index_or_insert((scope, attr))));

        // Each new group gets its members, which may be further new groups.
        while let Some((_, group)) = self.groups.get(self.members.len()) {
            let mut members = Vec::new();
            for &part in self.parts.of(group) {
                if part.as_symbol_ref(ir).is_some() {
                    add_symbols(ir, tables, user, part, &mut members);
                } else {
                    members.push(Target::Group(self.groups.index_or_insert((scope, part))));
                }
            }
            self.members.push(members);
        }
    }
}

/// Appends each symbol that `reference` resolves to from `user`. `@a::@b` names both.
fn add_symbols(
    ir: &Ir,
    tables: &mut SymbolTables,
    user: Op,
    reference: Attr,
    targets: &mut Vec<Target>,
) {
    let Some(path) = reference.as_symbol_ref(ir) else { return };
    targets.extend(tables.resolve_path(ir, user, path).map(Target::Symbol));
    targets.extend(tables.resolve_within(ir, user, reference).map(Target::Symbol));
}

/// The properties of `op`, if they are one attribute without a name, and not a dictionary.
pub(crate) fn unnamed_properties(ir: &Ir, op: Op) -> Option<Attr> {
    op.properties(ir).filter(|properties| properties.as_dict(ir).is_none())
}

/// The types that hold symbol references, among those of the results of `op` and of the arguments
/// of its blocks. Each is wrapped in an attribute.
pub(crate) fn types_with_references(ir: &Ir, op: Op) -> impl Iterator<Item = Attr> {
    let blocks = op.regions(ir).flat_map(|region| region.blocks(ir));
    let values = op.results(ir).chain(blocks.flat_map(|block| block.arguments(ir)));
    values.map(|value| value.ty(ir)).filter(|ty| ty.has_symbol_refs(ir)).map(|ty| ir.type_attr(ty))
}

/// The values of all properties and discardable attributes of `op`.
pub(crate) fn attr_values(ir: &Ir, op: Op) -> impl Iterator<Item = Attr> {
    unnamed_properties(ir, op).into_iter().chain(op.attrs(ir).map(|attr| attr.value))
}

/// The attributes of an op that calls functions, starting with those most likely to name the
/// callees.
fn attrs_of_call_site(ir: &Ir, op: Op) -> SmallVec<[Attr; 4]> {
    if op.interface::<dyn RegionFlow>(ir).is_some() {
        // The properties count as one attribute, since two branches may be the same function.
        let discardable = op.discardable_attrs(ir).iter().map(|attr| attr.value);
        return op.properties(ir).into_iter().chain(discardable).collect();
    }
    let mut attrs: SmallVec<_> = attr_values(ir, op).collect();
    sort_by_key(&mut attrs, |attr: &Attr| attr.as_symbol_ref(ir).is_none());
    attrs
}
