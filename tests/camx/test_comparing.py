"""The report on a stock and a patched run, from files that are written here."""

import hashlib
import importlib.util
import math
import shutil
import struct
import unittest

from stand_in import compare, scratch

STOCK_LOG = "\n      CAMx v6.50, 04-30-18\n"
PATCHED_LOG = f"""{STOCK_LOG}\
hadvppm: compiler: GCC version 12.2.0
hadvppm: flags: -O2
hadvppm: summary, version 0.2.0
hadvppm: xyadvec     checked         8        3      0.073      0.157  3 passed, same bits
hadvppm: The run took 7.16 s. Stock would take about 7.48 s, a gain of 1.05x.
"""


def record(body):
    return struct.pack(">i", len(body)) + body + struct.pack(">i", len(body))


def gridded(changes=()):
    """Two hours of two species on 3 x 2 x 2 cells. changes has values by (hour, name, layer, n)."""
    records = [b"A   " * 76, struct.pack(">7i3i5i", *[0] * 7, 3, 2, 2, *[0] * 5)]
    for hour in 16, 17:
        records.append(struct.pack(">ifif", 2154, hour, 2154, hour + 1))
        for name, scale in ("NO", 1e-3), ("O3", 10):
            for layer in 1, 2:
                own = dict(changes)
                values = [own.get((hour, name, layer, n), scale * (n + 3)) for n in range(6)]
                letters = "".join(f"{letter}   " for letter in name.ljust(10)).encode()
                records.append(struct.pack(">i40s6f", 1, letters, *values))
    return b"".join(map(record, records))


class TwoFolders(unittest.TestCase):
    def setUp(self):
        self.folder = scratch(self.addCleanup)
        self.stock, self.patched = self.folder / "stock", self.folder / "patched"
        for folder, log in (self.stock, STOCK_LOG), (self.patched, PATCHED_LOG):
            folder.mkdir()
            (folder / "run.out").write_text(log)
            (folder / "run.diag").write_text(folder.name)
            (folder / "run.avrg").write_bytes(gridded())
            (folder / "run.mass").write_text("NO 1.0\nO3 2.0\n")

    def report(self, status, *pattern):
        done = compare(self.stock, self.patched)
        self.assertEqual((done.returncode, done.stderr), (status, ""), done.stdout)
        self.assertRegex(done.stdout, "(?s)" + ".*".join(pattern))
        return done.stdout


