//! The System V ABI, in both directions. Rust calls compiled code, which passes its arguments on to
//! Rust. The llvm signatures are the ones that a C compiler gives.

use std::ffi::{CStr, c_char, c_int};

use regionir_native::{Compiler, Executable};

use crate::support::{call, compile, compile_with};

/// `name` as a function pointer of type `F`.
fn pointer<F: Copy>(executable: &Executable, name: &str) -> F {
    let address = executable.address(name).unwrap();
    // SAFETY: Each test names the type that its function has.
    unsafe { std::mem::transmute_copy(&address) }
}

/// Compiles `@relay`, which calls `host` and returns its result. `parameters` are the types, each
/// with its attributes.
fn relay(parameters: &[&str], result: Option<&str>, host: *const ()) -> Executable {
    let list = |item: &dyn Fn(usize, &str) -> String| {
        let items = parameters.iter().enumerate().map(|(index, ty)| item(index, ty));
        items.collect::<Vec<_>>().join(", ")
    };
    let declared = list(&|index, ty| format!("%a{index}: {ty}"));
    let names = list(&|index, _| format!("%a{index}"));
    let types = list(&|_, ty| ty.split(" {").next().unwrap().into());
    let (arrow, assign, give) = match result {
        Some(ty) => (format!("-> {ty}"), "%r =", format!("%r : {ty}")),
        None => (String::new(), "", String::new()),
    };
    let text = format!(
        "llvm.func @host({declared}) {arrow}
         llvm.func @relay({declared}) {arrow} {{
           {assign} llvm.call @host({names}) : ({types}) -> ({})
           llvm.return {give}
         }}",
        result.unwrap_or_default()
    );
    compile_with(&Compiler::new().with_data("host", host), &text)
}

#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq)]
struct Bytes([u8; 19]);

#[repr(C, align(16))]
#[derive(Clone, Copy, Debug, PartialEq)]
struct Aligned([i64; 4]);

#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq)]
struct Mixed(f64, i64);

#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq)]
struct Floats([f32; 3]);

#[test]
fn arguments_beyond_the_registers_go_on_the_stack() {
    type Host = extern "C" fn(i64, i64, i64, i64, i64, i128, i8, u16, i128, f32) -> i128;
    #[allow(clippy::too_many_arguments)]
    extern "C" fn host(
        a: i64,
        b: i64,
        c: i64,
        d: i64,
        e: i64,
        f: i128,
        g: i8,
        h: u16,
        i: i128,
        j: f32,
    ) -> i128 {
        let digits = [a, b, c, d, e, g.into(), h.into(), j as i64];
        digits.into_iter().fold(f - i, |sum, digit| 10 * sum + i128::from(digit))
    }
    let mut parameters = vec!["i64"; 5];
    parameters.extend(["i128", "i8 {llvm.signext}", "i16 {llvm.zeroext}", "i128", "f32"]);
    let executable = relay(&parameters, Some("i128"), host as *const ());
    let run = |function: Host| function(1, 2, 3, 4, 5, 1 << 70, -6, 60_000, 7 << 64, 8.0);
    assert_eq!(run(pointer(&executable, "relay")), run(host));
}

#[test]
fn small_structs_travel_in_registers() {
    extern "C" fn host(floats: Floats, mixed: Mixed) -> Mixed {
        Mixed(mixed.0 + f64::from(floats.0[0] * floats.0[1] - floats.0[2]), -mixed.1)
    }
    let parameters = ["vector<2xf32>", "f32", "f64", "i64"];
    let executable = relay(&parameters, Some("!llvm.struct<(f64, i64)>"), host as *const ());
    let relay: extern "C" fn(Floats, Mixed) -> Mixed = pointer(&executable, "relay");
    assert_eq!(relay(Floats([2.0, 3.0, 1.0]), Mixed(0.5, 9)), Mixed(5.5, -9));
}

#[test]
fn a_struct_of_floats_returns_in_two_registers() {
    extern "C" fn host(x: f32) -> Floats {
        Floats([x, 2.0 * x, 3.0 * x])
    }
    let executable = relay(&["f32"], Some("!llvm.struct<(vector<2xf32>, f32)>"), host as *const ());
    let relay: extern "C" fn(f32) -> Floats = pointer(&executable, "relay");
    assert_eq!(relay(1.5), host(1.5));
}

