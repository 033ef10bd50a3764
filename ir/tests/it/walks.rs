//! Walks and walkers.

use regionir_ir::*;

use crate::support::{find, parse};

const TEXT: &str = r#"
"a"() ({ "b"() ({}) : () -> ()  ^next: "c"() : () -> () }, {}, { "d"() : () -> () }) : () -> ()
"e"() : () -> ()
"f"() : () -> ()"#;

fn names(ir: &Ir, ops: impl Iterator<Item = Op>) -> String {
    ops.map(|op| op.name(ir)).collect()
}

/// The names that a walker over the module's body visits, while `edit` runs at each op.
fn visited(
    order: fn(Walker) -> Walker,
    mut edit: impl FnMut(&mut Ir, ModuleOp, &str, &mut Walker),
) -> String {
    let (mut ir, module) = parse(TEXT);
    let mut walker = order(module.body(&ir).walker());
    let mut visited = String::new();
    while let Some(op) = walker.next(&ir) {
        let name = op.name(&ir).to_owned();
        edit(&mut ir, module, &name, &mut walker);
        visited += &name;
    }
    visited
}

#[test]
fn walks_and_walkers_agree_on_both_orders() {
    let (ir, module) = parse(TEXT);
    let body = module.body(&ir);
    let a = find(&ir, module, "a");
    assert_eq!(
        [names(&ir, body.walk(&ir)), visited(|walker| walker, |_, _, _, _| {})],
        ["abcdef"; 2]
    );
    assert_eq!(
        [names(&ir, body.walk_post_order(&ir)), visited(Walker::post_order, |_, _, _, _| {})],
        ["bcdaef"; 2]
    );
    assert_eq!([names(&ir, a.walk(&ir)), names(&ir, a.walk_post_order(&ir))], ["abcd", "bcda"]);
    assert_eq!(names(&ir, a.region_at(&ir, 0).walk(&ir)), "bc");
    assert_eq!(names(&ir, body.ops(&ir).rev()), "fea");
}

#[test]
fn a_walker_skips_what_is_erased_moved_out_or_added() {
    let at = |trigger: &'static str, edit: fn(&mut Ir, ModuleOp, &mut Walker)| {
        visited(
            |walker| walker,
            |ir, module, name, walker| {
                if name == trigger {
                    edit(ir, module, walker)
                }
            },
        )
    };
    assert_eq!(at("a", |_, _, walker| walker.skip_regions()), "aef");
    assert_eq!(at("b", |ir, module, _| ir.erase_op(find(ir, module, "a"))), "abef");
    assert_eq!(at("a", |ir, module, _| ir.detach_op(find(ir, module, "e"))), "abcdf");
    assert_eq!(
        at("e", |ir, module, _| ir
            .move_op(find(ir, module, "a"), InsertionPoint::End(module.body(ir)))),
        "abcdef"
    );
    // The block of `d` has not been entered, so there `e` is met.
    assert_eq!(
        at("b", |ir, module, _| ir
            .move_op(find(ir, module, "e"), InsertionPoint::Before(find(ir, module, "d")))),
        "abcedf"
    );
}

#[test]
fn the_ops_of_a_region_are_read_once_from_both_ends() {
    let mut ir = Ir::new(&Context::new(Dialects::default()));
    let region = ir.create_region();
    let mut all = Vec::new();
    for op_count in [0, 2, 0, 3, 1, 0] {
        let block = ir.create_block(ir.unknown_loc(), &[]);
        ir.move_block(block, BlockPosition::End(region));
        for _ in 0..op_count {
            let op = ir.create_op(&OperationState::new(ir.op_name("t.op"), ir.unknown_loc()));
            ir.move_op(op, InsertionPoint::End(block));
            all.push(op);
        }
    }
    // Each bit picks the end for one step.
    for ends in 0..1 << (all.len() + 1) {
        let mut ops = region.ops(&ir);
        let mut expected = all.iter().copied();
        for step in 0..=all.len() {
            if ends >> step & 1 == 0 {
                assert_eq!(ops.next(), expected.next());
            } else {
                assert_eq!(ops.next_back(), expected.next_back());
            }
        }
    }
}
