//! A loop or a call that might not terminate is neither erased nor moved.

use regionir::dialects::{self, scf};
use regionir::prelude::*;
use regionir::transforms::analysis::EffectOrder;
use regionir::transforms::pass;

use crate::support::{checked_text, parse, parse_in};

/// Declares its effects, and nothing else.
#[op("test.opaque", recursive_effects, no_terminator)]
struct OpaqueOp {
    result: OpResult,
    body: Region,
}

/// Declares a cycle in its flow, and not that it terminates.
#[op("test.cycle", recursive_effects, no_terminator, implements(RegionFlow))]
struct CycleOp {
    result: OpResult,
    body: Region,
}

impl RegionFlow for CycleOp {
    fn edges(&self, ir: &Ir) -> Vec<Edge> {
        let body = self.body(ir);
        [Edge::enter(body), Edge::between(body, body), Edge::exit(body)]
            .map(Edge::without_values)
            .into()
    }
}

/// Has no cycle in its flow.
#[op("test.once", recursive_effects, no_terminator, implements(RegionFlow))]
struct OnceOp {
    result: OpResult,
    body: Region,
}

impl RegionFlow for OnceOp {
    fn edges(&self, ir: &Ir) -> Vec<Edge> {
        [Edge::enter(self.body(ir)), Edge::exit(self.body(ir))].map(Edge::without_values).into()
    }
}

/// Declares that it terminates.
#[op("test.counted", recursive_effects, terminates, no_terminator)]
struct CountedOp {
    result: OpResult,
    body: Region,
}

/// Says that it has no effects, but not that its callee terminates.
#[op("test.call", no_effects, implements(Call))]
struct CallOp {
    target: FlatSymbolRef,
    result: OpResult,
}

impl Call for CallOp {
    fn callee(&self, ir: &Ir) -> Callee {
        Callee::Symbol(self.target(ir).to_attr(ir))
    }

    fn argument_range(&self, _: &Ir) -> std::ops::Range<usize> {
        0..0
    }
}

const CALLEES: &str = "
    func.func private @spin() -> i32 { cf.br ^a  ^a: cf.br ^a }
    func.func private @ping() -> i32 { %x = call @pong() : () -> i32  return %x : i32 }
    func.func private @pong() -> i32 { %x = call @ping() : () -> i32  return %x : i32 }
    func.func private @via() -> i32 { %x = call @spin() : () -> i32  return %x : i32 }
    func.func private @one() -> i32 { %x = arith.constant 1 : i32  return %x : i32 }
    func.func private @two() -> i32 { %x = call @one() : () -> i32  return %x : i32 }";

/// Ops that define `%x`, have no effects and might not terminate.
const ENDLESS: [&str; 10] = [
    "%x = scf.while : () -> i32 { scf.condition(%c) %a : i32 } do { ^bb0(%v: i32): scf.yield }",
    "%x = scf.execute_region -> i32 no_inline {
       cf.br ^again
     ^again: cf.cond_br %c, ^again, ^done
     ^done: scf.yield %a : i32 }",
    "%x = scf.if %c -> i32 {
       scf.while : () -> () { scf.condition(%c) } do { scf.yield }
       scf.yield %a : i32
     } else { scf.yield %a : i32 }",
    r#"%x = "test.opaque"() ({ ^body: }) : () -> i32"#,
    r#"%x = "test.cycle"() ({ ^body: }) : () -> i32"#,
    r#"%x = "test.counted"() ({ %y = "test.cycle"() ({ ^body: }) : () -> i32 }) : () -> i32"#,
    r#"%x = "test.call"() <{target = @spin}> : () -> i32"#,
    "%x = func.call @spin() : () -> i32",
    "%x = func.call @ping() : () -> i32",
    "%x = func.call @via() : () -> i32",
];

fn parse_body(body: &str) -> (Ir, ModuleOp) {
    let test = Dialect::new("test").op::<OpaqueOp>().op::<CycleOp>().op::<OnceOp>();
    let text = format!("func.func @f(%c: i1, %a: i32) {{ {body} return }} {CALLEES}");
    parse_in(dialects::standard().with(test.op::<CountedOp>().op::<CallOp>()), &text)
}

fn run(ir: &mut Ir, module: ModuleOp, passes: &str) {
    let pipeline = Pipeline::parse(&format!("builtin.module({passes})"), &pass::builtin());
    pipeline.unwrap().run(ir, module).unwrap();
    checked_text(ir, module);
}

fn first_op_of_f(ir: &Ir, module: ModuleOp) -> Op {
    module.walk(ir).nth(2).unwrap()
}

