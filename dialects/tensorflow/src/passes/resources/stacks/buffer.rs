//! The ops that stand for making, pushing and popping a stack.

use regionir::prelude::*;

use crate::checks::ensure;
use crate::passes::resources::retyping;
use crate::tf;
use crate::tf::variables::{self, LOCAL};
use crate::tf_type::{self, ResourceType};

/// Builds ops just before the one that they replace.
struct Emitter<'a> {
    b: OpBuilder<'a>,
    loc: Loc,
    /// The shape of one element.
    shape: Vec<i64>,
    /// The type of the numbers in an element.
    scalar: Type,
}

impl<'a> Emitter<'a> {
    fn new(ir: &'a mut Ir, op: Op, shape: Vec<i64>, scalar: Type) -> Self {
        Self { loc: op.loc(ir), b: OpBuilder::before(ir, op), shape, scalar }
    }

    /// An emitter for `op`, which pushes on or pops from the stack with the variable `buffer`.
    fn for_stack(ir: &'a mut Ir, op: Op, buffer: Value) -> Self {
        let ty = held_type(ir, buffer);
        // The first dimension of a buffer counts its elements.
        let shape = static_shape(ir, ty)[1..].to_vec();
        let scalar = tf_type::element(ir, ty);
        Self::new(ir, op, shape, scalar)
    }

    fn read(&mut self, variable: Value) -> Value {
        let ty = held_type(&self.b, variable);
        variables::read(&mut self.b, self.loc, variable, ty).result_at(&self.b, 0)
    }

    fn tensor(&self, shape: &[i64], scalar: Type) -> Type {
        self.b.tensor_type(&shape.iter().copied().map(Some).collect::<Vec<_>>(), scalar)
    }

    /// The shape of `count` elements.
    fn rows(&self, count: i64) -> Vec<i64> {
        [&[count], &self.shape[..]].concat()
    }

    /// A constant of 32-bit integers.
    fn constant(&mut self, shape: &[i64], values: &[i64]) -> Value {
        let ty = self.tensor(shape, self.b.int_type(32));
        let value = self.b.dense_int_attr(ty, values.iter().copied());
        tf::constant(&mut self.b, self.loc, value.expect("the values fill the shape"))
    }

    /// A constant of rank 1.
    fn list(&mut self, values: &[i64]) -> Value {
        self.constant(&[values.len() as i64], values)
    }

    fn op<const N: usize>(&mut self, name: &str, operands: [Value; N], ty: Type) -> Value {
        tf::create(&mut self.b, name, self.loc, operands, [ty], &[]).result_at(&self.b, 0)
    }

    /// Builds the op `name`, which takes `value` and a `shape` and gives a tensor of that shape.
    fn shaped(&mut self, name: &str, value: Value, shape: &[i64]) -> Value {
        let operands = [value, self.list(shape)];
        self.op(name, operands, self.tensor(shape, self.scalar))
    }

    /// Builds the op `name`, which takes `size` and the number one.
    fn step(&mut self, name: &str, size: Value) -> Value {
        let operands = [size, self.list(&[1])];
        self.op(name, operands, size.ty(&self.b))
    }

    /// Where the element at `position` starts in the buffer.
    fn index(&mut self, position: Value) -> Value {
        let rank = self.shape.len();
        if rank == 0 {
            return position;
        }
        let operands = [position, self.list(&vec![0; rank]), self.constant(&[], &[0])];
        self.op("tf.ConcatV2", operands, self.tensor(&[rank as i64 + 1], self.b.int_type(32)))
    }

    /// Builds a local variable for values of the type `held`.
    fn variable(&mut self, held: Type) -> Value {
        let resource = ResourceType { subtypes: vec![held] }.to_type(&self.b);
        self.op(LOCAL, [], self.tensor(&[], resource))
    }

    fn assign(&mut self, handle: Value, value: Value) {
        variables::assign(&mut self.b, self.loc, handle, value);
    }
}

/// The type of the value of a buffer variable or a size variable.
fn held_type(ir: &Ir, variable: Value) -> Type {
    tf_type::subtypes(ir, variable.ty(ir))[0]
}

