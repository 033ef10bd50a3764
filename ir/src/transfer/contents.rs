//! Everything in ops and blocks that belongs to a context, translated for another context.
//!
//! Translating can fail, but changes no `Ir`. Storing the result cannot fail.

use super::translator::Translator;
use crate::edit::create::SplitAttrs;
use crate::parse::properties::declared_spelling;
use crate::{
    Attr, Block, Context, Diagnostic, HandleMap, Ir, Loc, NamedAttr, Op, OpName, OperationState,
    Result, Type,
};

/// The translated contents of some ops and blocks.
#[derive(Default)]
pub(super) struct Contents {
    ops: Vec<(Op, OpContents)>,
    blocks: Vec<Block>,
    /// The types of the results of all `ops`, in order.
    result_types: Vec<Type>,
    /// The type and location of each argument of all `blocks`, in order.
    arguments: Vec<(Type, Loc)>,
    names: HandleMap<OpName, OpName>,
}

struct OpContents {
    name: OpName,
    loc: Loc,
    attrs: SplitAttrs,
    resources: Option<Attr>,
}

impl Contents {
    /// Translates `ops` and `blocks`, without what is nested in them.
    pub(super) fn translate(
        ir: &Ir,
        ops: impl Iterator<Item = Op>,
        blocks: impl Iterator<Item = Block>,
        translator: &mut Translator<'_>,
    ) -> Result<Self> {
        let refusal = |error: Diagnostic| format!("cannot change its context: {}", error.message());
        let mut contents = Self::default();
        for op in ops {
            contents.add_op(ir, op, translator).map_err(|error| op.error(ir, refusal(error)))?;
        }
        for block in blocks {
            contents.blocks.push(block);
            for argument in block.arguments(ir) {
                let loc = argument.loc(ir);
                let locate = |error| {
                    Diagnostic::new(format_args!("a block argument {}", refusal(error))).at(ir, loc)
                };
                let new_type = translator.ty(argument.ty(ir)).map_err(locate)?;
                let new_loc = translator.loc(loc).map_err(locate)?;
                contents.arguments.push((new_type, new_loc));
            }
        }
        Ok(contents)
    }

    fn add_op(&mut self, ir: &Ir, op: Op, translator: &mut Translator<'_>) -> Result<()> {
        let Translator { from, to, .. } = *translator;
        let data = &ir.ops[op];
        let extras = ir.extras_of(data);
        let name =
            *self.names.entry(data.name).or_insert_with(|| to.op_name(data.name.as_bytes(from)));
        // An op that is invalid already may stay so.
        if let Err(error) = name.verify(to)
            && data.name.verify(from).is_ok()
        {
            return Err(error);
        }

        let mut attrs = SplitAttrs {
            properties: translator.optional_attr(data.properties)?,
            discardable: translator.optional_attr(extras.attrs)?,
        };
        if !has_same_properties(from, data.name, to, name)
            && name.info(to).has_named_properties(to, attrs.properties)
        {
            attrs = split_again(to, name, attrs)?;
        }
        let loc = translator.loc(data.loc)?;
        let resources = translator.optional_attr(extras.resources)?;
        self.ops.push((op, OpContents { name, loc, attrs, resources }));
        for ty in op.result_types(ir) {
            self.result_types.push(translator.ty(ty)?);
        }
        Ok(())
    }

    /// Writes the contents of each op and block into its counterpart in `ir`.
    pub(super) fn store(
        self,
        ir: &mut Ir,
        op_counterpart: impl Fn(Op) -> Op,
        block_counterpart: impl Fn(Block) -> Block,
    ) {
        let mut result_types = self.result_types.into_iter();
        for (original, OpContents { name, loc, attrs, resources }) in self.ops {
            let op = op_counterpart(original);
            let data = &mut ir.ops[op];
            data.name = name;
            data.loc = loc;
            data.properties = attrs.properties;
            ir.update_extras(op, |extras| {
                extras.attrs = attrs.discardable;
                extras.resources = resources;
            });
            for (index, ty) in (0..op.results(ir).len()).zip(&mut result_types) {
                let result = op.result_at(ir, index);
                ir.values[result].ty = ty;
            }
        }

        let mut arguments = self.arguments.into_iter();
        for block in self.blocks.into_iter().map(block_counterpart) {
            let loc_positions = ir.blocks[block].argument_locs.range();
            for (index, (position, (ty, loc))) in loc_positions.zip(&mut arguments).enumerate() {
                let argument = block.argument_at(ir, index);
                ir.values[argument].ty = ty;
                *ir.loc_lists.at_mut(position as u32) = loc;
            }
        }
    }
}

/// Whether `old` and `new` get their properties from the same schema, or from the same hook of their
/// dialect.
fn has_same_properties(from: &Context, old: OpName, to: &Context, new: OpName) -> bool {
    let hook = |ctx, name: OpName| name.dialect(ctx)?.undeclared_properties;
    let has_same_hook = || {
        let hooks = hook(from, old).zip(hook(to, new));
        hooks.is_some_and(|(old, new)| std::ptr::fn_addr_eq(old, new))
    };
    let info = new.info(to);
    info.rust_type == old.info(from).rust_type && (info.schema.is_some() || has_same_hook())
}

/// Sorts the attributes of an op into the properties that `name` declares and the rest, and adds
/// default properties, as the parser does.
fn split_again(ctx: &Context, name: OpName, attrs: SplitAttrs) -> Result<SplitAttrs> {
    let respelled = |dict: Option<Attr>| -> Vec<NamedAttr> {
        let entries = dict.and_then(|dict| dict.as_dict(ctx)).unwrap_or_default();
        let respell = |entry: &NamedAttr| NamedAttr {
            name: declared_spelling(ctx, name, entry.name),
            ..*entry
        };
        entries.iter().map(respell).collect()
    };
    let properties = respelled(attrs.properties);
    let discardable = respelled(attrs.discardable);

    let info = name.info(ctx);
    for &declared in &info.properties.names {
        let mut given =
            properties.iter().chain(&discardable).filter(|entry| entry.name == declared);
        if let Some(first) = given.next()
            && given.any(|other| other != first)
        {
            let name = declared.display(ctx);
            return Err(Diagnostic::new(format_args!("the attribute '{name}' is given twice")));
        }
    }

    let mut state = OperationState::new(name, Loc::UNKNOWN);
    state.properties =
        if properties.is_empty() { attrs.properties } else { Some(ctx.dict_attr(&properties)) };
    state.attrs.extend(discardable);
    Ok(info.split_attrs(ctx, &state))
}
