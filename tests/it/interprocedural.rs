//! `sccp`, `inline` and `symbol-dce`.

use expect_test::expect;
use regionir::dialects::{self, func};
use regionir::prelude::*;
use regionir::transforms::{inline, sccp, symbol_dce};
use regionir::{LocKind, UnrealizedConversionCastOp};

use crate::support::{check, checked_text, parse, parse_in};

fn symbols(ir: &Ir, module: ModuleOp) -> String {
    Vec::from_iter(module.walk(ir).filter_map(|op| op.symbol_name(ir)?.as_str(ir))).join(" ")
}

fn calls(ir: &Ir, module: ModuleOp) -> Vec<func::CallOp> {
    module.walk_of(ir).collect()
}

#[test]
fn sccp_finds_constants_around_loops_and_through_recursion() {
    check(
        "func.func private @down(%n: i32, %k: i32) -> i32 {
          %zero = arith.constant 0 : i32
          %done = arith.cmpi eq, %n, %zero : i32
          %r = scf.if %done -> i32 {
            scf.yield %k : i32
          } else {
            %m = arith.subi %n, %k : i32
            %s = func.call @down(%m, %k) : (i32, i32) -> i32
            scf.yield %s : i32
          }
          return %r : i32
        }
        func.func @f(%n: i32, %c: i1) -> i32 {
          %one = arith.constant 1 : i32
          %two = arith.constant 2 : i32
          cf.br ^head(%one : i32)
        ^head(%x: i32):
          %y = arith.subi %two, %x : i32
          cf.cond_br %c, ^head(%y : i32), ^exit
        ^exit:
          %r = call @down(%n, %y) : (i32, i32) -> i32
          return %r : i32
        }",
        |ir, module| assert!(sccp::run(ir, module) && !sccp::run(ir, module)),
        expect![[r#"
            module {
              func.func private @down(%arg0: i32, %arg1: i32) -> i32 {
                %c1_i32 = arith.constant 1 : i32
                %c0_i32 = arith.constant 0 : i32
                %0 = arith.cmpi eq, %arg0, %c0_i32 : i32
                %1 = scf.if %0 -> (i32) {
                  scf.yield %c1_i32 : i32
                } else {
                  %2 = arith.subi %arg0, %c1_i32 : i32
                  %3 = func.call @down(%2, %c1_i32) : (i32, i32) -> i32
                  scf.yield %c1_i32 : i32
                }
                return %c1_i32 : i32
              }
              func.func @f(%arg0: i32, %arg1: i1) -> i32 {
                %c1_i32 = arith.constant 1 : i32
                cf.br ^bb1(%c1_i32 : i32)
              ^bb1(%0: i32):  // 2 preds: ^bb0, ^bb1
                cf.cond_br %arg1, ^bb1(%c1_i32 : i32), ^bb2
              ^bb2:  // pred: ^bb1
                %1 = call @down(%arg0, %c1_i32) : (i32, i32) -> i32
                return %c1_i32 : i32
              }
            }
        "#]],
    );
}

#[test]
fn sccp_assumes_nothing_of_callers_that_it_cannot_see() {
    for (visibility, extra) in [("", ""), ("private", r#""t.table"() {of = [@g]} : () -> ()"#)] {
        let (mut ir, module) = parse(&format!(
            "func.func {visibility} @g(%x: i32) -> i32 {{ return %x : i32 }}
            func.func @f() -> i32 {{
              %one = arith.constant 1 : i32
              %r = call @g(%one) : (i32) -> i32
              return %r : i32
            }}
            {extra}"
        ));
        assert!(!sccp::run(&mut ir, module));
    }
}

#[test]
fn sccp_on_one_function_does_not_trust_its_own_calls() {
    let (mut ir, module) = parse(
        "func.func private @g(%x: i32) -> i32 {
          %one = arith.constant 1 : i32
          %r = call @g(%one) : (i32) -> i32
          return %x : i32
        }",
    );
    let function = module.body(&ir).first_op(&ir).unwrap();
    assert!(!sccp::run(&mut ir, function));
}

#[test]
fn sccp_keeps_effects_whose_results_it_knows() {
    check(
        r#"func.func @f() -> i32 {
          %yes = arith.constant true
          %r = scf.if %yes -> i32 {
            %one = arith.constant 1 : i32
            "t.effect"() : () -> ()
            scf.yield %one : i32
          } else {
            %x = "t.any"() : () -> i32
            scf.yield %x : i32
          }
          return %r : i32
        }"#,
        sccp::run,
        expect![[r#"
            module {
              func.func @f() -> i32 {
                %c1_i32 = arith.constant 1 : i32
                %true = arith.constant true
                %0 = scf.if %true -> (i32) {
                  "t.effect"() : () -> ()
                  scf.yield %c1_i32 : i32
                } else {
                  %1 = "t.any"() : () -> i32
                  scf.yield %1 : i32
                }
                return %c1_i32 : i32
              }
            }
        "#]],
    );
}

#[test]
fn sccp_folds_unreachable_code() {
    let (mut ir, module) = parse(
        "func.func private @uncalled() -> i32 {
          %one = arith.constant 1 : i32
          %two = arith.addi %one, %one : i32
          return %two : i32
        }",
    );
    sccp::run(&mut ir, module);
    let names = Vec::from_iter(module.walk(&ir).skip(2).map(|op| op.name(&ir)));
    assert_eq!(names, ["arith.constant", "func.return"]);
}

#[test]
fn symbol_dce_keeps_what_anything_live_names() {
    let (mut ir, module) = parse(
        r#"module attributes {t.entry = @entry} {
          func.func private @entry()
          func.func private @early()
          func.func private @ping() { call @pong() : () -> ()  return }
          func.func private @pong() { call @ping() : () -> ()  return }
          func.func private @middle() { call @early() : () -> ()  return }
          "t.table"() {deep = {list = [@middle, @inner::@named]}} : () -> ()
          "t.global"() {sym_name = "unknown", sym_visibility = "private"} : () -> ()
          module @inner attributes {sym_visibility = "private"} {
            func.func nested @named()
            func.func nested @unnamed()
          }
          module @gone attributes {sym_visibility = "private"} { func.func nested @with() }
        }"#,
    );
    assert!(symbol_dce::run(&mut ir, module) && !symbol_dce::run(&mut ir, module));
    checked_text(&ir, module);
    assert_eq!(symbols(&ir, module), "entry early middle unknown inner named");
}

