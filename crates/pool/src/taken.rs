//! Which values are taken, and the search for the next free ones.

use rangemap::RangeInclusiveSet;

use crate::{Ranges, Span};

/// The taken values of a space. Neighbours merge, so a search skips a full stretch in one step.
#[derive(Clone, Debug, Default)]
pub struct Taken(RangeInclusiveSet<u128>);

impl Taken {
    /// Marks the values of `span` as taken.
    pub fn insert(&mut self, span: Span) {
        self.0.insert(span.first()..=span.last());
    }

    /// Marks the values of `span` as free.
    pub fn remove(&mut self, span: Span) {
        self.0.remove(span.first()..=span.last());
    }

    /// The free blocks of `size` values in `ranges`, from `cursor` upwards and then from the start,
    /// so that a released value comes round as late as possible. Blocks are aligned to the start of
    /// their range.
    pub fn vacancies<'a>(
        &'a self,
        ranges: &'a Ranges,
        size: u128,
        cursor: u128,
    ) -> impl Iterator<Item = Span> + 'a {
        let from = move |start| ranges.iter().flat_map(move |range| self.blocks(range, size.max(1), start));
        from(cursor).chain(from(0).take_while(move |block| block.first() < cursor))
    }

    /// How many blocks of `size` values in `ranges` are wholly or partly taken.
    pub fn blocks_taken(&self, ranges: &Ranges, size: u128) -> u128 {
        let mut count = 0_u128;
        for range in ranges.iter() {
            let index =
                |value: u128| (value.clamp(range.first(), range.last()) - range.first()) / size.max(1);
            let mut counted = None;
            for taken in self.0.overlapping(range.first()..=range.last()) {
                let (first, last) = (index(*taken.start()), index(*taken.end()));
                count = count.saturating_add(last - first).saturating_add((counted != Some(first)).into());
                counted = Some(last);
            }
        }
        count
    }

    /// Walks the blocks and the taken stretches side by side, since there may be a stretch in every block.
    fn blocks(&self, range: Span, size: u128, start: u128) -> impl Iterator<Item = Span> + '_ {
        let align = move |value: u128| {
            range.first().checked_add((value - range.first()).checked_next_multiple_of(size)?)
        };
        let start = start.max(range.first());
        let mut stretches = self.0.overlapping(start..=start.max(range.last())).peekable();
        let mut next = align(start);
        std::iter::from_fn(move || {
            loop {
                let block =
                    Span::new(next?, next?.checked_add(size - 1)?).filter(|block| range.contains(*block))?;
                while stretches.next_if(|taken| *taken.end() < block.first()).is_some() {}
                let obstacle = stretches.peek().filter(|taken| *taken.start() <= block.last());
                next = match obstacle {
                    Some(taken) if *taken.end() > block.last() => taken.end().checked_add(1).and_then(align),
                    _ => block.last().checked_add(1),
                };
                if obstacle.is_none() {
                    return Some(block);
                }
            }
        })
    }
}
