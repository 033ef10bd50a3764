//! Encoding the *entries*, which are the attributes, locations and types, and giving them their
//! indices.

use std::cmp::Reverse;
use std::num::NonZeroU32;

use regionir::{Attr, AttrKind, Context, Encoder, Ident, Parameters, TypeKind};

use super::draft::{Draft, Indices, Mark};
use super::fields::Fields;
use super::output::Output;
use super::tables::{Point, Subject, Tables};
use crate::format::{BUILTIN, attr_code, note};

/// An index below the first of these takes one byte, and one below the second takes two.
const SIZE_CLASS_ENDS: [usize; 2] = [1 << 7, 1 << 14];

/// An entry in the draft.
#[derive(Clone, Copy)]
struct Drafted {
    /// The entry starts where the previous one ends.
    end: Mark,
    dialect: u32,
    is_text: bool,
}

pub(super) struct Entries {
    draft: Draft,
    /// The first item is not an entry. It marks the start of the draft.
    drafted: Vec<Drafted>,
    /// The position in `drafted` of each entry, by its id. A [`Point`] has none: points are so many
    /// and so simple that they are written straight from their subjects.
    positions: Vec<Option<NonZeroU32>>,
    /// The file of the last point, and the id of the entry for its name.
    last_file: Option<(Ident, u32)>,
    /// The [notes](note), which are the last attribute unless they are empty.
    notes: Draft,
    builtin_dialect: u32,
}

/// The ids of the entries, in the order of the file.
pub(super) struct Order {
    attrs: Vec<u32>,
    types: Vec<u32>,
}

/// The stored form of a type or attribute that a dialect declares.
fn declared(ctx: &Context, subject: Subject) -> Option<Parameters<'_>> {
    match subject {
        Subject::Type(ty) => match ty.kind(ctx) {
            TypeKind::Dialect(parameters) => Some(parameters),
            _ => None,
        },
        Subject::Attr(attr) => match attr.kind(ctx) {
            AttrKind::Dialect(parameters) => Some(parameters),
            _ => None,
        },
        _ => None,
    }
}

impl Entries {
    /// Encodes each entry of `tables`, and each that those refer to. It does not recurse.
    pub(super) fn encode(tables: &mut Tables<'_>) -> Self {
        let builtin_dialect = tables.dialect(BUILTIN);
        let mut entries = Self {
            draft: Draft::default(),
            drafted: vec![Drafted {
                end: Mark::default(),
                dialect: builtin_dialect,
                is_text: false,
            }],
            positions: Vec::with_capacity(tables.subjects.len()),
            last_file: None,
            notes: Draft::default(),
            builtin_dialect,
        };
        while let Some(&subject) = tables.subjects.get(entries.positions.len()) {
            if let Some(point) = Point::of(tables.ctx, subject) {
                let file_id = entries.file_id(tables, point.file);
                tables.count_use(file_id);
                entries.positions.push(None);
            } else {
                entries.add(tables, subject);
            }
        }
        entries.note_shared_distinct_attrs(tables);
        entries
    }

    /// The id of the entry for the name of `file`.
    #[inline]
    fn file_id(&mut self, tables: &mut Tables<'_>, file: Ident) -> u32 {
        match self.last_file {
            Some((last, id)) if last == file => id,
            _ => self.last_file.insert((file, tables.entry(Subject::String(file)))).1,
        }
    }

    fn dialect_of(&self, id: u32) -> u32 {
        let position = self.positions[id as usize];
        position
            .map_or(self.builtin_dialect, |position| self.drafted[position.get() as usize].dialect)
    }

    /// Drafts the entry with the next id.
    fn add(&mut self, tables: &mut Tables<'_>, subject: Subject) {
        let ctx = tables.ctx;
        let id = self.positions.len() as u32;
        let start = self.draft.mark();
        let mut dialect = self.builtin_dialect;
        let is_encoded = match declared(ctx, subject) {
            Some(parameters) => {
                let owner = parameters.dialect(ctx);
                dialect = tables.dialect(owner.name().as_bytes());
                let mut fields = Fields { tables, draft: &mut self.draft };
                match (owner.bytecode_encoding(), subject) {
                    (Some(encoding), Subject::Type(ty)) => encoding.write_type(ty, &mut fields),
                    (Some(encoding), Subject::Attr(attr)) => encoding.write_attr(attr, &mut fields),
                    _ => false,
                }
            }
            None => self.builtin(tables, subject, id),
        };
        if !is_encoded {
            self.draft.truncate(start);
            self.text(tables, subject, id);
        }
        self.positions.push(NonZeroU32::new(self.drafted.len() as u32));
        self.drafted.push(Drafted { end: self.draft.mark(), dialect, is_text: !is_encoded });
    }

