"""A file in WRF's form, in which a west wind of 10 m/s blows over a nest that moves."""

import numpy as np

SPACING = 10_000.0  # m
NZ, NY, NX = 3, 48, 48


def write(path, hours=(0, 3, 6), cells_per_hour=1):
    import xarray as xr

    moved = cells_per_hour * np.reshape(hours, (-1, 1, 1))
    row, column = np.indices((NY, NX))
    z, y, x = "bottom_top", "south_north", "west_east"
    levels = np.arange(NZ + 1).reshape(-1, 1, 1)
    fields = {
        "U": ((z, y, x + "_stag"), 10, "m s-1"),
        "V": ((z, y + "_stag", x), 0, "m s-1"),
        "PH": ((z + "_stag", y, x), 0, "m2 s-2"),
        "PHB": ((z + "_stag", y, x), 9.81 * 400 * levels, "m2 s-2"),
        "P": ((z, y, x), 0, "Pa"),
        "PB": ((z, y, x), 98000 - 4500 * levels[:-1], "Pa"),
        "T": ((z, y, x), 0, "K"),
        "QVAPOR": ((z, y, x), 0.01, "kg kg-1"),
        "MAPFAC_M": ((y, x), 1, ""),
        "XLAT": ((y, x), 20 + (row + moved) / 10, "degree_north"),
        "XLONG": ((y, x), -90 + (column - 2 * moved) / 10, "degree_east"),
    }
    sizes = {z: NZ, y: NY, x: NX}
    sizes |= {name + "_stag": size + 1 for name, size in sizes.items()}
    wrf = xr.Dataset(attrs={"DX": SPACING, "DY": SPACING})
    wrf["Times"] = "Time", [f"2005-08-28_{hour:02}:00:00".encode() for hour in hours]
    for name, (axes, values, unit) in fields.items():
        whole = np.broadcast_to(np.float32(values), (len(hours), *map(sizes.get, axes)))
        wrf[name] = ("Time", *axes), whole, {"units": unit}
    wrf.set_coords(["XLAT", "XLONG"]).to_netcdf(path, engine="netcdf4")
    return path
