//! Sparse fields from Rust. `tests/cases/sparse` has them from C++.

mod layouts;
mod model;
mod random;

use offramp::sparse::{Node, PoolSize, Tree};
use offramp::{Device, ErrorKind, Shape};

use crate::{assert_error, device, launch};

const KERNELS: &str = "
    #include <offramp/sparse.h>
    using namespace offramp::sparse;
    struct Mass : Place<float> {};
    struct Blocks : Pointer<Shape<4, 4>, Dense<Shape<8, 8>, Mass>> {};
    __global__ void mark(View<Root<Blocks>, Mass> mass) { mass(1, 2) = 3; }
    __global__ void drop(ActiveCells<Root<Blocks>, Blocks> blocks) {
        blocks.for_each([&](int i, int j) { blocks.deactivate(i, j); });
    }";

fn blocks(side: u32, place: Node) -> [Node; 1] {
    [Node::pointer("blocks", [4, 4], [Node::dense("cells", [side, side], [place])])]
}

fn grid(device: &Device) -> Tree {
    device.create_tree("grid", blocks(8, Node::place::<f32>("mass"))).unwrap()
}

#[test]
fn a_bad_layout_is_explained() {
    let (device, x) = (device(), || [Node::place::<u8>("x")]);
    let huge = |name, children| Node::dense(name, [1 << 15, 1 << 15], children);
    for (node, words) in [
        (Node::dense("a", [], x()), "`a` must have from one to four axes"),
        (Node::dense("a", [1; 5], x()), "`a` must have from one to four axes"),
        (Node::pointer("a", [2, 0], x()), "`a` has a side of zero"),
        (Node::bitmasked("a", [2], []), "`a` has no children"),
        (Node::place::<()>("a"), "`a` must hold a value of 1 to 1024 bytes"),
        (Node::place::<[[u8; 512]; 3]>("a"), "`a` must hold a value of 1 to 1024 bytes"),
        (Node::place_from::<u8>("a", [1]), "`a` has an offset with more axes"),
        (Node::dynamic("a", 0, 8, 0, x()), "`a` has chunks of no cells"),
        (Node::dynamic("a", 4, 8, 2, x()), "`a` must have from one to four axes"),
        (Node::dynamic("a", 0, 8, 2, [Node::dense("b", [2], x())]), "`b` is under a dynamic node"),
        (
            Node::dense("a", [2], [Node::dynamic("b", 0, 8, 2, x())]),
            "`b` is dynamic, but an ancestor",
        ),
        (
            Node::pointer("a", [1 << 16], [Node::pointer("b", [1 << 15], x())]),
            "`b` overflows: an index",
        ),
        (
            Node::dense("a", [9], [Node::place_from::<u8>("b", [i32::MAX - 7])]),
            "`b` overflows: an index",
        ),
        (Node::dense("a", [1 << 16; 4], x()), "`a` overflows: a container has over 2^30 cells"),
        (huge("a", [huge("b", x())]), "`a` overflows: a container has over 2^40 bytes"),
    ] {
        assert_error(device.create_tree("tree", [node]), ErrorKind::InvalidValue, words);
    }
}

#[test]
fn a_kernel_for_another_layout_or_node_changes_nothing() {
    let device = device();
    let module = device.load_cuda("kernels.cu", KERNELS, &[]).unwrap();
    let [mark, drop] = ["mark", "drop"].map(|name| module.kernel(name).unwrap());
    let mark_in = |tree: &Tree| {
        launch(device.default_stream(), &mark, Shape::new(1, 1), &[tree])
            .and_then(|()| tree.synchronize())
    };
    for (layout, words) in [
        (
            blocks(4, Node::place::<f32>("mass")),
            "Root<Pointer<Shape<4, 4>, Dense<Shape<4, 4>, Place<float>>>>",
        ),
        (blocks(8, Node::place::<i32>("mass")), "Place<int32_t>"),
        (blocks(8, Node::place::<[f32; 3]>("mass")), "Place</* a type of 12 bytes */>"),
        (blocks(8, Node::place_from::<f32>("mass", [-1])), "Place<float, Offset<-1, 0>>"),
    ] {
        let other = device.create_tree("other", layout).unwrap();
        assert_error(mark_in(&other), ErrorKind::ArgumentMismatch, words);
        assert_eq!(other.report().unwrap().requested_bytes, 0);
    }
    assert_error(mark_in(&grid(&crate::device())), ErrorKind::InvalidValue, "another device");

    let tree = grid(&device);
    mark_in(&tree).unwrap();
    // SAFETY: the kernels touch only the tree.
    let run = |node, kernel| unsafe { tree.for_each(node, kernel, &[]) };
    assert_error(run("mass", &drop), ErrorKind::ArgumentMismatch, "loops over `blocks`, but");
    assert_error(run("mass", &mark), ErrorKind::ArgumentMismatch, "must be an `ActiveCells`");
    assert_eq!(tree.read::<f32>("mass", &[1..2, 1..3]).unwrap(), [0.0, 3.0]);
    run("blocks", &drop).unwrap();
    assert_eq!(tree.read::<f32>("mass", &[1..2, 1..3]).unwrap(), [0.0, 0.0]);
}

