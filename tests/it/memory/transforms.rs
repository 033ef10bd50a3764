//! What each transform does to memrefs, and what it must leave.

use regionir::transforms::{hoist, memory};

use super::pointers;
use crate::support::{checked_text, parse};

/// Gives each load and store of `body` the type `memref<4xi32>` if it ends in `;`.
fn typed(body: &str) -> String {
    body.replace(';', " : memref<4xi32>").replace("CALL", r#""t.call"() : () -> ()"#)
}

#[track_caller]
fn forward(body: &str) {
    pointers::check(&[memory::forward_stores], &typed(body));
}

#[track_caller]
fn remove_stores(body: &str) {
    pointers::check(&[memory::remove_dead_stores], &typed(body));
}

#[track_caller]
fn hoist(body: &str) {
    pointers::check(&[hoist::invariant_ops], &typed(body));
}

#[test]
fn forwarding_goes_into_and_past_regions_that_do_not_write_the_location() {
    forward(
        "memref.store %x, %m[%c0];
         scf.for %k = %i to %j step %c1 {
           %0 = memref.load %m[%c0] {gone};
           memref.store %y, %m[%c1];
         }
         %1 = memref.load %m[%c0] {gone};
         scf.if %c { memref.store %y, %m[%c0]; } else { %2 = memref.load %m[%c0] {gone}; }
         %3 = memref.load %m[%c0];
         %4 = memref.load %m[%c0] {gone};
         memref.store %4, %m[%c0] {gone};
         scf.for %k = %i to %j step %c1 {
           %5 = memref.load %m[%c0];
           memref.store %y, %n[%c1];
         }",
    );
}

#[test]
fn forwarding_follows_branches() {
    forward(
        "memref.store %x, %m[%i];
         cf.cond_br %c, ^write, ^read
       ^write:
         memref.store %y, %m[%j];
         cf.br ^join
       ^read:
         %0 = memref.load %m[%i] {gone};
         cf.br ^join
       ^join:
         %1 = memref.load %m[%i];
         cf.br ^loop
       ^loop:
         cf.cond_br %c, ^again, ^end
       ^again:
         memref.store %y, %m[%j];
         cf.br ^loop
       ^end:
         %2 = memref.load %m[%i];",
    );
}

#[test]
fn a_call_changes_only_what_escapes_and_is_not_constant() {
    forward(
        r#"%private = memref.alloc();
           %passed = memref.alloc();
           %captured = memref.alloc();
           %table = memref.get_global @table;
           "t.keep"(%passed) : (memref<4xi32>) -> ()
           memref.store %x, %private[%i];
           memref.store %x, %passed[%i];
           memref.store %x, %captured[%i];
           %entry = memref.load %table[%i];
           "t.closure"() ({ %inner = memref.load %captured[%i]; "t.end"() : () -> () }) : () -> ()
           %0 = memref.load %private[%i] {gone};
           %1 = memref.load %passed[%i];
           %2 = memref.load %captured[%i];
           %3 = memref.load %table[%i] {gone};"#,
    );
}

#[test]
fn another_thread_may_write_what_a_parallel_loop_captures() {
    forward(
        "%shared = memref.alloca();
         scf.parallel (%k) = (%c0) to (%c4) step (%c1) {
           memref.store %x, %shared[%k];
           CALL
           %0 = memref.load %shared[%k];
         }",
    );
}

#[test]
fn a_store_is_dead_if_it_is_certain_to_be_overwritten_unread() {
    remove_stores(
        "scf.if %c { memref.store %x, %m[%i] {gone}; }
         memref.store %y, %m[%i];
         %0 = memref.load %n[%j];
         memref.store %x, %m[%i];
         scf.if %c { memref.store %y, %m[%i]; }
         cf.assert %c, \"might stop\"
         memref.store %x, %m[%i];
         scf.while : () -> () { scf.condition(%c) } do { scf.yield }
         memref.store %x, %m[%i] {gone};
         memref.dealloc %m;",
    );
}

#[test]
fn a_later_iteration_may_read_a_store() {
    remove_stores(
        "%outer = memref.alloca();
         scf.for %k = %i to %j step %c1 {
           %inner = memref.alloca();
           %0 = memref.load %outer[%c0];
           %1 = memref.load %inner[%c0];
           memref.store %x, %outer[%c0];
           memref.store %x, %outer[%c1] {gone};
           memref.store %x, %inner[%c0] {gone};
         }
         memref.store %x, %outer[%c0] {gone};",
    );
}

#[test]
fn an_allocation_that_is_only_written_goes_with_its_users() {
    pointers::check(
        &[memory::remove_dead_allocations],
        &typed(
            "%first = memref.alloc() {gone};
             %second = memref.alloc() {gone};
             %view = memref.cast %second {gone}; to memref<?xi32>
             scf.if %c { memref.store %x, %view[%i] {gone} : memref<?xi32> }
             memref.copy %first, %second {gone}; to memref<4xi32>
             memref.dealloc %second {gone};
             %source = memref.alloc();
             memref.copy %source, %m; to memref<4xi32>",
        ),
    );
}

#[test]
fn a_load_that_might_trap_leaves_only_loops_that_always_run_it() {
    hoist(
        "%local = memref.alloca();
         scf.for %k = %c0 to %c4 step %c1 {
           memref.store %x, %local[%k];
           %0 = memref.load %m[%i] {hoisted};
           scf.if %c { %1 = memref.load %m[%j]; }
           scf.while : () -> () { scf.condition(%c) } do { scf.yield }
           %2 = memref.load %m[%j];
         }
         scf.for %k = %i to %j step %c1 { %3 = memref.load %m[%c0]; }
         cf.br ^header
       ^header:
         cf.cond_br %c, ^arm, ^join
       ^arm:
         %4 = memref.load %m[%c0];
         cf.br ^join
       ^join:
         %5 = memref.load %m[%c1] {hoisted};
         cf.cond_br %c, ^latch, ^end
       ^latch:
         %6 = memref.load %m[%i];
         cf.br ^header
       ^end:",
    );
}

#[test]
fn a_load_is_speculated_if_it_is_in_bounds_and_its_object_is_alive() {
    hoist(
        "%alive = memref.alloc();
         %freed = memref.alloc();
         %table = memref.get_global @table;
         %global = memref.get_global @g;
         scf.if %c { memref.dealloc %freed; }
         scf.for %k = %i to %j step %c1 {
           memref.store %x, %m[%k];
           %0 = memref.load %alive[%c1] {hoisted};
           %1 = memref.load %alive[%c4];
           %2 = memref.load %alive[%i];
           %3 = memref.load %freed[%c1];
           %4 = memref.load %table[%c1] {hoisted};
           %5 = memref.load %global[%c1];
         }
         memref.dealloc %alive;",
    );
}

#[test]
fn allocations_that_share_a_wide_user_do_not_each_scan_its_results() {
    // A scan for each allocation would look at 900 million results.
    const WIDTH: usize = 30_000;
    let names: Vec<_> = (0..WIDTH).map(|index| format!("%m{index}")).collect();
    let allocate = |name: &String| format!("{name} = memref.alloc() : memref<i8>\n");
    let allocations: String = names.iter().map(allocate).collect();
    let (mut ir, module) = parse(&format!(
        r#"func.func @f() {{
          {allocations}
          %views:{WIDTH} = memref.distinct_objects {} : {}
          "t.use"(%views#{}) : (memref<i8>) -> ()
          return
        }}"#,
        names.join(", "),
        vec!["memref<i8>"; WIDTH].join(", "),
        WIDTH - 1,
    ));
    assert!(!memory::remove_dead_allocations(&mut ir, module));

    let user = module.walk(&ir).find(|op| op.name(&ir) == "t.use").unwrap();
    ir.erase_op(user);
    assert!(memory::remove_dead_allocations(&mut ir, module));
    assert!(!checked_text(&ir, module).contains("memref"));
}
