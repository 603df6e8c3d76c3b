//! Random kernels in the manner of blocked arrays: indices that are shifted across the edges of blocks,
//! cut up and looked up, and floats that are added to their neighbours.

use fastrand::Rng;

use crate::kernel::{RandomKernel, TABLE_WORDS, emit};

const SHAPES: [[u32; 3]; 5] = [[64, 1, 1], [256, 1, 1], [8, 8, 1], [16, 4, 1], [40, 1, 1]];
const BLOCKS: u32 = 3;
const CHAINS: u32 = 10;
/// The words of output that are added to. The threads' own come after them.
const SUMS: u32 = 64;

struct Lookups {
    rng: Rng,
    body: String,
}

pub fn generate(seed: u64) -> RandomKernel {
    let mut this = Lookups { rng: Rng::with_seed(seed), body: String::new() };
    let block = SHAPES[this.rng.usize(..SHAPES.len())];
    let threads: u32 = block.iter().product();
    for chain in 0..CHAINS {
        let guard =
            this.pick(&["ne.u32 %p, %x, %x", "lt.u32 %p, %x, 9", "gt.u32 %p, %a, 0x40000000"]);
        this.look_up();
        emit!(this, "setp.{guard}; @%p bra L{chain};");
        this.look_up();
        if this.rng.u32(..4) == 0 {
            this.add_floats();
        }
        emit!(this, "L{chain}: mad.lo.u32 %i, %global, {CHAINS}, {};", SUMS + chain);
        this.line("mad.wide.u32 %d, %i, 4, %out; st.global.u32 [%d], %a; mov.u32 %a, %three;");
    }
    let ptx = format!(
        ".version 8.0\n.target sm_80\n.address_size 64
.visible .entry random(.param .u64 table, .param .u64 out, .param .u32 three, .param .u32 zero) {{
.reg .b32 %a, %b, %c, %i, %k, %x, %y, %global, %three;
.reg .u64 %d, %table, %out;
.reg .pred %p;
ld.param.u64 %table, [table]; ld.param.u64 %out, [out]; ld.param.u32 %three, [three];
mov.u32 %x, %tid.x; mov.u32 %y, %tid.y; mov.u32 %a, %three;
mad.lo.u32 %global, %y, %ntid.x, %x; mad.lo.u32 %global, %ctaid.x, {threads}, %global;
{}}}
",
        this.body
    );
    let output_words = (SUMS + CHAINS * BLOCKS * threads) as usize;
    RandomKernel { ptx, block, grid: [BLOCKS, 1, 1], output_words }
}

impl Lookups {
    fn line(&mut self, line: &str) {
        self.body.extend([line, "\n"]);
    }

    fn pick(&mut self, choices: &[&'static str]) -> &'static str {
        choices[self.rng.usize(..choices.len())]
    }

    /// Loads `%a` from a place that follows from `%a` and an index.
    fn look_up(&mut self) {
        let (index, bits) = (self.pick(&["%global", "%global", "%x", "%y"]), self.rng.u32(2..6));
        let step = self.pick(&["1", "-1", "2", "-3", "8", "0x7fffffe1", "-65"]);
        emit!(self, "add.u32 %k, {index}, {step};");
        let shift = self.pick(&["shr.u32", "shr.s32"]);
        emit!(self, "{shift} %b, %k, {bits};");
        let change = self.pick(&["xor.b32", "or.b32", "and.b32", "sub.u32", "mul.lo.u32"]);
        let operand = self.pick(&["%three", "%a", "0x35", "-16"]);
        emit!(self, "{change} %b, %b, {operand}; add.u32 %b, %b, %a;");
        emit!(self, "and.b32 %b, %b, {}; shl.b32 %b, %b, {bits};", (TABLE_WORDS / 4 - 1) >> bits);
        if self.rng.bool() {
            let (join, flip) = (self.pick(&["add.u32", "or.b32"]), self.pick(&["0", "0", "3"]));
            emit!(self, "and.b32 %c, %k, {}; xor.b32 %c, %c, {flip};", (1 << bits) - 1);
            emit!(self, "{join} %b, %b, %c;");
        }
        let (bytes, load) = [
            (4, "u32 %a"),
            (4, "u32 %a"),
            (12, "u32 %a"),
            (2, "s16 %a"),
            (8, "v2.u32 {%b, %a}"),
            (16, "v4.u32 {%a, %b, %c, %k}"),
        ][self.rng.usize(..6)];
        let (sign, space) = (self.pick(&["u32", "s32"]), self.pick(&["", ".global"]));
        emit!(self, "mad.wide.{sign} %d, %b, {bytes}, %table; ld{space}.{load}, [%d];");
    }

    /// The terms are whole or subnormal, so their order does not matter.
    fn add_floats(&mut self) {
        let (bytes, space) = (self.pick(&["4", "8", "16", "16"]), self.pick(&["", ".global"]));
        emit!(self, "shr.u32 %i, %a, 9; and.b32 %i, %i, 7; mad.wide.u32 %d, %i, {bytes}, %out;");
        for word in 0..self.rng.u32(2..6) {
            let term = self.pick(&["0f3f800000", "0fc0400000", "0f00000007", "%c"]);
            emit!(self, "bfe.u32 %c, %a, {word}, 3; cvt.rn.f32.u32 %c, %c;");
            emit!(self, "red{space}.add.f32 [%d + {}], {term};", 4 * word);
        }
    }
}