    /// Writes `subject`, and returns `true`, if the builtin dialect has an encoding for it.
    fn builtin(&mut self, tables: &mut Tables<'_>, subject: Subject, id: u32) -> bool {
        let mut fields = Fields { tables, draft: &mut self.draft };
        match subject {
            Subject::Type(ty) => return fields.builtin_type(ty),
            Subject::Attr(attr) => return fields.builtin_attr(attr, id),
            Subject::Loc(loc) => return fields.builtin_loc(loc),
            Subject::String(string) => {
                fields.number(attr_code::STRING);
                fields.string(string);
            }
            Subject::FlatSymbolRef(name) => {
                fields.number(attr_code::FLAT_SYMBOL_REF);
                fields.string_attr(name);
            }
            Subject::Merged { properties, discardable } => {
                self.merged(tables, properties, discardable, id)
            }
        }
        true
    }

    fn merged(
        &mut self,
        tables: &mut Tables<'_>,
        properties: Attr,
        discardable: Option<Attr>,
        id: u32,
    ) {
        let ctx = tables.ctx;
        let dicts = discardable.into_iter().chain([properties]);
        let entries: Vec<_> =
            dicts.filter_map(|dict| dict.as_dict(ctx)).flatten().copied().collect();
        let sorted = ctx.dict_attr(&entries).as_dict(ctx).unwrap_or_default();
        Fields { tables, draft: &mut self.draft }.dict(sorted);

        let mut fields = self.begin_note(tables, note::MERGED_PROPERTIES, id);
        fields.optional_attr(Some(properties));
        fields.optional_attr(discardable);
    }

    fn text(&mut self, tables: &mut Tables<'_>, subject: Subject, id: u32) {
        let ctx = tables.ctx;
        let attr = match subject {
            Subject::Type(ty) => ctx.type_attr(ty),
            Subject::Attr(attr) => attr,
            Subject::Loc(loc) => ctx.attr(AttrKind::Loc(loc)),
            _ => unreachable!("the other subjects always have an encoding"),
        };
        let fragment = tables.fragments.print(attr);
        self.draft.bytes.extend_from_slice(&fragment.text);
        self.draft.bytes.push(0);

        for (name, value) in fragment.aliases {
            let code = if subject.is_type() { note::ALIAS_IN_TYPE } else { note::ALIAS_IN_ATTR };
            let mut fields = self.begin_note(tables, code, id);
            fields.string(name);
            fields.attr(value);
        }
        for (number, distinct_id) in fragment.distinct_ids {
            tables.distinct_uses.entry(distinct_id).or_default().push((id, number));
        }
    }

    /// Starts a note about the entry `id`, and returns the writer of its fields.
    fn begin_note<'w, 'a>(
        &'w mut self,
        tables: &'w mut Tables<'a>,
        code: u64,
        id: u32,
    ) -> Fields<'w, 'a> {
        let mut fields = Fields { tables, draft: &mut self.notes };
        fields.number(code);
        fields.entry_id(id);
        fields
    }

    /// Gives an identity to each distinct attribute that several entries have. Without one, each of
    /// those entries would read back with a distinct attribute of its own.
    fn note_shared_distinct_attrs(&mut self, tables: &mut Tables<'_>) {
        let distinct_uses = std::mem::take(&mut tables.distinct_uses);
        let shared = distinct_uses.values().filter(|uses| uses.len() > 1);
        for (identity, uses) in (0..).zip(shared) {
            for &(id, number) in uses {
                let is_type = tables.subjects[id as usize].is_type();
                let code = if is_type { note::DISTINCT_IN_TYPE } else { note::DISTINCT_IN_ATTR };
                let mut fields = self.begin_note(tables, code, id);
                fields.number(number);
                fields.number(identity);
            }
        }
    }

