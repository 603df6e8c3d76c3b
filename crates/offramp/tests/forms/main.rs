//! Random kernels give the same results warp-wide as one lane at a time.
//!
//! `FORMS_SEEDS=100..200` picks other kernels than the usual ones. A kernel that fails is printed.

mod control;
#[path = "../cpu/mod.rs"]
mod cpu;
mod kernel;
mod lookups;
mod memory;
mod tiles;
mod values;

use std::ops::Range;

use kernel::{Generator, RandomKernel, TABLE_WORDS};
use offramp::Shape;
use offramp_abi::compile::Form;

use crate::cpu::{Cache, CpuSettings, load_built_ptx, open_cpu};

fn run(kernel: &RandomKernel, form: Form, cpu: &str) -> offramp::Result<Vec<u32>> {
    let settings = CpuSettings { form, cpu: cpu.into(), ..CpuSettings::default() };
    let device = open_cpu(settings, Cache::disabled());
    let entry = load_built_ptx(&device, "random.ptx", &kernel.ptx)?.kernel("random")?;
    let table: Vec<u32> =
        (0..TABLE_WORDS).map(|i| i.wrapping_mul(0x9e37_79b9).rotate_left(i)).collect();
    let table = device.upload(&table)?;
    let out = device.zeroed::<u32>(kernel.output_words)?;
    let shape = Shape::xyz(kernel.grid, kernel.block);
    // SAFETY: the generator keeps every access within these two buffers.
    unsafe { device.default_stream().launch(&entry, shape, &[&table, &out, &3u32, &0u32]) }?;
    out.to_vec()
}

fn forms_agree(cpu: &str, usual: Range<u64>) {
    let seeds = std::env::var("FORMS_SEEDS").map_or(usual, |text| {
        let (first, end) = text.split_once("..").expect("FORMS_SEEDS is FIRST..END");
        first.parse().unwrap()..end.parse().unwrap()
    });
    assert!(!seeds.is_empty());
    let kernels =
        |seed| [Generator::generate, tiles::generate, lookups::generate].map(|it| (seed, it(seed)));
    for (seed, kernel) in seeds.flat_map(kernels) {
        let about = format!("seed {seed}, block {:?}, on {cpu}", kernel.block);
        let [reference, wide] = [Form::OneLane, Form::WarpWide].map(|form| {
            run(&kernel, form, cpu)
                .unwrap_or_else(|error| panic!("{}\n{about}, {form:?}: {error}", kernel.ptx))
        });
        assert!(reference.iter().any(|&word| word != 0), "{about} wrote nothing");
        if let Some(word) = reference.iter().zip(&wide).position(|(a, b)| a != b) {
            panic!(
                "{}\n{about}: word {word} is {:#x}, not {:#x}",
                kernel.ptx, wide[word], reference[word]
            );
        }
    }
}

#[test]
fn on_this_cpu() {
    forms_agree("native", 0..40);
}

#[cfg(target_arch = "x86_64")]
#[test]
fn with_avx2() {
    forms_agree("x86-64-v3", 40..60);
}

#[cfg(target_arch = "x86_64")]
#[test]
fn on_baseline_x86_64() {
    forms_agree("x86-64", 60..70);
}
