#!/usr/bin/python3
"""The rebuild of GOOSELoc's crops and metadata from its table and tiles on disk. It needs 12 GB of scratch space."""
import argparse
import subprocess
import tempfile
from pathlib import Path

from crop_scenes import DATA, Dataset, real_scenes, run_measured, write_tiles


def main(work, tiles):
    scenes = real_scenes()
    dataset = Dataset.init(work / "dataset", f"imagery.source={tiles or write_tiles(work / 'tiles', scenes)}")
    for title, args in (("ingest", ["ingest", DATA / "gooseloc/scenes.csv"]), ("build", ["build"]),
                        ("build again", ["build"]), ("verify", ["verify"])):
        seconds, peak_mb, _ = run_measured(dataset, *args)
        print(f"{title:12}{seconds:7.2f} s{peak_mb:6.0f} MB", flush=True)
    subprocess.run(["sha256sum", "--quiet", "-c", "CHECKSUMS.sha256"], cwd=dataset.path, check=True)
    columns = list(scenes[0])
    assert [[row[column] for column in columns] for row in dataset.scenes()] == [list(row.values()) for row in scenes]
    print(f"{len(list(dataset.path.glob('aerial/*')))} crops; the {len(columns)} columns are as given")
    print(dataset("status").stdout)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tiles", type=Path, help="a folder of tiles under the real scenes, instead of writing them")
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), parser.parse_args().tiles)
