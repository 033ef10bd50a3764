//! Stack allocations, loads and stores.

use regionir::prelude::*;
use regionir::transforms::lift::{Allocate, Load, Store};
use regionir::transforms::memory::{Address, Locate};
use regionir::transforms::sroa::{Aggregate, Path};

use super::checks::ensure;
use super::constraints::{AtomicValue, Compatible, Loadable, address_space, supports_memory_ops};
use crate::attrs::{
    AccessGroupAttr, AliasScopeAttr, AtomicOrdering, DereferenceableAttr, TBAATagAttr,
};
use crate::types::PointerType;

/// Declares an op that accesses memory. It appends the properties for loop and alias analysis.
macro_rules! memory_access {
    ($(#[$($meta:tt)*])* pub struct $name:ident { $($fields:tt)* }) => {
        $(#[$($meta)*])*
        pub struct $name {
            $($fields)*
            /// The groups by which a loop's annotation says that accesses are independent.
            access_groups: Option<Vec<AttrOf<AccessGroupAttr>>>,
            /// The alias scopes that the access belongs to.
            alias_scopes: Option<Vec<AttrOf<AliasScopeAttr>>>,
            /// The alias scopes whose accesses this one does not alias.
            noalias_scopes: Option<Vec<AttrOf<AliasScopeAttr>>>,
            /// The tags for type-based alias analysis.
            tbaa: Option<Vec<AttrOf<TBAATagAttr>>>,
        }
    };
}
pub(crate) use memory_access;

/// Allocates an array on the stack, until the function returns.
///
/// Its builder also takes just the number of elements and their type, for address space 0.
///
/// ```mlir
/// %slot = llvm.alloca %one x i32 {alignment = 4 : i64} : (i64) -> !llvm.ptr
/// ```
#[op("llvm.alloca", self_contained, custom_syntax, verify = Self::check,
     implements(Effects, Allocate, Aggregate, Address))]
pub struct AllocaOp {
    #[ty(SignlessInteger)]
    array_size: Operand,
    /// A number of bytes that divides the address.
    alignment: Option<i64>,
    elem_type: Type,
    /// Whether the memory holds the arguments of a call.
    inalloca: Unit,
    #[ty(PointerType)]
    res: OpResult,
}

impl BuildArgs<AllocaOp> for (Value, Type) {
    fn fill(self, ir: &Ir, state: &mut OperationState) {
        let (array_size, elem_type) = self;
        BuildArgs::<AllocaOp>::fill((PointerType::get(ir), array_size, elem_type), ir, state);
    }
}

impl AllocaOp {
    fn check(self, ir: &Ir) -> Result<()> {
        let ty = self.elem_type(ir);
        ensure!(supports_memory_ops(ir, ty), self, ir, "cannot allocate '{}'", ty.display(ir));
        Ok(())
    }

    fn parse(p: &mut OpParser<'_>, state: &mut OperationState) -> Result<()> {
        let ctx = p.context();
        if p.eat("inalloca") {
            state.set_property(ctx, Self::INALLOCA, Unit);
        }
        let array_size = p.operand()?;
        p.expect("x")?;
        state.set_property(ctx, Self::ELEM_TYPE, p.ty()?);
        // As in MLIR, an alignment of zero stands for none.
        let is_zero_alignment = |attr: &NamedAttr| {
            attr.name.as_bytes(ctx) == b"alignment"
                && attr.value.as_int(ctx).is_some_and(|value| value.is_zero())
        };
        state.add_attrs(p.optional_dict()?.into_iter().filter(|attr| !is_zero_alignment(attr)));
        p.expect(":")?;
        let start = p.mark();
        let (inputs, results) = p.function_type()?;
        let (&[size_type], &[result_type]) = (&inputs[..], &results[..]) else {
            return Err(p.error_at(start, "expected a function type with one input and one result"));
        };
        state.add_operands([p.resolve(array_size, size_type)?]).add_results([result_type]);
        Ok(())
    }

    fn print(self, p: &mut OpPrinter<'_>) {
        let ir = p.ir();
        p.text(if self.inalloca(ir) { " inalloca " } else { " " });
        p.value(self.array_size(ir)).text(" x ").ty(self.elem_type(ir));
        match self.alignment(ir) {
            Some(0) => p.attr_dict(self, &["elem_type", "inalloca", "alignment"]),
            _ => p.attr_dict(self, &["elem_type", "inalloca"]),
        };
        p.text(" : ").function_type(self.operand_types(ir), self.result_types(ir));
    }
}

