//! Each feature appears, and goes when it is switched off.

use std::sync::LazyLock;

use regionir::dialects::arith::{FastMath, FastMathAttr, Overflow, OverflowAttr};
use regionir::dialects::func::{CallOp, FuncOp};
use regionir::dialects::scf::ForOp;
use regionir::prelude::*;
use regionir_testkit::{Feature, Program};

use super::{programs, standard};

static WITH_ALL: LazyLock<Vec<Program>> = LazyLock::new(|| programs(&standard(), 300).collect());

fn without(feature: Feature) -> Vec<Program> {
    programs(&standard().without(feature), 100).collect()
}

/// For how many ops of `programs` `shows` is true.
fn count(programs: &[Program], shows: impl Fn(&Ir, Op) -> bool) -> usize {
    programs
        .iter()
        .map(|program| {
            program.module.walk(&program.ir).filter(|&op| shows(&program.ir, op)).count()
        })
        .sum()
}

/// Checks that some op `shows` the feature when it is on, and none when it is off.
#[track_caller]
fn check(feature: Feature, shows: impl Fn(&Ir, Op) -> bool) {
    assert!(count(&WITH_ALL, &shows) > 0);
    assert_eq!(count(&without(feature), &shows), 0);
}

/// Like `check`, for a construct that also arises by chance: it must become much rarer.
#[track_caller]
fn check_mostly(feature: Feature, shows: impl Fn(&Ir, Op) -> bool) {
    let without: Vec<_> = programs(&standard().without(feature), 300).collect();
    let on = count(&WITH_ALL, &shows);
    let off = count(&without, &shows);
    assert!(on > 3 && on > 2 * off, "{on} with it, {off} without");
}

#[test]
fn a_feature_can_be_switched_on_again() {
    let again = standard().without(Feature::Calls).with(Feature::Calls);
    for (program, original) in programs(&again, 10).zip(&*WITH_ALL) {
        assert_eq!(program.to_string(), original.to_string());
    }
}

/// How many regions there are between `op` and the definition of `value`.
fn distance(ir: &Ir, op: Op, value: Value) -> usize {
    let regions = std::iter::successors(op.parent_region(ir), |region| region.parent_region(ir));
    regions.take_while(|&region| Some(region) != value.parent_region(ir)).count()
}

fn callee(ir: &Ir, op: Op) -> Option<FuncOp> {
    let name = op.cast::<CallOp>(ir)?.attr(ir, "callee")?;
    SymbolTables::new().resolve(ir, op, name)?.cast(ir)
}

#[test]
fn regions() {
    check(Feature::Regions, |ir, op| op.ancestors(ir).count() > 2);
    assert!(count(&WITH_ALL, |ir, op| op.ancestors(ir).count() >= 5) > 0);
}

#[test]
fn loops() {
    check(Feature::Loops, |ir, op| op.interface::<dyn Loop>(ir).is_some());
}

#[test]
fn zero_trip_loops() {
    check(Feature::ZeroTripLoops, |ir, op| {
        op.cast::<ForOp>(ir)
            .and_then(|for_op| for_op.trip_count(ir))
            .is_some_and(|trips| trips.is_zero())
    });
}

#[test]
fn captures() {
    let captures =
        |ir: &Ir, op: Op, depth| op.operands(ir).any(|operand| distance(ir, op, operand) >= depth);
    check(Feature::Captures, |ir, op| captures(ir, op, 1));
    assert!(count(&WITH_ALL, |ir, op| captures(ir, op, 3)) > 0);
}

#[test]
fn dead_slots() {
    check_mostly(Feature::DeadSlots, |ir, op| {
        op.regions(ir).len() > 0 && op.results(ir).any(|result| !result.is_used(ir))
    });
}

#[test]
fn cyclic_slots() {
    check_mostly(Feature::DeadSlots, |ir, op| {
        let Some(op) = op.cast::<ForOp>(ir) else { return false };
        let yielded = op.body(ir).exits(ir).next().unwrap().operands(ir);
        op.iter_args(ir).zip(yielded).zip(op.results(ir)).any(|((argument, next), result)| {
            let feeds_only_itself =
                argument.has_one_use(ir) && argument.users(ir).eq(next.defining_op(ir));
            feeds_only_itself && next.has_one_use(ir) && !result.is_used(ir)
        })
    });
}

#[test]
fn dead_code() {
    check_mostly(Feature::DeadCode, |ir, op| {
        op.parent_block(ir).is_some_and(|block| !block.is_entry(ir) && !block.is_used(ir))
    });
}

#[test]
fn branches() {
    check(Feature::Branches, |ir, op| op.successors(ir).len() > 0);
    let returns_early = |ir: &Ir, op: Op| op.regions(ir).any(|region| region.exits(ir).count() > 1);
    assert!(count(&WITH_ALL, returns_early) > 0);
}

