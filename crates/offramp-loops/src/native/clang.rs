//! The part of libclang that is used here.

use std::ffi::{CStr, CString, c_int, c_uint, c_ulong};
use std::marker::PhantomData;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::ptr::null_mut;
use std::sync::OnceLock;

use clang_sys::*;
use offramp_os::library::Library;

static CLANG: OnceLock<Library> = OnceLock::new();

/// Calls a function with the signature that `clang-sys` gives it. That crate's own loader is not used,
/// since it takes the newest libclang on the machine, and not the compiler's.
macro_rules! clang {
    ($name:ident($($argument:expr),*)) => {
        typed(|all| all.$name, offramp_os::function!(CLANG, stringify!($name), _))($($argument),*)
    };
}

fn typed<F>(_declared: fn(Functions) -> Option<F>, function: F) -> F {
    function
}

/// Opens the libclang that was installed with `compiler`, or else the system's.
pub fn open(compiler: &Path) -> Result<(), String> {
    let real = compiler.canonicalize().unwrap_or_else(|_| compiler.into());
    let beside = ["libclang-22.so.1", "libclang.so.22.1", "libclang.so"]
        .map(|name| real.with_file_name("../lib").join(name));
    let names =
        [&beside[..], &["libclang.so.22.1", "libclang-22.so.1"].map(PathBuf::from)].concat();
    // SAFETY: its initialisers touch only its own state.
    let library = unsafe { Library::open(&names, 0, &["clang_visitCXXMethods"]) };
    library.map(|library| _ = CLANG.set(library))
}

/// A parsed file.
pub struct Unit {
    index: CXIndex,
    unit: CXTranslationUnit,
}

/// A declaration, statement or expression.
#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    pub kind: CXCursorKind,
    raw: CXCursor,
    unit: PhantomData<&'a Unit>,
}

/// A C type.
#[derive(Clone, Copy)]
pub struct CType<'a> {
    pub kind: CXTypeKind,
    raw: CXType,
    unit: PhantomData<&'a Unit>,
}

/// Only this module has a raw one, and gives it the lifetime of its unit.
impl From<CXCursor> for Cursor<'_> {
    fn from(raw: CXCursor) -> Self {
        Self { kind: raw.kind, raw, unit: PhantomData }
    }
}

impl From<CXType> for CType<'_> {
    fn from(raw: CXType) -> Self {
        Self { kind: raw.kind, raw, unit: PhantomData }
    }
}

/// The value of a constant expression.
pub enum Constant {
    Integer(i128),
    Float(f64),
}

/// Defines methods that pass only the receiver, and get a plain value back.
macro_rules! getters {
    ($($owner:ident { $($visibility:vis $method:ident = $function:ident -> $result:ty;)* })*) => {$(
        impl<'a> $owner<'a> {$(
            $visibility fn $method(self) -> $result {
                // SAFETY: the receiver's unit is alive, and these functions accept any kind.
                unsafe { clang!($function(self.raw)) }.into()
            }
        )*}
    )*};
}

