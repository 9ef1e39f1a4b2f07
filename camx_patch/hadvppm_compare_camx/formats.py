"""Finds the differences between two of CAMx's files: NetCDF, Fortran records, or text."""

import re
import struct
from functools import partial
from itertools import zip_longest
from pathlib import Path
from typing import Any, BinaryIO, Dict, Iterator, List, Tuple

from .differences import Differences

# CAMx notes when it created a NetCDF file, and when it last wrote to it.
TIME_STAMPS = {"CDATE", "CTIME", "WDATE", "WTIME"}
# A field's record has a segment number, ten letters that take a word each, and then the values.
FIELD = re.compile(rb"\0\0\0.((?:[ -~]   ){10})", re.DOTALL)
TIME_RECORD = struct.Struct(">ifif")
GRID_RECORD = struct.Struct(">28xi28x")  # the file's second; this word is its count of columns
BLOCK = 1 << 20


class NotRecords(Exception):
    """The file is not a whole series of big-endian Fortran records."""


def records(file: BinaryIO, size: int) -> Iterator[bytes]:
    for marker in iter(partial(file.read, 4), b""):
        length = int.from_bytes(marker, "big")
        record = file.read(length) if length <= size else b""
        if len(record) != length or file.read(4) != marker:
            raise NotRecords
        yield record


def cell_name(plane: str, columns: int, index: int) -> str:
    return f"{plane}, column {index % columns + 1}, row {index // columns + 1}"


def compare_records(stock: Path, patched: Path) -> List[str]:
    found = Differences()
    columns, time, species, layer, others = 1, "", b"", 0, []
    with stock.open("rb") as one, patched.open("rb") as other:
        pairs = zip_longest(
            records(one, stock.stat().st_size), records(other, patched.stat().st_size)
        )
        for number, (a, b) in enumerate(pairs, 1):
            if a is None or b is None or len(a) != len(b):
                found.remark(f"from record {number}, the files have other records, or one ends")
                break
            field = FIELD.match(a) if len(a) % 4 == 0 else None
            if number == 2 and len(a) == GRID_RECORD.size:
                columns = max(GRID_RECORD.unpack(a)[0], 1)
            elif len(a) == TIME_RECORD.size:
                time, species = "day {} at {:g}".format(*TIME_RECORD.unpack(a)), b""
            elif field:
                species, layer = field.group(1), layer + 1 if field.group(1) == species else 1
            if a == b:
                continue
            if field and b.startswith(field.group()):
                values = struct.Struct(f">{field.end()}x{(len(a) - field.end()) // 4}f")
                plane = f"{species[::4].decode().strip()}, {time}, layer {layer}"
                place = partial(cell_name, plane, columns)
                found.add_field(values.unpack(a), values.unpack(b), place)
            else:
                others.append(number)
    if others:
        found.remark(f"{len(others)} records that hold no field differ, from record {others[0]}")
        found.remarks += compare_bytes(stock, patched)
    return found.lines()


def compare_bytes(stock: Path, patched: Path) -> List[str]:
    count, first = 0, None
    with stock.open("rb") as one, patched.open("rb") as other:
        blocks = [iter(partial(file.read, BLOCK), b"") for file in (one, other)]
        for number, (a, b) in enumerate(zip_longest(*blocks, fillvalue=b"")):
            unequal = [n for n, (x, y) in enumerate(zip_longest(a, b)) if x != y] if a != b else []
            count += len(unequal)
            first = first or (number * BLOCK + unequal[0] + 1 if unequal else None)
    sizes = f"stock has {stock.stat().st_size} bytes, and patched {patched.stat().st_size}"
    return [f"{count} bytes differ, from byte {first}; {sizes}"]


def compare_text(stock: Path, patched: Path) -> List[str]:
    with stock.open("rb") as one, patched.open("rb") as other:
        pairs = enumerate(zip_longest(one, other, fillvalue=b""), 1)
        unequal = ((number, pair) for number, pair in pairs if pair[0] != pair[1])
        number, pair = next(unequal)
        count = 1 + sum(1 for _ in unequal)
    a, b = (line.decode("latin-1").rstrip("\n")[:400] for line in pair)
    return [f"{count} lines differ, from line {number}", f"stock:   {a}", f"patched: {b}"]


def netcdf_header(group: Any) -> Dict[str, object]:
    def attributes(owner: Any) -> Dict[str, Tuple[str, bytes]]:
        import numpy as np  # netCDF4 brings it

        values = {name: np.asarray(owner.getncattr(name)) for name in owner.ncattrs()}
        return {name: (value.dtype.str, value.tobytes()) for name, value in values.items()}

    return {
        **{f"attribute {k}": v for k, v in attributes(group).items() if k not in TIME_STAMPS},
        **{f"dimension {k}": len(v) for k, v in group.dimensions.items()},
        **{
            f"variable {k}": (v.dtype, v.dimensions, v.shape, attributes(v))
            for k, v in group.variables.items()
        },
    }


def element_name(variable: Any, slab: Tuple[int, ...], index: int) -> str:
    within: List[int] = []
    for extent in reversed(variable.shape[len(slab) :]):
        index, position = divmod(index, extent)
        within.insert(0, position)
    places = (f"{name} {n + 1}" for name, n in zip(variable.dimensions, [*slab, *within]))
    return ", ".join([variable.name, *places])


def compare_netcdf(stock: Path, patched: Path) -> List[str]:
    import netCDF4

    found = Differences()
    with netCDF4.Dataset(str(stock)) as one, netCDF4.Dataset(str(patched)) as other:
        if one.groups or other.groups:
            return ["they hold groups, which CAMx does not write", *compare_bytes(stock, patched)]
        a, b = netcdf_header(one), netcdf_header(other)
        unequal = [name for name in {**a, **b} if a.get(name) != b.get(name)]
        if unequal:
            found.remark(f"the headers differ in {', '.join(unequal)}")
        for dataset in one, other:
            dataset.set_auto_maskandscale(False)
        for name, variable in one.variables.items():
            if f"variable {name}" in unequal:
                continue
            # A step at a time is read, since a whole variable may not fit in memory.
            for slab in [(n,) for n in range(len(variable))] if variable.ndim > 1 else [()]:
                x, y = (dataset[name][(*slab, ...)].ravel() for dataset in (one, other))
                if x.dtype.kind not in "fiu":
                    if x.tolist() != y.tolist():
                        found.remark(f"the text of {name} differs")
                elif x.tobytes() != y.tobytes():
                    found.add_field(x.tolist(), y.tolist(), partial(element_name, variable, slab))
    return found.lines()


def opening(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(4096)


def is_text(path: Path) -> bool:
    return b"\0" not in opening(path)


def compare_files(stock: Path, patched: Path) -> List[str]:
    """Their bytes differ. The result is empty only for NetCDF files with the same contents."""
    if all(re.match(rb"CDF[\1\2\5]|\x89HDF", opening(path)) for path in (stock, patched)):
        return compare_netcdf(stock, patched)
    if is_text(stock) and is_text(patched):
        return compare_text(stock, patched)
    try:
        return compare_records(stock, patched)
    except NotRecords:
        return compare_bytes(stock, patched)
