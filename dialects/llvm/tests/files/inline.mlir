// RUN: regionir-opt %s --split-input-file --inline | FileCheck %s

llvm.func @use(!llvm.ptr)

llvm.func internal @fixed() {
  %one = llvm.mlir.constant(1 : i32) : i32
  %slot = llvm.alloca %one x i64 : (i32) -> !llvm.ptr
  llvm.call @use(%slot) : (!llvm.ptr) -> ()
  llvm.return
}

llvm.func internal @dynamic(%n: i32) {
  %slot = llvm.alloca %n x i8 : (i32) -> !llvm.ptr
  llvm.call @use(%slot) : (!llvm.ptr) -> ()
  llvm.return
}

llvm.func internal @by_value(%p: !llvm.ptr {llvm.byval = !llvm.array<3 x i32>, llvm.align = 16 : i64}) {
  llvm.call tail @use(%p) : (!llvm.ptr) -> ()
  llvm.return
}

// The stack does not grow in the loop, and the inlined call loses `tail`.
// CHECK-NOT:   llvm.func internal
// CHECK-LABEL: llvm.func @frames(
// CHECK-DAG:     %[[SIZE:.*]] = llvm.mlir.constant(12 : i64)
// CHECK-DAG:     %[[FIXED:.*]] = llvm.alloca %{{.*}} x i64
// CHECK-DAG:     %[[COPY:.*]] = llvm.alloca %{{.*}} x !llvm.array<3 x i32> {alignment = 16 : i64}
// CHECK:       ^bb1:
// CHECK-NEXT:    llvm.intr.lifetime.start %[[FIXED]]
// CHECK-NEXT:    llvm.call @use(%[[FIXED]])
// CHECK-NEXT:    llvm.intr.lifetime.end %[[FIXED]]
// CHECK-NEXT:    %[[SAVED:.*]] = llvm.intr.stacksave
// CHECK-NEXT:    llvm.alloca %arg0 x i8
// CHECK-NEXT:    llvm.call @use
// CHECK-NEXT:    llvm.intr.stackrestore %[[SAVED]]
// CHECK-NEXT:    llvm.intr.lifetime.start %[[COPY]]
// CHECK-NEXT:    "llvm.intr.memcpy"(%[[COPY]], %arg1, %[[SIZE]])
// CHECK-NEXT:    llvm.call @use(%[[COPY]])
// CHECK-NEXT:    llvm.intr.lifetime.end %[[COPY]]
llvm.func @frames(%n: i32, %p: !llvm.ptr) {
  llvm.br ^loop
^loop:
  llvm.call @fixed() : () -> ()
  llvm.call @dynamic(%n) : (i32) -> ()
  llvm.call @by_value(%p) : (!llvm.ptr) -> ()
  llvm.br ^loop
}

// -----

