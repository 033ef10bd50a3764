//! The headers of functions.

use regionir::prelude::*;

use super::fragment::Reference;
use super::function_attrs::{Convention, FunctionAttrs};
use super::globals::Linking;
use super::parameter_attrs::{Kinds, ParameterAttrs, ParameterList, dictionaries};
use super::problem::{Outcome, alignment, require};
use super::scopes::is_definition;
use super::symbols::{RESERVED, checked_name};
use super::text::{AddressSpace, Clause, Name, comma, put, quoted, when};
use super::writer::Writer;
use crate::attrs::{CConv, Linkage, VecTypeHintAttr};
use crate::debug::subprogram_at;
use crate::ops::FuncOp;
use crate::types::{FunctionType, TokenType, X86AMXType};

impl Writer<'_> {
    pub(super) fn function(&mut self, function: FuncOp) -> Outcome {
        let ir = self.ir;
        let name = checked_name(ir, function.sym_name(ir))?;
        let is_declaration = function.is_declaration(ir);
        if name.starts_with(RESERVED) {
            // Each call declares the intrinsic.
            require!(is_declaration, "LLVM reserves the names that start with 'llvm.'");
            return Ok(());
        }
        let linkage = function.linkage(ir).linkage;
        require!(
            is_declaration || !matches!(linkage, Linkage::ExternWeak | Linkage::Appending),
            "a function with a body cannot have '{}' linkage",
            linkage.keyword()
        );

        if is_declaration {
            put!(self.out, "declare");
            self.function_metadata(function)?;
            put!(self.out, " ");
        } else {
            put!(self.out, "define ");
        }
        put!(self.out, Linking::of(ir, *function), Convention(function.cconv(ir).calling_conv));
        self.signature(function, name)?;
        let unnamed_addr = function.unnamed_addr(ir).keyword();
        put!(self.out, when(!unnamed_addr.is_empty(), " "), unnamed_addr);
        put!(self.out, AddressSpace(self.symbols.layout.program_space));
        put!(self.out, FunctionAttrs::of_function(ir, function)?);
        put!(self.out, Clause(" section ", function.section(ir).map(|name| quoted(ir, name))));
        let is_elsewhere = is_declaration || linkage == Linkage::AvailableExternally;
        self.comdat(" ", function.comdat(ir), is_elsewhere)?;
        put!(self.out, Clause(" align ", alignment(function.alignment(ir))?));
        put!(self.out, Clause(" gc ", function.garbage_collector(ir).map(|name| quoted(ir, name))));
        if !is_declaration {
            if let Some(FlatSymbolRef(personality)) = function.personality(ir) {
                put!(self.out, " personality ");
                self.typed_address(personality)?;
            }
            self.function_metadata(function)?;
            put!(self.out, " {\n");
            self.body(function)?;
            put!(self.out, "}");
        }
        put!(self.out, "\n\n");
        Ok(())
    }

    fn signature(&mut self, function: FuncOp, name: &[u8]) -> Outcome {
        let ir = self.ir;
        let ty = function.function_type(ir);
        for &part in ty.params.iter().chain(&ty.result(ir)) {
            self.types.of_value(part)?;
            check_not_reserved(ir, part)?;
        }
        self.result_attrs(*function, ty.result(ir))?;
        put!(self.out, self.types.text(ty.return_type)?, " @", Name(name), "(");

        let dicts = dictionaries(ir, *function, "arg_attrs");
        let convention = function.cconv(ir).calling_conv;
        let is_declaration = function.is_declaration(ir);
        let mut list = ParameterList::new(ty.result(ir), ty.params.len(), ty.params.len());
        for (index, &param) in ty.params.iter().enumerate() {
            put!(self.out, comma(index), self.types.text(param)?);
            let kinds = self.write_parameter_attrs(dicts.get(index), param)?;
            list.add(index, param, kinds)?;
            require!(
                convention != CConv::X86Intr || index > 0 || kinds.has(Kinds::BYVAL),
                "the first parameter of an interrupt handler needs 'llvm.byval'"
            );
            put!(self.out, Clause(" %", (!is_declaration).then_some(index)));
        }
        put!(self.out, when(ty.var_arg, comma(ty.params.len())), when(ty.var_arg, "..."), ")");
        check_signature(ir, &ty, convention, list.seen)
    }

    /// The attributes in `dict`, for a parameter or a result of type `ty`.
    pub(super) fn parameter_attrs(&mut self, dict: Attr, ty: Type) -> Outcome<ParameterAttrs> {
        ParameterAttrs::read(self.ir, &mut self.types, &mut self.sizes, dict, ty)
    }

    /// Writes each attribute in `dict` after a space.
    pub(super) fn write_parameter_attrs(
        &mut self,
        dict: Option<&Attr>,
        ty: Type,
    ) -> Outcome<Kinds> {
        let Some(&dict) = dict else { return Ok(Kinds::default()) };
        let attrs = self.parameter_attrs(dict, ty)?;
        put!(self.out, attrs.text);
        Ok(attrs.kinds)
    }

    /// Writes the attributes of the `result` of a function or a call, each before a space.
    pub(super) fn result_attrs(&mut self, op: Op, result: Option<Type>) -> Outcome {
        let Some(ty) = result else { return Ok(()) };
        let Some(&dict) = dictionaries(self.ir, op, "res_attrs").first() else { return Ok(()) };
        let attrs = self.parameter_attrs(dict, ty)?;
        attrs.kinds.check_on_result()?;
        if let Some(text) = attrs.text.strip_prefix(b" ") {
            put!(self.out, text, " ");
        }
        Ok(())
    }

    fn function_metadata(&mut self, function: FuncOp) -> Outcome {
        let ir = self.ir;
        let subprogram = subprogram_at(ir, function.loc(ir)).map(AttrOf::attr);
        if function.is_declaration(ir) {
            // A function that has lost its body no longer has the code that a definition describes.
            if let Some(subprogram) = subprogram.filter(|&attr| !is_definition(ir, attr)) {
                self.refer_to(" !dbg ", subprogram);
            }
        } else {
            if let Some(subprogram) = subprogram {
                let fits = is_definition(ir, subprogram);
                require!(fits, "it has a body, so its subprogram needs the flag 'Definition'");
                self.refer(" !dbg ", Reference::OwnSubprogram(subprogram));
            }
            self.locations.subprogram = subprogram;
            if let Some(count) = function.function_entry_count(ir) {
                put!(self.out, " !prof !{!\"function_entry_count\", i64 ", count, "}");
            }
        }

        if let Some(VecTypeHintAttr { hint, is_signed }) = function.vec_type_hint(ir) {
            check_not_reserved(ir, hint)?;
            put!(self.out, " !vec_type_hint !{", self.types.sized(hint)?, " undef, i32 ");
            put!(self.out, u32::from(is_signed), "}");
        }
        let sub_group_size = function.intel_reqd_sub_group_size(ir);
        let sizes = [
            ("work_group_size_hint", function.work_group_size_hint(ir)),
            ("reqd_work_group_size", function.reqd_work_group_size(ir)),
            ("intel_reqd_sub_group_size", sub_group_size.map(|size| vec![size])),
        ];
        for (name, numbers) in sizes {
            let Some(numbers) = numbers else { continue };
            put!(self.out, " !", name, " !{");
            for (index, number) in numbers.into_iter().enumerate() {
                put!(self.out, comma(index), "i32 ", number);
            }
            put!(self.out, "}");
        }
        Ok(())
    }
}

