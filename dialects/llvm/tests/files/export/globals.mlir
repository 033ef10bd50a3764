// RUN: regionir-translate --mlir-to-llvmir --split-input-file %s | FileCheck %s

// CHECK: @half = global half 0xH3C00
// CHECK: @brain = global bfloat 0xRBF80
// CHECK: @tenth = global float 0x3FB99999A0000000
// CHECK: @signalling = global float 0x7FF0000020000000
// CHECK: @zero = global double -0.000000e+00
// CHECK: @long = global x86_fp80 0xK3FFFC000000000000000
// CHECK: @quad = global fp128 0xL00000000000000003FFF800000000000
// CHECK: @wide = global i128 -18446744073709551617
// CHECK: @truth = global i32 1
llvm.mlir.global @half(1.0 : f16) : f16
llvm.mlir.global @brain(-1.0 : bf16) : bf16
llvm.mlir.global @tenth(0.1 : f32) : f32
llvm.mlir.global @signalling(0x7F800001 : f32) : f32
llvm.mlir.global @zero(-0.0 : f64) : f64
llvm.mlir.global @long(1.5 : f80) : f80
llvm.mlir.global @quad(1.5 : f128) : f128
llvm.mlir.global @wide(-18446744073709551617 : i128) : i128
llvm.mlir.global @truth(true) : i32

// -----

// CHECK: @grid = global [2 x <2 x i16>] [<2 x i16> <i16 1, i16 2>, <2 x i16> zeroinitializer]
// CHECK: @splat = global <4 x i32> splat (i32 7)
// CHECK: @huge = global [1000000000000 x i8] zeroinitializer
// CHECK: @sparse = global [3 x i32] [i32 0, i32 0, i32 9]
// CHECK: @complex = global [1 x { float, float }] [{ float, float } { float 1.000000e+00, float 2.000000e+00 }]
// CHECK: @blob = global [2 x i16] [i16 1, i16 2]
// CHECK: @packed = global <{ i8, i32 }> <{ i8 1, i32 2 }>
llvm.mlir.global @grid(dense<[[1, 2], [0, 0]]> : tensor<2x2xi16>) : !llvm.array<2 x vector<2xi16>>
llvm.mlir.global @splat(dense<7> : vector<4xi32>) : vector<4xi32>
llvm.mlir.global @huge(dense<0> : tensor<1000000000000xi8>) : !llvm.array<1000000000000 x i8>
llvm.mlir.global @sparse(sparse<[[2]], [9]> : tensor<3xi32>) : !llvm.array<3 x i32>
llvm.mlir.global @complex(dense<(1.0, 2.0)> : tensor<1xcomplex<f32>>) : !llvm.array<1 x struct<(f32, f32)>>
llvm.mlir.global @blob(dense_resource<pair> : tensor<2xi16>) : !llvm.array<2 x i16>
llvm.mlir.global @packed([1 : i8, 2 : i32]) : !llvm.struct<packed (i8, i32)>
{-# dialect_resources: {builtin: {pair: "0x0200000001000200"}} #-}

// -----

// CHECK: %"1 \22odd\22" = type { ptr, i64, i64 }
// CHECK: @"a\FF\0A" = private constant [4 x i8] c"\22\5C\00\FF", section "s\09", align 2
// CHECK: @table = internal global %"1 \22odd\22" {
// CHECK-SAME: ptr getelementptr inbounds (i8, ptr @"a\FF\0A", i32 1),
// CHECK-SAME: i64 sub (i64 ptrtoint (ptr @"a\FF\0A" to i64), i64 36), i64 undef }
!odd = !llvm.struct<"1 \22odd\22", (ptr, i64, i64)>
llvm.mlir.global private constant @"a\FF\0A"("\22\\\00\FF") {section = "s\09", alignment = 2 : i64}
llvm.mlir.global internal @table() : !odd {
  %text = llvm.mlir.addressof @"a\FF\0A" : !llvm.ptr
  %second = llvm.getelementptr inbounds %text[1] : (!llvm.ptr) -> !llvm.ptr, i8
  %address = llvm.ptrtoint %text : !llvm.ptr to i64
  %six = llvm.mlir.constant(6 : i64) : i64
  %square = llvm.mul %six, %six : i64
  %before = llvm.sub %address, %square : i64
  %0 = llvm.mlir.undef : !odd
  %1 = llvm.insertvalue %second, %0[0] : !odd
  %2 = llvm.insertvalue %before, %1[1] : !odd
  llvm.return %2 : !odd
}

// -----

// CHECK: target datalayout = "e-P1-i64:64:64-p0:32:32:32:32-m:e-n8:32"
// CHECK: target triple = "avr"
// CHECK: module asm ".globl x"
// CHECK: $group = comdat largest
// CHECK: @data = weak_odr hidden thread_local addrspace(2) global i32 1, comdat($group) "bss-section"="b"
// CHECK: @llvm.global_ctors = appending global [1 x { i32, ptr addrspace(1), ptr }] [{ i32, ptr addrspace(1), ptr } { i32 7, ptr addrspace(1) @start, ptr null }]
// CHECK: @other = alias i32, ptr addrspace(2) @data
// CHECK: define void @start() addrspace(1) {
// CHECK: !llvm.ident = !{[[IDENT:![0-9]+]]}
// CHECK: [[IDENT]] = !{!"toy 1.0"}
// CHECK: !{!"-lm"}
// CHECK: !{i32 7, !"PIC Level", i32 2}
// CHECK: !{i32 5, !"CG Profile", !{!{ptr addrspace(1) @start, null, i64 9}}}
module attributes {
  llvm.data_layout = "e-P1",
  dlti.dl_spec = #dlti.dl_spec<i64 = dense<64> : vector<2xi64>, !llvm.ptr = dense<32> : vector<4xi64>, index = 32, "dlti.mangling_mode" = "e", "dlti.legal_int_widths" = array<i32: 8, 32>>,
  llvm.target_triple = "avr", llvm.module_asm = [".globl x"], llvm.ident = "toy 1.0"
} {
  llvm.comdat @comdats { llvm.comdat_selector @group largest }
  llvm.mlir.global weak_odr hidden thread_local @data(1 : i32) comdat(@comdats::@group) {addr_space = 2 : i32, target_specific_attrs = [["bss-section", "b"]]} : i32
  llvm.mlir.alias external @other : i32 {
    %0 = llvm.mlir.addressof @data : !llvm.ptr<2>
    llvm.return %0 : !llvm.ptr<2>
  }
  llvm.func @start() { llvm.return }
  llvm.mlir.global_ctors ctors = [@start], priorities = [7 : i32], data = [#llvm.zero]
  llvm.linker_options ["-lm"]
  llvm.module_flags [#llvm.mlir.module_flag<max, "PIC Level", 2 : i32>,
    #llvm.mlir.module_flag<append, "CG Profile", [#llvm.cgprofile_entry<from = @start, count = 9>]>]
}