#[test]
fn back_edges() {
    check(Feature::BackEdges, |ir, op| {
        let mut pending: Vec<_> = op.successors(ir).collect();
        let mut reached = HandleSet::new();
        while let Some(block) = pending.pop() {
            if reached.insert(block) {
                pending.extend(block.successors(ir));
            }
        }
        op.parent_block(ir).is_some_and(|block| reached.contains(block))
    });
}

#[test]
fn calls() {
    check(Feature::Calls, |ir, op| op.interface::<dyn Call>(ir).is_some());
    for visibility in [regionir::Visibility::Public, regionir::Visibility::Private] {
        let calls = |ir: &Ir, op| {
            callee(ir, op).is_some_and(|function| function.visibility(ir) == visibility)
        };
        assert!(count(&WITH_ALL, calls) > 0);
    }
}

#[test]
fn declarations() {
    check(Feature::Declarations, |ir, op| {
        callee(ir, op).is_some_and(|function| function.body(ir).is_empty(ir))
    });
}

#[test]
fn recursion() {
    let is_cycle = |ir: &Ir, op: Op, length: usize| {
        let first_callee = |function: &FuncOp| function.walk(ir).find_map(|op| callee(ir, op));
        let last = std::iter::successors(callee(ir, op), first_callee).nth(length - 1);
        last.is_some() && last == op.parent_of(ir)
    };
    check(Feature::Recursion, |ir, op| is_cycle(ir, op, 1));
    assert!(count(&WITH_ALL, |ir, op| is_cycle(ir, op, 2) && !is_cycle(ir, op, 1)) > 0);
}

#[test]
fn effects() {
    check(Feature::Effects, |ir, op| {
        op.name(ir) == "cf.assert"
            || callee(ir, op).is_some_and(|function| function.body(ir).is_empty(ir))
    });
}

#[test]
fn duplicates() {
    check_mostly(Feature::Duplicates, |ir, op| {
        let Some(operand) = op.operands(ir).next() else { return false };
        let is_same = |other: Op| {
            (other.name(ir), other.properties(ir)) == (op.name(ir), op.properties(ir))
                && other.operands(ir).eq(op.operands(ir))
                && other.result_types(ir).eq(op.result_types(ir))
        };
        // Two loads of one address are not duplicates: a store may come between them.
        op.is_used(ir)
            && op.is_effect_free(ir)
            && operand.users(ir).any(|other| other != op && is_same(other))
    });
}

#[test]
fn invariants() {
    let is_invariant = |ir: &Ir, op: Op| {
        op.parent_op(ir).is_some_and(|parent| parent.interface::<dyn Loop>(ir).is_some())
            && op.is_used(ir)
            && !op.operands(ir).is_empty()
            && op
                .operands(ir)
                .all(|operand| distance(ir, op, operand) > 0 || operand.constant(ir).is_some())
    };
    let share = |programs: &[Program]| {
        let in_loop = |ir: &Ir, op: Op| {
            op.parent_op(ir).is_some_and(|parent| parent.interface::<dyn Loop>(ir).is_some())
        };
        count(programs, is_invariant) * 1000 / count(programs, in_loop)
    };
    // A load may vary although its address is invariant, and a guarded loop always has invariants.
    let generator = standard().only(["arith", "cf", "func", "scf"]).without(Feature::GuardedPoison);
    let on = share(&programs(&generator, 300).collect::<Vec<_>>());
    let off = share(&programs(&generator.without(Feature::Invariants), 300).collect::<Vec<_>>());
    assert!(on * 4 > off * 5, "{on} with it, {off} without");
}

#[test]
fn edge_cases() {
    let holds = |ir: &Ir, op: Op, text| op.constant_value(ir) == Some(ir.parse_attr(text).unwrap());
    check(Feature::EdgeCases, |ir, op| holds(ir, op, "-2147483648 : i32"));
    check(Feature::EdgeCases, |ir, op| {
        op.constant_value(ir)
            .and_then(|attr| attr.as_float(ir))
            .is_some_and(|float| float.to_f64().is_nan())
    });
}

#[test]
fn undefined() {
    check(Feature::Undefined, |ir, op| {
        let may_give_poison = |attr: NamedAttr| {
            if let Some(OverflowAttr { flags }) = attr.value.downcast(ir) {
                return flags.contains(Overflow::Nsw) || flags.contains(Overflow::Nuw);
            }
            if let Some(FastMathAttr { flags }) = attr.value.downcast(ir) {
                return flags.contains(FastMath::Nnan) || flags.contains(FastMath::Ninf);
            }
            attr.name.as_bytes(ir) == b"isExact"
        };
        op.attrs(ir).any(may_give_poison)
    });
}

#[test]
fn guarded_poison() {
    check_mostly(Feature::GuardedPoison, |ir, op| {
        let source = |value: Value| value.defining_op(ir)?.operands(ir).get(0)?.defining_op(ir);
        op.name(ir) == "scf.if"
            && source(op.operand_at(ir, 0)).is_some_and(|source| source.name(ir) == "arith.shrui")
    });
}
