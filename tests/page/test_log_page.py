"""The page of `tenure gclog`."""

import itertools

from selenium.webdriver import ActionChains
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
        dots = [each.get_dom_attribute("d").count("h0")
                for each in self.all(".series:not(.limit, .baseline)")]
        self.assertEqual(dots, [40, 20, 20, 20, 20])
        heap, pauses = self.all(".plot")
        heap.send_keys(Keys.END, Keys.ARROW_LEFT)
        pauses.send_keys(Keys.HOME)
        self.assertEqual(self.texts(".readout"),
                         ["GC(38) at 39.000 s: 68.0 MiB → 39.0 MiB", "GC(0) at 1.000 s: Young, 2.000 ms"])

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

    def test_pointing_at_a_spike_in_a_dense_log_names_it(self):
        self.show("gclog", "".join(
            f"[{5000 + n / 10:.3f}s] GC({n}) Pause Young 30M->9M(99M) "
            f"{900 if n == 31234 else 1 + n % 7}.000ms\n"
            for n in range(60000)).encode())
        self.assertIn("Of 60,000 events", self.texts(".note")[-1])
        plot = self.all(".plot")[1]
        left, top = self.browser.execute_script("""
            const plot = arguments[0];
            plot.scrollIntoView();
            const dots = plot.querySelector(".series").getAttribute("d").match(/\\d+ \\d+/g);
            const [x, y] = dots.map((dot) => dot.split(" ").map(Number)).sort((a, b) => a[1] - b[1])[0];
            const box = plot.getBoundingClientRect();
            return [box.left + x, box.top + y];""", plot)
        pointer = ActionChains(self.browser, duration=0)
        pointer.w3c_actions.pointer_action.move_to_location(left + 3, top + 3)
        pointer.perform()
        self.wait_until(lambda: "GC(" in self.texts(".readout")[1])
        self.assertEqual(self.texts(".readout")[1], "GC(31234) at 8123.400 s: Young, 900.000 ms")

    def test_times_are_the_logs_own(self):
        date = "2025-01-31T23:59:{0:02}.250-0330"
        for decorators, times, ticks in (
                (f"[{date}][9{{0:02}}.000s] ", f"940.000 s, {date.format(40)}", ["905 s", "23:59:05"]),
                (f"[{date}] ", date.format(40), ["23:59:05", "23:59:10"])):
            self.show("gclog", growing_log(decorators))
            self.all(".plot")[1].send_keys(Keys.END)
            self.assertEqual(self.texts(".readout")[1], f"GC(39) at {times}: Full, 41.000 ms")
            self.assertEqual(self.texts(".tick")[:2], ticks)

    def test_the_verdicts_figures_are_on_the_chart(self):
        self.show("gclog", growing_log("[{}.0s] "))
        self.assertIn("from 20.0 MiB to 38.0 MiB", self.texts(".verdict")[0])
        self.assertEqual(self.texts(".landmark text"), ["20.0 MiB", "30.0 MiB", "38.0 MiB"])

        self.show("gclog", "".join(f"[{n}.0s] GC({n}) Pause Full 99M->{n % 20}M(99M) 1.0ms\n"
                                   for n in range(40)).encode())
        self.assertIn("at 16.0 MiB is not yet clear of the 15.0 MiB", self.texts(".verdict")[0])
        self.assertEqual(self.texts(".landmark text")[2:], ["16.0 MiB", "Earlier high: 15.0 MiB"])

    def test_stalls_and_safepoints_stand_apart_from_pauses(self):
        self.show("gclog", growing_log("[{}.0s] ") + b"""[41.0s] Allocation Stall (main) 75.000ms
            [42.0s] Safepoint "Cleanup", Reaching safepoint: 3000000 ns, Total: 9 ns""")
        self.assertEqual(self.texts("h3"), ["Heap", "Pauses", "Allocation stalls", "Time to safepoint"])
        self.assertEqual(self.texts("tbody td:last-child"),
                         ["41.000 ms", "41.000 ms", "40.000 ms", "75.000 ms", "3.000 ms"])

    def test_the_end_of_the_run_fits_on_paper(self):
        self.show("gclog", growing_log("[{}.0s] "))
        self.assert_fits_on_paper(".series, .landmark")
