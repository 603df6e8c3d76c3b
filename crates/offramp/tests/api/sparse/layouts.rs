//! Random layouts, as Rust's nodes and as C++ source.

use std::fmt::Write;
use std::ops::Range;

use fastrand::Rng;
use offramp::sparse::Node;

/// No node has more cells, so that all can be checked after every step.
const MOST_CELLS: u32 = 3000;
const MOST_NODES: usize = 9;

/// Counted from zero.
pub type Index = [u32; 4];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Root,
    Dense,
    Bitmasked,
    Pointer,
    Dynamic { axis: usize, chunk: u32 },
    Place { bytes: u32 },
}

#[derive(Clone, Debug)]
pub struct Spec {
    pub kind: Kind,
    pub parent: usize,
    pub rank: usize,
    pub shape: Index,
    pub extent: Index,
    pub lowest: [i32; 4],
}

/// In pre-order. Node `n` is called `N{n}`.
pub struct Layout(pub Vec<Spec>);

/// Evaluates an expression with `$T` as the type of a place of this size.
macro_rules! with_type {
    ($bytes:expr, $T:ident => $body:expr) => {
        with_type!(@ $bytes, $T, $body, 1 u8, 2 u16, 4 u32, 8 u64)
    };
    (@ $bytes:expr, $T:ident, $body:expr, $($size:literal $type:ty),*) => {
        match $bytes {
            $(#[allow(clippy::useless_conversion, reason = "it is of use for the other sizes")]
            $size => { type $T = $type; $body })*
            _ => unreachable!(),
        }
    };
}
pub(super) use with_type;

impl Spec {
    /// In row-major order.
    pub fn indices(&self) -> impl Iterator<Item = Index> + use<> {
        let [i, j, k, l] = self.extent;
        (0..i * j * k * l).map(move |n| [n / (j * k * l), n / (k * l) % j, n / l % k, n % l])
    }

    pub fn ranges(&self) -> Vec<Range<i64>> {
        let range = |axis| (i64::from(self.lowest[axis]), i64::from(self.extent[axis]));
        (0..self.rank).map(range).map(|(lowest, extent)| lowest..lowest + extent).collect()
    }
}

impl Layout {
    pub fn random(rng: &mut Rng) -> Self {
        let one = [1; 4];
        let root =
            Spec { kind: Kind::Root, parent: 0, rank: 0, shape: one, extent: one, lowest: [0; 4] };
        let mut layout = Self(vec![root]);
        let axes = rng.usize(1..=4);
        layout.add_children(rng, 0, axes);
        layout
    }

    fn add_children(&mut self, rng: &mut Rng, parent: usize, axes: usize) {
        loop {
            let depth = self.ancestry(parent).count();
            let mut spec = Spec { parent, shape: [1; 4], ..self.0[parent].clone() };
            let room = MOST_CELLS / spec.extent.iter().product::<u32>();
            let unused_axis = (0..4).find(|&axis| spec.extent[axis] == 1);
            let must_end = matches!(spec.kind, Kind::Dynamic { .. })
                || room < 2
                || self.0.len() + 1 >= MOST_NODES;
            if must_end || rng.usize(..4) + 1 < depth {
                spec.kind = Kind::Place { bytes: [1, 2, 4, 4, 8][rng.usize(..5)] };
                spec.lowest[..spec.rank].fill_with(|| rng.i32(-9..9) * i32::from(rng.bool()));
            } else if let Some(axis) = unused_axis.filter(|_| depth > 1 && rng.u8(..3) == 0) {
                spec.kind = Kind::Dynamic { axis, chunk: rng.u32(1..6) };
                (spec.shape[axis], spec.rank) =
                    (rng.u32(2..=room.min(20)), spec.rank.max(axis + 1));
            } else {
                spec.kind =
                    [Kind::Dense, Kind::Bitmasked, Kind::Pointer, Kind::Pointer][rng.usize(..4)];
                spec.rank = axes;
                for axis in 0..axes {
                    let most = if axes == 1 || rng.u8(..8) == 0 { 40 } else { 4 };
                    spec.shape[axis] =
                        rng.u32(1..=most.min(room / spec.shape.iter().product::<u32>()));
                }
            }
            spec.extent = std::array::from_fn(|axis| spec.extent[axis] * spec.shape[axis]);
            let is_place = matches!(spec.kind, Kind::Place { .. });
            self.0.push(spec);
            if !is_place {
                self.add_children(rng, self.0.len() - 1, axes);
            }
            if self.0.len() >= MOST_NODES || rng.bool() {
                return;
            }
        }
    }

