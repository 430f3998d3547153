"""The HTTP API, a module for each part of it. Routes translate, and `vcod.annotation` decides."""
