//! The nodes of the graph of debug information: scopes, types and variables. They are in one file
//! because each kind refers to the others.

use regionir::prelude::*;

use super::dwarf::{CallingConvention, Encoding, Language, Tag};
use super::expression::DIExpressionAttr;
use super::flags::{DIEmissionKind, DIFlags, DINameTableKind, DISubprogramFlags};
use crate::attrs::classes::{DistinctAttr, attr_class};

attr_class! {
    /// Any node of debug information.
    DINodeAttr "a debug node":
    DIDerivedTypeAttr | DILocalVariableAttr | DISubrangeAttr | DIAnnotationAttr | DIBasicTypeAttr
        | DICommonBlockAttr | DICompileUnitAttr | DICompositeTypeAttr | DIFileAttr
        | DIGenericSubrangeAttr | DIGlobalVariableAttr | DIImportedEntityAttr | DILabelAttr
        | DILexicalBlockAttr | DILexicalBlockFileAttr | DIModuleAttr | DINamespaceAttr
        | DINullTypeAttr | DIStringTypeAttr | DISubprogramAttr | DISubroutineTypeAttr
}
attr_class! {
    /// A node that other nodes can be declared in.
    DIScopeAttr "a debug scope":
    DISubprogramAttr | DILexicalBlockAttr | DILexicalBlockFileAttr | DIFileAttr | DICompileUnitAttr
        | DICompositeTypeAttr | DICommonBlockAttr | DIModuleAttr | DINamespaceAttr
}
attr_class! {
    /// A scope that holds code: a subprogram, or a block within one.
    DILocalScopeAttr "a subprogram or a lexical block":
    DISubprogramAttr | DILexicalBlockAttr | DILexicalBlockFileAttr
}
attr_class! {
    /// A type of the source language.
    DITypeAttr "a debug type":
    DIDerivedTypeAttr | DIBasicTypeAttr | DICompositeTypeAttr | DISubroutineTypeAttr
        | DINullTypeAttr | DIStringTypeAttr
}
attr_class! {
    /// A local or global variable.
    DIVariableAttr "a debug variable": DILocalVariableAttr | DIGlobalVariableAttr
}

/// `#llvm.di_file<"main.c" in "/src">`: a source file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, DialectAttr)]
#[dialect_attr("llvm.di_file", alias, format = "`<` $name `in` $directory `>`")]
pub struct DIFileAttr {
    /// The path, which may be relative to the directory.
    pub name: Ident,
    /// The directory.
    pub directory: Ident,
}

/// `#llvm.di_compile_unit<...>`: one run of a compiler.
#[derive(Clone, Copy, Debug, PartialEq, Eq, DialectAttr)]
#[dialect_attr("llvm.di_compile_unit", camel_case, alias, readers)]
pub struct DICompileUnitAttr {
    /// What identifies it.
    pub id: DistinctAttr,
    /// The language of the source.
    pub source_language: Language,
    /// The main source file.
    pub file: AttrOf<DIFileAttr>,
    /// The name of the compiler.
    pub producer: Option<Ident>,
    /// Whether the code is optimized.
    pub is_optimized: bool,
    /// How much debug information to emit.
    pub emission_kind: DIEmissionKind,
    /// Which index of names to emit.
    #[default(DINameTableKind::Default)]
    pub name_table_kind: DINameTableKind,
    /// The separate file that holds the debug information.
    pub split_debug_filename: Option<Ident>,
}