getters! {
    Cursor {
        pub referenced = clang_getCursorReferenced -> Cursor<'a>;
        pub definition = clang_getCursorDefinition -> Cursor<'a>;
        pub canonical = clang_getCanonicalCursor -> Cursor<'a>;
        pub initialiser = clang_Cursor_getVarDeclInitializer -> Cursor<'a>;
        pub binary_operator = clang_getCursorBinaryOperatorKind -> c_int;
        pub unary_operator = clang_getCursorUnaryOperatorKind -> c_int;
        pub global_storage = clang_Cursor_hasVarDeclGlobalStorage -> c_uint;
        pub attributes = clang_Cursor_hasAttrs -> c_uint;
        pub bit_width = clang_getFieldDeclBitWidth -> c_int;
        pub field_offset_bits = clang_Cursor_getOffsetOfField -> i64;
        pub parent = clang_getCursorSemanticParent -> Cursor<'a>;
        pub lexical_parent = clang_getCursorLexicalParent -> Cursor<'a>;
        pub argument_count = clang_Cursor_getNumArguments -> c_int;
        pub variadic = clang_Cursor_isVariadic -> c_uint;
        pub defaulted = clang_CXXMethod_isDefaulted -> c_uint;
        pub static_method = clang_CXXMethod_isStatic -> c_uint;
        pub virtual_method = clang_CXXMethod_isVirtual -> c_uint;
        copy_constructor = clang_CXXConstructor_isCopyConstructor -> c_uint;
        move_constructor = clang_CXXConstructor_isMoveConstructor -> c_uint;
        copy_assignment = clang_CXXMethod_isCopyAssignmentOperator -> c_uint;
        move_assignment = clang_CXXMethod_isMoveAssignmentOperator -> c_uint;
        pub anonymous_record = clang_Cursor_isAnonymousRecordDecl -> c_uint;
        written_type = clang_getCursorType -> CType<'a>;
        written_result_type = clang_getCursorResultType -> CType<'a>;
        enum_type = clang_getEnumDeclIntegerType -> CType<'a>;
        spelling = clang_getCursorSpelling -> CXString;
        extent = clang_getCursorExtent -> CXSourceRange;
        location = clang_getCursorLocation -> CXSourceLocation;
    }
    CType {
        pub pointee = clang_getPointeeType -> CType<'a>;
        pub element = clang_getArrayElementType -> CType<'a>;
        pub length = clang_getArraySize -> i64;
        pub bytes = clang_Type_getSizeOf -> i64;
        pub volatile = clang_isVolatileQualifiedType -> c_uint;
        pub constant = clang_isConstQualifiedType -> c_uint;
        canonical = clang_getCanonicalType -> CType<'a>;
        pub declaration = clang_getTypeDeclaration -> Cursor<'a>;
        spelling = clang_getTypeSpelling -> CXString;
    }
}

impl Unit {
    /// Parses preprocessed C or C++. `None` if it has errors.
    pub fn parse(source: &[u8], flags: &[String], is_cxx: bool) -> Option<Self> {
        let language = if is_cxx { "c++-cpp-output" } else { "cpp-output" };
        let flags = flags.iter().map(String::as_str).chain(["-w", "-x", language]);
        let flags: Vec<_> = flags.filter_map(|flag| CString::new(flag).ok()).collect();
        let pointers: Vec<_> = flags.iter().map(|flag| flag.as_ptr()).collect();
        let (name, count) = (c"source.i".as_ptr(), pointers.len() as c_int);
        let (text, bytes) = (source.as_ptr().cast(), source.len() as c_ulong);
        let file = &mut CXUnsavedFile { Filename: name, Contents: text, Length: bytes };
        // SAFETY: libclang copies what it is lent.
        unsafe {
            let index = clang!(clang_createIndex(0, 0));
            let unit = clang!(clang_parseTranslationUnit(
                index,
                name,
                pointers.as_ptr(),
                count,
                file,
                1,
                0
            ));
            let parsed = Self { index, unit };
            let is_error = |number| {
                let diagnostic = clang!(clang_getDiagnostic(unit, number));
                clang!(clang_getDiagnosticSeverity(diagnostic)) >= CXDiagnostic_Error
            };
            let has_errors = (0..clang!(clang_getNumDiagnostics(unit))).any(is_error);
            (!unit.is_null() && !has_errors).then_some(parsed)
        }
    }

    pub fn root(&self) -> Cursor<'_> {
        // SAFETY: the unit is alive.
        unsafe { clang!(clang_getTranslationUnitCursor(self.unit)) }.into()
    }
}

impl Drop for Unit {
    fn drop(&mut self) {
        // SAFETY: no cursor outlives this, and both functions accept null.
        unsafe {
            clang!(clang_disposeTranslationUnit(self.unit));
            clang!(clang_disposeIndex(self.index));
        }
    }
}

