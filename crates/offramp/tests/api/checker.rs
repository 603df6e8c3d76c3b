//! Each fault that the checker finds, beside its correct twin, in both forms.

use std::sync::LazyLock;
use std::time::{Duration, Instant};

use offramp::FindingKind::{self, *};
use offramp::{Device, ErrorKind, Finding, Result, Shape};
use offramp_abi::compile::Form;
use offramp_check::Reporting;
use offramp_toolchain::{Options, Source, compile_to_ptx};
use tempfile::TempDir;

use crate::cpu::{Cache, CpuSettings, open_cpu};
use crate::{assert_error, launch};

const PATH: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/api/checker.cu");
const SOURCE: &str = include_str!("checker.cu");

fn open(form: Form, cache: Cache) -> Device {
    open_cpu(CpuSettings { form, check: Some(Reporting::OnRequest), ..Default::default() }, cache)
}

fn run(device: &Device, name: &str, bad: i32) -> (Result<()>, Vec<Finding>) {
    static PTX: LazyLock<String> = LazyLock::new(|| {
        compile_to_ptx(Source::File(PATH.as_ref()), &Options::default().with_lines(true)).unwrap()
    });
    let kernel = device.load_ptx("checker.ptx", &PTX).unwrap().kernel(name).unwrap();
    let (data, on_host) = (device.zeroed::<i32>(64).unwrap(), [0i32; 64]);
    let other = match name {
        "after_free" => device.zeroed::<i32>(64).unwrap().address(),
        "host_pointer" => on_host.as_ptr() as u64,
        "null_pointer" => 0,
        _ => device.as_ref().allocate(offramp_runtime::MemoryKind::Device, 256).unwrap(),
    };
    device.synchronize().unwrap();
    let shape = Shape::new(1, 64).with_shared_bytes(256);
    launch(device.default_stream(), &kernel, shape, &[&data, &bad, &other]).unwrap();
    (device.synchronize(), device.findings())
}

/// The marked lines from the end of the kernel before to the end of this one, as a report quotes them.
fn marked_lines(name: &str) -> Vec<String> {
    let lines: Vec<_> = SOURCE.lines().collect();
    let head = lines.iter().position(|line| line.starts_with(&format!("KERNEL({name})"))).unwrap();
    let end_after = |line: usize| (line..).find(|&line| lines[line] == "}").unwrap();
    let start = (0..head).rfind(|&line| lines[line].starts_with("KERNEL")).map_or(0, end_after);
    let marked = (start..end_after(head)).filter(|&line| lines[line].ends_with("// fault"));
    marked.map(|line| format!("at {PATH}:{}\n        {}", line + 1, lines[line].trim())).collect()
}

/// `count` is `None` where it depends on the order in which lanes run.
fn finds(name: &str, kind: FindingKind, count: Option<u64>, words: &str) {
    let folder = TempDir::new().unwrap();
    for form in [Form::WarpWide, Form::OneLane] {
        let device = open(form, Cache::at(folder.path(), u64::MAX));
        let (outcome, findings) = run(&device, name, 0);
        assert!(outcome.is_ok() && findings.is_empty(), "{form:?}: {outcome:?} {findings:#?}");

        let (outcome, findings) = run(&device, name, 1);
        let [finding] = &findings[..] else { panic!("{form:?}: {findings:#?}") };
        let (report, quotes) = (finding.to_string(), marked_lines(name));
        let wanted = [&format!("in kernel `{name}`"), "block (0, 0, 0)", words];
        assert!(!quotes.is_empty() && quotes.iter().all(|it| report.contains(it)), "{report}");
        assert!(wanted.iter().all(|it| report.contains(it)), "{form:?}: {report}");
        assert_eq!((finding.kind(), finding.count()), (kind, count.unwrap_or(finding.count())));
        match kind {
            OutOfBounds | UseAfterFree | Misaligned | HostPointer => {
                assert_error(outcome, ErrorKind::IllegalAddress, "checker.cu:");
            }
            _ if report.starts_with("deadlock") => {
                assert_error(outcome, ErrorKind::KernelFailed, "deadlock")
            }
            _ => outcome.unwrap(),
        }
    }
}

macro_rules! faults {
    ($($name:ident: $kind:ident, $count:expr, $words:literal;)*) => {$(
        #[test]
        fn $name() {
            finds(stringify!($name), $kind, $count, $words);
        }
    )*};
}

