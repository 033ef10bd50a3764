//! CSE, hoisting and sinking: what they do, and what they must leave alone.

use expect_test::{Expect, expect};
use regionir::dialects::{self, arith, func, scf};
use regionir::prelude::*;
use regionir::transforms::{canonicalize, cse, hoist, sink};

use crate::support::{checked_text, parse, parse_in};

type Transform = fn(&mut Ir, ModuleOp) -> bool;

/// `mem.load`, `mem.store` and `mem.alloc`, with their effects.
struct Memory(Op);

impl Effects for Memory {
    fn effects(&self, ir: &Ir) -> Option<Vec<Effect>> {
        Some(vec![match self.0.name(ir) {
            "mem.load" => Effect::new(EffectKind::Read, EffectTarget::Anything),
            "mem.store" => Effect::new(EffectKind::Write, EffectTarget::Anything),
            _ => Effect::new(EffectKind::Allocate, self.0.result_at(ir, 0)),
        }])
    }
}

fn parse_body(body: &str) -> (Ir, ModuleOp) {
    let memory = Dialect::new("mem").undeclared_ops(|_| Traits::NONE);
    let memory = memory.answer::<dyn Effects>(|_, op| Some(Box::new(Memory(op))));
    let text = format!(
        "func.func private @g() -> i32 func.func @f(%c: i1, %a: i32, %b: i32) {{ {body} return }}"
    );
    parse_in(dialects::standard().with(memory), &text)
}

/// Checks what `transform` makes of the body of a function, and that a second run does nothing.
#[track_caller]
fn check_body(transform: Transform, body: &str, expected: Expect) {
    let (mut ir, module) = parse_body(body);
    assert!(transform(&mut ir, module) && !transform(&mut ir, module));
    let text = checked_text(&ir, module);
    let lines: Vec<_> = text.lines().filter_map(|line| line.strip_prefix("    ")).collect();
    expected.assert_eq(&(lines.join("\n") + "\n"));
}

#[track_caller]
fn check_untouched(transform: Transform, body: &str) {
    let (mut ir, module) = parse_body(body);
    assert!(!transform(&mut ir, module), "{}", module.display(&ir));
}

/// Ops that define `%x`, and do or may do something observable.
const OBSERVABLE: [&str; 6] = [
    r#"%x = "t.unknown"() : () -> i32"#,
    r#"%x = "mem.store"() : () -> i32"#,
    "%x = func.call @g() : () -> i32",
    r#"%x = scf.while : () -> i32 { cf.assert %c, "traps" scf.condition(%c) %a : i32 }
       do { ^bb0(%v: i32): scf.yield }"#,
    r#"%x = scf.if %c -> i32 {
         scf.for %j = %a to %b step %b : i32 { "mem.store"() : () -> () }
         scf.yield %a : i32
       } else { scf.yield %b : i32 }"#,
    "%x = scf.if %c -> i32 { %v = func.call @g() : () -> i32 scf.yield %v : i32 } else { scf.yield %b : i32 }",
];
const USE: &str = r#""t.use"(%x) : (i32) -> ()"#;

fn in_loop(body: &str) -> String {
    format!("scf.for %i = %a to %b step %b : i32 {{ {body} }}")
}

