"""The page of `tenure gclog`."""

import itertools

from selenium.webdriver.common.keys import Keys

from page_case import PageCase


def growing_log(decorators):
    return "".join(
        f"{decorators.format(n + 1)}GC({n}) Pause {kind} {n + 30}M->{n + 1}M(99M) {n + 2}.000ms\n"
        for n, kind in zip(range(40), itertools.cycle(["Young", "Full"]))).encode()


class LogPage(PageCase):
    def test_charts_every_event(self):
        report = self.show("gclog", growing_log("[{}.0s] "))
        self.assertEqual(self.texts(".verdict.bad"), [report["runs"][0]["growth"]["explanation"]])
        self.assertEqual(self.texts("tbody th"), ["All", "Full", "Young"])
        dots = [each.get_dom_attribute("d").count("h0") for each in self.all(".series:not(.limit)")]
        self.assertEqual(dots, [40, 20, 20, 20, 20])
        heap, pauses = self.all(".plot")
        heap.send_keys(Keys.END, Keys.ARROW_LEFT)
        pauses.send_keys(Keys.HOME)
        self.assertEqual(self.texts(".readout"),
                         ["GC(38) at 38.002 s: 68.0 MiB → 39.0 MiB", "GC(0) at 0.002 s: Young, 2.000 ms"])

    def test_without_times_or_with_a_single_event(self):
        self.show("gclog", growing_log("") + b"Using G1\nGC(0) Pause Young 0M->0M(0M) 0.000ms\n")
        self.assertEqual(len(self.all(".plot svg")), 4)
        self.assertIn("uptime", self.texts(".warning")[0])

    def test_both_colour_schemes(self):
        self.show("gclog", growing_log("[{}.0s] "))
        backgrounds = set()
        for scheme in ("dark", "light"):
            self.browser.prefer_colour_scheme(scheme)
            backgrounds.add(self.all("body")[0].value_of_css_property("background-color"))
        self.assertEqual(len(backgrounds), 2)
