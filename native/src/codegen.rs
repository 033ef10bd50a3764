//! Running Cranelift on one function.

use cranelift_codegen::control::ControlPlane;
use cranelift_codegen::ir::{ExternalName, Function, LibCall};
use cranelift_codegen::isa::TargetIsa;
use cranelift_codegen::{CodegenError, Context, FinalizedRelocTarget};

use crate::abi::Abi;
use crate::contents::{Contents, Reference, Relocation};
use crate::refusal::{Attempt, invalid, unsupported};

/// Cranelift's memory, which one thread reuses for each function.
pub(crate) struct Codegen(Context);

impl Codegen {
    pub(crate) fn new() -> Self {
        Self(Context::new())
    }

    /// Starts an empty function with the C calling convention.
    pub(crate) fn start(&mut self, isa: &dyn TargetIsa) -> &mut Function {
        self.0.clear();
        self.0.func.signature.call_conv = isa.default_call_conv();
        &mut self.0.func
    }

    /// Compiles the function. `references` says what each of its external names stands for.
    pub(crate) fn finish(
        &mut self,
        isa: &dyn TargetIsa,
        abi: &dyn Abi,
        references: &[Reference],
    ) -> Attempt<Contents> {
        match self.0.compile(isa, &mut ControlPlane::default()).map_err(|error| error.inner) {
            Ok(_) => {}
            Err(CodegenError::Verifier(errors)) => {
                return invalid(format_args!("its translation is invalid: {errors}"));
            }
            Err(error) => return unsupported(format_args!("more than Cranelift has ({error})")),
        }
        let buffer = &self.0.compiled_code().expect("the function was just compiled").buffer;
        let names = self.0.func.params.user_named_funcs();
        let mut relocations = Vec::with_capacity(buffer.relocs().len());
        for relocation in buffer.relocs() {
            let target = match relocation.target {
                FinalizedRelocTarget::ExternalName(ExternalName::User(name)) => {
                    references[names[name].index as usize].clone()
                }
                FinalizedRelocTarget::ExternalName(ExternalName::LibCall(call)) => {
                    Reference::Library(library_name(call)?)
                }
                ref other => return unsupported(format_args!("a relocation for {other:?}")),
            };
            let offset = relocation.offset.into();
            let encoding = abi.encoding(relocation.kind);
            relocations.push(Relocation { offset, encoding, target, addend: relocation.addend });
        }
        let mut contents = Contents::code(buffer.data().to_vec(), relocations);
        contents.alignment = contents.alignment.max(buffer.alignment.into());
        Ok(contents)
    }
}

/// The function of the C library that Cranelift calls for lack of an instruction.
fn library_name(call: LibCall) -> Attempt<&'static str> {
    Ok(match call {
        LibCall::CeilF32 => "ceilf",
        LibCall::CeilF64 => "ceil",
        LibCall::FloorF32 => "floorf",
        LibCall::FloorF64 => "floor",
        LibCall::TruncF32 => "truncf",
        LibCall::TruncF64 => "trunc",
        LibCall::NearestF32 => "nearbyintf",
        LibCall::NearestF64 => "nearbyint",
        LibCall::FmaF32 => "fmaf",
        LibCall::FmaF64 => "fma",
        LibCall::Memcpy => "memcpy",
        LibCall::Memset => "memset",
        LibCall::Memmove => "memmove",
        LibCall::Memcmp => "memcmp",
        LibCall::ElfTlsGetAddr => "__tls_get_addr",
        other => return unsupported(format_args!("the runtime function '{other}'")),
    })
}
