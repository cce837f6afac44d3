//! Lazily computed values that the rows of a study share between threads.

use std::num::NonZeroUsize;
use std::sync::{Arc, Mutex, PoisonError};

use lru::LruCache;

use super::Split;
use crate::Result;

/// A value that is computed on first use. Unlike a `OnceLock`, its initialiser can fail.
pub(super) struct LazyValue<T>(Mutex<Option<Arc<T>>>);

impl<T> Default for LazyValue<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T> LazyValue<T> {
    /// Returns the value, and calls `initialise` if there is none. Other threads block meanwhile.
    /// An error, such as a cancellation, is not cached.
    pub fn get_or_try_init(&self, initialise: impl FnOnce() -> Result<T>) -> Result<Arc<T>> {
        let mut cached = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(value) = &*cached {
            return Ok(value.clone());
        }
        Ok(cached.insert(Arc::new(initialise()?)).clone())
    }
}

/// One [`LazyValue`] for each of the most recently used splits, which every row requests in turn.
pub(super) struct SplitCache<T>(Mutex<LruCache<Split, Arc<LazyValue<T>>>>);

impl<T> Default for SplitCache<T> {
    fn default() -> Self {
        const CAPACITY: NonZeroUsize = NonZeroUsize::new(5).unwrap();
        Self(Mutex::new(LruCache::new(CAPACITY)))
    }
}

impl<T> SplitCache<T> {
    pub fn get_or_insert_with(&self, split: Split, prepare: impl FnOnce() -> T) -> Arc<T> {
        self.try_get_or_insert_with(split, || Ok(prepare())).expect("`prepare` is infallible")
    }

    /// As [`Self::get_or_insert_with`], for a `prepare` that can fail or be cancelled.
    pub fn try_get_or_insert_with(
        &self,
        split: Split,
        prepare: impl FnOnce() -> Result<T>,
    ) -> Result<Arc<T>> {
        let mut entries = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let entry = entries.get_or_insert(split, Arc::default).clone();
        drop(entries);
        entry.get_or_try_init(prepare)
    }
}
