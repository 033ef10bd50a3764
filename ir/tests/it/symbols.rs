//! Symbol tables.

use regionir_ir::*;

use crate::support::{find, parse};

const TEXT: &str = r#"
module @lib attributes {sym_visibility = "private"} {
  "t.f"() {sym_name = "f", sym_visibility = "nested"} : () -> ()
  "t.inside"() {a = @f, b = @g} : () -> ()
}
"t.g"() {sym_name = "g"} : () -> ()
"t.unknown"() ({
  "t.local"() {sym_name = "h"} : () -> ()
  "t.deep"() {a = [{b = @lib::@f}, @lib::@f], c = #t.opaque<@g>, d = @h} : () -> ()
}) : () -> ()"#;

#[test]
fn references_resolve_in_the_nearest_table() {
    let (ir, module) = parse(TEXT);
    let mut tables = SymbolTables::new();
    let mut resolve = |user, text: &str| {
        tables
            .resolve(&ir, find(&ir, module, user), ir.parse_attr(text).unwrap())
            .map(|op| op.name(&ir))
    };
    assert_eq!([resolve("t.inside", "@f"), resolve("t.inside", "@g")], [Some("t.f"), None]);
    assert_eq!(
        ["@lib::@f", "@g", "@h", "@g::@f"].map(|reference| resolve("t.deep", reference)),
        [Some("t.f"), Some("t.g"), Some("t.local"), None]
    );
}

#[test]
fn users_are_found_at_any_depth_of_an_attribute() {
    let (ir, module) = parse(TEXT);
    let users = SymbolUsers::new(&ir, module, &mut SymbolTables::new());
    let [f, g, inside, deep] =
        ["t.f", "t.g", "t.inside", "t.deep"].map(|name| find(&ir, module, name));
    assert_eq!(users.of(f), [inside, deep]);
    assert_eq!(users.of(g), [deep]);
    assert_eq!(users.of(f.parent_op(&ir).unwrap()), [deep]);
    assert_eq!([f, g].map(|op| op.visibility(&ir)), [Visibility::Nested, Visibility::Public]);
}

#[test]
fn unique_names_share_one_counter_and_erased_names_are_free() {
    let (mut ir, module) = parse(TEXT);
    let mut table = SymbolTable::new(&ir, module);
    let g = find(&ir, module, "t.g");
    for (name, expected) in [("g", "g_0"), ("g_1", "g_1"), ("g", "g_2"), ("lib", "lib_3")] {
        let symbol = ir.clone_op(g);
        ir.set_attr(symbol, "sym_name", ir.string_attr(name));
        assert_eq!(table.insert(&mut ir, symbol, None).as_str(&ir), Some(expected));
        assert_eq!(
            (table.lookup(&ir, expected), module.body(&ir).last_op(&ir)),
            (Some(symbol), Some(symbol))
        );
    }
    ir.erase_op(g);
    assert_eq!(table.unique_name(&ir, "g").as_str(&ir), Some("g"));
    module.verify(&ir).unwrap();
}
