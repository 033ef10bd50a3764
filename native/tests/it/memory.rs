//! Loads, stores, atomics and vectors.

use std::sync::atomic::{AtomicU32, AtomicU64, Ordering};
use std::thread;

use regionir_native::Compiler;

use crate::support::{call, compile, parse};

#[test]
fn aggregates_have_the_layout_of_c() {
    #[repr(C)]
    #[derive(Debug, PartialEq)]
    struct Record(u8, i64, [u16; 3], i128, f32);

    let executable = compile(
        "!record = !llvm.struct<(i8, i64, array<3 x i16>, i128, f32)>
        llvm.func @f(%records: !llvm.ptr, %index: i32, %new: i16) {
          %from = llvm.getelementptr %records[%index] : (!llvm.ptr, i32) -> !llvm.ptr, !record
          %0 = llvm.load %from : !llvm.ptr -> !record
          %1 = llvm.insertvalue %new, %0[2, 1] : !record
          llvm.store %1, %records : !record, !llvm.ptr
          %last = llvm.getelementptr %from[0, 2, 2] : (!llvm.ptr) -> !llvm.ptr, !record
          llvm.store %new, %last : i16, !llvm.ptr
          llvm.return
        }",
    );
    let mut records = [Record(1, 2, [3, 4, 5], -6, 7.0), Record(0, 0, [0; 3], 0, 0.0)];
    call!(executable, "f"(records.as_mut_ptr().wrapping_add(1), -1, 9_u16) -> ());
    assert_eq!(records, [Record(1, 2, [3, 4, 9], -6, 7.0), Record(1, 2, [3, 9, 5], -6, 7.0)]);
}

#[test]
fn types_have_the_sizes_that_llvm_gives_them() {
    let sizes = [
        ("i1", 1),
        ("i24", 4),
        ("i65", 16),
        ("i129", 32),
        ("f80", 16),
        ("vector<3xi8>", 4),
        ("vector<16xi1>", 2),
        ("!llvm.struct<(i8, vector<8xf32>)>", 64),
        ("!llvm.struct<(i32, i64, i8)>", 24),
        ("!llvm.struct<packed (i8, i24, f64)>", 13),
    ];
    for (ty, size) in sizes {
        let executable = compile(&format!(
            "llvm.func @next(%0: !llvm.ptr) -> !llvm.ptr {{
               %1 = llvm.getelementptr %0[1] : (!llvm.ptr) -> !llvm.ptr, {ty}
               llvm.return %1 : !llvm.ptr
             }}"
        ));
        let end = call!(executable, "next"(std::ptr::null::<u8>()) -> *const u8);
        assert_eq!(end.addr(), size, "{ty}");
    }
}

#[test]
fn copies_and_fills_touch_only_their_bytes() {
    for size in [0, 1, 7, 15, 96, 97, 200] {
        for length in ["%known", "%given"] {
            let executable = compile(&format!(
                r#"llvm.func @f(%bytes: !llvm.ptr, %given: i64, %fill: i8) {{
                  %known = llvm.mlir.constant({size}) : i64
                  %near = llvm.getelementptr %bytes[3] : (!llvm.ptr) -> !llvm.ptr, i8
                  %far = llvm.getelementptr %bytes[300] : (!llvm.ptr) -> !llvm.ptr, i8
                  "llvm.intr.memmove"(%near, %bytes, {length}) <{{isVolatile = false}}>
                    : (!llvm.ptr, !llvm.ptr, i64) -> ()
                  "llvm.intr.memset"(%far, %fill, {length}) <{{isVolatile = true}}>
                    : (!llvm.ptr, i8, i64) -> ()
                  llvm.return
                }}"#
            ));
            let mut actual: [u8; 512] = std::array::from_fn(|index| index as u8);
            let mut expected = actual;
            expected.copy_within(..size, 3);
            expected[300..][..size].fill(0xab);
            call!(executable, "f"(actual.as_mut_ptr(), size, 0xab_u8) -> ());
            assert_eq!(actual, expected);
        }
    }
}

