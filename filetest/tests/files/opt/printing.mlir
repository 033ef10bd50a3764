// RUN: regionir-opt %s --mlir-print-local-scope --mlir-print-debuginfo \
// RUN:   | FileCheck %s --check-prefix=LOCAL --implicit-check-not=#
// RUN: regionir-opt %s --mlir-elide-elementsattrs-if-larger=2 | regionir-opt | FileCheck %s

// LOCAL: func.func private @f(memref<2xi8, affine_map<(d0) -> (d0 + 1)>>) loc("{{.*}}":[[@LINE+1]]:1)
func.func private @f(memref<2xi8, affine_map<(i) -> (i + 1)>>)

// CHECK: dense<[1, 2]>
%short = arith.constant dense<[1, 2]> : tensor<2xi8>
// CHECK-NEXT: dense_resource<__elided__> : tensor<3xi8>
%long = arith.constant dense<[1, 2, 3]> : tensor<3xi8>
// CHECK-NEXT: dense<7>
%splat = arith.constant dense<7> : tensor<3xi8>
// CHECK-NEXT: sparse<0, 1>
%few = arith.constant sparse<[[0]], [1]> : tensor<4xi8>
// CHECK-NEXT: dense_resource<__elided__> : tensor<4xi8>
%many = arith.constant sparse<[[0], [1], [2]], [1, 1, 1]> : tensor<4xi8>
// CHECK-NEXT: memref.global @g : memref<3xi8> = dense_resource<__elided__>
memref.global @g : memref<3xi8> = dense<[1, 2, 3]>
