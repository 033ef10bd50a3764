//! The function that is being emitted: its constants, blocks, calls and references.

use std::collections::HashMap;

use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::ir::immediates::{Ieee32, Ieee64};
use cranelift_codegen::ir::{
    AbiParam, Block, BlockArg, ExtFuncData, ExternalName, Function, GlobalValue, GlobalValueData,
    Inst, InstBuilder, InstructionData, SigRef, Signature, TrapCode, Type, UserExternalName, Value,
    types,
};
use smallvec::{SmallVec, smallvec};

use super::scalar::{Kind, Limbs, Scalar, Storage};
use crate::contents::Reference;

/// How far from the code the target of a reference can be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Distance {
    /// An instruction with a relative address reaches it.
    Near,
    Far,
}

/// Appends instructions to one of Cranelift's functions.
pub(crate) struct Emitter<'a> {
    pub(crate) cursor: FuncCursor<'a>,
    /// The limbs of the scalars that have several.
    limbs: Vec<Value>,
    /// What each of the function's external names stands for, by the name's index.
    references: Vec<Reference>,
    names: HashMap<Reference, ExternalName>,
    addresses: HashMap<Reference, GlobalValue>,
    signatures: HashMap<Signature, SigRef>,
}

impl<'a> Emitter<'a> {
    /// Gives the empty `function` an entry block, and starts there.
    pub(crate) fn new(function: &'a mut Function) -> Self {
        let mut emitter = Self {
            cursor: FuncCursor::new(function),
            limbs: Vec::new(),
            references: Vec::new(),
            names: HashMap::new(),
            addresses: HashMap::new(),
            signatures: HashMap::new(),
        };
        let entry = emitter.create_block();
        emitter.start_block(entry);
        emitter
    }

    /// What each external name stands for, by the name's index.
    pub(crate) fn finish(self) -> Vec<Reference> {
        self.references
    }

    pub(crate) fn ins(&mut self) -> impl InstBuilder<'_> {
        self.cursor.ins()
    }

    pub(crate) fn type_of(&self, value: Value) -> Type {
        self.cursor.func.dfg.value_type(value)
    }

    pub(crate) fn limbs(&self, scalar: Scalar) -> Limbs {
        match scalar.storage {
            Storage::One(value) => smallvec![value],
            Storage::Many(start) => self.limbs[start as usize..][..scalar.kind.limb_count()].into(),
        }
    }

    /// The scalar with these limbs. The bits above the width of `kind` must be zero.
    pub(super) fn join(&mut self, kind: Kind, limbs: &[Value]) -> Scalar {
        debug_assert_eq!(limbs.len(), kind.limb_count());
        if let &[value] = limbs {
            return Scalar::new(kind, value);
        }
        let storage = Storage::Many(self.limbs.len() as u32);
        self.limbs.extend(limbs);
        Scalar { kind, storage }
    }

    /// The scalar with these limbs, after clearing the bits above the width of `kind`.
    pub(crate) fn wrap(&mut self, kind: Kind, mut limbs: Limbs) -> Scalar {
        if kind.spare_bits() > 0 {
            let top = limbs.len() - 1;
            let mask = low_bits(kind.limb_type().bits() - kind.spare_bits());
            limbs[top] = self.ins().band_imm_u(limbs[top], mask as i64);
        }
        self.join(kind, &limbs)
    }

    /// The constant whose limb at each index has the bits `limb_at(index)`.
    pub(crate) fn constant(&mut self, kind: Kind, limb_at: impl Fn(usize) -> u64) -> Scalar {
        let limbs: Limbs = (0..kind.limb_count())
            .map(|index| {
                let bits = limb_at(index) & low_bits(kind.width() - 64 * index as u32);
                match kind {
                    Kind::F32 => self.ins().f32const(Ieee32::with_bits(bits as u32)),
                    Kind::F64 => self.ins().f64const(Ieee64::with_bits(bits)),
                    _ => self.ins().iconst(kind.limb_type(), bits as i64),
                }
            })
            .collect();
        self.join(kind, &limbs)
    }

    /// `value`, sign-extended or truncated to `kind`.
    pub(crate) fn int(&mut self, kind: Kind, value: i64) -> Scalar {
        self.constant(kind, |index| if index == 0 { value } else { value >> 63 } as u64)
    }

    pub(crate) fn zero(&mut self, kind: Kind) -> Scalar {
        self.int(kind, 0)
    }

    /// `x` read as a signed integer, if it is a constant of at most 64 bits.
    pub(crate) fn known_int(&self, x: Scalar) -> Option<i64> {
        let Storage::One(value) = x.storage else { return None };
        let dfg = &self.cursor.func.dfg;
        let InstructionData::UnaryImm { imm, .. } = dfg.insts[dfg.value_def(value).inst()?] else {
            return None;
        };
        let spare = 64 - x.width();
        Some(imm.bits() << spare >> spare)
    }

    /// A value for a register or a stack slot that nothing reads.
    pub(crate) fn filler(&mut self) -> Value {
        self.ins().iconst(types::I64, 0)
    }

    pub(crate) fn select(&mut self, condition: Scalar, then: Scalar, otherwise: Scalar) -> Scalar {
        let condition = condition.value();
        self.zip_limbs(then, otherwise, |e, then, otherwise| {
            e.ins().select(condition, then, otherwise)
        })
    }

    /// Combines the limbs at each index. `combine` must leave the bits above the width zero.
    pub(super) fn zip_limbs(
        &mut self,
        left: Scalar,
        right: Scalar,
        mut combine: impl FnMut(&mut Self, Value, Value) -> Value,
    ) -> Scalar {
        let pairs = self.limbs(left).into_iter().zip(self.limbs(right));
        let limbs: Limbs = pairs.map(|(left, right)| combine(self, left, right)).collect();
        self.join(left.kind, &limbs)
    }
}

