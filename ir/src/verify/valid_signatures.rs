//! The signatures of ops that are known to match their declarations.
//!
//! They stay with the context, because a pipeline verifies each function after each pass, and one
//! function alone repeats too few signatures.

use std::any::Any;
use std::sync::PoisonError;

use super::schema::has_placement_rules;
use crate::analysis::signature_cache::{OpSignature, SignatureCache};
use crate::interfaces::SymbolUser;
use crate::{Context, Ir, Op, Traits};

/// The checks that remain for an op whose signature is valid.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Remaining {
    Nothing,
    /// Those of its place, its successors and the symbols that it uses.
    Surroundings,
    /// Those, and its own `verify`.
    Hooks,
}

impl Remaining {
    pub(super) fn of(ir: &Ir, op: Op) -> Self {
        let schema = op.schema(ir);
        let needs_verify = schema.is_some_and(|schema| {
            schema.hooks.verify.is_some() && !schema.traits.contains(Traits::SELF_CONTAINED)
        });
        let has_other_checks = schema.is_some_and(|schema| {
            has_placement_rules(schema) || schema.hooks.verify_regions.is_some()
        });
        if needs_verify {
            Self::Hooks
        } else if has_other_checks
            || op.successors(ir).len() > 0
            || op.op_name(ir).may_implement::<dyn SymbolUser>(ir)
        {
            Self::Surroundings
        } else {
            Self::Nothing
        }
    }
}

/// One of the context's caches, which goes back when this is dropped. Verifiers that run at the same
/// time each have their own, so a look-up takes no lock.
pub(super) struct ValidSignatures<'a> {
    ctx: &'a Context,
    cache: SignatureCache<Remaining>,
}

impl<'a> ValidSignatures<'a> {
    pub(super) fn borrow(ctx: &'a Context) -> Self {
        let spare = ctx.verifier_caches().lock().unwrap_or_else(PoisonError::into_inner).pop();
        let cache = spare.map_or_else(SignatureCache::new, |cache: Box<dyn Any + Send>| {
            *cache.downcast().expect("only this file stores caches there")
        });
        Self { ctx, cache }
    }

    #[inline]
    pub(super) fn get(&self, signature: &OpSignature) -> Option<Remaining> {
        self.cache.get(signature).copied()
    }

    pub(super) fn insert(&mut self, signature: OpSignature, remaining: Remaining) {
        let bytes_before = self.cache.allocated_bytes();
        self.cache.insert(signature, remaining);
        let growth = self.cache.allocated_bytes() - bytes_before;
        if growth > 0 {
            self.ctx.tables(|herd, _| herd.count_bytes(growth));
        }
    }
}

impl Drop for ValidSignatures<'_> {
    fn drop(&mut self) {
        let cache = Box::new(std::mem::replace(&mut self.cache, SignatureCache::new()));
        self.ctx.verifier_caches().lock().unwrap_or_else(PoisonError::into_inner).push(cache);
    }
}
