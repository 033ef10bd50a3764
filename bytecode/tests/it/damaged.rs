//! Damaged files are errors.

use regionir::prelude::*;
use regionir_bytecode::{fuzz, read, read_with, write};

use crate::stored::stored_file;
use crate::support::*;

#[test]
fn every_cut_is_an_error_with_an_offset() {
    let ctx = standard_context();
    let bytes = bytecode_of(&ctx, STANDARD);
    let mut ir = Ir::new(&ctx);
    for len in 0..bytes.len() {
        let error = read(&mut ir, &bytes[..len]).unwrap_err();
        assert!(error.message().starts_with("<input>, byte "), "{error}");
    }
    assert_eq!(ir.op_count(), 0);
}

#[test]
fn the_fuzz_target_passes_on_altered_files() {
    let ctx = standard_context();
    let names = [
        "standard.regionir-0.1",
        "notes.regionir-0.1",
        "standard.mlir-22.v0",
        "standard.mlir-22.v5",
    ];
    let mut random = Random(3);
    for name in names {
        let valid = stored_file(&format!("{name}.mlirbc"));
        fuzz::reader(&ctx, &valid);
        for _ in 0..400 {
            let mut bytes = valid.clone();
            for _ in 0..=random.below(2) {
                let offset = random.below(bytes.len());
                // A small odd byte is a small number, which often still means something.
                bytes[offset] =
                    if random.below(2) == 0 { random.below(16) * 2 + 1 } else { random.below(256) }
                        as u8;
            }
            fuzz::reader(&ctx, &bytes);
        }
    }
}

#[test]
fn a_failed_read_leaves_the_other_ops_alone() {
    let ctx = standard_context();
    let mut ir = Ir::new(&ctx);
    let module = ir.parse(STANDARD).unwrap();
    let before = text_of(&ir, module);
    let op_count = ir.op_count();
    let valid = write(&ir, module).unwrap();
    let mut failures = 0;
    for offset in 0..valid.len() {
        let mut bytes = valid.clone();
        bytes[offset] = 0x7F;
        match read(&mut ir, &bytes) {
            Ok(copy) => ir.erase_op(copy),
            Err(_) => failures += 1,
        }
        assert_eq!(ir.op_count(), op_count);
    }
    assert!(failures > valid.len() / 2);
    ir.check_integrity().unwrap();
    assert_eq!(text_of(&ir, module), before);
}

/// A file with the op name `t.op`, the unknown location as attribute 0, and `attr` as attribute 1.
fn file_with(attr: &[u8], ops: &[u8]) -> Vec<u8> {
    let number = |small: usize| (small as u8) << 1 | 1;
    let sections: [(u8, &[u8]); 6] = [
        (0, b"\x07\x07\x05\x11builtin\0t\0op\0"),
        (1, b"\x05\x01\x05\x03\x03\x03\x09"),
        (3, &[5, 1, 1, 5, 7, number(attr.len() << 1 | 1)]),
        (2, &[&[0x1F], attr].concat()),
        (4, ops),
        (8, b"\x01"),
    ];
    let mut file = b"ML\xEFR\x0D\0".to_vec();
    for (id, contents) in sections {
        file.extend([id, number(contents.len())]);
        file.extend(contents);
    }
    file
}

#[test]
fn a_file_is_not_believed() {
    const HUGE: &[u8] = b"\x00\xFF\xFF\xFF\xFF\xFF\xFF\xFF\x0F";
    const UNIT: &[u8] = b"\x0F";
    const OP_AT_ATTR: &[u8] = b"\x05\x01\x00\x03";
    const OP_WITH_REGION: &[u8] = b"\x05\x01\x10\x01\x05";
    let mut ir = Ir::new(&standard_context());
    read(&mut ir, &file_with(UNIT, b"\x05\x01\x00\x01")).unwrap();

    for (attr, ops, expected) in [
        (UNIT, OP_AT_ATTR, "byte 49: expected a location"),
        (b"\x15\x03\x03", OP_AT_ATTR, "holds itself"),
        (&[b"\x01", HUGE].concat(), OP_AT_ATTR, "items cannot fit"),
        (UNIT, &[b"\x05\x01\x02\x01", HUGE].concat(), "items cannot fit"),
        (UNIT, &[b"\x05\x01\x10\x01", HUGE].concat(), "too short"),
        (UNIT, &[OP_WITH_REGION, HUGE].concat(), "too short"),
        (UNIT, &[OP_WITH_REGION, b"\x03", HUGE].concat(), "too short"),
        (UNIT, &[OP_WITH_REGION, b"\x03\x03\x01"].concat(), "fewer values"),
        // The only value is used, and is never defined.
        (UNIT, &[OP_WITH_REGION, b"\x03\x03\x05\x01\x04\x01\x03\x01"].concat(), "fewer values"),
        (UNIT, b"\x05\x01\x04\x01\x03\x01", "there is no value #0"),
    ] {
        let error = read(&mut ir, &file_with(attr, ops)).unwrap_err();
        assert!(error.message().contains(expected), "{error}");
    }
    ir.check_integrity().unwrap();
}

#[test]
fn a_later_version_of_the_format_is_refused() {
    let mut bytes = bytecode_of(&standard_context(), "");
    bytes[4] += 2;
    let error = read(&mut Ir::new(&standard_context()), &bytes).unwrap_err();
    assert!(error.message().starts_with("<input>, byte 4: the file has version 7"), "{error}");
}

#[test]
fn invalid_ir_is_an_error_with_its_location_and_its_offset() {
    let mut ir = Ir::new(&standard_context());
    let mut options = ParseOptions::for_file("in.mlir");
    options.verify = false;
    let module = ir.parse_with("func.func @f() -> i8 { return }", &options).unwrap();
    let bytes = write(&ir, module).unwrap();
    ir.erase_op(module);

    let error = read_with(&mut ir, &bytes, &ParseOptions::for_file("in.mlirbc")).unwrap_err();
    assert_eq!(error.position(), Some(("in.mlir", 1, 24)));
    assert!(error.notes().last().unwrap().message().starts_with("in.mlirbc, byte "), "{error}");
    assert_eq!(ir.op_count(), 0);
    read_with(&mut ir, &bytes, &options).unwrap();
}

#[test]
fn unregistered_dialects_are_refused_on_request() {
    let mut options = ParseOptions::default();
    options.allow_unregistered_dialects = false;
    for text in [r#""t.op"() : () -> ()"#, "func.func private @f(!t.type)"] {
        let ctx = standard_context();
        let error = read_with(&mut Ir::new(&ctx), &bytecode_of(&ctx, text), &options).unwrap_err();
        assert!(error.message().contains("is of an unregistered dialect"), "{error}");
    }
}
