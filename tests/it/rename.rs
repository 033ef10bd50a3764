//! Renaming symbols.

use expect_test::expect;
use regionir::prelude::*;
use regionir::transforms::rename;

use crate::support::{check, checked_text, parse};

fn rename_first(ir: &mut Ir, module: ModuleOp, name: &str) -> Result<()> {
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
        |ir, module| rename_first(ir, module, "g").unwrap(),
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
