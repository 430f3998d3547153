"""One model of clips and data sets, and the layouts and formats that hold them."""
