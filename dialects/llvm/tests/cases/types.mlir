module attributes {test.value = [!llvm.ptr, !llvm.ptr<3>, !llvm.void, !llvm.token, !llvm.label, !llvm.metadata, !llvm.x86_amx, !llvm.ppc_fp128]} {
}

// -----
module attributes {test.value = [!llvm.array<0 x i8>, !llvm.array<2 x array<3 x ptr<1>>>, !llvm.array<18446744073709551615 x vector<[4]xf32>>, vector<2x!llvm.ptr>]} {
}

// -----
module attributes {test.value = [!llvm.func<void ()>, !llvm.func<i32 (ptr, ...)>, !llvm.func<token (...)>, !llvm.func<struct<(i8)> (label, metadata, token)>]} {
}

// -----
module attributes {test.value = [!llvm.struct<()>, !llvm.struct<packed (i8, struct<(f80, x86_amx, !llvm.ppc_fp128)>)>, !llvm.struct<"FILE", opaque>]} {
}

// -----
module attributes {test.value = [!llvm.struct<"a b\22", (ptr, struct<"", packed (i1)>)>, !llvm.array<2 x struct<"", packed (i1)>>]} {
}

// -----
module attributes {test.value = [!llvm.array<2 x !llvm.struct<(index)>>, !llvm.array<2 x !llvm.array<2 x si8>>, !llvm.struct<(!other.type, !llvm.array<1 x vector<2x2xf32>>)>]} {
}

// -----
module attributes {test.value = [!llvm.target<"a">, !llvm.target<"a", 1, 2>, !llvm.struct<(target<"spirv.Image", !llvm.void, i8, 0>)>]} {
}

// -----
module attributes {llvm.data_layout = "E-m:o-p:32:32-p7:160:256:256:32-Fi8-i64:64-v128:64:128-f80:128-a:0:32-n8:32-ni:7-S64-A5-G1-P2"} {
}

// -----
module attributes {dlti.dl_spec = #dlti.dl_spec<!llvm.ptr = dense<32> : vector<3xi64>, !llvm.ptr<1> = dense<[64, 32, 64, 16]> : vector<4xi64>, !llvm.struct<()> = dense<[32, 64]> : vector<2xi64>>} {
}

// -----
module attributes {llvm.data_layout = "e-p1(global):32:32", test.a = !llvm.struct<"a", (struct<"b", (struct<"a">)>)>, test.b = !llvm.struct<"b", (struct<"a", (struct<"b">)>)>} {
}
