//! Caching of job outputs.

use lru::LruCache;

use super::{CacheKey, JobOutput};

/// A cache of job outputs that outlives a study. It may evict any entry. `()` caches nothing.
pub trait JobCache {
    /// Returns the output stored under `key`.
    fn get(&mut self, key: CacheKey) -> Option<JobOutput>;

    /// Stores `output` under `key`.
    fn put(&mut self, key: CacheKey, output: &JobOutput);
}

impl JobCache for () {
    fn get(&mut self, _: CacheKey) -> Option<JobOutput> {
        None
    }

    fn put(&mut self, _: CacheKey, _: &JobOutput) {}
}

/// An in-memory LRU cache of job outputs, bounded by their serialized size.
#[derive(Debug)]
pub struct MemoryJobCache {
    capacity_bytes: usize,
    used_bytes: usize,
    /// The serialized outputs. They are bounded by `capacity_bytes`, not by count.
    entries: LruCache<CacheKey, Vec<u8>>,
}

impl MemoryJobCache {
    /// Creates a cache of at most `capacity_bytes` bytes.
    pub fn new(capacity_bytes: usize) -> Self {
        Self { capacity_bytes, used_bytes: 0, entries: LruCache::unbounded() }
    }
}

impl JobCache for MemoryJobCache {
    fn get(&mut self, key: CacheKey) -> Option<JobOutput> {
        postcard::from_bytes(self.entries.get(&key)?).ok()
    }

    fn put(&mut self, key: CacheKey, output: &JobOutput) {
        let Some(bytes) =
            postcard::to_stdvec(output).ok().filter(|bytes| bytes.len() <= self.capacity_bytes)
        else {
            return;
        };
        self.used_bytes += bytes.len();
        self.used_bytes -= self.entries.put(key, bytes).map_or(0, |replaced| replaced.len());
        while self.used_bytes > self.capacity_bytes
            && let Some((_, evicted)) = self.entries.pop_lru()
        {
            self.used_bytes -= evicted.len();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn evicts_least_recently_used_output() {
        let output = JobOutput::Scored(std::collections::BTreeMap::new(), 1.0);
        let mut cache = MemoryJobCache::new(2 * postcard::to_stdvec(&output).unwrap().len());
        cache.put(CacheKey(1), &output);
        cache.put(CacheKey(2), &output);
        assert_eq!(cache.get(CacheKey(1)), Some(output.clone()));
        cache.put(CacheKey(3), &output);
        assert_eq!([1, 2, 3].map(|key| cache.get(CacheKey(key)).is_some()), [true, false, true]);
    }
}
