"""Compiles or runs every C, Fortran and Python sample in the README and the manual.

A page's Python samples run in order, in one namespace. A whole C or Fortran program is run, and an
excerpt from examples/ is left to that example's test. Any other sample is compiled as the body of a
procedure, with the variables of given.c or given.f90 and the use statements of its page so far.
"""

import os
import re
import shlex
import subprocess
import textwrap
from pathlib import Path
from typing import NamedTuple

import pytest

import made_up_wrf

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
LIBRARIES = os.environ["LIBRARIES"].split(os.pathsep)
LINK = [*LIBRARIES, *(f"-Wl,-rpath,{Path(library).parent}" for library in LIBRARIES), "-lm"]
MODULES = [f"-I{library}.p" for library in LIBRARIES]  # where Meson leaves the .mod files
WRF_FILE = "ci_test_file.nc"  # the tutorial's, for which a made-up one stands in
OPTIONAL_IMPORTS = ["matplotlib", "netCDF4", "xarray"]


class Sample(NamedTuple):
    page: Path
    line: int
    code: str
    earlier: str  # the page's samples before it, in the same language

    def __str__(self):
        return f"{self.page.name}:{self.line}"

    @property
    def needs_mpi(self):
        return "mpi_" in (self.earlier + self.code).lower()


def samples_in(page, language):
    text, earlier = page.read_text(encoding="utf-8"), ""
    for match in re.finditer(rf"^ *```{language}\n(.*?)^ *```", text, re.S | re.M):
        code = textwrap.dedent(match[1])
        yield Sample(page, text.count("\n", 0, match.start(1)) + 1, code, earlier)
        earlier += code


def is_excerpt(sample):
    def lines(text):
        return "\n" + "\n".join(line.strip() for line in text.splitlines() if line.strip()) + "\n"

    sources = [*ROOT.glob("examples/**/*.c"), *ROOT.glob("examples/**/*.f90")]
    return any(lines(sample.code) in lines(path.read_text(encoding="utf-8")) for path in sources)


def each_sample(language):
    found = [sample for page in PAGES for sample in samples_in(page, language)]
    return pytest.mark.parametrize("sample", [s for s in found if not is_excerpt(s)], ids=str)


def run(folder, *command):
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr


def compiler(variable):
    return shlex.split(os.environ.get(variable, "")) or pytest.skip(f"this build has no {variable}")


def check_c(sample, folder):
    command = compiler("SAMPLE_MPICC" if sample.needs_mpi else "SAMPLE_CC")
    command += ["-std=c11", "-Wall", "-Werror", "-Wno-unused", "-Wno-return-type", "sample.c"]
    command += [f"-I{header.parent}" for header in ROOT.glob("libhadvppm/**/include/*.h")]
    if "main(" in sample.code:
        (folder / "sample.c").write_text(sample.code)
        run(folder, *command, *LINK)
        run(folder, "./a.out")
    else:
        (folder / "sample.c").write_text(f"int sample(void) {{\n{sample.code}}}\n")
        mpi = ["-DWITH_MPI"] * sample.needs_mpi
        run(folder, *command, *mpi, "-fsyntax-only", "-include", HERE / "given.c")


def check_fortran(sample, folder):
    command = compiler("SAMPLE_MPIFORT" if sample.needs_mpi else "SAMPLE_FC")
    command += [*MODULES, "sample.f90"]
    if re.search(r"^end program", sample.code, re.M):
        (folder / "sample.f90").write_text(sample.code)
        run(folder, *command, *LINK)
        run(folder, "./a.out")
        return
    uses = re.findall(r"^ *use\b(?:.*&\n)*.*\n", sample.earlier, re.M)
    body = sample.code
    if not re.search(r"^end (subroutine|function)", body, re.M):
        body = f"subroutine body()\n{body}end subroutine\n"
    source = f"module sample\nuse given\n{''.join(uses)}implicit none\ncontains\n{body}end module\n"
    (folder / "sample.f90").write_text(source)
    run(folder, *command, "-c")


@pytest.fixture(scope="module")
def with_modules(tmp_path_factory):
    """A folder that holds the compiled module of given.f90."""
    folder = tmp_path_factory.mktemp("modules")
    run(folder, *compiler("SAMPLE_FC"), *MODULES, "-c", HERE / "given.f90")
    return folder


@each_sample("c")
def test_c(sample, tmp_path):
    check_c(sample, tmp_path)


@each_sample("fortran")
def test_fortran(sample, with_modules):
    check_fortran(sample, with_modules)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if any(samples_in(page, "python"))], ids=lambda page: page.name
)
def test_python(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    for sample in samples_in(page, "python"):
        for module in OPTIONAL_IMPORTS:
            if f"import {module}" in sample.code:
                pytest.importorskip(module)
        if WRF_FILE in sample.code:
            pytest.importorskip("netCDF4")
            made_up_wrf.write(WRF_FILE)
        exec(compile("\n" * (sample.line - 1) + sample.code, page, "exec"), names)


def test_no_sample_escapes_under_another_name():
    for page in PAGES:
        languages = set(re.findall(r"^ *```(\S+)", page.read_text(encoding="utf-8"), re.M))
        assert languages <= {"c", "fortran", "python", "sh", "text", "cmake", "meson", "make"}, page


@pytest.mark.parametrize(
    ("check", "code", "words"),
    [
        (check_c, "hadvppm_step(solver, &grid, conc, species, NULL);\n", "incompatible"),
        (check_c, "int main(void) { return 1; }\n", "1 == 0"),
        (check_fortran, "use hadvppm_mod\nreal(real32) :: x\n", "real32"),
        (check_fortran, "use hadvppm_mod\ncall hadvppm_step(solver, dt)\n", "hadvppm_step"),
    ],
)
def test_a_wrong_sample_is_found(with_modules, check, code, words):
    with pytest.raises(AssertionError, match=f"(?i){words}"):
        check(Sample(HERE, 1, code, ""), with_modules)
