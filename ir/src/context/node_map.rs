//! Copying types, attributes and locations from one context to another.

use crate::builtin::node::Node;
use crate::builtin::opaque::{Mention, MentionTarget};
use crate::schema::parametric::ParametricId;
use crate::{
    AffineConstraint, AffineExpr, AffineKind, AffineMap, Attr, AttrKind, Blob, Context, DistinctId,
    Elements, FileSpan, HandleMap, Ident, IntegerSet, Loc, LocKind, NamedAttr, Opaque, Parameters,
    Result, Type, TypeKind,
};

/// What a [`Mapping`](crate::Mapping) remembers about each pair of contexts.
#[derive(Clone, Default)]
pub(crate) struct NodeMaps {
    /// The keys are identities, which stay unique because each map keeps its contexts alive.
    pairs: HandleMap<(usize, usize), ContextPair>,
}

#[derive(Clone)]
pub(crate) struct ContextPair {
    pub(crate) map: NodeMap,
    pub(crate) facts: HandleMap<Node, Facts>,
}

/// What is true of a node or of any of its descendants.
#[derive(Clone, Copy)]
pub(crate) struct Facts {
    /// Whether the two contexts declare it differently.
    pub(crate) is_declared_differently: bool,
    /// Whether it has a meaning that is defined outside its text: a distinct identity, a blob or an
    /// alias.
    pub(crate) needs_its_file: bool,
}

impl NodeMaps {
    pub(crate) fn between(&mut self, from: &Context, to: &Context) -> &mut ContextPair {
        self.pairs.entry((from.identity(), to.identity())).or_insert_with(|| {
            let map = NodeMap {
                from: from.clone(),
                to: to.clone(),
                copies: HandleMap::new(),
                idents: HandleMap::new(),
                affine_exprs: HandleMap::new(),
                distinct_ids: HandleMap::new(),
            };
            ContextPair { map, facts: HandleMap::new() }
        })
    }
}

/// Maps what the context `from` has interned to its copy in the context `to`.
///
/// The map rebuilds one node at a time, from the copies of its children. Its caller goes from the
/// leaves up, so nothing recurses.
#[derive(Clone)]
pub(crate) struct NodeMap {
    from: Context,
    to: Context,
    pub(crate) copies: HandleMap<Node, Node>,
    idents: HandleMap<Ident, Ident>,
    affine_exprs: HandleMap<AffineExpr, AffineExpr>,
    distinct_ids: HandleMap<DistinctId, DistinctId>,
}

impl NodeMap {
    /// A copy of `node`, whose children must have their copies already. If `node` is a dialect's
    /// type or attribute, both contexts must have its declaration.
    pub(crate) fn rebuild(&mut self, from: &Context, to: &Context, node: Node) -> Result<Node> {
        Ok(match node {
            Node::Type(ty) => Node::Type(self.rebuild_type(to, ty.kind(from))?),
            Node::Attr(attr) => Node::Attr(self.rebuild_attr(to, attr.kind(from))?),
            Node::Loc(loc) => Node::Loc(self.rebuild_loc(to, loc.kind(from))),
        })
    }

    /// The copy of `ty`, which must exist.
    pub(crate) fn ty(&self, ty: Type) -> Type {
        let Node::Type(copy) = self.copies[Node::Type(ty)] else { unreachable!("not a type") };
        copy
    }

    /// The copy of `attr`, which must exist.
    pub(crate) fn attr(&self, attr: Attr) -> Attr {
        let Node::Attr(copy) = self.copies[Node::Attr(attr)] else {
            unreachable!("not an attribute")
        };
        copy
    }

    /// The copy of `loc`, which must exist.
    pub(crate) fn loc(&self, loc: Loc) -> Loc {
        // The unknown child of a named location does not count as a child, so it may have no copy.
        if loc == Loc::UNKNOWN {
            return loc;
        }
        let Node::Loc(copy) = self.copies[Node::Loc(loc)] else { unreachable!("not a location") };
        copy
    }

    fn types(&self, types: &[Type]) -> Vec<Type> {
        types.iter().map(|&ty| self.ty(ty)).collect()
    }

    fn attrs(&self, attrs: &[Attr]) -> Vec<Attr> {
        attrs.iter().map(|&attr| self.attr(attr)).collect()
    }

