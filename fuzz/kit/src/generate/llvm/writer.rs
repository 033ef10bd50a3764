//! The state while one program is written.

use std::fmt;

use super::types::{Ty, list};
use crate::generate::feature::Feature;
use crate::generate::options::Options;
use crate::random::Random;

/// An SSA value.
#[derive(Clone, PartialEq)]
pub(super) struct Val {
    pub number: usize,
    pub ty: Ty,
}

impl fmt::Display for Val {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "%v{}", self.number)
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Label(usize);

impl fmt::Display for Label {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "^b{}", self.0)
    }
}

/// The address of a value that has been initialized: C's lvalue.
#[derive(Clone)]
pub(super) struct Place {
    pub pointer: Val,
    pub ty: Ty,
    pub alignment: u64,
    /// The number of the allocation's value, if the place is known to be in that one.
    pub allocation: Option<usize>,
    /// Whether all the bytes of its object are defined, padding included. Only then may the place
    /// escape, or be accessed as another type.
    pub is_raw: bool,
    pub is_writable: bool,
    pub is_volatile: bool,
}

/// A variable that always points to a raw, writable place of one type.
#[derive(Clone)]
pub(super) struct PointerVariable {
    pub slot: Val,
    pub pointee: Ty,
    /// The variables before this index in [`Scope::variables`] outlive it.
    pub outliving_count: usize,
}

/// How a function takes an argument.
#[derive(Clone, PartialEq)]
pub(super) enum Parameter {
    Value(Ty),
    /// A pointer to a raw, writable place.
    Pointer(Ty),
    ByValue {
        ty: Ty,
        is_read_only: bool,
    },
    /// How many more times the function calls itself.
    Depth,
}

#[derive(Clone)]
pub(super) struct Callee {
    pub name: String,
    pub parameters: Vec<Parameter>,
    pub result: Option<Ty>,
}

pub(super) struct Global {
    pub name: String,
    pub ty: Ty,
    pub is_constant: bool,
}

/// The target of a `break` or a `continue`.
pub(super) struct LoopExit {
    pub label: Label,
    pub is_used: bool,
}

/// What the next statement of a function can use.
#[derive(Default)]
pub(super) struct Scope {
    /// The values that are not poison, each with whether it has a use.
    pub values: Vec<(Val, bool)>,
    pub variables: Vec<Place>,
    pub pointers: Vec<PointerVariable>,
    /// The statements that end the lifetimes of variables.
    pub cleanups: Vec<String>,
    /// Where `break` and `continue` go, for each enclosing loop.
    pub loop_exits: Vec<LoopExit>,
    pub depth: usize,
}

/// The function that is being written.
#[derive(Default)]
pub(super) struct Body {
    /// The allocations at the start of the entry block.
    pub prologue: String,
    pub text: String,
    pub scope: Scope,
    /// The address of the checksum. It is `None` only while the function starts.
    pub checksum: Option<Val>,
    /// The addresses of the further results of `@main`, each of which may be poison.
    pub risky_results: Vec<Val>,
    pub result: Option<Ty>,
    /// The function itself and its [`Parameter::Depth`], until it has called itself.
    pub recursion: Option<(Callee, Val)>,
    /// How many functions are unfinished, besides this one.
    pub nesting: usize,
}

/// A statement, and how often it is chosen.
pub(super) type Weighted<'a> = (u64, fn(&mut Writer<'a>));

pub(super) struct Writer<'a> {
    pub options: &'a Options,
    pub random: Random<'a>,
    /// How many more ops the program should get.
    pub budget: usize,
    /// The numbers and vectors that this program favours.
    pub scalars: Vec<Ty>,
    pub aggregates: Vec<Ty>,
    pub statements: Vec<Weighted<'a>>,
    pub has_volatile: bool,
    /// Whether `malloc` and `free` are declared.
    pub has_heap: bool,
    /// The text of the finished functions and globals.
    pub module: String,
    pub globals: Vec<Global>,
    pub callees: Vec<Callee>,
    pub definition_count: usize,
    pub body: Body,
    pub name_count: usize,
}

/// Adds an op without a result. The arguments after the writer are those of `format!`.
macro_rules! statement {
    ($writer:expr, $($text:tt)*) => { $writer.line(&format!($($text)*)) };
}

/// Adds an op with a result of the given type, and gives that result.
macro_rules! op {
    ($writer:expr, $ty:expr, $($text:tt)*) => { $writer.define($ty, &format!($($text)*)) };
}

pub(super) use {op, statement};

impl Writer<'_> {
    pub(super) fn next_number(&mut self) -> usize {
        self.name_count += 1;
        self.name_count
    }

    /// A value that nothing defines yet.
    pub(super) fn name(&mut self, ty: &Ty) -> Val {
        Val { number: self.next_number(), ty: ty.clone() }
    }

    pub(super) fn label(&mut self) -> Label {
        Label(self.next_number())
    }

    pub(super) fn line(&mut self, text: &str) {
        self.budget = self.budget.saturating_sub(1);
        self.body.text.extend([text, "\n"]);
    }

    pub(super) fn define(&mut self, ty: &Ty, text: &str) -> Val {
        let value = self.name(ty);
        statement!(self, "{value} = {text}");
        value
    }

    /// Starts the block `label`, and gives its arguments.
    pub(super) fn start_block(&mut self, label: Label, types: &[Ty]) -> Vec<Val> {
        let arguments: Vec<_> = types.iter().map(|ty| self.name(ty)).collect();
        let declarations =
            list(arguments.iter().map(|argument| format!("{argument}: {}", argument.ty)));
        self.body.text += &format!("{label}({declarations}):\n");
        arguments
    }

    /// Lets later statements use `value`, which is not poison.
    pub(super) fn offer(&mut self, value: Val) {
        self.body.scope.values.push((value, false));
    }

    pub(super) fn has(&self, feature: Feature) -> bool {
        self.options.has(feature)
    }

    pub(super) fn one_in(&mut self, count: u64) -> bool {
        self.random.one_in(count)
    }

    /// A number below `count`, which is positive.
    pub(super) fn below(&mut self, count: u64) -> u64 {
        self.random.up_to(count - 1)
    }

    pub(super) fn choose<T: Clone>(&mut self, items: &[T]) -> T {
        self.random.pick(items).expect("there is something to choose from")
    }

    pub(super) fn scalar_type(&mut self) -> Ty {
        self.random.pick(&self.scalars).expect("a program has types")
    }

    /// A scalar type without padding.
    pub(super) fn stored_type(&mut self) -> Ty {
        let ty = self.scalar_type();
        if ty.has_padding() { Ty::Int(8 << self.below(4)) } else { ty }
    }

    /// An integer type or a vector of integers.
    pub(super) fn integer_type(&mut self) -> Ty {
        let ty = self.scalar_type();
        if let &Ty::Float(width) = ty.lane() { Ty::Int(width) } else { ty }
    }

    pub(super) fn aggregate_type(&mut self) -> Ty {
        self.random.pick(&self.aggregates).expect("a program has aggregates")
    }

    /// The type of a variable.
    pub(super) fn any_type(&mut self) -> Ty {
        if self.one_in(2) { self.aggregate_type() } else { self.scalar_type() }
    }
}

/// `label` with the values for its arguments, as a branch names it.
pub(super) fn successor(label: Label, values: &[Val]) -> String {
    if values.is_empty() {
        return label.to_string();
    }
    format!("{label}({} : {})", list(values), list(values.iter().map(|value| &value.ty)))
}
