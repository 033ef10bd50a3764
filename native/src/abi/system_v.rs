//! The System V ABI for x86-64, as LLVM implements it.

use cranelift_codegen::binemit::Reloc;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{AbiParam, ArgumentPurpose, InstBuilder, MemFlagsData, Value, types};
use object::{Architecture, elf};

use super::interface::{Abi, Slot, StackRoutines, Variadics};
use super::parts::{Part, Role};
use crate::contents::{Encoding, Routine};
use crate::emit::{Address, Emitter, Kind, Scalar, Sign};
use crate::refusal::{Attempt, unsupported};

const INTEGER_REGISTERS: usize = 6;
const VECTOR_REGISTERS: usize = 8;
const INTEGER_RESULT_REGISTERS: usize = 3;
const VECTOR_RESULT_REGISTERS: usize = 2;

/// The saved frame pointer and the return address lie between the frame pointer and the arguments.
const FRAME_POINTER_TO_ARGUMENTS: i64 = 16;

/// The offsets of the members of a `va_list`.
mod va_list {
    pub(super) const INTEGER_OFFSET: u32 = 0;
    pub(super) const VECTOR_OFFSET: u32 = 4;
    pub(super) const NEXT_ON_STACK: u32 = 8;
    pub(super) const SAVED_REGISTERS: u32 = 16;
    pub(super) const SIZE: u32 = 24;
}

/// Where the saved registers of each class end. The integers come first.
const SAVED_INTEGERS_END: u32 = 8 * INTEGER_REGISTERS as u32;
const SAVED_VECTORS_END: u32 = SAVED_INTEGERS_END + 16 * VECTOR_REGISTERS as u32;
/// Where the saved registers start in the save area.
const SAVED_REGISTERS_START: u32 = va_list::SIZE.next_multiple_of(16);

const STACK_POINTER: &[&[u8]] = &[
    &[0x48, 0x8d, 0x44, 0x24, 0x08], // lea rax, [rsp + 8]
    &[0xc3],                         // ret
];

/// `rdi` is the new stack pointer, and `rsi` the size of the frame. Both copies of the frame stay
/// above the stack pointer while they are needed, so a signal handler cannot overwrite them. On the
/// way down it touches each page, so that it cannot skip the stack's guard page.
const MOVE_FRAME: &[&[u8]] = &[
    &[0x41, 0x5b],                                     //        pop r11
    &[0x48, 0x89, 0xe0],                               //        mov rax, rsp
    &[0x48, 0x39, 0xc7],                               //        cmp rdi, rax
    &[0x77, 0x2d],                                     //        ja up
    &[0x48, 0x8d, 0x8c, 0x24, 0x00, 0xf0, 0xff, 0xff], // probe: lea rcx, [rsp - 4096]
    &[0x48, 0x39, 0xf9],                               //        cmp rcx, rdi
    &[0x72, 0x08],                                     //        jb lower
    &[0x48, 0x89, 0xcc],                               //        mov rsp, rcx
    &[0x85, 0x04, 0x24],                               //        test [rsp], eax
    &[0xeb, 0xeb],                                     //        jmp probe
    &[0x48, 0x89, 0xfc],                               // lower: mov rsp, rdi
    &[0x31, 0xc9],                                     //        xor ecx, ecx
    &[0x48, 0x39, 0xf1],                               // down:  cmp rcx, rsi
    &[0x73, 0x1e],                                     //        jae done
    &[0x48, 0x8b, 0x14, 0x08],                         //        mov rdx, [rax + rcx]
    &[0x48, 0x89, 0x14, 0x0f],                         //        mov [rdi + rcx], rdx
    &[0x48, 0x83, 0xc1, 0x08],                         //        add rcx, 8
    &[0xeb, 0xed],                                     //        jmp down
    &[0x48, 0x83, 0xee, 0x08],                         // up:    sub rsi, 8
    &[0x72, 0x0a],                                     //        jb done
    &[0x48, 0x8b, 0x14, 0x30],                         //        mov rdx, [rax + rsi]
    &[0x48, 0x89, 0x14, 0x37],                         //        mov [rdi + rsi], rdx
    &[0xeb, 0xf0],                                     //        jmp up
    &[0x48, 0x89, 0xfc],                               // done:  mov rsp, rdi
    &[0x41, 0x53],                                     //        push r11
    &[0xc3],                                           //        ret
];