/// `#llvm.di_subprogram<...>`: a function.
#[derive(Clone, Debug, PartialEq, Eq, DialectAttr)]
#[dialect_attr("llvm.di_subprogram", camel_case, derive_default, alias, readers)]
pub struct DISubprogramAttr {
    /// The identity by which it [refers to itself](super#recursion).
    pub rec_id: Option<DistinctAttr>,
    /// Whether this only stands for the enclosing attribute that has the same `rec_id`.
    #[default]
    pub is_rec_self: bool,
    /// What identifies a definition. A declaration has none.
    pub id: Option<DistinctAttr>,
    /// The unit of a definition.
    pub compile_unit: Option<AttrOf<DICompileUnitAttr>>,
    /// The scope that encloses it.
    pub scope: Option<DIScopeAttr>,
    /// The name in the source.
    pub name: Option<Ident>,
    /// The name of the symbol, if that differs.
    pub linkage_name: Option<Ident>,
    /// The file that declares it.
    pub file: Option<AttrOf<DIFileAttr>>,
    /// The line that declares it, or 0.
    #[default]
    pub line: u32,
    /// The line at which its body starts, or 0.
    #[default]
    pub scope_line: u32,
    /// Whether it is a definition, and other facts.
    #[default]
    pub subprogram_flags: DISubprogramFlags,
    /// The signature.
    #[rename("type")]
    pub ty: Option<AttrOf<DISubroutineTypeAttr>>,
    /// The variables, labels and imports to describe even if no code refers to them.
    #[list]
    pub retained_nodes: Vec<DINodeAttr>,
    /// Its [`DIAnnotationAttr`]s.
    #[list]
    pub annotations: Vec<DINodeAttr>,
}

/// `#llvm.di_lexical_block<...>`: a block of statements.
#[derive(Clone, Copy, Debug, PartialEq, Eq, DialectAttr)]
#[dialect_attr("llvm.di_lexical_block", alias, readers)]
pub struct DILexicalBlockAttr {
    /// The scope that encloses it.
    pub scope: DIScopeAttr,
    /// The file that declares it.
    pub file: Option<AttrOf<DIFileAttr>>,
    /// The line at which it starts, or 0.
    #[default]
    pub line: u32,
    /// The column at which it starts, or 0.
    #[default]
    pub column: u32,
}

/// `#llvm.di_lexical_block_file<...>`: part of a scope that is in another file, or that a profile
/// must tell apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, DialectAttr)]
#[dialect_attr("llvm.di_lexical_block_file", alias, readers)]
pub struct DILexicalBlockFileAttr {
    /// The scope that encloses it.
    pub scope: DIScopeAttr,
    /// The file that the part is in.
    pub file: Option<AttrOf<DIFileAttr>>,
    /// A number that tells apart several pieces of code on one line.
    pub discriminator: u32,
}

/// `#llvm.di_module<...>`: a module of the source language.
#[derive(Clone, Copy, Debug, PartialEq, Eq, DialectAttr)]
#[dialect_attr("llvm.di_module", camel_case, derive_default, alias)]
pub struct DIModuleAttr {
    /// The file that declares it.
    pub file: Option<AttrOf<DIFileAttr>>,
    /// The scope that encloses it.
    pub scope: Option<DIScopeAttr>,
    /// The name in the source.
    pub name: Option<Ident>,
    /// The macro definitions that it was built with.
    pub config_macros: Option<Ident>,
    /// The path of its module map.
    pub include_path: Option<Ident>,
    /// The path of its API notes.
    pub apinotes: Option<Ident>,
    /// The line that declares it, or 0.
    #[default]
    pub line: u32,
    /// Whether it is defined elsewhere.
    #[default]
    pub is_decl: bool,
}

/// `#llvm.di_namespace<...>`: a namespace.
#[derive(Clone, Copy, Debug, PartialEq, Eq, DialectAttr)]
#[dialect_attr("llvm.di_namespace", camel_case, alias)]
pub struct DINamespaceAttr {
    /// The name in the source.
    pub name: Option<Ident>,
    /// The scope that encloses it.
    pub scope: Option<DIScopeAttr>,
    /// Whether its names are also visible in the enclosing scope.
    pub export_symbols: bool,
}

/// `#llvm.di_common_block<...>`: a common block of Fortran.
#[derive(Clone, Copy, Debug, PartialEq, Eq, DialectAttr)]
#[dialect_attr("llvm.di_common_block", alias)]
pub struct DICommonBlockAttr {
    /// The scope that encloses it.
    pub scope: DIScopeAttr,
    /// The variable that stands for its storage.
    pub decl: Option<AttrOf<DIGlobalVariableAttr>>,
    /// The name in the source.
    pub name: Ident,
    /// The file that declares it.
    pub file: Option<AttrOf<DIFileAttr>>,
    /// The line that declares it, or 0.
    #[default]
    pub line: u32,
}

