//! The part of a long line that differs, so that the rest of it need not be printed again.

use crate::document::Piece;

/// The separator between the blocks of a line.
const GAP: &str = " · ";

/// A line's pieces, with each block of text as a piece of its own.
pub(super) fn blocks(pieces: Vec<Piece>) -> Vec<Piece> {
    let split = |piece| match piece {
        Piece::Text(text) => {
            let blocks = text.split(GAP).map(str::trim).filter(|block| !block.is_empty());
            blocks.map(|block| Piece::Text(block.to_owned())).collect()
        }
        piece => vec![piece],
    };
    pieces.into_iter().flat_map(split).collect()
}

/// The reverse of [`blocks`].
pub(super) fn joined(blocks: &[Piece]) -> Vec<Piece> {
    let mut pieces: Vec<Piece> = Vec::new();
    for block in blocks {
        match (pieces.last_mut(), block) {
            (Some(Piece::Text(run)), Piece::Text(text)) => run.extend([GAP, text]),
            (Some(Piece::States(_)), Piece::Text(text)) => pieces.push(Piece::Text(format!(" {text}"))),
            _ => pieces.push(block.clone()),
        }
    }
    pieces
}

/// How many items are equal at the start of both, and how many of the others at their end.
pub(super) fn common_ends<T: PartialEq>(was: &[T], now: &[T]) -> (usize, usize) {
    let head = was.iter().zip(now).take_while(|(a, b)| a == b).count();
    (head, was[head..].iter().rev().zip(now[head..].iter().rev()).take_while(|(a, b)| a == b).count())
}
