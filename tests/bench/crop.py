#!/usr/bin/python3
"""`crop` beside a rasterio and Pillow script, gdal_translate, and the floor, on the same real windows.

All use every core, JPEG quality 95 at 4:2:0, and tiles in the page cache. Each time is the best of the rounds.
"""
import argparse
import json
import multiprocessing
import os
import shutil
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache, partial
from hashlib import sha256
from pathlib import Path

import rasterio
from crop_scenes import (CORES, GSD, SIZE, needed_blocks, prepare_dataset, real_scenes, run_measured, tile_name, timed,
                         window, write_tiles)
from osgeo import gdal
from PIL import Image

COUNT = 628


def usual_stretch(scenes):
    """The consecutive scenes whose crops share blocks most nearly as often as those of the whole table do."""
    def blocks_a_crop(stretch):
        return sum(map(len, needed_blocks(stretch).values())) / len(stretch)

    usual = blocks_a_crop(scenes)
    return min((scenes[i:i + COUNT] for i in range(0, len(scenes) - COUNT, COUNT // 2)),
               key=lambda stretch: abs(blocks_a_crop(stretch) - usual))


def save_window(raster, out, job):
    name, x, y = job
    pixels = raster.read(window=((y, y + SIZE), (x, x + SIZE)))
    Image.fromarray(pixels.transpose(1, 2, 0)).save(out / f"{name}.jpg", quality=95, subsampling="4:2:0")


def cut_plainly(mosaic, out, job):
    with rasterio.open(mosaic) as raster:
        save_window(raster, out, job)


open_once = lru_cache(rasterio.open)


def cut_keeping_open(mosaic, out, job):
    """With the mosaic kept open, GDAL's cache saves decoding blocks again."""
    save_window(open_once(mosaic), out, job)


def time_script(cut, mosaic, out, jobs):
    with multiprocessing.Pool(CORES) as pool:
        return timed(lambda: pool.map(partial(cut, mosaic, out), jobs))[0]


def time_gdal_translate(mosaic, out, jobs):
    def cut(job):
        name, x, y = job
        subprocess.run(["gdal_translate", "-q", "-of", "JPEG", "-co", "QUALITY=95", "-srcwin",
                        *map(str, (x, y, SIZE, SIZE)), mosaic, out / f"{name}.jpg"],
                       env={**os.environ, "GDAL_PAM_ENABLED": "NO"}, check=True)

    with ThreadPoolExecutor(CORES) as pool:
        return timed(lambda: list(pool.map(cut, jobs)))[0]


def time_floor(program, mosaic, out, blocks, jobs):
    def share(items, core):
        return items[len(items) * core // CORES:len(items) * (core + 1) // CORES]

    def run(core):
        lines = [f"block\t{path}\t{number}\n" for path, number in share(blocks, core)]
        lines += [f"crop\t{x}\t{y}\n" for _, x, y in share(jobs, core)]
        return float(subprocess.run([program, mosaic, out], input="".join(lines), capture_output=True, text=True,
                                    check=True).stdout)

    with ThreadPoolExecutor(CORES) as pool:
        return sum(timed(lambda: list(pool.map(run, range(CORES))))[1]) / CORES


def build_floor(work):
    flags = subprocess.getoutput("pkg-config --cflags --libs glib-2.0 gdal libtiff-4 libjpeg libcrypto")
    subprocess.run(["cc", "-O2", "-D_GNU_SOURCE", Path(__file__).with_name("crop-floor.c"), "-o", work / "floor",
                    *flags.split()], check=True)
    return work / "floor"


def fresh(folder):
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    return folder


def main(work, rounds):
    scenes = usual_stretch(real_scenes())
    tiles = write_tiles(work / "tiles", scenes)
    mosaic = str(work / "mosaic.vrt")
    east, _, _, north, _, _ = gdal.BuildVRT(mosaic, [str(path) for path in tiles.iterdir()]).GetGeoTransform()
    jobs = [(scene["scene_id"], window(scene)[0] - round(east / GSD), window(scene)[1] + round(north / GSD))
            for scene in scenes]
    blocks = [(tiles / tile_name(*tile), number) for tile, numbers in needed_blocks(scenes).items()
              for number in sorted(numbers)]
    floor_program = build_floor(work)

    ours, floor, plain, kept_open, translate = [], [], [], [], []
    for turn in range(rounds):
        dataset = prepare_dataset(fresh(work / "dataset"), tiles, scenes)
        # Each starts just after the last one's crops were deleted: in a virtual machine, memory that has been free for
        # a few seconds is dearer to write to.
        fresh(work / "out")
        ours.append(run_measured(dataset, "crop", "--json"))
        digests = {path.name: sha256(path.read_bytes()).digest() for path in (dataset / "aerial").iterdir()}
        fresh(dataset.path)
        floor.append(time_floor(floor_program, mosaic, fresh(work / "out"), blocks, jobs))
        share = jobs[turn::rounds]
        translate.append(time_gdal_translate(mosaic, fresh(work / "out"), share) * COUNT / len(share))
        plain.append(time_script(cut_plainly, mosaic, fresh(work / "out"), jobs))
        kept_open.append(time_script(cut_keeping_open, mosaic, fresh(work / "out"), jobs))
        assert digests == {path.name: sha256(path.read_bytes()).digest() for path in (work / "out").iterdir()}

    seconds, peak_mb, tally = min(ours)
    print(f"{COUNT} crops on {CORES} cores; {len(blocks)} blocks needed, {json.loads(tally)['blocks']} decoded")
    print(f"{'gooseprep crop':40}{seconds:7.2f} s  {peak_mb:.0f} MB at most")
    for peer, peer_seconds in (("rasterio and Pillow", min(plain)),
                               ("the same, keeping the mosaic open", min(kept_open)),
                               (f"gdal_translate, from 1/{rounds} of the crops", min(translate))):
        print(f"{peer:40}{peer_seconds:7.2f} s  {peer_seconds / seconds:.1f} times as long")
    print(f"{'the floor':40}{min(floor):7.2f} s  gooseprep takes {seconds / min(floor):.2f} times this")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), options.rounds)
