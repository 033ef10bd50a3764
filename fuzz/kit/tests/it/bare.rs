//! A dialect that declares its effects and region flow, and has no semantics.

use regionir::dialects;
use regionir::prelude::*;

/// Refers to something that can be read and written.
#[derive(Clone, Debug, PartialEq, DialectType)]
#[dialect_type("bare.cell")]
pub(crate) struct CellType;

#[op("bare.mix", pure, same_type)]
pub(crate) struct MixOp {
    lhs: Operand,
    rhs: Operand,
    #[ty(SignlessInteger)]
    result: OpResult,
}

/// It has no effects, but may be undefined.
#[op("bare.quotient", no_effects, same_type)]
pub(crate) struct QuotientOp {
    lhs: Operand,
    rhs: Operand,
    #[ty(SignlessInteger)]
    result: OpResult,
}

#[op("bare.new", frame_independent, implements(Effects))]
pub(crate) struct NewOp {
    #[ty(CellType)]
    cell: OpResult,
}

#[op("bare.read", implements(Effects))]
pub(crate) struct ReadOp {
    #[ty(CellType)]
    cell: Operand,
    #[ty(= I32)]
    content: OpResult,
}

#[op("bare.write", implements(Effects))]
pub(crate) struct WriteOp {
    #[ty(CellType)]
    cell: Operand,
    #[ty(= I32)]
    content: Operand,
}

#[op("bare.log", implements(Effects))]
pub(crate) struct LogOp {
    value: Operand,
}

macro_rules! effects {
    ($($name:ident => $kind:ident($target:expr);)*) => {$(
        impl Effects for $name {
            fn effects(&self, ir: &Ir) -> Option<Vec<Effect>> {
                Some(vec![Effect::new(EffectKind::$kind, $target(*self, ir))])
            }
        }
    )*};
}

effects! {
    NewOp => Allocate(Self::cell);
    ReadOp => Read(Self::cell);
    WriteOp => Write(Self::cell);
    LogOp => Write(|_, ir: &Ir| EffectTarget::Resource(ir.ident("log")));
}

#[op("bare.either", recursive_effects, no_region_arguments, implements(RegionFlow))]
pub(crate) struct EitherOp {
    selector: Operand,
    results: Vec<OpResult>,
    #[blocks(1)]
    #[ends_in(YieldOp)]
    first: Region,
    #[blocks(1)]
    #[ends_in(YieldOp)]
    second: Region,
}

impl RegionFlow for EitherOp {
    fn edges(&self, ir: &Ir) -> Vec<Edge> {
        self.regions(ir)
            .flat_map(|region| [Edge::enter(region).without_values(), Edge::exit(region)])
            .collect()
    }
}

#[op("bare.repeat", recursive_effects, implements(RegionFlow, Loop))]
pub(crate) struct RepeatOp {
    count: Operand,
    inits: Vec<Operand>,
    #[ty(= inits)]
    results: Vec<OpResult>,
    #[blocks(1)]
    #[ends_in(YieldOp)]
    body: Region,
}

impl RegionFlow for RepeatOp {
    fn edges(&self, ir: &Ir) -> Vec<Edge> {
        let body = self.body(ir);
        let starts = [Edge::enter(body), Edge::skip()].map(|edge| edge.operands(1..));
        starts.into_iter().chain([Edge::between(body, body), Edge::exit(body)]).collect()
    }
}

impl Loop for RepeatOp {
    fn loop_regions(&self, ir: &Ir) -> Vec<Region> {
        vec![self.body(ir)]
    }
}

/// Nothing but its property says how many iterations it has.
#[op("bare.times", recursive_effects, no_region_arguments, implements(RegionFlow))]
pub(crate) struct TimesOp {
    count: i32,
    #[blocks(1)]
    #[ends_in(YieldOp)]
    body: Region,
}

impl RegionFlow for TimesOp {
    fn edges(&self, ir: &Ir) -> Vec<Edge> {
        let body = self.body(ir);
        vec![Edge::enter(body), Edge::between(body, body), Edge::exit(body), Edge::skip()]
    }
}

/// Runs its body again for as long as that yields true first. It is not declared to terminate.
#[op("bare.while", recursive_effects, implements(RegionFlow, Loop))]
pub(crate) struct WhileOp {
    inits: Vec<Operand>,
    #[ty(= inits)]
    results: Vec<OpResult>,
    #[blocks(1)]
    #[ends_in(AgainOp)]
    body: Region,
}

impl RegionFlow for WhileOp {
    fn edges(&self, ir: &Ir) -> Vec<Edge> {
        let body = self.body(ir);
        vec![
            Edge::enter(body),
            Edge::between(body, body).operands(1..),
            Edge::exit(body).operands(1..),
        ]
    }

    fn next(&self, ir: &Ir, from: Place, operands: &[Option<Attr>]) -> Option<Place> {
        let goes_on = from == Place::Op || operands[0]?.as_bool(ir)?;
        Some(if goes_on { Place::Region(self.body(ir)) } else { Place::Op })
    }
}

impl Loop for WhileOp {
    fn loop_regions(&self, ir: &Ir) -> Vec<Region> {
        vec![self.body(ir)]
    }
}

#[op("bare.again", pure, terminator, parent(WhileOp))]
pub(crate) struct AgainOp {
    #[ty(= I1)]
    condition: Operand,
    values: Vec<Operand>,
}

#[op("bare.yield", pure, terminator)]
pub(crate) struct YieldOp {
    values: Vec<Operand>,
}

/// The standard dialects, and this one.
pub(crate) fn context() -> Context {
    let bare = Dialect::new("bare").ty::<CellType>().op::<MixOp>().op::<QuotientOp>();
    let bare = bare.op::<NewOp>().op::<ReadOp>().op::<WriteOp>().op::<LogOp>().op::<TimesOp>();
    let bare = bare.op::<WhileOp>().op::<AgainOp>();
    Context::new(dialects::standard().with(bare.op::<EitherOp>().op::<RepeatOp>().op::<YieldOp>()))
}
