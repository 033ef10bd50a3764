//! Slots, dead results and dead values.

use std::fmt::Write;

use expect_test::expect;
use regionir::dialects::{func, scf};
use regionir::prelude::*;
use regionir::transforms::slots::{self, Slots};
use regionir::transforms::{pass, prune};

use crate::support::{check, checked_text, parse, parse_in};

/// Checks that nothing in `input` counts as dead.
#[track_caller]
fn check_untouched(input: &str) {
    let (mut ir, module) = parse(input);
    let before = checked_text(&ir, module);
    let has_changed = prune::dead_values(&mut ir, module);
    assert_eq!(checked_text(&ir, module), before);
    assert!(!has_changed);
}

const NEST: &str = "
func.func @f(%n: index, %a: i64, %c: i1) -> i64 {
  %r:3 = scf.for %i = %n to %n step %n iter_args(%x = %a, %y = %a, %z = %a) -> (i64, i64, i64) {
    %p:2 = scf.if %c -> (i64, i64) {
      %m = arith.muli %z, %z : i64
      scf.yield %x, %m : i64, i64
    } else {
      scf.yield %a, %z : i64, i64
    }
    scf.yield %p#0, %p#1, %y : i64, i64, i64
  }
  return %r#0 : i64
}";

fn first<O: DeclaredOp>(ir: &Ir, module: ModuleOp) -> O {
    module.walk_of::<O>(ir).next().unwrap()
}

