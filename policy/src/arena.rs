//! The module's allocator.
//!
//! An instance serves one request, and is then restored or thrown away. So blocks are laid end to
//! end in a fixed arena, and only the last one can be taken back. What does not fit goes to the standard allocator, which
//! grows the memory.
#![allow(unsafe_code, reason = "an allocator hands out raw memory")]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::{Cell, UnsafeCell};
use std::ptr;

/// With the stack and the data, this fills two pages.
const SIZE: usize = 60 << 10;
const ALIGNMENT: usize = align_of::<Arena>();

#[global_allocator]
static ARENA: Arena = Arena { bytes: UnsafeCell::new([0; SIZE]), used: Cell::new(0) };

#[repr(C, align(16))]
struct Arena {
    bytes: UnsafeCell<[u8; SIZE]>,
    /// A multiple of `ALIGNMENT`. No block that is in use lies beyond it.
    used: Cell<usize>,
}

// SAFETY: without atomics, WebAssembly has no threads.
#[cfg(not(target_feature = "atomics"))]
unsafe impl Sync for Arena {}

impl Arena {
    fn take(&self, layout: Layout) -> Option<*mut u8> {
        let (start, size) = (self.used.get(), padded(layout));
        (layout.align() <= ALIGNMENT && size <= SIZE - start).then(|| {
            self.used.set(start + size);
            self.bytes.get().cast::<u8>().wrapping_add(start)
        })
    }

    /// Where `block` lies in the arena, if it does.
    fn offset(&self, block: *mut u8) -> Option<usize> {
        Some(block.addr().wrapping_sub(self.bytes.get().addr())).filter(|&offset| offset < SIZE)
    }
}

fn padded(layout: Layout) -> usize {
    layout.size().next_multiple_of(ALIGNMENT)
}

// SAFETY: a block from `take` is aligned, large enough and no one else's. Any other block is
// `System`'s, and goes back to it with the caller's own layout.
unsafe impl GlobalAlloc for Arena {
    // Inlining these would add 70 KB to the module.
    #[inline(never)]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        self.take(layout).unwrap_or_else(|| unsafe { System.alloc(layout) })
    }

    #[inline(never)]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        match self.offset(block) {
            Some(start) if start + padded(layout) == self.used.get() => self.used.set(start),
            Some(_) => {}
            None => unsafe { System.dealloc(block, layout) },
        }
    }

    #[inline(never)]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        if self.offset(block).is_none() {
            return unsafe { System.realloc(block, layout, size) };
        }
        let moved = unsafe { self.alloc(Layout::from_size_align_unchecked(size, layout.align())) };
        if !moved.is_null() {
            unsafe { ptr::copy_nonoverlapping(block, moved, size.min(layout.size())) };
        }
        moved
    }
}
