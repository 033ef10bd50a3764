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
    scalar: Type,
}

impl<'a> Emitter<'a> {
    fn new(ir: &'a mut Ir, op: Op, shape: Vec<i64>, scalar: Type) -> Self {
        Self { loc: op.loc(ir), b: OpBuilder::before(ir, op), shape, scalar }
    }

    /// Reads the buffer and the size of the stack that `op` works on.
    fn open(ir: &'a mut Ir, op: Op, size: Value) -> (Self, Value, Value) {
        let variables = [op.operand_at(ir, 0), size];
        let types = variables.map(|it| tf_type::subtypes(ir, it.ty(ir))[0]);
        let shape = types[0].shape(ir).into_iter().flatten().flatten().skip(1).copied().collect();
        let mut this = Self::new(ir, op, shape, tf_type::element(ir, types[0]));
        let [buffer, size] = [0, 1].map(|at| {
            variables::read(&mut this.b, this.loc, variables[at], types[at]).result_at(&this.b, 0)
        });
        (this, buffer, size)
    }

    fn tensor(&self, shape: &[i64], scalar: Type) -> Type {
        self.b.tensor_type(&shape.iter().copied().map(Some).collect::<Vec<_>>(), scalar)
    }

    /// The shape of `count` elements.
    fn rows(&self, count: i64) -> Vec<i64> {
        [&[count], &self.shape[..]].concat()
    }

    fn constant(&mut self, shape: &[i64], values: &[i64]) -> Value {
        let ty = self.tensor(shape, self.b.int_type(32));
        let value = self.b.dense_int_attr(ty, values.iter().copied());
        tf::constant(&mut self.b, self.loc, value.expect("the values fill the shape"))
    }

    fn list(&mut self, values: &[i64]) -> Value {
        self.constant(&[values.len() as i64], values)
    }

    fn op<const N: usize>(&mut self, name: &str, operands: [Value; N], ty: Type) -> Value {
        tf::create(&mut self.b, name, self.loc, operands, [ty], &[]).result_at(&self.b, 0)
    }

    /// The op `name` of `value` and the shape that its result has.
    fn shaped(&mut self, name: &str, value: Value, shape: &[i64]) -> Value {
        let operands = [value, self.list(shape)];
        self.op(name, operands, self.tensor(shape, self.scalar))
    }

    /// The op `name` of `size` and one.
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

    fn variable(&mut self, held: Type) -> Value {
        let resource = ResourceType { subtypes: vec![held] }.to_type(&self.b);
        self.op(LOCAL, [], self.tensor(&[], resource))
    }

    fn assign(&mut self, handle: Value, value: Value) {
        variables::assign(&mut self.b, self.loc, handle, value);
    }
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
    let shape: Vec<i64> = element.shape(ir).into_iter().flatten().flatten().copied().collect();
    let fits = shape.iter().all(|&size| i32::try_from(size).is_ok());
    ensure!(fits, op, ir, "has elements whose shape does not fit 32 bits");
    let mut e = Emitter::new(ir, op, shape, tf_type::element(ir, element));
    let mut zero = e.constant(&[], &[0]);
    if e.scalar != e.b.int_type(32) {
        zero = e.op(tf::CAST, [zero], e.tensor(&[], e.scalar));
    }
    let zeros = e.shaped("tf.BroadcastTo", zero, &e.rows(count.into()));
    let buffer = e.variable(zeros.ty(&e.b));
    let size = e.variable(e.tensor(&[1], e.b.int_type(32)));
    let empty = e.list(&[0]);
    e.assign(size, empty);
    e.assign(buffer, zeros);
    replace(ir, op, buffer, tables);
    Ok((buffer, size))
}

/// A negative count stands for no limit.
fn max_count(ir: &Ir, op: Op) -> Option<i32> {
    let constant = op.operand_at(ir, 0).defining_op(ir).filter(|it| it.name(ir) == tf::CONST)?;
    let count: i32 = constant.attr(ir, "value")?.as_elements(ir)?.ints()?.next()?.to()?;
    (count >= 0).then_some(count)
}

pub(super) fn push(ir: &mut Ir, op: Op, size_variable: Value, tables: &mut SymbolTables) {
    let buffer_variable = op.operand_at(ir, 0);
    let element = op.operand_at(ir, 1);
    let (mut e, buffer, size) = Emitter::open(ir, op, size_variable);
    let is_row = element.ty(&e.b) == e.tensor(&e.rows(1), e.scalar);
    let row = if is_row { element } else { e.shaped("tf.Reshape", element, &e.rows(1)) };
    let operands = [buffer, row, e.index(size)];
    let updated = e.op("tf.XlaDynamicUpdateSlice", operands, buffer.ty(&e.b));
    e.assign(buffer_variable, updated);
    let larger = e.step("tf.AddV2", size);
    e.assign(size_variable, larger);
    replace(ir, op, element, tables);
}

pub(super) fn pop(ir: &mut Ir, op: Op, size_variable: Value, tables: &mut SymbolTables) {
    let (mut e, buffer, size) = Emitter::open(ir, op, size_variable);
    let smaller = e.step("tf.Sub", size);
    let extent = e.list(&e.rows(1));
    let operands = [buffer, e.index(smaller), extent];
    let row = e.op("tf.Slice", operands, e.tensor(&e.rows(1), e.scalar));
    let element = e.shaped("tf.Reshape", row, &e.shape.clone());
    e.assign(size_variable, smaller);
    replace(ir, op, element, tables);
}
