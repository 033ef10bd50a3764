//! The stable hashes of types, attributes and locations.
//!
//! The encoding of a node is a tag, its own fields, and then the hashes of its children.

use xxhash_rust::xxh3::xxh3_128;

use super::encoding::Encoding;
use crate::builtin::node::Node;
use crate::builtin::opaque::MentionTarget;
use crate::{
    AffineExpr, AffineKind, AffineOperator, AttrKind, Blob, Context, Dim, DistinctId, Elements,
    HandleMap, HandleSet, Ident, LocKind, Opaque, Parameters, Signedness, Type, TypeKind,
};

/// Hashes each node once.
pub(super) struct NodeHashes<'a> {
    ctx: &'a Context,
    nodes: HandleMap<Node, u128>,
    idents: HandleMap<Ident, u128>,
    affine_exprs: HandleMap<AffineExpr, u128>,
    /// A distinct identity is hashed as its position here.
    distinct_ids: HandleSet<DistinctId>,
}

impl<'a> NodeHashes<'a> {
    pub(super) fn new(ctx: &'a Context) -> Self {
        Self {
            ctx,
            nodes: HandleMap::new(),
            idents: HandleMap::new(),
            affine_exprs: HandleMap::new(),
            distinct_ids: HandleSet::new(),
        }
    }

    pub(super) fn of(&mut self, root: Node) -> u128 {
        if let Some(&hash) = self.nodes.get(root) {
            return hash;
        }
        let ctx = self.ctx;
        for node in root.bottom_up(ctx, |node| self.nodes.contains_key(node)) {
            let mut out = Encoding::default();
            match node {
                Node::Type(ty) => self.type_fields(&mut out, ty.kind(ctx)),
                Node::Attr(attr) => self.attr_fields(&mut out, attr.kind(ctx)),
                Node::Loc(loc) => self.loc_fields(&mut out, loc.kind(ctx)),
            }
            node.for_each_child(ctx, &mut |child| out.hash(self.nodes[child]));
            self.nodes.insert(node, out.finish());
        }
        self.nodes[root]
    }

    fn type_fields(&mut self, out: &mut Encoding, kind: TypeKind<'_>) {
        match kind {
            TypeKind::Int { width, signedness } => {
                out.bytes(match signedness {
                    Signedness::Signless => "!i",
                    Signedness::Signed => "!si",
                    Signedness::Unsigned => "!ui",
                });
                out.number(width);
            }
            TypeKind::Index => out.bytes("!index"),
            TypeKind::Float(format) => {
                out.bytes("!float");
                out.bytes(format.name());
            }
            TypeKind::None => out.bytes("!none"),
            TypeKind::Complex(_) => out.bytes("!complex"),
            TypeKind::Tuple(_) => out.bytes("!tuple"),
            TypeKind::Function { inputs, results: _ } => {
                out.bytes("!function");
                out.count(inputs.len());
            }
            TypeKind::Vector { shape, scalable, element: _ } => {
                out.bytes("!vector");
                dims(out, shape);
                out.list(scalable, Encoding::number);
            }
            TypeKind::Tensor { shape, element: _, encoding: _ } => {
                out.bytes("!tensor");
                out.option(shape, dims);
            }
            TypeKind::MemRef { shape, element: _, layout, memory_space: _ } => {
                out.bytes("!memref");
                out.option(shape, dims);
                out.number(layout.is_some());
            }
            TypeKind::Dialect(parameters) => {
                out.bytes("!dialect");
                self.declaration(out, parameters);
            }
            TypeKind::Opaque(opaque) => {
                out.bytes("!opaque");
                self.opaque(out, opaque);
            }
        }
    }

    fn attr_fields(&mut self, out: &mut Encoding, kind: AttrKind<'_>) {
        match kind {
            AttrKind::Unit => out.bytes("#unit"),
            AttrKind::Int(int) => {
                out.bytes("#int");
                self.number_type(out, int.ty());
                out.bytes(int.value().to_le_bytes());
            }
            AttrKind::Float(float) => {
                out.bytes("#float");
                out.bytes(float.format().name());
                out.bytes(float.to_bits().to_le_bytes());
            }
            AttrKind::String { value, ty: _ } => {
                out.bytes("#string");
                self.ident(out, value);
            }
            AttrKind::Type(_) => out.bytes("#type"),
            AttrKind::Array(_) => out.bytes("#array"),
            AttrKind::Dict(entries) => {
                out.bytes("#dict");
                out.list(entries, |out, entry| self.ident(out, entry.name));
            }
            AttrKind::SymbolRef(path) => {
                out.bytes("#symbol");
                out.list(path, |out, name| self.ident(out, name));
            }
            AttrKind::DenseArray(values) => {
                out.bytes("#dense_array");
                self.elements(out, values);
            }
            AttrKind::Dense { ty: _, values } => {
                out.bytes("#dense");
                self.elements(out, values);
            }
            AttrKind::DenseStrings { ty: _, values } => {
                out.bytes("#dense_strings");
                out.list(values, |out, value| self.ident(out, value));
            }
            AttrKind::DenseResource { ty: _, key, blob } => {
                out.bytes("#dense_resource");
                self.resource(out, key, blob);
            }
            AttrKind::Sparse { .. } => out.bytes("#sparse"),
            AttrKind::AffineMap(map) => {
                out.bytes("#affine_map");
                out.list(&[map.dims, map.symbols], Encoding::number);
                out.list(map.results, |out, expr| out.hash(self.affine_expr(expr)));
            }
            AttrKind::IntegerSet(set) => {
                out.bytes("#affine_set");
                out.list(&[set.dims, set.symbols], Encoding::number);
                out.list(set.constraints, |out, constraint| {
                    out.hash(self.affine_expr(constraint.expr));
                    out.number(constraint.is_equality);
                });
            }
            AttrKind::Strided { strides, offset } => {
                out.bytes("#strided");
                dims(out, strides);
                out.option(offset, Encoding::signed);
            }
            AttrKind::Distinct { id, value: _ } => {
                out.bytes("#distinct");
                out.count(self.distinct_ids.index_or_insert(id));
            }
            AttrKind::Loc(_) => out.bytes("#loc"),
            AttrKind::Dialect(parameters) => {
                out.bytes("#dialect");
                self.declaration(out, parameters);
            }
            AttrKind::Opaque { value, ty: _ } => {
                out.bytes("#opaque");
                self.opaque(out, value);
            }
        }
    }

