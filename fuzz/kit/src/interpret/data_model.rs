//! What the user has told the interpreter about their types and attributes.

use std::sync::Arc;

use regionir::prelude::*;

use super::datum::Datum;
use crate::random::mix;

type Representation = dyn Fn(&Context, Type) -> Option<Type> + Send + Sync;
type Aggregate = dyn Fn(&Context, Type) -> Option<Vec<Type>> + Send + Sync;
type Confinement = dyn Fn(&Context, Type, &Datum) -> Option<Datum> + Send + Sync;
type NameFilter = dyn Fn(&str) -> bool + Send + Sync;

/// The callbacks of `Interpreter::represent`, `aggregate`, `confine` and `ignore_attrs`. Later ones
/// are tried first.
#[derive(Clone, Default)]
pub(super) struct DataModel {
    pub representations: Vec<Arc<Representation>>,
    pub aggregates: Vec<Arc<Aggregate>>,
    pub confinements: Vec<Arc<Confinement>>,
    pub ignored_attrs: Vec<Arc<NameFilter>>,
}

impl DataModel {
    /// The builtin type that represents `ty` at run time, or else `ty` itself.
    pub(super) fn representation(&self, ctx: &Context, ty: Type) -> Type {
        self.representations.iter().rev().find_map(|represent| represent(ctx, ty)).unwrap_or(ty)
    }

    /// The types of the elements of `ty`, if it is an aggregate.
    pub(super) fn element_types(&self, ctx: &Context, ty: Type) -> Option<Vec<Type>> {
        let elements = self.aggregates.iter().rev().find_map(|elements_of| elements_of(ctx, ty));
        elements.or_else(|| match ty.kind(ctx) {
            TypeKind::Tuple(elements) => Some(elements.to_vec()),
            _ => None,
        })
    }

    /// A valid datum of type `ty` that depends on `bits` alone.
    pub(super) fn arbitrary(&self, ctx: &Context, ty: Type, bits: u64) -> Datum {
        self.invent(ctx, ty, &mut leaves(ctx, Datum::uniform, bits))
    }

    /// Like `arbitrary`, but biased to the small and extreme numbers that make good arguments.
    pub(super) fn argument(&self, ctx: &Context, ty: Type, seed: u64) -> Datum {
        self.invent(ctx, ty, &mut leaves(ctx, Datum::argument, seed))
    }

    /// A valid datum of type `ty`. `next_leaf` supplies the parts that are not aggregates, in order.
    pub(super) fn invent(
        &self,
        ctx: &Context,
        ty: Type,
        next_leaf: &mut dyn FnMut(Type) -> Datum,
    ) -> Datum {
        let representation = self.representation(ctx, ty);
        let datum = match self.element_types(ctx, representation) {
            Some(types) => {
                Datum::List(types.into_iter().map(|ty| self.invent(ctx, ty, next_leaf)).collect())
            }
            None => next_leaf(representation),
        };
        self.confine(ctx, ty, datum)
    }

    pub(super) fn confine(&self, ctx: &Context, ty: Type, datum: Datum) -> Datum {
        self.confinements.iter().rev().find_map(|confine| confine(ctx, ty, &datum)).unwrap_or(datum)
    }

    /// Whether uninterpreted functions ignore the attribute `name`. A name that is not UTF-8 cannot
    /// be given to the filters, and is not ignored.
    pub(super) fn ignores_attr(&self, ctx: &Context, name: Ident) -> bool {
        let Some(name) = name.as_str(ctx) else { return false };
        self.ignored_attrs.iter().any(|is_ignored| is_ignored(name))
    }
}

/// A source of data that calls `make` with `seed` first, and then with seeds derived from it.
fn leaves(
    ctx: &Context,
    make: fn(&Context, Type, u64) -> Datum,
    mut seed: u64,
) -> impl FnMut(Type) -> Datum {
    move |ty| {
        let datum = make(ctx, ty, seed);
        seed = mix(seed, 1);
        datum
    }
}
