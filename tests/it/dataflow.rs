//! The dataflow solvers over lattices of a user's own, and the other analyses.

use std::collections::BTreeSet;

use expect_test::{Expect, expect};
use regionir::dialects::{arith, func};
use regionir::prelude::*;
use regionir::transforms::analysis::{
    Access, CallGraph, EffectOrder, EffectOrderBuilder, Liveness,
};
use regionir::transforms::dataflow::{self, Backward, Constants, Forward, Lattice, Solution};

use crate::support::parse;

/// The names of the `t.source` ops that a value may come from, or the `t.sink` ops it may reach.
#[derive(Clone, Default)]
struct Labels(BTreeSet<String>);

impl Labels {
    fn of(label: &str) -> Self {
        Self([label.to_owned()].into())
    }

    fn union(all: &[&Self]) -> Self {
        Self(all.iter().flat_map(|names| names.0.clone()).collect())
    }

    fn text(&self) -> String {
        Vec::from_iter(self.0.clone()).join("")
    }
}

impl Lattice for Labels {
    fn join(&mut self, other: &Self) -> bool {
        let known = self.0.len();
        self.0.extend(other.0.clone());
        self.0.len() > known
    }
}

fn id(ir: &Ir, op: Op) -> Option<&str> {
    op.attr(ir, "id")?.as_str(ir)
}

fn find(ir: &Ir, module: ModuleOp, name: &str) -> Op {
    module.walk(ir).find(|&op| id(ir, op) == Some(name)).unwrap()
}

#[derive(Default)]
struct Trace {
    skips_returns: bool,
    visits: usize,
}

impl Forward for Trace {
    type State = Labels;

    fn unknown(&mut self, _: &Ir, _: Value) -> Labels {
        Labels::of("?")
    }

    fn transfer(&mut self, ir: &Ir, op: Op, operands: &[&Labels]) -> Option<Vec<Labels>> {
        self.visits += 1 + operands.len();
        match op.name(ir) {
            "t.source" => Some(vec![Labels::of(id(ir, op)?)]),
            "t.opaque" => None,
            _ => Some(vec![Labels::union(operands); op.results(ir).len()]),
        }
    }

    fn follows(&self, _: &Ir, _: Op, edge: &Edge) -> bool {
        !(self.skips_returns && matches!(edge.from, Place::Function(_)))
    }
}

impl Backward for Trace {
    type State = Labels;

    fn unknown(&mut self, _: &Ir, _: Value, _: Op) -> Labels {
        Labels::of("?")
    }

    fn transfer(&mut self, ir: &Ir, op: Op, results: &[&Labels]) -> Option<Vec<Labels>> {
        match op.name(ir) {
            "t.sink" => Some(vec![Labels::of(id(ir, op)?)]),
            "t.opaque" => None,
            _ => Some(vec![Labels::union(results); op.operands(ir).len()]),
        }
    }

    fn follows(&self, ir: &Ir, op: Op, edge: &Edge) -> bool {
        Forward::follows(self, ir, op, edge)
    }
}

/// The state of each sink's operand and each source's result, as `id=state`.
fn states<S>(
    ir: &Ir,
    module: ModuleOp,
    name: &str,
    solution: &Solution<S>,
    text: fn(&S) -> String,
) -> String {
    let line = |op: Op| {
        let value = op.operands(ir).chain(op.results(ir)).next().unwrap();
        let is_reached = solution.is_reachable(op.parent_block(ir).unwrap());
        let state = solution.state(value).filter(|_| is_reached).map_or("unreached".into(), text);
        format!("{}={state}", id(ir, op).unwrap())
    };
    Vec::from_iter(module.walk(ir).filter(|op| op.name(ir) == name).map(line)).join(" ")
}

#[track_caller]
fn check_trace(input: &str, mut trace: Trace, forward: Expect, backward: Expect) {
    let (ir, module) = parse(input);
    let solution = dataflow::forward(&ir, module, &mut trace);
    forward.assert_eq(&states(&ir, module, "t.sink", &solution, Labels::text));
    let solution = dataflow::backward(&ir, module, &mut trace);
    backward.assert_eq(&states(&ir, module, "t.source", &solution, Labels::text));
}

