//! Statements at which threads wait for each other.

use crate::generate::{Generator, Place, Purpose};

impl Generator<'_> {
    pub fn barrier(&mut self, place: &Place) -> String {
        let exchanges = self.has_tile && !place.reads_tile;
        match self.choices.weighted(&[
            6,
            2,
            u32::from(self.purpose == Purpose::Results),
            2,
            6 * u32::from(exchanges),
            10 * u32::from(exchanges),
        ]) {
            0 => "__syncthreads();".into(),
            1 => format!("u0 += __syncthreads_count({});", self.condition(place)),
            // The one race there is. Some thread finds the word clear the first time, and none later.
            2 => format!(
                "{{ u32 *word = words + 16 + 4 * {} + b, before = *word; if (before == 0) *word = 1;\n\
                 __syncthreads(); u1 += __syncthreads_count(before == 0) != 0; }}",
                self.name("")
            ),
            3 => self.in_both_arms(place, |_| "BARRIER();".into()),
            4 => self.strided_exchange(),
            _ => {
                let reading = Place { reads_tile: true, may_break: false, ..place.nested() };
                let (written, variable) = (self.value(place), self.variable());
                let (read, rest) = (self.tile_word(&reading), self.statements(&reading));
                format!(
                    "tile[t] = {written};\n__syncthreads();\n{variable} += {read};\n{rest}__syncthreads();"
                )
            }
        }
    }

    /// The loop of a scan, a sort or a reduction, with bounds that clang cannot know.
    fn strided_exchange(&mut self) -> String {
        let strides = self.choices.pick(&[
            "s = 1; s < size; s *= 2",
            "s = size / 2; s > 0; s /= 2",
            "s = size; s > 3; s /= 3",
        ]);
        let [(may_read, read), (may_write, written)] = [(); 2].map(|()| {
            // No two threads have one index.
            let index = self.choices.pick(&[
                "t ^ s",
                "t + s",
                "t - s",
                "t",
                "2 * t + 1",
                "2 * s * t + s - 1",
                "T - 1 - t",
                "3 * t",
                "threadIdx.x * (T / blockDim.x) + t / blockDim.x",
            ]);
            let guard = self.choices.pick(&["true", "t < s", "t >= s", "v0 % 3", "t & s"]);
            let array = self.choices.pick(&["tile", "tile", "((unsigned char *)tile)"]);
            (format!("({guard}) && ({index}) < T"), format!("{array}[{index}]"))
        });
        let variable = self.variable();
        format!(
            "for (u32 size = blockDim.x * blockDim.y * blockDim.z, {strides}) {{\n__syncthreads();\n\
             if ({may_read}) {variable} += {read};\n__syncthreads();\n\
             if ({may_write}) {written} += {variable};\n}}\n__syncthreads();"
        )
    }

    pub fn collective(&mut self, place: &Place) -> String {
        let exchanges =
            self.has_tile && !place.reads_tile && place.members.as_deref() == Some("ALL");
        if exchanges && self.choices.chance(30) {
            let variable = self.variable();
            return format!(
                "__syncwarp(ALL); {variable} += tile[least(t ^ 1, T - 1)]; __syncwarp(ALL);"
            );
        }
        let kind = self.collective_kind();
        self.collective_of(kind, place)
    }

    fn collective_kind(&mut self) -> usize {
        self.choices.weighted(&[5, 1, 1, 1, 1, 1, 3, 3])
    }

    fn collective_of(&mut self, kind: usize, place: &Place) -> String {
        let (mask, variable) = (place.members.as_deref().unwrap(), self.variable());
        let result = match kind {
            0 => format!("fold(__ballot_sync({mask}, {}))", self.condition(place)),
            1 => format!("__any_sync({mask}, {})", self.rare_condition(place)),
            2 => format!("__all_sync({mask}, !({}))", self.rare_condition(place)),
            3 => return format!("__syncwarp({mask});"),
            4 => format!("fold(__match_any_sync({mask}, {} % 4))", self.value(place)),
            5 => format!("__reduce_add_sync({mask}, {})", self.value(place)),
            _ => {
                let (name, operand, source) = match kind {
                    6 => (
                        "__shfl_xor_sync",
                        self.choices.pick(&["1", "4", "LANES / 2"]).into(),
                        "lane ^ k",
                    ),
                    _ => ("__shfl_sync", format!("{} % LANES", self.value(place)), "k"),
                };
                let start =
                    format!("u32 k = {operand}, got = {name}({mask}, {}, k);", self.value(place));
                // What comes from a lane that takes no part is undefined.
                let guard = format!("__ballot_sync({mask}, true) >> ({source}) & 1");
                let whole =
                    if !self.loses_threads && mask == "ALL" { "T % LANES == 0 ||" } else { "" };
                return format!("{{ {start} if ({whole} {guard}) {variable} += got; }}");
            }
        };
        match self.choices.chance(25) {
            true => format!("out[1024 + g] ^= {result};"),
            false => format!("{variable} += {result};"),
        }
    }

    /// From sm_70 on, threads that wait in the same way meet, wherever they do so.
    fn in_both_arms(&mut self, place: &Place, wait: impl Fn(&mut Self) -> String) -> String {
        let alone = Place { may_break: false, ..place.divergent() };
        let condition = self.condition(place);
        let [first, second] = [(); 2].map(|()| {
            let before =
                if self.choices.chance(30) { self.statements(&alone) } else { String::new() };
            format!("{before}{}\n{}", wait(self), self.statements(&alone))
        });
        format!("if ({condition}) {{\n{first}}} else {{\n{second}}}")
    }

    /// A branch or a loop that divides the warp or the block, with collectives inside.
    pub fn parted_warp(&mut self, place: &Place) -> String {
        let (outer, mask) = (place.members.as_deref().unwrap(), self.name("m"));
        let under = |members: String| Place {
            members: Some(members),
            may_break: false,
            ..place.divergent()
        };
        match self.choices.weighted(&[4, 2, 4, 2, 2]) {
            kind @ (0 | 1) => {
                let lanes = match kind {
                    0 => format!("__ballot_sync({outer}, {})", self.condition(place)),
                    _ => format!(
                        "{outer} & {}",
                        self.choices.pick(&["ALL >> LANES / 2", "ALL / 3", "1u"])
                    ),
                };
                let first = self.statements(&under(mask.clone()));
                let second = self.statements(&under(format!("({outer} & ~{mask})")));
                format!(
                    "{{ Mask {mask} = {lanes};\nif ({mask} >> lane & 1) {{\n{first}}} else {{\n{second}}} }}"
                )
            }
            2 => {
                let kind = self.collective_kind();
                self.in_both_arms(place, |this| this.collective_of(kind, place))
            }
            3 => {
                let test =
                    self.choices.pick(&["t / LANES != 1", "t < LANES", "in[b + t / LANES] % 2"]);
                format!("if ({test}) {{\n{}}}", self.statements(&under(outer.into())))
            }
            _ => {
                let (i, bound, mut inside) =
                    (self.name("i"), self.value(place), under(mask.clone()));
                inside.counters.push((i.clone(), false));
                format!(
                    "{{ Mask {mask} = {outer}; for (u32 {i} = 0, end = {bound} % 4; \
                     ({mask} = __ballot_sync({mask}, {i} < end)) >> lane & 1; {i}++) {{\n{}}} }}",
                    self.statements(&inside)
                )
            }
        }
    }
}
