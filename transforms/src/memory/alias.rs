//! Whether two locations overlap.

use regionir_ir::{Ir, Op, Value};
use smallvec::SmallVec;

use super::footprint::{Footprint, Plain};
use super::interfaces::{Extent, Location};
use super::objects::{Objects, Storage};
use crate::patterns::matchers;

/// Whether two locations overlap.
#[doc(alias = "AliasResult")]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Alias {
    /// They never overlap.
    No,
    /// They might overlap, in whole or in part.
    May,
    /// They always have the same start and the same size.
    Must,
}

/// Which locations within one op may overlap, for the IR as it was when the analysis was made.
///
/// Making it takes linear time. A query takes time linear in the indices of its locations.
///
/// ```
/// use regionir::dialects;
/// use regionir::prelude::*;
/// use regionir::transforms::memory::{Alias, AliasAnalysis, Location};
///
/// let mut ir = Ir::new(&Context::new(dialects::standard()));
/// let module = ir.parse(
///     "func.func @f(%a: memref<i32>, %b: memref<i32>, %x: i32) {
///        %local = memref.alloca() : memref<i32>
///        memref.store %x, %a[] : memref<i32>
///        memref.store %x, %b[] : memref<i32>
///        memref.store %x, %local[] : memref<i32>
///        return
///      }",
/// )?;
/// let stored: Vec<_> = module.walk(&ir).filter_map(|op| Location::of(&ir, op)).collect();
/// let analysis = AliasAnalysis::new(&ir, module);
/// assert_eq!(analysis.alias(&ir, &stored[0], &stored[1]), Alias::May);
/// assert_eq!(analysis.alias(&ir, &stored[0], &stored[2]), Alias::No);
/// assert!(!analysis.escapes(stored[2].base()));
/// # Ok::<(), Diagnostic>(())
/// ```
#[derive(Debug)]
pub struct AliasAnalysis {
    pub(super) objects: Objects,
}

impl Location {
    /// The location of a load or a store that is not volatile or atomic.
    pub fn of(ir: &Ir, op: impl Into<Op>) -> Option<Self> {
        match Footprint::of(ir, op.into()).plain? {
            Plain::Load(location, _) | Plain::Store(location, _) => Some(location),
            Plain::Free(_) => None,
        }
    }
}

impl AliasAnalysis {
    /// Analyzes the ops within `root`. An address from outside might be any that has escaped.
    pub fn new(ir: &Ir, root: impl Into<Op>) -> Self {
        Self { objects: Objects::new(ir, root.into()) }
    }

    /// Whether two locations overlap, if each SSA value means the same in both. So the answer does
    /// not hold between two iterations of a loop that defines a base or an index, or between two
    /// calls of a function.
    pub fn alias(&self, ir: &Ir, first: &Location, second: &Location) -> Alias {
        let first = self.place(ir, first);
        let second = self.place(ir, second);
        if first.provenance.group != second.provenance.group {
            let is_related = first.provenance.rivals().any(|rival| second.provenance.is_in(rival));
            return if is_related { Alias::May } else { Alias::No };
        }
        match (first.span, second.span) {
            _ if first.shape != second.shape => Alias::May,
            (Some(ours), Some(theirs)) if ours == theirs => Alias::Must,
            (Some(ours), Some(theirs)) if !ours.overlaps(theirs) => Alias::No,
            _ => Alias::May,
        }
    }

    /// Whether a call or an unknown op might reach the memory that `address` points into.
    #[doc(alias = "PointerMayBeCaptured")]
    pub fn escapes(&self, address: Value) -> bool {
        self.provenance(address).escapes
    }

    fn provenance(&self, address: Value) -> Provenance {
        let root = self.objects.derivation(address).root;
        match (self.objects.class(root), self.objects.object(root)) {
            (Some((index, class)), Some(object)) => Provenance {
                group: Group::Object(root),
                class: Some(index),
                escapes: class.escapes,
                might_be_global: !matches!(object.storage, Storage::Heap | Storage::Stack),
            },
            (Some((index, class)), None) if !class.has_unknown_source => Provenance {
                group: Group::Merged(index),
                class: Some(index),
                escapes: class.escapes,
                might_be_global: class.has_global,
            },
            _ if self.objects.is_function_argument(root) => {
                Provenance { group: Group::Arguments, ..Provenance::UNKNOWN }
            }
            _ => Provenance::UNKNOWN,
        }
    }