/// `#llvm.di_null_type`: no type, as for the result of a function that returns nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, DialectAttr)]
#[dialect_attr("llvm.di_null_type", alias)]
pub struct DINullTypeAttr;

/// `#llvm.di_basic_type<...>`: a primitive type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, DialectAttr)]
#[dialect_attr("llvm.di_basic_type", camel_case, alias)]
pub struct DIBasicTypeAttr {
    /// What it is, such as `DW_TAG_base_type`.
    #[default]
    pub tag: Tag,
    /// The name in the source.
    pub name: Ident,
    /// The size.
    #[default]
    pub size_in_bits: u64,
    /// How its bits are read.
    pub encoding: Option<Encoding>,
}

/// `#llvm.di_derived_type<...>`: a pointer, a qualified type, a typedef or a member.
#[derive(Clone, Copy, Debug, PartialEq, Eq, DialectAttr)]
#[dialect_attr("llvm.di_derived_type", camel_case, derive_default, alias, readers)]
pub struct DIDerivedTypeAttr {
    /// What it is, such as `DW_TAG_pointer_type`.
    #[default]
    pub tag: Tag,
    /// The name in the source.
    pub name: Option<Ident>,
    /// The type that it is derived from.
    pub base_type: Option<DITypeAttr>,
    /// The size.
    #[default]
    pub size_in_bits: u64,
    /// The alignment, or 0 for the natural one.
    #[default]
    pub align_in_bits: u32,
    /// The offset of a member.
    #[default]
    pub offset_in_bits: u64,
    /// The address space of a pointer.
    pub dwarf_address_space: Option<u32>,
    /// What the tag needs besides, such as the class of a pointer to a member.
    pub extra_data: Option<DINodeAttr>,
}

/// `#llvm.di_composite_type<...>`: a struct, a union, an enumeration or an array.
#[derive(Clone, Debug, PartialEq, Eq, DialectAttr)]
#[dialect_attr("llvm.di_composite_type", camel_case, derive_default, alias, readers)]
pub struct DICompositeTypeAttr {
    /// The identity by which it [refers to itself](super#recursion).
    pub rec_id: Option<DistinctAttr>,
    /// Whether this only stands for the enclosing attribute that has the same `rec_id`.
    #[default]
    pub is_rec_self: bool,
    /// What it is, such as `DW_TAG_structure_type`.
    #[default]
    pub tag: Tag,
    /// The name in the source.
    pub name: Option<Ident>,
    /// The file that declares it.
    pub file: Option<AttrOf<DIFileAttr>>,
    /// The line that declares it, or 0.
    #[default]
    pub line: u32,
    /// The scope that encloses it.
    pub scope: Option<DIScopeAttr>,
    /// The type of an array's elements, or the type that stores an enumeration.
    pub base_type: Option<DITypeAttr>,
    /// Whether it is only declared, and other facts.
    #[default]
    pub flags: DIFlags,
    /// The size.
    #[default]
    pub size_in_bits: u64,
    /// The alignment, or 0 for the natural one.
    #[default]
    pub align_in_bits: u64,
    /// Computes where the elements of a dynamic array are.
    pub data_location: Option<AttrOf<DIExpressionAttr>>,
    /// Computes the number of dimensions of a dynamic array.
    pub rank: Option<AttrOf<DIExpressionAttr>>,
    /// Computes whether a dynamic array is allocated.
    pub allocated: Option<AttrOf<DIExpressionAttr>>,
    /// Computes whether a pointer to an array has a target.
    pub associated: Option<AttrOf<DIExpressionAttr>>,
    /// The members, or the ranges of an array's indices.
    #[list]
    pub elements: Vec<DINodeAttr>,
}

/// `#llvm.di_subroutine_type<types = #int, #char>`: the signature of a function.
#[derive(Clone, Debug, Default, PartialEq, Eq, DialectAttr)]
#[dialect_attr("llvm.di_subroutine_type", camel_case, alias)]
pub struct DISubroutineTypeAttr {
    /// The calling convention.
    pub calling_convention: Option<CallingConvention>,
    /// The type of the result, and then that of each parameter.
    #[list]
    pub types: Vec<DITypeAttr>,
}

