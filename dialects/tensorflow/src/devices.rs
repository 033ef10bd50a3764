//! The names of devices, such as `/job:worker/replica:0/task:1/device:TPU:2`.

use std::fmt;

/// A device name. Each field may be unset, or `*`.
#[doc(alias = "ParsedName")]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Device<'a> {
    pub(super) job: Option<&'a str>,
    pub(super) replica: Option<u32>,
    pub(super) task: Option<u32>,
    pub(super) kind: Option<&'a str>,
    pub(super) id: Option<u32>,
}

/// A field that is unset or well-formed.
fn field<'a, T>(text: &'a str, parse: impl Fn(&'a str) -> Option<T>) -> Option<Option<T>> {
    if text == "*" { Some(None) } else { parse(text).map(Some) }
}

fn word(text: &str) -> Option<&str> {
    let is_word = text.starts_with(|it: char| it.is_ascii_alphabetic())
        && text.bytes().all(|it| it.is_ascii_alphanumeric() || it == b'_');
    is_word.then_some(text)
}

fn number(text: &str) -> Option<u32> {
    text.parse().ok().filter(|_| !text.starts_with('+'))
}

impl<'a> Device<'a> {
    /// Reads fields in any order, and the old spellings `/cpu:0` and `/gpu:0`.
    pub(super) fn parse(name: &'a str) -> Option<Self> {
        let mut device = Self::default();
        if matches!(name, "" | "/") {
            return Some(device);
        }
        for part in name.strip_prefix('/')?.split('/') {
            match part.split_once(':')? {
                ("job", job) => device.job = field(job, word)?,
                ("replica", replica) => device.replica = field(replica, number)?,
                ("task", task) => device.task = field(task, number)?,
                ("cpu" | "CPU", id) => (device.kind, device.id) = (Some("CPU"), field(id, number)?),
                ("gpu" | "GPU", id) => (device.kind, device.id) = (Some("GPU"), field(id, number)?),
                ("device", rest) => {
                    let (kind, id) = rest.split_once(':').unwrap_or((rest, "*"));
                    (device.kind, device.id) = (field(kind, word)?, field(id, number)?);
                }
                _ => return None,
            }
        }
        Some(device)
    }

    /// This name, with its unset fields taken from `other`.
    pub(super) fn or(self, other: Self) -> Self {
        Self {
            job: self.job.or(other.job),
            replica: self.replica.or(other.replica),
            task: self.task.or(other.task),
            kind: self.kind.or(other.kind),
            id: self.id.or(other.id),
        }
    }
}

impl fmt::Display for Device<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.job.map_or(Ok(()), |job| write!(f, "/job:{job}"))?;
        self.replica.map_or(Ok(()), |replica| write!(f, "/replica:{replica}"))?;
        self.task.map_or(Ok(()), |task| write!(f, "/task:{task}"))?;
        match (self.kind, self.id) {
            (Some(kind), Some(id)) => write!(f, "/device:{kind}:{id}"),
            (Some(kind), None) => write!(f, "/device:{kind}:*"),
            (None, _) => Ok(()),
        }
    }
}
