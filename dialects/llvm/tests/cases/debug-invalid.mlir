module attributes {test.value = #llvm.di_basic_type<tag = DW_TAG_base_type>} { // error: expected a value for 'name'
}

// -----
module attributes {test.value = #llvm.di_basic_type<tag = DW_TAG_primitive, name = "int">} { // error: 'DW_TAG_primitive' is not a DWARF tag
}

// -----
module attributes {test.value = #llvm.di_basic_type<name = "int", encoding = DW_TAG_base_type>} { // error: 'DW_TAG_base_type' is not a DWARF encoding
}

// -----
module attributes {test.value = #llvm.di_composite_type<flags = "Public|Secret">} { // error: there is no flag 'Secret'
}

// -----
module attributes {test.value = #llvm.di_composite_type<elements = 1>} { // error: expected a debug node
}

// -----
module attributes {test.value = #llvm.di_derived_type<baseType = #llvm.di_file<"a.c" in "/src">>} { // error: expected a debug type
}

// -----
module attributes {test.value = #llvm.di_subprogram<scope = #llvm.di_null_type>} { // error: expected a debug scope
}

// -----
module attributes {test.value = #llvm.di_subprogram<id = 1>} { // error: expected a distinct attribute
}

// -----
module attributes {test.value = #llvm.di_subprogram<file = #llvm.di_null_type>} { // error: expected a #llvm.di_file
}

// -----
module attributes {test.value = #llvm.di_subroutine_type<types = >} { // error: expected an attribute value
}

// -----
module attributes {test.value = #llvm.di_string_type<name = "s", stringLength = #llvm.di_null_type>} { // error: expected a debug variable
}

// -----
module attributes {test.value = #llvm.di_expression<[DW_OP_jump]>} { // error: 'DW_OP_jump' is not a DWARF operation
}

// -----
module attributes {test.value = #llvm.di_expression<[DW_OP_deref()]>} { // error: expected a number
}

// -----
module attributes {test.value = #llvm.di_expression<[DW_OP_constu(DW_ATE_signed)]>} { // error: expected a number
}