/// A variadic callee expects in `al` an upper bound of the vector registers that hold arguments.
const ENTER_VARIADIC: &[&[u8]] = &[
    &[0xb0, VECTOR_REGISTERS as u8], // mov al, 8
    &[0xff, 0xa4, 0x24],             // jmp [rsp + ...], with the 32-bit offset to follow
];

/// Copies `bytes` of stack arguments to a multiple of `alignment`, and calls the address in the last
/// eight of those bytes. Pushing touches each page in turn, so it cannot skip the guard page.
fn enter_aligned(bytes: u32, alignment: u32) -> Routine {
    let with = |opcode: &[u8], immediate: u32| [opcode, &immediate.to_le_bytes()].concat();
    let below = bytes.wrapping_neg();
    let mask = alignment.wrapping_neg();
    let code: &[&[u8]] = &[
        &[0x55],                                 //       push rbp
        &[0x48, 0x89, 0xe5],                     //       mov rbp, rsp
        &with(&[0x48, 0x8d, 0x84, 0x24], below), //       lea rax, [rsp - bytes]
        &with(&[0x48, 0x25], mask),              //       and rax, -alignment
        &with(&[0x48, 0x8d, 0xa0], bytes),       //       lea rsp, [rax + bytes]
        &with(&[0xb8], bytes),                   //       mov eax, bytes
        &[0xff, 0x74, 0x05, 0x08],               // copy: push [rbp + rax + 8]
        &[0x83, 0xe8, 0x08],                     //       sub eax, 8
        &[0x75, 0xf7],                           //       jnz copy
        &[0xb0, VECTOR_REGISTERS as u8],         //       mov al, 8
        &with(&[0xff, 0x94, 0x24], bytes - 8),   //       call [rsp + bytes - 8]
        &[0xc9],                                 //       leave
        &[0xc3],                                 //       ret
    ];
    routine(&format!("enter_aligned.{bytes}.{alignment}"), code)
}

pub(crate) struct SystemV;

/// Where each part of a call goes.
#[derive(Default)]
struct Locations {
    integers: Vec<Slot>,
    vectors: Vec<Slot>,
    stack: Vec<Slot>,
    stack_bytes: u32,
    /// Whether an integer is on the stack. Cranelift puts one there only once the registers are full.
    needs_full_registers: bool,
}

impl Locations {
    fn of(parts: &[Part]) -> Self {
        let mut locations = Self::default();
        let mut follows_half_on_stack = false;
        for (index, &Part { parameter, role }) in parts.iter().enumerate() {
            let mut slot = Slot { parameter, part: Some(index) };
            let ty = parameter.value_type;
            let free_integers = INTEGER_REGISTERS - locations.integers.len();
            let is_half_on_stack = role == Role::LowHalf && free_integers < 2;
            if let Role::ByValue { size, alignment } = role {
                slot.parameter.purpose = ArgumentPurpose::StructArgument(size);
                locations.push(slot, size, alignment);
            } else if is_half_on_stack {
                locations.push(slot, 8, 16);
            } else if ty.is_int() && free_integers > 0 && !follows_half_on_stack {
                locations.integers.push(slot);
            } else if !ty.is_int() && locations.vectors.len() < VECTOR_REGISTERS {
                locations.vectors.push(slot);
            } else {
                let size = ty.bytes().max(8);
                locations.push(slot, size, size);
            }
            follows_half_on_stack = is_half_on_stack;
        }
        locations
    }

    /// The last part is the address of the callee. It goes on the stack, after the arguments, since
    /// the arguments can take every register that Cranelift passes anything in.
    fn with_callee(parts: &[Part]) -> Self {
        let callee = parts.len() - 1;
        let mut locations = Self::of(&parts[..callee]);
        locations.push(Slot { parameter: parts[callee].parameter, part: Some(callee) }, 8, 8);
        locations
    }

