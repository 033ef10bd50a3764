//! Copying from another `Ir`, or from another context.

use std::any::TypeId;

use super::contents::Contents;
use super::translator::Translator;
use crate::{AnyOp, Attr, Context, Diagnostic, Ir, Loc, Mapping, Op, Result, Type};

impl Ir {
    /// Returns a detached copy of an op of another `Ir`, which may have another context.
    ///
    /// # Panics
    ///
    /// If [`try_import`](Self::try_import) panics or returns an error. An error needs two contexts
    /// whose dialects differ.
    #[track_caller]
    pub fn import<O: AnyOp>(&mut self, source: &Ir, op: O, mapping: &mut Mapping) -> O {
        Diagnostic::or_panic(self.try_import(source, op, mapping))
    }

    /// Returns a detached copy of an op of another `Ir`, which may have another context. It takes
    /// time linear in the op and in the types, attributes and locations that it holds.
    ///
    /// Each `distinct` attribute of another context gets a new identity, which is the same in all
    /// imports with this `mapping`.
    ///
    /// If the two contexts declare an op, type or attribute differently, its copy is what parsing
    /// its generic form would give. The copy is not [verified](Op::verify).
    ///
    /// ```
    /// use regionir::dialects::{self, arith};
    /// use regionir::prelude::*;
    ///
    /// let mut source = Ir::new(&Context::new(Dialects::new()));
    /// let module = source.parse(r#"%0 = "arith.constant"() {value = 7 : i9} : () -> i9"#)?;
    ///
    /// let mut ir = Ir::new(&Context::new(dialects::standard()));
    /// let copy = ir.try_import(&source, module, &mut Mapping::new())?;
    /// copy.verify(&ir)?;
    /// assert_eq!(copy.walk_of::<arith::ConstantOp>(&ir).count(), 1);
    /// # Ok::<(), Diagnostic>(())
    /// ```
    ///
    /// # Errors
    ///
    /// This `Ir` is unchanged after an error, whose [`op`](Diagnostic::op) is in `source`.
    ///
    /// - If this context's parser would refuse an op's name, a type or an attribute.
    /// - If a type or attribute is declared differently, and holds an alias, a `distinct`
    ///   attribute or a `dense_resource`.
    /// - If `O` is a typed op that this context does not have.
    ///
    /// # Panics
    ///
    /// If `op` uses an outside value or block that `mapping` does not map into this `Ir`. A handle
    /// that is valid in both, because one `Ir` is a clone of the other, needs no entry.
    #[track_caller]
    pub fn try_import<O: AnyOp>(&mut self, source: &Ir, op: O, mapping: &mut Mapping) -> Result<O> {
        let op: Op = op.into();
        if self.ctx == source.ctx {
            return Ok(O::from_op_unchecked(self.clone_from_other(source, op, mapping)));
        }
        let rust_type = op.op_name(source).info(source).rust_type;
        if rust_type == TypeId::of::<O>()
            && self.op_name(op.name(source)).info(self).rust_type != rust_type
        {
            let problem = "is not declared in the destination context: import it as a plain `Op`";
            return Err(op.error(source, problem));
        }

        let regions = op.walk(source).flat_map(|op| op.regions(source));
        let blocks = regions.flat_map(|region| region.blocks(source));
        let translator = &mut Translator::new(source, &self.ctx, mapping);
        let contents = Contents::translate(source, op.walk(source), blocks, translator)?;

        let copy = self.clone_from_other(source, op, mapping);
        contents.store(
            self,
            |op| mapping.op(op).expect("every op was copied"),
            |block| mapping.block(block).expect("every block was copied"),
        );
        Ok(O::from_op_unchecked(copy))
    }
}

/// # Copying from another context
///
/// These work as [`Ir::try_import`] does, and return the same errors.
impl Context {
    /// The copy in this context of `ty`, a type of `source`.
    pub fn import_type(&self, source: &Context, ty: Type, mapping: &mut Mapping) -> Result<Type> {
        if self == source { Ok(ty) } else { Translator::new(source, self, mapping).ty(ty) }
    }

    /// The copy in this context of `attr`, an attribute of `source`.
    pub fn import_attr(&self, source: &Context, attr: Attr, mapping: &mut Mapping) -> Result<Attr> {
        if self == source { Ok(attr) } else { Translator::new(source, self, mapping).attr(attr) }
    }

    /// The copy in this context of `loc`, a location of `source`.
    pub fn import_loc(&self, source: &Context, loc: Loc, mapping: &mut Mapping) -> Result<Loc> {
        if self == source { Ok(loc) } else { Translator::new(source, self, mapping).loc(loc) }
    }
}