    fn rebuild_type(&mut self, to: &Context, kind: TypeKind<'_>) -> Result<Type> {
        let attr = |attr: Option<Attr>| attr.map(|attr| self.attr(attr));
        // What a container accepts can depend on the dialects, so the copy is checked again.
        match kind {
            TypeKind::Int { .. } | TypeKind::Index | TypeKind::Float(_) | TypeKind::None => {
                Ok(to.intern_type(kind))
            }
            TypeKind::Complex(part) => to.try_type(TypeKind::Complex(self.ty(part))),
            TypeKind::Tuple(members) => Ok(to.tuple_type(&self.types(members))),
            TypeKind::Function { inputs, results } => {
                Ok(to.function_type(&self.types(inputs), &self.types(results)))
            }
            TypeKind::Vector { shape, scalable, element } => {
                to.try_type(TypeKind::Vector { shape, scalable, element: self.ty(element) })
            }
            TypeKind::Tensor { shape, element, encoding } => {
                let element = self.ty(element);
                to.try_type(TypeKind::Tensor { shape, element, encoding: attr(encoding) })
            }
            TypeKind::MemRef { shape, element, layout, memory_space } => {
                to.try_type(TypeKind::MemRef {
                    shape,
                    element: self.ty(element),
                    layout: attr(layout),
                    memory_space: attr(memory_space),
                })
            }
            TypeKind::Dialect(old) => {
                let new = Parameters { schema: self.schema(old), values: &self.attrs(old.values) };
                Ok(to.intern_type(TypeKind::Dialect(new)))
            }
            TypeKind::Opaque(old) => {
                let mentions = &self.mentions(old);
                let new = Opaque { dialect: self.ident(old.dialect), body: old.body, mentions };
                Ok(to.intern_type(TypeKind::Opaque(new)))
            }
        }
    }

    fn rebuild_attr(&mut self, to: &Context, kind: AttrKind<'_>) -> Result<Attr> {
        let intern = |kind: AttrKind<'_>| Ok(to.intern_attr(kind));
        match kind {
            AttrKind::Unit | AttrKind::Float(_) | AttrKind::Strided { .. } => intern(kind),
            AttrKind::Int(mut int) => {
                int.ty = self.number_type(int.ty);
                intern(AttrKind::Int(int))
            }
            AttrKind::String { value, ty } => {
                intern(AttrKind::String { value: self.ident(value), ty: ty.map(|ty| self.ty(ty)) })
            }
            AttrKind::Type(ty) => intern(AttrKind::Type(self.ty(ty))),
            AttrKind::Array(items) => intern(AttrKind::Array(&self.attrs(items))),
            AttrKind::Dict(entries) => {
                let copy = |entry: &NamedAttr| NamedAttr {
                    name: self.ident(entry.name),
                    value: self.attr(entry.value),
                };
                intern(AttrKind::Dict(&entries.iter().map(copy).collect::<Vec<_>>()))
            }
            AttrKind::SymbolRef(path) => intern(AttrKind::SymbolRef(&self.idents(path))),
            AttrKind::DenseArray(values) => intern(AttrKind::DenseArray(self.elements(values))),
            AttrKind::Dense { ty, values } => {
                intern(AttrKind::Dense { ty: self.ty(ty), values: self.elements(values) })
            }
            AttrKind::DenseStrings { ty, values } => {
                intern(AttrKind::DenseStrings { ty: self.ty(ty), values: &self.idents(values) })
            }
            AttrKind::DenseResource { ty, key, blob } => to.try_attr(AttrKind::DenseResource {
                ty: self.ty(ty),
                key: self.ident(key),
                blob: self.blob(blob),
            }),
            AttrKind::Sparse { ty, indices, values } => intern(AttrKind::Sparse {
                ty: self.ty(ty),
                indices: self.attr(indices),
                values: self.attr(values),
            }),
            AttrKind::AffineMap(map) => {
                let results: Vec<_> =
                    map.results.iter().map(|&expr| self.affine_expr(expr)).collect();
                intern(AttrKind::AffineMap(AffineMap { results: &results, ..map }))
            }
            AttrKind::IntegerSet(set) => {
                let copy = |old: &AffineConstraint| AffineConstraint {
                    expr: self.affine_expr(old.expr),
                    ..*old
                };
                let constraints: Vec<_> = set.constraints.iter().map(copy).collect();
                intern(AttrKind::IntegerSet(IntegerSet { constraints: &constraints, ..set }))
            }
            AttrKind::Distinct { id, value } => {
                intern(AttrKind::Distinct { id: self.distinct_id(id), value: self.attr(value) })
            }
            AttrKind::Loc(loc) => intern(AttrKind::Loc(self.loc(loc))),
            AttrKind::Dialect(old) => intern(AttrKind::Dialect(Parameters {
                schema: self.schema(old),
                values: &self.attrs(old.values),
            })),
            AttrKind::Opaque { value: old, ty } => {
                let mentions = &self.mentions(old);
                let value = Opaque { dialect: self.ident(old.dialect), body: old.body, mentions };
                intern(AttrKind::Opaque { value, ty: ty.map(|ty| self.ty(ty)) })
            }
        }
    }

