"""Measures the viewer on hunt, served and as a page in a file. docs/viewer.md has the figures.

usage: viewer.py PROGRAMS FOLDER     FOLDER has hour.journal, and gets the other files
"""
import os
import random
import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

from selenium.webdriver.chrome.options import Options
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.chrome.webdriver import WebDriver

SEEK = """
const [tick, done] = arguments;
const started = performance.now();
addEventListener("hashchange", () => stele.settled().then(() => done(performance.now() - started)), {once: true});
location.hash = `tick=${tick}`;
"""

# Gives the ticks that passed in a second, and how many of them were drawn.
PLAY = """
const [seconds, done] = arguments;
const shown = () => Number(document.getElementById("tick").value);
const toggle = () => document.getElementById("play").click();
const [first, started, drawn] = [shown(), performance.now(), new Set()];
toggle();
(function watch() {
    const passed = (performance.now() - started) / 1000;
    drawn.add(shown());
    if (passed < seconds) return requestAnimationFrame(watch);
    toggle();
    done([(shown() - first) / passed, drawn.size / passed]);
})();
"""


class Browser:
    def __init__(self) -> None:
        chosen: Any = Options()
        for flag in ("headless", "disable-gpu", "disable-background-networking", "window-size=1400,1000",
                     "js-flags=--expose-gc", "enable-precise-memory-info", *(["no-sandbox"] if os.geteuid() == 0 else [])):
            chosen.add_argument("--" + flag)
        self.driver: Any = WebDriver(service=Service(shutil.which("chromedriver") or "chromedriver"), options=chosen)
        self.driver.set_script_timeout(600)

    def open(self, address: str) -> None:
        self.driver.get(address)
        self.driver.execute_async_script("stele.settled().then(arguments[0])")

    def report_seeks(self, ticks: int) -> None:
        rng = random.Random(1)
        times = [self.driver.execute_async_script(SEEK, tick) for tick in rng.sample(range(1, ticks), 100)]
        print(f"  any other tick, of 100: median {statistics.median(times):.0f} ms, worst {max(times):.0f} ms")

    def report_play(self, first: int, seconds: int) -> None:
        self.driver.execute_async_script(SEEK, first)
        passed, drawn = self.driver.execute_async_script(PLAY, seconds)
        print(f"  playing for {seconds} s: {passed:.1f} ticks a second, of which {drawn:.1f} are drawn")

    def heap_megabytes(self) -> float:
        return float(self.driver.execute_script("gc(); return performance.memory.usedJSHeapSize")) / 1e6


def resident_megabytes(process: int) -> float:
    return int(Path(f"/proc/{process}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6


def measure_served(browser: Browser, stele: Path) -> None:
    print("stele serve, on an hour")
    started = time.monotonic()
    with subprocess.Popen([stele, "serve", "hour.journal", "--no-open"], stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            browser.open(server.stdout.readline().strip())
            print(f"  from the command to the first tick: {time.monotonic() - started:.2f} s")
            for first, seconds in ((1000, 10), (100_000, 120)):
                browser.report_seeks(216_000)
                browser.report_play(first, seconds)
                print(f"  memory: server {resident_megabytes(server.pid):.0f} MB, page {browser.heap_megabytes():.0f} MB")
        finally:
            server.terminate()


def measure_file(browser: Browser, stele: Path) -> None:
    print("stele view, on 1,001 ticks")
    for name, status in (("demo", 0), ("hour", 2)):
        started = time.monotonic()
        made = subprocess.run([stele, "view", "hour.journal", "-o", "page.html", *(["--to", "1000"] if status == 0 else [])],
                              stderr=subprocess.DEVNULL)
        if made.returncode != status:
            sys.exit(f"stele view of the {name} exited with {made.returncode}")
        print(f"  {'refusing the hour' if status else 'making the page'}: {time.monotonic() - started:.2f} s")
    page = Path("page.html").resolve()
    started = time.monotonic()
    browser.open(page.as_uri())
    print(f"  opening its {page.stat().st_size / 2**20:.1f} MiB: {time.monotonic() - started:.2f} s")
    browser.report_seeks(1000)
    browser.report_play(0, 10)


def main(programs: str, folder: str) -> None:
    stele = Path(programs).resolve() / "stele"
    os.chdir(folder)
    browser = Browser()
    try:
        measure_served(browser, stele)
        measure_file(browser, stele)
    finally:
        browser.driver.quit()


if __name__ == "__main__":
    main(*sys.argv[1:])
