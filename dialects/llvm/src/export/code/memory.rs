//! Instructions that access memory, and the metadata that says what they alias.

use regionir::prelude::*;

use crate::attrs::{AtomicOrdering, MMRATagAttr};
use crate::export::fragment::{Node, Reference};
use crate::export::problem::{Outcome, alignment, require};
use crate::export::text::{Clause, Piece, put, quoted, when};
use crate::export::types::total_width;
use crate::export::writer::{Access, Writer};
use crate::ops::constraints::address_space;
use crate::ops::*;
use crate::types::X86AMXType;

/// The attribute that relaxes the memory model for an op.
const MMRA: &str = "llvm.mmra";

impl Writer<'_> {
    pub(super) fn alloca(&mut self, alloca: AllocaOp) -> Outcome {
        let ir = self.ir;
        require!(!alloca.elem_type(ir).is::<X86AMXType>(ir), "'x86_amx' cannot be allocated");
        let space = address_space(ir, alloca.res(ir).ty(ir));
        if let Some(stack_space) = self.symbols.triple.stack_space {
            require!(
                space == Some(stack_space),
                "the target's stack is in address space {stack_space}"
            );
        }
        put!(self.out, "alloca ", when(alloca.inalloca(ir), "inalloca "));
        put!(self.out, self.types.sized(alloca.elem_type(ir))?);
        let count = self.names.typed(alloca.array_size(ir));
        put!(self.out, Clause(", ", Some(count).filter(|&count| count != b"i32 1")));
        put!(self.out, Clause(", align ", alignment(alloca.alignment(ir))?));
        if let Some(space @ 1..) = space {
            put!(self.out, ", addrspace(", space, ")");
        }
        Ok(())
    }

    pub(super) fn load_or_store(&mut self, op: Op) -> Outcome {
        let ir = self.ir;
        let key = (op.op_name(ir), op.properties(ir));
        if !self.accesses.contains_key(key) {
            self.accesses.insert(key, describe_access(ir, op)?);
        }
        let first = op.operand_at(ir, 0);
        if self.accesses[key].is_atomic {
            self.check_atomic_size(op.results(ir).get(0).unwrap_or(first))?;
        }
        let access = &self.accesses[key];
        if let Some(result) = op.results(ir).get(0) {
            put!(self.out, "load ", access.before, self.types.sized(result.ty(ir))?, ", ");
            put!(self.out, self.names.typed(first));
        } else {
            self.types.sized(first.ty(ir))?;
            put!(self.out, "store ", access.before, self.names.typed(first), ", ");
            put!(self.out, self.names.typed(op.operand_at(ir, 1)));
        }
        put!(self.out, access.after);
        for index in 0..access.attachments.len() {
            let (prefix, node) = self.accesses[key].attachments[index];
            self.refer(prefix, Reference::Shared(node));
        }
        self.relaxations(op)
    }

    pub(super) fn atomic_update(&mut self, update: AtomicRMWOp) -> Outcome {
        let ir = self.ir;
        self.check_atomic_size(update.val(ir))?;
        put!(self.out, "atomicrmw ", when(update.volatile(ir), "volatile "));
        put!(self.out, update.bin_op(ir).keyword().trim_start_matches('_'));
        self.typed_list(update.operands(ir));
        put!(self.out, Ordering(ir, update.syncscope(ir), update.ordering(ir)));
        put!(self.out, Clause(", align ", alignment(update.alignment(ir))?));
        self.aliasing(*update);
        self.relaxations(*update)
    }

    pub(super) fn compare_exchange(&mut self, op: AtomicCmpXchgOp) -> Outcome {
        let ir = self.ir;
        self.check_atomic_size(op.val(ir))?;
        put!(self.out, "cmpxchg", when(op.weak(ir), " weak"), when(op.volatile(ir), " volatile"));
        self.typed_list(op.operands(ir));
        put!(self.out, Ordering(ir, op.syncscope(ir), op.success_ordering(ir)));
        put!(self.out, " ", op.failure_ordering(ir).keyword());
        put!(self.out, Clause(", align ", alignment(op.alignment(ir))?));
        self.aliasing(*op);
        self.relaxations(*op)
    }

    fn check_atomic_size(&mut self, value: Value) -> Outcome {
        let ir = self.ir;
        let ty = value.ty(ir);
        // The size of a pointer depends on the data layout.
        let width = total_width(ir, ty).or_else(|| Some(self.sizes.layout(ir, ty)?.size_in_bits));
        require!(
            width.is_none_or(u64::is_power_of_two),
            "the size of its value is not a power of two"
        );
        Ok(())
    }

    pub(super) fn fence(&mut self, fence: FenceOp) -> Outcome {
        let ir = self.ir;
        put!(self.out, "fence", Ordering(ir, fence.syncscope(ir), fence.ordering(ir)));
        self.relaxations(*fence)
    }

    pub(super) fn va_arg(&mut self, op: VaArgOp) {
        self.plain(*op, "va_arg");
        put!(self.out, ", ", self.names.type_of(op.res(self.ir)));
    }

    /// Writes the attachments of `op` for alias and loop analysis.
    pub(super) fn aliasing(&mut self, op: Op) {
        for (prefix, node) in aliasing_attachments(self.ir, op) {
            self.refer(prefix, Reference::Shared(node));
        }
    }

    /// Writes the attachment for the `llvm.mmra` of `op`, if it has one.
    pub(super) fn relaxations(&mut self, op: Op) -> Outcome {
        let ir = self.ir;
        let mut attrs = op.discardable_attrs(ir).iter();
        let Some(attr) = attrs.find(|attr| attr.name.as_bytes(ir) == MMRA.as_bytes()) else {
            return Ok(());
        };
        let list = attr.value.as_array(ir);
        let tags = list.unwrap_or(std::slice::from_ref(&attr.value));
        let are_tags = tags.iter().all(|tag| tag.is::<MMRATagAttr>(ir));
        require!(are_tags, "'{MMRA}' must be a #llvm.mmra_tag, or an array of them");
        match *tags {
            [] => {}
            [tag] => self.refer_to(", !mmra ", tag),
            _ => self.refer(", !mmra ", Reference::Shared(Node::List(attr.value))),
        }
        Ok(())
    }
}

