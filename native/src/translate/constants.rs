//! Constants, and the addresses of symbols.

use regionir::prelude::*;

use super::translator::{Location, Scalars, Translator};
use crate::contents::{Reference, SymbolId};
use crate::data::{Image, write_attribute};
use crate::emit::{Distance, Kind, Scalar};
use crate::refusal::{Attempt, unsupported};
use crate::shapes::{Field, kinds};
use crate::symbols::Class;
use crate::target::Placement;

/// The name of the table of thread-local globals of a module in memory. The loader supplies it.
pub(crate) const THREAD_LOCALS: &str = "regionir.thread_locals";
/// The name of a function that the loader supplies. It takes that table and the address of a
/// global's initial value, and returns the address of the running thread's copy.
pub(crate) const THREAD_LOCAL_ADDRESS: &str = "regionir.thread_local_address";

impl Translator<'_> {
    pub(super) fn constant(&mut self, value: Attr, ty: Type) -> Attempt<Scalars> {
        let ir = self.ir;
        let fields = self.fields(ty)?;
        let small = value.as_int(ir).and_then(|int| int.to::<i64>());
        if let (Some(small), &[Field { kind: kind @ Kind::Int(_), lanes: 1, .. }]) =
            (small, &*fields)
        {
            return Ok(Scalars::from_elem(self.e.int(kind, small), 1));
        }

        let mut image = Image::new(self.shapes.shape(ir, ty)?.size)?;
        write_attribute(ir, self.shapes, &mut image, (value, ty), 0)?;
        let mut scalars = Scalars::new();
        for &Field { offset, kind, lanes } in &*fields {
            for lane in 0..lanes {
                let first_bit = u64::from(8 * offset + lane * kind.width());
                let limb_at = |index| image.read_bits(first_bit + 64 * index as u64);
                scalars.push(self.e.constant(kind, limb_at));
            }
        }
        Ok(scalars)
    }

    pub(super) fn zeros(&mut self, ty: Type) -> Attempt<Scalars> {
        Ok(kinds(&self.fields(ty)?).map(|kind| self.e.zero(kind)).collect())
    }

    pub(super) fn distance(&self, id: SymbolId) -> Distance {
        let target = self.module.target;
        let is_near = match target.placement {
            Placement::Memory => {
                self.module.symbols.list[id].is_defined && target.abi.has_near_references()
            }
            // The linker puts a stub nearby for what is not.
            Placement::Object => true,
        };
        if is_near { Distance::Near } else { Distance::Far }
    }

    /// Makes the result of `op` the address of the symbol `name`.
    pub(super) fn define_address(&mut self, op: Op, name: FlatSymbolRef) -> Attempt<()> {
        let result = op.result_at(self.ir, 0);
        let id = self.module.symbols.id(self.ir, name.0)?;
        if self.module.symbols.list[id].class == Class::ThreadLocal {
            let address = self.symbol_address(id)?;
            return self.define(result, &[address]);
        }
        self.fields_of(result)?;
        self.locations.insert(result, Location::Symbol(id, self.distance(id)));
        Ok(())
    }

    pub(super) fn symbol_address(&mut self, id: SymbolId) -> Attempt<Scalar> {
        let symbol = &self.module.symbols.list[id];
        let reference = Reference::Symbol(id);
        match (symbol.class, self.module.target.placement) {
            (Class::ThreadLocal, Placement::Object) => {
                Ok(self.e.thread_local_address_of(reference))
            }
            (Class::ThreadLocal, Placement::Memory) if !symbol.is_defined => {
                unsupported("a thread-local global of another module, for code in memory")
            }
            (Class::ThreadLocal, Placement::Memory) => {
                let table = self.e.address_of(Reference::Library(THREAD_LOCALS), Distance::Far);
                let initial = self.e.address_of(reference, self.distance(id));
                Ok(self.e.call_library(THREAD_LOCAL_ADDRESS, &[table, initial], Kind::POINTER))
            }
            _ => Ok(self.e.address_of(reference, self.distance(id))),
        }
    }
}
