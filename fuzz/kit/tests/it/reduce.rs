//! The reducer: a program and a predicate in, a small program out.

use expect_test::{Expect, expect};
use proptest::test_runner::{Config, RngSeed, TestCaseError, TestError, TestRunner};
use regionir::dialects;
use regionir::prelude::*;
use regionir_testkit::{Generator, Program, Reducer, reduce};

fn parse(text: &str) -> Program {
    Program::parse(&Context::new(dialects::standard()), text).unwrap()
}

fn named<'a>(program: &'a Program, name: &'a str) -> impl Iterator<Item = Op> + 'a {
    program.module.walk(&program.ir).filter(move |op| op.name(&program.ir) == name)
}

fn has(name: &str) -> impl Fn(&Program) -> bool {
    move |program| named(program, name).next().is_some()
}

/// Whether a `user` has an operand that a `source` defines.
fn feeds<'a>(source: &'a str, user: &'a str) -> impl Fn(&Program) -> bool + 'a {
    move |program| {
        let users = named(program, source).flat_map(|op| op.results(&program.ir));
        users.flat_map(|value| value.users(&program.ir)).any(|op| op.name(&program.ir) == user)
    }
}

/// Reduces `text`. Also checks that each candidate is valid and new, and that the result is a fixed
/// point.
#[track_caller]
fn check(text: &str, is_interesting: impl Fn(&Program) -> bool, expected: Expect) {
    let program = parse(text);
    let mut seen = Vec::new();
    assert!(is_interesting(&program));
    let small = reduce(program, |candidate| {
        candidate.ir.check_integrity().unwrap();
        candidate.module.verify(&candidate.ir).unwrap();
        assert!(!seen.contains(&candidate.to_string()), "offered twice:\n{candidate}");
        seen.push(candidate.to_string());
        is_interesting(candidate)
    });
    expected.assert_eq(&small.to_string());
    assert_eq!(reduce(small.clone(), &is_interesting).to_string(), small.to_string());
}

const NESTED: &str = "
    func.func @main(%x: i32, %n: index, %c: i1) -> (i32, i64) {
      %a, %b = call @loops(%x, %n, %c) : (i32, index, i1) -> (i32, i32)
      %wide = call @widen(%b) : (i32) -> i64
      return %a, %wide : i32, i64
    }
    func.func private @widen(%x: i32) -> i64 {
      %wide = arith.extsi %x : i32 to i64
      return %wide : i64
    }
    func.func private @loops(%x: i32, %n: index, %c: i1) -> (i32, i32) {
      %zero = arith.constant 0 : index
      %one = arith.constant 1 : index
      %k = arith.constant 1000 : i32
      %r:2 = scf.for %i = %zero to %n step %one iter_args(%p = %x, %q = %k) -> (i32, i32) {
        %s = arith.addi %p, %q overflow<nsw> {note = 1} : i32
        %t = scf.if %c -> i32 {
          %d = arith.divsi %s, %k : i32
          scf.yield %d : i32
        } else {
          %m = arith.muli %s, %x : i32
          scf.yield %m : i32
        }
        scf.yield %t, %s : i32, i32
      }
      return %r#0, %r#1 : i32, i32
    }";

