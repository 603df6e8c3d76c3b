//! An executable on the CPU: its independent branches run side by side, each on a stream.

use super::Work;
use super::on_driver::Leaf;
use crate::Result;
use crate::core::{Stream, StreamKind};

/// Further branches wait their turn.
const MAX_BRANCHES: usize = 32;

/// The streams beside the one that a graph is launched on.
#[derive(Default)]
pub(super) struct Branches(Vec<Stream>);

/// The branch of each step. A step goes on where one that it follows is the last so far.
fn assign(leaves: &[Leaf<'_>]) -> Vec<usize> {
    let (mut branches, mut lasts) = (Vec::<usize>::new(), Vec::<usize>::new());
    for (position, leaf) in leaves.iter().enumerate() {
        let open =
            leaf.after.iter().filter(|&&it| lasts[branches[it]] == it).map(|&it| branches[it]);
        let branch = open.min().unwrap_or(if lasts.len() < MAX_BRANCHES {
            lasts.len()
        } else {
            position % MAX_BRANCHES
        });
        lasts.resize(lasts.len().max(branch + 1), 0);
        lasts[branch] = position;
        branches.push(branch);
    }
    branches
}

impl Branches {
    /// # Safety
    /// As for [`Work::submit`].
    pub unsafe fn submit(&mut self, main: &Stream, leaves: &[Leaf<'_>]) -> Result<()> {
        let branches = assign(leaves);
        let count = branches.iter().copied().max().unwrap_or(0);
        while self.0.len() < count {
            self.0.push(Stream::new(main.context(), StreamKind::NonBlocking)?);
        }
        let others = &self.0[..count];
        let mut is_awaited = vec![false; leaves.len()];
        for (leaf, branch) in leaves.iter().zip(&branches) {
            leaf.after.iter().for_each(|&it| is_awaited[it] |= branches[it] != *branch);
        }
        if count > 0 {
            let start = main.mark()?;
            others.iter().try_for_each(|other| other.submit(|queue| queue.wait(&start)))?;
        }
        let mut ends = vec![None; leaves.len()];
        let result =
            leaves.iter().zip(&branches).enumerate().try_for_each(|(position, (leaf, &branch))| {
                let stream = branch.checked_sub(1).map_or(main, |it| &others[it]);
                for end in leaf
                    .after
                    .iter()
                    .filter(|&&it| branches[it] != branch)
                    .filter_map(|&it| ends[it].as_ref())
                {
                    stream.submit(|queue| queue.wait(end))?;
                }
                // SAFETY: the contract is the same, since it comes after all that it follows.
                unsafe { Work::submit(leaf.work, stream) }?;
                ends[position] = is_awaited[position].then(|| stream.mark()).transpose()?;
                Ok(())
            });
        let joined = others.iter().try_for_each(|other| main.follow(main.context(), other.mark()?));
        result.and(joined)
    }
}
