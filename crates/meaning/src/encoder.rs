//! BERT's forward pass, on the kernels of the `rten` runtime.
//!
//! Running the file's own graph would pad the texts of a batch to one length, and round all of them to bytes with one
//! scale, so that a text's vector depended on its neighbours. Here texts lie end to end and each word piece has its own
//! scale. It also spares the build the rest of `rten`.

use std::error::Error;
use std::mem::MaybeUninit;

use rten_gemm::{GemmError, GemmExecutor, GemmInputA, GemmInputB, GemmOptions, GemmUninitOptions};
use rten_simd::{SimdOp, SimdUnaryOp};
use rten_tensor::NdTensorView;
use rten_vecmath::{ExtendInit, Gelu, MinMax, Normalize, NormalizeOptions, Quantize, Softmax, Sum, SumSquareSub};

use crate::weights::{Dense, Layer, Norm, WIDTH, Weights};

const HEAD_WIDTH: usize = 32;
const NORM_EPSILON: f32 = 1e-12;

/// For one thread.
pub(crate) struct Encoder<'a> {
    weights: &'a Weights,
    integers: GemmExecutor<u8, i8, i32>,
    floats: GemmExecutor<f32>,
    products: Vec<MaybeUninit<i32>>,
}

/// Vectors rounded to bytes, each with its own scale and zero.
struct Rounded {
    bytes: Vec<u8>,
    width: usize,
    scales: Vec<f32>,
    zeros: Vec<u8>,
}

impl<'a> Encoder<'a> {
    pub fn new(weights: &'a Weights) -> Self {
        Self { weights, integers: GemmExecutor::new(), floats: GemmExecutor::new(), products: Vec::new() }
    }

    /// A vector for each word piece of each text, end to end.
    pub fn run(&mut self, texts: &[&[u32]]) -> Result<Vec<f32>, Box<dyn Error>> {
        let weights = self.weights;
        let mut state = vec![0.0; WIDTH * texts.iter().map(|ids| ids.len()).sum::<usize>()];
        let pieces = texts.iter().flat_map(|ids| ids.iter().enumerate());
        for (vector, (position, &id)) in state.chunks_exact_mut(WIDTH).zip(pieces) {
            weights.words.add_row(id as usize, vector)?;
            weights.positions.add_row(position, vector)?;
            weights.segments.add_row(0, vector)?;
            normalize(vector, &weights.norm);
        }
        for layer in &weights.layers {
            let attended = self.attend(layer, &state, texts)?;
            let merged = self.multiply(&Rounded::of(&attended, WIDTH), &layer.merge)?;
            add_and_normalize(&mut state, &merged, &layer.attention_norm);
            let mut wide = self.multiply(&Rounded::of(&state, WIDTH), &layer.widen)?;
            Gelu {}.map_mut(&mut wide);
            let narrow = self.multiply(&Rounded::of(&wide, layer.widen.bias.len()), &layer.narrow)?;
            add_and_normalize(&mut state, &narrow, &layer.output_norm);
        }
        Ok(state)
    }

