//! From LLVM's description of a type to [ours](offramp_abi::debug::Type).

use std::collections::HashMap;

use offramp_abi::debug::{Member, Type};

use super::super::syntax::Operand;
use super::metadata::Node;

const DW_TAG_CONST: u32 = 0x26;
const DW_TAG_VOLATILE: u32 = 0x35;
const VOID: usize = 0;

pub struct Types<'a> {
    all: Vec<Type>,
    numbers: HashMap<&'a str, usize>,
    /// Those that have a number and have yet to be read.
    pending: Vec<(usize, Node<'a>)>,
}

impl<'a> Types<'a> {
    pub fn new() -> Self {
        Self { all: vec![Type::Void], numbers: HashMap::new(), pending: Vec::new() }
    }

    pub fn number(&mut self, node: Option<Node<'a>>) -> usize {
        let Some(node) = node else { return VOID };
        *self.numbers.entry(node.id).or_insert_with(|| {
            self.pending.push((self.all.len(), node));
            self.all.push(Type::Void);
            self.all.len() - 1
        })
    }

    /// An `extern __shared__` array has only LLVM's own type, such as `[0 x float]`. That has no
    /// signs or members, so a structure is shown as bytes.
    pub fn of_unsized_array(&mut self, ty: &Operand) -> usize {
        let element = ty.0.first().and_then(|it| it.operands.first()).map_or("", Operand::last);
        let (name, bits, kind) = match element {
            "float" => ("float", 32, "float"),
            "double" => ("double", 64, "float"),
            "i16" => ("short", 16, "signed"),
            "i32" => ("int", 32, "signed"),
            "i64" => ("long", 64, "signed"),
            _ => ("unsigned char", 8, "unsigned_char"),
        };
        let of = self.all.len();
        self.all.push(Type::Base { name: name.into(), bits, encoding: encoding(kind) });
        self.all.push(Type::Array { of, bits: 0, counts: vec![-1] });
        of + 1
    }

    pub fn finish(mut self) -> Vec<Type> {
        while let Some((number, node)) = self.pending.pop() {
            self.all[number] = self.read(node);
        }
        self.all
    }

    fn read(&mut self, node: Node<'a>) -> Type {
        let (name, bits) = (node.name(), node.number("size").unwrap_or(0));
        let of = self.number(node.node("baseType"));
        match node.word("tag").trim_start_matches("DW_TAG_") {
            "" if node.kind() == "!DIBasicType" => Type::Base {
                name,
                bits,
                encoding: encoding(node.word("encoding").trim_start_matches("DW_ATE_")),
            },
            "pointer_type" => Type::Pointer(of),
            "reference_type" | "rvalue_reference_type" => Type::Reference(of),
            "const_type" => Type::Qualified { tag: DW_TAG_CONST, of },
            "volatile_type" => Type::Qualified { tag: DW_TAG_VOLATILE, of },
            "restrict_type" | "atomic_type" => {
                node.node("baseType").map_or(Type::Void, |it| self.read(it))
            }
            "typedef" => Type::Alias { name, of },
            "array_type" => {
                let counts = node.elements().map(|it| it.number("count").unwrap_or(-1)).collect();
                Type::Array { of, bits, counts }
            }
            "enumeration_type" => {
                let value =
                    |it: Node<'_>| (it.name(), it.number::<i128>("value").unwrap_or(0) as i64);
                Type::Enumeration { name, of, bits, values: node.elements().map(value).collect() }
            }
            "structure_type" | "class_type" | "union_type" => Type::Record {
                name,
                bits,
                members: node.elements().filter_map(|it| self.member(it)).collect(),
            },
            _ => Type::Void,
        }
    }

    fn member(&mut self, node: Node<'a>) -> Option<Member> {
        let is_inside = matches!(node.word("tag"), "DW_TAG_member" | "DW_TAG_inheritance")
            && !node.has_flag("DIFlagStaticMember")
            && !node.has_flag("DIFlagVirtual");
        is_inside.then(|| Member {
            name: node.name(),
            ty: self.number(node.node("baseType")),
            offset: node.number("offset").unwrap_or(0),
            width: node.number("size").filter(|_| node.has_flag("DIFlagBitField")),
        })
    }
}

/// DWARF's number for it.
fn encoding(name: &str) -> u32 {
    match name {
        "boolean" => 2,
        "float" => 4,
        "signed" => 5,
        "signed_char" => 6,
        "unsigned_char" => 8,
        _ => 7,
    }
}
