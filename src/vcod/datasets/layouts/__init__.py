"""One module per layout. Each has `matches(folder)` and `read(folder)`, and `write` if it is also an export."""
