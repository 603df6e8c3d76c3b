//! The frame of a random kernel. Whatever it does, its results do not depend on the schedule.

use fastrand::Rng;

use crate::control::Place;

/// The words of the table that kernels read. A power of two.
pub const TABLE_WORDS: u32 = 4096;
/// The registers `%v0` and so on, that statements read and write.
pub const VARIABLES: u32 = 8;
/// The words of output for each thread: its variables at the end, and room for stores before that.
pub const COLUMNS: u32 = 2 * VARIABLES;
/// The words before those, for a lock and for sums.
pub const COMMON_WORDS: u32 = 64;

const BLOCKS: u32 = 3;
const SHAPES: [[u32; 3]; 12] = [
    [32, 1, 1],
    [64, 1, 1],
    [128, 1, 1],
    [96, 1, 1],
    [70, 1, 1],
    [5, 1, 1],
    [16, 4, 1],
    [16, 5, 1],
    [8, 4, 3],
    [48, 2, 1],
    [7, 5, 2],
    [32, 3, 1],
];

pub struct RandomKernel {
    pub ptx: String,
    pub block: [u32; 3],
    pub grid: [u32; 3],
    pub output_words: usize,
}

pub struct Generator {
    pub rng: Rng,
    pub threads: u32,
    /// How many more statements may be written.
    pub fuel: u32,
    /// Which kinds of statement this kernel has, so that some kernels go without each.
    pub kinds: u32,
    /// Registers that hold the same value in all threads that are in step.
    pub uniforms: Vec<String>,
    names: u32,
    body: String,
}

/// Appends a line of PTX.
macro_rules! emit {
    ($generator:expr, $($text:tt)*) => {{
        let line = format!($($text)*);
        $generator.line(&line)
    }};
}
pub(crate) use emit;

impl Generator {
    pub fn generate(seed: u64) -> RandomKernel {
        let mut rng = Rng::with_seed(seed);
        let block = SHAPES[rng.usize(..SHAPES.len())];
        let uniforms = ["%three", "%zero", "%block"].map(String::from).to_vec();
        let (fuel, kinds) = (rng.u32(6..28), rng.u32(..) | rng.u32(..));
        let threads = block.iter().product();
        let mut this = Self { rng, threads, fuel, kinds, uniforms, names: 0, body: String::new() };
        for variable in 0..VARIABLES {
            let value = this.index();
            emit!(this, "mov.u32 %v{variable}, {value};");
        }
        this.prepare_memory();
        while this.fuel > 0 {
            this.statement(&Place::top());
        }
        this.finish_thread();
        let output_words = (COMMON_WORDS + COLUMNS * BLOCKS * threads) as usize;
        RandomKernel { ptx: this.text(), block, grid: [BLOCKS, 1, 1], output_words }
    }

    pub fn line(&mut self, line: &str) {
        self.body.extend([line, "\n"]);
    }

    /// A new register of the family `r` (32 bits), `d` (64 bits) or `p`, or a label for `L`.
    pub fn fresh(&mut self, family: char) -> String {
        self.names += 1;
        format!("{}{family}{}", if family == 'L' { "" } else { "%" }, self.names)
    }

    /// Emits an instruction with a new register as its result.
    pub fn assign(&mut self, family: char, instruction: &str, operands: &[&str]) -> String {
        let result = self.fresh(family);
        emit!(self, "{instruction} {result}, {};", operands.join(", "));
        result
    }

    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())].clone()
    }

    pub fn variable(&mut self) -> String {
        format!("%v{}", self.rng.u32(..VARIABLES))
    }

    pub fn finish_thread(&mut self) {
        for variable in 0..VARIABLES {
            let address = self.column(variable);
            emit!(self, "st.global.u32 [{address}], %v{variable};");
        }
        self.line("ret;");
    }

    fn text(&self) -> String {
        let Self { names, threads, body, .. } = self;
        let names = names + 1;
        format!(
            ".version 8.0\n.target sm_80\n.address_size 64
.func (.reg .u32 %result) collatz(.reg .u32 %n, .reg .u32 %depth) {{
.reg .pred %p; .reg .u32 %a, %b;
mov.u32 %result, %n; setp.eq.u32 %p, %depth, 0; @%p ret;
mad.lo.u32 %a, %n, 3, 1; sub.u32 %b, %depth, 1;
call (%a), collatz, (%a, %b);
xor.b32 %result, %a, %depth; ret;
}}
.visible .entry random(.param .u64 table, .param .u64 out, .param .u32 three, .param .u32 zero) {{
.reg .u32 %v<{VARIABLES}>, %r<{names}>, %x, %y, %z, %thread, %lane, %block, %global, %all, %three, %zero;
.reg .u64 %d<{names}>, %table, %out, %shared, %local;
.reg .pred %p<{names}>;
.shared .align 16 .u32 exchange[{threads}];
.local .align 16 .u32 array[8];
ld.param.u64 %table, [table]; ld.param.u64 %out, [out];
ld.param.u32 %three, [three]; ld.param.u32 %zero, [zero];
mov.u64 %shared, exchange; mov.u64 %local, array;
mov.u32 %x, %tid.x; mov.u32 %y, %tid.y; mov.u32 %z, %tid.z;
mov.u32 %lane, %laneid; mov.u32 %block, %ctaid.x;
mov.u32 %r0, %ntid.y; mad.lo.u32 %thread, %z, %r0, %y;
mov.u32 %r0, %ntid.x; mad.lo.u32 %thread, %thread, %r0, %x;
mad.lo.u32 %global, %block, {threads}, %thread;
mov.u32 %r0, %nctaid.x; mul.lo.u32 %all, %r0, {threads};
{body}}}
"
        )
    }
}
