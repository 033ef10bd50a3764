//! Files that were written earlier still read, whole.
//!
//! `NAME.regionir-VERSION.mlirbc` was written from `NAME.mlir` by that version of regionir, and
//! `NAME.mlir-22.vN.mlirbc` by `mlir-opt --emit-bytecode --emit-bytecode-version=N`. Never rewrite
//! one of these files. When the writer's output changes, add new ones.

use std::path::Path;

use regionir::prelude::*;
use regionir_bytecode::read;

use crate::support::*;

pub(crate) fn stored_file(name: &str) -> Vec<u8> {
    std::fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/stored").join(name)).unwrap()
}

#[track_caller]
fn check_stored(name: &str, source: &str, has_our_use_orders: bool) {
    let mut expected_ir = Ir::new(&standard_context());
    let expected = expected_ir.parse(source).unwrap();
    let mut ir = Ir::new(&standard_context());
    let module = read(&mut ir, &stored_file(name)).unwrap();
    assert_eq!(text_of(&ir, module), text_of(&expected_ir, expected), "{name}");
    if has_our_use_orders {
        assert_eq!(use_orders(&ir, module), use_orders(&expected_ir, expected), "{name}");
    }
}

#[test]
fn our_own_files_read() {
    check_stored("standard.regionir-0.1.mlirbc", STANDARD, true);
    check_stored("notes.regionir-0.1.mlirbc", NOTES, true);
}

#[test]
fn the_writer_still_gives_the_latest_stored_files() {
    let ctx = standard_context();
    assert!(bytecode_of(&ctx, STANDARD) == stored_file("standard.regionir-0.1.mlirbc"));
    assert!(bytecode_of(&ctx, NOTES) == stored_file("notes.regionir-0.1.mlirbc"));
}

/// Segment sizes are among the attributes up to version 4, a property in 5, and numbers in 6.
#[test]
fn every_version_of_the_format_reads() {
    for version in 0..=6 {
        check_stored(&format!("standard.mlir-22.v{version}.mlirbc"), STANDARD, false);
    }
}

#[test]
fn properties_of_an_absent_dialect_need_version_4() {
    let mut ir = Ir::new(&Context::new(Dialects::new()));
    let error = read(&mut ir, &stored_file("standard.mlir-22.v6.mlirbc")).unwrap_err();
    assert!(error.message().contains("only the dialect 'memref' can decode"), "{error}");
    assert!(error.message().contains("mlir-opt --emit-bytecode --emit-bytecode-version=4"));
    read(&mut ir, &stored_file("standard.mlir-22.v4.mlirbc")).unwrap();
}
