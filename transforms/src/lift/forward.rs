//! Giving loads the values that were stored earlier in their block.

use std::hash::Hash;

use regionir_builder::OpBuilder;
use regionir_ir::{Block, HandleMap, Ir, Op, Type, Value};

use super::Action;
use crate::analysis::Access;

/// Replaces each load directly in `block` by the value of the last store through the same handle,
/// and erases each store that the next one overwrites unseen. Says whether it changed anything.
///
/// `accesses` lists what an op may do, with all within it. It is asked of loads and stores too,
/// and two handles that may be one variable must share a key. A load of another type gets its own
/// cast, just after the store, if its dialect has one.
///
/// It costs the ops of the block and their accesses.
pub fn forward<K: Copy + Eq + Hash>(
    ir: &mut Ir,
    block: Block,
    mut accesses: impl FnMut(&Ir, Op, &mut Vec<Access<K>>),
) -> bool {
    if block.parent_region(ir).is_some_and(|region| region.is_graph(ir)) {
        return false;
    }
    let revision = ir.revision();
    let mut listed = Vec::new();
    // The last stores whose values still hold, and those of them that nothing has looked at.
    let mut holding = Stores::new();
    let mut unseen = Stores::new();
    let mut next = block.first_op(ir);
    while let Some(op) = next {
        next = op.next_op(ir);
        let action = Action::of(ir, op);
        if let Some((handle, Action::Load(result))) = action
            && let Some(&store) = holding.by_handle.get(handle)
            && let Some(value) = stored_as(ir, store, op, result.ty(ir))
        {
            ir.replace_op(op, [value]);
            continue;
        }
        listed.clear();
        if !holding.by_handle.is_empty() || matches!(action, Some((_, Action::Store(_)))) {
            accesses(ir, op, &mut listed);
        }
        if let Some((handle, Action::Store(_))) = action
            && let Some(&overwritten) = unseen.by_handle.get(handle)
        {
            ir.erase_op(overwritten);
        }
        if let Some((handle, _)) = action {
            unseen.by_handle.swap_remove(handle);
        }
        for &access in &listed {
            unseen.forget(access);
            if !matches!(access, Access::Read(_) | Access::ReadAny) {
                holding.forget(access);
            }
        }
        match action {
            Some((handle, Action::Store(_))) => {
                holding.add(handle, op, &listed);
                unseen.add(handle, op, &listed);
            }
            Some((handle, Action::Free)) => drop(holding.by_handle.swap_remove(handle)),
            _ => {}
        }
    }
    ir.revision() != revision
}

/// What `store` stores, as a `ty`.
fn stored_as(ir: &mut Ir, store: Op, load: Op, ty: Type) -> Option<Value> {
    let (_, Action::Store(value)) = Action::of(ir, store)? else { return None };
    if value.ty(ir) == ty {
        return Some(value);
    }
    let state = load.op_name(ir).dialect(ir)?.make_cast(ir, store.loc(ir), value, ty)?;
    Some(OpBuilder::after(ir, store).create_op(&state).result_at(ir, 0))
}

/// Some stores, one at most for each handle.
struct Stores<K> {
    by_handle: HandleMap<Value, Op>,
    /// The handles that have each key. Those that may be any variable are under `None`.
    by_key: HandleMap<Option<K>, Vec<Value>>,
}

impl<K: Copy + Eq + Hash> Stores<K> {
    fn new() -> Self {
        Self { by_handle: HandleMap::new(), by_key: HandleMap::new() }
    }

    fn add(&mut self, handle: Value, store: Op, accesses: &[Access<K>]) {
        self.by_handle.insert(handle, store);
        for &access in accesses {
            self.by_key.get_or_insert_with(key(access), Vec::new).push(handle);
        }
    }

    /// Drops the stores to what `access` may touch.
    fn forget(&mut self, access: Access<K>) {
        let Some(key) = key(access) else { return *self = Self::new() };
        for key in [Some(key), None] {
            for handle in self.by_key.swap_remove(key).unwrap_or_default() {
                self.by_handle.swap_remove(handle);
            }
        }
    }
}

fn key<K>(access: Access<K>) -> Option<K> {
    match access {
        Access::Read(key) | Access::Write(key) | Access::WriteIsolated(key) => Some(key),
        Access::ReadAny | Access::WriteAny | Access::End => None,
    }
}
