"""The inputs of the dumped manifests, which hold their hashes: no library has a say in these bytes, and they stay."""
import struct

T0, WEST, NORTH, SIDE_PX = 1657197590123456789, 696000, 5328100, 500


def write_inputs(top):
    """Returns the settings and the sources."""
    times = [T0 + i * 10**9 for i in range(7)]
    files = {f"drive/lidar/{time}.bin": struct.pack("<4f", i, 2, 3, 4) for i, time in enumerate(times)}
    files["ins.csv"] = "timestamp_ns,lat,lon,heading_deg\n" + "".join(
        f"{time},48.07534,{11.63160 + 0.00018 * i:.5f},90\n" for i, time in enumerate(times[:-1]))
    files["labels.csv"] = f"scene_id,terrain,weather\n{times[0]},paved,rain\n{times[1]},unpaved,\n"
    files["tiles/field.tif"] = geotiff(bytes((x + 3 * y) % 200 + 20 for y in range(SIDE_PX) for x in range(SIDE_PX)))
    for name, content in files.items():
        (top / name).parent.mkdir(parents=True, exist_ok=True)
        (top / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return ([f"imagery.source={top / 'tiles'}", "crop.size=32", "crop.format=png", "split.cell=20"],
            [top / name for name in ("drive", "ins.csv", "labels.csv")])


def geotiff(grey):
    scale, corner = struct.pack("<3d", 0.2, 0.2, 0), struct.pack("<6d", 0, 0, 0, WEST, NORTH, 0)
    keys = struct.pack("<12H", 1, 1, 0, 2, 1024, 0, 1, 1, 3072, 0, 1, 25832)
    short, long, double, end = 3, 4, 12, 8 + len(grey)
    tags = [(256, long, 1, SIDE_PX), (257, long, 1, SIDE_PX), (258, short, 1, 8), (262, short, 1, 1), (273, long, 1, 8),
            (279, long, 1, len(grey)), (33550, double, 3, end), (33922, double, 6, end + 24),
            (34735, short, 12, end + 72)]
    return (struct.pack("<2sHI", b"II", 42, end + 96) + grey + scale + corner + keys + struct.pack("<H", len(tags))
            + b"".join(struct.pack("<HHII", *tag) for tag in tags) + bytes(4))
