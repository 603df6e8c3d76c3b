//! What the compiler's flags make of a file.

/// What the preprocessor makes of `errno`. The function's declaration has `(void)`.
const ERRNO: &[u8] = b"__errno_location ()";

#[derive(Clone, Copy, Default)]
pub struct Semantics {
    /// Whether signed arithmetic wraps.
    pub wraps: bool,
    /// Whether a math function may give other bits than the C library's.
    pub may_approximate: bool,
    /// Whether subnormal numbers may be kept in one place and flushed in another.
    pub may_flush: bool,
    /// Whether math functions set `errno`, and the file uses it.
    pub observes_errno: bool,
    /// Whether floating-point sums and products may be taken in any order.
    pub may_reassociate: bool,
    pub has_openmp: bool,
    pub is_cxx: bool,
}

impl Semantics {
    /// `settings` are the words that clang's driver passes to its front end. Of the flags that imply
    /// or cancel one another, only the outcome is left in them.
    pub fn new(source: &[u8], flags: &[String], settings: &[String]) -> Self {
        let has = |setting: &str| settings.iter().any(|it| it == setting);
        // By itself this one sets nothing, since clang also wants leave to drop the signs of zeros.
        let last_on_order = flags.iter().rfind(|it| {
            it.ends_with("-associative-math")
                || it.ends_with("-fast-math")
                || *it == "-fassociative-math"
        });
        Self {
            wraps: has("-fwrapv"),
            may_approximate: has("-fapprox-func"),
            may_flush: has("-funsafe-math-optimizations"),
            may_reassociate: has("-mreassociate")
                || last_on_order.is_some_and(|it| it == "-fassociative-math"),
            has_openmp: has("-fopenmp") || has("-fopenmp-simd"),
            is_cxx: has("c++"),
            observes_errno: has("-fmath-errno")
                && source.windows(ERRNO.len()).any(|text| text == ERRNO),
        }
    }
}
