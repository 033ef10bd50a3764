//! What the user has told the interpreter about their types and attributes.

use std::sync::Arc;

use regionir::prelude::*;

use super::datum::Datum;

type Representation = dyn Fn(&Context, Type) -> Option<Type> + Send + Sync;
type Confinement = dyn Fn(&Context, Type, &Datum) -> Option<Datum> + Send + Sync;
type NameFilter = dyn Fn(&str) -> bool + Send + Sync;

/// The callbacks of `Interpreter::represent`, `confine` and `ignore_attrs`. Later ones are tried
/// first.
#[derive(Clone, Default)]
pub(super) struct DataModel {
    pub representations: Vec<Arc<Representation>>,
    pub confinements: Vec<Arc<Confinement>>,
    pub ignored_attrs: Vec<Arc<NameFilter>>,
}

impl DataModel {
    /// The builtin type that represents `ty` at run time, or else `ty` itself.
    pub(super) fn representation(&self, ctx: &Context, ty: Type) -> Type {
        self.representations.iter().rev().find_map(|represent| represent(ctx, ty)).unwrap_or(ty)
    }

    /// A valid datum of type `ty` that depends on `bits` alone.
    pub(super) fn arbitrary(&self, ctx: &Context, ty: Type, bits: u64) -> Datum {
        self.confine(ctx, ty, Datum::uniform(ctx, self.representation(ctx, ty), bits))
    }

    /// Like `arbitrary`, but biased to the small and extreme numbers that make good arguments.
    pub(super) fn argument(&self, ctx: &Context, ty: Type, seed: u64) -> Datum {
        self.confine(ctx, ty, Datum::argument(ctx, self.representation(ctx, ty), seed))
    }

    fn confine(&self, ctx: &Context, ty: Type, datum: Datum) -> Datum {
        self.confinements.iter().rev().find_map(|confine| confine(ctx, ty, &datum)).unwrap_or(datum)
    }

    /// Whether uninterpreted functions ignore the attribute `name`. A name that is not UTF-8 cannot
    /// be given to the filters, and is not ignored.
    pub(super) fn ignores_attr(&self, ctx: &Context, name: Ident) -> bool {
        let Some(name) = name.as_str(ctx) else { return false };
        self.ignored_attrs.iter().any(|is_ignored| is_ignored(name))
    }
}
