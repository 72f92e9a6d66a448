//! A queue that is capped in bytes. Its sender never waits, so one frozen reader cannot hold up the others.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use browse_protocol::limits;
use tokio::sync::mpsc;

const BATCH: usize = 256;

pub(super) struct Sender<T> {
    items: mpsc::UnboundedSender<T>,
    bytes: Arc<AtomicUsize>,
}

pub(super) struct Receiver<T> {
    items: mpsc::UnboundedReceiver<T>,
    bytes: Arc<AtomicUsize>,
}

pub(super) fn new<T>() -> (Sender<T>, Receiver<T>) {
    let ((sender, receiver), bytes) = (mpsc::unbounded_channel(), Arc::<AtomicUsize>::default());
    (Sender { items: sender, bytes: bytes.clone() }, Receiver { items: receiver, bytes })
}

impl<T: AsRef<[u8]>> Sender<T> {
    pub fn send(&self, item: T) -> io::Result<()> {
        if self.bytes.load(Ordering::Relaxed) > limits::TREE_BYTES {
            return Err(io::ErrorKind::OutOfMemory.into());
        }
        self.bytes.fetch_add(item.as_ref().len(), Ordering::Relaxed);
        self.items.send(item).map_err(|_| io::ErrorKind::BrokenPipe.into())
    }
}

impl<T: AsRef<[u8]>> Receiver<T> {
    /// Waits for at least one item. `None` once the sender has gone.
    pub async fn take(&mut self) -> Option<Vec<T>> {
        let mut batch = Vec::new();
        self.items.recv_many(&mut batch, BATCH).await;
        self.bytes.fetch_sub(batch.iter().map(|item| item.as_ref().len()).sum(), Ordering::Relaxed);
        Some(batch).filter(|batch| !batch.is_empty())
    }
}
