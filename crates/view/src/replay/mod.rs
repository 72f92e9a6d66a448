//! What a script needs in order to repeat a step on a later day: a name for its element, and a sign that it worked.

mod evidence;
mod locator;
mod naming;

pub use self::evidence::{Clues, Evidence, evidence};
pub use self::locator::{LocateBy, LocatorPart};
pub use self::naming::Naming;
pub(crate) use self::naming::is_about_its_record;
