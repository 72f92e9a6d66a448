//! What is kept of an encoded text, and how a query is compared with it.

use crate::weights::WIDTH;

/// A vector of length 1, rounded to bytes.
struct Direction {
    numbers: [i8; WIDTH],
    scale: f32,
}

pub(crate) struct Embedding {
    whole: Direction,
    pieces: Box<[Direction]>,
}

/// How near a text is to a query. The numbers are cosines.
#[derive(Debug, Clone, PartialEq)]
pub struct Similarity {
    /// Of the two texts as wholes.
    pub whole: f32,
    /// For each word piece of the query, that of the text's nearest piece.
    pub pieces: Vec<f32>,
}

impl Direction {
    fn of(vector: &[f32]) -> Self {
        let largest = vector.iter().fold(f32::MIN_POSITIVE, |largest, number| largest.max(number.abs()));
        let numbers = std::array::from_fn(|at| (vector[at] / largest * 127.0).round() as i8);
        Self { scale: (dot(&numbers, &numbers).max(1) as f32).sqrt().recip(), numbers }
    }

    fn cosine(&self, other: &Self) -> f32 {
        dot(&self.numbers, &other.numbers) as f32 * self.scale * other.scale
    }
}

fn dot(a: &[i8; WIDTH], b: &[i8; WIDTH]) -> i32 {
    a.iter().zip(b).map(|(&a, &b)| i32::from(a) * i32::from(b)).sum()
}

impl Embedding {
    /// `vectors` has one for each word piece, and one for each of the marks around them.
    pub fn new(vectors: &[f32]) -> Self {
        let mut sum = [0.0; WIDTH];
        for vector in vectors.chunks_exact(WIDTH) {
            sum.iter_mut().zip(vector).for_each(|(sum, number)| *sum += number);
        }
        let pieces: Box<[_]> = vectors[WIDTH..vectors.len() - WIDTH].chunks_exact(WIDTH).map(Direction::of).collect();
        // With no word that the model knows, a text is like nothing.
        Self { whole: Direction::of(if pieces.is_empty() { &[0.0; WIDTH] } else { &sum }), pieces }
    }

    pub fn bytes(&self) -> usize {
        size_of::<Self>() + size_of_val(&*self.pieces)
    }

    pub fn similarity_to(&self, query: &Self) -> Similarity {
        let nearest = |asked: &Direction| self.pieces.iter().map(|piece| piece.cosine(asked)).fold(0.0, f32::max);
        Similarity { whole: self.whole.cosine(&query.whole), pieces: query.pieces.iter().map(nearest).collect() }
    }
}
