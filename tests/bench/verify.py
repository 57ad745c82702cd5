#!/usr/bin/python3
"""`verify` beside `sha256sum -c`, on the same 1 GB of crops in the page cache. Each time is the best of three."""
import subprocess
import tempfile
from pathlib import Path

from crop_scenes import CORES, prepare_dataset, real_scenes, run_measured, timed, write_tiles

COUNT = 2400


def main(work):
    """The crops all lie on one small piece of imagery, so that checking the tiles adds next to nothing."""
    first = real_scenes()[0]
    scenes = [{**first, "scene_id": f"scene-{i}", "timestamp_ns": int(first["timestamp_ns"]) + i * 10**9}
              for i in range(COUNT)]
    dataset = prepare_dataset(work / "dataset", write_tiles(work / "tiles", [first]), scenes)
    dataset("build")
    gigabytes = dataset.query("SELECT sum(size) AS bytes FROM files")[0]["bytes"] / 1e9
    assert gigabytes >= 1

    def sha256sum():
        subprocess.run(["sha256sum", "--quiet", "-c", "CHECKSUMS.sha256"], cwd=dataset.path, check=True)

    peer = min(timed(sha256sum)[0] for _ in range(3))
    ours, peak_mb, _ = min(run_measured(dataset, "verify") for _ in range(3))
    instructions = "with" if "sha_ni" in Path("/proc/cpuinfo").read_text() else "without"
    print(f"{gigabytes:.2f} GB in {COUNT} crops, on {CORES} cores {instructions} x86 SHA instructions")
    print(f"{'gooseprep verify':18}{ours:6.2f} s  {peak_mb:.0f} MB at most")
    print(f"{'sha256sum -c':18}{peer:6.2f} s  {peer / ours:.1f} times as long")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