/// `#llvm.di_string_type<...>`: a string type of Fortran.
#[derive(Clone, Copy, Debug, PartialEq, Eq, DialectAttr)]
#[dialect_attr("llvm.di_string_type", camel_case, alias)]
pub struct DIStringTypeAttr {
    /// What it is, such as `DW_TAG_string_type`.
    #[default]
    pub tag: Tag,
    /// The name in the source.
    pub name: Ident,
    /// The size.
    #[default]
    pub size_in_bits: u64,
    /// The alignment, or 0 for the natural one.
    #[default]
    pub align_in_bits: u32,
    /// The variable that holds the length.
    pub string_length: Option<DIVariableAttr>,
    /// Computes where the length is.
    pub string_length_exp: Option<AttrOf<DIExpressionAttr>>,
    /// Computes where the characters are.
    pub string_location_exp: Option<AttrOf<DIExpressionAttr>>,
    /// How the characters are encoded.
    pub encoding: Option<Encoding>,
}

/// `#llvm.di_subrange<count = 4 : i64>`: the indices of one dimension of an array. Each field is an
/// integer, a variable or an expression.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, DialectAttr)]
#[dialect_attr("llvm.di_subrange", camel_case)]
pub struct DISubrangeAttr {
    /// The number of indices.
    pub count: Option<Attr>,
    /// The first index.
    pub lower_bound: Option<Attr>,
    /// The last index.
    pub upper_bound: Option<Attr>,
    /// The distance between two elements.
    pub stride: Option<Attr>,
}

/// `#llvm.di_generic_subrange<...>`: the indices of every dimension of an array whose rank is
/// dynamic. Each field is a variable or an expression.
#[derive(Clone, Copy, Debug, PartialEq, Eq, DialectAttr)]
#[dialect_attr("llvm.di_generic_subrange", camel_case)]
pub struct DIGenericSubrangeAttr {
    /// The number of indices.
    pub count: Option<Attr>,
    /// The first index.
    pub lower_bound: Attr,
    /// The last index.
    pub upper_bound: Option<Attr>,
    /// The distance between two elements.
    pub stride: Attr,
}

/// `#llvm.di_local_variable<...>`: a local variable or a parameter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, DialectAttr)]
#[dialect_attr("llvm.di_local_variable", camel_case, alias, readers)]
pub struct DILocalVariableAttr {
    /// The scope that encloses it.
    pub scope: DIScopeAttr,
    /// The name in the source.
    pub name: Option<Ident>,
    /// The file that declares it.
    pub file: Option<AttrOf<DIFileAttr>>,
    /// The line that declares it, or 0.
    #[default]
    pub line: u32,
    /// The position of a parameter, from 1. It is 0 for any other variable.
    #[default]
    pub arg: u32,
    /// The alignment, or 0 for the natural one.
    #[default]
    pub align_in_bits: u32,
    /// The type.
    #[rename("type")]
    pub ty: Option<DITypeAttr>,
    /// Whether the compiler made it up, and other facts.
    #[default]
    pub flags: DIFlags,
}

/// `#llvm.di_global_variable<...>`: a global variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq, DialectAttr)]
#[dialect_attr("llvm.di_global_variable", camel_case, alias)]
pub struct DIGlobalVariableAttr {
    /// The scope that encloses it.
    pub scope: Option<DIScopeAttr>,
    /// The name in the source.
    pub name: Option<Ident>,
    /// The name of the symbol, if that differs.
    pub linkage_name: Option<Ident>,
    /// The file that declares it.
    pub file: AttrOf<DIFileAttr>,
    /// The line that declares it, or 0.
    pub line: u32,
    /// The type.
    #[rename("type")]
    pub ty: DITypeAttr,
    /// Whether other compile units cannot name it.
    #[default]
    pub is_local_to_unit: bool,
    /// Whether this compile unit defines it.
    #[default]
    pub is_defined: bool,
    /// The alignment, or 0 for the natural one.
    #[default]
    pub align_in_bits: u32,
}

