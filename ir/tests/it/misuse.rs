//! Misuse panics, names its cause and the caller's line, and changes nothing.

use std::hash::{DefaultHasher, Hasher};
use std::panic::{AssertUnwindSafe, catch_unwind};

use regionir_ir::*;

use crate::support::{find, new_ir, parse, state};

const TEXT: &str = r#"
%a = "t.source"() : () -> i1
"t.outer"(%a) ({
^entry(%x: i1):
  "t.inner"(%x) ({ "t.leaf"() : () -> () }) : (i1) -> ()
  "t.br"()[^next] : () -> ()
^next:
  "t.end"() : () -> ()
}) : (i1) -> ()"#;

struct Parts {
    source: Op,
    outer: Op,
    inner: Op,
    body: Region,
    entry: Block,
    stale: Op,
    stale_value: Value,
}

#[track_caller]
fn check(cause: &str, misuse: impl FnOnce(&mut Ir, &Parts)) {
    let (mut ir, module) = parse(TEXT);
    let [source, outer, inner] =
        ["t.source", "t.outer", "t.inner"].map(|name| find(&ir, module, name));
    let body = outer.region_at(&ir, 0);
    let stale = ir.clone_op(source);
    let parts = Parts {
        source,
        outer,
        inner,
        body,
        entry: body.entry(&ir).unwrap(),
        stale,
        stale_value: stale.result_at(&ir, 0),
    };
    ir.erase_op(stale);
    ir.clone_op(source);
    let before = (module.display(&ir).to_string(), ir.revision(), ir.op_count());

    let panic = catch_unwind(AssertUnwindSafe(|| misuse(&mut ir, &parts))).unwrap_err();

    let message = panic
        .downcast_ref::<String>()
        .map_or_else(|| *panic.downcast_ref::<&str>().unwrap(), String::as_str);
    assert!(message.contains(cause), "{message}");
    assert_eq!((module.display(&ir).to_string(), ir.revision(), ir.op_count()), before);
    ir.check_integrity().unwrap();
}

#[test]
fn a_stale_handle_whose_slot_is_reused() {
    check("op was erased", |ir, it| _ = it.stale.name(ir));
    check("op was erased", |ir, it| ir.erase_op(it.stale));
    check("op was erased", |ir, it| ir.move_op(it.source, InsertionPoint::Before(it.stale)));
    check("op was erased", |ir, it| ir.erase_ops([it.inner, it.stale]));
    check("value was erased", |ir, it| ir.set_operand(it.outer, 0, it.stale_value));
    check("value was erased", |ir, it| ir.set_operands(it.outer, &[it.stale_value]));
    check("value was erased", |ir, it| ir.replace_op(it.source, [it.stale_value]));
    check("value was erased", |ir, it| {
        ir.replace_all_uses(it.source.result_at(ir, 0), it.stale_value)
    });
    check("value was erased", |ir, it| {
        _ = ir.create_op(state(ir, "t.new").add_operands([it.stale_value]))
    });
    check("not mapped", |ir, it| {
        let mut mapping = Mapping::new();
        mapping.map_value(it.source.result_at(ir, 0), it.stale_value);
        ir.clone_op_with(it.outer, &mut mapping);
    });
}

#[test]
fn a_handle_or_cursor_of_another_ir() {
    let (mut other, module) = parse(TEXT);
    check("belongs to another `Ir`", |ir, _| ir.erase_op(find(&other, module, "t.leaf")));
    check("belongs to another `Ir`", |ir, _| _ = ir.next_edit(&mut other.record_edits()));
    check("another `Context`", |ir, _| _ = ir.import(&other, module, &mut Mapping::new()));
    check("not mapped", |ir, _| {
        let mut other = Ir::new(ir);
        let module = other.parse(TEXT).unwrap();
        ir.import(&other, find(&other, module, "t.outer"), &mut Mapping::new());
    });
}