/// The scope and the ordering of an atomic access, each after a space.
struct Ordering<'a>(&'a Context, Option<Ident>, AtomicOrdering);

impl Piece for Ordering<'_> {
    fn append(&self, out: &mut Vec<u8>) {
        let &Self(ctx, scope, ordering) = self;
        if let Some(scope) = scope {
            put!(*out, " syncscope(", quoted(ctx, scope), ")");
        }
        if ordering != AtomicOrdering::NotAtomic {
            put!(*out, " ", ordering.keyword());
        }
    }
}

fn describe_access(ir: &Ir, op: Op) -> Outcome<Access> {
    let has = |name: &str| op.attr(ir, name).is_some();
    let ordering = op.attr(ir, "ordering").and_then(|attr| AtomicOrdering::from_attr(ir, attr));
    let ordering = ordering.unwrap_or(AtomicOrdering::NotAtomic);
    let scope = op.attr(ir, "syncscope").and_then(|attr| attr.as_ident(ir));
    let bytes = alignment(op.attr(ir, "alignment").and_then(|attr| i64::from_attr(ir, attr)))?;
    let is_atomic = ordering != AtomicOrdering::NotAtomic;
    require!(bytes.is_some() || !is_atomic, "it is atomic, so its alignment must not be 0");

    let mut after = Vec::new();
    put!(after, Ordering(ir, scope, ordering), Clause(", align ", bytes));
    put!(after, when(has("nontemporal"), ", !nontemporal !{i32 1}"));
    put!(after, when(has("invariantGroup"), ", !invariant.group !{}"));
    if let Some(load) = op.cast::<LoadOp>(ir) {
        put!(after, when(load.invariant(ir), ", !invariant.load !{}"), load.dereferenceable(ir));
    }
    let before = match (is_atomic, has("volatile_")) {
        (true, true) => "atomic volatile ",
        (true, false) => "atomic ",
        (false, is_volatile) => when(is_volatile, "volatile "),
    };
    Ok(Access { is_atomic, before, after, attachments: aliasing_attachments(ir, op) })
}

fn aliasing_attachments(ir: &Ir, op: Op) -> Vec<(&'static str, Node)> {
    let properties = op.properties(ir).and_then(|dict| dict.as_dict(ir)).unwrap_or_default();
    let attachment = |&NamedAttr { name, value }: &NamedAttr| {
        let items = value.as_array(ir).filter(|items| !items.is_empty())?;
        match (name.as_bytes(ir), items) {
            // LLVM has one tag for an access. Without a tag, the access may alias any other.
            (b"tbaa", &[tag]) => Some((", !tbaa ", Node::Of(tag))),
            (b"alias_scopes", _) => Some((", !alias.scope ", Node::List(value))),
            (b"noalias_scopes", _) => Some((", !noalias ", Node::List(value))),
            (b"access_groups", &[group]) => Some((", !llvm.access.group ", Node::Of(group))),
            (b"access_groups", _) => Some((", !llvm.access.group ", Node::List(value))),
            _ => None,
        }
    };
    properties.iter().filter_map(attachment).collect()
}
