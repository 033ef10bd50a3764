//! The interpreter, on programs whose results are known.

use regionir::prelude::*;
use regionir_testkit::{Datum, Halt, Interpreter, Program, Run, Semantics, Step};

use crate::bare;

fn parse(text: &str) -> Program {
    let mut ir = Ir::new(&bare::context());
    let mut options = ParseOptions::default();
    options.allow_unregistered_dialects = true;
    let module = ir.parse_with(text, &options).unwrap_or_else(|error| panic!("{error}"));
    Program::new(ir, module)
}

/// Calls the first entry point with the arguments that `seed` gives.
fn run(interpreter: &Interpreter, program: &Program, seed: u64) -> Run {
    let ir = &program.ir;
    let function = program.entry_points().next().unwrap();
    let types = function.region_at(ir, 0).arguments(ir).types(ir);
    let arguments: Vec<_> =
        types.zip(0..).map(|(ty, index)| Datum::argument(ir, ty, seed * 16 + index)).collect();
    interpreter.run(ir, function, &arguments)
}

#[track_caller]
fn assert_runs(text: &str, expected: &str) {
    let program = parse(text);
    assert_eq!(run(&Interpreter::new(), &program, 0).display(&program.ir).to_string(), expected);
}

/// Each row is `operand type | a | b | op | result type | what %r is`.
const SCALARS: &str = "
    i8 | 100 | 100 | addi %a, %b : i8 | i8 | -56
    i8 | 100 | 100 | addi %a, %b overflow<nsw> : i8 | i8 | poison
    i8 | 100 | 100 | addi %a, %b overflow<nuw> : i8 | i8 | -56
    i8 | 1 | 2 | subi %a, %b overflow<nuw> : i8 | i8 | poison
    i8 | -1 | 7 | shli %a, %b overflow<nsw> : i8 | i8 | -128
    i8 | 1 | 8 | shli %a, %b : i8 | i8 | poison
    i8 | -8 | 1 | shrui %a, %b : i8 | i8 | 124
    i8 | -7 | 1 | shrsi %a, %b : i8 | i8 | -4
    i8 | -7 | 1 | shrsi %a, %b exact : i8 | i8 | poison
    i8 | -7 | 2 | divsi %a, %b : i8 | i8 | -3
    i8 | -7 | 2 | divsi %a, %b exact : i8 | i8 | poison
    i8 | -7 | 2 | floordivsi %a, %b : i8 | i8 | -4
    i8 | -7 | -2 | ceildivsi %a, %b : i8 | i8 | 4
    i8 | -7 | 2 | ceildivui %a, %b : i8 | i8 | 125
    i8 | -7 | 2 | remsi %a, %b : i8 | i8 | -1
    i8 | -128 | -1 | remsi %a, %b : i8 | i8 | undefined
    i8 | -128 | -1 | remui %a, %b : i8 | i8 | -128
    i8 | 1 | 0 | divui %a, %b : i8 | i8 | undefined
    i8 | -1 | 1 | maxui %a, %b : i8 | i8 | -1
    i1 | 1 | 0 | cmpi slt, %a, %b : i1 | i1 | 1
    i1 | 1 | 0 | extsi %a : i1 to i8 | i8 | -1
    i16 | 200 | 0 | trunci %a overflow<nsw> : i16 to i8 | i8 | poison
    i16 | 200 | 0 | trunci %a overflow<nuw> : i16 to i8 | i8 | -56
    i8 | -1 | 0 | index_castui %a : i8 to index | index | 255
    i200 | 1 | 199 | shli %a, %b : i200 | i200 | -803469022129495137770981046170581301261101496891396417650688
    i8 | -1 | 0 | uitofp %a : i8 to f32 | f32 | 2.550000e+02
    i32 | 16777217 | 0 | sitofp %a : i32 to f32 | f32 | 0x4B800000
    f32 | -1.5 | 0.0 | fptosi %a : f32 to i8 | i8 | -1
    f32 | -1.5 | 0.0 | fptoui %a : f32 to i8 | i8 | poison
    f32 | 128.0 | 0.0 | fptosi %a : f32 to i8 | i8 | poison
    f16 | 2048.0 | 1.0 | addf %a, %b : f16 | f16 | 2.048000e+03
    f8E4M3FN | 16.0 | 3.0 | addf %a, %b : f8E4M3FN | f8E4M3FN | 2.000000e+01
    f32 | -5.5 | 2.0 | remf %a, %b : f32 | f32 | -1.500000e+00
    f32 | 0.0 | -0.0 | minimumf %a, %b : f32 | f32 | -0.000000e+00
    f32 | 0x7FC00000 | 2.0 | maxnumf %a, %b : f32 | f32 | 2.000000e+00
    f32 | 0x7FC00000 | 2.0 | cmpf ult, %a, %b : f32 | i1 | 1
    f32 | 1.0 | 0.0 | divf %a, %b fastmath<ninf> : f32 | f32 | poison
    f32 | 2049.0 | 0.0 | truncf %a upward : f32 to f16 | f16 | 2.050000e+03
    f16 | 3.0 | 4.0 | scaling_extf %a, %b : f16, f16 to f32 | f32 | 1.200000e+01";

