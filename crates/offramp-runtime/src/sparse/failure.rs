//! Puts what a kernel recorded about a tree into words.

use super::Tree;
use super::layout::Planned;
use crate::Error;
use crate::error::Cause;
use crate::shared::*;

impl Tree {
    pub(super) fn explain(&self, failure: &Failure) -> Error {
        let (nodes, tree) = (&self.layout.nodes, &self.layout.nodes[0].name);
        let argument = nodes.get(failure.arguments[0] as usize);
        match (failure.kind, nodes.get(failure.node as usize), &self.pool, argument) {
            (POOL_EXHAUSTED, Some(Planned { name, shared, .. }), Some(pool), _) => {
                let bytes = u64::from(shared.chunk_pages) * u64::from(PAGE_BYTES);
                pool.too_small(format!(
                    "out of memory: `{name}` of `{tree}` needs {bytes} more bytes"
                ))
            }
            (PAST_MAXIMUM, Some(Planned { name, shared, .. }), ..) => {
                let most = shared.cells;
                Cause::Assertion.because(format!(
                    "`{name}` of `{tree}` cannot grow past its maximum length of {most}"
                ))
            }
            (OUT_OF_RANGE, Some(node), ..) => {
                let index =
                    Vec::from_iter(failure.arguments[..node.rank].iter().map(|&i| i as i32));
                Cause::Assertion.because(format!("index {index:?} is {}", self.outside(node)))
            }
            (WRONG_LOOP, Some(node), _, Some(leaf)) => Cause::ArgumentMismatch.because(format!(
                "the kernel loops over `{}`, but was launched over the cells of `{}`",
                node.name, leaf.name
            )),
            _ => Cause::ArgumentMismatch.because(format!(
                "a kernel was compiled for another layout than that of `{tree}`, which is {}",
                self.declaration(0)
            )),
        }
    }

    pub(super) fn outside(&self, node: &Planned) -> String {
        let (name, tree) = (&node.name, &self.layout.nodes[0].name);
        let (shape, lowest) = (&node.shared.extent[..node.rank], &node.lowest[..node.rank]);
        format!("outside `{name}` of `{tree}`, which has shape {shape:?} and starts at {lowest:?}")
    }

    /// The C++ type of a node.
    fn declaration(&self, n: usize) -> String {
        let Planned { number, lowest, rank, shared, .. } = &self.layout.nodes[n];
        let list = |items: Vec<String>| items.join(", ");
        let sides = shared.shape[..shared.axes as usize].iter().map(u32::to_string);
        let shape = format!("Shape<{}>", list(sides.collect()));
        let (template, mut arguments) = match shared.kind {
            ROOT => ("Root", vec![]),
            DENSE => ("Dense", vec![shape]),
            BITMASKED => ("Bitmasked", vec![shape]),
            POINTER => ("Pointer", vec![shape]),
            DYNAMIC => {
                let numbers = [shared.axes - 1, shared.cells, shared.chunk_cells];
                ("Dynamic", numbers.map(|number| number.to_string()).to_vec())
            }
            _ => match (number.sort, 8 * number.bytes) {
                (2, 32) => ("Place", vec!["float".into()]),
                (2, 64) => ("Place", vec!["double".into()]),
                _ if !matches!(number.bytes, 1 | 2 | 4 | 8) => {
                    ("Place", vec![format!("/* a type of {} bytes */", number.bytes)])
                }
                (1, bits) => ("Place", vec![format!("int{bits}_t")]),
                (_, bits) => ("Place", vec![format!("uint{bits}_t")]),
            },
        };
        if *lowest != [0; 4] {
            arguments.push(format!(
                "Offset<{}>",
                list(lowest[..*rank].iter().map(i32::to_string).collect())
            ));
        }
        let children =
            self.layout.subtree(n).skip(1).filter(|&child| self.layout.parent(child) == n);
        arguments.extend(children.map(|child| self.declaration(child)));
        format!("{template}<{}>", list(arguments))
    }
}