/// # Blocks
impl Emitter<'_> {
    pub(crate) fn create_block(&mut self) -> Block {
        self.cursor.func.dfg.make_block()
    }

    /// Puts `block` at the end of the function, and continues there.
    pub(crate) fn start_block(&mut self, block: Block) {
        self.cursor.func.layout.append_block(block);
        self.cursor.goto_bottom(block);
    }

    pub(crate) fn add_parameter(&mut self, block: Block, kind: Kind) -> Scalar {
        let dfg = &mut self.cursor.func.dfg;
        let limbs: Limbs = (0..kind.limb_count())
            .map(|_| dfg.append_block_param(block, kind.limb_type()))
            .collect();
        self.join(kind, &limbs)
    }

    /// Adds a parameter to the function. Call it before leaving the entry block.
    pub(crate) fn add_function_parameter(&mut self, parameter: AbiParam) -> Value {
        let function = &mut *self.cursor.func;
        function.signature.params.push(parameter);
        let entry = function.layout.entry_block().expect("`new` makes the entry block");
        function.dfg.append_block_param(entry, parameter.value_type)
    }

    pub(crate) fn jump(&mut self, block: Block, arguments: &[Scalar]) {
        let arguments = self.block_arguments(arguments);
        self.ins().jump(block, &arguments);
    }

    /// Each destination is a block and its arguments.
    pub(crate) fn branch(
        &mut self,
        condition: Scalar,
        then: (Block, &[Scalar]),
        otherwise: (Block, &[Scalar]),
    ) {
        let then_arguments = self.block_arguments(then.1);
        let other_arguments = self.block_arguments(otherwise.1);
        self.ins().brif(condition.value(), then.0, &then_arguments, otherwise.0, &other_arguments);
    }

    /// Ends the block with a trap. Such a block is moved away from the code that usually runs.
    pub(crate) fn trap(&mut self) {
        // Nothing reads the code of a trap.
        let trap = self.ins().trap(TrapCode::unwrap_user(1));
        let layout = &mut self.cursor.func.layout;
        let block = layout.inst_block(trap).filter(|&block| layout.entry_block() != Some(block));
        if let Some(block) = block {
            layout.set_cold(block);
        }
    }

    fn block_arguments(&self, scalars: &[Scalar]) -> SmallVec<[BlockArg; 8]> {
        scalars.iter().flat_map(|&scalar| self.limbs(scalar)).map(BlockArg::from).collect()
    }
}

