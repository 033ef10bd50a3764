//! An `Ir` that lives long reuses the memory of erased IR, and can leave the garbage of its
//! context behind. This is a binary of its own, because it replaces the allocator with one
//! that counts.

use regionir::dialects::{self, arith, func};
use regionir::prelude::*;
use regionir::transforms::canonicalize;

/// A debug build runs fewer. That is enough, since [`check_steady`] finds a leak of a single byte.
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

/// Enough runs of a job for every table to reach its size.
const WARM_UP_RUNS: usize = 20;

/// The bytes of a copy of `ir`. A copy has no spare capacity in which a small leak could hide.
fn bytes_in_use(ir: &Ir) -> u64 {
    allocation_counter::measure(|| drop(ir.clone())).bytes_total
}

/// Runs `job` until the tables have their size, and then checks that `count` more runs neither
/// keep another byte of the heap nor use another byte of what `ir` has allocated already.
#[track_caller]
fn check_steady(ir: &mut Ir, count: usize, mut job: impl FnMut(&mut Ir, usize)) {
    let mut bytes_kept = |ir: &mut Ir, runs: usize| {
        let counted = allocation_counter::measure(|| {
            for index in 0..runs {
                job(ir, index);
            }
        });
        counted.bytes_current
    };
    assert!(bytes_kept(ir, WARM_UP_RUNS) > 0, "allocations are not counted");
    let in_use = bytes_in_use(ir);

    let kept = bytes_kept(ir, count);
    assert_eq!(bytes_in_use(ir), in_use, "the `Ir` grew");
    assert_eq!(kept, 0, "the heap grew");
}

#[test]
#[should_panic(expected = "the `Ir` grew")]
fn the_check_finds_a_leak_of_less_than_a_byte_for_each_run() {
    let mut ir = Ir::new(&Context::new(Dialects::new()));
    check_steady(&mut ir, 1000, |ir, index| {
        if index == 0 {
            ir.create_region();
        }
    });
}

#[test]
fn building_and_erasing_functions_takes_no_more_room() {
    let ctx = Context::new(dialects::standard());
    let mut ir = Ir::new(&ctx);
    let int = ctx.int_type(64);
    let loc = ctx.unknown_loc();
    let module = OpBuilder::new(&mut ir).create::<ModuleOp>(loc, ());
    check_steady(&mut ir, FUNCTIONS, |ir, index| {
        let mut b = OpBuilder::new(ir);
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
    check_steady(&mut ir, FUNCTIONS / 20, |ir, _| {
        let module = ir.parse(LOOP).unwrap();
        assert!(canonicalize::run(ir, module));
        ir.erase_op(module);
        assert!(ir.parse(&LOOP[..LOOP.len() - 20]).is_err());
    });
    assert_eq!(ir.op_count(), 0);
}

/// A module whose names, constants, types and locations no other `index` has.
fn fresh_module(ir: &mut Ir, index: usize) -> ModuleOp {
    let text = format!(
        r#"func.func @f{index}() -> i64 {{
             %c = arith.constant {index} : i64
             %t = "t.op{index}"() {{map = affine_map<(d0) -> (d0 + {index})>}} : () -> tensor<{index}xi8>
             return %c : i64 loc("name{index}")
           }}"#
    );
    ir.parse_with(text, &ParseOptions::for_file(format!("file{index}"))).unwrap()
}

/// The peak of the heap while one `Ir` builds and drops `count` modules. As `docs/linking.md`
/// shows, it moves to a fresh context whenever its context has doubled and holds over `min_limit`.
fn peak_bytes(count: usize, min_limit: usize) -> u64 {
    let counted = allocation_counter::measure(|| {
        let mut ir = Ir::new(&Context::new(dialects::standard()));
        let kept = ir.parse(LOOP).unwrap();
        let text = kept.display(&ir).to_string();
        let mut limit = min_limit;
        for index in 0..count {
            let module = fresh_module(&mut ir, index);
            ir.erase_op(module);
            if ir.allocated_bytes() > limit {
                ir.move_to_fresh_context();
                limit = min_limit.max(2 * ir.allocated_bytes());
            }
        }
        assert_eq!(kept.display(&ir).to_string(), text);
    });
    assert_eq!(counted.bytes_current, 0, "a context was not freed");
    counted.bytes_max
}

#[test]
fn moving_to_fresh_contexts_bounds_the_memory_of_a_long_run() {
    const LIMIT: usize = 256 << 10;
    let short_run = peak_bytes(1000, LIMIT);
    let long_run = peak_bytes(10_000, LIMIT);
    assert!(long_run <= short_run + short_run / 10, "{short_run} grew to {long_run}");
    assert!(long_run < 3 * LIMIT as u64, "the peak is {long_run}");
    assert!(peak_bytes(2000, usize::MAX) > 3 * long_run, "the modules leave too little garbage");
}

#[test]
fn a_context_reports_the_bytes_that_it_allocates() {
    let ctx = Context::new(dialects::standard());
    let before = ctx.allocated_bytes();
    let mut allocated = 0;
    for round in 0..12 {
        let counted = allocation_counter::measure(|| {
            let mut ir = Ir::new(&ctx);
            for index in 0..150 {
                fresh_module(&mut ir, 150 * round + index);
            }
            ctx.string_attr(vec![b'x'; 1000 * round]);
        });
        allocated += counted.bytes_current as usize;
        let reported = ctx.allocated_bytes() - before;
        assert!(reported.abs_diff(allocated) < allocated / 50, "{reported} is not {allocated}");
    }
}
