use offramp::{ErrorKind, Shape};

use crate::{assert_error, device, launch, module};

const TWO_KERNELS: &str = "\
.version 8.0
.target sm_70
.address_size 64
.visible .entry answer(.param .u64 out) {
    .reg .b64 %out;
    ld.param.u64 %out, [out];
    st.global.u32 [%out], 42;
    ret;
}
.visible .entry exotic() {
    .reg .pred p; .reg .b64 t; istypep.texref p, t;
    ret;
}
";

#[test]
fn malformed_ptx_is_refused_by_file_and_line() {
    let device = device();
    let broken = TWO_KERNELS.replace(".param .u64 out", ".param out .u64");
    assert_error(device.load_ptx("broken.ptx", &broken), ErrorKind::Compile, "broken.ptx:4:");
    assert_error(device.load_ptx("binary", "\0\u{7f}ELF"), ErrorKind::Compile, "binary:1:");
}

#[test]
fn ptx_that_a_driver_would_refuse_fails_its_module() {
    let device = device();
    for (old, new, reason) in [
        ("istypep", "istypeq", "two.ptx:11: `istypeq.texref` is not a PTX instruction"),
        ("sm_70", "sm_90", "sm_90, but the device has compute capability 8.0"),
        ("8.0", "9.9", "later than 8.8"),
    ] {
        let refused = device.load_ptx("two.ptx", &TWO_KERNELS.replace(old, new));
        assert_error(refused, ErrorKind::Compile, reason);
    }
}

#[test]
fn a_missing_instruction_fails_only_its_kernel() {
    let device = device();
    let (module, stream) =
        (device.load_ptx("two.ptx", TWO_KERNELS).unwrap(), device.default_stream());
    let refused = launch(stream, &module.kernel("exotic").unwrap(), Shape::new(1, 1), &[]);
    assert_error(refused.clone(), ErrorKind::Compile, "two.ptx:11:");
    assert_error(refused, ErrorKind::Compile, "istypep");

    let out = device.zeroed::<u32>(1).unwrap();
    launch(stream, &module.kernel("answer").unwrap(), Shape::new(1, 1), &[&out]).unwrap();
    assert_eq!(out.to_vec().unwrap(), [42]);
}

#[test]
fn cuda_source_takes_flags_and_shows_its_errors() {
    let device = device();
    let source = "\n__global__ void set(int *out) { *out = VALUE; }";
    assert_error(device.load_cuda("set.cu", source, &[]), ErrorKind::Compile, "set.cu:2:");
    assert_error(device.load_cuda("set.cu", source, &["--wrong"]), ErrorKind::Compile, "--wrong");

    let set = device.load_cuda("set.cu", source, &["-DVALUE=9"]).unwrap().kernel("set").unwrap();
    let out = device.zeroed::<i32>(1).unwrap();
    launch(device.default_stream(), &set, Shape::new(1, 1), &[&out]).unwrap();
    assert_eq!(out.to_vec().unwrap(), [9]);
}

#[test]
fn kernels_go_by_their_cpp_names() {
    let device = device();
    let module = module(&device);
    assert_error(module.kernel("fill"), ErrorKind::NotFound, "`generic::fill<int>(int*, int)`");
    assert_error(module.kernel("scal"), ErrorKind::NotFound, "`scale(float*, float, int)`");

    let (fill, data) = (module.kernel("fill<float>").unwrap(), device.zeroed::<f32>(2).unwrap());
    launch(device.default_stream(), &fill, Shape::new(1, 2), &[&data, &1.5f32]).unwrap();
    assert_eq!(data.to_vec().unwrap(), [1.5; 2]);
}
