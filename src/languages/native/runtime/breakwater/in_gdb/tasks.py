"""Where tokio's tasks wait. A task that waits is on no thread's stack: it is a value in the runtime's list."""

from __future__ import annotations

import os
import re
from itertools import islice
from typing import Callable, Iterator

import gdb

from ..model import Debugger, Frame, Value
from ..names import shorten
from ..values.reader import Reader
from ..values.shapes import Items, field
from .values import value_at

MAX_TASKS = 200
MAX_FRAMES = 100
MAX_AWAITS = 30
TASK = "tokio::runtime::task"
#: The state of an async function or block, and its name where it runs.
FUTURE = re.compile(r"(\{async_(?:fn|block))_env(#\d+\})")


def pending_awaits(debugger: Debugger, is_library: Callable[[str], object]) -> list[str]:
    reader = Reader(debugger, True)
    frames = [frame for id, _ in debugger.threads() for frame in islice(debugger.top(id).outwards(), MAX_FRAMES)]
    blocked = [frame for frame in frames if "tokio::" in frame.function() and "block_on" in frame.function()]
    with gdb.with_parameter("language", "rust"):
        futures = {future.address(): future for future in _futures(blocked, reader)}
        lines = (_describe(future, reader, is_library) for future in futures.values())
        return [line for line in lines if line]


def _futures(blocked: list[Frame], reader: Reader) -> Iterator[Value]:
    for frame in blocked:
        for local in frame.locals():
            if local.value.canonical.startswith("core::pin::Pin<"):
                yield reader.unwrap(local.value)
            elif local.name == "self" and frame.function().endswith("Runtime::block_on"):
                yield from islice(_tasks(reader.unwrap(local.value), reader), MAX_TASKS)


def _tasks(runtime: Value, reader: Reader) -> Iterator[Value]:
    """As tokio 1.55 keeps them: in several linked lists."""
    scheduler = field(field(runtime, "handle"), "inner").fields()[0][1]
    shards = reader.shape(field(field(reader.unwrap(scheduler.fields()[0][1]), "owned"), "lists"))
    for _, shard in shards.entries(0) if isinstance(shards, Items) else ():
        address = reader.debugger.word(field(shard, "head").address() or 0)
        while address:
            header = value_at(gdb.lookup_type(f"{TASK}::core::Header"), address)
            poll = field(reader.unwrap(field(header, "vtable")), "poll").integer()
            arguments = _function_block(poll).function.name.partition("<")[2]
            cell = value_at(gdb.lookup_type(f"{TASK}::core::Cell<{arguments}"), address)
            stage = field(field(cell, "stage"), "value").variant()
            if stage and stage[0] == "Running":
                yield reader.unwrap(stage[1].fields()[0][1])
            address = reader.debugger.word(field(field(cell, "trailer"), "next").address() or 0)


def _function_block(address: int) -> gdb.Block:
    block = gdb.block_for_pc(address)
    while not block.superblock.is_static:
        block = block.superblock
    return block


def _describe(future: Value, reader: Reader, is_library: Callable[[str], object]) -> str:
    """The user's async calls, innermost first, and what the innermost waits for."""
    calls: list[str] = []
    awaited = ""
    for _ in range(MAX_AWAITS):
        state = future.fields()[0][1] if FUTURE.search(future.canonical.partition("<")[0]) else None
        awaitee = dict(state.fields()).get("__awaitee") if state else None
        if state is None or awaitee is None:
            break
        file, line = _place_of_await(future, state, awaitee)
        if file and not is_library(file):
            calls.insert(0, f"{_name(future)} {file.replace(os.getcwd() + os.sep, '', 1)}:{line}")
            awaited = _name(awaitee)
        future = reader.unwrap(awaitee)
    return " < ".join(calls) + f" awaits {awaited}" if calls else ""


def _name(future: Value) -> str:
    return re.sub(r"::\{(async_fn_env|impl)#\d+\}|_env(?=#)", "", shorten(future.canonical.partition("<")[0]))


def _place_of_await(future: Value, state: Value, awaitee: Value) -> tuple[str | None, int]:
    """GDB 17 keeps no line for a state, but has one for each `.await`'s variable. Those of one type are in order."""
    head, bracket, arguments = future.canonical.partition("<")
    name = FUTURE.sub(r"\1\2", head) if head.count("_env#") == 1 else head
    function = gdb.lookup_static_symbol(name + bracket + arguments) or gdb.lookup_global_symbol(
        name + bracket + arguments
    )
    if function is None:
        return None, 0
    lines = sorted({symbol.line for symbol in _awaitees(function) if symbol.type.name == awaitee.canonical})
    states = [each.type for each in gdb.lookup_type(future.canonical).fields() if not each.artificial]
    alike = [each.name for each in states if any(_is_awaitee(part, awaitee) for part in each.fields())]
    line = lines[alike.index(state.canonical)] if len(lines) == len(alike) else function.line
    return function.symtab.fullname(), line


def _is_awaitee(part: gdb.Field, awaitee: Value) -> bool:
    return bool(part.name == "__awaitee" and part.type.name == awaitee.canonical)


def _awaitees(function: gdb.Symbol) -> Iterator[gdb.Symbol]:
    whole = _function_block(int(function.value().address))
    for entry in function.symtab.linetable():
        block = gdb.block_for_pc(entry.pc) if whole.start <= entry.pc < whole.end else None
        while block and not block.function:
            yield from (symbol for symbol in block if symbol.name == "__awaitee")
            block = block.superblock
