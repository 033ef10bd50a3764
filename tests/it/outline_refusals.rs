//! Outlining refuses, before any change, what it cannot prove right.

use regionir::dialects::{self, func};
use regionir::prelude::*;
use regionir::transforms::outline;

use crate::support::{checked_text, parse_in};

/// The effects of `mem.alloc`, `mem.heap`, `mem.load` and `mem.store`. `mem.other` has unknown ones.
struct Memory(Op);

impl Effects for Memory {
    fn effects(&self, ir: &Ir) -> Option<Vec<Effect>> {
        let op = self.0;
        Some(vec![match op.name(ir) {
            "mem.alloc" | "mem.heap" => Effect::new(EffectKind::Allocate, op.result_at(ir, 0)),
            "mem.load" => Effect::new(EffectKind::Read, op.operand_at(ir, 0)),
            "mem.store" => Effect::new(EffectKind::Write, op.operand_at(ir, 0)),
            _ => return None,
        }])
    }
}

fn parse(text: &str) -> (Ir, ModuleOp) {
    let memory = Dialect::new("mem").undeclared_ops(|name| match name {
        "mem.heap" => Traits::FRAME_INDEPENDENT,
        "mem.view" => Traits::PURE,
        _ => Traits::NONE,
    });
    let memory = memory.answer::<dyn Effects>(|_, op| Some(Box::new(Memory(op))));
    parse_in(dialects::standard().with(memory), &format!("!p = memref<i32>\n{text}"))
}

/// Why `outline-regions` refuses the ops called `name`, if it does.
#[track_caller]
fn refusal(name: &str, text: &str) -> Option<String> {
    let (mut ir, module) = parse(text);
    let pipeline = format!("builtin.module(outline-regions{{op={name}}})");
    let revision = ir.revision();
    let outcome = Pipeline::parse(&pipeline, &dialects::passes()).unwrap().run(&mut ir, module);
    assert_eq!(outcome.is_err(), ir.revision() == revision, "{text}");
    checked_text(&ir, module);
    outcome.err().map(|error| error.message().to_owned())
}

/// Whether a region that holds `ops` is outlined. An empty region comes first, to check that a
/// refusal leaves that unchanged too.
#[track_caller]
fn is_outlined(ops: &str) -> bool {
    let text = format!(
        "func.func @f(%c: i1, %x: i32, %outer: !p, %token: !t.token) {{
           scf.execute_region {{ scf.yield }}
           %result = scf.execute_region -> !p {{ {ops} }}
           return
         }}"
    );
    refusal("scf.execute_region", &text).is_none()
}

