use super::*;

const ALL: Lanes = 0xffff_ffff;
const LOW: Lanes = 0x0000_ffff;
const HIGH: Lanes = 0xffff_0000;

/// A block whose "kernel" is the test itself.
struct Block {
    scheduler: Scheduler,
    live: [Lanes; MAX_WARPS],
    mailboxes: Vec<Mailbox>,
}

impl Block {
    fn new(warps: usize) -> Self {
        let mut scheduler = Scheduler::default();
        scheduler.start(warps);
        Self { scheduler, live: [ALL; MAX_WARPS], mailboxes: vec![Mailbox::default(); warps] }
    }

    fn wait(&mut self, warp: u32, point: u32, lanes: Lanes, wait: Wait) {
        self.scheduler.suspend(warp, point, lanes, wait, &[]);
    }

    fn wait_with(
        &mut self,
        (warp, point, lanes): (u32, u32, Lanes),
        wait: Wait,
        operands: impl Fn(u64) -> [u64; 3],
    ) {
        for lane in bits(lanes) {
            for (row, operand) in operands(lane as u64).into_iter().enumerate() {
                self.mailboxes[warp as usize].operands[row][lane] = operand;
            }
        }
        self.wait(warp, point, lanes, wait);
    }

    fn next(&mut self) -> Next {
        self.scheduler.next(&self.live, &mut self.mailboxes)
    }

    #[track_caller]
    fn runs(&mut self, warp: u32, point: u32, lanes: Lanes) {
        assert_eq!(self.next(), Next::Run { warp, point, lanes });
    }

    fn results(&self, warp: usize) -> [u64; WARP_SIZE] {
        *self.mailboxes[warp].result.first_chunk().unwrap()
    }
}

#[test]
fn the_earliest_group_runs_first_and_merges_with_the_one_it_catches_up() {
    let mut block = Block::new(1);
    block.wait(0, 7, HIGH, Wait::Step);
    block.wait(0, 3, LOW, Wait::Step);
    block.runs(0, 3, LOW);
    assert_eq!(block.results(0)[0], LOW);
    block.wait(0, 7, LOW, Wait::Step);
    block.runs(0, 7, ALL);
    assert_eq!(block.results(0), [ALL; WARP_SIZE]);
    assert_eq!(block.next(), Next::Empty);
}

#[test]
fn groups_merge_only_if_their_scalars_agree() {
    let mut block = Block::new(1);
    block.scheduler.suspend(0, 1, 0b001, Wait::Step, &[5, 6]);
    block.scheduler.suspend(0, 1, 0b010, Wait::Step, &[5, 7]);
    block.scheduler.suspend(0, 1, 0b100, Wait::Step, &[5, 6]);
    block.runs(0, 1, 0b101);
    block.scheduler.suspend(0, 2, 0b101, Wait::Step, &[9; 40]);
    assert_eq!(block.scheduler.scalars(), [5, 6], "a suspension must leave them readable");
    block.runs(0, 1, 0b010);
    assert_eq!(block.scheduler.scalars(), [5, 7]);
    block.runs(0, 2, 0b101);
    assert_eq!(block.scheduler.scalars(), [9; 40]);
}

#[test]
fn every_lane_can_be_a_group() {
    let mut block = Block::new(MAX_WARPS);
    (0..32).for_each(|lane| block.wait(31, 100 - lane, 1 << lane, Wait::Step));
    (0..32).rev().for_each(|lane| block.runs(31, 100 - lane, 1 << lane));
    assert_eq!(block.next(), Next::Empty);
}

#[test]
fn a_spinner_lets_all_others_go_first_and_then_all_spinners_get_a_turn() {
    let mut block = Block::new(2);
    block.wait(0, 1, LOW, Wait::Spin);
    block.wait(0, 9, HIGH, Wait::Step);
    block.wait(1, 5, ALL, Wait::Spin);
    block.runs(0, 9, HIGH);
    assert_eq!(block.next(), Next::Rotated);
    block.runs(0, 1, LOW);
    block.wait(0, 1, LOW, Wait::Spin);
    block.runs(1, 5, ALL);
    assert_eq!(block.next(), Next::Rotated);
}

#[test]
fn a_warp_that_yields_waits_as_a_whole_until_the_others_have_yielded_or_ended() {
    let mut block = Block::new(3);
    block.wait(0, 1, LOW, Wait::Yield);
    block.wait(0, 9, HIGH, Wait::Step);
    block.wait(1, 0, ALL, Wait::Step);
    block.wait(2, 0, ALL, Wait::Step);
    block.runs(1, 0, ALL);
    block.wait(1, 1, ALL, Wait::Yield);
    block.runs(2, 0, ALL);
    block.runs(0, 1, LOW);
    block.wait(0, 2, LOW, Wait::Yield);
    block.runs(1, 1, ALL);
    block.runs(0, 2, LOW);
    block.runs(0, 9, HIGH);
}

#[test]
fn a_barrier_matches_by_number_and_counts_votes() {
    let mut block = Block::new(2);
    block.wait_with((0, 1, LOW), Wait::Barrier, |lane| [3, 0, lane % 2]);
    block.wait_with((0, 2, HIGH), Wait::Barrier, |_| [3, 0, 0]);
    block.wait(1, 0, ALL, Wait::Step);
    block.runs(1, 0, ALL);
    block.wait_with((1, 4, ALL), Wait::Barrier, |_| [3, 0, 1]);
    block.runs(0, 1, LOW);
    block.runs(0, 2, HIGH);
    block.runs(1, 4, ALL);
    assert_eq!([block.results(0), block.results(1)], [[40; WARP_SIZE]; 2]);
}

