//! The part of libclang that is used here.

use std::ffi::{CStr, CString, OsStr, c_char, c_int, c_uint, c_ulong, c_void};
use std::marker::PhantomData;
use std::ops::Range;
use std::path::Path;
use std::ptr::{null, null_mut};

use super::Shared;

static CLANG: Shared = Shared::new();

type Raw = *mut c_void;

/// libclang's numbers for the kinds of cursor.
#[rustfmt::skip]
pub mod kind {
    pub const FIELD: i32 = 6;
    pub const ENUM_CONSTANT: i32 = 7;
    pub const FUNCTION: i32 = 8;
    pub const VARIABLE: i32 = 9;
    pub const PARAMETER: i32 = 10;
    pub const IMPLICIT: i32 = 100;
    pub const NAME: i32 = 101;
    pub const MEMBER: i32 = 102;
    pub const CALL: i32 = 103;
    pub const INTEGER: i32 = 106;
    pub const FLOAT: i32 = 107;
    pub const CHARACTER: i32 = 110;
    pub const PARENTHESES: i32 = 111;
    pub const UNARY: i32 = 112;
    pub const SUBSCRIPT: i32 = 113;
    pub const BINARY: i32 = 114;
    pub const COMPOUND_ASSIGNMENT: i32 = 115;
    pub const CONDITIONAL: i32 = 116;
    pub const CAST: i32 = 117;
    pub const LIST: i32 = 119;
    pub const SIZEOF: i32 = 136;
    pub const ATTRIBUTED: i32 = 200;
    pub const LABEL: i32 = 201;
    pub const BLOCK: i32 = 202;
    pub const CASE: i32 = 203;
    pub const DEFAULT: i32 = 204;
    pub const IF: i32 = 205;
    pub const SWITCH: i32 = 206;
    pub const WHILE: i32 = 207;
    pub const DO: i32 = 208;
    pub const FOR: i32 = 209;
    pub const GOTO: i32 = 210;
    pub const CONTINUE: i32 = 212;
    pub const BREAK: i32 = 213;
    pub const RETURN: i32 = 214;
    pub const EMPTY: i32 = 230;
    pub const DECLARATIONS: i32 = 231;
    pub const EXPRESSIONS: std::ops::Range<i32> = 100..200;
}

/// Opens the libclang that was installed with `compiler`, or else the system's.
pub fn open(compiler: &Path) -> Result<(), String> {
    let real = compiler.canonicalize().unwrap_or_else(|_| compiler.into());
    let beside = ["libclang-22.so.1", "libclang.so.22.1", "libclang.so"]
        .map(|name| real.with_file_name("../lib").join(name));
    let mut names: Vec<_> = beside.iter().map(|path| path.as_os_str()).collect();
    names.extend(["libclang.so.22.1", "libclang-22.so.1"].map(OsStr::new));
    CLANG.open(&names, 0, "clang_getCursorBinaryOperatorKind")
}

/// A parsed file.
pub struct Unit {
    index: Raw,
    unit: Raw,
}

/// A declaration, statement or expression.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Cursor<'a> {
    pub kind: c_int,
    extra: c_int,
    data: [*const c_void; 3],
    unit: PhantomData<&'a Unit>,
}

/// A C type.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct CType<'a> {
    pub kind: c_int,
    data: [*const c_void; 2],
    unit: PhantomData<&'a Unit>,
}

#[derive(Clone, Copy)]
#[repr(C)]
struct Text(*const c_void, c_uint);
#[derive(Clone, Copy)]
#[repr(C)]
struct Location([*const c_void; 2], c_uint);
#[derive(Clone, Copy)]
#[repr(C)]
struct Extent([*const c_void; 2], [c_uint; 2]);
#[repr(C)]
struct UnsavedFile(*const c_char, *const u8, c_ulong);

/// The value of a constant expression.
pub enum Constant {
    Integer(i128),
    Float(f64),
}

/// Defines methods that pass only the receiver, and get a plain value back.
macro_rules! getters {
    ($($owner:ident { $($visibility:vis $method:ident = $function:literal -> $result:ty;)* })*) => {$(
        impl<'a> $owner<'a> {$(
            $visibility fn $method(self) -> $result {
                // SAFETY: the receiver's unit is alive, and these functions accept any kind.
                unsafe { call!(CLANG, $function, (self => Self) -> $result) }
            }
        )*}
    )*};
}

