module attributes {test.value = !llvm.array<2 x void>} { // error: an array cannot hold '!llvm.void'
}

// -----
module attributes {test.value = !llvm.array<2 x token>} { // error: an array cannot hold '!llvm.token'
}

// -----
module attributes {test.value = !llvm.array<2 x func<void ()>>} { // error: an array cannot hold '!llvm.func<void ()>'
}

// -----
module attributes {test.value = !llvm.array<2 x pointer>} { // error: expected a type
}

// -----
module attributes {test.value = !llvm.array<i8>} { // error: expected a number
}

// -----
module attributes {test.value = !llvm.struct<(label)>} { // error: a struct cannot hold '!llvm.label'
}

// -----
module attributes {test.value = !llvm.struct<"a", (metadata)>} { // error: a struct cannot hold '!llvm.metadata'
}

// -----
module attributes {test.value = !llvm.struct<opaque>} { // error: an opaque struct must have a name
}

// -----
module attributes {test.value = !llvm.struct<"a">} { // error: a struct needs a body, except within itself
}

// -----
module attributes {test.value = !llvm.struct<(struct<"a", ()>, struct<"a">)>} { // error: a struct needs a body, except within itself
}

// -----
module attributes {test.value = !llvm.vec<4 x ptr>} { // error: '!llvm.vec' is not declared by its dialect
}

// -----
module attributes {llvm.data_layout = "i8:16"} { // error: 'builtin.module' op has an invalid 'llvm.data_layout': the part 'i8:16' is malformed
}

// -----
module attributes {test.value = !llvm.struct<"a", packed opaque>} { // error: expected '('
}

// -----
module attributes {test.value = [!llvm.struct<"a", (i8)>, !llvm.struct<"a", (i16)>]} { // error: an earlier struct has this name and another body
}

// -----
module attributes {test.value = [!llvm.struct<"a", (i8)>, !llvm.struct<"a", packed (i8)>]} { // error: an earlier struct has this name and another body
}

// -----
module attributes {test.value = [!llvm.struct<"a", opaque>, !llvm.struct<"a", ()>]} { // error: an earlier struct has this name and another body
}

// -----
module attributes {test.value = !llvm.struct<"a", (struct<"a", (i8)>)>} { // error: an earlier struct has this name and another body
}

// -----
module attributes {test.value = !llvm.func<label ()>} { // error: a function cannot return '!llvm.label'
}

// -----
module attributes {test.value = !llvm.func<func<void ()> ()>} { // error: a function cannot return '!llvm.func<void ()>'
}

// -----
module attributes {test.value = !llvm.func<void (void)>} { // error: a function cannot take '!llvm.void'
}

// -----
module attributes {test.value = !llvm.func<void (..., i8)>} { // error: no parameter may follow '...'
}

// -----
module attributes {test.value = !llvm.ptr<i8>} { // error: expected a number
}

// -----
module attributes {test.value = !llvm.target<"a", 1, i8>} { // error: expected a number
}

// -----
module attributes {llvm.data_layout = "e-i64:7"} { // error: 'builtin.module' op has an invalid 'llvm.data_layout': the part 'i64:7' is malformed
}

// -----
module attributes {llvm.data_layout = "e-p:32:32:32:64"} { // error: 'builtin.module' op has an invalid 'llvm.data_layout': the part 'p:32:32:32:64' is malformed
}

// -----
module attributes {llvm.data_layout = "e--i8:8"} { // error: 'builtin.module' op has an invalid 'llvm.data_layout': the part '' is malformed
}

// -----
module attributes {llvm.data_layout = 1} { // error: 'builtin.module' op has an invalid 'llvm.data_layout': it must be a string
}

// -----
module attributes {dlti.dl_spec = #dlti.dl_spec<!llvm.ptr = dense<32> : vector<2xi64>>} { // error: 'builtin.module' op has an invalid layout for '!llvm.ptr': expected a size, an ABI alignment, a preferred alignment that is no smaller, and optionally an index width
}

// -----
module attributes {dlti.dl_spec = #dlti.dl_spec<!llvm.ptr = dense<[64, 64, 32]> : vector<3xi64>>} { // error: 'builtin.module' op has an invalid layout for '!llvm.ptr': expected a size, an ABI alignment, a preferred alignment that is no smaller, and optionally an index width
}

// -----
module attributes {dlti.dl_spec = #dlti.dl_spec<!llvm.struct<(i8)> = dense<32> : vector<1xi64>>} { // error: 'builtin.module' op has an invalid layout for '!llvm.struct<(i8)>': only '!llvm.struct<()>' may have an entry
}

// -----
module attributes {dlti.dl_spec = #dlti.dl_spec<!llvm.struct<()> = dense<32> : vector<3xi64>>} { // error: 'builtin.module' op has an invalid layout for '!llvm.struct<()>': expected an ABI alignment, and optionally a preferred alignment that is no smaller
}
