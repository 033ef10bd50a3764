//! Functions, calls and globals.

use std::mem;

use super::control::Mark;
use super::types::{I32, I64, Ty, list};
use super::writer::{Body, Callee, Global, Parameter, Place, Val, Writer, op, statement};
use crate::generate::feature::Feature;

/// How many functions may be unfinished, besides `@main`.
const MAX_NESTING: usize = 2;
/// How many results `@main` has besides its checksum.
const RISKY_RESULTS: usize = 2;
const LINKAGES: [&str; 8] =
    ["internal", "internal", "internal", "private", "external", "weak", "linkonce_odr", "weak_odr"];

impl Parameter {
    fn ty(&self) -> Ty {
        match self {
            Self::Value(ty) => ty.clone(),
            Self::Depth => I32,
            Self::Pointer(_) | Self::ByValue { .. } => Ty::Pointer,
        }
    }

    /// The type and the attributes, which a function and its calls both state.
    fn signature(&self) -> String {
        let Self::ByValue { ty, is_read_only } = self else { return self.ty().to_string() };
        let read_only = if *is_read_only { ", llvm.readonly" } else { "" };
        format!("!llvm.ptr {{llvm.align = {} : i64, llvm.byval = {ty}{read_only}}}", ty.alignment())
    }
}

impl Callee {
    fn arrow(&self) -> String {
        self.result.as_ref().map_or(String::new(), |ty| format!("-> {ty}"))
    }
}

