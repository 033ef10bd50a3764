//! Data layouts that an `Ir` keeps, for code that has no place to keep one.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use hashbrown::HashMap;
use smallvec::SmallVec;

use super::data_layout::DataLayout;
use super::sizes::Layout;
use super::spec::LayoutSpec;
use crate::{Context, Ir, NamedAttr, Op, Traits, Type};

/// The attributes of the modules around an op, innermost first. They decide its data layout, so no
/// edit can make an entry of the cache wrong.
type Key = SmallVec<[Option<NamedAttr>; 8]>;

type Cache = Mutex<HashMap<Key, SharedLayout>>;

/// A [`DataLayout`] that the `Ir` keeps, along with each layout that it has computed. It is for the
/// methods of interfaces, such as a fold, which see one op at a time.
///
/// ```
/// use regionir::dialects;
/// use regionir::layout::SharedLayout;
/// use regionir::prelude::*;
///
/// let mut ir = Ir::new(&Context::new(dialects::standard()));
/// let module = ir.parse("module attributes {dlti.dl_spec = #dlti.dl_spec<index = 32>} {}")?;
/// let index_size = |ir: &Ir| SharedLayout::at(ir, module).layout(ir, ir.index_type()).unwrap().size();
/// assert_eq!(index_size(&ir), 4);
/// ir.remove_attr(module, "dlti.dl_spec");
/// assert_eq!(index_size(&ir), 8);
/// # Ok::<(), Diagnostic>(())
/// ```
#[derive(Clone, Debug)]
pub struct SharedLayout(Arc<Shared>);

#[derive(Debug)]
struct Shared {
    spec: LayoutSpec,
    layouts: Mutex<DataLayout>,
}

impl SharedLayout {
    /// The data layout that `op` and the modules around it state. It takes time linear in the
    /// nesting depth and in the number of attributes of those modules.
    pub fn at(ir: &Ir, op: impl Into<Op>) -> Self {
        let op = op.into();
        let modules =
            op.self_and_ancestors(ir).filter(|op| op.might_have(ir, Traits::SYMBOL_TABLE));
        let mut key = Key::new();
        for module in modules {
            key.extend(module.discardable_attrs(ir).iter().copied().map(Some));
            // This separates the attributes of one module from those of the next.
            key.push(None);
        }
        let cache = ir.shared_layouts.get_or_init(|| Box::new(Cache::default()));
        let cache: &Cache = cache.downcast_ref().expect("only this function fills the cell");
        if let Some(known) = lock(cache).get(&key) {
            return known.clone();
        }
        // This runs a dialect's code, so the lock must not be held.
        let layouts = DataLayout::at(ir, op);
        let shared = Shared { spec: layouts.spec().clone(), layouts: Mutex::new(layouts) };
        lock(cache).entry(key).or_insert(Self(Arc::new(shared))).clone()
    }

    /// The entries that apply.
    pub fn spec(&self) -> &LayoutSpec {
        &self.0.spec
    }

    /// The layout of `ty`, as [`DataLayout::layout`] gives it.
    pub fn layout(&self, ctx: &Context, ty: Type) -> Option<Layout> {
        lock(&self.0.layouts).layout(ctx, ty)
    }
}

/// A panic can at worst leave a type without a layout, which every caller must expect.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
