//! Damaged files are errors.

use regionir::prelude::*;
use regionir_bytecode::{fuzz, read, read_with, write};

use crate::crafted::{CraftedFile, code, list};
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

/// A file with `attr` as attribute 1.
fn file_with(attr: &[u64], ops: &[u8]) -> Vec<u8> {
    let mut file = CraftedFile::new();
    file.attr(attr);
    file.with_ops(ops)
}

#[test]
fn a_file_is_not_believed() {
    const HUGE: &[u8] = b"\x00\xFF\xFF\xFF\xFF\xFF\xFF\xFF\x0F";
    const UNIT: &[u64] = &[code::UNIT];
    const OP_AT_ATTR: &[u8] = b"\x05\x01\x00\x03";
    const OP_WITH_REGION: &[u8] = b"\x05\x01\x10\x01\x05";
    let mut ir = Ir::new(&standard_context());
    read(&mut ir, &file_with(UNIT, b"\x05\x01\x00\x01")).unwrap();

    for (attr, ops, expected) in [
        (UNIT, OP_AT_ATTR, "byte 49: expected a location"),
        (&[code::CALL_SITE, 1, 1], OP_AT_ATTR, "holds itself"),
        (&[code::ARRAY, 1 << 60], OP_AT_ATTR, "items cannot fit"),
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

/// Checks that a file is refused if an op holds all attributes that `make` returns, but not if it
/// holds only the first.
#[track_caller]
fn check_expands_too_much(make: impl Fn(&mut CraftedFile) -> Vec<u64>) {
    let read_first = |count: usize| {
        let mut file = CraftedFile::new();
        let mut attrs = make(&mut file);
        attrs.truncate(count);
        let array = file.attr(&list(code::ARRAY, &attrs));
        read(&mut Ir::new(&standard_context()), &file.with_op_holding(array))
    };
    read_first(1).unwrap();
    let error = read_first(usize::MAX).unwrap_err();
    assert!(error.message().contains("expands to too many items"), "{error}");
}

#[test]
fn copies_of_a_fused_location_are_limited() {
    check_expands_too_much(|file| {
        let name = file.attr(&[code::STRING, 1]);
        let points: Vec<_> =
            (0..3000).map(|line| file.attr(&[code::POINT, name, line, 0])).collect();
        let shared = file.attr(&list(code::FUSED, &points));
        points.iter().map(|&point| file.attr(&list(code::FUSED, &[point, shared]))).collect()
    });
}

#[test]
fn scans_of_a_shape_are_limited() {
    check_expands_too_much(|file| {
        let byte = file.ty(&[code::INT_TYPE, 8 << 2]);
        // The signed number 1 is stored as 2.
        let ty = file.ty(&[list(code::TENSOR_TYPE, &[2; 5000]), vec![byte]].concat());
        (0..1000).map(|_| file.attr(&[code::DENSE, ty, 1, 0])).collect()
    });
}

#[test]
fn items_that_take_no_bytes_are_limited() {
    check_expands_too_much(|file| {
        let empty = file.ty(&[code::INT_TYPE, 0]);
        (0..20).map(|_| file.attr(&[code::DENSE_ARRAY, empty, 100_000, 0])).collect()
    });
}

#[test]
fn restarts_of_a_list_with_deep_items_are_limited() {
    let mut file = CraftedFile::new();
    let unit = file.attr(&[code::UNIT]);
    let mut items = vec![unit; 300_000];
    for _ in 0..400 {
        items.insert(0, (0..260).fold(unit, |inner, _| file.attr(&list(code::ARRAY, &[inner]))));
    }
    let array = file.attr(&list(code::ARRAY, &items));
    let error = read(&mut Ir::new(&standard_context()), &file.with_op_holding(array)).unwrap_err();
    assert!(error.message().contains("expands to too many items"), "{error}");
}

#[test]
fn an_error_does_not_spell_out_a_shared_type() {
    let mut file = CraftedFile::new();
    let byte = file.ty(&[code::INT_TYPE, 8 << 2]);
    let tuple = (0..100).fold(byte, |inner, _| file.ty(&list(code::TUPLE_TYPE, &[inner, inner])));
    let vector = file.ty(&[code::VECTOR_TYPE, 1, 2, tuple]);
    for ty in [tuple, vector] {
        let mut file = file.clone();
        let dense = file.attr(&[code::DENSE, ty, 1, 0]);
        assert!(read(&mut Ir::new(&standard_context()), &file.with_op_holding(dense)).is_err());
    }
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
