//! Writes a kernel whose result does not depend on the order in which its threads run.
//!
//! A thread has the variables `v0` to `v3`, and `u0` and `u1`, on which its whole block agrees. It
//! writes only its own part of `out` and of `tile`, and `words` only in ways that commute. The other
//! names are in `prelude.h`.

use crate::fuzz::Choices;

const BLOCKS: [[u32; 3]; 16] = [
    [64, 1, 1],
    [32, 1, 1],
    [128, 1, 1],
    [96, 1, 1],
    [16, 4, 1],
    [8, 8, 2],
    [32, 3, 1],
    [4, 4, 4],
    [16, 16, 1],
    [40, 1, 1],
    [33, 1, 1],
    [7, 1, 1],
    [100, 1, 1],
    [12, 5, 1],
    [5, 3, 3],
    [1, 48, 1],
];
const GRIDS: [[u32; 2]; 4] = [[1, 1], [2, 1], [3, 1], [2, 2]];

/// Most faults need few statements, and the time to compile grows with each.
const STATEMENTS: [u32; 8] = [12, 8, 6, 4, 4, 3, 3, 2];
const MAX_DEPTH: u32 = 3;

/// What may be written at one place in the kernel.
#[derive(Clone)]
pub struct Place {
    pub depth: u32,
    /// All threads of the block get here together, unless they have exited.
    pub is_uniform: bool,
    /// The mask of lanes that get here together, if there is one.
    pub members: Option<String>,
    /// Threads read each other's parts of `tile` here, so none may write its own.
    pub reads_tile: bool,
    /// `break` and `continue` skip no meeting.
    pub may_break: bool,
    /// `return` would not end the thread.
    pub in_call: bool,
    /// The counters of the loops around it, and whether the block agrees on each.
    pub counters: Vec<(String, bool)>,
}

impl Place {
    pub fn nested(&self) -> Self {
        Self { depth: self.depth + 1, ..self.clone() }
    }

    /// For code that an unknown set of threads runs.
    pub fn divergent(&self) -> Self {
        Self { is_uniform: false, members: None, ..self.nested() }
    }
}

/// Each kernel has only some features, so that those meet each other often.
pub struct Generator<'a> {
    pub choices: &'a mut Choices,
    pub purpose: Purpose,
    pub has_barriers: bool,
    pub has_collectives: bool,
    pub has_tile: bool,
    pub has_locals: bool,
    has_calls: bool,
    has_atomics: bool,
    /// Otherwise no thread takes the early returns that it has.
    pub loses_threads: bool,
    statements_left: u32,
    names: u32,
}

/// What a kernel is for.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Results,
    /// It has no race, unless it says [`RACY`]. Even then its result is certain.
    Checker,
}

pub const RACY: &str = "// racy";

pub fn kernel(choices: &mut Choices, purpose: Purpose) -> String {
    let ([x, y, z], [columns, rows]) = (choices.pick(&BLOCKS), choices.pick(&GRIDS));
    let (threads, has_barriers, loses_threads) =
        (x * y * z, choices.chance(60), choices.chance(60));
    let mut generator = Generator {
        purpose,
        has_barriers,
        has_collectives: choices.chance(55),
        has_tile: choices.chance(45),
        has_locals: choices.chance(30),
        has_calls: choices.chance(25),
        has_atomics: choices.chance(20),
        loses_threads,
        statements_left: choices.pick(&STATEMENTS),
        names: 0,
        choices,
    };
    let mut text =
        format!("SHAPE({x}, {y}, {z}, {columns}, {rows}, 1)\nKERNEL {{\nSTART({threads})\n");
    if purpose == Purpose::Checker {
        text += &generator.hazard();
    }
    if generator.has_tile {
        text += "__shared__ u32 tile[T];\ntile[t] = v1;\n";
    }
    if generator.has_locals {
        text += "u32 a[6] = {v0, v1, 2, 3, n, 5}, c[2] = {t, 1};\nItem item = item_of(v1, g);\n";
    }
    text += &generator.statements(&Place {
        depth: 0,
        is_uniform: true,
        members: Some("ALL".into()),
        reads_tile: false,
        may_break: false,
        in_call: false,
        counters: Vec::new(),
    });
    let locals =
        if generator.has_locals { " + a[v0 % 6] + c[0] + c[1] + digest(item)" } else { "" };
    text + &format!("out[g] = v0 + 3 * v1 + 5 * v2 + 7 * v3 + 11 * u0 + 13 * u1{locals};\n}}\n")
}

