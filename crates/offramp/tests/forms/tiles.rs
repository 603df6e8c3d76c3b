//! Random kernels in the manner of tuned ones: tiles of sums, `float4` accesses, guards and trees.
//!
//! All numbers are small, so no result is a NaN.

use fastrand::Rng;

use crate::kernel::{RandomKernel, emit};

const SHAPES: [[u32; 3]; 7] =
    [[128, 1, 1], [64, 1, 1], [96, 1, 1], [16, 8, 1], [16, 16, 1], [8, 8, 1], [32, 4, 1]];
const GRID: [u32; 3] = [5, 2, 1];

struct Tiles {
    rng: Rng,
    threads: u32,
    /// The sums are `%s0` and so on, in rows of `width`. The terms are `%a0`, `%b0` and so on.
    rows: u32,
    width: u32,
    has_shared: bool,
    has_loops: bool,
    labels: u32,
    body: String,
}

pub fn generate(seed: u64) -> RandomKernel {
    let mut rng = Rng::with_seed(seed);
    let block = SHAPES[rng.usize(..SHAPES.len())];
    let (rows, width) = [(1, 1), (1, 2), (1, 4), (2, 4), (5, 4), (6, 2)][rng.usize(..6)];
    let (threads, has_shared, has_loops) = (block.iter().product(), rng.bool(), rng.u32(..4) > 0);
    let mut this =
        Tiles { rng, threads, rows, width, has_shared, has_loops, labels: 0, body: String::new() };
    for sum in 0..rows * width {
        emit!(this, "mov.f32 %s{sum}, 0f3f800000;");
    }
    this.share();
    for _ in 0..this.rng.u32(2..7) {
        this.statement(2, true);
    }
    for row in 0..rows {
        emit!(
            this,
            "mad.lo.u32 %i, %all, {row}, %global; mad.wide.u32 %d, %i, {}, %out;",
            4 * width
        );
        for sum in row * width..(row + 1) * width {
            emit!(this, "add.f32 %s{sum}, %s{sum}, 0f3f000000;");
        }
        emit!(this, "st.global{}.f32 [%d], {};", this.vector(), this.list('s', row));
    }
    let output_words = (rows * width * threads * GRID.iter().product::<u32>()) as usize;
    RandomKernel { ptx: this.text(), block, grid: GRID, output_words }
}

impl Tiles {
    fn line(&mut self, line: &str) {
        self.body.extend([line, "\n"]);
    }

