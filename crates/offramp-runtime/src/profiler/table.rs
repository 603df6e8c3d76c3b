//! The printed form of a profile.

use std::fmt::{Display, Formatter, Result};
use std::sync::Arc;
use std::time::Duration;

use offramp_backend::MemoryKind;

use offramp_ptx::names::shorten;

use super::profile::{HostCalls, Memory, Profile, Timing};
use super::span::Variant;
use crate::sparse::Report;

/// A framework compiles hundreds of kernels, and only the slowest are of interest.
const MOST_COMPILES: usize = 8;
const TIMING_COLUMNS: [&str; 6] = ["share", "total", "count", "min", "mean", "max"];

impl Display for Profile {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        let devices = Vec::from_iter(self.details.devices.iter().map(String::as_str));
        writeln!(f, "profile on {}", devices.join(" and "))?;
        timings(f, "Kernels", &self.kernels)?;
        timings(f, "Memcpy and memset", &self.copies)?;
        timings(f, "Compiling, or reading the cache", &longest(&self.compiles))?;
        host_calls(f, &self.host_calls)?;
        memory(f, &self.details.memory)?;
        self.details.destroyed_trees.iter().try_for_each(|it| tree(f, ", when destroyed", it))?;
        self.details.trees.iter().try_for_each(|it| tree(f, "", it))?;
        limits(f, &self.details.variants)
    }
}

fn heading(f: &mut Formatter<'_>, title: &str, columns: &[&str], last: &str) -> Result {
    writeln!(f, "\n{title}")?;
    row(f, columns, last)
}

fn row(f: &mut Formatter<'_>, cells: &[impl Display], name: &str) -> Result {
    cells.iter().try_for_each(|cell| write!(f, " {cell:>9}"))?;
    writeln!(f, "  {name}")
}

fn timings(f: &mut Formatter<'_>, title: &str, timings: &[Timing]) -> Result {
    if timings.is_empty() {
        return Ok(());
    }
    heading(f, title, &TIMING_COLUMNS, "name")?;
    let all = timings.iter().map(|timing| timing.total).sum();
    timings.iter().try_for_each(|timing| {
        let Timing { name, count, total, min, max, bytes } = timing;
        let [min, mean, max] = [*min, timing.mean(), *max].map(time);
        let name = match bytes {
            0 => shorten(name),
            _ if total.is_zero() => format!("{name}: {}", size(*bytes as f64)),
            _ => {
                let rate = *bytes as f64 / total.as_secs_f64();
                format!("{name}: {} at {}/s", size(*bytes as f64), size(rate))
            }
        };
        row(f, &[share(*total, all), time(*total), count.to_string(), min, mean, max], &name)
    })
}

/// The first few, and one for the rest.
fn longest(timings: &[Timing]) -> Vec<Timing> {
    let (first, rest) = timings.split_at(timings.len().min(MOST_COMPILES));
    let folded = rest.iter().cloned().reduce(|sum, next| Timing {
        name: format!("{} others", rest.len()),
        count: sum.count + next.count,
        total: sum.total + next.total,
        min: sum.min.min(next.min),
        max: sum.max.max(next.max),
        bytes: 0,
    });
    first.iter().cloned().chain(folded).collect()
}

fn host_calls(f: &mut Formatter<'_>, calls: &[HostCalls]) -> Result {
    if calls.is_empty() {
        return Ok(());
    }
    heading(f, "Host calls", &TIMING_COLUMNS[..3], "name")?;
    let all = calls.iter().map(|calls| calls.total).sum();
    calls.iter().try_for_each(|HostCalls { name, count, total }| {
        row(f, &[share(*total, all), time(*total), count.to_string()], name)
    })
}

fn memory(f: &mut Formatter<'_>, memory: &[Memory; 3]) -> Result {
    heading(f, "Memory", &["peak", "leaked"], "kind")?;
    for (kind, name) in [
        (MemoryKind::Device, "device"),
        (MemoryKind::Managed, "managed"),
        (MemoryKind::Pinned, "pinned"),
    ] {
        let Memory { peak_bytes, live_bytes, live_count } = memory[kind as usize];
        let name = match live_count {
            0 if peak_bytes == 0 && kind != MemoryKind::Device => continue,
            0 => name.into(),
            1 => format!("{name}: 1 allocation not freed"),
            _ => format!("{name}: {live_count} allocations not freed"),
        };
        row(f, &[size(peak_bytes as f64), size(live_bytes as f64)], &name)?;
    }
    Ok(())
}

fn tree(f: &mut Formatter<'_>, when: &str, report: &Report) -> Result {
    writeln!(f, "\nSparse fields{when}")?;
    report.to_string().lines().try_for_each(|line| writeln!(f, "  {line}"))
}

fn limits(f: &mut Formatter<'_>, variants: &[Arc<Variant>]) -> Result {
    let explained = variants.iter().filter_map(|it| Some((it, it.explanation.split_first()?)));
    for (index, (variant, (form, lines))) in explained.enumerate() {
        if index == 0 {
            writeln!(f, "\nWhat limits each kernel")?;
        }
        let used = 1 + variant.block.iter().rposition(|&side| side > 1).unwrap_or(0);
        let block = Vec::from_iter(variant.block[..used].iter().map(u32::to_string)).join("x");
        writeln!(f, "  {}, in blocks of {block}: {form}", shorten(&variant.name))?;
        lines.iter().try_for_each(|line| writeln!(f, "    {line}"))?;
    }
    Ok(())
}

fn share(part: Duration, all: Duration) -> String {
    format!("{:.1}%", if all.is_zero() { 0.0 } else { 100.0 * part.div_duration_f64(all) })
}

fn time(duration: Duration) -> String {
    scaled(duration.as_nanos() as f64, 1000.0, &["ns", "us", "ms", "s"])
}

fn size(bytes: f64) -> String {
    scaled(bytes, 1024.0, &["B", "KiB", "MiB", "GiB", "TiB"])
}

/// In the largest unit that it fills, to about three figures. The first unit has no fractions.
fn scaled(mut value: f64, step: f64, units: &[&str]) -> String {
    let mut unit = 0;
    while value.round() >= step && unit + 1 < units.len() {
        (value, unit) = (value / step, unit + 1);
    }
    let decimals = match value {
        _ if unit == 0 => 0,
        ..9.995 => 2,
        ..99.95 => 1,
        _ => 0,
    };
    format!("{value:.decimals$} {}", units[unit])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn figures_keep_their_width_at_the_edges_of_units() {
        let times = [0, 999, 1000, 9_996, 99_960, 999_600, 1_234_000_000_000];
        assert_eq!(
            times.map(Duration::from_nanos).map(time),
            ["0 ns", "999 ns", "1.00 us", "10.0 us", "100 us", "1.00 ms", "1234 s"]
        );
        assert_eq!([1023.0, 1024.0, 3.5 * 1048576.0].map(size), ["1023 B", "1.00 KiB", "3.50 MiB"]);
    }
}
