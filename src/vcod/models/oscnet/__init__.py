"""OSCNet, from section 4.1 of the MSVCOD paper."""
