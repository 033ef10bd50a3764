//! The ops of the dialect, other than the intrinsics.

mod addresses;
mod aggregates;
mod arithmetic;
mod atomics;
mod body;
mod branches;
pub(crate) mod bundles;
mod call_site;
mod calls;
mod casts;
pub(crate) mod checks;
mod comdat;
mod compare;
mod constant_checks;
pub(crate) mod constants;
pub(crate) mod constraints;
pub(crate) mod function;
mod gep;
mod global;
mod indirect_symbols;
pub(crate) mod memory;
mod module_level;
pub(crate) mod parameters;
mod switch;
mod syntax;

use regionir::prelude::*;

pub use self::gep::GepIndex;
pub use self::module_level::Structor;
pub use self::switch::SwitchCase;
use crate::attrs::{BlockAddressAttr, PoisonAttr, UndefAttr, ZeroAttr};

/// Exports the ops of each module, and registers them.
macro_rules! ops {
    ($($module:ident: $($name:ident),*;)*) => {
        $(pub use self::$module::{$($name),*};)*

        /// Adds the ops to `dialect`.
        pub(crate) fn register(dialect: Dialect) -> Dialect {
            dialect.constants(make_constant)$($(.op::<$name>())*)*
        }
    };
}

ops! {
    addresses: AddressOfOp, BlockAddressOp, DSOLocalEquivalentOp;
    aggregates: ExtractElementOp, ExtractValueOp, InsertElementOp, InsertValueOp, ShuffleVectorOp;
    arithmetic: AddOp, SubOp, MulOp, UDivOp, SDivOp, URemOp, SRemOp, AndOp, OrOp, XOrOp, ShlOp,
        LShrOp, AShrOp, FAddOp, FSubOp, FMulOp, FDivOp, FRemOp, FNegOp;
    atomics: AtomicCmpXchgOp, AtomicRMWOp, FenceOp;
    body: BlockTagOp, LandingpadOp, ResumeOp;
    branches: BrOp, CondBrOp, UnreachableOp;
    calls: CallIntrinsicOp, CallOp, InlineAsmOp, InvokeOp;
    casts: AddrSpaceCastOp, BitcastOp, FPExtOp, FPToSIOp, FPToUIOp, FPTruncOp, IntToPtrOp,
        PtrToIntOp, SExtOp, SIToFPOp, TruncOp, UIToFPOp, ZExtOp;
    comdat: ComdatOp, ComdatSelectorOp;
    compare: FCmpOp, FreezeOp, ICmpOp, SelectOp;
    constants: ConstantOp, NoneTokenOp, PoisonOp, UndefOp, ZeroOp;
    function: FuncOp, ReturnOp;
    gep: GepOp;
    global: GlobalOp;
    indirect_symbols: AliasOp, IFuncOp;
    memory: AllocaOp, LoadOp, StoreOp, VaArgOp;
    module_level: GlobalCtorsOp, GlobalDtorsOp, LinkerOptionsOp, ModuleFlagsOp;
    switch: IndirectBrOp, SwitchOp;
}

/// The op of this dialect whose constant is `value` and whose type is `ty`, if there is one.
fn make_constant(ir: &Ir, loc: Loc, value: Attr, ty: Type) -> Option<OperationState> {
    if !constraints::Compatible::accepts(ir, ty) {
        return None;
    }
    let is_pointer = constraints::address_space(ir, ty).is_some();
    if let Some(name) = FlatSymbolRef::from_attr(ir, value) {
        is_pointer.then(|| OperationState::of::<AddressOfOp>(ir, loc, (ty, name)))
    } else if let Some(block) = value.downcast::<BlockAddressAttr>(ir) {
        is_pointer.then(|| OperationState::of::<BlockAddressOp>(ir, loc, (ty, block)))
    } else if value.is::<UndefAttr>(ir) {
        Some(OperationState::of::<UndefOp>(ir, loc, ty))
    } else if value.is::<PoisonAttr>(ir) {
        Some(OperationState::of::<PoisonOp>(ir, loc, ty))
    } else if value.is::<ZeroAttr>(ir) {
        constraints::has_zero_value(ir, ty).then(|| OperationState::of::<ZeroOp>(ir, loc, ty))
    } else {
        let fits = constant_checks::check_constant(ir, value, ty).is_ok();
        fits.then(|| OperationState::of::<ConstantOp>(ir, loc, (ty, value)))
    }
}
