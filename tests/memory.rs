//! An `Ir` that lives long reuses the room of what is erased. This is a binary of its own, because it
//! replaces the allocator with one that counts.

use regionir::dialects::{self, arith, func};
use regionir::prelude::*;
use regionir::transforms::canonicalize;

/// `cargo test --release --test memory` does the million.
const FUNCTIONS: usize = if cfg!(debug_assertions) { 5000 } else { 1_000_000 };

const LOOP: &str = "func.func @f(%n: index, %a: i64) -> i64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r:2 = scf.for %i = %c0 to %n step %c1 iter_args(%x = %a, %y = %a) -> (i64, i64) {
    %z = arith.muli %x, %y {note} : i64
    scf.yield %z, %y : i64, i64
  }
  cf.br ^exit(%r#0 : i64)
^exit(%v: i64):
  return %v : i64
}";

/// Runs `job` until its tables have their size, and then checks that `count` more add no byte.
#[track_caller]
fn check_steady(count: usize, mut job: impl FnMut(usize)) {
    let first = allocation_counter::measure(|| (0..200).for_each(&mut job));
    assert!(first.bytes_current > 0, "allocations are not counted");
    let later = allocation_counter::measure(|| (0..count).for_each(&mut job));
    assert_eq!(later.bytes_current, 0);
}

#[test]
fn building_and_erasing_functions_takes_no_more_room() {
    let ctx = Context::new(dialects::standard());
    let mut ir = Ir::new(&ctx);
    let int = ctx.int_type(64);
    let loc = ctx.unknown_loc();
    let module = OpBuilder::new(&mut ir).create::<ModuleOp>(loc, ());
    check_steady(FUNCTIONS, |index| {
        let mut b = OpBuilder::new(&mut ir);
        let inputs = vec![int; 1 + index % 9];
        b.set_insertion_point_to_end(module.body(&b));
        let function = b.create::<func::FuncOp>(loc, ("f", ctx.function_type(&inputs, &inputs)));
        b.build_block(function.body(&b), loc, &inputs, |b, arguments| {
            let double = |&value| b.create::<arith::AddIOp>(loc, (value, value)).result(b);
            let sums: Vec<Value> = arguments.iter().map(double).collect();
            b.create::<func::ReturnOp>(loc, sums);
        });
        ir.erase_op(function);
    });
    assert_eq!(ir.op_count(), 1);
}

#[test]
fn parsing_and_transforming_takes_no_more_room() {
    let mut ir = Ir::new(&Context::new(dialects::standard()));
    check_steady(FUNCTIONS / 20, |_| {
        let module = ir.parse(LOOP).unwrap();
        assert!(canonicalize::run(&mut ir, module));
        ir.erase_op(module);
        assert!(ir.parse(&LOOP[..LOOP.len() - 20]).is_err());
    });
    assert_eq!(ir.op_count(), 0);
}
