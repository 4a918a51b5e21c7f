"""Starts a browser without a window: Chromium, or the one that STELE_BROWSER names. It and its driver are on the PATH."""
import os
import shutil

from selenium import webdriver
from selenium.webdriver.chrome.service import Service as ChromiumService
from selenium.webdriver.common.actions.action_builder import ActionBuilder
from selenium.webdriver.firefox.service import Service as FirefoxService
from selenium.webdriver.support.wait import WebDriverWait

WIDTH, HEIGHT = 1400, 1000

FIREFOX_SETTINGS = {
    # With no names and no proxy, it can reach only the addresses that a test gives it.
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "network.trr.mode": 5,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "app.normandy.enabled": False,
    "app.update.disabledForTesting": True,
    "browser.region.update.enabled": False,
    "browser.safebrowsing.malware.enabled": False,
    "browser.safebrowsing.phishing.enabled": False,
    "datareporting.healthreport.uploadEnabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "datareporting.usage.uploadEnabled": False,
    "dom.push.connection.enabled": False,
    "extensions.systemAddon.update.enabled": False,
    "extensions.update.enabled": False,
    "media.gmp-manager.updateEnabled": False,
    "toolkit.telemetry.enabled": False,
    "toolkit.telemetry.unified": False,
    # As in Chromium here, it keeps no page that it has left.
    "browser.sessionhistory.max_total_viewers": 0,
}

# Firefox's own console gets the errors of every page, among many messages about Firefox itself.
TAKE_FIREFOX_ERRORS = """
const messages = Services.console.getMessageArray();
Services.console.reset();
return messages
    .filter((one) => one instanceof Ci.nsIScriptError && !one.isFromChromeContext)
    .filter((one) => one.category.startsWith("CSP") || (!(one.flags & (one.warningFlag | one.infoFlag))
        && /^(file:|blob:|http:..127.0.0.1)/.test(one.sourceName)))
    .map((one) => ({message: one.message.replace("Content-Security-Policy", "Content Security Policy")}));
"""

HAS_LOADED = """
return document.readyState === "complete" && location.href.split("#")[0] === new URL(arguments[0]).href.split("#")[0];
"""


def program(*names):
    for name in names:
        if path := shutil.which(name):
            return path
    raise FileNotFoundError(f"{names[0]} is not on the PATH")


class Chromium(webdriver.Chrome):
    def __init__(self):
        options = webdriver.ChromeOptions()
        options.binary_location = program("chromium")
        for flag in ("headless", "disable-gpu", "disable-quic", "no-first-run", "disable-background-networking",
                     "disable-component-update", "disable-sync", "disable-dev-shm-usage",
                     f"window-size={WIDTH},{HEIGHT}", "disable-features=BackForwardCache,RenderDocument"):
            options.add_argument("--" + flag)
        if os.geteuid() == 0:
            options.add_argument("--no-sandbox")
        options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
        super().__init__(service=ChromiumService(program("chromedriver")), options=options)


class Firefox(webdriver.Firefox):
    def __init__(self):
        options = webdriver.FirefoxOptions()
        options.binary_location = program("firefox-esr", "firefox")
        options.add_argument("--headless")
        for name, value in FIREFOX_SETTINGS.items():
            options.set_preference(name, value)
        # The access is for reading its console.
        service = FirefoxService(program("geckodriver"), service_args=["--allow-system-access"], log_path=os.devnull)
        super().__init__(service=service, options=options)
        self.set_window_size(WIDTH, HEIGHT)

    def get(self, url):
        # Firefox makes no event of a move to where the pointer was on the last page.
        ActionBuilder(self).clear_actions()
        super().get(url)
        # It can return too early if the old page has just written its own address.
        WebDriverWait(self, 60, 0.02).until(lambda _: self.execute_script(HAS_LOADED, url))

    def get_log(self, log_type):
        """As in Chromium: the exceptions since the last call, and all that a Content Security Policy refused."""
        # A page's process passes its errors on when it is next idle.
        self.execute_async_script("requestIdleCallback(() => arguments[0](), {timeout: 200})")
        with self.context(self.CONTEXT_CHROME):
            return self.execute_script(TAKE_FIREFOX_ERRORS)


def start_browser():
    name = os.environ.get("STELE_BROWSER", "chromium")
    browsers = {"chromium": Chromium, "firefox": Firefox}
    if name not in browsers:
        raise ValueError(f"STELE_BROWSER is {name}, but can be only chromium or firefox")
    return browsers[name]()
