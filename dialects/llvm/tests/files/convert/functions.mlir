// RUN: regionir-opt %s --convert-to-llvm | FileCheck %s

// CHECK-LABEL: llvm.func @defined(
// CHECK-SAME:      %[[ARG0:[^ ]+]]: !llvm.ptr, %[[ARG1:[^ ]+]]: !llvm.ptr, %[[ARG2:[^ ]+]]: i64, %[[ARG3:[^ ]+]]: i64, %[[ARG4:[^ ]+]]: i64, %[[ARG5:[^ ]+]]: i8 {llvm.signext}) -> !llvm.struct<(i8, struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>)> attributes {llvm.emit_c_interface} {
// CHECK-NEXT:    %[[V0:[^ ]+]] = llvm.mlir.poison : !llvm.struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>
// CHECK-NEXT:    %[[V1:[^ ]+]] = llvm.insertvalue %[[ARG0]], %[[V0]][0] : !llvm.struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>
// CHECK-NEXT:    %[[V2:[^ ]+]] = llvm.insertvalue %[[ARG1]], %[[V1]][1] : !llvm.struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>
// CHECK-NEXT:    %[[V3:[^ ]+]] = llvm.mlir.constant(0 : i64) : i64
// CHECK-NEXT:    %[[V4:[^ ]+]] = llvm.insertvalue %[[V3]], %[[V2]][2] : !llvm.struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>
// CHECK-NEXT:    %[[V5:[^ ]+]] = llvm.insertvalue %[[ARG3]], %[[V4]][3, 0] : !llvm.struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>
// CHECK-NEXT:    %[[V6:[^ ]+]] = llvm.mlir.constant(1 : i64) : i64
// CHECK-NEXT:    %[[V7:[^ ]+]] = llvm.insertvalue %[[V6]], %[[V5]][4, 0] : !llvm.struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>
// CHECK-NEXT:    %[[V8:[^ ]+]] = llvm.mlir.poison : !llvm.struct<(i8, struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>)>
// CHECK-NEXT:    %[[V9:[^ ]+]] = llvm.insertvalue %[[ARG5]], %[[V8]][0] : !llvm.struct<(i8, struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>)>
// CHECK-NEXT:    %[[V10:[^ ]+]] = llvm.insertvalue %[[V7]], %[[V9]][1] : !llvm.struct<(i8, struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>)>
// CHECK-NEXT:    llvm.return %[[V10]] : !llvm.struct<(i8, struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>)>
// CHECK-NEXT:  }
// CHECK-LABEL: llvm.func @_mlir_ciface_defined(
// CHECK-SAME:      %[[ARG0:[^ ]+]]: !llvm.ptr, %[[ARG1:[^ ]+]]: !llvm.ptr, %[[ARG2:[^ ]+]]: i8 {llvm.signext}) {
// CHECK-NEXT:    %[[V0:[^ ]+]] = llvm.load %[[ARG1]] : !llvm.ptr -> !llvm.struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>
// CHECK-NEXT:    %[[V1:[^ ]+]] = llvm.extractvalue %[[V0]][0] : !llvm.struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>
// CHECK-NEXT:    %[[V2:[^ ]+]] = llvm.extractvalue %[[V0]][1] : !llvm.struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>
// CHECK-NEXT:    %[[V3:[^ ]+]] = llvm.extractvalue %[[V0]][3, 0] : !llvm.struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>
// CHECK-NEXT:    %[[V4:[^ ]+]] = llvm.mlir.constant(0 : i64) : i64
// CHECK-NEXT:    %[[V5:[^ ]+]] = llvm.mlir.constant(1 : i64) : i64
// CHECK-NEXT:    %[[V6:[^ ]+]] = llvm.call @defined(%[[V1]], %[[V2]], %[[V4]], %[[V3]], %[[V5]], %[[ARG2]]) : (!llvm.ptr, !llvm.ptr, i64, i64, i64, i8) -> !llvm.struct<(i8, struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>)>
// CHECK-NEXT:    llvm.store %[[V6]], %[[ARG0]] : !llvm.struct<(i8, struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>)>, !llvm.ptr
// CHECK-NEXT:    llvm.return
// CHECK-NEXT:  }
func.func @defined(%m: memref<?xf32> {llvm.noalias}, %i: i8 {llvm.signext}) -> (i8, memref<?xf32>)
    attributes {llvm.emit_c_interface} {
  return %i, %m : i8, memref<?xf32>
}