    fn pick(&mut self, choices: &[&'static str]) -> &'static str {
        choices[self.rng.usize(..choices.len())]
    }

    fn label(&mut self) -> String {
        self.labels += 1;
        format!("L{}", self.labels)
    }

    fn vector(&self) -> String {
        if self.width == 1 { String::new() } else { format!(".v{}", self.width) }
    }

    fn list(&self, family: char, row: u32) -> String {
        let names =
            Vec::from_iter((0..self.width).map(|at| format!("%{family}{}", row * self.width + at)));
        if self.width == 1 { names.concat() } else { format!("{{{}}}", names.join(", ")) }
    }

    /// Barriers are allowed only if all threads get here together.
    fn statement(&mut self, depth: u32, is_convergent: bool) {
        match self.rng.u32(..9) {
            0 | 1 if depth > 0 && self.has_loops => {
                let (label, has_barriers) = (self.label(), is_convergent && self.rng.bool());
                emit!(self, "mov.u32 %k{depth}, 0; {label}:");
                self.accumulate();
                if self.rng.u32(..3) == 0 {
                    self.statement(depth - 1, has_barriers);
                }
                emit!(self, "add.u32 %k{depth}, %k{depth}, 1; setp.lt.u32 %p, %k{depth}, %three;");
                emit!(self, "@%p bra {label}; mov.u32 %k{depth}, 0;");
            }
            2 | 3 if depth > 0 => {
                let label = self.label();
                let test = self.pick(&[
                    "eq.u32 %p, %gx, %zero",
                    "ge.s32 %p, %gx, 61",
                    "lt.s32 %p, %gy, 1",
                    "lt.f32 %p, %s0, 0f40800000",
                ]);
                emit!(self, "setp.{test}; @%p bra {label};");
                self.statement(depth - 1, false);
                emit!(self, "{label}:");
            }
            4 if is_convergent => self.share(),
            5 if is_convergent && self.has_shared => self.tree(),
            6 => self.vary(),
            _ => self.accumulate(),
        }
    }

    fn load(&mut self, family: char) {
        let (vector, list, bytes) = (self.vector(), self.list(family, 0), 4 * self.width);
        let counter = self.pick(&["%k1", "%k2", "%k2", "%zero"]);
        if self.has_shared && self.rng.u32(..4) > 0 {
            let index = self.pick(&["%thread", "%x8", "%y8", "%zero"]);
            emit!(self, "add.u32 %i, {index}, {counter}; mad.lo.u32 %i, %i, {bytes}, tile;");
            return emit!(self, "ld.shared{vector}.f32 {list}, [%i];");
        }
        let (index, cache) =
            (self.pick(&["%thread", "%gx", "%gy", "%cell"]), self.pick(&["", ".nc"]));
        emit!(
            self,
            "mad.lo.s32 %i, {counter}, %three, {index}; mad.wide.s32 %d, %i, {bytes}, %table;"
        );
        emit!(self, "ld.global{cache}{vector}.b32 {list}, [%d];");
        for at in 0..self.width {
            emit!(
                self,
                "and.b32 %{family}{at}, %{family}{at}, 3; cvt.rn.f32.u32 %{family}{at}, %{family}{at};"
            );
        }
    }

    fn accumulate(&mut self) {
        self.load('a');
        self.load('b');
        let is_outer = self.rng.bool();
        for sum in 0..self.rows * self.width {
            let (a, b) =
                (if is_outer { sum / self.width } else { sum } % self.width, sum % self.width);
            emit!(self, "fma.rn.f32 %s{sum}, %a{a}, %b{b}, %s{sum};");
        }
    }

    /// Much the same for each sum, but not quite.
    fn vary(&mut self) {
        let (count, ops) = (self.rows * self.width, ["add", "sub", "min", "max"]);
        let (op, step) = (self.pick(&ops), self.rng.u32(..count));
        for sum in 0..count {
            let op = if self.rng.u32(..12) == 0 { self.pick(&ops) } else { op };
            emit!(self, "{op}.f32 %s{sum}, %s{sum}, %s{};", (sum + step) % count);
            emit!(
                self,
                "setp.lt.f32 %p, %s{sum}, 0f42000000; selp.f32 %s{sum}, %s{sum}, 0f40000000, %p;"
            );
        }
    }

    /// Fills the tile, which has three cells to spare.
    fn share(&mut self) {
        if !self.has_shared {
            return;
        }
        let (vector, row, bytes) = (self.vector(), self.rng.u32(..self.rows), 4 * self.width);
        for at in 0..self.width {
            emit!(
                self,
                "min.f32 %a{at}, %s{}, 0f40400000; max.f32 %a{at}, %a{at}, 0f00000000;",
                row * self.width + at
            );
        }
        let (list, spare) = (self.list('a', 0), self.threads * bytes);
        emit!(
            self,
            "bar.sync 0; mad.lo.u32 %i, %thread, {bytes}, tile; setp.lt.u32 %p, %thread, 3;"
        );
        emit!(
            self,
            "st.shared{vector}.f32 [%i], {list}; @%p st.shared{vector}.f32 [%i + {spare}], {list};"
        );
        self.line("bar.sync 0;");
    }

    /// One level of a tree over the tile.
    fn tree(&mut self) {
        let (stride, label) = (1 << self.rng.u32(1..6), self.label());
        let (active, bytes) = (self.threads / stride, 4 * stride * self.width);
        emit!(self, "bar.sync 0; setp.ge.u32 %p, %thread, {active}; @%p bra {label};");
        emit!(self, "mad.lo.u32 %i, %thread, {bytes}, tile; ld.shared.f32 %a0, [%i];");
        emit!(
            self,
            "ld.shared.f32 %b0, [%i + {}]; sub.f32 %a0, %a0, %b0; abs.f32 %a0, %a0;",
            bytes / 2
        );
        emit!(self, "st.shared.f32 [%i], %a0; {label}: bar.sync 0;");
    }

    fn text(&self) -> String {
        let Self { threads, body, .. } = self;
        let (cells, all) = (4 * (threads + 3), threads * GRID.iter().product::<u32>());
        format!(
            ".version 8.0\n.target sm_80\n.address_size 64
.visible .entry random(.param .u64 table, .param .u64 out, .param .u32 three, .param .u32 zero) {{
.reg .b32 %s<24>, %a<4>, %b<4>, %k<3>, %i, %thread, %x8, %y8, %gx, %gy, %cell, %global, %all, %three, %zero;
.reg .u64 %d, %table, %out;
.reg .pred %p;
.shared .align 16 .f32 tile[{cells}];
ld.param.u64 %table, [table]; ld.param.u64 %out, [out];
ld.param.u32 %three, [three]; ld.param.u32 %zero, [zero];
mad.lo.u32 %thread, %tid.y, %ntid.x, %tid.x; and.b32 %x8, %thread, 7; shr.u32 %y8, %thread, 3;
mad.lo.u32 %gx, %ctaid.x, %ntid.x, %tid.x; mad.lo.u32 %gy, %ctaid.y, %ntid.y, %tid.y;
mad.lo.u32 %cell, %gy, %three, %gx;
mad.lo.u32 %global, %ctaid.y, %nctaid.x, %ctaid.x; mad.lo.u32 %global, %global, {threads}, %thread;
mov.u32 %all, {all}; mov.u32 %k1, 0; mov.u32 %k2, 0;
{body}}}
"
        )
    }
}
