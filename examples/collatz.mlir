// Counts the steps from %start down to %goal. It also sums the numbers on the way, which nothing reads.
func.func @steps(%start: i64, %goal: i64) -> i64 {
  %zero = arith.constant 0 : i64
  %r:3 = scf.while (%n = %start, %steps = %zero, %sum = %zero) : (i64, i64, i64) -> (i64, i64, i64) {
    %more = arith.cmpi ne, %n, %goal : i64
    scf.condition(%more) %n, %steps, %sum : i64, i64, i64
  } do {
  ^bb0(%n: i64, %steps: i64, %sum: i64):
    %one = arith.constant 1 : i64
    %next = func.call @collatz(%n) : (i64) -> i64
    %counted = arith.addi %steps, %one : i64
    %summed = arith.addi %sum, %n : i64
    scf.yield %next, %counted, %summed : i64, i64, i64
  }
  return %r#1 : i64
}

func.func private @collatz(i64) -> i64