#[test]
fn states_go_round_loops_position_by_position() {
    let input = r#"func.func @f(%m: index, %n: index) {
      %a = "t.source"() {id = "a"} : () -> i32
      %b = "t.source"() {id = "b"} : () -> i32
      %c = "t.source"() {id = "c"} : () -> i32
      %s = "t.source"() {id = "s"} : () -> index
      %r:3 = scf.for %i = %m to %n step %s iter_args(%x = %a, %y = %b, %z = %c) -> (i32, i32, i32) {
        "t.sink"(%i) {id = "I"} : (index) -> ()
        scf.yield %y, %x, %z : i32, i32, i32
      }
      "t.sink"(%r#0) {id = "X"} : (i32) -> ()
      "t.sink"(%r#2) {id = "Z"} : (i32) -> ()
      return
    }"#;
    check_trace(input, Trace::default(), expect!["I=? X=ab Z=c"], expect!["a=X b=X c=Z s=?"]);
}

const BRANCHES: &str = r#"func.func @f() {
  %a = "t.source"() {id = "a"} : () -> i32
  %b = "t.source"() {id = "b"} : () -> i32
  %yes = arith.constant true
  %also = arith.andi %yes, %yes : i1
  cf.cond_br CONDITION, ^join(%a : i32), ^other
^other:
  "t.sink"(%a) {id = "O"} : (i32) -> ()
  cf.br ^join(%b : i32)
^join(%x: i32):
  "t.sink"(%x) {id = "X"} : (i32) -> ()
  return
}"#;

#[test]
fn unreachable_code_adds_nothing() {
    let input = BRANCHES.replace("CONDITION", "%yes");
    check_trace(&input, Trace::default(), expect!["O=unreached X=a"], expect!["a=X b="]);
}

#[test]
fn an_analysis_paired_with_constants_sees_through_folds() {
    let (ir, module) = parse(&BRANCHES.replace("CONDITION", "%also"));
    let alone = dataflow::forward(&ir, module, &mut Trace::default());
    assert_eq!(states(&ir, module, "t.sink", &alone, Labels::text), "O=a X=ab");
    let paired = dataflow::forward(&ir, module, &mut (Constants, Trace::default()));
    assert_eq!(states(&ir, module, "t.sink", &paired, |pair| pair.1.text()), "O=unreached X=a");
}

const CALLS: &str = r#"
func.func private @outside(i32) -> i32
func.func private @second(%x: i32, %y: i32) -> i32 { return %y : i32 }
func.func @public(%x: i32) -> i32 { return %x : i32 }
func.func private @unused(%x: i32) {
  "t.sink"(%x) {id = "U"} : (i32) -> ()
  return
}
func.func @f() {
  %a = "t.source"() {id = "a"} : () -> i32
  %b = "t.source"() {id = "b"} : () -> i32
  %c = "t.source"() {id = "c"} : () -> i32
  %d = "t.source"() {id = "d"} : () -> i32
  %0 = call @second(%a, %b) : (i32, i32) -> i32
  %1 = call @public(%c) : (i32) -> i32
  %2 = call @outside(%d) : (i32) -> i32
  "t.sink"(%0) {id = "S"} : (i32) -> ()
  "t.sink"(%1) {id = "P"} : (i32) -> ()
  "t.sink"(%2) {id = "O"} : (i32) -> ()
  return
}"#;

#[test]
fn states_go_through_calls() {
    check_trace(
        CALLS,
        Trace::default(),
        expect!["U=unreached S=b P=?c O=?"],
        expect!["a= b=S c=?P d=?"],
    );
}

#[test]
fn an_edge_that_is_left_out_has_unknown_ends() {
    let trace = Trace { skips_returns: true, ..Trace::default() };
    check_trace(CALLS, trace, expect!["U=unreached S=? P=? O=?"], expect!["a= b=? c=? d=?"]);
}

#[test]
fn unknown_ops_and_terminators_are_not_seen_through() {
    let input = r#"
    func.func private @odd(%x: i32) -> i32 { "t.leave"(%x) : (i32) -> () }
    func.func @f() {
      %a = "t.source"() {id = "a"} : () -> i32
      %b = "t.source"() {id = "b"} : () -> i32
      %c = "t.source"() {id = "c"} : () -> i32
      %0 = call @odd(%a) : (i32) -> i32
      "t.sink"(%0) {id = "C"} : (i32) -> ()
      "t.region"() ({
      ^bb0(%x: i32):
        %p = "t.mix"(%q, %b) : (i32, i32) -> i32
        %q = "t.mix"(%p) : (i32) -> i32
        "t.sink"(%x) {id = "R"} : (i32) -> ()
        "t.sink"(%q) {id = "G"} : (i32) -> ()
        "t.end"() : () -> ()
      }) : () -> ()
      "t.jump"(%c)[^next] : (i32) -> ()
    ^next(%y: i32):
      "t.sink"(%y) {id = "J"} : (i32) -> ()
      return
    }"#;
    check_trace(input, Trace::default(), expect!["C=? R=? G=?b J=?"], expect!["a=? b=G c=?"]);
}

