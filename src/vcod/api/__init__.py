"""The public functions. Each runs a whole job, from inputs to outputs and report."""
