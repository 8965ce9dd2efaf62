"""Runs inside gdb, on debuggee.cpp. The printers come from the library that it links."""

import re
import unittest

import gdb

RING = "(Node *) @ = {* = {key = 1, next = (Node *) @ = {* = {key = 2, next = (Node *) @}}}}"


class Printers(unittest.TestCase):
    def expect(self, expression, text):
        printed = gdb.execute(f"output {expression}", to_string=True)
        self.assertEqual(re.sub(r"0x[0-9a-f]+", "@", printed), text)

    def test_pointers_show_their_objects_and_stop_in_a_cycle(self):
        self.expect("null", "nullptr")
        for pointer in ("ring", "pin", "atomic", "ring->next->next"):
            self.expect(pointer, RING)
        self.expect("holder->shared", "(Node *) @ = {* = {key = 3, next = nullptr}}")
        self.expect("holder->odd_base", "(Second *) @ = {* = {second = 98 'b'}}")
        self.expect("holder->anything", "(void *) @")

    def test_containers_show_their_elements(self):
        self.expect("*holder->name", r'"a \"name\""')
        self.expect("*holder->array", "Array of 2 = {1, 2}")
        self.expect("nodes", "Vector of 2 = {(Node *) @ = {* = {key = 4, next = nullptr}}, nullptr}")
        self.expect("holder->aligned", "Vector of 1 = {{number = 8}}")
        self.expect("holder->none", "Vector of 0")
        self.expect("holder->deque", "Deque of 3 = {5, 6, 7}")
        self.expect("holder->map", 'HashMap of 1 = {[(tenure::String *) @ = {* = "one"}] = 1}')
        self.expect("holder->set", "HashSet of 1 = {9}")

    def test_expressions_follow_pointers_and_index_containers(self):
        self.expect("ring->next->key", "2")
        self.expect("ring->next->next.get() == ring.get()", "true")
        self.expect("holder->nodes[0]->key", "4")
        self.expect("holder->deque[holder->deque.size() - 1]", "7")
        with self.assertRaises(gdb.error):
            gdb.parse_and_eval("holder->none[0]")


gdb.execute("run")
gdb.execute("frame function main")
unittest.TextTestRunner().run(unittest.defaultTestLoader.loadTestsFromTestCase(Printers))
