//! The attributes that say which memory accesses are independent.

use regionir::prelude::*;

use super::classes::{DistinctAttr, attr_class};

attr_class! {
    /// A node of the tree of types for type-based alias analysis (TBAA).
    TBAANodeAttr "a #llvm.tbaa_root or a #llvm.tbaa_type_desc": TBAARootAttr | TBAATypeDescriptorAttr
}

/// `#llvm.alias_scope_domain<id = distinct[0]<>>`: a family of alias scopes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, DialectAttr)]
#[dialect_attr("llvm.alias_scope_domain", alias)]
pub struct AliasScopeDomainAttr {
    /// What identifies it: a distinct attribute or a string.
    pub id: Attr,
    /// A name for people to read.
    pub description: Option<Ident>,
}

/// `#llvm.alias_scope<id = distinct[1]<>, domain = #domain>`: a set of accesses, which other
/// accesses can promise not to alias.
#[derive(Clone, Copy, Debug, PartialEq, Eq, DialectAttr)]
#[dialect_attr("llvm.alias_scope", alias, verify = Self::check_id)]
pub struct AliasScopeAttr {
    /// What identifies it: a distinct attribute or a string.
    pub id: Attr,
    /// The family that it belongs to.
    pub domain: AttrOf<AliasScopeDomainAttr>,
    /// A name for people to read.
    pub description: Option<Ident>,
}

/// `#llvm.access_group<id = distinct[0]<>>`: a set of accesses, which a loop can declare parallel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, DialectAttr)]
#[dialect_attr("llvm.access_group", alias, format = "`<` struct(params) `>`")]
pub struct AccessGroupAttr {
    /// What identifies it.
    pub id: DistinctAttr,
}

/// `#llvm.tbaa_root<id = "C">`: the root of a tree of types. Types in different trees may alias.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, DialectAttr)]
#[dialect_attr("llvm.tbaa_root", alias, format = "`` custom<RootId>($id)")]
pub struct TBAARootAttr {
    /// The name of the tree.
    pub id: Option<Ident>,
}

/// `#llvm.tbaa_member<#int, 4>`: a field of a struct, or the parent of a scalar type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, DialectAttr)]
#[dialect_attr("llvm.tbaa_member")]
pub struct TBAAMemberAttr {
    /// The type of the member.
    pub type_desc: TBAANodeAttr,
    /// The offset of the member, in bytes.
    pub offset: i64,
}

/// `#llvm.tbaa_type_desc<id = "int", members = {<#char, 0>}>`: a type of the source language.
#[derive(Clone, Debug, PartialEq, Eq, DialectAttr)]
#[dialect_attr("llvm.tbaa_type_desc", alias, readers, custom_syntax)]
pub struct TBAATypeDescriptorAttr {
    /// The name of the type.
    pub id: Ident,
    /// The fields of a struct, or the parent of a scalar type.
    pub members: Vec<TBAAMemberAttr>,
}

/// `#llvm.tbaa_tag<base_type = #pair, access_type = #int, offset = 4>`: the type of what an op
/// accesses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, DialectAttr)]
#[dialect_attr("llvm.tbaa_tag", alias, readers)]
pub struct TBAATagAttr {
    /// The type of the enclosing object.
    pub base_type: AttrOf<TBAATypeDescriptorAttr>,
    /// The type of the accessed scalar.
    pub access_type: AttrOf<TBAATypeDescriptorAttr>,
    /// The offset of the scalar in the object, in bytes.
    pub offset: i64,
    /// Whether the memory never changes.
    #[default]
    pub constant: bool,
}

/// `#llvm.mmra_tag<"amdgpu-as":"local">`: a tag that relaxes the memory model between ops whose
/// tags differ.
#[derive(Clone, Copy, Debug, PartialEq, Eq, DialectAttr)]
#[dialect_attr("llvm.mmra_tag", alias, format = "`<` $prefix `` `:` `` $suffix `>`")]
pub struct MMRATagAttr {
    /// The family of the tag.
    pub prefix: Ident,
    /// The tag within its family.
    pub suffix: Ident,
}

impl AliasScopeAttr {
    fn check_id(&self, ctx: &Context) -> Result<()> {
        match self.id.kind(ctx) {
            AttrKind::String { .. } | AttrKind::Distinct { .. } => Ok(()),
            _ => Err(Diagnostic::new("the id of a scope must be a string or a distinct attribute")),
        }
    }
}

/// Reads `<id = "name">`, `<>` or nothing.
fn parse_root_id(p: &mut Parser<'_>) -> Result<Option<Ident>> {
    if !p.eat("<") || p.eat(">") {
        return Ok(None);
    }
    p.expect("id")?;
    p.expect("=")?;
    let id = p.string()?;
    p.expect(">")?;
    Ok(Some(id))
}

fn print_root_id(p: &mut Printer<'_>, id: &Option<Ident>) {
    if let Some(id) = id {
        id.print(p.text("<id = "));
        p.text(">");
    }
}

impl TBAATypeDescriptorAttr {
    /// Reads the two fields, in either order.
    fn parse(p: &mut Parser<'_>) -> Result<Self> {
        let start = p.mark();
        let mut id = None;
        let mut members = None;
        p.list("<", ">", |p| {
            if id.is_none() && p.eat("id") {
                p.expect("=")?;
                id = Some(p.string()?);
            } else if members.is_none() && p.eat("members") {
                p.expect("=")?;
                members = Some(p.list("{", "}", TBAAMemberAttr::parse)?);
            } else {
                return Err(p.error("expected the name of a parameter that is not yet given"));
            }
            Ok(())
        })?;
        match (id, members) {
            (Some(id), Some(members)) => Ok(Self { id, members }),
            _ => Err(p.error_at(start, "expected a value for 'id' and for 'members'")),
        }
    }

    fn print(&self, p: &mut Printer<'_>) {
        self.id.print(p.text("<id = "));
        p.text(", members = {").list(&self.members, |p, member| member.print(p)).text("}>");
    }
}
