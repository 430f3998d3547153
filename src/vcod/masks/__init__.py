"""Masks as PNG, RLE, polygons and boxes."""

from vcod.masks.agreement import mask_iou
from vcod.masks.boxes import Box, bounding_box
from vcod.masks.instances import MAX_ID, VOID, Instances, foreground, object_boxes, object_ids, objects
from vcod.masks.png import DAVIS_PALETTE, write_instances, write_mask, write_probability
from vcod.masks.reading import Encoding, read_instances, read_mask
from vcod.masks.rle import Rle, decode_rle, encode_rle

__all__ = [
    "DAVIS_PALETTE",
    "MAX_ID",
    "VOID",
    "Box",
    "Encoding",
    "Instances",
    "Rle",
    "bounding_box",
    "decode_rle",
    "encode_rle",
    "foreground",
    "mask_iou",
    "object_boxes",
    "object_ids",
    "objects",
    "read_instances",
    "read_mask",
    "write_instances",
    "write_mask",
    "write_probability",
]
