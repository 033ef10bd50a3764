//! What several tests need.

use regionir::dialects;
use regionir::prelude::*;
use regionir_bytecode::{read, write};

pub(crate) const STANDARD: &str = include_str!("../stored/standard.mlir");
pub(crate) const NOTES: &str = include_str!("../stored/notes.mlir");

pub(crate) fn standard_context() -> Context {
    Context::new(dialects::standard())
}

/// The generic form of `op`, with its locations.
pub(crate) fn text_of(ir: &Ir, op: impl Into<Op>) -> String {
    op.into().display_with(ir, PrintOptions::GENERIC.with_debug_info()).to_string()
}

pub(crate) fn bytecode_of(ctx: &Context, text: &str) -> Vec<u8> {
    let mut ir = Ir::new(ctx);
    let module = ir.parse(text).unwrap();
    write(&ir, module).unwrap()
}

/// For each value in `root`, its uses in order, each as the position of its op and of its operand.
pub(crate) fn use_orders(ir: &Ir, root: impl Into<Op>) -> Vec<Vec<(usize, usize)>> {
    let root = root.into();
    let positions: HandleMap<Op, usize> = root.walk(ir).zip(0..).collect();
    let place = |found: Use| (*positions.get(found.op).unwrap(), found.index);
    values_in(ir, root).into_iter().map(|value| value.uses(ir).map(place).collect()).collect()
}

pub(crate) fn values_in(ir: &Ir, root: Op) -> Vec<Value> {
    let mut values = Vec::new();
    for op in root.walk(ir) {
        values.extend(op.results(ir));
        let blocks = op.regions(ir).flat_map(|region| region.blocks(ir));
        values.extend(blocks.flat_map(|block| block.arguments(ir)));
    }
    values
}

/// Checks that `module` comes back the same in a fresh context, and returns its bytecode.
#[track_caller]
pub(crate) fn check_round_trip(ir: &Ir, module: impl Into<Op>) -> Vec<u8> {
    let module = module.into();
    let bytes = write(ir, module).unwrap();
    let mut other = Ir::new(&ir.fresh());
    let copy = read(&mut other, &bytes).unwrap();
    other.check_integrity().unwrap();
    assert_eq!(text_of(&other, copy), text_of(ir, module));
    assert_eq!(use_orders(&other, copy), use_orders(ir, module));
    assert_eq!(other.op_count(), module.walk(ir).count());
    assert!(write(&other, copy).unwrap() == bytes, "the same IR gives other bytes");
    bytes
}

#[track_caller]
pub(crate) fn check_text_round_trip(ctx: &Context, text: &str) -> Vec<u8> {
    let mut ir = Ir::new(ctx);
    let module = ir.parse(text).unwrap();
    check_round_trip(&ir, module)
}

pub(crate) fn position_of(bytes: &[u8], part: &[u8]) -> usize {
    bytes.windows(part.len()).position(|window| window == part).expect("the part is there")
}

/// Seeded numbers, from a linear congruential generator.
pub(crate) struct Random(pub(crate) u64);

impl Random {
    pub(crate) fn below(&mut self, end: usize) -> usize {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (self.0 >> 33) as usize % end
    }

    pub(crate) fn bytes(&mut self, len: usize) -> Vec<u8> {
        (0..len).map(|_| self.below(256) as u8).collect()
    }
}
