//! Writes Rust's declarations in C.

use std::ffi::c_int;

use crate::types::{ALIASES, NOT_IN_CUDA_13};

const LINE_WIDTH: usize = 100;

/// What `calls!` notes of a function, as it was written. What it lacks is empty.
pub struct Function {
    pub name: &'static str,
    pub per_thread: &'static str,
    /// The name, type and default of each.
    pub parameters: &'static [(&'static str, &'static str, &'static str)],
}

/// The generated part of a header.
#[derive(Default)]
pub struct Header(String);

/// The C declaration of `name`, given its type as Rust source.
fn declare(name: &str, r#type: &str) -> String {
    let (name, r#type) = (name.trim_start_matches("r#"), r#type.replace([' ', '\n'], ""));
    let within = |start, end| r#type.strip_prefix(start)?.strip_suffix(end);
    if let Some((item, count)) = within("[", ']').and_then(|array| array.rsplit_once(';')) {
        return declare(&format!("{name}[{count}]"), item);
    } else if let Some(target) = within("Out<", '>').or(within("Mut<", '>')) {
        return declare(&format!("*{name}"), target);
    } else if let Some(target) = within("MutTable<", '>') {
        return declare(&format!("*const *{name}"), target);
    } else if let Some(target) =
        within("ConstTable<", '>').or(within("In<In<", '>').map(|it| &it[..it.len() - 1]))
    {
        return format!("const {}", declare(&format!("*const *{name}"), target));
    } else if let Some(target) = within("In<", '>').or(within("Const<", '>')) {
        return format!("const {}", declare(&format!("*{name}"), target));
    } else if let Some((_, spelling)) = ALIASES.iter().find(|(alias, _)| *alias == r#type)
        && !is_typedef(&r#type)
    {
        return spelling.replace('@', name);
    }
    let spelling = match &*r#type {
        "()" => "void",
        "bool" | "c_uchar" => "unsigned char",
        "c_char" => "char",
        "c_ushort" => "unsigned short",
        "c_int" => "int",
        "c_uint" => "unsigned int",
        "c_ulonglong" => "unsigned long long",
        "usize" => "size_t",
        "f32" => "float",
        "f64" => "double",
        "c_longlong" => "long long",
        "i64" => "int64_t",
        "u64" => "uint64_t",
        same => same,
    };
    format!("{spelling} {name}")
}

/// Whether C knows an alias by name. The others only tell pointers apart.
fn is_typedef(alias: &str) -> bool {
    alias.starts_with("cu") || alias.starts_with("CU")
}

impl Function {
    fn declaration(&self, result: &str) -> String {
        let parameters = self.parameters.iter().map(|(name, r#type, default)| {
            // No macro of the program's can have such a name, but `__attribute` is a keyword.
            let name = name.trim_start_matches("r#").trim_start_matches('_');
            let name = if name == "attribute" { "__attr".into() } else { format!("__{name}") };
            let declared = declare(&name, r#type);
            if default.is_empty() {
                declared
            } else {
                format!("{declared} OFFRAMP_DEFAULT({default})")
            }
        });
        let list = parameters.reduce(|list, next| list + ",\n" + &next).unwrap_or("void".into());
        let mut parts = format!("{result} {}(\n{list})", self.name);
        if !self.per_thread.is_empty() {
            parts += &format!("\nOFFRAMP_PER_THREAD({})", self.per_thread);
        }
        let joined = parts.lines().map(String::from).reduce(|text, part| {
            let column = text.lines().last().map_or(0, str::len);
            match (column + part.len() + 2 > LINE_WIDTH, text.ends_with('(')) {
                (true, _) => text + "\n    " + &part,
                (false, true) => text + &part,
                (false, false) => text + " " + &part,
            }
        });
        joined.unwrap_or_default() + ";\n"
    }
}

impl Header {
    pub fn enumeration(&mut self, doc: &[&str], name: &str, constants: &[(&str, c_int)]) {
        let members = constants.iter().map(|(name, value)| format!("  {name} = {value},\n"));
        self.definition(doc, "enum", name, members.collect());
    }

    /// Repeats one of this header's enumerations under other names.
    pub fn renamed_enumeration(&self, name: &str, rename: impl Fn(&str) -> String) -> String {
        let body =
            self.0.split_once(&format!("enum {name} {{\n")).and_then(|it| it.1.split_once('}'));
        let members = body.expect("it has been written").0.lines().map(|line| {
            let (member, value) = line.trim().split_once(' ').expect("it has a value");
            format!("  {} {value}\n", rename(member))
        });
        format!("typedef enum {0} {{\n{1}}} {0};\n", rename(name), String::from_iter(members))
    }

    pub fn structure(&mut self, doc: &[&str], keyword: &str, name: &str, fields: &[(&str, &str)]) {
        let members = fields.iter().map(|(field, r#type)| {
            let line = format!("  {};\n", declare(field, r#type));
            match name == "cudaDeviceProp" && NOT_IN_CUDA_13.contains(field) {
                true => format!("#ifndef __OFFRAMP_CUDA_13_PROPERTIES\n{line}#endif\n"),
                false => line,
            }
        });
        self.definition(doc, keyword, name, members.collect());
    }

    fn definition(&mut self, doc: &[&str], keyword: &str, name: &str, members: String) {
        // The Driver API's tags have a suffix, and C++ code uses them as types.
        let suffix = if keyword == "enum" { "enum" } else { "st" };
        let has_tag = name.starts_with("CU") && !name.ends_with("_st");
        let tag = if has_tag { format!(", {name}_{suffix}") } else { String::new() };
        self.item(doc, &format!("typedef {keyword} {name} {{\n{members}}} {name}{tag};\n"));
    }

    pub fn macros(&mut self, doc: &[&str], constants: &[(&str, i64)]) {
        let lines = constants.iter().map(|(name, value)| match value {
            ..0 => format!("#define {name} ({value})\n"),
            _ => format!("#define {name} {value}\n"),
        });
        self.item(doc, &String::from_iter(lines));
    }

    pub fn aliases(&mut self, aliases: &[(&str, &str)]) {
        let named = aliases.iter().filter(|(name, _)| is_typedef(name));
        let lines =
            named.map(|(name, spelling)| format!("typedef {};\n", spelling.replace('@', name)));
        self.item(&[], &String::from_iter(lines));
    }

    /// Leaves out the functions that only a compiler calls.
    pub fn functions<'a>(
        &mut self,
        title: &str,
        result: &str,
        functions: impl IntoIterator<Item = &'a Function>,
    ) {
        let public = functions.into_iter().filter(|function| !function.name.starts_with('_'));
        let lines = public.map(|function| function.declaration(result));
        self.item(&[&format!(" {title}")], &String::from_iter(lines));
    }

    /// Leaves out those that have no parameters given.
    pub fn refusals(&mut self, result: &str, error: &str, calls: &[(&str, &str)]) {
        let declared = calls.iter().filter(|(_, parameters)| !parameters.is_empty());
        let lines = declared.map(|(name, parameters)| format!("{result} {name}({parameters});\n"));
        self.item(&[&format!(" These return {error}.")], &String::from_iter(lines));
    }

    pub fn item(&mut self, doc: &[&str], text: &str) {
        self.0.push('\n');
        self.0.extend(doc.iter().map(|line| format!("/*{line} */\n")));
        self.0.push_str(text);
    }

    /// What has been written.
    pub fn text(&self) -> &str {
        &self.0
    }

    /// The whole header, given the rest of it.
    pub fn within(self, template: &str) -> String {
        template.replace("\n@GENERATED@\n", &self.0)
    }
}
