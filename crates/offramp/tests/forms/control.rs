//! Random control flow, with barriers and warp collectives wherever they are allowed.

use crate::kernel::{Generator, emit};

const MAX_DEPTH: u32 = 3;

/// Where in the kernel a statement stands.
#[derive(Clone)]
pub struct Place {
    depth: u32,
    /// The lanes that come here, or exit first.
    members: String,
    /// Whether all threads of the block do.
    whole_block: bool,
    /// The labels that `break` and `continue` go to.
    jumps: Option<[String; 2]>,
}

impl Place {
    pub fn top() -> Self {
        Self { depth: 0, members: "-1".into(), whole_block: true, jumps: None }
    }

    fn inner(&self) -> Self {
        Self { depth: self.depth + 1, ..self.clone() }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Arithmetic,
    Load,
    Store,
    Local,
    Atomic,
    Lock,
    Call,
    Exchange,
    SplitExchange,
    Collective,
    Exit,
    Jump,
    UniformIf,
    DivergentIf,
    UniformLoop,
    DivergentLoop,
    Tangle,
    Walk,
    Retry,
}

impl Generator {
    fn has(&self, kind: Kind) -> bool {
        let rare = matches!(kind, Kind::Lock | Kind::SplitExchange);
        self.kinds >> kind as u32 & 1 == 1 && (!rare || self.kinds >> 30 == 3)
    }

    pub fn statement(&mut self, place: &Place) {
        use Kind::*;
        self.fuel = self.fuel.saturating_sub(1);
        let mut kinds = vec![
            Load, Load, Store, Local, Atomic, Lock, Call, Collective, Collective, Exit, Tangle,
            Walk, Retry,
        ];
        if place.whole_block {
            kinds.extend([Exchange, Exchange, Exchange, SplitExchange]);
        }
        if place.jumps.is_some() {
            kinds.extend([Jump; 3]);
        }
        if place.depth < MAX_DEPTH && self.fuel > 0 {
            kinds.extend([
                UniformIf,
                DivergentIf,
                DivergentIf,
                UniformLoop,
                UniformLoop,
                DivergentLoop,
            ]);
        }
        kinds.retain(|&kind| self.has(kind));
        kinds.extend([Arithmetic; 3]);
        match self.pick(&kinds) {
            Arithmetic => self.arithmetic(),
            Load => self.load_from_table(),
            Store => self.store_to_output(),
            Local => self.use_local_array(),
            Atomic => self.atomic(),
            Lock => self.add_under_lock(),
            Call => self.recursive_call(),
            Exchange => self.exchange(),
            SplitExchange => {
                let condition = self.condition();
                self.if_else(&condition, |this, _| this.exchange());
            }
            Collective => self.collective(&place.members),
            Exit => self.early_exit(),
            Jump => self.jump(place),
            UniformIf => self.uniform_if(place),
            DivergentIf => self.divergent_if(place),
            UniformLoop => self.counted_loop(place, true),
            DivergentLoop => self.counted_loop(place, false),
            Tangle => self.tangle(),
            Walk => (0..self.rng.u32(1..3)).for_each(|_| self.walk_row()),
            Retry => self.add_by_swapping(),
        }
    }

    fn statements(&mut self, place: &Place) {
        (0..self.rng.u32(..4)).for_each(|_| self.statement(place));
    }

    fn if_else(&mut self, condition: &str, mut side: impl FnMut(&mut Self, bool)) {
        let [otherwise, end] = [(); 2].map(|()| self.fresh('L'));
        emit!(self, "@!{condition} bra {otherwise};");
        side(self, true);
        emit!(self, "bra {end};\n{otherwise}:");
        side(self, false);
        emit!(self, "{end}:");
    }

    /// Uniform in truth, but not always in a way that the compiler can see.
    fn small_uniform(&mut self) -> String {
        let mut value = self.pick(&self.uniforms.clone());
        if self.rng.u32(..4) == 0 {
            value = self.assign('r', "mad.lo.u32", &["%thread", "%zero", &value]);
        }
        self.assign('r', "and.b32", &[&value, "3"])
    }

    fn uniform_if(&mut self, place: &Place) {
        let value = self.small_uniform();
        let condition = self.assign('p', "setp.lt.u32", &[&value, "2"]);
        self.if_else(&condition, |this, _| this.statements(&place.inner()));
    }

    /// The members for which a condition holds. Without collectives nobody asks.
    fn members_where(&mut self, condition: &str, members: &str) -> String {
        if !self.has(Kind::Collective) {
            return members.into();
        }
        self.assign('r', "vote.sync.ballot.b32", &[condition, members])
    }

