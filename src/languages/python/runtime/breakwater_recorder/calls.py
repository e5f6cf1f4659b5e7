"""The deep pass: one call, step by step."""

from __future__ import annotations

import ast
import gc
from itertools import count
from json.encoder import encode_basestring_ascii as quoted
from types import FrameType
from typing import Any, Callable, Dict, Mapping

from .accesses import Accesses, Store
from .effects import Effects
from .event_file import EventFile
from .functions import Function
from .objects import Objects
from .scopes import Scopes
from .statements import Statement, statements_of
from .values import exception_text
from .variables import Variables

# How many calls of each function have been kept.
Quota = Dict[Function, int]

_NO_VARIABLES: dict[str, Any] = {}


class Steps:
    """What all the calls of a process share."""

    def __init__(self, file: EventFile, limits: Mapping[str, int], checked: Callable[[Statement, bool], None]) -> None:
        self.file = file
        self.checked = checked
        self.objects = Objects(limits["valueChars"])
        self.scopes = Scopes(self.objects.new_number)
        self.new_number = count(1).__next__
        self.is_sampling = False
        self.sampled_calls = limits["sampledCalls"]
        self.sampled_lines = limits["sampledLines"]
        self.steps_left = self._step_limit = limits["steps"]
        self.root_quota: Quota = {}
        # Changes whenever recording stops, which makes the calls that were open then fall silent.
        self.period = 0

    def pass_limit(self) -> None:
        """Each time that a further quarter of the limit is used, the samples thin out, to last until the failure."""
        if self.is_sampling:
            self.sampled_calls = max(self.sampled_calls // 5, 1)
            self.sampled_lines = max(self.sampled_lines // 3, 1)
        else:
            self.is_sampling = True
            self.file.always("limit", "steps")
        self.steps_left = self._step_limit // 4

    def prepare(self, function: Function) -> None:
        function.variables = Variables(function)
        described = []
        for statement, (_, nodes) in zip(function.statements, statements_of(function.definition, function.is_test)):
            statement.accesses = Accesses(function, nodes)
            each: dict[str, Any] = {"line": statement.line}
            if statement.end > statement.line:
                each["end"] = statement.end
            if statement.accesses.read_texts:
                each["reads"] = statement.accesses.read_texts
            if statement.body and statement.kind in (ast.If, ast.While):
                each["body"] = statement.body
            described.append(each)
        self.file.event("statements", function.number, described)
        function.is_prepared = True


class Call:
    __slots__ = (
        *("steps", "thread", "function", "number", "caller", "period", "quota", "is_import", "left_out"),
        *("_effects", "_statement", "_offset", "_is_open", "_error", "_has_raised", "_is_unwinding", "_lines"),
        *("_quotas", "_seen", "_skipped", "_skipped_lines", "_depth", "_return"),
    )

    def __init__(self, steps: Steps, thread: Any, function: Function, frame: FrameType, parent: Call | None) -> None:
        self.steps = steps
        self.thread = thread
        self.function = function
        self.number = steps.new_number()
        self.period = steps.period
        # The call that goes on when this one returns or is suspended.
        self.caller: Call | None = thread.call
        self.is_import: bool = function.is_module and not function.is_main or parent is not None and parent.is_import
        self.quota: Quota = parent.quota if parent else steps.root_quota
        self.left_out: dict[Function, int] = {}
        self._depth: int = parent._depth + 1 if parent else 0
        # Each line of a test, or near the top of a script, has a quota of its own.
        has_quotas = (function.is_test or self._depth < 2) and not self.is_import
        self._quotas: dict[Statement, Quota] | None = {} if has_quotas else None
        self._effects = Effects(self.number, function, steps.objects, steps.scopes)
        self._statement: Statement | None = None
        # The `return` that is under way, which a `finally` may interrupt.
        self._return: Statement | None = None
        self._offset = 0
        # The statement has had its step, and what it changed is still to be written.
        self._is_open = False
        # The last exception that reached this call, and whether the running statement has had one.
        self._error = '"an exception"'
        self._has_raised = False
        self._is_unwinding = False
        self._lines = 0
        self._seen: set[Statement] = set()
        # The statements that sampling has left out since the last step, in the order of their last passes.
        self._skipped: dict[Statement, None] = {}
        self._skipped_lines = 0
        if not function.is_prepared:
            steps.prepare(function)
        arguments = self._effects.arguments(self._locals(frame))
        steps.file.write(f'["call",{self.number},{function.number},{parent.number if parent else 0},{{{arguments}}}]\n')

    def trace(self, frame: FrameType, event: str, arg: Any) -> None:
        if self.period != self.steps.period:
            return
        try:
            if event == "line":
                self.on_line(frame)
            elif event == "return":
                self._on_return(frame, arg)
            elif event == "exception":
                self._on_exception(frame, arg)
        except BaseException as error:
            self.thread.on_error(error, frame)
        if self.function.shares_variables:
            # Before 3.13 Python writes `f_locals` back (bpo-30744), which would undo another thread's store.
            frame.f_locals  # noqa: B018

    def on_line(self, frame: FrameType) -> None:
        self._is_unwinding = False
        statement, previous = self.function.statement_at.get(frame.f_lineno), self._statement
        if statement is None or self.function.is_resumable and self.function.is_leaving_async_for(frame):
            return
        if statement.exit is not None:
            statement = statement.after(previous)
        offset = frame.f_lasti
        # Python also reports the later lines of a statement, and each item of a comprehension.
        if statement is previous and offset > self._offset and not statement.is_inline_loop:
            return
        self.thread.call = self
        if self._is_open:
            self._close(frame, statement)
        self._statement, self._offset = statement, offset
        if statement.is_exit:
            self._is_open, self._has_raised = statement.is_check and not self._skipped_lines, False
            return
        if self._quotas is not None:
            self.quota = self._quotas.get(statement) or self._quotas.setdefault(statement, {})
        steps = self.steps
        if steps.is_sampling or self.is_import:
            self._lines += 1
            if self._lines > steps.sampled_lines and statement in self._seen:
                self._skipped.pop(statement, None)
                self._skipped[statement] = None
                self._skipped_lines += 1
                return
            self._seen.add(statement)
        self._open(frame, statement)

    def show_line(self, frame: FrameType | None) -> None:
        """The running statement must be in the recording, though sampling has left it out."""
        if self._skipped_lines and self._statement is not None and not self._statement.is_exit:
            while frame is not None and getattr(frame.f_trace, "__self__", None) is not self:
                frame = frame.f_back
            if frame is not None:
                self._skipped_lines -= 1
                self._skipped.pop(self._statement, None)
                self._open(frame, self._statement)

    def _locals(self, frame: FrameType) -> Mapping[str, Any]:
        if self.function.is_module:
            return _NO_VARIABLES
        own = frame.f_locals
        # A metaclass can give a class body any mapping for its names.
        return _NO_VARIABLES if self.function.is_class and type(own) is not dict else own

    def _open(self, frame: FrameType, statement: Statement) -> None:
        steps = self.steps
        events = self._catch_up(frame) if self._skipped_lines or self.left_out else ""
        events += f"[{self.number},{statement.line}]\n"
        if statement.accesses.looks_ahead:
            events += self._effects.before(statement.accesses, self._locals(frame), frame.f_globals)
        steps.file.write(events)
        self._is_open, self._has_raised = True, False
        if statement.kind is ast.Return:
            self._return = statement
        steps.steps_left -= 1
        if steps.steps_left == 0:
            steps.pass_limit()

    def _close(self, frame: FrameType, following: Statement | None) -> None:
        statement: Any = self._statement
        self._is_open = False
        if not statement.is_exit and statement.accesses.changes_something:
            if statement.body is None:
                looped = following is statement
            else:
                looped = following is not None and statement.body[0] <= following.line <= statement.body[1]
            own, completed = self._locals(frame), not self._has_raised
            events = self._effects.after(statement.accesses, own, frame.f_globals, completed, looped)
            if events:
                self.steps.file.write(events)
        if statement.is_check:
            self.steps.checked(statement, not self._has_raised)

    def _catch_up(self, frame: FrameType) -> str:
        """Says what was left out, and gives the last pass that stored each variable, whose value would else be stale."""
        events = "".join(f'["skipped",{self.number},{each.number},{n}]\n' for each, n in list(self.left_out.items()))
        self.left_out.clear()
        last_stores: dict[str, tuple[Statement, Store]] = {}
        for statement in self._skipped:
            last_stores.update((store.path.name, (statement, store)) for store in statement.accesses.variable_stores)
        passes = ""
        for statement in self._skipped:
            stores = [store for storer, store in last_stores.values() if storer is statement]
            changed = self._effects.variables(stores, self._locals(frame), frame.f_globals)
            if changed:
                passes += f"[{self.number},{statement.line}]\n{changed}"
                self._skipped_lines -= 1
        if self._skipped_lines:
            events += f'["skipped",{self.number},0,{self._skipped_lines}]\n'
        self._skipped.clear()
        self._skipped_lines = 0
        return events + passes

    def _on_exception(self, frame: FrameType, arg: Any) -> None:
        kind, error, _ = arg
        if self.function.is_end_of_iteration(frame, kind):
            return
        self.thread.call = self
        self._is_unwinding = self._has_raised = True
        if self._statement is self._return:
            self._return = None
        self._error = quoted(exception_text(error, self.steps.objects.room))
        if self._skipped_lines or kind is GeneratorExit:
            return
        statement = self._statement
        step = f"[{self.number},{statement.line}]\n" if statement and statement.is_exit else ""
        self.steps.file.write(f'{step}["raise",{self.number},{self._error}]\n')
        if self.caller is None:
            self.thread.on_root_exception(self, frame, arg)

    def _on_return(self, frame: FrameType, value: Any) -> None:
        function, objects = self.function, self.steps.objects
        self.thread.call, self.caller = self.caller, None
        is_returning = function.is_returning(frame)
        if not is_returning and not self._is_unwinding and function.is_at_yield(frame):
            self._on_suspension(value)
            return
        error = self._error
        self.show_line(frame)
        self._has_raised = not is_returning
        if self._is_open:
            self._close(frame, None)
        events = self._catch_up(frame) if self._skipped_lines or self.left_out else ""
        if is_returning or error == '"GeneratorExit"':
            if self._return is not None and self._return is not self._statement:
                events += f'["resume",{self.number},{self._return.line}]\n'
            accesses = self._statement.accesses if self._statement else None
            if accesses and accesses.returns_fresh:
                objects.forget(value)
            # What a class's body returns is the interpreter's business.
            result = '""' if function.is_class else objects.value(value)
            self.steps.file.write(f'{events}["return",{self.number},{result}]\n')
        else:
            self.steps.file.write(f'{events}["throw",{self.number},{error}]\n')
            self.thread.on_throw(self)

    def _on_suspension(self, value: Any) -> None:
        # Other code runs meanwhile, and its changes are not this statement's.
        events = self._effects.changes([])
        is_yield = self.function.is_generator
        if self.function.is_async_generator and type(value).__name__ == "async_generator_wrapped_value":
            is_yield, value = True, gc.get_referents(value)[0]
        if is_yield and not self._skipped_lines:
            events += f'["yield",{self.number},{self.steps.objects.value(value)}]\n'
        if events:
            self.steps.file.write(events)
