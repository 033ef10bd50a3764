//! Nothing recurses on the nesting of ops.

use std::hash::{DefaultHasher, Hasher};

use regionir_ir::*;

use crate::support::{new_ir, on_small_stack, state};

const DEPTH: usize = 100_000;

/// Nests ops that each use a value from the very top, and returns the outermost and the innermost.
fn nest(ir: &mut Ir, depth: usize) -> (Op, Op) {
    let root = ir.create_op(state(ir, "t.root").add_region_with_block());
    let mut block = root.region_at(ir, 0).entry(ir).unwrap();
    let top = ir.add_argument(block, ir.unknown_loc(), ir.bool_type());
    let mut op = root;
    for _ in 0..depth {
        op = ir.create_op(state(ir, "t.level").add_operands([top]).add_empty_regions(1));
        ir.move_op(op, InsertionPoint::End(block));
        block = ir.create_block(ir.unknown_loc(), &[]);
        ir.move_block(block, BlockPosition::End(op.region_at(ir, 0)));
    }
    (root, op)
}

#[test]
fn very_deep_ir_is_walked_cloned_verified_and_erased_on_a_small_stack() {
    on_small_stack(|| {
        let mut ir = new_ir();
        let (root, innermost) = nest(&mut ir, DEPTH);
        assert_eq!(root.walk(&ir).last(), Some(innermost));
        assert_eq!(root.walk_post_order(&ir).position(|op| op == root), Some(DEPTH));
        for mut walker in [root.walker(), root.walker().post_order()] {
            assert_eq!(std::iter::from_fn(|| walker.next(&ir)).count(), DEPTH + 1);
        }
        root.verify(&ir).unwrap();

        let copy = ir.clone_op(root);
        copy.verify(&ir).unwrap();
        assert!(root.is_equivalent(&ir, &ir, copy));
        let [ours, theirs] = [root, copy].map(|op| {
            let mut hasher = DefaultHasher::new();
            op.hash_structure(&ir, &mut hasher);
            hasher.finish()
        });
        assert_eq!(ours, theirs);
        ir.check_integrity().unwrap();

        ir.erase_op(root);
        ir.erase_op(copy);
        assert_eq!(ir.op_count(), 0);
    });
}

#[test]
fn deep_ir_and_deep_types_print_on_a_small_stack() {
    on_small_stack(|| {
        let mut ir = new_ir();
        let (root, _) = nest(&mut ir, 10_000);
        assert_eq!(root.display(&ir).to_string().matches("t.level").count(), 10_000);
        let ty = (0..DEPTH).fold(ir.bool_type(), |ty, _| ir.tuple_type(&[ty]));
        assert_eq!(ty.display(&ir).to_string().len(), DEPTH * "tuple<>".len() + 2);
    });
}
