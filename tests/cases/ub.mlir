module {
  func.func @poison() {
    %0 = ub.poison : i32
    %1 = ub.poison {note = #ub.poison} : tensor<?xf32>
    %2 = ub.poison : memref<4xi8>
    ub.unreachable
  }
}

// -----
module {
  func.func @unreachable() -> i32 {
    ub.unreachable {note}
  }
}