    fn loc_fields(&mut self, out: &mut Encoding, kind: LocKind<'_>) {
        match kind {
            LocKind::Unknown => out.bytes("unknown"),
            LocKind::File(span) => {
                out.bytes("file");
                self.ident(out, span.file);
                out.list(
                    &[span.line, span.column, span.end_line, span.end_column],
                    Encoding::number,
                );
            }
            LocKind::Name { name, child: _ } => {
                out.bytes("name");
                self.ident(out, name);
            }
            LocKind::CallSite { .. } => out.bytes("callsite"),
            LocKind::Fused { .. } => out.bytes("fused"),
        }
    }

    fn ident(&mut self, out: &mut Encoding, ident: Ident) {
        out.hash(*self.idents.entry(ident).or_insert_with(|| xxh3_128(ident.as_bytes(self.ctx))));
    }

    /// Writes the type of a number, which does not count as a child of its attribute.
    fn number_type(&mut self, out: &mut Encoding, ty: Type) {
        out.hash(self.of(Node::Type(ty)));
    }

    fn elements(&mut self, out: &mut Encoding, elements: Elements<'_>) {
        self.number_type(out, elements.element_type());
        out.number(elements.len());
        out.bytes(elements.as_bytes());
    }

    fn resource(&mut self, out: &mut Encoding, key: Ident, blob: Option<Blob>) {
        self.ident(out, key);
        out.option(blob, |out, blob| {
            out.number(blob.alignment);
            self.ident(out, blob.data);
        });
    }

    /// Writes the name of a dialect's type or attribute, and which overload of that name it is.
    fn declaration(&self, out: &mut Encoding, parameters: Parameters<'_>) {
        let schema = parameters.schema(self.ctx);
        out.bytes(schema.name);
        let overload = schema.overload.and_then(|_| {
            let all = self.ctx.registry().parametrics.iter();
            let mut overloads = all.filter(|other| other.name == schema.name);
            overloads.position(|other| other.rust_type == schema.rust_type)
        });
        out.option(overload, Encoding::count);
    }

    /// Writes opaque text. What a name in it stands for counts, and not how the name is spelled.
    fn opaque(&mut self, out: &mut Encoding, opaque: Opaque<'_>) {
        self.ident(out, opaque.dialect);
        let mut written = 0;
        out.list(opaque.mentions, |out, mention| {
            out.bytes(&opaque.body[written..mention.start]);
            written = mention.end;
            match mention.target {
                MentionTarget::Alias(Some(_)) | MentionTarget::Symbol(_) => out.bytes("child"),
                MentionTarget::Alias(None) => {
                    out.bytes("undefined");
                    out.bytes(&opaque.body[mention.start..mention.end]);
                }
                MentionTarget::Distinct(id) => {
                    out.bytes("distinct");
                    out.count(self.distinct_ids.index_or_insert(id));
                }
                MentionTarget::Resource(key, blob) => {
                    out.bytes("resource");
                    self.resource(out, key, blob);
                }
            }
        });
        out.bytes(&opaque.body[written..]);
    }

    fn affine_expr(&mut self, root: AffineExpr) -> u128 {
        let hashes = &mut self.affine_exprs;
        for expr in root.bottom_up(self.ctx, |expr| hashes.contains_key(expr)) {
            let mut out = Encoding::default();
            match expr.kind(self.ctx) {
                AffineKind::Dim(position) => {
                    out.bytes("dim");
                    out.number(position);
                }
                AffineKind::Symbol(position) => {
                    out.bytes("symbol");
                    out.number(position);
                }
                AffineKind::Constant(value) => {
                    out.bytes("constant");
                    out.signed(value);
                }
                AffineKind::Binary(operator, lhs, rhs) => {
                    out.bytes(match operator {
                        AffineOperator::Add => "+",
                        AffineOperator::Mul => "*",
                        AffineOperator::FloorDiv => "floordiv",
                        AffineOperator::CeilDiv => "ceildiv",
                        AffineOperator::Mod => "mod",
                    });
                    out.hash(hashes[lhs]);
                    out.hash(hashes[rhs]);
                }
            }
            hashes.insert(expr, out.finish());
        }
        hashes[root]
    }
}

fn dims(out: &mut Encoding, dims: &[Dim]) {
    out.list(dims, |out, dim| out.option(dim, Encoding::signed));
}
