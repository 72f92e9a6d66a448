//! Takes the encoder's weights out of the ONNX file. The file's hash is pinned, so its graph need not be interpreted.

use rten_gemm::{GemmExecutor, PackedBMatrix};
use rten_onnx::onnx::{ModelProto, NodeProto, TensorProto};
use rten_tensor::NdTensorView;
use rustc_hash::FxHashMap;

/// The numbers in a word piece's vector.
pub(crate) const WIDTH: usize = 384;
const LAYERS: usize = 6;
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

/// One vector for each id, in bytes.
pub(crate) struct Table {
    bytes: Vec<u8>,
    scale: f32,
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
    pub fn add_row(&self, id: usize, to: &mut [f32]) {
        for (sum, &byte) in to.iter_mut().zip(&self.bytes[id * WIDTH..][..WIDTH]) {
            *sum += (f32::from(byte) - TABLE_ZERO) * self.scale;
        }
    }
}

impl Weights {
    pub fn parse(file: Vec<u8>) -> Option<Self> {
        let graph = ModelProto::parse_buf(&file).ok()?.graph?;
        drop(file);
        let tensors = graph.initializer.into_iter().filter_map(|tensor| Some((tensor.name.clone()?, tensor))).collect();
        let mut graph = Graph { tensors, nodes: graph.node };
        Some(Self {
            words: graph.table("word")?,
            positions: graph.table("position")?,
            segments: graph.table("token_type")?,
            norm: graph.norm("embeddings")?,
            layers: (0..LAYERS).map(|nth| graph.layer(nth)).collect::<Option<_>>()?,
        })
    }
}

struct Graph {
    tensors: FxHashMap<String, TensorProto>,
    nodes: Vec<NodeProto>,
}

impl Graph {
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

    /// The export left the matrices numbers for names, so each is found through the node that uses it.
    fn dense(&mut self, layer: usize, name: &str) -> Option<Dense> {
        let user = Some(format!("/encoder/layer.{layer}/{}/MatMul_quant", name.replace('.', "/")));
        let matrix = self.nodes.iter().find(|node| node.name == user)?.input.get(1)?.clone();
        let scales = self.floats(&matrix.replace("_quantized", "_scale"))?;
        let numbers: Vec<i8> = self.bytes(&matrix)?.into_iter().map(u8::cast_signed).collect();
        let shape = [numbers.len().checked_div(scales.len())?, scales.len()];
        let matrix =
            GemmExecutor::<u8, i8, i32>::new().prepack_b(NdTensorView::try_from_data(shape, &numbers[..]).ok()?);
        let mut column_sums = vec![0.0; scales.len()];
        for row in numbers.chunks_exact(scales.len()) {
            column_sums.iter_mut().zip(row).for_each(|(sum, &number)| *sum += f32::from(number));
        }
        Some(Dense { matrix, column_sums, scales, bias: self.floats(&format!("encoder.layer.{layer}.{name}.bias"))? })
    }

    fn norm(&mut self, owner: &str) -> Option<Norm> {
        let scales = self.floats(&format!("{owner}.LayerNorm.weight"))?;
        Some(Norm { scales, bias: self.floats(&format!("{owner}.LayerNorm.bias"))? })
    }

    fn table(&mut self, kind: &str) -> Option<Table> {
        let bytes = self.bytes(&format!("embeddings.{kind}_embeddings.weight_quantized"))?;
        Some(Table { bytes, scale: *self.floats(&format!("embeddings.{kind}_embeddings.weight_scale"))?.first()? })
    }

    fn bytes(&mut self, name: &str) -> Option<Vec<u8>> {
        Some(self.tensors.remove(name)?.raw_data?.into_inner())
    }

    fn floats(&mut self, name: &str) -> Option<Vec<f32>> {
        let tensor = self.tensors.remove(name)?;
        let unpack = |bytes: Vec<u8>| bytes.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect();
        Some(tensor.raw_data.map_or(tensor.float_data, |raw| unpack(raw.into_inner())))
    }
}
