//! Misuse panics, names its cause and the caller's line, and changes nothing.

use std::hash::{DefaultHasher, Hasher};
use std::panic::{AssertUnwindSafe, Location, catch_unwind};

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
    check("op was erased", |ir, parts| _ = parts.stale.name(ir));
    check("op was erased", |ir, parts| ir.erase_op(parts.stale));
    check("op was erased", |ir, parts| {
        ir.move_op(parts.source, InsertionPoint::Before(parts.stale))
    });
    check("op was erased", |ir, parts| ir.erase_ops([parts.inner, parts.stale]));
    check("value was erased", |ir, parts| ir.set_operand(parts.outer, 0, parts.stale_value));
    check("value was erased", |ir, parts| ir.set_operands(parts.outer, &[parts.stale_value]));
    check("value was erased", |ir, parts| ir.replace_op(parts.source, [parts.stale_value]));
    check("value was erased", |ir, parts| {
        ir.replace_all_uses(parts.source.result_at(ir, 0), parts.stale_value)
    });
    check("value was erased", |ir, parts| {
        _ = ir.create_op(state(ir, "t.new").add_operands([parts.stale_value]))
    });
    check("not mapped", |ir, parts| {
        let mut mapping = Mapping::new();
        mapping.map_value(parts.source.result_at(ir, 0), parts.stale_value);
        ir.clone_op_with(parts.outer, &mut mapping);
    });
}

#[test]
fn a_handle_or_cursor_of_another_ir() {
    let (mut other, module) = parse(TEXT);
    check("belongs to another `Ir`", |ir, _| ir.erase_op(find(&other, module, "t.leaf")));
    check("belongs to another `Ir`", |ir, _| _ = ir.next_edit(&mut other.record_edits()));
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
    check(CAUSE, |ir, parts| ir.set_type(parts.source.result_at(ir, 0), ty));
    check(CAUSE, |ir, parts| _ = ir.add_result(parts.source, ty));
    check(CAUSE, |ir, parts| _ = ir.add_argument(parts.entry, ir.unknown_loc(), ty));
    check(CAUSE, |ir, parts| ir.set_attr(parts.source, "a", attr));
    check(CAUSE, |ir, parts| ir.set_properties(parts.source, Some(attr)));
    check(CAUSE, |ir, _| _ = ir.create_op(state(ir, "t.new").add_results([ty])));
    check(CAUSE, |ir, _| _ = ir.create_op(state(ir, "t.new").set_properties(attr)));
    for loc in [point, other.name_loc("text", point)] {
        check(CAUSE, |ir, _| _ = (ir.name_loc("own", ir.unknown_loc()), loc.kind(ir)));
        check(CAUSE, |ir, parts| ir.set_loc(parts.source, loc));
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
    check("'t.source': it still has uses, such as by 't.outer'", |ir, parts| {
        ir.erase_op(parts.source)
    });
    check("still has uses", |ir, parts| ir.erase_ops([parts.inner, parts.source]));
    check("still has uses", |ir, parts| ir.remove_results(parts.source, [0]));
    check("still has uses", |ir, parts| ir.remove_arguments(parts.entry, [0]));
    check("still has uses", |ir, parts| ir.erase_block(parts.entry.next_block(ir).unwrap()));
    check("still has predecessors", |ir, parts| {
        ir.merge_blocks(parts.entry, parts.entry.next_block(ir).unwrap(), &[])
    });
    check("erased with it", |ir, parts| ir.replace_op(parts.source, parts.source));
}

#[test]
fn moving_something_into_itself() {
    let nested = |ir: &Ir, parts: &Parts| parts.inner.region_at(ir, 0);
    check("moved into itself", |ir, parts| {
        ir.move_op(parts.outer, InsertionPoint::After(parts.inner))
    });
    check("moved into itself", |ir, parts| {
        ir.move_block(parts.entry, BlockPosition::End(nested(ir, parts)))
    });
    check("moved into itself", |ir, parts| ir.take_body(nested(ir, parts), parts.body));
    check("is nested in the one that it would replace", |ir, parts| {
        ir.take_body(parts.body, nested(ir, parts))
    });
    check("moved into itself", |ir, parts| {
        ir.inline_region(parts.body, BlockPosition::End(parts.body))
    });
}

#[test]
fn wrong_positions_and_counts() {
    check("operand #1 is out of range", |ir, parts| ir.remove_operands(parts.outer, [0, 1]));
    check("result #2 is out of range", |ir, parts| {
        ir.insert_results(parts.source, 2, &[ir.bool_type()])
    });
    check("has 1 results, but 0 values", |ir, parts| ir.replace_op(parts.source, parts.outer));
    check("not in one block", |ir, parts| _ = parts.source.is_before(ir, parts.inner));
    check("already belongs to an op", |ir, parts| {
        _ = ir.create_op(state(ir, "t.new").add_region(parts.body))
    });
    check("belongs to an op", |ir, parts| ir.erase_region(parts.body));
}

#[test]
fn a_wrong_order_of_uses() {
    let reorder = |ir: &mut Ir, parts: &Parts, users: &[Op]| {
        let order: Vec<Use> = users.iter().map(|&op| Use { op, index: 0 }).collect();
        ir.set_use_order(parts.source.result_at(ir, 0), &order);
    };
    check("each use of the value once", |ir, parts| reorder(ir, parts, &[]));
    check("each use of the value once", |ir, parts| reorder(ir, parts, &[parts.outer; 2]));
    check("a use of another value", |ir, parts| reorder(ir, parts, &[parts.inner]));
}

#[test]
fn a_template_with_a_stale_operand() {
    check("value was erased", |ir, parts| {
        let op_parts = OpParts { operands: &[parts.stale_value], ..OpParts::default() };
        ir.append_op(parts.entry, OpTemplate::of(ir, parts.source), ir.unknown_loc(), op_parts);
    });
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

#[test]
fn a_replacement_gets_the_location_of_the_caller() {
    /// Checks the location that a panic for an erased op would name.
    struct NoValues;

    impl Replacement for NoValues {
        fn for_each_value(&self, _: &Ir, _: &mut dyn FnMut(Value)) {
            assert_eq!(Location::caller().file(), file!());
            assert!(Location::caller().line() > line!(), "the location is not that of the caller");
        }
    }

    let (mut ir, module) = parse(TEXT);
    ir.replace_op(find(&ir, module, "t.leaf"), NoValues);
}
