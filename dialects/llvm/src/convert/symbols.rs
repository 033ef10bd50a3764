//! The symbols that lowered code needs: functions of the C library, and generated ones.

use std::cell::RefCell;

use regionir::dialects::func;
use regionir::prelude::*;

use super::library::{ALLOCATORS, is_external_function};
use super::lowering::Lowering;
use crate::{AddressOfOp, CallOp, FuncOp, FunctionType, GlobalOp, Linkage, PointerType};

/// Fills the body of a generated function, given the function and its arguments.
type BuildBody<'a> = &'a dyn Fn(&mut Lowering<'_>, FuncOp, &[Value]) -> Result<()>;

/// # Symbols
impl<'a> Lowering<'a> {
    /// Calls the external function `name`, and declares it if the module lacks it. `arguments` and
    /// `result` have lowered types. Returns the result, if there is one.
    ///
    /// # Errors
    ///
    /// If the module defines a symbol of that name, or if the conversion does not run on a module.
    #[doc(alias = "lookupOrCreateFn")]
    pub fn call_external(
        &mut self,
        name: &str,
        result: Option<Type>,
        arguments: &[Value],
    ) -> Result<Option<Value>> {
        let parameters: Vec<Type> = arguments.iter().map(|value| value.ty(self)).collect();
        let ty = self.signature(result, &parameters);
        let symbol = match self.lookup(name)? {
            Some(symbol) => symbol,
            None => {
                let declaration = self.new_function(self.ident(name), ty);
                self.add_symbol(*declaration)?;
                *declaration
            }
        };

        let lowered = symbol.cast::<FuncOp>(self);
        let exact =
            lowered.filter(|&function| Some(function.function_type(self)) == ty.downcast(self));
        let unlowered = symbol.cast::<func::FuncOp>(self);
        let has_signature = exact.is_some()
            || unlowered.is_some_and(|function| self.has_signature(function, result, &parameters));
        let is_allocator = ALLOCATORS.contains(&name) || name.starts_with("_mlir_memref_to_llvm_");
        if !(is_external_function(self, symbol) || (is_allocator && has_signature)) {
            return Err(self.name_clash(name, symbol));
        }
        if let Some(function) = exact {
            return Ok(self.call(function, arguments));
        }

        // A call by name must agree with the declaration, but a call by address need not.
        let address = match unlowered {
            Some(function) => {
                let arguments = (function.function_type(self), name);
                let address = self.b.create::<func::ConstantOp>(self.loc, arguments);
                self.value(address.result(self))?
            }
            None if lowered.is_some() => self.address_of(self.ident(name), PointerType::get(self)),
            None => return Err(self.name_clash(name, symbol)),
        };
        Ok(self.b.create::<CallOp>(self.loc, (address, ty, arguments)).results(self).next())
    }

    /// The address of a constant that holds `text` and a zero byte. Equal texts share one.
    ///
    /// # Errors
    ///
    /// If the conversion does not run on a module.
    pub fn c_string(&mut self, text: impl AsRef<[u8]>) -> Result<Value> {
        let bytes = [text.as_ref(), &[0]].concat();
        let value = self.string_attr(&bytes);
        let ty = crate::ArrayType::get(self, self.int_type(8), bytes.len() as u64);
        self.constant_global("__regionir_string", ty, value)
    }

    /// The address of a private constant of type `ty`.
    pub(super) fn constant_global(
        &mut self,
        stem: &'static str,
        ty: Type,
        value: Attr,
    ) -> Result<Value> {
        let global = match self.generated(stem, value) {
            Some(global) => global,
            None => {
                let arguments = (stem, ty, Linkage::Private, value);
                let mut state = OperationState::of::<GlobalOp>(self, self.unknown_loc(), arguments);
                state.set_property(self, GlobalOp::CONSTANT, Unit);
                let global = Ir::create_op(&mut self.b, &state);
                self.add_generated(stem, value, global)?;
                global
            }
        };
        let name = global.symbol_name(self).expect("a global has a name");
        Ok(self.address_of(name, PointerType::get(self)))
    }

    /// Calls a private function, which is generated once for each `stem`, signature and `element`
    /// type.
    pub(super) fn call_generated(
        &mut self,
        stem: &'static str,
        element: Type,
        result: Option<Type>,
        arguments: &[Value],
        build: BuildBody<'_>,
    ) -> Result<Option<Value>> {
        let parameters: Vec<Type> = arguments.iter().map(|value| value.ty(self)).collect();
        let ty = self.signature(result, &parameters);
        let key = self.type_attr(self.tuple_type(&[ty, element]));
        if let Some(function) = self.generated(stem, key).and_then(|op| op.cast(self)) {
            return Ok(self.call(function, arguments));
        }

        // The function serves many ops, so it has the location of none.
        let loc = self.loc;
        self.loc = self.unknown_loc();
        let function = self.new_function(self.ident(stem), ty);
        self.b.set_property(function, FuncOp::LINKAGE, Linkage::Internal);
        self.add_generated(stem, key, *function)?;
        self.define(function, |l, parameters| build(l, function, parameters))?;
        self.loc = loc;
        Ok(self.call(function, arguments))
    }

    /// A declaration that is in no block yet.
    pub(super) fn new_function(&mut self, name: Ident, ty: Type) -> FuncOp {
        let mut state = self.state::<FuncOp>(&[]);
        state.set_property(self, FuncOp::SYM_NAME, SymbolName(name));
        state.set_property(self, FuncOp::FUNCTION_TYPE, ty).add_empty_regions(1);
        FuncOp::from_op_unchecked(Ir::create_op(&mut self.b, &state))
    }

    /// Gives `function` an entry block, and runs `build` at its end with its arguments.
    pub(super) fn define<R>(
        &mut self,
        function: FuncOp,
        build: impl FnOnce(&mut Self, &[Value]) -> R,
    ) -> R {
        let FunctionType { params, .. } = function.function_type(self);
        let body = function.body(self);
        let entry = self.b.create_block(self.loc, &params);
        self.b.move_block(entry, BlockPosition::End(body));
        let arguments = entry.arguments(self).to_vec();
        self.at(InsertionPoint::End(entry), |l| build(l, &arguments))
    }

    pub(super) fn address_of(&mut self, name: Ident, pointer: Type) -> Value {
        self.b.create::<AddressOfOp>(self.loc, (pointer, name)).res(self)
    }

    pub(super) fn lookup(&self, name: impl AsRef<[u8]>) -> Result<Option<Op>> {
        Ok(self.table()?.borrow().lookup(self, name))
    }

    /// Fails if a call that LLVM makes to the library function `name` would reach a definition in
    /// the module.
    pub(super) fn check_not_defined(&self, name: &str) -> Result<()> {
        match self.scope.table.as_ref().and_then(|table| table.borrow().lookup(self, name)) {
            Some(symbol) if !is_external_function(self, symbol) => {
                Err(self.name_clash(name, symbol))
            }
            _ => Ok(()),
        }
    }

    /// Erases the symbol that is being lowered, and puts `symbols` in its place.
    pub(super) fn replace_symbol(&mut self, symbols: &[Op]) -> Result<()> {
        let table = self.table()?;
        let old = self.op;
        if old.parent_op(self) != Some(table.borrow().op()) {
            return Err(self.error("it is not directly in a module"));
        }
        let block = self.current_block();
        let place = old.next_op(self).map_or(InsertionPoint::End(block), InsertionPoint::Before);
        self.b.erase_op(old);
        for &symbol in symbols {
            table.borrow_mut().insert(&mut self.b, symbol, Some(place));
        }
        Ok(())
    }

    pub(super) fn table(&self) -> Result<&'a RefCell<SymbolTable>> {
        let table = self.scope.table.as_ref();
        table.ok_or_else(|| self.error("it needs a symbol: run the pass on the module"))
    }

    fn add_symbol(&mut self, symbol: Op) -> Result<()> {
        self.table()?.borrow_mut().insert(&mut self.b, symbol, None);
        Ok(())
    }

    fn generated(&self, stem: &'static str, key: Attr) -> Option<Op> {
        // The pattern that generated it may have been undone.
        self.scope.generated.borrow().get(&(stem, key)).copied().filter(|&op| self.contains(op))
    }

    fn add_generated(&mut self, stem: &'static str, key: Attr, symbol: Op) -> Result<()> {
        self.scope.generated.borrow_mut().insert((stem, key), symbol);
        self.add_symbol(symbol)
    }

    fn has_signature(&self, function: func::FuncOp, result: Option<Type>, inputs: &[Type]) -> bool {
        let (old_inputs, old_results) = function.signature(self);
        let become_same = |old: &[Type], new: &[Type]| {
            let lowered = old.iter().map(|&ty| self.types().convert(self, ty).ok());
            lowered.eq(new.iter().copied().map(Some))
        };
        become_same(old_inputs, inputs) && become_same(old_results, result.as_slice())
    }

    fn name_clash(&self, name: &str, symbol: Op) -> Diagnostic {
        let reason = format_args!("it needs the library function '{name}', which the module hides");
        self.error(reason).with_note(symbol.error(self, "has that name: rename it"))
    }
}
