//! Where a token stands in the vocabulary's hash table. `build.rs` fills the table by the same rule.

const SLOT_BITS: u32 = 19;
pub const SLOTS: usize = 1 << SLOT_BITS;
pub const EMPTY: u32 = u32::MAX;

/// The slots in which `token` may be, in the order to try them.
pub fn slots_of(token: &[u8]) -> impl Iterator<Item = usize> {
    let mix = |hash: u64, byte: &u8| (hash.rotate_left(5) ^ u64::from(*byte)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let first = (token.iter().fold(1, mix) >> (u64::BITS - SLOT_BITS)) as usize;
    (first..first + SLOTS).map(|slot| slot % SLOTS)
}
