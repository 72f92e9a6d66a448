"""Times whole commands, beside the peers."""
