//! What the tests share.

use proptest::test_runner::{Config, RngSeed};
use regionir_ir::*;

pub(crate) fn new_ir() -> Ir {
    Ir::new(&Context::new(Dialects::new()))
}

#[track_caller]
pub(crate) fn parse(text: &str) -> (Ir, ModuleOp) {
    let mut ir = new_ir();
    let module = ir.parse(text).unwrap();
    (ir, module)
}

/// The first op of this name.
#[track_caller]
pub(crate) fn find(ir: &Ir, root: ModuleOp, name: &str) -> Op {
    root.walk(ir).find(|op| op.name(ir) == name).unwrap()
}

pub(crate) fn state(ir: &Ir, name: &str) -> OperationState {
    OperationState::new(ir.op_name(name), ir.unknown_loc())
}

pub(crate) fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() }
}

pub(crate) fn on_small_stack(work: impl FnOnce() + Send + 'static) {
    std::thread::Builder::new().stack_size(2 << 20).spawn(work).unwrap().join().unwrap();
}
