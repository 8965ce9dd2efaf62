"""What the tests of both pages share. TENURE_COMMAND names the program, and TENURE_BROWSER the browser."""

import atexit
import functools
import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

from selenium.webdriver import ActionChains
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.wait import WebDriverWait

from browsers import BROWSERS


@functools.cache
def shared_browser():
    browser = BROWSERS[os.environ["TENURE_BROWSER"]]()
    atexit.register(browser.quit)
    browser.set_window_size(1200, 1000)
    return browser


class PageCase(unittest.TestCase):
    def setUp(self):
        self.browser = shared_browser()

    def tearDown(self):
        self.assertEqual(self.browser.faults(), [])

    def show(self, command, contents, name="input", options=()):
        """Returns what --json printed in the same run."""
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        (folder / name).write_bytes(contents)
        page = folder / "page.html"
        output = subprocess.check_output(
            [os.environ["TENURE_COMMAND"], command, name, "--json", "--html", page, *options], cwd=folder)
        self.browser.open(page.as_uri())
        self.wait_until(lambda: self.all(".treemap button, .plot svg"))
        return json.loads(output)

    def wait_until(self, condition):
        WebDriverWait(self.browser, 60, 0.02).until(lambda _: condition())

    def all(self, selector):
        return self.browser.find_elements(By.CSS_SELECTOR, selector)

    def texts(self, selector):
        return [each.text for each in self.all(selector)]

    def press(self, key):
        ActionChains(self.browser).send_keys(key).perform()

    def press_with_control(self, key):
        ActionChains(self.browser).key_down(Keys.CONTROL).send_keys(key).key_up(Keys.CONTROL).perform()

    def pasted(self, selector):
        """The lines that an element gives when it is copied into a field of plain text."""
        self.browser.execute_script("getSelection().selectAllChildren(arguments[0])", self.all(selector)[0])
        self.press_with_control("c")
        self.browser.execute_script("document.body.appendChild(document.createElement('textarea')).focus()")
        self.press_with_control("v")
        [field] = self.all("textarea")
        self.wait_until(lambda: field.get_property("value"))
        return [line.strip() for line in field.get_property("value").strip().splitlines()]

    def assert_fits_on_paper(self, selector):
        """A browser lays a page out again for the paper's width, and gives no script a turn to draw."""
        ends = self.browser.execute_script("""
            const main = document.querySelector("main");
            main.style.width = "600px";
            const edge = main.getBoundingClientRect().right;
            const parts = [...document.querySelectorAll(arguments[0])];
            return parts.map((part) => part.getBoundingClientRect().right - edge);""", selector)
        self.assertLessEqual(max(ends), 0)
