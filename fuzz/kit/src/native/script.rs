//! The commands that the driver follows, and the output that they must give.
//!
//! The driver keeps addresses in *slots*. Slot 0 has the frame of the current stop.

use regionir::prelude::*;
use regionir::{Float, FloatFormat};

use crate::interpret::recording::{Action, Place, Provider, Recording};

/// The first of the five words of a command. Each has a *place*, which is a slot and an offset, and
/// then two more words: `a` and `b`. `driver.mlir` has the same numbers.
#[derive(Clone, Copy)]
enum Command {
    /// Returns to the program.
    End = 0,
    /// Prints `a` bytes from the place.
    Print = 1,
    /// Writes the `a` low bytes of `b` to the place.
    Write = 2,
    /// Sets slot `a` to the pointer at the place, less `b`.
    Learn = 3,
    /// Writes slot `a`, plus `b`, to the place.
    Point = 4,
    /// Prints the distance from slot `a` to the pointer at the place.
    Measure = 5,
    /// Sets slot `a` to `b` new bytes.
    Allocate = 6,
    /// Copies `b` bytes from the place to slot `a`.
    Copy = 7,
}

/// A part of the output.
struct Expectation {
    /// The index of the run, and of the stop in it.
    run: usize,
    stop: usize,
    callee: Option<Ident>,
    subject: Subject,
    value: Expected,
}

enum Subject {
    /// Which function has been called.
    Callee,
    Frame {
        offset: i64,
    },
    Memory {
        provider: Provider,
        offset: i64,
    },
}

enum Expected {
    Bytes(Vec<u8>),
    Nan(FloatFormat),
}

/// The script for some runs of one program.
#[derive(Default)]
pub(crate) struct Script {
    /// Each stop is the number of its callee, and then commands.
    pub words: Vec<i64>,
    /// The symbols whose addresses the driver must put in slots, each with its slot.
    pub symbols: HandleMap<Ident, usize>,
    /// The external functions that are called. Their numbers start at 1. An entry point has 0.
    pub callees: HandleMap<Ident, i64>,
    /// The highest slot.
    pub last_slot: usize,
    /// The slot with a copy of each global that is not constant, and its size.
    saved_globals: HandleMap<Ident, (usize, u64)>,
    expectations: Vec<Expectation>,
}

/// The first difference between the output of native code and what the interpreter expects.
pub(crate) struct Difference {
    /// The index of the run.
    pub run: usize,
    /// What differs, in words that stay the same while the program is reduced.
    pub kind: &'static str,
    pub message: String,
}

impl Script {
    pub(crate) fn new(recordings: &[&Recording]) -> Self {
        let mut script = Self::default();
        for &provider in recordings.iter().flat_map(|recording| &recording.objects) {
            if let Provider::Symbol { name, writable_size } = provider
                && !script.symbols.contains_key(name)
            {
                let slot = script.new_slot();
                script.symbols.insert(name, slot);
                if writable_size > 0 {
                    let copy = script.new_slot();
                    script.saved_globals.insert(name, (copy, writable_size));
                }
            }
        }
        for (run, recording) in recordings.iter().enumerate() {
            script.add_run(run, recording);
        }
        script
    }

    fn new_slot(&mut self) -> usize {
        self.last_slot += 1;
        self.last_slot
    }

    fn add(&mut self, command: Command, (slot, offset): (usize, i64), a: usize, b: i64) {
        self.words.extend([command as i64, slot as i64, offset, a as i64, b]);
    }

    fn add_run(&mut self, run: usize, recording: &Recording) {
        let mut slots = vec![None; recording.objects.len()];
        for (stop_index, stop) in recording.stops.iter().enumerate() {
            let next_number = self.callees.len() as i64 + 1;
            let number = stop
                .callee
                .map_or(0, |name| *self.callees.get_or_insert_with(name, || next_number));
            self.words.push(number);
            let expect = |subject, value| Expectation {
                run,
                stop: stop_index,
                callee: stop.callee,
                subject,
                value,
            };
            self.expectations.push(expect(Subject::Callee, Expected::Bytes(vec![number as u8])));
            if stop_index == 0 {
                self.reset_globals(run);
            }
            for action in &stop.actions {
                if let Some((place, value)) = self.add_action(action, recording, &mut slots) {
                    let Place { object, offset } = place;
                    let subject = object.map_or(Subject::Frame { offset }, |object| {
                        Subject::Memory { provider: recording.objects[object], offset }
                    });
                    self.expectations.push(expect(subject, value));
                }
            }
            self.add(Command::End, (0, 0), 0, 0);
        }
    }

    /// The first run saves the initial values of the globals, and the others restore them.
    fn reset_globals(&mut self, run: usize) {
        for (name, &(copy, size)) in self.saved_globals.clone().iter() {
            let global = self.symbols[name];
            if run == 0 {
                self.add(Command::Allocate, (0, 0), copy, size as i64);
                self.add(Command::Copy, (global, 0), copy, size as i64);
            } else {
                self.add(Command::Copy, (copy, 0), global, size as i64);
            }
        }
    }

