//! Takes the weights out of an 8-bit ONNX file. The file's hash is pinned, so its graph need not be interpreted.

use rten_onnx::onnx::{ModelProto, NodeProto, TensorProto};
use rten_tensor::NdTensorView;
use rustc_hash::FxHashMap;

use super::{Dense, Table, Tensors, Weights, pack};

const LAYERS: usize = 6;

pub(crate) fn parse(file: Vec<u8>) -> Option<Weights> {
    let graph = ModelProto::parse_buf(&file).ok()?.graph?;
    drop(file);
    let tensors = graph.initializer.into_iter().filter_map(|tensor| Some((tensor.name.clone()?, tensor))).collect();
    Weights::read(&mut Graph { tensors, nodes: graph.node }, LAYERS)
}

struct Graph {
    tensors: FxHashMap<String, TensorProto>,
    nodes: Vec<NodeProto>,
}

impl Graph {
    fn bytes(&mut self, name: &str) -> Option<Vec<u8>> {
        Some(self.tensors.remove(name)?.raw_data?.into_inner())
    }
}

impl Tensors for Graph {
    /// The export left the matrices numbers for names, so each is found through the node that uses it.
    fn dense(&mut self, layer: usize, name: &str) -> Option<Dense> {
        let user = Some(format!("/encoder/layer.{layer}/{}/MatMul_quant", name.replace('.', "/")));
        let matrix = self.nodes.iter().find(|node| node.name == user)?.input.get(1)?.clone();
        let scales = self.floats(&matrix.replace("_quantized", "_scale"))?;
        let numbers: Vec<i8> = self.bytes(&matrix)?.into_iter().map(u8::cast_signed).collect();
        let shape = [numbers.len().checked_div(scales.len())?, scales.len()];
        let bias = self.floats(&format!("encoder.layer.{layer}.{name}.bias"))?;
        let mut column_sums = vec![0.0; scales.len()];
        for row in numbers.chunks_exact(scales.len()) {
            column_sums.iter_mut().zip(row).for_each(|(sum, &number)| *sum += f32::from(number));
        }
        Some(Dense { matrix: pack(NdTensorView::try_from_data(shape, &numbers[..]).ok()?), column_sums, scales, bias })
    }

    fn table(&mut self, kind: &str) -> Option<Table> {
        let bytes = self.bytes(&format!("embeddings.{kind}_embeddings.weight_quantized"))?;
        Some(Table::Rounded {
            bytes,
            scale: *self.floats(&format!("embeddings.{kind}_embeddings.weight_scale"))?.first()?,
        })
    }

    fn floats(&mut self, name: &str) -> Option<Vec<f32>> {
        let tensor = self.tensors.remove(name)?;
        let unpack = |bytes: Vec<u8>| bytes.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect();
        Some(tensor.raw_data.map_or(tensor.float_data, |raw| unpack(raw.into_inner())))
    }
}
