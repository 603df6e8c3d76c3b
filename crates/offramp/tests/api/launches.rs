use offramp::{Argument, ErrorKind, Shape};

use crate::{assert_error, device, kernel, launch};

const ONE: Shape = Shape::new(1, 1);

#[test]
fn arguments_of_every_sort_are_laid_out() {
    let device = device();
    let (mixed, out) = (kernel(&device, "mixed"), device.zeroed::<f64>(2).unwrap());
    let affine = [3, 0.5f64.to_bits()];
    let stream = device.default_stream();
    launch(stream, &mixed, ONE, &[&true, &affine, &-20i16, &out]).unwrap();
    launch(stream, &mixed, ONE, &[&false, &affine, &2i16, &(out.address() + 8)]).unwrap();
    assert_eq!(out.to_vec().unwrap(), [7.0, 4.0]);
}

#[test]
fn arguments_that_do_not_fit_are_refused() {
    let device = device();
    let (scale, data) = (kernel(&device, "scale"), device.upload(&[1.0f32]).unwrap());
    let mismatches: [(&[&dyn Argument], _); 8] = [
        (&[&data, &2.0f32], "`scale(float*, float, int)` takes 3 arguments, but was given 2"),
        (&[&data, &2.0f32, &1, &1], "was given 4"),
        (&[&data, &2.0, &1], "must be a floating-point number of size 4, but is a `f64` of size 8"),
        (&[&data, &2, &1], "argument 2 of"),
        (&[&data, &2.0f32, &1.0f32], "must be an integer of size 4, but is a `f32`"),
        (&[&data, &2.0f32, &1usize], "argument 3 of"),
        (&[&data, &2.0f32, &data], "but is a `Buffer`"),
        (&[&0.0, &2.0f32, &1], "must be a pointer"),
    ];
    for (arguments, words) in mismatches {
        let result = launch(device.default_stream(), &scale, ONE, arguments);
        assert_error(result, ErrorKind::ArgumentMismatch, words);
    }
    assert_eq!(data.to_vec().unwrap(), [1.0]);
}

#[test]
fn devices_do_not_mix() {
    let (ours, theirs) = (device(), device());
    let (append, number) = (kernel(&ours, "append"), ours.zeroed::<u64>(1).unwrap());
    let foreign = theirs.zeroed::<u64>(1).unwrap();
    for (device, buffer) in [(&ours, &foreign), (&theirs, &number)] {
        let result = launch(device.default_stream(), &append, ONE, &[buffer, &1]);
        assert_error(result, ErrorKind::InvalidValue, "is on another device");
    }
}

#[test]
fn shapes_beyond_the_device_or_the_kernel_are_refused() {
    let device = device();
    let (reverse, data) = (kernel(&device, "reverse"), device.upload(&[1, 2, 3]).unwrap());
    for (shape, words) in [
        (Shape::new(0, 3), "a grid must be from [1, 1, 1]"),
        (Shape::xyz([1, 65_536, 1], [3, 1, 1]), "not [1, 65536, 1]"),
        (Shape::covering(usize::MAX, 3), "a grid must be"),
        (Shape::covering(5, 0), "a block must be"),
        (Shape::xyz([1; 3], [1, 1, 65]), "a block must be"),
        (Shape::xyz([1; 3], [1024, 1024, 64]), "not 67108864"),
        (Shape::new(1, 65), "may have 64 threads, not 65"),
        (Shape::new(1, 3).with_shared_bytes((1 << 32) + 12), "dynamic shared memory"),
    ] {
        let result = launch(device.default_stream(), &reverse, shape, &[&data]);
        assert_error(result, ErrorKind::InvalidShape, words);
    }
    let most = Shape::new(1, 3).with_shared_bytes(96 << 10);
    launch(device.default_stream(), &reverse, most, &[&data]).unwrap();
    assert_eq!(data.to_vec().unwrap(), [3, 2, 1]);
}

#[test]
fn an_illegal_address_stops_only_its_device() {
    let (device, bystander) = (device(), device());
    let (append, number) = (kernel(&device, "append"), device.zeroed::<u64>(1).unwrap());
    launch(device.default_stream(), &append, ONE, &[&0u64, &1]).unwrap();
    assert_error(device.synchronize(), ErrorKind::IllegalAddress, "append");

    let fault = device.synchronize();
    assert_eq!(number.to_vec().map(drop), fault);
    assert_eq!(device.zeroed::<u8>(1).map(drop), fault);
    assert_eq!(device.create_stream().map(drop), fault);
    assert_eq!(launch(device.default_stream(), &append, ONE, &[&number, &1]), fault);

    let (append, number) = (kernel(&bystander, "append"), bystander.upload(&[4u64]).unwrap());
    launch(bystander.default_stream(), &append, ONE, &[&number, &2]).unwrap();
    assert_eq!(number.to_vec().unwrap(), [42]);
}

#[test]
fn a_trap_is_a_failed_kernel() {
    let device = device();
    let stream = device.create_stream().unwrap();
    launch(&stream, &kernel(&device, "give_up"), ONE, &[]).unwrap();
    assert_error(stream.synchronize(), ErrorKind::KernelFailed, "give_up");
}

#[test]
fn the_default_stream_orders_the_others() {
    let device = device();
    let (append, mut number) = (kernel(&device, "append"), device.zeroed::<u64>(1).unwrap());
    let (first, last) = (device.create_stream().unwrap(), device.create_stream().unwrap());
    let streams = [&first, &first, device.default_stream(), &last, device.default_stream(), &first];
    for _ in 0..200 {
        number.write(&[0]).unwrap();
        for (stream, digit) in streams.iter().zip(1i32..) {
            launch(stream, &append, ONE, &[&number, &digit]).unwrap();
        }
        assert_eq!(number.to_vec().unwrap(), [123_456]);
    }
}
