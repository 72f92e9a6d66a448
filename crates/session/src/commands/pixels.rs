//! Compares two pictures, and finds the areas in which they differ.

use image::{Pixel, Rgba, RgbaImage, imageops};

/// What dify paints on a pixel that differs.
const CHANGED: Rgba<u8> = Rgba([255, 0, 0, 255]);
const ANTI_ALIASED: Rgba<u8> = Rgba([255, 255, 0, 255]);
/// Smoothing an edge in another way moves a pixel up to about this share of the way between its two sides.
const MOST_SMOOTHING: f32 = 0.65;
/// It changes whole edges. Fewer pixels than this are more likely a small mark, and are excused only if they move less.
const FEW_PIXELS: usize = 20;
const MOST_NOISE: f32 = 0.3;
/// The square of the least distance between two colours that counts, in dify's measure: about ten of 255 levels of grey.
/// Its own default would miss a white box turning light grey.
const THRESHOLD: f32 = 50.0;
/// How much of the new picture shows behind the marks.
const BACKGROUND: f32 = 0.25;
/// Changed pixels in neighbouring squares of this size belong to one area.
const SQUARE: u32 = 16;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Rectangle {
    pub left: u32,
    pub top: u32,
    /// Just outside it.
    pub right: u32,
    pub bottom: u32,
}

pub(crate) struct PixelDifference {
    /// The new picture, faded, with what differs in red and what is only anti-aliasing in yellow.
    pub picture: RgbaImage,
    pub pixels: usize,
}

impl Rectangle {
    fn joined(self, other: Self) -> Self {
        Self {
            left: self.left.min(other.left),
            top: self.top.min(other.top),
            right: self.right.max(other.right),
            bottom: self.bottom.max(other.bottom),
        }
    }

    pub fn contains(self, (x, y): (u32, u32)) -> bool {
        (self.left..self.right).contains(&x) && (self.top..self.bottom).contains(&y)
    }
}

impl PixelDifference {
    /// If they are the same, the error counts the pixels that differ only by anti-aliasing. Where the sizes differ, all that lies outside either picture has changed.
    pub fn between(new: RgbaImage, old: RgbaImage) -> Result<Self, usize> {
        let (width, height) = (new.width().max(old.width()), new.height().max(old.height()));
        let shared = (new.width().min(old.width()), new.height().min(old.height()));
        let cut = |picture: RgbaImage| match picture.dimensions() == shared {
            true => picture,
            false => imageops::crop_imm(&picture, 0, 0, shared.0, shared.1).to_image(),
        };
        let (new, old) = (cut(new), cut(old));
        let (_, mut marked) =
            dify::diff::get_results(new.clone(), old.clone(), THRESHOLD, true, Some(BACKGROUND), &None, &None)
                .ok_or(0usize)?;
        // dify excuses any pixel at an edge, and so the whole tail of a comma.
        let is_few = marked.pixels().filter(|pixel| **pixel == ANTI_ALIASED).count() < FEW_PIXELS;
        let most = if is_few { MOST_NOISE } else { MOST_SMOOTHING };
        for (x, y, pixel) in marked.enumerate_pixels_mut().filter(|(.., pixel)| **pixel == ANTI_ALIASED) {
            if share_moved([&new, &old], x, y) > most {
                *pixel = CHANGED;
            }
        }
        let outside = (width * height - shared.0 * shared.1) as usize;
        let count = |color| marked.pixels().filter(|pixel| **pixel == color).count();
        let pixels = count(CHANGED) + outside;
        if pixels == 0 {
            return Err(count(ANTI_ALIASED));
        }
        let mut picture = RgbaImage::from_pixel(width, height, CHANGED);
        imageops::replace(&mut picture, &marked, 0, 0);
        Ok(Self { picture, pixels })
    }

