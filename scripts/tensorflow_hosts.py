"""Reads a module's text for the rules on outside compilation."""

import re
from itertools import combinations
from typing import NamedTuple

POSITION = re.compile(r'_position = "(\d+)"')
MARK = ', _xla_outside_compilation = "0"'
HANDLE = re.compile(r'(%\w+) = "tf\.VarHandleOp".*shared_name = "(\w+)"')
ACCESS = re.compile(r'"tf\.(Opaque|Obscure|(\w+)VariableOp)"\((%[\w#]+)?')


def device_program(module: str) -> str:
    """The text of the first cluster in `module`, without the modules that it holds as strings."""
    cluster = re.search(r'^( *)[^\n]*"tf_device\.cluster".*?^\1\}\) ', module, re.S | re.M)
    return re.sub(r'host_mlir_module = "[^"]*"', "", cluster[0]) if cluster else ""


def plain_ops(module: str) -> list[str]:
    """The id of each generated op, without those in modules that are held as strings."""
    return re.findall(r'"tf\.(?:Host|Device)"(?=.*id = (\d+))', module)


def marked_positions(module: str) -> set[str]:
    """The `_position` of each op that is marked for the host."""
    return {it for line in module.splitlines() if MARK in line for it in POSITION.findall(line)}


def unmarked(module: str, positions: set[str]) -> str:
    """`module` without the marks of the ops at these positions."""
    lines = module.splitlines(keepends=True)
    return "".join(it.replace(MARK, "") if marked_positions(it) & positions else it for it in lines)


class Access(NamedTuple):
    """An op with effects. Its variable is `None` if it may touch any."""

    position: str
    variable: str | None
    is_read: bool


def accesses(program: str) -> list[Access]:
    """The numbered ops of `program` that have effects. All its arguments are one variable."""
    variables: dict[str, str | None] = {}
    found = []
    for line in program.splitlines():
        if handle := HANDLE.search(line):
            variables[handle[1]] = handle[2]
        elif line.lstrip().startswith("%"):
            variables.pop(line.split()[0], None)
        if (op := ACCESS.search(line)) and (position := POSITION.search(line)):
            variable = "argument" if str(op[3]).startswith("%arg") else variables.get(op[3])
            found.append(Access(position[1], variable if op[2] else None, op[2] == "Read"))
    return found


def reorders_effects(program: str, output: str) -> bool:
    """Whether `output` swaps two ops of `program` whose order matters."""
    place = {position: index for index, position in enumerate(POSITION.findall(output))}
    return any(
        place[first.position] > place[second.position]
        and not (first.is_read and second.is_read)
        and (first.variable == second.variable or None in (first.variable, second.variable))
        for first, second in combinations(accesses(program), 2)
    )