/// The dimensions of `ty`, which are all known.
fn static_shape(ir: &Ir, ty: Type) -> Vec<i64> {
    ty.shape(ir).unwrap_or_default().iter().flatten().copied().collect()
}

fn replace(ir: &mut Ir, op: Op, value: Value, tables: &mut SymbolTables) {
    retyping::replace(ir, op.result_at(ir, 0), value, tables);
    ir.erase_op(op);
}

/// Replaces the `tf.StackV2` `op`, whose elements have a static type. Returns its two variables.
pub(super) fn create(
    ir: &mut Ir,
    op: Op,
    element: Type,
    tables: &mut SymbolTables,
) -> Result<(Value, Value)> {
    let count = max_count(ir, op).ok_or_else(|| op.error(ir, "unknown max element count"))?;
    let shape = static_shape(ir, element);
    let fits = shape.iter().all(|&size| i32::try_from(size).is_ok());
    ensure!(fits, op, ir, "has elements whose shape does not fit 32 bits");

    let mut emitter = Emitter::new(ir, op, shape, tf_type::element(ir, element));
    let mut zero = emitter.constant(&[], &[0]);
    if emitter.scalar != emitter.b.int_type(32) {
        zero = emitter.op(tf::CAST, [zero], emitter.tensor(&[], emitter.scalar));
    }
    let zeros = emitter.shaped("tf.BroadcastTo", zero, &emitter.rows(count.into()));

    let buffer = emitter.variable(zeros.ty(&emitter.b));
    let size = emitter.variable(emitter.tensor(&[1], emitter.b.int_type(32)));
    let empty = emitter.list(&[0]);
    emitter.assign(size, empty);
    emitter.assign(buffer, zeros);
    replace(ir, op, buffer, tables);
    Ok((buffer, size))
}

/// The most elements that the stack `op` may hold, if that is a constant. A negative count stands
/// for no limit.
fn max_count(ir: &Ir, op: Op) -> Option<i32> {
    let constant =
        op.operand_at(ir, 0).defining_op(ir).filter(|source| source.name(ir) == tf::CONST)?;
    let count: i32 = constant.attr(ir, "value")?.as_elements(ir)?.ints()?.next()?.to()?;
    (count >= 0).then_some(count)
}

/// Replaces the `tf.StackPushV2` `op`.
pub(super) fn push(ir: &mut Ir, op: Op, size_variable: Value, tables: &mut SymbolTables) {
    let buffer_variable = op.operand_at(ir, 0);
    let element = op.operand_at(ir, 1);
    let mut emitter = Emitter::for_stack(ir, op, buffer_variable);
    let buffer = emitter.read(buffer_variable);
    let size = emitter.read(size_variable);

    let is_row = element.ty(&emitter.b) == emitter.tensor(&emitter.rows(1), emitter.scalar);
    let row =
        if is_row { element } else { emitter.shaped("tf.Reshape", element, &emitter.rows(1)) };
    let operands = [buffer, row, emitter.index(size)];
    let updated = emitter.op("tf.XlaDynamicUpdateSlice", operands, buffer.ty(&emitter.b));
    emitter.assign(buffer_variable, updated);
    let larger = emitter.step("tf.AddV2", size);
    emitter.assign(size_variable, larger);
    replace(ir, op, element, tables);
}

/// Replaces the `tf.StackPopV2` `op`.
pub(super) fn pop(ir: &mut Ir, op: Op, size_variable: Value, tables: &mut SymbolTables) {
    let buffer_variable = op.operand_at(ir, 0);
    let mut emitter = Emitter::for_stack(ir, op, buffer_variable);
    let buffer = emitter.read(buffer_variable);
    let size = emitter.read(size_variable);

    let smaller = emitter.step("tf.Sub", size);
    let extent = emitter.list(&emitter.rows(1));
    let operands = [buffer, emitter.index(smaller), extent];
    let row = emitter.op("tf.Slice", operands, emitter.tensor(&emitter.rows(1), emitter.scalar));
    let element = emitter.shaped("tf.Reshape", row, &emitter.shape.clone());
    emitter.assign(size_variable, smaller);
    replace(ir, op, element, tables);
}