    /// The slot and the offset of `place`. `slots` has the slot of each object that has one so far.
    fn locate(
        &mut self,
        place: Place,
        recording: &Recording,
        slots: &mut [Option<usize>],
    ) -> (usize, i64) {
        /// `malloc` need not align a smaller object to this.
        const ALIGNMENT: u64 = 16;
        let Some(object) = place.object else { return (0, place.offset) };
        let slot = *slots[object].get_or_insert_with(|| match recording.objects[object] {
            Provider::Symbol { name, .. } => self.symbols[name],
            Provider::Program => self.new_slot(),
            Provider::Outside { size } => {
                let slot = self.new_slot();
                self.add(Command::Allocate, (0, 0), slot, size.max(ALIGNMENT) as i64);
                slot
            }
        });
        (slot, place.offset)
    }

    /// Adds the commands for `action`, and gives what they print.
    fn add_action(
        &mut self,
        action: &Action,
        recording: &Recording,
        slots: &mut [Option<usize>],
    ) -> Option<(Place, Expected)> {
        let place = action.place();
        let at = self.locate(place, recording, slots);
        match *action {
            Action::Expect { ref bytes, .. } => {
                self.add(Command::Print, at, bytes.len(), 0);
                return Some((place, Expected::Bytes(bytes.clone())));
            }
            Action::ExpectNan { format, .. } => {
                self.add(Command::Print, at, Expected::Nan(format).size(), 0);
                return Some((place, Expected::Nan(format)));
            }
            Action::ExpectPointer { target, .. } => {
                // Where the program puts its own objects is not known until it passes one out.
                let is_new = target.object.is_some_and(|object| {
                    matches!(recording.objects[object], Provider::Program)
                        && slots[object].is_none()
                });
                let (slot, offset) = self.locate(target, recording, slots);
                if is_new {
                    self.add(Command::Learn, at, slot, offset);
                } else {
                    self.add(Command::Measure, at, slot, 0);
                    return Some((place, Expected::Bytes(offset.to_le_bytes().into())));
                }
            }
            Action::Write { ref bytes, .. } => {
                for (offset, chunk) in (at.1..).step_by(8).zip(bytes.chunks(8)) {
                    let word =
                        chunk.iter().rev().fold(0, |word, &byte| word << 8 | i64::from(byte));
                    self.add(Command::Write, (at.0, offset), chunk.len(), word);
                }
            }
            Action::WritePointer { target, .. } => {
                let (slot, offset) = self.locate(target, recording, slots);
                self.add(Command::Point, at, slot, offset);
            }
        }
        None
    }

    /// Compares the `output` of native code with what the runs have done.
    pub(crate) fn first_difference(&self, ctx: &Context, mut output: &[u8]) -> Option<Difference> {
        for expectation in &self.expectations {
            let actual = output.split_off(..expectation.value.size());
            if !actual.is_some_and(|actual| expectation.value.accepts(actual)) {
                return Some(expectation.describe(ctx, actual));
            }
        }
        let run = self.expectations.last()?.run;
        let kind = "prints more";
        (!output.is_empty()).then(|| Difference { run, kind, message: kind.into() })
    }
}

impl Expected {
    fn size(&self) -> usize {
        match self {
            Self::Bytes(bytes) => bytes.len(),
            Self::Nan(format) => format.width().div_ceil(8) as usize,
        }
    }

    fn accepts(&self, actual: &[u8]) -> bool {
        match self {
            Self::Bytes(bytes) => bytes == actual,
            Self::Nan(format) => {
                let bits = actual.iter().rev().fold(0, |bits, &byte| bits << 8 | u128::from(byte));
                Float::from_bits(*format, bits).to_f64().is_nan()
            }
        }
    }
}

impl Expectation {
    fn describe(&self, ctx: &Context, actual: Option<&[u8]>) -> Difference {
        let stop = match self.callee {
            Some(name) => format!("external call {}, of @{}", self.stop, name.display(ctx)),
            None => "the return".to_owned(),
        };
        let (kind, place) = match (&self.subject, actual) {
            (_, None) | (Subject::Callee, _) => {
                let message = format!("does not get to {stop}");
                return Difference { run: self.run, kind: "makes other calls", message };
            }
            (Subject::Frame { offset }, _) if self.callee.is_some() => {
                ("passes other arguments", format!("byte {offset} of the arguments"))
            }
            (Subject::Frame { offset }, _) => {
                ("returns other results", format!("byte {offset} of the results"))
            }
            (Subject::Memory { provider, offset }, _) => {
                let object = match provider {
                    Provider::Symbol { name, .. } => format!("@{}", name.display(ctx)),
                    Provider::Program => "an allocation".to_owned(),
                    Provider::Outside { .. } => "memory that it was given".to_owned(),
                };
                ("leaves other values in memory", format!("byte {offset} of {object}"))
            }
        };
        let expected = match &self.value {
            Expected::Bytes(bytes) => format!("{bytes:02x?}"),
            Expected::Nan(_) => "a NaN".to_owned(),
        };
        let actual = actual.unwrap_or_default();
        let message = format!(
            "{kind}.\nAt {stop}, it has {actual:02x?} from {place}, in place of {expected}"
        );
        Difference { run: self.run, kind, message }
    }
}
