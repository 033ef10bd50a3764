//! Where an `OpBuilder` puts ops, also after edits.

use regionir::dialects::arith;
use regionir::prelude::*;

fn add(b: &mut OpBuilder<'_>, name: &str, regions: usize) -> Op {
    let mut state = OperationState::new(b.op_name(format!("t.{name}")), b.unknown_loc());
    b.create_op(state.add_empty_regions(regions))
}

/// A block of the ops `a` and `b`.
fn start() -> (Ir, Block, [Op; 2]) {
    let mut ir = Ir::new(&Context::new(Dialects::new()));
    let loc = ir.unknown_loc();
    let block = ir.create_block(loc, &[]);
    let b = &mut OpBuilder::at_end(&mut ir, block);
    let ops = [add(b, "a", 1), add(b, "b", 1)];
    (ir, block, ops)
}

fn names(ir: &Ir, block: Block) -> String {
    block.ops(ir).map(|op| &op.name(ir)[2..]).collect()
}

#[test]
fn ops_come_in_the_order_of_their_making_at_each_kind_of_place() {
    for (case, expected) in ["xyab", "axyb", "axyb", "abxy"].into_iter().enumerate() {
        let (mut ir, block, [first, second]) = start();
        let points = [
            InsertionPoint::Start(block),
            InsertionPoint::After(first),
            InsertionPoint::Before(second),
            InsertionPoint::End(block),
        ];
        let b = &mut OpBuilder::at(&mut ir, points[case]);
        add(b, "x", 0);
        add(b, "y", 0);
        assert_eq!(names(&ir, block), expected);
    }
}

#[test]
fn without_a_place_ops_are_detached_until_inserted() {
    let (mut ir, block, [_, second]) = start();
    let b = &mut OpBuilder::new(&mut ir);
    let op = add(b, "x", 0);
    assert_eq!(op.parent_block(b), None);
    b.set_insertion_point_before(second);
    b.insert(op);
    b.clone_op(op);
    assert_eq!(names(&ir, block), "axxb");
}

#[test]
fn its_own_edits_keep_the_place() {
    let (mut ir, block, [first, second]) = start();
    let b = &mut OpBuilder::before(&mut ir, first);
    b.erase_op(first);
    let new = add(b, "x", 0);
    b.replace_op(second, new);
    add(b, "y", 0);
    assert_eq!(names(&ir, block), "xy");
}

#[test]
fn erasing_the_op_round_the_place_and_the_one_to_go_back_to_keeps_both() {
    let (mut ir, block, [first, _]) = start();
    let b = &mut OpBuilder::before(&mut ir, first);
    b.build_block(first.region_at(b, 0), b.here(), &[], |b, _| {
        b.erase_op(first);
        add(b, "x", 0);
    });
    add(b, "y", 0);
    assert_eq!(names(&ir, block), "xyb");
}

#[test]
fn a_place_in_an_overwritten_body_moves_to_the_new_one() {
    let (mut ir, _, ops) = start();
    let b = &mut OpBuilder::new(&mut ir);
    let [to, from] = ops.map(|op| op.region_at(b, 0));
    let old = b.build_block(to, b.here(), &[], |b, _| add(b, "o", 0));
    b.build_block(from, b.here(), &[], |b, _| add(b, "n", 0));
    b.set_insertion_point_before(old);
    b.take_body(to, from);
    add(b, "x", 0);
    assert_eq!(names(&ir, to.entry(&ir).unwrap()), "xn");
}

#[test]
#[should_panic(expected = "insertion point is gone")]
fn another_edit_that_erases_the_anchor_is_reported() {
    let (mut ir, _, [first, second]) = start();
    let b = &mut OpBuilder::before(&mut ir, first);
    b.erase_ops([first]);
    b.erase_op(second);
    add(b, "x", 0);
}

#[test]
fn here_is_the_calling_line() {
    let (mut ir, ..) = start();
    let loc = OpBuilder::new(&mut ir).here();
    let line = line!() - 1;
    let error = Diagnostic::new("wrong").at(&ir, loc);
    assert_eq!(error.position().map(|(file, line, _)| (file, line)), Some((file!(), line)));
}

/// Arguments of this crate, for an op of another.
struct Doubled(Value);

impl BuildArgs<arith::AddIOp> for Doubled {
    fn fill(self, ir: &Ir, state: &mut OperationState) {
        BuildArgs::<arith::AddIOp>::fill((self.0, self.0), ir, state);
    }
}

#[test]
fn any_crate_can_give_an_op_another_builder() {
    let mut ir = Ir::new(&Context::new(regionir::dialects::standard()));
    let mut b = OpBuilder::new(&mut ir);
    let value = b.create::<arith::ConstantOp>(b.here(), b.bool_attr(true)).result(&b);
    let sum = b.create::<arith::AddIOp>(b.here(), Doubled(value));
    assert_eq!(sum.operands(&ir).collect::<Vec<_>>(), [value, value]);
}
