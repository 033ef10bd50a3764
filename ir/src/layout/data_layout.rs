//! Computing and caching the layouts of types.

use super::builtin_types;
use super::sizes::Layout;
use super::spec::LayoutSpec;
use crate::{Attr, Context, HandleMap, Ir, Op, Result, Type};

/// The interface of a dialect's type that has a layout in memory. Register it with
/// [`Dialect::implement`](crate::Dialect::implement).
///
/// ```
/// use regionir::layout::{DataLayout, HasLayout, Layout, LayoutSpec};
/// use regionir::prelude::*;
///
/// #[derive(DialectType)]
/// #[dialect_type("toy.record", format = "`<` list($fields) `>`")]
/// pub struct RecordType { fields: Vec<Type> }
///
/// impl HasLayout for RecordType {
///     fn parts(&self, _: &Context) -> Vec<Type> { self.fields.clone() }
///
///     fn layout(&self, _: &Context, _: &LayoutSpec, fields: &[Layout]) -> Option<Layout> {
///         Layout::structure(fields)
///     }
/// }
///
/// let toy = Dialect::new("toy").ty::<RecordType>();
/// let ctx = Context::new(toy.implement::<RecordType, dyn HasLayout>(|ty| Box::new(ty)));
/// let record = ctx.parse_type("!toy.record<i8, f64>")?;
/// assert_eq!(DataLayout::default().layout(&ctx, record).unwrap().offset_of(1), Some(8));
/// # Ok::<(), Diagnostic>(())
/// ```
#[doc(alias = "DataLayoutTypeInterface")]
pub trait HasLayout {
    /// The types whose layouts this one depends on, such as its fields. A pointer has none.
    fn parts(&self, _: &Context) -> Vec<Type> {
        Vec::new()
    }

    /// The layout, given that of each of the [`parts`](Self::parts). It is called only if each part
    /// has a layout.
    fn layout(&self, ctx: &Context, spec: &LayoutSpec, parts: &[Layout]) -> Option<Layout>;

    /// Returns an error if `value` is malformed as the entry for this type in a `dlti.dl_spec`. The
    /// verifier reports the error at the module.
    #[doc(alias = "verifyEntries")]
    fn check_entry(&self, _: &Context, _value: Attr) -> Result<()> {
        Ok(())
    }
}

/// The layouts of types at one place in the IR. The `Default` is for IR that states no layout.
///
/// It remembers each layout, so keep one for as long as the enclosing modules keep their specs. It
/// holds types, so it belongs to one [`Context`].
#[derive(Clone, Debug, Default)]
pub struct DataLayout {
    spec: LayoutSpec,
    layouts: HandleMap<Type, Option<Layout>>,
}

/// A step of the walk over the parts of a type.
enum Step {
    Enter(Type),
    /// The parts of this type, which are listed, have been visited.
    Leave(Type, Vec<Type>),
}

impl DataLayout {
    /// The data layout that `op` and the modules around it state. It takes time linear in the
    /// nesting depth and in their entries.
    #[doc(alias = "closest")]
    pub fn at(ir: &Ir, op: impl Into<Op>) -> Self {
        Self { spec: LayoutSpec::at(ir, op.into()), layouts: HandleMap::new() }
    }

    /// The entries that apply.
    pub fn spec(&self) -> &LayoutSpec {
        &self.spec
    }

    /// The layout of `ty`. It takes time linear in the parts that have not been asked for before,
    /// and does not recurse.
    ///
    /// Returns `None` in these cases:
    ///
    /// - The type has no layout. Integers, `index`, floats, complex numbers, vectors of a fixed
    ///   size and types that implement [`HasLayout`] have one.
    /// - The type contains itself, or a type that has no layout.
    /// - The size in bits does not fit in a `u64`.
    /// - The spec's alignments for the type are malformed.
    pub fn layout(&mut self, ctx: &Context, ty: Type) -> Option<Layout> {
        if let Some(known) = self.layouts.get(ty) {
            return known.clone();
        }
        let mut steps = vec![Step::Enter(ty)];
        while let Some(step) = steps.pop() {
            match step {
                Step::Enter(ty) if self.layouts.contains_key(ty) => {}
                Step::Enter(ty) => {
                    // A type that contains itself finds this entry, and so gets no layout.
                    self.layouts.insert(ty, None);
                    let parts = match ty.interface::<dyn HasLayout>(ctx) {
                        Some(declared) => declared.parts(ctx),
                        None => builtin_types::parts(ctx, ty),
                    };
                    steps.push(Step::Leave(ty, parts.clone()));
                    steps.extend(parts.into_iter().map(Step::Enter));
                }
                Step::Leave(ty, parts) => {
                    let layout = self.combine(ctx, ty, &parts);
                    self.layouts.insert(ty, layout);
                }
            }
        }
        self.layouts[ty].clone()
    }

    /// The layout of `ty`, whose `parts` have been visited.
    fn combine(&self, ctx: &Context, ty: Type, parts: &[Type]) -> Option<Layout> {
        let parts: Vec<Layout> =
            parts.iter().map(|&part| self.layouts[part].clone()).collect::<Option<_>>()?;
        match ty.interface::<dyn HasLayout>(ctx) {
            Some(declared) => declared.layout(ctx, &self.spec, &parts),
            None => builtin_types::layout(ctx, &self.spec, ty, &parts),
        }
    }
}
