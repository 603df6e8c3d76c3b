//! How arguments reach kernels and device functions.

use offramp_ir::Type;

use crate::error::{Fault, quote};
use crate::syntax::{Class, Declaration, Function, Prototype, StateSpace};
use crate::{KernelSignature, Parameter, ParameterKind, limits};

/// How one argument or result of a device function travels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Passing {
    /// In an integer, whatever its declared type: files need not agree on more than the size.
    Value(Type),
    /// As the local address of this many bytes.
    Address(u64),
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Signature {
    pub returns: Vec<Passing>,
    pub params: Vec<Passing>,
}

impl Passing {
    fn of(formal: &Declaration<'_>) -> Self {
        match Type::int(formal.ty.bits()) {
            Some(ty) if !formal.is_aggregate() => Self::Value(ty),
            _ => Self::Address(formal.size),
        }
    }
}

impl Signature {
    pub fn of(prototype: &Prototype<'_>) -> Self {
        let passing = |formals: &[Declaration<'_>]| formals.iter().map(Passing::of).collect();
        Self { returns: passing(&prototype.returns), params: passing(&prototype.params) }
    }

    /// The parameters in the IR: the addresses for aggregate results come first.
    pub fn param_types(&self) -> impl Iterator<Item = Type> {
        let results = self.returns.iter().filter(|result| matches!(result, Passing::Address(_)));
        results.chain(&self.params).map(|passing| match passing {
            Passing::Value(ty) => *ty,
            Passing::Address(_) => Type::I64,
        })
    }

    /// The results in the IR.
    pub fn return_types(&self) -> impl Iterator<Item = Type> {
        self.returns.iter().filter_map(|passing| match passing {
            Passing::Value(ty) => Some(*ty),
            Passing::Address(_) => None,
        })
    }
}

/// All that a kernel's head says. Its shared memory is left at zero.
pub fn describe_kernel(function: &Function<'_>, unit: usize) -> Result<KernelSignature, Fault> {
    let (mut parameters, mut end) = (Vec::new(), 0u64);
    for formal in &function.prototype.params {
        if formal.space != StateSpace::Param {
            return Err(Fault::new(formal.line, "a kernel's parameters must be `.param`"));
        }
        let offset = end.next_multiple_of(formal.align.into());
        end = offset + formal.size;
        if end > limits::PARAMETER_BYTES {
            let (name, limit) = (quote(function.name), limits::PARAMETER_BYTES);
            let message = format!("the parameters of {name} take more than {limit} bytes");
            return Err(Fault::new(formal.line, message));
        }
        let kind = match formal.ty.class {
            _ if formal.is_aggregate() => ParameterKind::Aggregate,
            _ if formal.pointer => ParameterKind::Pointer,
            Class::Signed | Class::Unsigned => ParameterKind::Integer,
            Class::Float => ParameterKind::Float,
            _ => ParameterKind::Bits,
        };
        let (offset, size) = (offset as u32, formal.size as u32);
        parameters.push(Parameter { offset, size, align: formal.align, kind });
    }
    Ok(KernelSignature {
        name: function.name.into(),
        unit,
        parameters,
        parameter_bytes: end as u32,
        max_threads: function.max_threads,
        required_threads: function.required_threads,
        shared_bytes: 0,
        warp: Default::default(),
    })
}
