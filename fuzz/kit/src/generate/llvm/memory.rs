//! The statements that declare variables and access memory.

use super::types::{I1, I8, I32, I64, Ty, list};
use super::writer::{Place, PointerVariable, Val, Writer, op, statement};
use crate::generate::feature::Feature;

/// # Variables
impl Writer<'_> {
    pub(super) fn add_variable(&mut self) {
        let ty = self.any_type();
        let place = self.declare(&ty, false);
        self.body.scope.variables.push(place);
    }

    /// A new, initialized variable, which is raw if it `must_escape`.
    pub(super) fn declare(&mut self, ty: &Ty, must_escape: bool) -> Place {
        let alignment = if self.one_in(6) { 16 } else { ty.alignment() };
        let may_call = self.has(Feature::Calls) && self.has(Feature::Declarations);
        let pointer = match self.below(16) {
            14 if may_call && self.has(Feature::Effects) => self.allocate_on_heap(ty),
            15 => self.allocate_here(ty, alignment),
            kind => {
                let pointer = self.alloca(ty, alignment);
                if kind > 8 {
                    statement!(self, "llvm.intr.lifetime.start {pointer} : !llvm.ptr");
                    self.body
                        .scope
                        .cleanups
                        .push(format!("llvm.intr.lifetime.end {pointer} : !llvm.ptr"));
                }
                pointer
            }
        };
        let place = Place {
            allocation: Some(pointer.number),
            is_raw: must_escape || !ty.has_padding() || (ty.is_aggregate() && self.one_in(2)),
            is_volatile: self.one_in(8),
            ..Place::anywhere(pointer, ty.clone(), alignment)
        };
        self.initialize(&place);
        place
    }

    fn allocate_on_heap(&mut self, ty: &Ty) -> Val {
        if !self.has_heap {
            self.has_heap = true;
            self.module += "llvm.func @malloc(i64) -> !llvm.ptr\nllvm.func @free(!llvm.ptr)\n";
        }
        // `malloc` need not align a smaller object to 16 bytes.
        let size = self.int(&I64, ty.size().max(16));
        let pointer = op!(self, &Ty::Pointer, "llvm.call @malloc({size}) : (i64) -> !llvm.ptr");
        self.body.scope.cleanups.push(format!("llvm.call @free({pointer}) : (!llvm.ptr) -> ()"));
        pointer
    }

    /// An allocation outside the entry block, as for an array of a variable length.
    fn allocate_here(&mut self, ty: &Ty, alignment: u64) -> Val {
        if self.one_in(2) {
            let saved = op!(self, &Ty::Pointer, "llvm.intr.stacksave : !llvm.ptr");
            self.body.scope.cleanups.push(format!("llvm.intr.stackrestore {saved} : !llvm.ptr"));
        }
        let (element, least) = match ty {
            Ty::Array(element, count) => (&**element, *count),
            _ => (ty, 1),
        };
        let count = if self.one_in(2) {
            let extra = self.index_below(&I32, 4);
            self.with_constant("add", &extra, least)
        } else {
            self.int(&I32, least)
        };
        op!(
            self,
            &Ty::Pointer,
            "llvm.alloca {count} x {element} {{alignment = {alignment} : i64}} : (i32) -> !llvm.ptr"
        )
    }

    fn initialize(&mut self, place: &Place) {
        if place.ty.is_aggregate()
            && self.one_in(3)
            && let Some(source) = self.place_of(&place.ty, |source| source.is_raw || !place.is_raw)
        {
            return self.copy(place, &source, true);
        }
        if !place.takes_whole_values() || (place.ty.is_aggregate() && self.one_in(3)) {
            return self.fill_bytes(place);
        }
        self.assign(place);
    }

    /// Stores to all of `place`, at once or member by member.
    fn assign(&mut self, place: &Place) {
        if place.takes_whole_values() && (!place.ty.is_aggregate() || self.one_in(3)) {
            let value = self.value(&place.ty);
            return self.store(place, &value);
        }
        for index in 0..place.ty.members().len() {
            let member = self.part(place, &[index], false);
            self.assign(&member);
        }
    }

    /// A variable that is not initialized, of which only what has been written is read.
    pub(super) fn add_partial_variable(&mut self) {
        let ty = if self.one_in(2) { self.aggregate_type() } else { self.stored_type() };
        let pointer = self.alloca(&ty, ty.alignment());
        let whole = Place::anywhere(pointer, ty.clone(), ty.alignment());
        let part_type = self.stored_type();
        let Some(part) = self.reinterpret(&whole, &part_type) else { return };
        let value = self.value(&part_type);
        let loaded = if self.may_nest() && self.one_in(2) {
            let condition = self.condition();
            self.when(&condition, |writer| writer.store(&part, &value));
            let loaded = self.load(&part);
            let otherwise = self.value(&part_type);
            self.select(&condition, &loaded, &otherwise)
        } else {
            self.store(&part, &value);
            self.load(&part)
        };
        self.offer(loaded);
    }

    pub(super) fn add_pointer_variable(&mut self) {
        let pointee = if self.one_in(2) { self.aggregate_type() } else { self.stored_type() };
        let outliving_count = self.body.scope.variables.len();
        let Some(target) = self.pointee(&pointee, outliving_count) else { return };
        let slot = if self.one_in(3) {
            let holder = Ty::structure([I32, Ty::Pointer]);
            let base = self.alloca(&holder, 8);
            self.element_pointer(&base, &holder, &["0".into(), "1".into()], &[])
        } else {
            self.alloca(&Ty::Pointer, 8)
        };
        statement!(self, "llvm.store {target}, {slot} : !llvm.ptr, !llvm.ptr");
        self.body.scope.pointers.push(PointerVariable { slot, pointee, outliving_count });
    }

    /// The address of a `ty` in one of the first `count` variables.
    fn pointee(&mut self, ty: &Ty, count: usize) -> Option<Val> {
        let mut roots = self.body.scope.variables[..count].to_vec();
        roots.retain(|root| root.may_escape() && root.ty.contains(ty));
        let root = self.random.pick(&roots)?;
        Some(self.part_of_type(&root, ty).pointer)
    }

    pub(super) fn add_pointer_assignment(&mut self) {
        let Some(PointerVariable { slot, pointee, outliving_count }) =
            self.random.pick(&self.body.scope.pointers)
        else {
            return self.add_pointer_variable();
        };
        let Some(target) = self.pointee(&pointee, outliving_count) else { return };
        if self.one_in(4) {
            let address = self.cast("ptrtoint", &target, &I64);
            return statement!(self, "llvm.store {address}, {slot} : i64, !llvm.ptr");
        }
        statement!(self, "llvm.store {target}, {slot} : !llvm.ptr, !llvm.ptr");
    }
}

