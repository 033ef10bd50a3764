// RUN: regionir-translate --mlir-to-llvmir --split-input-file %s | FileCheck %s

// CHECK: declare noalias ptr @allocate(i64 allocalign noundef, i64 range(i64 1, 9))
// CHECK-SAME: allockind("alloc,zeroed") allocsize(0, 1) cold memory(inaccessiblemem: readwrite) nounwind uwtable
// CHECK-SAME: "frame-pointer"="non-leaf" "key"="value" "target-features"="+sse2,-avx"
llvm.func @allocate(i64 {llvm.allocalign, llvm.noundef}, i64 {llvm.range = #llvm.constant_range<i64, 1, 9>, toy.note}) -> (!llvm.ptr {llvm.noalias}) attributes {
  passthrough = ["cold", ["allockind", "17"], ["allocsize", "1"], ["key", "value"]], no_unwind,
  memory_effects = #llvm.memory_effects<other = none, argMem = none, inaccessibleMem = readwrite, errnoMem = none, targetMem0 = none, targetMem1 = none>,
  frame_pointer = #llvm.framePointerKind<"non-leaf">, uwtable_kind = #llvm.uwtableKind<async>, target_features = #llvm.target_features<["+sse2", "-avx"]>}

// CHECK: define internal fastcc void @calls(ptr sret(i64) %0, ptr align 8 captures(none) %1, float %2) noinline optnone section "text" align 16 gc "shadow-stack"
// CHECK-SAME: !prof !{!"function_entry_count", i64 3}
// CHECK-NEXT: tail call nnan cc 10 float %1(float inreg %2) nounwind [ "deopt"(ptr %0) ]
// CHECK-NEXT: call { i32, i32 } asm sideeffect "op $0", "=r,=&r,=*m,0,~{memory}"(ptr elementtype(i32) %1, i32 5)
// CHECK-NEXT: {{^  }}call void asm "nop", ""()
llvm.func internal fastcc @calls(%out: !llvm.ptr {llvm.sret = i64}, %p: !llvm.ptr {llvm.align = 8 : i64, llvm.nocapture}, %x: f32) attributes {
    no_inline, optimize_none, section = "text", alignment = 16 : i64, garbageCollector = "shadow-stack", function_entry_count = 3 : i64} {
  %five = llvm.mlir.constant(5 : i32) : i32
  %0 = llvm.call cc_10 tail %p(%x) ["deopt"(%out : !llvm.ptr)] {no_unwind, fastmathFlags = #llvm.fastmath<nnan>} : !llvm.ptr, (f32 {llvm.inreg}) -> f32
  %1 = llvm.inline_asm has_side_effects operand_attrs = [{elementtype = i32}, {}] "op $0", "=r,=&r,=*m,0,~{memory}" %p, %five : (!llvm.ptr, i32) -> !llvm.struct<(i32, i32)>
  %2 = llvm.inline_asm "nop", "" : () -> !llvm.void
  llvm.return
}

// -----

// CHECK-LABEL: @intrinsics(
// CHECK-NEXT: call fast <4 x float> @llvm.sqrt.v4f32(<4 x float> %1)
// CHECK-NEXT: call { i32, i1 } @llvm.sadd.with.overflow.i32(i32 %3, i32 %3)
// CHECK-NEXT: call void @llvm.memset.inline.p0.i64(ptr align 4 %0, i8 0, i64 8, i1 true)
// CHECK-NEXT: call <4 x float> @llvm.masked.load.v4f32.p0(ptr align 16 %0, <4 x i1> %2, <4 x float> poison)
// CHECK-NEXT: call double @llvm.experimental.constrained.sitofp.f64.i32(i32 %3, metadata !"round.upward", metadata !"fpexcept.strict")
// CHECK-NEXT: call void @llvm.assume(i1 true) [ "align"(ptr %0, i32 %3) ]
// CHECK-NEXT: call i32 @llvm.ctlz.i32(i32 %3, i1 true)
// CHECK-NEXT: call void @llvm.toy.hint.i32.1(i32 %3)
// CHECK-NEXT: call void @llvm.toy.hint.p0.1(ptr %0)
// CHECK: declare i32 @llvm.ctlz.i32(i32, i1)
llvm.func @intrinsics(%p: !llvm.ptr, %v: vector<4xf32>, %mask: vector<4xi1>, %n: i32) {
  %zero = llvm.mlir.constant(0 : i8) : i8
  %true = llvm.mlir.constant(true) : i1
  %0 = llvm.intr.sqrt(%v) {fastmathFlags = #llvm.fastmath<fast>} : (vector<4xf32>) -> vector<4xf32>
  %1 = "llvm.intr.sadd.with.overflow"(%n, %n) : (i32, i32) -> !llvm.struct<(i32, i1)>
  "llvm.intr.memset.inline"(%p, %zero) <{arg_attrs = [{llvm.align = 4 : i64}, {}], isVolatile = true, len = 8 : i64}> : (!llvm.ptr, i8) -> ()
  %2 = llvm.intr.masked.load %p, %mask {alignment = 16 : i32} : (!llvm.ptr, vector<4xi1>) -> vector<4xf32>
  %3 = llvm.intr.experimental.constrained.sitofp %n upward strict : i32 to f64
  llvm.intr.assume %true ["align"(%p, %n : !llvm.ptr, i32)] : i1
  %4 = llvm.call_intrinsic "llvm.ctlz"(%n, %true) : (i32, i1) -> i32
  llvm.call_intrinsic "llvm.toy.hint"(%n) : (i32) -> ()
  llvm.call_intrinsic "llvm.toy.hint"(%p) : (!llvm.ptr) -> ()
  llvm.return
}

// -----

// CHECK: load volatile i32, ptr %0, align 4, !nontemporal !{i32 1}, !llvm.access.group [[GROUP:![0-9]+]], !alias.scope [[SCOPES:![0-9]+]], !tbaa [[TAG:![0-9]+]]
// CHECK: store atomic i32 {{.*}} syncscope("one") release, align 4, !noalias [[SCOPES]], !mmra
// CHECK: [[LOOP:![0-9]+]] = distinct !{[[LOOP]], !{!"llvm.loop.vectorize.enable", i1 true}, !{!"llvm.loop.vectorize.width", i32 4},
// CHECK-SAME: !{!"llvm.loop.vectorize.followup_all", [[NEXT:![0-9]+]]}, !{!"llvm.loop.parallel_accesses", [[GROUP]]}}
// CHECK: [[NEXT]] = distinct !{[[NEXT]], !{!"llvm.loop.unroll.disable"}}
// CHECK: [[GROUP]] = distinct !{}
// CHECK: [[TAG]] = !{[[PAIR:![0-9]+]], [[INT:![0-9]+]], i64 4}
// CHECK: [[PAIR]] = !{!"pair", [[INT]], i64 0, [[INT]], i64 4}
#root = #llvm.tbaa_root<id = "toy">
#int = #llvm.tbaa_type_desc<id = "int", members = {<#root, 0>}>
#pair = #llvm.tbaa_type_desc<id = "pair", members = {<#int, 0>, <#int, 4>}>
#tag = #llvm.tbaa_tag<base_type = #pair, access_type = #int, offset = 4>
#scope = #llvm.alias_scope<id = distinct[0]<>, domain = <id = distinct[1]<>>, description = "p">
#group = #llvm.access_group<id = distinct[2]<>>
#next = #llvm.loop_annotation<unroll = <disable = true>>
#loop = #llvm.loop_annotation<vectorize = <disable = false, width = 4 : i32, followupAll = #next>, parallelAccesses = #group>
llvm.func @metadata(%p: !llvm.ptr) {
  llvm.br ^loop
^loop:
  %x = llvm.load volatile %p {alignment = 4 : i64, nontemporal, tbaa = [#tag], alias_scopes = [#scope], access_groups = [#group]} : !llvm.ptr -> i32
  llvm.store %x, %p atomic syncscope("one") release {alignment = 4 : i64, noalias_scopes = [#scope], llvm.mmra = #llvm.mmra_tag<"as":"local">} : i32, !llvm.ptr
  llvm.br ^loop {loop_annotation = #loop}
}
