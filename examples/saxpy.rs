//! Computes `y = a * x + y` with a CUDA kernel. Run it with `cargo run --example saxpy`.

use offramp::{Device, Shape};

const SOURCE: &str = "
__global__ void saxpy(size_t count, float a, const float *x, float *y) {
    size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count) y[i] = a * x[i] + y[i];
}";

fn main() -> offramp::Result<()> {
    let device = Device::open()?;
    let saxpy = device.load_cuda("saxpy.cu", SOURCE, &[])?.kernel("saxpy")?;

    let count = 1_000_000;
    let numbers: Vec<f32> = (0..count).map(|i| i as f32).collect();
    let x = device.upload(&numbers)?;
    let y = device.upload(&vec![1.0f32; count])?;

    let shape = Shape::covering(count, 256);
    // SAFETY: the kernel touches only the first `count` elements of each buffer.
    unsafe { device.default_stream().launch(&saxpy, shape, &[&count, &2.0f32, &x, &y]) }?;

    let result = y.to_vec()?;
    assert!(numbers.iter().zip(&result).all(|(x, y)| *y == 2.0 * x + 1.0));
    println!("{count} results from {}: {:?} ...", device.name(), &result[..4]);
    Ok(())
}
