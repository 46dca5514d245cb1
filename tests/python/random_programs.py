"""Seeded programs with views, aliases, rebinding, calls and early exits. They compute exactly, in integers."""

import random

ARRAYS = ["a", "b", "c", "d"]
NUMBERS = ["s", "t"]
LENGTH = 6


class Writer:
    """Every array variable has LENGTH elements. `m` has three such rows, and `w` twice as many elements."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.lines = []
        self.functions = []
        self.counters = []

    def pick(self, *choices):
        choice = self.random.choice(choices)
        return choice() if callable(choice) else choice

    def name(self):
        return self.pick(*ARRAYS)

    def index(self, length=LENGTH):
        return self.pick(
            str(self.random.randrange(-length, length)), lambda: f"{self.pick(*NUMBERS, *self.counters)} % {length}"
        )

    def number(self, depth=2):
        plain = [str(self.random.randrange(7)), *NUMBERS, *self.counters, lambda: f"{self.name()}[{self.index()}]"]
        if depth == 0:
            return self.pick(*plain)
        return self.pick(
            *plain,
            lambda: f"({self.number(depth - 1)} {self.pick('+', '-', '*', '^')} {self.number(depth - 1)}) % 23",
            lambda: f"{self.array(depth - 1)}.{self.pick('sum', 'max', 'argmin')}() % 19",
            lambda: f"{self.name()}[{self.index()} :].sum() % 17",
            lambda: f"({self.number(depth - 1)} if {self.condition(0)} else {self.number(depth - 1)})",
        )

    def condition(self, depth=1):
        test = f"{self.number(depth)} % {self.pick(2, 3)} == {self.pick(0, 1)}"
        return self.pick(test, test, lambda: f"({test} {self.pick('and', 'or')} {self.number(0)} > 4)")

    def view(self):
        return self.pick(
            self.name,
            self.name,
            self.name,
            self.name,
            lambda: f"{self.name()}[::-1]",
            lambda: f"m[{self.index(3)}]",
            lambda: self.pick("w[::2]", "w[3:9]", "w.reshape(2, -1)[1]"),
        )

    def array(self, depth=2):
        if depth == 0:
            return self.view()
        return self.pick(
            self.view,
            lambda: f"(({self.array(depth - 1)} {self.pick('+', '-', '*')} {self.array(depth - 1)}) % 101)",
            lambda: f"({self.array(depth - 1)} + {self.number(depth - 1)})",
            lambda: f"np.roll({self.array(depth - 1)}, {self.number(0)})",
            lambda: f"{self.view()}[{self.array(depth - 1)} % {LENGTH}]",
            lambda: f"np.where({self.view()} % 2 == 0, {self.array(depth - 1)}, {self.number(0)})",
            lambda: f"{self.view()}.copy()",
        )

    def simple(self):
        x, y, z = self.random.sample(ARRAYS, 3)
        k = self.pick(*NUMBERS, *self.counters) + f" % {LENGTH}"
        return self.pick(
            lambda: f"{x} = {self.array()}",
            lambda: f"{x} = {self.array()}",
            f"{x} = {y}",
            f"{x}, {y} = {y}, {x}",
            f"{x}, {y}, {z} = {y}, {z}, {x}",
            lambda: f"{x} {self.pick('+=', '-=', '^=')} {self.array(1)}",
            lambda: f"{self.view()}[:] = {self.array()}",
            lambda: f"{self.view()}[{self.index()}] {self.pick('=', '+=')} {self.number()}",
            lambda: f"{x}[1:] {self.pick('=', '+=')} {self.view()}[:-1]",
            lambda: f"{x}[: {k}] {self.pick('=', '-=')} {self.view()}[{LENGTH} - {k} :]",
            lambda: f"{x}[{y} % 3 == 0] {self.pick('=', '+=')} {self.number(1)}",
            lambda: f"{x}[{y} % {LENGTH}] = {self.array(1)}",
            lambda: f"np.add.at({x}, {y} % {LENGTH}, {self.number(0)})",
            lambda: f"{self.pick(*NUMBERS)} = {self.number()}",
            lambda: f"s, t = t, {self.number()}",
            *[f"{x}, s = {function}({y}, {self.view()}, {z}, {x}, m, w, t, s)" for function in self.functions],
        )

    def block(self, indent, count, in_loop, result):
        for _ in range(count):
            kind = self.random.random() if indent < 4 else 1
            if kind < 0.14:
                self.add(indent, f"if {self.condition()}:")
                self.block(indent + 1, self.pick(1, 2), in_loop, result)
                if self.random.random() < 0.4:
                    self.add(indent + 1, self.pick(result, *["break", "continue"] * in_loop))
                if self.random.random() < 0.4:
                    self.add(indent, "else:")
                    self.block(indent + 1, self.pick(1, 2), in_loop, result)
            elif kind < 0.28:
                self.loop(indent, result)
            else:
                self.add(indent, self.simple())

    def loop(self, indent, result):
        counter = f"i{indent}"
        if self.random.random() < 0.25:
            self.add(indent, f"{counter} = {self.number(0)} % 4")
            self.add(indent, f"while {counter} > 0:")
            self.add(indent + 1, f"{counter} -= 1")
        else:
            self.add(
                indent,
                f"for {counter} in {self.pick('range(3)', 'range(s % 4)', 'range(4, t % 3, -1)', 'prange(4)', '(1, 4)')}:",
            )
        self.counters.append(counter)
        self.block(indent + 1, self.pick(1, 2, 3), True, result)
        self.counters.pop()

    def add(self, indent, line):
        self.lines.append("    " * indent + line)

    def function(self, name, count, result):
        self.add(0, f"def {name}(a, b, c, d, m, w, s, t):")
        self.block(1, count, False, result)
        self.add(1, result)
        self.functions.append(name)


def program(seed):
    writer = Writer(seed)
    if seed % 2:
        writer.function("helper", 2, f"return {writer.pick('a', 'b', 'a + 1')}, t")
    writer.function("main", 6, "return a, b, c, d, s, t")
    return "\n".join(writer.lines)
