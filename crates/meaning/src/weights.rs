//! The encoder's weights, whatever file they came from.

pub(crate) mod onnx;
pub(crate) mod safetensors;

use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;
use std::sync::Arc;

use rten_gemm::{GemmExecutor, PackedBMatrix};
use rten_tensor::NdTensorView;

/// The numbers in a word piece's vector.
pub(crate) const WIDTH: usize = 384;
/// The byte that stands for 0 in a table.
const TABLE_ZERO: f32 = 128.0;

pub(crate) struct Weights {
    pub words: Table,
    pub positions: Table,
    pub segments: Table,
    pub norm: Norm,
    pub layers: Vec<Layer>,
}

pub(crate) struct Layer {
    pub query: Dense,
    pub key: Dense,
    pub value: Dense,
    pub merge: Dense,
    pub attention_norm: Norm,
    pub widen: Dense,
    pub narrow: Dense,
    pub output_norm: Norm,
}

/// One vector for each id.
pub(crate) enum Table {
    Rounded {
        bytes: Vec<u8>,
        scale: f32,
    },
    /// Floats that stay in their file, since a page uses few of a vocabulary's 384 MB.
    InFile {
        file: Arc<File>,
        start: u64,
    },
}

/// A matrix of 7-bit numbers, which cannot saturate any kernel, with a scale and a bias for each column.
pub(crate) struct Dense {
    pub matrix: PackedBMatrix<i8>,
    pub column_sums: Vec<f32>,
    pub scales: Vec<f32>,
    pub bias: Vec<f32>,
}

pub(crate) struct Norm {
    pub scales: Vec<f32>,
    pub bias: Vec<f32>,
}

impl Table {
    pub fn add_row(&self, id: usize, to: &mut [f32]) -> io::Result<()> {
        match self {
            Self::Rounded { bytes, scale } => {
                for (sum, &byte) in to.iter_mut().zip(&bytes[id * WIDTH..][..WIDTH]) {
                    *sum += (f32::from(byte) - TABLE_ZERO) * scale;
                }
            }
            Self::InFile { file, start } => {
                let mut row = [0; WIDTH * size_of::<f32>()];
                let offset = (id * row.len()) as u64;
                file.read_exact_at(&mut row, start + offset)?;
                to.iter_mut().zip(row.as_chunks().0).for_each(|(sum, &bytes)| *sum += f32::from_le_bytes(bytes));
            }
        }
        Ok(())
    }
}

impl Weights {
    fn read(tensors: &mut impl Tensors, layers: usize) -> Option<Self> {
        Some(Self {
            words: tensors.table("word")?,
            positions: tensors.table("position")?,
            segments: tensors.table("token_type")?,
            norm: tensors.norm("embeddings")?,
            layers: (0..layers).map(|nth| tensors.layer(nth)).collect::<Option<_>>()?,
        })
    }
}

/// The tensors of a file, by the names that BERT gives them.
trait Tensors {
    fn dense(&mut self, layer: usize, name: &str) -> Option<Dense>;
    fn table(&mut self, kind: &str) -> Option<Table>;
    fn floats(&mut self, name: &str) -> Option<Vec<f32>>;

    fn layer(&mut self, nth: usize) -> Option<Layer> {
        Some(Layer {
            query: self.dense(nth, "attention.self.query")?,
            key: self.dense(nth, "attention.self.key")?,
            value: self.dense(nth, "attention.self.value")?,
            merge: self.dense(nth, "attention.output.dense")?,
            attention_norm: self.norm(&format!("encoder.layer.{nth}.attention.output"))?,
            widen: self.dense(nth, "intermediate.dense")?,
            narrow: self.dense(nth, "output.dense")?,
            output_norm: self.norm(&format!("encoder.layer.{nth}.output"))?,
        })
    }

    fn norm(&mut self, owner: &str) -> Option<Norm> {
        let scales = self.floats(&format!("{owner}.LayerNorm.weight"))?;
        Some(Norm { scales, bias: self.floats(&format!("{owner}.LayerNorm.bias"))? })
    }
}

fn pack(matrix: NdTensorView<'_, i8, 2>) -> PackedBMatrix<i8> {
    GemmExecutor::<u8, i8, i32>::new().prepack_b(matrix)
}