#[test]
fn a_volatile_load_is_repeated() {
    // If the loads were merged, the loop would never end.
    let executable = compile(
        r#"llvm.func @wait_for_change(%flag: !llvm.ptr, %ready: !llvm.ptr) -> i32 {
          %first = llvm.load volatile %flag : !llvm.ptr -> i32
          llvm.store volatile %first, %ready : i32, !llvm.ptr
          %second = llvm.load volatile %flag : !llvm.ptr -> i32
          %early = llvm.icmp "ne" %first, %second : i32
          llvm.cond_br %early, ^done(%second : i32), ^poll
        ^poll:
          %now = llvm.load volatile %flag : !llvm.ptr -> i32
          %same = llvm.icmp "eq" %now, %first : i32
          llvm.cond_br %same, ^poll, ^done(%now : i32)
        ^done(%r: i32):
          llvm.return %r : i32
        }"#,
    );
    let flag = AtomicU32::new(1);
    let ready = AtomicU32::new(0);
    thread::scope(|scope| {
        scope.spawn(|| {
            while ready.load(Ordering::SeqCst) == 0 {
                thread::yield_now();
            }
            flag.store(2, Ordering::SeqCst);
        });
        assert_eq!(call!(executable, "wait_for_change"(flag.as_ptr(), ready.as_ptr()) -> u32), 2);
    });
}

#[test]
fn each_atomic_update_leaves_its_value_and_returns_the_old_one() {
    let cases = [
        ("xchg", -3),
        ("add", 2),
        ("sub", 8),
        ("_and", 5),
        ("nand", !5),
        ("_or", -3),
        ("_xor", -8),
        ("max", 5),
        ("min", -3),
        ("umax", -3),
        ("umin", 5),
        ("uinc_wrap", 6),
        ("udec_wrap", 4),
        ("usub_cond", 5),
        ("usub_sat", 0),
    ];
    for (operation, expected) in cases {
        let executable = compile(&format!(
            "llvm.func @f(%place: !llvm.ptr, %x: i16) -> i16 {{
               %old = llvm.atomicrmw {operation} %place, %x seq_cst : !llvm.ptr, i16
               llvm.return %old : i16
             }}"
        ));
        let mut place = 5_i16;
        assert_eq!(call!(executable, "f"(&raw mut place, -3_i16) -> i16), 5);
        assert_eq!(place, expected, "{operation}");
    }
}

#[test]
fn atomic_updates_from_several_threads_add_up() {
    let executable = compile(
        "llvm.func @count(%integer: !llvm.ptr, %float: !llvm.ptr) {
          %one = llvm.mlir.constant(1) : i64
          %half = llvm.mlir.constant(0.5) : f64
          %0 = llvm.atomicrmw add %integer, %one monotonic : !llvm.ptr, i64
          llvm.fence seq_cst
          %1 = llvm.atomicrmw fadd %float, %half monotonic : !llvm.ptr, f64
          llvm.return
        }",
    );
    let integer = AtomicU64::new(0);
    let float = AtomicU64::new(0);
    let count = executable.function::<fn(*mut u64, *mut u64)>("count").unwrap();
    // SAFETY: Both pointers are to atomics.
    let work = || (0..20_000).for_each(|_| unsafe { count.call(integer.as_ptr(), float.as_ptr()) });
    thread::scope(|scope| [scope.spawn(work), scope.spawn(work)].map(drop));
    assert_eq!(integer.into_inner(), 40_000);
    assert_eq!(f64::from_bits(float.into_inner()), 20_000.0);
}

#[test]
#[cfg(target_arch = "x86_64")]
fn compare_and_exchange_works_on_128_bits() {
    let executable = compile(
        "llvm.func @f(%place: !llvm.ptr, %expected: i128, %new: i128) -> i1 {
          %0 = llvm.cmpxchg %place, %expected, %new seq_cst seq_cst : !llvm.ptr, i128
          %1 = llvm.extractvalue %0[1] : !llvm.struct<(i128, i1)>
          llvm.return %1 : i1
        }",
    );
    let mut place = 1_u128 << 100;
    assert!(!call!(executable, "f"(&raw mut place, 0_u128, 5_u128) -> bool));
    assert!(call!(executable, "f"(&raw mut place, 1_u128 << 100, u128::MAX) -> bool));
    assert_eq!(place, u128::MAX);
}

