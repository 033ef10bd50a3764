//! Files that no writer would make, assembled from numbers.

/// The code that starts each kind of builtin entry.
pub(crate) mod code {
    pub(crate) const ARRAY: u64 = 0;
    pub(crate) const DICT: u64 = 1;
    pub(crate) const STRING: u64 = 2;
    pub(crate) const UNIT: u64 = 7;
    pub(crate) const CALL_SITE: u64 = 10;
    pub(crate) const POINT: u64 = 11;
    pub(crate) const FUSED: u64 = 12;
    pub(crate) const UNKNOWN_LOC: u64 = 15;
    pub(crate) const DENSE_ARRAY: u64 = 17;
    pub(crate) const DENSE: u64 = 18;

    pub(crate) const INT_TYPE: u64 = 0;
    pub(crate) const TENSOR_TYPE: u64 = 13;
    pub(crate) const TUPLE_TYPE: u64 = 15;
    pub(crate) const VECTOR_TYPE: u64 = 19;
}

pub(crate) fn encode(numbers: &[u64]) -> Vec<u8> {
    let mut bytes = Vec::new();
    for &number in numbers {
        match (1..=8).find(|len| number >> (7 * len) == 0) {
            Some(len) => bytes.extend(&((number << 1 | 1) << (len - 1)).to_le_bytes()[..len]),
            None => bytes.extend([0].into_iter().chain(number.to_le_bytes())),
        }
    }
    bytes
}

/// `code`, the number of `items`, and the items.
pub(crate) fn list(code: u64, items: &[u64]) -> Vec<u64> {
    [&[code, items.len() as u64], items].concat()
}

/// A file whose only op name is `t.op`. All its entries are builtin, and attribute 0 is the unknown
/// location.
#[derive(Clone)]
pub(crate) struct CraftedFile {
    attrs: Vec<Vec<u8>>,
    types: Vec<Vec<u8>>,
}

impl CraftedFile {
    pub(crate) fn new() -> Self {
        Self { attrs: vec![encode(&[code::UNKNOWN_LOC])], types: Vec::new() }
    }

    /// Adds an attribute or a location, and returns its index.
    pub(crate) fn attr(&mut self, numbers: &[u64]) -> u64 {
        self.attrs.push(encode(numbers));
        self.attrs.len() as u64 - 1
    }

    /// Adds a type, and returns its index.
    pub(crate) fn ty(&mut self, numbers: &[u64]) -> u64 {
        self.types.push(encode(numbers));
        self.types.len() as u64 - 1
    }

    /// The file, with one op that has the attribute at `index`.
    pub(crate) fn with_op_holding(mut self, index: u64) -> Vec<u8> {
        let key = self.attr(&[code::STRING, 1]);
        let dict = self.attr(&[code::DICT, 1, key, index]);
        self.with_ops(&[b"\x05\x01\x01\x01", &encode(&[dict])[..]].concat())
    }

    /// The file, with this section of `ops`.
    pub(crate) fn with_ops(self, ops: &[u8]) -> Vec<u8> {
        let entries = [self.attrs.as_slice(), &self.types].concat();
        let mut sizes = vec![self.attrs.len() as u64, self.types.len() as u64];
        sizes.extend([0, entries.len() as u64]);
        sizes.extend(entries.iter().map(|entry| (entry.len() as u64) << 1 | 1));
        let sections: [(u8, &[u8]); 6] = [
            (0, b"\x07\x07\x05\x11builtin\0t\0op\0"),
            (1, b"\x05\x01\x05\x03\x03\x03\x09"),
            (3, &encode(&sizes)),
            (2, &entries.concat()),
            (4, ops),
            (8, b"\x01"),
        ];
        let mut file = b"ML\xEFR\x0D\0".to_vec();
        for (id, contents) in sections {
            file.push(id);
            file.extend(encode(&[contents.len() as u64]));
            file.extend(contents);
        }
        file
    }
}
