// RUN: regionir-opt %s --sroa --mem2reg --canonicalize | FileCheck %s

#file = #llvm.di_file<"a.c" in "">
#int = #llvm.di_basic_type<tag = DW_TAG_base_type, name = "int", sizeInBits = 32>
#pair = #llvm.di_composite_type<tag = DW_TAG_structure_type, name = "pair", sizeInBits = 64>
#number = #llvm.di_local_variable<scope = #file, name = "number", type = #int>
#fields = #llvm.di_local_variable<scope = #file, name = "fields", type = #pair>
#pointer = #llvm.di_local_variable<scope = #file, name = "pointer">

llvm.func @may_throw()
llvm.func @personality(...) -> i32

// CHECK-LABEL: llvm.func @fragments(
// CHECK-NEXT:    %[[POISON:.*]] = llvm.mlir.poison
// CHECK-NEXT:    llvm.intr.dbg.value #{{.*}} = %[[POISON]]
// CHECK-NEXT:    llvm.intr.dbg.value #{{.*}}DW_OP_LLVM_fragment(32, 32)]> = %arg0
// CHECK-NEXT:    llvm.return
llvm.func @fragments(%x: i32) {
  %one = llvm.mlir.constant(1 : i32) : i32
  %slot = llvm.alloca %one x !llvm.struct<(i32, i32)> : (i32) -> !llvm.ptr
  llvm.intr.dbg.declare #fields = %slot : !llvm.ptr
  llvm.intr.dbg.value #pointer = %slot : !llvm.ptr
  %second = llvm.getelementptr %slot[4] : (!llvm.ptr) -> !llvm.ptr, i8
  llvm.store %x, %second : i32, !llvm.ptr
  llvm.return
}

// CHECK-LABEL: llvm.func @landing_pad(
// CHECK-NEXT:    llvm.intr.dbg.value #{{.*}} = %arg0
// CHECK-NEXT:    llvm.invoke @may_throw() to ^{{.*}} unwind ^[[PAD:.*]](%arg0 : i32)
// CHECK:         llvm.intr.dbg.value #{{.*}} = %arg1
// CHECK-NEXT:    llvm.invoke @may_throw() to ^{{.*}} unwind ^[[PAD]](%arg1 : i32)
// CHECK:       ^[[PAD]](%[[VALUE:.*]]: i32):
// CHECK-NEXT:    llvm.landingpad
// CHECK-NEXT:    llvm.intr.dbg.value #{{.*}} = %[[VALUE]]
// CHECK-NEXT:    llvm.return %[[VALUE]]
llvm.func @landing_pad(%x: i32, %y: i32) -> i32 attributes {personality = @personality} {
  %one = llvm.mlir.constant(1 : i32) : i32
  %slot = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
  llvm.intr.dbg.declare #number = %slot : !llvm.ptr
  llvm.store %x, %slot : i32, !llvm.ptr
  llvm.invoke @may_throw() to ^again unwind ^pad : () -> ()
^again:
  llvm.store %y, %slot : i32, !llvm.ptr
  llvm.invoke @may_throw() to ^done unwind ^pad : () -> ()
^done:
  llvm.return %x : i32
^pad:
  %exception = llvm.landingpad cleanup : !llvm.struct<(ptr, i32)>
  %value = llvm.load %slot : !llvm.ptr -> i32
  llvm.return %value : i32
}

// Debug information does not keep a variable in memory, even if another variable points to it.
// CHECK-LABEL: llvm.func @pointee(
// CHECK-NOT:     llvm.alloca
// CHECK:         llvm.return %arg0
llvm.func @pointee(%x: i32) -> i32 {
  %one = llvm.mlir.constant(1 : i32) : i32
  %slot = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
  %holder = llvm.alloca %one x !llvm.ptr : (i32) -> !llvm.ptr
  llvm.intr.dbg.declare #pointer = %holder : !llvm.ptr
  llvm.store %x, %slot : i32, !llvm.ptr
  llvm.store %slot, %holder : !llvm.ptr, !llvm.ptr
  %address = llvm.load %holder : !llvm.ptr -> !llvm.ptr
  %value = llvm.load %address : !llvm.ptr -> i32
  llvm.return %value : i32
}
