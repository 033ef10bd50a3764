//! Mutation testing of the kit: with its default settings, it must find each planted bug and reduce
//! the failing program.

mod bugs;
mod mem2reg;

use regionir::dialects::{self, arith, scf};
use regionir::prelude::*;
use regionir::transforms::pass;
use regionir_testkit::FailureKind::{Behaviour, Invalid, Nondeterminism, Panic};
use regionir_testkit::{Checker, Failure, FailureKind, Generator};

use self::mem2reg::Bug;
use crate::bare;

fn checker(ctx: &Context) -> Checker {
    let checker = Checker::new(Generator::new(ctx));
    // The suite is seeded, but any seed should do.
    let is_seeded = std::env::var_os("PROPTEST_RNG_SEED").is_some();
    if is_seeded { checker } else { checker.seed(0) }
}

#[track_caller]
fn failure_of(checker: &Checker, bug: fn(&mut Ir, Op)) -> Failure {
    let pass = pass::from_fn("planted", "", move |ir, op, _| {
        bug(ir, op);
        Ok(())
    });
    checker.try_check(pass).expect_err("the bug was not found")
}

#[track_caller]
fn assert_found(ctx: &Context, kind: FailureKind, bug: fn(&mut Ir, Op)) {
    let failure = failure_of(&checker(ctx), bug);
    assert_eq!(failure.kind(), kind, "{failure}");
    assert!(failure.program().unwrap().op_count() <= 15, "{failure}");
}

/// Replaying does not depend on the bug, and repeats its whole reduction. So a few bugs stand for all.
#[test]
fn the_seed_of_a_failure_gives_the_same_report() {
    let checker = checker(&Context::new(dialects::standard()));
    for bug in [bugs::fold_self_comparison, bugs::miss_nested_capture] {
        let failure = failure_of(&checker, bug);
        let replayed = failure_of(&checker.clone().replay(failure.seed().unwrap()), bug);
        assert_eq!(replayed.to_string(), failure.to_string());
    }
}

macro_rules! planted {
    ($ctx:expr; $($name:ident: $kind:ident = $bug:expr;)*) => {$(
        #[test]
        fn $name() {
            assert_found(&$ctx, $kind, $bug);
        }
    )*};
}

planted! {
    Context::new(dialects::standard());
    live_slot_pruned: Behaviour = bugs::prune_live_slot::<scf::ForOp>;
    zero_trips_forgotten: Behaviour = bugs::forget_zero_trips::<scf::ForOp>;
    division_hoisted: Behaviour = bugs::hoist_unspeculatable::<arith::DivSIOp>;
    nested_capture_missed: Invalid = bugs::miss_nested_capture;
    outlined_arguments_swapped: Behaviour = bugs::swap_outlined_arguments::<scf::IfOp>;
    comparisons_merged_despite_predicates: Behaviour = bugs::merge_by_operands::<arith::CmpIOp>;
    subtraction_commuted: Behaviour = bugs::commute_subtraction;
    nan_forgotten: Behaviour = bugs::forget_nan;
    nan_assumed_to_equal_itself: Behaviour = bugs::fold_self_comparison;
    endless_loop_erased: Behaviour = bugs::assume_it_ends::<scf::WhileOp>;
    cycle_of_blocks_erased: Behaviour = bugs::assume_it_ends::<scf::ExecuteRegionOp>;
    endless_loop_sunk: Behaviour = bugs::sink_loop;
    call_of_a_cycle_erased: Behaviour = bugs::erase_call_without_effects::<false>;
    endless_recursion_erased: Behaviour = bugs::erase_call_without_effects::<true>;
    condition_on_poison_hoisted: Behaviour = bugs::hoist_branch::<scf::IfOp>;
    bound_of_poison_hoisted: Behaviour = bugs::hoist_branch::<scf::ForOp>;
    guard_joined_by_and: Behaviour = bugs::join_conditions;
    one_predecessor_trusted: Behaviour = bugs::trust_one_predecessor;
    call_with_effects_erased: Behaviour = bugs::erase_unused_call;
    used_op_erased: Panic = bugs::erase_half_used_op;
    names_from_a_global_counter: Nondeterminism = bugs::name_from_global_counter;
}

planted! {
    Context::new(dialects::standard());
    stale_value_on_a_self_loop: Behaviour =
        |ir, op| mem2reg::run(ir, op, Some(Bug::StaleValueOnSelfLoop));
    nested_load_sees_the_initial_value: Behaviour =
        |ir, op| mem2reg::run(ir, op, Some(Bug::NestedLoadSeesInitialValue));
    missing_argument_at_a_join: Behaviour =
        |ir, op| mem2reg::run(ir, op, Some(Bug::MissingArgumentAtJoin));
}

#[test]
fn the_naive_mem2reg_passes_without_a_bug() {
    let pass = pass::from_fn("naive-mem2reg", "", |ir, op, _| {
        mem2reg::run(ir, op, None);
        Ok(())
    });
    let generator = Generator::new(&Context::new(dialects::standard()));
    let summary = Checker::new(generator).cases(200).seed(0).check(pass);
    assert!(summary.changed * 4 > summary.programs, "{summary:?}");
}

planted! {
    bare::context();
    bare_live_slot_pruned: Behaviour = bugs::prune_live_slot::<bare::RepeatOp>;
    bare_zero_trips_forgotten: Behaviour = bugs::forget_zero_trips::<bare::RepeatOp>;
    bare_division_hoisted: Behaviour = bugs::hoist_unspeculatable::<bare::QuotientOp>;
    bare_outlined_arguments_swapped: Behaviour = bugs::swap_outlined_arguments::<bare::EitherOp>;
    bare_reads_merged_across_a_write: Behaviour = bugs::merge_by_operands::<bare::ReadOp>;
    bare_read_hoisted_past_a_write: Behaviour = bugs::hoist_read;
    bare_counted_loop_erased: Behaviour = bugs::erase_loop_without_results;
    bare_endless_loop_erased: Behaviour = bugs::assume_it_ends::<bare::WhileOp>;
    bare_write_sunk_into_a_branch: Behaviour = bugs::sink_write;
}
