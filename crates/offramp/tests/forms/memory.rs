//! Random accesses to every kind of memory.

use crate::kernel::{COLUMNS, COMMON_WORDS, Generator, TABLE_WORDS, VARIABLES, emit};

impl Generator {
    fn element(&mut self, base: &str, index: &str, bytes: u32) -> String {
        // This changes no index, but hides its shape.
        let hidden = self.rng.u32(..4) == 0;
        let index = &if hidden {
            self.assign('r', "min.u32", &[index, "0x7fffffff"])
        } else {
            index.into()
        };
        let offset = self.assign('d', "mul.wide.u32", &[index, &bytes.to_string()]);
        self.assign('d', "add.u64", &[base, &offset])
    }

    /// One of this thread's words of output. The variables lie by column, and the rest by thread.
    pub fn column(&mut self, column: u32) -> String {
        let index = if column < VARIABLES {
            self.assign('r', "mad.lo.u32", &["%all", &column.to_string(), "%global"])
        } else {
            let start = self.assign(
                'r',
                "mad.lo.u32",
                &["%all", &VARIABLES.to_string(), &(column - VARIABLES).to_string()],
            );
            self.assign('r', "mad.lo.u32", &["%global", &(COLUMNS - VARIABLES).to_string(), &start])
        };
        let index = self.assign('r', "add.u32", &[&index, &COMMON_WORDS.to_string()]);
        self.element("%out", &index, 4)
    }

    pub fn prepare_memory(&mut self) {
        for word in 0..8 {
            emit!(self, "st.local.u32 [%local+{}], %v{word};", 4 * word);
        }
        let own = self.element("%shared", "%thread", 4);
        emit!(self, "st.shared.u32 [{own}], %global;");
    }

    /// Lanes whose index is outside the table load nothing. The index may wrap among them, or
    /// between two lanes that do load.
    pub fn load_from_table(&mut self) {
        let (kind, bytes, count) = self.pick(&[
            ("u32", 4, 1),
            ("u32", 4, 1),
            ("u8", 1, 1),
            ("s16", 2, 1),
            ("v2.u32", 8, 2),
            ("v4.u32", 16, 4),
        ]);
        let mut index = self.value();
        if self.rng.u32(..4) == 0 {
            index = self.assign('r', "and.b32", &[&index, "255"]);
        }
        if self.rng.u32(..3) == 0 {
            let least = self.rng.u32(..40).to_string();
            index = self.assign('r', "max.u32", &["%thread", &least]);
        }
        let (extend, bias) = self.pick(&[
            ("u32", 0i64),
            ("s32", 0),
            ("s32", -40),
            ("s32", 0x7fff_ffd0),
            ("u32", 0xffff_ffd0),
        ]);
        let biased = self.assign('r', "add.u32", &[&index, &(bias as u32).to_string()]);
        let offset =
            self.assign('d', &format!("mul.wide.{extend}"), &[&biased, &bytes.to_string()]);
        let offset = self.assign('d', "sub.s64", &[&offset, &(bias * bytes).to_string()]);
        let inside = self.assign('p', "setp.lt.u64", &[&offset, &(4 * TABLE_WORDS).to_string()]);
        let address = self.assign('d', "add.u64", &["%table", &offset]);
        let results: Vec<_> = (0..count).map(|_| self.assign('r', "mov.u32", &["7"])).collect();
        let list =
            if count == 1 { results[0].clone() } else { format!("{{{}}}", results.join(", ")) };
        let space = self.pick(&["", ".global", ".global.nc"]);
        emit!(self, "@{inside} ld{space}.{kind} {list}, [{address}];");
        results.iter().for_each(|result| self.absorb(result));
    }

    /// Each thread reads a stretch of the table, of a length that is its own or the same for all.
    pub fn walk_row(&mut self) {
        let [again, end] = [(); 2].map(|()| self.fresh('L'));
        let (start, length) = (self.value(), self.value());
        let scattered = self.assign('r', "mul.hi.u32", &[&start, "0x9e3779b9"]);
        let index = self.assign('r', "brev.b32", &[&scattered]);
        emit!(self, "rem.u32 {index}, {index}, {};", TABLE_WORDS - 8);
        let left = self.assign('r', "and.b32", &[&length, "7"]);
        let is_empty = self.assign('p', "setp.eq.u32", &[&left, "0"]);
        emit!(self, "@{is_empty} bra {end};\n{again}:");
        let address = self.element("%table", &index, 4);
        let loaded = self.assign('r', "ld.global.u32", &[&format!("[{address}]")]);
        self.absorb(&loaded);
        if self.rng.u32(..4) == 0 {
            let found = self.assign('p', "setp.lt.u32", &[&loaded, "0x30000000"]);
            emit!(self, "@{found} bra {end};");
        }
        emit!(self, "add.u32 {index}, {index}, 1;\nsub.u32 {left}, {left}, 1;");
        let goes_on = self.assign('p', "setp.ne.u32", &[&left, "0"]);
        emit!(self, "@{goes_on} bra {again};\n{end}:");
    }

