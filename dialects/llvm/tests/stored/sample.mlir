// The source of the files beside it. It has each attribute that has an encoding.
#file = #llvm.di_file<"a.c" in "/src">
#int = #llvm.di_basic_type<tag = DW_TAG_base_type, name = "int", sizeInBits = 32, encoding = DW_ATE_signed>
#unit = #llvm.di_compile_unit<id = distinct[0]<>, sourceLanguage = DW_LANG_C11, file = #file, producer = "cc", isOptimized = true, emissionKind = LineTablesOnly, nameTableKind = Apple>
#space = #llvm.di_namespace<name = "n", scope = #file, exportSymbols = true>
#itself = #llvm.di_composite_type<recId = distinct[1]<>, isRecSelf = true>
#next = #llvm.di_derived_type<tag = DW_TAG_pointer_type, name = "next", baseType = #itself, sizeInBits = 64, alignInBits = 8, offsetInBits = 16, dwarfAddressSpace = 0, extraData = #int>
#node = #llvm.di_composite_type<recId = distinct[1]<>, tag = DW_TAG_structure_type, name = "node", file = #file, line = 2, scope = #space, baseType = #int, flags = Public, sizeInBits = 128, alignInBits = 32, dataLocation = <[DW_OP_deref]>, rank = <[DW_OP_lit1]>, allocated = <[DW_OP_lit2]>, associated = <>, elements = #next, #llvm.di_subrange<count = 1 : i64, lowerBound = 2 : i64, upperBound = 3 : i64, stride = 4 : i64>>
#global = #llvm.di_global_variable<scope = #unit, name = "head", linkageName = "_head", file = #file, line = 3, type = #node, isLocalToUnit = true, alignInBits = 64>
#signature = #llvm.di_subroutine_type<callingConvention = DW_CC_normal, types = #llvm.di_null_type, #int>
#import = #llvm.di_imported_entity<tag = DW_TAG_imported_module, scope = #file, entity = #llvm.di_subprogram<name = "g", annotations = #llvm.di_annotation<name = "key", value = "text">>, file = #file, line = 4, name = "m", elements = #int>
#function = #llvm.di_subprogram<id = distinct[2]<>, compileUnit = #unit, scope = #file, name = "f", linkageName = "_f", file = #file, line = 5, scopeLine = 6, subprogramFlags = "Definition|Optimized", type = #signature, retainedNodes = #import>
#part = #llvm.di_lexical_block_file<scope = #function, file = #file, discriminator = 7>
#block = #llvm.di_lexical_block<scope = #part, file = #file, line = 8, column = 9>
#variable = #llvm.di_local_variable<scope = #block, name = "x", file = #file, line = 10, arg = 1, alignInBits = 32, type = #int, flags = Artificial>
#here = loc(fused<#block>["a.c":8:9])
#loop = #llvm.loop_annotation<disableNonforced = false, vectorize = <disable = true>, interleave = <count = 2 : i32>, unroll = <full = true>, unrollAndJam = <disable = true>, licm = <disable = true>, distribute = <disable = false>, pipeline = <disable = true>, peeled = <count = 3 : i32>, unswitch = <partialDisable = true>, mustProgress = true, startLoc = #here, parallelAccesses = #llvm.access_group<id = distinct[3]<>>>
module {
  llvm.mlir.global internal @head(0 : i64) {dbg_exprs = [#llvm.di_global_variable_expression<var = #global, expr = <[DW_OP_plus_uconst(300)]>>]} : i64 loc(unknown)
  llvm.func @f(%x: i32 loc(#here), %p: !llvm.ptr loc(#here)) {
    llvm.intr.dbg.value #variable = %x : i32 loc(#here)
    llvm.intr.dbg.label #llvm.di_label<scope = #block, name = "top", file = #file, line = 11> loc(#here)
    %sum = llvm.add %x, %x overflow<nuw> : i32 loc(#here)
    %field = llvm.getelementptr inbounds %p[%sum, 1] : (!llvm.ptr, i32) -> !llvm.ptr, !llvm.struct<(i8, i32)> loc(#here)
    llvm.call @f(%sum, %field) : (i32, !llvm.ptr) -> () loc(#here)
    llvm.br ^loop loc(#here)
  ^loop:
    llvm.br ^loop {loop_annotation = #loop} loc(#here)
  } loc(fused<#function>["a.c":5:1])
} loc(unknown)
