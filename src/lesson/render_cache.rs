//! The LRU cache of a figure's intermediate results.

use std::num::NonZeroUsize;
use std::rc::Rc;

use lru::LruCache;

use crate::Result;

const CACHE_CAPACITY: NonZeroUsize = NonZeroUsize::new(12).unwrap();

/// Holds the [`CACHE_CAPACITY`] most recently used results, by a key that identifies their inputs.
pub struct RenderCache<T>(LruCache<String, Rc<T>>);

impl<T> Default for RenderCache<T> {
    fn default() -> Self {
        Self(LruCache::new(CACHE_CAPACITY))
    }
}

impl<T> RenderCache<T> {
    /// Returns the entry for `key`, calling `compute` on a miss. Errors are not cached.
    pub fn get_or_try_insert_with(
        &mut self,
        key: String,
        compute: impl FnOnce() -> Result<T>,
    ) -> Result<Rc<T>> {
        self.0.try_get_or_insert(key, || compute().map(Rc::new)).cloned()
    }
}
