//! The state of translating one function, and the scalars of each SSA value.

use std::ops::Range;
use std::rc::Rc;

use cranelift_codegen::ir as clif;
use regionir::prelude::*;
use smallvec::{SmallVec, smallvec};

use super::frame::{Frame, Place};
use crate::contents::{Reference, SymbolId};
use crate::emit::{Address, Distance, Emitter, Kind, Scalar};
use crate::refusal::{Attempt, invalid};
use crate::shapes::{Field, Shapes, kinds};
use crate::symbols::Symbols;
use crate::target::Target;

pub(super) type Scalars = SmallVec<[Scalar; 2]>;

/// The module that functions are compiled for. The function itself can lie in another `Ir`.
#[derive(Clone, Copy)]
pub(crate) struct Module<'a> {
    pub(crate) ir: &'a Ir,
    pub(crate) symbols: &'a Symbols,
    pub(crate) target: &'a Target,
}

/// Where the scalars of a value are.
#[derive(Clone)]
pub(super) enum Location {
    /// Positions in the translator's list.
    Scalars(Range<usize>),
    /// In a place of its own, where a `longjmp` finds it unchanged.
    Saved(Place, Rc<[Field]>),
    /// The address of a symbol. Computing it at each use is cheaper than keeping it in a register.
    Symbol(SymbolId, Distance),
    /// The address of a fixed allocation, which is computed at each use too.
    Allocation(Place),
    /// A pointer plus a small constant, which a load or a store adds by itself.
    Displaced(Scalar, i32),
}

pub(super) struct Translator<'a> {
    pub(super) ir: &'a Ir,
    pub(super) module: Module<'a>,
    pub(super) shapes: &'a mut Shapes,
    pub(super) e: Emitter<'a>,
    pub(super) frame: Frame,
    pub(super) body: Region,
    pub(super) blocks: HandleMap<Block, (clif::Block, Scalars)>,
    pub(super) locations: HandleMap<Value, Location>,
    pub(super) scalars: Vec<Scalar>,
    /// How many calls that can return twice are still to be translated. Cranelift reuses the
    /// register or spill slot of a value after its last use, which a `longjmp` goes back before.
    /// So until the last such call, each value is saved in memory.
    pub(super) setjmps_left: usize,
    /// The address at which the function writes its result, if the caller passes one.
    pub(super) result_address: Option<Location>,
    /// The save area of a variadic function, which starts with a fresh `va_list`.
    pub(super) variadic_area: Option<Place>,
}

