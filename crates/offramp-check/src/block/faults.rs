//! Putting a bad access into words, and deciding whether the kernel can go on after it.

use offramp_abi::check::{Access, AccessKind, Space};
use offramp_os::limits::is_mapped;
use offramp_ptx::names;

use super::accesses::Region;
use super::{SHARED_SLACK_BYTES, State, WarpAccess};
use crate::FindingKind::{self, HostPointer, Misaligned, OutOfBounds, Unwritten, UseAfterFree};
use crate::Verdict;
use crate::kernel::{name_block, verb};
use crate::memory::{self, Allocation, Origin, distance, relation};

/// An address further than this from an allocation has nothing to do with it.
const FAR: u64 = 1 << 32;
/// An address this near to memory that has no surroundings was meant for it.
const NEAR: u64 = 256;

/// What is wrong with an access.
struct Diagnosis {
    kind: FindingKind,
    /// Whether making the access all the same can damage nothing that the host relies on.
    is_harmless: bool,
}

impl State {
    /// Reports a lane's access that was not admitted. It fails if the access must not be made.
    #[cold]
    pub(super) fn report_access(
        &self,
        here: WarpAccess<'_>,
        access: &Access,
        lane: usize,
    ) -> Result<(), Verdict> {
        let (address, verb) = (here.pointer(access.space, lane), verb(access));
        let Diagnosis { kind, is_harmless } = self.diagnose(here, access, lane, address);
        let tally = here.kernel.count((kind, [here.site; 2]), 1, || {
            let fault = match kind {
                UseAfterFree => {
                    let freed = memory::at(address).filter(|it| it.is_freed());
                    format!("{} ({verb})", freed.map_or("use before allocation", |it| it.misuse()))
                }
                Misaligned => format!("misaligned {verb}"),
                HostPointer => format!("{verb} through a host pointer"),
                _ if writes_constant(access, address) => format!("{verb} of constant memory"),
                _ => format!("out-of-bounds {verb}"),
            };
            let whereabouts = match here.region(access.space, address) {
                Region::Local => self.locals.describe(here.thread(lane), address, access.bytes.into()),
                _ if kind == HostPointer => format!(
                    "address {address:#x} is in the host's memory, which is neither pinned nor managed"
                ),
                _ if let Some(home) = here.strayed_from(access, address) => {
                    let landing = here.describe(access, address);
                    format!("{}\nit lands in another: {landing}", home.describe(address, access.bytes.into()))
                }
                _ if kind == UseAfterFree && memory::at(address).is_some_and(|it| !it.is_freed()) => {
                    format!("{}\n{}", memory::STREAM_ADVICE, here.describe(access, address))
                }
                _ => here.describe(access, address),
            };
            (fault, vec![here.quote_access(lane), whereabouts])
        });
        here.kernel.checker.condemn(&tally);
        if is_harmless { Ok(()) } else { Err(tally.verdict()) }
    }

    fn diagnose(
        &self,
        here: WarpAccess<'_>,
        access: &Access,
        lane: usize,
        address: u64,
    ) -> Diagnosis {
        let bytes = u64::from(access.bytes);
        let (starts_inside, is_harmless) = match here.region(access.space, address) {
            Region::Global => return diagnose_global(here, access, address),
            Region::Shared => {
                let offset = address.wrapping_sub(here.view.shared());
                let inside = here.shared_variables().any(|(_, range)| range.contains(&offset));
                let mapped = u64::from(here.view.launch.shared_bytes) + SHARED_SLACK_BYTES as u64;
                (inside, offset <= mapped - bytes)
            }
            Region::Local => (self.locals.find(here.thread(lane), address, 1).is_some(), false),
            Region::Param | Region::GridWorkspace => (false, false),
        };
        let is_misaligned = starts_inside && !address.is_multiple_of(bytes);
        Diagnosis { kind: if is_misaligned { Misaligned } else { OutOfBounds }, is_harmless }
    }
}

fn diagnose_global(here: WarpAccess<'_>, access: &Access, address: u64) -> Diagnosis {
    let bytes = u64::from(access.bytes);
    let near = memory::nearest(address)
        .filter(|it| it.surroundings.contains(&address) || distance(address, &it.range()) <= NEAR);
    let Some(near) = near else {
        let kind = if is_mapped(address as usize) { HostPointer } else { OutOfBounds };
        return Diagnosis { kind, is_harmless: false };
    };
    let kind = match near.range().contains(&address) {
        true if here.strayed_from(access, address).is_some() => OutOfBounds,
        true if near.is_freed() || !here.launch.listens && !near.note_user(&here.launch.work) => {
            UseAfterFree
        }
        true if !address.is_multiple_of(bytes) => Misaligned,
        _ => OutOfBounds,
    };
    let is_surrounded =
        near.surroundings.contains(&address) && address + bytes <= near.surroundings.end;
    // The heap's headers are among its allocations, and a misaligned atomic operation may trap.
    let may_damage = near.origin == Origin::Heap || kind == Misaligned;
    Diagnosis {
        kind,
        is_harmless: is_surrounded && (access.kind == AccessKind::Read || !may_damage),
    }
}

