"""The ground that each probe of the depth to bedrock speaks for."""

import numpy as np
import shapely

from spreadable.facts.soil import bedrock_ft
from spreadable.land.site import FOOT, Features, Shapes

REACH_FT = 75
"""Just enough that probes on a 100 ft grid, one to the quarter acre, leave no gap between them."""


def probed(probes: Features, fields: Shapes) -> Features:
    """A disc around each probe near the fields. Where discs overlap, the shallowest probe keeps the ground.

    One that met no rock comes after all that did, since its figure is only the length of the rod.
    """
    _, near = shapely.STRtree(probes.shapes).query(fields, predicate="dwithin", distance=REACH_FT * FOOT)
    near = np.unique(near[probes.facts.stated(bedrock_ft)[near]])
    depth = probes.facts.given(bedrock_ft).take(near)
    probes = probes.take(near[np.lexsort((depth.high, depth.low, np.isinf(depth.high)))])

    discs = shapely.buffer(probes.shapes, REACH_FT * FOOT)
    tree, kept = shapely.STRtree(discs), discs.copy()
    for row, disc in enumerate(discs):
        rivals = tree.query(disc, predicate="intersects")
        if len(shallower := rivals[rivals < row]):
            kept[row] = disc.difference(shapely.union_all(discs[shallower]))
    return Features(kept, probes.names, probes.facts).take(np.flatnonzero(shapely.area(kept) > 0))
