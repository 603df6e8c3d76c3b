//! A kernel reports what it finds to a Rust closure. Run it with `cargo run --example host_call`.

use std::sync::mpsc;

use offramp::{Device, Shape};

const FOUND: u32 = 1;
const SOURCE: &str = "
#include <offramp/host_call.h>

__global__ void find_perfect_numbers(unsigned found) {
    int number = blockIdx.x * blockDim.x + threadIdx.x, sum = 0;
    for (int divisor = 1; divisor <= number / 2; divisor++) sum += number % divisor ? 0 : divisor;
    if (number > 0 && sum == number) offramp::post(found, number);
}";

fn main() -> offramp::Result<()> {
    let device = Device::open()?;
    let (sender, receiver) = mpsc::channel();
    device
        .register_call(FOUND, move |number: i32| sender.send(number).expect("main is waiting"))?;

    let find = device.load_cuda("perfect.cu", SOURCE, &[])?.kernel("find_perfect_numbers")?;
    // SAFETY: the kernel touches no memory.
    unsafe { device.default_stream().launch(&find, Shape::covering(10_000, 256), &[&FOUND]) }?;
    device.synchronize()?;

    let mut numbers: Vec<i32> = receiver.try_iter().collect();
    numbers.sort_unstable();
    assert_eq!(numbers, [6, 28, 496, 8128]);
    println!("perfect numbers: {numbers:?}");
    Ok(())
}
