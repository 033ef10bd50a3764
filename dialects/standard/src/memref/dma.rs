//! Transfers that run in the background.
//!
//! A transfer goes on accessing memory after `memref.dma_start` returns, which no list of effects
//! can express. So both ops have unknown effects.

use regionir::{Operand, op};
use regionir_ir::constraints::IndexType;
use regionir_ir::{
    BuildArgs, Diagnostic, Ir, OpParser, OpPrinter, OperationState, Result, Value, Values,
};
use regionir_transforms::patterns::Canonicalize;

use super::checks::{at_op, check_indices, require};
use super::constraints::RankedMemRef;
use super::syntax::{Subscript, parse_ranked_type, print_subscript};
use super::types::MemRefType;

/// Starts to copy elements, and returns at once. Its builder takes a [`Transfer`].
///
/// ```mlir
/// memref.dma_start %from[%i], %to[%j], %count, %tag[] : memref<64xf32>, memref<8xf32, 1>, memref<i32>
/// ```
#[op("memref.dma_start", custom_syntax, no_builder, verify = Self::check, implements(Canonicalize))]
pub struct DmaStartOp {
    arguments: Vec<Operand>,
}

/// An element of a memref.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Element {
    /// A ranked memref.
    pub memref: Value,
    /// An index for each of its dimensions.
    pub indices: Vec<Value>,
}

/// The operands of a [`DmaStartOp`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Transfer {
    /// The first element to read.
    pub source: Element,
    /// The first element to write.
    pub target: Element,
    /// The number of elements to copy.
    pub count: Value,
    /// The element by which a [`DmaWaitOp`] refers to this transfer.
    pub tag: Element,
    /// The stride and the number of elements for each stride, unless the elements are contiguous.
    pub stride: Option<[Value; 2]>,
}

impl BuildArgs<DmaStartOp> for Transfer {
    fn fill(self, _: &Ir, state: &mut OperationState) {
        let Self { source, target, count, tag, stride } = self;
        state.add_operands([source.memref]).add_operands(source.indices);
        state.add_operands([target.memref]).add_operands(target.indices);
        state.add_operands([count, tag.memref]).add_operands(tag.indices);
        state.add_operands(stride.into_iter().flatten());
    }
}

/// Takes `count` values of type `index` from `operands`.
fn take_indices(
    ir: &Ir,
    operands: &mut Values<'_>,
    count: usize,
    what: &str,
) -> Result<Vec<Value>> {
    let indices: Vec<Value> = operands.take(count).collect();
    require!(indices.len() == count, "has too few operands for {what}");
    require!(
        indices.iter().all(|index| index.ty(ir) == ir.index_type()),
        "needs values of type 'index' for {what}"
    );
    Ok(indices)
}

/// Takes a ranked memref and its indices from `operands`.
fn take_element(ir: &Ir, operands: &mut Values<'_>, what: &str) -> Result<Element> {
    let memref =
        operands.next().and_then(|memref| Some((memref, MemRefType::of(ir, memref.ty(ir))?)));
    let Some((memref, ty)) = memref else {
        return Err(Diagnostic::new(format!("needs a ranked memref for {what}")));
    };
    Ok(Element { memref, indices: take_indices(ir, operands, ty.rank(), what)? })
}

impl DmaStartOp {
    /// The operands, by their roles.
    ///
    /// # Panics
    ///
    /// If the op does not verify.
    #[track_caller]
    pub fn transfer(self, ir: &Ir) -> Transfer {
        self.try_transfer(ir).expect("the op verifies")
    }

    fn try_transfer(self, ir: &Ir) -> Result<Transfer> {
        let mut operands = self.arguments(ir);
        let source = take_element(ir, &mut operands, "its source")?;
        let target = take_element(ir, &mut operands, "its target")?;
        let count = take_indices(ir, &mut operands, 1, "its number of elements")?[0];
        let tag = take_element(ir, &mut operands, "its tag")?;
        let mut stride = None;
        if !operands.is_empty() {
            stride = take_indices(ir, &mut operands, 2, "its stride")?.try_into().ok();
        }
        require!(operands.is_empty(), "has too many operands");
        Ok(Transfer { source, target, count, tag, stride })
    }

    fn check(self, ir: &Ir) -> Result<()> {
        at_op(ir, *self, self.try_transfer(ir)).map(drop)
    }

    fn parse(p: &mut OpParser<'_>, state: &mut OperationState) -> Result<()> {
        let source = Subscript::parse(p)?;
        p.expect(",")?;
        let target = Subscript::parse(p)?;
        p.expect(",")?;
        let count = p.operand()?;
        p.expect(",")?;
        let tag = Subscript::parse(p)?;
        let start = p.mark();
        let stride = if p.eat(",") { p.operands()? } else { Vec::new() };
        if !matches!(stride.len(), 0 | 2) {
            return Err(
                p.error_at(start, "expected a stride and a number of elements for each stride")
            );
        }
        p.attr_dict(state)?;
        let mut next_type = |separator| {
            p.expect(separator)?;
            parse_ranked_type(p)
        };
        let [source_type, target_type, tag_type] =
            [next_type(":")?, next_type(",")?, next_type(",")?];

        let index_type = p.context().index_type();
        state.add_operands(source.resolve(p, source_type)?);
        state.add_operands(target.resolve(p, target_type)?);
        state.add_operands([p.resolve(count, index_type)?]);
        state.add_operands(tag.resolve(p, tag_type)?);
        state.add_operands(p.resolve_all(&stride, &vec![index_type; stride.len()])?);
        Ok(())
    }

    fn print(self, p: &mut OpPrinter<'_>) {
        let ir = p.ir();
        let Transfer { source, target, count, tag, stride } = self.transfer(ir);
        print_subscript(p.text(" "), source.memref, source.indices[..].into());
        print_subscript(p.text(", "), target.memref, target.indices[..].into());
        print_subscript(p.text(", ").value(count).text(", "), tag.memref, tag.indices[..].into());
        if let Some(stride) = stride {
            p.text(", ").values(stride);
        }
        p.attr_dict(self, &[]).text(" : ");
        p.types([source, target, tag].map(|element| element.memref.ty(ir)));
    }
}

/// Waits until the transfer with this tag has copied `count` elements.
///
/// ```mlir
/// memref.dma_wait %tag[], %count : memref<i32>
/// ```
#[op("memref.dma_wait", verify = Self::check, implements(Canonicalize),
     format = "$tag `[` $indices `]` `,` $count attr-dict `:` type($tag)")]
pub struct DmaWaitOp {
    #[ty(RankedMemRef)]
    tag: Operand,
    #[ty(= IndexType)]
    indices: Vec<Operand>,
    #[ty(= IndexType)]
    count: Operand,
}

impl DmaWaitOp {
    fn check(self, ir: &Ir) -> Result<()> {
        check_indices(ir, *self, self.tag(ir), self.indices(ir))
    }
}
