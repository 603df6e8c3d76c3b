//! Random arithmetic, much of it nearly affine in the thread's index.

use crate::kernel::{Generator, emit};

const EDGES: [u32; 14] =
    [0, 1, 2, 3, 4, 15, 16, 31, 32, 48, 0x7fff_fff0, 0x8000_0000, 0xffff_fff3, u32::MAX];

impl Generator {
    pub fn uniform(&mut self) -> String {
        if self.rng.bool() {
            self.pick(&EDGES).to_string()
        } else {
            self.pick(&self.uniforms.clone())
        }
    }

    /// Something computed from the thread's index and uniform values.
    pub fn index(&mut self) -> String {
        let mut value = self
            .pick(&["%x", "%y", "%thread", "%thread", "%global", "%global", "%lane"])
            .to_owned();
        for _ in 0..self.rng.u32(..4) {
            let small = self.pick(&["1", "2", "3", "4", "5"]).to_owned();
            let (instruction, operand) = match self.rng.u32(..10) {
                0..=2 => ("add.u32", self.uniform()),
                3 => ("mul.lo.u32", self.uniform()),
                4 => (self.pick(&["shl.b32", "shr.u32", "shr.s32", "mul.lo.u32"]), small),
                5 => (self.pick(&["and.b32", "or.b32", "xor.b32"]), self.uniform()),
                6 => (
                    self.pick(&["div.u32", "rem.u32"]),
                    self.pick(&["8", "16", "48", "96", "7"]).into(),
                ),
                7 => ("mul.lo.u32", "-1".into()),
                _ => (
                    self.pick(&["add.u32", "sub.u32", "or.b32"]),
                    self.pick(&["%x", "%y", "%lane"]).into(),
                ),
            };
            value = self.assign('r', instruction, &[&value, &operand]);
        }
        value
    }

    /// Always a register.
    pub fn value(&mut self) -> String {
        match self.rng.u32(..4) {
            0 => self.index(),
            1 => self.pick(&self.uniforms.clone()),
            _ => self.variable(),
        }
    }

    pub fn condition(&mut self) -> String {
        let left = self.value();
        let (left, right) = match self.rng.u32(..3) {
            0 => (self.assign('r', "and.b32", &[&left, "5"]), "1".to_owned()),
            1 => (left, self.value()),
            _ => (left, self.uniform()),
        };
        let test = self.pick(&[
            "lt.u32", "lt.s32", "le.u32", "le.s32", "gt.u32", "ge.s32", "eq.u32", "ne.u32",
        ]);
        self.assign('p', &format!("setp.{test}"), &[&left, &right])
    }

    /// Puts a value in a variable, mostly without losing what was there.
    pub fn absorb(&mut self, value: &str) {
        let variable = self.variable();
        match self.rng.u32(..4) {
            0 => emit!(self, "mov.u32 {variable}, {value};"),
            1 => emit!(self, "mad.lo.u32 {variable}, {variable}, 3, {value};"),
            _ => emit!(self, "add.u32 {variable}, {variable}, {value};"),
        }
    }

    pub fn arithmetic(&mut self) {
        let (a, b) = (self.value(), self.value());
        let result = match self.rng.u32(..6) {
            0 => self.uniform(),
            1 => {
                let condition = self.condition();
                self.assign('r', "selp.u32", &[&a, &b, &condition])
            }
            2 => {
                let extend = self.pick(&["mul.wide.s32", "mul.wide.u32"]);
                let wide = self.assign('d', extend, &[&a, "3"]);
                let high = self.assign('d', "shr.u64", &[&wide, "20"]);
                self.assign('r', "cvt.u32.u64", &[&high])
            }
            _ => {
                let operations = [
                    "add.u32",
                    "sub.u32",
                    "xor.b32",
                    "or.b32",
                    "mul.lo.u32",
                    "min.s32",
                    "shr.u32",
                    "rem.u32",
                ];
                let operation = self.pick(&operations);
                self.assign('r', operation, &[&a, &b])
            }
        };
        self.absorb(&result);
    }

    pub fn recursive_call(&mut self) {
        let (start, depth) = (self.value(), self.value());
        let depth = self.assign('r', "and.b32", &[&depth, "3"]);
        let result = self.fresh('r');
        emit!(self, "call ({result}), collatz, ({start}, {depth});");
        self.absorb(&result);
    }
}
