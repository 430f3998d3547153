"""OSCNet's encoders, one to a file. `registry` lists them."""
