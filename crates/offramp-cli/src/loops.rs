//! Lends the analysis of loops to the toolchain, which does not depend on it.

use std::path::Path;

use offramp_loops::Offloaded;
use offramp_toolchain::Loops;

struct Found(Offloaded);

pub fn find(source: &[u8], clang: &Path, flags: &[String]) -> Result<Box<dyn Loops>, String> {
    Ok(Box::new(Found(offramp_loops::offload(source, clang, flags)?)))
}

impl Loops for Found {
    fn remarks(&self) -> &[String] {
        &self.0.remarks
    }

    fn kernels(&self) -> &str {
        &self.0.kernels
    }

    fn launchers(&self) -> &str {
        &self.0.launchers
    }

    fn host_source(&self, image: &[u8]) -> Vec<u8> {
        self.0.host_source(image)
    }
}
