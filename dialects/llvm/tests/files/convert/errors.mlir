// RUN: regionir-opt %s --allow-unregistered-dialect --split-input-file --verify-diagnostics --convert-to-llvm

func.func @unknown(%i: index) {
  // expected-error @below {{implement `LowerToLlvm` for it}}
  "other.use"(%i) : (index) -> ()
  return
}

// -----

func.func @cast(%i: i8) -> i32 {
  // expected-error @below {{no other cast cancels it}}
  %0 = builtin.unrealized_conversion_cast %i : i8 to i32
  return %0 : i32
}

// -----

// expected-error @below {{has the type 'tensor<4xf32>', which cannot be lowered: turn tensors into memrefs first}}
func.func private @tensor(tensor<4xf32>)

// -----

// expected-error @below {{its layout is not strided}}
func.func private @tiled(memref<8xf32, affine_map<(i) -> (i floordiv 2, i mod 2)>>)

// -----

// expected-error @below {{its memory space is not a number}}
func.func private @space(memref<8xf32, "shared">)

// -----

module attributes {dlti.dl_spec = #dlti.dl_spec<index = 16>} {
  // expected-error @below {{does not fit in 'index'}}
  func.func private @large(memref<40000xi8>)
}

// -----

// expected-error @below {{a bare pointer needs a static shape and layout}}
func.func private @bare(memref<?xf32>) attributes {llvm.bareptr}

// -----

// expected-error @below {{a function declaration cannot have 'internal' linkage}}
func.func private @linkage() attributes {llvm.linkage = #llvm.linkage<internal>}

// -----

// expected-error @below {{attribute 'llvm.noalias' must describe a pointer}}
func.func private @attribute(index {llvm.noalias})

// -----

// expected-error @below {{the name of its C interface is taken}}
func.func private @f() attributes {llvm.emit_c_interface}
// expected-note @below {{rename it}}
func.func private @_mlir_ciface_f()

// -----

func.func @small(%x: f8E4M3FN) -> f8E4M3FN {
  // expected-error @below {{LLVM cannot compute a 'f8E4M3FN'}}
  %0 = arith.addf %x, %x : f8E4M3FN
  return %0 : f8E4M3FN
}

// -----

func.func @rows(%x: vector<1000x1000x4xi8>) {
  // expected-error @below {{it would be unrolled over 65536 times}}
  %0 = arith.addi %x, %x : vector<1000x1000x4xi8>
  return
}

// -----

func.func @scalable(%x: vector<[4]xf32>) {
  // expected-error @below {{its vectors are scalable}}
  %0 = math.erf %x : vector<[4]xf32>
  return
}

// -----

// expected-note @below {{rename it}}
func.func @exp(%x: f64) -> f64 {
  // expected-error @below {{it needs the library function 'exp', which the module hides}}
  %0 = math.exp %x : f64
  return %0 : f64
}

// -----

// expected-note @below {{rename it}}
func.func @malloc() {
  // expected-error @below {{it needs the library function 'malloc', which the module hides}}
  %0 = memref.alloc() : memref<f32>
  return
}

// -----

func.func @layout(%stride: index) {
  // expected-error @below {{its offset and strides must be static}}
  %0 = memref.alloc()[%stride] : memref<4xf32, strided<[?]>>
  return
}
