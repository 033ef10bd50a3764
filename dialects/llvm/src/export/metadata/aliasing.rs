//! The nodes for alias analysis: scopes, access groups, and the types of TBAA.

use regionir::prelude::*;

use super::fields::read;
use super::table::{Metadata, kind_of};
use crate::attrs::*;
use crate::export::problem::{Outcome, refuse, require};
use crate::export::text::{Clause, put, quoted, when};

impl Metadata<'_> {
    /// Writes the node of `attr`, which has this `number`.
    pub(super) fn aliasing_node(&mut self, attr: Attr, number: usize) -> Outcome {
        let ir = self.ir;
        let string = |text: Ident| quoted(ir, text);
        match kind_of(ir, attr) {
            "access_group" => put!(self.out, "distinct !{"),
            "alias_scope_domain" => {
                let AliasScopeDomainAttr { id, description } = read(ir, attr);
                self.open_identified(id.as_ident(ir), number);
                put!(self.out, Clause(", !", description.map(string)));
            }
            "alias_scope" => {
                let AliasScopeAttr { id, domain, description } = read(ir, attr);
                self.open_identified(id.as_ident(ir), number);
                put!(self.out, ", ");
                self.operand(domain.attr())?;
                put!(self.out, Clause(", !", description.map(string)));
            }
            "mmra_tag" => {
                let MMRATagAttr { prefix, suffix } = read(ir, attr);
                put!(self.out, "!{!", string(prefix), ", !", string(suffix));
            }
            "tbaa_root" => self.open_identified(read::<TBAARootAttr>(ir, attr).id, number),
            "tbaa_type_desc" => {
                let TBAATypeDescriptorAttr { id, members } = read(ir, attr);
                put!(self.out, "!{!", string(id));
                for TBAAMemberAttr { type_desc, offset } in members {
                    put!(self.out, ", ");
                    self.operand(type_desc.attr())?;
                    put!(self.out, ", i64 ", offset);
                }
            }
            "tbaa_tag" => {
                let tag: TBAATagAttr = read(ir, attr);
                self.check_tag(tag)?;
                put!(self.out, "!{");
                self.operand(tag.base_type.attr())?;
                put!(self.out, ", ");
                self.operand(tag.access_type.attr())?;
                put!(self.out, ", i64 ", tag.offset, when(tag.constant, ", i64 1"));
            }
            kind => refuse!("LLVM IR has no node for a #llvm.{kind}"),
        }
        put!(self.out, "}");
        Ok(())
    }

    /// Starts a node whose first operand is its `name`, or else the node itself.
    fn open_identified(&mut self, name: Option<Ident>, number: usize) {
        match name {
            Some(name) => put!(self.out, "!{!", quoted(self.ir, name)),
            None => put!(self.out, "distinct !{!", number),
        }
    }

    /// Whether `ty` leads to a root through types that each have one member, at offset 0.
    fn is_scalar(&mut self, ty: Attr) -> bool {
        let ir = self.ir;
        let end = self.scalar_parents.find(ty, |ty| match members(ir, ty)[..] {
            [TBAAMemberAttr { type_desc, offset: 0 }] => Some(type_desc.attr()),
            _ => None,
        });
        end != ty && members(ir, end).is_empty()
    }

    /// Checks that the offset of `tag` leads from its base type to its access type.
    fn check_tag(&mut self, tag: TBAATagAttr) -> Outcome {
        let access_type = tag.access_type.attr();
        require!(self.is_scalar(access_type), "the access type of a TBAA tag must be a scalar");
        let mut ty = tag.base_type.attr();
        let mut offset = tag.offset as u64;
        while ty != access_type {
            let members = members(self.ir, ty);
            let start = |member: &TBAAMemberAttr| member.offset as u64;
            require!(
                members.is_sorted_by_key(start),
                "the members of a TBAA type must be in order"
            );
            let Some(member) = members.iter().rfind(|member| start(member) <= offset) else {
                break;
            };
            ty = member.type_desc.attr();
            offset -= start(member);
        }
        require!(
            ty == access_type && offset == 0,
            "the base type of a TBAA tag lacks its access type at its offset"
        );
        Ok(())
    }
}

fn members(ctx: &Context, ty: Attr) -> Vec<TBAAMemberAttr> {
    ty.downcast::<TBAATypeDescriptorAttr>(ctx).map(|ty| ty.members).unwrap_or_default()
}