getters! {
    Cursor {
        pub referenced = "clang_getCursorReferenced" -> Cursor<'a>;
        pub definition = "clang_getCursorDefinition" -> Cursor<'a>;
        pub canonical = "clang_getCanonicalCursor" -> Cursor<'a>;
        pub initialiser = "clang_Cursor_getVarDeclInitializer" -> Cursor<'a>;
        pub binary_operator = "clang_getCursorBinaryOperatorKind" -> c_int;
        pub unary_operator = "clang_getCursorUnaryOperatorKind" -> c_int;
        pub global_storage = "clang_Cursor_hasVarDeclGlobalStorage" -> c_int;
        pub attributes = "clang_Cursor_hasAttrs" -> c_uint;
        pub bit_width = "clang_getFieldDeclBitWidth" -> c_int;
        pub field_offset_bits = "clang_Cursor_getOffsetOfField" -> i64;
        pub parent = "clang_getCursorSemanticParent" -> Cursor<'a>;
        pub anonymous_record = "clang_Cursor_isAnonymousRecordDecl" -> c_uint;
        written_type = "clang_getCursorType" -> CType<'a>;
        written_result_type = "clang_getCursorResultType" -> CType<'a>;
        enum_type = "clang_getEnumDeclIntegerType" -> CType<'a>;
        spelling = "clang_getCursorSpelling" -> Text;
        extent = "clang_getCursorExtent" -> Extent;
        location = "clang_getCursorLocation" -> Location;
    }
    CType {
        pub pointee = "clang_getPointeeType" -> CType<'a>;
        pub element = "clang_getArrayElementType" -> CType<'a>;
        pub length = "clang_getArraySize" -> i64;
        pub bytes = "clang_Type_getSizeOf" -> i64;
        pub volatile = "clang_isVolatileQualifiedType" -> c_uint;
        pub constant = "clang_isConstQualifiedType" -> c_uint;
        canonical = "clang_getCanonicalType" -> CType<'a>;
        unqualified = "clang_getUnqualifiedType" -> CType<'a>;
        declaration = "clang_getTypeDeclaration" -> Cursor<'a>;
    }
}

impl Unit {
    /// Parses preprocessed C. `None` if it has errors.
    pub fn parse(source: &[u8], flags: &[String]) -> Option<Self> {
        const ERROR: c_int = 3;
        let flags = flags.iter().map(String::as_str).chain(["-w", "-x", "cpp-output"]);
        let flags: Vec<_> = flags.filter_map(|flag| CString::new(flag).ok()).collect();
        let pointers: Vec<_> = flags.iter().map(|flag| flag.as_ptr()).collect();
        let file = UnsavedFile(c"source.i".as_ptr(), source.as_ptr(), source.len() as c_ulong);
        // SAFETY: the signatures are those of `Index.h`, and libclang copies what it is lent.
        unsafe {
            let index = call!(CLANG, "clang_createIndex", (0 => c_int, 0 => c_int) -> Raw);
            let unit = call!(CLANG, "clang_parseTranslationUnit", (index => Raw,
                file.0 => *const c_char, pointers.as_ptr() => *const *const c_char,
                pointers.len() as c_int => c_int, &file => &UnsavedFile, 1 => c_uint, 0 => c_uint) -> Raw);
            let parsed = Self { index, unit };
            let count = call!(CLANG, "clang_getNumDiagnostics", (unit => Raw) -> c_uint);
            let is_error = |number| {
                let it =
                    call!(CLANG, "clang_getDiagnostic", (unit => Raw, number => c_uint) -> Raw);
                call!(CLANG, "clang_getDiagnosticSeverity", (it => Raw) -> c_int) >= ERROR
            };
            (!unit.is_null() && !(0..count).any(is_error)).then_some(parsed)
        }
    }

    pub fn root<'a>(&'a self) -> Cursor<'a> {
        // SAFETY: the unit is alive.
        unsafe { call!(CLANG, "clang_getTranslationUnitCursor", (self.unit => Raw) -> Cursor<'a>) }
    }
}

impl Drop for Unit {
    fn drop(&mut self) {
        // SAFETY: no cursor outlives this, and both functions accept null.
        unsafe {
            call!(CLANG, "clang_disposeTranslationUnit", (self.unit => Raw) -> ());
            call!(CLANG, "clang_disposeIndex", (self.index => Raw) -> ());
        }
    }
}

