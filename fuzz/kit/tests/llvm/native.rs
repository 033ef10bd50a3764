//! The driver of the native oracle. The kit has no back end of its own, so the interpreter stands in
//! for one here.

use std::time::Duration;

use regionir_testkit::{
    Backend, Checker, CommandBackend, FailureKind, Generator, Interpreter, Program,
};

use crate::setup::{context, pipeline};

/// Interprets a program, after it has replaced one text in it by another.
#[derive(Debug)]
struct Interpreted {
    miscompile: (&'static str, &'static str),
}

const CORRECT: Interpreted = Interpreted { miscompile: ("llvm.return", "llvm.return") };

/// A volatile store is an event, so the trace has the output.
const PUTCHAR: &str = "
    llvm.mlir.global internal @stdout(0 : i32) : i32
    llvm.func @putchar(%character: i32) -> i32 {
      %stdout = llvm.mlir.addressof @stdout : !llvm.ptr
      llvm.store volatile %character, %stdout : i32, !llvm.ptr
      llvm.return %character : i32
    }";

impl Backend for Interpreted {
    fn run(&self, program: &Program) -> Result<Vec<u8>, String> {
        let (right, wrong) = self.miscompile;
        let text = program
            .to_string()
            .replace(right, wrong)
            .replace("llvm.func @putchar(i32) -> i32", PUTCHAR);
        // In a whole program, the linker replaces no definition.
        let program = Program::parse(&context(), text.replace(" weak ", " internal ")).unwrap();
        let ir = &program.ir;
        let named = |name: &str| {
            program.entry_points().find(|op| op.symbol_name(ir) == Some(ir.ident(name)))
        };
        let run = Interpreter::new().fuel(1_000_000).run(ir, named("main").unwrap(), &[]);
        run.outcome.map_err(|halt| halt.to_string())?;
        let printed = run.trace.iter().filter(|event| event.op.parent_op(ir) == named("putchar"));
        Ok(printed
            .map(|event| event.operands.last().unwrap().as_int().unwrap().to().unwrap())
            .collect())
    }
}

#[test]
fn a_correct_back_end_passes() {
    let checker = Checker::new(Generator::llvm(&context()).ops(10..=30)).native(CORRECT);
    let summary = checker.cases(6).calls(2).seed(0).check(pipeline(""));
    let skipped: u64 = summary.native_skip_reasons.values().sum();
    assert!(summary.native_runs > 3 * skipped, "{summary:?}");
}

#[track_caller]
fn failure_of(backend: impl Backend + 'static, text: &str) -> String {
    let ctx = context();
    let checker = Checker::new(Generator::llvm(&ctx)).calls(2).native(backend);
    let failure =
        checker.check_program(&pipeline(""), &Program::parse(&ctx, text).unwrap()).unwrap_err();
    assert_eq!(failure.kind(), FailureKind::Native, "{failure}");
    failure.message().to_owned()
}

/// A function that computes `%wrong`, and then does `rest`. The back end computes it wrongly.
#[track_caller]
fn assert_wrong_value_is_found(rest: &str, report: &str) {
    let text = format!(
        "llvm.func @external(!llvm.ptr, i8)
         llvm.mlir.global internal @global(0 : i8) : i8
         llvm.func @f(%given: !llvm.ptr) -> i8 {{
           %zero = llvm.mlir.constant(0 : i8) : i8
           %wrong = llvm.mlir.constant(77 : i8) : i8
           {rest}
         }}"
    );
    let message = failure_of(Interpreted { miscompile: ("(77 : i8)", "(78 : i8)") }, &text);
    assert!(message.contains(report), "{message}");
}

#[test]
fn results_and_arguments_are_compared() {
    assert_wrong_value_is_found(
        "llvm.return %wrong : i8",
        "[4e] from byte 0 of the results, in place of [4d]",
    );
    assert_wrong_value_is_found(
        "llvm.call @external(%given, %wrong) : (!llvm.ptr, i8) -> ()  llvm.return %zero : i8",
        "passes other arguments",
    );
}

#[test]
fn memory_is_compared() {
    let call = "llvm.call @external(%p, %zero) : (!llvm.ptr, i8) -> ()";
    for (pointer, call) in [
        ("llvm.mlir.addressof @global : !llvm.ptr", ""),
        ("llvm.alloca %wrong x i8 : (i8) -> !llvm.ptr", call),
    ] {
        let rest = format!(
            "%p = {pointer}  llvm.store %wrong, %p : i8, !llvm.ptr  {call}  llvm.return %zero : i8"
        );
        assert_wrong_value_is_found(&rest, "leaves other values in memory");
    }
}

#[test]
fn pointers_into_one_allocation_are_compared() {
    assert_wrong_value_is_found(
        "%size = llvm.mlir.constant(100 : i8) : i8
         %start = llvm.alloca %size x i8 : (i8) -> !llvm.ptr
         %inner = llvm.getelementptr %start[%wrong] : (!llvm.ptr, i8) -> !llvm.ptr, i8
         llvm.call @external(%start, %zero) : (!llvm.ptr, i8) -> ()
         llvm.call @external(%inner, %zero) : (!llvm.ptr, i8) -> ()
         llvm.return %zero : i8",
        "passes other arguments",
    );
}

#[test]
fn a_missing_call_is_found() {
    let text =
        "llvm.func @external()  llvm.func @f() { llvm.call @external() : () -> ()  llvm.return }";
    let message =
        failure_of(Interpreted { miscompile: ("llvm.call @external() : () -> ()", "") }, text);
    assert!(message.contains("does not get to external call 1, of @external"), "{message}");
}

#[cfg(unix)]
#[test]
fn a_failure_of_the_command_stays_that_failure() {
    let text = "llvm.func @f(%x: i8) -> i8 { %y = llvm.ashr %x, %x : i8  llvm.return %x : i8 }";
    for (failure, report) in [("kill -KILL $$", "signal"), ("echo no ashr >&2; exit 1", "no ashr")]
    {
        let script = format!(
            r"if grep -q 'llvm.ashr %arg0, %arg0 : i8'; then {failure}; fi; echo other >&2; exit 1"
        );
        let message = failure_of(CommandBackend::new("sh", ["-c", &script]), text);
        assert!(message.contains(report), "{message}");
    }
}

#[cfg(unix)]
#[test]
fn a_command_may_fail_or_hang() {
    let program = Program::parse(&context(), "llvm.func @f() { llvm.return }").unwrap();
    let run = |script| {
        CommandBackend::new("sh", ["-c", script]).timeout(Duration::from_secs(20)).run(&program)
    };
    assert_eq!(run("cat"), Ok(program.to_string().into()));
    assert!(run("echo broken >&2; exit 3").unwrap_err().contains("broken"));
    let hanging = CommandBackend::new("sleep", ["100"]).timeout(Duration::from_millis(1));
    assert!(hanging.run(&program).unwrap_err().contains("does not end"));
    let silent = CommandBackend::new("sh", ["-c", "exec sleep 100 >&-"]);
    let error = silent.timeout(Duration::from_millis(200)).run(&program).unwrap_err();
    assert!(error.contains("does not end"), "{error}");
}
