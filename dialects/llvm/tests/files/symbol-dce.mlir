// RUN: regionir-opt %s --symbol-dce | FileCheck %s --implicit-check-not=@dead

// CHECK: llvm.comdat_selector @shared
llvm.comdat @comdats {
  llvm.comdat_selector @shared any
  llvm.comdat_selector @dead_group any
}

llvm.func internal @dead_internal() { llvm.return }
llvm.func linkonce_odr @dead_inline() comdat(@comdats::@dead_group) { llvm.return }
llvm.mlir.global private @dead_private(0 : i32) : i32
llvm.mlir.alias private @dead_alias : i32 {
  %0 = llvm.mlir.addressof @dead_private : !llvm.ptr
  llvm.return %0 : !llvm.ptr
}

// CHECK: llvm.func weak @replaceable
llvm.func weak @replaceable() { llvm.return }

// One live member keeps its whole comdat, and all that the other members refer to.
// CHECK: llvm.func internal @helper
// CHECK: llvm.func linkonce_odr @sibling
// CHECK: llvm.func linkonce_odr @shared
llvm.func internal @helper() { llvm.return }
llvm.func linkonce_odr @sibling() comdat(@comdats::@shared) {
  llvm.call @helper() : () -> ()
  llvm.return
}
llvm.func linkonce_odr @shared() comdat(@comdats::@shared) { llvm.return }
llvm.mlir.alias external @exported : !llvm.func<void ()> {
  %0 = llvm.mlir.addressof @shared : !llvm.ptr
  llvm.return %0 : !llvm.ptr
}

// CHECK: llvm.func internal @constructor
llvm.func internal @constructor() { llvm.return }
llvm.mlir.global_ctors ctors = [@constructor], priorities = [0 : i32], data = [#llvm.zero]

// CHECK: llvm.mlir.global internal @retained
llvm.mlir.global internal @retained(0 : i32) : i32
llvm.mlir.global appending @llvm.used() {section = "llvm.metadata"} : !llvm.array<1 x ptr> {
  %0 = llvm.mlir.addressof @retained : !llvm.ptr
  %1 = llvm.mlir.undef : !llvm.array<1 x ptr>
  %2 = llvm.insertvalue %0, %1[0] : !llvm.array<1 x ptr>
  llvm.return %2 : !llvm.array<1 x ptr>
}
