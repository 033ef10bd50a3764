module attributes {test.value = [#llvm.di_expression<>, #llvm.di_expression<[DW_OP_constu(18446744073709551615), DW_OP_LLVM_convert(5, DW_ATE_signed), DW_OP_stack_value, DW_OP_LLVM_fragment(0, 8)]>]} {
}

// -----
#di_basic_type = #llvm.di_basic_type<tag = DW_TAG_base_type, name = "int", sizeInBits = 32, encoding = DW_ATE_signed>
#di_file = #llvm.di_file<"a.c" in "/src">
#di_null_type = #llvm.di_null_type
#di_subprogram = #llvm.di_subprogram<recId = distinct[0]<>, isRecSelf = true>
#di_compile_unit = #llvm.di_compile_unit<id = distinct[1]<>, sourceLanguage = DW_LANG_C11, file = #di_file, producer = "cc", isOptimized = false, emissionKind = Full, nameTableKind = GNU, splitDebugFilename = "a.dwo">
#di_lexical_block_file = #llvm.di_lexical_block_file<scope = #di_subprogram, file = #di_file, discriminator = 0>
#di_local_variable = #llvm.di_local_variable<scope = #di_subprogram, name = "x", file = #di_file, line = 3, arg = 1, alignInBits = 32, type = #di_basic_type, flags = Artificial>
#di_subroutine_type = #llvm.di_subroutine_type<callingConvention = DW_CC_normal, types = #di_null_type, #di_basic_type>
#di_lexical_block = #llvm.di_lexical_block<scope = #di_lexical_block_file, file = #di_file, line = 4, column = 5>
#di_label = #llvm.di_label<scope = #di_lexical_block, name = "done", file = #di_file, line = 6>
#di_subprogram1 = #llvm.di_subprogram<recId = distinct[0]<>, id = distinct[2]<>, compileUnit = #di_compile_unit, scope = #di_file, name = "f", linkageName = "_f", file = #di_file, line = 1, scopeLine = 2, subprogramFlags = "Definition|Optimized", type = #di_subroutine_type, retainedNodes = #di_local_variable, #di_label>
module attributes {test.value = #di_subprogram1} {
}

// -----
#di_subprogram = #llvm.di_subprogram<name = "f", annotations = #llvm.di_annotation<name = "key", value = "text">>
module attributes {test.value = #di_subprogram} {
}

// -----
#di_basic_type = #llvm.di_basic_type<tag = DW_TAG_base_type, name = "int", sizeInBits = 32, encoding = DW_ATE_signed>
#di_composite_type = #llvm.di_composite_type<recId = distinct[0]<>, isRecSelf = true>
#di_file = #llvm.di_file<"a.c" in "/src">
#di_derived_type = #llvm.di_derived_type<tag = DW_TAG_pointer_type, baseType = #di_composite_type, sizeInBits = 64, dwarfAddressSpace = 0>
#di_namespace = #llvm.di_namespace<name = "n", scope = #di_file, exportSymbols = false>
#di_derived_type1 = #llvm.di_derived_type<tag = DW_TAG_member, name = "next", baseType = #di_derived_type, alignInBits = 8, offsetInBits = 8, extraData = #di_basic_type>
#di_composite_type1 = #llvm.di_composite_type<recId = distinct[0]<>, tag = DW_TAG_structure_type, name = "node", file = #di_file, line = 1, scope = #di_namespace, flags = "Public|TypePassByValue", sizeInBits = 64, alignInBits = 64, elements = #di_derived_type1>
module attributes {test.value = #di_composite_type1} {
}

// -----
#di_basic_type = #llvm.di_basic_type<tag = DW_TAG_base_type, name = "int", sizeInBits = 32, encoding = DW_ATE_signed>
#di_file = #llvm.di_file<"a.c" in "/src">
#di_global_variable = #llvm.di_global_variable<scope = #di_file, name = "g", linkageName = "_g", file = #di_file, line = 0, type = #di_basic_type, isLocalToUnit = true, isDefined = true, alignInBits = 64>
#di_composite_type = #llvm.di_composite_type<tag = DW_TAG_array_type, baseType = #di_basic_type, flags = "Protected|SingleInheritance|MultipleInheritance|VirtualInheritance", dataLocation = <[DW_OP_push_object_address, DW_OP_deref]>, rank = <[DW_OP_push_object_address, DW_OP_deref]>, allocated = <[DW_OP_push_object_address, DW_OP_deref]>, associated = <>, elements = #llvm.di_subrange<count = 4 : i64, lowerBound = #di_global_variable, upperBound = #llvm.di_expression<[DW_OP_push_object_address, DW_OP_deref]>, stride = 1 : i64>, #llvm.di_generic_subrange<count = #llvm.di_expression<[DW_OP_push_object_address, DW_OP_deref]>, lowerBound = #di_global_variable, stride = #di_global_variable>>
module attributes {test.value = #di_composite_type} {
}

// -----
#di_basic_type = #llvm.di_basic_type<tag = DW_TAG_base_type, name = "int", sizeInBits = 32, encoding = DW_ATE_signed>
#di_file = #llvm.di_file<"a.c" in "/src">
#di_global_variable = #llvm.di_global_variable<scope = #di_file, name = "g", linkageName = "_g", file = #di_file, line = 0, type = #di_basic_type, isLocalToUnit = true, isDefined = true, alignInBits = 64>
#di_common_block = #llvm.di_common_block<scope = #di_file, decl = #di_global_variable, name = "block", file = #di_file, line = 2>
#di_global_variable_expression = #llvm.di_global_variable_expression<var = #di_global_variable, expr = <>>
#di_string_type = #llvm.di_string_type<tag = DW_TAG_string_type, name = "s", sizeInBits = 8, alignInBits = 8, stringLength = #di_global_variable, stringLengthExp = <[DW_OP_push_object_address, DW_OP_deref]>, stringLocationExp = <[DW_OP_push_object_address, DW_OP_deref]>, encoding = DW_ATE_UTF>
module attributes {test.value = [#di_global_variable_expression, #di_common_block, #di_string_type]} {
}

// -----
#di_basic_type = #llvm.di_basic_type<tag = DW_TAG_base_type, name = "int", sizeInBits = 32, encoding = DW_ATE_signed>
#di_file = #llvm.di_file<"a.c" in "/src">
#di_module = #llvm.di_module<file = #di_file, scope = #di_file, name = "m", configMacros = "-DA", includePath = "/include", apinotes = "notes", line = 1, isDecl = true>
#di_imported_entity = #llvm.di_imported_entity<tag = DW_TAG_imported_module, scope = #di_file, entity = #di_module, file = #di_file, line = 2, name = "other", elements = #di_basic_type>
module attributes {test.value = #di_imported_entity} {
}
