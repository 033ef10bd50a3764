//! Regions that end in different terminators, which go to different places.

use expect_test::{Expect, expect};
use regionir::dialects::func;
use regionir::prelude::*;
use regionir::transforms::conversion::{self, Target, TypeConverter};
use regionir::transforms::dataflow::{self, Backward};
use regionir::transforms::patterns::region_flow;
use regionir::transforms::{capture, lift, nest, outline, prune, sccp, slots};

use crate::support::{checked_text, parse_in};

/// Runs its body until a terminator leaves it.
#[op(
    "sl.loop",
    recursive_effects,
    implements(RegionFlow),
    format = "`(` $inits `)` $body attr-dict `:` functional-type($inits, $results)"
)]
struct LoopOp {
    inits: Vec<Operand>,
    results: Vec<OpResult>,
    body: Region,
}

impl RegionFlow for LoopOp {
    fn edges(&self, ir: &Ir) -> Vec<Edge> {
        let body = self.body(ir);
        let conditional =
            |edge: Edge| edge.from_terminator::<BreakIfOp>().from_terminator::<ContinueIfOp>();
        let mut edges = vec![
            Edge::enter(body),
            Edge::between(body, body).from_terminator::<ContinueOp>(),
            Edge::exit(body).from_terminator_named("sl.break"),
            conditional(Edge::between(body, body).operands(1..)),
            conditional(Edge::exit(body).operands(1..)),
            Edge::between(body, body).without_values().from_terminator::<RetryOp>(),
        ];
        if let Some(name) = self.attr(ir, "also").and_then(|name| name.as_str(ir)) {
            let name = ["sl.anywhere", "sl.loop"].into_iter().find(|&known| known == name);
            edges.push(Edge::exit(body).from_terminator_named(name.unwrap()));
        }
        edges
    }

    fn next(&self, ir: &Ir, from: Place, _: &[Option<Attr>]) -> Option<Place> {
        (from == Place::Op).then(|| Place::Region(self.body(ir)))
    }

    fn next_from_exit(&self, ir: &Ir, exit: Op, operands: &[Option<Attr>]) -> Option<Place> {
        let leaves = operands[0]?.as_bool(ir)? == exit.is::<BreakIfOp>(ir);
        Some(if leaves { Place::Op } else { Place::Region(self.body(ir)) })
    }
}

/// Leaves the loop.
#[op(
    "sl.break",
    pure,
    terminator,
    parent(LoopOp),
    format = "attr-dict ($values^ `:` type($values))?"
)]
struct BreakOp {
    values: Vec<Operand>,
}

/// Starts the next iteration.
#[op(
    "sl.continue",
    pure,
    terminator,
    parent(LoopOp, ScopeOp, BlockOp),
    format = "attr-dict ($values^ `:` type($values))?"
)]
struct ContinueOp {
    values: Vec<Operand>,
}

/// Is a `break` if the condition holds, and otherwise a `continue`.
#[op("sl.break_if", pure, terminator, parent(LoopOp))]
struct BreakIfOp {
    condition: Operand,
    values: Vec<Operand>,
}

/// Is a `continue` if the condition holds, and otherwise a `break`.
#[op("sl.continue_if", pure, terminator, parent(LoopOp))]
struct ContinueIfOp {
    condition: Operand,
    values: Vec<Operand>,
}

/// Starts the next iteration, with arguments that the loop makes up.
#[op("sl.retry", pure, terminator, parent(LoopOp), format = "attr-dict")]
struct RetryOp {}

/// A terminator that declares no parents.
#[op("sl.anywhere", pure, terminator, format = "attr-dict")]
struct AnywhereOp {}

/// Runs its region once.
#[op("sl.scope", recursive_effects, implements(RegionFlow), format = "$body attr-dict")]
struct ScopeOp {
    body: Region,
}

impl RegionFlow for ScopeOp {
    fn edges(&self, ir: &Ir) -> Vec<Edge> {
        vec![Edge::enter(self.body(ir)), Edge::exit(self.body(ir))]
    }
}

