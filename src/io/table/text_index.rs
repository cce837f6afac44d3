//! A hash index from text to its key, for text that is stored elsewhere.

use std::hash::BuildHasher;

use hashbrown::HashTable;

/// The longest text that an entry holds itself. Most ids fit, so a lookup has one cache miss, not two.
const MAX_INLINE_BYTES: usize = 11;
/// The longest text that can be indexed.
pub const MAX_INDEXED_BYTES: usize = (1 << 24) - 1;
const EXTERNAL_TAG: u8 = u8::MAX;

/// Short text followed by its length, or else an offset, a length and [`EXTERNAL_TAG`].
#[derive(Clone, Copy, PartialEq, Eq)]
struct TextHandle([u8; MAX_INLINE_BYTES + 1]);

impl TextHandle {
    /// Creates the handle of `text`, which is at `offset` in the buffer.
    #[inline]
    fn new(text: &[u8], offset: usize) -> Self {
        let mut bytes = [0; MAX_INLINE_BYTES + 1];
        if text.len() <= MAX_INLINE_BYTES {
            bytes[..text.len()].copy_from_slice(text);
            bytes[MAX_INLINE_BYTES] = text.len() as u8;
        } else {
            bytes[..8].copy_from_slice(&(offset as u64).to_le_bytes());
            bytes[8..].copy_from_slice(&(text.len() as u32).to_le_bytes());
            bytes[MAX_INLINE_BYTES] = EXTERNAL_TAG;
        }
        Self(bytes)
    }

    #[inline]
    fn get_text<'a>(&'a self, buffer: &'a [u8]) -> &'a [u8] {
        match self.0 {
            [offset @ .., low, middle, high, EXTERNAL_TAG] => {
                let length = u32::from_le_bytes([low, middle, high, 0]) as usize;
                &buffer[u64::from_le_bytes(offset) as usize..][..length]
            }
            [.., length] => &self.0[..length.into()],
        }
    }
}

/// Maps text to a `u32`. Each call takes the buffer that holds the inserted text.
#[derive(Default)]
pub struct TextIndex {
    entries: HashTable<(TextHandle, u32)>,
    hasher: foldhash::fast::RandomState,
}

impl TextIndex {
    #[inline]
    pub fn find(&self, text: &str, buffer: &str) -> Option<u32> {
        let (text, hash) = (text.as_bytes(), self.hasher.hash_one(text.as_bytes()));
        let entry = if text.len() <= MAX_INLINE_BYTES {
            let handle = TextHandle::new(text, 0);
            self.entries.find(hash, |entry| entry.0 == handle)
        } else {
            self.entries.find(hash, |entry| entry.0.get_text(buffer.as_bytes()) == text)
        };
        entry.map(|entry| entry.1)
    }

    /// Inserts the new text from `offset` to the end of `buffer`, of at most [`MAX_INDEXED_BYTES`].
    pub fn insert(&mut self, buffer: &str, offset: usize, key: u32) {
        let (buffer, hasher) = (buffer.as_bytes(), &self.hasher);
        let compute_hash = |entry: &(TextHandle, u32)| hasher.hash_one(entry.0.get_text(buffer));
        let entry = (TextHandle::new(&buffer[offset..], offset), key);
        self.entries.insert_unique(compute_hash(&entry), entry, compute_hash);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_inline_and_external_text_after_growth() {
        let texts: Vec<String> =
            (0..300).map(|length| "é".repeat(length / 2) + &"\0"[..length % 2]).collect();
        let (mut index, mut buffer) = (TextIndex::default(), String::new());
        for (key, text) in (0..).zip(&texts) {
            assert_eq!(index.find(text, &buffer), None);
            buffer.push_str(text);
            index.insert(&buffer, buffer.len() - text.len(), key);
        }
        assert!((0..).zip(&texts).all(|(key, text)| index.find(text, &buffer) == Some(key)));
    }
}
