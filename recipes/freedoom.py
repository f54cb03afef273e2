"""Unpacks the distinct MIDI files of Freedoom's game data: python recipes/freedoom.py FOLDER WAD..."""

import struct
import sys
from collections.abc import Iterator
from pathlib import Path

ENTRY = struct.Struct("<ii8s")  # a lump's place, size and name


def lumps(wad: bytes) -> Iterator[tuple[str, bytes]]:
    count, table = struct.unpack_from("<ii", wad, 4)
    for start, size, name in ENTRY.iter_unpack(wad[table : table + count * ENTRY.size]):
        yield name.rstrip(b"\0").decode().lower(), wad[start : start + size]


def main() -> None:
    folder, *wads = map(Path, sys.argv[1:])
    folder.mkdir(parents=True, exist_ok=True)
    names: dict[bytes, str] = {}
    for wad in sorted(wads):
        for name, data in lumps(wad.read_bytes()):
            if data.startswith(b"MThd"):
                names.setdefault(data, f"{wad.stem}_{name}.mid")
    for data, name in names.items():
        (folder / name).write_bytes(data)


if __name__ == "__main__":
    main()
