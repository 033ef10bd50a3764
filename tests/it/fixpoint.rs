//! The greedy driver reaches the fixpoint on long chains and wide ops, and stops only patterns that
//! never settle.

use std::cell::Cell;

use regionir::dialects::{arith, scf};
use regionir::prelude::*;
use regionir::transforms::canonicalize;
use regionir::transforms::pass::PassManager;
use regionir::transforms::patterns::{self, GreedyOptions, Order, Patterns};

use crate::support::{checked_text, parse, parse_in};

/// Far fewer rounds than the chains below have links.
const FEW_ROUNDS: usize = 8;

/// Canonicalizes `text` in at most `rounds` rounds, in each order. Checks that this reaches the
/// fixpoint, and returns how many ops named `name` are left.
#[track_caller]
fn count_at_fixpoint(text: &str, rounds: Option<usize>, name: &str) -> usize {
    let counts = [Order::TopDown, Order::BottomUp].map(|order| {
        let (mut ir, module) = parse(text);
        let mut options = GreedyOptions::default();
        options.order = order;
        options.max_iterations = rounds;
        patterns::apply_checked(&mut ir, module, &Patterns::canonical(), options).unwrap();
        checked_text(&ir, module);
        assert!(!canonicalize::run(&mut ir, module));
        module.walk(&ir).filter(|op| op.name(&ir) == name).count()
    });
    assert_eq!(counts[0], counts[1]);
    counts[0]
}

fn list(count: usize, item: impl Fn(usize) -> String) -> String {
    (0..count).map(item).collect::<Vec<_>>().join(", ")
}

/// A loop that carries `count` values `%x<k>`, which all start as `%a`. `step` defines `%y<k>`, the
/// next value of `%x<k>`, for each but the first, which stays `%a`.
fn wide_loop(count: usize, step: impl Fn(usize) -> String) -> String {
    let types = list(count, |_| "i64".into());
    let inits = list(count, |k| format!("%x{k} = %a"));
    let steps: String = (1..count).map(|k| step(k) + "\n").collect();
    let next = list(count, |k| if k == 0 { "%a".into() } else { format!("%y{k}") });
    let results = list(count, |k| format!("%r#{k}"));
    format!(
        "func.func @f(%from: index, %to: index, %a: i64) -> ({types}) {{
           %r:{count} = scf.for %i = %from to %to step %to iter_args({inits}) -> ({types}) {{
             {steps} scf.yield {next} : {types}
           }}
           return {results} : {types}
         }}"
    )
}

#[test]
fn loop_values_that_fold_one_after_another_take_few_rounds() {
    let first_that_changes = 150;
    let text = wide_loop(200, |k| match k {
        _ if k == first_that_changes => format!("%y{k} = arith.muli %x{k}, %x{} : i64", k - 1),
        _ => format!("%y{k} = arith.andi %x{}, %a : i64", k - 1),
    });
    assert_eq!(count_at_fixpoint(&text, Some(FEW_ROUNDS), "arith.andi"), 49);
}

#[test]
fn loop_values_that_decide_conditions_one_after_another_take_few_rounds() {
    let text = wide_loop(400, |k| {
        format!(
            r#"%same{k} = arith.cmpi eq, %x{}, %a : i64
               %y{k} = scf.if %same{k} -> i64 {{ scf.yield %a : i64 }} else {{
                 %other = "t.other"() : () -> i64
                 scf.yield %other : i64
               }}"#,
            k - 1
        )
    });
    assert_eq!(count_at_fixpoint(&text, Some(FEW_ROUNDS), "t.other"), 0);
}

