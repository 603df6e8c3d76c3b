//! The line of the program that the host is running.

use std::backtrace::Backtrace;
use std::sync::Arc;

/// Where the host was at some time. Only a report pays for looking that up.
#[derive(Clone, Default)]
pub struct Source(Option<Arc<Backtrace>>);

impl Source {
    /// Where this thread is now.
    pub fn here() -> Self {
        Self(Some(Backtrace::force_capture().into()))
    }

    /// The innermost line of the program's own source, with its text. Frames before that of
    /// `instruction` are left out.
    pub(super) fn line(&self, instruction: Option<u64>) -> Option<(String, String)> {
        let trace = self.0.clone()?;
        // Reading debug information takes more stack than this thread may have.
        let trace =
            std::thread::Builder::new().spawn(move || format!("{trace:#}")).ok()?.join().ok()?;
        // In this form a frame is its address and its function, and on the next line its place.
        let address = instruction.map_or(String::new(), |it| format!("{it:#x} "));
        trace.lines().skip_while(|line| !line.contains(&address)).find_map(|line| {
            let mut parts = line.trim().strip_prefix("at ")?.split(':');
            let (file, line) = (parts.next()?, parts.next()?.parse().ok()?);
            let is_wrapper = ["/include/offramp/", "/offramp/include-", "/thrust/"]
                .iter()
                .any(|it| file.contains(it));
            let is_own = !file.starts_with("/usr/")
                && !is_wrapper
                && (instruction.is_some() || !file.ends_with(".rs"));
            Some((
                format!("{file}:{line}"),
                offramp_ptx::source_text(file, line).filter(|_| is_own)?,
            ))
        })
    }
}
