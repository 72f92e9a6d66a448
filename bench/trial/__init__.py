"""Has a language model do tasks in real apps, and counts what it pays."""
