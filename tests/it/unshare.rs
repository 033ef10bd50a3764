//! Private copies of callees.

use expect_test::expect;
use regionir::dialects::func;
use regionir::prelude::*;
use regionir::transforms::unshare::{self, Sharing, Site};

use crate::support::{check, parse};

#[test]
fn the_last_user_of_a_private_function_keeps_it() {
    let input = r#"
        func.func private @f() { return }
        func.func @open() { return }
        module @inner { func.func @g() { return } }
        func.func @main() {
          "t.pick"() {among = [@f, @f, @open, @inner::@g]} : () -> ()
          call @f() : () -> ()
          return
        }"#;
    let unshare_all = |ir: &mut Ir, module: ModuleOp| {
        let pick = module.walk(ir).find(|op| op.name(ir) == "t.pick").unwrap();
        let call = module.walk_of::<func::CallOp>(ir).next().unwrap();
        let mut sites = vec![Site::attribute(ir, call, "callee")];
        sites.extend((0..4).map(|index| Site::item(ir, pick, "among", index)));
        let mut sharing = Sharing::new(ir, module);
        let mut tables = SymbolTables::new();
        for &site in sites.iter().chain(&sites) {
            let own = unshare::callee(ir, site, "own", &mut sharing, &mut tables).unwrap();
            assert_eq!(site.function(ir, &mut tables).unwrap(), own);
        }
    };
    check(
        input,
        unshare_all,
        expect![[r#"
        module {
          func.func private @f() {
            return
          }
          func.func @open() {
            return
          }
          module @inner {
            func.func @g() {
              return
            }
            func.func private @own() {
              return
            }
          }
          func.func @main() {
            "t.pick"() {among = [@own_0, @f, @own_1, @inner::@own]} : () -> ()
            call @own() : () -> ()
            return
          }
          func.func private @own() {
            return
          }
          func.func private @own_0() {
            return
          }
          func.func private @own_1() {
            return
          }
        }
    "#]],
    );
}

#[test]
fn sharing_follows_edits() {
    let (mut ir, module) = parse(
        "func.func private @leaf() { return }
         func.func @main() { call @leaf() : () -> ()  return }
         module { func.func @leaf() { call @leaf() : () -> ()  return } }",
    );
    let mut sharing = Sharing::new(&mut ir, module);
    let mut tables = SymbolTables::new();
    let [leaf, main] =
        ["leaf", "main"].map(|name| tables.table(&ir, module).lookup(&ir, name).unwrap());
    assert!(!sharing.is_shared(&ir, leaf, &mut tables));
    let copy = ir.clone_op(main);
    tables.table(&ir, module).insert(&mut ir, copy, None);
    assert!(sharing.is_shared(&ir, leaf, &mut tables));
    ir.erase_op(main);
    assert!(!sharing.is_shared(&ir, leaf, &mut tables));
    ir.set_attr(module, "t.entry", ir.symbol_ref_attr("leaf"));
    assert!(sharing.is_shared(&ir, leaf, &mut tables));
}

#[test]
fn only_a_definition_is_copied() {
    let (mut ir, module) =
        parse(r#"func.func private @f()  "t.use"() {a = @f, b = @missing, c = 1} : () -> ()"#);
    let user = module.body(&ir).last_op(&ir).unwrap();
    let revision = ir.revision();
    for (name, why) in [("a", "without a body"), ("b", "no function"), ("c", "no function")] {
        let site = Site::attribute(&ir, user, name);
        let error = unshare::copy(&mut ir, site, "g", &mut SymbolTables::new()).unwrap_err();
        assert!(error.message().contains(why), "{error}");
    }
    assert_eq!(ir.revision(), revision);
}

#[test]
fn sharing_follows_a_rollback_and_a_move_to_another_context() {
    let (mut ir, module) = parse(
        "func.func private @g() { return }
         func.func @f() { call @g() : () -> ()  call @g() : () -> ()  return }",
    );
    let callee = module.walk_of::<func::FuncOp>(&ir).next().unwrap();
    let call = module.walk_of::<func::CallOp>(&ir).next().unwrap();
    let mut sharing = Sharing::new(&mut ir, module);
    ir.transaction(|ir| {
        ir.erase_op(call);
        assert!(!sharing.is_shared(ir, callee, &mut SymbolTables::new()));
        false
    });
    assert!(sharing.is_shared(&ir, callee, &mut SymbolTables::new()));

    ir.move_to_fresh_context();
    assert!(sharing.is_shared(&ir, callee, &mut SymbolTables::new()));
}
