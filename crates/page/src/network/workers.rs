//! Confines the sockets of a page's workers. Their other requests pass through the tab's own interception.

use std::collections::HashMap;
use std::sync::Arc;

use browse_cdp::events::EventKind;
use browse_cdp::{Channel, ListenerGuard};
use parking_lot::Mutex;
use serde_json::json;

use crate::calls::send;

/// Runs `script` in a worker that is still paused, and in each that it starts for as long as the result is kept.
pub(crate) fn confine(worker: &Channel, script: Arc<str>) -> ListenerGuard {
    let (connection, inherited, nested) = (worker.connection().clone(), script.clone(), Mutex::new(HashMap::new()));
    let listening = worker.listen(move |event| match event.decode() {
        EventKind::AttachedToTarget(child) => {
            let listening = confine(&connection.channel(&child.session_id), inherited.clone());
            nested.lock().insert(child.session_id, listening);
        }
        EventKind::DetachedFromTarget(child) => drop(nested.lock().remove(&child.session_id)),
        _ => {}
    });
    send(
        worker,
        "Target.setAutoAttach",
        json!({ "autoAttach": true, "waitForDebuggerOnStart": true, "flatten": true }),
    );
    send(worker, "Runtime.evaluate", json!({ "expression": &*script }));
    send(worker, "Runtime.runIfWaitingForDebugger", json!({}));
    listening
}