impl Text {
    fn into_string(self) -> String {
        // SAFETY: libclang made this, and it is read before it is disposed of.
        unsafe {
            let start = call!(CLANG, "clang_getCString", (self => Text) -> *const c_char);
            let text = if start.is_null() { c"" } else { CStr::from_ptr(start) };
            let text = text.to_string_lossy().into_owned();
            call!(CLANG, "clang_disposeString", (self => Text) -> ());
            text
        }
    }
}

impl Location {
    fn offset(self) -> usize {
        let mut offset = 0;
        // SAFETY: the results that are not wanted may be null.
        unsafe {
            call!(CLANG, "clang_getFileLocation", (self => Location, null_mut() => Raw,
                null_mut() => Raw, null_mut() => Raw, &mut offset => &mut c_uint) -> ());
        }
        offset as usize
    }
}

impl<'a> Cursor<'a> {
    pub fn children(self) -> Vec<Self> {
        extern "C" fn add<'a>(
            child: Cursor<'a>,
            _: Cursor<'a>,
            all: &mut Vec<Cursor<'a>>,
        ) -> c_int {
            const NEXT_SIBLING: c_int = 1;
            all.push(child);
            NEXT_SIBLING
        }
        let mut all = Vec::new();
        // SAFETY: `add` gets the vector that it expects, and only during the call.
        unsafe {
            call!(CLANG, "clang_visitChildren", (self => Self,
                add => extern "C" fn(Self, Self, &mut Vec<Self>) -> c_int,
                &mut all => &mut Vec<Self>) -> c_uint);
        }
        all
    }

    pub fn name(self) -> String {
        self.spelling().into_string()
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
        self.location().offset()
    }

    pub fn span(self) -> Range<usize> {
        let extent = self.extent();
        // SAFETY: the extent is of a unit that is alive.
        unsafe {
            call!(CLANG, "clang_getRangeStart", (extent => Extent) -> Location).offset()
                ..call!(CLANG, "clang_getRangeEnd", (extent => Extent) -> Location).offset()
        }
    }

    /// The file and line that it had before preprocessing.
    pub fn file_and_line(self) -> (String, u32) {
        let (mut file, mut line) = (Text(null(), 0), 0);
        // SAFETY: the column may be null.
        unsafe {
            call!(CLANG, "clang_getPresumedLocation", (self.location() => Location,
                &mut file => &mut Text, &mut line => &mut c_uint, null_mut() => Raw) -> ());
        }
        (file.into_string(), line)
    }

    pub fn is_in_system_header(self) -> bool {
        let location = self.location();
        // SAFETY: the location is of a unit that is alive.
        unsafe {
            call!(CLANG, "clang_Location_isInSystemHeader", (location => Location) -> c_int) != 0
        }
    }

    /// The value of an expression or of a variable's initialiser. Side effects are ignored.
    pub fn evaluate(self) -> Option<Constant> {
        // SAFETY: the result is read as the kind that it says it is, and then disposed of.
        unsafe {
            let it = call!(CLANG, "clang_Cursor_Evaluate", (self => Self) -> Raw);
            let value = match call!(CLANG, "clang_EvalResult_getKind", (it => Raw) -> c_int) {
                1 => Some(Constant::Integer(
                    call!(CLANG, "clang_EvalResult_getAsLongLong", (it => Raw) -> i64).into(),
                )),
                2 => Some(Constant::Float(
                    call!(CLANG, "clang_EvalResult_getAsDouble", (it => Raw) -> f64),
                )),
                _ => None,
            };
            call!(CLANG, "clang_EvalResult_dispose", (it => Raw) -> ());
            value
        }
    }
}

impl CType<'_> {
    pub fn is_pointer(self) -> bool {
        self.kind == 101
    }

    pub fn is_array(self) -> bool {
        matches!(self.kind, 112 | 114 | 115)
    }

    pub fn is_variable_array(self) -> bool {
        self.kind == 115
    }

    /// An enumeration's integer type, or else this type.
    pub fn underlying(self) -> Self {
        if self.kind == 106 { self.declaration().enum_type().canonical() } else { self }
    }

    /// Whether the types differ at most in their qualifiers.
    pub fn is_like(self, other: Self) -> bool {
        self.canonical().unqualified().data == other.canonical().unqualified().data
    }
}
