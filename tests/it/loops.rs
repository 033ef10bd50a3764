//! Natural loops, and hoisting from them.

use std::fmt::Write;

use expect_test::expect;
use proptest::prelude::{ProptestConfig, proptest};
use proptest::test_runner::RngSeed;
use regionir::dialects::{self, arith, func};
use regionir::prelude::*;
use regionir::transforms::analysis::NaturalLoops;
use regionir::transforms::hoist;

use crate::support::{check, checked_text, parse, parse_in};

/// A function whose block `k + 1` branches to the blocks that `successors[k]` picks.
fn graph(successors: &[Vec<usize>]) -> String {
    let mut text = "func.func @f() {\n\"t.br\"()[^b0] : () -> ()\n".to_owned();
    for (index, targets) in successors.iter().enumerate() {
        let names: Vec<_> = targets.iter().map(|k| format!("^b{}", k % successors.len())).collect();
        let list = if names.is_empty() { String::new() } else { format!("[{}]", names.join(",")) };
        writeln!(text, "^b{index}: \"t.br\"(){list} : () -> ()").unwrap();
    }
    text + "}"
}

/// The blocks that can be reached from `start` without entering `avoided`.
fn reached(ir: &Ir, start: Block, avoided: Option<Block>) -> HandleSet<Block> {
    let mut found: HandleSet<Block> = [start].into_iter().filter(|&b| Some(b) != avoided).collect();
    let mut searched = 0;
    while let Some(block) = found.get(searched) {
        searched += 1;
        found.extend(block.successors(ir).filter(|&next| Some(next) != avoided));
    }
    found
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(0), ..ProptestConfig::default() })]

    #[test]
    fn loops_agree_with_their_definition(
        successors in proptest::collection::vec(proptest::collection::vec(0..99usize, 0..4), 1..12),
    ) {
        let (ir, module) = parse(&graph(&successors));
        let body = module.walk_of::<func::FuncOp>(&ir).next().unwrap().body(&ir);
        let entry = body.entry(&ir).unwrap();
        let reachable = reached(&ir, entry, None);
        let loops = NaturalLoops::new(&ir, body);
        assert_eq!(loops.blocks().len(), reachable.len());
        for header in reachable.iter() {
            let undominated = reached(&ir, entry, Some(header));
            let is_latch = |&block: &Block| {
                !undominated.contains(block) && block.successors(&ir).any(|next| next == header)
            };
            let latches: Vec<_> = reachable.iter().filter(is_latch).collect();
            let Some(found) = loops.iter().find(|found| found.header() == header) else {
                assert_eq!(latches, []);
                continue;
            };
            assert_eq!(found.latches().len(), latches.len());
            assert!(latches.iter().all(|latch| found.latches().contains(latch)));
            assert_eq!(found.blocks()[0], header);
            for block in reachable.iter() {
                let onward = reached(&ir, block, Some(header));
                let is_inside = block == header || latches.iter().any(|&end| onward.contains(end));
                assert_eq!(found.contains(block), is_inside);
                assert_eq!(found.blocks().contains(&block), is_inside);
            }
            let around = loops.iter().filter(|outer| outer.contains(header)).count();
            assert_eq!(found.depth(), around);
            assert_eq!(found.parent().map_or(0, |parent| parent.depth()), around - 1);
            assert_eq!(loops.innermost(header).unwrap().header(), header);
        }
    }
}