#[test]
fn what_may_never_end_is_not_erased() {
    for text in ENDLESS {
        for passes in ["canonicalize", "cse", "sccp", "prune-dead-results", "remove-dead-values"] {
            let (mut ir, module) = parse_body(text);
            let op = first_op_of_f(&ir, module);
            assert!(!op.is_dead(&ir) && !op.is_speculatable(&ir), "{text}");
            run(&mut ir, module, passes);
            assert!(ir.contains(op), "{passes} erases {text}");
        }
        let (mut ir, module) = parse_body(text);
        run(&mut ir, module, "inline");
        let body = module.body(&ir).first_op(&ir).unwrap().region_at(&ir, 0);
        assert!(
            body.has_cycle(&ir) || body.ops(&ir).any(|op| !op.always_terminates(&ir)),
            "{text}"
        );
    }
}

#[test]
fn what_may_never_end_is_not_moved() {
    let user = r#""t.use"(%x) : (i32) -> ()"#;
    for text in ENDLESS {
        let before_branch = format!("{text} scf.if %c {{ {user} }}");
        let in_loop = format!("scf.forall (%i) in (4) {{ {text} {user} }}");
        for body in [before_branch, in_loop] {
            let (mut ir, module) = parse_body(&body);
            let before = checked_text(&ir, module);
            run(&mut ir, module, "control-flow-sink,loop-invariant-code-motion");
            assert_eq!(checked_text(&ir, module), before);
        }

        let (ir, module) = parse_body(&format!("{text} {user}"));
        let op = first_op_of_f(&ir, module);
        let order = EffectOrder::new(&ir, op.parent_block(&ir).unwrap());
        assert!(order.predecessors(op.next_op(&ir).unwrap()).contains(&op), "{text}");
    }
}

#[test]
fn what_ends_is_erased() {
    for text in [
        r#"%x = "test.once"() ({ ^body: }) : () -> i32"#,
        r#"%x = "test.counted"() ({ ^body: }) : () -> i32"#,
        "scf.for %i = %a to %a step %a : i32 {}",
        "scf.execute_region { cf.cond_br %c, ^a, ^b  ^a: cf.br ^b  ^b: scf.yield }",
        "%x = func.call @two() : () -> i32",
    ] {
        let (mut ir, module) = parse_body(text);
        run(&mut ir, module, "remove-dead-values{canonicalize=false}");
        assert_eq!(first_op_of_f(&ir, module).name(&ir), "func.return", "{text}");
    }
}

#[test]
fn a_loop_that_has_ended_once_is_merged() {
    let twice = format!("{} {}", ENDLESS[0], ENDLESS[0].replace("%x", "%y"));
    let (mut ir, module) = parse_body(&twice);
    run(&mut ir, module, "cse");
    assert_eq!(module.walk_of::<scf::WhileOp>(&ir).count(), 1);
}

/// Whether a loop over `%i: i8` is known to terminate. It starts at `init`, continues while `test`
/// holds, and `update` gives the next `%i` from `%j`.
fn is_proved(init: &str, test: &str, update: &str) -> bool {
    let constants = [-1, 0, 1, 2, 9, 10, 126, 127]
        .map(|number| format!("%c{number} = arith.constant {number} : i8"));
    let (ir, module) = parse(&format!(
        "func.func @f(%n: i8, %m: i8, %flag: i1) {{
           {}
           %last = scf.while (%i = {init}) : (i8) -> i8 {{
             %test = arith.cmpi {test} : i8
             %more = arith.andi %flag, %test : i1
             scf.condition(%more) %i : i8
           }} do {{
           ^bb0(%j: i8):
             %next = arith.{update} : i8
             scf.yield %next : i8
           }}
           return
         }}",
        constants.join("\n")
    ));
    module.walk_of::<scf::WhileOp>(&ir).next().unwrap().always_terminates(&ir)
}