impl Translator<'_> {
    pub(super) fn fields(&mut self, ty: Type) -> Attempt<Rc<[Field]>> {
        self.shapes.fields(self.ir, ty)
    }

    pub(super) fn fields_of(&mut self, value: Value) -> Attempt<Rc<[Field]>> {
        self.fields(value.ty(self.ir))
    }

    /// The first scalar or vector in the result of `op`.
    pub(super) fn result_field(&mut self, op: Op) -> Attempt<Field> {
        let Some(result) = op.results(self.ir).get(0) else { return invalid("it needs a result") };
        self.fields_of(result)?.first().copied().map_or_else(wrong_types, Ok)
    }

    pub(super) fn define(&mut self, value: Value, scalars: &[Scalar]) -> Attempt<()> {
        let fields = self.fields_of(value)?;
        if !kinds(&fields).eq(scalars.iter().map(|scalar| scalar.kind)) {
            return wrong_types();
        }
        let location = self.keep(fields, scalars)?;
        self.locations.insert(value, location);
        Ok(())
    }

    /// Puts `scalars` where later code finds them.
    pub(super) fn keep(&mut self, fields: Rc<[Field]>, scalars: &[Scalar]) -> Attempt<Location> {
        if self.setjmps_left == 0 {
            let start = self.scalars.len();
            self.scalars.extend(scalars);
            return Ok(Location::Scalars(start..self.scalars.len()));
        }
        let end_of = |last: &Field| last.offset + last.lanes * last.kind.bytes();
        let place = self.frame.reserve(&mut self.e, fields.last().map_or(0, end_of).into(), 8)?;
        let address = self.frame.address(&mut self.e, place);
        self.store_fields(&fields, scalars, Address::new(address));
        Ok(Location::Saved(place, fields))
    }

    pub(super) fn fetch(&mut self, location: Location) -> Scalars {
        match location {
            Location::Scalars(range) => self.scalars[range].into(),
            Location::Symbol(id, distance) => {
                smallvec![self.e.address_of(Reference::Symbol(id), distance)]
            }
            Location::Allocation(place) => smallvec![self.frame.address(&mut self.e, place)],
            Location::Displaced(base, offset) => {
                smallvec![self.e.add_constant(base, offset.into())]
            }
            Location::Saved(place, fields) => {
                let address = self.frame.address(&mut self.e, place);
                self.load_fields(&fields, Address::new(address))
            }
        }
    }

    pub(super) fn location(&self, value: Value) -> Location {
        self.locations.get(value).expect("a definition dominates its uses").clone()
    }

    pub(super) fn get(&mut self, value: Value) -> Scalars {
        self.fetch(self.location(value))
    }

    /// The only scalar of `value`, whose type is an integer, a float or a pointer.
    pub(super) fn scalar(&mut self, value: Value) -> Scalar {
        self.get(value)[0]
    }

    /// The place that `pointer` points to.
    pub(super) fn address(&mut self, pointer: Value) -> Address {
        match self.location(pointer) {
            Location::Displaced(base, offset) => Address::displaced(base, offset),
            other => Address::new(self.fetch(other)[0]),
        }
    }

    pub(super) fn get_all(&mut self, values: impl IntoIterator<Item = Value>) -> Scalars {
        values.into_iter().flat_map(|value| self.get(value)).collect()
    }

    /// The number that `value` is, if it is a constant that is not negative.
    pub(super) fn known_count(&self, value: Value) -> Option<u64> {
        known_count(self.ir, value)
    }

    pub(super) fn load_fields(&mut self, fields: &[Field], from: Address) -> Scalars {
        let mut scalars = Scalars::new();
        for &Field { offset, kind, lanes } in fields {
            let from = from.plus(offset);
            if lanes == 1 || kind.width().is_multiple_of(8) {
                let lane_at = |lane| self.e.load(kind, from.plus(lane * kind.bytes()));
                scalars.extend((0..lanes).map(lane_at));
            } else {
                let bits = self.e.load(Kind::Int(lanes * kind.width()), from);
                scalars.extend(self.e.unpack(bits, kind, lanes));
            }
        }
        scalars
    }

    pub(super) fn store_fields(&mut self, fields: &[Field], mut scalars: &[Scalar], to: Address) {
        for &Field { offset, kind, lanes } in fields {
            let to = to.plus(offset);
            let (own, rest) = scalars.split_at(lanes as usize);
            scalars = rest;
            if lanes == 1 || kind.width().is_multiple_of(8) {
                for (lane, &scalar) in (0..).zip(own) {
                    self.e.store(scalar, to.plus(lane * kind.bytes()));
                }
            } else {
                let bits = self.e.pack(own);
                self.e.store(bits, to);
            }
        }
    }

    /// Applies `compute` to each lane of the first `N` operands, which must be as `expected`. A
    /// scalar operand stands for each lane. Returns all lanes of the first result, then of the next.
    pub(super) fn map_lanes<const N: usize, const RESULTS: usize>(
        &mut self,
        operands: &[Value],
        expected: [Expected; N],
        compute: impl Fn(&mut Emitter<'_>, [Scalar; N]) -> [Scalar; RESULTS],
    ) -> Attempt<Scalars> {
        let Some(operands) = operands.first_chunk::<N>() else { return wrong_types() };
        let operands = operands.map(|operand| self.get(operand));
        let lane_count = operands.iter().map(|lanes| lanes.len()).max().unwrap_or(0);
        if operands.iter().any(|lanes| lanes.len() != 1 && lanes.len() != lane_count) {
            return wrong_types();
        }
        let mut results = SmallVec::<[[Scalar; RESULTS]; 1]>::new();
        for lane in 0..lane_count {
            let lane = operands.each_ref().map(|lanes| lanes[lane.min(lanes.len() - 1)]);
            let fits = |(x, expected): (&Scalar, Expected)| expected.accepts(x.kind, lane[0].kind);
            if !lane.iter().zip(expected).all(fits) {
                return wrong_types();
            }
            results.push(compute(&mut self.e, lane));
        }
        Ok((0..RESULTS).flat_map(|index| results.iter().map(move |lane| lane[index])).collect())
    }
}

/// What an operand must be. The verifier does not check this for every op and intrinsic.
#[derive(Clone, Copy)]
pub(super) enum Expected {
    Int,
    Float,
    Pointer,
    Any,
    LikeFirst,
}

impl Expected {
    pub(super) fn accepts(self, kind: Kind, first: Kind) -> bool {
        match self {
            Self::Int => !kind.is_float(),
            Self::Float => kind.is_float(),
            Self::Pointer => kind == Kind::POINTER,
            Self::Any => true,
            Self::LikeFirst => kind == first,
        }
    }
}

pub(super) fn wrong_types<T>() -> Attempt<T> {
    invalid("LLVM does not allow these types of operands and results")
}

/// The number that `value` is, if it is a constant that is not negative.
pub(super) fn known_count(ir: &Ir, value: Value) -> Option<u64> {
    let width = value.ty(ir).int_width(ir)?;
    value.constant(ir)?.as_int(ir)?.wrap_unsigned(width).to()
}
