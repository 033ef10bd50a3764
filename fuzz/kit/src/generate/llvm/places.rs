//! Finding addresses, and loading and storing at them.

use super::types::{I1, I32, I64, Ty, list};
use super::writer::{Place, Val, Writer, op, statement};

/// The alignment of an address that is `offset` after one with this `alignment`.
fn alignment_at(alignment: u64, offset: u64) -> u64 {
    1 << (alignment | offset).trailing_zeros()
}

impl Place {
    /// A raw, writable place that may be in any object.
    pub(super) fn anywhere(pointer: Val, ty: Ty, alignment: u64) -> Self {
        Self {
            pointer,
            ty,
            alignment,
            allocation: None,
            is_raw: true,
            is_writable: true,
            is_volatile: false,
        }
    }

    /// Whether a pointer to this place may be passed on.
    pub(super) fn may_escape(&self) -> bool {
        self.is_raw && self.is_writable
    }

    /// Whether storing a whole value here keeps all the bytes defined that were.
    pub(super) fn takes_whole_values(&self) -> bool {
        self.is_writable && !(self.is_raw && self.ty.has_padding())
    }
}

impl Writer<'_> {
    /// A whole variable, global or pointee whose type `accept_type` accepts, and that `accept`
    /// accepts.
    pub(super) fn root(
        &mut self,
        accept_type: impl Fn(&Ty) -> bool,
        accept: impl Fn(&Place) -> bool,
    ) -> Option<Place> {
        /// Where the address of a candidate comes from.
        #[derive(Clone, Copy)]
        enum Source {
            Variable,
            Global(usize),
            Pointer(usize),
        }

        let unknown = Val { number: 0, ty: Ty::Pointer };
        let scope = &self.body.scope;
        let mut candidates: Vec<_> =
            scope.variables.iter().map(|place| (Source::Variable, place.clone())).collect();
        for (index, global) in self.globals.iter().enumerate() {
            let place = Place::anywhere(unknown.clone(), global.ty.clone(), global.ty.alignment());
            candidates
                .push((Source::Global(index), Place { is_writable: !global.is_constant, ..place }));
        }
        for (index, variable) in scope.pointers.iter().enumerate() {
            candidates.push((
                Source::Pointer(index),
                Place::anywhere(unknown.clone(), variable.pointee.clone(), 1),
            ));
        }
        candidates.retain(|(_, place)| accept_type(&place.ty) && accept(place));

        let (source, place) = self.random.pick(&candidates)?;
        let text = match source {
            Source::Variable => return Some(place),
            Source::Global(index) => {
                format!("llvm.mlir.addressof @{} : !llvm.ptr", self.globals[index].name)
            }
            Source::Pointer(index) => {
                format!("llvm.load {} : !llvm.ptr -> !llvm.ptr", scope.pointers[index].slot)
            }
        };
        Some(Place { pointer: self.define(&Ty::Pointer, &text), ..place })
    }

    /// A place of type `ty`, in a root that `accept` accepts.
    pub(super) fn place_of(&mut self, ty: &Ty, accept: impl Fn(&Place) -> bool) -> Option<Place> {
        let root = self.root(|other| other.contains(ty), accept)?;
        Some(self.part_of_type(&root, ty))
    }

    /// A part of `place` that has the type `ty`, which the type of `place` contains.
    pub(super) fn part_of_type(&mut self, place: &Place, ty: &Ty) -> Place {
        let mut path = Vec::new();
        let mut current = place.ty.clone();
        while current != *ty {
            let mut members: Vec<_> = current.members().into_iter().enumerate().collect();
            members.retain(|(_, (_, member))| member.contains(ty));
            let (index, (_, member)) = self.choose(&members);
            path.push(index);
            current = member;
        }
        self.part(place, &path, true)
    }

    /// A scalar in `place`, or sometimes a larger part.
    pub(super) fn any_part(&mut self, place: &Place) -> Place {
        let mut path = Vec::new();
        let mut current = place.ty.clone();
        while current.is_aggregate() && !self.one_in(8) {
            let mut members = current.members();
            let index = self.below(members.len() as u64) as usize;
            path.push(index);
            current = members.swap_remove(index).1;
        }
        self.part(place, &path, true)
    }

    /// The member of `place` at `path`. If `may_vary`, an index into an array may be a value
    /// instead.
    pub(super) fn part(&mut self, place: &Place, path: &[usize], may_vary: bool) -> Place {
        // One op takes the whole path, or each takes one index, as clang's do.
        if let [first, rest @ ..] = path
            && !rest.is_empty()
            && self.one_in(2)
        {
            let outer = self.part(place, &[*first], may_vary);
            return self.part(&outer, rest, may_vary);
        }
        let mut part = place.clone();
        let mut indices = vec!["0".to_owned()];
        let mut operands = Vec::new();
        let mut constant_offset = Some(0);
        for &index in path {
            let mut members = part.ty.members();
            let count = members.len() as u64;
            let (offset, member) = members.swap_remove(index);
            let is_array = matches!(part.ty, Ty::Array(..));
            part.alignment = alignment_at(part.alignment, offset);
            constant_offset = constant_offset.map(|sum| sum + offset);
            if is_array && self.one_in(4) {
                let index_type = self.choose(&[I64, I32]);
                let operand = if may_vary && self.one_in(2) {
                    part.alignment = alignment_at(part.alignment, member.size());
                    constant_offset = None;
                    self.index_below(&index_type, count)
                } else {
                    self.int(&index_type, index)
                };
                indices.push(operand.to_string());
                operands.push(operand);
            } else {
                indices.push(index.to_string());
            }
            part.ty = member;
        }
        part.pointer = match constant_offset {
            Some(0) if path.is_empty() || self.one_in(4) => place.pointer.clone(),
            // An optimized program counts in bytes.
            Some(offset) if self.one_in(6) => self.bytes_after(&place.pointer, offset),
            _ => self.element_pointer(&place.pointer, &place.ty, &indices, &operands),
        };
        part
    }

    pub(super) fn element_pointer(
        &mut self,
        base: &Val,
        ty: &Ty,
        indices: &[String],
        operands: &[Val],
    ) -> Val {
        let flags = self.choose(&["inbounds", "inbounds|nuw", "", "nusw"]);
        let types = list([base].into_iter().chain(operands).map(|operand| &operand.ty));
        op!(
            self,
            &Ty::Pointer,
            "llvm.getelementptr {flags} {base}[{}] : ({types}) -> !llvm.ptr, {ty}",
            list(indices)
        )
    }

    fn bytes_after(&mut self, base: &Val, offset: u64) -> Val {
        self.element_pointer(base, &Ty::Int(8), &[offset.to_string()], &[])
    }

    /// Some bytes of the raw `place`, as a place of type `ty`, if that fits.
    pub(super) fn reinterpret(&mut self, place: &Place, ty: &Ty) -> Option<Place> {
        let room = place.ty.size().checked_sub(ty.size())?;
        let mut offset = self.below(room + 1);
        if !self.one_in(4) {
            offset -= offset % ty.alignment();
        }
        let pointer = if offset == 0 {
            place.pointer.clone()
        } else {
            self.bytes_after(&place.pointer, offset)
        };
        Some(Place {
            pointer,
            ty: ty.clone(),
            alignment: alignment_at(place.alignment, offset),
            ..place.clone()
        })
    }

    /// `first` or `second`, which have one type, by a condition.
    pub(super) fn either(&mut self, first: &Place, second: &Place) -> Place {
        let condition = if self.one_in(4) { self.value(&I1) } else { self.condition() };
        let pointer = self.select(&condition, &first.pointer, &second.pointer);
        Place::anywhere(pointer, first.ty.clone(), first.alignment.min(second.alignment))
    }

    /// The keyword and the attributes of an access to `place`.
    fn access(&mut self, place: &Place) -> (&'static str, String) {
        let is_volatile = self.has_volatile && (place.is_volatile || self.one_in(16));
        let is_implied = place.alignment >= place.ty.alignment() && self.one_in(4);
        let alignment = if is_implied {
            String::new()
        } else {
            format!("{{alignment = {} : i64}}", place.alignment)
        };
        (if is_volatile && !place.ty.is_aggregate() { "volatile" } else { "" }, alignment)
    }

    pub(super) fn load(&mut self, place: &Place) -> Val {
        let (keyword, attrs) = self.access(place);
        op!(
            self,
            &place.ty,
            "llvm.load {keyword} {} {attrs} : !llvm.ptr -> {}",
            place.pointer,
            place.ty
        )
    }

    pub(super) fn store(&mut self, place: &Place, value: &Val) {
        let (keyword, attrs) = self.access(place);
        statement!(
            self,
            "llvm.store {keyword} {value}, {} {attrs} : {}, !llvm.ptr",
            place.pointer,
            place.ty
        );
    }

    /// The address of a new `ty` in the entry block.
    pub(super) fn alloca(&mut self, ty: &Ty, alignment: u64) -> Val {
        let pointer = self.name(&Ty::Pointer);
        self.body.prologue += &format!(
            "{pointer} = llvm.alloca %one x {ty} {{alignment = {alignment} : i64}} : (i32) -> !llvm.ptr\n"
        );
        pointer
    }
}