#[test]
fn scalar_ops_are_exact() {
    for row in SCALARS.lines().skip(1) {
        let cells: Vec<_> = row.split('|').map(str::trim).collect();
        let [from, lhs, rhs, op, to, expected] = cells[..] else { panic!("{row}") };
        let program = parse(&format!(
            "func.func @f() -> {to} {{
               %a = arith.constant {lhs} : {from}
               %b = arith.constant {rhs} : {from}
               %r = arith.{op}
               return %r : {to} }}"
        ));
        let actual = match run(&Interpreter::new(), &program, 0).outcome {
            Ok(results) => results[0].display(&program.ir).to_string(),
            Err(Halt::Undefined(_)) => "undefined".into(),
            Err(halt) => halt.to_string(),
        };
        assert_eq!(actual, expected, "{row}");
    }
}

#[test]
fn loops_branches_and_calls() {
    assert_runs(
        "func.func @f() -> (index, index) {
           %c0 = arith.constant 0 : index
           %c1 = arith.constant 1 : index
           %c4 = arith.constant 4 : index
           %sum = scf.for %i = %c0 to %c4 step %c1 iter_args(%s = %c0) -> index {
             %f = func.call @factorial(%i) : (index) -> index
             %t = arith.addi %s, %f : index
             scf.yield %t : index
           }
           %grid = scf.parallel (%i, %j) = (%c0, %c1) to (%c4, %c4) step (%c1, %c1) init (%c0) -> index {
             %p = arith.muli %i, %j : index
             scf.reduce(%p : index) {
             ^bb0(%a: index, %b: index):
               %t = arith.addi %a, %b : index
               scf.reduce.return %t : index
             }
           }
           return %sum, %grid : index, index
         }
         func.func private @factorial(%n: index) -> index {
           %c1 = arith.constant 1 : index
           %small = arith.cmpi sle, %n, %c1 : index
           cf.cond_br %small, ^done(%c1 : index), ^more
         ^more:
           %m = arith.subi %n, %c1 : index
           %f = call @factorial(%m) : (index) -> index
           %p = arith.muli %n, %f : index
           cf.br ^done(%p : index)
         ^done(%r: index):
           return %r : index
         }",
        "returns (10, 36)",
    );
}

#[test]
fn runs_that_do_not_return() {
    let poison = "%t = arith.constant true  %p = arith.shli %t, %t : i1";
    assert_runs("func.func @f() { cf.br ^a  ^a: cf.br ^a }", "never ends");
    assert_runs("func.func @f() { call @f() : () -> ()  return }", "never ends");
    assert_runs(
        &format!("func.func @f() {{ {poison}  cf.assert %p, \"\"  return }}"),
        "has undefined behaviour: 'cf.assert' depends on poison",
    );
    assert_runs(
        r#"func.func @f() { %no = arith.constant false  "bare.log"(%no) : (i1) -> ()
           cf.assert %no, "stop"  return }"#,
        "traps: stop\n  bare.log(0) on log",
    );
}

#[test]
fn a_branch_on_poison_is_undefined() {
    for op in
        ["scf.if %p {}", "scf.for %i = %x to %x step %one : i8 {}", "cf.cond_br %p, ^a, ^a  ^a:"]
    {
        let program = parse(&format!(
            "func.func @f() {{ %t = arith.constant true  %p = arith.shli %t, %t : i1
               %x = arith.extui %p : i1 to i8  %one = arith.constant 1 : i8
               {op}
               return }}"
        ));
        let run = run(&Interpreter::new(), &program, 0);
        let halt = run.outcome.unwrap_err().to_string();
        assert!(halt.starts_with("has undefined") && halt.ends_with("depends on poison"), "{op}");
    }
}