fn text(string: CXString) -> String {
    // SAFETY: libclang made this, and it is read before it is disposed of.
    unsafe {
        let start = clang!(clang_getCString(string));
        let text = if start.is_null() { c"" } else { CStr::from_ptr(start) };
        let text = text.to_string_lossy().into_owned();
        clang!(clang_disposeString(string));
        text
    }
}

fn offset(location: CXSourceLocation) -> usize {
    let mut offset = 0;
    // SAFETY: the results that are not wanted may be null.
    unsafe {
        clang!(clang_getFileLocation(location, null_mut(), null_mut(), null_mut(), &mut offset))
    };
    offset as usize
}

impl<'a> Cursor<'a> {
    pub fn children(self) -> Vec<Self> {
        extern "C" fn add(child: CXCursor, _: CXCursor, all: CXClientData) -> CXChildVisitResult {
            // SAFETY: this is the vector below, which nothing else uses during the call.
            unsafe { (*all.cast::<Vec<Cursor<'_>>>()).push(child.into()) };
            CXChildVisit_Continue
        }
        let mut all = Vec::<Self>::new();
        // SAFETY: the unit is alive.
        unsafe { clang!(clang_visitChildren(self.raw, add, (&raw mut all).cast())) };
        all
    }

    /// This and all that is in it, in no order.
    pub fn descendants(self) -> Vec<Self> {
        let (mut all, mut done) = (vec![self], 0);
        while let Some(&next) = all.get(done) {
            all.extend(next.children());
            done += 1;
        }
        all
    }

    /// Those of a call, or the parameters of a function.
    pub fn arguments(self) -> Vec<Self> {
        // SAFETY: the unit is alive, and the position is in range.
        let argument = |at| unsafe { clang!(clang_Cursor_getArgument(self.raw, at as c_uint)) };
        (0..self.argument_count()).map(|at| argument(at).into()).collect()
    }

    /// Tells declarations apart, even the instances of one template.
    pub fn identity(self) -> usize {
        self.canonical().raw.data[0].addr()
    }

    pub fn is_expression(self) -> bool {
        (CXCursor_UnexposedExpr..CXCursor_UnexposedStmt).contains(&self.kind)
    }

    pub fn is_function(self) -> bool {
        use {CXCursor_CXXMethod as METHOD, CXCursor_Constructor as CONSTRUCTOR};
        matches!(
            self.kind,
            CXCursor_FunctionDecl | METHOD | CONSTRUCTOR..=CXCursor_ConversionFunction
        )
    }

    /// Whether it is a constructor or an assignment that copies or moves.
    pub fn copies(self) -> bool {
        self.copy_constructor()
            | self.move_constructor()
            | self.copy_assignment()
            | self.move_assignment()
            != 0
    }

    pub fn name(self) -> String {
        text(self.spelling())
    }

    /// Its type, without typedefs. A parameter that is written as an array has that type.
    pub fn ty(self) -> CType<'a> {
        self.written_type().canonical()
    }

    pub fn result_type(self) -> CType<'a> {
        self.written_result_type().canonical()
    }

    /// The offset of its name in the text, which tells declarations apart.
    pub fn offset(self) -> usize {
        offset(self.location())
    }

    pub fn span(self) -> Range<usize> {
        let extent = self.extent();
        // SAFETY: the extent is of a unit that is alive.
        unsafe {
            offset(clang!(clang_getRangeStart(extent)))..offset(clang!(clang_getRangeEnd(extent)))
        }
    }

    /// The file and line that it had before preprocessing.
    pub fn file_and_line(self) -> (String, u32) {
        let (mut file, mut line) = (CXString::default(), 0);
        // SAFETY: the column may be null.
        unsafe {
            clang!(clang_getPresumedLocation(self.location(), &mut file, &mut line, null_mut()))
        };
        (text(file), line)
    }

    pub fn is_in_system_header(self) -> bool {
        // SAFETY: the location is of a unit that is alive.
        unsafe { clang!(clang_Location_isInSystemHeader(self.location())) != 0 }
    }

