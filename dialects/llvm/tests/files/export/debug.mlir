// RUN: regionir-translate --mlir-to-llvmir --split-input-file %s | FileCheck %s

// CHECK: @head = external global ptr, !dbg [[HEAD:![0-9]+]]
// CHECK: define void @f(ptr %0) !dbg [[F:![0-9]+]] {
// CHECK-NEXT: #dbg_declare(ptr %0, [[P:![0-9]+]], !DIExpression(), [[IN_F:![0-9]+]])
// CHECK-NEXT: #dbg_value(i32 1, {{![0-9]+}}, !DIExpression(DW_OP_plus_uconst, 2, DW_OP_stack_value, DW_OP_LLVM_fragment, 0, 16), [[IN_G:![0-9]+]])
// CHECK-NEXT: #dbg_label({{![0-9]+}}, [[IN_F]])
// CHECK-NEXT: call void @h(ptr %0), !dbg [[NOWHERE:![0-9]+]]
// CHECK: !llvm.dbg.cu = !{[[UNIT:![0-9]+]]}
// CHECK-DAG: [[NODE:![0-9]+]] = distinct !DICompositeType(tag: DW_TAG_structure_type, name: "node",
// CHECK-DAG: !DIDerivedType(tag: DW_TAG_pointer_type, baseType: [[NODE]], size: 64)
// CHECK-DAG: !DIDerivedType(tag: DW_TAG_variable, name: "count", baseType: {{![0-9]+}}, flags: DIFlagStaticMember)
// CHECK-DAG: [[IN_F]] = !DILocation(line: 4, column: 2, scope: [[F]])
// CHECK-DAG: [[IN_G]] = !DILocation(line: 21, column: 1, scope: {{![0-9]+}}, inlinedAt: [[IN_F]])
// CHECK-DAG: [[NOWHERE]] = !DILocation(line: 0, scope: [[F]])
// CHECK-DAG: [[P]] = !DILocalVariable(name: "p", arg: 1, scope: [[F]],
// CHECK-DAG: !DIImportedEntity(tag: DW_TAG_imported_module, scope: [[F]],
// CHECK-DAG: !DISubrange(count: 4, lowerBound: !DIExpression(DW_OP_push_object_address, DW_OP_deref))
// CHECK-DAG: [[UNIT]] = distinct !DICompileUnit(language: DW_LANG_C11, {{.*}} emissionKind: FullDebug, globals: !{[[HEAD]]})
// CHECK-DAG: !{i32 2, !"Debug Info Version", i32 3}
#file = #llvm.di_file<"a.c" in "/src">
#unit = #llvm.di_compile_unit<id = distinct[0]<>, sourceLanguage = DW_LANG_C11, file = #file, isOptimized = false, emissionKind = Full>
#int = #llvm.di_basic_type<tag = DW_TAG_base_type, name = "int", sizeInBits = 32, encoding = DW_ATE_signed>
#void = #llvm.di_null_type
#node_self = #llvm.di_composite_type<recId = distinct[1]<>, isRecSelf = true>
#pointer = #llvm.di_derived_type<tag = DW_TAG_pointer_type, baseType = #node_self, sizeInBits = 64>
#next = #llvm.di_derived_type<tag = DW_TAG_member, name = "next", baseType = #pointer, sizeInBits = 64>
#count = #llvm.di_derived_type<tag = DW_TAG_variable, name = "count", baseType = #int>
#method = #llvm.di_derived_type<tag = DW_TAG_ptr_to_member_type, baseType = #int, extraData = #node_self>
#node = #llvm.di_composite_type<recId = distinct[1]<>, tag = DW_TAG_structure_type, name = "node", file = #file, line = 1, sizeInBits = 64, elements = #next, #count, #method>
#range = #llvm.di_subrange<count = 4 : i64, lowerBound = #llvm.di_expression<[DW_OP_push_object_address, DW_OP_deref]>>
#string = #llvm.di_string_type<tag = DW_TAG_string_type, name = "text", stringLengthExp = <[DW_OP_deref]>>
#any_range = #llvm.di_generic_subrange<count = #llvm.di_expression<[DW_OP_constu(2)]>, lowerBound = 1 : i64, stride = 1 : i64>
#array = #llvm.di_composite_type<tag = DW_TAG_array_type, baseType = #string, rank = <[DW_OP_deref]>, elements = #range, #any_range>
#module = #llvm.di_module<scope = #unit, name = "m">
#space = #llvm.di_namespace<name = "n", scope = #module, exportSymbols = false>
#common = #llvm.di_common_block<scope = #space, name = "block">
#head = #llvm.di_global_variable<scope = #common, name = "head", file = #file, line = 2, type = #node, isDefined = true>
#signature = #llvm.di_subroutine_type<types = #void, #array>
#f_self = #llvm.di_subprogram<recId = distinct[2]<>, isRecSelf = true>
#import = #llvm.di_imported_entity<tag = DW_TAG_imported_module, scope = #f_self, entity = #module>
#f = #llvm.di_subprogram<recId = distinct[2]<>, id = distinct[3]<>, compileUnit = #unit, scope = #file, name = "f", file = #file, line = 3, subprogramFlags = Definition, type = #signature, retainedNodes = #import>
#g = #llvm.di_subprogram<id = distinct[4]<>, compileUnit = #unit, name = "g", file = #file, line = 20, subprogramFlags = Definition, annotations = #llvm.di_annotation<name = "key", value = "text">>
#declared = #llvm.di_subprogram<name = "h", type = #signature>
#block = #llvm.di_lexical_block<scope = #g, file = #file, line = 21, column = 1>
#part = #llvm.di_lexical_block_file<scope = #block, file = #file, discriminator = 2>
#p = #llvm.di_local_variable<scope = #f, name = "p", file = #file, line = 3, arg = 1, type = #node>
#x = #llvm.di_local_variable<scope = #block, name = "x", arg = 1, type = #int>
#label = #llvm.di_label<scope = #f, name = "again", file = #file, line = 4>
#in_f = loc("a.c":4:2)
#in_g = loc(callsite(fused<#part>["a.c":21:1] at #in_f))
llvm.mlir.global external @head() {dbg_exprs = [#llvm.di_global_variable_expression<var = #head, expr = <>>]} : !llvm.ptr
llvm.func @f(%p: !llvm.ptr) {
  %one = llvm.mlir.constant(1 : i32) : i32
  llvm.intr.dbg.declare #p = %p : !llvm.ptr loc(#in_f)
  llvm.intr.dbg.value #x #llvm.di_expression<[DW_OP_plus_uconst(2), DW_OP_stack_value, DW_OP_LLVM_fragment(0, 16)]> = %one : i32 loc(#in_g)
  llvm.intr.dbg.label #label loc(#in_f)
  llvm.call @h(%p) : (!llvm.ptr) -> () loc(unknown)
  llvm.return loc(#in_f)
} loc(fused<#f>["a.c":3:1])
llvm.func @h(!llvm.ptr) loc(fused<#declared>["a.c":9:1])
