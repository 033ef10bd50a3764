module attributes {dlti.dl_spec = #dlti.dl_spec<index = 32 : i32, i64 = dense<[32, 64]> : vector<2xi64>, "dlti.endianness" = "little", "dlti.legal_int_widths" = array<i32: 8, 32>, "dlti.function_pointer_alignment" = #dlti.function_pointer_alignment<8, function_dependent = false>>} {
}

// -----
module attributes {dlti.map = #dlti.map<"cores" = 4 : i64, f32 = #dlti.map<>>, dlti.target_system_spec = #dlti.target_system_spec<"CPU" = #dlti.target_device_spec<"cache" = 4096 : ui32>>, note.entry = #dlti.dl_entry<"key", i32>} {
}
