//! Software prefetching, which needs `unsafe`.
//!
//! On a large graph nearly every access to per-node data is a cache miss. A loop that branches on
//! the loaded values stalls on each miss in turn; prefetching a batch first overlaps dozens of
//! misses. Local moving, label propagation, ego-splitting and matrix factorisation do so. A
//! prefetch changes no result, and halves the time of Louvain and label propagation on 3.7 million
//! nodes (see `docs/benchmarks.md`).

/// The node count from which prefetching is enabled. Below it, per-node arrays fit in the cache.
pub(crate) const PREFETCH_NODE_THRESHOLD: usize = 50_000;

/// Whether [`prefetch_element`] compiles to a prefetch instruction. On other targets, such as WebAssembly,
/// it is a load. Loads overlap only if they are close together, in a loop that does nothing else.
pub(crate) const HAS_PREFETCH_INSTRUCTION: bool = cfg!(target_arch = "x86_64");

/// Starts loading `items[index]` into the CPU cache. An `index` out of bounds is allowed.
#[inline(always)]
pub(crate) fn prefetch_element<T: Copy>(items: &[T], index: usize) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: `_mm_prefetch` needs SSE, which is part of the x86-64 baseline. It is only a hint and
    // never faults, so the address need not be valid; `wrapping_add` is defined for any `index`.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(items.as_ptr().wrapping_add(index).cast());
    }
    #[cfg(not(target_arch = "x86_64"))]
    if let Some(item) = items.get(index).filter(|_| size_of::<T>() > 0) {
        // SAFETY: `item` is a reference to a value of non-zero size, so its first byte is readable.
        // That byte may be padding, which `MaybeUninit<u8>` permits.
        unsafe { std::ptr::from_ref(item).cast::<std::mem::MaybeUninit<u8>>().read_volatile() };
    }
}