fn writes_constant(access: &Access, address: u64) -> bool {
    let is_constant =
        memory::at(address).is_some_and(|it| matches!(it.origin, Origin::Constant(_)));
    access.kind != AccessKind::Read && is_constant
}

impl<'a> WarpAccess<'a> {
    fn strayed_from(self, access: &Access, address: u64) -> Option<&'a Allocation> {
        self.launch.strayed_from(access, &*memory::at(address)?)
    }

    pub fn name_thread(self, lane: usize) -> String {
        format!(
            "{} of {}",
            self.kernel.name_threads([self.thread(lane)]),
            name_block(self.view.block.index)
        )
    }

    /// Reports the lanes that are about to store what a shuffle left undefined, other than in local memory.
    #[cold]
    pub fn report_taints(self, space: Space) {
        let is_kept = |&lane: &usize| self.region(space, self.operand(1, lane)) != Region::Local;
        for lane in crate::each_lane(self.lanes).filter(is_kept) {
            let Some(shuffle) = (self.operand(0, lane) as u32).checked_sub(1) else { continue };
            self.kernel.count((FindingKind::AbsentLane, [shuffle, self.site]), 1, || {
                let read =
                    "a shuffle reads a lane that has exited, does not exist, or is not in its mask";
                let kept =
                    format!("{} stores a value that depends on that", self.name_thread(lane));
                let details =
                    vec![self.kernel.quote(read, shuffle), self.kernel.quote(&kept, self.site)];
                ("use of a shuffle from an absent lane".into(), details)
            });
        }
    }

    pub fn quote_access(self, lane: usize) -> String {
        self.kernel.quote_access(self.site, self.thread(lane), self.view.block.index)
    }

    /// Reports a lane that reads what nobody wrote. It reads at `offset` in some memory, and `has_any`
    /// tells whether any of so many bytes, at an offset there, has been written.
    ///
    /// A copy of a structure reads its padding too. So it is enough that the access finds something,
    /// and that each element which is computed with does. Padding may also be copied byte by byte, and
    /// then it follows a member in the same eight bytes.
    #[cold]
    pub fn check_written(
        self,
        access: &Access,
        lane: usize,
        offset: u64,
        has_any: impl Fn(u64, u32) -> bool,
    ) {
        let size = access.element_bytes;
        let mut needed = crate::each_lane(access.needed.into())
            .map(|index| offset + index as u64 * u64::from(size));
        let is_padding = || {
            access.bytes == 1 && access.needed == 0 && has_any(offset & !7, offset as u32 % 8 + 1)
        };
        if access.kind == AccessKind::Write
            || access.is_for_host
            || is_padding()
            || has_any(offset, access.bytes) && needed.all(|start| has_any(start, size))
        {
            return;
        }
        self.report_unwritten(access, lane, || {
            self.describe(access, self.pointer(access.space, lane))
        });
    }

    #[cold]
    pub fn report_unwritten(
        self,
        access: &Access,
        lane: usize,
        whereabouts: impl FnOnce() -> String,
    ) {
        self.kernel.count((Unwritten, [self.site; 2]), 1, || {
            let whereabouts = whereabouts();
            let fault = format!("{} of memory that was never written", verb(access));
            (fault, vec![self.quote_access(lane), whereabouts])
        });
    }

    /// Where an access lies that is not in local memory.
    fn describe(self, access: &Access, address: u64) -> String {
        let bytes = access.bytes.into();
        let offset = |base: u64| address.wrapping_sub(base) as i64;
        match self.region(access.space, address) {
            Region::Shared => self.describe_shared(offset(self.view.shared()), bytes),
            Region::Param => {
                let size = self.kernel.parameter_bytes();
                let relation = relation(offset(self.view.params()), bytes, size);
                format!("the address {relation} the kernel's {size} bytes of arguments")
            }
            _ => match memory::nearest(address).filter(|it| distance(address, &it.range()) < FAR) {
                Some(allocation) => allocation.describe(address, bytes),
                None => format!("address {address:#x} is near no allocation"),
            },
        }
    }

    /// Where some bytes lie, given their offset into the shared window.
    pub fn describe_shared(self, offset: i64, bytes: u64) -> String {
        let has_variables = !self.kernel.shared.variables.is_empty();
        let variables = self.shared_variables();
        let variables = variables.filter(|(_, range)| {
            !range.is_empty() || !has_variables || self.kernel.shared.has_dynamic
        });
        let nearest = variables.min_by_key(|(_, range)| distance(offset.max(0) as u64, range));
        let (name, range) = nearest.unwrap_or_default();
        let size = range.end - range.start;
        let relation = relation(offset - range.start as i64, bytes, size);
        match name {
            Some(name) => {
                // The function that declares it adds nothing to the report.
                let name = names::readable(name);
                let name = name.rsplit_once("::").map_or(&*name, |(_, own)| own);
                format!("the address {relation} the {size}-byte shared variable `{name}`")
            }
            None => {
                format!("the address {relation} the launch's {size} bytes of dynamic shared memory")
            }
        }
    }
}