#[test]
fn arrays_and_structures_suit_their_twins_in_a_kernel() {
    const SOURCE: &str = "
        #include <offramp/sparse.h>
        using namespace offramp::sparse;
        struct Body { double mass; int2 owner; float spin[2]; };
        using Grid = Root<Pointer<Shape<4>, Dense<Shape<3>, Place<uchar3>, Place<float4>, Place<Body>>>>;
        __global__ void mix(ActiveCells<Grid, Place<Body>> body) {
            View<Grid, Place<uchar3>> colour = body;
            View<Grid, Place<float4>> sum = body;
            body.for_each([&](int i) {
                atomicAdd(&sum(11), make_float4(body(i)->mass, body(i)->owner.y, body(i)->spin[1], colour(i).z));
            });
        }";
    #[repr(C)]
    #[derive(Clone, Copy, Debug, Default, PartialEq)]
    struct Body(f64, [i32; 2], [f32; 2]);
    // SAFETY: its fields are numbers.
    unsafe impl bytemuck::Zeroable for Body {}
    // SAFETY: as above, and it has no padding.
    unsafe impl bytemuck::Pod for Body {}

    let device = device();
    let kernel = device.load_cuda("mix.cu", SOURCE, &[]).unwrap().kernel("mix").unwrap();
    let places = [
        Node::place::<[u8; 3]>("colour"),
        Node::place::<[f32; 4]>("sum"),
        Node::place::<Body>("body"),
    ];
    let blocks = Node::pointer("blocks", [4], [Node::dense("cells", [3], places)]);
    let tree = device.create_tree("grid", [blocks]).unwrap();
    let bodies = [Body::default(), Body(1.5, [0, 2], [0.0, 4.0]), Body(0.0, [0, 0], [0.0, 1.0])];
    let (middle, last) = (2..5, 11..12);
    let [middle, last] = [&middle, &last].map(std::slice::from_ref);
    tree.write("body", middle, &bodies).unwrap();
    tree.fill("colour", [1u8, 2, 3]).unwrap();
    // SAFETY: the kernel touches only the tree.
    unsafe { tree.for_each("body", &kernel, &[]) }.unwrap();
    assert_eq!(tree.read::<[f32; 4]>("sum", last).unwrap(), [[1.5, 2.0, 5.0, 9.0]]);
    assert_eq!(tree.read::<Body>("body", middle).unwrap(), bodies);
    assert_eq!(tree.read::<[u8; 3]>("colour", middle).unwrap(), [[0; 3], [1, 2, 3], [1, 2, 3]]);
    assert_error(tree.fill("sum", [0f32; 3]), ErrorKind::InvalidValue, "type `[f32; 3]`");
}

#[test]
fn bad_requests_are_refused() {
    let device = device();
    assert_error(
        device.set_sparse_pool(PoolSize::Fraction(1.5)),
        ErrorKind::InvalidValue,
        "fraction",
    );
    device.set_sparse_pool(PoolSize::Bytes(1 << 20)).unwrap();
    let large = device.create_tree("large", blocks(512, Node::place::<f32>("mass")));
    assert_error(large, ErrorKind::OutOfMemory, "raise OFFRAMP_SPARSE_POOL");
    let tree = grid(&device);
    assert_error(
        device.set_sparse_pool(PoolSize::Bytes(2 << 20)),
        ErrorKind::InvalidValue,
        "fixed",
    );
    assert_error(tree.fill("speed", 1f32), ErrorKind::NotFound, "\"cells\", \"mass\"");
    assert_error(tree.fill("mass", 1i32), ErrorKind::InvalidValue, "type `i32`");
    assert_error(tree.fill("cells", 1f32), ErrorKind::InvalidValue, "`cells` is not a place");
    assert_error(
        tree.read::<f32>("mass", &[0..33, 0..1]),
        ErrorKind::InvalidValue,
        "shape [32, 32]",
    );
    assert_error(
        tree.write("mass", &[0..2, 0..1], &[1f32]),
        ErrorKind::InvalidValue,
        "has 2 cells",
    );
}

#[test]
fn a_device_lists_the_reports_of_its_live_trees() {
    let context = crate::device().as_ref().clone();
    let make = |name: &str| {
        use offramp_runtime::sparse::{Declaration, Number, Tree};
        let root = Declaration { name: name.into(), ..Default::default() };
        let place =
            Declaration { kind: 5, number: Number { sort: 0, bytes: 8 }, ..Default::default() };
        Tree::new(&context, vec![root, place]).unwrap()
    };
    let [_first, second, _third] = ["first", "second", "third"].map(make);
    drop(second);
    let reports = context.sparse_reports().unwrap();
    let names = Vec::from_iter(reports.iter().map(|it| (&*it.nodes[0].name, it.root_bytes)));
    assert_eq!(names, [("first", 8), ("third", 8)]);
}
