//! What transactions mean for revisions, cursors and snapshots. `model/` checks the edits themselves.

use regionir_ir::*;

use crate::support::new_ir;

fn module() -> (Ir, Op) {
    let mut ir = new_ir();
    let module = ir.parse(r#"%a = "t.a"() : () -> i8  "t.b"(%a) : (i8) -> ()"#).unwrap();
    (ir, *module)
}

fn mark(ir: &mut Ir, op: Op, name: &str) {
    ir.set_attr(op, format!("t.{name}"), ir.unit_attr());
}

fn unread(ir: &Ir, cursor: &mut EditCursor) -> Vec<Edit> {
    std::iter::from_fn(|| ir.next_edit(cursor)).collect()
}

#[test]
fn the_revision_of_an_undone_state_is_never_used_again() {
    let (mut ir, module) = module();
    let before = ir.revision();
    let undone = ir.transaction(|ir| {
        mark(ir, module, "x");
        Err::<(), _>(ir.revision())
    });
    assert_eq!(ir.revision(), before);
    mark(&mut ir, module, "y");
    assert!(ir.revision() > undone.unwrap_err());
}

#[test]
fn a_cursor_skips_undone_edits_that_it_has_not_read() {
    let (mut ir, module) = module();
    let last = module.walk(&ir).last().unwrap();
    let mut cursor = ir.record_edits();
    mark(&mut ir, module, "x");
    ir.transaction(|ir| {
        ir.erase_op(last);
        false
    });
    mark(&mut ir, last, "y");
    assert_eq!(unread(&ir, &mut cursor), [Edit::OpChanged(module), Edit::OpChanged(last)]);
}

#[test]
fn a_cursor_is_told_if_it_has_read_undone_edits() {
    let (mut ir, module) = module();
    let mut cursor = ir.record_edits();
    ir.transaction(|ir| {
        // So many edits make the record drop those that have been read.
        for index in 0..1000 {
            ir.transaction(|ir| {
                mark(ir, module, &index.to_string());
                true
            });
            assert_eq!(unread(ir, &mut cursor), [Edit::OpChanged(module)]);
        }
        false
    });
    mark(&mut ir, module, "y");
    assert_eq!(unread(&ir, &mut cursor), [Edit::RolledBack, Edit::OpChanged(module)]);
}

#[test]
fn a_cursor_is_told_if_the_state_that_it_started_in_is_undone() {
    let (mut ir, module) = module();
    let outcome = ir.transaction(|ir| {
        mark(ir, module, "x");
        Err::<(), _>(ir.record_edits())
    });
    assert_eq!(unread(&ir, &mut outcome.unwrap_err()), [Edit::RolledBack]);
}

#[test]
fn a_cursor_is_told_of_each_rollback_of_the_transactions_that_it_started_in() {
    let (mut ir, module) = module();
    let outcome = ir.transaction(|ir| {
        mark(ir, module, "outer");
        let inner = ir.transaction(|ir| {
            mark(ir, module, "inner");
            Err::<(), _>(ir.record_edits())
        });
        let mut cursor = inner.unwrap_err();
        assert_eq!(unread(ir, &mut cursor), [Edit::RolledBack]);
        Err::<(), _>(cursor)
    });
    assert_eq!(unread(&ir, &mut outcome.unwrap_err()), [Edit::RolledBack]);
}

#[test]
fn a_snapshot_keeps_what_is_undone_later() {
    let (mut ir, module) = module();
    let last = module.walk(&ir).last().unwrap();
    let outcome = ir.transaction(|ir| {
        ir.erase_op(last);
        Err::<(), _>(Box::new(ir.clone()))
    });
    let snapshot = outcome.unwrap_err();
    snapshot.check_integrity().unwrap();
    assert!(ir.contains(last) && !snapshot.contains(last));
}

#[test]
fn going_back_to_a_snapshot_within_a_transaction_is_safe() {
    for commits in [true, false] {
        let (mut ir, module) = module();
        ir.transaction(|ir| {
            let backup = ir.clone();
            ir.erase_op(module);
            *ir = backup;
            commits
        });
        ir.check_integrity().unwrap();
        assert_eq!(module.walk(&ir).count(), 3);
    }
}

#[test]
fn parsing_is_undone() {
    let mut ir = new_ir();
    let outcome =
        ir.transaction(|ir| Err::<(), _>(ir.parse(r#""t.a"() ({ ^b(%x: i8): }) : () -> ()"#)));
    ir.check_integrity().unwrap();
    assert!(!ir.contains(outcome.unwrap_err().unwrap()));
    assert_eq!(ir.op_count(), 0);
}

#[test]
fn a_new_order_of_uses_is_rolled_back() {
    let mut ir = new_ir();
    let text = r#"%a = "t.a"() : () -> i8  "t.b"(%a, %a, %a) : (i8, i8, i8) -> ()"#;
    let module = ir.parse(text).unwrap();
    let value = module.body(&ir).first_op(&ir).unwrap().result_at(&ir, 0);
    let before: Vec<Use> = value.uses(&ir).collect();
    ir.transaction(|ir| {
        let rotated = [before[1], before[2], before[0]];
        ir.set_use_order(value, &rotated);
        assert!(value.uses(ir).eq(rotated));
        ir.check_integrity().unwrap();
        false
    });
    assert!(value.uses(&ir).eq(before));
}
