//! Runs prepared kernels on a model of one wave, as strict about lockstep as the hardware.

use cranelift_entity::SecondaryMap;
use offramp_ir::analysis::fold::evaluate;
use offramp_ir::analysis::structure::Structure;
use offramp_ir::transform::{normalise, prepare_for_any_block};
use offramp_ir::{Atomic, Block, Collective, Function, Inst, Op, Special, Terminator, Value};
use offramp_ptx::Program;

const STEPS: usize = 200_000;

/// Shared memory, as 32-bit words.
type Words = [u32; 64];

struct Wave<'f> {
    function: &'f Function,
    values: Vec<SecondaryMap<Value, u64>>,
    words: Words,
}

/// Always runs the lanes at the earliest block, so those that leave a loop wait for the rest.
fn run(function: &Function) -> Result<Words, &'static str> {
    let order: Vec<Block> = Structure::new(function).blocks().collect();
    let mut wave = Wave { function, values: vec![SecondaryMap::new(); 32], words: [0; _] };
    let mut places = [Some(Function::ENTRY); 32];
    for _ in 0..STEPS {
        let Some(&block) = order.iter().find(|&&block| places.contains(&Some(block))) else {
            return Ok(wave.words);
        };
        let active: Vec<usize> = (0..32).filter(|&lane| places[lane] == Some(block)).collect();
        for inst in &function.blocks[block].insts {
            let results: Vec<_> =
                active.iter().map(|&lane| wave.step(inst, lane, &active)).collect();
            for (&lane, result) in active.iter().zip(results) {
                inst.results.iter().for_each(|&value| wave.values[lane][value] = result);
            }
        }
        for lane in active {
            let values = &mut wave.values[lane];
            let edge = match &function.blocks[block].terminator {
                Terminator::Jump(edge) => Some(edge),
                Terminator::Branch(test, edges) => Some(&edges[usize::from(values[*test] == 0)]),
                Terminator::Trap => return Err("trapped"),
                _ => None,
            };
            places[lane] = edge.map(|edge| {
                let args: Vec<_> = edge.args.iter().map(|&arg| values[arg]).collect();
                let params = &function.blocks[edge.target].params;
                params.iter().zip(args).for_each(|(&param, arg)| values[param] = arg);
                edge.target
            });
        }
    }
    Err("hung")
}

impl Wave<'_> {
    fn step(&mut self, inst: &Inst, lane: usize, active: &[usize]) -> u64 {
        let of = |lane: usize, index: usize| self.values[lane][inst.args[index]];
        let args: Vec<_> = (0..inst.args.len()).map(|index| of(lane, index)).collect();
        let mask = |lanes: &mut dyn Iterator<Item = usize>| lanes.map(|lane| 1 << lane).sum();
        let peers = || active.iter().copied().filter(|peer| args[0] >> peer & 1 == 1);
        match inst.op {
            Op::Const(bits) => bits,
            Op::Undef | Op::Fence(_) | Op::Barrier | Op::Collective(Collective::Sync) => 0,
            Op::Special(Special::Lane) => lane as u64,
            Op::Select => args[if args[0] == 1 { 1 } else { 2 }],
            Op::ActiveMask => mask(&mut active.iter().copied()),
            Op::Collective(Collective::Ballot) => mask(&mut peers().filter(|&it| of(it, 1) == 1)),
            Op::Collective(Collective::Match) => {
                mask(&mut peers().filter(|&it| of(it, 1) == args[1]))
            }
            Op::Collective(Collective::ReduceMin) => peers().map(|it| of(it, 1)).min().unwrap(),
            Op::Collective(Collective::Shuffle) => {
                active.iter().find(|&&it| it as u64 == args[2]).map_or(0, |&it| of(it, 1))
            }
            Op::Load(_) | Op::Store(_) | Op::Atomic(Atomic::CompareSwap, _) => {
                let word = &mut self.words[args[0] as usize / 4];
                let new = match args[1..] {
                    [new] => new as u32,
                    [expected, new] if expected == u64::from(*word) => new as u32,
                    _ => *word,
                };
                std::mem::replace(word, new).into()
            }
            op => {
                let [from, to] = [inst.args[0], inst.results[0]].map(|it| self.function.values[it]);
                evaluate(op, from, to, &args).unwrap()
            }
        }
    }
}

/// `own` is the address of the lane's word. Those from `[words+128]` on belong to none.
fn program(body: &str) -> Program {
    let text = format!(
        ".version 8.0\n.target sm_70\n.address_size 64\n.shared .align 4 .b32 words[64];
        .entry k() {{ .reg .b32 lane, own, a, b; .reg .pred p;
        mov.b32 lane, %laneid; shl.b32 own, lane, 2; {body} ret; }}"
    );
    Program::link([("test.ptx", &*text)]).unwrap()
}

