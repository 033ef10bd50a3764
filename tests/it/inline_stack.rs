//! `inline` does not let a callee's stack allocations pile up in a loop of the caller.

use regionir::dialects::{func, memref};
use regionir::transforms::inline;

use crate::support::{checked_text, parse};

const FIXED: &str = "%m = memref.alloca() : memref<4xi1>  memref.store %c, %m[%n] : memref<4xi1>
    %bit = memref.load %m[%k] : memref<4xi1>  func.call @use_bit(%bit) : (i1) -> ()";
const ESCAPING: &str =
    "%m = memref.alloca() : memref<4xi8>  func.call @use(%m) : (memref<4xi8>) -> ()";
const DYNAMIC: &str =
    "%m = memref.alloca(%n) : memref<?xi8>  func.call @use_any(%m) : (memref<?xi8>) -> ()";
const FOR: &str = "scf.for %i = %n to %k step %k { CALL }";
const PARALLEL: &str = "scf.parallel (%j) = (%n) to (%k) step (%k) { CALL }";
const SCOPE: &str = "memref.alloca_scope { CALL  func.call @other() : () -> () }";
const IF: &str = "scf.if %c { CALL }";
/// A cycle with two entries, which is not a natural loop.
const CYCLE: &str =
    "cf.cond_br %c, ^a, ^b  ^a: CALL  cf.br ^b  ^b: cf.cond_br %c, ^a, ^exit  ^exit:";

/// Inlines `callee` at the `CALL` in `caller`, through a function that only forwards the call.
/// Returns the name of the op that holds the allocation, or `"call"` if a call to it stays.
#[track_caller]
fn outcome(caller: &str, callee: &str) -> String {
    let signature = "(%n: index, %k: index, %c: i1)";
    let call = |name| format!("func.call @{name}(%n, %k, %c) : (index, index, i1) -> ()");
    // A private callee is moved, and a public one is copied.
    let [moved, copied] = ["private", ""].map(|visibility| {
        let (mut ir, module) = parse(&format!(
            "func.func @caller{signature} {{ {}  return }}
             func.func {visibility} @forward{signature} {{ {}  return }}
             func.func {visibility} @callee{signature} {{ {callee}  return }}
             func.func private @use(memref<4xi8>)
             func.func private @use_any(memref<?xi8>)
             func.func private @use_bit(i1)
             func.func private @other()",
            caller.replace("CALL", &call("forward")),
            call("callee"),
        ));
        inline::run(&mut ir, module);
        checked_text(&ir, module);
        let caller = module.walk_of::<func::FuncOp>(&ir).next().unwrap();
        let Some(allocation) = caller.walk_of::<memref::AllocaOp>(&ir).next() else {
            return "call".to_owned();
        };
        assert_eq!(allocation.parent_block(&ir), allocation.parent_region(&ir).unwrap().entry(&ir));
        allocation.parent_op(&ir).unwrap().name(&ir).to_owned()
    });
    assert_eq!(moved, copied);
    moved
}

#[test]
fn a_fixed_allocation_moves_to_the_entry_of_the_frame() {
    assert_eq!(outcome(FOR, FIXED), "func.func");
    assert_eq!(outcome(CYCLE, FIXED), "func.func");
    assert_eq!(outcome(&FOR.replace("CALL", IF), FIXED), "func.func");
    assert_eq!(outcome(FOR, &IF.replace("CALL", FIXED)), "func.func");
    let scoped_loop = PARALLEL.replace("CALL", &SCOPE.replace("CALL", FOR));
    assert_eq!(outcome(&scoped_loop, FIXED), "memref.alloca_scope");
}

#[test]
fn an_allocation_that_runs_once_in_its_frame_stays_in_place() {
    assert_eq!(outcome(IF, FIXED), "scf.if");
    assert_eq!(outcome(IF, DYNAMIC), "scf.if");
    assert_eq!(outcome(IF, ESCAPING), "scf.if");
    assert_eq!(outcome(&FOR.replace("CALL", SCOPE), DYNAMIC), "memref.alloca_scope");
}

#[test]
fn a_call_in_a_loop_stays_if_the_allocation_cannot_move() {
    assert_eq!(outcome(FOR, DYNAMIC), "call");
    assert_eq!(outcome(CYCLE, DYNAMIC), "call");
    assert_eq!(outcome(FOR, ESCAPING), "call");
    assert_eq!(outcome(PARALLEL, FIXED), "call");
    assert_eq!(outcome(FOR, &FOR.replace("CALL", FIXED)), "call");
}
