//! Wrapping ops, dissolving a wrapper, moving ops out of one, and grouping.

use std::fmt::Write;

use expect_test::expect;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use regionir::dialects::scf;
use regionir::prelude::*;
use regionir::transforms::nest::{self, Group, Groups, Wrapper};

use crate::support::{check, checked_text, parse, parse_in};

fn named(ir: &Ir, module: ModuleOp, name: &str) -> Op {
    module.walk(ir).find(|op| op.name(ir) == name).unwrap()
}

fn all_named(ir: &Ir, module: ModuleOp, names: &[&str]) -> Vec<Op> {
    names.iter().map(|name| named(ir, module, name)).collect()
}

fn scope(ir: &Ir) -> Wrapper {
    Wrapper::of::<scf::ExecuteRegionOp, scf::YieldOp>(ir, ir.unknown_loc())
}

/// The message with which `edit` refuses, after checking that it changed nothing.
#[track_caller]
fn refusal<T>(input: &str, edit: impl FnOnce(&mut Ir, ModuleOp) -> Result<T>) -> String {
    let (mut ir, module) = parse(input);
    let before = checked_text(&ir, module);
    let error = edit(&mut ir, module).err().expect("it did not refuse");
    assert_eq!(checked_text(&ir, module), before);
    error.message().to_owned()
}

