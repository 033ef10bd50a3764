// The part of the driver that is the same for every program. `script.rs` describes the commands.

// The index of the next word of the script, or -1 once the program has left the script.
llvm.mlir.global internal @kit.position(0 : i64) : i64

llvm.func @putchar(i32) -> i32

llvm.func internal @kit.next() -> i64 attributes {no_inline} {
  %one = llvm.mlir.constant(1 : i64) : i64
  %position = llvm.mlir.addressof @kit.position : !llvm.ptr
  %script = llvm.mlir.addressof @kit.script : !llvm.ptr
  %index = llvm.load %position : !llvm.ptr -> i64
  %next = llvm.add %index, %one : i64
  llvm.store %next, %position : i64, !llvm.ptr
  %address = llvm.getelementptr %script[%index] : (!llvm.ptr, i64) -> !llvm.ptr, i64
  %word = llvm.load %address : !llvm.ptr -> i64
  llvm.return %word : i64
}

// Copies `%count` bytes, or prints them if `%target` is null.
llvm.func internal @kit.transfer(%target: !llvm.ptr, %source: !llvm.ptr, %count: i64) attributes {no_inline} {
  %zero = llvm.mlir.constant(0 : i64) : i64
  %one = llvm.mlir.constant(1 : i64) : i64
  %null = llvm.mlir.zero : !llvm.ptr
  %prints = llvm.icmp "eq" %target, %null : !llvm.ptr
  llvm.br ^test(%zero : i64)
^test(%index: i64):
  %next = llvm.add %index, %one : i64
  %is_done = llvm.icmp "eq" %index, %count : i64
  llvm.cond_br %is_done, ^done, ^read
^read:
  %from = llvm.getelementptr %source[%index] : (!llvm.ptr, i64) -> !llvm.ptr, i8
  %byte = llvm.load %from : !llvm.ptr -> i8
  llvm.cond_br %prints, ^print, ^write
^print:
  %character = llvm.zext %byte : i8 to i32
  %status = llvm.call @putchar(%character) : (i32) -> i32
  llvm.br ^test(%next : i64)
^write:
  %to = llvm.getelementptr %target[%index] : (!llvm.ptr, i64) -> !llvm.ptr, i8
  llvm.store %byte, %to : i8, !llvm.ptr
  llvm.br ^test(%next : i64)
^done:
  llvm.return
}

// Follows the commands of the next stop, if that is a call of the function with this number.
llvm.func internal @kit.stop(%number: i64, %frame: !llvm.ptr) attributes {no_inline} {
  %one = llvm.mlir.constant(1 : i64) : i64
  %eight = llvm.mlir.constant(8 : i64) : i64
  %astray = llvm.mlir.constant(-1 : i64) : i64
  %null = llvm.mlir.zero : !llvm.ptr
  %word = llvm.alloca %one x i64 : (i64) -> !llvm.ptr
  %slots = llvm.mlir.addressof @kit.slots : !llvm.ptr
  %position = llvm.mlir.addressof @kit.position : !llvm.ptr
  %index = llvm.load %position : !llvm.ptr -> i64
  %is_astray = llvm.icmp "eq" %index, %astray : i64
  llvm.cond_br %is_astray, ^done, ^start
^start:
  llvm.store %frame, %slots : !llvm.ptr, !llvm.ptr
  llvm.store %number, %word : i64, !llvm.ptr
  llvm.call @kit.transfer(%null, %word, %one) : (!llvm.ptr, !llvm.ptr, i64) -> ()
  %expected = llvm.call @kit.next() : () -> i64
  %is_expected = llvm.icmp "eq" %number, %expected : i64
  llvm.cond_br %is_expected, ^next, ^leave_script
^leave_script:
  llvm.store %astray, %position : i64, !llvm.ptr
  llvm.return
^next:
  %command = llvm.call @kit.next() : () -> i64
  %slot = llvm.call @kit.next() : () -> i64
  %offset = llvm.call @kit.next() : () -> i64
  %a = llvm.call @kit.next() : () -> i64
  %b = llvm.call @kit.next() : () -> i64
  %place_slot = llvm.getelementptr %slots[%slot] : (!llvm.ptr, i64) -> !llvm.ptr, !llvm.ptr
  %base = llvm.load %place_slot : !llvm.ptr -> !llvm.ptr
  %place = llvm.getelementptr %base[%offset] : (!llvm.ptr, i64) -> !llvm.ptr, i8
  %slot_a = llvm.getelementptr %slots[%a] : (!llvm.ptr, i64) -> !llvm.ptr, !llvm.ptr
  llvm.switch %command : i64, ^done [1: ^print, 2: ^write, 3: ^learn, 4: ^point, 5: ^measure, 6: ^allocate, 7: ^copy]
^print:
  llvm.call @kit.transfer(%null, %place, %a) : (!llvm.ptr, !llvm.ptr, i64) -> ()
  llvm.br ^next
^write:
  llvm.store %b, %word : i64, !llvm.ptr
  llvm.call @kit.transfer(%place, %word, %a) : (!llvm.ptr, !llvm.ptr, i64) -> ()
  llvm.br ^next
^learn:
  %passed = llvm.load %place {alignment = 1 : i64} : !llvm.ptr -> !llvm.ptr
  %back = llvm.mul %b, %astray : i64
  %start = llvm.getelementptr %passed[%back] : (!llvm.ptr, i64) -> !llvm.ptr, i8
  llvm.store %start, %slot_a : !llvm.ptr, !llvm.ptr
  llvm.br ^next
^point:
  %object = llvm.load %slot_a : !llvm.ptr -> !llvm.ptr
  %pointer = llvm.getelementptr %object[%b] : (!llvm.ptr, i64) -> !llvm.ptr, i8
  llvm.store %pointer, %place {alignment = 1 : i64} : !llvm.ptr, !llvm.ptr
  llvm.br ^next
^measure:
  %from = llvm.load %slot_a : !llvm.ptr -> i64
  %to = llvm.load %place {alignment = 1 : i64} : !llvm.ptr -> i64
  %distance = llvm.sub %to, %from : i64
  llvm.store %distance, %word : i64, !llvm.ptr
  llvm.call @kit.transfer(%null, %word, %eight) : (!llvm.ptr, !llvm.ptr, i64) -> ()
  llvm.br ^next
^allocate:
  // The program may have declared `malloc` with a narrower size.
  %malloc = llvm.mlir.addressof @malloc : !llvm.ptr
  %memory = llvm.call %malloc(%b) : !llvm.ptr, (i64) -> !llvm.ptr
  llvm.store %memory, %slot_a : !llvm.ptr, !llvm.ptr
  llvm.br ^next
^copy:
  %target = llvm.load %slot_a : !llvm.ptr -> !llvm.ptr
  llvm.call @kit.transfer(%target, %place, %b) : (!llvm.ptr, !llvm.ptr, i64) -> ()
  llvm.br ^next
^done:
  llvm.return
}