llvm.func @setjmp() attributes {passthrough = ["returns_twice"]}
llvm.func @personality(...) -> i32
llvm.func @plain() { llvm.return }
llvm.func @forbidden() attributes {no_inline} { llvm.return }
llvm.func weak @replaceable() { llvm.return }
llvm.func @variadic(...) { llvm.return }
llvm.func @catching() attributes {personality = @personality} { llvm.return }
llvm.func @wide() attributes {target_features = #llvm.target_features<["+avx2"]>} { llvm.return }
llvm.func @reads_null() attributes {passthrough = ["null_pointer_is_valid"]} { llvm.return }
llvm.func @always() attributes {always_inline} { llvm.return }
llvm.func @jumping() {
  llvm.call @setjmp() : () -> ()
  llvm.return
}

// CHECK-LABEL: llvm.func @refused(
// CHECK-NEXT:    llvm.call @plain
// CHECK-NEXT:    llvm.call @forbidden
// CHECK-NEXT:    llvm.call @replaceable
// CHECK-NEXT:    llvm.call @variadic
// CHECK-NEXT:    llvm.call @catching
// CHECK-NEXT:    llvm.call @wide
// CHECK-NEXT:    llvm.call @reads_null
// CHECK-NEXT:    llvm.call @jumping
// CHECK-NEXT:    llvm.call musttail @plain
llvm.func @refused() {
  llvm.call @plain() {no_inline} : () -> ()
  llvm.call @forbidden() : () -> ()
  llvm.call @replaceable() : () -> ()
  llvm.call @variadic() vararg(!llvm.func<void (...)>) : () -> ()
  llvm.call @catching() : () -> ()
  llvm.call @wide() : () -> ()
  llvm.call @reads_null() : () -> ()
  llvm.call @jumping() : () -> ()
  llvm.call musttail @plain() : () -> ()
  llvm.return
}

// CHECK-LABEL: llvm.func @unoptimized(
// CHECK-NEXT:    llvm.call @plain
// CHECK-NEXT:    llvm.return
llvm.func @unoptimized() attributes {no_inline, optimize_none} {
  llvm.call @plain() : () -> ()
  llvm.call @always() : () -> ()
  llvm.return
}

// -----

#domain = #llvm.alias_scope_domain<id = distinct[0]<>>
#scope = #llvm.alias_scope<id = distinct[1]<>, domain = #domain>

llvm.func internal @scoped(%p: !llvm.ptr, %q: !llvm.ptr) {
  llvm.intr.experimental.noalias.scope.decl #scope
  %x = llvm.load %p {alias_scopes = [#scope]} : !llvm.ptr -> i32
  llvm.store %x, %q {noalias_scopes = [#scope]} : i32, !llvm.ptr
  llvm.return
}

// CHECK-LABEL: llvm.func @own_scopes(
// CHECK-NEXT:    scope.decl #[[FIRST:alias_scope[0-9]*]]
// CHECK-NEXT:    alias_scopes = [#[[FIRST]]]
// CHECK-NEXT:    noalias_scopes = [#[[FIRST]]]
// CHECK-NOT:     #[[FIRST]]{{$|]}}
// CHECK:         llvm.return
llvm.func @own_scopes(%p: !llvm.ptr, %q: !llvm.ptr) {
  llvm.call @scoped(%p, %q) : (!llvm.ptr, !llvm.ptr) -> ()
  llvm.call @scoped(%q, %p) : (!llvm.ptr, !llvm.ptr) -> ()
  llvm.return
}

// -----

#file = #llvm.di_file<"a.c" in "">
#inner = #llvm.di_subprogram<scope = #file, name = "inner">
#outer = #llvm.di_subprogram<scope = #file, name = "outer">
#variable = #llvm.di_local_variable<scope = #inner, name = "x">

llvm.func internal @inner(%x: i32) {
  llvm.intr.dbg.value #variable = %x : i32 loc(fused<#inner>["a.c":1:1])
  llvm.return
} loc(fused<#inner>["a.c":1:1])

// CHECK-LABEL: llvm.func @described(
// CHECK-NEXT:    llvm.intr.dbg.value
llvm.func @described(%x: i32) {
  llvm.call @inner(%x) : (i32) -> () loc(fused<#outer>["a.c":2:1])
  llvm.return
} loc(fused<#outer>["a.c":2:1])

// CHECK-LABEL: llvm.func @undescribed(
// CHECK-NEXT:    llvm.return
llvm.func @undescribed(%x: i32) {
  llvm.call @inner(%x) : (i32) -> ()
  llvm.return
}

// -----

#file = #llvm.di_file<"a.c" in "">
#inner = #llvm.di_subprogram<scope = #file, name = "inner">
#outer = #llvm.di_subprogram<scope = #file, name = "outer">

llvm.func @inner() attributes {no_inline} {
  llvm.return
} loc(fused<#inner>["a.c":1:1])

llvm.func internal @generated() {
  llvm.call @inner() : () -> () loc(unknown)
  llvm.return
}

// The inlined call is now between two functions with debug information, so it gets a location.
// CHECK-LABEL: llvm.func @without_locations(
// CHECK-NEXT:    llvm.call @inner
llvm.func @without_locations() {
  llvm.call @generated() : () -> () loc(unknown)
  llvm.return
} loc(fused<#outer>["a.c":2:1])

// -----

llvm.func @plain() { llvm.return }
llvm.func @progressing() attributes {passthrough = ["mustprogress"]} { llvm.return }
llvm.func @protected() attributes {passthrough = ["sspstrong"]} { llvm.return }
llvm.func @sanitized() attributes {passthrough = ["sanitize_address"]} { llvm.return }

// CHECK-LABEL: llvm.func @plain_caller(
// CHECK-NEXT:    llvm.call @protected
// CHECK-NEXT:    llvm.call @sanitized
// CHECK-NEXT:    llvm.return
llvm.func @plain_caller() {
  llvm.call @progressing() : () -> ()
  llvm.call @protected() : () -> ()
  llvm.call @sanitized() : () -> ()
  llvm.return
}

// CHECK-LABEL: llvm.func @progressing_caller(
// CHECK-NEXT:    llvm.call @plain
// CHECK-NEXT:    llvm.return
llvm.func @progressing_caller() attributes {passthrough = ["mustprogress"]} {
  llvm.call @plain() : () -> ()
  llvm.call @progressing() : () -> ()
  llvm.return
}

// CHECK-LABEL: llvm.func @protected_caller(
// CHECK-NEXT:    llvm.return
llvm.func @protected_caller() attributes {passthrough = ["sspstrong"]} {
  llvm.call @plain() : () -> ()
  llvm.call @protected() : () -> ()
  llvm.return
}

// CHECK-LABEL: llvm.func @sanitized_caller(
// CHECK-NEXT:    llvm.call @plain
// CHECK-NEXT:    llvm.return
llvm.func @sanitized_caller() attributes {passthrough = ["sanitize_address"]} {
  llvm.call @plain() : () -> ()
  llvm.call @sanitized() : () -> ()
  llvm.return
}