    pub fn first_change_in(&self, area: Rectangle) -> Option<(u32, u32)> {
        let across = area.left..area.right.min(self.picture.width());
        let rows = area.top..area.bottom.min(self.picture.height());
        rows.flat_map(|y| across.clone().map(move |x| (x, y))).find(|&(x, y)| self.picture[(x, y)] == CHANGED)
    }

    /// From the top.
    pub fn areas(&self) -> Vec<Rectangle> {
        let (columns, rows) = (self.picture.width().div_ceil(SQUARE), self.picture.height().div_ceil(SQUARE));
        let mut squares: Vec<Option<Rectangle>> = vec![None; (columns * rows) as usize];
        for (x, y, _) in self.picture.enumerate_pixels().filter(|(.., pixel)| **pixel == CHANGED) {
            let pixel = Rectangle { left: x, top: y, right: x + 1, bottom: y + 1 };
            let square = &mut squares[(y / SQUARE * columns + x / SQUARE) as usize];
            *square = Some(square.map_or(pixel, |square| square.joined(pixel)));
        }
        let mut areas = Vec::new();
        for start in 0..columns * rows {
            let Some(mut area) = squares[start as usize].take() else { continue };
            let mut open = vec![(start % columns, start / columns)];
            while let Some((column, row)) = open.pop() {
                let around = |middle: u32, count: u32| middle.saturating_sub(1)..(middle + 2).min(count);
                for (x, y) in around(row, rows).flat_map(|y| around(column, columns).map(move |x| (x, y))) {
                    if let Some(square) = squares[(y * columns + x) as usize].take() {
                        area = area.joined(square);
                        open.push((x, y));
                    }
                }
            }
            areas.push(area);
        }
        areas
    }
}

/// How far a pixel has changed, against the contrast around it.
fn share_moved(pictures: [&RgbaImage; 2], x: u32, y: u32) -> f32 {
    let level = |picture: &RgbaImage, x, y| picture.get_pixel_checked(x, y).map(|pixel| pixel.to_luma()[0]);
    let around = (y.saturating_sub(1)..y + 2).flat_map(|y| (x.saturating_sub(1)..x + 2).map(move |x| (x, y)));
    let levels = around.flat_map(|(x, y)| pictures.map(|picture| level(picture, x, y))).flatten();
    let contrast = levels.clone().max().unwrap_or(0) - levels.min().unwrap_or(0);
    let [new, old] = pictures.map(|picture| level(picture, x, y).unwrap_or(0));
    f32::from(new.abs_diff(old)) / f32::from(contrast.max(1))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn white(width: u32, height: u32) -> RgbaImage {
        RgbaImage::from_pixel(width, height, Rgba([255; 4]))
    }

    fn with_box(mut picture: RgbaImage, x: i64, y: i64, grey: u8) -> RgbaImage {
        imageops::replace(&mut picture, &RgbaImage::from_pixel(20, 10, Rgba([grey, grey, grey, 255])), x, y);
        picture
    }

    #[test]
    fn changes_that_lie_apart_are_separate_areas() {
        let new = with_box(with_box(white(200, 100), 10, 10, 0), 150, 80, 238);
        let difference = PixelDifference::between(new, white(200, 100)).unwrap();
        let at = |left, top| Rectangle { left, top, right: left + 20, bottom: top + 10 };
        assert_eq!((difference.pixels, difference.areas()), (400, vec![at(10, 10), at(150, 80)]));
        assert_eq!(difference.first_change_in(at(0, 5)), Some((10, 10)));
        assert_eq!(difference.first_change_in(at(190, 95)), None);
    }

    #[test]
    fn a_shade_that_nobody_sees_is_no_change_and_another_size_is() {
        assert!(PixelDifference::between(with_box(white(50, 50), 0, 0, 253), white(50, 50)).is_err());
        for (new, old) in [(white(50, 40), white(50, 50)), (white(50, 50), white(50, 40))] {
            let areas = PixelDifference::between(new, old).unwrap().areas();
            assert_eq!(areas, [Rectangle { left: 0, top: 40, right: 50, bottom: 50 }]);
        }
    }
}
