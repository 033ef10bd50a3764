//! The options of the printer.

/// How to write text. By default: custom forms, and no locations.
///
/// ```
/// use regionir::dialects;
/// use regionir::prelude::*;
///
/// let mut ir = Ir::new(&Context::new(dialects::standard()));
/// let module = ir.parse("%x = arith.constant true")?;
/// let text = module.display_with(&ir, PrintOptions::GENERIC).to_string();
/// assert!(text.contains(r#"%0 = "arith.constant"() <{value = true}> : () -> i1"#));
/// # Ok::<(), Diagnostic>(())
/// ```
#[doc(alias = "OpPrintingFlags")]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct PrintOptions {
    /// Whether every op is in generic form.
    pub generic: bool,
    /// Whether locations are written.
    pub debug_info: bool,
    /// Whether to skip the verifier, which otherwise runs first so that broken IR prints in generic
    /// form. With it, printing broken IR may panic.
    pub assume_verified: bool,
    /// Whether to write types, attributes and locations in place, even in a whole file. An alias
    /// remains only where the text of an unknown dialect names it, or where the output would be huge.
    #[doc(alias = "useLocalScope")]
    pub local_scope: bool,
    /// Dense and sparse elements that list more values than this are written as
    /// `dense_resource<__elided__>`, which loses the values. A splat is always written.
    #[doc(alias = "elideLargeElementsAttrs")]
    pub max_elements: Option<u64>,
}

impl PrintOptions {
    /// The generic form, without locations.
    pub const GENERIC: Self = Self {
        generic: true,
        debug_info: false,
        assume_verified: false,
        local_scope: false,
        max_elements: None,
    };

    /// These options, with locations.
    #[must_use]
    pub const fn with_debug_info(self) -> Self {
        Self { debug_info: true, ..self }
    }
}