/// # Functions
impl Writer<'_> {
    pub(super) fn add_main(&mut self) {
        let mut parameters: Vec<_> = self.scalars.iter().cloned().map(Parameter::Value).collect();
        for _ in 0..self.below(3) {
            parameters.push(Parameter::Pointer(self.pointee_type()));
        }
        let result = Some(Ty::structure(vec![I64; 1 + RISKY_RESULTS]));
        self.define_function(&Callee { name: "main".into(), parameters, result }, "", 0);
    }

    fn pointee_type(&mut self) -> Ty {
        if self.one_in(2) { self.aggregate_type() } else { self.stored_type() }
    }

    /// Writes a function, which uses up all of the budget but `reserved` ops.
    fn define_function(&mut self, callee: &Callee, linkage: &str, reserved: usize) {
        let is_main = self.definition_count == 0;
        let nesting = if is_main { 0 } else { self.body.nesting + 1 };
        let outer = mem::replace(
            &mut self.body,
            Body { result: callee.result.clone(), nesting, ..Body::default() },
        );
        self.definition_count += 1;

        let zero = self.int(&I64, 0);
        for index in 0..=if is_main { RISKY_RESULTS } else { 0 } {
            let address = self.alloca(&I64, 8);
            statement!(self, "llvm.store {zero}, {address} : i64, !llvm.ptr");
            if index == 0 {
                self.body.checksum = Some(address)
            } else {
                self.body.risky_results.push(address)
            }
        }
        let arguments: Vec<_> = callee
            .parameters
            .iter()
            .map(|parameter| self.add_parameter(callee, parameter))
            .collect();
        for _ in 0..self.below(3) {
            self.add_variable();
        }
        self.add_statement();
        while self.budget > reserved && !self.random.is_exhausted() {
            self.add_statement();
        }
        self.add_recursive_call();
        self.end_scope(Mark::default());
        self.add_return();

        let attrs =
            self.choose(&["", "", "", "", "attributes {no_inline}", "attributes {always_inline}"]);
        let Body { prologue, text, .. } = mem::replace(&mut self.body, outer);
        self.module += &format!(
            "llvm.func {linkage} @{}({}) {} {attrs} {{\n%one = llvm.mlir.constant(1 : i32) : i32\n{prologue}{text}}}\n",
            callee.name,
            list(arguments),
            callee.arrow(),
        );
    }

    /// Brings a parameter into scope, and gives its declaration.
    fn add_parameter(&mut self, callee: &Callee, parameter: &Parameter) -> String {
        let value = self.name(&parameter.ty());
        let declaration = format!("{value}: {}", parameter.signature());
        match parameter {
            Parameter::Value(_) if self.has(Feature::DeadSlots) && self.one_in(8) => {}
            Parameter::Value(_) => self.offer(value),
            Parameter::Depth => self.body.recursion = Some((callee.clone(), value)),
            Parameter::Pointer(ty) => {
                self.body.scope.variables.push(Place::anywhere(value, ty.clone(), 1))
            }
            Parameter::ByValue { ty, is_read_only } => {
                let place = Place {
                    allocation: Some(value.number),
                    is_writable: !is_read_only,
                    ..Place::anywhere(value, ty.clone(), ty.alignment())
                };
                self.body.scope.variables.push(place);
            }
        }
        declaration
    }

    fn new_signature(&mut self, prefix: &str) -> Callee {
        // Without a number to compute with, a function would have only constants.
        let mut parameters = vec![Parameter::Value(self.scalar_type())];
        for _ in 0..self.below(4) {
            parameters.push(match self.below(8) {
                0..3 => Parameter::Value(self.scalar_type()),
                3..5 => Parameter::Pointer(self.pointee_type()),
                5 => Parameter::Value(self.aggregate_type()),
                _ => Parameter::ByValue { ty: self.aggregate_type(), is_read_only: self.one_in(3) },
            });
        }
        parameters.rotate_left(self.below(2) as usize);
        let result = match self.below(6) {
            4 => None,
            5 => Some(self.aggregate_type()),
            _ => Some(self.scalar_type()),
        };
        Callee { name: format!("{prefix}{}", self.next_number()), parameters, result }
    }

    /// A new function with a body, unless there are enough. `like` has the signature to give it.
    fn new_function(&mut self, like: Option<&Callee>) -> Option<Callee> {
        if self.definition_count >= self.options.max_functions || self.body.nesting >= MAX_NESTING {
            return None;
        }
        let mut callee = self.new_signature("f");
        if let Some(like) = like {
            callee = Callee { name: callee.name, ..like.clone() };
        } else if self.has(Feature::Recursion) && self.has(Feature::Branches) && self.one_in(6) {
            callee.parameters.push(Parameter::Depth);
        }
        let linkage = self.choose(&LINKAGES);
        self.define_function(&callee, linkage, self.budget - self.budget / 3);
        self.callees.push(callee.clone());
        Some(callee)
    }
}