#[test]
fn large_structs_travel_in_memory() {
    type Host = extern "C" fn(Bytes, Aligned, i32) -> Aligned;
    extern "C" fn host(bytes: Bytes, aligned: Aligned, last: i32) -> Aligned {
        Aligned([bytes.0[18].into(), aligned.0[0], aligned.0[3], last.into()])
    }
    let with_sret = [
        "!llvm.ptr {llvm.sret = !llvm.array<4 x i64>}",
        "!llvm.ptr {llvm.byval = !llvm.array<19 x i8>}",
        "!llvm.ptr {llvm.byval = !llvm.array<4 x i64>, llvm.align = 16}",
        "i32",
    ];
    // LLVM returns an aggregate that does not fit the registers as if through `sret`.
    for (parameters, result) in
        [(&with_sret[..], None), (&with_sret[1..], Some("!llvm.array<4 x i64>"))]
    {
        let executable = relay(parameters, result, host as *const ());
        let relay: Host = pointer(&executable, "relay");
        assert_eq!(relay(Bytes([7; 19]), Aligned([1, 2, 3, 4]), -5), Aligned([7, 1, 4, -5]));
    }
}

#[test]
fn a_callee_changes_only_its_copy_of_a_byval_argument() {
    let executable = compile(
        "llvm.func @clear(%copy: !llvm.ptr {llvm.byval = i64}) {
          %zero = llvm.mlir.zero : i64
          llvm.store volatile %zero, %copy : i64, !llvm.ptr
          llvm.return
        }
        llvm.func @f(%original: !llvm.ptr) {
          llvm.call @clear(%original) : (!llvm.ptr) -> ()
          llvm.return
        }",
    );
    let mut original = 5_i64;
    call!(executable, "f"(&raw mut original) -> ());
    assert_eq!(original, 5);
}

#[test]
fn small_integers_are_extended_as_their_attributes_say() {
    extern "C" fn host(signed: i32, unsigned: i32, flag: i32) {
        assert_eq!([signed, unsigned, flag], [-1, 255, -1]);
    }
    let parameters = ["i8 {llvm.signext}", "i8 {llvm.zeroext}", "i1 {llvm.signext}"];
    let executable = relay(&parameters, None, host as *const ());
    call!(executable, "relay"(255_u8, 255_u8, true) -> ());
}

#[test]
fn a_variadic_function_is_called_by_name_and_through_its_address() {
    unsafe extern "C" {
        fn snprintf(buffer: *mut c_char, size: usize, format: *const c_char, ...) -> c_int;
    }
    let arguments = "%out, %size, %format, %i, %x, %i, %i, %i, %i, %x, %x, %x, %x, %x, %x, %x, %y";
    let types = format!(
        "(!llvm.ptr, i64, !llvm.ptr, i32, f64, {}{}f64) -> i32",
        "i32, ".repeat(4),
        "f64, ".repeat(7)
    );
    let variadic = "vararg(!llvm.func<i32 (ptr, i64, ptr, ...)>)";
    for (callee, pointer_type) in [("@snprintf", ""), ("%address", "!llvm.ptr,")] {
        let executable = compile(&format!(
            "llvm.func @snprintf(!llvm.ptr, i64, !llvm.ptr, ...) -> i32
             llvm.func @f(%out: !llvm.ptr, %size: i64, %format: !llvm.ptr, %i: i32, %x: f64, %y: f64) -> !llvm.ptr {{
               %address = llvm.mlir.addressof @snprintf : !llvm.ptr
               %0 = llvm.call {callee}({arguments}) {variadic} : {pointer_type} {types}
               llvm.return %address : !llvm.ptr
             }}"
        ));
        let mut out = [0_u8; 64];
        let format = c"%d %g %d%d%d%d %g%g%g%g%g%g%g %g".as_ptr();
        let address = call!(executable, "f"(out.as_mut_ptr(), out.len(), format, 7, 1_f64, 2.5_f64) -> *const ());
        assert_eq!(CStr::from_bytes_until_nul(&out).unwrap(), c"7 1 7777 1111111 2.5");
        assert_eq!(address, snprintf as *const ());
    }
}