/// Checks that `ty` is not one of the types that only intrinsics can take and give.
pub(super) fn check_not_reserved(ctx: &Context, ty: Type) -> Outcome {
    let is_reserved = ty.is::<TokenType>(ctx) || ty.is::<X86AMXType>(ctx);
    require!(!is_reserved, "only an intrinsic can take or give '{}'", ty.display(ctx));
    Ok(())
}

/// Checks a function's type against its convention, and the attributes of its parameters.
fn check_signature(ctx: &Context, ty: &FunctionType, convention: CConv, seen: Kinds) -> Outcome {
    let name = convention.keyword();
    let has_result = ty.result(ctx).is_some();
    require!(!seen.has(Kinds::ELEMENT_TYPE), "a function cannot have 'llvm.elementtype'");
    require!(!seen.has(Kinds::SRET) || !has_result, "'llvm.sret' replaces the result");
    require!(
        !ty.var_arg || Convention(convention).allows_variadic(),
        "'{name}' cannot be variadic"
    );
    let is_kernel = matches!(convention, CConv::AmdgpuKernel | CConv::SpirKernel);
    require!(!is_kernel || !has_result, "a function with '{name}' cannot have a result");
    if Convention(convention).is_gpu_entry() {
        let uses_stack = seen.has(Kinds::ON_STACK) && convention != CConv::SpirKernel;
        require!(!seen.has(Kinds::SRET) && !uses_stack, "'{name}' passes nothing on the stack");
    }
    Ok(())
}