class Reports(TwoFolders):
    def test_equal_runs_agree_whatever_their_logs(self):
        self.report(
            0,
            r"^The runs agree: all 2 output files are equal.\n",
            "CAMx v6.50",
            f"run.avrg: equal\n +both +{hashlib.sha256(gridded()).hexdigest()}\n",
            "run.diag: log",
            "GCC version 12.2.0",
            "flags: -O2",
            "xyadvec +checked .* 3 passed",
        )

    def test_a_field_that_differs_is_located_and_measured(self):
        changes = {(16, "O3", 2, 1): 41, (17, "NO", 2, 5): 0.004, (17, "O3", 1, 0): 31}
        (self.patched / "run.avrg").write_bytes(gridded(changes))
        self.report(
            1,
            "DIFFER, in 1 of 2",
            "3 values differ, by at most 5.00e-01",
            "first is O3, day 2154 at 16, layer 2, column 2, row 1: stock 40, patched 41\n",
            "worst is NO, day 2154 at 17, layer 2, column 3, row 2: stock 0.008",
        )

    def test_every_other_kind_of_difference_is_one(self):
        whole, place = gridded(), (16, "NO", 1, 0)
        for name, ours, theirs, said in [
            ("run.avrg", whole, gridded({place: math.nan}), "at most inf"),
            ("run.avrg", gridded({place: 0.0}), gridded({place: -0.0}), "in their signs"),
            ("run.avrg", whole, whole[:-76], "from record 12, .* one ends"),
            ("run.avrg", whole, whole[:-3], f"3 bytes differ, from byte {len(whole) - 2};"),
            ("run.avrg", whole, whole.replace(b"A ", b"B ", 1), "from record 1\n.*from byte 5;"),
            ("run.avrg", whole, b"", "one ends"),
            ("run.mass", b"a\nb 1\n", b"a\nb 2\nc\n", "2 lines differ, from line 2\n.*b 1\n.*b 2"),
            ("run.mass", b"a\n", b"a", "1 lines differ"),
            ("binary.out", b"\0a", b"\0b", "1 bytes differ"),
        ]:
            (self.stock / name).write_bytes(ours)
            (self.patched / name).write_bytes(theirs)
            self.report(1, f"{name}: DIFFERS", said)

    def test_a_missing_file_is_a_difference_and_its_name_stays_text(self):
        (self.stock / "day 2").mkdir()
        (self.stock / "day 2/a\nThe runs agree").write_text("x")
        self.assertIn("\nday 2/a\\nThe runs agree: ONLY IN STOCK\n", self.report(1))

    def test_equal_files_prove_nothing_without_a_stock_run_and_a_finished_patched_one(self):
        for stock, patched, reason in [
            (PATCHED_LOG, PATCHED_LOG, "that model is patched"),
            (STOCK_LOG, STOCK_LOG, "no log .* has hadvppm's summary"),
            (STOCK_LOG, "hadvppm: version 0.2.0\n", "did not finish"),
        ]:
            (self.stock / "run.out").write_text(stock)
            (self.patched / "run.out").write_text(patched)
            self.report(2, "^Nothing is proved", reason)

    def test_links_to_stocks_files_prove_nothing(self):
        for name in "run.avrg", "run.mass":
            (self.patched / name).unlink()
            (self.patched / name).symlink_to(self.stock / name)
        self.report(2, "no output of their own")

    def test_it_says_when_the_library_did_no_call(self):
        (self.patched / "run.out").write_text(PATCHED_LOG.replace(" 8 ", " 0 "))
        self.report(0, "says nothing of the library")

    def test_the_report_goes_to_a_file_outside_the_folders(self):
        done = compare(self.stock, self.patched, "--output", self.folder / "report.txt")
        self.assertEqual((self.folder / "report.txt").read_text(), self.report(0))
        self.assertEqual(done.stdout.count("\n"), 1)
        done = compare(self.stock, self.patched, "--output", self.stock / "run.avrg")
        self.assertEqual((done.returncode, (self.stock / "run.avrg").read_bytes()), (2, gridded()))

    def test_a_missing_folder_is_named(self):
        shutil.rmtree(self.patched)
        done = compare(self.stock, self.patched)
        self.assertEqual(done.returncode, 2)
        self.assertIn(str(self.patched), done.stderr)


@unittest.skipUnless(importlib.util.find_spec("netCDF4"), "needs netCDF4")
class NetCdf(TwoFolders):
    def write(self, folder, form="NETCDF4", last=5.0, units="ppm", **attributes):
        import netCDF4

        with netCDF4.Dataset(folder / "run.nc", "w", format=form) as file:
            file.setncatts({"CTIME": 1200, "WDATE": 2026001, "SDATE": 2002154, **attributes})
            for name, size in ("TSTEP", None), ("ROW", 2), ("COL", 3):
                file.createDimension(name, size)
            ozone = file.createVariable("O3", "f4", ("TSTEP", "ROW", "COL"))
            ozone.units = units
            ozone[:] = [[[1, 2, 3], [4, 5, 6]], [[math.nan, 2, 10], [4, last, 6]]]

    def test_only_time_stamps_are_no_difference(self):
        for form in "NETCDF4", "NETCDF3_64BIT_OFFSET":
            self.write(self.stock, form)
            for change, status, said in [
                ({"CTIME": 1201, "WDATE": 2026002}, 0, "equal but for time stamps"),
                ({"SDATE": 2002155}, 1, "headers differ in attribute SDATE\n"),
                ({"units": "ppb"}, 1, "headers differ in variable O3\n"),
                ({"last": 5.5}, 1, "5.00e-02 .* O3, TSTEP 2, ROW 2, COL 2: stock 5, patched 5.5"),
            ]:
                self.write(self.patched, form, **change)
                self.report(status, said)

    def test_without_netcdf4_it_cannot_tell(self):
        self.write(self.stock)
        self.write(self.patched, CTIME=1201)
        done = compare(self.stock, self.patched, python_options=["-S"])
        self.assertEqual(done.returncode, 2)
        self.assertIn("pip install netCDF4", done.stdout)
