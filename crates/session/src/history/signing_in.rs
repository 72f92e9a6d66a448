//! Makes the steps that sign in optional.

use std::sync::Arc;

use super::spelling;
use super::step::{Block, Step};

/// Puts each sign-in into an `if`, since the next run, or the next row of a job, may be signed in already.
pub(super) fn make_signing_in_optional(steps: &mut [Step]) {
    let mut start = 0;
    while start < steps.len() {
        let length = steps[start..].iter().take_while(|step| step.is_on_wall && step.blocks.is_empty()).count();
        let has_password = steps[start..start + length].iter().find_map(|step| step.sign_in.clone());
        let link =
            start.checked_sub(1).filter(|&at| steps[at].blocks.is_empty()).and_then(|at| steps[at].sign_in.clone());
        if let Some(password) = has_password {
            let first = start - usize::from(link.is_some());
            let condition = spelling::condition(&link.unwrap_or(password));
            let block = Arc::new(Block { id: 0, condition, is_present: true, other: Vec::new(), test: None });
            steps[first..start + length]
                .iter_mut()
                .for_each(|step| (step.blocks, step.value) = (vec![block.clone()], None));
        }
        start += length.max(1);
    }
}
