//! Writes the body of a function with the parameters in `nest.h`.
//!
//! Unsigned arithmetic is exact, and shows any change of order. Every access stays in its array.

use std::ops::RangeInclusive;

use crate::fuzz::Choices;
use crate::terms::Term;

const COUNTERS: [&str; 3] = ["i", "j", "k"];
const BOUNDS: RangeInclusive<i32> = -24..=52;
/// As `SIDE` and `MARGIN` allow.
const SUBSCRIPTS: RangeInclusive<i32> = -64..=127;
/// More of either mostly makes nests that are refused as too complex.
const MAX_DIVISIONS: u32 = 3;
const MAX_STATEMENTS: u32 = 4;

struct Writer<'a> {
    choices: &'a mut Choices,
    /// Of the loops around the place being written, the outermost first.
    counters: Vec<Term>,
    divisions: u32,
    statements: u32,
    has_walked: bool,
}

pub fn generate(choices: &mut Choices) -> String {
    let mut writer =
        Writer { choices, counters: Vec::new(), divisions: 0, statements: 0, has_walked: false };
    let ty = writer.choices.pick(&["int", "int", "int", "long", "short"]);
    let mut text = format!("{ty} i = -7, j = -8, k = -9;\nunsigned s = 1, t = 2, last = 3;\n");
    text += "unsigned sum = 4, *walker = v + p;\nint most = -5;\ndouble real = 0.1, peak = -1;\n";
    text += &writer.spanned(Writer::nest);
    text += &writer.perhaps(15, |it| it.perhaps(50, Writer::statement) + &it.nest());
    for (slot, name) in ["i", "j", "k", "s", "t", "last", "walker - v"].iter().enumerate() {
        text += &writer.perhaps(40, |_| format!("live[{slot}] = {name};\n"));
    }
    text += "live[7] = sum, live[8] = most, live[9] = real * 0x1p44, live[10] = peak * 0x1p44;\n";
    text
}

