//! The names of devices, such as `/job:worker/replica:0/task:1/device:TPU:2`.

use std::fmt;

/// A device name. A field is `None` if it is left out, or is `*`.
#[doc(alias = "ParsedName")]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Device<'a> {
    pub(crate) job: Option<&'a str>,
    pub(crate) replica: Option<u32>,
    pub(crate) task: Option<u32>,
    pub(crate) kind: Option<&'a str>,
    pub(crate) id: Option<u32>,
}

/// A device name does not follow the syntax.
struct Malformed;

/// Reads a field that is an identifier or `*`.
fn word(text: &str) -> Result<Option<&str>, Malformed> {
    if text == "*" {
        return Ok(None);
    }
    let is_word = text.starts_with(|first: char| first.is_ascii_alphabetic())
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    if is_word { Ok(Some(text)) } else { Err(Malformed) }
}

/// Reads a field that is a number without a sign, or `*`.
fn number(text: &str) -> Result<Option<u32>, Malformed> {
    match text.parse() {
        Ok(number) if !text.starts_with('+') => Ok(Some(number)),
        _ if text == "*" => Ok(None),
        _ => Err(Malformed),
    }
}

impl<'a> Device<'a> {
    /// Reads fields in any order, and the old spellings `/cpu:0` and `/gpu:0`.
    pub(crate) fn parse(name: &'a str) -> Option<Self> {
        let mut device = Self::default();
        if matches!(name, "" | "/") {
            return Some(device);
        }
        for part in name.strip_prefix('/')?.split('/') {
            let (key, value) = part.split_once(':')?;
            device.set_field(key, value).ok()?;
        }
        Some(device)
    }

    fn set_field(&mut self, key: &str, value: &'a str) -> Result<(), Malformed> {
        match key {
            "job" => self.job = word(value)?,
            "replica" => self.replica = number(value)?,
            "task" => self.task = number(value)?,
            "cpu" | "CPU" => self.set_kind_and_id("CPU", value)?,
            "gpu" | "GPU" => self.set_kind_and_id("GPU", value)?,
            "device" => {
                let (kind, id) = value.split_once(':').unwrap_or((value, "*"));
                self.set_kind_and_id(kind, id)?;
            }
            _ => return Err(Malformed),
        }
        Ok(())
    }

    fn set_kind_and_id(&mut self, kind: &'a str, id: &str) -> Result<(), Malformed> {
        self.kind = word(kind)?;
        self.id = number(id)?;
        Ok(())
    }

    /// This name, with its unset fields taken from `other`.
    pub(crate) fn or(self, other: Self) -> Self {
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
        if let Some(job) = self.job {
            write!(f, "/job:{job}")?;
        }
        if let Some(replica) = self.replica {
            write!(f, "/replica:{replica}")?;
        }
        if let Some(task) = self.task {
            write!(f, "/task:{task}")?;
        }
        match (self.kind, self.id) {
            (Some(kind), Some(id)) => write!(f, "/device:{kind}:{id}"),
            (Some(kind), None) => write!(f, "/device:{kind}:*"),
            (None, _) => Ok(()),
        }
    }
}
