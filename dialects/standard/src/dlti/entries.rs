//! Lists of keys and values, which most attributes of this dialect are.

use std::collections::HashSet;

use regionir_ir::layout::{LayoutEntry, LayoutKey};
use regionir_ir::{
    Attr, AttrValue, Context, Diagnostic, Ident, Parametric, Parser, Printer, Result,
};

/// `#dlti.dl_entry<index, 32>`: one entry by itself. In a list, it is another way to write
/// `index = 32`.
#[doc(alias = "DataLayoutEntryAttr")]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct EntryAttr(pub LayoutEntry);

impl regionir_ir::DialectAttr for EntryAttr {}

impl Parametric for EntryAttr {
    const NAME: &'static str = "dlti.dl_entry";

    fn to_parameters(&self, ctx: &Context) -> Vec<Attr> {
        to_parameters(ctx, &[self.0])
    }

    fn from_parameters(ctx: &Context, parameters: &[Attr]) -> Option<Self> {
        from_parameters(ctx, parameters)?.pop().map(Self)
    }

    fn parse_body(p: &mut Parser<'_>) -> Result<Self> {
        p.expect("<")?;
        let entry = parse_pair(p, ",")?;
        p.expect(">")?;
        Ok(Self(entry))
    }

    fn print_body(&self, p: &mut Printer<'_>) {
        print_pair(p.text("<"), self.0, ", ");
        p.text(">");
    }
}

/// Each key, followed by its value.
pub(super) fn to_parameters(ctx: &Context, entries: &[LayoutEntry]) -> Vec<Attr> {
    entries.iter().flat_map(|entry| [key_attr(ctx, entry.key), entry.value]).collect()
}

/// The inverse of [`to_parameters`].
pub(super) fn from_parameters(ctx: &Context, parameters: &[Attr]) -> Option<Vec<LayoutEntry>> {
    let entry = |pair: &[Attr]| {
        let &[key, value] = pair else { return None };
        let name = || Ident::from_attr(ctx, key).map(LayoutKey::Name);
        Some(LayoutEntry { key: key.as_type(ctx).map(LayoutKey::Type).or_else(name)?, value })
    };
    parameters.chunks(2).map(entry).collect()
}

fn key_attr(ctx: &Context, key: LayoutKey) -> Attr {
    match key {
        LayoutKey::Type(ty) => ctx.type_attr(ty),
        LayoutKey::Name(name) => name.to_attr(ctx),
    }
}

/// Reads `<key = value, ...>`, in which an item may also be an [`EntryAttr`].
pub(super) fn parse_list(p: &mut Parser<'_>) -> Result<Vec<LayoutEntry>> {
    p.list("<", ">", |p| {
        if !p.is_next("#") {
            return parse_pair(p, "=");
        }
        let start = p.mark();
        match p.attr()?.downcast(p.context()) {
            Some(EntryAttr(entry)) => Ok(entry),
            None => Err(p.error_at(start, "expected a #dlti.dl_entry")),
        }
    })
}

fn parse_pair(p: &mut Parser<'_>, separator: &str) -> Result<LayoutEntry> {
    let key = if p.is_next("\"") { LayoutKey::Name(p.string()?) } else { LayoutKey::Type(p.ty()?) };
    p.expect(separator)?;
    Ok(LayoutEntry { key, value: p.attr()? })
}

pub(super) fn print_list(p: &mut Printer<'_>, entries: &[LayoutEntry]) {
    p.text("<").list(entries, |p, &entry| print_pair(p, entry, " = ")).text(">");
}

fn print_pair(p: &mut Printer<'_>, entry: LayoutEntry, separator: &str) {
    p.attr(key_attr(p.context(), entry.key)).text(separator).attr(entry.value);
}

/// Checks that no key is empty or repeated.
pub(super) fn check_keys(ctx: &Context, entries: &[LayoutEntry]) -> Result<()> {
    let mut seen = HashSet::new();
    for entry in entries {
        if matches!(entry.key, LayoutKey::Name(name) if name.as_bytes(ctx).is_empty()) {
            return Err(Diagnostic::new("a key must not be empty"));
        }
        if !seen.insert(entry.key) {
            let key = key_attr(ctx, entry.key).display(ctx);
            return Err(Diagnostic::new(format_args!("the key {key} is repeated")));
        }
    }
    Ok(())
}