    fn attend(&mut self, layer: &Layer, state: &[f32], texts: &[&[u32]]) -> Result<Vec<f32>, GemmError> {
        let input = Rounded::of(state, WIDTH);
        let queries = self.multiply(&input, &layer.query)?;
        let (keys, values) = (self.multiply(&input, &layer.key)?, self.multiply(&input, &layer.value)?);
        let [queries, keys, values] =
            [&queries, &keys, &values].map(|all| NdTensorView::from_data([state.len() / WIDTH, WIDTH], &all[..]));
        let scaled = GemmOptions { alpha: (HEAD_WIDTH as f32).sqrt().recip(), ..GemmOptions::default() };
        let (mut attended, mut first) = (vec![0.0; state.len()], 0);
        for length in texts.iter().map(|ids| ids.len()) {
            let (mut shares, mut mixed) = (vec![0.0; length * length], vec![0.0; length * HEAD_WIDTH]);
            for column in (0..WIDTH).step_by(HEAD_WIDTH) {
                let head = (first..first + length, column..column + HEAD_WIDTH);
                let [queries, keys, values] = [&queries, &keys, &values].map(|all| all.slice(head.clone()));
                let (queries, keys) = (GemmInputA::Unpacked(queries), GemmInputB::Unpacked(keys.transposed()));
                self.floats.gemm(&mut shares, queries, keys, scaled.clone())?;
                shares.chunks_exact_mut(length).for_each(|row| _ = Softmax::new_mut(row).dispatch());
                let shares = GemmInputA::Unpacked(NdTensorView::from_data([length, length], &shares[..]));
                self.floats.gemm(&mut mixed, shares, GemmInputB::Unpacked(values), GemmOptions::default())?;
                for (vector, part) in attended[first * WIDTH..].chunks_mut(WIDTH).zip(mixed.chunks_exact(HEAD_WIDTH)) {
                    vector[column..column + HEAD_WIDTH].copy_from_slice(part);
                }
            }
            first += length;
        }
        Ok(attended)
    }

    fn multiply(&mut self, input: &Rounded, dense: &Dense) -> Result<Vec<f32>, GemmError> {
        let (rows, columns) = (input.scales.len(), dense.bias.len());
        if self.products.len() < rows * columns {
            self.products.resize(rows * columns, MaybeUninit::uninit());
        }
        let products = self.integers.gemm_uninit(
            &mut self.products[..rows * columns],
            GemmInputA::Unpacked(NdTensorView::from_data([rows, input.width], &input.bytes[..])),
            GemmInputB::Packed(&dense.matrix),
            GemmUninitOptions::default(),
        )?;
        let mut output = Vec::with_capacity(products.len());
        // The zeros are taken off here, since the kernel's results are wrong when they differ from row to row.
        for ((row, row_scale), &zero) in products.chunks_exact(columns).zip(&input.scales).zip(&input.zeros) {
            let sums = row.iter().zip(&dense.column_sums).map(|(&sum, column)| sum as f32 - f32::from(zero) * column);
            output.extend(
                sums.zip(&dense.scales).zip(&dense.bias).map(|((sum, scale), bias)| sum * row_scale * scale + bias),
            );
        }
        Ok(output)
    }
}

impl Rounded {
    fn of(vectors: &[f32], width: usize) -> Self {
        let mut rounded = Self { bytes: Vec::with_capacity(vectors.len()), width, scales: vec![], zeros: vec![] };
        for vector in vectors.chunks_exact(width) {
            let (least, most) = MinMax::new(vector).dispatch();
            let scale = ((most.max(0.0) - least.min(0.0)) / 255.0).max(f32::MIN_POSITIVE);
            let zero = (-least / scale).round() as u8;
            rounded
                .bytes
                .extend_init(|spare| Quantize::new(vector, &mut spare[..width], scale.recip(), zero).dispatch());
            rounded.scales.push(scale);
            rounded.zeros.push(zero);
        }
        rounded
    }
}

fn add_and_normalize(state: &mut [f32], change: &[f32], norm: &Norm) {
    state.iter_mut().zip(change).for_each(|(sum, term)| *sum += term);
    state.chunks_exact_mut(WIDTH).for_each(|vector| normalize(vector, norm));
}

fn normalize(vector: &mut [f32], norm: &Norm) {
    let mean = Sum::new(vector).dispatch() / WIDTH as f32;
    let variance = SumSquareSub::new(vector, mean).dispatch() / WIDTH as f32;
    let options = NormalizeOptions {
        pre_scale_bias: mean,
        scale: (variance + NORM_EPSILON).sqrt().recip(),
        element_scale: Some(&norm.scales),
        element_bias: Some(&norm.bias),
        ..NormalizeOptions::default()
    };
    Normalize::new_mut(vector, options).dispatch();
}