/// No fold shows that `(x + 1) + (-1)` is `x`, so each link takes a round.
#[test]
fn a_chain_that_only_patterns_can_follow_is_followed_to_its_end() {
    let text = wide_loop(40, |k| {
        format!(
            "%minus{k} = arith.constant -1 : i64
             %same{k} = arith.cmpi eq, %x{}, %a : i64
             %wide{k} = arith.extui %same{k} : i1 to i64
             %b{k} = arith.addi %a, %wide{k} : i64
             %y{k} = arith.addi %b{k}, %minus{k} : i64",
            k - 1
        )
    });
    assert_eq!(count_at_fixpoint(&text, None, "arith.cmpi"), 0);
}

#[test]
fn branches_that_decide_each_other_take_few_rounds() {
    let link = |k| {
        format!(
            r#"^test{k}(%c{k}: i1): cf.cond_br %c{k}, ^yes{k}, ^no{k}
               ^yes{k}: "t.yes"() : () -> ()  cf.br ^test{next}(%true : i1)
               ^no{k}: %u{k} = "t.no"() : () -> i1  cf.cond_br %u{k}, ^no{k}, ^test{next}(%u{k} : i1)
               "#,
            next = k + 1
        )
    };
    let links: String = (0..300).map(link).collect();
    let text = format!(
        "func.func @f() -> i1 {{
           %true = arith.constant true
           cf.br ^test0(%true : i1)
           {links}
           ^test300(%last: i1): return %last : i1
         }}"
    );
    assert_eq!(count_at_fixpoint(&text, Some(FEW_ROUNDS), "cf.cond_br"), 0);
    assert_eq!(count_at_fixpoint(&text, Some(FEW_ROUNDS), "t.yes"), 300);
}

#[test]
fn a_nest_on_one_condition_takes_few_rounds() {
    let depth = 300;
    let open =
        |k| format!("%c{k} = arith.andi %c, %c : i1\nscf.if %c{k} {{\n\"t.work\"() : () -> ()\n");
    let opens: String = (0..depth).map(open).collect();
    let closes = "}\n".repeat(depth);
    let text = format!("func.func @f(%c: i1) {{\n{opens}{closes}return\n}}");
    assert_eq!(count_at_fixpoint(&text, Some(FEW_ROUNDS), "scf.if"), 1);
}

#[test]
fn sharing_constants_calls_for_no_further_round() {
    let text = r#"%a = arith.constant 1 : i8  %b = arith.constant 1 : i8
                  "t.use"(%a, %b) : (i8, i8) -> ()"#;
    assert_eq!(count_at_fixpoint(text, Some(1), "arith.constant"), 1);
}