#[test]
fn a_dead_cycle_is_found_through_a_nested_op() {
    check(
        NEST,
        |ir, module| assert!(prune::dead_results(ir, first::<scf::ForOp>(ir, module))),
        expect![[r#"
        module {
          func.func @f(%arg0: index, %arg1: i64, %arg2: i1) -> i64 {
            %0 = scf.for %arg3 = %arg0 to %arg0 step %arg0 iter_args(%arg4 = %arg1) -> (i64) {
              %1 = scf.if %arg2 -> (i64) {
                scf.yield %arg4 : i64
              } else {
                scf.yield %arg1 : i64
              }
              scf.yield %1 : i64
            }
            return %0 : i64
          }
        }
    "#]],
    );
}

#[test]
fn dead_block_arguments_go_from_every_branch() {
    let input = "
func.func @f(%a: i32, %c: i1) -> i32 {
  cf.br ^loop(%a, %a : i32, i32)
^loop(%dead: i32, %live: i32):
  %d = arith.muli %dead, %live : i32
  cf.switch %a : i32, [default: ^loop(%d, %live : i32, i32), 1: ^end(%d, %live : i32, i32),
                       2: ^loop(%a, %a : i32, i32)]
^stranded(%s: i32):
  cf.cond_br %c, ^end(%s, %a : i32, i32), ^loop(%s, %a : i32, i32)
^end(%unused: i32, %r: i32):
  return %r : i32
}";
    check(
        input,
        prune::dead_results,
        expect![[r#"
        module {
          func.func @f(%arg0: i32, %arg1: i1) -> i32 {
            cf.br ^bb1(%arg0 : i32)
          ^bb1(%0: i32):  // 4 preds: ^bb0, ^bb1, ^bb1, ^bb2
            cf.switch %arg0 : i32, [
              default: ^bb1(%0 : i32),
              1: ^bb3(%0 : i32),
              2: ^bb1(%arg0 : i32)
            ]
          ^bb2:  // no predecessors
            cf.cond_br %arg1, ^bb3(%arg0 : i32), ^bb1(%arg0 : i32)
          ^bb3(%1: i32):  // 2 preds: ^bb1, ^bb2
            return %1 : i32
          }
        }
    "#]],
    );
}

#[test]
fn a_private_function_loses_what_only_its_recursion_needs() {
    let input = r#"
func.func private @g(%dead: i64 {t.dead}, %x: i64 {t.live}) -> (i64 {t.dead}, i64 {t.live}) {
  "t.effect"(%x) : (i64) -> ()
  %d = arith.addi %dead, %x : i64
  %r:2 = call @g(%d, %x) {arg_attrs = [{t.dead}, {t.live}]} : (i64, i64) -> (i64, i64)
  return %r#0, %r#1 : i64, i64
}
func.func private @square(%x: i64) -> i64 {
  %y = arith.muli %x, %x : i64
  return %y : i64
}
func.func @f(%a: i64) -> i64 {
  %s = call @square(%a) : (i64) -> i64
  %r:2 = call @g(%s, %a) : (i64, i64) -> (i64, i64)
  return %r#1 : i64
}"#;
    check(
        input,
        prune::dead_values,
        expect![[r#"
        module {
          func.func private @g(%arg0: i64 {t.live}) -> (i64 {t.live}) {
            "t.effect"(%arg0) : (i64) -> ()
            %0 = call @g(%arg0) {arg_attrs = [{t.live}]} : (i64) -> i64
            return %0 : i64
          }
          func.func private @square() {
            return
          }
          func.func @f(%arg0: i64) -> i64 {
            %0 = call @g(%arg0) : (i64) -> i64
            return %0 : i64
          }
        }
    "#]],
    );
    let (mut ir, module) = parse(input);
    assert!(!prune::dead_results(&mut ir, module));
}

#[test]
fn a_function_that_others_may_see_keeps_its_signature() {
    let callee = "@g(%unused: i64) -> i64 {\n %k = arith.constant 1 : i64\n return %k : i64\n}";
    check_untouched(&format!("func.func {callee}"));
    check_untouched(&format!("module @m {{ func.func nested {callee} }}"));
    for user in [r#""t.op"() {to = [@g]} : () -> ()"#, r#""t.op"() {to = #t.ref<@g>} : () -> ()"#] {
        check_untouched(&format!("func.func private {callee}\n{user}"));
    }
    check_untouched(&format!(
        "func.func private {callee}
         func.func @f(%a: i64) -> i64 {{
           %r = call @g(%a) {{t.also = @g}} : (i64) -> i64
           return %r : i64
         }}"
    ));
}

#[test]
fn effects_in_nested_regions_and_callees_are_never_erased() {
    check_untouched(
        r#"
func.func private @declared(i1) -> i1
func.func private @inner(%c: i1) {
  scf.if %c { cf.assert %c, "holds" }
  return
}
func.func private @outer(%c: i1) {
  call @outer(%c) : (i1) -> ()
  call @inner(%c) : (i1) -> ()
  return
}
func.func @f(%n: index, %c: i1) {
  scf.for %i = %n to %n step %n {
    scf.if %c { func.call @outer(%c) : (i1) -> () }
  }
  scf.execute_region {
    %unused = "t.unknown"() : () -> i1
    scf.yield
  }
  %unused = call @declared(%c) : (i1) -> i1
  return
}"#,
    );
}

#[test]
fn what_undeclared_terminators_touch_is_kept() {
    check_untouched(
        r#"
func.func private @g(%a: i32) -> i32 {
  %x = arith.addi %a, %a : i32
  "t.jump"(%x)[^next] : (i32) -> ()
^next(%unused: i32):
  %r = scf.execute_region -> i32 {
    "t.leave"(%a) : (i32) -> ()
  }
  "t.return"(%a) : (i32) -> ()
}"#,
    );
}

#[test]
fn a_slot_that_is_still_needed_is_refused_before_any_change() {
    let (mut ir, module) = parse(NEST);
    let op = first::<scf::ForOp>(&ir, module);
    let before = checked_text(&ir, module);
    let slots = Slots::of(&ir, op);
    assert_eq!(slots.iter().map(|slot| slots.positions(slot).count()).collect::<Vec<_>>(), [4; 3]);
    let slot = slots.get(op.result_at(&ir, 2)).unwrap();
    let error = slots.remove(&mut ir, [slot], &[]).unwrap_err();
    assert!(error.message().contains("still needs"), "{error}");

    let slots = Slots::within(&ir, module);
    let input = first::<func::FuncOp>(&ir, module).body(&ir).arguments(&ir).next().unwrap();
    let slot = slots.get(input).unwrap();
    let error = slots.remove(&mut ir, [slot], &[]).unwrap_err();
    assert!(error.message().contains("cannot be removed"), "{error}");
    assert_eq!(checked_text(&ir, module), before);
}

#[test]
fn added_slots_go_through_loops_and_branches_and_prune_away() {
    let input = "
func.func @f(%n: index, %c: i1, %extra: f32) {
  scf.for %i = %n to %n step %n {
    scf.while : () -> () { scf.condition(%c) } do {
      scf.if %c { cf.assert %c, \"holds\" } else { scf.yield }
      scf.yield
    }
  }
  return
}";
    let add = |ir: &mut Ir, module: ModuleOp| {
        let mut value = first::<func::FuncOp>(ir, module).body(ir).arguments(ir).get(2).unwrap();
        for op in module.walk(ir).skip(2).collect::<Vec<_>>() {
            if let Some(region) = { op.regions(ir).next_back() } {
                let added = slots::add_slots(ir, op, &[value]).unwrap();
                value = added.get(Place::Region(region)).map_or(value, |values| values[0]);
            }
        }
    };
    check(
        input,
        add,
        expect![[r#"
        module {
          func.func @f(%arg0: index, %arg1: i1, %arg2: f32) {
            %0 = scf.for %arg3 = %arg0 to %arg0 step %arg0 iter_args(%arg4 = %arg2) -> (f32) {
              %1 = scf.while (%arg5 = %arg4) : (f32) -> f32 {
                scf.condition(%arg1) %arg5 : f32
              } do {
              ^bb0(%arg5: f32):
                %2 = scf.if %arg1 -> (f32) {
                  cf.assert %arg1, "holds"
                  scf.yield %arg5 : f32
                } else {
                  scf.yield %arg5 : f32
                }
                scf.yield %arg5 : f32
              }
              scf.yield %arg4 : f32
            }
            return
          }
        }
    "#]],
    );

    let (mut ir, module) = parse(input);
    let before = checked_text(&ir, module);
    add(&mut ir, module);
    prune::dead_results(&mut ir, module);
    assert_eq!(checked_text(&ir, module), before);
}

#[test]
fn a_slot_that_needs_a_missing_cast_is_not_added() {
    let (mut ir, module) = parse(NEST);
    let op = first::<scf::ForOp>(&ir, module);
    let before = checked_text(&ir, module);
    let value = op.operand_at(&ir, 0);
    let float = ir.f32_type();
    let error = slots::add_slots_with(&mut ir, op, &[value], |_, _| float).unwrap_err();
    assert!(error.message().contains("needs a cast"), "{error}");
    assert_eq!(checked_text(&ir, module), before);
}

#[test]
fn liveness_runs_down_a_long_chain_of_slots() {
    let size = 20_000;
    let list = |item: &dyn Fn(usize) -> String| (0..size).map(item).collect::<Vec<_>>().join(", ");
    let inits = list(&|k| format!("%x{k} = %n"));
    let types = list(&|_| "index".into());
    let mut text = "func.func @f(%n: index) -> index {\n".to_owned();
    writeln!(text, "%r:{size} = scf.for %i = %n to %n step %n iter_args({inits}) -> ({types}) {{")
        .unwrap();
    let yielded = list(&|k| format!("%x{}", k.saturating_sub(1)));
    writeln!(text, "scf.yield {yielded} : {types} }}\nreturn %r#{} : index }}", size / 2).unwrap();

    let (mut ir, module) = parse(&text);
    assert!(prune::dead_values(&mut ir, module));
    assert_eq!(first::<scf::ForOp>(&ir, module).results(&ir).len(), size / 2 + 1);
    module.verify(&ir).unwrap();
}

#[test]
fn a_deep_nest_is_pruned_without_recursion() {
    let (mut ir, module) = parse("func.func @f() { return }");
    let loc = ir.unknown_loc();
    let int = ir.int_type(32);
    let mut b = OpBuilder::new(&mut ir);
    let mut inner = b.create_op(OperationState::new(b.op_name("t.make"), loc).add_results([int]));
    for _ in 0..50_000 {
        let block = b.create_block(loc, &[]);
        let name = b.op_name_of::<scf::ExecuteRegionOp>();
        let end = b.create::<scf::YieldOp>(loc, [inner.result_at(&b, 0)]);
        b.move_op(inner, InsertionPoint::End(block));
        b.move_op(end, InsertionPoint::End(block));
        inner = b.create_op(OperationState::new(name, loc).add_results([int]).add_empty_regions(1));
        let region = inner.region_at(&b, 0);
        b.move_block(block, BlockPosition::End(region));
    }
    let end = first::<func::ReturnOp>(&ir, module);
    ir.move_op(inner, InsertionPoint::Before(*end));

    assert!(prune::dead_values(&mut ir, module));
    assert_eq!(module.walk(&ir).filter(|op| !op.results(&ir).is_empty()).count(), 1);
}

#[test]
fn results_that_are_typed_by_operands_go_with_those() {
    /// No edge joins its operands to its results.
    #[op("test.scope", recursive_effects, implements(RegionFlow))]
    struct ScopeOp {
        inits: Vec<Operand>,
        #[ty(= inits)]
        results: Vec<OpResult>,
        body: Region,
    }

    impl RegionFlow for ScopeOp {
        fn edges(&self, ir: &Ir) -> Vec<Edge> {
            vec![Edge::enter(self.body(ir)), Edge::exit(self.body(ir))]
        }
    }

    #[op("test.yield", pure, terminator)]
    struct YieldOp {
        values: Vec<Operand>,
    }

    let (mut ir, module) = parse_in(
        regionir::dialects::standard().with(Dialect::new("test").op::<ScopeOp>().op::<YieldOp>()),
        r#"func.func @f(%x: i8, %y: i16) -> i8 {
          %r:2 = "test.scope"(%x, %y) ({
          ^bb0(%a: i8, %b: i16):
            "test.yield"(%x, %y) : (i8, i16) -> ()
          }) : (i8, i16) -> (i8, i16)
          return %r#0 : i8
        }"#,
    );
    assert!(prune::dead_results(&mut ir, module));
    assert!(checked_text(&ir, module).contains("}) : (i8) -> i8"));
}

#[test]
fn a_function_that_its_module_names_keeps_its_signature() {
    let (mut ir, module) = crate::support::parse(
        "module attributes {t.entry = @g, t.inner = @lib::@h} {
           func.func private @g(%x: i32) -> i32 { return %x : i32 }
           module @lib { func.func private @h(%x: i32) -> i32 { return %x : i32 } }
         }",
    );
    assert!(!prune::dead_values(&mut ir, module));
    assert!(!regionir::transforms::symbol_dce::run(&mut ir, module));

    let entry = module.body(&ir).first_op(&ir).unwrap();
    regionir::transforms::rename::symbol(&mut ir, module, entry, "start").unwrap();
    assert_eq!(module.attr(&ir, "t.entry"), Some(ir.symbol_ref_attr("start")));
}

#[test]
fn a_policy_keeps_ops_and_the_slots_that_they_need() {
    let count_results = |is_needed: fn(&Ir, Op) -> bool| {
        let (mut ir, module) = parse(NEST);
        let counted = first::<scf::ForOp>(&ir, module);
        prune::dead_results_with(&mut ir, counted, is_needed);
        checked_text(&ir, module);
        counted.results(&ir).len()
    };
    assert!(count_results(|_, _| false) < count_results(|_, _| true));
}

/// Many functions share one list of references, directly and within other attributes.
#[test]
fn a_shared_list_of_references_exposes_its_functions_while_it_is_live() {
    let input = |visibility: &str| {
        format!(
            r#"#list = [@listed, @recursive]
            func.func private @listed(%x: i8) {{ return }}
            func.func private @recursive(%x: i8) {{ "t.use"() {{all = #list}} : () -> ()  return }}
            func.func private @called(%x: i8) {{ return }}
            func.func {visibility} @user(%x: i8) {{
              call @called(%x) {{all = [{{inner = #list}}, 1]}} : (i8) -> ()
              call @listed(%x) {{all = #list}} : (i8) -> ()
              return
            }}"#
        )
    };
    let run = |passes: &str, visibility: &str| {
        let (mut ir, module) = parse(&input(visibility));
        let pipeline = Pipeline::parse(&format!("builtin.module({passes})"), &pass::builtin());
        pipeline.unwrap().run(&mut ir, module).unwrap();
        checked_text(&ir, module)
    };
    let pruned = run("remove-dead-values", "public");
    assert!(pruned.contains("@listed(%arg0: i8)") && pruned.contains("@recursive(%arg0: i8)"));
    assert!(pruned.contains("private @called()"));
    assert_eq!(run("symbol-dce", "public").matches("func.func").count(), 4);
    assert_eq!(run("symbol-dce", "private").matches("func.func").count(), 0);
}

#[test]
fn an_unused_op_that_asks_to_be_kept_stays() {
    let probes = Dialect::new("probe").undeclared_ops(|name| match name {
        "probe.kept" => Traits::PURE.union(Traits::KEPT_IF_UNUSED),
        _ => Traits::PURE,
    });
    let (mut ir, module) = crate::support::parse_in(
        regionir::dialects::standard().with(probes),
        r#"func.func @f() { %0 = "probe.kept"() : () -> i1  %1 = "probe.plain"() : () -> i1  return }"#,
    );
    prune::dead_results(&mut ir, module);
    regionir::transforms::canonicalize::run(&mut ir, module);
    let names: Vec<_> = module.walk(&ir).skip(2).map(|op| op.name(&ir)).collect();
    assert_eq!(names, ["probe.kept", "func.return"]);
}
