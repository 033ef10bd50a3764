//! The builder that lowers one op.

use std::cell::RefCell;
use std::collections::HashMap;
use std::fmt;
use std::ops::{Deref, DerefMut};

use regionir::UnrealizedConversionCastOp;
use regionir::prelude::*;
use regionir::transforms::conversion;

use super::options::ConvertOptions;
use super::types::TypeConverter;

/// The interface of an op that can be lowered. It overrides the built-in lowering of a standard op.
#[doc(alias = "ConvertToLLVMPatternInterface", alias = "ConvertOpToLLVMPattern")]
pub trait LowerToLlvm {
    /// Replaces or erases this op. The new ops may be of the `llvm` dialect, or any ops that can be
    /// lowered in turn. A result may be replaced with a value of its old or its lowered type.
    ///
    /// # Errors
    ///
    /// If this op cannot be lowered. The whole conversion is then undone.
    fn lower(&self, l: &mut Lowering<'_>) -> Result<()>;
}

/// What the lowerings of all ops in one symbol table share.
pub(super) struct Scope<'a> {
    pub(super) options: &'a ConvertOptions,
    pub(super) types: &'a TypeConverter,
    pub(super) casts: &'a conversion::TypeConverter<'a>,
    /// `None` if the conversion runs on an op that is not a symbol table.
    pub(super) table: Option<RefCell<SymbolTable>>,
    /// Whether an op stores an unranked memref, whose descriptor may then outlive a call.
    pub(super) stores_unranked: bool,
    /// The generated functions and globals, by the stem of their name and what they are made for.
    pub(super) generated: RefCell<HashMap<(&'static str, Attr), Op>>,
    /// The pure ops that were made in case they are needed, in order.
    pub(super) speculative: RefCell<Vec<Op>>,
}

/// An [`OpBuilder`] that inserts before the op that is being lowered, and knows the lowered types
/// and values.
pub struct Lowering<'a> {
    pub(super) b: OpBuilder<'a>,
    pub(super) scope: &'a Scope<'a>,
    pub(super) op: Op,
    pub(super) loc: Loc,
}

impl<'a> Lowering<'a> {
    pub(super) fn new(ir: &'a mut Ir, scope: &'a Scope<'a>, op: Op) -> Self {
        let loc = op.loc(ir);
        Self { b: OpBuilder::before(ir, op), scope, op, loc }
    }

    /// The location of the op that is being lowered.
    pub fn loc(&self) -> Loc {
        self.loc
    }

    /// The options of the conversion.
    pub fn options(&self) -> &'a ConvertOptions {
        self.scope.options
    }

    /// The type converter.
    pub fn types(&self) -> &'a TypeConverter {
        self.scope.types
    }

    /// The type that `ty` becomes.
    ///
    /// # Errors
    ///
    /// If `ty` cannot be lowered.
    pub fn lowered_type(&self, ty: Type) -> Result<Type> {
        self.types().convert(self, ty).map_err(|reason| type_error(self, self.op, ty, &reason))
    }

    /// `value` in its lowered type.
    ///
    /// # Errors
    ///
    /// If its type cannot be lowered.
    pub fn value(&mut self, value: Value) -> Result<Value> {
        if self.lowered_type(value.ty(self))? == value.ty(self) {
            return Ok(value);
        }
        Ok(self.scope.casts.value(&mut self.b, value))
    }

    /// The operands of the op that is being lowered, in their lowered types.
    ///
    /// # Errors
    ///
    /// If one of their types cannot be lowered.
    pub fn operands(&mut self) -> Result<Vec<Value>> {
        self.values(self.op.operands(self).to_vec())
    }

    /// Replaces the op that is being lowered with `values`, one for each result.
    ///
    /// # Errors
    ///
    /// If a value has neither the type of its result nor the type which that becomes.
    ///
    /// # Panics
    ///
    /// If the number of values is wrong.
    #[track_caller]
    pub fn replace(&mut self, values: &[Value]) -> Result<()> {
        for (value, old) in values.iter().zip(self.op.result_types(self)) {
            let new = value.ty(self);
            if new != old && new != self.lowered_type(old)? {
                let [old, new] = [old, new].map(|ty| ty.display(self));
                return Err(self.error(format_args!("a '{new}' cannot replace a '{old}'")));
            }
        }
        self.b.replace_op(self.op, values.to_vec());
        Ok(())
    }

    /// An error at the op that is being lowered, which says that it cannot be lowered for `reason`.
    pub fn error(&self, reason: impl fmt::Display) -> Diagnostic {
        self.op.error(self, format_args!("cannot be lowered: {reason}"))
    }

    pub(super) fn values(&mut self, values: Vec<Value>) -> Result<Vec<Value>> {
        values.into_iter().map(|value| self.value(value)).collect()
    }

    /// The lowered type of the first result.
    pub(super) fn result_type(&self) -> Result<Type> {
        self.lowered_type(self.op.result_at(self, 0).ty(self))
    }

    /// `value` as a value of type `ty`, through an unrealized cast if it has another type.
    pub(super) fn view_as(&mut self, value: Value, ty: Type) -> Value {
        if value.ty(self) == ty {
            return value;
        }
        let cast = self.b.create::<UnrealizedConversionCastOp>(self.loc, (&[ty][..], &[value][..]));
        cast.result_at(self, 0)
    }

    /// Runs `build` with the insertion point at `point`.
    pub(super) fn at<R>(&mut self, point: InsertionPoint, build: impl FnOnce(&mut Self) -> R) -> R {
        let saved = self.b.insertion_point();
        self.b.set_insertion_point(point);
        let result = build(self);
        self.b.set_insertion_point(saved.unwrap_or(InsertionPoint::Before(self.op)));
        result
    }

    /// Gives `new` the discardable attributes of the op that is being lowered.
    pub(super) fn copy_attrs_to(&mut self, new: Op) {
        for NamedAttr { name, value } in self.op.discardable_attrs(self).to_vec() {
            let name = name.as_bytes(self).to_vec();
            self.b.set_discardable_attr(new, name, value);
        }
    }
}

/// The error at an `op` that has the type `ty`, which cannot be lowered for `reason`.
pub(super) fn type_error(ir: &Ir, op: Op, ty: Type, reason: &Diagnostic) -> Diagnostic {
    let ty = ty.display(ir);
    op.error(ir, format_args!("has the type '{ty}', which cannot be lowered: {}", reason.message()))
}

impl<'a> Deref for Lowering<'a> {
    type Target = OpBuilder<'a>;

    fn deref(&self) -> &Self::Target {
        &self.b
    }
}

impl DerefMut for Lowering<'_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.b
    }
}

impl fmt::Debug for Lowering<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Lowering").field("op", &self.op).finish_non_exhaustive()
    }
}
