"""What a page in a file holds: its filters, its ticks and its size."""
import base64
import re
import sqlite3
import unittest
import zlib
from contextlib import closing

from browser import PageTest, parse_world
from selenium.webdriver import Keys

SCHEMA = {
    "components": {
        "Name": {"fields": [{"name": "text", "type": "string"}]},
        "Body": {"fields": [{"name": "at", "type": {"array": "f32", "size": 2}}, {"name": "secret", "type": "u64"}]},
        "Diary": {"fields": [{"name": "words", "type": "string"}]},
    },
    "relations": {"Likes": {}},
    "resources": {"Clock": {"fields": [{"name": "turn", "type": "u32"}]}},
}


def entities_at(tick):
    return [{"id": f"{i}v0", "relations": {"Likes": [{"target": f"{(i + tick // 9 % 2) % 3 + 1}v0"}]}, "components": {
        "Name": {"text": f"Unit {i}{'!' * (tick // 20)}"}, "Body": {"at": [tick + 0.5, i], "secret": 7770000 + tick},
        "Diary": {"words": f"private {tick // 4}"}}} for i in (1, 2, 3)]


class PageFile(PageTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        for tick in range(26):
            cls.write_world(f"{tick}.json", SCHEMA, entities_at(tick), resources={"Clock": {"turn": tick}})
            cls.stele("record", "game.journal", f"{tick}.json", *(["--mark", "hit"] if tick == 13 else []))
        cls.run_program("hunt", "--until", "80", "--record", "hunt.journal")

    def data(self):
        blocks = re.findall(r'<script class="block"[^>]*>([^<]*)<', (self.folder / "page.html").read_text())
        return "".join(zlib.decompress(base64.b64decode(block)).decode() for block in blocks)

    def world(self):
        return parse_world(self.browser.execute_script("return JSON.stringify(stele.world())"))

    def test_what_is_ignored_is_not_in_the_file(self):
        self.view("game.journal", "--ignore", "Diary", "--ignore", "Body.secret")
        self.assertIn("Unit 1", self.data())
        self.assertNotRegex(self.data(), "private|77700")
        self.assertEqual(self.text("#note"), "Shown with --ignore Diary --ignore Body.secret")
        for tick in range(26):
            expected = parse_world(self.stele("show", "--json", f"{tick}.json"))
            types = expected["schema"]["components"]
            del types["Diary"], types["Body"]["fields"][1]
            for entity in expected["entities"]:
                del entity["components"]["Diary"], entity["components"]["Body"]["secret"]
            self.assertEqual(self.world(), expected)
            self.press(Keys.RIGHT)

    def test_one_type_comes_with_the_names(self):
        self.view("game.journal", "--type", "Body.at", fragment="tick=3")
        self.press(Keys.END)
        self.assertEqual(self.world()["entities"][1],
                         {"id": "2v0", "components": {"Name": {"text": "Unit 2!"}, "Body": {"at": [25.5, 2]}}, "sources": {}})
        self.assertEqual(self.text("#change-count"), "3 changes")
        for query, missing in (("not Body.secret>1", '"secret"'), ("not has:Diary", '"Diary"')):
            self.assertEqual(self.search(query), [])
            self.assertIn(missing, self.text("#query-problem"))

    def test_a_name_comes_without_the_rest_of_its_component(self):
        name = {"fields": [{"name": "text", "type": "string"}, {"name": "account", "type": "string"}]}
        entity = {"id": "1v0", "components": {"Name": {"text": "Hero", "account": "private"}}}
        self.view(self.write_world("named.json", {"components": {"Name": name, "Tag": {}}}, [entity]), "--type", "Tag")
        self.assertEqual(self.texts("#list .name"), ["Hero"])
        self.assertNotIn("private", self.data())

    def test_a_served_page_lists_what_the_filters_leave_and_has_the_whole_world(self):
        self.serve("game.journal", "--type", "Body.at", fragment="tick=25")
        self.assertEqual(self.text("#change-count"), "3 changes")
        self.assert_shows(["25.json"])

    def test_one_entity_by_a_name_that_it_once_had(self):
        for words in (("game.journal", "--entity", "Unit 2"), ("0.json", "--entity", "2v0")):
            self.view(*words, fragment="entity=2v0")
            self.assertEqual(self.texts("#list .id"), ["2v0"])
            self.assertNotIn("Unit 1", self.data())
            self.assertEqual(self.texts("#inspector .dead"), [])

    def test_one_entity_has_its_values_and_sources_at_every_tick(self):
        self.view("game.journal", "--entity", "2v0")
        for tick in range(26):
            (shown,) = self.browser.execute_script("return stele.world().entities")
            source = "3v0" if tick // 9 % 2 else "1v0"
            self.assertEqual(shown, {**entities_at(tick)[1], "sources": {"Likes": [source]}})
            self.press(Keys.RIGHT)

    def test_every_tenth_tick_with_the_marked_and_the_last(self):
        self.view("game.journal", "--every", "10")
        self.assert_shows([f"{tick}.json" for tick in (0, 10, 13, 20, 25)])
        self.press(Keys.RIGHT)
        self.assertIn("Clock.turn0→10", self.texts("#changes .row"))
        self.assertEqual(self.text("#gap"), "")
        self.open("page.html", "tick=16")
        self.assertRegex(self.text("#notice"), "Tick 16 is not in this page. This is tick 13.*Go to tick 20")

    def test_an_input_journal_has_its_stored_worlds(self):
        self.stele("copy", "game.journal", "--inputs-only", "--keyframe-every", "10", "-o", "inputs.journal")
        self.view("inputs.journal", "--from", "3")
        self.assertIn("Only the ticks that have a stored world", self.text("#note"))
        self.assert_shows([f"{tick}.json" for tick in (10, 13, 23, 25)])

    def test_ticks_in_several_blocks(self):
        self.view("hunt.journal")
        self.assertGreater(self.data().count('"fresh"'), 2)
        self.assert_shows([f"hunt.journal@{tick}" for tick in range(81)], every=13)

    def test_a_page_that_will_not_fit_is_judged_by_samples(self):
        complaint = self.stele("view", "hunt.journal", "--max-page", "2", "-o", "big.html", status=2)
        about, last = re.search(r"all 81 ticks, which take about (\d+) MiB.*ticks 0 to (\d+); `stele serve`", complaint).groups()
        self.assertFalse((self.folder / "big.html").exists())
        self.stele("view", "hunt.journal", "--max-page", "2", "--to", last, "-o", "big.html")
        self.assertLessEqual((self.folder / "big.html").stat().st_size, 2 << 20)
        self.stele("view", "hunt.journal", "-o", "big.html")
        self.assertAlmostEqual((self.folder / "big.html").stat().st_size / 2**20, int(about), delta=1.2)

    def test_damaged_ticks_leave_a_gap(self):
        self.stele("record", "hurt.journal", "0.json", "1.json", "2.json", "3.json")
        self.stele("record", "hurt.journal", self.write_world("other.json", {}, []), "4.json")
        with closing(sqlite3.connect(self.folder / "hurt.journal")) as database, database:
            database.execute("UPDATE ticks SET data = zeroblob(9) WHERE tick IN (2, 3)")
        self.assertIn("2", self.stele("view", "hurt.journal", "-o", "page.html", status=2))
        self.open("page.html")
        self.assertIn("Damaged ticks are left out", self.text("#note"))
        self.assert_shows([f"hurt.journal@{tick}" for tick in (0, 1, 4, 5)])
        self.open("page.html", "tick=4")
        self.assertEqual(self.text("#gap"), "after a gap of 2")

    def test_refusals(self):
        for words, reason in ((("game.journal", "--every", "0"), "--every takes"),
                              (("0.json", "--every", "2"), "whole journal"),
                              (("game.journal", "--type", "Bodi"), "Bodi"),
                              (("0.json", "--ignore", "Body.age"), "age"),
                              (("game.journal", "--entity", "Nobody"), "Nobody")):
            self.assertIn(reason, self.stele("view", *words, "-o", "-", status=2))


if __name__ == "__main__":
    unittest.main()
