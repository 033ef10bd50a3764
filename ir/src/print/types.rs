//! Writing types, and the symbols of dialects.

use super::Printer;
use crate::builtin::nested::Node;
use crate::builtin::opaque::MentionTarget;
use crate::parse::opaque::scan_brackets;
use crate::parse::tokens::scan;
use crate::parse::with_stack;
use crate::{Dim, Opaque, Parameters, Signedness, Type, TypeKind};

/// # Types
impl Printer<'_> {
    /// Writes a type.
    #[doc(alias = "printType")]
    #[inline]
    pub fn ty(&mut self, ty: Type) -> &mut Self {
        self.node(Node::Type(ty))
    }

    /// Writes types, with commas between.
    #[inline]
    pub fn types(&mut self, types: impl IntoIterator<Item = Type>) -> &mut Self {
        self.list(types, |p, ty| _ = p.ty(ty))
    }

    /// Writes one type bare, unless it is a function's, and any other number in parentheses.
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
        self.separated("x", shape, |p, &size| _ = p.dim(size))
    }

    pub(super) fn dim(&mut self, size: Dim) -> &mut Self {
        match size {
            Some(size) => self.number(size),
            None => self.text("?"),
        }
    }

    #[inline]
    pub(super) fn spell_type(&mut self, ty: Type) -> &mut Self {
        match ty {
            Type::I32 => self.text("i32"),
            Type::I64 => self.text("i64"),
            Type::INDEX => self.text("index"),
            _ => self.remembered_type(ty),
        }
    }

    fn remembered_type(&mut self, ty: Type) -> &mut Self {
        if let Some(text) = self.type_texts.get(&ty) {
            self.out.extend_from_slice(text);
            return self;
        }
        let start = self.out.len();
        with_stack(|| self.type_kind(ty.kind(self.ctx)));
        if self.out.len() - start <= 128 {
            self.type_texts.insert(ty, self.out[start..].into());
        }
        self
    }

    fn type_kind(&mut self, kind: TypeKind<'_>) -> &mut Self {
        match kind {
            TypeKind::Int { width, signedness: Signedness::Signless } => {
                self.text("i").number(width)
            }
            TypeKind::Int { width, signedness: Signedness::Signed } => {
                self.text("si").number(width)
            }
            TypeKind::Int { width, signedness: Signedness::Unsigned } => {
                self.text("ui").number(width)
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
                        self.text("[").dim(size).text("]x")
                    } else {
                        self.dim(size).text("x")
                    };
                }
                self.ty(element).text(">")
            }
            TypeKind::Tensor { shape, element, encoding } => {
                self.text("tensor<").shaped(shape, element);
                encoding.inspect(|&encoding| _ = self.text(", ").attr(encoding));
                self.text(">")
            }
            TypeKind::MemRef { shape, element, layout, memory_space } => {
                self.text("memref<").shaped(shape, element);
                for attr in [layout, memory_space].into_iter().flatten() {
                    self.text(", ").attr_without_default_type(attr);
                }
                self.text(">")
            }
            TypeKind::Dialect(parameters) => self.text("!").declared(parameters),
            TypeKind::Opaque(opaque) => self.text("!").opaque(opaque),
        }
    }

    fn shaped(&mut self, shape: Option<&[Dim]>, element: Type) -> &mut Self {
        match shape {
            Some([]) => self,
            Some(shape) => self.shape(shape).text("x"),
            None => self.text("*x"),
        }
        .ty(element)
    }

    pub(super) fn declared(&mut self, parameters: Parameters<'_>) -> &mut Self {
        let schema = parameters.schema(self.ctx);
        let (dialect, mnemonic) = schema.name.split_once('.').unwrap_or_default();
        self.dialect_symbol(dialect.as_bytes(), |p| {
            (schema.print)(parameters.values, p.text(mnemonic))
        })
    }

    pub(super) fn opaque(&mut self, opaque: Opaque<'_>) -> &mut Self {
        let ctx = self.ctx;
        self.dialect_symbol(opaque.dialect.as_bytes(ctx), |p| {
            let mut done = 0;
            for mention in opaque.mentions {
                let text = &opaque.body[mention.start..mention.end];
                p.bytes(&opaque.body[done..mention.start]);
                match mention.target {
                    MentionTarget::Alias(Some(value)) => {
                        p.bytes(p.definitions.mentioned(ctx.ident(text), value).as_bytes(ctx))
                    }
                    MentionTarget::Distinct(id) => p.distinct_number(id),
                    MentionTarget::Resource(key, blob) => {
                        match p.definitions.resource_key(ctx, key, blob) {
                            same if same == key => p.bytes(text),
                            other => p.keyword_or_string(other.as_bytes(ctx)),
                        }
                    }
                    MentionTarget::Alias(None) | MentionTarget::Symbol(_) => p.bytes(text),
                };
                done = mention.end;
            }
            p.bytes(&opaque.body[done..]);
        })
    }

    /// Writes `dialect.body` if that reads back, and otherwise `dialect<body>`.
    fn dialect_symbol(&mut self, dialect: &[u8], body: impl FnOnce(&mut Self)) -> &mut Self {
        let start = self.bytes(dialect).text(".").out.len();
        body(self);
        let body = &self.out[start..];
        let name_end =
            scan(body, 0, |byte| byte.is_ascii_alphanumeric() || matches!(byte, b'.' | b'_'));
        let is_closed =
            || body[name_end] == b'<' && scan_brackets(body, name_end) == Ok(body.len());
        if body.first().is_some_and(u8::is_ascii_alphabetic)
            && (name_end == body.len() || is_closed())
        {
            return self;
        }
        self.out[start - 1] = b'<';
        self.text(">")
    }
}
