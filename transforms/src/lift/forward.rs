//! Store-to-load forwarding, and the removal of dead stores, within one block.

use std::hash::Hash;

use regionir_builder::OpBuilder;
use regionir_ir::{Block, HandleMap, Ir, Op, Type, Value};

use super::action::Action;
use crate::analysis::Access;

/// Replaces each load directly in `block` by the value of the last store through the same handle,
/// and erases each store that the next one overwrites before anything can read it. Returns whether
/// anything changed.
///
/// `accesses` lists the accesses of an op, nested ops included. It is called on loads and stores
/// too, and two handles that might alias must share a key. A load of another type gets its own
/// cast, just after the store, if its dialect has one.
///
/// It takes time linear in the ops of the block and their accesses.
pub fn forward<K: Copy + Eq + Hash>(
    ir: &mut Ir,
    block: Block,
    mut accesses: impl FnMut(&Ir, Op, &mut Vec<Access<K>>),
) -> bool {
    if block.parent_region(ir).is_some_and(|region| region.is_graph(ir)) {
        return false;
    }
    let revision = ir.revision();
    let mut op_accesses = Vec::new();
    // The last stores whose values still hold, and those of them that nothing has read.
    let mut current = Stores::new();
    let mut unread = Stores::new();
    let mut next = block.first_op(ir);
    while let Some(op) = next {
        next = op.next_op(ir);
        let action = Action::of(ir, op);
        if let Some((handle, Action::Load(result))) = action
            && let Some(&store) = current.by_handle.get(handle)
            && let Some(value) = stored_as(ir, store, op, result.ty(ir))
        {
            ir.replace_op(op, [value]);
            continue;
        }
        op_accesses.clear();
        if !current.by_handle.is_empty() || matches!(action, Some((_, Action::Store(_)))) {
            accesses(ir, op, &mut op_accesses);
        }
        if let Some((handle, Action::Store(_))) = action
            && let Some(&overwritten) = unread.by_handle.get(handle)
        {
            ir.erase_op(overwritten);
        }
        if let Some((handle, _)) = action {
            unread.by_handle.swap_remove(handle);
        }
        for &access in &op_accesses {
            unread.forget(access);
            if !matches!(access, Access::Read(_) | Access::ReadAny) {
                current.forget(access);
            }
        }
        match action {
            Some((handle, Action::Store(_))) => {
                current.add(handle, op, &op_accesses);
                unread.add(handle, op, &op_accesses);
            }
            Some((handle, Action::Free)) => {
                current.by_handle.swap_remove(handle);
            }
            _ => {}
        }
    }
    ir.revision() != revision
}

/// The value that `store` stores. If its type is not `ty`, the dialect of `load` casts it.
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

    /// Notes `store`, which writes through `handle` and makes `accesses`.
    fn add(&mut self, handle: Value, store: Op, accesses: &[Access<K>]) {
        self.by_handle.insert(handle, store);
        for &access in accesses {
            self.by_key.get_or_insert_with(key(access), Vec::new).push(handle);
        }
    }

    /// Drops the stores to what `access` may touch.
    fn forget(&mut self, access: Access<K>) {
        let Some(key) = key(access) else {
            *self = Self::new();
            return;
        };
        for key in [Some(key), None] {
            for handle in self.by_key.swap_remove(key).unwrap_or_default() {
                self.by_handle.swap_remove(handle);
            }
        }
    }
}

/// The key that `access` touches, or `None` if it may touch any.
fn key<K>(access: Access<K>) -> Option<K> {
    match access {
        Access::Read(key) | Access::Write(key) | Access::WriteIsolated(key) => Some(key),
        Access::ReadAny | Access::WriteAny | Access::End => None,
    }
}
