"""What the viewer's tests share: the tool, a folder, and one browser. CTest sets SOURCE and BUILD."""
import itertools
import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

from selenium.webdriver.common.action_chains import ActionChains
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

from drivers import start_browser

SOURCE = Path(os.environ["SOURCE"])
PROGRAMS = Path(os.environ["BUILD"]) / "bin"

# Presses a key for each tick but the first, and gives the world at those that are wanted.
WALK = """
const [key, wanted, done] = arguments;
const keep = (_, value) => Object.is(value, -0) ? "-0" : value;
(async () => {
    const worlds = [];
    for (const [i, is] of wanted.entries()) {
        if (i) document.dispatchEvent(new KeyboardEvent("keydown", {key}));
        if (is) worlds.push(await stele.settled().then(() => JSON.stringify(stele.world(), keep)));
    }
    return worlds.join("\\n");
})().then(done);
"""


def parse_world(text):
    """What the page and `stele show --json` both have of a world."""
    world = json.loads(text, parse_float=lambda digits: "-0" if digits == "-0.0" else float(digits))
    relations = world.get("schema", {}).get("relations", {})
    for entity in world["entities"]:
        sources = entity.pop("sources", {})
        entity["sources"] = {name: ids for name, ids in sources.items() if relations[name].get("ordered")}
    return {key: world.get(key) or None for key in ("schema", "resources", "entities")}


class PageTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.folder = Path(folder.name)
        cls.browser = start_browser()
        cls.addClassCleanup(cls.browser.quit)
        cls.browser.set_script_timeout(300)

    def tearDown(self):
        # Exceptions are logged, and so is all that the Content-Security-Policy refuses.
        self.assertEqual(self.browser.get_log("browser"), [])

    @classmethod
    def run_program(cls, program, *words, status=0):
        done = subprocess.run([PROGRAMS / program, *words], cwd=cls.folder, capture_output=True, encoding="utf-8")
        if done.returncode != status:
            raise AssertionError(f"{program} {words[:4]} exited with {done.returncode}: {done.stderr}")
        return done.stderr if status == 2 else done.stdout

    @classmethod
    def stele(cls, *words, status=0):
        """Its output, or with status 2 its complaint."""
        return cls.run_program("stele", *words, status=status)

    @classmethod
    def write_world(cls, name, schema, entities, **rest):
        world = {"format": "stele-world", "version": 1, "schema": schema, "entities": entities, **rest}
        (cls.folder / name).write_text(json.dumps(world))
        return name

    def open(self, page, fragment=""):
        self.visit(f"{(self.folder / page).as_uri()}#{fragment}")

    def visit(self, address):
        # By way of another page, it loads even if only the fragment differs, and Firefox does not
        # take the last page's own change of its address for the end of the load.
        self.browser.get("about:blank")
        self.browser.get(address)
        self.settle()

    def view(self, *words, fragment=""):
        self.stele("view", *words, "-o", "page.html")
        self.open("page.html", fragment)

    def start_server(self, *words):
        """The process of a `stele serve` that lasts for this test, and its address."""
        server = subprocess.Popen([PROGRAMS / "stele", "serve", *words, "--no-open"], cwd=self.folder,
                                  stdout=subprocess.PIPE, encoding="utf-8")
        self.addCleanup(server.communicate)
        self.addCleanup(server.terminate)
        # The page would log its failed requests once the server has gone.
        self.addCleanup(self.browser.get, "about:blank")
        return server, server.stdout.readline().strip()

    def serve(self, *words, fragment=""):
        """As `view`, with the served page."""
        self.visit(f"{self.start_server(*words)[1]}#{fragment}")

    def settle(self):
        self.browser.execute_async_script("stele.settled().then(arguments[0])")

    def wait_for(self, condition):
        WebDriverWait(self.browser, 60, 0.05).until(lambda _: condition())
        self.settle()

    def find(self, selector):
        return self.browser.find_element(By.CSS_SELECTOR, selector)

    def texts(self, selector):
        return self.browser.execute_script(
            "return Array.from(document.querySelectorAll(arguments[0]), (one) => one.textContent)", selector)

    def text(self, selector):
        return self.texts(selector)[0]

    def click(self, selector):
        self.find(selector).click()
        self.settle()

    def press(self, *keys):
        ActionChains(self.browser, duration=0).send_keys(*keys).perform()
        self.settle()

    def search(self, query):
        """The ids in sight of those that it finds."""
        self.browser.execute_script(
            "const box = document.getElementById('query'); box.value = arguments[0];"
            "box.dispatchEvent(new Event('input'))", query)
        self.settle()
        return self.texts("#list .id")

    def tick(self):
        return self.find("#tick").get_property("value")

    def selected(self):
        return self.text("#inspector h2 .id")

    def assert_shows(self, worlds, every=1):
        """From the page's first frame to its last and back, it has these worlds."""
        wanted = [index % every == 0 or index == len(worlds) - 1 for index in range(len(worlds))]
        names = list(itertools.compress(worlds, wanted))
        expected = [parse_world(self.stele("show", "--json", name)) for name in names]
        for key, order in (("ArrowRight", 1), ("ArrowLeft", -1)):
            shown = self.browser.execute_async_script(WALK, key, wanted[::order]).split("\n")[::order]
            self.assertEqual(len(shown), len(names))
            for name, text, world in zip(names, shown, expected):
                self.assertTrue(parse_world(text) == world, f"the page differs from {name} after {key}")