#[test]
fn exits_complete_a_barrier() {
    let mut block = Block::new(2);
    block.wait_with((0, 1, LOW), Wait::Barrier, |_| [0; 3]);
    block.wait(0, 2, HIGH, Wait::Step);
    block.wait(1, 2, ALL, Wait::Step);
    block.runs(0, 2, HIGH);
    block.live[0] = LOW;
    block.runs(1, 2, ALL);
    block.live[1] = 0;
    block.runs(0, 1, LOW);
}

#[test]
fn a_counted_barrier_ignores_other_warps_and_arrive_does_not_wait() {
    let mut block = Block::new(3);
    block.wait_with((0, 1, ALL), Wait::Barrier, |_| [1, 64, 0]);
    block.wait(1, 2, ALL, Wait::Spin);
    block.wait(2, 3, ALL, Wait::Spin);
    assert_eq!(block.next(), Next::Rotated);
    block.runs(1, 2, ALL);
    block.wait_with((1, 4, ALL), Wait::Arrive, |_| [2, 64, 0]);
    block.runs(1, 4, ALL);
    block.wait_with((1, 5, ALL), Wait::Arrive, |_| [1, 64, 0]);
    block.runs(0, 1, ALL);
    block.runs(1, 5, ALL);
    block.runs(2, 3, ALL);

    // The arrival at barrier 2 must not reach the next block.
    block.scheduler.start(3);
    block.wait_with((0, 1, ALL), Wait::Barrier, |_| [2, 64, 0]);
    block.wait(1, 2, ALL, Wait::Spin);
    assert_eq!(block.next(), Next::Rotated);
}

#[test]
fn a_counted_barrier_takes_an_exited_warp_only_when_no_other_can_come() {
    let mut block = Block::new(3);
    block.live[1] = 0;
    block.wait_with((0, 1, ALL), Wait::Barrier, |_| [1, 64, 0]);
    block.wait(2, 2, ALL, Wait::Step);
    block.runs(2, 2, ALL);
    block.wait_with((2, 3, ALL), Wait::Barrier, |_| [0, 0, 0]);
    block.runs(0, 1, ALL);
}

#[test]
fn lanes_shuffle_across_call_sites() {
    let mut block = Block::new(1);
    let operands = |lane| [ALL, (1 << 40) + lane, 31 - lane];
    block.wait_with((0, 1, LOW), Wait::Shuffle, operands);
    block.wait(0, 2, HIGH, Wait::Step);
    block.runs(0, 2, HIGH);
    block.wait_with((0, 3, HIGH), Wait::Shuffle, operands);
    block.runs(0, 1, LOW);
    block.runs(0, 3, HIGH);
    assert_eq!(block.results(0), std::array::from_fn(|lane| (1 << 40) + 31 - lane as u64));
}

#[test]
fn a_group_splits_when_only_one_of_its_masks_is_complete() {
    let mut block = Block::new(1);
    let half = |lane| if lane < 16 { LOW } else { HIGH };
    block.wait_with((0, 1, 0x00ff_ffff), Wait::Shuffle, |lane| [half(lane), lane, 30]);
    block.wait(0, 5, 0xff00_0000, Wait::Step);
    block.runs(0, 1, LOW);
    block.runs(0, 5, 0xff00_0000);
    block.live[0] = 0x00ff_ffff;
    block.runs(0, 1, 0x00ff_0000);
    // Lane 30 is outside one mask and has exited from the other.
    assert!((0..24).all(|lane| block.results(0)[lane] == 0));
}

#[test]
fn collectives_give_their_results() {
    let values = [7, u32::MAX.into(), 0, 7];
    for (wait, expected) in [
        (Wait::Ballot, [0b1011; 4]),
        (Wait::Match, [0b1001, 0b0010, 0b0100, 0b1001]),
        (Wait::ReduceAdd, [13; 4]),
        (Wait::ReduceMin, [0; 4]),
        (Wait::ReduceOr, [u32::MAX.into(); 4]),
        (Wait::ReduceXor, [u32::MAX.into(); 4]),
    ] {
        let mut block = Block::new(1);
        block.mailboxes[0].operands[1].fill(0x70);
        block.wait_with((0, 1, 0xf), wait, |lane| [0xf, values[lane as usize], 0]);
        block.runs(0, 1, 0xf);
        assert_eq!(block.results(0)[..4], expected, "{wait:?}");
        assert_eq!(block.results(0)[4], 0, "{wait:?} wrote another lane's column");
    }
}

#[test]
fn waits_that_cannot_end_are_a_deadlock() {
    let mut block = Block::new(1);
    block.wait_with((0, 1, LOW), Wait::Barrier, |_| [0; 3]);
    block.wait_with((0, 2, HIGH), Wait::Sync, |_| [ALL, 0, 0]);
    assert_eq!(block.next(), Next::Deadlock { warp: 0, lanes: HIGH, at_barrier: false });

    let mut block = Block::new(1);
    block.wait_with((0, 1, LOW), Wait::Ballot, |_| [ALL, 0, 0]);
    block.wait_with((0, 2, HIGH), Wait::Sync, |_| [ALL, 0, 0]);
    assert_eq!(block.next(), Next::Deadlock { warp: 0, lanes: ALL, at_barrier: false });

    let mut block = Block::new(2);
    block.wait_with((0, 1, ALL), Wait::Barrier, |_| [0; 3]);
    block.wait_with((1, 1, ALL), Wait::Barrier, |_| [1, 0, 0]);
    assert_eq!(block.next(), Next::Deadlock { warp: 0, lanes: ALL, at_barrier: true });

    let mut block = Block::new(1);
    block.wait_with((0, 1, ALL), Wait::Barrier, |_| [1, 64, 0]);
    assert_eq!(block.next(), Next::Deadlock { warp: 0, lanes: ALL, at_barrier: true });
}
