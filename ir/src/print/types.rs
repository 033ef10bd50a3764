//! Writing types.

use super::state::Printer;
use crate::builtin::node::Node;
use crate::stack::with_stack;
use crate::{Dim, Signedness, Type, TypeKind};

/// The text of a type is cached if it is no longer than this. Without a limit, the texts of
/// nested types would take room quadratic in their depth.
const MAX_CACHED_BYTES: usize = 4096;

/// # Types
impl Printer<'_> {
    /// Writes a type.
    #[doc(alias = "printType")]
    pub fn ty(&mut self, ty: Type) -> &mut Self {
        self.node(Node::Type(ty))
    }

    /// Writes types, with commas between.
    pub fn types(&mut self, types: impl IntoIterator<Item = Type>) -> &mut Self {
        self.list(types, |p, ty| {
            p.ty(ty);
        })
    }

    /// Writes result types in parentheses. A single type that is not a function type needs none.
    pub fn result_types(&mut self, types: impl IntoIterator<Item = Type>) -> &mut Self {
        let mut types = types.into_iter();
        match (types.next(), types.next()) {
            (Some(only), None) if only.signature(self.ctx).is_none() => self.ty(only),
            (first, second) => {
                self.text("(").types(first.into_iter().chain(second).chain(types)).text(")")
            }
        }
    }

    /// Writes ` -> ` and [result types](Self::result_types), unless there are none.
    #[doc(alias = "printOptionalArrowTypeList")]
    pub fn arrow_types(&mut self, types: impl IntoIterator<Item = Type>) -> &mut Self {
        let mut types = types.into_iter().peekable();
        if types.peek().is_some() { self.text(" -> ").result_types(types) } else { self }
    }

    /// Writes `(inputs) -> results`.
    #[doc(alias = "printFunctionalType")]
    pub fn function_type(
        &mut self,
        inputs: impl IntoIterator<Item = Type>,
        results: impl IntoIterator<Item = Type>,
    ) -> &mut Self {
        self.text("(").types(inputs).text(") -> ").result_types(results)
    }

    /// Writes sizes such as `2x?x3`.
    #[doc(alias = "printDimensionList")]
    pub fn shape(&mut self, shape: &[Dim]) -> &mut Self {
        self.separated("x", shape, |p, &size| {
            p.dim(size);
        })
    }

    pub(super) fn dim(&mut self, size: Dim) -> &mut Self {
        match size {
            Some(size) => self.number(size),
            None => self.text("?"),
        }
    }

    /// Writes a type itself, even if it has an alias.
    pub(super) fn spell_type(&mut self, ty: Type) -> &mut Self {
        match ty {
            Type::I32 => self.text("i32"),
            Type::I64 => self.text("i64"),
            Type::INDEX => self.text("index"),
            _ => self.cached_type(ty),
        }
    }

    fn cached_type(&mut self, ty: Type) -> &mut Self {
        if let Some(text) = self.type_texts.get(ty) {
            self.out.extend_from_slice(text);
            return self;
        }
        let start = self.out.len();
        with_stack(|| self.type_kind(ty.kind(self.ctx)));
        if self.out.len() - start <= MAX_CACHED_BYTES {
            self.type_texts.insert(ty, self.out[start..].into());
        }
        self
    }

    fn type_kind(&mut self, kind: TypeKind<'_>) -> &mut Self {
        match kind {
            TypeKind::Int { width, signedness } => {
                let prefix = match signedness {
                    Signedness::Signless => "i",
                    Signedness::Signed => "si",
                    Signedness::Unsigned => "ui",
                };
                self.text(prefix).number(width)
            }
            TypeKind::Index => self.text("index"),
            TypeKind::Float(format) => self.text(format.name()),
            TypeKind::None => self.text("none"),
            TypeKind::Complex(part) => self.text("complex<").ty(part).text(">"),
            TypeKind::Tuple(members) => {
                self.text("tuple<").types(members.iter().copied()).text(">")
            }
            TypeKind::Function { inputs, results } => {
                self.function_type(inputs.iter().copied(), results.iter().copied())
            }
            TypeKind::Vector { shape, scalable, element } => {
                self.text("vector<");
                for (&size, &is_scalable) in shape.iter().zip(scalable) {
                    if is_scalable {
                        self.text("[").dim(size).text("]x");
                    } else {
                        self.dim(size).text("x");
                    }
                }
                self.ty(element).text(">")
            }
            TypeKind::Tensor { shape, element, encoding } => {
                self.text("tensor<").shape_and_element(shape, element);
                if let Some(encoding) = encoding {
                    self.text(", ").attr(encoding);
                }
                self.text(">")
            }
            TypeKind::MemRef { shape, element, layout, memory_space } => {
                self.text("memref<").shape_and_element(shape, element);
                for attr in [layout, memory_space].into_iter().flatten() {
                    self.text(", ").attr_without_default_type(attr);
                }
                self.text(">")
            }
            TypeKind::Dialect(parameters) => self.text("!").declared(parameters),
            TypeKind::Opaque(opaque) => self.text("!").opaque(opaque),
        }
    }

    /// Writes `2x?xf32`, or `*xf32` if there is no shape.
    fn shape_and_element(&mut self, shape: Option<&[Dim]>, element: Type) -> &mut Self {
        match shape {
            Some([]) => self.ty(element),
            Some(shape) => self.shape(shape).text("x").ty(element),
            None => self.text("*x").ty(element),
        }
    }
}
