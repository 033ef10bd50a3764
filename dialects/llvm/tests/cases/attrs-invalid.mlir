module attributes {test.value = #llvm.tailcallkind<always>} { // error: expected 'none', 'tail', 'musttail' or 'notail'
}

// -----
module attributes {test.value = #llvm.memory_effects<other = none>} { // error: expected a value for 'argMem'
}

// -----
module attributes {test.value = #llvm.constant_range<index, 0, 1>} { // error: expected an integer type
}

// -----
module attributes {test.value = #llvm.vscale_range<minRange = "1", maxRange = 2>} { // error: expected an integer
}

// -----
module attributes {test.value = #llvm.alias_scope<id = 1, domain = <id = "d">>} { // error: the id of a scope must be a string or a distinct attribute
}

// -----
module attributes {test.value = #llvm.alias_scope<id = "s", domain = #llvm.tbaa_root>} { // error: expected a #llvm.alias_scope_domain
}

// -----
module attributes {test.value = #llvm.access_group<id = "g">} { // error: expected a distinct attribute
}

// -----
module attributes {test.value = #llvm.tbaa_member<#llvm.zero, 0>} { // error: expected a #llvm.tbaa_root or a #llvm.tbaa_type_desc
}

// -----
module attributes {test.value = #llvm.tbaa_type_desc<id = "int">} { // error: expected a value for 'id' and for 'members'
}

// -----
module attributes {test.value = #llvm.loop_annotation<startLoc = loc("a.c":1:1)>} { // error: expected a fused location
}

// -----
module attributes {test.value = #llvm.loop_unroll<full = true, full = false>} { // error: expected the name of a parameter that is not yet given
}

// -----
module attributes {test.value = #llvm.target_features<["sse2"]>} { // error: a target feature must start with '+' or '-'
}

// -----
module attributes {test.value = #llvm.target_features<["+a,b"]>} { // error: a target feature must not contain ','
}

// -----
module attributes {test.value = #llvm.mlir.module_flag<error, "key", [1]>} { // error: the value of the flag 'key' must be an integer or a string
}

// -----
module attributes {test.value = #llvm.mlir.module_flag<error, "CG Profile", [1]>} { // error: the value of the flag 'CG Profile' must be an array of #llvm.cgprofile_entry
}

// -----
module attributes {test.value = #llvm.mlir.module_flag<error, "ProfileSummary", 1>} { // error: the value of the flag 'ProfileSummary' must be a #llvm.profile_summary
}
