//! The tables of a file while it is written. Each gives a number to what is added to it.

use hashbrown::HashMap;
use regionir::{
    Attr, AttrKind, Context, DistinctId, FragmentPrinter, HandleMap, HandleSet, Ident, Loc,
    LocKind, Type,
};

use super::draft::Draft;

/// What an entry of the table of attributes and types stands for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Subject {
    Type(Type),
    Loc(Loc),
    /// An attribute that none of the other variants stands for.
    Attr(Attr),
    /// A string attribute without a type. Names are stored as these, and need no interning so.
    String(Ident),
    FlatSymbolRef(Ident),
    /// The dictionary of an op's attributes, with its properties among them.
    Merged {
        properties: Attr,
        discardable: Option<Attr>,
    },
}

impl Subject {
    pub(super) fn of_attr(ctx: &Context, attr: Attr) -> Self {
        match attr.kind(ctx) {
            AttrKind::Loc(loc) => Self::Loc(loc),
            AttrKind::String { value, ty: None } => Self::String(value),
            AttrKind::SymbolRef(&[name]) => Self::FlatSymbolRef(name),
            _ => Self::Attr(attr),
        }
    }

    pub(super) fn is_type(self) -> bool {
        matches!(self, Self::Type(_))
    }
}

/// A location that is one line and column of a file.
#[derive(Clone, Copy)]
pub(super) struct Point {
    pub(super) file: Ident,
    pub(super) line: u32,
    pub(super) column: u32,
}

impl Point {
    /// The point that `subject` is, if any.
    #[inline]
    pub(super) fn of(ctx: &Context, subject: Subject) -> Option<Self> {
        let Subject::Loc(loc) = subject else { return None };
        let LocKind::File(span) = loc.kind(ctx) else { return None };
        let is_point = span.end_line == span.line && span.end_column == span.column;
        is_point.then_some(Self { file: span.file, line: span.line, column: span.column })
    }
}

/// Numbers its items in the order in which they are first added.
pub(super) struct Numbering<T>(HandleSet<T>);

impl<T: Copy + Eq + std::hash::Hash> Numbering<T> {
    fn new() -> Self {
        Self(HandleSet::new())
    }

    pub(super) fn number(&mut self, item: T) -> u32 {
        self.0.index_or_insert(item) as u32
    }

    pub(super) fn items(&self) -> impl ExactSizeIterator<Item = T> + DoubleEndedIterator {
        self.0.iter()
    }
}

#[derive(Clone, Copy)]
pub(super) struct OpNameEntry {
    pub(super) dialect: u32,
    /// The string that follows the first dot.
    pub(super) rest: u32,
    /// Whether the properties are stored as a list without names.
    pub(super) has_listed_properties: bool,
}

pub(super) struct Tables<'a> {
    pub(super) ctx: &'a Context,
    pub(super) strings: Numbering<Ident>,
    pub(super) dialects: Numbering<Ident>,
    pub(super) op_names: Vec<OpNameEntry>,
    /// The subject of each entry, by its id.
    pub(super) subjects: Vec<Subject>,
    /// How many references there are to each entry.
    pub(super) use_counts: Vec<u32>,
    /// For a file and a line, the column and the id of the first [`Point`] on that line. These are
    /// most of the entries, and this map keeps consecutive lines together in the cache.
    first_points: HandleMap<(Ident, u32), (u32, u32)>,
    /// Types are looked up most often, so they have a map with smaller keys.
    type_ids: HashMap<Type, u32>,
    other_ids: HashMap<Subject, u32>,
    /// Each distinct set of properties, with its index.
    pub(super) properties: HashMap<Draft, usize>,
    /// The keys of the resources that an attribute refers to by their position.
    pub(super) resource_handles: Numbering<Ident>,
    /// For each distinct attribute, the id of each entry that has it, with its number there.
    pub(super) distinct_uses: HandleMap<DistinctId, Vec<(u32, u64)>>,
    pub(super) fragments: FragmentPrinter<'a>,
}

impl<'a> Tables<'a> {
    /// Empty tables, with room for the entries of `op_count` ops.
    pub(super) fn new(ctx: &'a Context, op_count: usize) -> Self {
        // Most ops have a location of their own, and some have an attribute too.
        let entry_count = 2 * op_count;
        Self {
            ctx,
            strings: Numbering::new(),
            dialects: Numbering::new(),
            op_names: Vec::new(),
            subjects: Vec::with_capacity(entry_count),
            use_counts: Vec::with_capacity(entry_count),
            first_points: HandleMap::with_capacity(op_count),
            type_ids: HashMap::new(),
            other_ids: HashMap::new(),
            properties: HashMap::new(),
            resource_handles: Numbering::new(),
            distinct_uses: HandleMap::new(),
            fragments: FragmentPrinter::new(ctx),
        }
    }

    /// The id of the entry for `subject`, which is added if it is new.
    #[inline(always)]
    pub(super) fn entry(&mut self, subject: Subject) -> u32 {
        let mut add = || {
            let id = self.subjects.len().try_into().expect("a file has under 2^32 entries");
            self.subjects.push(subject);
            self.use_counts.push(0);
            id
        };
        if let Subject::Type(ty) = subject {
            return *self.type_ids.entry(ty).or_insert_with(add);
        }
        if let Some(Point { file, line, column }) = Point::of(self.ctx, subject) {
            let (first_column, id) =
                *self.first_points.get_or_insert_with((file, line), || (column, add()));
            if first_column == column {
                return id;
            }
        }
        *self.other_ids.entry(subject).or_insert_with(add)
    }

    /// Counts a reference to the entry `id`.
    #[inline]
    pub(super) fn count_use(&mut self, id: u32) {
        let count = &mut self.use_counts[id as usize];
        *count = count.saturating_add(1);
    }

    pub(super) fn dialect(&mut self, name: &[u8]) -> u32 {
        self.dialects.number(self.ctx.ident(name))
    }
}