memory_access! {
    /// Reads memory. Its builder takes the type of the value and the address.
    ///
    /// ```mlir
    /// %x = llvm.load volatile %p {alignment = 4 : i64} : !llvm.ptr -> i32
    /// ```
    #[op("llvm.load", self_contained, verify = Self::check,
         format = "(`volatile` $volatile^)? $addr
                   (`atomic` (`syncscope` `(` $syncscope^ `)`)? $ordering^)?
                   (`invariant` $invariant^)? (`invariant_group` $invariant_group^)?
                   (`dereferenceable` `` $dereferenceable^)?
                   attr-dict `:` type($addr) `->` type($res)",
         implements(Effects, Load, Path, Locate))]
    pub struct LoadOp {
        #[ty(PointerType)]
        addr: Operand,
        /// A number of bytes that divides the address. It defaults to the type's ABI alignment.
        alignment: Option<i64>,
        #[rename("volatile_")]
        volatile: Unit,
        nontemporal: Unit,
        /// Whether the memory holds the same value wherever it can be read.
        invariant: Unit,
        #[rename("invariantGroup")]
        invariant_group: Unit,
        #[default(AtomicOrdering::NotAtomic)]
        ordering: AtomicOrdering,
        syncscope: Option<Ident>,
        dereferenceable: Option<DereferenceableAttr>,
        #[ty(Loadable)]
        res: OpResult,
    }
}

impl LoadOp {
    fn check(self, ir: &Ir) -> Result<()> {
        let ty = self.res(ir).ty(ir);
        ensure!(
            self.dereferenceable(ir).is_none() || address_space(ir, ty).is_some(),
            self,
            ir,
            "must load a pointer to be 'dereferenceable'"
        );
        let access = Access {
            ty,
            ordering: self.ordering(ir),
            alignment: self.alignment(ir),
            syncscope: self.syncscope(ir),
        };
        access.check(ir, *self, AtomicOrdering::Release)
    }
}

memory_access! {
    /// Writes memory. Its builder takes the value and the address.
    #[op("llvm.store", self_contained, verify = Self::check,
         format = "(`volatile` $volatile^)? $value `,` $addr
                   (`atomic` (`syncscope` `(` $syncscope^ `)`)? $ordering^)?
                   (`invariant_group` $invariant_group^)?
                   attr-dict `:` type($value) `,` type($addr)",
         implements(Effects, Store, Path, Locate))]
    pub struct StoreOp {
        #[ty(Loadable)]
        value: Operand,
        #[ty(PointerType)]
        addr: Operand,
        /// A number of bytes that divides the address. It defaults to the type's ABI alignment.
        alignment: Option<i64>,
        #[rename("volatile_")]
        volatile: Unit,
        nontemporal: Unit,
        #[rename("invariantGroup")]
        invariant_group: Unit,
        #[default(AtomicOrdering::NotAtomic)]
        ordering: AtomicOrdering,
        syncscope: Option<Ident>,
    }
}

impl StoreOp {
    fn check(self, ir: &Ir) -> Result<()> {
        let access = Access {
            ty: self.value(ir).ty(ir),
            ordering: self.ordering(ir),
            alignment: self.alignment(ir),
            syncscope: self.syncscope(ir),
        };
        access.check(ir, *self, AtomicOrdering::Acquire)
    }
}

/// What the rules for atomic accesses ask of a load or a store.
struct Access {
    ty: Type,
    ordering: AtomicOrdering,
    alignment: Option<i64>,
    syncscope: Option<Ident>,
}

impl Access {
    /// `forbidden` is the half of `acq_rel` that has no meaning for `op`.
    fn check(self, ir: &Ir, op: Op, forbidden: AtomicOrdering) -> Result<()> {
        if self.ordering == AtomicOrdering::NotAtomic {
            ensure!(self.syncscope.is_none(), op, ir, "must be atomic to have a 'syncscope'");
            return Ok(());
        }
        check_atomic_type(ir, op, self.ty)?;
        ensure!(
            self.ordering != forbidden && self.ordering != AtomicOrdering::AcqRel,
            op,
            ir,
            "cannot have the ordering '{}'",
            self.ordering.keyword()
        );
        ensure!(self.alignment.is_some(), op, ir, "is atomic, so it must have an alignment");
        Ok(())
    }
}

/// Checks that `op` can access a `ty` atomically.
pub(super) fn check_atomic_type(ir: &Ir, op: Op, ty: Type) -> Result<()> {
    ensure!(AtomicValue::accepts(ir, ty), op, ir, "cannot access '{}' atomically", ty.display(ir));
    Ok(())
}

/// Takes the next variadic argument from the `va_list` that its operand points to.
#[op("llvm.va_arg", format = "$arg attr-dict `:` functional-type($arg, $res)")]
pub struct VaArgOp {
    #[ty(PointerType)]
    arg: Operand,
    #[ty(Compatible)]
    res: OpResult,
}