#[test]
fn nothing_is_left_if_everything_is_interesting() {
    check(
        NESTED,
        |_| true,
        expect![[r#"
        module {
        }
    "#]],
    );
}

#[test]
fn nothing_changes_if_nothing_else_is_interesting() {
    assert_eq!(reduce(parse(NESTED), |_| false).to_string(), parse(NESTED).to_string());
}

#[test]
fn ops_leave_their_regions_and_functions() {
    check(
        NESTED,
        feeds("arith.addi", "arith.divsi"),
        expect![[r#"
        module {
          func.func @loops(%arg0: i32) {
            %0 = arith.addi %arg0, %arg0 : i32
            %1 = arith.divsi %0, %arg0 : i32
            return
          }
        }
    "#]],
    );
}

#[test]
fn both_branches_can_be_kept() {
    check(
        NESTED,
        |program| has("arith.divsi")(program) && has("arith.muli")(program),
        expect![[r#"
        module {
          func.func @loops(%arg0: i32) {
            %0 = arith.divsi %arg0, %arg0 : i32
            %1 = arith.muli %arg0, %arg0 : i32
            return
          }
        }
    "#]],
    );
}

#[test]
fn calls_are_inlined() {
    let runs_both = |program: &Program| {
        let text = program.to_string();
        let is_called = |name| text.matches(name).count() != 1;
        has("arith.extsi")(program)
            && has("scf.for")(program)
            && is_called("@widen")
            && is_called("@loops")
    };
    check(
        NESTED,
        runs_both,
        expect![[r#"
            module {
              func.func @main(%arg0: index, %arg1: i32) {
                scf.for %arg2 = %arg0 to %arg0 step %arg0 {
                }
                %0 = arith.extsi %arg1 : i32 to i64
                return
              }
            }
        "#]],
    );
}

#[test]
fn a_loop_keeps_the_slot_that_matters() {
    check(
        NESTED,
        |program| feeds("arith.addi", "scf.yield")(program) && has("scf.for")(program),
        expect![[r#"
        module {
          func.func @loops(%arg0: index, %arg1: i32) {
            %0 = arith.addi %arg1, %arg1 : i32
            %1 = scf.for %arg2 = %arg0 to %arg0 step %arg0 iter_args(%arg3 = %arg1) -> (i32) {
              scf.yield %0 : i32
            }
            return
          }
        }
    "#]],
    );
}

#[test]
fn an_earlier_value_of_another_type_is_returned() {
    let text = "
        func.func @f(%x: i8) -> f32 {
          %a = arith.muli %x, %x : i8
          %b = arith.sitofp %a : i8 to f32
          return %b : f32
        }";
    let returns_a_product_or_its_cast = |program: &Program| {
        feeds("arith.muli", "func.return")(program)
            || feeds("arith.muli", "arith.sitofp")(program)
                && feeds("arith.sitofp", "func.return")(program)
    };
    check(
        text,
        returns_a_product_or_its_cast,
        expect![[r#"
        module {
          func.func @f(%arg0: i8) -> i8 {
            %0 = arith.muli %arg0, %arg0 : i8
            return %0 : i8
          }
        }
    "#]],
    );
}

#[test]
fn new_arguments_are_passed_down_through_calls() {
    let text = r#"
        func.func @outer() {
          call @inner() : () -> ()
          return
        }
        func.func private @inner() {
          %a = "t.make"() : () -> !t.thing
          %b:2 = "t.pass"(%a) : (!t.thing) -> (!t.other, i8)
          "t.take"(%b#0, %b#1) : (!t.other, i8) -> ()
          return
        }"#;
    let is_interesting = |program: &Program| {
        let takes_two = named(program, "t.take").any(|op| op.operands(&program.ir).len() == 2);
        takes_two
            && program.to_string().contains("call @inner")
            && program.to_string().contains("!t.other")
    };
    check(
        text,
        is_interesting,
        expect![[r#"
        module {
          func.func @outer(%arg0: !t.other, %arg1: i8) {
            call @inner(%arg0, %arg1) : (!t.other, i8) -> ()
            return
          }
          func.func @inner(%arg0: !t.other, %arg1: i8) {
            "t.take"(%arg0, %arg1) : (!t.other, i8) -> ()
            return
          }
        }
    "#]],
    );
}

#[test]
fn unknown_ops_lose_regions_results_and_attributes() {
    let text = r#"
        %a:2 = "t.source"() {list = [1, 2, 77, 4], tag} : () -> (i8, i16)
        "t.scope"(%a#0) ({
        ^entry(%x: i8):
          "t.sink"(%x, %a#1) {a = 1, b = 2} : (i8, i16) -> ()
          "t.end"() : () -> ()
        }) : (i8) -> ()"#;
    check(
        text,
        |program| feeds("t.source", "t.sink")(program) && program.to_string().contains("77"),
        expect![[r#"
        module {
          %0 = "t.source"() {list = [77]} : () -> i16
          "t.sink"(%0) : (i16) -> ()
        }
    "#]],
    );
}

const BRANCHES: &str = "
    func.func @f(%x: i32, %c: i1) -> i32 {
      cf.switch %x : i32, [default: ^exit(%x : i32), 1: ^left, 2: ^head(%x : i32)]
    ^left:
      %l = arith.subi %x, %x : i32
      cf.br ^head(%l : i32)
    ^head(%i: i32):
      %next = arith.addi %i, %x : i32
      cf.cond_br %c, ^latch(%next : i32), ^exit(%i : i32)
    ^latch(%j: i32):
      cf.br ^head(%j : i32)
    ^orphan:
      %o = arith.xori %o, %x : i32
      cf.br ^exit(%o : i32)
    ^exit(%r: i32):
      %m = arith.muli %r, %r : i32
      return %m : i32
    }";

#[test]
fn a_path_through_branches_becomes_one_block() {
    let all = |program: &Program| {
        ["arith.subi", "arith.addi", "arith.muli"].iter().all(|name| has(name)(program))
    };
    check(
        BRANCHES,
        all,
        expect![[r#"
            module {
              func.func @f(%arg0: i32) {
                %0 = arith.subi %arg0, %arg0 : i32
                %1 = arith.addi %arg0, %arg0 : i32
                %2 = arith.muli %arg0, %arg0 : i32
                return
              }
            }
        "#]],
    );
}

#[test]
fn a_cycle_of_blocks_becomes_one_block() {
    let has_conditional_back_edge = |program: &Program| {
        let leads_back = |op: Op| {
            let start = op.successor_at(&program.ir, 0);
            let path =
                std::iter::successors(Some(start), |block| block.successors(&program.ir).next());
            path.take(4).any(|block| op.parent_block(&program.ir) == Some(block))
        };
        named(program, "cf.cond_br").any(leads_back) && has("func.return")(program)
    };
    check(
        BRANCHES,
        has_conditional_back_edge,
        expect![[r#"
            module {
              func.func @f(%arg0: i1) {
                cf.br ^bb1
              ^bb1:  // 2 preds: ^bb0, ^bb1
                cf.cond_br %arg0, ^bb1, ^bb2
              ^bb2:  // pred: ^bb1
                return
              }
            }
        "#]],
    );
}

#[test]
fn unreachable_code_can_be_kept() {
    check(
        BRANCHES,
        feeds("arith.xori", "arith.xori"),
        expect![[r#"
        module {
          func.func @f(%arg0: i32) {
            return
          ^bb1:  // no predecessors
            %0 = arith.xori %0, %arg0 : i32
            return
          }
        }
    "#]],
    );
}

#[test]
fn constants_are_folded_and_shrink() {
    let text = "
        func.func @f() -> (i64, f32, tensor<2xi8>) {
          %a = arith.constant -1000000 : i64
          %b = arith.muli %a, %a : i64
          %f = arith.constant 2.5 : f32
          %t = arith.constant dense<[3, 4]> : tensor<2xi8>
          return %b, %f, %t : i64, f32, tensor<2xi8>
        }";
    let is_interesting = |program: &Program| {
        let numbers =
            named(program, "arith.constant").filter_map(|op| op.constant_value(&program.ir));
        let is_big = |attr: Attr| attr.as_int(&program.ir).is_some_and(|int| int > Int::from(100));
        let numbers: Vec<Attr> = numbers.collect();
        numbers.len() >= 3
            && numbers
                .iter()
                .any(|attr| attr.as_float(&program.ir).is_some_and(|float| float.to_f64() > 0.0))
            && (numbers.into_iter().any(is_big) || program.to_string() == parse(text).to_string())
    };
    check(
        text,
        is_interesting,
        expect![[r#"
        module {
          func.func @f() {
            %c116_i64 = arith.constant 116 : i64
            %cst = arith.constant 1.000000e+00 : f32
            %cst_0 = arith.constant dense<0> : tensor<2xi8>
            return
          }
        }
    "#]],
    );
}

#[test]
fn a_big_module_takes_few_candidates() {
    let function = |index: usize| {
        let ops = (0..40).map(|position| {
            let name = if (index, position) == (31, 17) { "divsi" } else { "addi" };
            format!("%{} = arith.{name} %{position}, %{position} : i8\n", position + 1)
        });
        format!(
            "func.func @f{index}(%0: i8) -> i8 {{ {} return %40 : i8 }}",
            ops.collect::<String>()
        )
    };
    let mut count = 0;
    let small = reduce(parse(&(0..100).map(function).collect::<String>()), |candidate| {
        count += 1;
        has("arith.divsi")(candidate)
    });
    assert_eq!(small.op_count(), 3);
    assert!(count < 80, "{count} candidates");
}

#[test]
fn a_program_that_does_not_verify_has_no_candidates() {
    let mut program = parse(NESTED);
    let exit = named(&program, "func.return").next().unwrap();
    program.ir.erase_op(exit);
    assert!(Reducer::new(program).next_candidate().is_none());
}

#[test]
#[should_panic(expected = "there is no candidate to accept")]
fn accepting_twice_is_misuse() {
    let mut reducer = Reducer::new(parse(NESTED));
    reducer.next_candidate();
    reducer.accept();
    reducer.accept();
}

#[test]
fn proptest_shrinks_each_program_of_a_pair() {
    let programs = Generator::new(&Context::new(dialects::standard()));
    let mut config = Config { failure_persistence: None, ..Config::default() };
    config.rng_seed = RngSeed::Fixed(1);
    config.max_shrink_iters = 10_000;
    let outcome = TestRunner::new(config).run(&(programs.clone(), programs), |(first, second)| {
        let fails = has("scf.while")(&first) && has("arith.muli")(&second);
        if fails { Err(TestCaseError::fail("found")) } else { Ok(()) }
    });
    let Err(TestError::Fail(_, (first, second))) = outcome else { panic!("{outcome:?}") };
    assert!(has("scf.while")(&first) && has("arith.muli")(&second));
    assert_eq!((first.op_count(), second.op_count()), (5, 3), "{first}{second}");
}

/// An arbitrary predicate leads the steps through states that no sensible one does.
#[test]
fn every_step_copes_with_generated_programs() {
    let programs = Generator::new(&Context::new(dialects::standard())).ops(10..=25);
    for seed in 0..6 {
        let program = programs.generate_seeded(seed);
        let mut count = seed;
        let floor = program.op_count() / 2;
        let mut is_interesting = |candidate: &Program| {
            candidate.ir.check_integrity().unwrap();
            count += 1;
            candidate.op_count() >= floor && count % 7 == 0
        };
        assert!(reduce(program.clone(), &mut is_interesting).op_count() < program.op_count());
    }
}
