"""Small data sets on disk."""

import zlib

import cv2
import numpy as np
from PIL import Image

from tests.masks.shapes import awkward
from vcod.masks import write_instances

SIZE = (48, 64)


def photo(seed, size=SIZE):
    """Smooth noise, which is a different picture for each seed."""
    coarse = np.random.default_rng(zlib.crc32(str(seed).encode())).integers(0, 256, (12, 16, 3), np.uint8)
    return cv2.resize(coarse, size[::-1], interpolation=cv2.INTER_CUBIC)


def square(value=255, size=SIZE):
    mask = np.zeros(size, np.uint8)
    mask[8:24, 16:32] = value
    return mask


def save(path, pixels, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(pixels).save(path, **options)


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
    return path


def pairs(folder, names=("00000", "00005"), size=SIZE, images="Imgs", masks="GT"):
    for name in names:
        save(folder / images / f"{name}.jpg", photo((folder.parts[-2:], images, name), size))
        save(folder / masks / f"{name}.png", square(size=size))
    return folder


def davis_2017(root):
    """Awkward shapes that move, an object that leaves, an empty frame, and names that are markup."""
    for clip in ("owl_4.1", "=a&b 'é' #%"):
        for number in (0, 5, 10):
            instances = np.roll(awkward(), number, axis=0) * np.uint8(number < 10)
            if number == 5:
                instances[instances == 2] = 0
            save(root / "JPEGImages/480p" / clip / f"{number:05d}.jpg", photo((clip, number)))
            write_instances(root / "Annotations/480p" / clip / f"{number:05d}.png", instances)
    write(root / "ImageSets/2017/val.txt", "owl_4.1\n")
    return root


def moca_boxes(root):
    for number in range(4):
        save(root / f"JPEGImages/crab/{number:05d}.jpg", photo(number))
    write(
        root / "Annotations/annotations.csv",
        "# Exported using VGG Image Annotator\n"
        '# SHAPE_ID = {"POINT":1,"RECTANGLE":2}\n'
        "# CSV_HEADER = metadata_id,file_list,flags,temporal_coordinates,spatial_coordinates,metadata\n"
        '1_a,/crab/00000.jpg,0,[],"[2,4.5,6,20,10]","{""1"":""0""}"\n'
        '2_b,"[""/crab/00001.jpg""]",0,[],"[2,-4,-1,20,10]","{}"\n'
        "3_c,/crab/00002.jpg,0,[],[],{}\n",
    )
    return root


def snapshot(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def names(items):
    return [item.name for item in items]
