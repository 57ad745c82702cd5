#!/usr/bin/python3
"""The time and memory of `crop` at ten times the count. It needs 10 GB of scratch space.

The first pair is a tenth of the real scenes against all of them, over ten times the area. The second is all of them
against ten crops around each, of 256 px so that they fit a disk.
"""
import argparse
import json
import shutil
import tempfile
from pathlib import Path

from crop_scenes import CORES, GSD, prepare_dataset, real_scenes, run_measured, write_tiles


def small_crops(scenes, each):
    """Windows of 256 px around the vehicles, within the real ones."""
    for scene in scenes:
        for i in range(each):
            x, y = 20 + 23 * i, 230 - 19 * i
            yield {"scene_id": f"{scene['scene_id']}-{i}", "lat": scene["lat"], "lon": scene["lon"],
                   "heading_grid_deg": 0, "gt_px_x": x, "gt_px_y": y,
                   "tile_utm_e0": round(float(scene["tile_utm_e0"]) + (int(scene["gt_px_x"]) - x) * GSD, 1),
                   "tile_utm_n0": round(float(scene["tile_utm_n0"]) - (int(scene["gt_px_y"]) - y) * GSD, 1)}


def main(work, tiles):
    scenes = real_scenes()
    tiles = tiles or write_tiles(work / "tiles", scenes)
    print(f"{'crops':>7} {'px':>5} {'seconds':>8} {'ms a crop':>10} {'peak MB':>8} {'blocks':>7}  on {CORES} cores")
    for size, rows in ((1024, scenes[:len(scenes) // 10]), (1024, scenes), (256, list(small_crops(scenes, 1))),
                       (256, list(small_crops(scenes, 10)))):
        dataset = prepare_dataset(work / "dataset", tiles, rows, f"crop.size={size}", f"crop.jitter={size // 2}")
        seconds, peak_mb, output = run_measured(dataset, "crop", "--json")
        tally = json.loads(output)
        assert tally["cut"] == len(rows)
        print(f"{len(rows):7} {size:5} {seconds:8.1f} {1000 * seconds / len(rows):10.2f} {peak_mb:8.0f} "
              f"{tally['blocks']:7}", flush=True)
        shutil.rmtree(dataset.path)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tiles", type=Path, help="a folder of tiles under the real scenes, instead of writing them")
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), parser.parse_args().tiles)
