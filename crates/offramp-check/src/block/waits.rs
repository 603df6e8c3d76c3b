//! Barriers and warp collectives: who waits where, and what their meeting orders.
//!
//! Lanes tell of a wait before it and after it. The first to pass ends it for all who took part.

use std::collections::BTreeMap;

use offramp_abi::check::Event;
use offramp_abi::kernel::{Block, MAX_WARPS};

use super::order::Order;
use super::{State, WarpAccess};
use crate::FindingKind::{Deadlock, DivergentBarrier, WarpMask};
use crate::kernel::name_block;
use crate::{CheckedKernel, Verdict, each_lane};

pub struct Waits {
    warp_size: usize,
    /// By thread, its latest wait or poll.
    places: Vec<Place>,
    warps: [Warp; MAX_WARPS],
    /// The first `__syncthreads` of this round, and another if some threads wait there.
    aligned_sites: [Option<u32>; 2],
}

#[derive(Clone, Copy, Default)]
struct Place {
    site: u32,
    /// The barrier's number, or the collective's mask.
    operand: u64,
}

/// Sets of lanes.
#[derive(Clone, Copy, Default)]
struct Warp {
    at_block_barrier: u64,
    at_counted_barrier: u64,
    at_collective: u64,
    absence: Option<Absence>,
}

/// Lanes that a collective names, and that have not come to it.
///
/// That is no fault if they come later, or if they exit on a path of their own. It is one if they
/// reach the same access as the lanes that waited, because then they went past the collective.
#[derive(Clone, Copy)]
struct Absence {
    collective: Place,
    present: u64,
    absent: u64,
    /// Their latest access since then.
    site: Option<u32>,
}

impl Waits {
    pub fn new(threads: usize, warp_size: usize) -> Self {
        let places = vec![Place::default(); threads.next_multiple_of(warp_size)];
        Self { places, warp_size, warps: Default::default(), aligned_sites: [None; 2] }
    }

    pub fn clear(&mut self) {
        self.warps[..self.places.len() / self.warp_size].fill(Warp::default());
        self.aligned_sites = [None; 2];
    }

    pub fn note_poll(&mut self, thread: usize, site: u32) {
        self.places[thread].site = site;
    }

    #[inline]
    pub(super) fn note_access(&mut self, here: &WarpAccess<'_>) {
        let warp = &self.warps[here.warp];
        if warp.at_collective != 0 || warp.absence.is_some() {
            self.follow_absence(*here);
        }
    }

    fn follow_absence(&mut self, here: WarpAccess<'_>) {
        let warp = &mut self.warps[here.warp];
        let mut awaited = each_lane(warp.at_collective).map(|lane| self.places[here.thread(lane)]);
        if let Some(collective) = awaited.find(|place| place.operand & here.lanes != 0) {
            let [present, absent] =
                [warp.at_collective, here.lanes].map(|it| it & collective.operand);
            warp.absence = Some(Absence { collective, present, absent, site: None });
        }
        if let Some(absence) = warp.absence.as_mut().filter(|it| it.absent & here.lanes != 0) {
            (absence.absent, absence.site) = (absence.absent & here.lanes, Some(here.site));
        }
        let has_met = |it: &mut Absence| it.site == Some(here.site) && it.present & here.lanes != 0;
        let Some(Absence { collective, present, absent, .. }) = warp.absence.take_if(has_met)
        else {
            return;
        };
        let (kernel, Place { site, operand: mask }) = (here.kernel, collective);
        // The compiler merges a store before an early return with the last one, and then gives it no line.
        if !kernel.has_source(here.site) {
            return;
        }
        kernel.count((WarpMask, [site, here.site]), present.count_ones().into(), || {
            let name = |lanes| kernel.name_threads(each_lane(lanes).map(|lane| here.thread(lane)));
            let block = name_block(here.view.block.index);
            let details = vec![
                kernel.quote(
                    &format!("{} of {block}: passed the mask {mask:#010x}", name(present)),
                    site,
                ),
                kernel.quote(&format!("{}: in that mask, but went past", name(absent)), here.site),
            ];
            ("warp mask that names a lane which never arrives".into(), details)
        });
    }

