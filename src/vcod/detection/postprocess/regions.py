"""Taking regions out of a map of logits."""

import cv2
import numpy as np

from vcod.arrays import Floats, Mask

# A probability that rounds to 0 of 255.
ABSENT_LOGIT = -8


def keep_regions(logits: Floats, seeds: Mask) -> Floats:
    """Keep the regions above 0 that touch `seeds`. The others go with their skirts, at any threshold."""
    found = logits > 0
    _, labels = cv2.connectedComponents(found.view(np.uint8))
    dropped = found & ~np.isin(labels, labels[seeds & found])
    if not dropped.any():
        return logits
    to_dropped, to_kept = (
        cv2.distanceTransform((~mask).view(np.uint8), cv2.DIST_L2, 3) for mask in (dropped, found & ~dropped)
    )
    return np.where(to_dropped < to_kept, np.minimum(logits, ABSENT_LOGIT), logits)
