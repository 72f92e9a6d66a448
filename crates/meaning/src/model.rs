//! The loaded models. A process has at most one of each kind.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use crate::embedding::{Embedding, Similarity};
use crate::encoder::Encoder;
use crate::files::{Kind, Unusable};
use crate::tokenizer::{SentencePieces, Tokenizer, WordPieces};
use crate::weights::{WIDTH, Weights, onnx, safetensors};

const IDLE_TIME: Duration = Duration::from_secs(180);
/// For each of the cache's two generations.
const GENERATION_BYTES: usize = 40 << 20;
/// Texts are encoded together until they have this many word pieces.
const BATCH_PIECES: usize = 96;
/// Each thread has buffers of a few megabytes.
const MAX_THREADS: usize = 16;

/// By kind.
static LOADED: [Mutex<Option<Loaded>>; 2] = [const { Mutex::new(None) }; 2];

struct Loaded {
    model: Arc<Model>,
    last_use: Instant,
    /// The files whose hashes were last checked.
    checked: Vec<FileStamp>,
}

#[derive(PartialEq)]
struct FileStamp(PathBuf, Option<(u64, SystemTime)>);

pub struct Model {
    tokenizer: Tokenizer,
    weights: Weights,
    cache: Mutex<Cache>,
}

/// Call this now and then. Returns whether a model's memory was freed.
pub fn unload_if_idle() -> bool {
    unload_after(IDLE_TIME)
}

fn unload_after(idle: Duration) -> bool {
    let is_idle = |loaded: &mut Loaded| {
        if Arc::strong_count(&loaded.model) > 1 {
            loaded.last_use = Instant::now();
            return false;
        }
        loaded.last_use.elapsed() >= idle
    };
    LOADED.iter().filter_map(|loaded| loaded.try_lock()?.take_if(is_idle)).count() > 0
}

impl Model {
    /// Loads the model unless that has been done. Files that were removed or damaged since are refused all the same.
    pub fn get(folder: &Path, kind: Kind) -> Result<Arc<Self>, Unusable> {
        let stamp = |path: PathBuf| {
            let state = path.metadata().and_then(|file| Ok((file.len(), file.modified()?))).ok();
            FileStamp(path, state)
        };
        let checked = Vec::from(kind.files().map(|file| stamp(folder.join(file.path))));
        let mut loaded = LOADED[kind as usize].lock();
        let model = match &*loaded {
            Some(loaded) if loaded.checked == checked => loaded.model.clone(),
            // A model goes on reading its file, so it must not outlive a change to it.
            _ => Arc::new(Self::load(folder, kind)?),
        };
        *loaded = Some(Loaded { model: model.clone(), last_use: Instant::now(), checked });
        Ok(model)
    }

    fn load(folder: &Path, kind: Kind) -> Result<Self, Unusable> {
        let [vocabulary, weights] = kind.files();
        let (tokenizer, parsed) = match kind {
            Kind::English => {
                let pieces = WordPieces::new(&String::from_utf8_lossy(&vocabulary.read(folder)?));
                (Tokenizer::Words(pieces), onnx::parse(weights.read(folder)?))
            }
            // Hashing so large a file takes as long as all the rest.
            Kind::Multilingual => std::thread::scope(|scope| {
                let (pieces, file) = (vocabulary.read(folder)?, Arc::new(weights.open(folder)?));
                let hashed = file.clone();
                let check = std::thread::Builder::new().spawn_scoped(scope, move || weights.check(&*hashed));
                let check = check.map_err(|cause| Unusable::Failed(cause.to_string()))?;
                let parts = (Tokenizer::Sentences(SentencePieces::new(&pieces)), safetensors::parse(file));
                check.join().map_err(|_| Unusable::Failed("a thread panicked".into()))?.map(|()| parts)
            })?,
        };
        Ok(Self { tokenizer, weights: parsed.ok_or(Unusable::Damaged(weights.path))?, cache: Mutex::default() })
    }

    /// How near each text is to the query. Texts are encoded in their order, on all cores, until `must_stop` is true;
    /// those that were not reached, and were not known already, get `None`.
    pub fn compare(
        &self,
        query: &str,
        texts: &[&str],
        must_stop: &(dyn Fn() -> bool + Sync),
    ) -> Result<Vec<Option<Similarity>>, Unusable> {
        if texts.is_empty() {
            return Ok(Vec::new());
        }
        let query = on_threads(1, &|| self.encode(&mut Encoder::new(&self.weights), &[&self.tokenizer.ids(query)]))?;
        let Some(query) = query.first() else { return Ok(vec![None; texts.len()]) };
        let queue = Mutex::new(texts.iter().copied().enumerate());
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let mut similarities = vec![None; texts.len()];
        for (at, similarity) in on_threads(cores.min(MAX_THREADS), &|| self.work_through(&queue, query, must_stop))? {
            similarities[at] = Some(similarity);
        }
        Ok(similarities)
    }

