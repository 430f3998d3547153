"""One model of clips and data sets, and the layouts and formats that hold them."""

from vcod.datasets.attributes import with_attributes
from vcod.datasets.model import VOCABULARIES, Clip, Dataset, Sample
from vcod.datasets.opening import is_dataset, open_dataset

__all__ = ["VOCABULARIES", "Clip", "Dataset", "Sample", "is_dataset", "open_dataset", "with_attributes"]