impl Generator<'_> {
    pub fn statements(&mut self, place: &Place) -> String {
        let (mut text, mut percent) = (String::new(), if place.depth == 0 { 99 } else { 92 });
        while self.statements_left > 0 {
            let start = self.choices.begin();
            if !self.choices.chance(percent) {
                break;
            }
            self.statements_left -= 1;
            text += &self.statement(place);
            text.push('\n');
            self.choices.end(start);
            percent = if place.depth == 0 { 88 } else { 45 };
        }
        text
    }

    /// An exchange of zeros that sometimes lacks its barrier, or an addition of zero that is sometimes plain.
    fn hazard(&mut self) -> String {
        let is_racy = self.choices.chance(25);
        let [barrier, addition] = match is_racy {
            true => [r#"asm volatile("" ::: "memory");"#, "*word += big - same;"],
            false => ["__syncthreads();", "atomicAdd(word, big - same);"],
        };
        let other = self.choices.pick(&["(t + 1) % T", "T - 1 - t", "0"]);
        let exchange = |start: &str| {
            format!("{start} zeros[t] = big - same;\n{barrier}\nout[12288 + g] = zeros[{other}];")
        };
        let text = match self.choices.below(3) {
            0 => exchange("u32 *zeros = out + 8192 + b * T;"),
            1 => exchange("__shared__ u32 zeros[T]; zeros[t] = 0; __syncthreads();"),
            _ => format!("u32 *word = words + 250 + ({other}) % 2; {addition}"),
        };
        format!("{{ {text} }} {}\n", if is_racy { RACY } else { "" })
    }

    /// A name that is not used yet.
    pub fn name(&mut self, stem: &str) -> String {
        self.names += 1;
        format!("{stem}{}", self.names)
    }

    pub fn variable(&mut self) -> &'static str {
        self.choices.pick(&["v0", "v1", "v2", "v3"])
    }

    fn statement(&mut self, place: &Place) -> String {
        let when = |possible: bool, weight: u32| if possible { weight } else { 0 };
        let nests = place.depth < MAX_DEPTH;
        let meets = self.has_collectives && place.members.is_some();
        type Writer<'a> = fn(&mut Generator<'a>, &Place) -> String;
        let kinds: [(u32, Writer); 17] = [
            (10, Self::assignment),
            (4, Self::store),
            (when(place.is_uniform, 2), Self::uniform_assignment),
            (8, Self::early_return),
            (1, Self::assertion),
            (when(place.may_break, 6), Self::jump),
            (when(nests, 9), Self::branch),
            (when(nests, 2), Self::switch),
            (when(nests, 4), Self::own_loop),
            (when(nests && place.is_uniform, 4), Self::uniform_loop),
            (6, Self::row_loop),
            (when(self.has_barriers && place.is_uniform, 18), Self::barrier),
            (when(meets, 10), Self::collective),
            (when(meets && nests, 10), Self::parted_warp),
            (when(self.has_locals, 14), Self::local),
            (when(self.has_calls && nests, 10), Self::call),
            (when(self.has_atomics, 10), Self::atomic),
        ];
        kinds[self.choices.weighted(&kinds.map(|(weight, _)| weight))].1(self, place)
    }

    fn assignment(&mut self, place: &Place) -> String {
        let (variable, operator) = (self.variable(), self.choices.pick(&["+=", "=", "^="]));
        format!("{variable} {operator} {};", self.value(place))
    }

    fn uniform_assignment(&mut self, place: &Place) -> String {
        format!("{} += {};", self.choices.pick(&["u0", "u1"]), self.uniform_value(place))
    }

    /// A word that no other thread touches.
    fn own_word(&mut self, place: &Place) -> &'static str {
        let words = ["out[1024 + g]", "out[2048 + 4 * g + v0 % 4]", "out[7167 - g]", "tile[t]"];
        words[self.choices.weighted(&[3, 2, 1, 5 * u32::from(self.has_tile && !place.reads_tile)])]
    }

    fn store(&mut self, place: &Place) -> String {
        let (word, operator) = (self.own_word(place), self.choices.pick(&["=", "+="]));
        format!("{word} {operator} {};", self.value(place))
    }

    /// Clang merges a store to `out[g]` with the kernel's last, so that two ways out share a block.
    fn way_out(&mut self, place: &Place) -> String {
        let leave = if place.in_call { "EXIT();" } else { "return;" };
        match self.choices.weighted(&[3, 5, 2, 1]) {
            0 => leave.into(),
            1 => format!("{{ out[g] = {}; {leave} }}", self.value(place)),
            2 => format!("{{ {} {leave} }}", self.store(place)),
            _ => format!("{{ {} {leave} }}", self.row_loop_with(place, "")),
        }
    }

    fn early_return(&mut self, place: &Place) -> String {
        let condition = match self.loses_threads {
            true => self.rare_condition(place),
            false => format!("in[{}] == 0", self.index(place)),
        };
        format!("if ({condition}) {}", self.way_out(place))
    }

    fn assertion(&mut self, place: &Place) -> String {
        format!("assert(in[{}] != 0);", self.index(place))
    }

    fn jump(&mut self, place: &Place) -> String {
        format!("if ({}) {};", self.condition(place), self.choices.pick(&["break", "continue"]))
    }

    fn branch(&mut self, place: &Place) -> String {
        let (condition, inside) = match place.is_uniform && self.choices.chance(30) {
            true => (format!("{} % 3 != 1", self.uniform_value(place)), place.nested()),
            false => (self.condition(place), place.divergent()),
        };
        let text = format!("if ({condition}) {{\n{}}}", self.statements(&inside));
        match self.choices.chance(45) {
            true => format!("{text} else {{\n{}}}", self.statements(&inside)),
            false => text,
        }
    }

    fn switch(&mut self, place: &Place) -> String {
        let (selector, inside) = match place.is_uniform && self.choices.chance(25) {
            true => (self.uniform_value(place), place.nested()),
            false => (self.value(place), place.divergent()),
        };
        let mut text = format!("switch ({selector} % 6) {{\n");
        for label in
            &["default", "case 1", "case 2", "case 4"][..2 + self.choices.below(3) as usize]
        {
            let (body, end) =
                (self.statements(&inside), self.choices.pick(&["break;", "break;", ""]));
            text += &format!("{label}: {{\n{body}}} {end}\n");
        }
        text + "}"
    }

    fn own_loop(&mut self, place: &Place) -> String {
        let (i, bound) = (self.name("i"), self.value(place));
        let mut inside = Place { may_break: true, ..place.divergent() };
        inside.counters.push((i.clone(), false));
        let head = match self.choices.below(3) {
            0 => format!("u32 {i} = 0, end = {bound} % 5; {i} < end; {i}++"),
            1 => format!("u32 {i} = t; {i} < n * 40; {i} += 64"),
            _ => format!("u32 {i} = {bound} % 64; {i} != 0; {i} /= 4"),
        };
        format!("for ({head}) {{\n{}}}", self.statements(&inside))
    }

    fn uniform_loop(&mut self, place: &Place) -> String {
        let i = self.name("i");
        let bound = match self.choices.below(3) {
            0 => "n".into(),
            1 => "2".into(),
            _ => format!("{} % 4", self.uniform_value(place)),
        };
        let mut inside = Place { may_break: false, ..place.nested() };
        inside.counters.push((i.clone(), true));
        let mut body = self.statements(&inside);
        if self.choices.chance(20) {
            body += &format!("if ({} % 4 == 1) break;\n", self.uniform_value(&inside));
            body += &self.statements(&inside);
        }
        format!("for (u32 {i} = 0, end = {bound}; {i} < end; {i}++) {{\n{body}}}")
    }

    /// Each thread walks its own memory, as in the loops that run lane by lane.
    fn row_loop(&mut self, place: &Place) -> String {
        let stop = if self.loses_threads { "x < 0x1000000" } else { "x == 0" };
        let test = match self.choices.weighted(&[3, 4, 2, 1]) {
            0 => String::new(),
            1 => format!("if ({stop}) {}", self.way_out(place)),
            2 => "assert(x != 0);".into(),
            _ => "if (x % 8 == 0) break;".into(),
        };
        self.row_loop_with(place, &test)
    }

    fn row_loop_with(&mut self, place: &Place, test: &str) -> String {
        let length = match self.choices.weighted(&[1, 3, 1, 1]) {
            0 => "n + 8".into(),
            1 => "101".into(),
            2 => "in[g] % 16".into(),
            _ => format!("{} % 16", self.value(place)),
        };
        let (sum, word) =
            (self.variable(), self.choices.pick(&["(in + g * 17)[j]", "in[g * 17 + j]"]));
        format!(
            "for (int j = 0, end = {length}; j < end; j++) {{ u32 x = {word}; {test} {sum} += x; }}"
        )
    }

    fn local(&mut self, place: &Place) -> String {
        let (variable, x, y) = (self.variable(), self.value(place), self.value(place));
        match self.choices.below(8) {
            0 => format!("a[{x} % 6] = {y};"),
            1 => format!("for (u32 *p = a, *end = a + {x} % 7; p < end; p++) *p += {variable};"),
            2 => format!("for (u32 *p = a + {x} % 7; p > a;) {variable} = 3 * {variable} + *--p;"),
            3 => format!("*({x} % 2 ? a + 4 : c + 1) += {y};"),
            4 => format!("((unsigned char *)a)[{x} % 24] = {y};"),
            5 => format!("*({x} % 2 ? c : &{}) += {y};", self.own_word(place)),
            6 => format!("item.bytes[{x} % 3] = {y};"),
            _ => format!("item = turn(item, {x});"),
        }
    }

    fn call(&mut self, place: &Place) -> String {
        let (variable, x) = (self.variable(), self.value(place));
        match self.choices.weighted(&[5, 1, 1, 1]) {
            0 => {
                let inside = Place { may_break: false, in_call: true, ..place.nested() };
                let (body, result) = (self.statements(&inside), self.value(&inside));
                let attribute = self.choices.pick(&["", "__attribute__((noinline))"]);
                format!(
                    "{{ u32 r = [&]() {attribute} {{\n{body}return {result};\n}}(); {variable} += r; }}"
                )
            }
            1 => format!("{{ u32 r = descend({x} % 4, &{}); {variable} += r; }}", self.variable()),
            2 => format!("{variable} += ({x} % 2 ? doubled : halved)(v1);"),
            _ => format!("{variable} += digest(turn(item_of({x}, v1), v0));"),
        }
    }

    /// Each kind has words of its own, in which the order of its updates does not show.
    fn atomic(&mut self, place: &Place) -> String {
        let value = format!("u32 value = {}, k = {} % 4;", self.value(place), self.value(place));
        let update = match self.choices.weighted(&[3, 2, 1]) {
            0 => "atomicAdd(words + k, value);",
            1 => {
                "u32 *word = words + 4 + k, old = atomicAdd(word, 0), seen;\n\
                 do { seen = old; old = atomicCAS(word, seen, seen ^ value); } while (old != seen);"
            }
            _ => {
                "while (atomicCAS(words + 8 + b, 0, 1) != 0) {}\n__threadfence();\n\
                 ((volatile u32 *)words)[12 + b] += value;\n\
                 __threadfence(); atomicExch(words + 8 + b, 0);"
            }
        };
        format!("{{ {value}\n{update} }}")
    }
}
