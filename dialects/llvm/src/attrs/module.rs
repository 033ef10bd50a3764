//! The attributes that describe a whole module and its target.

use regionir::prelude::*;

use super::classes::FloatAttr;
use super::enums::{ModFlagBehavior, ProfileSummaryFormatKind};

/// `#llvm.target_features<["+sse2", "-avx"]>`: the extensions of the instruction set that are on or
/// off.
#[derive(Clone, Debug, PartialEq, Eq, DialectAttr)]
#[dialect_attr("llvm.target_features", verify = Self::check_features)]
pub struct TargetFeaturesAttr {
    /// Each name, after a `+` or a `-`.
    pub features: Vec<Ident>,
}

/// `#llvm.target<triple = "x86_64-linux-gnu", chip = "skylake">`: the machine to compile for.
#[derive(Clone, Debug, PartialEq, Eq, DialectAttr)]
#[dialect_attr("llvm.target")]
pub struct TargetAttr {
    /// The target triple.
    pub triple: Ident,
    /// The processor.
    pub chip: Ident,
    /// The extensions that are on or off.
    pub features: Option<TargetFeaturesAttr>,
}

/// `#llvm.dependent_libraries<"m", "z">`: the libraries to link with.
#[derive(Clone, Debug, PartialEq, Eq, DialectAttr)]
#[dialect_attr("llvm.dependent_libraries", format = "`<` list($libs) `>`")]
pub struct DependentLibrariesAttr {
    /// The names of the libraries.
    pub libs: Vec<Ident>,
}

/// `#llvm.mlir.module_flag<error, "wchar_size", 4 : i32>`: a fact about the module that the linker
/// merges.
#[derive(Clone, Copy, Debug, PartialEq, Eq, DialectAttr)]
#[dialect_attr("llvm.mlir.module_flag", verify = Self::check_value)]
pub struct ModuleFlagAttr {
    /// How to merge it with another module's flag of the same key.
    pub behavior: ModFlagBehavior,
    /// The name of the flag.
    pub key: Ident,
    /// An integer or a string. The keys `CG Profile` and `ProfileSummary` have attributes of their
    /// own.
    pub value: Attr,
}

/// `#llvm.cgprofile_entry<from = @f, to = @g, count = 9>`: an edge of a profiled call graph.
#[derive(Clone, Copy, Debug, PartialEq, Eq, DialectAttr)]
#[dialect_attr("llvm.cgprofile_entry")]
pub struct ModuleFlagCGProfileEntryAttr {
    /// The caller.
    pub from: Option<FlatSymbolRef>,
    /// The callee.
    pub to: Option<FlatSymbolRef>,
    /// The number of calls.
    pub count: u64,
}

/// `#llvm.profile_summary_detailed<...>`: the hottest counters of a profile that make up a share of
/// its total.
#[derive(Clone, Copy, Debug, PartialEq, Eq, DialectAttr)]
#[dialect_attr("llvm.profile_summary_detailed", format = "`<` struct(params) `>`")]
pub struct ModuleFlagProfileSummaryDetailedAttr {
    /// The share, in millionths.
    pub cut_off: u32,
    /// The least of those counters.
    pub min_count: u64,
    /// The number of those counters.
    pub num_counts: u32,
}

/// `#llvm.profile_summary<format = InstrProf, ...>`: the totals of a profile.
#[derive(Clone, Debug, PartialEq, Eq, DialectAttr)]
#[dialect_attr("llvm.profile_summary")]
pub struct ModuleFlagProfileSummaryAttr {
    /// How the profile was collected.
    pub format: ProfileSummaryFormatKind,
    /// The sum of all counters.
    pub total_count: u64,
    /// The greatest counter.
    pub max_count: u64,
    /// The greatest counter that is not at the entry of a function.
    pub max_internal_count: u64,
    /// The greatest counter at the entry of a function.
    pub max_function_count: u64,
    /// The number of counters.
    pub num_counts: u64,
    /// The number of functions.
    pub num_functions: u64,
    /// 1 if the profile covers only part of the program.
    pub is_partial_profile: Option<u64>,
    /// The share of the program that a partial profile covers.
    pub partial_profile_ratio: Option<FloatAttr>,
    /// The distribution of the counters.
    #[list]
    pub detailed_summary: Vec<ModuleFlagProfileSummaryDetailedAttr>,
}

impl TargetFeaturesAttr {
    fn check_features(&self, ctx: &Context) -> Result<()> {
        for feature in self.features.iter().map(|feature| feature.as_bytes(ctx)) {
            if !matches!(feature.first(), Some(b'+' | b'-')) {
                return Err(Diagnostic::new("a target feature must start with '+' or '-'"));
            }
            if feature.contains(&b',') {
                return Err(Diagnostic::new("a target feature must not contain ','"));
            }
        }
        Ok(())
    }
}

impl ModuleFlagAttr {
    fn check_value(&self, ctx: &Context) -> Result<()> {
        let require = |holds: bool, expected: &str| {
            if holds {
                return Ok(());
            }
            let key = self.key.as_bytes(ctx).escape_ascii();
            Err(Diagnostic::new(format_args!("the value of the flag '{key}' must be {expected}")))
        };
        match self.key.as_bytes(ctx) {
            b"CG Profile" => require(
                Vec::<AttrOf<ModuleFlagCGProfileEntryAttr>>::from_attr(ctx, self.value).is_some(),
                "an array of #llvm.cgprofile_entry",
            ),
            b"ProfileSummary" => require(
                self.value.is::<ModuleFlagProfileSummaryAttr>(ctx),
                "a #llvm.profile_summary",
            ),
            _ => require(
                matches!(self.value.kind(ctx), AttrKind::Int(_) | AttrKind::String { .. }),
                "an integer or a string",
            ),
        }
    }
}
