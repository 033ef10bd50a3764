//! Finding the symbol references in attributes, in linear time, even if many ops, or many other
//! attributes, share one large attribute.

use regionir_ir::{Attr, AttrKind, HandleMap, Ir};

/// Remembers the *parts* of attributes: the items of an array or a dictionary that hold symbol
/// references, or the references themselves in any other kind of attribute.
#[derive(Default)]
pub(super) struct AttrParts {
    parts: HandleMap<Attr, Vec<Attr>>,
}

impl AttrParts {
    /// Whether `attr` is a symbol reference, or holds one at any depth.
    pub(super) fn has_references(&mut self, ir: &Ir, attr: Attr) -> bool {
        let kind = attr.kind(ir);
        match kind {
            AttrKind::SymbolRef(_) => return true,
            AttrKind::Unit | AttrKind::Int(_) | AttrKind::Float(_) => return false,
            _ => {}
        }
        if let Some(parts) = self.parts.get(attr) {
            return !parts.is_empty();
        }
        if is_container(kind) {
            self.add_container(ir, attr);
            return !self.parts[attr].is_empty();
        }

        let mut references = Vec::new();
        attr.for_each_symbol_ref(ir, |reference| references.push(reference));
        if references.is_empty() {
            return false;
        }
        self.parts.insert(attr, references);
        true
    }

    /// The parts of `attr`, which [has references](Self::has_references) and is not one itself.
    pub(super) fn of(&self, attr: Attr) -> &[Attr] {
        &self.parts[attr]
    }

    /// Notes the parts of `container` and of the containers within it, from the inside out.
    fn add_container(&mut self, ir: &Ir, container: Attr) {
        let mut pending = vec![container];
        while let Some(next) = pending.pop() {
            if self.parts.contains_key(next) {
                continue;
            }
            let is_new =
                |&item: &Attr| is_container(item.kind(ir)) && !self.parts.contains_key(item);
            let new_containers: Vec<Attr> = items(ir, next).filter(is_new).collect();
            if new_containers.is_empty() {
                let parts = items(ir, next).filter(|&item| self.has_references(ir, item)).collect();
                self.parts.insert(next, parts);
            } else {
                pending.push(next);
                pending.extend(new_containers);
            }
        }
    }
}

fn is_container(kind: AttrKind<'_>) -> bool {
    matches!(kind, AttrKind::Array(_) | AttrKind::Dict(_))
}

/// The items of an array, or the values of a dictionary.
fn items(ir: &Ir, container: Attr) -> impl Iterator<Item = Attr> {
    let items = container.as_array(ir).unwrap_or_default();
    let entries = container.as_dict(ir).unwrap_or_default();
    items.iter().copied().chain(entries.iter().map(|entry| entry.value))
}