    /// Puts the most used entries first, since small indices take fewer bytes. Among indices of one
    /// size, the entries of a dialect are adjacent, since each run of them has a header.
    pub(super) fn order(&self, tables: &Tables<'_>) -> Order {
        let use_count = |id: u32| tables.use_counts[id as usize];
        let [attrs, types] = [false, true].map(|are_types| {
            let all_ids = 0..self.positions.len() as u32;
            let ids = all_ids.filter(|&id| tables.subjects[id as usize].is_type() == are_types);
            // Most entries are used once, and those need no sorting.
            let mut order: Vec<u32> = ids.clone().filter(|&id| use_count(id) > 1).collect();
            order.sort_by_key(|&id| Reverse(use_count(id)));
            order.extend(ids.filter(|&id| use_count(id) <= 1));

            let mut start = 0;
            for end in SIZE_CLASS_ENDS.into_iter().chain([usize::MAX]) {
                let end = end.min(order.len());
                order[start..end].sort_by_key(|&id| self.dialect_of(id));
                start = end;
            }
            order
        });
        Order { attrs, types }
    }

    /// The two sections of the entries: their sizes, and their bytes.
    pub(super) fn sections(
        &mut self,
        tables: &mut Tables<'_>,
        order: &Order,
        indices: &Indices,
    ) -> [Vec<u8>; 2] {
        let has_notes = !self.notes.is_empty();
        let mut sizes = Vec::new();
        let mut data = Vec::new();
        sizes.count(order.attrs.len() + usize::from(has_notes));
        sizes.count(order.types.len());
        self.write_groups(tables, &order.attrs, indices, &mut sizes, &mut data);
        if has_notes {
            let start = data.len();
            self.notes.fill(indices, &mut data);
            sizes.number(tables.dialect(note::DIALECT).into());
            sizes.count(1);
            sizes.flagged(data.len() - start, true);
        }
        self.write_groups(tables, &order.types, indices, &mut sizes, &mut data);
        [sizes, data]
    }

    /// Writes the entries `ids`, in groups that each have one dialect.
    fn write_groups(
        &mut self,
        tables: &mut Tables<'_>,
        mut ids: &[u32],
        indices: &Indices,
        sizes: &mut Vec<u8>,
        data: &mut Vec<u8>,
    ) {
        while let Some(&first) = ids.first() {
            let dialect = self.dialect_of(first);
            let len = ids.iter().take_while(|&&id| self.dialect_of(id) == dialect).count();
            sizes.number(dialect.into());
            sizes.count(len);
            for &id in &ids[..len] {
                let start = data.len();
                let is_text = self.write_entry(tables, id, indices, data);
                sizes.flagged(data.len() - start, !is_text);
            }
            ids = &ids[len..];
        }
    }

    /// Writes the bytes of the entry `id`, and returns whether they are text.
    #[inline]
    fn write_entry(
        &mut self,
        tables: &mut Tables<'_>,
        id: u32,
        indices: &Indices,
        out: &mut Vec<u8>,
    ) -> bool {
        if let Some(position) = self.positions[id as usize] {
            let position = position.get() as usize;
            let Drafted { end, is_text, .. } = self.drafted[position];
            self.draft.fill_between(self.drafted[position - 1].end, end, indices, out);
            return is_text;
        }
        let point = Point::of(tables.ctx, tables.subjects[id as usize]);
        let Point { file, line, column } = point.expect("every other entry is drafted");
        out.number(attr_code::FILE_POINT_LOC);
        out.number(indices.entries[self.file_id(tables, file) as usize].into());
        out.number(line.into());
        out.number(column.into());
        false
    }
}

impl Order {
    /// The index of each id. Attributes and types are counted apart.
    pub(super) fn indices(&self) -> Vec<u32> {
        let mut indices = vec![0; self.attrs.len() + self.types.len()];
        for ids in [&self.attrs, &self.types] {
            for (index, &id) in (0..).zip(ids) {
                indices[id as usize] = index;
            }
        }
        indices
    }
}
