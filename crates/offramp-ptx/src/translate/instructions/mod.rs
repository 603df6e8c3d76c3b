//! The meaning of each instruction.

mod approximate;
mod atomic;
mod bits;
mod compare;
mod control;
mod convert;
mod descriptor;
mod float;
mod fragment;
mod integer;
mod matrix_memory;
mod mbarrier;
mod memory;
mod mma;
mod rounding;
mod special;
mod surface;
mod texture;
mod video;
mod warp;
mod wave;

pub use control::branch;
pub use special::{is_special_vector, special_register};

use super::step::Step;
use super::{Problem, Translated};

/// Translates any instruction but `bra`, as if it had no guard.
pub fn translate(step: &Step<'_, '_>) -> Translated {
    let is_float = step.types.first().is_some_and(|ty| ty.is_float());
    let meaning = match step.name {
        "add" | "sub" | "mul" | "fma" | "mad" | "div" | "rcp" | "sqrt" if is_float => {
            float::arithmetic
        }
        "abs" | "neg" if is_float => float::sign,
        "min" | "max" if is_float => float::extreme,
        "copysign" => float::copy_sign,
        "testp" => float::classify,
        "rsqrt" => float::reciprocal_root,
        "ex2" | "lg2" | "sin" | "cos" | "tanh" => approximate::approximate,

        "add" | "sub" | "addc" | "subc" => integer::add,
        "mul" | "mad" | "madc" | "mul24" | "mad24" => integer::multiply,
        "div" | "rem" => integer::divide,
        "abs" | "neg" => integer::sign,
        "min" | "max" => integer::extreme,
        "sad" => integer::absolute_difference,
        "dp4a" | "dp2a" => integer::dot_product,

        "and" | "or" | "xor" | "not" | "cnot" => bits::logic,
        "lop3" => bits::look_up,
        "shl" | "shr" => bits::shift,
        "shf" => bits::funnel_shift,
        "popc" | "clz" | "brev" => bits::count,
        "bfind" => bits::find_top,
        "fns" => bits::find_nth,
        "bfe" => bits::extract,
        "bfi" => bits::insert,
        "szext" => bits::extend,
        "bmsk" => bits::mask,
        "prmt" => bits::permute,

        "setp" => compare::set_predicate,
        "set" => compare::set,
        "selp" => compare::select,
        "slct" => compare::select_by_sign,
        "cvt" => convert::convert,

        "mov" => memory::copy,
        "ld" | "ldu" => memory::load,
        "st" => memory::store,
        "cvta" => memory::convert_address,
        "isspacep" => memory::is_in_space,
        "cp" => memory::copy_async,
        "alloca" | "stacksave" | "stackrestore" => memory::stack,
        "createpolicy" => memory::create_policy,
        "atom" | "red" => atomic::atomic,
        "membar" | "fence" => atomic::fence,

        "bar" | "barrier" => warp::barrier,
        "shfl" => warp::shuffle,
        "vote" => warp::vote,
        "match" => warp::match_values,
        "redux" => warp::reduce,
        "elect" => warp::elect,
        "activemask" => warp::active_mask,
        "wave" => wave::wave,
        "mbarrier" => mbarrier::mbarrier,

        "mma" => mma::multiply,
        "wmma" => matrix_memory::wmma,
        "ldmatrix" => matrix_memory::load_matrix,
        "movmatrix" => matrix_memory::move_matrix,

        "tex" => texture::fetch,
        "tld4" => texture::gather,
        "suld" | "sust" => surface::access,
        "txq" | "suq" => descriptor::query,

        "call" => control::call,
        "brx" => control::branch_indexed,
        "ret" | "exit" | "trap" | "brkpt" => control::leave,
        "nanosleep" => control::sleep,
        "prefetch" => memory::prefetch,
        "prefetchu" | "applypriority" | "discard" | "pmevent" | "setmaxnreg" | "griddepcontrol" => {
            hint
        }

        "vadd" | "vsub" | "vabsdiff" | "vmin" | "vmax" | "vshl" | "vshr" | "vset" => video::scalar,
        "vmad" => video::multiply_add,
        "vadd2" | "vsub2" | "vavrg2" | "vabsdiff2" | "vmin2" | "vmax2" | "vset2" | "vadd4"
        | "vsub4" | "vavrg4" | "vabsdiff4" | "vmin4" | "vmax4" | "vset4" => video::packed,
        _ => return Err(Problem::Unsupported),
    };
    meaning(step)
}

fn hint(step: &Step<'_, '_>) -> Translated {
    step.ignore_rest();
    Ok(())
}
