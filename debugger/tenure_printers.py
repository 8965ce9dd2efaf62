"""Has gdb show Tenure's pointers and containers as what they point at or hold, and follow them.

It only reads memory, so it works on a core file too. The compiler may leave the types behind a container out
of the debug information, so their words are read by position.
"""

import re
from collections.abc import Callable, Iterator
from typing import Any

import gdb  # type: ignore[import]
import gdb.printing  # type: ignore[import]
import gdb.xmethod  # type: ignore[import]

Value = Any
Type = Any
Children = Iterator[tuple[str, Value]]

WORD_SIZE = 8
POINTERS = ("Root", "Field", "Pin", "AtomicField", "atomic")
SEQUENCES = ("Array", "Vector", "Deque", "HashSet")

# As in detail/field_word.hpp.
FIELD_BASE_WORD = 2
FIELD_SHIFT = 2
FIRST_ALIGNED_CODE = 1 << 28
UNALIGNED_BLOCK_SIZE = 512


def kind_of(of: Type) -> str:
    """The name of one of Tenure's classes, without its template arguments. Empty for any other type."""
    name = of.strip_typedefs().unqualified().tag or ""
    match = re.fullmatch(r"tenure::(\w+)(?:<.*>)?|std::(atomic)<tenure::Root<.*>", name)
    return (match[1] or match[2]) if match else ""


def argument_of(of: Type) -> Type:
    argument = of.strip_typedefs().template_argument(0)
    return argument_of(argument) if kind_of(of) == "atomic" else argument


def word_at(address: int, index: int = 0) -> int:
    return int(gdb.Value(address).cast(gdb.lookup_type("unsigned long").pointer())[index])


def word_of_symbol(symbol: str, index: int) -> int:
    return word_at(int(gdb.parse_and_eval(f"(unsigned long) &'{symbol}'")), index)


def decode(bits: Value) -> int:
    code = int(bits)
    if code == 0 or bits.type.sizeof == WORD_SIZE:
        return code
    if code >= FIRST_ALIGNED_CODE:
        return word_of_symbol("tenure_heap", FIELD_BASE_WORD) + (code << FIELD_SHIFT)
    block, offset = divmod(code, UNALIGNED_BLOCK_SIZE)
    return word_of_symbol("tenure::detail::NarrowWord::unaligned_blocks", block) + offset


def address_in(pointer: Value) -> int:
    kind = kind_of(pointer.type)
    if kind == "AtomicField":
        return decode(pointer["bits_"])
    return decode(pointer["cell_"]["bits_" if kind == "Field" else "object_"])


def target_of(pointer: Value) -> Value:
    return gdb.Value(address_in(pointer)).cast(argument_of(pointer.type).pointer())


