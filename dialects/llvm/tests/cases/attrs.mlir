module attributes {test.value = [#llvm.linkage<linkonce_odr>, #llvm.cconv<x86_64_sysvcc>, #llvm.tailcallkind<musttail>, #llvm.framePointerKind<"non-leaf">, #llvm.uwtableKind<async>, #llvm<comdat any>, #llvm.address_space<3>]} {
}

// -----
module attributes {test.value = [#llvm.fastmath<none>, #llvm.fastmath<nnan, afn>, #llvm.fastmath<fast>, #llvm.overflow<nsw, nuw>]} {
}

// -----
module attributes {test.value = #llvm.memory_effects<other = none, argMem = read, inaccessibleMem = write, errnoMem = readwrite, targetMem0 = none, targetMem1 = none>} {
}

// -----
module attributes {test.value = [#llvm.vscale_range<minRange = 1 : i32, maxRange = 16 : i32>, #llvm.vec_type_hint<hint = i32, is_signed = true>, #llvm.mlir.workgroup_attribution<8 : i64, !llvm.ptr>, #llvm.dereferenceable<bytes = 4>, #llvm.dereferenceable<bytes = 4, mayBeNull = true>]} {
}

// -----
module attributes {test.value = [#llvm.zero, #llvm.undef, #llvm.poison, #llvm<dso_local_equivalent @f>, #llvm.blockaddress<function = @f, tag = <id = 1>>]} {
}

// -----
module attributes {test.value = [#llvm.constant_range<i1, 0, -1>, #llvm.constant_range<i8, -3, 7>, #llvm.constant_range<i128, 0, 18446744073709551616>]} {
}

// -----
#alias_scope_domain = #llvm.alias_scope_domain<id = distinct[0]<>, description = "f">
#alias_scope_domain1 = #llvm.alias_scope_domain<id = "g">
#mmra_tag = #llvm.mmra_tag<"as":"local">
#alias_scope = #llvm.alias_scope<id = distinct[1]<>, domain = #alias_scope_domain, description = "p">
#alias_scope1 = #llvm.alias_scope<id = "q", domain = #alias_scope_domain1>
module attributes {test.value = [#alias_scope, #alias_scope1, #mmra_tag]} {
}

// -----
#tbaa_root = #llvm.tbaa_root
#tbaa_root1 = #llvm.tbaa_root<id = "C">
#tbaa_type_desc = #llvm.tbaa_type_desc<id = "int", members = {<#tbaa_root1, 0>}>
#tbaa_type_desc1 = #llvm.tbaa_type_desc<id = "pair", members = {<#tbaa_type_desc, 0>, <#tbaa_root, 4>}>
#tbaa_tag = #llvm.tbaa_tag<base_type = #tbaa_type_desc1, access_type = #tbaa_type_desc, offset = 0, constant = true>
module attributes {test.value = [#tbaa_root, #tbaa_tag]} {
}

// -----
#access_group = #llvm.access_group<id = distinct[0]<>>
#access_group1 = #llvm.access_group<id = distinct[1]<>>
#loop_annotation = #llvm.loop_annotation<disableNonforced = true>
#loop_interleave = #llvm.loop_interleave<count = 2 : i32>
#loop_licm = #llvm.loop_licm<disable = true, versioningDisable = true>
#loop_peeled = #llvm.loop_peeled<count = 1 : i32>
#loop_pipeline = #llvm.loop_pipeline<disable = false, initiationinterval = 2 : i32>
#loop_unswitch = #llvm.loop_unswitch<partialDisable = true>
#loop_distribute = #llvm.loop_distribute<disable = false, followupCoincident = #loop_annotation, followupSequential = #loop_annotation, followupFallback = #loop_annotation, followupAll = #loop_annotation>
#loop_unroll = #llvm.loop_unroll<disable = true, count = 3 : i32, runtimeDisable = true, full = false, followupUnrolled = #loop_annotation, followupRemainder = #loop_annotation, followupAll = #loop_annotation>
#loop_unroll_and_jam = #llvm.loop_unroll_and_jam<disable = false, count = 2 : i32, followupOuter = #loop_annotation, followupInner = #loop_annotation, followupRemainderOuter = #loop_annotation, followupRemainderInner = #loop_annotation, followupAll = #loop_annotation>
#loop_vectorize = #llvm.loop_vectorize<disable = false, predicateEnable = true, scalableEnable = false, width = 4 : i32, followupVectorized = #loop_annotation, followupEpilogue = #loop_annotation, followupAll = #loop_annotation>
#loop_annotation1 = #llvm.loop_annotation<vectorize = #loop_vectorize, interleave = #loop_interleave, unroll = #loop_unroll, unrollAndJam = #loop_unroll_and_jam, licm = #loop_licm, distribute = #loop_distribute, pipeline = #loop_pipeline, peeled = #loop_peeled, unswitch = #loop_unswitch, mustProgress = true, isVectorized = false, parallelAccesses = #access_group, #access_group1>
module attributes {test.value = #loop_annotation1} {
}

// -----
#loc = loc("a.c":1:2)
#loc1 = loc("a.c":3:4)
#loc2 = loc(fused<"scope">[#loc])
#loc3 = loc(fused<"scope">[#loc1])
#loop_annotation = #llvm.loop_annotation<startLoc = #loc2, endLoc = #loc3>
module attributes {test.value = #loop_annotation} {
}

// -----
module attributes {test.value = [#llvm.target_features<[]>, #llvm.target<triple = "x86_64", chip = "znver2", features = <["+sse2", "-avx"]>>, #llvm.dependent_libraries<"m", "z">]} {
}

// -----
module attributes {test.value = [#llvm.mlir.module_flag<error, "wchar_size", 4 : i32>, #llvm.mlir.module_flag<append_unique, "note", "text">, #llvm.mlir.module_flag<append, "CG Profile", [#llvm.cgprofile_entry<from = @f, to = @g, count = 9>, #llvm.cgprofile_entry<count = 1>]>]} {
}

// -----
module attributes {test.value = #llvm.mlir.module_flag<error, "ProfileSummary", #llvm.profile_summary<format = InstrProf, total_count = 1, max_count = 2, max_internal_count = 3, max_function_count = 4, num_counts = 5, num_functions = 6, is_partial_profile = 0, partial_profile_ratio = 5.000000e-01 : f64, detailed_summary = <cut_off = 1, min_count = 2, num_counts = 3>, <cut_off = 4, min_count = 5, num_counts = 6>>>} {
}
