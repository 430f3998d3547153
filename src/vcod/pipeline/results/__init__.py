"""A results folder, with its record of every input and of every file that vcod wrote."""
