//! Why some loops stay as they are, and what would change that.

use crate::native::isl;
use crate::syntax::Position;

#[derive(Clone, Debug)]
pub struct Refusal {
    pub at: Option<Position>,
    why: String,
    remedy: &'static str,
}

pub type Result<T, E = Refusal> = std::result::Result<T, E>;

/// What several causes have in common.
pub mod remedy {
    pub const MOVE_OUT: &str = "move that out of the loop";
    pub const SIMPLER: &str = "split it into simpler loops";
    pub const SUBSCRIPT: &str = "use a subscript on a pointer that the loop does not change";
    pub const PLAIN_DATA: &str = "use integers, `float` or `double`, or plain structures of them";
    pub const NO_JUMP: &str = "set a flag instead, and test it after the loop";
    pub const COUNT: &str = "count by a constant step, up to a bound that the loop does not change";
    pub const REORDER: &str = "another order would round the sum differently, which -Xcompiler \
        -ffast-math, -fassociative-math or an OpenMP `reduction` clause allows";
    pub const MORE_WORK: &str = "only a loop with more work would gain";
}

impl Refusal {
    pub fn at(at: &Position, why: impl Into<String>, remedy: &'static str) -> Self {
        Self { at: Some(at.clone()), why: why.into(), remedy }
    }

    pub fn anywhere(why: &str, remedy: &'static str) -> Self {
        Self { at: None, why: why.into(), remedy }
    }

    pub fn needs_flag(&self) -> bool {
        self.remedy.starts_with("-Xcompiler")
    }

    pub fn moved_to(self, at: &Position) -> Self {
        Self { at: Some(at.clone()), ..self }
    }

    /// The cause, and its line unless that is the reader's.
    pub fn cause(&self, reader: &Position) -> String {
        match &self.at {
            Some(at) if at.file != reader.file => format!("{} ({at})", self.why),
            Some(at) if at.line != reader.line => format!("{} (line {})", self.why, at.line),
            _ => self.why.clone(),
        }
    }

    pub fn explained(&self, reader: &Position) -> String {
        format!("{}; {}", self.cause(reader), self.remedy)
    }
}

impl From<isl::Exhausted> for Refusal {
    fn from(_: isl::Exhausted) -> Self {
        Self::anywhere("it is too complex for the analysis's budget", remedy::SIMPLER)
    }
}