fn as_written(body: &str) -> Result<Words, &'static str> {
    let mut module = program(body).translate(0).unwrap();
    prepare_for_any_block(&mut module);
    normalise(&mut module.functions[module.kernel]);
    run(&module.functions[module.kernel])
}

fn made_safe(body: &str) -> Result<Words, &'static str> {
    let module = super::prepare(&program(body), 0, Default::default()).unwrap();
    run(&module.functions[module.kernel])
}

#[track_caller]
fn assert_mended(body: &str, expected: impl Fn(u32) -> u32) {
    let expected = Ok((0..32).map(expected).collect::<Vec<_>>());
    assert_ne!(as_written(body).map(|words| words[..32].to_vec()), expected);
    assert_eq!(made_safe(body).map(|words| words[..32].to_vec()), expected);
}

const TAKE_A_TICKET: &str = "
    again: atom.shared.cas.b32 a, [words+128], 0, 1; setp.ne.u32 p, a, 0; @p bra again;
    ld.volatile.shared.u32 a, [words+132]; add.u32 a, a, 1; st.volatile.shared.u32 [words+132], a;
    st.volatile.shared.u32 [words+128], 0;";

#[test]
fn a_lock_holder_overtakes_the_lanes_that_spin() {
    assert_mended(&format!("{TAKE_A_TICKET} st.shared.u32 [own], a;"), |lane| lane + 1);
}

#[test]
fn lanes_that_have_parted_meet_at_a_barrier() {
    let total = "bar.sync 0; ld.shared.u32 a, [words+132]; st.shared.u32 [own], a;";
    assert_mended(&format!("{TAKE_A_TICKET} {total}"), |_| 32);
}

#[test]
fn a_loop_with_a_collective_gives_way_to_later_lanes() {
    let body = "setp.ge.u32 p, lane, 16; @p bra signal;
        poll: ld.volatile.shared.u32 a, [words+128]; shfl.sync.idx.b32 a, a, 0, 31, 0xffff;
        setp.eq.u32 p, a, 0; @p bra poll; st.shared.u32 [own], a;
        signal: st.volatile.shared.u32 [words+128], 7;";
    assert_mended(body, |lane| if lane < 16 { 7 } else { 0 });
}

#[test]
fn a_shuffle_meets_across_call_sites_without_the_lanes_that_left() {
    let body =
        "setp.ge.u32 p, lane, 30; @p ret; and.b32 a, lane, 1; setp.eq.u32 p, a, 1; @p bra odd;
        add.u32 a, lane, 100; shfl.sync.bfly.b32 b, a, 1, 31, -1; st.shared.u32 [own], b; ret;
        odd: add.u32 a, lane, 200; shfl.sync.bfly.b32 b, a, 1, 31, -1; st.shared.u32 [own], b;";
    assert_mended(body, |lane| if lane < 30 { (lane ^ 1) + 200 - lane % 2 * 100 } else { 0 });
}

#[test]
fn groups_with_different_masks_do_not_meet_each_other() {
    // Lane 0 first votes with lane 1, and only then with lane 2, which is waiting already.
    let body = "setp.gt.u32 p, lane, 2; @p ret; setp.eq.u32 p, lane, 2; @p bra second;
        vote.sync.ballot.b32 a, p, 3; setp.eq.u32 p, lane, 1; @p ret;
        second: setp.lt.u32 p, lane, 32; vote.sync.ballot.b32 a, p, 5; st.shared.u32 [own], a;";
    assert_eq!(made_safe(body).unwrap()[..3], [5, 0, 5]);
}

#[test]
fn a_trap_does_not_wait_for_lanes_that_spin() {
    let body = "setp.eq.u32 p, lane, 9; @p bra fail;
        poll: ld.volatile.shared.u32 a, [words]; setp.eq.u32 p, a, 0; @p bra poll; ret; fail: trap;";
    assert_eq!(made_safe(body), Err("trapped"));
}

#[test]
fn a_kernel_whose_lanes_keep_in_step_is_left_alone() {
    let body = "setp.ge.u32 p, lane, 30; @p ret; bar.sync 0; shfl.sync.idx.b32 a, lane, 3, 31, -1;";
    let module = super::prepare(&program(body), 0, Default::default()).unwrap();
    assert!(Structure::new(&module.functions[module.kernel]).loops.headers().is_empty());
}