// CHECK-LABEL: llvm.func private @declared(
// CHECK-SAME:      %[[ARG0:[^ ]+]]: !llvm.ptr, %[[ARG1:[^ ]+]]: !llvm.ptr, %[[ARG2:[^ ]+]]: i64) -> i64 attributes {llvm.emit_c_interface, sym_visibility = "private"} {
// CHECK-NEXT:    %[[V0:[^ ]+]] = llvm.mlir.poison : !llvm.struct<(ptr, ptr, i64)>
// CHECK-NEXT:    %[[V1:[^ ]+]] = llvm.insertvalue %[[ARG0]], %[[V0]][0] : !llvm.struct<(ptr, ptr, i64)>
// CHECK-NEXT:    %[[V2:[^ ]+]] = llvm.insertvalue %[[ARG1]], %[[V1]][1] : !llvm.struct<(ptr, ptr, i64)>
// CHECK-NEXT:    %[[V3:[^ ]+]] = llvm.mlir.constant(0 : i64) : i64
// CHECK-NEXT:    %[[V4:[^ ]+]] = llvm.insertvalue %[[V3]], %[[V2]][2] : !llvm.struct<(ptr, ptr, i64)>
// CHECK-NEXT:    %[[V5:[^ ]+]] = llvm.mlir.constant(1 : i64) : i64
// CHECK-NEXT:    %[[V6:[^ ]+]] = llvm.alloca %[[V5]] x !llvm.struct<(ptr, ptr, i64)> : (i64) -> !llvm.ptr
// CHECK-NEXT:    llvm.store %[[V4]], %[[V6]] : !llvm.struct<(ptr, ptr, i64)>, !llvm.ptr
// CHECK-NEXT:    %[[V7:[^ ]+]] = llvm.call @_mlir_ciface_declared(%[[V6]]) : (!llvm.ptr) -> i64
// CHECK-NEXT:    llvm.return %[[V7]] : i64
// CHECK-NEXT:  }
// CHECK-LABEL: llvm.func @_mlir_ciface_declared(
// CHECK-SAME:      !llvm.ptr) -> i64
func.func private @declared(memref<f32>) -> index attributes {llvm.emit_c_interface}

// CHECK-LABEL: llvm.func @printf(
// CHECK-SAME:      !llvm.ptr, ...) -> i32 attributes {sym_visibility = "private"}
func.func private @printf(!llvm.ptr) -> i32 attributes {func.varargs = true}

// CHECK-LABEL: llvm.func @bare(
// CHECK-SAME:      !llvm.ptr {llvm.noalias}) -> !llvm.ptr attributes {llvm.bareptr, sym_visibility = "private"}
func.func private @bare(memref<4xf32> {llvm.noalias}) -> memref<4xf32> attributes {llvm.bareptr}

// CHECK-LABEL: llvm.func weak @calls(
// CHECK-SAME:      %[[ARG0:[^ ]+]]: !llvm.ptr, %[[ARG1:[^ ]+]]: !llvm.ptr, %[[ARG2:[^ ]+]]: i64, %[[ARG3:[^ ]+]]: i64, %[[ARG4:[^ ]+]]: i64, %[[ARG5:[^ ]+]]: !llvm.ptr, %[[ARG6:[^ ]+]]: !llvm.ptr, %[[ARG7:[^ ]+]]: i64) -> f32 attributes {no_inline} {
// CHECK-NEXT:    %[[V0:[^ ]+]] = llvm.call @bare(%[[ARG1]]) : (!llvm.ptr) -> !llvm.ptr
// CHECK-NEXT:    %[[V1:[^ ]+]] = llvm.call @printf(%[[ARG5]]) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr) -> i32
// CHECK-NEXT:    llvm.call %[[ARG6]](%[[ARG7]]) : !llvm.ptr, (i64) -> ()
// CHECK-NEXT:    %[[V2:[^ ]+]] = llvm.getelementptr inbounds %[[V0]][%[[ARG7]]] : (!llvm.ptr, i64) -> !llvm.ptr, f32
// CHECK-NEXT:    %[[V3:[^ ]+]] = llvm.load %[[V2]] : !llvm.ptr -> f32
// CHECK-NEXT:    llvm.return %[[V3]] : f32
// CHECK-NEXT:  }
func.func @calls(%m: memref<4xf32>, %text: !llvm.ptr, %f: (index) -> (), %i: index) -> f32
    attributes {llvm.linkage = #llvm.linkage<weak>, no_inline} {
  %0 = call @bare(%m) : (memref<4xf32>) -> memref<4xf32>
  %1 = call @printf(%text) : (!llvm.ptr) -> i32
  call_indirect %f(%i) : (index) -> ()
  %2 = memref.load %0[%i] : memref<4xf32>
  return %2 : f32
}