#[test]
fn vectors_work_lane_by_lane() {
    let executable = compile(
        r#"llvm.func @f(%place: !llvm.ptr, %index: i32) -> i32 {
          %0 = llvm.load %place : !llvm.ptr -> vector<4xi32>
          %limits = llvm.mlir.constant(dense<[0, 50, 0, 50]> : vector<4xi32>) : vector<4xi32>
          %large = llvm.icmp "sgt" %0, %limits : vector<4xi32>
          %squares = llvm.mul %0, %0 : vector<4xi32>
          %1 = llvm.select %large, %squares, %0 : vector<4xi1>, vector<4xi32>
          %2 = llvm.shufflevector %1, %limits [2, 1, 0, 7] : vector<4xi32>
          %bits = llvm.bitcast %large : vector<4xi1> to i4
          %mask = llvm.zext %bits : i4 to i32
          %3 = llvm.insertelement %mask, %2[%index : i32] : vector<4xi32>
          llvm.store %3, %place : vector<4xi32>, !llvm.ptr
          %sum = "llvm.intr.vector.reduce.add"(%3) : (vector<4xi32>) -> i32
          %old = llvm.extractelement %0[%index : i32] : vector<4xi32>
          %r = llvm.sub %sum, %old : i32
          llvm.return %r : i32
        }"#,
    );
    let mut lanes = [2, 3, 4, 5];
    assert_eq!(call!(executable, "f"(lanes.as_mut_ptr(), 1) -> i32), 72);
    assert_eq!(lanes, [16, 0b0101, 4, 50]);
}

#[test]
fn the_stated_data_layout_applies_before_and_after_optimization() {
    let function = "llvm.func @f(%x: i64) -> i64 {
        %one = llvm.mlir.constant(1) : i64
        %pair = llvm.alloca %one x !llvm.struct<(i32, i64)> : (i64) -> !llvm.ptr
        %member = llvm.getelementptr %pair[0, 1] : (!llvm.ptr) -> !llvm.ptr, !llvm.struct<(i32, i64)>
        llvm.store %x, %member : i64, !llvm.ptr
        %fourth = llvm.getelementptr %pair[4] : (!llvm.ptr) -> !llvm.ptr, i8
        %0 = llvm.load %fourth : !llvm.ptr -> i64
        llvm.return %0 : i64
      }";
    // LLVM's default aligns `i64` to four bytes. An op of another dialect makes the compiler copy
    // the module.
    for other in ["", "func.func @g() { return }"] {
        let (ir, outer) = parse(&format!(
            r#"module attributes {{llvm.data_layout = "e"}} {{ module {{ {function} {other} }} }}"#
        ));
        let inner = outer.body(&ir).ops(&ir).find_map(|op| op.cast(&ir)).unwrap();
        for compiler in [Compiler::new(), Compiler::new().without_optimization()] {
            let executable = compiler.compile(&ir, inner).unwrap();
            assert_eq!(call!(executable, "f"(-5_i64) -> i64), -5);
        }
    }
}

#[test]
fn a_struct_with_a_long_double_can_be_copied() {
    let executable = compile(
        r#"llvm.func @f(%to: !llvm.ptr, %from: !llvm.ptr) {
          %one = llvm.mlir.constant(1) : i64
          %size = llvm.mlir.constant(32) : i64
          %local = llvm.alloca %one x !llvm.struct<(f80, i64)> : (i64) -> !llvm.ptr
          "llvm.intr.memcpy"(%local, %from, %size) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i64) -> ()
          %count = llvm.getelementptr %local[0, 1] : (!llvm.ptr) -> !llvm.ptr, !llvm.struct<(f80, i64)>
          llvm.store %one, %count : i64, !llvm.ptr
          "llvm.intr.memcpy"(%to, %local, %size) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i64) -> ()
          llvm.return
        }"#,
    );
    let from = [5_u64, 6, 7, 8];
    let mut to = [0_u64; 4];
    call!(executable, "f"(to.as_mut_ptr(), from.as_ptr()) -> ());
    assert_eq!(to, [5, 6, 1, 8]);
}

#[test]
fn a_module_can_define_memmove_in_terms_of_memcpy() {
    let executable = compile(
        r#"llvm.func @memmove(%to: !llvm.ptr, %from: !llvm.ptr, %size: i64) -> !llvm.ptr {
          "llvm.intr.memcpy"(%to, %from, %size) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i64) -> ()
          llvm.return %to : !llvm.ptr
        }"#,
    );
    let mut to = [0_u8; 3];
    call!(executable, "memmove"(to.as_mut_ptr(), b"abc".as_ptr(), 3_usize) -> *mut u8);
    assert_eq!(&to, b"abc");
}