#[test]
fn a_while_loop_ends_if_its_counter_must_reach_the_bound() {
    for (init, test, update, ends) in [
        ("%m", "slt, %i, %n", "addi %j, %c1", true),
        ("%m", "ugt, %n, %i", "addi %c1, %j", true),
        ("%m", "sgt, %i, %n", "subi %j, %c1", true),
        ("%m", "ne, %i, %n", "addi %j, %c-1", true),
        ("%m", "sle, %i, %c126", "addi %j, %c1", true),
        ("%m", "slt, %i, %c126", "addi %j, %c2", true),
        ("%c0", "ne, %i, %c10", "addi %j, %c2", true),
        ("%m", "sle, %i, %n", "addi %j, %c2 overflow<nsw>", true),
        ("%m", "ne, %i, %c0", "divsi %j, %c10", true),
        ("%m", "ugt, %i, %n", "shrui %j, %c1", true),
        ("%m", "ne, %i, %c0", "remui %n, %j", true),
        ("%m", "sgt, %i, %c0", "shrsi %j, %c1", true),
        ("%c0", "ne, %i, %n", "addi %j, %c9", true),
        ("%m", "ugt, %i, %c0", "shrsi %j, %c1", false),
        ("%c1", "ne, %i, %n", "addi %j, %c2", false),
        ("%m", "sle, %i, %n", "addi %j, %c1", false),
        ("%m", "sle, %i, %c127", "addi %j, %c1", false),
        ("%m", "uge, %i, %c0", "subi %j, %c1", false),
        ("%c0", "slt, %i, %n", "addi %j, %c2", false),
        ("%c0", "slt, %i, %c127", "addi %j, %c2", false),
        ("%c0", "ne, %i, %c9", "addi %j, %c2", false),
        ("%c0", "ne, %i, %n", "addi %j, %c2", false),
        ("%m", "slt, %i, %n", "addi %j, %c0 overflow<nsw>", false),
        ("%m", "slt, %i, %n", "addi %j, %m", false),
        ("%m", "slt, %i, %n", "addi %m, %c1", false),
        ("%m", "sle, %i, %i", "addi %j, %c1 overflow<nsw>", false),
        ("%m", "ne, %i, %n", "divui %j, %c10", false),
        ("%m", "ne, %i, %c0", "divui %j, %c1", false),
        ("%m", "ne, %i, %c0", "shrsi %j, %c1", false),
        ("%m", "ne, %i, %c0", "remui %j, %n", false),
    ] {
        assert_eq!(is_proved(init, test, update), ends, "from {init}, while {test}, by {update}");
    }
}

/// Whether the one `scf.while` in `body` is known to terminate.
fn is_loop_proved(body: &str) -> bool {
    let constants =
        [-1, 0, 1, 2, 3, 100].map(|number| format!("%c{number} = arith.constant {number} : i8 "));
    let constants = constants.concat();
    let (ir, module) =
        parse(&format!("func.func @f(%n: i8, %p: i1, %q: i1) {{ {constants} {body} return }}"));
    module.walk_of::<scf::WhileOp>(&ir).next().unwrap().always_terminates(&ir)
}

#[test]
fn trial_division_ends_if_the_divisor_must_come_to_one() {
    for (init, step, remainder, test, ends) in [
        ("%n", "%c1", "remui %n, %d", "ne, %rest, %c0", true),
        ("%c3", "%c2", "remsi %n, %d", "ne, %rest, %c0", true),
        ("%n", "%c2", "remui %n, %d", "ne, %rest, %c0", false),
        ("%c2", "%c1", "remui %n, %d", "ne, %rest, %c3", false),
        ("%c2", "%c1", "remui %n, %d", "eq, %rest, %c0", false),
        ("%c2", "%c1", "remui %n, %c3", "ne, %rest, %c0", false),
    ] {
        let body = format!(
            "scf.while (%d = {init}) : (i8) -> i8 {{
               %rest = arith.{remainder} : i8
               %more = arith.cmpi {test} : i8
               scf.condition(%more) %d : i8
             }} do {{ ^bb0(%e: i8): %next = arith.addi %e, {step} : i8  scf.yield %next : i8 }}"
        );
        assert_eq!(is_loop_proved(&body), ends, "{body}");
    }
}

#[test]
fn a_binary_search_ends_if_its_range_must_narrow() {
    let search = "scf.while (%from = %c0, %to = %n) : (i8, i8) -> (i8, i8) {
          %more = arith.cmpi slt, %from, %to : i8
          scf.condition(%more) %from, %to : i8, i8
        } do {
        ^bb0(%low: i8, %high: i8):
          %sum = arith.addi %high, %low : i8
          %mid = arith.shrui %sum, %c1 : i8
          %above = arith.addi %mid, %c1 : i8
          %start = scf.if %p -> i8 { scf.yield %above : i8 } else { scf.yield %low : i8 }
          %end = arith.select %p, %high, %mid : i8
          scf.yield %start, %end : i8, i8
        }";
    for (old, new, ends) in [
        ("slt, %from, %to", "sgt, %to, %from", true),
        ("shrui %sum, %c1", "divui %sum, %c2", true),
        ("slt", "sle", false),
        ("slt", "ult", false),
        ("%from = %c0", "%from = %c-1", false),
        ("shrui", "shrsi", false),
        ("%sum, %c1", "%sum, %c2", false),
        ("addi %high, %low", "addi %high, %high", false),
        ("yield %above", "yield %mid", false),
        ("select %p", "select %q", false),
        ("%high, %mid", "%mid, %high", false),
    ] {
        assert_eq!(is_loop_proved(&search.replace(old, new)), ends, "{new}");
    }
    assert!(is_loop_proved(&search.replace("slt", "ult").replace("%to = %n", "%to = %c100")));
}