#[test]
fn what_may_be_on_the_stack_must_not_outlive_the_new_function() {
    for name in ["mem.alloc", "mem.other", "t.alloca"] {
        let allocate = format!(r#"%p = "{name}"() : () -> !p"#);
        for escape in [
            "scf.yield %p : !p",
            r#"%q = "mem.view"(%p) : (!p) -> !p  scf.yield %q : !p"#,
            r#""mem.store"(%outer, %p) : (!p, !p) -> ()  scf.yield %outer : !p"#,
            r#""t.keep"(%p) : (!p) -> ()  scf.yield %outer : !p"#,
        ] {
            assert!(!is_outlined(&format!("{allocate} {escape}")), "{name} {escape}");
        }
        let nested = format!(
            "%r = scf.if %c -> !p {{ {allocate} scf.yield %p : !p }} else {{ scf.yield %outer : !p }}
             scf.yield %r : !p"
        );
        assert!(!is_outlined(&nested), "{name}");
        let local = r#""mem.store"(%p, %x) : (!p, i32) -> ()  %v = "mem.load"(%p) : (!p) -> i32"#;
        assert!(is_outlined(&format!("{allocate} {local} scf.yield %outer : !p")), "{name}");
    }
    assert!(is_outlined(r#"%p = "mem.heap"() : () -> !p  scf.yield %p : !p"#));
}

#[test]
fn an_unknown_op_is_outlined_only_if_it_cannot_reach_the_frame() {
    for (ops, is_safe) in [
        (r#"%v = "t.load"(%outer) : (!p) -> i64  "t.use"(%v) : (i64) -> ()"#, true),
        (r#"%v = "t.make"() : () -> i32  "t.use"(%v) : (i32) -> ()"#, true),
        (r#"%v = "t.address"() : () -> i64  "t.use"(%v) : (i64) -> ()"#, false),
        (r#""t.restore_stack"(%token) : (!t.token) -> ()"#, false),
        (r#"scf.execute_region { "t.return"() : () -> () }"#, false),
    ] {
        assert_eq!(is_outlined(&format!("{ops} scf.yield %outer : !p")), is_safe, "{ops}");
    }
}

#[test]
fn a_run_of_ops_does_not_return_its_stack_slot() {
    let (mut ir, module) = parse(
        r#"func.func @f() { %p = "mem.alloc"() : () -> !p  %v = "mem.load"(%p) : (!p) -> i32  return }"#,
    );
    let allocate = module.walk(&ir).nth(2).unwrap();
    let load = module.walk(&ir).nth(3).unwrap();
    let tables = &mut SymbolTables::new();
    assert!(outline::ops(&mut ir, allocate, allocate, "g", &func::Outlining, tables).is_err());
    assert!(outline::ops(&mut ir, allocate, load, "g", &func::Outlining, tables).is_ok());
}

#[test]
fn code_does_not_leave_an_op_that_holds_symbols() {
    let text = r#""t.module"() ({ func.func @f() { scf.execute_region { scf.yield }  return } }) : () -> ()"#;
    assert!(refusal("scf.execute_region", text).unwrap().contains("would leave 't.module'"));
    let text = r#"func.func @f() { "t.scope"() ({ scf.execute_region { scf.yield } }) : () -> ()  return }"#;
    assert_eq!(refusal("scf.execute_region", text), None);
}

#[test]
fn an_exit_with_regions_is_refused() {
    let text = "func.func @f(%n: index, %x: i32) {
      scf.forall (%i) in (%n) {}
      %r = scf.parallel (%i) = (%n) to (%n) step (%n) init (%x) -> i32 {
        scf.reduce(%x : i32) { ^bb0(%p: i32, %q: i32): scf.reduce.return %p : i32 }
      }
      return
    }";
    for name in ["scf.forall", "scf.parallel"] {
        assert!(refusal(name, text).unwrap().contains("it has regions"));
    }
}

#[test]
fn a_value_that_only_unreachable_code_could_see_is_not_passed() {
    let text = "func.func @f(%x: i32) {
      %r = scf.execute_region -> i32 { scf.yield %x : i32  ^unreachable: scf.yield %r : i32 }
      return
    }";
    assert!(refusal("scf.execute_region", text).is_some());
    assert_eq!(refusal("scf.execute_region", &text.replace("yield %r", "yield %x")), None);
}

#[test]
fn no_call_is_left_where_effects_are_forbidden() {
    let text = "func.func @f(%m: memref<f32>) {
      %0 = memref.generic_atomic_rmw %m[] : memref<f32> {
      ^bb0(%old: f32):
        %new = scf.execute_region -> f32 { %1 = arith.negf %old : f32  scf.yield %1 : f32 }
        memref.atomic_yield %new : f32
      }
      return
    }";
    let why = "a call is not allowed within 'memref.generic_atomic_rmw'";
    for name in ["scf.execute_region", "memref.generic_atomic_rmw"] {
        assert!(refusal(name, text).unwrap().contains(why));
    }
    let (mut ir, module) = parse(text);
    let op = module.walk(&ir).find(|op| op.name(&ir) == "arith.negf").unwrap();
    let outcome = outline::ops(&mut ir, op, op, "g", &func::Outlining, &mut SymbolTables::new());
    assert!(outcome.unwrap_err().message().contains(why));
}
