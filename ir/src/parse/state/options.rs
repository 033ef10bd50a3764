//! The options of the parser.

/// How to read text.
///
/// ```
/// use regionir::prelude::*;
///
/// let mut ir = Ir::new(&Context::new(Dialects::new()));
/// let mut options = ParseOptions::for_file("in.mlir");
/// options.allow_unregistered_dialects = false;
/// let error = ir.parse_with(r#""toy.nop"() : () -> ()"#, &options).unwrap_err();
/// assert!(error.to_string().starts_with("in.mlir:1:"));
/// ```
#[doc(alias = "ParserConfig")]
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ParseOptions {
    /// The name that locations and errors give the text. By default it is `<input>`.
    pub file_name: String,
    /// The number of the text's first line, if it is part of a file.
    pub first_line: u32,
    /// Whether ops, types and attributes of dialects that the context lacks are read. By default
    /// they are.
    pub allow_unregistered_dialects: bool,
    /// How the user can allow unregistered dialects, for the error that refuses one. By default it
    /// names the field above. A tool puts its own words here, such as `pass --lenient`.
    pub unregistered_dialect_hint: &'static str,
    /// How deep regions may nest. The same limit applies separately to types, attributes, locations
    /// and affine expressions, where an alias counts as the depth of its value. It counts as one
    /// level if the value's dialect [names an alias](crate::Parametric::ALIAS) for it. By default
    /// the limit is 1,000.
    pub max_nesting: usize,
    /// Whether the parsed IR is [verified](crate::Op::verify). By default it is.
    pub verify: bool,
}

impl Default for ParseOptions {
    fn default() -> Self {
        Self {
            file_name: "<input>".into(),
            first_line: 1,
            allow_unregistered_dialects: true,
            unregistered_dialect_hint: "set `ParseOptions::allow_unregistered_dialects`",
            max_nesting: 1000,
            verify: true,
        }
    }
}

impl ParseOptions {
    /// The defaults, for text of this name.
    pub fn for_file(file_name: impl Into<String>) -> Self {
        Self { file_name: file_name.into(), ..Self::default() }
    }
}
