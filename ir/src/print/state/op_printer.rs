//! The printer of ops.

use std::fmt;
use std::ops::{Deref, DerefMut};

use smallvec::SmallVec;

use super::names::Names;
use super::options::PrintOptions;
use super::printer::Printer;
use super::templates::{Template, WrittenReference};
use crate::analysis::signature_cache::SignatureCache;
use crate::{Context, Ir};

/// Writes the custom form of an op: its values, regions and successors, and through [`Printer`]
/// its tokens, types and attributes. It is only given ops that verify.
///
/// ```
/// use regionir::dialects;
/// use regionir::prelude::*;
///
/// /// Prints a value.
/// #[op("toy.print", custom_syntax)]
/// pub struct PrintOp { input: Operand }
///
/// impl PrintOp {
///     fn print(self, p: &mut OpPrinter<'_>) {
///         let ir = p.ir();
///         let input = self.input(ir);
///         p.text(" ").value(input).text(" : ").ty(input.ty(ir));
///         p.attr_dict(self, &[]);
///     }
/// #   fn parse(p: &mut OpParser<'_>, state: &mut OperationState) -> Result<()> {
/// #       p.generic_rest(state)
/// #   }
/// }
///
/// let toy = Dialect::new("toy").op::<PrintOp>();
/// let mut ir = Ir::new(&Context::new(dialects::standard().with(toy)));
/// let module = ir.parse(r#"%x = arith.constant 7 : i8  "toy.print"(%x) : (i8) -> ()"#)?;
/// assert!(module.display(&ir).to_string().contains("toy.print %c7_i8 : i8"));
/// # Ok::<(), Diagnostic>(())
/// ```
#[doc(alias = "OpAsmPrinter")]
pub struct OpPrinter<'a> {
    pub(crate) printer: Printer<'a>,
    pub(crate) ir: &'a Ir,
    pub(crate) options: PrintOptions,
    pub(crate) names: Names,
    /// How many spaces a new line starts with.
    pub(crate) indent: usize,
    /// The dialect whose prefix the ops of the current region leave out.
    pub(crate) default_dialect: Option<&'static str>,
    /// Where in the buffer the name of the last op in custom form starts.
    pub(crate) name_start: usize,
    pub(crate) templates: SignatureCache<Template>,
    /// While a template is being recorded, the operands and successors that have been written.
    pub(crate) recording: Option<SmallVec<[WrittenReference; 4]>>,
}

impl<'a> OpPrinter<'a> {
    pub(crate) fn new(
        printer: Printer<'a>,
        ir: &'a Ir,
        options: PrintOptions,
        names: Names,
    ) -> Self {
        Self {
            printer: Printer { max_elements: options.max_elements, ..printer },
            ir,
            options,
            names,
            indent: 0,
            default_dialect: Some("builtin"),
            name_start: 0,
            templates: SignatureCache::new(),
            recording: None,
        }
    }

    /// The `Ir` that is being written.
    #[inline]
    pub fn ir(&self) -> &'a Ir {
        self.ir
    }

    /// The context.
    #[inline]
    pub fn context(&self) -> &'a Context {
        self.ir
    }
}

impl<'a> Deref for OpPrinter<'a> {
    type Target = Printer<'a>;

    #[inline]
    fn deref(&self) -> &Printer<'a> {
        &self.printer
    }
}

impl DerefMut for OpPrinter<'_> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.printer
    }
}

impl fmt::Debug for OpPrinter<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.printer.fmt(f)
    }
}
