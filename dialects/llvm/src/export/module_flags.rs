//! The named metadata of a module: its flags, and its notes for the linker.

use regionir::FloatFormat;
use regionir::prelude::*;

use super::constants::float_text;
use super::problem::{Outcome, refuse, require};
use super::text::{comma, put, quoted};
use super::triple::{Triple, string_attr};
use super::writer::Writer;
use crate::attrs::{
    DependentLibrariesAttr, ModFlagBehavior, ModuleFlagAttr, ModuleFlagCGProfileEntryAttr,
    ModuleFlagProfileSummaryAttr,
};
use crate::ops::{FuncOp, LinkerOptionsOp, ModuleFlagsOp};

const VERSION_KEY: &str = "Debug Info Version";
/// LLVM discards debug information of any other version.
const DEBUG_INFO_VERSION: i32 = 3;

/// The flags whose value must be an integer.
const INTEGER_KEYS: &[&[u8]] = &[
    b"wchar_size",
    b"SemanticInterposition",
    b"Dwarf Version",
    b"PIE Level",
    b"aarch64-elf-pauthabi-platform",
    b"aarch64-elf-pauthabi-version",
];

/// The text of each node that some named metadata lists.
pub(super) type Nodes = Vec<Vec<u8>>;

impl Writer<'_> {
    /// The named metadata of `module`, other than its flags and its compile units.
    pub(super) fn notes(&self, module: ModuleOp) -> Outcome<Vec<(&'static str, Nodes)>> {
        let ir = self.ir;
        let strings = |items: &[Ident]| {
            let mut text = b"!{".to_vec();
            for (index, &item) in items.iter().enumerate() {
                put!(text, comma(index), "!", quoted(ir, item));
            }
            put!(text, "}");
            text
        };
        let mut named = Vec::new();
        for name in ["llvm.ident", "llvm.commandline"] {
            let text = string_attr(ir, module, name)?;
            named.push((name, Vec::from_iter(text.map(|text| strings(&[text])))));
        }
        if let Some(attr) = module.attr(ir, "llvm.dependent_libraries") {
            let Some(DependentLibrariesAttr { libs }) = attr.downcast(ir) else {
                refuse!("'llvm.dependent_libraries' must be a #llvm.dependent_libraries")
            };
            named.push(("llvm.dependent-libraries", libs.chunks(1).map(strings).collect()));
        }
        let options = module.body(ir).ops(ir).filter_map(|op| op.cast::<LinkerOptionsOp>(ir));
        named.push(("llvm.linker.options", options.map(|op| strings(&op.options(ir))).collect()));
        Ok(named)
    }

    /// The flags that `module` states, and those of `implied` that it does not.
    pub(super) fn flags(&mut self, module: ModuleOp, implied: &[(&str, i32)]) -> Outcome<Nodes> {
        let ir = self.ir;
        let mut stated = HandleMap::new();
        let mut nodes = Vec::new();
        for op in module.body(ir).ops(ir).filter_map(|op| op.cast::<ModuleFlagsOp>(ir)) {
            self.op = *op;
            for flag in op.flags(ir) {
                let key = flag.get(ir).key;
                match stated.insert(key, flag) {
                    None => nodes.push(self.flag(flag.get(ir))?),
                    Some(earlier) => {
                        require!(earlier == flag, "two flags have the key '{}'", key.display(ir));
                    }
                }
            }
        }
        let has = |key: &str| stated.contains_key(ir.ident(key));
        require!(
            has("aarch64-elf-pauthabi-platform") == has("aarch64-elf-pauthabi-version"),
            "the flags for the platform and the version of pointer authentication need each other"
        );
        for &(key, value) in implied.iter().filter(|(key, _)| !has(key)) {
            let behavior = ModFlagBehavior::Warning;
            let value = value.to_attr(ir);
            nodes.push(self.flag(ModuleFlagAttr { behavior, key: ir.ident(key), value })?);
        }
        Ok(nodes)
    }

    fn flag(
        &mut self,
        ModuleFlagAttr { behavior, key, value }: ModuleFlagAttr,
    ) -> Outcome<Vec<u8>> {
        use ModFlagBehavior::{Append, AppendUnique, Max, Min, Require};

        let ir = self.ir;
        let number = value.as_int(ir).map(|number| match value.as_bool(ir) {
            Some(truth) => Int::from(i32::from(truth)),
            None => number.wrap_signed(32),
        });
        let suits_behavior = match behavior {
            Max => number.is_some(),
            Min => number.as_ref().is_some_and(|number| !number.is_negative()),
            Append | AppendUnique => number.is_none() && value.as_ident(ir).is_none(),
            Require => false,
            _ => true,
        };
        let suits_key = match key.as_bytes(ir) {
            b"Linker Options" => false,
            name if becomes_min(name) => number.as_ref().is_some_and(|level| !level.is_negative()),
            name if name == VERSION_KEY.as_bytes() => number == Some(DEBUG_INFO_VERSION.into()),
            name => number.is_some() || !INTEGER_KEYS.contains(&name),
        };
        require!(
            suits_behavior && suits_key,
            "the flag '{}' cannot have this value with the behavior '{}'",
            key.display(ir),
            behavior.keyword()
        );

        self.out.clear();
        put!(self.out, "!{i32 ", behavior as u32, ", !", quoted(ir, key), ", ");
        if let Some(number) = number {
            put!(self.out, "i32 ", number);
        } else if let Some(text) = value.as_ident(ir) {
            put!(self.out, "!", quoted(ir, text));
        } else if let Some(summary) = value.downcast(ir) {
            self.profile_summary(&summary);
        } else {
            self.call_graph_profile(value.as_array(ir).unwrap_or_default())?;
        }
        put!(self.out, "}");
        Ok(std::mem::take(&mut self.out))
    }

    fn call_graph_profile(&mut self, entries: &[Attr]) -> Outcome {
        let ir = self.ir;
        put!(self.out, "!{");
        let entries = entries.iter().filter_map(|entry| entry.downcast(ir));
        for (index, ModuleFlagCGProfileEntryAttr { from, to, count }) in entries.enumerate() {
            put!(self.out, comma(index), "!{");
            for end in [from, to] {
                match end {
                    Some(FlatSymbolRef(name)) => {
                        let is_function = self.symbols.get(ir, name)?.is::<FuncOp>(ir);
                        require!(is_function, "@{} is not a function", name.display(ir));
                        self.typed_address(name)?;
                    }
                    None => put!(self.out, "null"),
                }
                put!(self.out, ", ");
            }
            put!(self.out, "i64 ", count, "}");
        }
        put!(self.out, "}");
        Ok(())
    }

    fn profile_summary(&mut self, summary: &ModuleFlagProfileSummaryAttr) {
        put!(self.out, "!{!{!\"ProfileFormat\", !\"", summary.format.keyword(), "\"}");
        let counts = [
            ("TotalCount", Some(summary.total_count)),
            ("MaxCount", Some(summary.max_count)),
            ("MaxInternalCount", Some(summary.max_internal_count)),
            ("MaxFunctionCount", Some(summary.max_function_count)),
            ("NumCounts", Some(summary.num_counts)),
            ("NumFunctions", Some(summary.num_functions)),
            ("IsPartialProfile", summary.is_partial_profile),
        ];
        for (name, count) in counts.into_iter().filter(|(_, count)| count.is_some()) {
            put!(self.out, ", !{!\"", name, "\", i64 ", count, "}");
        }
        let ratio = summary.partial_profile_ratio.and_then(|attr| attr.attr().as_float(self.ir));
        if let Some(ratio) = ratio.map(|ratio| float_text(ratio.convert(FloatFormat::F64))) {
            put!(self.out, ", !{!\"PartialProfileRatio\", double ", ratio, "}");
        }
        put!(self.out, ", !{!\"DetailedSummary\", !{");
        for (index, entry) in summary.detailed_summary.iter().enumerate() {
            put!(self.out, comma(index), "!{i64 ", entry.cut_off, ", i64 ", entry.min_count);
            put!(self.out, ", i64 ", entry.num_counts, "}");
        }
        put!(self.out, "}}}");
    }
}

/// Whether LLVM changes the behavior of the flag `key` to `min` as it reads the text.
fn becomes_min(key: &[u8]) -> bool {
    matches!(key, b"PIC Level" | b"branch-target-enforcement")
        || key.starts_with(b"sign-return-address")
}

/// The flags that debug information needs on the target `triple`.
pub(super) fn debug_flags(triple: &Triple) -> Vec<(&'static str, i32)> {
    let mut flags = vec![(VERSION_KEY, DEBUG_INFO_VERSION)];
    flags.extend(triple.uses_code_view.then_some(("CodeView", 1)));
    flags
}
