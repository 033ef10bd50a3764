//! Bugs that show for one argument only.

use regionir::dialects;
use regionir::prelude::*;
use regionir::transforms::pass;
use regionir_testkit::{Checker, FailureKind, Generator, Program};

/// Whether the checker tells the bodies `before` and `after` apart. They take `%x` and define `%r`.
fn differ(input: &str, result: &str, before: &str, after: &str) -> bool {
    let ctx = Context::new(dialects::standard());
    let text = |body: &str| {
        format!("func.func @f(%x: {input}) -> {result} {{ {body}  return %r : {result} }}")
    };
    let program = Program::parse(&ctx, text(before)).unwrap();
    let after = text(after);
    let replace = pass::from_fn("replace", "", move |ir, root, _| {
        let new = ir.parse(&after)?;
        ir.take_body(root.region_at(ir, 0), new.region_at(ir, 0));
        ir.erase_op(new);
        Ok(())
    });
    let checker = Checker::new(Generator::new(&ctx)).calls(100).seed(0);
    let failure = checker.check_program(&replace.into(), &program).err();
    failure.is_some_and(|failure| failure.kind() == FailureKind::Behaviour)
}

#[test]
fn an_argument_meets_the_constant_that_it_is_compared_with() {
    let integers = |predicate: &str| {
        format!("%c = arith.constant 123456 : i32  %r = arith.cmpi {predicate}, %x, %c : i32")
    };
    assert!(differ("i32", "i1", &integers("slt"), &integers("sle")));
    assert!(!differ("i32", "i1", &integers("slt"), &integers("slt")));

    let floats = |predicate: &str| {
        format!("%c = arith.constant 1234.567 : f32  %r = arith.cmpf {predicate}, %x, %c : f32")
    };
    assert!(differ("f32", "i1", &floats("olt"), &floats("ole")));
}

#[test]
fn an_argument_meets_a_tie_of_the_format_that_it_is_converted_to() {
    let twice = "%y = arith.sitofp %x : i64 to f64  %r = arith.truncf %y : f64 to f32";
    assert!(differ("i64", "f32", twice, "%r = arith.sitofp %x : i64 to f32"));
}
