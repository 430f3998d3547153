"""The labelling studio: a web server over `vcod.annotation`, and its pages."""
