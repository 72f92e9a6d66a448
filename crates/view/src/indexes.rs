//! Typed indexes, so that a node index cannot be passed where a line index is expected.

use std::marker::PhantomData;
use std::ops::{Add, AddAssign, Deref, DerefMut, Index, IndexMut, Range, Sub};

pub(crate) trait TypedIndex: Copy + Ord {
    fn new(position: usize) -> Self;
    fn position(self) -> usize;

    fn checked_sub(self, count: usize) -> Option<Self> {
        self.position().checked_sub(count).map(Self::new)
    }

    fn saturating_sub(self, count: usize) -> Self {
        Self::new(self.position().saturating_sub(count))
    }
}

macro_rules! typed_index {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Default)]
        pub(crate) struct $name(u32);

        impl TypedIndex for $name {
            /// Saturates, so that a position too large for the type is out of bounds and never another element.
            fn new(position: usize) -> Self {
                Self(u32::try_from(position).unwrap_or(u32::MAX))
            }

            fn position(self) -> usize {
                self.0 as usize
            }
        }

        impl Add<usize> for $name {
            type Output = Self;

            fn add(self, count: usize) -> Self {
                Self::new(self.position() + count)
            }
        }

        impl AddAssign<usize> for $name {
            fn add_assign(&mut self, count: usize) {
                *self = *self + count;
            }
        }

        impl Sub<usize> for $name {
            type Output = Self;

            fn sub(self, count: usize) -> Self {
                Self::new(self.position() - count)
            }
        }
    };
}

typed_index! {
    /// A node of a document, in page order.
    NodeIndex
}
typed_index! {
    /// A line of a document.
    LineIndex
}
typed_index! {
    /// A unit of a search index: a line or a sentence.
    UnitIndex
}

impl NodeIndex {
    pub const ROOT: Self = Self(0);
}

impl LineIndex {
    pub const FIRST: Self = Self(0);
}

/// Iteration over a range of typed indexes. `Range` itself cannot do that, because `Step` is unstable.
pub(crate) trait IndexRange<I> {
    fn iter(&self) -> Indexes<I>;
    fn len(&self) -> usize;
}

pub(crate) type Indexes<I> = std::iter::Map<Range<usize>, fn(usize) -> I>;

impl<I: TypedIndex> IndexRange<I> for Range<I> {
    fn iter(&self) -> Indexes<I> {
        (self.start.position()..self.end.position()).map(I::new)
    }

    fn len(&self) -> usize {
        self.end.position().saturating_sub(self.start.position())
    }
}

/// A vector that is indexed by `I` only.
#[derive(Debug, Clone)]
pub(crate) struct IndexVec<I, T>(Vec<T>, PhantomData<I>);

impl<I: TypedIndex, T> IndexVec<I, T> {
    /// The index after the last element.
    pub fn end(&self) -> I {
        I::new(self.0.len())
    }

    pub fn range(&self) -> Range<I> {
        I::new(0)..self.end()
    }

    pub fn indexes(&self) -> Indexes<I> {
        self.range().iter()
    }

    pub fn enumerate(&self) -> impl DoubleEndedIterator<Item = (I, &T)> {
        self.indexes().zip(&self.0)
    }

    pub fn get(&self, index: I) -> Option<&T> {
        self.0.get(index.position())
    }

    pub fn slice(&self, range: Range<I>) -> &[T] {
        &self.0[range.start.position()..range.end.position()]
    }

    pub fn push(&mut self, value: T) {
        self.0.push(value);
    }

    pub fn partition_point(&self, is_before: impl FnMut(&T) -> bool) -> I {
        I::new(self.0.partition_point(is_before))
    }
}

impl<I, T> Default for IndexVec<I, T> {
    fn default() -> Self {
        Vec::new().into()
    }
}

impl<I, T> From<Vec<T>> for IndexVec<I, T> {
    fn from(values: Vec<T>) -> Self {
        Self(values, PhantomData)
    }
}

impl<I, T> FromIterator<T> for IndexVec<I, T> {
    fn from_iter<Values: IntoIterator<Item = T>>(values: Values) -> Self {
        Vec::from_iter(values).into()
    }
}

impl<I, T> Deref for IndexVec<I, T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.0
    }
}

impl<I, T> DerefMut for IndexVec<I, T> {
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.0
    }
}

impl<I: TypedIndex, T> Index<I> for IndexVec<I, T> {
    type Output = T;

    fn index(&self, index: I) -> &T {
        &self.0[index.position()]
    }
}

impl<I: TypedIndex, T> IndexMut<I> for IndexVec<I, T> {
    fn index_mut(&mut self, index: I) -> &mut T {
        &mut self.0[index.position()]
    }
}
