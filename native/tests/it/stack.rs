//! Stack allocations and `setjmp`. A test that released no memory would overflow its stack.

use crate::support::{call, compile};

/// Fills `size` bytes with `byte`.
const FILL: &str = r#"llvm.func @fill(%to: !llvm.ptr, %byte: i8, %size: i64) {
  "llvm.intr.memset"(%to, %byte, %size) <{isVolatile = true}> : (!llvm.ptr, i8, i64) -> ()
  llvm.return
}"#;

#[test]
fn dynamic_allocations_are_apart_and_released() {
    // Each round allocates twice, and then checks its own memory and that of the entry block.
    let executable = compile(&format!(
        r#"{FILL}
        llvm.func @f(%size: i64, %rounds: i64) -> i64 {{
          %zero = llvm.mlir.zero : i64
          %one = llvm.mlir.constant(1) : i64
          %low_bits = llvm.mlir.constant(255) : i64
          %a = llvm.mlir.constant(1 : i8) : i8
          %b = llvm.mlir.constant(2 : i8) : i8
          %c = llvm.mlir.constant(4 : i8) : i8
          %fixed = llvm.alloca %one x i8 : (i64) -> !llvm.ptr
          llvm.call @fill(%fixed, %a, %one) : (!llvm.ptr, i8, i64) -> ()
          llvm.br ^round(%rounds, %zero : i64, i64)
        ^round(%left: i64, %sum: i64):
          %mark = llvm.intr.stacksave : !llvm.ptr
          %first = llvm.alloca %size x i8 : (i64) -> !llvm.ptr
          llvm.call @fill(%first, %b, %size) : (!llvm.ptr, i8, i64) -> ()
          %second = llvm.alloca %size x i8 {{alignment = 256}} : (i64) -> !llvm.ptr
          llvm.call @fill(%second, %c, %size) : (!llvm.ptr, i8, i64) -> ()
          %0 = llvm.load %fixed : !llvm.ptr -> i8
          %1 = llvm.load %first : !llvm.ptr -> i8
          %2 = llvm.load %second : !llvm.ptr -> i8
          llvm.intr.stackrestore %mark : !llvm.ptr
          %3 = llvm.add %0, %1 : i8
          %4 = llvm.add %3, %2 : i8
          %5 = llvm.zext %4 : i8 to i64
          %address = llvm.ptrtoint %second : !llvm.ptr to i64
          %misaligned = llvm.and %address, %low_bits : i64
          %6 = llvm.add %5, %misaligned : i64
          %total = llvm.add %sum, %6 : i64
          %fewer = llvm.sub %left, %one : i64
          %ends = llvm.icmp "eq" %fewer, %zero : i64
          llvm.cond_br %ends, ^done, ^round(%fewer, %total : i64, i64)
        ^done:
          %kept = llvm.alloca %size x i8 : (i64) -> !llvm.ptr
          llvm.call @fill(%kept, %c, %size) : (!llvm.ptr, i8, i64) -> ()
          llvm.return %total : i64
        }}"#
    ));
    for size in [1_i64, 17, 100_000] {
        assert_eq!(call!(executable, "f"(size, 1000_i64) -> i64), 7000);
        assert!((0..1000).all(|_| call!(executable, "f"(size, 1_i64) -> i64) == 7));
    }
}

#[test]
fn a_large_frame_holds_an_over_aligned_allocation() {
    let executable = compile(&format!(
        "{FILL}
        llvm.func @f(%byte: i8) -> i64 {{
          %size = llvm.mlir.constant(500000) : i64
          %large = llvm.alloca %size x i8 {{alignment = 4096}} : (i64) -> !llvm.ptr
          llvm.call @fill(%large, %byte, %size) : (!llvm.ptr, i8, i64) -> ()
          %address = llvm.ptrtoint %large : !llvm.ptr to i64
          llvm.return %address : i64
        }}"
    ));
    assert_eq!(call!(executable, "f"(1_u8) -> u64) % 4096, 0);
}

#[test]
fn values_and_allocations_survive_a_longjmp() {
    // More values than registers live across `_setjmp`, and as many others across the `longjmp`.
    let powers = |name: &str| {
        let line = |n| {
            format!("%{name}{} = llvm.call @times(%{name}{n}, %x) : (i64, i64) -> i64\n", n + 1)
        };
        (0..20).map(line).collect::<String>()
    };
    let sum = |name: &str| {
        let line =
            |n| format!("%{name}_sum{} = llvm.add %{name}_sum{n}, %{name}{} : i64\n", n + 1, n + 1);
        format!("%{name}_sum0 = llvm.mlir.zero : i64\n") + &(0..20).map(line).collect::<String>()
    };
    for allocation in ["%one", "%size"] {
        let executable = compile(&format!(
            r#"{FILL}
            llvm.func @_setjmp(!llvm.ptr) -> i32
            llvm.func @longjmp(!llvm.ptr, i32)
            llvm.func @times(%x: i64, %y: i64) -> i64 {{
              %0 = llvm.mul %x, %y : i64
              llvm.return %0 : i64
            }}
            llvm.func @throw(%buffer: !llvm.ptr, %code: i32, %size: i64, %noise: i64) {{
              %bytes = llvm.alloca %size x i8 : (i64) -> !llvm.ptr
              %byte = llvm.trunc %noise : i64 to i8
              llvm.call @fill(%bytes, %byte, %size) : (!llvm.ptr, i8, i64) -> ()
              llvm.call @longjmp(%buffer, %code) : (!llvm.ptr, i32) -> ()
              llvm.unreachable
            }}
            llvm.func @f(%old0: i64, %new0: i64, %x: i64, %size: i64) -> i64 {{
              %one = llvm.mlir.constant(1) : i64
              %buffer = llvm.alloca %one x !llvm.array<64 x i64> : (i64) -> !llvm.ptr
              %kept = llvm.alloca {allocation} x i64 : (i64) -> !llvm.ptr
              llvm.store %x, %kept : i64, !llvm.ptr
              {}
              %code = llvm.call @_setjmp(%buffer) : (!llvm.ptr) -> i32
              %last = llvm.mlir.constant(1000 : i32) : i32
              %ends = llvm.icmp "eq" %code, %last : i32
              llvm.cond_br %ends, ^done, ^again
            ^again:
              {}{}
              %step = llvm.mlir.constant(1 : i32) : i32
              %next = llvm.add %code, %step : i32
              llvm.call @throw(%buffer, %next, %size, %new_sum20) : (!llvm.ptr, i32, i64, i64) -> ()
              llvm.unreachable
            ^done:
              {}
              %stored = llvm.load %kept : !llvm.ptr -> i64
              %r = llvm.add %old_sum20, %stored : i64
              llvm.return %r : i64
            }}"#,
            powers("old"),
            powers("new"),
            sum("new"),
            sum("old"),
        ));
        assert_eq!(call!(executable, "f"(1_i64, 77_i64, 2_i64, 50_000_i64) -> i64), 1 << 21);
    }
}