#[test]
fn an_observable_op_is_never_merged_moved_or_erased() {
    for op in OBSERVABLE {
        let copy = op.replace("%x", "%y");
        check_untouched(cse::run, &format!(r#"{op} {copy} "t.use"(%x, %y) : (i32, i32) -> ()"#));
        check_untouched(cse::run, op);
        check_untouched(hoist::invariant_ops, &in_loop(&format!("{op} {USE}")));
        check_untouched(sink::into_branches, &format!("{op} scf.if %c {{ {USE} }}"));

        let (mut ir, module) = parse_body(op);
        let effects = |ir: &Ir| {
            module.walk(ir).filter(|op| op.own_effects(ir) != Some(vec![])).collect::<Vec<_>>()
        };
        let before = effects(&ir);
        canonicalize::run(&mut ir, module);
        assert_eq!(effects(&ir), before, "{op}");
    }
}

#[test]
fn reads_allocations_and_divisions_stay_where_they_run() {
    for op in [r#"%x = "mem.load"() : () -> i32"#, r#"%x = "mem.alloc"() : () -> i32"#] {
        check_untouched(hoist::invariant_ops, &in_loop(&format!("{op} {USE}")));
        check_untouched(sink::into_branches, &format!("{op} scf.if %c {{ {USE} }}"));
    }
    for name in ["divsi", "divui", "remsi", "remui", "ceildivsi", "floordivsi"] {
        let op = format!("%x = arith.{name} %a, %b : i32");
        check_untouched(hoist::invariant_ops, &in_loop(&format!("{op} {USE}")));
        let nested = format!(
            "%x = scf.if %c -> i32 {{ {op} scf.yield %x : i32 }} else {{ scf.yield %a : i32 }}"
        );
        check_untouched(hoist::invariant_ops, &in_loop(&nested));
    }
}

#[test]
fn cse_follows_dominance() {
    let body = r#"
      %p = arith.addi %a, %b : i32
      cf.cond_br %c, ^left, ^right
    ^left:
      %mirrored = arith.addi %b, %a : i32
      %l = arith.subi %mirrored, %a : i32
      "t.box"(%l) ({
        %apart = arith.addi %a, %b : i32
        "t.use"(%apart) : (i32) -> ()
      }) : (i32) -> ()
      cf.br ^right
    ^right:
      %r = arith.subi %p, %a : i32
      scf.if %c {
        %same = arith.subi %p, %a : i32
        %swapped = arith.subi %a, %p : i32
        %flagged = arith.subi %p, %a overflow<nsw> : i32
        "t.use"(%r, %same, %swapped, %flagged) : (i32, i32, i32, i32) -> ()
      }"#;
    check_body(
        cse::run,
        body,
        expect![[r#"
        %0 = arith.addi %arg1, %arg2 : i32
        cf.cond_br %arg0, ^bb1, ^bb2
        %1 = arith.subi %0, %arg1 : i32
        "t.box"(%1) ({
          %3 = arith.addi %arg1, %arg2 : i32
          "t.use"(%3) : (i32) -> ()
        }) : (i32) -> ()
        cf.br ^bb2
        %2 = arith.subi %0, %arg1 : i32
        scf.if %arg0 {
          %3 = arith.subi %arg1, %0 : i32
          %4 = arith.subi %0, %arg1 overflow<nsw> : i32
          "t.use"(%2, %2, %3, %4) : (i32, i32, i32, i32) -> ()
        }
        return
    "#]],
    );
}

#[test]
fn cse_merges_reads_only_with_no_write_between() {
    let body = r#"
      %first = "mem.load"() : () -> i32
      %p = "mem.alloc"() : () -> i32
      %q = "mem.alloc"() : () -> i32
      %same = "mem.load"() : () -> i32
      scf.for %i = %a to %b step %b : i32 {
        %inner = "mem.load"() : () -> i32
        "mem.store"(%inner) : (i32) -> ()
      }
      %later = "mem.load"() : () -> i32
      "t.use"(%first, %same, %later, %p, %q) : (i32, i32, i32, i32, i32) -> ()"#;
    check_body(
        cse::run,
        body,
        expect![[r#"
        %0 = "mem.load"() : () -> i32
        %1 = "mem.alloc"() : () -> i32
        %2 = "mem.alloc"() : () -> i32
        scf.for %arg3 = %arg1 to %arg2 step %arg2  : i32 {
          %4 = "mem.load"() : () -> i32
          "mem.store"(%4) : (i32) -> ()
        }
        %3 = "mem.load"() : () -> i32
        "t.use"(%0, %0, %3, %1, %2) : (i32, i32, i32, i32, i32) -> ()
        return
    "#]],
    );
}

#[test]
fn cse_looks_inside_regions() {
    let branch = |name, other| {
        format!(
            "%{name} = scf.if %c -> i32 {{ scf.yield %a : i32 }} else {{ scf.yield %{other} : i32 }}"
        )
    };
    let ops = [branch("p", "a"), branch("q", "b"), branch("r", "b"), branch("s", "a")].join(" ");
    let body = format!(r#"{ops} "t.use"(%p, %q, %r, %s) : (i32, i32, i32, i32) -> ()"#);
    check_body(
        cse::run,
        &body,
        expect![[r#"
        %0 = scf.if %arg0 -> (i32) {
          scf.yield %arg1 : i32
        } else {
          scf.yield %arg1 : i32
        }
        %1 = scf.if %arg0 -> (i32) {
          scf.yield %arg1 : i32
        } else {
          scf.yield %arg2 : i32
        }
        "t.use"(%0, %1, %1, %0) : (i32, i32, i32, i32) -> ()
        return
    "#]],
    );
}

#[test]
fn each_op_leaves_as_many_loops_as_it_can() {
    let body = r#"
      scf.for %i = %a to %b step %b : i32 {
        scf.for %j = %a to %b step %b : i32 {
          %three = arith.constant 3 : i32
          %both = arith.divsi %a, %three : i32
          %odd = arith.trunci %i : i32 to i1
          %one = scf.if %odd -> i32 {
            %guarded = arith.muli %both, %i : i32
            scf.yield %guarded : i32
          } else {
            scf.yield %a : i32
          }
          %none = arith.addi %one, %j : i32
          "t.use"(%none) : (i32) -> ()
        }
      }"#;
    check_body(
        hoist::invariant_ops,
        body,
        expect![[r#"
            %c3_i32 = arith.constant 3 : i32
            %0 = arith.divsi %arg1, %c3_i32 : i32
            scf.for %arg3 = %arg1 to %arg2 step %arg2  : i32 {
              %1 = arith.trunci %arg3 : i32 to i1
              %2 = scf.if %1 -> (i32) {
                %3 = arith.muli %0, %arg3 : i32
                scf.yield %3 : i32
              } else {
                scf.yield %arg1 : i32
              }
              scf.for %arg4 = %arg1 to %arg2 step %arg2  : i32 {
                %3 = arith.addi %2, %arg4 : i32
                "t.use"(%3) : (i32) -> ()
              }
            }
            return
        "#]],
    );
}

#[test]
fn a_policy_can_hoist_reads_from_one_loop() {
    let (mut ir, module) = parse_body(&in_loop(&format!(r#"%x = "mem.load"() : () -> i32 {USE}"#)));
    let for_op = module.walk_of::<scf::ForOp>(&ir).next().unwrap();
    assert!(hoist::invariant_ops_if(&mut ir, for_op, |ir, op| op.name(ir) == "mem.load"));
    assert_eq!(for_op.prev_op(&ir).unwrap().name(&ir), "mem.load");
}

#[test]
fn ops_sink_to_where_they_run_least() {
    let body = r#"
      %shared = arith.addi %a, %b : i32
      %source = arith.muli %a, %a : i32
      %deep = arith.muli %source, %shared : i32
      %looped = arith.xori %a, %b : i32
      %boxed = arith.ori %a, %b : i32
      scf.if %c {
        scf.if %c { "t.use"(%deep) : (i32) -> () }
        "t.box"() ({ scf.if %c { "t.use"(%boxed) : (i32) -> () } }) : () -> ()
      } else {
        scf.for %i = %a to %b step %b : i32 {
          scf.if %c { "t.use"(%looped, %shared) : (i32, i32) -> () }
        }
      }"#;
    check_body(
        sink::into_branches,
        body,
        expect![[r#"
        %0 = arith.addi %arg1, %arg2 : i32
        scf.if %arg0 {
          %1 = arith.ori %arg1, %arg2 : i32
          scf.if %arg0 {
            %2 = arith.muli %arg1, %arg1 : i32
            %3 = arith.muli %2, %0 : i32
            "t.use"(%3) : (i32) -> ()
          }
          "t.box"() ({
            scf.if %arg0 {
              "t.use"(%1) : (i32) -> ()
            }
          }) : () -> ()
        } else {
          %1 = arith.xori %arg1, %arg2 : i32
          scf.for %arg3 = %arg1 to %arg2 step %arg2  : i32 {
            scf.if %arg0 {
              "t.use"(%1, %0) : (i32, i32) -> ()
            }
          }
        }
        return
    "#]],
    );
}

/// A function of `depth` nested loops, or conditionals, each with an op that uses only the outside.
fn nest(depth: usize, level: &str) -> (Ir, ModuleOp) {
    let (mut ir, module) = parse(&format!(
        r#"func.func @f(%c: i1, %a: i32, %b: i32) {{
             %outer = arith.muli %a, %a : i32
             {level} {{
               %one = arith.constant 1 : i32
               %x = arith.addi %a, %one : i32
               "t.use"(%x, %outer) : (i32, i32) -> ()
             }}
             return
           }}"#
    ));
    let mut inner = module.walk_of::<func::ReturnOp>(&ir).next().unwrap().prev_op(&ir).unwrap();
    let pattern = ir.clone_op(inner);
    let end = InsertionPoint::Before(inner.next_op(&ir).unwrap());
    // From the inside out, so that no move has many ancestors to check.
    for _ in 1..depth {
        let outer = ir.clone_op(pattern);
        let user = outer.walk(&ir).find(|op| op.name(&ir) == "t.use").unwrap();
        ir.remove_operands(user, [1]);
        ir.move_op(inner, InsertionPoint::After(user));
        inner = outer;
    }
    ir.erase_op(pattern);
    ir.move_op(inner, end);
    (ir, module)
}

/// Recursion would overflow the stack here, and a walk at each level would take minutes.
#[test]
fn deep_nests_take_linear_time() {
    const DEPTH: usize = 10_000;
    let depth_of = |ir: &Ir, op: Option<Op>| op.unwrap().ancestors(ir).count() - 2;
    let (mut ir, module) = nest(DEPTH, "scf.for %i = %b to %a step %a : i32");
    assert!(hoist::invariant_ops(&mut ir, module));
    assert_eq!(depth_of(&ir, module.walk_of::<arith::AddIOp>(&ir).last().map(Op::from)), 0);
    module.verify(&ir).unwrap();

    let (mut ir, module) = nest(DEPTH, "scf.if %c");
    assert!(sink::into_branches(&mut ir, module) && cse::run(&mut ir, module));
    assert_eq!(depth_of(&ir, module.walk_of::<arith::MulIOp>(&ir).next().map(Op::from)), DEPTH);
    assert_eq!(module.walk_of::<arith::AddIOp>(&ir).count(), 1);
    module.verify(&ir).unwrap();

    let (mut ir, module) = nest(DEPTH, "scf.for %i = %b to %a step %a : i32");
    assert!(canonicalize::run(&mut ir, module));
    assert_eq!(module.walk_of::<arith::ConstantOp>(&ir).count(), 1);
    module.verify(&ir).unwrap();
}

#[test]
fn a_policy_says_how_many_loops_an_op_leaves() {
    let input = r#"
        func.func @f(%n: index) {
          "t.loop"() ({
            scf.for %i = %n to %n step %n {
              "t.leaves"() {count = 0} : () -> ()
              "t.leaves"() {count = 1} : () -> ()
              "t.leaves"() {count = 2} : () -> ()
              "t.leaves"(%i) {count = 2} : (index) -> ()
              "t.leaves"() {count = 9} : () -> ()
            }
            "t.end"() : () -> ()
          }) : () -> ()
          return
        }"#;
    let hoist = |ir: &mut Ir, module| {
        let reach = |ir: &Ir, op: Op, loops: &[Op]| {
            assert_eq!(loops.last().copied(), op.parent_op(ir));
            op.attr(ir, "count").and_then(|count| i64::from_attr(ir, count)).unwrap_or(0) as usize
        };
        assert!(hoist::invariant_ops_with(ir, module, |_, _| true, reach));
    };
    crate::support::check(
        input,
        hoist,
        expect![[r#"
        module {
          func.func @f(%arg0: index) {
            "t.leaves"() {count = 2 : i64} : () -> ()
            "t.leaves"() {count = 9 : i64} : () -> ()
            "t.loop"() ({
              "t.leaves"() {count = 1 : i64} : () -> ()
              scf.for %arg1 = %arg0 to %arg0 step %arg0 {
                "t.leaves"() {count = 0 : i64} : () -> ()
                "t.leaves"(%arg1) {count = 2 : i64} : (index) -> ()
              }
              "t.end"() : () -> ()
            }) : () -> ()
            return
          }
        }
    "#]],
    );
}
