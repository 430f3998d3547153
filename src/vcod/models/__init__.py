"""OSCNet, its checkpoints and its inference runtimes."""
