// RUN: regionir-opt %s --canonicalize=test-convergence | FileCheck %s
// RUN: regionir-opt %s --canonicalize -o %t && regionir-opt %t --canonicalize | diff - %t

// CHECK:       #loop_annotation = #llvm.loop_annotation<mustProgress = true>
// CHECK-LABEL: llvm.func @use(
// CHECK-SAME:      ...)
llvm.func @use(...)

// Arithmetic wraps, even where a flag would allow poison. A constant's attribute may have another
// type than its result.
// CHECK-LABEL: llvm.func @integers(
// CHECK-SAME:      ) {
// CHECK-NEXT:    %[[V0:[^ ]+]] = llvm.mlir.constant(-126 : i8) : i8
// CHECK-NEXT:    %[[V1:[^ ]+]] = llvm.mlir.constant(43 : i8) : i8
// CHECK-NEXT:    %[[V2:[^ ]+]] = llvm.mlir.constant(-42 : i8) : i8
// CHECK-NEXT:    %[[V3:[^ ]+]] = llvm.mlir.constant(65 : i8) : i8
// CHECK-NEXT:    %[[V4:[^ ]+]] = llvm.mlir.constant(-3 : i8) : i8
// CHECK-NEXT:    %[[V5:[^ ]+]] = llvm.mlir.constant(true) : i1
// CHECK-NEXT:    %[[V6:[^ ]+]] = llvm.mlir.constant(130 : i64) : i64
// CHECK-NEXT:    llvm.call @use(%[[V0]], %[[V1]], %[[V2]], %[[V3]], %[[V4]], %[[V5]], %[[V6]]) vararg(!llvm.func<void (...)>) : (i8, i8, i8, i8, i8, i1, i64) -> ()
// CHECK-NEXT:    llvm.return
// CHECK-NEXT:  }
llvm.func @integers() {
  %max = llvm.mlir.constant(127 : i8) : i8
  %three = llvm.mlir.constant(3 : index) : i8
  %one = llvm.mlir.constant(true) : i8
  %zero = llvm.mlir.zero : i8
  %sum = llvm.add %max, %three overflow<nsw> : i8
  %unsigned = llvm.udiv %sum, %three : i8
  %signed = llvm.sdiv %sum, %three : i8
  %shifted = llvm.lshr %sum, %one : i8
  %negated = llvm.sub %zero, %three : i8
  %less = llvm.icmp "ult" %max, %sum : i8
  %wide = llvm.zext %sum : i8 to i64
  llvm.call @use(%sum, %unsigned, %signed, %shifted, %negated, %less, %wide) vararg(!llvm.func<void (...)>) : (i8, i8, i8, i8, i8, i1, i64) -> ()
  llvm.return
}

// CHECK-LABEL: llvm.func @floats(
// CHECK-SAME:      %[[ARG0:[^ ]+]]: f32) {
// CHECK-NEXT:    %[[V0:[^ ]+]] = llvm.mlir.constant(-3 : i32) : i32
// CHECK-NEXT:    %[[V1:[^ ]+]] = llvm.mlir.constant(-3.500000e+00 : f64) : f64
// CHECK-NEXT:    %[[V2:[^ ]+]] = llvm.mlir.constant(1056964608 : i32) : i32
// CHECK-NEXT:    %[[V3:[^ ]+]] = llvm.mlir.constant(true) : i1
// CHECK-NEXT:    llvm.call @use(%[[V0]], %[[V1]], %[[V2]], %[[V3]], %[[ARG0]]) vararg(!llvm.func<void (...)>) : (i32, f64, i32, i1, f32) -> ()
// CHECK-NEXT:    llvm.return
// CHECK-NEXT:  }
llvm.func @floats(%x: f32) {
  %half = llvm.mlir.constant(0.5 : f32) : f32
  %seven = llvm.mlir.constant(-7 : i32) : i32
  %one = llvm.mlir.constant(1.0 : f32) : f32
  %float = llvm.sitofp %seven : i32 to f32
  %product = llvm.fmul %float, %half : f32
  %int = llvm.fptosi %product : f32 to i32
  %double = llvm.fpext %product : f32 to f64
  %bits = llvm.bitcast %half : f32 to i32
  %less = llvm.fcmp "olt" %product, %half : f32
  %same = llvm.fmul %x, %one : f32
  llvm.call @use(%int, %double, %bits, %less, %same) vararg(!llvm.func<void (...)>) : (i32, f64, i32, i1, f32) -> ()
  llvm.return
}