#[test]
fn an_op_with_regions_that_a_pattern_makes_is_visited_in_the_same_round() {
    let (mut ir, module) =
        parse(r#"func.func @f(%c: i1) { scf.if %c { "t.effect"() : () -> () } return }"#);
    let copies_left = Cell::new(100);
    let patterns = Patterns::new().on(|b, op: scf::IfOp| {
        if copies_left.get() == 0 {
            return false;
        }
        copies_left.set(copies_left.get() - 1);
        let copy = b.clone_op(op);
        b.move_op(copy, InsertionPoint::Before(*op));
        b.erase_op(op);
        true
    });
    let mut options = GreedyOptions::default();
    options.max_iterations = Some(2);
    assert!(patterns::apply_with(&mut ir, module, &patterns, options).has_converged);
    assert_eq!(copies_left.get(), 0);
}

/// Swaps its operands whenever it is asked to canonicalize itself.
#[op("toy.restless", implements(Canonicalize), format = "$first `,` $second attr-dict")]
pub struct RestlessOp {
    #[ty(= I1)]
    first: Operand,
    #[ty(= I1)]
    second: Operand,
}

impl Canonicalize for RestlessOp {
    fn canonicalize(&self, b: &mut OpBuilder<'_>) -> bool {
        let swapped = [self.second(b), self.first(b)];
        b.set_operands(*self, &swapped);
        true
    }
}

#[test]
fn the_pass_warns_when_the_fuel_runs_out() {
    let dialects = regionir::dialects::standard().with(Dialect::new("toy").op::<RestlessOp>());
    let (mut ir, module) =
        parse_in(dialects, "func.func @f(%a: i1, %b: i1) {\ntoy.restless %a, %b\nreturn }");
    let mut manager = PassManager::new();
    manager.run(&mut ir, module, &canonicalize::pass().into()).unwrap();
    let [warning] = &manager.take_warnings()[..] else { panic!("one warning is expected") };
    assert_eq!(
        warning.message(),
        "a pattern on 'toy.restless' never settles: it still applied when the driver ran out of fuel"
    );
    assert_eq!(warning.position().unwrap().1, 2);
}

/// Erases itself, and the last function of the module.
#[op("toy.evict", implements(Canonicalize), format = "attr-dict")]
pub struct EvictOp;

impl Canonicalize for EvictOp {
    fn canonicalize(&self, b: &mut OpBuilder<'_>) -> bool {
        let function = self.parent_op(b).unwrap();
        let last = function.parent_block(b).unwrap().last_op(b).unwrap();
        b.erase_op(last);
        b.erase_op(*self);
        true
    }
}

#[test]
fn the_pass_skips_a_function_that_a_pattern_has_erased() {
    let dialects = regionir::dialects::standard().with(Dialect::new("toy").op::<EvictOp>());
    let (mut ir, module) =
        parse_in(dialects, "func.func @f() { toy.evict  return }  func.func @g() { return }");
    PassManager::new().run(&mut ir, module, &canonicalize::pass().into()).unwrap();
    assert!(!checked_text(&ir, module).contains("@g"));
}

#[test]
fn patterns_that_undo_each_other_once_a_round_run_out_of_fuel() {
    let (mut ir, module) = parse(r#"scf.execute_region { "t.inner"() : () -> ()  scf.yield }"#);
    let patterns = Patterns::new()
        .on_name("t.inner", |b, inner| {
            let outer = inner.parent_op(b).unwrap();
            let is_marked = outer.attr(b, "t.mark").is_some();
            if !is_marked {
                let mark = b.unit_attr();
                b.set_attr(outer, "t.mark", mark);
            }
            !is_marked
        })
        .on(|b, outer: scf::ExecuteRegionOp| b.remove_attr(outer, "t.mark").is_some());
    let rewritten = patterns::apply_with(&mut ir, module, &patterns, GreedyOptions::default());
    assert!(!rewritten.has_converged && rewritten.out_of_fuel.is_some());
}

#[test]
fn a_limit_that_the_caller_sets_is_not_blamed_on_a_pattern() {
    let (mut ir, module) =
        parse(&wide_loop(3, |k| format!("%y{k} = arith.andi %x{}, %a : i64", k - 1)));
    let mut options = GreedyOptions::default();
    options.max_iterations = Some(1);
    let error = patterns::apply_checked(&mut ir, module, &Patterns::canonical(), options);
    assert_eq!(
        error.unwrap_err().message(),
        "'builtin.module' op did not converge within the given limit on rounds or rewrites"
    );
}

#[test]
fn a_pattern_that_fails_stops_each_driver() {
    let text = "func.func @f(%a: i8) -> i8 {\n%b = arith.muli %a, %a : i8\nreturn %b : i8 }";
    let patterns =
        Patterns::new().fallible().on(|b, op: arith::MulIOp| Err(op.error(b, "is slow")));
    let (mut ir, module) = parse(text);
    let options = GreedyOptions::default();
    let errors = [
        patterns::apply(&mut ir, module, &patterns).unwrap_err(),
        patterns::apply_with(&mut ir, module, &patterns, options).unwrap_err(),
        patterns::apply_checked(&mut ir, module, &patterns, options).unwrap_err(),
        patterns::apply_once(&mut ir, module, &patterns).unwrap_err(),
    ];
    for error in errors {
        assert_eq!(error.message(), "'arith.muli' op is slow");
    }
}
