//! Takes the weights out of a safetensors file of floats, and rounds its matrices for the integer kernels.

use std::fs::File;
use std::os::unix::fs::FileExt;
use std::sync::Arc;

use rten_simd::SimdOp;
use rten_tensor::NdTensorView;
use rten_vecmath::MinMax;
use serde_json::Value;

use super::{Dense, Table, Tensors, Weights, pack};

const LAYERS: usize = 12;
/// The file is parsed while its hash is still being checked, so no length in it is trusted beyond this.
const MAX_READ_BYTES: u64 = 4 << 20;
/// The largest 7-bit number.
const LARGEST: f32 = 63.0;
/// Adding this rounds a small float and leaves it in the lowest byte, which unlike `round` runs as vector code.
const ROUNDER: f32 = 12_582_912.0;

pub(crate) fn parse(file: Arc<File>) -> Option<Weights> {
    let length = u64::from_le_bytes(read(&file, 0, 8)?.try_into().ok()?);
    let header = serde_json::from_slice(&read(&file, 8, length)?).ok()?;
    Weights::read(&mut Archive { file, header, data_start: 8 + length }, LAYERS)
}

fn read(file: &File, start: u64, length: u64) -> Option<Vec<u8>> {
    let mut bytes = (length <= MAX_READ_BYTES).then(|| vec![0; length as usize])?;
    file.read_exact_at(&mut bytes, start).ok().map(|()| bytes)
}

struct Archive {
    file: Arc<File>,
    header: Value,
    data_start: u64,
}

impl Archive {
    /// The start and the length of a tensor's bytes.
    fn place(&self, name: &str) -> Option<(u64, u64)> {
        let offset = |nth: usize| self.header.get(name)?.get("data_offsets")?.get(nth)?.as_u64();
        Some((self.data_start.checked_add(offset(0)?)?, offset(1)?.checked_sub(offset(0)?)?))
    }
}

impl Tensors for Archive {
    /// The file has the matrix column by column.
    fn dense(&mut self, layer: usize, name: &str) -> Option<Dense> {
        let floats = self.floats(&format!("encoder.layer.{layer}.{name}.weight"))?;
        let bias = self.floats(&format!("encoder.layer.{layer}.{name}.bias"))?;
        let height = floats.len().checked_div(bias.len()).filter(|&height| height > 0)?;
        let (mut numbers, mut scales, mut column_sums) = (Vec::with_capacity(floats.len()), Vec::new(), Vec::new());
        for column in floats.chunks_exact(height) {
            let (least, most) = MinMax::new(column).dispatch();
            let scale = (most.max(-least) / LARGEST).max(f32::MIN_POSITIVE);
            let start = numbers.len();
            numbers.extend(column.iter().map(|number| (number / scale + ROUNDER).to_bits() as i8));
            column_sums.push(numbers[start..].iter().map(|&number| i32::from(number)).sum::<i32>() as f32);
            scales.push(scale);
        }
        let columns = NdTensorView::try_from_data([bias.len(), height], &numbers[..]).ok()?;
        Some(Dense { matrix: pack(columns.transposed()), column_sums, scales, bias })
    }

    fn table(&mut self, kind: &str) -> Option<Table> {
        let (start, _) = self.place(&format!("embeddings.{kind}_embeddings.weight"))?;
        Some(Table::InFile { file: self.file.clone(), start })
    }

    fn floats(&mut self, name: &str) -> Option<Vec<f32>> {
        let (start, length) = self.place(name)?;
        Some(read(&self.file, start, length)?.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect())
    }
}