#[test]
fn a_type_attribute_or_location_of_another_context() {
    const CAUSE: &str = "belongs to another `Context`";
    // It holds less than the contexts below, so each of its positions is in use there too.
    let other = new_ir();
    let ty = other.int_type(7);
    let attr = other.string_attr("text");
    let ident = other.ident("text");
    let name = other.op_name("t.other");
    let declared = other.op_name_of::<ModuleOp>();
    let expr = other.affine_expr(AffineKind::Dim(0));
    let point = other.file_loc("text", 0, 0);

    check(CAUSE, |ir, _| _ = (ir.int_type(101), ty.kind(ir)));
    check(CAUSE, |ir, _| _ = ir.tuple_type(&[ty]));
    check(CAUSE, |ir, _| _ = attr.kind(ir));
    check(CAUSE, |ir, _| _ = ident.as_bytes(ir));
    check(CAUSE, |ir, _| _ = name.as_str(ir));
    check(CAUSE, |ir, _| _ = declared.as_str(ir));
    check(CAUSE, |ir, _| _ = (ir.affine_expr(AffineKind::Dim(1)), expr.kind(ir)));
    check(CAUSE, |ir, it| ir.set_type(it.source.result_at(ir, 0), ty));
    check(CAUSE, |ir, it| _ = ir.add_result(it.source, ty));
    check(CAUSE, |ir, it| _ = ir.add_argument(it.entry, ir.unknown_loc(), ty));
    check(CAUSE, |ir, it| ir.set_attr(it.source, "a", attr));
    check(CAUSE, |ir, it| ir.set_properties(it.source, Some(attr)));
    check(CAUSE, |ir, _| _ = ir.create_op(state(ir, "t.new").add_results([ty])));
    check(CAUSE, |ir, _| _ = ir.create_op(state(ir, "t.new").set_properties(attr)));
    for loc in [point, other.name_loc("text", point)] {
        check(CAUSE, |ir, _| _ = (ir.name_loc("own", ir.unknown_loc()), loc.kind(ir)));
        check(CAUSE, |ir, it| ir.set_loc(it.source, loc));
        check(CAUSE, |ir, _| _ = ir.create_block(loc, &[]));
        check(CAUSE, |ir, _| _ = ir.create_op(&OperationState::new(ir.op_name("t.new"), loc)));
    }
}

#[test]
fn neither_hashes_nor_debug_text_show_the_context() {
    let observe = || {
        let (ir, module) = parse(r#"%a = "t.source"() {n = 1 : i7} : () -> i7"#);
        let mut hasher = DefaultHasher::new();
        module.hash_structure(&ir, &mut hasher);
        (hasher.finish(), format!("{:?}", (ir.int_type(7), module.loc(&ir))))
    };
    assert_eq!(observe(), observe());
}

#[test]
fn erasing_what_has_uses() {
    check("'t.source': it still has uses, such as by 't.outer'", |ir, it| ir.erase_op(it.source));
    check("still has uses", |ir, it| ir.erase_ops([it.inner, it.source]));
    check("still has uses", |ir, it| ir.remove_results(it.source, [0]));
    check("still has uses", |ir, it| ir.remove_arguments(it.entry, [0]));
    check("still has uses", |ir, it| ir.erase_block(it.entry.next_block(ir).unwrap()));
    check("still has predecessors", |ir, it| {
        ir.merge_blocks(it.entry, it.entry.next_block(ir).unwrap(), &[])
    });
    check("erased with it", |ir, it| ir.replace_op(it.source, it.source));
}

#[test]
fn moving_something_into_itself() {
    let nested = |ir: &Ir, it: &Parts| it.inner.region_at(ir, 0);
    check("moved into itself", |ir, it| ir.move_op(it.outer, InsertionPoint::After(it.inner)));
    check("moved into itself", |ir, it| {
        ir.move_block(it.entry, BlockPosition::End(nested(ir, it)))
    });
    check("moved into itself", |ir, it| ir.take_body(nested(ir, it), it.body));
    check("lies in the one that it would replace", |ir, it| ir.take_body(it.body, nested(ir, it)));
    check("moved into itself", |ir, it| ir.inline_region(it.body, BlockPosition::End(it.body)));
}

#[test]
fn wrong_positions_and_counts() {
    check("operand #1 is out of range", |ir, it| ir.remove_operands(it.outer, [0, 1]));
    check("result #2 is out of range", |ir, it| ir.insert_results(it.source, 2, &[ir.bool_type()]));
    check("has 1 results, but 0 values", |ir, it| ir.replace_op(it.source, it.outer));
    check("not in one block", |ir, it| _ = it.source.is_before(ir, it.inner));
    check("already belongs to an op", |ir, it| {
        _ = ir.create_op(state(ir, "t.new").add_region(it.body))
    });
    check("belongs to an op", |ir, it| ir.erase_region(it.body));
}

#[test]
#[should_panic(expected = "invalid tensor element type")]
fn an_invalid_type() {
    let ir = new_ir();
    ir.tensor_type(&[], ir.tuple_type(&[]));
}

#[test]
#[should_panic(expected = "two dialects are named 'builtin'")]
fn a_dialect_registered_twice() {
    Context::new(Dialect::new("builtin"));
}