#[test]
fn symbol_dce_in_a_named_module_keeps_what_the_outside_can_see() {
    let (mut ir, module) =
        parse("module { module @m { func.func nested @a()  func.func private @b() } }");
    let inner = module.body(&ir).first_op(&ir).unwrap();
    symbol_dce::run(&mut ir, inner);
    assert_eq!(symbols(&ir, module), "m a");
}

const MAX: &str = "func.func private @max(%a: i32, %b: i32) -> i32 {
  %less = arith.cmpi slt, %a, %b : i32
  cf.cond_br %less, ^second, ^first
^first:
  return %a : i32
^second:
  return %b : i32
}";

#[test]
fn inlining_several_blocks_turns_returns_into_branches() {
    check(
        &format!(
            "{MAX} func.func @f(%x: i32, %y: i32) -> i32 {{
              %r = call @max(%x, %y) : (i32, i32) -> i32
              %s = arith.addi %r, %x : i32
              return %s : i32
            }}"
        ),
        |ir, module| {
            let call = calls(ir, module)[0];
            let max = module.body(ir).first_op(ir).unwrap();
            let site = call.loc(ir);
            let first = max.walk(ir).nth(1).unwrap();
            let place = first.loc(ir);
            assert_eq!(inline::last_call(ir, call, max).unwrap()[0], first);
            assert_eq!(first.loc(ir), ir.loc(LocKind::CallSite { callee: place, caller: site }));
        },
        expect![[r#"
            module {
              func.func @f(%arg0: i32, %arg1: i32) -> i32 {
                %0 = arith.cmpi slt, %arg0, %arg1 : i32
                cf.cond_br %0, ^bb2, ^bb1
              ^bb1:  // pred: ^bb0
                cf.br ^bb3(%arg0 : i32)
              ^bb2:  // pred: ^bb0
                cf.br ^bb3(%arg1 : i32)
              ^bb3(%1: i32):  // 2 preds: ^bb1, ^bb2
                %2 = arith.addi %1, %arg0 : i32
                return %2 : i32
              }
            }
        "#]],
    );
}

