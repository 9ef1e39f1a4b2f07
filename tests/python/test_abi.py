"""Holds the raw layers of Python and Fortran to the C headers.

Both languages lay out a struct as C does, so equal fields in equal order give an equal layout.
"""

import ctypes
import os
import re
import shlex
import subprocess
from pathlib import Path

import pytest

import declarations
from hadvppm import _raw

ROOT = Path(__file__).resolve().parents[2]
INCLUDE = ROOT / "libhadvppm" / "include"
HEADER = (INCLUDE / "hadvppm.h").read_text()
MPI_HEADER = (ROOT / "libhadvppm" / "mpi" / "include" / "hadvppm_mpi.h").read_text()
FORTRAN = "".join(path.read_text() for path in sorted(ROOT.glob("fortran/*/raw.f90")))

# What has been released. Programs that were built against it rely on these places.
RELEASED_FIELDS = {
    "grid": "size nx ny nz halo dy dx map_scale origin periodic",
    "options": "size backend threads mass_map_power device_memory node_rank flags",
    "flow": "size dt substeps u v depth order reserved",
    "tracers": "size values class_start weight classes reserved",
    "vertical_flow": "size dt ppm skip depth entrainment dilution",
    "mixing": "size dt skip depth pressure temperature kx ky kz",
    "deposition": "size velocity field plane mass planes reserved",
    "sensitivities": "size count values above",
    "weather": "size u v depth density",
    "transport_step": "size dt concentrations start end above kx ky kz deposition_velocity",
    "budget": "size sides top deposited substeps reserved",
    "timings": "size upload kernels download wall bytes_uploaded bytes_downloaded staging backend",
    "copy": "size to from bytes",
    "step_file": "size nx ny nz species halo mass_map_power flush_to_zero dt dy substeps dx "
    "map_scale depth u v conc result boundary_mass stage order periodic ppm wide_tallies "
    "deposition_planes camx_rules skip entrainment dilution above top_mass pressure temperature "
    "kx ky kz deposition_velocity deposition_plane deposited deposited_result deposited_mass",
    "mpi_block": "size domain_nx domain_ny origin nx ny nz max_substeps batch_species dy dx "
    "map_scale periodic",
    "mpi_timings": "size computation packing waiting bytes_sent messages_sent upload kernels "
    "download staging bytes_uploaded bytes_downloaded",
}


def same_type(bound, in_c):
    return bound == in_c or (bound.endswith("*") and in_c.startswith(bound))


def same_variables(bound, in_c):
    """An argument may have a name of its own, but not that of another."""
    names = [name for name, _ in in_c if name]
    return len(bound) == len(in_c) and all(
        same_type(kind, c_kind) and (name == c_name or name not in names)
        for (name, kind), (c_name, c_kind) in zip(bound, in_c, strict=True)
    )


def disagreements(binding, header):
    """Every constant and struct must be there. A binding may leave out a function."""
    for name in header.constants | binding.constants:
        if binding.constants.get(name) != header.constants.get(name):
            yield f"{name} is {binding.constants.get(name)}, but {header.constants.get(name)} in C"
    for name in header.structs | binding.structs:
        bound, in_c = binding.structs.get(name, []), header.structs.get(name, [])
        if list(dict(bound)) != list(dict(in_c)) or not same_variables(bound, in_c):
            yield f"{name} has {bound}, but {in_c} in C"
    for name, bound in binding.functions.items():
        if not same_variables(bound, header.functions.get(name, [])):
            yield f"{name} takes {bound}, but {header.functions.get(name)} in C"


def fortran_disagreements(source):
    header = declarations.from_c(HEADER + MPI_HEADER)
    return list(disagreements(declarations.from_fortran(source), header))


def test_python_agrees_with_the_header():
    assert list(disagreements(declarations.from_python(_raw), declarations.from_c(HEADER))) == []


def test_python_declares_every_function_that_it_calls():
    source = "".join(path.read_text() for path in Path(_raw.__file__).parent.glob("*.py"))
    called = set(re.findall(r"library\.hadvppm_(\w+)", source))
    assert called == set(declarations.from_python(_raw).functions)


def test_fortran_agrees_with_the_headers():
    assert fortran_disagreements(FORTRAN) == []


def test_the_c_compiler_finds_pythons_sizes_and_offsets():
    claims = []
    for name, struct in declarations.python_structs(_raw).items():
        claims.append(f"sizeof(hadvppm_{name}) == {ctypes.sizeof(struct)}")
        for field, _ in struct._fields_:
            place = getattr(struct, field)
            claims.append(f"offsetof(hadvppm_{name}, {field}) == {place.offset}")
        # Padding at the end would hide the next field from the struct's size.
        assert place.offset + place.size == ctypes.sizeof(struct), name
    program = "".join(f'_Static_assert({claim}, "{claim}");\n' for claim in claims)
    compiler = [*shlex.split(os.environ.get("CC", "cc")), "-fsyntax-only", f"-I{INCLUDE}"]
    command = [*compiler, "-include", "hadvppm.h", "-xc", "-"]
    subprocess.run(command, input=program, text=True, check=True)


def test_released_structs_have_only_grown_at_the_end():
    structs = declarations.from_c(HEADER + MPI_HEADER).structs
    for name, released in RELEASED_FIELDS.items():
        assert " ".join(dict(structs[name])).startswith(released), name


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("upload = 0, kernels = 0", "kernels = 0, upload = 0"),
        ("packing = 0, waiting = 0", "waiting = 0, packing = 0"),
        ("halo(4)", "halo(3)"),
        ("real(c_float) :: dy", "real(c_double) :: dy"),
        ("hadvppm_bad_flow = 2", "hadvppm_bad_flow = 3"),
        ("integer(c_int32_t), value :: species", "integer(c_int32_t), intent(in) :: species"),
        ("type(c_ptr), value :: solver\n", "type(c_ptr), intent(in) :: solver\n"),
        ("(n, dt, size,", "(n, size, dt,"),
        ("type(c_options), intent(in)", "type(c_flow), intent(in)"),
    ],
)
def test_a_slip_in_a_binding_is_found(right, wrong):
    slipped = fortran_disagreements(FORTRAN.replace(right, wrong, 1))
    assert slipped != fortran_disagreements(FORTRAN)