    fn note(&mut self, here: WarpAccess<'_>) {
        let places = &mut self.places[here.thread(0)..][..self.warp_size];
        let place = |lane| Place { site: here.site, operand: here.operand(0, lane) };
        if here.is_whole_warp() && here.uniform(0).is_some() {
            places.fill(place(0));
        } else {
            each_lane(here.lanes).for_each(|lane| places[lane] = place(lane));
        }
    }

    fn join_block_barrier(&mut self, here: WarpAccess<'_>, needs_one_site: bool) {
        self.warps[here.warp].at_block_barrier |= here.lanes;
        let [usual, other] = &mut self.aligned_sites;
        if needs_one_site && *usual.get_or_insert(here.site) != here.site {
            *other = Some(here.site);
        }
    }

    /// A paragraph for each place at which some of the chosen lanes stand, with those places.
    fn describe(
        &self,
        kernel: &CheckedKernel,
        lanes_of: impl Fn(usize) -> u64,
    ) -> (Vec<u32>, Vec<String>) {
        let mut groups: BTreeMap<_, Vec<usize>> = BTreeMap::new();
        for (thread, place) in self.places.iter().enumerate() {
            if lanes_of(thread / self.warp_size) & 1 << (thread % self.warp_size) != 0 {
                let polls = matches!(kernel.sites[place.site as usize].event, Event::Access(_));
                let warp = &self.warps[thread / self.warp_size];
                let waiting = warp.at_block_barrier | warp.at_counted_barrier | warp.at_collective;
                let is_known = polls || waiting & 1 << (thread % self.warp_size) != 0;
                let key = is_known.then_some((place.site, if polls { 0 } else { place.operand }));
                groups.entry(key).or_default().push(thread);
            }
        }
        let paragraph = |(key, threads): (&Option<(u32, u64)>, &Vec<usize>)| {
            let who = kernel.name_threads(threads.iter().copied());
            let Some((site, operand)) = *key else { return format!("{who}: in an endless loop") };
            let what = match kernel.sites[site as usize].event {
                Event::Access(_) => "polling memory that does not change".into(),
                Event::Collective => {
                    format!("waiting in a warp operation with mask {operand:#010x}")
                }
                _ => format!("waiting at barrier {operand}"),
            };
            kernel.quote(&format!("{who}: {what}"), site)
        };
        let sites = groups.keys().flatten().map(|&(site, _)| site).collect();
        (sites, groups.iter().map(paragraph).collect())
    }

    pub fn report_deadlock(&self, kernel: &CheckedKernel, block: &Block) -> Verdict {
        let (sites, paragraphs) = self.describe(kernel, |warp| block.live[warp]);
        let ends = [sites.first(), sites.last()].map(|site| site.copied().unwrap_or(0));
        let is_polling =
            |&site: &u32| matches!(kernel.sites[site as usize].event, Event::Access(_));
        let (kind, fault) = match self.warps.iter().any(|warp| warp.at_collective != 0) {
            true if !sites.iter().any(is_polling) => {
                (WarpMask, "deadlock on a warp mask that names a lane which never arrives")
            }
            _ => (Deadlock, "deadlock"),
        };
        let opening = format!("no thread of {} can go on", name_block(block.index));
        let details = [vec![opening], paragraphs].concat();
        kernel.count((kind, ends), 1, || (fault.into(), details)).verdict()
    }
}

impl State {
    pub(super) fn reach_barrier(&mut self, here: WarpAccess<'_>, aligned: bool) {
        let (first, waits) = (here.lanes.trailing_zeros() as usize, &mut self.waits);
        waits.note(here);
        if here.operand(1, first) != 0 {
            waits.warps[here.warp].at_counted_barrier |= here.lanes;
            return self.arrive(here);
        }
        // Warps with different jobs use the other barriers, each from its own code.
        waits.join_block_barrier(here, aligned && here.operand(0, first) == 0);
    }

    /// Where nothing suspends, warps run in turn and there is no deadlock to describe. Then the first
    /// warp to come to a barrier stands for the later ones that come to the same.
    pub(super) fn reach_plain_barrier(&mut self, here: WarpAccess<'_>) {
        if self.waits.aligned_sites[0].is_none() && !here.kernel.suspends {
            for site in [here.site, here.site + 1] {
                self.clearances.grant(site, here.warp as u64 + 1..MAX_WARPS as u64, 1);
            }
        }
        let (places, place) =
            (&mut self.waits.places[here.thread(0)..], Place { site: here.site, operand: 0 });
        match here.is_whole_warp() {
            true => places[..here.kernel.lanes].fill(place),
            false => each_lane(here.lanes).for_each(|lane| places[lane] = place),
        }
        self.waits.join_block_barrier(here, true);
    }

