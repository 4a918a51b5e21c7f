"""The served viewer, on a long recording, a live one and a desync, against what the tool says."""
import json
import os
import shutil
import sqlite3
import subprocess
import unittest
from contextlib import closing

from browser import PROGRAMS, PageTest, parse_world
from selenium.webdriver import Keys
from selenium.webdriver.support.wait import WebDriverWait

SCHEMA = {"components": {"Count": {"fields": [{"name": "n", "type": "u32"}]}}}


def counters(*numbers):
    return [{"id": f"{i + 1}v0", "components": {"Count": {"n": n}}} for i, n in enumerate(numbers)]


class Served(PageTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.run_program("hunt", "--until", "700", "--record", "long.journal")
        for n in range(6):
            cls.write_world(f"{n}.json", SCHEMA, counters(n, 7))

    def go(self, tick):
        self.browser.execute_script("location.hash = arguments[0]", f"tick={tick}")
        self.wait_for(lambda: f"tick={tick}" in self.browser.current_url)

    def assert_shows_world(self, name):
        shown = self.browser.execute_script('return JSON.stringify(stele.world(), (_, v) => Object.is(v, -0) ? "-0" : v)')
        self.assertTrue(parse_world(shown) == parse_world(self.stele("show", "--json", name)), f"the page differs from {name}")
        self.assertIn(json.loads(self.stele("info", "--json", name))["hash"], self.text("#facts"))

    def change_count(self):
        return int(self.text("#change-count").split()[0].replace(",", ""))

    def test_any_tick_of_a_long_recording(self):
        self.serve("long.journal")
        self.assertEqual(self.text("#span"), "701 ticks, 0 to 700")
        self.assert_shows_world("long.journal@0")
        for tick in (650, 17, 700, 333):
            self.go(tick)
            self.assert_shows_world(f"long.journal@{tick}")
        for key, tick in ((Keys.LEFT, 332), (Keys.RIGHT, 333), (Keys.RIGHT, 334)):
            self.press(key)
            self.assertEqual(self.tick(), str(tick))
            self.assert_shows_world(f"long.journal@{tick}")
        changes = self.stele("diff", "long.journal@333", "long.journal@334", "--json", "--ignore-layout", status=1)
        self.assertEqual(self.change_count(), len(json.loads(changes)["changes"]))

    def test_the_world_is_right_after_playing(self):
        self.serve("long.journal", fragment="tick=600")
        self.press(" ")
        self.wait_for(lambda: self.tick() == "700")
        self.assert_shows_world("long.journal@700")

    def test_pages_that_the_server_has_forgotten_start_again(self):
        self.serve("long.journal", fragment="tick=5")
        self.browser.execute_async_script("""
            const ask = () => fetch("ask?q=" + encodeURIComponent('{"ask": "frames", "tick": "0"}')).then((one) => one.text());
            Promise.all(Array.from({length: 6}, ask)).then(() => arguments[0]())""")
        self.press(Keys.RIGHT)
        self.assert_shows_world("long.journal@6")

    def test_a_game_is_followed_while_it_runs(self):
        game = subprocess.Popen([PROGRAMS / "hunt", "--until", "100000000", "--record", "live.journal", "--keep-last", "600"],
                                cwd=self.folder, stdout=subprocess.DEVNULL)
        self.addCleanup(game.wait)
        self.addCleanup(game.kill)
        self.wait_for_ticks("live.journal")
        self.serve("live.journal")
        for _ in range(3):
            seen = int(self.tick())
            WebDriverWait(self.browser, 60, 0.05).until(lambda _: int(self.tick()) > seen)
        game.kill()
        game.wait()
        last = json.loads(self.stele("log", "live.journal", "--last", "1", "--json"))["ticks"][-1]["tick"]
        self.wait_for(lambda: self.tick() == str(last))
        self.assert_shows_world(f"live.journal@{last}")

    def wait_for_ticks(self, journal):
        def has_ticks(_):
            return subprocess.run([PROGRAMS / "stele", "show", journal], cwd=self.folder, capture_output=True).returncode == 0
        WebDriverWait(self.browser, 60, 0.05).until(has_ticks)

    def test_a_growing_journal_is_followed_only_from_its_end(self):
        self.stele("record", "grows.journal", "0.json", "1.json")
        self.serve("grows.journal")
        self.stele("record", "grows.journal", "2.json", "--mark", "two")
        self.wait_for(lambda: self.tick() == "2")
        self.assertEqual(self.texts("#marks option")[1:], ["two (2)"])
        self.press(Keys.LEFT)
        self.stele("record", "grows.journal", "3.json")
        self.wait_for(lambda: self.text("#span") == "4 ticks, 0 to 3")
        self.assert_shows_world("1.json")
        self.press(Keys.END)
        self.stele("record", "grows.journal", "4.json")
        self.wait_for(lambda: self.tick() == "4")
        self.assert_shows_world("4.json")

    def test_a_tick_that_is_recorded_again_is_shown_again(self):
        self.stele("record", "again.journal", "0.json", "1.json", "2.json")
        self.serve("again.journal", fragment="tick=1")
        self.stele("trim", "again.journal", "--to", "0")
        self.stele("record", "again.journal", "5.json", "4.json")
        self.wait_for(lambda: self.text("#span") == "3 ticks, 0 to 2" and not self.shown_among("1.json"))
        self.go(1)
        self.assert_shows_world("5.json")

    def shown_among(self, *names):
        return [name for name in names if json.loads(self.stele("info", "--json", name))["hash"] in self.text("#facts")]

    def test_a_save_that_is_replaced_is_reloaded(self):
        shutil.copy(self.folder / "0.json", self.folder / "save.json")
        self.serve("save.json", fragment="entity=1v0")
        (self.folder / "save.json").write_text("{ broken")
        self.wait_for(lambda: "save.json" in self.text("#complaint"))
        self.assert_shows_world("0.json")
        shutil.copy(self.folder / "3.json", self.folder / "next.json")
        os.replace(self.folder / "next.json", self.folder / "save.json")
        self.wait_for(lambda: self.shown_among("3.json"))
        self.assert_shows_world("3.json")
        self.assertEqual((self.selected(), self.text("#complaint")), ("1v0", ""))

    def test_two_worlds_are_a_diff(self):
        self.serve("0.json", "3.json", fragment="side=old")
        self.assertIn("Count.n0→3", self.texts("#changes .row"))
        self.assert_shows(["0.json", "3.json"])

    def test_two_runs_open_at_their_first_difference(self):
        self.stele("copy", "long.journal", "--to", "290", "-o", "good.journal")
        self.run_program("hunt", "--until", "290", "--record", "bad.journal", "--bug")
        found = json.loads(self.stele("diverge", "good.journal", "bad.journal", "--json", status=1))
        tick = found["tick"]
        words = self.stele("diverge", "good.journal", "bad.journal", status=1).splitlines()[-1].split("stele serve ")[1].split()
        self.serve(*words)
        self.assertEqual(self.tick(), str(tick))
        self.assertIn(f'first differ at tick {tick}, after "{found["checkpoint"]}"', self.text("#finding"))
        self.assertEqual(self.change_count(), len(found["changes"]))
        self.assert_shows_world(f"bad.journal@{tick}")
        self.click("#old-side")
        self.assert_shows_world(f"good.journal@{tick}")
        self.press(Keys.LEFT)
        self.assertEqual(self.text("#change-count"), "No differences")
        self.press(Keys.END)
        self.assert_shows_world("good.journal@290")
        changes = json.loads(self.stele("diff", "good.journal@290", "bad.journal@290", "--json", status=1))["changes"]
        self.assertEqual(self.change_count(), len(changes))
        self.click("#finding .link")
        self.assertEqual(self.tick(), str(tick))

    def test_two_live_runs_are_compared_as_they_grow(self):
        for name in ("host.journal", "guest.journal"):
            self.stele("record", name, "0.json", "1.json")
        self.serve("host.journal", "guest.journal")
        for name in ("host.journal", "guest.journal"):
            self.stele("record", name, "2.json")
        self.wait_for(lambda: "agree in ticks 0 to 2." in self.text("#finding"))
        self.stele("record", "host.journal", "3.json", "4.json")
        self.stele("record", "guest.journal", "5.json", "5.json")
        self.wait_for(lambda: "The runs first differ at tick 3." in self.text("#finding"))

    def test_a_tick_that_only_one_run_has(self):
        self.stele("record", "short.journal", "0.json", "1.json")
        self.stele("record", "longer.journal", "0.json", "1.json", "2.json")
        self.serve("short.journal", "longer.journal", fragment="tick=2")
        self.assertIn("agree in ticks 0 to 1. Only the second run has this tick", self.text("#finding"))
        self.assert_shows_world("2.json")

    def test_an_input_journal_offers_the_nearest_stored_ticks(self):
        self.stele("copy", "long.journal", "--inputs-only", "-o", "thin.journal")
        self.serve("thin.journal", fragment="tick=400")
        self.assertRegex(self.text("#notice"), "Tick 400 has only its inputs.*This is tick 600.*Go to tick 0")
        self.assert_shows_world("long.journal@600")
        self.click("#notice .link")
        self.assertEqual((self.tick(), self.text("#notice")), ("0", ""))
        for key, tick in ((Keys.RIGHT, "600"), (Keys.RIGHT, "700"), (Keys.LEFT, "600")):
            self.press(key)
            self.assertEqual((self.tick(), self.text("#notice")), (tick, ""))

    def test_damaged_ticks_are_passed_with_a_notice(self):
        shutil.copy(self.folder / "long.journal", self.folder / "hurt.journal")
        with closing(sqlite3.connect(self.folder / "hurt.journal")) as database, database:
            database.execute("UPDATE ticks SET data = zeroblob(99) WHERE tick = 50")
            (sound,) = database.execute("SELECT min(keyframe) FROM ticks WHERE keyframe > 50").fetchone()
        self.serve("hurt.journal", fragment="tick=61")
        self.assertRegex(self.text("#notice"), f"Tick 61 is damaged. This is tick 49.*Go to tick {sound}")
        self.press(Keys.RIGHT)
        self.assertIn("Tick 50 is damaged", self.text("#notice"))
        self.assert_shows_world(f"long.journal@{sound}")


if __name__ == "__main__":
    unittest.main()