/// Has a region that ends in the same terminator as an iteration of a loop.
#[op("sl.block", format = "$body attr-dict")]
struct BlockOp {
    #[ends_in(ContinueOp)]
    body: Region,
}

/// Ends the program.
#[op("sl.abort", terminator, no_return, format = "attr-dict")]
struct AbortOp {}

pub(crate) fn dialects() -> Dialects {
    let sl = (Dialect::new("sl").op::<LoopOp>().op::<BreakOp>().op::<ContinueOp>())
        .op::<BreakIfOp>()
        .op::<ContinueIfOp>()
        .op::<RetryOp>()
        .op::<AnywhereOp>()
        .op::<ScopeOp>()
        .op::<BlockOp>()
        .op::<AbortOp>();
    crate::lift::dialects().with(sl)
}

fn function(body: &str) -> String {
    format!("func.func @f(%c: i1, %n: i64, %a: i32) {{ {body}\n return }}")
}

/// A loop from `%n` to `%r`, which ends in `leave` or in `again`.
fn two_way_loop(entry: &str, leave: &str, again: &str) -> String {
    format!(
        "%r = sl.loop(%n) {{
         ^entry(%i: i64):
           {entry}
         ^leave:
           {leave}
         ^again:
           {again}
         }} : (i64) -> i1"
    )
}

const FORK: &str = "cf.cond_br %c, ^leave, ^again";
const BREAK: &str = "sl.break %c : i1";
const CONTINUE: &str = "sl.continue %i : i64";
const USE: &str = r#""t.use"(%r) : (i1) -> ()"#;

fn parse(body: &str) -> (Ir, ModuleOp, LoopOp) {
    let (ir, module) = parse_in(dialects(), &function(body));
    let loop_op = module.walk_of::<LoopOp>(&ir).next().unwrap();
    (ir, module, loop_op)
}

#[track_caller]
fn check<T>(body: &str, edit: impl FnOnce(&mut Ir, ModuleOp, LoopOp) -> T, expected: Expect) {
    let (mut ir, module, loop_op) = parse(body);
    edit(&mut ir, module, loop_op);
    let text = checked_text(&ir, module);
    let lines: Vec<&str> = text.lines().filter_map(|line| line.strip_prefix("    ")).collect();
    expected.assert_eq(&(lines.join("\n") + "\n"));
}

#[track_caller]
fn check_invalid(body: &str, expected: Expect) {
    let error = Ir::new(&Context::new(dialects())).parse(function(body)).unwrap_err();
    expected.assert_eq(error.message());
}

#[test]
fn an_edge_yields_only_its_own_exits() {
    let (ir, _, loop_op) = parse(&two_way_loop(FORK, BREAK, CONTINUE));
    let edges = loop_op.edges(&ir);
    let sources = |edge: &Edge| -> Vec<&str> {
        edge.source_values(&ir, *loop_op).map(|(source, _)| source.name(&ir)).collect()
    };
    let found: Vec<_> = edges.iter().map(sources).collect();
    assert_eq!(found, [&["sl.loop"][..], &["sl.continue"], &["sl.break"], &[], &[], &[]]);
    let never_taken: Vec<_> = edges.iter().map(|edge| edge.is_never_taken(&ir)).collect();
    assert_eq!(never_taken, [false, false, false, true, true, true]);
}

#[test]
#[should_panic = "only an edge from a region"]
fn an_edge_from_the_op_cannot_be_restricted() {
    let _ = Edge::skip().from_terminator::<BreakOp>();
}

#[test]
fn each_terminator_is_verified_against_its_own_edges() {
    check_invalid(
        &two_way_loop(FORK, "sl.break %i : i64", CONTINUE),
        expect![
            "'sl.loop' op passes 'i64' as value #0, where 'i1' should be, from 'sl.break' in region #0 to its results"
        ],
    );
    check_invalid(
        &two_way_loop(FORK, BREAK, "sl.continue"),
        expect![
            "'sl.loop' op passes 0 values where 1 should be, from 'sl.continue' in region #0 to region #0"
        ],
    );
}