#[test]
fn a_refusal_changes_nothing() {
    let (mut ir, module) = parse(&format!(
        "{MAX} func.func @f(%x: i32, %c: i1) {{
          scf.if %c {{ %r = func.call @max(%x, %x) : (i32, i32) -> i32 }}
          return
        }}"
    ));
    let call = calls(&ir, module)[0];
    let max = module.body(&ir).first_op(&ir).unwrap();
    let revision = ir.revision();
    let error = inline::call(&mut ir, call, max).unwrap_err();
    expect!["'func.call' op cannot be inlined: the callee has several blocks, and the region here can have only one"].assert_eq(error.message());
    assert_eq!(ir.revision(), revision);
}

#[test]
fn a_body_that_refers_to_symbols_stays_in_its_table() {
    let (mut ir, module) = parse(
        "func.func private @g()
         func.func private @f() { call @g() : () -> ()  return }
         func.func private @leaf() { return }
         module {
           func.func private @g()
           func.func @main() { call @g() : () -> ()  return }
         }",
    );
    let functions: Vec<Op> = module.body(&ir).ops(&ir).collect();
    let call = calls(&ir, module)[1];
    let revision = ir.revision();
    for inline in [inline::call, inline::last_call] {
        let error = inline(&mut ir, call, functions[1]).unwrap_err();
        assert!(error.message().ends_with("is in another symbol table"), "{error}");
    }
    assert_eq!(ir.revision(), revision);
    inline::call(&mut ir, call, functions[2]).unwrap();
}

/// A call whose types need not be its callee's.
#[op("loose.call", implements(Call))]
struct LooseCallOp {
    arguments: Vec<Operand>,
    results: Vec<OpResult>,
}

impl Call for LooseCallOp {
    fn callee(&self, ir: &Ir) -> Callee {
        Callee::Symbol(self.attr(ir, "callee").unwrap())
    }

    fn argument_range(&self, ir: &Ir) -> std::ops::Range<usize> {
        0..self.arguments(ir).len()
    }
}

