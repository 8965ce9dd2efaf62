"""The page of `tenure leaks`."""

import json
import struct

from selenium.webdriver.common.keys import Keys

from page_case import PageCase

# Without "/", which a dump uses between packages.
HOSTILE_CLASS = "<!--<script><img src=x onerror=alert(1)>&amp;\"'REPORT_JSON"
HOSTILE_FIELD = "</script><b id=injected>\x1b[2J"
SHOWN_FIELD = "</script><b id=injected>\\u001b[2J"


def leaking_dump(base_name="java/lang/Object", holder_name="app/Bus", has_crashed=False):
    """A static field holds an array of 2,000 objects, each with 4 KiB of bytes.

    After a crash the only root is a thread, which is in the constructor of the base class.
    """
    def record(tag, body):
        return struct.pack(">BII", tag, 0, len(body)) + body

    def class_dump(class_id, parent, statics=b"\0\0", fields=b"\0\0"):
        return struct.pack(">BQIQ40xIH", 0x20, class_id, 0, parent, 0, 0) + statics + fields

    names = [base_name, holder_name, HOSTILE_CLASS, "[Ljava/lang/Object;", HOSTILE_FIELD, "pixels", "<init>"]
    base, bus, screen, array, field, pixels, constructor = range(8, 64, 8)
    records = [record(1, struct.pack(">Q", 8 * (n + 1)) + name.encode()) for n, name in enumerate(names)]
    records += [record(2, struct.pack(">IQIQ", each, each, 0, each)) for each in (base, bus, screen, array)]
    records += [record(4, struct.pack(">4QII", owner, method, 0, 0, owner, 1))
                for owner, method in ((base, constructor), (bus, pixels))]
    records.append(record(5, struct.pack(">IIIQQ", 1, 1, 2, base, bus)))
    listeners = 0x1000
    screens = range(0x10000, 0x10000 + 2000 * 0x2000, 0x2000)
    heap = [
        struct.pack(">BQII", 8, base, 1, 1) if has_crashed else struct.pack(">BQ", 5, bus),
        class_dump(base, 0),
        class_dump(bus, base, statics=struct.pack(">HQBQ", 1, field, 2, listeners)),
        class_dump(screen, base, fields=struct.pack(">HQB", 1, pixels, 2)),
        class_dump(array, base),
        struct.pack(f">BQIIQ{len(screens)}Q", 0x22, listeners, 0, len(screens), array, *screens),
    ]
    for each in screens:
        heap.append(struct.pack(">BQIQIQ", 0x21, each, 0, screen, 8, each + 16))
        heap.append(struct.pack(">BQIIB4096x", 0x23, each + 16, 0, 4096, 8))
    records += [record(0x1C, b"".join(heap)), record(0x2C, b"")]
    return b"JAVA PROFILE 1.0.2\0" + struct.pack(">IQ", 8, 0) + b"".join(records)


