//! Loading functions on demand.

use regionir::prelude::*;
use regionir_bytecode::LazyModule;

use crate::stored::stored_file;
use crate::support::*;

const CALLS: &str = r#"
    func.func @main() { call @helper() : () -> ()  return }
    func.func @helper() { call @main() : () -> ()  call @external() : () -> ()  return }
    func.func private @external()
    func.func @unrelated() { "t.op"() {a = #t.breakable<1>} : () -> ()  return }
    module @inner { func.func @nested() { return } }
    "t.function"() ({ "t.return"() : () -> () }) {sym_name = "foreign"} : () -> ()"#;

fn open<'a>(ir: &mut Ir, bytes: &'a [u8]) -> LazyModule<'a> {
    LazyModule::open(ir, bytes, &ParseOptions::default()).unwrap()
}

fn loaded_names(ir: &Ir, lazy: &LazyModule<'_>) -> Vec<String> {
    let loaded = lazy.module().walk(ir).filter(|&op| lazy.is_loaded(op));
    loaded.filter_map(|op| Some(op.symbol_name(ir)?.display(ir).to_string())).collect()
}

#[test]
fn only_what_is_asked_for_is_loaded() {
    let ctx = standard_context();
    let bytes = bytecode_of(&ctx, CALLS);
    let mut ir = Ir::new(&ctx);
    let mut lazy = open(&mut ir, &bytes);
    assert_eq!(lazy.symbols(&ir).count(), 6);
    assert_eq!(ir.op_count(), 8);
    assert_eq!(loaded_names(&ir, &lazy), ["external", "inner"]);

    let main = lazy.symbol(&ir, "main").unwrap();
    for _ in 0..2 {
        lazy.load(&mut ir, main).unwrap();
        assert_eq!(loaded_names(&ir, &lazy), ["main", "external", "inner"]);
        assert_eq!(ir.op_count(), 10);
    }

    let module = lazy.load_all(&mut ir).unwrap();
    let expected = ir.parse(CALLS).unwrap();
    assert_eq!(text_of(&ir, module), text_of(&ir, expected));
}

#[test]
fn what_a_function_reaches_makes_a_valid_module() {
    let ctx = standard_context();
    let bytes = bytecode_of(&ctx, CALLS);
    let mut ir = Ir::new(&ctx);
    let mut lazy = open(&mut ir, &bytes);
    for name in ["main", "inner"] {
        let symbol = lazy.symbol(&ir, name).unwrap();
        lazy.load_reachable(&mut ir, symbol).unwrap();
    }
    assert_eq!(loaded_names(&ir, &lazy), ["main", "helper", "external", "inner", "nested"]);
    let module = lazy.erase_unloaded(&mut ir).unwrap();
    assert_eq!(module.body(&ir).ops(&ir).count(), 4);

    let mut lazy = open(&mut ir, &bytes);
    let main = lazy.symbol(&ir, "main").unwrap();
    lazy.load(&mut ir, main).unwrap();
    assert!(lazy.erase_unloaded(&mut ir).unwrap_err().message().contains("helper"));
}

#[test]
fn a_damaged_function_does_not_harm_the_others() {
    let ctx = standard_context();
    let mut bytes = bytecode_of(&ctx, CALLS);
    let offset = position_of(&bytes, b"#t.breakable<1>");
    bytes[offset] = b'>';
    let mut ir = Ir::new(&ctx);
    let mut lazy = open(&mut ir, &bytes);

    let unrelated = lazy.symbol(&ir, "unrelated").unwrap();
    for _ in 0..2 {
        let error = lazy.load(&mut ir, unrelated).unwrap_err();
        assert!(
            error.message().starts_with(&format!("<input>, byte {offset}: expected")),
            "{error}"
        );
        assert!(!lazy.is_loaded(unrelated) && unrelated.region_at(&ir, 0).is_empty(&ir));
    }
    ir.erase_op(unrelated);
    lazy.load_all(&mut ir).unwrap();
    ir.check_integrity().unwrap();
}

#[test]
fn an_invalid_function_stays_unloaded() {
    let mut ir = Ir::new(&standard_context());
    let mut options = ParseOptions::default();
    options.verify = false;
    let module = ir.parse_with("func.func @f() -> i8 { return }", &options).unwrap();
    let bytes = regionir_bytecode::write(&ir, module).unwrap();
    let mut lazy = open(&mut ir, &bytes);
    let function = lazy.symbol(&ir, "f").unwrap();
    assert!(lazy.load(&mut ir, function).is_err());
    assert!(!lazy.is_loaded(function) && function.region_at(&ir, 0).is_empty(&ir));
}

#[test]
fn files_from_version_2_on_load_lazily() {
    for version in 0..=6 {
        let bytes = stored_file(&format!("standard.mlir-22.v{version}.mlirbc"));
        let mut ir = Ir::new(&standard_context());
        let lazy = open(&mut ir, &bytes);
        assert_eq!(lazy.is_loaded(lazy.symbol(&ir, "count").unwrap()), version < 2);
        lazy.load_all(&mut ir).unwrap();
    }
}