const CHAIN: &str = r#"
func.func @f(%x: i32) -> (i32, i32, i32) {
  %a:2 = "t.a"(%x) : (i32) -> (i32, i64)
  %b = "t.b"() ({ "t.inner"(%a#0) : (i32) -> () }) : () -> i32
  %c = "t.c"(%x) : (i32) -> i32
  %d = "t.d"(%b) : (i32) -> i32
  %e = "t.e"(%a#0, %c) : (i32, i32) -> i32
  return %e, %x, %e : i32, i32, i32
}"#;

#[test]
fn ops_that_depend_on_the_wrapped_ones_move_after_them() {
    check(
        CHAIN,
        |ir, module| {
            let ops = all_named(ir, module, &["t.a", "t.e"]);
            let wrapper = scope(ir);
            nest::wrap(ir, &ops, &wrapper).unwrap()
        },
        expect![[r#"
            module {
              func.func @f(%arg0: i32) -> (i32, i32, i32) {
                %0 = "t.c"(%arg0) : (i32) -> i32
                %1:2 = scf.execute_region -> (i32, i32) {
                  %4:2 = "t.a"(%arg0) : (i32) -> (i32, i64)
                  %5 = "t.e"(%4#0, %0) : (i32, i32) -> i32
                  scf.yield %4#0, %5 : i32, i32
                }
                %2 = "t.b"() ({
                  "t.inner"(%1#0) : (i32) -> ()
                }) : () -> i32
                %3 = "t.d"(%2) : (i32) -> i32
                return %1#1, %arg0, %1#1 : i32, i32, i32
              }
            }
        "#]],
    );
}

#[test]
fn a_wrapped_op_passes_on_all_results_and_a_block_what_its_end_takes() {
    check(
        CHAIN,
        |ir, module| {
            let op = named(ir, module, "t.a");
            let mut wrapper = scope(ir);
            let block = op.parent_block(ir).unwrap();
            nest::wrap_op(ir, op, &wrapper).unwrap();
            wrapper = Wrapper::named(ir, op.loc(ir), "t.task", "t.done");
            wrapper.op.add_results([ir.index_type()]);
            nest::wrap_block(ir, block, &wrapper).unwrap()
        },
        expect![[r#"
            module {
              func.func @f(%arg0: i32) -> (i32, i32, i32) {
                %0:4 = "t.task"() ({
                  %1:2 = scf.execute_region -> (i32, i64) {
                    %6:2 = "t.a"(%arg0) : (i32) -> (i32, i64)
                    scf.yield %6#0, %6#1 : i32, i64
                  }
                  %2 = "t.b"() ({
                    "t.inner"(%1#0) : (i32) -> ()
                  }) : () -> i32
                  %3 = "t.c"(%arg0) : (i32) -> i32
                  %4 = "t.d"(%2) : (i32) -> i32
                  %5 = "t.e"(%1#0, %3) : (i32, i32) -> i32
                  "t.done"(%5, %arg0, %5) : (i32, i32, i32) -> ()
                }) : () -> (i32, i32, i32, index)
                return %0#0, %0#1, %0#2 : i32, i32, i32
              }
            }
        "#]],
    );
}

#[test]
fn wrapping_refuses_cycles_wrong_orders_and_terminators() {
    let refuse = |names: &[&str]| {
        refusal(CHAIN, |ir, module| {
            let ops = all_named(ir, module, names);
            let wrapper = scope(ir);
            nest::wrap(ir, &ops, &wrapper)
        })
    };
    assert_eq!(refuse(&["t.a", "t.d"]), "'t.b' op both needs and is needed by the ops to wrap");
    assert_eq!(refuse(&["t.e", "t.c"]), "'t.e' op would be wrapped before an op that it needs");
    assert!(refuse(&["func.return"]).contains("may not move into a 'scf.execute_region'"));

    let two_blocks = r#"func.func @f() -> i32 {
      %a = "t.a"() : () -> i32
      cf.br ^next
    ^next:
      return %a : i32
    }"#;
    let message = refusal(two_blocks, |ir, module| {
        let block = named(ir, module, "t.a").parent_block(ir).unwrap();
        let wrapper = scope(ir);
        nest::wrap_block(ir, block, &wrapper)
    });
    assert!(message.contains("would hide"), "{message}");
}

const SCOPE: &str = r#"
func.func @f(%x: i32) -> (i32, i32, i32) {
  %r:3 = scf.execute_region -> (i32, i32, i32) {
    %a = "t.a"(%x) : (i32) -> i32
    %b = "t.b"(%a) : (i32) -> i32
    %c = "t.c"(%b) : (i32) -> i32
    %d = "t.d"(%a, %c) : (i32, i32) -> i32
    %e = "t.e"(%d) ({ "t.inner"(%b, %x) : (i32, i32) -> () }) : (i32) -> i32
    scf.yield %e, %c, %e : i32, i32, i32
  }
  return %r#0, %r#1, %r#2 : i32, i32, i32
}"#;

#[test]
fn a_dissolved_op_leaves_its_ops() {
    let dissolve =
        |ir: &mut Ir, module| nest::dissolve(ir, named(ir, module, "scf.execute_region"));
    check(
        SCOPE,
        |ir, module| dissolve(ir, module).unwrap(),
        expect![[r#"
        module {
          func.func @f(%arg0: i32) -> (i32, i32, i32) {
            %0 = "t.a"(%arg0) : (i32) -> i32
            %1 = "t.b"(%0) : (i32) -> i32
            %2 = "t.c"(%1) : (i32) -> i32
            %3 = "t.d"(%0, %2) : (i32, i32) -> i32
            %4 = "t.e"(%3) ({
              "t.inner"(%1, %arg0) : (i32, i32) -> ()
            }) : (i32) -> i32
            return %4, %2, %4 : i32, i32, i32
          }
        }
    "#]],
    );
}

#[test]
fn dissolving_refuses_what_it_cannot_follow() {
    let input = r#"func.func @f(%n: index, %c: i1) {
      scf.for %i = %n to %n step %n { "t.use"(%i) : (index) -> () }
      scf.if %c { "t.scope"() ({ "t.end"() : () -> () }) : () -> () }
      return
    }"#;
    let refuse = |name| refusal(input, |ir, module| nest::dissolve(ir, named(ir, module, name)));
    assert!(refuse("scf.for").ends_with("a value that no edge feeds is used"));
    assert!(refuse("scf.if").ends_with("exactly one region"));
    assert!(refuse("t.scope").ends_with("is not known"));
}

#[test]
fn ops_move_out_at_both_ends() {
    check(
        SCOPE,
        |ir, module| {
            let ops = all_named(ir, module, &["scf.execute_region", "t.a", "t.d", "t.e"]);
            nest::move_out_before(ir, ops[0], &ops[1..2]).unwrap();
            nest::move_out_after(ir, ops[0], &ops[2..]).unwrap();
        },
        expect![[r#"
            module {
              func.func @f(%arg0: i32) -> (i32, i32, i32) {
                %0 = "t.a"(%arg0) : (i32) -> i32
                %1:2 = scf.execute_region -> (i32, i32) {
                  %4 = "t.b"(%0) : (i32) -> i32
                  %5 = "t.c"(%4) : (i32) -> i32
                  scf.yield %5, %4 : i32, i32
                }
                %2 = "t.d"(%0, %1#0) : (i32, i32) -> i32
                %3 = "t.e"(%2) ({
                  "t.inner"(%1#1, %arg0) : (i32, i32) -> ()
                }) : (i32) -> i32
                return %3, %1#0, %3 : i32, i32, i32
              }
            }
        "#]],
    );
}

#[test]
fn ops_do_not_move_out_past_what_they_need_or_feed() {
    type Move = fn(&mut Ir, Op, &[Op]) -> Result<()>;
    let refuse = |input, move_out: Move, name| {
        refusal(input, |ir, module| {
            let op = named(ir, module, name);
            move_out(ir, op.parent_op(ir).unwrap(), &[op])
        })
    };
    assert!(refuse(SCOPE, nest::move_out_before, "t.e").contains("uses a value that remains"));
    assert!(refuse(SCOPE, nest::move_out_after, "t.d").starts_with("'t.e' op uses the result"));
    assert!(refuse(CHAIN, nest::move_out_before, "t.c").contains("isolated"));
    let looping = r#"func.func @f(%n: index) {
      scf.for %i = %n to %n step %n { "t.use"(%i) : (index) -> () }
      return
    }"#;
    assert!(
        refuse(looping, nest::move_out_after, "t.use").contains("from one block to its results")
    );
}

/// Whether a graph whose nodes are merged as `node_of` says has a cycle.
fn has_cycle(edges: &[(usize, usize)], node_of: &[usize]) -> bool {
    let known = edges.iter().filter(|&&(_, to)| to < node_of.len());
    let mut left: Vec<_> = known.map(|&(from, to)| (node_of[from], node_of[to])).collect();
    left.retain(|(from, to)| from != to);
    loop {
        let before = left.clone();
        left.retain(|(from, _)| before.iter().any(|(_, to)| to == from));
        if left.len() == before.len() {
            return !left.is_empty();
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
    })]

    /// Each op has a colour, an op that it uses, and one that it must follow.
    #[test]
    fn a_join_fails_exactly_if_it_makes_a_cycle(
        plan in prop::collection::vec((0..5usize, 0..40usize, 0..40usize), 1..24),
    ) {
        let mut text = "func.func @f() {\n".to_owned();
        let mut edges = Vec::new();
        for (index, &(_, used, followed)) in plan.iter().enumerate() {
            for earlier in [used, followed] {
                if earlier < index {
                    edges.push((earlier, index));
                }
            }
            let operand = if used < index { format!("(%v{used}) : (i32)") } else { "() : ()".into() };
            writeln!(text, r#"%v{index} = "t.op"{operand} -> i32"#).unwrap();
        }
        let (mut ir, module) = parse(&(text + "return }"));
        let block = named(&ir, module, "t.op").parent_block(&ir).unwrap();
        let ops: HandleSet<Op> = block.ops(&ir).collect();
        let list = ops.to_vec();
        let mut groups = Groups::new(&ir, block, |op| {
            let index = ops.index_of(op).unwrap();
            match plan.get(index) {
                Some(&(_, _, followed)) if followed < index => &list[followed..=followed],
                _ => &[],
            }
        });

        let mut node_of = Vec::new();
        let mut all = Vec::new();
        let mut open: [Option<(Group, usize)>; 4] = [None; 4];
        for (index, &(colour, ..)) in plan.iter().enumerate() {
            if let Some(Some((group, node))) = open.get(colour) {
                node_of.push(*node);
                let can_join = groups.can_join(*group, ops[index]);
                let has_joined = groups.join(*group, ops[index]);
                prop_assert_eq!(has_joined, can_join);
                prop_assert_eq!(has_joined, !has_cycle(&edges, &node_of));
                if has_joined {
                    continue;
                }
                node_of.pop();
            }
            node_of.push(index);
            if let Some(slot) = open.get_mut(colour) {
                let group = groups.start(ops[index]);
                *slot = Some((group, index));
                all.push((colour, group));
            }
        }
        all.sort_by_key(|&(colour, _)| colour);
        let all: Vec<_> = all.into_iter().map(|(_, group)| (group, scope(&ir))).collect();
        groups.wrap(&mut ir, &all).unwrap();
        checked_text(&ir, module);
        let order: HandleSet<Op> = module.walk(&ir).collect();
        for (from, to) in edges {
            prop_assert!(order.index_of(ops[from]) < order.index_of(ops[to]));
        }
    }
}

/// Runs its body, which needs no terminator and never returns.
#[op("d.forever", no_terminator, implements(RegionFlow), format = "$body attr-dict")]
struct ForeverOp {
    body: Region,
}

impl RegionFlow for ForeverOp {
    fn edges(&self, ir: &Ir) -> Vec<Edge> {
        vec![Edge::enter(self.body(ir))]
    }
}

#[test]
fn an_unknown_last_op_is_not_the_terminator_of_a_block_that_needs_none() {
    let text =
        r#"d.forever { "t.print"() : () -> () }  "t.wrap"() ({ "t.end"() : () -> () }) : () -> ()"#;
    let (mut ir, module) = parse_in(Dialect::new("d").op::<ForeverOp>(), text);
    let ops: Vec<Op> = module.walk(&ir).collect();
    let terminators = ops.iter().filter_map(|op| op.parent_block(&ir)?.terminator(&ir));
    assert!(terminators.map(|op| op.name(&ir)).eq(["t.end"]));

    assert!(nest::dissolve(&mut ir, ops[1]).is_err());
    assert!(ir.contains(ops[2]));
}