#[test]
fn an_op_leaves_a_whole_nest_and_gets_a_preheader_only_if_it_needs_one() {
    check(
        r#"func.func @f(%c: i1, %x: i32) {
             cf.cond_br %c, ^outer(%x : i32), ^idle
           ^outer(%i: i32):
             cf.br ^inner
           ^inner:
             %everywhere = arith.muli %x, %x : i32
             %in_inner = arith.addi %everywhere, %i : i32
             %trapping = arith.divsi %x, %x : i32
             scf.for %j = %x to %x step %x : i32 {
               %from_region = arith.xori %everywhere, %x : i32
               "t.use"(%from_region, %in_inner, %trapping) : (i32, i32, i32) -> ()
             }
             cf.cond_br %c, ^inner, ^latch
           ^latch:
             cf.cond_br %c, ^outer(%in_inner : i32), ^idle
           ^idle:
             cf.cond_br %c, ^idle, ^end
           ^end:
             return
           }"#,
        hoist::invariant_ops,
        expect![[r#"
            module {
              func.func @f(%arg0: i1, %arg1: i32) {
                cf.cond_br %arg0, ^bb1(%arg1 : i32), ^bb5
              ^bb1(%0: i32):  // pred: ^bb0
                %1 = arith.muli %arg1, %arg1 : i32
                %2 = arith.xori %1, %arg1 : i32
                cf.br ^bb2(%0 : i32)
              ^bb2(%3: i32):  // 2 preds: ^bb1, ^bb4
                %4 = arith.addi %1, %3 : i32
                cf.br ^bb3
              ^bb3:  // 2 preds: ^bb2, ^bb3
                %5 = arith.divsi %arg1, %arg1 : i32
                scf.for %arg2 = %arg1 to %arg1 step %arg1  : i32 {
                  "t.use"(%2, %4, %5) : (i32, i32, i32) -> ()
                }
                cf.cond_br %arg0, ^bb3, ^bb4
              ^bb4:  // pred: ^bb3
                cf.cond_br %arg0, ^bb2(%4 : i32), ^bb5
              ^bb5:  // 3 preds: ^bb0, ^bb4, ^bb5
                cf.cond_br %arg0, ^bb5, ^bb6
              ^bb6:  // pred: ^bb5
                return
              }
            }
        "#]],
    );
}

#[test]
fn a_value_of_an_earlier_loop_is_invariant_in_a_later_one() {
    check(
        "func.func @f(%c: i1, %x: i32) {
           cf.br ^first(%x : i32)
         ^first(%i: i32):
           cf.cond_br %c, ^first(%x : i32), ^second
         ^second:
           %square = arith.muli %i, %i : i32
           cf.cond_br %c, ^second, ^end
         ^end:
           return
         }",
        hoist::invariant_ops,
        expect![[r#"
            module {
              func.func @f(%arg0: i1, %arg1: i32) {
                cf.br ^bb1(%arg1 : i32)
              ^bb1(%0: i32):  // 2 preds: ^bb0, ^bb1
                cf.cond_br %arg0, ^bb1(%arg1 : i32), ^bb2
              ^bb2:  // pred: ^bb1
                %1 = arith.muli %0, %0 : i32
                cf.br ^bb3
              ^bb3:  // 2 preds: ^bb2, ^bb3
                cf.cond_br %arg0, ^bb3, ^bb4
              ^bb4:  // pred: ^bb3
                return
              }
            }
        "#]],
    );
}

#[test]
fn an_irreducible_cycle_is_not_a_loop() {
    let (mut ir, module) = parse(
        "func.func @f(%c: i1, %x: i32) {
           cf.cond_br %c, ^a, ^b
         ^a:
           %square = arith.muli %x, %x : i32
           cf.br ^b
         ^b:
           cf.br ^a
         }",
    );
    assert!(!hoist::invariant_ops(&mut ir, module));
}

/// Goes to either block, and does not say how to split an edge.
#[op("toy.flip", no_effects, terminator)]
pub(crate) struct FlipOp {
    heads: Successor,
    tails: Successor,
}

#[test]
fn without_a_preheader_only_pure_ops_go_to_a_dominator_that_is_in_no_other_loop() {
    let (mut ir, module) = parse_in(
        dialects::standard().with(Dialect::new("toy").op::<FlipOp>()),
        r#"func.func @f(%c: i1, %x: i32, %m: memref<i32>) {
             "toy.flip"()[^first, ^end] : () -> ()
           ^first:
             %moves = arith.muli %x, %x : i32
             %might_trap = memref.load %m[] : memref<i32>
             scf.if %c { %might_be_poison = arith.divsi %x, %x : i32 }
             "toy.flip"()[^first, ^second] : () -> ()
           ^second:
             %stays = arith.addi %x, %x : i32
             "toy.flip"()[^second, ^end] : () -> ()
           ^end:
             return
           }"#,
    );
    hoist::invariant_ops(&mut ir, module);
    expect![[r#"
        module {
          func.func @f(%arg0: i1, %arg1: i32, %arg2: memref<i32>) {
            %0 = arith.muli %arg1, %arg1 : i32
            "toy.flip"()[^bb1, ^bb3] : () -> ()
          ^bb1:  // 2 preds: ^bb0, ^bb1
            %1 = memref.load %arg2[] : memref<i32>
            scf.if %arg0 {
              %3 = arith.divsi %arg1, %arg1 : i32
            }
            "toy.flip"()[^bb1, ^bb2] : () -> ()
          ^bb2:  // 2 preds: ^bb1, ^bb2
            %2 = arith.addi %arg1, %arg1 : i32
            "toy.flip"()[^bb2, ^bb3] : () -> ()
          ^bb3:  // 2 preds: ^bb0, ^bb2
            return
          }
        }
    "#]]
    .assert_eq(&checked_text(&ir, module));
}

#[test]
fn an_op_that_might_branch_on_poison_leaves_only_a_loop_that_starts_with_it() {
    let choice = "-> i32 { scf.yield %x : i32 } else { scf.yield %x : i32 }";
    check(
        &format!(
            r#"func.func @f(%a: i1, %b: i1, %c: i1, %d: i1, %x: i32) {{
                 cf.br ^loop
               ^loop:
                 %first = scf.if %a {choice}
                 "t.might_stop"() : () -> ()
                 %second = scf.if %b {choice}
                 cf.cond_br %d, ^latch, ^end
               ^latch:
                 %third = scf.if %c {choice}
                 cf.br ^loop
               ^end:
                 return
               }}"#
        ),
        hoist::invariant_ops,
        expect![[r#"
            module {
              func.func @f(%arg0: i1, %arg1: i1, %arg2: i1, %arg3: i1, %arg4: i32) {
                %0 = scf.if %arg0 -> (i32) {
                  scf.yield %arg4 : i32
                } else {
                  scf.yield %arg4 : i32
                }
                cf.br ^bb1
              ^bb1:  // 2 preds: ^bb0, ^bb2
                "t.might_stop"() : () -> ()
                %1 = scf.if %arg1 -> (i32) {
                  scf.yield %arg4 : i32
                } else {
                  scf.yield %arg4 : i32
                }
                cf.cond_br %arg3, ^bb2, ^bb3
              ^bb2:  // pred: ^bb1
                %2 = scf.if %arg2 -> (i32) {
                  scf.yield %arg4 : i32
                } else {
                  scf.yield %arg4 : i32
                }
                cf.br ^bb1
              ^bb3:  // pred: ^bb1
                return
              }
            }
        "#]],
    );
}

#[test]
fn a_deep_nest_of_branches_needs_no_stack() {
    const DEPTH: usize = 5000;
    let mut text = "func.func @f(%c: i1, %x: i32) {\ncf.br ^head0\n".to_owned();
    for (level, next) in (0..DEPTH).zip(1..) {
        writeln!(text, "^head{level}: cf.br ^head{next}").unwrap();
        writeln!(text, "^latch{next}: cf.cond_br %c, ^head{level}, ^latch{level}").unwrap();
    }
    writeln!(text, "^head{DEPTH}: %y = arith.muli %x, %x : i32 cf.br ^latch{DEPTH}").unwrap();
    let (mut ir, module) = parse(&(text + "^latch0: return }"));
    assert!(hoist::invariant_ops(&mut ir, module));
    let product = module.walk_of::<arith::MulIOp>(&ir).next().unwrap();
    assert!(product.parent_block(&ir).unwrap().is_entry(&ir));
}
