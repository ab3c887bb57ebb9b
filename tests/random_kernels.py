"""Kernels with random branches, loops and indexing. Their arithmetic is on unsigned integers, so
every one has a single right answer."""

import random

COUNT = 256  # of the input
NAMES = ["a", "b", "c", "d"]
HELPER = """
uint fold(uint x, uint y) {
  for (uint k = 0; k < (y & 3); k++) { if (x & 16) return x + k; x = x * 5 + 1; }
  return x ^ y;
}
"""


class Writer:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.counters = []
        self.n_counters = 0

    def pick(self, *makers):
        return self.random.choice(makers)()

    def number(self, most=9):
        return f"{self.random.randint(1, most)}u"

    def simple(self):
        return self.random.choice([*NAMES, "x", "y", "id", "same", self.number(), *self.counters])

    def index(self, depth):
        return self.pick(
            lambda: f"({self.value(depth)}) % {COUNT}u",
            lambda: f"x + {self.number()}",
            lambda: f"x * {self.number(4)} + y",
            lambda: f"min(x + {self.simple()} % 64, 50u)",
            lambda: f"same + {self.number()}",
        )

    def value(self, depth=2):
        if depth == 0:
            return self.simple()
        left, right = self.value(depth - 1), self.value(depth - 1)
        small = self.random.choice(["uchar", "ushort", "char", "short"])
        return self.pick(
            lambda: f"({left} {self.random.choice('+-*^&|')} {right})",
            lambda: f"({left} {self.random.choice(['<<', '>>'])} {right} % 32)",
            lambda: f"({right} != 0 ? {left} {self.random.choice('/%')} {right} : 7u)",
            lambda: f"(uint)((int){left} / (int)({right} % 100 + 1))",
            lambda: f"({self.condition(depth - 1)} ? {left} : {right})",
            lambda: f"in[{self.index(depth - 1)}]",
            lambda: f"(uint)((__global const {small} *)in)[{self.index(depth - 1)}]",
            lambda: f"own[{left} % 4]",
            lambda: f"fold({left}, {right})",
            lambda: f"(uint)((ulong){left} * {right} >> 20)",
            lambda: f"(uint)({small}){left}",
            lambda: f"max({left}, {right})",
            lambda: f"((uint2)({left}, {right}) * 3u).yx.x",
        )

    def condition(self, depth=1):
        return self.pick(
            lambda: f"({self.value(depth)} % {self.number(4)} == 0)",
            lambda: f"({self.value(depth)} < {self.value(depth)})",
            lambda: f"(x > {self.number(30)} && {self.value(depth)} % 2)",
            lambda: f"(same > {self.number()} || {self.simple()} % 3 == 0)",
            lambda: f"(same < {self.number()})",
        )

    def loop(self, depth):
        self.n_counters += 1
        name = f"i{self.n_counters}"
        end = self.random.choice([f"{self.simple()} % 5", "same % 4", "3"])
        self.counters.append(name)
        body = self.block(depth)
        self.counters.pop()
        return self.pick(
            lambda: f"for (uint {name} = 0; {name} < {end}; {name}++) {body}",
            lambda: f"{{ uint {name} = 0; do {body} while (++{name} < {end}); }}",
        )

    def statement(self, depth):
        target = self.random.choice([*NAMES, f"own[{self.simple()} % 4]"])
        leave = self.random.choice(["break", "continue"]) if self.counters else "d++"
        plain = [
            lambda: f"{target} += {self.value()};",
            lambda: f"{target} = {self.value()};",
            lambda: f"if {self.condition()} {leave};",
            lambda: f"if ({self.value(1)} % 11 == 3) {{ out[id] += {self.simple()}; {self.end}; }}",
        ]
        nested = [
            lambda: f"if {self.condition()} {self.block(depth - 1)} else {self.block(depth - 1)}",
            lambda: f"if {self.condition()} {self.block(depth - 1)}",
            lambda: self.loop(depth - 1),
            lambda: self.loop(depth - 1),
            lambda: f"switch ({self.simple()} % 4) {{ case 0: a++; case 1: {self.block(0)} break;"
            f" default: {self.block(0)} }}",
        ]
        return self.pick(*plain, *(nested if depth > 0 else []))

    def block(self, depth):
        lines = [self.statement(depth) for _ in range(self.random.randint(1, 3))]
        return "{\n" + "\n".join(lines) + "\n}"

    def exchange(self, size):
        barrier = "barrier(CLK_LOCAL_MEM_FENCE);"
        return (
            f"for (uint turn = 0; turn < same % 3; turn++) {{ shared[place] = a; {barrier}"
            f" b += shared[(place + {self.simple()}) % {size}]; {barrier} {self.block(1)} }}"
        )


def make(seed):
    """The source of a kernel `k`, its global size, and its local size or None."""
    writer = Writer(seed)
    local = writer.random.choice([None, None, None, (4, 2), (8, 3), (20, 1)])
    size = writer.random.choice([(37, 5), (7, 3), (3, 19)])
    if local:
        size = (local[0] * 2, local[1] * 3)
    # The kernel as written may not return before a barrier.
    writer.end = "c++" if local else "return"
    parts = [writer.block(3), writer.block(2)]
    if local:
        parts.insert(1, writer.exchange(local[0] * local[1]))
    start = "__local uint shared[24]; uint place = get_local_id(1) * get_local_size(0)"
    start = f"{start} + get_local_id(0);" if local else ""
    source = f"""{HELPER}
__kernel void k(__global const uint *in, __global uint *out, uint same) {{
  {start}
  uint x = get_global_id(0), y = get_global_id(1), id = y * get_global_size(0) + x;
  uint a = in[id], b = x, c = same, d = 1, own[4] = {{y, 2, a, 4}};
  out[id] = 1;
  {" ".join(parts)}
  out[id] += a + 3 * b + 5 * c + 7 * d + own[0] + own[1] * 11 + own[2] * 13 + own[3] * 17;
}}"""
    return source, size, local