    /// Puts `slot` on the stack.
    fn push(&mut self, slot: Slot, size: u32, alignment: u32) {
        while !self.stack_bytes.is_multiple_of(alignment) {
            self.push(padding(types::I64), 8, 8);
        }
        let AbiParam { value_type, purpose, .. } = slot.parameter;
        self.needs_full_registers |= value_type.is_int() && purpose == ArgumentPurpose::Normal;
        self.stack.push(slot);
        self.stack_bytes += size;
    }

    fn into_slots(mut self) -> Vec<Slot> {
        if self.needs_full_registers {
            self.integers.resize(INTEGER_REGISTERS, padding(types::I64));
        }
        [self.integers, self.vectors, self.stack].concat()
    }
}

fn padding(ty: types::Type) -> Slot {
    Slot { parameter: AbiParam::new(ty), part: None }
}

fn routine(name: &str, instructions: &[&[u8]]) -> Routine {
    Routine { name: format!("regionir.{name}"), code: instructions.concat() }
}

impl Abi for SystemV {
    fn arrange(&self, parts: &[Part]) -> Attempt<Vec<Slot>> {
        Ok(Locations::of(parts).into_slots())
    }

    fn returns_in_registers(&self, parts: &[Part]) -> bool {
        let integers = parts.iter().filter(|part| part.parameter.value_type.is_int()).count();
        integers <= INTEGER_RESULT_REGISTERS && parts.len() - integers <= VECTOR_RESULT_REGISTERS
    }

    fn returns_result_address(&self) -> bool {
        true
    }

    fn arrange_aligned_call(
        &self,
        parts: &[Part],
        alignment: u32,
    ) -> Attempt<(Vec<Slot>, Routine)> {
        let locations = Locations::with_callee(parts);
        let enter = enter_aligned(locations.stack_bytes, alignment);
        Ok((locations.into_slots(), enter))
    }

    fn variadics(&self) -> Attempt<&dyn Variadics> {
        Ok(self)
    }

    fn stack_routines(&self) -> Attempt<StackRoutines> {
        Ok(StackRoutines {
            stack_pointer: routine("stack_pointer", STACK_POINTER),
            move_frame: routine("move_frame", MOVE_FRAME),
        })
    }

    fn rounding_modes(&self) -> Attempt<[i64; 4]> {
        Ok([0xc00, 0, 0x800, 0x400])
    }

    fn encoding(&self, relocation: Reloc) -> Encoding {
        match relocation {
            Reloc::Abs8 => Encoding::Absolute,
            Reloc::X86PCRel4 | Reloc::X86CallPCRel4 | Reloc::X86CallPLTRel4 => Encoding::Relative32,
            other => Encoding::Instruction(other),
        }
    }

    fn has_near_references(&self) -> bool {
        true
    }

    fn elf_architecture(&self) -> Option<Architecture> {
        cfg!(not(target_vendor = "apple")).then_some(Architecture::X86_64)
    }

    fn elf_relocation(&self, encoding: Encoding, is_in_code: bool) -> Option<u32> {
        match encoding {
            Encoding::Absolute => Some(elf::R_X86_64_64),
            // Position-independent code has relative addresses only in calls.
            Encoding::Relative32 if is_in_code => Some(elf::R_X86_64_PLT32),
            Encoding::Relative32 => Some(elf::R_X86_64_PC32),
            Encoding::Relative64 => Some(elf::R_X86_64_PC64),
            // The instruction is always a 64-bit `mov`, which the linker can turn into a `lea`.
            Encoding::Instruction(Reloc::X86GOTPCRel4) => Some(elf::R_X86_64_REX_GOTPCRELX),
            Encoding::Instruction(Reloc::ElfX86_64TlsGd) => Some(elf::R_X86_64_TLSGD),
            Encoding::Instruction(_) => None,
        }
    }
}

