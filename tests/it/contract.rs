//! The core API as an outside crate sees it.

use regionir::dialects::{self, arith, cf, func, scf};
use regionir::prelude::*;
use regionir::transforms::{capture, prune};

/// Counts up to `%n`, and carries a second value that nothing needs.
const COUNT: &str = r#"
func.func @count(%n: i64, %step: i64) -> i64 {
  %zero = arith.constant 0 : i64
  %r:2 = scf.while (%i = %zero, %unused = %zero) : (i64, i64) -> (i64, i64) {
    %more = arith.cmpi slt, %i, %n : i64
    scf.condition(%more) %i, %unused : i64, i64
  } do {
  ^bb0(%i: i64, %unused: i64):
    %next = arith.addi %i, %step : i64
    %wasted = arith.muli %unused, %i : i64
    scf.yield %next, %wasted : i64, i64
  }
  return %r#0 : i64
}
"#;

fn parse_count() -> (Ir, ModuleOp, scf::WhileOp) {
    let mut ir = Ir::new(&Context::new(dialects::standard()));
    let module = ir.parse(COUNT).unwrap();
    let while_op = module.walk_of::<scf::WhileOp>(&ir).next().unwrap();
    (ir, module, while_op)
}

#[test]
fn typed_builders_make_what_the_parser_makes() {
    let ctx = Context::new(dialects::standard());
    let int = ctx.int_type(64);
    let loc = ctx.unknown_loc();
    let mut ir = Ir::new(&ctx);
    let mut b = OpBuilder::new(&mut ir);

    let module = b.create::<ModuleOp>(loc, ());
    b.set_insertion_point_to_end(module.body(&b));
    let count = b.create::<func::FuncOp>(loc, ("count", ctx.function_type(&[int, int], &[int])));
    b.build_block(count.body(&b), loc, &[int, int], |b, args| {
        let n = args[0];
        let step = args[1];
        let zero = b.create::<arith::ConstantOp>(loc, ctx.int_attr(int, 0)).result(b);
        let while_op = b.create::<scf::WhileOp>(loc, ([int, int], [zero, zero]));
        b.build_block(while_op.before(b), loc, &[int, int], |b, args| {
            let more = b.create::<arith::CmpIOp>(loc, (arith::CmpIPredicate::Slt, args[0], n));
            b.create::<scf::ConditionOp>(loc, (more.result(b), args));
        });
        b.build_block(while_op.after(b), loc, &[int, int], |b, args| {
            let next = b.create::<arith::AddIOp>(loc, (args[0], step)).result(b);
            let wasted = b.create::<arith::MulIOp>(loc, (args[1], args[0])).result(b);
            b.create::<scf::YieldOp>(loc, [next, wasted]);
        });
        b.create::<func::ReturnOp>(loc, [while_op.result_at(b, 0)]);
    });

    module.verify(&ir).unwrap();
    let (parsed_ir, parsed, _) = parse_count();
    assert_eq!(module.display(&ir).to_string(), parsed.display(&parsed_ir).to_string());
}

#[test]
fn a_loop_is_rebuilt_by_taking_its_bodies() {
    let (mut ir, module, old) = parse_count();
    let before = module.display(&ir).to_string();
    let add = old.walk_of::<arith::AddIOp>(&ir).next().unwrap();

    let types: Vec<Type> = old.result_types(&ir).collect();
    let inits: Vec<Value> = old.inits(&ir).collect();
    let mut b = OpBuilder::before(&mut ir, old);
    let new = b.create::<scf::WhileOp>(old.loc(&b), (types, inits));
    b.take_body(new.before(&b), old.before(&b));
    b.take_body(new.after(&b), old.after(&b));
    b.replace_op(old, new);

    assert!(!ir.contains(old));
    assert_eq!(add.parent_of::<scf::WhileOp>(&ir), Some(new));
    module.verify(&ir).unwrap();
    assert_eq!(module.display(&ir).to_string(), before);
}

#[test]
fn captured_values_come_in_order_of_first_use() {
    let (ir, _, while_op) = parse_count();
    let count = while_op.parent_of::<func::FuncOp>(&ir).unwrap();
    let args: Vec<Value> = count.body(&ir).entry(&ir).unwrap().arguments(&ir).collect();

    let captured = capture::values_defined_above(&ir, while_op.regions(&ir));

    assert_eq!(captured.into_iter().collect::<Vec<_>>(), args);
}

