//! The dialect in bytecode.
//!
//! `stored/sample.regionir-VERSION.mlirbc` was written from `sample.mlir` by that version of
//! regionir, and `sample.mlir-22.vN.mlirbc` by `mlir-opt --emit-bytecode-version=N`. Never rewrite
//! one of these files. When the writer's output changes, add a new one.

use regionir::prelude::*;
use regionir_bytecode::{fuzz, read, write};
use regionir_llvm::debug::{DIFileAttr, DILexicalBlockAttr, DIScopeAttr};

const SAMPLE: &str = include_str!("../stored/sample.mlir");
const OURS: &[u8] = include_bytes!("../stored/sample.regionir-0.1.mlirbc");

fn new_ir() -> Ir {
    Ir::new(&Context::new(crate::dialects_of_cases()))
}

fn text_of(ir: &Ir, module: ModuleOp) -> String {
    module.display_with(ir, PrintOptions::GENERIC.with_debug_info()).to_string()
}

#[track_caller]
fn check_reads_as(bytes: &[u8], ir: &Ir, module: ModuleOp) {
    let mut other = new_ir();
    let copy = read(&mut other, bytes).unwrap();
    assert_eq!(text_of(&other, copy), text_of(ir, module));
}

#[test]
fn stored_files_read() {
    let mut ir = new_ir();
    let module = ir.parse(SAMPLE).unwrap();
    check_reads_as(OURS, &ir, module);
    check_reads_as(include_bytes!("../stored/sample.mlir-22.v5.mlirbc"), &ir, module);
    check_reads_as(include_bytes!("../stored/sample.mlir-22.v6.mlirbc"), &ir, module);
    assert!(write(&ir, module).unwrap() == OURS);
}

#[test]
fn every_valid_case_survives() {
    let files = [
        include_str!("../cases/types.mlir"),
        include_str!("../cases/attrs.mlir"),
        include_str!("../cases/debug.mlir"),
        include_str!("../cases/llvm.mlir"),
    ];
    for case in files.iter().flat_map(|file| file.split("// -----")) {
        let mut ir = new_ir();
        let module = ir.parse(case).unwrap();
        check_reads_as(&write(&ir, module).unwrap(), &ir, module);
    }
}

#[test]
fn a_chain_of_scopes_may_be_longer_than_the_limit_on_nesting() {
    let mut ir = new_ir();
    let module = ir.parse("").unwrap();
    let mut scope: DIScopeAttr = DIFileAttr::get(&ir, "a.c", "/").into();
    for line in 0..5000 {
        scope = AttrOf::new(&ir, &DILexicalBlockAttr { scope, file: None, line, column: 0 }).into();
    }
    ir.set_attr(module, "t.scope", scope.attr());
    let bytes = write(&ir, module).unwrap();
    let copy = read(&mut ir, &bytes).unwrap();
    assert_eq!(copy.attr(&ir, "t.scope"), Some(scope.attr()));
}

#[test]
fn an_expression_cannot_refer_to_a_long_operation() {
    let mut ir = new_ir();
    let operation = format!("DW_OP_plus_uconst(1{})", ", 1".repeat(16));
    let text = format!(
        "module attributes {{t.a = #llvm<di_expression_elem {operation}>, \
         t.b = #llvm.di_expression<[DW_OP_deref]>, t.c = #llvm.di_expression<[{operation}]>}} {{}}"
    );
    let module = ir.parse(text).unwrap();
    let bytes = write(&ir, module).unwrap();
    check_reads_as(&bytes, &ir, module);

    // Some change of one byte makes the short expression refer to the long operation.
    let is_refused = |(offset, index): (usize, u8)| {
        let mut bytes = bytes.clone();
        bytes[offset] = index << 2 | 3;
        read(&mut ir, &bytes).is_err_and(|error| error.message().contains("than 16 arguments"))
    };
    let mut changes = (0..bytes.len()).flat_map(|offset| (0..16).map(move |index| (offset, index)));
    assert!(changes.any(is_refused));
}

#[test]
fn the_fuzz_target_passes_on_altered_files() {
    let ir = new_ir();
    for offset in 0..OURS.len() {
        let mut bytes = OURS.to_vec();
        bytes[offset] ^= 2;
        fuzz::reader(&ir, &bytes);
    }
}