// None of these folds.
// CHECK-LABEL: llvm.func @kept(
// CHECK-SAME:      %[[ARG0:[^ ]+]]: i1, %[[ARG1:[^ ]+]]: f32, %[[ARG2:[^ ]+]]: !llvm.ptr, %[[ARG3:[^ ]+]]: i32, %[[ARG4:[^ ]+]]: i128) {
// CHECK-NEXT:    %[[V0:[^ ]+]] = llvm.mlir.constant(0 : i32) : i32
// CHECK-NEXT:    %[[V1:[^ ]+]] = llvm.mlir.constant(32 : i32) : i32
// CHECK-NEXT:    %[[V2:[^ ]+]] = llvm.mlir.undef : i32
// CHECK-NEXT:    %[[V3:[^ ]+]] = llvm.mlir.constant(0.000000e+00 : f32) : f32
// CHECK-NEXT:    %[[V4:[^ ]+]] = llvm.mlir.constant(-2.000000e+00 : f32) : f32
// CHECK-NEXT:    %[[V5:[^ ]+]] = llvm.mlir.constant(dense<[1, 2]> : vector<2xi32>) : vector<2xi32>
// CHECK-NEXT:    %[[V6:[^ ]+]] = llvm.sdiv %[[V1]], %[[V0]] : i32
// CHECK-NEXT:    %[[V7:[^ ]+]] = llvm.shl %[[V1]], %[[V1]] : i32
// CHECK-NEXT:    %[[V8:[^ ]+]] = llvm.select %[[ARG0]], %[[V2]], %[[ARG3]] : i1, i32
// CHECK-NEXT:    %[[V9:[^ ]+]] = llvm.fadd %[[ARG1]], %[[V3]] : f32
// CHECK-NEXT:    %[[V10:[^ ]+]] = llvm.fcmp "oeq" %[[ARG1]], %[[ARG1]] : f32
// CHECK-NEXT:    %[[V11:[^ ]+]] = llvm.fptoui %[[V4]] : f32 to i32
// CHECK-NEXT:    %[[V12:[^ ]+]] = llvm.ptrtoint %[[ARG2]] : !llvm.ptr to i64
// CHECK-NEXT:    %[[V13:[^ ]+]] = llvm.inttoptr %[[V12]] : i64 to !llvm.ptr
// CHECK-NEXT:    %[[V14:[^ ]+]] = llvm.inttoptr %[[ARG4]] : i128 to !llvm.ptr
// CHECK-NEXT:    %[[V15:[^ ]+]] = llvm.ptrtoint %[[V14]] : !llvm.ptr to i128
// CHECK-NEXT:    %[[V16:[^ ]+]] = llvm.bitcast %[[V5]] : vector<2xi32> to i64
// CHECK-NEXT:    %[[V17:[^ ]+]] = llvm.freeze %[[ARG3]] : i32
// CHECK-NEXT:    %[[V18:[^ ]+]] = llvm.load volatile %[[ARG2]] : !llvm.ptr -> i32
// CHECK-NEXT:    llvm.call @use(%[[V6]], %[[V7]], %[[V8]], %[[V9]], %[[V10]], %[[V11]], %[[V13]], %[[V15]], %[[V16]], %[[V17]]) vararg(!llvm.func<void (...)>) : (i32, i32, i32, f32, i1, i32, !llvm.ptr, i128, i64, i32) -> ()
// CHECK-NEXT:    llvm.return
// CHECK-NEXT:  }
llvm.func @kept(%c: i1, %x: f32, %p: !llvm.ptr, %n: i32, %huge: i128) {
  %zero = llvm.mlir.constant(0 : i32) : i32
  %width = llvm.mlir.constant(32 : i32) : i32
  %undef = llvm.mlir.undef : i32
  %positive_zero = llvm.mlir.constant(0.0 : f32) : f32
  %negative = llvm.mlir.constant(-2.0 : f32) : f32
  %pair = llvm.mlir.constant(dense<[1, 2]> : vector<2xi32>) : vector<2xi32>
  %0 = llvm.sdiv %width, %zero : i32
  %1 = llvm.shl %width, %width : i32
  %2 = llvm.select %c, %undef, %n : i1, i32
  %3 = llvm.fadd %x, %positive_zero : f32
  %4 = llvm.fcmp "oeq" %x, %x : f32
  %5 = llvm.fptoui %negative : f32 to i32
  %address = llvm.ptrtoint %p : !llvm.ptr to i64
  %6 = llvm.inttoptr %address : i64 to !llvm.ptr
  %narrowed = llvm.inttoptr %huge : i128 to !llvm.ptr
  %7 = llvm.ptrtoint %narrowed : !llvm.ptr to i128
  %8 = llvm.bitcast %pair : vector<2xi32> to i64
  %9 = llvm.freeze %n : i32
  %unused = llvm.load volatile %p : !llvm.ptr -> i32
  llvm.call @use(%0, %1, %2, %3, %4, %5, %6, %7, %8, %9) vararg(!llvm.func<void (...)>) : (i32, i32, i32, f32, i1, i32, !llvm.ptr, i128, i64, i32) -> ()
  llvm.return
}