#[test]
fn pruning_keeps_the_surviving_handles() {
    let (mut ir, module, while_op) = parse_count();
    let kept = while_op.result_at(&ir, 0);
    let dead = while_op.result_at(&ir, 1);

    assert!(prune::dead_results(&mut ir, while_op));

    assert_eq!(while_op.results(&ir).collect::<Vec<_>>(), [kept]);
    assert!(!ir.contains(dead));
    assert_eq!(module.walk_of::<arith::MulIOp>(&ir).count(), 0);
    assert!(!prune::dead_results(&mut ir, while_op));
    module.verify(&ir).unwrap();
}

#[test]
fn setting_all_operands_updates_the_sizes_of_their_groups() {
    let mut ir = Ir::new(&Context::new(dialects::standard()));
    let text = "func.func @f(%c: i1) { cf.cond_br %c, ^a(%c : i1), ^b(%c : i1)
                ^a(%x: i1): return  ^b(%y: i1): return }";
    let branch = ir.parse(text).unwrap().walk_of::<cf::CondBranchOp>(&ir).next().unwrap();
    let value = branch.operand_at(&ir, 0);
    let sizes = |ir: &Ir| [0, 1, 2].map(|group| branch.operand_group(ir, group).len());

    ir.set_operands(branch, &[value; 3]);
    assert_eq!(sizes(&ir), [1, 1, 1]);
    ir.set_operands(branch, &[value; 5]);
    assert_eq!(sizes(&ir), [1, 1, 3]);
    ir.set_operands(branch, &[value]);
    assert_eq!(branch.attr(&ir, "operandSegmentSizes"), Some(ir.i32_array_attr(&[1, 0, 0])));

    // Sizes that were set beforehand stay.
    ir.set_attr(branch, "operandSegmentSizes", ir.i32_array_attr(&[1, 0, 2]));
    ir.set_operands(branch, &[value; 3]);
    assert_eq!(sizes(&ir), [1, 0, 2]);
}

#[test]
fn a_walk_is_in_pre_order() {
    let (ir, _, while_op) = parse_count();
    let names: Vec<&str> = while_op.walk(&ir).map(|op| op.name(&ir)).collect();
    assert_eq!(
        names,
        ["scf.while", "arith.cmpi", "scf.condition", "arith.addi", "arith.muli", "scf.yield"]
    );
}

#[test]
fn a_walker_skips_what_is_erased_on_the_way() {
    let (mut ir, module, _) = parse_count();
    let mul = module.walk_of::<arith::MulIOp>(&ir).next().unwrap();
    let mut walker = module.walker();
    let mut visited = 0;
    while let Some(op) = walker.next(&ir) {
        visited += 1;
        if let Some(add) = op.cast::<arith::AddIOp>(&ir) {
            ir.replace_op(add, [add.lhs(&ir)]);
            ir.replace_op(mul, [mul.lhs(&ir)]);
        }
    }
    assert_eq!((visited, module.walk(&ir).count()), (9, 8));
    module.verify(&ir).unwrap();
}

#[test]
#[should_panic(expected = "erased")]
fn a_stale_handle_is_caught_after_its_slot_is_reused() {
    let (mut ir, module, while_op) = parse_count();
    ir.erase_op(module);
    ir.parse(COUNT).unwrap();
    let _ = while_op.loc(&ir);
}

#[test]
fn a_handle_belongs_to_one_ir_and_its_clones() {
    let (ir, module, while_op) = parse_count();
    let (other, _, _) = parse_count();
    assert!(!other.contains(while_op));

    let before = module.display(&ir).to_string();
    let mut snapshot = ir.clone();
    let pruned = std::thread::spawn(move || prune::dead_results(&mut snapshot, while_op));
    assert!(pruned.join().unwrap());
    assert_eq!(module.display(&ir).to_string(), before);
}

#[test]
fn bad_text_is_a_located_error() {
    fn is_error<E: std::error::Error + Send + Sync + 'static>(error: E) -> String {
        error.to_string()
    }
    let mut ir = Ir::new(&Context::new(dialects::standard()));
    let message = is_error(ir.parse("func.func @f() {\n  return %x : i64\n}").unwrap_err());
    assert!(message.contains(":2:10: error:") && message.contains("%x"), "{message}");
}
