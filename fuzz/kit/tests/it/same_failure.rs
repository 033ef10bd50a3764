//! A reduced program fails in the same way as the original.
//!
//! Each pass here has two bugs. The program shows the first, and a smaller program would show the
//! second.

use regionir::dialects::{self, arith, func};
use regionir::prelude::*;
use regionir::transforms::pass;
use regionir_testkit::{Checker, Failure, FailureKind, Generator, Program};

const PROGRAM: &str = "
  func.func private @helper(%x: i32, %y: i32) -> i32 {
    %difference = arith.subi %x, %y : i32
    return %difference : i32
  }
  func.func @main(%x: i32, %y: i32) -> i32 {
    %r = call @helper(%x, %y) : (i32, i32) -> i32
    return %r : i32
  }";

fn pass_of(name: &'static str, edit: fn(&mut Ir, Op)) -> impl Pass {
    pass::from_fn(name, "", move |ir, root, _| {
        edit(ir, root);
        Ok(())
    })
}

fn failure_of(pipeline: impl Into<Pipeline>) -> Failure {
    let ctx = Context::new(dialects::standard());
    let program = Program::parse(&ctx, PROGRAM).unwrap();
    Checker::new(Generator::new(&ctx)).check_program(&pipeline.into(), &program).unwrap_err()
}

fn first<O: DeclaredOp>(ir: &Ir, root: Op) -> Option<O> {
    root.walk_of::<O>(ir).next()
}

fn swap_subtraction(ir: &mut Ir, root: Op) {
    if let Some(op) = first::<arith::SubIOp>(ir, root) {
        ir.set_operands(op, &[op.rhs(ir), op.lhs(ir)]);
    }
}

/// Gives another argument to each function that `is_chosen` accepts, if there are no calls.
fn add_arguments(ir: &mut Ir, root: Op, is_chosen: fn(&Ir, Op) -> bool) {
    if first::<func::CallOp>(ir, root).is_some() {
        return;
    }
    let flag = ir.bool_type();
    for op in root.walk(ir).filter(|&op| is_chosen(ir, op)).collect::<Vec<_>>() {
        let Some(function) = op.interface::<dyn Function>(ir) else { continue };
        let Some(entry) = function.body(ir).entry(ir) else { continue };
        let (inputs, results) = function.function_type(ir).signature(ir).unwrap();
        let inputs = inputs.iter().chain([&flag]).map(|&ty| (ty, None)).collect();
        let results = results.iter().map(|&ty| (ty, None)).collect();
        function.set_signature(ir, &Signature { inputs, results });
        ir.add_argument(entry, op.loc(ir), flag);
    }
}

fn is_helper(ir: &Ir, op: Op) -> bool {
    op.symbol_name(ir) == Some(ir.ident("helper"))
}

#[test]
fn a_wrong_result_does_not_become_a_changed_signature() {
    let failure = failure_of(pass_of("lower", |ir, root| {
        swap_subtraction(ir, root);
        add_arguments(ir, root, is_helper);
    }));
    assert!(failure.message().starts_with("In @main("), "{failure}");
    assert!(failure.message().contains("result 0 differs"), "{failure}");
    assert_eq!(failure.program().unwrap().op_count(), 3, "{failure}");

    let failure = failure_of(pass_of("lower", |ir, root| {
        swap_subtraction(ir, root);
        add_arguments(ir, root, |_, _| true);
    }));
    assert!(failure.message().contains("result 0 differs"), "{failure}");
}

#[test]
fn a_private_function_does_not_become_the_entry() {
    let failure = failure_of(pass_of("swap", swap_subtraction));
    assert!(failure.message().starts_with("In @main("), "{failure}");
}

#[test]
fn a_panic_stays_that_panic() {
    let failure = failure_of(pass_of("crash", |ir, root| {
        let count = root.walk(ir).count();
        assert!(first::<arith::SubIOp>(ir, root).is_none(), "a subtraction among {count} ops");
        panic!("no subtraction");
    }));
    assert!(failure.message().contains("a subtraction among 4 ops"), "{failure}");
}

#[test]
fn a_panic_from_another_thread_keeps_its_message() {
    let failure = failure_of(pass_of("crash", |ir, root| {
        let has_subtraction = first::<arith::SubIOp>(ir, root).is_some();
        let payload = if has_subtraction { "a subtraction" } else { "too simple" };
        std::panic::resume_unwind(Box::new(payload));
    }));
    assert!(failure.message().ends_with("a subtraction"), "{failure}");
}

#[test]
fn a_verifier_error_stays_that_error() {
    let failure = failure_of(pass_of("break", |ir, root| {
        if let Some(op) = first::<arith::SubIOp>(ir, root) {
            ir.set_operands(op, &[op.result(ir), op.rhs(ir)]);
        } else if let Some(op) = first::<func::ReturnOp>(ir, root) {
            ir.erase_op(op);
        }
    }));
    assert_eq!(failure.kind(), FailureKind::Invalid);
    assert!(failure.message().contains("does not dominate"), "{failure}");
    assert_eq!(failure.program().unwrap().op_count(), 3, "{failure}");
}

#[test]
fn an_error_stays_that_error() {
    let failure = failure_of(pass::from_fn("refuse", "", |ir, root, _| {
        let has_subtraction = first::<arith::SubIOp>(ir, root).is_some();
        Err(root.error(ir, if has_subtraction { "subtracts" } else { "is too simple" }))
    }));
    assert!(failure.message().contains("subtracts"), "{failure}");
}

#[test]
fn a_failure_stays_in_its_pass() {
    let with_calls = pass_of("with-calls", |ir, root| {
        if first::<func::CallOp>(ir, root).is_some() {
            swap_subtraction(ir, root);
        }
    });
    let without_calls = pass_of("without-calls", |ir, root| {
        if first::<func::CallOp>(ir, root).is_none() {
            swap_subtraction(ir, root);
        }
    });
    let failure = failure_of(Pipeline::from(with_calls).then(without_calls));
    assert_eq!(failure.pass(), Some("with-calls"), "{failure}");
    let Program { ir, module, .. } = failure.program().unwrap();
    assert!(first::<func::CallOp>(ir, *module).is_some(), "{failure}");
}