/// # References and calls
impl Emitter<'_> {
    fn name_of(&mut self, reference: Reference) -> ExternalName {
        let name = self.names.entry(reference).or_insert_with_key(|reference| {
            let name = UserExternalName::new(0, self.references.len() as u32);
            self.references.push(reference.clone());
            ExternalName::user(self.cursor.func.declare_imported_user_function(name))
        });
        name.clone()
    }

    pub(crate) fn address_of(&mut self, reference: Reference, distance: Distance) -> Scalar {
        let symbol = self.global_value(reference, distance, false);
        Scalar::pointer(self.ins().symbol_value(types::I64, symbol))
    }

    /// The address of the running thread's copy of a thread-local global, in an object file.
    pub(crate) fn thread_local_address_of(&mut self, reference: Reference) -> Scalar {
        let symbol = self.global_value(reference, Distance::Far, true);
        Scalar::pointer(self.ins().tls_value(types::I64, symbol))
    }

    fn global_value(&mut self, reference: Reference, distance: Distance, tls: bool) -> GlobalValue {
        if let Some(&known) = self.addresses.get(&reference) {
            return known;
        }
        let name = self.name_of(reference.clone());
        let colocated = distance == Distance::Near;
        let data = GlobalValueData::Symbol { name, offset: 0.into(), colocated, tls };
        let value = self.cursor.func.create_global_value(data);
        self.addresses.insert(reference, value);
        value
    }

    /// A signature in the target's C calling convention.
    pub(crate) fn signature(&mut self, params: Vec<AbiParam>, returns: Vec<AbiParam>) -> SigRef {
        let function = &mut *self.cursor.func;
        let signature = Signature { params, returns, call_conv: function.signature.call_conv };
        let entry = self.signatures.entry(signature);
        *entry.or_insert_with_key(|signature| function.import_signature(signature.clone()))
    }

    pub(crate) fn call(
        &mut self,
        callee: Reference,
        distance: Distance,
        signature: SigRef,
        arguments: &[Value],
    ) -> Inst {
        let name = self.name_of(callee);
        let colocated = distance == Distance::Near;
        let data = ExtFuncData { name, signature, colocated, patchable: false };
        let callee = self.cursor.func.import_function(data);
        self.ins().call(callee, arguments)
    }

    pub(crate) fn results(&self, call: Inst) -> Limbs {
        self.cursor.func.dfg.inst_results(call).into()
    }

    /// Calls a function of the C library or a routine. Each limb is an argument or a result.
    pub(crate) fn call_helper(
        &mut self,
        callee: Reference,
        arguments: &[Scalar],
        result: Kind,
    ) -> Scalar {
        let values: Limbs = arguments.iter().flat_map(|&scalar| self.limbs(scalar)).collect();
        let params = values.iter().map(|&value| AbiParam::new(self.type_of(value))).collect();
        let returns = vec![AbiParam::new(result.limb_type()); result.limb_count()];
        let signature = self.signature(params, returns);
        let distance = match callee {
            Reference::Routine(_) => Distance::Near,
            _ => Distance::Far,
        };
        let call = self.call(callee, distance, signature, &values);
        self.join(result, &self.results(call))
    }

    pub(crate) fn call_library(
        &mut self,
        name: &'static str,
        arguments: &[Scalar],
        result: Kind,
    ) -> Scalar {
        self.call_helper(Reference::Library(name), arguments, result)
    }
}

/// A mask of the lowest `count` bits, or of all 64.
pub(super) fn low_bits(count: u32) -> u64 {
    1_u64.checked_shl(count).map_or(u64::MAX, |bit| bit - 1)
}
