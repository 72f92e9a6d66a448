//! How content becomes a handle.

use sha2::{Digest as _, Sha256};

pub(crate) type Digest = [u8; 32];

pub(crate) fn digest(bytes: &[u8]) -> Digest {
    Sha256::digest(bytes).into()
}

/// The hash of a line `<kind> <number> <sha256 in hex>` for each part, by kind and then by number.
pub(crate) fn capture_digest<'a>(parts: impl Iterator<Item = (&'a str, u32, &'a Digest)>) -> Digest {
    let mut parts: Vec<_> = parts.collect();
    parts.sort_unstable();
    let mut list = Sha256::new();
    for (kind, number, digest) in parts {
        let hex: String = digest.iter().map(|byte| format!("{byte:02x}")).collect();
        list.update(format!("{kind} {number} {hex}\n"));
    }
    list.finalize().into()
}

/// The possible handles for this content, shortest first. They grow by three digits, which is one token.
pub(crate) fn candidates(digest: &Digest) -> impl Iterator<Item = String> {
    let number = digest.iter().take(16).fold(0_u128, |number, byte| number << 8 | u128::from(*byte));
    let digits = format!("{:036}", number % 10_u128.pow(36));
    (12..=36).step_by(3).map(move |length| format!("ccr_{}", &digits[..length]))
}