class LeakPage(PageCase):
    def test_marks_the_reference_to_cut_and_keeps_names_as_text(self):
        report = self.show("leaks", leaking_dump(), name="<i>dump")
        embedded = self.browser.execute_script("return document.getElementById('report').textContent")
        self.assertEqual({**json.loads(embedded), "contents": None}, {**report, "contents": None})
        self.assertEqual(self.texts("header code"), ["<i>dump"])
        self.assertEqual(self.texts(".verdict"), ["1 leak suspect found."])
        [cut] = self.texts(".cut .reference")
        self.assertIn(SHOWN_FIELD, cut)
        self.assertIn(HOSTILE_CLASS, self.texts(".treemap")[0])
        self.assertEqual(self.all("img, i, #injected, main script"), [])

    def test_looks_inside_the_objects_of_a_chain(self):
        self.show("leaks", leaking_dump())
        self.all(".treemap button")[-1].click()
        zoom = self.texts(".crumbs button")
        self.all(".cut a")[0].click()
        self.assertEqual(self.texts("dialog h3"), ["Entries: the first 25 of 2,000", "Referrers: 1"])
        self.assertIn(SHOWN_FIELD, self.texts("dialog tr")[-1])
        self.all("dialog tr a")[1].click()
        self.assertEqual(self.texts("dialog h2"), [f"{HOSTILE_CLASS} 0x12000"])
        self.assertEqual(self.texts("dialog td")[:3], ["pixels", "4,096 entries byte[] 0x12010", "4.0 KiB"])
        self.assertEqual(self.all("img, #injected"), [])
        self.all("dialog button")[0].click()
        self.assertEqual(self.texts("dialog h2"), ["java.lang.Object[] 0x1000"])
        self.press(Keys.ESCAPE)
        self.assertEqual(self.all("dialog[open]"), [])
        self.assertEqual(self.texts(".crumbs button"), zoom)

    def test_can_leave_the_contents_out(self):
        self.show("leaks", leaking_dump(), options=["--no-contents"])
        self.assertEqual(self.all("main a"), [])
        self.assertNotIn("pixels", self.browser.page_source)

    def test_lists_what_has_not_grown(self):
        self.show("leaks", leaking_dump(), options=["--since", "input"])
        self.assertEqual(self.texts(".verdict"), ["No leak suspect found."])
        self.assertEqual(self.texts(".sizes h2"), ["Not grown"])
        self.assertEqual(self.texts(".sizes td"),
                         [f"accumulation java.lang.Object[] in static app.Bus.{SHOWN_FIELD}",
                          "7.9 MiB, 7.9 MiB before"])

    def test_names_the_thread_that_ran_out_of_memory_and_what_seems_unreachable(self):
        self.show("leaks", leaking_dump(base_name="java/lang/OutOfMemoryError", has_crashed=True))
        self.assertRegex(self.texts(".failure")[0], r"ran out of memory\nIn app.Bus.pixels\(")
        self.assertEqual(self.all(".verdict.good"), [])
        self.assertEqual(self.texts(".sizes td")[:2], [f"{HOSTILE_CLASS} 0x10000 and 1,999 more", "7.9 MiB"])

    def test_starts_a_chain_of_tenures_at_its_root(self):
        self.show("leaks", leaking_dump(base_name="tenure::Heap", holder_name="tenure::roots::Global"))
        self.assertEqual(self.texts(".chain li.cut:first-child .reference"), [f"root (Root {SHOWN_FIELD})"])
        self.assertNotIn("tenure::roots", self.texts("main")[0])

    def test_treemap_zooms_by_pointer_and_keyboard(self):
        self.show("leaks", leaking_dump())
        [whole] = self.texts(".crumbs button")
        self.all(".treemap button")[-1].click()
        self.assertEqual(self.texts(".crumbs button")[-1], "2,000 × byte[]")
        self.press(Keys.ESCAPE)
        self.assertEqual(self.texts(".crumbs button")[-1], f"2,000 × {HOSTILE_CLASS}")
        self.all(".crumbs button")[0].click()
        self.assertEqual(self.texts(".crumbs button"), [whole])
        self.press(Keys.ENTER)
        self.assertEqual(self.texts(".crumbs button"), [whole, "class app.Bus"])

    def test_a_pasted_chain_has_a_line_for_each_link(self):
        self.show("leaks", leaking_dump())
        lines = self.pasted(".chain")
        self.assertEqual(len(lines), len(self.all(".chain li")))
        self.assertRegex(lines[0], r"^root \(.*\) → class app.Bus 0x10$")
        self.assertEqual(lines[1], f"static {SHOWN_FIELD} → java.lang.Object[] 0x1000 ← Cut here")

    def test_totals_say_that_they_count_garbage(self):
        self.show("leaks", leaking_dump())
        self.assertEqual(self.texts("dt"),
                         ["Reachable", "In the dump, with garbage", "Objects, with garbage"])

    def test_every_tile_has_a_tooltip_and_the_list_zooms(self):
        self.show("leaks", leaking_dump())
        self.assertEqual(self.all(".treemap button")[-1].get_dom_attribute("title"),
                         "2,000 × byte[]: 7.9 MiB, 99.2% of the reachable heap")
        self.assertEqual(self.all(".treemap button:not([title])"), [])
        self.assertEqual(self.texts(".retained td")[:3], ["class app.Bus", "7.9 MiB", "100.0%"])
        self.all(".retained button")[0].click()
        self.assertEqual(self.texts(".zoomed"), ["7.9 MiB, 100.0% of the reachable heap"])

    def test_a_leaf_claims_no_limit(self):
        self.show("leaks", leaking_dump())
        self.all(".treemap button")[-1].click()
        self.assertEqual(self.texts(".treemap"), ["It retains no object of another class."])

    def test_escape_back_and_the_focus_follow_the_zoom(self):
        self.show("leaks", leaking_dump())
        self.all(".treemap button")[-1].click()
        deepest = self.texts(".crumbs button")
        self.all("h1")[0].click()
        self.press(Keys.ESCAPE)
        self.assertEqual(self.texts(".crumbs button"), deepest[:-1])
        self.assertIn("2,000 × byte[]", self.browser.switch_to.active_element.get_dom_attribute("title"))
        for crumbs in (deepest, deepest[:1]):
            self.browser.back()
            self.wait_until(lambda: self.texts(".crumbs button") == crumbs)
        self.assertIn("class app.Bus", self.browser.switch_to.active_element.get_dom_attribute("title"))

    def test_the_treemap_fits_on_paper(self):
        self.show("leaks", leaking_dump())
        self.assert_fits_on_paper(".treemap button")
