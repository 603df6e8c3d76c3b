//! One piece of work, and when it ran.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32};
use std::time::Duration;

/// Streams pose as threads, with numbers beyond any that Linux gives.
const FIRST_STREAM_TRACK: u32 = 1 << 22;

/// What a stream was given.
pub enum Activity {
    Launch { variant: Arc<Variant>, grid: [u32; 3] },
    Transfer { name: &'static str, bytes: usize },
    Library(&'static str),
}

/// A kernel with one shape of block.
#[derive(Debug)]
pub struct Variant {
    pub name: Arc<str>,
    pub block: [u32; 3],
    /// Its form, and then a line for each slow place. It is empty for a GPU.
    pub explanation: Vec<String>,
}

/// When one launch, copy or fill ran.
pub struct Span {
    pub activity: Activity,
    pub track: Arc<StreamTrack>,
    pub start: Duration,
    pub duration: Duration,
    pub ending: Ending,
}

/// How much is known of a span.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Ending {
    Complete,
    /// It was running at a fault or at the exit, and counts until the host learned of that.
    CutShort,
    /// It never started, or a GPU that has faulted will not say. It counts as taking no time.
    NotTimed,
}

/// A stream's row.
pub struct StreamTrack {
    pub number: u32,
    device: usize,
    stream: u64,
    pub is_named: AtomicBool,
}

impl Ending {
    /// What tables and traces call work of this name that ended so.
    pub fn label(self, name: &str) -> String {
        match self {
            Self::Complete => name.into(),
            Self::CutShort => format!("{name} (cut short)"),
            Self::NotTimed => format!("{name} (not timed)"),
        }
    }
}

impl StreamTrack {
    pub fn new(device: usize, stream: u64) -> Self {
        static NEXT: AtomicU32 = AtomicU32::new(FIRST_STREAM_TRACK);
        Self { number: NEXT.fetch_add(1, Relaxed), device, stream, is_named: false.into() }
    }

    pub fn default_name(&self) -> String {
        let name = match self.stream {
            0 => "default stream".into(),
            id => format!("stream {id}"),
        };
        if self.device == 0 { name } else { format!("{name} of device {}", self.device) }
    }
}
