//! The report of several inputs in one command, and the answers to a script's `if` and `each`.