/// `#llvm.di_global_variable_expression<var = #variable, expr = <>>`: where a source variable is
/// within a global.
#[derive(Clone, Copy, Debug, PartialEq, Eq, DialectAttr)]
#[dialect_attr("llvm.di_global_variable_expression", alias)]
pub struct DIGlobalVariableExpressionAttr {
    /// The variable.
    pub var: AttrOf<DIGlobalVariableAttr>,
    /// Computes its address from that of the global.
    pub expr: Option<AttrOf<DIExpressionAttr>>,
}

/// `#llvm.di_label<...>`: a label that code can jump to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, DialectAttr)]
#[dialect_attr("llvm.di_label", alias, readers)]
pub struct DILabelAttr {
    /// The scope that encloses it.
    pub scope: DIScopeAttr,
    /// The name in the source.
    pub name: Option<Ident>,
    /// The file that declares it.
    pub file: Option<AttrOf<DIFileAttr>>,
    /// The line that declares it, or 0.
    #[default]
    pub line: u32,
}

/// `#llvm.di_imported_entity<...>`: an import of a module or a declaration.
#[derive(Clone, Debug, PartialEq, Eq, DialectAttr)]
#[dialect_attr("llvm.di_imported_entity", alias)]
pub struct DIImportedEntityAttr {
    /// What it is, such as `DW_TAG_imported_module`.
    #[default]
    pub tag: Tag,
    /// The scope that imports.
    pub scope: DIScopeAttr,
    /// What is imported.
    pub entity: DINodeAttr,
    /// The file that declares it.
    pub file: Option<AttrOf<DIFileAttr>>,
    /// The line that declares it, or 0.
    #[default]
    pub line: u32,
    /// The name that it is imported under.
    pub name: Option<Ident>,
    /// The members that are renamed.
    #[list]
    pub elements: Vec<DINodeAttr>,
}

/// `#llvm.di_annotation<name = "key", value = "text">`: a note on a declaration.
#[derive(Clone, Copy, Debug, PartialEq, Eq, DialectAttr)]
#[dialect_attr("llvm.di_annotation", format = "`<` struct(params) `>`")]
pub struct DIAnnotationAttr {
    /// The kind of note.
    pub name: Ident,
    /// The text.
    pub value: Ident,
}

impl DIFileAttr {
    /// The handle of the file `name` in `directory`.
    pub fn get(ctx: &Context, name: impl AsRef<[u8]>, directory: impl AsRef<[u8]>) -> AttrOf<Self> {
        AttrOf::new(ctx, &Self { name: ctx.ident(name), directory: ctx.ident(directory) })
    }
}

impl DICompileUnitAttr {
    /// A unit with a fresh identity, which is not optimized and emits all debug information.
    pub fn new(ctx: &Context, source_language: Language, file: AttrOf<DIFileAttr>) -> Self {
        Self {
            id: DistinctAttr::fresh(ctx),
            source_language,
            file,
            producer: None,
            is_optimized: false,
            emission_kind: DIEmissionKind::Full,
            name_table_kind: DINameTableKind::Default,
            split_debug_filename: None,
        }
    }
}

impl DILocalVariableAttr {
    /// A variable in `scope`, with nothing else stated.
    pub fn new(scope: impl Into<DIScopeAttr>) -> Self {
        Self {
            scope: scope.into(),
            name: None,
            file: None,
            line: 0,
            arg: 0,
            align_in_bits: 0,
            ty: None,
            flags: DIFlags::NONE,
        }
    }
}

impl From<DILocalScopeAttr> for DIScopeAttr {
    fn from(scope: DILocalScopeAttr) -> Self {
        Self(scope.0)
    }
}

impl DILocalScopeAttr {
    /// The subprogram that this scope is, or is within. It takes time linear in the number of
    /// blocks between them.
    pub fn subprogram(self, ctx: &Context) -> Option<AttrOf<DISubprogramAttr>> {
        let mut scope = self.0;
        while let Some(outer) = DILexicalBlockAttr::scope_of(ctx, scope)
            .or_else(|| DILexicalBlockFileAttr::scope_of(ctx, scope))
        {
            scope = outer.0;
        }
        AttrOf::from_attr(ctx, scope)
    }
}