#[test]
fn the_dialect_of_the_call_makes_the_casts() {
    let input = r#"func.func private @twice(%x: i32) -> i32 {
      %y = arith.addi %x, %x : i32
      return %y : i32
    }
    func.func @f(%x: i8) -> i64 {
      %r = "loose.call"(%x) {callee = @twice} : (i8) -> i64
      return %r : i64
    }"#;
    let dialect = || Dialect::new("loose").op::<LooseCallOp>();
    let (mut ir, module) = parse_in(dialects::standard().with(dialect()), input);
    assert!(!inline::run(&mut ir, module));

    let dialect = dialect().casts(|ir, loc, value, ty| {
        let mut state = OperationState::new(ir.op_name_of::<UnrealizedConversionCastOp>(), loc);
        state.add_operands([value]).add_results([ty]);
        Some(state)
    });
    let (mut ir, module) = parse_in(dialects::standard().with(dialect), input);
    assert!(inline::run(&mut ir, module));
    expect![[r#"
        module {
          func.func @f(%arg0: i8) -> i64 {
            %0 = builtin.unrealized_conversion_cast %arg0 : i8 to i32
            %1 = arith.addi %0, %0 : i32
            %2 = builtin.unrealized_conversion_cast %1 : i32 to i64
            return %2 : i64
          }
        }
    "#]]
    .assert_eq(&checked_text(&ir, module));
}

#[test]
fn inlining_resolves_indirect_calls_and_erases_what_it_makes_dead() {
    check(
        "func.func private @apply(%f: (i32) -> i32, %x: i32) -> i32 {
          %r = call_indirect %f(%x) : (i32) -> i32
          return %r : i32
        }
        func.func @f(%x: i32) -> i32 {
          %g = constant @square : (i32) -> i32
          %a = call @apply(%g, %x) : ((i32) -> i32, i32) -> i32
          %b = call @apply(%g, %a) : ((i32) -> i32, i32) -> i32
          return %b : i32
        }
        func.func private @square(%x: i32) -> i32 {
          %r = arith.muli %x, %x : i32
          return %r : i32
        }",
        inline::run,
        expect![[r#"
            module {
              func.func @f(%arg0: i32) -> i32 {
                %0 = arith.muli %arg0, %arg0 : i32
                %1 = arith.muli %0, %0 : i32
                return %1 : i32
              }
            }
        "#]],
    );
}

#[test]
fn inlining_leaves_what_it_must() {
    let (mut ir, module) = parse(
        r#"func.func private @declared()
        func.func private @again() { call @again() : () -> ()  return }
        func.func private @marked() attributes {no_inline} { return }
        func.func private @strange() { "t.frame"() : () -> ()  return }
        func.func private @empty() { return }
        func.func @f() {
          call @declared() : () -> ()
          call @again() : () -> ()
          call @marked() : () -> ()
          call @strange() : () -> ()
          call @empty() {no_inline} : () -> ()
          "t.region"() ({ func.call @empty() : () -> () }) : () -> ()
          return
        }"#,
    );
    assert!(!inline::run(&mut ir, module));
}

#[test]
fn a_cycle_of_calls_shrinks_to_one_function() {
    let (mut ir, module) = parse(
        "func.func @f() { call @a() : () -> ()  return }
        func.func private @a() { call @b() : () -> ()  return }
        func.func private @b() { call @c() : () -> ()  return }
        func.func private @c() { call @a() : () -> ()  return }",
    );
    inline::run(&mut ir, module);
    checked_text(&ir, module);
    assert_eq!((symbols(&ir, module).as_str(), calls(&ir, module).len()), ("f a", 2));
}

/// `@f0` calls `@f1` `width` times, and so on down to `@f{length}`.
fn chain(length: usize, width: usize) -> (Ir, ModuleOp) {
    let mut text = format!("func.func private @f{length}(%v: i32) -> i32 {{ return %v : i32 }}\n");
    for k in 0..length {
        let visibility = if k == 0 { "" } else { "private" };
        text += &format!(
            "func.func {visibility} @f{k}(%x: i32) -> i32 {{ %v0 = arith.muli %x, %x : i32\n"
        );
        for n in 0..width {
            text += &format!("%v{} = call @f{}(%v{n}) : (i32) -> i32\n", n + 1, k + 1);
        }
        text += &format!("return %v{width} : i32 }}\n");
    }
    parse(&text)
}

#[test]
fn a_long_chain_is_inlined_whole_with_linear_work() {
    let (mut ir, module) = chain(3000, 1);
    let before = ir.revision();
    inline::run(&mut ir, module);
    assert_eq!((symbols(&ir, module).as_str(), module.walk(&ir).count()), ("f0", 3003));
    assert!(ir.revision() - before < 100 * 3000);

    let mut options = regionir::PrintOptions::default();
    options.debug_info = true;
    let text = module.display_with(&ir, options).to_string();
    ir.parse(&text).unwrap();
}

#[test]
fn growth_is_bounded() {
    let (mut ir, module) = chain(60, 2);
    inline::run(&mut ir, module);
    checked_text(&ir, module);
    assert!((1000..15_000).contains(&module.walk(&ir).count()));
}

#[test]
fn a_symbol_that_only_a_type_refers_to_stays() {
    let (mut ir, module) = parse(
        r#"func.func private @named() { return }
        func.func private @called() { return }
        func.func private @dead() { return }
        func.func @main() {
          call @called() : () -> ()
          %x = "t.make"() : () -> !t.ref<@named>
          "t.scope"() ({ ^entry(%y: tensor<1xi8, @called>): "t.end"() : () -> () }) : () -> ()
          return
        }"#,
    );
    inline::run(&mut ir, module);
    symbol_dce::run(&mut ir, module);
    assert_eq!(symbols(&ir, module), "named called main");
}
