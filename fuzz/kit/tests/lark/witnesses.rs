//! For each bug, a program that proves it to be a miscompilation.

use regionir::prelude::*;
use regionir_testkit::{Datum, Program};

use crate::bug::Bug;
use crate::passes::{Stage, pipeline};
use crate::{dialect, semantics};

/// What every witness may use.
const PRELUDE: &str = "
    !pair = !lark.tuple<i32, i32>
    !nested = !lark.tuple<!pair, i32>
    !var = !lark.var<i32>
    !fn = !lark.fn<i32, i32>
    func.func private @third(%t: !nested) -> i32 {
      %r = lark.get %t[1] : !nested
      return %r : i32
    }
    func.func @f(%x: i32, %y: i32) -> i32 {
      %yes = arith.constant true
      %no = arith.constant false
      %two = arith.constant 2 : i32";

/// The rest of the body of `@f`, which computes `%r`, and the arguments that show `bug`.
fn witness(bug: Bug) -> (&'static str, [i32; 2]) {
    match bug {
        Bug::DivisionRoundsDown => ("%r = lark.binary div %x, %two", [-3, 0]),
        Bug::MinimumIsPowerOfTwo => (
            "%min = arith.constant -2147483648 : i32
             %r = lark.binary div %x, %min",
            [i32::MIN, 0],
        ),
        Bug::ShiftAmountsWrap => (
            "%half = arith.constant 16 : i32
             %a = lark.binary shl %x, %half
             %r = lark.binary shl %a, %half",
            [1, 0],
        ),
        Bug::ComparisonIgnoresOverflow => (
            "%a = lark.binary add %x, %two
             %c = lark.compare less %a, %two
             %r = arith.extui %c : i1 to i32",
            [i32::MAX, 0],
        ),
        Bug::EarlierUpdateDropped => (
            "%p = lark.pack(%x, %x) : (i32, i32)
             %v = lark.let %p : !pair
             %t = lark.load %v : !lark.var<!pair>
             %a = lark.with %t[0] = %y : !pair
             %b = lark.with %a[1] = %two : !pair
             %r = lark.get %b[0] : !pair",
            [0, 1],
        ),
        Bug::RepackIgnoresOrder => (
            "%p = lark.pack(%x, %y) : (i32, i32)
             %v = lark.let %p : !pair
             %t = lark.load %v : !lark.var<!pair>
             %a = lark.get %t[0] : !pair
             %b = lark.get %t[1] : !pair
             %swapped = lark.pack(%b, %a) : (i32, i32)
             %r = lark.get %swapped[0] : !pair",
            [0, 1],
        ),
        Bug::UpdateByValue => (
            "%p = lark.pack(%x, %x) : (i32, i32)
             %t = lark.with %p[0] = %y : !pair
             %r = lark.get %t[1] : !pair",
            [0, 1],
        ),
        Bug::EdgeArgumentsIgnored => (
            "%c = lark.compare less %x, %y
             cf.cond_br %c, ^join(%x : i32), ^join(%y : i32)
             ^join(%r: i32):",
            [1, 0],
        ),
        Bug::CaptureIsNoEscape => (
            "%v = lark.let %x : i32
             %set = lark.closure : !fn {
             ^entry(%p: i32):
               lark.store %v = %p : !var
               lark.yield %p : i32
             }
             %a = lark.apply %set(%y) : !fn
             %r = lark.load %v : !var",
            [0, 1],
        ),
        Bug::BackEdgeForgotten => (
            "%v = lark.let %x : i32
             lark.loop 2 {
             ^entry(%i: i32):
               %a = lark.load %v : !var
               %b = lark.binary add %a, %y
               lark.store %v = %b : !var
               lark.yield
             }
             %r = lark.load %v : !var",
            [0, 1],
        ),
        Bug::ReferencesNeverAlias => (
            "%v = lark.let %x : i32
             %w = lark.let %x : i32
             %either = arith.select %yes, %v, %w : !var
             lark.store %either = %y : !var
             %r = lark.load %v : !var",
            [0, 1],
        ),
        Bug::StoreDeadAcrossExit => (
            "%v = lark.let %x : i32
             lark.loop 1 {
             ^entry(%i: i32):
               lark.store %v = %y : !var
               lark.break 0 if %yes
               lark.store %v = %two : !var
               lark.yield
             }
             %r = lark.load %v : !var",
            [0, 1],
        ),
        Bug::LastStoreInLoopErased => (
            "%last = lark.let %x : i32
             %seen = lark.let %x : i32
             lark.loop 2 {
             ^entry(%i: i32):
               %a = lark.load %last : !var
               lark.store %seen = %a : !var
               lark.store %last = %y : !var
               lark.yield
             }
             %r = lark.load %seen : !var",
            [0, 1],
        ),
        Bug::CapturedBeforeWrite => (
            "%v = lark.let %x : i32
             %get = lark.closure : !fn {
             ^entry(%p: i32):
               %a = lark.load %v : !var
               lark.yield %a : i32
             }
             lark.store %v = %y : !var
             %r = lark.apply %get(%two) : !fn",
            [0, 1],
        ),
        Bug::ParameterMappedOnce => (
            "%same = lark.closure : !fn {
             ^entry(%p: i32):
               lark.yield %p : i32
             }
             %a = lark.apply %same(%x) : !fn
             %r = lark.apply %same(%y) : !fn",
            [0, 1],
        ),
        Bug::NestedTupleOffset => (
            "%p = lark.pack(%x, %x) : (i32, i32)
             %t = lark.pack(%p, %y) : (!pair, i32)
             %r = call @third(%t) : (!nested) -> i32",
            [0, 1],
        ),
        Bug::LabelIgnored => (
            "%v = lark.let %x : i32
             lark.loop 1 {
             ^outer(%i: i32):
               lark.loop 1 {
               ^inner(%j: i32):
                 lark.break 1 if %yes
                 lark.yield
               }
               lark.store %v = %y : !var
               lark.yield
             }
             %r = lark.load %v : !var",
            [0, 1],
        ),
        Bug::ContinueSkipsIncrement => (
            "lark.loop 1 {
             ^entry(%i: i32):
               lark.continue if %yes
               lark.yield
             }
             %r = lark.binary add %x, %y",
            [0, 1],
        ),
        Bug::ReturnOnlyLeavesLoop => (
            "%find = lark.closure : !fn {
             ^entry(%p: i32):
               lark.loop 1 {
               ^body(%i: i32):
                 lark.if %no { lark.yield } else {
                   lark.return %p if %yes : i32
                   lark.yield
                 }
                 lark.yield
               }
               lark.yield %x : i32
             }
             %r = lark.apply %find(%y) : !fn",
            [0, 1],
        ),
        Bug::ShiftAmountUnmasked => ("%r = lark.binary shl %x, %y", [1, 33]),
    }
}