    fn divergent_if(&mut self, place: &Place) {
        let condition = self.condition();
        let sides = [format!("!{condition}"), condition.clone()]
            .map(|side| self.members_where(&side, &place.members));
        self.if_else(&condition, |this, holds| {
            let members = sides[usize::from(holds)].clone();
            this.statements(&Place { members, whole_block: false, ..place.inner() });
        });
    }

    fn counted_loop(&mut self, place: &Place, uniform: bool) {
        let [again, next, end] = [(); 3].map(|()| self.fresh('L'));
        let limit = if uniform { self.small_uniform() } else { self.value() };
        let limit = self.assign('r', "and.b32", &[&limit, "3"]);
        let counter = self.assign('r', "mov.u32", &["0"]);
        let members = self.assign('r', "mov.u32", &[&place.members]);
        emit!(self, "{again}:");
        self.uniforms.push(counter.clone());
        // Lanes that jump away would leave the members of later collectives wrong.
        let jumps = (!uniform && !self.has(Kind::Collective)).then(|| [end.clone(), next.clone()]);
        let whole_block = place.whole_block && uniform;
        self.statements(&Place { members: members.clone(), whole_block, jumps, ..place.inner() });
        emit!(self, "{next}:");
        let (variable, step) = (self.variable(), self.uniform());
        emit!(self, "add.u32 {variable}, {variable}, {step};\nadd.u32 {counter}, {counter}, 1;");
        self.uniforms.pop();
        let more = self.assign('p', "setp.le.u32", &[&counter, &limit]);
        if !uniform {
            let staying = self.members_where(&more, &members);
            emit!(self, "mov.u32 {members}, {staying};");
        }
        emit!(self, "@{more} bra {again};\n{end}:");
        self.absorb(&counter);
    }

    fn jump(&mut self, place: &Place) {
        let (condition, target) = (self.condition(), self.pick(place.jumps.as_ref().unwrap()));
        emit!(self, "@{condition} bra {target};");
    }

    fn early_exit(&mut self) {
        let (stay, a, b) = (self.fresh('L'), self.condition(), self.condition());
        emit!(self, "@{a} bra {stay};\n@{b} bra {stay};");
        self.finish_thread();
        emit!(self, "{stay}:");
    }

    /// A cycle with several entries, whose every step may go anywhere in it.
    fn tangle(&mut self) {
        let (steps, end) = ([(); 3].map(|()| self.fresh('L')), self.fresh('L'));
        let fuel = self.assign('r', "mov.u32", &["6"]);
        for step in &steps {
            let (condition, target) = (self.condition(), self.pick(&steps));
            emit!(self, "@{condition} bra {target};\n{step}:\nsub.u32 {fuel}, {fuel}, 1;");
            let spent = self.assign('p', "setp.eq.u32", &[&fuel, "0"]);
            emit!(self, "@{spent} bra {end};");
            self.arithmetic();
        }
        emit!(self, "{end}:");
    }

    fn collective(&mut self, members: &str) {
        let value = self.value();
        let result = match self.rng.u32(..6) {
            0 => {
                let condition = self.condition();
                self.members_where(&condition, members)
            }
            1 => self.assign('r', "match.any.sync.b32", &[&value, members]),
            2 => {
                let reduction = self.pick(&["add.u32", "min.s32", "max.u32", "and.b32", "xor.b32"]);
                self.assign('r', &format!("redux.sync.{reduction}"), &[&value, members])
            }
            _ => {
                // What a lane that is not there gives is undefined, so it is left out.
                let source = if self.rng.bool() { self.value() } else { self.uniform() };
                let mode = format!("shfl.sync.{}.b32", self.pick(&["idx", "bfly", "down"]));
                let always = self.assign('p', "setp.eq.u32", &["%lane", "%lane"]);
                let present = self.members_where(&always, members);
                let source = self.assign('r', "and.b32", &[&source, "31"]);
                let shuffled = self.assign('r', &mode, &[&value, &source, "31", members]);
                let lane = match mode.as_str() {
                    "shfl.sync.idx.b32" => source,
                    "shfl.sync.bfly.b32" => self.assign('r', "xor.b32", &["%lane", &source]),
                    _ => self.assign('r', "add.u32", &["%lane", &source]),
                };
                let bit = self.assign('r', "bfe.u32", &[&present, &lane, "1"]);
                self.assign('r', "mul.lo.u32", &[&shuffled, &bit])
            }
        };
        self.absorb(&result);
    }
}
