llvm.func @f(%f: f32) {
  %0 = llvm.add %f, %f : f32 // error: 'llvm.add' op operand #0 ('lhs') must be a signless integer, or a vector of them, but is 'f32'
  llvm.return
}
// -----
llvm.func @f(%i: i32) {
  %0 = llvm.fadd %i, %i : i32 // error: 'llvm.fadd' op operand #0 ('lhs') must be a float, or a vector of them, but is 'i32'
  llvm.return
}
// -----
llvm.func @f(%f: f32) {
  %0 = llvm.icmp "eq" %f, %f : f32 // error: 'llvm.icmp' op operand #0 ('lhs') must be a signless integer or a pointer, or a vector of them, but is 'f32'
  llvm.return
}
// -----
llvm.func @f(%i: i32) {
  %0 = llvm.icmp "less" %i, %i : i32 // error: expected 'eq', 'ne', 'slt', 'sle', 'sgt', 'sge', 'ult', 'ule', 'ugt' or 'uge'
  llvm.return
}
// -----
llvm.func @f(%f: f32) {
  %0 = "llvm.fcmp"(%f, %f) <{predicate = 1}> : (f32, f32) -> i32 // error: 'llvm.fcmp' op 'res' must have type 'i1', going by 'lhs', but has 'i32'
  llvm.return
}
// -----
llvm.func @f(%i: i32) {
  %0 = llvm.select %i, %i, %i : i32, i32 // error: 'llvm.select' op operand #0 ('condition') must be i1, or a vector of it, but is 'i32'
  llvm.return
}
// -----
llvm.func @f(%p: !llvm.ptr) {
  %0 = llvm.bitcast %p : !llvm.ptr to i64 // error: 'llvm.bitcast' op can cast a pointer only from and to a pointer
  llvm.return
}
// -----
llvm.func @f(%p: !llvm.ptr) {
  %0 = llvm.bitcast %p : !llvm.ptr to vector<4x!llvm.ptr> // error: 'llvm.bitcast' op cannot cast between a pointer and a vector of pointers
  llvm.return
}
// -----
llvm.func @f(%p: !llvm.ptr) {
  %0 = llvm.bitcast %p : !llvm.ptr to !llvm.ptr<1> // error: 'llvm.bitcast' op cannot change the address space: use 'llvm.addrspacecast'
  llvm.return
}
// -----
llvm.func @f(%st: !llvm.struct<(i32, f32)>) {
  %0 = llvm.bitcast %st : !llvm.struct<(i32, f32)> to i64 // error: 'llvm.bitcast' op operand #0 ('arg') must be an LLVM type other than a struct or an array, but is '!llvm.struct<(i32, f32)>'
  llvm.return
}
// -----
llvm.func @f(%i: i32) {
  %0 = llvm.sext %i : i32 to i32 // error: 'llvm.sext' op must have a result that is wider than its operand
  llvm.return
}
// -----
llvm.func @f(%v: vector<4xi32>) {
  %0 = llvm.zext %v : vector<4xi32> to vector<2xi64> // error: 'llvm.zext' op must have an operand and a result of the same shape
  llvm.return
}
// -----
llvm.func @f(%v: vector<4xi32>) {
  %0 = llvm.inttoptr %v dereferenceable<bytes = 4> : vector<4xi32> to vector<4x!llvm.ptr> // error: 'llvm.inttoptr' op must give one pointer to be 'dereferenceable'
  llvm.return
}
// -----
llvm.func @f(%st: !llvm.struct<(i32, f32)>) {
  %0 = llvm.extractvalue %st[2] : !llvm.struct<(i32, f32)>  llvm.return // error: 'llvm.extractvalue' op names member 2, which '!llvm.struct<(i32, f32)>' lacks
^a:
  llvm.return
}
// -----
llvm.func @f(%st: !llvm.struct<(i32, f32)>) {
  %0 = llvm.extractvalue %st[0, 0] : !llvm.struct<(i32, f32)>  llvm.return // error: 'llvm.extractvalue' op names member 0, which 'i32' lacks
^a:
  llvm.return
}
// -----
llvm.func @f(%i: i32, %st: !llvm.struct<(i32, f32)>) {
  %0 = "llvm.insertvalue"(%st, %i) <{position = array<i64: 1>}> : (!llvm.struct<(i32, f32)>, i32) -> !llvm.struct<(i32, f32)> // error: 'llvm.insertvalue' op 'value' must have type 'f32', going by 'container', but has 'i32'
  llvm.return
}
// -----
llvm.func @f(%i: i32, %v: vector<4xi32>) {
  %0 = "llvm.extractelement"(%v, %i) : (vector<4xi32>, i32) -> f32 // error: 'llvm.extractelement' op 'res' must have type 'i32', going by 'vector', but has 'f32'
  llvm.return
}
// -----
llvm.func @f(%s: vector<[4]xi32>) {
  %0 = llvm.shufflevector %s, %s [0, 1] : vector<[4]xi32> // error: 'llvm.shufflevector' op must have a mask of zeros for scalable vectors
  llvm.return
}
// -----
llvm.func @f(%i: i32, %p: !llvm.ptr) {
  %0 = llvm.getelementptr %p[0, %i] : (!llvm.ptr, i32) -> !llvm.ptr, !llvm.struct<(i32, f32)> // error: 'llvm.getelementptr' op has index #1 into '!llvm.struct<(i32, f32)>', which needs a constant index
  llvm.return
}
// -----
llvm.func @f(%p: !llvm.ptr) {
  %0 = llvm.getelementptr %p[0, 2] : (!llvm.ptr) -> !llvm.ptr, !llvm.struct<(i32, f32)> // error: 'llvm.getelementptr' op has index #1 into '!llvm.struct<(i32, f32)>', which has no such member
  llvm.return
}
// -----
llvm.func @f(%p: !llvm.ptr) {
  %0 = llvm.getelementptr %p[0, 0] : (!llvm.ptr) -> !llvm.ptr, i32 // error: 'llvm.getelementptr' op has index #1 into 'i32', which has no elements
  llvm.return
}
// -----
llvm.func @f(%p: !llvm.ptr) {
  %0 = llvm.getelementptr inbounds_flag %p[0] : (!llvm.ptr) -> !llvm.ptr, i32 // error: 'llvm.getelementptr' op cannot have 'inbounds_flag' alone: write 'inbounds'
  llvm.return
}
// -----
llvm.func @f(%i: i32, %p: !llvm.ptr) {
  %0 = "llvm.getelementptr"(%p, %i) <{elem_type = i8, rawConstantIndices = array<i32: 0>}> : (!llvm.ptr, i32) -> !llvm.ptr // error: 'llvm.getelementptr' op needs exactly one operand for each dynamic index in 'rawConstantIndices'
  llvm.return
}
// -----
llvm.func @f(%i: i32) {
  %0 = llvm.alloca %i x i32 : (i32, i32) -> !llvm.ptr // error: expected a function type with one input and one result
  llvm.return
}
// -----
llvm.func @f(%i: i32) {
  %0 = llvm.alloca %i x !llvm.target<"other"> : (i32) -> !llvm.ptr // error: 'llvm.alloca' op cannot allocate '!llvm.target<"other">'
  llvm.return
}
// -----
llvm.func @f(%p: !llvm.ptr) {
  %0 = llvm.load %p : !llvm.ptr -> !llvm.struct<"file", opaque> // error: 'llvm.load' op result #0 ('res') must be an LLVM type with a size, but is '!llvm.struct<"file", opaque>'
  llvm.return
}
// -----
llvm.func @f(%p: !llvm.ptr) {
  %0 = llvm.load %p dereferenceable<bytes = 4> : !llvm.ptr -> i32 // error: 'llvm.load' op must load a pointer to be 'dereferenceable'
  llvm.return
}
// -----
llvm.func @f(%p: !llvm.ptr) {
  %0 = llvm.load %p atomic monotonic : !llvm.ptr -> i32 // error: 'llvm.load' op is atomic, so it must have an alignment
  llvm.return
}
// -----
llvm.func @f(%p: !llvm.ptr) {
  %0 = llvm.load %p atomic release {alignment = 4} : !llvm.ptr -> i32 // error: 'llvm.load' op cannot have the ordering 'release'
  llvm.return
}
// -----
llvm.func @f(%p: !llvm.ptr) {
  %0 = llvm.load %p atomic monotonic {alignment = 4} : !llvm.ptr -> i1 // error: 'llvm.load' op cannot access 'i1' atomically
  llvm.return
}
// -----
llvm.func @f(%p: !llvm.ptr) {
  %0 = llvm.load %p {syncscope = "one"} : !llvm.ptr -> i32 // error: 'llvm.load' op must be atomic to have a 'syncscope'
  llvm.return
}
// -----
llvm.func @f(%p: !llvm.ptr) {
  %0 = llvm.load %p {tbaa = [1]} : !llvm.ptr -> i32 // error: 'llvm.load' op attribute 'tbaa' must be an array of the declared kind of item, but is [1]
  llvm.return
}
// -----
llvm.func @f(%i: i32, %p: !llvm.ptr) {
  llvm.store %i, %p atomic acq_rel {alignment = 4} : i32, !llvm.ptr // error: 'llvm.store' op cannot have the ordering 'acq_rel'
  llvm.return
}
// -----
llvm.func @f(%i: i32, %p: !llvm.ptr) {
  %0 = llvm.atomicrmw fadd %p, %i monotonic : !llvm.ptr, i32 // error: 'llvm.atomicrmw' op needs a float, or a vector of floats of a fixed length
  llvm.return
}
// -----
llvm.func @f(%p: !llvm.ptr, %odd: i24) {
  %0 = llvm.atomicrmw add %p, %odd monotonic : !llvm.ptr, i24 // error: 'llvm.atomicrmw' op needs an integer of 8, 16, 32 or 64 bits
  llvm.return
}
// -----
llvm.func @f(%p: !llvm.ptr, %w: i128) {
  %0 = llvm.atomicrmw add %p, %w monotonic : !llvm.ptr, i128 // error: 'llvm.atomicrmw' op needs an integer of 8, 16, 32 or 64 bits
  llvm.return
}
// -----
llvm.func @f(%p: !llvm.ptr, %c: i1) {
  %0 = llvm.atomicrmw xchg %p, %c monotonic : !llvm.ptr, i1 // error: 'llvm.atomicrmw' op cannot access 'i1' atomically
  llvm.return
}
// -----
llvm.func @f(%i: i32, %p: !llvm.ptr) {
  %0 = llvm.atomicrmw add %p, %i unordered : !llvm.ptr, i32 // error: 'llvm.atomicrmw' op needs an ordering of at least 'monotonic'
  llvm.return
}
// -----
llvm.func @f(%p: !llvm.ptr, %odd: i24) {
  %0 = llvm.cmpxchg %p, %odd, %odd monotonic monotonic : !llvm.ptr, i24 // error: 'llvm.cmpxchg' op cannot access 'i24' atomically
  llvm.return
}
// -----
llvm.func @f(%i: i32, %p: !llvm.ptr) {
  %0 = llvm.cmpxchg %p, %i, %i unordered monotonic : !llvm.ptr, i32 // error: 'llvm.cmpxchg' op needs an ordering of at least 'monotonic'
  llvm.return
}
// -----
llvm.func @f(%i: i32, %p: !llvm.ptr) {
  %0 = llvm.cmpxchg %p, %i, %i seq_cst release : !llvm.ptr, i32 // error: 'llvm.cmpxchg' op cannot have the ordering 'release' on failure
  llvm.return
}
// -----
llvm.func @f() {
  llvm.fence monotonic // error: 'llvm.fence' op needs an ordering that is stronger than 'monotonic'
  llvm.return
}
// -----
llvm.func @f(%c: i1) {
  llvm.cond_br %c weights([1]), ^a, ^a // error: 'llvm.cond_br' op must have a weight for each of its 2 successors
^a:
  llvm.return
}
// -----
llvm.func @f(%c: i1) {
  llvm.cond_br %c weights([0, 0]), ^a, ^a // error: 'llvm.cond_br' op must have a weight that is not zero
^a:
  llvm.return
}
// -----
llvm.func @f(%i: i32) {
  llvm.br ^a(%i : i32) // error: 'llvm.br' op passes 1 value where 0 should be, to successor #0
^a:
  llvm.return
}
// -----
llvm.func @f(%i: i32) {
  llvm.switch %i : i32, ^a [1: ^a] {branch_weights = array<i32: 1>} // error: 'llvm.switch' op must have a weight for each of its 2 successors
^a:
  llvm.return
}
// -----
llvm.func @f(%l: i64) {
  llvm.switch %l : i64, ^a [18446744073709551616: ^a] // error: this case is out of range
^a:
  llvm.return
}
// -----
llvm.func @f(%i: i32) {
  "llvm.switch"(%i)[^a, ^a] <{case_operand_segments = array<i32: 0>, case_values = dense<1> : vector<1xi8>, operandSegmentSizes = array<i32: 1, 0, 0>}> : (i32) -> () // error: 'llvm.switch' op must have a dense value of type 'i32' for each case
^a:
  llvm.return
}
// -----
llvm.func @f(%i: i32, %p: !llvm.ptr) {
  llvm.indirectbr %p : !llvm.ptr, [^a(%i : i32)] // error: 'llvm.indirectbr' op passes 1 value where 0 should be, to successor #0
^a:
  llvm.return
}
// -----
llvm.func @f(%i: i32) {
  llvm.return %i : i32 // error: 'llvm.return' op has an operand, but the function returns nothing
^a:
  llvm.return
}
// -----
llvm.func @f() {
  llvm.blocktag <id = 1>
  llvm.blocktag <id = 1> // error: 'llvm.blocktag' op repeats a tag of its function
  llvm.return
}
// -----
llvm.func @f() {
  %0 = llvm.blockaddress <function = @f, tag = <id = 1>> : !llvm.ptr // error: 'llvm.blockaddress' op must name an 'llvm.func' and one of its block tags
  llvm.return
}
// -----
llvm.func @f() {
  %0 = llvm.mlir.addressof @missing : !llvm.ptr // error: 'llvm.mlir.addressof' op refers to @missing, which is not a global, function, alias or ifunc
  llvm.return
}
// -----
llvm.func @f() {
  %0 = llvm.dso_local_equivalent @missing : !llvm.ptr // error: 'llvm.dso_local_equivalent' op refers to @missing, which is not a function or an alias of one
  llvm.return
}
// -----
llvm.func @f() {
  llvm.call @missing() : () -> () // error: 'llvm.call' op refers to @missing, which is not an 'llvm.func' or an ifunc of a function type
  llvm.return
}
// -----
llvm.func @f(%i: i32) {
  llvm.call %i() : i32, () -> () // error: 'llvm.call' op needs a 'callee', or a pointer as its first operand
  llvm.return
}
// -----
llvm.func @f(%p: !llvm.ptr) {
  llvm.call %p() : !llvm.ptr, () -> !llvm.void // error: write '()' for no result
  llvm.return
}
// -----
llvm.func @f(%p: !llvm.ptr) {
  %0:2 = llvm.call %p() : !llvm.ptr, () -> (i32, i32) // error: expected at most one result
  llvm.return
}
// -----
llvm.func @f(%i: i32, %p: !llvm.ptr) {
  llvm.call %p(%i) vararg(!llvm.func<void (i32)>) : !llvm.ptr, (i32) -> () // error: 'llvm.call' op must have a variadic type as its 'var_callee_type'
  llvm.return
}
// -----
llvm.func @f(%p: !llvm.ptr) {
  llvm.call %p() vararg(!llvm.func<void (i32, ...)>) : !llvm.ptr, () -> () // error: 'llvm.call' op has an argument count of 0, but the callee takes at least 1
  llvm.return
}
// -----
llvm.func @f(%p: !llvm.ptr) {
  "llvm.call"(%p) <{op_bundle_sizes = array<i32: 0>, operandSegmentSizes = array<i32: 1, 0>}> : (!llvm.ptr) -> () // error: 'llvm.call' op needs exactly one tag for each operand bundle
  llvm.return
}
// -----
llvm.func @f() {
  llvm.call_intrinsic "trap"() : () -> () // error: 'llvm.call_intrinsic' op must name an intrinsic that starts with 'llvm.'
  llvm.return
}
// -----
llvm.func @f() {
  llvm.inline_asm tail_call_kind = <musttail> "", "" : () -> () // error: 'llvm.inline_asm' op cannot be a 'musttail' call
  llvm.return
}
// -----
llvm.func @f() {
  llvm.invoke @f() to ^a unwind ^a : () -> () // error: 'llvm.invoke' op must unwind to a block that starts with an 'llvm.landingpad'
^a:
  llvm.return
}
// -----
llvm.func @f() {
  %0 = llvm.landingpad cleanup : i32 // error: 'llvm.landingpad' op must be in a function with a 'personality'
  llvm.return
}
// -----
llvm.func @f() {
  %0 = llvm.mlir.constant("ab") : !llvm.array<3 x i8> // error: 'llvm.mlir.constant' op needs an array of i8 as long as its string
  llvm.return
}
// -----
llvm.func @f() {
  %0 = llvm.mlir.constant(1 : i32) : f32 // error: 'llvm.mlir.constant' op needs an integer type for an integer
  llvm.return
}
// -----
llvm.func @f() {
  %0 = llvm.mlir.constant(1 : index) : index // error: 'llvm.mlir.constant' op result #0 ('res') must be an LLVM type, but is 'index'
  llvm.return
}
// -----
llvm.func @f() {
  %0 = llvm.mlir.constant(1.0 : f32) : f64 // error: 'llvm.mlir.constant' op needs the type of its float, or an integer type of that width
  llvm.return
}
// -----
llvm.func @f() {
  %0 = llvm.mlir.constant(1.0 : f32) : i64 // error: 'llvm.mlir.constant' op needs the type of its float, or an integer type of that width
  llvm.return
}
// -----
llvm.func @f() {
  %0 = llvm.mlir.constant(@f) : !llvm.ptr // error: 'llvm.mlir.constant' op needs an integer, a float, a string, elements or an array as its value
  llvm.return
}
// -----
llvm.func @f() {
  %0 = llvm.mlir.constant(1) : !llvm.target<"spirv.Event"> // error: 'llvm.mlir.constant' op cannot have a target extension type
  llvm.return
}
// -----
llvm.func @f() {
  %0 = llvm.mlir.constant([1 : i32]) : !llvm.struct<(i32, f32)> // error: 'llvm.mlir.constant' op needs an array with an item for each member of its struct
  llvm.return
}
// -----
llvm.func @f() {
  %0 = llvm.mlir.constant([1 : i32, 1 : i32]) : !llvm.struct<(i32, f32)> // error: 'llvm.mlir.constant' op needs a number of the member's type for each member of its struct
  llvm.return
}
// -----
llvm.func @f() {
  %0 = llvm.mlir.constant(dense<1> : vector<1xi32>) : i32 // error: 'llvm.mlir.constant' op needs a vector or an array type for elements
  llvm.return
}
// -----
llvm.func @f() {
  %0 = llvm.mlir.constant(dense<1> : vector<2xi32>) : vector<4xi32> // error: 'llvm.mlir.constant' op needs as many elements as its type has
  llvm.return
}
// -----
llvm.func @f() {
  %0 = llvm.mlir.constant(dense<1> : vector<2xi32>) : vector<2xf32> // error: 'llvm.mlir.constant' op needs an integer element type for integer elements
  llvm.return
}
// -----
llvm.func @f() {
  %0 = llvm.mlir.constant(dense<[1, 2]> : vector<2xi32>) : vector<[2]xi32> // error: 'llvm.mlir.constant' op needs a splat for a scalable vector
  llvm.return
}
// -----
llvm.func @f() {
  %0 = llvm.mlir.constant([1 : i32]) : !llvm.array<1 x i32> // error: 'llvm.mlir.constant' op needs a struct type, or arrays of structs, for an array attribute
  llvm.return
}
// -----
llvm.func @f() {
  %0 = llvm.mlir.constant([[1 : i32]]) : !llvm.array<1 x struct<(i32, i32)>> // error: 'llvm.mlir.constant' op needs zero, undef or an array of the right length at each level
  llvm.return
}
// -----
llvm.func @f() {
  %0 = llvm.mlir.zero : !llvm.target<"other"> // error: 'llvm.mlir.zero' op cannot make a zero of '!llvm.target<"other">'
  llvm.return
}
// -----
llvm.func @f(%i: i32) {
  %0 = llvm.intr.sqrt(%i) : (i32) -> i32 // error: 'llvm.intr.sqrt' op operand #0 ('a') must be a float, or a vector of them, but is 'i32'
  llvm.return
}
// -----
llvm.func @f(%i: i32, %l: i64) {
  %0 = llvm.intr.smax(%i, %l) : (i32, i64) -> i32 // error: 'llvm.intr.smax' op 'b' must have type 'i32', going by 'a', but has 'i64'
  llvm.return
}
// -----
llvm.func @f(%f: f32) {
  %0 = llvm.intr.sincos(%f) : (f32) -> f32 // error: 'llvm.intr.sincos' op 'res' must have type '!llvm.struct<(f32, f32)>', going by 'val', but has 'f32'
  llvm.return
}
// -----
llvm.func @f(%v: vector<4xi32>) {
  %0 = "llvm.intr.vector.reduce.add"(%v) : (vector<4xi32>) -> i64 // error: 'llvm.intr.vector.reduce.add' op 'res' must have type 'i32', going by 'input', but has 'i64'
  llvm.return
}
// -----
llvm.func @f(%i: i32, %p: !llvm.ptr) {
  "llvm.intr.memset.inline"(%p, %i) <{isVolatile = false, len = 1}> : (!llvm.ptr, i32) -> () // error: 'llvm.intr.memset.inline' op operand #1 ('val') must be i8, but is 'i32'
  llvm.return
}
// -----
llvm.func @f(%p: !llvm.ptr) {
  "llvm.intr.memcpy.inline"(%p, %p) <{isVolatile = false, len = 1.0}> : (!llvm.ptr, !llvm.ptr) -> () // error: 'llvm.intr.memcpy.inline' op must have an integer as its 'len'
  llvm.return
}
// -----
llvm.func @f(%c: i1) {
  "llvm.intr.assume"(%c) <{op_bundle_sizes = array<i32>, op_bundle_tags = ["cold"]}> : (i1) -> () // error: 'llvm.intr.assume' op needs exactly one tag for each operand bundle
  llvm.return
}
// -----
llvm.func @f(%m: vector<4xi1>, %vp: vector<4x!llvm.ptr>) {
  %0 = llvm.intr.masked.gather %vp, %m {alignment = 1 : i32} : (vector<4x!llvm.ptr>, vector<4xi1>) -> vector<2xi32> // error: 'llvm.intr.masked.gather' op needs one address for each element
  llvm.return
}
// -----
llvm.func @f(%m: vector<4xi1>, %vp: vector<4x!llvm.ptr>, %s: vector<[4]xi32>) {
  llvm.intr.masked.scatter %s, %vp, %m {alignment = 1 : i32} : vector<[4]xi32>, vector<4xi1> into vector<4x!llvm.ptr> // error: 'llvm.intr.masked.scatter' op needs one address for each element
  llvm.return
}
// -----
llvm.func @f(%v: vector<4xi32>, %s: vector<[4]xi32>) {
  %0 = llvm.intr.vector.insert %s, %v[0] : vector<[4]xi32> into vector<4xi32> // error: 'llvm.intr.vector.insert' op cannot have a scalable vector within one of a fixed length
  llvm.return
}
// -----
llvm.func @f(%s: vector<[4]xi32>) {
  %0 = llvm.intr.vector.extract %s[0] : vector<8192xi32> from vector<[4]xi32> // error: 'llvm.intr.vector.extract' op cannot have a vector of more than 131072 bits
  llvm.return
}
// -----
llvm.func @f(%v: vector<4xi32>) {
  %0 = "llvm.intr.vector.interleave2"(%v, %v) : (vector<4xi32>, vector<4xi32>) -> vector<4xi32> // error: 'llvm.intr.vector.interleave2' op must give twice as many elements
  llvm.return
}
// -----
llvm.func @f() {
  llvm.linker_options ["a"] // error: 'llvm.linker_options' op must be directly in a module
  llvm.return
}
// -----
llvm.func @f() {
  llvm.module_flags [] // error: 'llvm.module_flags' op must be directly in a module
  llvm.return
}
// -----
llvm.func @g(i32) -> i32
llvm.func @f() {
  %0 = llvm.call @g() : () -> i32 // error: 'llvm.call' op has an argument count of 0, but the callee takes 1
  llvm.return
}
// -----
llvm.func @g(i32) -> i32
llvm.func @f(%l: i64) {
  %0 = llvm.call @g(%l) : (i64) -> i32 // error: 'llvm.call' op needs 'i32' as the type of argument #0, but has 'i64'
  llvm.return
}
// -----
llvm.func @g(i32) -> i32
llvm.func @f(%i: i32) {
  llvm.call @g(%i) : (i32) -> () // error: 'llvm.call' op needs a result for what the callee returns
  llvm.return
}
// -----
llvm.func @g(i32) -> i32
llvm.func @f(%i: i32) {
  %0 = llvm.call @g(%i) : (i32) -> i64 // error: 'llvm.call' op needs 'i32' as the type of its result, but has 'i64'
  llvm.return
}
// -----
llvm.func @g()
llvm.func @f() {
  %0 = llvm.call @g() : () -> i32 // error: 'llvm.call' op has a result, but the callee returns nothing
  llvm.return
}
// -----
llvm.func @g(...)
llvm.func @f() {
  llvm.call @g() : () -> () // error: 'llvm.call' op calls a variadic function, so it needs 'vararg(...)'
  llvm.return
}
// -----
llvm.mlir.global @g() : i32
llvm.func @f() {
  %0 = llvm.mlir.addressof @g : !llvm.ptr<1> // error: 'llvm.mlir.addressof' op must give a pointer in the address space of its symbol
  llvm.return
}
// -----
llvm.func extern_weak @g()
llvm.func @f() {
  %0 = llvm.dso_local_equivalent @g : !llvm.ptr // error: 'llvm.dso_local_equivalent' op cannot refer to a function with 'extern_weak' linkage
  llvm.return
}
// -----
llvm.func @f() attributes {personality = @f} {
  %0 = llvm.landingpad : i32 // error: 'llvm.landingpad' op needs a clause or 'cleanup'
  llvm.return
}
// -----
llvm.func @f(%p: !llvm.ptr) attributes {personality = @f} {
  %0 = llvm.landingpad (catch %p : !llvm.ptr) : i32 // error: 'llvm.landingpad' op must catch null or the address of a global in clause #0
  llvm.return
}
// -----
llvm.func @f(%i: i32) attributes {personality = @f} { %0 = llvm.landingpad cleanup : i64  llvm.resume %i : i32 } // error: 'llvm.resume' op needs 'i64' as the type of the function's exceptions, but has 'i32'
// -----
llvm.func @f() -> i32 {
  llvm.return // error: 'llvm.return' op needs an operand for the function's result
}
// -----
llvm.func @f(%l: i64) -> i32 {
  llvm.return %l : i64 // error: 'llvm.return' op needs 'i32' as the type of its operand, but has 'i64'
}
// -----
llvm.func @f(index) // error: 'index' is not an LLVM type
// -----
llvm.func @f(..., i32) // error: '...' must be the last parameter
// -----
llvm.func @f() -> (i32, i32) // error: expected at most one result
// -----
llvm.func internal @f() // error: 'llvm.func' op has no body, so its linkage must be 'external' or 'extern_weak'
// -----
llvm.func common @f() { llvm.return } // error: 'llvm.func' op cannot have 'common' linkage
// -----
llvm.func @f() attributes {no_inline, always_inline} { llvm.return } // error: 'llvm.func' op cannot have both 'no_inline' and 'always_inline'
// -----
llvm.func @f() attributes {optimize_none} { llvm.return } // error: 'llvm.func' op needs 'no_inline' with 'optimize_none'
// -----
llvm.func @f() comdat(@c::@missing) // error: 'llvm.func' op refers to @c::@missing, which is not a comdat selector
// -----
llvm.func @f(i32 {noundef}) // error: 'llvm.func' op attribute 'noundef' must have a dialect's prefix
// -----
llvm.func @f(i32 {llvm.noundef = 1}) // error: 'llvm.func' op attribute 'llvm.noundef' must be unit
// -----
llvm.func @f(i32 {llvm.nonnull}) // error: 'llvm.func' op attribute 'llvm.nonnull' must describe a pointer
// -----
llvm.func @f(f32 {llvm.signext}) // error: 'llvm.func' op attribute 'llvm.signext' must describe an integer
// -----
llvm.func @f(!llvm.ptr {llvm.byval}) // error: 'llvm.func' op attribute 'llvm.byval' must be a type
// -----
llvm.func @f() -> (!llvm.ptr {llvm.sret = i32}) // error: 'llvm.func' op cannot have 'llvm.sret' on its result
// -----
llvm.func @f(i32) attributes {arg_attrs = []} // error: 'llvm.func' op must have one dictionary in 'arg_attrs' for each parameter
// -----
llvm.func @f() attributes {res_attrs = [{llvm.noundef}]} // error: 'llvm.func' op must have one dictionary in 'res_attrs' for each result
// -----
"llvm.func"() <{sym_name = "f", function_type = !llvm.func<void (i32)>}> ({ llvm.return }) : () -> () // error: 'llvm.func' op needs an argument in its entry block for each parameter
// -----
"llvm.func"() <{sym_name = "f", function_type = !llvm.func<void (i32)>}> ({ ^a(%x: i8): llvm.return }) : () -> () // error: 'llvm.func' op needs 'i32' as the type of argument #0, but has 'i8'
// -----
llvm.mlir.global @g(1 : i32) // error: expected ':' and a type, which only a string may leave out
// -----
llvm.mlir.global @g() : !llvm.void // error: 'llvm.mlir.global' op cannot have the type '!llvm.void'
// -----
llvm.mlir.global @g("ab") : !llvm.array<1 x i8> // error: 'llvm.mlir.global' op needs an array of i8 as long as its string
// -----
llvm.mlir.global @g() : !llvm.target<"other"> // error: 'llvm.mlir.global' op cannot have the type '!llvm.target<"other">'
// -----
llvm.mlir.global @g(0) : !llvm.target<"spirv.Event"> // error: 'llvm.mlir.global' op cannot have a value of a target extension type
// -----
llvm.mlir.global common @g(1 : i32) : i32 // error: 'llvm.mlir.global' op must be zero to have 'common' linkage
// -----
llvm.mlir.global appending @g() : i32 // error: 'llvm.mlir.global' op must be an array to have 'appending' linkage
// -----
llvm.mlir.global @g() {alignment = 3} : i32 // error: 'llvm.mlir.global' op must have a power of two as its alignment
// -----
llvm.mlir.global @g() {addr_space = -1 : i32} : i32 // error: 'llvm.mlir.global' op cannot have a negative address space
// -----
llvm.mlir.global @g() comdat(@g) : i32 // error: 'llvm.mlir.global' op refers to @g, which is not a comdat selector
// -----
llvm.mlir.global @g() : i32 { llvm.return } // error: 'llvm.mlir.global' op must return a value from its region
// -----
llvm.mlir.global @g() : i32 { %0 = llvm.mlir.zero : i8  llvm.return %0 : i8 } // error: 'llvm.mlir.global' op needs 'i32' as the type of what its region returns, but has 'i8'
// -----
llvm.mlir.global @g(0 : i8) : i8 { %0 = llvm.mlir.zero : i8  llvm.return %0 : i8 } // error: 'llvm.mlir.global' op cannot have both a value and a region
// -----
llvm.mlir.global @g() : i8 {
  %0 = llvm.mlir.zero : !llvm.ptr
  %1 = llvm.load %0 : !llvm.ptr -> i8 // error: 'llvm.load' op may have effects, so it cannot be in an initializer
  llvm.return %1 : i8
}
// -----
llvm.mlir.alias common @a : i8 { %0 = llvm.mlir.zero : !llvm.ptr  llvm.return %0 : !llvm.ptr } // error: 'llvm.mlir.alias' op cannot have 'common' linkage
// -----
llvm.mlir.alias @a : i8 { %0 = llvm.mlir.zero : i8  llvm.return %0 : i8 } // error: 'llvm.mlir.alias' op must return a pointer from its region
// -----
llvm.mlir.global @g() : i8
llvm.mlir.ifunc @i : !llvm.func<void ()>, !llvm.ptr @g // error: 'llvm.mlir.ifunc' op refers to @g, which is not a function or an alias of one
// -----
llvm.func @r() -> !llvm.ptr
llvm.mlir.ifunc @i : !llvm.func<void ()>, !llvm.ptr @r // error: 'llvm.mlir.ifunc' op needs a resolver that this module defines
// -----
llvm.func @r() { llvm.return }
llvm.mlir.ifunc @i : !llvm.func<void ()>, !llvm.ptr @r // error: 'llvm.mlir.ifunc' op needs a resolver that returns a pointer
// -----
llvm.func @r() -> !llvm.ptr {
  %0 = llvm.mlir.zero : !llvm.ptr
  llvm.return %0 : !llvm.ptr
}
llvm.mlir.ifunc @i : !llvm.func<void ()>, i32 @r // error: 'llvm.mlir.ifunc' op needs a pointer in address space 0 as the type of its resolver
// -----
llvm.func @r() -> !llvm.ptr {
  %0 = llvm.mlir.zero : !llvm.ptr
  llvm.return %0 : !llvm.ptr
}
llvm.mlir.ifunc common @i : !llvm.func<void ()>, !llvm.ptr @r // error: 'llvm.mlir.ifunc' op cannot have 'common' linkage
// -----
llvm.comdat @c {
  llvm.func @f() // error: 'llvm.func' op cannot be in an 'llvm.comdat', which holds only selectors
}
// -----
llvm.func @f()
llvm.mlir.global_ctors ctors = [@f], priorities = [0 : i32], data = [#llvm.zero] // error: 'llvm.mlir.global_ctors' op refers to @f, which is not an 'llvm.func' with a body
// -----
llvm.mlir.global_dtors dtors = [], priorities = [0 : i32], data = [] // error: 'llvm.mlir.global_dtors' op needs one priority and one item of data for each function
// -----
llvm.func @f() { llvm.return }
llvm.mlir.global_ctors ctors = [@f], priorities = [0], data = [#llvm.zero] // error: 'llvm.mlir.global_ctors' op needs an i32 as each priority
// -----
llvm.func @f() { llvm.return }
llvm.mlir.global_ctors ctors = [@f], priorities = [0 : i32], data = [0] // error: 'llvm.mlir.global_ctors' op needs a symbol or '#llvm.zero' as each item of data
// -----
llvm.module_flags [1] // error: 'llvm.module_flags' op attribute 'flags' must be an array of the declared kind of item, but is [1]