#[test]
fn a_wide_op_is_not_visited_once_for_each_operand() {
    let count = 300;
    let list = |item: &dyn Fn(usize) -> String| Vec::from_iter((0..count).map(item)).join(", ");
    let inits = list(&|k| format!("%x{k} = %a"));
    let types = list(&|_| "i32".into());
    let steps = (1..count).map(|k| format!("%y{k} = arith.muli %x{0}, %x{0} : i32\n", k - 1));
    let steps = String::from_iter(steps);
    let yields = list(&|k| format!("%y{k}"));
    let (ir, module) = parse(&format!(
        r#"func.func @f(%m: index, %n: index) {{
          %a = "t.source"() {{id = "a"}} : () -> i32
          %r:{count} = scf.for %i = %m to %n step %n iter_args({inits}) -> ({types}) {{
            %y0 = "t.source"() {{id = "b"}} : () -> i32
            {steps} %all = "t.mix"({yields}) : ({types}) -> i32
            scf.yield {yields} : {types}
          }}
          return
        }}"#
    ));
    let mut trace = Trace::default();
    let solution = dataflow::forward(&ir, module, &mut trace);
    let last = module.walk_of::<arith::MulIOp>(&ir).last().unwrap().result(&ir);
    assert_eq!(solution.state(last).unwrap().text(), "ab");
    assert!(trace.visits < 20 * count, "{} visits", trace.visits);
}

#[test]
fn liveness_follows_loops_and_nested_uses() {
    let (ir, module) = parse(
        r#"func.func @f(%a: i32, %b: i32, %c: i1) {
          %d = arith.addi %a, %a {id = "d"} : i32
          cf.br ^head(%d : i32)
        ^head(%x: i32):
          cf.cond_br %c, ^body, ^exit
        ^body:
          %y = arith.addi %x, %x {id = "y"} : i32
          scf.if %c {
            "t.use"(%b, %x) {id = "use"} : (i32, i32) -> ()
          }
          cf.br ^head(%y : i32)
        ^exit:
          return
        }"#,
    );
    let function = module.walk_of::<func::FuncOp>(&ir).next().unwrap();
    let blocks = Vec::from_iter(function.body(&ir).blocks(&ir));
    let [a, b, c] = blocks[0].arguments(&ir).to_vec()[..] else { panic!() };
    let x = blocks[1].argument_at(&ir, 0);
    let liveness = Liveness::new(&ir, function);
    let sets =
        |block| (Vec::from_iter(liveness.live_in(block)), Vec::from_iter(liveness.live_out(block)));
    assert_eq!(sets(blocks[0]), (vec![], vec![c, b]));
    assert_eq!(sets(blocks[1]), (vec![c, b], vec![c, x, b]));
    assert_eq!(sets(blocks[2]), (vec![c, x, b], vec![c, b]));
    assert_eq!(sets(blocks[3]), (vec![], vec![]));
    let [d, y, user] = ["d", "y", "use"].map(|name| find(&ir, module, name));
    assert_eq!(sets(user.parent_block(&ir).unwrap()), (vec![b, x], vec![]));
    assert!(liveness.is_dead_after(&ir, a, d) && !liveness.is_dead_after(&ir, b, d));
    assert!(!liveness.is_dead_after(&ir, x, y) && !liveness.is_dead_after(&ir, x, user));
    assert!(liveness.is_dead_after(&ir, x, user.parent_op(&ir).unwrap()));
}

#[test]
fn the_call_graph_lists_callees_before_callers() {
    let (ir, module) = parse(
        r#"func.func @main() { call @ping() : () -> ()  call @noted() {also = @noted} : () -> ()  return }
        func.func private @ping() { call @pong() : () -> ()  return }
        func.func private @pong() { call @ping() : () -> ()  call @leaf() : () -> ()  return }
        func.func private @leaf() { %f = constant @taken : () -> ()  return }
        func.func private @noted()
        func.func private @taken()"#,
    );
    let graph = CallGraph::new(&ir, module);
    let name = |op: Op| op.symbol_name(&ir).unwrap().as_str(&ir).unwrap();
    let joined_names =
        |functions: Vec<Op>| Vec::from_iter(functions.into_iter().map(name)).join("+");
    let components = graph.components().into_iter().map(joined_names);
    assert_eq!(Vec::from_iter(components), ["leaf", "ping+pong", "noted", "main", "taken"]);
    let exposed = graph.functions().filter(|&function| graph.is_exposed(function));
    assert_eq!(Vec::from_iter(exposed.map(name)), ["main", "noted", "taken"]);
    let functions = Vec::from_iter(graph.functions());
    assert_eq!(graph.call_sites(functions[1]).len(), 2);
    assert_eq!(Vec::from_iter(graph.callees(functions[2]).map(name)), ["ping", "leaf"]);
}