impl Variadics for SystemV {
    fn arrange_call(&self, parts: &[Part]) -> (Vec<Slot>, Routine) {
        let locations = Locations::with_callee(parts);
        // The return address takes as many bytes before the arguments as the callee does after them.
        let offset = locations.stack_bytes;
        let mut enter = routine(&format!("enter_variadic.{offset}"), ENTER_VARIADIC);
        enter.code.extend(offset.to_le_bytes());
        (locations.into_slots(), enter)
    }

    fn arrange_definition(&self, named: &[Part]) -> Vec<Slot> {
        let mut locations = Locations::of(named);
        locations.needs_full_registers = true;
        locations.vectors.resize(VECTOR_REGISTERS, padding(types::I64X2));
        locations.into_slots()
    }

    fn save_area_bytes(&self) -> u64 {
        (SAVED_REGISTERS_START + SAVED_VECTORS_END).into()
    }

    fn save_arguments(&self, e: &mut Emitter<'_>, named: &[Part], values: &[Value], area: Scalar) {
        let taken = Locations::of(named);
        let registers = e.add_constant(area, SAVED_REGISTERS_START.into());
        let integer_offset = |index: usize| 8 * index as u32;
        let vector_offset = |index: usize| SAVED_INTEGERS_END + 16 * index as u32;
        let integers = (taken.integers.len()..INTEGER_REGISTERS)
            .map(|index| (values[index], integer_offset(index)));
        let vectors = (taken.vectors.len()..VECTOR_REGISTERS)
            .map(|index| (values[INTEGER_REGISTERS + index], vector_offset(index)));
        for (value, offset) in integers.chain(vectors) {
            e.ins().store(MemFlagsData::trusted(), value, registers.value(), offset as i32);
        }

        let frame = Scalar::pointer(e.ins().get_frame_pointer(types::I64));
        let on_stack = FRAME_POINTER_TO_ARGUMENTS + i64::from(taken.stack_bytes);
        let members = [
            (
                va_list::INTEGER_OFFSET,
                e.int(Kind::Int(32), integer_offset(taken.integers.len()).into()),
            ),
            (
                va_list::VECTOR_OFFSET,
                e.int(Kind::Int(32), vector_offset(taken.vectors.len()).into()),
            ),
            (va_list::NEXT_ON_STACK, e.add_constant(frame, on_stack)),
            (va_list::SAVED_REGISTERS, registers),
        ];
        for (offset, value) in members {
            e.store(value, Address::new(area).plus(offset));
        }
    }

    fn list_bytes(&self) -> u64 {
        va_list::SIZE.into()
    }

    fn next_argument(&self, e: &mut Emitter<'_>, list: Scalar, parts: &[Part]) -> Attempt<Scalar> {
        let size = match parts {
            [only] => only.parameter.value_type.bytes().max(8),
            [Part { role: Role::LowHalf, .. }, _] => 16,
            _ => return unsupported("'va_arg' of an aggregate or of more than 128 bits"),
        };
        let (member, step, end) = match parts[0].parameter.value_type.is_int() {
            true => (va_list::INTEGER_OFFSET, size, SAVED_INTEGERS_END),
            false => (va_list::VECTOR_OFFSET, 16, SAVED_VECTORS_END),
        };
        let list = Address::new(list);

        let offset = e.load(Kind::Int(32), list.plus(member));
        let next_offset = e.add_constant(offset, step.into());
        let is_saved = e.compare_to(IntCC::UnsignedLessThanOrEqual, next_offset, end.into());
        let next_offset = e.select(is_saved, next_offset, offset);
        e.store(next_offset, list.plus(member));
        let registers = e.load(Kind::POINTER, list.plus(va_list::SAVED_REGISTERS));
        let offset = e.resize(offset, 64, Sign::Unsigned);
        let saved = e.add(registers, offset);

        let stack = e.load(Kind::POINTER, list.plus(va_list::NEXT_ON_STACK));
        let on_stack = e.align_up(stack, size.into());
        let next_on_stack = e.add_constant(on_stack, size.into());
        let next_on_stack = e.select(is_saved, stack, next_on_stack);
        e.store(next_on_stack, list.plus(va_list::NEXT_ON_STACK));
        Ok(e.select(is_saved, saved, on_stack))
    }
}