#[test]
fn a_variadic_definition_reads_registers_and_then_the_stack() {
    let executable = compile(
        r#"llvm.func @vsnprintf(!llvm.ptr, i64, !llvm.ptr, !llvm.ptr) -> i32
        llvm.func @print_and_sum(%out: !llvm.ptr, %format: !llvm.ptr, %count: i64, ...) -> f64 {
          %zero = llvm.mlir.zero : i64
          %one = llvm.mlir.constant(1) : i64
          %size = llvm.mlir.constant(64) : i64
          %list = llvm.alloca %one x !llvm.array<3 x i64> : (i64) -> !llvm.ptr
          %copy = llvm.alloca %one x !llvm.array<3 x i64> : (i64) -> !llvm.ptr
          llvm.intr.vastart %list : !llvm.ptr
          llvm.intr.vacopy %list to %copy : !llvm.ptr, !llvm.ptr
          %0 = llvm.call @vsnprintf(%out, %size, %format, %copy) : (!llvm.ptr, i64, !llvm.ptr, !llvm.ptr) -> i32
          %start = llvm.mlir.zero : f64
          llvm.br ^next(%count, %start : i64, f64)
        ^next(%left: i64, %sum: f64):
          %integer = llvm.va_arg %list : (!llvm.ptr) -> i32
          %float = llvm.va_arg %list : (!llvm.ptr) -> f64
          %1 = llvm.sitofp %integer : i32 to f64
          %2 = llvm.fmul %1, %float : f64
          %total = llvm.fadd %sum, %2 : f64
          %fewer = llvm.sub %left, %one : i64
          %ends = llvm.icmp "eq" %fewer, %zero : i64
          llvm.cond_br %ends, ^done, ^next(%fewer, %total : i64, f64)
        ^done:
          llvm.intr.vaend %list : !llvm.ptr
          llvm.return %total : f64
        }"#,
    );
    let print_and_sum: unsafe extern "C" fn(*mut u8, *const c_char, i64, ...) -> f64 =
        pointer(&executable, "print_and_sum");
    let mut out = [0_u8; 64];
    let format = c"%d%g %d%g %d%g %d%g %d%g %d%g %d%g %d%g %d%g".as_ptr();
    // SAFETY: There are nine pairs, as the count and the format say.
    let sum = unsafe {
        print_and_sum(
            out.as_mut_ptr(),
            format,
            9,
            1,
            9.,
            2,
            8.,
            3,
            7.,
            4,
            6.,
            5,
            5.,
            6,
            4.,
            7,
            3.,
            8,
            2.,
            9,
            1.,
        )
    };
    assert_eq!(sum, 165.0);
    assert_eq!(CStr::from_bytes_until_nul(&out).unwrap(), c"19 28 37 46 55 64 73 82 91");
}

#[test]
fn a_byval_argument_has_its_alignment_at_any_stack_depth() {
    let executable = compile(
        "llvm.func @check(%copy: !llvm.ptr {llvm.byval = i64, llvm.align = 256}, %x: f64, ...) -> i64 {
           %address = llvm.ptrtoint %copy : !llvm.ptr to i8
           %excess = llvm.zext %address : i8 to i64
           %value = llvm.load %copy : !llvm.ptr -> i64
           %0 = llvm.fptosi %x : f64 to i64
           %1 = llvm.add %value, %0 : i64
           %2 = llvm.add %1, %excess : i64
           llvm.return %2 : i64
         }
         llvm.func @f(%original: !llvm.ptr, %x: f64, %depth: i64) -> i64 {
           %room = llvm.alloca %depth x i8 : (i64) -> !llvm.ptr
           llvm.store volatile %depth, %room : i64, !llvm.ptr
           %0 = llvm.call @check(%original, %x) vararg(!llvm.func<i64 (ptr, f64, ...)>)
             : (!llvm.ptr, f64) -> i64
           llvm.return %0 : i64
         }
         llvm.func @address(%copy: !llvm.ptr {llvm.byval = i64, llvm.align = 16}) -> !llvm.ptr {
           llvm.return %copy : !llvm.ptr
         }
         llvm.func @where(%original: !llvm.ptr, %callee: !llvm.ptr, %depth: i64) -> !llvm.ptr {
           %room = llvm.alloca %depth x i8 : (i64) -> !llvm.ptr
           llvm.store volatile %depth, %room : i64, !llvm.ptr
           %0 = llvm.call %callee(%original)
             : !llvm.ptr, (!llvm.ptr {llvm.byval = i64, llvm.align = 256}) -> !llvm.ptr
           llvm.return %0 : !llvm.ptr
         }",
    );
    // Like outside code, `@address` shows where its caller has put the copy.
    let callee = executable.address("address").unwrap();
    let original = 1000_i64;
    for depth in [16_i64, 32, 48, 300] {
        assert_eq!(call!(executable, "f"(&raw const original, 2000_f64, depth) -> i64), 3000);
        let copy = call!(executable, "where"(&raw const original, callee, depth) -> *const u8);
        assert_eq!(copy.addr() % 256, 0);
    }
}