impl Writer<'_> {
    /// Lets what `write` chooses be shrunk as one.
    fn spanned<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> T {
        let start = self.choices.begin();
        let written = write(self);
        self.choices.end(start);
        written
    }

    fn perhaps(&mut self, percent: u32, write: impl FnOnce(&mut Self) -> String) -> String {
        self.spanned(|it| if it.choices.chance(percent) { write(it) } else { String::new() })
    }

    fn parameter(&mut self) -> Term {
        match self.choices.weighted(&[5, 4, 1]) {
            0 => Term::new("n", 0..=40),
            1 => Term::new("m", 0..=40),
            _ => Term::new("p", -9..=9),
        }
    }

    /// A counter, or outside all loops a parameter.
    fn counter(&mut self) -> Term {
        if self.counters.is_empty() { self.parameter() } else { self.choices.pick(&self.counters) }
    }

    fn name(&mut self) -> Term {
        if self.choices.chance(50) { self.counter() } else { self.parameter() }
    }

    fn constant(&mut self) -> Term {
        Term::constant(self.choices.pick(&[1, 2, -1, 3, -2, 5, 17]))
    }

    /// `base`, or `percent` times in a hundred something in `range` that is computed from it.
    fn varied(&mut self, base: Term, percent: u32, range: &RangeInclusive<i32>) -> Term {
        self.spanned(|it| {
            if !it.choices.chance(percent) {
                return base;
            }
            let divides = u32::from(it.divisions < MAX_DIVISIONS);
            let weights = [5, 2, 2, 1, 2, 1, 5 * divides, 3 * divides, divides, divides];
            let kind = it.choices.weighted(&weights);
            it.divisions += u32::from(kind >= 6);
            let term = match kind {
                0 => base.plus(&it.constant()),
                1 => base.plus(&it.name()),
                2 => it.name().minus(&base),
                3 => base.with("*", it.choices.pick(&[2, 3, -1])),
                4 => base.min(&it.name()),
                5 => base.max(&it.name()),
                6 => base.with("%", it.choices.pick(&[4, 2, 3, 5, 8])),
                7 => base.with("/", it.choices.pick(&[2, 3, 4])),
                8 => base.with(">>", it.choices.pick(&[1, 2])),
                _ => base.with("&", it.choices.pick(&[1, 3, 7])),
            };
            if term.is_within(range) { it.varied(term, 25, range) } else { base }
        })
    }

    fn subscript(&mut self, usual: Option<Term>) -> Term {
        let base = match (self.choices.weighted(&[16, 3, 1]), usual) {
            (0, Some(usual)) => usual,
            (0 | 1, _) => self.counter(),
            _ => self.constant(),
        };
        self.varied(base, 25, &SUBSCRIPTS)
    }

    fn element(&mut self, arrays: &[&str]) -> String {
        let array = self.choices.pick(arrays);
        format!("{array}[{}]", self.subscript(self.counters.last().cloned()))
    }

    fn place(&mut self) -> String {
        self.spanned(|it| {
            let planes = if it.counters.len() > 1 { 4 } else { 1 };
            let kind = it.choices.weighted(&[6, planes, planes, planes, planes, 2]);
            if kind == 0 {
                return it.element(&["u", "v"]);
            } else if kind == 5 {
                return format!(
                    "{}.pair.{}",
                    it.element(&["C"]),
                    it.choices.pick(&["first", "second"])
                );
            }
            let row = it.subscript(it.counters.iter().rev().nth(1).cloned());
            let column = it.subscript(it.counters.last().cloned());
            match kind {
                1 => format!("A[{row}][{column} + MARGIN]"),
                2 => format!("B[{row}][{column} + MARGIN]"),
                3 => format!("F[{row} * w + {column} + MARGIN]"),
                _ => format!("R[{row}][{column}]"),
            }
        })
    }

    fn value(&mut self) -> String {
        self.spanned(|it| match it.choices.weighted(&[4, 5, 4, 1, 1, 1, 2, 1, 1, 1, 1]) {
            0 => format!("{} + 7u", it.counter()),
            1 => format!("{} * 3 + {}", it.place(), it.counter()),
            2 => format!("{} * 3 + {}", it.place(), it.place()),
            3 => format!("mix({}, {})", it.place(), it.name()),
            4 => format!("table[{} % 8]", it.place()),
            5 => format!("({} ? {} : 5)", it.condition(), it.place()),
            6 => {
                let link = it.element(&["links"]);
                let array =
                    it.choices.pick(&["u[_]", "v[_]", "R[_][2]", "C[_].pair.second", "A[1][_]"]);
                array.replace('_', &link)
            }
            7 => format!("peek(&{}, {})", it.element(&["u", "v"]), it.choices.pick(&[0, 1, -1])),
            8 => {
                let (counter, period) = (it.counter(), it.choices.pick(&["n", "m"]));
                let shift = it.choices.pick(&["1".into(), format!("{period} - 1"), "p".into()]);
                format!("({period} ? u[({counter} + {shift}) % {period}] : 0)")
            }
            9 => format!("{}.parts[{} % 3]", it.element(&["C"]), it.place()),
            _ => format!("{} + {}", it.choices.pick(&["*out", "t", "s", "last"]), it.place()),
        })
    }

    fn condition(&mut self) -> String {
        self.spanned(|it| {
            let counter = it.counter();
            let left = it.varied(counter, 60, &SUBSCRIPTS);
            let op = it.choices.pick(&["<", ">=", "==", "!=", "<="]);
            match it.choices.weighted(&[8, 6, 4, 2, 1]) {
                0 => format!("{left} {op} {}", it.constant()),
                1 => format!("{left} {op} {}", it.name()),
                2 => format!("({} & 4)", it.place()),
                3 => {
                    let (first, joint) = (it.name(), it.choices.pick(&["&&", "||"]));
                    format!("({left} {op} {first} {joint} {})", it.condition())
                }
                _ => format!("({}){left} {op} 20", it.choices.pick(&["unsigned", "unsigned char"])),
            }
        })
    }

    fn store(&mut self, value: &str) -> String {
        format!("{} {} {value};\n", self.place(), self.choices.pick(&["=", "=", "+=", "^="]))
    }

    fn assignment(&mut self) -> String {
        let value = self.value();
        self.store(&value)
    }

    fn real_assignment(&mut self) -> String {
        let [target, a, b] = [&["x", "y"], &["y", "x"], &["y", "x"]].map(|it| self.element(it));
        match self.choices.below(4) {
            0 => format!("{target} = {a} * 0.3 + {b} * 0.6;\n"),
            1 => format!("{target} = sqrt(fabs({a})) - {b} / 3;\n"),
            2 => format!("{target} = fmin({a}, {}) * 0.7f + 0.1;\n", self.counter()),
            _ => format!("{target} = fmod({a} * 9, 0.7) - floor({b}) * 0.1;\n"),
        }
    }

    /// Reductions, structures, helpers and loops over data.
    fn everyday_statement(&mut self) -> String {
        let (cell, real) = (self.element(&["C"]), self.element(&["x", "y"]));
        match self.choices.below(10) {
            0 => format!(
                "sum {} {};\n",
                self.choices.pick(&["+=", "-=", "^=", "= sum +"]),
                self.value()
            ),
            1 => format!("if ({}) sum++;\n", self.condition()),
            2 => format!("most = MAX(most, (int){});\n", self.place()),
            3 => self
                .choices
                .pick(&["if (_ > peak) peak = _;\n", "peak = fmax(peak, _);\n"])
                .replace('_', &real),
            4 => format!("real += {real} * 0.3;\n{}", self.assignment()),
            5 => format!("if ({}) real -= {real};\n{cell}.real = {real} / 7;\n", self.condition()),
            6 => format!("bump(&{}, {});\n", self.place(), self.value()),
            7 => format!("{cell}.pair = turned({}.pair);\n", self.element(&["C"])),
            8 => format!(
                "{{\nPair pair = {{{}}};\n{}}}\n",
                self.value(),
                self.store("turned(pair).second")
            ),
            _ => {
                let (first, target) = (self.element(&["links"]), self.place());
                format!("for (int e = {first}; e < 8; e++) {target} += v[links[e]];\n")
            }
        }
    }

    fn statement(&mut self) -> String {
        self.statements += 1;
        if self.choices.chance(25) {
            return self.everyday_statement();
        }
        let can_nest = u32::from(self.counters.len() < COUNTERS.len());
        let in_loop = u32::from(!self.counters.is_empty());
        match self.choices.weighted(&[20, 4, 2, 3, 2, 2, 1, 3 * can_nest, 1, 1, in_loop, 3]) {
            0 => self.assignment(),
            1 => format!("if ({}) {}", self.condition(), self.assignment()),
            2 => {
                let (condition, then) = (self.condition(), self.assignment());
                format!("if ({condition}) {then}else {}", self.assignment())
            }
            3 => format!("t = {};\n{}", self.value(), self.store("t + (t >> 3)")),
            4 => format!("{} = {};\n", self.choices.pick(&["last", "*out", "t"]), self.value()),
            5 => format!("if ({}) last = {};\n", self.condition(), self.value()),
            6 => format!("s = s * 3 + {};\n", self.value()),
            7 => {
                let sum = self.looped(|it| format!("s = s * 3 + {};\n", it.place()));
                format!("s = 5;\n{sum}{}", self.store("s"))
            }
            8 => {
                let fill = format!("for (int e = 0; e < 2; e++) pair[e] = {} + e;\n", self.place());
                format!("{{\nunsigned pair[2];\n{fill}{}}}\n", self.store("pair[0] * pair[1]"))
            }
            9 => format!("t = {};\nwhile (t > 99) t /= 7;\n{}", self.place(), self.store("t")),
            10 => format!("if ({}) continue;\n{}", self.condition(), self.assignment()),
            _ => self.real_assignment(),
        }
    }

    fn bound(&mut self, usual: Term, percent: u32) -> Term {
        let base = self.spanned(|it| match it.choices.weighted(&[12, 3, 1]) {
            0 => usual,
            1 => it.name(),
            _ => it.constant(),
        });
        self.varied(base, percent, &BOUNDS)
    }

    fn looped(&mut self, body: impl FnOnce(&mut Self) -> String) -> String {
        let (low, size) = (self.bound(Term::constant(0), 15), self.parameter());
        let (high, name) = (self.bound(size, 45), COUNTERS[self.counters.len()]);
        let (mut counter, unsigned) = (name.to_owned(), u32::from(low.least.min(high.least) >= 0));
        let header = self.spanned(|it| match it.choices.weighted(&[12, 3, 2, 2, 1, 1, unsigned]) {
            0 => format!("{name} = {low}; {name} < {high}; {name}++"),
            1 => format!("int {name} = {low}; {name} <= {high}; ++{name}"),
            2 => format!("{name} = {high}; {name} >= {low}; {name}--"),
            3 => format!("{name} = {low}; {name} < {high}; {name} += {}", it.choices.pick(&[2, 3])),
            4 => format!("{name} = {high}; {name} > {low}; {name} -= 2"),
            5 => format!("{name} = {low}; {name} < {high} && {}; {name}++", it.condition()),
            _ => {
                counter = format!("(int){name}");
                let ty = it.choices.pick(&["unsigned", "unsigned long"]);
                format!("{ty} {name} = {low}; {name} < {high}; {name}++")
            }
        });
        self.counters.push(Term::new(counter, low.least..=high.most.max(low.least)));
        let mut body = body(self);
        // Walking in a loop within another would leave the array.
        if self.counters.len() == 1 && !self.has_walked && self.choices.chance(12) {
            self.has_walked = true;
            body += &format!(
                "{} = {};\n",
                self.choices.pick(&["*walker++", "*--walker"]),
                self.value()
            );
        }
        self.counters.pop();
        match header.split("; ").collect::<Vec<_>>()[..] {
            [start, test, step] if !body.contains("continue") && self.choices.chance(15) => {
                format!("{{\n{start};\nwhile ({test}) {{\n{body}{step};\n}}\n}}\n")
            }
            _ => format!("for ({header}) {{\n{body}}}\n"),
        }
    }

    fn nest(&mut self) -> String {
        self.looped(|it| {
            let mut body = it.spanned(Self::item);
            while it.statements < MAX_STATEMENTS {
                let next = it.perhaps(if it.counters.len() == 1 { 45 } else { 20 }, Self::item);
                if next.is_empty() {
                    break;
                }
                body += &next;
            }
            body
        })
    }

    fn item(&mut self) -> String {
        let percent = [60, 15, 0][self.counters.len() - 1];
        if !self.choices.chance(percent) {
            self.statement()
        } else if self.choices.chance(10) {
            format!("if ({}) {}", self.condition(), self.nest())
        } else {
            self.nest()
        }
    }
}