    fn rebuild_loc(&mut self, to: &Context, kind: LocKind<'_>) -> Loc {
        match kind {
            LocKind::Unknown => Loc::UNKNOWN,
            LocKind::File(span) => {
                to.loc(LocKind::File(FileSpan { file: self.ident(span.file), ..span }))
            }
            LocKind::Name { name, child } => {
                to.loc(LocKind::Name { name: self.ident(name), child: self.loc(child) })
            }
            LocKind::CallSite { callee, caller } => {
                to.loc(LocKind::CallSite { callee: self.loc(callee), caller: self.loc(caller) })
            }
            LocKind::Fused { parts, metadata } => {
                let parts: Vec<Loc> = parts.iter().map(|&part| self.loc(part)).collect();
                let metadata = metadata.map(|attr| self.attr(attr));
                to.intern_loc(LocKind::Fused { parts: &parts, metadata })
            }
        }
    }

    /// The copy of the type of a number, which does not count as a child of its attribute.
    fn number_type(&self, ty: Type) -> Type {
        match ty.kind(&self.from) {
            TypeKind::Complex(part) => {
                self.to.intern_type(TypeKind::Complex(self.number_type(part)))
            }
            scalar => self.to.intern_type(scalar),
        }
    }

    fn elements<'a>(&self, mut elements: Elements<'a>) -> Elements<'a> {
        elements.layout.ty = self.number_type(elements.layout.ty);
        elements
    }

    fn ident(&mut self, ident: Ident) -> Ident {
        *self.idents.entry(ident).or_insert_with(|| self.to.ident(ident.as_bytes(&self.from)))
    }

    fn idents(&mut self, idents: &[Ident]) -> Vec<Ident> {
        idents.iter().map(|&ident| self.ident(ident)).collect()
    }

    fn blob(&mut self, blob: Option<Blob>) -> Option<Blob> {
        blob.map(|blob| Blob { data: self.ident(blob.data), ..blob })
    }

    fn distinct_id(&mut self, id: DistinctId) -> DistinctId {
        *self.distinct_ids.entry(id).or_insert_with(|| DistinctId(self.to.next_distinct_id()))
    }

    fn schema(&self, parameters: Parameters<'_>) -> ParametricId {
        let rust_type = parameters.schema(&self.from).rust_type;
        ParametricId::at(&self.to, self.to.registry().parametric_by_rust_type[&rust_type])
    }

    fn mentions(&mut self, opaque: Opaque<'_>) -> Vec<Mention> {
        let copy = |mention: &Mention| {
            let target = match mention.target {
                MentionTarget::Alias(value) => {
                    MentionTarget::Alias(value.map(|value| self.attr(value)))
                }
                MentionTarget::Distinct(id) => MentionTarget::Distinct(self.distinct_id(id)),
                MentionTarget::Resource(key, blob) => {
                    MentionTarget::Resource(self.ident(key), self.blob(blob))
                }
                MentionTarget::Symbol(reference) => MentionTarget::Symbol(self.attr(reference)),
            };
            Mention { target, ..*mention }
        };
        opaque.mentions.iter().map(copy).collect()
    }

    fn affine_expr(&mut self, root: AffineExpr) -> AffineExpr {
        let copies = &mut self.affine_exprs;
        for expr in root.bottom_up(&self.from, |expr| copies.contains_key(expr)) {
            let kind = match expr.kind(&self.from) {
                AffineKind::Binary(operator, lhs, rhs) => {
                    AffineKind::Binary(operator, copies[lhs], copies[rhs])
                }
                leaf => leaf,
            };
            copies.insert(expr, self.to.affine_expr(kind));
        }
        copies[root]
    }
}
