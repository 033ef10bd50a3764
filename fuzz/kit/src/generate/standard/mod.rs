//! What the schemas of the standard dialects do not say: how to stay defined, and how to end.
//! `endless` and `guards` make the shapes that come close to doing neither.

mod arith;
mod endless;
mod guards;
mod loops;

use regionir::prelude::*;

use super::declared::Draft;
use super::{Feature, Generator, Site, branches, functions};

/// Changes the operands or properties of an op before it is made.
pub(super) type Adjust = fn(&mut Site<'_>, &mut Draft);

/// Adds ops at the site.
type Step = fn(&mut Site<'_>);

pub(super) fn default_weight(name: &str) -> u32 {
    match name {
        "func.call" => 14,
        "scf.if" | "scf.for" | "cf.cond_br" => 8,
        "arith.addi" | "arith.subi" | "arith.muli" | "arith.cmpi" | "arith.select" => 5,
        "scf.while" => 4,
        "func.constant" | "scf.parallel" | "scf.forall" | "cf.assert" => 1,
        "arith.scaling_extf" | "arith.scaling_truncf" => 1,
        _ if matches!(name.split_once('.'), Some(("arith" | "cf" | "func" | "scf", _))) => 2,
        _ => 10,
    }
}

/// The hook of an op that its schema cannot make.
pub(super) fn hook(ctx: &Context, name: &str) -> Option<Step> {
    let can_count = ctx.dialect("arith").is_some();
    Some(match name {
        "func.call" => functions::call,
        "func.call_indirect" | "func.constant" => functions::call_indirect,
        "cf.switch" => branches::switch,
        "scf.for" if can_count => loops::counted,
        "scf.while" if can_count => loops::conditional,
        "scf.parallel" if can_count => loops::parallel,
        "scf.forall" if can_count => loops::forall,
        // Without arith, nothing would make a loop end.
        "scf.for" | "scf.while" | "scf.parallel" | "scf.forall" => |_| {},
        _ => return None,
    })
}

/// The steps that make a shape of several ops, with their weights.
pub(super) fn shapes(generator: &Generator) -> Vec<(u32, Step)> {
    let is_possible = generator.has(Feature::Regions)
        && generator.has(Feature::Captures)
        && ["arith.constant", "arith.cmpi", "scf.if"].iter().all(|name| generator.may_add(name));
    let mut shapes: Vec<(u32, Step)> = Vec::new();
    if is_possible && generator.has(Feature::EndlessLoops) {
        shapes.push((3, endless::any));
    }
    if is_possible && generator.has(Feature::GuardedPoison) {
        shapes.push((2, guards::any));
    }
    shapes
}

pub(super) fn adjustment(name: &str) -> Option<Adjust> {
    Some(match name.split_once('.')? {
        (
            "arith",
            "divsi" | "divui" | "ceildivsi" | "ceildivui" | "floordivsi" | "remsi" | "remui",
        ) => arith::division,
        ("arith", "shli" | "shrsi" | "shrui") => arith::shift,
        ("arith", "fptosi" | "fptoui") => arith::float_to_int,
        ("arith", "addi" | "subi" | "muli" | "trunci") => arith::overflow,
        ("arith", "addf" | "subf" | "mulf" | "divf") => arith::fast_math,
        ("arith", "cmpf") => arith::float_comparison,
        ("arith", "scaling_extf" | "scaling_truncf") => arith::scaling,
        ("cf", "assert") => arith::assertion,
        ("scf", "index_switch") => arith::selector,
        _ => return None,
    })
}
