"""The viewer on real game data, which is kept beside the repository and not in it."""
import json
import subprocess
import unittest

from browser import SOURCE, PageTest
from selenium.webdriver import Keys

WORLDS = SOURCE / "../shared/worlds"


class RealWorlds(PageTest):
    def record(self, series):
        (self.folder / series).mkdir()
        subprocess.run(["tar", "--zstd", "-xf", WORLDS / f"{series}.tar.zst"], cwd=self.folder / series, check=True)
        worlds = sorted(self.folder.glob(f"{series}/**/[0-9][0-9][0-9].json"))
        self.stele("record", f"{series}.journal", *worlds)
        return [f"{series}.journal@{tick}" for tick in range(len(worlds))]

    def entities(self, world):
        return {entity["id"]: entity for entity in json.loads(self.stele("show", "--json", world))["entities"]}

    def test_level(self):
        ticks = self.record("level")
        self.view("level.journal", fragment="view=tree&entity=1v0")
        self.assert_shows(ticks)
        for tick in ticks:
            children = self.entities(tick)["1v0"]["sources"]["ChildOf"]
            self.assertEqual(self.texts("#tree [aria-level='2'] .id"), children)
            self.press(Keys.RIGHT)
        labels = [line for line in self.stele("show", ticks[-1]).splitlines() if line[0].isdigit()]
        shown = [f'{entity} "{name}"' for entity, name in zip(self.texts("#list .id"), self.texts("#list .name"))]
        self.assertEqual(shown[:20], labels[:20])
        self.click("#list [data-id='6v0']")
        self.assertEqual(self.text("#inspector figcaption"), "32 × 16")

        self.stele("diff", ticks[8], ticks[10], "--html", "diff.html", "--ignore-layout", status=1)
        changes = json.loads(self.stele("diff", ticks[8], ticks[10], "--json", "--ignore-layout", status=1))["changes"]
        self.open("diff.html", "side=old&changed=1")
        self.assertEqual(self.text("#change-count"), f"{len(changes)} changes")
        self.assertEqual(self.text("#found"), f"{len({one['entity'] for one in changes if 'entity' in one})} found")
        self.assert_shows([ticks[8], ticks[10]])

    def test_match(self):
        ticks = self.record("match")
        self.view("match.journal", fragment="tick=200&entity=259v0")
        self.click("#inspector button[title*='City.fuel']")
        for key, tick in ((Keys.LEFT, 199), (Keys.END, 359), (Keys.HOME, 0)):
            self.press(key)
            fuel = self.entities(ticks[tick])["259v0"]["components"]["City"]["fuel"]
            self.assertEqual(self.text("#plot-value"), str(fuel))
        self.assertEqual({text.rstrip("0123456789") for text in self.texts("#legend > *")}, {"Position", "Deposit", "Unit"})
        self.assert_shows(ticks, every=7)


if __name__ == "__main__":
    if WORLDS.is_dir():
        unittest.main()
    print("skipped: there is no ../shared/worlds")