    pub(super) fn arrive(&mut self, here: WarpAccess<'_>) {
        for lane in each_lane(here.lanes) {
            self.order.release(here.thread(lane), Order::numbered_barrier(here.operand(0, lane)));
        }
    }

    #[inline]
    pub(super) fn reach_collective(&mut self, here: WarpAccess<'_>) {
        if !here.is_whole_warp() || here.uniform(0) != Some(here.lanes) {
            return self.wait_in_collective(here);
        }
        // Nobody waits for a whole warp's meeting, so its end need not be told.
        self.waits.warps[here.warp].absence = None;
        self.order.meet(here.warp, here.lanes);
        if !self.clearances.covers(here.site + 1, 0)
            && self.waits.warps.iter().all(|it| it.at_collective == 0)
        {
            self.clearances.grant_always(here.site + 1);
        }
    }

    #[inline(never)]
    fn wait_in_collective(&mut self, here: WarpAccess<'_>) {
        self.clearances.revoke(here.site + 1);
        self.waits.note(here);
        let warp = &mut self.waits.warps[here.warp];
        warp.at_collective |= here.lanes;
        warp.absence.take_if(|absence| absence.absent & here.lanes != 0);
        let places = &self.waits.places[here.thread(0)..];
        let mut left_out =
            each_lane(here.lanes).filter(|&lane| places[lane].operand & 1 << lane == 0);
        let Some(lane) = left_out.next() else { return };
        let kernel = here.kernel;
        kernel.count((WarpMask, [here.site, here.site]), 1 + left_out.count() as u64, || {
            let (who, mask) = (kernel.name_threads([here.thread(lane)]), places[lane].operand);
            let block = name_block(here.view.block.index);
            let sentence =
                format!("{who} of {block} is lane {lane}, and passed the mask {mask:#010x}");
            (
                "warp mask that leaves out its own lane".into(),
                vec![kernel.quote(&sentence, here.site)],
            )
        });
    }

    pub(super) fn pass(&mut self, here: WarpAccess<'_>) {
        if self.waits.warps[here.warp].at_block_barrier & here.lanes != 0 {
            self.end_block_barrier(here);
        }
        let (warp, places) =
            (&mut self.waits.warps[here.warp], &self.waits.places[here.thread(0)..]);
        for lane in each_lane(warp.at_counted_barrier & here.lanes) {
            self.order.acquire(here.thread(lane), Order::numbered_barrier(places[lane].operand));
        }
        if warp.at_counted_barrier & here.lanes != 0 {
            self.standing.hear_from_block(here.warp);
        }
        warp.at_counted_barrier &= !here.lanes;
        while let Some(lane) = each_lane(warp.at_collective & here.lanes).next() {
            let peers = warp.at_collective & places[lane].operand | 1 << lane;
            warp.at_collective &= !peers;
            let (collective, absent) = (places[lane], places[lane].operand & !peers);
            if absent != 0 && warp.absence.is_none_or(|it| it.site.is_none()) {
                warp.absence = Some(Absence { collective, present: peers, absent, site: None });
            }
            // The others that it names have exited, which counts as arriving.
            self.order.meet(here.warp, peers | absent);
        }
    }

    fn end_block_barrier(&mut self, here: WarpAccess<'_>) {
        let waits = &mut self.waits;
        waits.aligned_sites[0].inspect(|&site| self.clearances.revoke(site));
        if let [Some(usual), Some(other)] = std::mem::take(&mut waits.aligned_sites) {
            here.kernel.count((DivergentBarrier, [usual, other]), 1, || {
                let block = name_block(here.view.block.index);
                let opening =
                    format!("the threads of {block} wait in different places, among them");
                let (_, paragraphs) =
                    waits.describe(here.kernel, |warp| waits.warps[warp].at_block_barrier);
                (
                    "barrier that only some threads reach".into(),
                    [vec![opening], paragraphs].concat(),
                )
            });
        }
        let warps = waits.places.len() / waits.warp_size;
        waits.warps[..warps].iter_mut().for_each(|warp| warp.at_block_barrier = 0);
        self.order.barrier();
        self.standing.barrier();
    }
}
