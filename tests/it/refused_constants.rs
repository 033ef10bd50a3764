//! A step that turns out to be a constant zero leaves its `scf.parallel` valid.

use regionir::dialects::{arith, func, scf};
use regionir::prelude::*;
use regionir::transforms::patterns::{self, Patterns};
use regionir::transforms::simplify::{self, Simplification};
use regionir::transforms::{conversion, inline, lift, sccp};

use crate::support::{checked_text, parse_in};

const LOOP: &str = r#"scf.parallel (%i) = (%n) to (%m) step (%step) { "t.work"() : () -> () }"#;

/// Makes a variable that holds an `index`, at first zero.
#[op("test.new", implements(lift::Allocate), format = "attr-dict")]
struct NewOp {
    #[ty(= IndexType)]
    handle: OpResult,
}

impl lift::Allocate for NewOp {
    fn variable(&self, ir: &Ir) -> Value {
        self.handle(ir)
    }

    fn value_type(&self, ir: &Ir) -> Type {
        ir.index_type()
    }

    fn initial_value(&self, b: &mut OpBuilder<'_>) -> Value {
        let zero = b.int_attr(b.index_type(), 0);
        b.create::<arith::ConstantOp>(self.loc(b), zero).result(b)
    }
}

fn parse(text: &str) -> (Ir, ModuleOp) {
    parse_in(crate::lift::dialects().with(Dialect::new("test").op::<NewOp>()), text)
}

/// Runs `transform` on a loop whose `%step` is defined by `step`, and checks that the loop is valid
/// and that its step now comes from a constant.
#[track_caller]
fn check<T>(step: &str, transform: impl FnOnce(&mut Ir, ModuleOp) -> T) {
    let (mut ir, module) = parse(&format!(
        "func.func @f(%n: index, %m: index) {{
           %zero = arith.constant 0 : index
           {step}
           {LOOP}
           return
         }}
         func.func private @same(%x: index) -> index {{ return %x : index }}"
    ));
    transform(&mut ir, module);
    let text = checked_text(&ir, module);
    let step = module.walk_of::<scf::ParallelOp>(&ir).next().unwrap().operand_at(&ir, 2);
    let cast = step.defining_op(&ir).unwrap();
    assert_eq!(cast.name(&ir), "builtin.unrealized_conversion_cast", "{text}");
    assert!(cast.operand_at(&ir, 0).constant(&ir).is_some(), "{text}");
}

fn inline_first_call(ir: &mut Ir, module: ModuleOp) {
    let call = module.walk_of::<func::CallOp>(ir).next().unwrap();
    inline::call(ir, call, module.body(ir).last_op(ir).unwrap()).unwrap();
}

#[test]
fn a_forwarded_step_stays_behind_a_cast() {
    let difference = "%step = arith.subi %n, %n : index";
    check(difference, sccp::run);
    check(difference, |ir, module| patterns::apply(ir, module, &Patterns::new()));
    check("cf.br ^next(%zero : index)  ^next(%step: index):", |ir, module| {
        simplify::run(ir, module, Simplification::Normal)
    });
    check(
        "%wide = builtin.unrealized_conversion_cast %zero : index to i64
         %step = builtin.unrealized_conversion_cast %wide : i64 to index",
        conversion::reconcile_casts,
    );
    check("%x = test.new  %step = var.get %x : index", lift::variables);
    check("%step = call @same(%zero) : (index) -> index", inline_first_call);
}

#[test]
fn a_step_that_is_passed_to_an_inlined_loop_stays_valid() {
    let (mut ir, module) = parse(&format!(
        "func.func @f(%n: index) {{
           %zero = arith.constant 0 : index
           call @grid(%n, %n, %zero) : (index, index, index) -> ()
           return
         }}
         func.func private @grid(%n: index, %m: index, %step: index) {{ {LOOP} return }}"
    ));
    inline_first_call(&mut ir, module);
    checked_text(&ir, module);
}
