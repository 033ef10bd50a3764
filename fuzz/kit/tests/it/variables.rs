//! A dialect that declares the interfaces of `lift`, and has no semantics or effects of its own.

use regionir::dialects::{self, arith};
use regionir::prelude::*;
use regionir::transforms::lift::{self, Allocate, Free, Load, Store};
use regionir::transforms::{memory, pass};
use regionir_testkit::{Checker, FailureKind, Generator, Interpreter, Program};

use crate::generate::crosses_blocks;

/// Makes a variable that holds seven.
#[op("var.new", implements(Allocate), format = "attr-dict")]
struct NewOp {
    #[ty(= IndexType)]
    address: OpResult,
}

impl Allocate for NewOp {
    fn variable(&self, ir: &Ir) -> Value {
        self.address(ir)
    }

    fn value_type(&self, ir: &Ir) -> Type {
        ir.int_type(32)
    }

    fn initial_value(&self, b: &mut OpBuilder<'_>) -> Value {
        let seven = b.int_attr(b.int_type(32), 7);
        b.create::<arith::ConstantOp>(self.loc(b), seven).result(b)
    }
}

/// Reads a variable, or its low byte.
#[op("var.get", implements(Load), format = "$address attr-dict `:` type($value)")]
struct GetOp {
    #[ty(= IndexType)]
    address: Operand,
    value: OpResult,
}

impl Load for GetOp {
    fn variable(&self, ir: &Ir) -> Value {
        self.address(ir)
    }

    fn can_convert(&self, ir: &Ir, _: Type) -> bool {
        self.value(ir).ty(ir) == ir.int_type(8)
    }

    fn convert(&self, b: &mut OpBuilder<'_>, held: Value) -> Value {
        let byte = b.int_type(8);
        b.create::<arith::TruncIOp>(self.loc(b), (byte, held)).result(b)
    }
}

/// Writes a variable.
#[op("var.set", implements(Store), format = "$address `,` $value attr-dict `:` type($value)")]
struct SetOp {
    #[ty(= IndexType)]
    address: Operand,
    value: Operand,
}

impl Store for SetOp {
    fn variable(&self, ir: &Ir) -> Value {
        self.address(ir)
    }

    fn stored(&self, ir: &Ir) -> Value {
        self.value(ir)
    }
}

/// Ends a variable.
#[op("var.drop", implements(Free), format = "$address attr-dict")]
struct DropOp {
    #[ty(= IndexType)]
    address: Operand,
}

impl Free for DropOp {
    fn variable(&self, ir: &Ir) -> Value {
        self.address(ir)
    }
}

fn context() -> Context {
    let var = Dialect::new("var").op::<NewOp>().op::<GetOp>().op::<SetOp>().op::<DropOp>();
    Context::new(dialects::standard().with(var))
}

fn generator() -> Generator {
    Generator::new(&context()).weight("memref", 0)
}

/// What a function does that starts with the variable `%v`, and returns the `i8` named `%r`.
fn outcome(body: &str) -> String {
    let text = format!("func.func @f() -> i8 {{ %v = var.new  {body}  return %r : i8 }}");
    let program = Program::parse(&context(), text).unwrap();
    let function = program.entry_points().next().unwrap();
    Interpreter::new().run(&program.ir, function, &[]).display(&program.ir).to_string()
}

#[test]
fn variables_run_as_their_interfaces_say() {
    assert_eq!(outcome("%r = var.get %v : i8"), "returns (7)");
    let store = "%x = arith.constant 258 : i32  var.set %v, %x : i32";
    assert_eq!(outcome(&format!("{store}  %r = var.get %v : i8  var.drop %v")), "returns (2)");
    assert!(outcome("var.drop %v  %r = var.get %v : i8").contains("lifetime has ended"));
    assert!(outcome("%r = var.get %v : i8  var.drop %v  var.drop %v").contains("frees memory"));
}

#[test]
fn variables_cross_blocks() {
    let generator = generator();
    let count = (0..100).filter(|&seed| crosses_blocks(&generator.generate_seeded(seed))).count();
    assert!(count > 30, "{count}");
}

#[test]
fn passes_on_variables_are_checked() {
    let checker = Checker::new(generator()).cases(60).seed(0);
    let summaries = [
        checker.check(lift::mem2reg_pass()),
        checker.check(memory::forwarding_pass()),
        checker.check(memory::dead_store_pass()),
    ];
    for summary in summaries {
        assert!(summary.changed > 10, "{summary:?}");
        assert!(summary.compared_runs > 4 * summary.skipped_runs, "{summary:?}");
    }
}

#[test]
fn an_erased_store_is_found() {
    let erase = pass::from_fn("erase-stores", "", |ir, root, _| {
        let stores: Vec<_> = root.walk_of::<SetOp>(ir).map(Op::from).collect();
        ir.erase_ops(stores);
        Ok(())
    });
    let failure = Checker::new(generator()).cases(50).seed(0).try_check(erase).unwrap_err();
    assert_eq!(failure.kind(), FailureKind::Behaviour, "{failure}");
    assert!(failure.program().unwrap().op_count() <= 8, "{failure}");
}