    /// To the words that [`Self::atomic`] adds to.
    pub fn add_by_swapping(&mut self) {
        let (again, word, value) = (self.fresh('L'), self.value(), self.value());
        let word = self.assign('r', "and.b32", &[&word, "7"]);
        let address = format!("[{}+32]", self.element("%out", &word, 4));
        let guess = self.assign('r', "mov.u32", &["0"]);
        emit!(self, "{again}:");
        let sum = self.assign('r', "add.u32", &[&guess, &value]);
        let found = self.assign('r', "atom.global.cas.b32", &[&address, &guess, &sum]);
        let failed = self.assign('p', "setp.ne.u32", &[&found, &guess]);
        emit!(self, "mov.u32 {guess}, {found};\n@{failed} bra {again};");
    }

    pub fn store_to_output(&mut self) {
        let (a, b) = (self.value(), self.value());
        let column = VARIABLES + 2 * self.rng.u32(..VARIABLES / 2);
        let address = self.column(column);
        match self.rng.u32(..3) {
            0 => emit!(self, "st.global.v2.u32 [{address}], {{{a}, {b}}};"),
            1 => emit!(self, "st.global.u8 [{address}+1], {a};"),
            _ => emit!(self, "st.u32 [{address}], {a};"),
        }
    }

    pub fn use_local_array(&mut self) {
        let (kind, bytes, mask) = self.pick(&[("u32", 4, "7"), ("u32", 4, "7"), ("u8", 1, "31")]);
        let [from, to] = [(); 2].map(|()| {
            let index = self.value();
            let index = self.assign('r', "and.b32", &[&index, mask]);
            self.element("%local", &index, bytes)
        });
        let value = self.value();
        emit!(self, "st.local.{kind} [{to}], {value};");
        let loaded = self.assign('r', &format!("ld.local.{kind}"), &[&format!("[{from}]")]);
        self.absorb(&loaded);
    }

    /// Every thread of the block that has not exited must come here, or to another exchange.
    pub fn exchange(&mut self) {
        let (value, other, vote) = (self.value(), self.value(), self.condition());
        let own = self.element("%shared", "%thread", 4);
        let other = match self.rng.u32(..3) {
            0 => self.assign('r', "sub.u32", &[&(self.threads - 1).to_string(), "%thread"]),
            _ => self.assign('r', "rem.u32", &[&other, &self.threads.to_string()]),
        };
        let other = self.element("%shared", &other, 4);
        emit!(self, "st.shared.u32 [{own}], {value};\nbarrier.sync 0;");
        let loaded = self.assign('r', "ld.shared.u32", &[&format!("[{other}]")]);
        let votes = self.assign('r', "barrier.red.popc.u32", &["0", &vote]);
        self.absorb(&loaded);
        self.absorb(&votes);
    }

    /// Each operation has words of its own, since they commute only with themselves.
    pub fn atomic(&mut self) {
        let (word, value) = (self.value(), self.value());
        let (operation, first) = self.pick(&[("add.u32", 8), ("xor.b32", 16), ("max.s32", 24)]);
        let word = self.assign('r', "and.b32", &[&word, "7"]);
        let address = self.element("%out", &word, 4);
        emit!(self, "red.global.{operation} [{address}+{}], {value};", 4 * first);
    }

    pub fn add_under_lock(&mut self) {
        let (again, value) = (self.fresh('L'), self.value());
        emit!(self, "{again}:");
        let old = self.assign('r', "atom.acquire.gpu.global.cas.b32", &["[%out]", "0", "1"]);
        let taken = self.assign('p', "setp.ne.u32", &[&old, "0"]);
        emit!(self, "@{taken} bra {again};");
        let sum = self.assign('r', "ld.global.u32", &["[%out+4]"]);
        let sum = self.assign('r', "add.u32", &[&sum, &value]);
        emit!(self, "st.global.u32 [%out+4], {sum};\nst.release.gpu.global.u32 [%out], 0;");
    }
}
