//! The casts between old values and new ones.
//!
//! The casts are the only map from old to new. A value that has become several is the result of a
//! cast from those several, which is how its users find them.

use regionir_builder::OpBuilder;
use regionir_ir::__private::sort_by_key;
use regionir_ir::{
    Definition, HandleMap, HandleSet, InsertionPoint, Ir, Loc, Op, Type,
    UnrealizedConversionCastOp, Value,
};

use super::TypeConverter;

/// A result or a block argument that is to be replaced by several, or by none.
struct Expanded {
    index: usize,
    types: Vec<Type>,
    /// The cast through which its users see it, if it has any.
    cast: Option<Op>,
}

/// # Values
impl TypeConverter<'_> {
    /// The values that `value` becomes: those that it was converted to or, failing that, the results
    /// of a cast at the insertion point.
    #[doc(alias = "getRemappedValues")]
    pub fn values(&self, b: &mut OpBuilder<'_>, value: Value) -> Vec<Value> {
        if self.has_legal_type(b, value) {
            return vec![value];
        }
        let types = self.types(b, value.ty(b));
        if types.is_empty() {
            return Vec::new();
        }
        if let Some(cast) = value.defined_by::<UnrealizedConversionCastOp>(b)
            && cast.results(b).len() == 1
            && cast.operand_types(b).eq(types.iter().copied())
        {
            return cast.operands(b).to_vec();
        }
        cast(b, value.loc(b), &[value], &types).results(b).to_vec()
    }

    /// The one value that `value` becomes.
    ///
    /// # Panics
    ///
    /// If it becomes several values, or none. [`values`](Self::values) gives those.
    #[doc(alias = "getRemappedValue")]
    #[track_caller]
    pub fn value(&self, b: &mut OpBuilder<'_>, value: Value) -> Value {
        // This panics before a cast is made.
        self.ty(b, value.ty(b));
        self.values(b, value)[0]
    }

    /// The [`values`](Self::values) of all the operands of `op`, in one list.
    #[doc(alias = "OpAdaptor")]
    pub fn operands(&self, b: &mut OpBuilder<'_>, op: impl Into<Op>) -> Vec<Value> {
        let operands = op.into().operands(b).to_vec();
        operands.into_iter().flat_map(|operand| self.values(b, operand)).collect()
    }

    /// Replaces `op` with `values`, which has the new values of all its results in one list. The
    /// users keep seeing the old types, through casts at the insertion point.
    ///
    /// # Panics
    ///
    /// If `values` does not have the types that the results become.
    #[doc(alias = "replaceOpWithMultiple")]
    #[track_caller]
    pub fn replace_op(&self, b: &mut OpBuilder<'_>, op: impl Into<Op>, values: &[Value]) {
        let op = op.into();
        let old_types: Vec<Type> = op.result_types(b).collect();
        let new_types = old_types.iter().flat_map(|&ty| self.types(b, ty));
        assert!(
            new_types.eq(values.iter().map(|value| value.ty(b))),
            "the values that replace '{}' do not have the types that its results become",
            op.name(b)
        );
        let replacements = self.regroup(b, op.loc(b), values, &old_types);
        b.replace_op(op, replacements);
    }

    /// A value of each of `old_types`, given the `values` that they become. Those of types that are
    /// not legal are the results of new casts.
    pub(super) fn regroup(
        &self,
        b: &mut OpBuilder<'_>,
        loc: Loc,
        mut values: &[Value],
        old_types: &[Type],
    ) -> Vec<Value> {
        let mut grouped = Vec::new();
        for &ty in old_types {
            let (group, rest) = values.split_at(self.types(b, ty).len());
            values = rest;
            grouped.push(match group {
                &[same] if same.ty(b) == ty => same,
                _ => cast(b, loc, group, &[ty]).result_at(b, 0),
            });
        }
        grouped
    }

    /// Gives a result or a block argument its new type. Its users get a cast to the old type.
    ///
    /// If the type becomes several types, or none, new values take the place of `value`, whose
    /// handle becomes stale.
    pub fn retype(&self, ir: &mut Ir, value: Value) {
        self.retype_all(ir, [value]);
    }

    /// [Retypes](Self::retype) `values`, with one pass over each list that they are in.
    pub(super) fn retype_all(&self, ir: &mut Ir, values: impl IntoIterator<Item = Value>) {
        let illegal: HandleSet<Value> =
            values.into_iter().filter(|&value| !self.has_legal_type(ir, value)).collect();
        let mut by_owner: HandleMap<Definition, Vec<Expanded>> = HandleMap::new();
        for value in illegal.iter() {
            let cast = insert_cast_for_users(ir, value);
            let types = self.types(ir, value.ty(ir));
            if let [ty] = types[..] {
                ir.set_type(value, ty);
            } else {
                let expanded = Expanded { index: value.index(ir), types, cast };
                by_owner.get_or_insert_with(value.definition(ir), Vec::new).push(expanded);
            }
        }
        for (owner, expanded) in by_owner {
            expand_values(ir, owner, expanded);
        }
    }
}

/// Replaces the `expanded` values of `owner`, and feeds each one's cast with its replacements.
fn expand_values(ir: &mut Ir, owner: Definition, mut expanded: Vec<Expanded>) {
    sort_by_key(&mut expanded, |value| value.index);
    for cast in expanded.iter().filter_map(|value| value.cast) {
        ir.set_operands(cast, &[]);
    }

    let replacements: Vec<_> =
        expanded.iter().map(|value| (value.index, value.types.clone())).collect();
    let new_values = match owner {
        Definition::Result(op) => {
            ir.expand_results(op, &replacements);
            op.results(ir).to_vec()
        }
        Definition::Argument(block) => {
            ir.expand_arguments(block, &replacements);
            block.arguments(ir).to_vec()
        }
    };

    let mut added = 0;
    for (removed, value) in expanded.iter().enumerate() {
        let start = value.index - removed + added;
        added += value.types.len();
        if let Some(cast) = value.cast {
            ir.set_operands(cast, &new_values[start..][..value.types.len()]);
        }
    }
}

fn cast(b: &mut OpBuilder<'_>, loc: Loc, values: &[Value], types: &[Type]) -> Op {
    *b.create::<UnrealizedConversionCastOp>(loc, (types, values))
}

/// Puts a cast to its present type between `value` and its users, if it has any. Whatever then
/// replaces or retypes the value, the users still see that type.
pub(super) fn insert_cast_for_users(ir: &mut Ir, value: Value) -> Option<Op> {
    if !value.is_used(ir) {
        return None;
    }
    let point = match value.definition(ir) {
        Definition::Result(op) => InsertionPoint::After(op),
        Definition::Argument(block) => InsertionPoint::Start(block),
    };
    let loc = value.loc(ir);
    let ty = value.ty(ir);
    let cast = cast(&mut OpBuilder::at(ir, point), loc, &[value], &[ty]);
    ir.replace_all_uses(value, cast.result_at(ir, 0));
    ir.set_operand(cast, 0, value);
    Some(cast)
}
