//! The side effects of ops, and speculation.

use crate::{Ident, Ir, Op, Traits, Value};

/// What an effect does to its target.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum EffectKind {
    /// The target is read.
    Read,
    /// The target is changed.
    Write,
    /// The target is allocated.
    Allocate,
    /// The target is freed.
    Free,
}

/// What an effect acts on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum EffectTarget {
    /// The memory or object that a value refers to. Two values might alias.
    Value(Value),
    /// A named resource, which aliases no other resource and no value.
    Resource(Ident),
    /// Anything at all.
    Anything,
}

/// One thing that an op does besides computing its results.
#[doc(alias = "EffectInstance")]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Effect {
    /// What the effect does.
    pub kind: EffectKind,
    /// What the effect acts on.
    pub target: EffectTarget,
}

impl Effect {
    /// An effect of this kind on `target`.
    pub fn new(kind: EffectKind, target: impl Into<EffectTarget>) -> Self {
        Self { kind, target: target.into() }
    }

    /// Whether this effect is observable only through the results of `op`: it is a read, or the
    /// allocation of a result.
    pub fn is_unobservable(self, ir: &Ir, op: Op) -> bool {
        match (self.kind, self.target) {
            (EffectKind::Allocate, EffectTarget::Value(value)) => value.defining_op(ir) == Some(op),
            (kind, _) => kind == EffectKind::Read,
        }
    }
}

impl From<Value> for EffectTarget {
    fn from(value: Value) -> Self {
        Self::Value(value)
    }
}

/// An op that can list its effects. An op without effects just declares `pure` or `no_effects`.
///
/// ```
/// use regionir::dialects;
/// use regionir::prelude::*;
///
/// /// Reads the clock.
/// #[op("toy.now", implements(Effects), format = "attr-dict")]
/// pub struct NowOp { #[ty(= I64)] time: OpResult }
///
/// impl Effects for NowOp {
///     fn effects(&self, ir: &Ir) -> Option<Vec<Effect>> {
///         Some(vec![Effect::new(EffectKind::Read, EffectTarget::Resource(ir.ident("clock")))])
///     }
/// }
///
/// let toy = Dialect::new("toy").op::<NowOp>();
/// let mut ir = Ir::new(&Context::new(dialects::standard().with(toy)));
/// let now = ir.parse("%unused = toy.now")?.body(&ir).first_op(&ir).unwrap();
/// assert!(!now.is_effect_free(&ir));
/// assert!(now.is_dead(&ir));
/// # Ok::<(), Diagnostic>(())
/// ```
#[doc(alias = "MemoryEffectOpInterface")]
pub trait Effects {
    /// All the op's effects, or `None` if they are not known. With `recursive_effects`, the effects
    /// of the ops in its regions count as well.
    #[doc(alias = "getEffects")]
    fn effects(&self, ir: &Ir) -> Option<Vec<Effect>>;
}

/// An op that can be speculated only sometimes, such as a division by a constant.
///
/// ```
/// use regionir::dialects;
/// use regionir::prelude::*;
///
/// /// Its operand, which must be true.
/// #[op("toy.sure", no_effects, same_type, implements(Speculation), format = "$input attr-dict")]
/// pub struct SureOp { #[ty(= I1)] input: Operand, #[ty(= I1)] result: OpResult }
///
/// impl Speculation for SureOp {
///     fn is_speculatable(&self, ir: &Ir) -> bool {
///         self.input(ir).constant(ir) == Some(ir.bool_attr(true))
///     }
/// }
///
/// let toy = Dialect::new("toy").op::<SureOp>();
/// let mut ir = Ir::new(&Context::new(dialects::standard().with(toy)));
/// let module = ir.parse("%x = arith.constant true  %y = toy.sure %x  %z = toy.sure %y")?;
/// let answers = module.walk_of::<SureOp>(&ir).map(|op| Op::is_speculatable(*op, &ir));
/// assert_eq!(answers.collect::<Vec<_>>(), [true, false]);
/// # Ok::<(), Diagnostic>(())
/// ```
#[doc(alias = "ConditionallySpeculatable")]
pub trait Speculation {
    /// Whether the op always terminates, never traps and never has undefined behaviour, provided
    /// that the same holds for the ops in its regions. Its operands might be poison, and a branch
    /// on poison is undefined.
    fn is_speculatable(&self, ir: &Ir) -> bool;
}