// The merged extension does not keep `nneg`.
// CHECK-LABEL: llvm.func @identities(
// CHECK-SAME:      %[[ARG0:[^ ]+]]: i1, %[[ARG1:[^ ]+]]: i32, %[[ARG2:[^ ]+]]: !llvm.ptr, %[[ARG3:[^ ]+]]: i8) {
// CHECK-NEXT:    %[[V0:[^ ]+]] = llvm.mlir.poison : i32
// CHECK-NEXT:    %[[V1:[^ ]+]] = llvm.getelementptr inbounds %[[ARG2]][%[[ARG1]], 2] : (!llvm.ptr, i32) -> !llvm.ptr, !llvm.array<4 x i8>
// CHECK-NEXT:    %[[V2:[^ ]+]] = llvm.zext %[[ARG3]] : i8 to i32
// CHECK-NEXT:    llvm.call @use(%[[ARG1]], %[[ARG0]], %[[ARG1]], %[[V0]], %[[ARG2]], %[[V1]], %[[V2]], %[[ARG3]]) vararg(!llvm.func<void (...)>) : (i32, i1, i32, i32, !llvm.ptr, !llvm.ptr, i32, i8) -> ()
// CHECK-NEXT:    llvm.return
// CHECK-NEXT:  }
llvm.func @identities(%c: i1, %x: i32, %p: !llvm.ptr, %byte: i8) {
  %zero = llvm.mlir.constant(0 : i32) : i32
  %two = llvm.mlir.constant(2 : i64) : i64
  %poison = llvm.mlir.poison : i32
  %0 = llvm.or %zero, %x : i32
  %flag = llvm.zext %c : i1 to i32
  %1 = llvm.icmp "ne" %flag, %zero : i32
  %2 = llvm.select %c, %poison, %x : i1, i32
  %3 = llvm.mul %x, %poison : i32
  %4 = llvm.getelementptr %p[%zero, 0] : (!llvm.ptr, i32) -> !llvm.ptr, !llvm.struct<(i8)>
  %5 = llvm.getelementptr inbounds %p[%x, %two] : (!llvm.ptr, i32, i64) -> !llvm.ptr, !llvm.array<4 x i8>
  %short = llvm.zext %byte : i8 to i16
  %6 = llvm.zext nneg %short : i16 to i32
  %7 = llvm.trunc %short : i16 to i8
  llvm.call @use(%0, %1, %2, %3, %4, %5, %6, %7) vararg(!llvm.func<void (...)>) : (i32, i1, i32, i32, !llvm.ptr, !llvm.ptr, i32, i8) -> ()
  llvm.return
}

