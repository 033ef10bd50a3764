//! Dominance, against its definition.

use proptest::collection::vec;
use proptest::prelude::*;
use regionir_ir::*;

use crate::support::{find, new_ir, parse, seeded, state};

/// Whether a path from `from` that avoids `avoided` ends in a node that `is_goal` accepts.
fn reaches(
    edges: &[Vec<usize>],
    from: usize,
    avoided: usize,
    is_goal: impl Fn(usize) -> bool,
) -> bool {
    let mut pending = vec![from];
    let mut seen = HandleSet::from_iter([avoided]);
    while let Some(node) = pending.pop() {
        if seen.insert(node) {
            if is_goal(node) {
                return true;
            }
            pending.extend(&edges[node]);
        }
    }
    false
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn trees_agree_with_removing_each_block(targets in vec(vec(0..100usize, 0..4), 1..12)) {
        let edges: Vec<Vec<_>> = targets.iter().map(|list| list.iter().map(|target| target % targets.len()).collect()).collect();
        let mut ir = new_ir();
        let region = ir.create_region();
        let blocks: Vec<_> = edges.iter().map(|_| ir.create_block(ir.unknown_loc(), &[])).collect();
        for (&block, targets) in blocks.iter().zip(&edges) {
            ir.move_block(block, BlockPosition::End(region));
            let branch = ir.create_op(state(&ir, "t.br").add_successors(targets.iter().map(|&target| blocks[target])));
            ir.move_op(branch, InsertionPoint::End(block));
        }
        let tree = DominatorTree::new(&ir, region);
        let post = DominatorTree::post(&ir, region);
        let is_exit = |node: usize| edges[node].is_empty();
        let all_end = (0..blocks.len()).all(|node| reaches(&edges, node, usize::MAX, is_exit));
        for (a, b) in (0..blocks.len()).flat_map(|a| (0..blocks.len()).map(move |b| (a, b))) {
            prop_assert_eq!(tree.dominates(blocks[a], blocks[b]), !reaches(&edges, 0, a, |node| node == b));
            prop_assert!(!all_end || post.dominates(blocks[a], blocks[b]) != reaches(&edges, b, a, is_exit));
        }
        let order = tree.pre_order();
        for (index, &block) in order.iter().enumerate() {
            prop_assert_eq!(tree.parent(block), order[..index].iter().copied().rfind(|&earlier| tree.dominates(earlier, block)));
        }
    }
}

#[test]
fn dominance_reaches_into_nested_regions() {
    let (ir, module) = parse(
        r#""t.f"() ({
          %a = "t.first"() : () -> i1
          "t.fork"()[^left, ^join] : () -> ()
        ^left:
          %b = "t.holder"() ({ "t.nested"() : () -> ()  %c = "t.later"() : () -> i1 }) : () -> i1
          "t.br"()[^join] : () -> ()
        ^join:
          "t.last"() : () -> ()
        }) : () -> ()"#,
    );
    let [first, holder, nested, later, last] =
        ["t.first", "t.holder", "t.nested", "t.later", "t.last"]
            .map(|name| find(&ir, module, name));
    let mut dominance = Dominance::new();
    let dominated = [first, holder, nested, last].map(|op| dominance.dominates(&ir, holder, op));
    assert_eq!(dominated, [false, true, true, false]);
    assert!(
        dominance.post_dominates(&ir, last, nested)
            && !dominance.post_dominates(&ir, holder, first)
    );
    let available =
        [first, holder, later].map(|op| dominance.is_available(&ir, op.result_at(&ir, 0), nested));
    assert_eq!(available, [true, false, true], "the one block of an undeclared op is a graph");
}