#[test]
fn unknown_effects_are_ordered_even_when_nested() {
    let (ir, module) = parse(
        r#"func.func @f(%c: i1) {
          "t.first"() : () -> ()
          %x = arith.andi %c, %c : i1
          scf.if %c { "t.inner"() : () -> () }
          "t.last"() : () -> ()
          return
        }"#,
    );
    let block = module.walk_of::<arith::AndIOp>(&ir).next().unwrap().parent_block(&ir).unwrap();
    let ops = Vec::from_iter(block.ops(&ir));
    let order = EffectOrder::new(&ir, block);
    let predecessors = Vec::from_iter(ops.iter().map(|&op| order.predecessors(op)));
    assert_eq!(predecessors, [&[][..], &[], &[ops[0]], &[ops[2]], &[]]);
    assert_eq!(order.successors(ops[0]), [ops[2]]);
}

/// Whether two accesses must stay in order.
fn conflict(a: Access<u8>, b: Access<u8>) -> bool {
    use Access::{Read, Write, WriteAny, WriteIsolated};
    let parts = |access| match access {
        Read(key) => (Some(key), false),
        Write(key) => (Some(key), true),
        other => (None, other == WriteAny),
    };
    if matches!(a, WriteIsolated(_)) || matches!(b, WriteIsolated(_)) {
        return a == b;
    }
    let (a, a_writes) = parts(a);
    let (b, b_writes) = parts(b);
    (a_writes || b_writes) && (a == b || a.is_none() || b.is_none())
}

/// For each of six ops, the set of those that it follows through `is_edge`.
fn closure(is_edge: impl Fn(usize, usize) -> bool) -> [u8; 6] {
    let mut follows = [0; 6];
    for later in 0..6 {
        for earlier in (0..later).filter(|&earlier| is_edge(earlier, later)) {
            follows[later] |= follows[earlier] | 1 << earlier;
        }
    }
    follows
}

/// Checks the order of every sequence of five accesses and an end. `before` may fork and join
/// before each op, and `check` gets the accesses and the closure of the order.
fn check_orders(
    before: impl Fn(&mut EffectOrderBuilder<u8>, usize),
    check: impl Fn(&[Access<u8>; 5], [u8; 6]),
) {
    use Access::{Read, ReadAny, Write, WriteAny, WriteIsolated};
    let kinds = [Read(0), Read(1), Write(0), Write(1), ReadAny, WriteAny, WriteIsolated(2)];
    let (ir, module) = parse(&"\"t.op\"() : () -> ()\n".repeat(6));
    let ops = Vec::from_iter(module.body(&ir).ops(&ir));
    for code in 0..7usize.pow(5) {
        let accesses = [0, 1, 2, 3, 4].map(|k| kinds[code / 7usize.pow(k) % 7]);
        for mut builder in
            [EffectOrderBuilder::new(), EffectOrderBuilder::new().with_implied_edges()]
        {
            for (index, access) in accesses.into_iter().chain([Access::End]).enumerate() {
                before(&mut builder, index);
                builder.push(ops[index], [access]);
            }
            let order = builder.finish();
            let found = closure(|a, b| order.predecessors(ops[b]).contains(&ops[a]));
            assert_eq!(found, closure(|a, b| order.successors(ops[a]).contains(&ops[b])));
            for (index, access) in accesses.iter().enumerate() {
                let is_read = matches!(access, Read(_) | ReadAny);
                assert!(is_read || found[5] >> index & 1 == 1, "{accesses:?} end too early");
            }
            check(&accesses, found);
        }
    }
}

#[test]
fn the_effect_order_is_exactly_that_of_conflicts() {
    check_orders(
        |_, _| {},
        |accesses, found| {
            let wanted = closure(|a, b| b < 5 && conflict(accesses[a], accesses[b]));
            assert_eq!(found[..5], wanted[..5], "{accesses:?}");
        },
    );
}

#[test]
fn only_ops_in_different_branches_of_a_fork_lose_their_order() {
    check_orders(
        |builder, index| match index {
            2 => builder.fork(),
            3 => builder.next_branch(),
            4 => builder.join(),
            _ => {}
        },
        |accesses, found| {
            let wanted =
                closure(|a, b| b < 5 && (a, b) != (2, 3) && conflict(accesses[a], accesses[b]));
            assert!((0..5).all(|op| wanted[op] & !found[op] == 0), "{accesses:?}");
            assert_eq!(found[3] & 1 << 2, 0, "{accesses:?}");
        },
    );
}