// The last extraction stays, since an insertion changes a part of its member.
// CHECK-LABEL: llvm.func @aggregates(
// CHECK-SAME:      %[[ARG0:[^ ]+]]: i32, %[[ARG1:[^ ]+]]: i32, %[[ARG2:[^ ]+]]: vector<2xi32>) {
// CHECK-NEXT:    %[[V0:[^ ]+]] = llvm.mlir.constant(3 : i32) : i32
// CHECK-NEXT:    %[[V1:[^ ]+]] = llvm.mlir.zero : i32
// CHECK-NEXT:    %[[V2:[^ ]+]] = llvm.mlir.zero : !llvm.struct<(i32, array<2 x i32>)>
// CHECK-NEXT:    %[[V3:[^ ]+]] = llvm.insertvalue %[[ARG0]], %[[V2]][0] : !llvm.struct<(i32, array<2 x i32>)>
// CHECK-NEXT:    %[[V4:[^ ]+]] = llvm.insertvalue %[[ARG1]], %[[V3]][1, 1] : !llvm.struct<(i32, array<2 x i32>)>
// CHECK-NEXT:    %[[V5:[^ ]+]] = llvm.extractvalue %[[V4]][1] : !llvm.struct<(i32, array<2 x i32>)>
// CHECK-NEXT:    llvm.call @use(%[[ARG0]], %[[V1]], %[[V0]], %[[ARG1]], %[[ARG2]], %[[V5]]) vararg(!llvm.func<void (...)>) : (i32, i32, i32, i32, vector<2xi32>, !llvm.array<2 x i32>) -> ()
// CHECK-NEXT:    llvm.return
// CHECK-NEXT:  }
llvm.func @aggregates(%x: i32, %y: i32, %v: vector<2xi32>) {
  %zero = llvm.mlir.zero : !llvm.struct<(i32, array<2 x i32>)>
  %first = llvm.insertvalue %x, %zero[0] : !llvm.struct<(i32, array<2 x i32>)>
  %both = llvm.insertvalue %y, %first[1, 1] : !llvm.struct<(i32, array<2 x i32>)>
  %0 = llvm.extractvalue %both[0] : !llvm.struct<(i32, array<2 x i32>)>
  %1 = llvm.extractvalue %both[1, 0] : !llvm.struct<(i32, array<2 x i32>)>
  %table = llvm.mlir.constant(dense<[[1, 2], [3, 4]]> : tensor<2x2xi32>) : !llvm.array<2 x array<2 x i32>>
  %2 = llvm.extractvalue %table[1, 0] : !llvm.array<2 x array<2 x i32>>
  %one = llvm.mlir.constant(1 : i32) : i32
  %vector = llvm.insertelement %y, %v[%one : i32] : vector<2xi32>
  %3 = llvm.extractelement %vector[%one : i32] : vector<2xi32>
  %4 = llvm.shufflevector %vector, %v [2, -1] : vector<2xi32>
  %5 = llvm.extractvalue %both[1] : !llvm.struct<(i32, array<2 x i32>)>
  llvm.call @use(%0, %1, %2, %3, %4, %5) vararg(!llvm.func<void (...)>) : (i32, i32, i32, i32, vector<2xi32>, !llvm.array<2 x i32>) -> ()
  llvm.return
}

// CHECK-LABEL: llvm.func @known_branches(
// CHECK-SAME:      %[[ARG0:[^ ]+]]: i32, %[[ARG1:[^ ]+]]: i32) -> i32 {
// CHECK-NEXT:    llvm.return %[[ARG1]] : i32
// CHECK-NEXT:  }
llvm.func @known_branches(%x: i32, %y: i32) -> i32 {
  %true = llvm.mlir.constant(true) : i1
  %seven = llvm.mlir.constant(7 : i32) : i32
  llvm.cond_br %true, ^switch, ^done(%x : i32)
^switch:
  llvm.switch %seven : i32, ^done(%x : i32) [7: ^done(%y : i32)]
^done(%result: i32):
  llvm.return %result : i32
}

