"""One module per layout. Each has `matches(folder)` and `read(folder)`, and exports have `write`."""
