//! Calls of intrinsics, and their declarations.

use regionir::prelude::*;

use super::bundles::check_assumption;
use super::intrinsic_rules::{Argument, Call, Source};
use crate::attrs::{FPExceptionBehavior, RoundingMode};
use crate::export::constants::Constant;
use crate::export::fragment::{IntrinsicDeclaration, Node, Reference};
use crate::export::parameter_attrs::{Kinds, ParameterList, dictionaries};
use crate::export::problem::{Outcome, alignment, refuse, require};
use crate::export::text::{Clause, Name, comma, put};
use crate::export::writer::Writer;
use crate::intrinsics::{AssumeOp, Intrinsic, NoAliasScopeDeclOp};
use crate::ops::{CallIntrinsicOp, CallOp, FuncOp};
use crate::types::{MetadataType, member_type};

impl Writer<'_> {
    /// Writes an op of the table.
    pub(super) fn intrinsic_op(&mut self, op: Op, intrinsic: Intrinsic, caller: FuncOp) -> Outcome {
        let ir = self.ir;
        let call =
            Call { result: op.result_types(ir).next(), arguments: arguments(ir, op, intrinsic)? };
        call.check(ir, self.symbols, intrinsic, caller)?;
        let name = self.mangled_name(intrinsic, &call)?;
        let declaration = self.declaration(&name, &call, None)?;
        self.intrinsic_call(op, &name, &call)?;
        self.intrinsics.push(IntrinsicDeclaration { name, text: declaration, given_name: None });

        if let Some(assume) = op.cast::<AssumeOp>(ir) {
            let tags = assume.op_bundle_tags(ir).unwrap_or_default();
            self.assumptions(&tags, assume.op_bundle_operands_parts(ir).collect(), &call)?;
        }
        if intrinsic == Intrinsic::MaskedLoad && op.attr(ir, "nontemporal").is_some() {
            put!(self.out, ", !nontemporal !{i32 1}");
        }
        self.aliasing(op);
        Ok(())
    }

    pub(super) fn call_intrinsic(&mut self, op: CallIntrinsicOp, caller: FuncOp) -> Outcome {
        self.named_intrinsic(*op, op.intrin(self.ir), op.args(self.ir), caller)
    }

    /// Writes an `llvm.call_intrinsic`, or an `llvm.call` of an intrinsic.
    pub(super) fn named_intrinsic(
        &mut self,
        op: Op,
        given_name: Ident,
        values: Values<'_>,
        caller: FuncOp,
    ) -> Outcome {
        let ir = self.ir;
        let mut name = given_name.as_bytes(ir).to_vec();
        require!(!name.contains(&0), "a name must not have a NUL");
        let is_taken =
            self.symbols.get(ir, given_name).is_ok_and(|symbol| !symbol.is::<FuncOp>(ir));
        require!(!is_taken && !name.starts_with(b"llvm.global_"), "its name is that of a variable");
        let call =
            Call { result: op.result_types(ir).next(), arguments: value_arguments(ir, op, values) };

        let known = self.find_intrinsic(&name, &call);
        let variadic_type = op.cast::<CallOp>(ir).and_then(|call| call.var_callee_type(ir));
        let fixed_count = variadic_type.as_ref().map(|ty| ty.params.len());
        if let Some(intrinsic) = known {
            require!(fixed_count.is_none(), "the intrinsic is not variadic");
            call.check_signature(ir, intrinsic)?;
            call.check(ir, self.symbols, intrinsic, caller)?;
            name = self.mangled_name(intrinsic, &call)?;
        } else if self.symbols.overloaded_intrinsics.contains(given_name) {
            // LLVM finds the intrinsic by the start of the name, and corrects the rest.
            for ty in
                call.result.into_iter().chain(call.arguments.iter().map(|argument| argument.ty))
            {
                put!(name, ".");
                self.types.mangle(ty, &mut name)?;
            }
            put!(name, ".", call.arguments.len(), Clause(".", fixed_count));
        }
        let declaration = self.declaration(&name, &call, fixed_count)?;
        match variadic_type {
            Some(ty) => self.intrinsic_call_as(op, &name, &call, Some(ty.to_type(ir)))?,
            None => self.intrinsic_call(op, &name, &call)?,
        }
        let given_name = Some(given_name);
        self.intrinsics.push(IntrinsicDeclaration { name, text: declaration, given_name });

        let (tags, bundles) = match (op.cast::<CallOp>(ir), op.cast::<CallIntrinsicOp>(ir)) {
            (Some(op), _) => (op.op_bundle_tags(ir), op.op_bundle_operands_parts(ir).collect()),
            (_, Some(op)) => (op.op_bundle_tags(ir), op.op_bundle_operands_parts(ir).collect()),
            _ => (None, Vec::new()),
        };
        let tags = tags.unwrap_or_default();
        if known == Some(Intrinsic::Assume) {
            self.assumptions(&tags, bundles, &call)?;
        } else {
            self.bundles(&tags, bundles.into_iter(), true)?;
        }
        self.aliasing(op);
        Ok(())
    }

    /// The intrinsic of the table that has this `name`, with or without the suffixes of its types.
    fn find_intrinsic(&mut self, name: &[u8], call: &Call) -> Option<Intrinsic> {
        let has_prefix =
            |intrinsic: &Intrinsic| name.starts_with(intrinsic.row().llvm_name.as_bytes());
        Intrinsic::ALL.iter().copied().filter(has_prefix).find(|&intrinsic| {
            let suffix = &name[intrinsic.row().llvm_name.len()..];
            let mut parts = suffix.split(|&byte| byte == b'.');
            let are_types = parts.next() == Some(b"") && parts.all(is_type_suffix);
            are_types || self.mangled_name(intrinsic, call).is_ok_and(|mangled| mangled == name)
        })
    }

    fn mangled_name(&mut self, intrinsic: Intrinsic, call: &Call) -> Outcome<Vec<u8>> {
        let ir = self.ir;
        let row = intrinsic.row();
        let result_at =
            |&index: &usize| member_type(ir, call.result?, index as u64).or(call.result);
        let operand_at = |&index: &usize| Some(call.arguments.get(index)?.ty);
        let results = row.overloaded_results.iter().map(result_at);
        let mut name = row.llvm_name.as_bytes().to_vec();
        for ty in results.chain(row.overloaded_operands.iter().map(operand_at)) {
            let Some(ty) = ty else { refuse!("it lacks an operand or a result of the intrinsic") };
            put!(name, ".");
            self.types.mangle(ty, &mut name)?;
        }
        Ok(name)
    }

    /// LLVM gives an intrinsic its attributes, so the declaration states none. `fixed_count` is the
    /// number of parameters of a variadic one.
    fn declaration(
        &mut self,
        name: &[u8],
        call: &Call,
        fixed_count: Option<usize>,
    ) -> Outcome<Vec<u8>> {
        let mut text = b"declare ".to_vec();
        match call.result {
            Some(ty) => put!(text, self.types.text(ty)?),
            None => put!(text, "void"),
        }
        put!(text, " @", Name(name), "(");
        let params = &call.arguments[..fixed_count.unwrap_or(call.arguments.len())];
        for (index, argument) in params.iter().enumerate() {
            put!(text, comma(index), self.types.text(argument.ty)?);
        }
        put!(text, fixed_count.map(comma), fixed_count.map(|_| "..."), ")");
        Ok(text)
    }

    fn intrinsic_call(&mut self, op: Op, name: &[u8], call: &Call) -> Outcome {
        self.intrinsic_call_as(op, name, call, call.result)
    }

    /// `stated_type` is the type of the result, or that of a variadic callee.
    fn intrinsic_call_as(
        &mut self,
        op: Op,
        name: &[u8],
        call: &Call,
        stated_type: Option<Type>,
    ) -> Outcome {
        put!(self.out, "call");
        self.float_flags(op);
        put!(self.out, " ");
        self.result_attrs(op, call.result)?;
        match stated_type {
            Some(ty) => put!(self.out, self.types.text(ty)?),
            None => put!(self.out, "void"),
        }
        put!(self.out, " @", Name(name), "(");
        let count = call.arguments.len();
        let mut list = ParameterList::new(call.result, count, count);
        for (index, argument) in call.arguments.iter().enumerate() {
            put!(self.out, comma(index), self.types.text(argument.ty)?);
            let kinds = self.write_parameter_attrs(argument.attrs.as_ref(), argument.ty)?;
            list.add(index, argument.ty, kinds)?;
            put!(self.out, Clause(" align ", argument.alignment), " ");
            match argument.source {
                Source::Value(value) => put!(self.out, self.names.bare(value)),
                Source::Immediate(attr) => {
                    let constant = self.reader.read(attr, argument.ty)?;
                    self.constant(&constant, argument.ty)?;
                }
                Source::Poison => self.constant(&Constant::Poison, argument.ty)?,
                Source::Mode(prefix, mode) => put!(self.out, "!\"", prefix, mode, "\""),
                Source::Scope(scope) => self.refer("", Reference::Shared(Node::Singleton(scope))),
            }
        }
        put!(self.out, ")");
        let is_plain = !list.seen.has(Kinds::ON_STACK);
        require!(is_plain, "an intrinsic takes no argument on the stack");
        Ok(())
    }

    /// Writes the bundles of a `call` of `llvm.assume`.
    fn assumptions(&mut self, tags: &[Ident], bundles: Vec<Values<'_>>, call: &Call) -> Outcome {
        let ir = self.ir;
        for (&tag, operands) in tags.iter().zip(&bundles) {
            check_assumption(ir, tag, &operands.to_vec())?;
        }
        let is_true = call.arguments[0].integer(ir).is_some_and(|truth| !truth.is_zero());
        require!(
            tags.is_empty() || is_true,
            "with bundles, its condition must be the constant 'true'"
        );
        self.bundles(tags, bundles.into_iter(), true)
    }
}