faults! {
    global_one_byte_past: OutOfBounds, Some(1), "0 bytes past the end of the 256-byte allocation";
    global_before: OutOfBounds, Some(4), "4 bytes before the start of the 256-byte allocation";
    global_scattered: OutOfBounds, Some(32), "write of 4 bytes by thread (1, 0, 0)";
    null_pointer: OutOfBounds, None, "address 0x0 is near no allocation";
    constant_one_byte_past: OutOfBounds, Some(10), "the end of the 5-byte constant variable `table`";
    shared_into_its_neighbour: OutOfBounds, Some(1), "the end of the 64-byte shared variable `first`";
    dynamic_shared_past: OutOfBounds, Some(1), "the end of the launch's 256 bytes of dynamic shared";
    local_one_byte_past: OutOfBounds, None, "0 bytes past the end of a 13-byte local variable";
    local_into_its_neighbour: OutOfBounds, None, "0 bytes past the end of a 32-byte local variable";
    local_in_recursion: OutOfBounds, None, "0 bytes past the end of a 16-byte local variable";
    heap_one_byte_past: OutOfBounds, None, "the end of the 10-byte allocation on the device's heap";
    heap_after_free: UseAfterFree, Some(64), "which has been freed";
    after_free: UseAfterFree, Some(64), "is at offset 0 in the 256-byte allocation";
    host_pointer: HostPointer, None, "is in the host's memory";
    misaligned_vector: Misaligned, None, "write of 16 bytes";
    unwritten_global: Unwritten, Some(1), "is at offset 252 in the 256-byte allocation";
    unwritten_member: Unwritten, Some(8), "read of 16 bytes";
    unwritten_shared: Unwritten, Some(1), "shared variable `count`";
    race_write_after_read: Race, None, "shared variable `box`";
    race_within_a_warp: Race, None, "shared variable `box`";
    race_of_two_writes: Race, Some(63), "offset 64 in the 65-byte shared variable `flags`";
    race_on_a_member: Race, None, "shared variable `all`";
    race_with_atomics: Race, Some(63), "atomic update of 4 bytes by thread (1, 0, 0)";
    race_beside_a_swap: Race, None, "shared variable `most`";
    race_outside_a_lock: Race, None, "read of 4 bytes by thread (63, 0, 0)";
    race_past_a_named_barrier: Race, None, "shared variable `box`";
    barrier_for_one_warp: DivergentBarrier, Some(1), "threads (32, 0, 0) to (59, 0, 0): waiting";
    mask_names_lanes_at_a_barrier: WarpMask, Some(1), "operation with mask 0xffffffff";
    mask_names_lanes_that_go_on: WarpMask, Some(32), "(23, 0, 0): in that mask, but went past";
    mask_leaves_out_its_lane: WarpMask, Some(2), "is lane 16, and passed the mask 0x0000ffff";
    deadlock_of_barriers: Deadlock, Some(1), "threads (0, 0, 0) to (31, 0, 0): waiting at barrier 1";
    deadlock_of_a_poll: Deadlock, Some(1), "thread (0, 0, 0): polling memory that does not change";
}

#[test]
fn a_long_loop_that_also_polls_is_no_deadlock() {
    let folder = TempDir::new().unwrap();
    let device = open(Form::WarpWide, Cache::at(folder.path(), u64::MAX));
    // It has to outlast the checker's patience, on a machine of any speed.
    for tries in (10..30).step_by(2).map(|power| 1 << power) {
        let start = Instant::now();
        let (outcome, findings) = run(&device, "search", tries);
        assert!(outcome.is_ok() && findings.is_empty(), "{outcome:?} {findings:#?}");
        if tries > 1 << 10 && start.elapsed() > Duration::from_millis(700) {
            break;
        }
    }
}

#[test]
fn without_line_information_a_report_quotes_the_ptx() {
    const PTX: &str = ".version 8.0 .target sm_70\n.entry _Z4pokePi(.param .u64 p) {\n.reg .u64 a;\n\
        ld.param.u64 a, [p];\nst.global.u8 [a+3], 1;\n}";
    let device = open(Form::WarpWide, Cache::disabled());
    let kernel = device.load_ptx("poke.ptx", PTX).unwrap().kernel("poke").unwrap();
    let data = device.zeroed::<u8>(3).unwrap();
    launch(device.default_stream(), &kernel, Shape::new(5, 40), &[&data]).unwrap();
    assert_error(device.synchronize(), ErrorKind::IllegalAddress, "kernel `poke(int*)`");
    let [finding] = &device.findings()[..] else { panic!("{:?}", device.findings()) };
    assert!(
        finding.to_string().contains("at PTX line 5 of poke.ptx\n        st.global.u8 [a+3], 1;")
    );
    assert_eq!(finding.count(), 200);
}

#[test]
fn checked_and_unchecked_code_are_cached_apart() {
    let folder = TempDir::new().unwrap();
    let cache = || Cache::at(folder.path(), u64::MAX);
    let unchecked = || open_cpu(CpuSettings::default(), cache());
    for (device, count) in [(unchecked(), 0), (open(Form::WarpWide, cache()), 1), (unchecked(), 0)]
    {
        let (outcome, findings) = run(&device, "race_of_two_writes", 1);
        assert_eq!((outcome, findings.len()), (Ok(()), count));
    }
}

#[test]
fn a_local_variable_whose_address_is_never_taken_keeps_its_alignment() {
    const PTX: &str = ".version 8.0 .target sm_70\n.entry k() {\n\
        .local .align 8 .b8 depot[16];\n.reg .b64 %SP, %SPL, p;\n.reg .b32 t;\n\
        mov.b64 %SPL, depot;\ncvta.local.u64 %SP, %SPL;\nadd.u64 p, %SP, 4;\n\
        mov.b32 t, %tid.x;\nmad.wide.u32 p, t, 4, p;\nst.b32 [p], t;\nst.b64 [%SP+8], p;\n}";
    let device = open(Form::WarpWide, Cache::disabled());
    let kernel = device.load_ptx("frame.ptx", PTX).unwrap().kernel("k").unwrap();
    launch(device.default_stream(), &kernel, Shape::new(1, 1), &[]).unwrap();
    assert_eq!((device.synchronize(), device.findings().len()), (Ok(()), 0));
    launch(device.default_stream(), &kernel, Shape::new(1, 2), &[]).unwrap();
    assert_error(device.synchronize(), ErrorKind::IllegalAddress, "out-of-bounds write");
}