#[test]
fn an_exit_that_returns_must_take_an_edge() {
    check_invalid(
        &two_way_loop(FORK, BREAK, "sl.anywhere"),
        expect!["'sl.anywhere' op ends region #0 of 'sl.loop', which has no edge from it"],
    );
    check_invalid(
        &two_way_loop(FORK, BREAK, r#""t.unknown"() : () -> ()"#),
        expect!["'t.unknown' op ends region #0 of 'sl.loop', which has no edge from it"],
    );
    parse(&two_way_loop(FORK, BREAK, "sl.abort"));
}

#[test]
fn a_break_cannot_end_a_nested_region() {
    check_invalid(
        r#"sl.loop() { "t.if"() ({ sl.break }) : () -> ()  sl.continue } : () -> ()"#,
        expect!["'sl.break' op must stand directly in 'sl.loop'"],
    );
    check_invalid(
        r#"sl.loop() { sl.break } {also = "sl.anywhere"} : () -> ()"#,
        expect![
            "'sl.loop' op has an edge from 'sl.anywhere', which must declare its `parent` ops, so that it cannot end a nested region"
        ],
    );
    check_invalid(
        r#"sl.loop() { sl.break } {also = "sl.loop"} : () -> ()"#,
        expect!["'sl.loop' op has an edge from 'sl.loop', which is not a terminator"],
    );
}

#[test]
fn a_nested_op_shares_a_terminator_only_if_it_names_it() {
    let body =
        "sl.loop() { sl.block { sl.scope { sl.continue }  sl.continue }  sl.break } : () -> ()";
    check_invalid(
        body,
        expect![
            "'sl.continue' op cannot leave 'sl.loop' from a region of 'sl.scope'; if it is to leave 'sl.scope', that op must name it in an edge or with `ends_in`"
        ],
    );
    parse("sl.loop() { sl.block { sl.continue }  sl.break } : () -> ()");
    parse("sl.loop() { sl.loop() { sl.continue } : () -> ()  sl.break } : () -> ()");
}

#[test]
fn a_loop_without_a_continue_terminates() {
    let (ir, _, loop_op) = parse(&two_way_loop(FORK, BREAK, BREAK));
    assert!(loop_op.always_terminates(&ir));
    let (ir, _, loop_op) = parse(&two_way_loop(FORK, BREAK, CONTINUE));
    assert!(!loop_op.always_terminates(&ir));
}

#[test]
fn sccp_sends_each_constant_to_its_own_place() {
    let entry = format!(r#""t.use"(%i) : (i64) -> ()  {FORK}"#);
    let leave = "%true = arith.constant true  sl.break %true : i1";
    let again = "%again = arith.constant 7 : i64  sl.continue %again : i64";
    let body = two_way_loop(&entry, leave, again).replace("(%n)", "(%seven)");
    let body = format!("%seven = arith.constant 7 : i64  {body}  {USE}");
    check(
        &body,
        |ir, module, _| sccp::run(ir, module),
        expect![[r#"
        %true = arith.constant true
        %c7_i64 = arith.constant 7 : i64
        %0 = sl.loop(%c7_i64) {
        ^bb0(%arg3: i64):
          "t.use"(%c7_i64) : (i64) -> ()
          cf.cond_br %arg0, ^bb1, ^bb2
        ^bb1:  // pred: ^bb0
          sl.break %true : i1
        ^bb2:  // pred: ^bb0
          sl.continue %c7_i64 : i64
        } : (i64) -> i1
        "t.use"(%true) : (i1) -> ()
        return
    "#]],
    );
}

#[test]
fn sccp_ignores_a_continue_that_is_not_reached() {
    let entry = "%done = arith.cmpi eq, %i, %seven : i64  cf.cond_br %done, ^leave, ^again";
    let body = two_way_loop(entry, "sl.break %done : i1", "sl.continue %n : i64");
    let body =
        format!("%seven = arith.constant 7 : i64  {}  {USE}", body.replace("(%n)", "(%seven)"));
    check(
        &body,
        |ir, module, _| sccp::run(ir, module),
        expect![[r#"
        %true = arith.constant true
        %c7_i64 = arith.constant 7 : i64
        %0 = sl.loop(%c7_i64) {
        ^bb0(%arg3: i64):
          cf.cond_br %true, ^bb1, ^bb2
        ^bb1:  // pred: ^bb0
          sl.break %true : i1
        ^bb2:  // pred: ^bb0
          sl.continue %arg1 : i64
        } : (i64) -> i1
        "t.use"(%true) : (i1) -> ()
        return
    "#]],
    );
}

#[test]
fn an_exit_without_values_does_not_borrow_those_of_another() {
    let body = format!(
        r#"%seven = arith.constant 7 : i64
           sl.loop(%seven) {{
           ^entry(%i: i64):
             "t.use"(%i) : (i64) -> ()
             {FORK}
           ^leave:
             sl.retry
           ^again:
             sl.continue %seven : i64
           }} : (i64) -> ()"#
    );
    let (mut ir, module, loop_op) = parse(&body);
    sccp::run(&mut ir, module);
    assert!(!region_flow::forward_values(&mut ir, loop_op));
    assert!(loop_op.body(&ir).arguments(&ir).all(|argument| argument.is_used(&ir)));
    assert!(capture::into_slots(&mut ir, loop_op).is_err());
}

#[test]
fn next_from_exit_tells_terminators_apart() {
    for (terminator, condition, leaves) in [
        ("sl.break_if", true, true),
        ("sl.break_if", false, false),
        ("sl.continue_if", true, false),
        ("sl.continue_if", false, true),
    ] {
        let (mut ir, _, loop_op) = parse(&format!(
            r#"%flag = arith.constant {condition}
               sl.loop() {{ "{terminator}"(%flag) : (i1) -> () }} : () -> ()"#
        ));
        let is_inlined = region_flow::inline_certain_path(&mut OpBuilder::new(&mut ir), loop_op);
        assert_eq!(is_inlined, leaves, "{terminator} {condition}");
    }
}

/// Finds the ops that need each value.
struct Needs;

impl Backward for Needs {
    type State = HandleSet<Op>;

    fn unknown(&mut self, _: &Ir, _: Value, user: Op) -> Self::State {
        [user].into_iter().collect()
    }

    fn transfer(&mut self, _: &Ir, _: Op, _: &[&Self::State]) -> Option<Vec<Self::State>> {
        None
    }
}

#[test]
fn needs_go_back_along_the_edges_of_each_terminator() {
    let (ir, module, _) = parse(
        r#"%r = sl.loop(%n) {
           ^entry(%i: i64):
             %broken, %continued, %flag = "t.make"() : () -> (i64, i64, i1)
             "t.inside"(%i) : (i64) -> ()
             cf.cond_br %c, ^leave, ^other
           ^leave:
             sl.break %broken : i64
           ^other:
             cf.cond_br %c, ^again, ^either
           ^again:
             sl.continue %continued : i64
           ^either:
             "sl.break_if"(%flag, %n) : (i1, i64) -> ()
           } : (i64) -> i64
           "t.after"(%r) : (i64) -> ()"#,
    );
    let solution = dataflow::backward(&ir, module, &mut Needs);
    let make = module.walk(&ir).find(|op| op.name(&ir) == "t.make").unwrap();
    let users = |value| -> Vec<&str> {
        solution.state(value).unwrap().iter().map(|op| op.name(&ir)).collect()
    };
    let found: Vec<_> = make.results(&ir).map(users).collect();
    assert_eq!(found, [["t.after"], ["t.inside"], ["sl.break_if"]]);
}

#[test]
fn the_slots_of_break_and_continue_are_pruned_separately() {
    let prune = |ir: &mut Ir, _, loop_op| assert!(prune::dead_results(ir, loop_op));
    check(
        &format!("{}  {USE}", two_way_loop(FORK, BREAK, CONTINUE)),
        prune,
        expect![[r#"
        %0 = sl.loop() {
          cf.cond_br %arg0, ^bb1, ^bb2
        ^bb1:  // pred: ^bb0
          sl.break %arg0 : i1
        ^bb2:  // pred: ^bb0
          sl.continue
        } : () -> i1
        "t.use"(%0) : (i1) -> ()
        return
    "#]],
    );
    let entry = format!(r#""t.use"(%i) : (i64) -> ()  {FORK}"#);
    check(
        &two_way_loop(&entry, BREAK, CONTINUE),
        prune,
        expect![[r#"
        sl.loop(%arg1) {
        ^bb0(%arg3: i64):
          "t.use"(%arg3) : (i64) -> ()
          cf.cond_br %arg0, ^bb1, ^bb2
        ^bb1:  // pred: ^bb0
          sl.break
        ^bb2:  // pred: ^bb0
          sl.continue %arg3 : i64
        } : (i64) -> ()
        return
    "#]],
    );
}

#[test]
fn the_slots_of_an_edge_that_is_never_taken_come_and_go() {
    let body = two_way_loop(FORK, CONTINUE, CONTINUE);
    check(
        &body,
        |ir, _, loop_op| prune::dead_results(ir, loop_op),
        expect![[r#"
        sl.loop() {
          cf.cond_br %arg0, ^bb1, ^bb2
        ^bb1:  // pred: ^bb0
          sl.continue
        ^bb2:  // pred: ^bb0
          sl.continue
        } : () -> ()
        return
    "#]],
    );
    let add_slot = |ir: &mut Ir, _, loop_op: LoopOp| {
        let value = loop_op.parent_block(ir).unwrap().argument_at(ir, 2);
        slots::add_slots(ir, loop_op, &[value]).unwrap();
    };
    check(
        &body,
        add_slot,
        expect![[r#"
        %0:2 = sl.loop(%arg1, %arg2) {
        ^bb0(%arg3: i64, %arg4: i32):
          cf.cond_br %arg0, ^bb1, ^bb2
        ^bb1:  // pred: ^bb0
          sl.continue %arg3, %arg4 : i64, i32
        ^bb2:  // pred: ^bb0
          sl.continue %arg3, %arg4 : i64, i32
        } : (i64, i32) -> (i1, i32)
        return
    "#]],
    );
}

#[test]
fn a_variable_is_lifted_through_break_and_continue() {
    let entry = format!(
        "%old = var.get %x : i32  %new = arith.addi %old, %a : i32  var.set %x, %new : i32  {FORK}"
    );
    let body = format!(
        r#"%x = var.new  {}  %last = var.get %x : i32  "t.use"(%last) : (i32) -> ()"#,
        two_way_loop(&entry, BREAK, CONTINUE)
    );
    check(
        &body,
        |ir, module, _| assert!(lift::variables(ir, module)),
        expect![[r#"
        %c0_i32 = arith.constant 0 : i32
        %0:2 = sl.loop(%arg1, %c0_i32) {
        ^bb0(%arg3: i64, %arg4: i32):
          %1 = arith.addi %arg4, %arg2 : i32
          cf.cond_br %arg0, ^bb1, ^bb2
        ^bb1:  // pred: ^bb0
          sl.break %arg0, %1 : i1, i32
        ^bb2:  // pred: ^bb0
          sl.continue %arg3, %1 : i64, i32
        } : (i64, i32) -> (i1, i32)
        "t.use"(%0#1) : (i32) -> ()
        return
    "#]],
    );
}

#[test]
fn a_variable_stays_if_its_value_could_not_reach_every_exit() {
    let body = two_way_loop(&format!("var.set %x, %a : i32  {FORK}"), BREAK, "sl.retry");
    let (mut ir, module, _) = parse(&format!("%x = var.new  {body}"));
    assert!(!lift::variables(&mut ir, module));
}

#[test]
fn a_slot_that_is_read_only_after_the_loop_starts_with_the_initial_value() {
    let body = r#"
      %x = var.new
      var.set %x, %a : i32
      sl.loop() {
        %new = "t.next"() : () -> i32
        var.set %x, %new : i32
        "sl.break_if"(%c) : (i1) -> ()
      } : () -> ()
      %last = var.get %x : i32
      "t.use"(%last) : (i32) -> ()"#;
    check(
        body,
        |ir, module, _| assert!(lift::variables(ir, module)),
        expect![[r#"
        %c0_i32 = arith.constant 0 : i32
        %0 = sl.loop(%c0_i32) {
        ^bb0(%arg3: i32):
          %1 = "t.next"() : () -> i32
          "sl.break_if"(%arg0, %1) : (i1, i32) -> ()
        } : (i32) -> i32
        "t.use"(%0) : (i32) -> ()
        return
    "#]],
    );
}

#[test]
fn a_variable_gains_a_slot_only_at_the_terminators_that_need_it() {
    let store = "var.set %x, %a : i32";
    let print = r#"%seen = var.get %x : i32  "t.use"(%seen) : (i32) -> ()"#;
    let body = two_way_loop(&format!("{print}  {FORK}"), BREAK, &format!("{store}  {CONTINUE}"));
    check(
        &format!("%x = var.new  {body}"),
        |ir, module, _| assert!(lift::variables(ir, module)),
        expect![[r#"
            %c0_i32 = arith.constant 0 : i32
            %0 = sl.loop(%arg1, %c0_i32) {
            ^bb0(%arg3: i64, %arg4: i32):
              "t.use"(%arg4) : (i32) -> ()
              cf.cond_br %arg0, ^bb1, ^bb2
            ^bb1:  // pred: ^bb0
              sl.break %arg0 : i1
            ^bb2:  // pred: ^bb0
              sl.continue %arg3, %arg2 : i64, i32
            } : (i64, i32) -> i1
            return
        "#]],
    );
}

#[test]
fn values_expand_along_break_and_continue() {
    let convert = |ir: &mut Ir, module: ModuleOp, _| {
        let types = TypeConverter::new()
            .expand(|ctx, ty| (ty == ctx.int_type(64)).then(|| vec![ctx.int_type(32); 2]));
        let target = Target::new().others_legal_if(|ir, op| types.is_signature_legal(ir, op));
        conversion::full(ir, module, &target, &types, &types.signature_patterns()).unwrap();
    };
    check(
        &two_way_loop(FORK, BREAK, CONTINUE),
        convert,
        expect![[r#"
        %0 = sl.loop(%arg1, %arg2) {
        ^bb0(%arg4: i32, %arg5: i32):
          cf.cond_br %arg0, ^bb1, ^bb2
        ^bb1:  // pred: ^bb0
          sl.break %arg0 : i1
        ^bb2:  // pred: ^bb0
          sl.continue %arg4, %arg5 : i32, i32
        } : (i32, i32) -> i1
        return
    "#]],
    );
}

#[test]
fn a_region_with_several_terminators_is_not_outlined() {
    let body = two_way_loop(FORK, "sl.break %i : i64", CONTINUE).replace("-> i1", "-> i64");
    let (mut ir, _, loop_op) = parse(&body);
    let region = loop_op.body(&ir);
    let tables = &mut SymbolTables::new();
    let error = outline::body(&mut ir, region, "g", &func::Outlining, tables).unwrap_err();
    expect!["'sl.continue' op cannot be outlined: the region's first exit is another terminator, and a return cannot say which"].assert_eq(error.message());
    assert!(outline::region(&mut ir, region, "g", &func::Outlining, tables).is_err());
}

#[test]
fn only_a_region_that_ends_in_break_leads_to_the_results() {
    for (terminator, leaves) in [("sl.break", true), ("sl.continue", false)] {
        let body = format!(r#"sl.loop() {{ "t.work"() : () -> ()  {terminator} }} : () -> ()"#);
        let (mut ir, _, loop_op) = parse(&body);
        assert_eq!(nest::dissolve(&mut ir, loop_op).is_ok(), leaves, "{terminator}");
    }
}