    pub(super) fn place(&self, ir: &Ir, location: &Location) -> Place {
        let derivation = self.objects.derivation(location.base);
        // An unknown stride belongs to the base, so the base cannot be replaced by its anchor.
        let keeps_base = location.indices.iter().any(|(_, stride)| stride.is_none());
        let anchor = if keeps_base { location.base } else { derivation.anchor };
        let mut start = if keeps_base { 0 } else { derivation.offset };
        let mut terms = SmallVec::new();
        for (dimension, &(index, stride)) in location.indices.iter().enumerate() {
            // A larger constant might wrap on a target with narrow addresses.
            let constant = matchers::integer(ir, index).and_then(|int| int.to::<i32>());
            let moved = constant.zip(stride).and_then(|(constant, stride)| {
                start.checked_add(stride.checked_mul(constant.into())?)
            });
            match (moved, constant, stride) {
                (Some(moved), ..) => start = moved,
                (None, _, Some(stride)) => terms.push(Term::Scaled(index, stride)),
                (None, Some(constant), None) => terms.push(Term::Constant(dimension, constant)),
                (None, None, None) => terms.push(Term::Index(dimension, index)),
            }
        }
        let span = match location.extent {
            Extent::Units(size) => Some(Span { start, size }),
            Extent::Variable => {
                terms.push(Term::Variable(start));
                Some(Span { start: 0, size: 1 })
            }
            Extent::Unknown => None,
        };
        Place { provenance: self.provenance(location.base), shape: Shape { anchor, terms }, span }
    }
}

/// A location, resolved into the objects that it may be in and its position within them.
#[derive(Clone)]
pub(super) struct Place {
    pub(super) provenance: Provenance,
    pub(super) shape: Shape,
    pub(super) span: Option<Span>,
}

/// The part of an address that is not constant. Only the spans of equal shapes can be compared.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Shape {
    pub(super) anchor: Value,
    pub(super) terms: SmallVec<[Term; 2]>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Term {
    /// An index times a constant stride.
    Scaled(Value, i64),
    /// The index of a dimension whose stride is unknown.
    Index(usize, Value),
    /// The constant index of a dimension whose stride is unknown.
    Constant(usize, i32),
    /// The whole variable at this offset, whose size is unknown.
    Variable(i64),
}

/// A range of units.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Span {
    pub(super) start: i64,
    pub(super) size: u64,
}

impl Span {
    pub(super) fn end(self) -> i128 {
        i128::from(self.start) + i128::from(self.size)
    }

    pub(super) fn overlaps(self, other: Self) -> bool {
        i128::from(self.start) < other.end() && i128::from(other.start) < self.end()
    }
}

/// A set of addresses. Each address is in exactly one `Object`, `Merged`, `Arguments` or `Unknown`
/// group. The other groups are unions of those.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Group {
    /// The views of this object.
    Object(Value),
    /// The addresses that may point into any object of this class.
    Merged(usize),
    /// The views of function arguments, which cannot point into what the function allocates.
    Arguments,
    Unknown,
    /// The views of all objects of this class.
    ObjectsOf(usize),
    /// The addresses that might point into a global, other than arguments and unknown ones.
    Globals,
    /// The addresses of memory that has escaped, other than unknown ones.
    Escaped,
}

/// Which objects an address may point into.
#[derive(Clone, Copy)]
pub(super) struct Provenance {
    pub(super) group: Group,
    class: Option<usize>,
    pub(super) escapes: bool,
    might_be_global: bool,
}

impl Provenance {
    pub(super) const UNKNOWN: Self =
        Self { group: Group::Unknown, class: None, escapes: true, might_be_global: false };

    /// All the groups that the address is in.
    pub(super) fn groups(self) -> impl Iterator<Item = Group> {
        let is_object = matches!(self.group, Group::Object(_));
        let groups = [
            Some(self.group),
            self.class.filter(|_| is_object).map(Group::ObjectsOf),
            self.might_be_global.then_some(Group::Globals),
            (self.escapes && self.group != Group::Unknown).then_some(Group::Escaped),
        ];
        groups.into_iter().flatten()
    }

    fn is_in(self, group: Group) -> bool {
        self.groups().any(|own| own == group)
    }

    /// The groups, other than its own, whose addresses may point into the same object.
    pub(super) fn rivals(self) -> impl Iterator<Item = Group> {
        let counterpart = match self.group {
            Group::Object(_) => self.class.map(Group::Merged),
            Group::Merged(class) => Some(Group::ObjectsOf(class)),
            Group::Arguments => Some(Group::Globals),
            _ => Some(Group::Escaped),
        };
        let rivals = [
            counterpart,
            self.might_be_global.then_some(Group::Arguments),
            (self.escapes && self.group != Group::Unknown).then_some(Group::Unknown),
        ];
        rivals.into_iter().flatten()
    }
}