/// # Calls
impl Writer<'_> {
    pub(super) fn add_call(&mut self) {
        let new =
            if self.callees.is_empty() || self.one_in(2) { self.new_function(None) } else { None };
        let Some(callee) = new.or_else(|| self.random.pick(&self.callees)) else { return };
        if !self.one_in(5) {
            return self.call(&callee, None, None);
        }
        let mut address =
            op!(self, &Ty::Pointer, "llvm.mlir.addressof @{} : !llvm.ptr", callee.name);
        if self.one_in(2)
            && let Some(other) = self.new_function(Some(&callee))
        {
            let other = op!(self, &Ty::Pointer, "llvm.mlir.addressof @{} : !llvm.ptr", other.name);
            let condition = self.condition();
            address = self.select(&condition, &address, &other);
        }
        if self.one_in(2) {
            let slot = Place::anywhere(self.alloca(&Ty::Pointer, 8), Ty::Pointer, 8);
            self.store(&slot, &address);
            address = self.load(&slot);
        }
        self.call(&callee, Some(address), None);
    }

    pub(super) fn add_external_call(&mut self) {
        let callee = self.new_signature("external");
        let parameters = list(callee.parameters.iter().map(Parameter::signature));
        self.module += &format!("llvm.func @{}({parameters}) {}\n", callee.name, callee.arrow());
        self.call(&callee, None, None);
        self.callees.push(callee);
    }

    fn add_recursive_call(&mut self) {
        let Some((callee, depth)) = self.body.recursion.take() else { return };
        let depth = self.with_constant("and", &depth, 3);
        let zero = self.int(&I32, 0);
        let is_deep = self.compare("ne", &depth, &zero);
        self.when(&is_deep, |writer| {
            let depth = writer.with_constant("sub", &depth, 1);
            writer.call(&callee, None, Some(depth));
        });
    }

    /// Calls `callee` by its name, or else at `address`. `depth` is for its [`Parameter::Depth`].
    fn call(&mut self, callee: &Callee, address: Option<Val>, depth: Option<Val>) {
        let mut arguments = Vec::new();
        for parameter in &callee.parameters {
            arguments.push(match parameter {
                Parameter::Value(ty) => self.value(ty),
                Parameter::Depth => depth.clone().unwrap_or_else(|| self.index_below(&I32, 3)),
                Parameter::Pointer(ty) => self.argument_place(ty, 1),
                Parameter::ByValue { ty, .. } => self.argument_place(ty, ty.alignment()),
            });
        }
        let types = list(callee.parameters.iter().map(Parameter::signature));
        let result = callee.result.as_ref().map_or("()".to_owned(), Ty::to_string);
        let text = match address {
            Some(address) => format!(
                "llvm.call {address}({}) : !llvm.ptr, ({types}) -> {result}",
                list(arguments)
            ),
            None => {
                format!("llvm.call @{}({}) : ({types}) -> {result}", callee.name, list(arguments))
            }
        };
        let Some(ty) = &callee.result else { return self.line(&text) };
        let result = self.define(ty, &text);
        self.offer(result);
    }

    /// The address of a `ty` that may escape, and that has at least this `alignment`.
    fn argument_place(&mut self, ty: &Ty, alignment: u64) -> Val {
        if let Some(place) =
            self.place_of(ty, Place::may_escape).filter(|place| place.alignment >= alignment)
        {
            return place.pointer;
        }
        let place = self.declare(ty, true);
        self.body.scope.variables.push(place.clone());
        place.pointer
    }
}

/// # Globals
impl Writer<'_> {
    pub(super) fn add_global(&mut self) {
        let name = format!("g{}", self.next_number());
        let ty = match self.pointee_type() {
            ty if ty.has_padding() => Ty::Array(self.stored_type().into(), 1 + self.below(4)),
            ty => ty,
        };
        let is_constant = self.one_in(3);
        let linkage = self.choose(&LINKAGES);
        let (value, region) = match &ty {
            _ if linkage == "external" && self.one_in(2) => (String::new(), String::new()),
            Ty::Int(_) | Ty::Float(_) => (format!("{} : {ty}", self.literal(&ty)), String::new()),
            Ty::Array(element, count) if matches!(**element, Ty::Int(_) | Ty::Float(_)) => {
                let literals = list((0..*count).map(|_| self.literal(element)));
                (format!("dense<[{literals}]> : tensor<{count}x{element}>"), String::new())
            }
            _ => (String::new(), self.initializer(&ty)),
        };
        let keyword = if is_constant { "constant" } else { "" };
        self.module +=
            &format!("llvm.mlir.global {linkage} {keyword} @{name}({value}) : {ty} {region}\n");
        self.globals.push(Global { name, ty, is_constant });
    }

    /// A region that returns a constant of type `ty`.
    fn initializer(&mut self, ty: &Ty) -> String {
        let outer = mem::take(&mut self.body);
        let mut value = self.constant(ty);
        for (index, (_, member)) in ty.members().iter().enumerate() {
            let member = self.constant(member);
            value = op!(self, ty, "llvm.insertvalue {member}, {value}[{index}] : {ty}");
        }
        format!("{{\n{}llvm.return {value} : {ty}\n}}", mem::replace(&mut self.body, outer).text)
    }
}
