#!/usr/bin/env python3
"""read-scene.py DATASET [SCENE_ID]: reads a scene, and finds its sweep's points in its crop. Needs NumPy and Pillow."""
import csv
import sys
from pathlib import Path

import numpy as np
from PIL import Image

GSD_M = 0.2  # the dataset's crop.gsd


def main(root: Path, scene_id: str | None) -> None:
    with open(root / "metadata/scenes.csv", newline="", encoding="utf-8") as table:
        scene = next((row for row in csv.DictReader(table) if scene_id in (None, row["scene_id"])), None)
    if scene is None:
        sys.exit(f"{root} has no scene {scene_id}")
    name = scene["scene_id"]
    print(f"scene {name}: {scene['split']}, {scene['season']}, {scene['terrain']}")

    crop = Image.open(next(root.glob(f"aerial/{name}.*")))
    x = (float(scene["utm_e"]) - float(scene["tile_utm_e0"])) / GSD_M
    y = (float(scene["tile_utm_n0"]) - float(scene["utm_n"])) / GSD_M
    print(f"crop: {crop.width} x {crop.height}, with the vehicle at {x:.0f}, {y:.0f}")
    for path in sorted(root.glob(f"cameras/*/{name}.*")):
        print(f"camera {path.parent.name}: {Image.open(path).size}")

    # The sweep has x forward and y left, the crop has x east and y south, and the heading runs clockwise from its top.
    forward, left, _, _ = np.fromfile(root / f"lidar/{name}.bin", "<f4").reshape(-1, 4).T
    heading = np.radians(float(scene["heading_grid_deg"]))
    columns = x + (forward * np.sin(heading) - left * np.cos(heading)) / GSD_M
    rows = y - (forward * np.cos(heading) + left * np.sin(heading)) / GSD_M
    inside = (columns >= 0) & (columns < crop.width) & (rows >= 0) & (rows < crop.height)
    print(f"sweep: {len(forward)} points, {inside.sum()} of them in the crop")


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    main(Path(sys.argv[1]), sys.argv[2] if len(sys.argv) == 3 else None)