    /// `n`, and its ancestors up to the root.
    pub fn ancestry(&self, n: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(n), |&n| (n > 0).then(|| self.0[n].parent))
    }

    /// The nearest node at or above `n` whose cells can be deactivated.
    pub fn holder(&self, n: usize) -> Option<usize> {
        let is_sparse =
            |&n: &usize| !matches!(self.0[n].kind, Kind::Root | Kind::Dense | Kind::Place { .. });
        self.ancestry(n).find(is_sparse)
    }

    /// The cell of `ancestor` that holds a cell of `n`.
    pub fn within(&self, ancestor: usize, n: usize, index: Index) -> Index {
        std::array::from_fn(|axis| {
            index[axis] / (self.0[n].extent[axis] / self.0[ancestor].extent[axis])
        })
    }

    fn children(&self, n: usize) -> impl Iterator<Item = usize> {
        (n + 1..self.0.len()).filter(move |&child| self.0[child].parent == n)
    }

    pub fn nodes(&self, parent: usize) -> Vec<Node> {
        let node = |n| {
            let (Spec { kind, rank, shape, lowest, .. }, name) = (&self.0[n], &format!("N{n}"));
            match *kind {
                Kind::Root | Kind::Dense => Node::dense(name, &shape[..*rank], self.nodes(n)),
                Kind::Bitmasked => Node::bitmasked(name, &shape[..*rank], self.nodes(n)),
                Kind::Pointer => Node::pointer(name, &shape[..*rank], self.nodes(n)),
                Kind::Dynamic { axis, chunk } => {
                    Node::dynamic(name, axis as u8, shape[axis], chunk, self.nodes(n))
                }
                Kind::Place { bytes } => {
                    with_type!(bytes, T => Node::place_from::<T>(name, &lowest[..*rank]))
                }
            }
        };
        self.children(parent).map(node).collect()
    }

    /// The types, and `NODES`, which lists them for `operations.cu`.
    pub fn source(&self) -> String {
        let mut text =
            String::from("#include <offramp/sparse.h>\nusing namespace offramp::sparse;\n");
        let list = |numbers: String| numbers.trim_matches(['[', ']']).to_owned();
        for (n, Spec { kind, rank, shape, lowest, .. }) in self.0.iter().enumerate().rev() {
            let children =
                Vec::from_iter(self.children(n).map(|child| format!("N{child}"))).join(", ");
            let base = match *kind {
                Kind::Root => format!("Root<{children}>"),
                Kind::Dynamic { axis, chunk } => {
                    format!("Dynamic<{axis}, {}, {chunk}, {children}>", shape[axis])
                }
                Kind::Place { bytes } => {
                    format!(
                        "Place<uint{}_t, Offset<{}>>",
                        8 * bytes,
                        list(format!("{:?}", &lowest[..*rank]))
                    )
                }
                _ => format!(
                    "{kind:?}<Shape<{}>, {children}>",
                    list(format!("{:?}", &shape[..*rank]))
                ),
            };
            writeln!(text, "struct N{n} : {base} {{}};").unwrap();
        }
        text += "#define NODES(X)";
        for n in 1..self.0.len() {
            let axis = match self.holder(n).map(|holder| self.0[holder].kind) {
                Some(Kind::Dynamic { axis, .. }) => axis as i32,
                _ => -1,
            };
            write!(text, " X({n}, {}, {axis})", self.holder(n).is_some()).unwrap();
        }
        text + "\n"
    }
}
