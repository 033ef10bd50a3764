//! Optimizes someone else's IR: StableHLO, as JAX exports it in generic form.
//!
//! It declares three ops and lists the pure ones. The transforms need no more to prune the loops,
//! hoist out of them and merge equal ops. All else is kept as it was read.
//!
//! ```sh
//! cargo run --example stablehlo -- examples/stablehlo/descent.mlir
//! ```

use std::process::ExitCode;

use regionir::dialects;
use regionir::prelude::*;
use regionir::transforms::patterns::region_flow;
use regionir::transforms::{cse, hoist, inline, prune};

/// Runs `body` on its values for as long as `cond` returns true for them.
#[op("stablehlo.while", recursive_effects, implements(RegionFlow, Loop))]
struct WhileOp {
    inits: Vec<Operand>,
    results: Vec<OpResult>,
    #[blocks(1)]
    cond: Region,
    #[blocks(1)]
    body: Region,
}

impl RegionFlow for WhileOp {
    fn edges(&self, ir: &Ir) -> Vec<Edge> {
        let cond = self.cond(ir);
        let body = self.body(ir);
        vec![
            Edge::enter(cond),
            Edge::between(cond, body).arguments(..),
            Edge::exit(cond).arguments(..),
            Edge::between(body, cond),
        ]
    }
}

impl Loop for WhileOp {
    fn loop_regions(&self, ir: &Ir) -> Vec<Region> {
        self.regions(ir).collect()
    }
}

/// Runs the branch that `index` picks.
#[op("stablehlo.case", recursive_effects, recursively_speculatable, implements(RegionFlow))]
struct CaseOp {
    index: Operand,
    results: Vec<OpResult>,
    #[blocks(1)]
    branches: Vec<Region>,
}

impl RegionFlow for CaseOp {
    fn edges(&self, ir: &Ir) -> Vec<Edge> {
        let edges = |branch| [Edge::enter(branch).without_values(), Edge::exit(branch)];
        self.branches(ir).flat_map(edges).collect()
    }
}

/// Ends a region of any StableHLO op.
#[op("stablehlo.return", pure, terminator)]
struct ReturnOp {
    values: Vec<Operand>,
}

/// None of these can trap: StableHLO clamps indices, and a division by zero gives some value.
const PURE: &str = "abs add and atan2 bitcast_convert broadcast_in_dim cbrt ceil clamp compare \
    complex concatenate constant convert convolution cosine divide dot_general dynamic_slice \
    dynamic_update_slice exponential exponential_minus_one floor gather imag iota is_finite log \
    log_plus_one logistic maximum minimum multiply negate not or pad popcnt power real reduce \
    reduce_window remainder reshape reverse round_nearest_afz round_nearest_even rsqrt scatter \
    select shift_left shift_right_arithmetic shift_right_logical sign sine slice sort sqrt \
    subtract tan tanh transpose xor";

fn traits(name: &str) -> Traits {
    let is_pure = PURE.split(' ').any(|pure| name.strip_prefix("stablehlo.") == Some(pure));
    // An op with a region, such as `reduce`, is pure only if its region is.
    if is_pure {
        Traits::RECURSIVE_EFFECTS | Traits::RECURSIVELY_SPECULATABLE
    } else {
        Traits::NONE
    }
}

fn read(file: &str, text: &[u8]) -> Result<(Ir, ModuleOp)> {
    let stablehlo = Dialect::new("stablehlo").op::<WhileOp>().op::<CaseOp>().op::<ReturnOp>();
    let stablehlo = stablehlo.undeclared_ops(traits).undeclared_types().undeclared_attrs();
    let mut ir = Ir::new(&Context::new(dialects::standard().with(stablehlo)));
    let module = ir.parse_with(text, &ParseOptions::for_file(file))?;
    Ok((ir, module))
}

fn optimize(ir: &mut Ir, module: ModuleOp) -> Result<()> {
    // JAX wraps the bodies of loops in calls, and passes what they capture as loop values.
    inline::run(ir, module);
    for op in module.walk_of::<WhileOp>(ir).collect::<Vec<_>>() {
        region_flow::forward_values(ir, op);
    }
    prune::dead_values(ir, module);
    hoist::invariant_ops(ir, module);
    cse::run(ir, module);
    module.verify(ir)
}

fn run() -> Result<(), Box<dyn std::error::Error>> {
    let file = std::env::args().nth(1).ok_or("usage: stablehlo FILE.mlir")?;
    let text = std::fs::read(&file).map_err(|error| format!("{file}: {error}"))?;
    let (mut ir, module) = read(&file, &text)?;
    optimize(&mut ir, module)?;
    Ok(module.write(&ir, PrintOptions::GENERIC, &mut std::io::stdout().lock())?)
}

fn main() -> ExitCode {
    match run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}

#[test]
fn prunes_hoists_and_merges_in_a_jax_program() -> Result<()> {
    let (mut ir, module) = read("descent.mlir", include_bytes!("descent.mlir"))?;
    let count = |ir: &Ir, root: Op, name| root.walk(ir).filter(|op| op.name(ir) == name).count();
    let the_loop = module.walk_of::<WhileOp>(&ir).next().unwrap();
    assert_eq!(the_loop.results(&ir).len(), 5);
    assert_eq!(count(&ir, *module, "stablehlo.dot_general"), 3);

    optimize(&mut ir, module)?;
    // The step and the estimate are left. The matrix and the target never change, and nothing
    // reads the sum of errors.
    assert_eq!(the_loop.results(&ir).len(), 2);
    assert_eq!(count(&ir, *the_loop, "stablehlo.transpose"), 0);
    assert_eq!(count(&ir, *module, "stablehlo.transpose"), 1);
    assert_eq!(count(&ir, *module, "stablehlo.dot_general"), 2);
    Ok(())
}