/// Whether a pass may turn one body into another. `%p` and `%q` are cells, which may alias.
///
/// `:M`, `:R`, `:W` and `:L` abbreviate the types of `bare.mix`, `read`, `write` and `log`.
fn may_become(interpreter: &Interpreter, before: &str, after: &str) -> bool {
    let [before, after] = [before, after].map(|body| {
        let body = (body.replace(":M", ": (i32, i32) -> i32").replace(":R", ": (!bare.cell) -> i32"))
            .replace(":W", ": (!bare.cell, i32) -> ()")
            .replace(":L", ": (i32) -> ()");
        parse(&format!(
            "func.func @f(%p: !bare.cell, %q: !bare.cell, %x: i32, %y: i32) -> i32 {{ {body} : i32 }}"
        ))
    });
    (0..20).all(|seed| {
        let original = run(interpreter, &before, seed);
        assert!(original.is_binding());
        run(interpreter, &after, seed).deviation_from(&after.ir, &original).is_none()
    })
}

#[test]
fn ops_without_semantics_keep_what_their_effects_say() {
    let write = r#""bare.write"(%p, %x) :W "#;
    let read = r#"%r = "bare.read"(%q) :R "#;
    let log = r#""bare.log"(%x) :L "#;
    let unknown = r#""who.knows"(%y) :L "#;
    let quotient = r#"%d = "bare.quotient"(%x, %y) :M "#;
    let may = |before: &[&str], after: &[&str], result: &str| {
        let [before, after] =
            [before, after].map(|ops| format!("{} return {result}", ops.concat()));
        may_become(&Interpreter::new(), &before, &after)
    };
    assert!(may(&[write, log], &[log, write], "%x"));
    assert!(may(&[read, log], &[log, read], "%r"));
    assert!(may(&[read, quotient], &[], "%x"));
    assert!(!may(&[read, write], &[write, read], "%r"));
    assert!(!may(&[read, unknown], &[unknown, read], "%r"));
    assert!(!may(&[log, unknown], &[unknown, log], "%x"));
    assert!(!may(&[write], &[], "%x"));
    assert!(!may(&[], &[quotient], "%x"));
}