def elements_after(words: int, address: int, element: Type) -> Value:
    """Where the elements of an Array, a String or a store begin: see detail/sequence.hpp."""
    offset = -(-words * WORD_SIZE // element.alignof) * element.alignof
    return gdb.Value(address + offset).cast(element.pointer())


def elements_of_store(address: int, element: Type) -> Value:
    return elements_after(3, address, element)


def contents_of(container: Value) -> tuple[int, Callable[[int], Value]]:
    """The number of elements, and a way to each."""
    kind = kind_of(container.type)
    if kind in ("HashMap", "HashSet"):
        return contents_of(container["entries_"])
    element = argument_of(container.type)
    if kind == "Array":
        first = elements_after(container.type.sizeof // WORD_SIZE, int(container.address), element)
        return int(container["size_"]), lambda index: first[index]

    storage = container["storage_"]
    field = storage["store_" if kind == "Vector" else "ring_"]
    address = address_in(field)

    def in_vector(index: int) -> Value:
        return elements_of_store(address, element)[index]

    def in_deque(index: int) -> Value:  # see detail/deque_ring.hpp
        ring = elements_after(1, address, field["cell_"]["bits_"].type)
        blocks = (decode(ring[slot]) for slot in range(word_at(address)))
        block_length = word_at(next(filter(None, blocks)))
        block, offset = divmod(int(storage["start_"]) + index, block_length)
        return elements_of_store(decode(ring[block % word_at(address)]), element)[offset]

    if kind == "Vector":
        return int(storage["size_"]) if address else 0, in_vector
    return int(storage["end_"] - storage["start_"]) if address else 0, in_deque


class PointerPrinter:
    # Graphs have cycles and no end, so a pointer inside this many others shows only its address.
    DEEPEST = 2
    depth = 0

    def __init__(self, value: Value) -> None:
        self.target = target_of(value)

    def to_string(self) -> str:
        return f"({self.target.type}) {int(self.target):#x}" if self.target else "nullptr"

    def children(self) -> Children:
        pointee = self.target.type.target()
        is_shown = PointerPrinter.depth < self.DEEPEST or kind_of(pointee) == "String"
        if not self.target or not is_shown or pointee.strip_typedefs().code == gdb.TYPE_CODE_VOID:
            return
        PointerPrinter.depth += 1  # gdb prints the child before it resumes this
        try:
            yield "*", self.target.cast(self.target.dynamic_type).dereference()
        finally:
            PointerPrinter.depth -= 1


class StringPrinter:
    def __init__(self, value: Value) -> None:
        self.address = int(value.address)

    def display_hint(self) -> str:
        return "string"

    def to_string(self) -> Value:
        text = elements_after(1, self.address, gdb.lookup_type("char"))
        return text.lazy_string(length=word_at(self.address) - 1)


class SequencePrinter:
    def __init__(self, value: Value) -> None:
        self.kind = kind_of(value.type)
        self.size, self.element_at = contents_of(value)

    def display_hint(self) -> str:
        return "array"

    def to_string(self) -> str:
        return f"{self.kind} of {self.size}"

    def children(self) -> Children:
        return ((f"[{index}]", self.element_at(index)) for index in range(self.size))


class MapPrinter(SequencePrinter):
    def display_hint(self) -> str:
        return "map"

    def children(self) -> Children:
        for name, entry in super().children():
            yield f"{name}.first", entry["first"]
            yield f"{name}.second", entry["second"]


class Printers(gdb.printing.PrettyPrinter):  # type: ignore[misc]
    BY_KIND = {
        **dict.fromkeys(POINTERS, PointerPrinter),
        **dict.fromkeys(SEQUENCES, SequencePrinter),
        "HashMap": MapPrinter,
        "String": StringPrinter,
    }

    def __call__(self, value: Value) -> object:
        if value.type.code in (gdb.TYPE_CODE_REF, gdb.TYPE_CODE_RVALUE_REF):
            value = value.referenced_value()
        printer = self.BY_KIND.get(kind_of(value.type))
        return printer(value) if printer else None


class Method(gdb.xmethod.XMethodWorker):  # type: ignore[misc]
    """Stands in for a member function, which is inlined and so cannot be called."""

    def __init__(self, body: Callable[..., Value], result: Type, takes_index: bool = False) -> None:
        self.body, self.result, self.takes_index = body, result, takes_index

    def get_arg_types(self) -> Type:
        return gdb.lookup_type("long") if self.takes_index else None

    def get_result_type(self, *_: Value) -> Type:
        return self.result

    def __call__(self, this: Value, *arguments: Value) -> Value:
        return self.body(this.dereference(), *arguments)


def element_at(container: Value, index: Value) -> Value:
    size, find = contents_of(container)
    if not 0 <= int(index) < size:
        raise gdb.GdbError(f"index {int(index)} is out of range for {size} elements")
    return find(int(index))


class Methods(gdb.xmethod.XMethodMatcher):  # type: ignore[misc]
    def match(self, of: Type, name: str) -> Method | None:
        kind = kind_of(of)
        if kind in POINTERS and name in ("get", "operator->"):
            return Method(target_of, argument_of(of).pointer())
        if kind in POINTERS and name == "operator*":
            return Method(lambda pointer: target_of(pointer).dereference(), argument_of(of))
        if kind in (*SEQUENCES, "HashMap") and name == "size":
            return Method(lambda container: contents_of(container)[0], gdb.lookup_type("long"))
        if kind in SEQUENCES and name == "operator[]":
            return Method(element_at, argument_of(of), takes_index=True)
        return None


gdb.printing.register_pretty_printer(gdb.current_objfile(), Printers("tenure"), replace=True)
gdb.xmethod.register_xmethod_matcher(gdb.current_objfile(), Methods("tenure"), replace=True)
