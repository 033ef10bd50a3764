//! Renaming symbols.

use expect_test::expect;
use regionir::prelude::*;
use regionir::transforms::rename;

use crate::support::{check, checked_text, parse};

fn rename_first(ir: &mut Ir, module: ModuleOp, name: &str) -> Result<bool> {
    let function = module.walk(ir).find(|op| op.name(ir) == "func.func").unwrap();
    rename::symbol(ir, module, function, name)
}

#[test]
fn references_follow_and_namesakes_stay() {
    check(
        r#"module @inner {
          func.func @f() { call @f() : () -> ()  return }
        }
        func.func @f() attributes {uses = [{deep = @inner::@f}, @f]} { call @f() : () -> ()  return }"#,
        |ir, module| assert!(rename_first(ir, module, "g").unwrap()),
        expect![[r#"
            module {
              module @inner {
                func.func @g() {
                  call @g() : () -> ()
                  return
                }
              }
              func.func @f() attributes {uses = [{deep = @inner::@g}, @f]} {
                call @f() : () -> ()
                return
              }
            }
        "#]],
    );
}

#[test]
fn a_taken_name_and_a_hidden_reference_are_refused() {
    let (mut ir, module) =
        parse("func.func private @f()  func.func private @g() attributes {a = #t.opaque<@f>}");
    let before = checked_text(&ir, module);
    let mut refusal = |name| rename_first(&mut ir, module, name).unwrap_err().message().to_owned();
    assert!(refusal("g").ends_with("@g exists already"));
    assert!(refusal("h").ends_with("refers to @f where it cannot be renamed"));
    assert_eq!(checked_text(&ir, module), before);
}

#[test]
fn several_symbols_are_renamed_at_once() {
    let (mut ir, module) = parse(
        r#"module @outer { func.func nested @f() }  func.func private @g()
        "t.use"() {all = [@outer::@f, @g]} : () -> ()"#,
    );
    let symbols: Vec<Op> = module.walk(&ir).filter(|op| op.symbol_name(&ir).is_some()).collect();
    let mut rename_all = |names: [&str; 3]| {
        let new_names: Vec<_> =
            symbols.iter().copied().zip(names.map(|name| ir.ident(name))).collect();
        rename::symbols(&mut ir, module, new_names)
    };
    assert!(rename_all(["a", "b", "a"]).is_err());
    assert!(rename_all(["a", "b", "c"]).unwrap());
    assert!(!rename_all(["a", "b", "c"]).unwrap());
    assert!(checked_text(&ir, module).contains("all = [@a::@b, @c]"));
}

#[test]
fn a_reference_in_the_type_of_a_value_is_refused() {
    for user in [
        r#"%0 = "t.use"() : () -> !t.ref<@f>"#,
        r#""t.use"() ({ ^entry(%x: tensor<1xi8, @f>): "t.end"() : () -> () }) : () -> ()"#,
    ] {
        let (mut ir, module) = parse(&format!("func.func private @f()  {user}"));
        let before = checked_text(&ir, module);
        let error = rename_first(&mut ir, module, "g").unwrap_err();
        assert_eq!(error.message(), "'t.use' op refers to @f where it cannot be renamed");
        assert_eq!(checked_text(&ir, module), before);

        // In another table, the same type refers to another symbol.
        let (mut ir, module) = parse(&format!("func.func private @f()  module {{ {user} }}"));
        assert!(rename_first(&mut ir, module, "g").unwrap());
    }
}

#[test]
fn a_property_and_an_attribute_of_one_name_stay_apart() {
    let (mut ir, module) =
        parse(r#"func.func private @f()  "t.use"() <{a = [@f]}> {a = @f} : () -> ()"#);
    rename_first(&mut ir, module, "g").unwrap();
    assert!(checked_text(&ir, module).contains("<{a = [@g]}> {a = @g}"));
}

#[test]
fn references_in_locations_follow() {
    let (mut ir, module) = parse(
        r#"func.func private @f()
        "t.use"() ({
        ^entry(%x: i8 loc(fused<[@f]>["argument"])):
          "t.end"() : () -> () loc(callsite("inner"(fused<@f>["a"]) at fused<{in = @f}>["b"]))
        }) {place = loc(fused<@f>["attribute"])} : () -> ()
        module { "t.namesake"() : () -> () loc(fused<@f>["elsewhere"]) }
        "t.opaque"() : () -> () loc(fused<#t.scope<@f>>["kept"])"#,
    );
    assert!(rename_first(&mut ir, module, "g").unwrap());

    let find = |name| module.walk(&ir).find(|op| op.name(&ir) == name).unwrap();
    let references = |attr: Attr| {
        let mut names = Vec::new();
        attr.for_each_symbol_ref(&ir, |reference| names.push(reference.display(&ir).to_string()));
        names
    };
    let references_at = |loc| references(ir.attr(AttrKind::Loc(loc)));
    let argument = find("t.end").parent_block(&ir).unwrap().argument_at(&ir, 0);
    assert_eq!(references_at(argument.loc(&ir)), ["@g"]);
    assert_eq!(references_at(find("t.end").loc(&ir)), ["@g"]);
    assert_eq!(references(find("t.use").attr(&ir, "place").unwrap()), ["@g"]);
    assert_eq!(references_at(find("t.namesake").loc(&ir)), ["@f"]);
    assert_eq!(references_at(find("t.opaque").loc(&ir)), ["@f"]);
}