#[test]
fn pure_ops_are_functions_of_name_attributes_and_operands() {
    let mix = |operands, attrs| format!(r#"%r = "bare.mix"({operands}) {attrs} :M return %r"#);
    let plain = Interpreter::new();
    let lenient = Interpreter::new().ignore_attrs(|name| name == "note");
    assert!(!may_become(&plain, &mix("%x, %y", ""), &mix("%y, %x", "")));
    assert!(!may_become(&plain, &mix("%x, %y", ""), &mix("%x, %y", "{note}")));
    assert!(may_become(&lenient, &mix("%x, %y", ""), &mix("%x, %y", "{note}")));
}

#[test]
fn stores_count_only_by_what_they_leave() {
    let interpreter = Interpreter::new()
        .op("bare.new", |step| Ok(vec![step.allocate()]))
        .op("bare.read", |step| Ok(vec![step.load(&step.operands()[0], step.result_type(0))?]))
        .op("bare.write", |step| {
            step.store(&step.operands()[0], step.operand_type(1), step.operands()[1].clone())?;
            Ok(vec![])
        });
    let may = |before, after| may_become(&interpreter, before, after);
    let local = r#"%c = "bare.new"() : () -> !bare.cell  "bare.write"(%c, %x) :W
                   %r = "bare.read"(%c) :R return %r"#;
    assert!(may(local, "return %x"));
    assert!(!may(local, "return %y"));
    assert!(may(r#"%r = "bare.read"(%p) :R "bare.write"(%p, %r) :W return %x"#, "return %x"));
    assert!(!may(r#""bare.write"(%p, %y) :W return %x"#, "return %x"));
}

impl Semantics for bare::MixOp {
    fn evaluate(&self, step: &mut Step<'_, '_>) -> Result<Vec<Datum>, Halt> {
        let sum = step.defined_int(0)? + step.defined_int(1)?;
        Ok(vec![Datum::int(step.ir(), step.result_type(0), sum)])
    }
}

#[test]
fn semantics_attach_to_an_op() {
    let dialects = regionir::dialects::standard().with(Dialect::new("bare").op::<bare::MixOp>());
    let ctx = Context::new(dialects.attach::<bare::MixOp, dyn Semantics>(|op| Box::new(op)));
    let text = r#"func.func @f() -> i8 { %a = arith.constant 3 : i8
                  %r = "bare.mix"(%a, %a) : (i8, i8) -> i8  return %r : i8 }"#;
    let program = Program::parse(&ctx, text).unwrap();
    assert_eq!(run(&Interpreter::new(), &program, 0).outcome, Ok(vec![Datum::Int(6.into())]));
}

/// A loop that adds `step` to a counter of type `ty`, from 0 until that is 101.
fn count_to_101(ty: &str, step: i32) -> String {
    format!(
        "func.func @f() {{
           %zero = arith.constant 0 : {ty}  %step = arith.constant {step} : {ty}
           %end = arith.constant 101 : {ty}
           %last = scf.while (%i = %zero) : ({ty}) -> {ty} {{
             %more = arith.cmpi ne, %i, %end : {ty}
             scf.condition(%more) %i : {ty}
           }} do {{ ^bb0(%j: {ty}): %k = arith.addi %j, %step : {ty}  scf.yield %k : {ty} }}
           return
         }}"
    )
}

#[test]
fn only_a_state_that_comes_back_proves_that_a_run_never_ends() {
    assert_runs(&count_to_101("i8", 2), "never ends");
    assert_runs(&count_to_101("i8", 3), "returns ()");
    assert_runs(&count_to_101("i64", 2), "runs out of fuel");
    // The inner block takes no arguments, but the counter that it sees differs each time.
    assert_runs(
        "func.func @f() {
           %zero = arith.constant 0 : i8  %one = arith.constant 1 : i8
           cf.br ^head(%zero : i8)
         ^head(%i: i8): cf.br ^body
         ^body: cf.br ^latch
         ^latch:
           %j = arith.addi %i, %one : i8  %done = arith.cmpi eq, %j, %zero : i8
           cf.cond_br %done, ^exit, ^head(%j : i8)
         ^exit: return }",
        "returns ()",
    );
    let program = parse(r#"func.func @f() { cf.br ^a  ^a: "t.beep"() : () -> ()  cf.br ^a }"#);
    assert_eq!(
        run(&Interpreter::new(), &program, 0).outcome.unwrap_err().to_string(),
        "runs out of fuel"
    );
}

#[test]
fn a_run_that_never_ends_must_not_end_nor_gain_events() {
    let spin =
        "%yes = arith.constant true  scf.while : () -> () { scf.condition(%yes) } do { scf.yield }";
    let beep = r#""t.beep"() : () -> ()"#;
    let run_of = |body: &str| {
        let program = parse(&format!("func.func @f() {{ {body} return }}"));
        (run(&Interpreter::new(), &program, 0), program)
    };
    let deviation = |before: &str, after: &str| {
        let (original, _) = run_of(before);
        let (after, program) = run_of(after);
        after.deviation_from(&program.ir, &original)
    };
    assert_eq!(deviation(&format!("{spin} {beep}"), spin), None);
    assert_eq!(deviation(spin, "").unwrap(), "it now ends");
    assert_eq!(deviation("", spin).unwrap(), "it now never ends");
    assert_eq!(deviation(spin, &format!("{beep} {spin}")).unwrap(), "its effects differ");
}

#[test]
fn contract_allows_several_results_only_on_two_ops() {
    let is_determined = |flag: &str| {
        let program = parse(&format!(
            "func.func @f(%x: f32) -> f32 {{
              %product = arith.mulf %x, %x fastmath<contract> : f32
              %sum = arith.addf %product, %x fastmath<{flag}> : f32
              return %sum : f32
            }}"
        ));
        run(&Interpreter::new(), &program, 0).is_determined
    };
    assert!(is_determined("none"));
    assert!(!is_determined("contract"));
}

#[test]
fn a_forall_that_writes_nothing_gives_its_shared_outputs() {
    assert_runs(
        "func.func @f() -> tensor<2xi32> {
          %t = arith.constant dense<7> : tensor<2xi32>
          %r = scf.forall (%i) in (2) shared_outs(%o = %t) -> (tensor<2xi32>) {
            scf.forall.in_parallel {}
          }
          return %r : tensor<2xi32>
        }",
        "returns (dense<7> : tensor<2xi32>)",
    );
}
