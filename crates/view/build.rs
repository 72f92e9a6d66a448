//! Lays OpenAI's o200k_base vocabulary out as tables that are used where they lie in the binary. Tokenizer crates
//! build theirs at run time, which costs the first command a core while Chrome starts, and the daemon most of its memory.

#[path = "src/tokens/slots.rs"]
mod slots;

use std::error::Error;
use std::path::PathBuf;
use std::{env, fs};

/// The ranks after these are special tokens, which text never yields.
const ORDINARY_TOKENS: u32 = 199_998;

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=src/tokens/slots.rs");
    let vocabulary = tiktoken_rs::o200k_base()?;
    let (mut bytes, mut starts, mut ranks) = (Vec::new(), vec![0], vec![slots::EMPTY; slots::SLOTS]);
    for rank in 0..ORDINARY_TOKENS {
        let token = vocabulary.decode_bytes(&[rank])?;
        let slot = slots::slots_of(&token).find(|slot| ranks[*slot] == slots::EMPTY).ok_or("the table is full")?;
        ranks[slot] = rank;
        bytes.extend(token);
        starts.push(u32::try_from(bytes.len())?);
    }
    let folder = PathBuf::from(env::var_os("OUT_DIR").ok_or("OUT_DIR is not set")?);
    let little_endian = |numbers: &[u32]| numbers.iter().flat_map(|number| number.to_le_bytes()).collect::<Vec<_>>();
    fs::write(folder.join("token-bytes"), bytes)?;
    fs::write(folder.join("token-starts"), little_endian(&starts))?;
    fs::write(folder.join("token-ranks"), little_endian(&ranks))?;
    Ok(())
}
