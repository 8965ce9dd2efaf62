"""Headless Chromium and Firefox behind Selenium's interface. Neither can look up a host."""

import json
import os
import re
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

from selenium import webdriver
from selenium.common.exceptions import WebDriverException
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.remote.command import Command


class Chromium(webdriver.Chrome):
    def __init__(self):
        options = webdriver.ChromeOptions()
        options.binary_location = shutil.which("chromium")
        for flag in ("headless", "disable-gpu", "disable-quic", "no-first-run", "disable-sync",
                     "disable-background-networking", "disable-component-update",
                     "host-resolver-rules=MAP * ~NOTFOUND"):
            options.add_argument(f"--{flag}")
        if os.geteuid() == 0:
            options.add_argument("--no-sandbox")
        options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
        super().__init__(service=Service(shutil.which("chromedriver")), options=options)

    def open(self, url):
        self.get("about:blank")
        self.get_log("performance")
        self.get(url)

    def faults(self):
        """What the page has logged, and what it has requested besides itself."""
        events = [json.loads(entry["message"])["message"] for entry in self.get_log("performance")]
        requests = [each["params"]["request"]["url"]
                    for each in events if each["method"] == "Network.requestWillBeSent"]
        requests.remove(self.current_url)
        return self.get_log("browser") + requests

    def prefer_colour_scheme(self, scheme):
        feature = {"name": "prefers-color-scheme", "value": scheme}
        self.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": [feature]})


class Marionette:
    """Passes Selenium's commands to Firefox's own remote protocol, since Debian has no geckodriver."""

    NAMES = {
        Command.NEW_SESSION: "WebDriver:NewSession",
        Command.SET_WINDOW_RECT: "WebDriver:SetWindowRect",
        Command.GET: "WebDriver:Navigate",
        Command.GET_PAGE_SOURCE: "WebDriver:GetPageSource",
        Command.GO_BACK: "WebDriver:Back",
        Command.FIND_ELEMENTS: "WebDriver:FindElements",
        Command.W3C_GET_ACTIVE_ELEMENT: "WebDriver:GetActiveElement",
        Command.GET_ELEMENT_TEXT: "WebDriver:GetElementText",
        Command.GET_ELEMENT_TAG_NAME: "WebDriver:GetElementTagName",
        Command.GET_ELEMENT_RECT: "WebDriver:GetElementRect",
        Command.GET_ELEMENT_ATTRIBUTE: "WebDriver:GetElementAttribute",
        Command.GET_ELEMENT_PROPERTY: "WebDriver:GetElementProperty",
        Command.GET_ELEMENT_VALUE_OF_CSS_PROPERTY: "WebDriver:GetElementCSSValue",
        Command.CLICK_ELEMENT: "WebDriver:ElementClick",
        Command.SEND_KEYS_TO_ELEMENT: "WebDriver:ElementSendKeys",
        Command.W3C_ACTIONS: "WebDriver:PerformActions",
        Command.W3C_EXECUTE_SCRIPT: "WebDriver:ExecuteScript",
    }

    def __init__(self, port):
        with socket.create_connection(("127.0.0.1", port)) as connection:
            self.stream = connection.makefile("rwb")
        self.receive()  # the greeting

    def receive(self):
        """A message is its length, a colon, and JSON."""
        length = b""
        while (byte := self.stream.read(1)).isdigit():
            length += byte
        return json.loads(self.stream.read(int(length)))

    def execute(self, command, parameters):
        message = json.dumps([0, 0, self.NAMES.get(command, command), parameters]).encode()
        self.stream.write(b"%d:%s" % (len(message), message))
        self.stream.flush()
        _, _, error, result = self.receive()
        if error:
            raise WebDriverException(f"{error['error']}: {error['message']}")
        return result if isinstance(result, dict) and "value" in result else {"value": result}


class Firefox(webdriver.Remote):
    PREFERENCES = {"marionette.port": 0, "network.dns.disabled": True, "fission.autostart": False,
                   "dom.ipc.processPrelaunch.enabled": False, "browser.newtabpage.enabled": False}

    def __init__(self):
        self.profile = tempfile.TemporaryDirectory()
        Path(self.profile.name, "user.js").write_text("".join(
            f'user_pref("{name}", {json.dumps(value)});\n' for name, value in self.PREFERENCES.items()))
        self.process = subprocess.Popen(
            ["firefox-esr", "--headless", "--marionette", "--remote-allow-system-access", "--no-remote",
             "--profile", self.profile.name],
            env={**os.environ, "HOME": self.profile.name}, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL,
            text=True)
        port = next(match[1] for line in self.process.stdout
                    if (match := re.search(r"Marionette.*Listening on port (\d+)", line)))
        super().__init__(Marionette(int(port)), options=webdriver.FirefoxOptions())
        self._is_remote = False  # or typing would offer to upload files

    def quit(self):
        self.execute("Marionette:Quit")
        self.command_executor.stream.close()
        self.process.communicate()
        self.profile.cleanup()

    def as_the_browser(self, script, *arguments):
        self.execute("Marionette:SetContext", {"value": "chrome"})
        result = self.execute_script(script, *arguments)
        self.execute("Marionette:SetContext", {"value": "content"})
        return result

    def open(self, url):
        self.get(url)
        self.execute_script("window.faults = []; window.onerror = (message) => window.faults.push(message)")

    def faults(self):
        """What the page's script has thrown since it was loaded."""
        return self.execute_script("return window.faults")

    def prefer_colour_scheme(self, scheme):
        self.as_the_browser(
            "gBrowser.selectedBrowser.browsingContext.prefersColorSchemeOverride = arguments[0]", scheme)


BROWSERS = {"chromium": Chromium, "firefox": Firefox}