// A case that leads to the default is dropped, and the default gets its weight.
// CHECK-LABEL: llvm.func @cases(
// CHECK-SAME:      %[[ARG0:[^ ]+]]: i32, %[[ARG1:[^ ]+]]: i32) -> i32 {
// CHECK-NEXT:    llvm.switch %[[ARG0]] : i32, ^bb1 [
// CHECK-NEXT:      2: ^bb2
// CHECK-NEXT:    ] {branch_weights = array<i32: 3, 4>}
// CHECK-NEXT:  ^bb1:  // pred: ^bb0
// CHECK-NEXT:    llvm.return %[[ARG0]] : i32
// CHECK-NEXT:  ^bb2:  // pred: ^bb0
// CHECK-NEXT:    llvm.return %[[ARG1]] : i32
// CHECK-NEXT:  }
llvm.func @cases(%x: i32, %y: i32) -> i32 {
  llvm.switch %x : i32, ^default [1: ^pass, 2: ^other] {branch_weights = array<i32: 1, 2, 4>}
^pass:
  llvm.br ^default
^default:
  llvm.return %x : i32
^other:
  llvm.return %y : i32
}

// The annotated back edge is not bypassed.
// CHECK-LABEL: llvm.func @annotated_loop(
// CHECK-SAME:      %[[ARG0:[^ ]+]]: !llvm.ptr) {
// CHECK-NEXT:    llvm.br ^bb1
// CHECK-NEXT:  ^bb1:  // 2 preds: ^bb0, ^bb2
// CHECK-NEXT:    %[[V0:[^ ]+]] = llvm.load volatile %[[ARG0]] : !llvm.ptr -> i1
// CHECK-NEXT:    llvm.cond_br %[[V0]], ^bb2, ^bb3
// CHECK-NEXT:  ^bb2:  // pred: ^bb1
// CHECK-NEXT:    llvm.br ^bb1 {loop_annotation = #loop_annotation}
// CHECK-NEXT:  ^bb3:  // pred: ^bb1
// CHECK-NEXT:    llvm.return
// CHECK-NEXT:  }
llvm.func @annotated_loop(%p: !llvm.ptr) {
  llvm.br ^head
^head:
  %more = llvm.load volatile %p : !llvm.ptr -> i1
  llvm.cond_br %more, ^latch, ^done
^latch:
  llvm.br ^head {loop_annotation = #llvm.loop_annotation<mustProgress = true>}
^done:
  llvm.return
}

// A tagged block is not merged into the entry block, and an unreachable one keeps its tag.
// CHECK-LABEL: llvm.func @tags(
// CHECK-SAME:      ) -> !llvm.ptr {
// CHECK-NEXT:    %[[V0:[^ ]+]] = llvm.blockaddress <function = @tags, tag = <id = 1>> : !llvm.ptr
// CHECK-NEXT:    llvm.br ^bb1
// CHECK-NEXT:  ^bb1:  // pred: ^bb0
// CHECK-NEXT:    llvm.blocktag <id = 0>
// CHECK-NEXT:    llvm.return %[[V0]] : !llvm.ptr
// CHECK-NEXT:  ^bb2:  // no predecessors
// CHECK-NEXT:    llvm.blocktag <id = 1>
// CHECK-NEXT:    llvm.unreachable
// CHECK-NEXT:  }
llvm.func @tags() -> !llvm.ptr {
  %address = llvm.blockaddress <function = @tags, tag = <id = 1>> : !llvm.ptr
  llvm.br ^reached
^reached:
  llvm.blocktag <id = 0>
  llvm.return %address : !llvm.ptr
^unreached:
  llvm.blocktag <id = 1>
  llvm.br ^reached
}

// A tag need not be first in its block: `mem2reg` puts a `dbg.value` before it.
// CHECK-LABEL: llvm.func @late_tag(
// CHECK-NEXT:    llvm.br ^bb1
// CHECK-NEXT:  ^bb1:
// CHECK-NEXT:    llvm.fence
// CHECK-NEXT:    llvm.blocktag <id = 0>
llvm.func @late_tag() {
  llvm.br ^tagged
^tagged:
  llvm.fence seq_cst
  llvm.blocktag <id = 0>
  llvm.return
}