    /// The value of an expression or of a variable's initialiser. Side effects are ignored.
    pub fn evaluate(self) -> Option<Constant> {
        // SAFETY: the result is read as the kind that it says it is, and then disposed of.
        unsafe {
            let it = clang!(clang_Cursor_Evaluate(self.raw));
            let value = match clang!(clang_EvalResult_getKind(it)) {
                CXEval_Int => {
                    Some(Constant::Integer(clang!(clang_EvalResult_getAsLongLong(it)).into()))
                }
                CXEval_Float => Some(Constant::Float(clang!(clang_EvalResult_getAsDouble(it)))),
                _ => None,
            };
            clang!(clang_EvalResult_dispose(it));
            value
        }
    }
}

type Visitor = extern "C" fn(CXCursor, CXClientData) -> CXVisitorResult;

extern "C" fn add_member(member: CXCursor, all: CXClientData) -> CXVisitorResult {
    // SAFETY: this is the vector in `members!`, which nothing else uses during the call.
    unsafe { (*all.cast::<Vec<Cursor<'_>>>()).push(member.into()) };
    CXVisit_Continue
}

/// Defines methods that list some of a structure's members. `clang-sys` lacks the newer functions.
macro_rules! members {
    ($($method:ident = $function:literal;)*) => {$(
        pub fn $method(self) -> Vec<Cursor<'a>> {
            type Visit = unsafe extern "C" fn(CXType, Visitor, CXClientData) -> c_uint;
            let mut all = Vec::<Cursor<'a>>::new();
            // SAFETY: the signature is that of libclang's header, and the unit is alive.
            unsafe { offramp_os::function!(CLANG, $function, Visit)(self.raw, add_member, (&raw mut all).cast()) };
            all
        }
    )*};
}

impl<'a> CType<'a> {
    members! {
        fields = "clang_Type_visitFields";
        bases = "clang_visitCXXBaseClasses";
        methods = "clang_visitCXXMethods";
    }

    pub fn template_argument(self, position: c_uint) -> Self {
        // SAFETY: the unit is alive. A position that is out of range gives an invalid type.
        Self::from(unsafe { clang!(clang_Type_getTemplateArgumentAsType(self.raw, position)) })
            .canonical()
    }

    fn unqualified(self) -> Self {
        if self.kind == CXType_Invalid {
            return self;
        }
        // SAFETY: the unit is alive, and the type is valid, as this function alone requires.
        unsafe { clang!(clang_getUnqualifiedType(self.raw)) }.into()
    }

    /// Without its qualifiers.
    pub fn name(self) -> String {
        text(self.unqualified().spelling())
    }

    pub fn is_pointer(self) -> bool {
        self.kind == CXType_Pointer
    }

    pub fn is_reference(self) -> bool {
        matches!(self.kind, CXType_LValueReference | CXType_RValueReference)
    }

    pub fn is_record(self) -> bool {
        self.kind == CXType_Record
    }

    pub fn is_array(self) -> bool {
        matches!(self.kind, CXType_ConstantArray | CXType_IncompleteArray | CXType_VariableArray)
    }

    pub fn is_variable_array(self) -> bool {
        self.kind == CXType_VariableArray
    }

    /// An enumeration's integer type, or else this type.
    pub fn underlying(self) -> Self {
        if self.kind == CXType_Enum { self.declaration().enum_type().canonical() } else { self }
    }

    /// Whether the types differ at most in their qualifiers.
    pub fn is_like(self, other: Self) -> bool {
        match (self.kind, other.kind) {
            (CXType_Pointer, CXType_Pointer) => self.pointee().is_like(other.pointee()),
            (CXType_ConstantArray, CXType_ConstantArray) => {
                self.length() == other.length() && self.element().is_like(other.element())
            }
            _ => {
                self.canonical().unqualified().raw.data == other.canonical().unqualified().raw.data
            }
        }
    }
}