/// Whether `part` of a name states a scalar or a vector, as `v4f32` does.
fn is_type_suffix(part: &[u8]) -> bool {
    let has_type_letters =
        part.iter().all(|byte| byte.is_ascii_digit() || b"bfinpvx".contains(byte));
    has_type_letters && part.last().is_some_and(u8::is_ascii_digit)
}

/// The `values` as arguments, with the `arg_attrs` of `op`.
fn value_arguments(ir: &Ir, op: Op, values: Values<'_>) -> Vec<Argument> {
    let dicts = dictionaries(ir, op, "arg_attrs");
    let argument = |(index, value): (usize, Value)| Argument {
        attrs: dicts.get(index).copied(),
        ..Argument::new(value.ty(ir), Source::Value(value))
    };
    values.enumerate().map(argument).collect()
}

/// The arguments of LLVM's call for `op`, some of which are its properties.
fn arguments(ir: &Ir, op: Op, intrinsic: Intrinsic) -> Outcome<Vec<Argument>> {
    use Intrinsic::*;

    let operands = if intrinsic == Assume { op.operands(ir).slice(..1) } else { op.operands(ir) };
    let mut arguments = value_arguments(ir, op, operands);
    for immediate in intrinsic.row().immediates {
        let attr = op.attr(ir, immediate.property).expect("the op was verified");
        let ty = attr.ty(ir).expect("an immediate is a number");
        let ty = match ty.kind(ir) {
            TypeKind::Index => ir.int_type(64),
            TypeKind::Int { width, .. } => ir.int_type(width),
            _ => ty,
        };
        arguments.insert(immediate.position, Argument::new(ty, Source::Immediate(attr)));
    }

    let metadata = |source: Source| Argument::new(MetadataType.to_type(ir), source);
    match intrinsic {
        MaskedLoad | MaskedGather | MaskedStore | MaskedScatter => {
            let result = op.result_types(ir).next();
            let bytes = op.attr(ir, "alignment").and_then(|attr| i32::from_attr(ir, attr));
            arguments[usize::from(result.is_none())].alignment = alignment(bytes.map(i64::from))?;
            if let Some(ty) = result.filter(|_| arguments.len() == 2) {
                arguments.push(Argument::new(ty, Source::Poison));
            }
        }
        ConstrainedSIToFP | ConstrainedUIToFP | ConstrainedFPTrunc | ConstrainedFPExt => {
            let rounding =
                op.attr(ir, "roundingmode").and_then(|attr| RoundingMode::from_attr(ir, attr));
            arguments.extend(rounding.map(|mode| metadata(Source::Mode("round.", mode.keyword()))));
            let behavior = op.attr(ir, "fpExceptionBehavior");
            let behavior = behavior.and_then(|attr| FPExceptionBehavior::from_attr(ir, attr));
            arguments
                .extend(behavior.map(|mode| metadata(Source::Mode("fpexcept.", mode.keyword()))));
        }
        NoAliasScopeDecl => {
            let scope = NoAliasScopeDeclOp::from_op_unchecked(op).scope(ir);
            arguments.push(metadata(Source::Scope(scope.attr())));
        }
        _ => {}
    }
    Ok(arguments)
}
