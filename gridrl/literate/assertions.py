"""Watch a page's `assert` statements, so that none can pass without having checked anything."""

import ast
import re

import numpy as np

HOOK = "__asserted__"
"""The name under which the page's namespace must hold `Assertions.note`."""


class Assertions(ast.NodeTransformer):
    """Passes the value of each `assert` through `note`. `assert True` does not count as one.

    Attributes:
        count: How many times an assertion has been reached.
        idle: The lines of those that never have been, but for `assert False`.
        faults: By line, what is wrong even though the page may have raised no error.
    """

    def __init__(self) -> None:
        self.count = 0
        self.idle: set[int] = set()
        self.faults: dict[int, str] = {}

    def visit_Assert(self, node: ast.Assert) -> ast.Assert:
        self.generic_visit(node)
        if not isinstance(node.test, ast.Constant):
            self.idle.add(node.lineno)
        elif node.test.value:
            return node
        call = ast.Call(ast.Name(HOOK, ast.Load()), [node.test, ast.Constant(node.lineno)], [])
        node.test = ast.copy_location(call, node.test)
        return node

    def visit_Call(self, node: ast.Call) -> ast.AST:
        match node:
            case ast.Call(ast.Attribute(attr="all" | "any" as name), [ast.GeneratorExp()]):
                self.faults[node.lineno] = f"numpy's `{name}` of a generator is always true"
        return self.generic_visit(node)

    def note(self, value: object, line: int) -> bool:
        """Whether the value that is asserted at `line` is true."""
        if _true_by_mistake(value):
            raise TypeError(f"assert something that is True or False, not a {type(value).__name__}")
        self.count += 1
        self.idle.discard(line)
        if not value:
            self.faults[line] = "this assertion failed, and was caught"
        return bool(value)


def _true_by_mistake(value: object) -> bool:
    """A list of verdicts, a difference that was never compared, or what cannot be false at all."""
    if isinstance(value, list | set):
        return any(isinstance(x, bool | np.bool_) for x in value)
    can_be_false = any(hasattr(type(value), name) for name in ("__bool__", "__len__"))
    return isinstance(value, tuple | float) or not (can_be_false or isinstance(value, re.Match))
