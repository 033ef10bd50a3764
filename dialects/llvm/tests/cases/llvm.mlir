module {
  llvm.func @arithmetic(%arg0: i32, %arg1: !llvm.ptr, %arg2: f32, %arg3: i1, %arg4: vector<4xi32>, %arg5: vector<4xf32>, %arg6: vector<4xi1>, %arg7: vector<4x!llvm.ptr>) {
    %0 = llvm.add %arg0, %arg0 : i32
    %1 = llvm.udiv %arg0, %arg0 : i32
    %2 = llvm.urem %arg0, %arg0 : i32
    %3 = llvm.srem %arg0, %arg0 : i32
    %4 = llvm.and %arg0, %arg0 : i32
    %5 = llvm.or %arg0, %arg0 : i32
    %6 = llvm.xor %arg0, %arg0 : i32
    %7 = llvm.ashr %arg0, %arg0 : i32
    %8 = llvm.sub %arg4, %arg4 overflow<nsw> : vector<4xi32>
    %9 = llvm.mul %arg4, %arg4 overflow<nuw> : vector<4xi32>
    %10 = llvm.shl %arg4, %arg4 overflow<nsw, nuw> : vector<4xi32>
    %11 = llvm.sdiv exact %arg0, %arg0 : i32
    %12 = llvm.lshr exact %arg0, %arg0 {note} : i32
    %13 = llvm.or disjoint %arg0, %arg0 : i32
    %14 = llvm.fadd %arg2, %arg2 : f32
    %15 = llvm.fsub %arg2, %arg2 : f32
    %16 = llvm.fmul %arg2, %arg2 : f32
    %17 = llvm.frem %arg2, %arg2 : f32
    %18 = llvm.fdiv %arg5, %arg5 {fastmathFlags = #llvm.fastmath<nnan, arcp>} : vector<4xf32>
    %19 = llvm.fneg %arg2 : f32
    %20 = llvm.icmp "ule" %arg0, %arg0 : i32
    %21 = llvm.icmp "eq" %arg7, %arg7 : vector<4x!llvm.ptr>
    %22 = llvm.fcmp "_false" %arg2, %arg2 {fastmathFlags = #llvm.fastmath<fast>} : f32
    %23 = llvm.select %arg3, %arg1, %arg1 : i1, !llvm.ptr
    %24 = llvm.select %arg6, %arg4, %arg4 : vector<4xi1>, vector<4xi32>
    %25 = llvm.freeze %arg0 : i32
    llvm.return
  }
}
// -----
module {
  llvm.func @casts(%arg0: i32, %arg1: !llvm.ptr, %arg2: f32, %arg3: vector<4xi32>, %arg4: vector<4xi1>, %arg5: vector<4x!llvm.ptr>, %arg6: i64) {
    %0 = llvm.bitcast %arg3 : vector<4xi32> to i128
    %1 = llvm.addrspacecast %arg1 : !llvm.ptr to !llvm.ptr<1>
    %2 = llvm.ptrtoint %arg5 : vector<4x!llvm.ptr> to vector<4xi32>
    %3 = llvm.inttoptr %arg6 dereferenceable<bytes = 4> : i64 to !llvm.ptr
    %4 = llvm.sext %arg4 : vector<4xi1> to vector<4xi32>
    %5 = llvm.zext nneg %arg0 : i32 to i64
    %6 = llvm.trunc %arg6 overflow<nuw> : i64 to i3
    %7 = llvm.sitofp %arg0 : i32 to f32
    %8 = llvm.uitofp nneg %arg0 : i32 to f80
    %9 = llvm.fptosi %arg2 : f32 to i32
    %10 = llvm.fptoui %arg2 : f32 to i32
    %11 = llvm.fpext %arg2 : f32 to f64
    %12 = llvm.fptrunc %arg2 : f32 to bf16
    llvm.return
  }
}
// -----
module {
  llvm.func @aggregates(%arg0: i32, %arg1: !llvm.ptr, %arg2: vector<4xi32>, %arg3: vector<4x!llvm.ptr>, %arg4: i64, %arg5: vector<[4]xi32>) {
    %0 = llvm.mlir.undef : !llvm.struct<(i32, array<2 x f32>)>
    %1 = llvm.extractvalue %0[1, 1] : !llvm.struct<(i32, array<2 x f32>)> 
    %2 = llvm.insertvalue %arg0, %0[0] : !llvm.struct<(i32, array<2 x f32>)> 
    %3 = llvm.extractelement %arg2[%arg4 : i64] : vector<4xi32>
    %4 = llvm.insertelement %arg1, %arg3[%arg0 : i32] : vector<4x!llvm.ptr>
    %5 = llvm.shufflevector %arg2, %arg2 [7, -1] : vector<4xi32> 
    %6 = llvm.shufflevector %arg5, %arg5 [0, 0] : vector<[4]xi32> 
    llvm.return
  }
}
// -----
module {
  llvm.func @constants() {
    %0 = llvm.mlir.constant(true) : i1
    %1 = llvm.mlir.constant(8 : index) : i64
    %2 = llvm.mlir.constant(5.000000e-01 : f32) : f32
    %3 = llvm.mlir.constant(1.000000e+00 : f8E5M2) : i8
    %4 = llvm.mlir.constant("a\00") : !llvm.array<2 x i8>
    %5 = llvm.mlir.constant(dense<[[1, 2], [3, 4]]> : tensor<2x2xi8>) : !llvm.array<2 x vector<2xi8>>
    %6 = llvm.mlir.constant(dense<1> : vector<[4]xi32>) : vector<[4]xi32>
    %7 = llvm.mlir.constant([1 : i32, 2.000000e+00 : f32]) : !llvm.struct<(i32, f32)>
    %8 = llvm.mlir.constant([[1 : i32], #llvm.zero, #llvm.undef]) : !llvm.array<3 x struct<(i32)>>
    %9 = llvm.mlir.zero : !llvm.ptr
    %10 = llvm.mlir.poison : vector<4xi32>
    %11 = llvm.mlir.none : !llvm.token
    llvm.return
  }
}
// -----
#alias_scope_domain = #llvm.alias_scope_domain<id = "d">
#tbaa_root = #llvm.tbaa_root<id = "root">
#alias_scope = #llvm.alias_scope<id = "s", domain = #alias_scope_domain>
#tbaa_type_desc = #llvm.tbaa_type_desc<id = "int", members = {<#tbaa_root, 0>}>
#tbaa_tag = #llvm.tbaa_tag<base_type = #tbaa_type_desc, access_type = #tbaa_type_desc, offset = 0>
module {
  llvm.func @memory(%arg0: i32, %arg1: !llvm.ptr, %arg2: f32, %arg3: vector<4xi32>, %arg4: vector<4xf32>, %arg5: i64) {
    %0 = llvm.alloca %arg0 x i32 : (i32) -> !llvm.ptr
    %1 = llvm.alloca inalloca %arg5 x !llvm.ptr {alignment = 16 : i64} : (i64) -> !llvm.ptr<5>
    %2 = llvm.getelementptr inbounds|nuw %arg1[%arg5, 1, %arg0] : (!llvm.ptr, i64, i32) -> !llvm.ptr, !llvm.struct<(i32, array<2 x f32>)>
    %3 = llvm.getelementptr nusw %arg1[-1] : (!llvm.ptr) -> !llvm.ptr, i8
    %4 = llvm.getelementptr %arg1[%arg3] : (!llvm.ptr, vector<4xi32>) -> vector<4x!llvm.ptr>, f32
    %5 = llvm.load %arg1 {alias_scopes = [#alias_scope], nontemporal, tbaa = [#tbaa_tag]} : !llvm.ptr -> !llvm.struct<(i32, array<2 x f32>)>
    %6 = llvm.load volatile %arg1 atomic syncscope("one") acquire invariant invariant_group {alignment = 4 : i64} : !llvm.ptr -> i32
    %7 = llvm.load %arg1 dereferenceable<bytes = 8, mayBeNull = true> : !llvm.ptr -> !llvm.ptr
    llvm.store %arg3, %arg1 {noalias_scopes = [#alias_scope]} : vector<4xi32>, !llvm.ptr
    llvm.store volatile %arg2, %arg1 atomic release invariant_group {alignment = 4 : i64} : f32, !llvm.ptr
    %8 = llvm.atomicrmw volatile _xor %arg1, %arg0 syncscope("one") monotonic : !llvm.ptr, i32
    %9 = llvm.atomicrmw fadd %arg1, %arg4 seq_cst : !llvm.ptr, vector<4xf32>
    %10 = llvm.atomicrmw xchg %arg1, %arg1 acq_rel : !llvm.ptr, !llvm.ptr
    %11 = llvm.cmpxchg weak volatile %arg1, %arg0, %arg0 syncscope("one") acq_rel monotonic {alignment = 8 : i64} : !llvm.ptr, i32
    llvm.fence syncscope("one") seq_cst
    %12 = llvm.va_arg %arg1 : (!llvm.ptr) -> f64
    llvm.intr.experimental.noalias.scope.decl #alias_scope
    llvm.return
  }
}
// -----
#loop_annotation = #llvm.loop_annotation<mustProgress = true>
module {
  llvm.func @branches(%arg0: i8, %arg1: i1, %arg2: !llvm.ptr) -> i8 {
    llvm.switch %arg0 : i8, ^bb1 [
      -1: ^bb2(%arg0 : i8),
      2: ^bb1
    ] {branch_weights = array<i32: 1, 2, 3>}
  ^bb1:  // 3 preds: ^bb0, ^bb0, ^bb2
    llvm.blocktag <id = 1>
    llvm.switch %arg0 : i8, ^bb2(%arg0 : i8) [
    ]
  ^bb2(%0: i8):  // 4 preds: ^bb0, ^bb1, ^bb2, ^bb4
    %1 = llvm.blockaddress <function = @branches, tag = <id = 1>> : !llvm.ptr
    llvm.indirectbr %1 : !llvm.ptr, [
    ^bb2(%arg0 : i8),
    ^bb1
    ]
  ^bb3:  // no predecessors
    llvm.indirectbr %arg2 : !llvm.ptr, []
  ^bb4:  // pred: ^bb5
    llvm.cond_br %arg1 weights([1, 2]), ^bb5, ^bb2(%arg0 : i8)
  ^bb5:  // pred: ^bb4
    llvm.br ^bb4 {loop_annotation = #loop_annotation}
  ^bb6:  // no predecessors
    llvm.unreachable
  ^bb7:  // no predecessors
    llvm.return %arg0 : i8
  }
}
// -----
module {
  llvm.func @variadic(i32 {llvm.noundef}, ...) -> (i32 {llvm.noundef})
  llvm.func extern_weak @any(...)
  llvm.func @nothing() attributes {passthrough = ["cold"], sym_visibility = "private"}
  llvm.func @calls(%arg0: i32, %arg1: !llvm.ptr {llvm.byval = i32}) attributes {personality = @any} {
    llvm.call @nothing() : () -> ()
    %0 = llvm.call @variadic(%arg0, %arg1) vararg(!llvm.func<i32 (i32, ...)>) {no_unwind} : (i32, !llvm.ptr) -> i32
    %1 = llvm.call fastcc tail %arg1(%arg0) ["a"(%arg0, %arg0 : i32, i32), "b"()] : !llvm.ptr, (i32 {llvm.noundef}) -> (i32 {llvm.signext})
    %2 = llvm.call_intrinsic "llvm.ctpop"(%arg0) ["a"(%arg0 : i32)] : (i32 {llvm.noundef}) -> i32
    llvm.call_intrinsic "llvm.donothing"() : () -> ()
    %3 = llvm.inline_asm has_side_effects is_align_stack tail_call_kind = <tail> asm_dialect = intel operand_attrs = [{}] "bswap $0", "=r,0" %arg0 : (i32) -> i32
    llvm.inline_asm "nop", ""  : () -> ()
    %4 = llvm.mlir.zero : !llvm.ptr
    %5 = llvm.mlir.undef : !llvm.array<0 x ptr>
    %6 = llvm.invoke fastcc %arg1(%arg0) to ^bb1(%arg0 : i32) unwind ^bb2 vararg(!llvm.func<i32 (...)>) ["a"()] : !llvm.ptr, (i32) -> i32
  ^bb1(%7: i32):  // 2 preds: ^bb0, ^bb1
    llvm.invoke @nothing() to ^bb1(%6 : i32) unwind ^bb2 {branch_weights = array<i32: 9, 1>} : () -> ()
  ^bb2:  // 2 preds: ^bb0, ^bb1
    %8 = llvm.landingpad cleanup (catch %4 : !llvm.ptr) (filter %5 : !llvm.array<0 x ptr>) : i32
    llvm.resume %8 : i32
  }
}
// -----
module {
  llvm.comdat @c {
    llvm.comdat_selector @s any
  }
  llvm.mlir.global external @a(1 : i32) {addr_space = 0 : i32} : i32
  llvm.mlir.global internal hidden thread_local unnamed_addr constant @b("hi") comdat(@c::@s) {addr_space = 0 : i32, section = "x"}
  llvm.mlir.global private local_unnamed_addr @r() {addr_space = 0 : i32} : !llvm.ptr {
    %0 = llvm.mlir.addressof @a : !llvm.ptr
    llvm.return %0 : !llvm.ptr
  }
  llvm.mlir.alias external protected thread_local unnamed_addr @al {dso_local} : i32 {
    %0 = llvm.mlir.addressof @a : !llvm.ptr
    llvm.return %0 : !llvm.ptr
  }
  llvm.mlir.alias external @al2 : i32 {
    %0 = llvm.mlir.addressof @a : !llvm.ptr
    llvm.return %0 : !llvm.ptr
  }
  llvm.mlir.ifunc external hidden unnamed_addr @if : !llvm.func<void ()>, !llvm.ptr @res {dso_local}
  llvm.func @res() -> !llvm.ptr {
    %0 = llvm.mlir.zero : !llvm.ptr
    llvm.return %0 : !llvm.ptr
  }
  llvm.func internal hidden local_unnamed_addr fastcc @g(%arg0: i32, ...) vscale_range(1, 2) comdat(@c::@s) attributes {x} {
    llvm.return
  }
  llvm.mlir.global_ctors ctors = [@g], priorities = [0 : i32], data = [#llvm.zero]
  llvm.linker_options ["a"]
  llvm.module_flags [#llvm.mlir.module_flag<error, "wchar_size", 4 : i32>]
  llvm.mlir.global common @zeros(dense<0> : tensor<4xi8>) {addr_space = 1 : i32, alignment = 4 : i64} : !llvm.array<4 x i8>
  llvm.mlir.global external @declared() {addr_space = 0 : i32} : i32
  llvm.mlir.global_dtors dtors = [@g], priorities = [65535 : i32], data = [@a]
  llvm.func @user() {
    llvm.call @if() : () -> ()
    %0 = llvm.dso_local_equivalent @g : !llvm.ptr
    %1 = llvm.mlir.addressof @zeros : !llvm.ptr<1>
    llvm.return
  }
}
// -----
module {
  llvm.func @families(%arg0: i32, %arg1: f32, %arg2: vector<4xi32>, %arg3: vector<4xf32>) {
    %0 = llvm.intr.fabs(%arg1) : (f32) -> f32
    %1 = llvm.intr.ceil(%arg1) : (f32) -> f32
    %2 = llvm.intr.floor(%arg1) : (f32) -> f32
    %3 = llvm.intr.trunc(%arg1) : (f32) -> f32
    %4 = llvm.intr.round(%arg1) : (f32) -> f32
    %5 = llvm.intr.roundeven(%arg1) : (f32) -> f32
    %6 = llvm.intr.rint(%arg1) : (f32) -> f32
    %7 = llvm.intr.nearbyint(%arg1) : (f32) -> f32
    %8 = llvm.intr.sqrt(%arg1) : (f32) -> f32
    %9 = llvm.intr.exp(%arg1) : (f32) -> f32
    %10 = llvm.intr.exp2(%arg1) : (f32) -> f32
    %11 = llvm.intr.exp10(%arg1) : (f32) -> f32
    %12 = llvm.intr.log(%arg1) : (f32) -> f32
    %13 = llvm.intr.log2(%arg1) : (f32) -> f32
    %14 = llvm.intr.log10(%arg1) : (f32) -> f32
    %15 = llvm.intr.sin(%arg1) : (f32) -> f32
    %16 = llvm.intr.cos(%arg1) : (f32) -> f32
    %17 = llvm.intr.tan(%arg1) : (f32) -> f32
    %18 = llvm.intr.asin(%arg1) : (f32) -> f32
    %19 = llvm.intr.acos(%arg1) : (f32) -> f32
    %20 = llvm.intr.atan(%arg1) : (f32) -> f32
    %21 = llvm.intr.sinh(%arg1) : (f32) -> f32
    %22 = llvm.intr.cosh(%arg1) : (f32) -> f32
    %23 = llvm.intr.tanh(%arg1) : (f32) -> f32
    %24 = llvm.intr.copysign(%arg3, %arg3) : (vector<4xf32>, vector<4xf32>) -> vector<4xf32>
    %25 = llvm.intr.pow(%arg3, %arg3) : (vector<4xf32>, vector<4xf32>) -> vector<4xf32>
    %26 = llvm.intr.atan2(%arg3, %arg3) : (vector<4xf32>, vector<4xf32>) -> vector<4xf32>
    %27 = llvm.intr.maxnum(%arg3, %arg3) : (vector<4xf32>, vector<4xf32>) -> vector<4xf32>
    %28 = llvm.intr.minnum(%arg3, %arg3) : (vector<4xf32>, vector<4xf32>) -> vector<4xf32>
    %29 = llvm.intr.maximum(%arg3, %arg3) : (vector<4xf32>, vector<4xf32>) -> vector<4xf32>
    %30 = llvm.intr.minimum(%arg3, %arg3) : (vector<4xf32>, vector<4xf32>) -> vector<4xf32>
    %31 = llvm.intr.fma(%arg1, %arg1, %arg1) {fastmathFlags = #llvm.fastmath<fast>} : (f32, f32, f32) -> f32
    %32 = llvm.intr.fmuladd(%arg1, %arg1, %arg1) {fastmathFlags = #llvm.fastmath<fast>} : (f32, f32, f32) -> f32
    %33 = llvm.intr.powi(%arg1, %arg0) : (f32, i32) -> f32
    %34 = llvm.intr.ldexp(%arg1, %arg0) : (f32, i32) -> f32
    %35 = llvm.intr.frexp(%arg1) : (f32) -> !llvm.struct<(f32, i32)>
    %36 = llvm.intr.sincos(%arg1) : (f32) -> !llvm.struct<(f32, f32)>
    %37 = llvm.intr.lround(%arg1) : (f32) -> i64
    %38 = llvm.intr.lrint(%arg1) : (f32) -> i64
    %39 = llvm.intr.llrint(%arg1) : (f32) -> i64
    %40 = llvm.intr.llround(%arg1) : (f32) -> i64
    %41 = llvm.intr.bitreverse(%arg0) : (i32) -> i32
    %42 = llvm.intr.bswap(%arg0) : (i32) -> i32
    %43 = llvm.intr.ctpop(%arg0) : (i32) -> i32
    %44 = llvm.intr.smax(%arg0, %arg0) : (i32, i32) -> i32
    %45 = llvm.intr.smin(%arg0, %arg0) : (i32, i32) -> i32
    %46 = llvm.intr.umax(%arg0, %arg0) : (i32, i32) -> i32
    %47 = llvm.intr.umin(%arg0, %arg0) : (i32, i32) -> i32
    %48 = llvm.intr.sadd.sat(%arg0, %arg0) : (i32, i32) -> i32
    %49 = llvm.intr.uadd.sat(%arg0, %arg0) : (i32, i32) -> i32
    %50 = llvm.intr.ssub.sat(%arg0, %arg0) : (i32, i32) -> i32
    %51 = llvm.intr.usub.sat(%arg0, %arg0) : (i32, i32) -> i32
    %52 = llvm.intr.sshl.sat(%arg0, %arg0) : (i32, i32) -> i32
    %53 = llvm.intr.ushl.sat(%arg0, %arg0) : (i32, i32) -> i32
    %54 = llvm.intr.fshl(%arg0, %arg0, %arg0) : (i32, i32, i32) -> i32
    %55 = llvm.intr.fshr(%arg0, %arg0, %arg0) : (i32, i32, i32) -> i32
    %56 = llvm.intr.scmp(%arg0, %arg0) : (i32, i32) -> i8
    %57 = llvm.intr.ucmp(%arg0, %arg0) : (i32, i32) -> i8
    %58 = "llvm.intr.sadd.with.overflow"(%arg0, %arg0) : (i32, i32) -> !llvm.struct<(i32, i1)>
    %59 = "llvm.intr.uadd.with.overflow"(%arg0, %arg0) : (i32, i32) -> !llvm.struct<(i32, i1)>
    %60 = "llvm.intr.ssub.with.overflow"(%arg0, %arg0) : (i32, i32) -> !llvm.struct<(i32, i1)>
    %61 = "llvm.intr.usub.with.overflow"(%arg0, %arg0) : (i32, i32) -> !llvm.struct<(i32, i1)>
    %62 = "llvm.intr.smul.with.overflow"(%arg0, %arg0) : (i32, i32) -> !llvm.struct<(i32, i1)>
    %63 = "llvm.intr.umul.with.overflow"(%arg0, %arg0) : (i32, i32) -> !llvm.struct<(i32, i1)>
    %64 = "llvm.intr.vector.reduce.add"(%arg2) : (vector<4xi32>) -> i32
    %65 = "llvm.intr.vector.reduce.mul"(%arg2) : (vector<4xi32>) -> i32
    %66 = "llvm.intr.vector.reduce.and"(%arg2) : (vector<4xi32>) -> i32
    %67 = "llvm.intr.vector.reduce.or"(%arg2) : (vector<4xi32>) -> i32
    %68 = "llvm.intr.vector.reduce.xor"(%arg2) : (vector<4xi32>) -> i32
    %69 = "llvm.intr.vector.reduce.smax"(%arg2) : (vector<4xi32>) -> i32
    %70 = "llvm.intr.vector.reduce.smin"(%arg2) : (vector<4xi32>) -> i32
    %71 = "llvm.intr.vector.reduce.umax"(%arg2) : (vector<4xi32>) -> i32
    %72 = "llvm.intr.vector.reduce.umin"(%arg2) : (vector<4xi32>) -> i32
    %73 = llvm.intr.vector.reduce.fmax(%arg3) : (vector<4xf32>) -> f32
    %74 = llvm.intr.vector.reduce.fmin(%arg3) : (vector<4xf32>) -> f32
    %75 = llvm.intr.vector.reduce.fmaximum(%arg3) : (vector<4xf32>) -> f32
    %76 = llvm.intr.vector.reduce.fminimum(%arg3) : (vector<4xf32>) -> f32
    %77 = "llvm.intr.vector.reduce.fadd"(%arg1, %arg3) <{fastmathFlags = #llvm.fastmath<none>}> : (f32, vector<4xf32>) -> f32
    %78 = "llvm.intr.vector.reduce.fmul"(%arg1, %arg3) <{fastmathFlags = #llvm.fastmath<none>}> : (f32, vector<4xf32>) -> f32
    %79 = llvm.intr.experimental.constrained.sitofp %arg0 dynamic strict : i32 to f32
    %80 = llvm.intr.experimental.constrained.uitofp %arg0 dynamic strict : i32 to f32
    %81 = llvm.intr.experimental.constrained.fptrunc %arg1 upward ignore : f32 to f16
    %82 = llvm.intr.experimental.constrained.fpext %arg1 maytrap : f32 to f64
    llvm.return
  }
}
// -----
module {
  llvm.func @scalars(%arg0: i32, %arg1: !llvm.ptr, %arg2: f32, %arg3: i1, %arg4: vector<4xi32>, %arg5: vector<4xf32>, %arg6: i8) {
    %0 = "llvm.intr.abs"(%arg0) <{is_int_min_poison = true}> : (i32) -> i32
    %1 = "llvm.intr.ctlz"(%arg4) <{is_zero_poison = false}> : (vector<4xi32>) -> vector<4xi32>
    %2 = "llvm.intr.cttz"(%arg0) <{is_zero_poison = true}> : (i32) -> i32
    %3 = "llvm.intr.is.fpclass"(%arg5) <{bit = 3 : i32}> : (vector<4xf32>) -> vector<4xi1>
    llvm.intr.assume %arg3 : i1
    llvm.intr.assume %arg3 ["align"(%arg1, %arg0 : !llvm.ptr, i32)] : i1 {note}
    %4 = llvm.intr.expect %arg0, %arg0 : i32
    %5 = llvm.intr.expect.with.probability %arg0, %arg0, 5.000000e-01 : i32
    %6 = "llvm.intr.is.constant"(%arg0) : (i32) -> i1
    %7 = llvm.intr.ssa.copy %arg2 : f32
    llvm.intr.trap
    llvm.intr.debugtrap
    llvm.intr.ubsantrap <{failureKind = 3 : i8}>
    %8 = llvm.intr.eh.typeid.for %arg1 : (!llvm.ptr) -> i32
    %9 = "llvm.intr.annotation"(%arg6, %arg1, %arg1, %arg0) : (i8, !llvm.ptr, !llvm.ptr, i32) -> i8
    %10 = "llvm.intr.ptr.annotation"(%arg1, %arg1, %arg1, %arg0, %arg1) : (!llvm.ptr, !llvm.ptr, !llvm.ptr, i32, !llvm.ptr) -> !llvm.ptr
    "llvm.intr.var.annotation"(%arg1, %arg1, %arg1, %arg0, %arg1) : (!llvm.ptr, !llvm.ptr, !llvm.ptr, i32, !llvm.ptr) -> ()
    llvm.return
  }
}
// -----
module {
  llvm.mlir.global external thread_local @local() {addr_space = 0 : i32} : i32
  llvm.func @pointers(%arg0: i32, %arg1: !llvm.ptr, %arg2: i8, %arg3: i64) {
    "llvm.intr.memcpy"(%arg1, %arg1, %arg3) <{arg_attrs = [{llvm.align = 4 : i64}, {}, {}], isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i64) -> ()
    "llvm.intr.memmove"(%arg1, %arg1, %arg0) <{isVolatile = true}> : (!llvm.ptr, !llvm.ptr, i32) -> ()
    "llvm.intr.memset"(%arg1, %arg2, %arg3) <{isVolatile = false}> : (!llvm.ptr, i8, i64) -> ()
    "llvm.intr.memcpy.inline"(%arg1, %arg1) <{isVolatile = false, len = 8 : i64}> : (!llvm.ptr, !llvm.ptr) -> ()
    "llvm.intr.memset.inline"(%arg1, %arg2) <{isVolatile = false, len = 8 : i32}> : (!llvm.ptr, i8) -> ()
    %0 = llvm.alloca %arg0 x i32 : (i32) -> !llvm.ptr
    llvm.intr.lifetime.start %0 : !llvm.ptr
    llvm.intr.lifetime.end %0 : !llvm.ptr
    %1 = llvm.intr.invariant.start -1, %arg1 : !llvm.ptr
    llvm.intr.invariant.end %1, -1, %arg1 : !llvm.ptr
    %2 = llvm.intr.launder.invariant.group %arg1 : !llvm.ptr
    %3 = llvm.intr.strip.invariant.group %arg1 : !llvm.ptr
    %4 = llvm.intr.stacksave : !llvm.ptr
    llvm.intr.stackrestore %arg1 : !llvm.ptr
    llvm.intr.vastart %arg1 : !llvm.ptr
    llvm.intr.vacopy %arg1 to %0 : !llvm.ptr, !llvm.ptr
    llvm.intr.vaend %arg1 : !llvm.ptr
    "llvm.intr.prefetch"(%arg1) <{cache = 1 : i32, hint = 3 : i32, rw = 0 : i32}> : (!llvm.ptr) -> ()
    %5 = llvm.mlir.addressof @local : !llvm.ptr
    %6 = "llvm.intr.threadlocal.address"(%5) : (!llvm.ptr) -> !llvm.ptr
    %7 = llvm.intr.ptrmask %arg1, %arg3 : (!llvm.ptr, i64) -> !llvm.ptr
    llvm.return
  }
}
// -----
module {
  llvm.func @vectors(%arg0: i32, %arg1: !llvm.ptr, %arg2: vector<4xi32>, %arg3: vector<4xi1>, %arg4: vector<4x!llvm.ptr>, %arg5: i64, %arg6: vector<[4]xi32>) {
    %0 = llvm.intr.masked.load %arg1, %arg3 {alignment = 4 : i32} : (!llvm.ptr, vector<4xi1>) -> vector<4xi32>
    %1 = llvm.intr.masked.load %arg1, %arg3, %arg2 {alignment = 4 : i32, nontemporal} : (!llvm.ptr, vector<4xi1>, vector<4xi32>) -> vector<4xi32>
    llvm.intr.masked.store %arg2, %arg1, %arg3 {alignment = 4 : i32} : vector<4xi32>, vector<4xi1> into !llvm.ptr
    %2 = llvm.intr.masked.gather %arg4, %arg3, %arg2 {alignment = 4 : i32} : (vector<4x!llvm.ptr>, vector<4xi1>, vector<4xi32>) -> vector<4xi32>
    llvm.intr.masked.scatter %arg2, %arg4, %arg3 {alignment = 4 : i32} : vector<4xi32>, vector<4xi1> into vector<4x!llvm.ptr>
    %3 = "llvm.intr.masked.expandload"(%arg1, %arg3, %arg2) : (!llvm.ptr, vector<4xi1>, vector<4xi32>) -> vector<4xi32>
    "llvm.intr.masked.compressstore"(%arg2, %arg1, %arg3) : (vector<4xi32>, !llvm.ptr, vector<4xi1>) -> ()
    %4 = llvm.intr.get.active.lane.mask %arg5, %arg5 : i64, i64 to vector<4xi1>
    %5 = "llvm.intr.vscale"() : () -> i64
    %6 = llvm.intr.stepvector : vector<4xi32>
    %7 = llvm.intr.vector.insert %arg2, %arg6[0] : vector<4xi32> into vector<[4]xi32>
    %8 = llvm.intr.vector.extract %arg2[2] : vector<2xi32> from vector<4xi32>
    %9 = "llvm.intr.vector.interleave2"(%arg2, %arg2) : (vector<4xi32>, vector<4xi32>) -> vector<8xi32>
    %10 = "llvm.intr.vector.deinterleave2"(%9) : (vector<8xi32>) -> !llvm.struct<(vector<4xi32>, vector<4xi32>)>
    %11 = "llvm.intr.vp.add"(%arg2, %arg2, %arg3, %arg0) : (vector<4xi32>, vector<4xi32>, vector<4xi1>, i32) -> vector<4xi32>
    llvm.return
  }
}
// -----
#di_file = #llvm.di_file<"a.c" in "">
#di_label = #llvm.di_label<scope = #di_file, name = "again">
#di_local_variable = #llvm.di_local_variable<scope = #di_file, name = "x">
module {
  llvm.func @debug(%arg0: !llvm.ptr) {
    llvm.intr.dbg.declare #di_local_variable = %arg0 : !llvm.ptr
    llvm.intr.dbg.value #di_local_variable #llvm.di_expression<[DW_OP_deref]> = %arg0 : !llvm.ptr
    llvm.intr.dbg.label #di_label
    llvm.return
  }
}
// -----
module {
  llvm.func @native_properties(%arg0: i32) {
    %0 = llvm.add %arg0, %arg0 {overflowFlags = #llvm.overflow<nsw, nuw>} : i32
    %1 = llvm.add %arg0, %arg0 overflow<nsw> {overflowFlags = #llvm.overflow<nuw>} : i32
    llvm.return
  }
}