    fn work_through<'t>(
        &self,
        queue: &Mutex<impl Iterator<Item = (usize, &'t str)>>,
        query: &Embedding,
        must_stop: &dyn Fn() -> bool,
    ) -> Result<Vec<(usize, Similarity)>, Unusable> {
        let (mut encoder, mut done) = (Encoder::new(&self.weights), Vec::new());
        let mut batch: Vec<(usize, &str, Vec<u32>)> = Vec::new();
        loop {
            let next = queue.lock().next();
            if let Some((at, text)) = next {
                let known = self.cache.lock().get(text);
                match known {
                    Some(known) => done.push((at, known.similarity_to(query))),
                    None if must_stop() => {}
                    None => batch.push((at, text, self.tokenizer.ids(text))),
                }
            }
            if next.is_none() || batch.iter().map(|(.., ids)| ids.len()).sum::<usize>() >= BATCH_PIECES {
                let embeddings =
                    self.encode(&mut encoder, &batch.iter().map(|(.., ids)| &ids[..]).collect::<Vec<_>>())?;
                for ((at, text, _), embedding) in batch.drain(..).zip(embeddings) {
                    done.push((at, embedding.similarity_to(query)));
                    self.cache.lock().put(text.into(), Arc::new(embedding));
                }
            }
            if next.is_none() {
                return Ok(done);
            }
        }
    }

    fn encode(&self, encoder: &mut Encoder<'_>, texts: &[&[u32]]) -> Result<Vec<Embedding>, Unusable> {
        if texts.is_empty() {
            return Ok(Vec::new());
        }
        let vectors = encoder.run(texts).map_err(|cause| Unusable::Failed(cause.to_string()))?;
        let mut rest = &vectors[..];
        Ok(texts.iter().filter_map(|ids| rest.split_off(..ids.len() * WIDTH)).map(Embedding::new).collect())
    }
}

/// Runs `work` on each of some new threads, and joins the results. The threads are the caller's own, so that a session
/// never queues behind another's large page.
fn on_threads<T: Send>(count: usize, work: &(dyn Fn() -> Result<Vec<T>, Unusable> + Sync)) -> Result<Vec<T>, Unusable> {
    let failed = |cause: &dyn std::fmt::Display| Unusable::Failed(cause.to_string());
    // The kernels spread over whatever pool they run in, and whole batches divide better than one product does.
    let alone = || {
        let pool = rayon_core::ThreadPoolBuilder::new().num_threads(1).start_handler(|_| give_way()).build();
        pool.map_err(|cause| failed(&cause))?.install(work)
    };
    std::thread::scope(|scope| {
        let threads: Vec<_> = (0..count).map(|_| std::thread::Builder::new().spawn_scoped(scope, alone)).collect();
        let join = |thread: std::io::Result<std::thread::ScopedJoinHandle<'_, _>>| {
            thread.map_err(|cause| failed(&cause))?.join().map_err(|_| failed(&"a thread panicked"))?
        };
        let results: Vec<Result<Vec<T>, Unusable>> = threads.into_iter().map(join).collect();
        Ok(results.into_iter().collect::<Result<Vec<_>, _>>()?.into_iter().flatten().collect())
    })
}

/// Lets other sessions' commands and the browser go first. Only on Linux does a thread have a priority of its own.
fn give_way() {
    #[cfg(target_os = "linux")]
    let _ = rustix::process::nice(3);
}

/// Embeddings by text. When the newer generation is full the older is dropped, and what is used moves to the newer.
#[derive(Default)]
struct Cache {
    newer: FxHashMap<Box<str>, Arc<Embedding>>,
    older: FxHashMap<Box<str>, Arc<Embedding>>,
    newer_bytes: usize,
}

impl Cache {
    fn get(&mut self, text: &str) -> Option<Arc<Embedding>> {
        if let Some((text, embedding)) = self.older.remove_entry(text) {
            self.put(text, embedding);
        }
        self.newer.get(text).cloned()
    }

    fn put(&mut self, text: Box<str>, embedding: Arc<Embedding>) {
        if self.newer_bytes > GENERATION_BYTES {
            (self.older, self.newer_bytes) = (std::mem::take(&mut self.newer), 0);
        }
        self.newer_bytes += text.len() + embedding.bytes();
        self.newer.insert(text, embedding);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_model_is_unloaded_once_it_is_idle_and_never_while_in_use() {
        let folder = std::env::var_os("CAVEMAN_BROWSE_MODEL_DIR").map(PathBuf::from).or_else(crate::default_folder);
        let model =
            Model::get(&folder.expect("a cache folder"), Kind::English).expect("`browse model install` has been run");
        let loaded = Arc::downgrade(&model);
        assert!(!unload_after(Duration::ZERO));
        drop(model);
        assert!(!unload_if_idle() && loaded.upgrade().is_some());
        assert!(unload_after(Duration::ZERO) && loaded.upgrade().is_none());
    }

    #[test]
    fn the_cache_is_bounded_and_keeps_what_is_used() {
        let (mut cache, embedding) = (Cache::default(), Arc::new(Embedding::new(&[1.0; 100 * WIDTH])));
        for nth in 0..3 * GENERATION_BYTES / embedding.bytes() {
            cache.put(nth.to_string().into(), embedding.clone());
            assert!(cache.get("0").is_some());
        }
        assert!(cache.get("1").is_none());
    }
}