/// # Accesses
impl Writer<'_> {
    /// A place for an access. Sometimes it is one of two, or its address has been an integer.
    fn accessed(&mut self, accept: impl Fn(&Place) -> bool) -> Option<Place> {
        let root = self.root(|_| true, accept)?;
        let place = self.any_part(&root);
        match self.below(12) {
            10 if place.may_escape() => {
                let other = self.place_of(&place.ty, Place::may_escape)?;
                Some(self.either(&place, &other))
            }
            11 => {
                let address = self.cast("ptrtoint", &place.pointer, &I64);
                Some(Place { pointer: self.cast("inttoptr", &address, &Ty::Pointer), ..place })
            }
            _ => Some(place),
        }
    }

    pub(super) fn add_load(&mut self) {
        let Some(place) = self.accessed(|_| true) else { return };
        let value = self.load(&place);
        self.offer(value);
    }

    pub(super) fn add_store(&mut self) {
        let Some(place) = self.accessed(|place| place.is_writable) else { return };
        if matches!(place.ty, Ty::Int(_)) && self.one_in(3) {
            let old = self.load(&place);
            let operand = self.value(&place.ty);
            let name = self.choose(&["add", "xor", "sub"]);
            let new = self.binary(name, &old, &operand);
            return self.store(&place, &new);
        }
        self.assign(&place);
    }

    /// Accesses some bytes of a variable as another type, as through a union.
    pub(super) fn add_punned_access(&mut self) {
        let Some(root) = self.root(|_| true, |place| place.is_raw) else { return };
        let outer = if self.one_in(2) { self.any_part(&root) } else { root };
        let ty = if self.one_in(2) { self.stored_type() } else { Ty::Int(8 << self.below(4)) };
        let Some(place) = self.reinterpret(&outer, &ty) else { return };
        if place.is_writable && self.one_in(2) {
            return self.assign(&place);
        }
        let value = self.load(&place);
        self.offer(value);
    }

    fn block_write(&mut self, name: &str, target: &Place, source: &Val) {
        let length_type = self.choose(&[I64, I64, I32]);
        let length = self.int(&length_type, target.ty.size());
        let is_volatile = self.has_volatile && self.one_in(8);
        statement!(
            self,
            "\"llvm.intr.{name}\"({}) <{{isVolatile = {is_volatile}}}> : (!llvm.ptr, {}, {length_type}) -> ()",
            list([&target.pointer, source, &length]),
            source.ty,
        );
    }

    fn fill_bytes(&mut self, place: &Place) {
        let byte = if self.one_in(2) { self.value(&I8) } else { self.int(&I8, 0) };
        self.block_write("memset", place, &byte);
    }

    fn copy(&mut self, target: &Place, source: &Place, are_disjoint: bool) {
        let name = if are_disjoint && !self.one_in(6) { "memcpy" } else { "memmove" };
        self.block_write(name, target, &source.pointer);
    }

    /// A `memset`, of a member or of any range of bytes.
    pub(super) fn add_memset(&mut self) {
        let Some(root) =
            self.root(|ty| ty.is_aggregate() || !ty.has_padding(), |place| place.is_writable)
        else {
            return;
        };
        let place = match self.below(3) {
            0 => Some(root),
            1 => Some(self.any_part(&root)),
            _ => {
                let range = Ty::Array(I8.into(), 1 + self.below(root.ty.size()));
                self.reinterpret(&root, &range)
            }
        };
        if let Some(place) = place {
            self.fill_bytes(&place);
        }
    }

    /// A copy of a whole member, or of any range of bytes.
    pub(super) fn add_copy(&mut self) {
        let Some(root) = self.root(|_| true, |place| place.is_writable) else { return };
        let places = if root.is_raw && self.one_in(3) {
            let Some(source) = self.root(|_| true, |place| place.is_raw) else { return };
            let range = Ty::Array(I8.into(), 1 + self.below(root.ty.size().min(source.ty.size())));
            self.reinterpret(&root, &range).zip(self.reinterpret(&source, &range))
        } else {
            let target = if self.one_in(2) { self.any_part(&root) } else { root };
            let source = self.place_of(&target.ty, |source| source.is_raw || !target.is_raw);
            Some(target).zip(source)
        };
        let Some((target, source)) = places else { return };
        let are_disjoint =
            target.allocation.zip(source.allocation).is_some_and(|(first, second)| first != second);
        self.copy(&target, &source, are_disjoint);
    }

    pub(super) fn add_atomic(&mut self) {
        let ty = &Ty::Int(8 << self.below(4));
        let place = self.place_of(ty, |place| place.is_writable);
        let Some(Place { pointer, alignment, .. }) =
            place.filter(|place| place.alignment >= ty.size())
        else {
            return;
        };
        let attrs = format!("{{alignment = {alignment} : i64}}");
        let ordering = self.choose(&["seq_cst", "monotonic"]);
        let value = self.value(ty);
        let result = match self.below(5) {
            0 => op!(self, ty, "llvm.load {pointer} atomic {ordering} {attrs} : !llvm.ptr -> {ty}"),
            1 => {
                return statement!(
                    self,
                    "llvm.store {value}, {pointer} atomic {ordering} {attrs} : {ty}, !llvm.ptr"
                );
            }
            2 => return statement!(self, "llvm.fence seq_cst"),
            3 => {
                let expected = self.value(ty);
                let pair = &Ty::structure([ty.clone(), I1]);
                op!(
                    self,
                    pair,
                    "llvm.cmpxchg {pointer}, {expected}, {value} {ordering} monotonic {attrs} : !llvm.ptr, {ty}"
                )
            }
            _ => {
                let kind = self.choose(&[
                    "add", "xchg", "sub", "_and", "nand", "_or", "_xor", "max", "min", "umax",
                    "umin",
                ]);
                op!(
                    self,
                    ty,
                    "llvm.atomicrmw {kind} {pointer}, {value} {ordering} {attrs} : !llvm.ptr, {ty}"
                )
            }
        };
        self.offer(result);
    }

    /// Compares two addresses, or subtracts two in one variable.
    pub(super) fn add_pointer_comparison(&mut self) {
        let Some(root) = self.root(|_| true, |_| true) else { return };
        let first = self.any_part(&root).pointer;
        let result = match self.below(4) {
            0 => {
                let second = self.any_part(&root).pointer;
                let addresses =
                    [first, second].map(|pointer| self.cast("ptrtoint", &pointer, &I64));
                self.binary("sub", &addresses[0], &addresses[1])
            }
            1 => {
                let second = self.any_part(&root).pointer;
                let predicate = self.choose(&["ult", "ule", "ugt", "eq"]);
                self.compare(predicate, &first, &second)
            }
            2 => {
                let null = op!(self, &Ty::Pointer, "llvm.mlir.zero : !llvm.ptr");
                self.compare("ne", &first, &null)
            }
            _ => {
                // A pass may merge two constants.
                let Some(other) = self.root(|_| true, |place| place.is_writable) else { return };
                self.compare("eq", &first, &other.pointer)
            }
        };
        self.offer(result);
    }
}