/// # Effects
///
/// For an op with `recursive_effects`, a query that includes nested ops is linear in their number.
impl Op {
    /// This op's effects, excluding the effects of nested ops, or `None` if they are not known.
    #[track_caller]
    pub fn own_effects(self, ir: &Ir) -> Option<Vec<Effect>> {
        if self.has(ir, Traits::NO_EFFECTS) {
            return Some(Vec::new());
        }
        match self.interface::<dyn Effects>(ir) {
            Some(op) => op.effects(ir),
            None => self.has(ir, Traits::RECURSIVE_EFFECTS).then(Vec::new),
        }
    }

    /// Whether all effects of this op are known and pass `accept`. With `recursive_effects`, that
    /// includes the effects of nested ops, so `accept` also gets the op that has the effect.
    #[track_caller]
    pub fn all_effects(self, ir: &Ir, mut accept: impl FnMut(Op, Effect) -> bool) -> bool {
        let mut walk = self.walk(ir);
        while let Some(op) = walk.next() {
            let Some(effects) = op.own_effects(ir) else { return false };
            if !effects.into_iter().all(|effect| accept(op, effect)) {
                return false;
            }
            if !op.has(ir, Traits::RECURSIVE_EFFECTS) {
                walk.skip_regions();
            }
        }
        true
    }

    /// Whether this op is known to have no effects. It might still [fail to
    /// terminate](Self::always_terminates).
    #[doc(alias = "isMemoryEffectFree")]
    #[track_caller]
    pub fn is_effect_free(self, ir: &Ir) -> bool {
        self.has(ir, Traits::NO_EFFECTS) || self.all_effects(ir, |_, _| false)
    }

    /// Whether this op can be executed speculatively, ignoring its effects: it always terminates,
    /// never traps and never has undefined behaviour. An op with several successors is not
    /// speculatable, because it might branch on poison.
    #[doc(alias = "isSpeculatable")]
    #[track_caller]
    pub fn is_speculatable(self, ir: &Ir) -> bool {
        let mut walk = self.walk(ir);
        while let Some(op) = walk.next() {
            if op.successors(ir).len() > 1 {
                return false;
            }
            if op.has(ir, Traits::SPECULATABLE) {
                walk.skip_regions();
                continue;
            }
            let is_itself_speculatable = op.has(ir, Traits::RECURSIVELY_SPECULATABLE)
                || op.interface::<dyn Speculation>(ir).is_some_and(|op| op.is_speculatable(ir));
            if !is_itself_speculatable {
                return false;
            }
        }
        self.always_terminates(ir)
    }

    /// Whether this op must stay even if it is unused and has no effects: it is a terminator or a
    /// symbol, has successors, or declares [`Traits::KEPT_IF_UNUSED`]. It is O(1).
    #[track_caller]
    pub fn is_kept_if_unused(self, ir: &Ir) -> bool {
        let kept = Traits::TERMINATOR | Traits::SYMBOL | Traits::KEPT_IF_UNUSED;
        self.op_name(ir).traits(ir).intersects(kept) || self.successors(ir).len() > 0
    }

    /// Whether this op can be erased once its results are unused: it is not [kept if
    /// unused](Self::is_kept_if_unused), each of its effects [is
    /// unobservable](Effect::is_unobservable), and it [always terminates](Self::always_terminates).
    #[doc(alias = "wouldOpBeTriviallyDead")]
    #[track_caller]
    pub fn is_removable(self, ir: &Ir) -> bool {
        if self.is_kept_if_unused(ir) {
            return false;
        }
        let is_unobservable = self.has(ir, Traits::NO_EFFECTS)
            || self.all_effects(ir, |op, effect| effect.is_unobservable(ir, op));
        is_unobservable && self.always_terminates(ir)
    }

    /// Whether this op [is removable](Self::is_removable) and its results are unused.
    #[doc(alias = "isOpTriviallyDead")]
    #[track_caller]
    pub fn is_dead(self, ir: &Ir) -> bool {
        !self.is_used(ir) && self.is_removable(ir)
    }
}
