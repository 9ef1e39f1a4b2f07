"""Reads the interface as C, Fortran and Python each declare it, into one form.

Names lose their prefix and case. A type is a scalar such as "int32", an array such as "int32[4]",
or a pointer such as "*grid"; "*" alone points to anything. What cannot be read is an error.
"""

import ctypes
import re
from dataclasses import dataclass, field


@dataclass
class Interface:
    constants: dict = field(default_factory=dict)  # name: value
    structs: dict = field(default_factory=dict)  # name: [(field, type)]
    functions: dict = field(default_factory=dict)  # name: [(argument, type)], the result first


C_SCALARS = {
    **dict.fromkeys(["int", "int32_t", "hadvppm_status"], "int32"),
    **dict.fromkeys(["size_t", "uint64_t"], "int64"),
    **{name: name for name in ["float", "double", "char", "void", "MPI_Comm"]},
}


def c_variables(declaration):
    base, rest = re.fullmatch(r"\s*(?:const )?(\w+)\s(.*)", declaration, re.S).groups()
    for declarator in rest.split(","):
        stars, name, length = re.fullmatch(r"\s*(\**)(\w+)(\[\d+\])?\s*", declarator).groups("")
        kind = C_SCALARS.get(base, base.removeprefix("hadvppm_")) if stars else C_SCALARS[base]
        yield name, stars + kind + length


def from_c(text):
    text = re.sub(r"/\*.*?\*/|^#.*?$", " ", text, flags=re.S | re.M)
    found = Interface()
    for body in re.findall(r"enum\s*\{(.*?)\}", text, re.S):
        for item in body.split(","):
            name, value = re.fullmatch(r"\s*HADVPPM_(\w+) =\s+(\d+)\s*", item).groups()
            found.constants[name.lower()] = int(value)
    for body, name in re.findall(r"typedef struct \{(.*?)\} hadvppm_(\w+);", text, re.S):
        found.structs[name] = [v for line in body.split(";")[:-1] for v in c_variables(line)]
    for head, arguments in re.findall(r"HADVPPM_API([^(]*)\((.*?)\);", text, re.S):
        [(name, result)] = c_variables(head)
        listed = [] if arguments == "void" else arguments.split(",")
        variables = [variable for argument in listed for variable in c_variables(argument)]
        found.functions[name.removeprefix("hadvppm_")] = [("", result), *variables]
    return found


FORTRAN_SCALARS = {
    **dict.fromkeys(["integer(c_int)", "integer(c_int32_t)"], "int32"),
    **dict.fromkeys(["integer(c_size_t)", "integer(c_int64_t)"], "int64"),
    "real(c_float)": "float",
    "real(c_double)": "double",
    "character(kind=c_char)": "char",
    "type(c_ptr)": "*",
    "": "void",
}


def fortran_variables(body, as_arguments):
    for kind, attributes, names in re.findall(r"^ *(\w+\(.*?\))(.*?) :: (.*)", body, re.M):
        struct = re.fullmatch(r"type\((?:c|hadvppm)_(\w+)\)", kind)
        scalar = FORTRAN_SCALARS[kind] if kind in FORTRAN_SCALARS else struct[1]
        for item in names.split(", "):
            name, length = re.fullmatch(r"(\w+)(?:\((\d+|\*)\))?(?: = \w+)?", item).groups()
            if as_arguments:
                yield name, scalar if "value" in attributes else "*" + scalar
            else:
                yield name, scalar + (f"[{length}]" if length else "")


def from_fortran(text):
    text = re.sub(r" *&\n *", " ", re.sub(r" *!.*", "", text.lower()))
    found = Interface()
    for name, value in re.findall(r"(?::: |, )hadvppm_(\w+) = (\d+)", text):
        found.constants[name] = int(value)
    types = r"type, bind\(c\) :: (?:c|hadvppm)_(\w+)\n(.*?)end type"
    for name, body in re.findall(types, text, re.S):
        found.structs[name] = list(fortran_variables(body, as_arguments=False))
    procedures = (
        r'(\S*) (?:function|subroutine) \w+\(([\w, ]*)\) bind\(c, name="hadvppm_(\w+)"\)\n(.*?)end '
    )
    for result, arguments, name, body in re.findall(procedures, text, re.S):
        kinds = dict(fortran_variables(body, as_arguments=True))
        listed = [(argument, kinds[argument]) for argument in re.findall(r"\w+", arguments)]
        found.functions[name] = [("", FORTRAN_SCALARS[result]), *listed]
    assert len(found.functions) == len(re.findall(r"name *= *.hadvppm_", text))
    return found


CTYPES_SCALARS = {
    ctypes.c_int32: "int32",
    ctypes.c_uint64: "int64",
    ctypes.c_size_t: "int64",
    ctypes.c_float: "float",
    ctypes.c_double: "double",
    ctypes.c_char: "char",
    ctypes.c_char_p: "*char",
    ctypes.c_void_p: "*",
    None: "void",
}


def ctypes_kind(kind):
    if kind in CTYPES_SCALARS:
        return CTYPES_SCALARS[kind]
    if issubclass(kind, ctypes.Structure):
        return re.sub(r"\B([A-Z])", r"_\1", kind.__name__).lower()
    if issubclass(kind, ctypes.Array):
        return f"{ctypes_kind(kind._type_)}[{kind._length_}]"
    return "*" + ctypes_kind(kind._type_)


def python_structs(module):
    classes = [value for value in vars(module).values() if isinstance(value, type)]
    return {ctypes_kind(kind): kind for kind in classes if issubclass(kind, ctypes.Structure)}


def from_python(module):
    found = Interface()
    found.constants = {name.lower(): v for name, v in vars(module).items() if type(v) is int}
    for name, struct in python_structs(module).items():
        found.structs[name] = [(field, ctypes_kind(kind)) for field, kind in struct._fields_]
    for name, function in vars(module.library).items():
        if name.startswith("hadvppm_"):
            kinds = [function.restype, *function.argtypes]
            found.functions[name.removeprefix("hadvppm_")] = [("", ctypes_kind(k)) for k in kinds]
    return found