#[test]
fn each_bug_miscompiles_its_witness_and_the_compiler_does_not() {
    let ctx = dialect::context();
    let interpreter = semantics::interpreter();
    for bug in Bug::ALL {
        let (body, arguments) = witness(bug);
        let text = format!("{PRELUDE}\n{body}\nreturn %r : i32 }}");
        let program = Program::parse(&ctx, text).unwrap_or_else(|error| panic!("{bug:?}: {error}"));
        let arguments = arguments.map(|number| Datum::int(&ctx, ctx.int_type(32), number));
        let outcome_after = |stages: &[Stage], bug| {
            let mut program = program.clone();
            pipeline(stages, bug).run(&mut program.ir, program.module).unwrap();
            let function: Op = program.entry_points().next().unwrap();
            interpreter.run(&program.ir, function, &arguments).outcome
        };

        let expected = outcome_after(&[], None);
        assert!(matches!(expected.as_deref(), Ok([Datum::Int(_)])), "{bug:?}: {expected:?}");
        assert_eq!(outcome_after(&[Stage::of(bug)], None), expected, "{bug:?}");
        assert_eq!(outcome_after(&Stage::ALL, None), expected, "{bug:?}");
        assert_ne!(outcome_after(&[Stage::of(bug)], Some(bug)), expected, "{bug:?}");
    }
}
