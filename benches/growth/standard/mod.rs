//! Inputs in the standard dialects. Every standard pass runs on each.

mod blocks;
mod calls;
mod memory;
mod ops;
mod regions;

use regionir::transforms::pass::Passes;

use self::{blocks::*, calls::*, memory::*, ops::*, regions::*};
use crate::{Shape, shape};

fn passes(_: &Passes) -> Vec<&'static str> {
    vec![
        "canonicalize",
        "canonicalize{top-down=false}",
        "canonicalize{region-simplify=aggressive}",
        "func.func(canonicalize,cse,sccp,remove-dead-values,inline)",
        "cse",
        "loop-invariant-code-motion",
        "control-flow-sink",
        "sccp",
        "inline",
        "symbol-dce",
        "prune-dead-results",
        "remove-dead-values",
        "outline-regions{op=scf.if}",
        "reconcile-unrealized-casts",
        "convert-scf-to-cf",
        "convert-scf-to-cf,canonicalize",
    ]
}

/// For chains in which each link gives its uses to the link before. From the bottom up that moves
/// every use again for each link, as it does in MLIR: `docs/performance.md` lists the limit.
fn top_down_passes(known: &Passes) -> Vec<&'static str> {
    passes(known).into_iter().filter(|pass| !pass.contains("top-down=false")).collect()
}

pub(crate) const SHAPES: &[Shape] = &[
    shape!(straight, 2000, passes),
    shape!(far, 2000, passes),
    shape!(repeats, 2000, passes),
    shape!(constants, 2000, passes),
    shape!(fold_chain, 2000, top_down_passes),
    shape!(dead_chain, 2000, passes),
    shape!(cast_chain, 2000, top_down_passes),
    shape!(loops, 2000, passes),
    shape!(wide, 1000, passes),
    shape!(wide_ripple, 500, passes),
    shape!(wide_ripple_of_choices, 500, passes),
    shape!(wide_ripple_of_tests, 400, passes),
    shape!(wide_invariant, 1000, passes),
    shape!(wide_choice, 1000, passes),
    shape!(loop_chain, 500, top_down_passes),
    shape!(choices, 500, passes),
    shape!(known_choices, 500, passes),
    shape!(cases, 500, passes),
    shape!(nested_loops, 99, passes),
    shape!(nested_choices, 99, passes),
    shape!(nested_same_choices, 99, passes),
    shape!(nested_known_choices, 99, passes),
    // Finding a symbol costs the depth, which starts to show beyond some hundred levels.
    shape!(nested_calls, 40, passes),
    shape!(blocks, 1000, passes),
    shape!(block_chain, 1000, passes),
    shape!(known_branches, 1000, passes),
    shape!(deciding_branches, 200, passes),
    shape!(diamonds, 500, passes),
    shape!(back_edges, 1000, passes),
    shape!(switch, 1000, passes),
    shape!(switches_behind_cases, 2000, passes),
    shape!(wide_block, 1000, passes),
    shape!(many_objects, 1000, memory_passes),
    shape!(many_elements, 2000, memory_passes),
    shape!(writing_arms, 1000, memory_passes),
    shape!(nested_natural_loops, 400, memory_passes),
    shape!(view_chain, 2000, memory_passes),
    shape!(callers, 1000, passes),
    shape!(calls, 1000, passes),
    shape!(callees, 1000, passes),
    shape!(call_chain, 1000, passes),
    shape!(call_cycle, 1000, passes),
    shape!(wide_call, 1000, passes),
    shape!(shared_symbol_list, 1000, passes),
];
