//! What the model does not cover: orders, the record, threads and equivalence.

use regionir_ir::*;

use crate::support::{find, new_ir, parse, state};

const TEXT: &str = r#"
%a = "t.a"() : () -> i1
%b = "t.b"(%a) ({ "t.c"(%a) : (i1) -> () }) : (i1) -> i1
"t.d"(%b, %a) : (i1, i1) -> ()"#;

#[test]
fn uses_come_newest_first_and_keep_their_order_when_a_list_moves() {
    let (mut ir, module) = parse(TEXT);
    let [a, b, c, d] = ["t.a", "t.b", "t.c", "t.d"].map(|name| find(&ir, module, name));
    let value = a.result_at(&ir, 0);
    assert_eq!(value.users(&ir).collect::<Vec<_>>(), [d, b, c]);
    ir.insert_operands(b, 0, &[b.result_at(&ir, 0); 9]);
    ir.remove_operands(d, [0]);
    assert_eq!(
        value.uses(&ir).map(|site| (site.op, site.index)).collect::<Vec<_>>(),
        [(d, 0), (b, 9), (c, 0)]
    );
}

#[test]
fn ops_stay_in_order_wherever_inserts_cluster() {
    let places: [fn(Block, Op, Op) -> InsertionPoint; 5] = [
        |block, _, _| InsertionPoint::Start(block),
        |_, anchor, _| InsertionPoint::Before(anchor),
        |_, anchor, _| InsertionPoint::After(anchor),
        |_, _, latest| InsertionPoint::Before(latest),
        |_, _, latest| InsertionPoint::After(latest),
    ];
    for place in places {
        let (mut ir, module) = parse(TEXT);
        let anchor = find(&ir, module, "t.b");
        let mut latest = anchor;
        for _ in 0..20_000 {
            let op = ir.create_op(&state(&ir, "t.new"));
            ir.move_op(op, place(module.body(&ir), anchor, latest));
            assert!(op.prev_op(&ir).is_none_or(|prev| prev.is_before(&ir, op)));
            assert!(op.next_op(&ir).is_none_or(|next| op.is_before(&ir, next)));
            latest = op;
        }
        ir.check_integrity().unwrap();
    }
}

#[test]
fn each_cursor_reads_the_record_at_its_own_pace() {
    let (mut ir, module) = parse(TEXT);
    let [a, b, c, d] = ["t.a", "t.b", "t.c", "t.d"].map(|name| find(&ir, module, name));
    let value = a.result_at(&ir, 0);
    let old = b.result_at(&ir, 0);
    let name = b.op_name(&ir);
    let mut early = ir.record_edits();
    ir.replace_op(b, a);
    let mut late = ir.record_edits();
    for line in 0..1000 {
        ir.set_loc(d, ir.file_loc("f", line, 1));
        assert_eq!(
            [ir.next_edit(&mut late), ir.next_edit(&mut late)],
            [Some(Edit::OpChanged(d)), None]
        );
    }
    let edits: Vec<_> = std::iter::from_fn(|| ir.next_edit(&mut early)).collect();
    let erased = Edit::OpErased { op: b, name, parent: Some(module.body(&ir)) };
    assert_eq!(
        edits[..4],
        [Edit::OpChanged(d), Edit::UseRemoved(old), Edit::UseRemoved(value), erased]
    );
    assert!(matches!(edits[5], Edit::OpErased { op, .. } if op == c));
    assert_eq!(edits.len(), 1007);
}

#[test]
fn an_edit_that_changes_nothing_is_no_revision() {
    let (mut ir, module) = parse(TEXT);
    let d = find(&ir, module, "t.d");
    let revision = ir.revision();
    ir.set_operand(d, 0, d.operand_at(&ir, 0));
    ir.set_loc(d, d.loc(&ir));
    ir.remove_operands(d, []);
    ir.remove_attr(d, "absent");
    assert_eq!(ir.revision(), revision);
}

#[test]
fn work_done_on_other_threads_is_imported() {
    let mut ir = new_ir();
    let parsed = std::thread::scope(|scope| {
        let work = || {
            let mut own = Ir::new(&ir);
            (own.parse(crate::text::EVERYTHING).unwrap(), own)
        };
        [scope.spawn(work), scope.spawn(work)].map(|thread| thread.join().unwrap())
    });
    for (module, source) in &parsed {
        let copy = ir.import(source, *module, &mut Mapping::new());
        assert!(copy.is_equivalent(&ir, source, *module) && !ir.contains(*module));
        assert_eq!(copy.display(&ir).to_string(), module.display(source).to_string());
    }
}

#[test]
fn equivalence_sees_every_difference_but_names_and_locations() {
    let (mut ir, module) = parse(TEXT);
    let mut is_equivalent = |from, to| {
        let other = ir.parse(TEXT.replace(from, to)).unwrap();
        module.is_equivalent(&ir, &ir, other)
    };
    assert!(is_equivalent("%a", "%renamed") && is_equivalent("\n", "\n\n"));
    for (from, to) in [
        ("%b, %a", "%a, %b"),
        ("i1", "i2"),
        ("t.c", "t.x"),
        ("(%a) :", "(%a) {x} :"),
        ("({", "({ ^a(%x: i1):"),
        ("})", "}, {})"),
    ] {
        assert!(!is_equivalent(from, to), "{to}");
    }
}
