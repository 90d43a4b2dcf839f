//! A module's memory as it was before its first call.

/// Memory is looked at in blocks of this many bytes, which divides the size of a page.
const BLOCK: usize = 1024;

/// The whole memory, from its start.
pub(crate) struct Image(Vec<Stretch>);

enum Stretch {
    /// So many zeros, as in the stack and the heap.
    Zeros(usize),
    Bytes(Box<[u8]>),
}

impl Stretch {
    fn len(&self) -> usize {
        match self {
            Self::Zeros(length) => *length,
            Self::Bytes(bytes) => bytes.len(),
        }
    }
}

impl Image {
    pub(crate) fn of(memory: &[u8]) -> Self {
        let is_blank = |block: &[u8; BLOCK]| *block == [0; BLOCK];
        let mut stretches = Vec::new();
        for blocks in memory.as_chunks().0.chunk_by(|a, b| is_blank(a) == is_blank(b)) {
            let bytes = blocks.as_flattened();
            if blocks.first().is_some_and(is_blank) {
                stretches.push(Stretch::Zeros(bytes.len()));
            } else {
                stretches.push(Stretch::Bytes(bytes.into()));
            }
        }
        Self(stretches)
    }

    /// Its size in bytes.
    pub(crate) fn size(&self) -> usize {
        self.0.iter().map(Stretch::len).sum()
    }

    /// Makes `memory` equal to the image again. Writing all of it is faster than finding what a call has changed.
    pub(crate) fn restore(&self, mut memory: &mut [u8]) {
        for stretch in &self.0 {
            // Memory cannot shrink, so it is never shorter than its image.
            let (part, rest) = memory.split_at_mut(stretch.len());
            match stretch {
                Stretch::Zeros(_) => part.fill(0),
                Stretch::Bytes(bytes) => part.copy_from_slice(bytes),
            }
            memory = rest;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_byte_is_restored_wherever_the_zeros_are() {
        for filled in 0..16 {
            let mut pristine = [0; 4 * BLOCK];
            for (nth, block) in pristine.chunks_mut(BLOCK).enumerate() {
                block[BLOCK - 1 - nth] = filled & 1 << nth;
            }
            let image = Image::of(&pristine);
            let mut memory = [0xff; 4 * BLOCK];
            image.restore(&mut memory);
            assert_eq!((image.size(), memory), (pristine.len(), pristine));
        }
    }
}
