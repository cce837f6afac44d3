//! A wrapper of the system allocator that requests transparent huge pages for large allocations.
//!
//! Traversing a graph of millions of nodes makes random accesses to arrays that span far more 4 KiB
//! pages than the TLB can map. Many Linux systems provide huge pages only on `madvise`. On graphs
//! of that size, they were measured to save over 10% of the running time.

use std::alloc::{GlobalAlloc, Layout, System};
use std::ptr::null_mut;

/// Minimum allocation size in bytes. A smaller one gains little and wastes much of its last page.
const HUGE_PAGE_THRESHOLD: usize = 4 << 20;

/// The global allocator of the `commlab` binary. The library does not install it.
pub struct HugePageAllocator;

fn advise_huge_pages(pointer: *mut u8, size: usize) -> *mut u8 {
    if size >= HUGE_PAGE_THRESHOLD && !pointer.is_null() {
        // The range includes the allocator's header and padding, so that the kernel does not split
        // the mapping and `mremap` can still grow it without a copy.
        let page_offset = pointer.addr() % 4096;
        // SAFETY: `MADV_HUGEPAGE` changes no contents or permissions, and failure is harmless.
        unsafe {
            libc::madvise(
                pointer.wrapping_sub(page_offset).cast(),
                page_offset + size + 8,
                libc::MADV_HUGEPAGE,
            )
        };
    }
    pointer
}

/// Returns whether `layout` gets its own mapping instead of memory from `System`.
///
/// To align an array of SIMD vectors, glibc requests slightly more than the size of a freed array
/// of the same length. It therefore seldom reuses such blocks, and its heap grows severalfold.
fn requires_mmap(layout: Layout) -> bool {
    layout.size() >= HUGE_PAGE_THRESHOLD && (32..=4096).contains(&layout.align())
}

/// Returns `size` zeroed, page-aligned bytes, or null on failure.
fn map_anonymous_memory(size: usize) -> *mut u8 {
    let (protection, flags) =
        (libc::PROT_READ | libc::PROT_WRITE, libc::MAP_PRIVATE | libc::MAP_ANONYMOUS);
    // SAFETY: without `MAP_FIXED`, the kernel chooses an unused address range.
    let pointer = unsafe { libc::mmap(null_mut(), size, protection, flags, -1, 0) };
    if pointer == libc::MAP_FAILED { null_mut() } else { pointer.cast() }
}

// SAFETY: `requires_mmap(layout)` alone determines whether a block is a mapping or belongs to
// `System`, and callers must pass a block's original layout. Mappings are page-aligned, which
// satisfies every alignment that `requires_mmap` accepts.
unsafe impl GlobalAlloc for HugePageAllocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let size = layout.size();
        advise_huge_pages(
            if requires_mmap(layout) {
                map_anonymous_memory(size)
            } else {
                // SAFETY: the caller guarantees that `layout` has a non-zero size.
                unsafe { System.alloc(layout) }
            },
            size,
        )
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        if requires_mmap(layout) {
            // SAFETY: `alloc` has the same contract, and returns a new mapping, which is zeroed.
            return unsafe { self.alloc(layout) };
        }
        // SAFETY: the caller guarantees that `layout` has a non-zero size.
        advise_huge_pages(unsafe { System.alloc_zeroed(layout) }, layout.size())
    }

    unsafe fn realloc(&self, pointer: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: the caller guarantees that `size`, rounded up to the alignment, fits in `isize`.
        let new_layout = unsafe { Layout::from_size_align_unchecked(size, layout.align()) };
        if !requires_mmap(layout) && !requires_mmap(new_layout) {
            // SAFETY: `pointer` was allocated by `System` with `layout`, which needs no mapping.
            return advise_huge_pages(unsafe { System.realloc(pointer, layout, size) }, size);
        }
        // SAFETY: `size` is non-zero, the two blocks are distinct, each holds the copied length,
        // and `pointer` was allocated by this allocator with `layout`.
        unsafe {
            let new_pointer = self.alloc(new_layout);
            if !new_pointer.is_null() {
                new_pointer.copy_from_nonoverlapping(pointer, size.min(layout.size()));
                self.dealloc(pointer, layout);
            }
            new_pointer
        }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        if requires_mmap(layout) {
            // SAFETY: `pointer` is the start of a mapping of `layout.size()` bytes, now unused.
            unsafe { libc::munmap(pointer.cast(), layout.size()) };
        } else {
            // SAFETY: `pointer` was allocated by `System` with `layout`, which needs no mapping.
            unsafe { System.dealloc(pointer, layout) }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn realloc_preserves_contents_and_alignment() {
        for align in [8, 32] {
            let layout = |size| Layout::from_size_align(size, align).unwrap();
            // SAFETY: each call gets the block's current layout, and only 64 bytes are accessed.
            unsafe {
                let (mut pointer, mut size) = (
                    HugePageAllocator.alloc_zeroed(layout(HUGE_PAGE_THRESHOLD)),
                    HUGE_PAGE_THRESHOLD,
                );
                assert_eq!(pointer.cast::<[u8; 64]>().read(), [0; 64]);
                pointer.write_bytes(7, 64);
                for new_size in [2 * HUGE_PAGE_THRESHOLD + 32, 64, HUGE_PAGE_THRESHOLD] {
                    (pointer, size) =
                        (HugePageAllocator.realloc(pointer, layout(size), new_size), new_size);
                    assert_eq!(pointer.addr() % align, 0);
                    assert_eq!(pointer.cast::<[u8; 64]>().read(), [7; 64]);
                }
                HugePageAllocator.dealloc(pointer, layout(size));
            }
        }
    }
}
