"""The viewer on worlds that the tests make."""
import copy
import random
import sqlite3
import unittest
from contextlib import closing

from browser import SOURCE, PageTest
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.wait import WebDriverWait

HOSTILE = ["</script><script>document.title='owned'</script>", "<!--<script>", '"><img src=x onerror=alert(1)>',
           "it's \\ &amp; ${x} @script@", "__proto__", "constructor"]


def fields(**types):
    return {"fields": [{"name": name, "type": kind} for name, kind in types.items()]}


GAME = {
    "components": {"Name": fields(text="string"), "Position": fields(x="f32", y="f32"), "Health": fields(hp="i32")},
    "relations": {"ChildOf": {"exclusive": True, "ordered": True}, "Likes": fields(amount="f32")},
    "resources": {"Clock": fields(turn="u32")},
}


def unit(entity, name, x, hp, **relations):
    components = {"Name": {"text": name}, "Position": {"x": x, "y": x}, "Health": {"hp": hp}}
    return {"id": entity, "components": components, "relations": relations}


def random_world(rng, previous, generation):
    """Some entities as they were, and the others changed, gone, or replaced in their slots."""
    schema = {
        "components": {"Bag": fields(items={"list": "u8"}, slots={"map": "f32", "key": "string"},
                                     held={"optional": "entity"}, big="u64",
                                     shape={"variant": fields(dot="bool", __proto__="string")["fields"]}),
                       "__proto__": {}},
        "relations": {"ChildOf": {"exclusive": True, "ordered": True, "allow_self": True},
                      "Likes": {**fields(amount="f64"), "allow_self": True, "on_target_despawn": "ignore"}},
    }
    if rng.random() < 0.15:
        schema["resources"] = {"constructor": fields(turn="u8")}
        schema["components"]["Bag"]["fields"].append({"name": "extra", "type": "i8"})
    kept = {int(one["id"].split("v")[0]): copy.deepcopy(one) for one in previous if rng.random() < 0.9}
    entities = [kept.get(index) or {"id": f"{index}v{generation}", "components": {}, "relations": {}}
                for index in range(1, 14) if rng.random() < 0.95]
    ids = [one["id"] for one in entities]
    for one in entities:
        if rng.random() < 0.4:
            old = one["components"].get("Bag", {}).get("items", [])
            items = [item for item in old if rng.random() < 0.8]
            for _ in range(rng.randrange(4)):
                items.insert(rng.randint(0, len(items)), rng.randrange(9))
            one["components"] = {"Bag": {
                "items": items, "held": rng.choice([None, [None], [rng.choice(ids)]]), "big": rng.choice([1, 2**64 - 1]),
                "slots": [[key, rng.choice([0.1, -0.0, 0, "nan", "-inf"])] for key in rng.sample("abcd", rng.randrange(4))],
                "shape": rng.choice([{"dot": True}, {"__proto__": "a"}, {"__proto__": {"bytes": "ff"}}]),
            }, **rng.choice([{}, {"__proto__": {}}])}
        pairs = one["relations"]
        if rng.random() < 0.2 or pairs.get("ChildOf", [{}])[0].get("target") not in ids:
            pairs["ChildOf"] = [{"target": rng.choice(ids[:2])}]
        if rng.random() < 0.3:
            pairs["Likes"] = [{"target": target, "value": {"amount": rng.randrange(2)}}
                              for target in rng.sample(ids[:4], rng.randrange(4))]
    for one in entities:
        children = [other["id"] for other in entities if other["relations"]["ChildOf"][0]["target"] == one["id"]]
        one["sources"] = {"ChildOf": rng.sample(children, len(children)) if rng.random() < 0.5 else children}
    return schema, entities


class Page(PageTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        for turn in range(4):
            child = {"ChildOf": [{"target": "1v0"}]}
            entities = [{**unit("1v0", "Camp", 0, 50), "sources": {"ChildOf": ["3v0", "2v0"]}},
                        unit("2v0", "Hero", 50, 30 - 4 * (turn // 2), **child,
                             Likes=[{"target": "3v0", "value": {"amount": turn // 2}}]),
                        unit("3v0", "Old dog", 100, 5, **child),
                        unit("4v0", "Arrow", 20, 1) if turn < 2 else unit("4v1", "Bolt", 80, 2)]
            cls.write_world(f"{turn}.json", GAME, entities, resources={"Clock": {"turn": turn}})
            cls.stele("record", "game.journal", f"{turn}.json", *(["--mark", "hit"] if turn == 2 else []))

    def make_journal(self, name, rows=""):
        with closing(sqlite3.connect(self.folder / name)) as database:
            for migration in sorted((SOURCE / "migrations").glob("0001_*.sql")):
                database.executescript(migration.read_text())
            database.executescript(f"PRAGMA application_id = {0x5354454C}; PRAGMA user_version = 1; {rows}")
        return name

    def test_names_stay_text(self):
        schema = {"components": {"Name": fields(text="string"), **{name: fields(**{name: "i8"}) for name in HOSTILE}},
                  "relations": {name: {} for name in HOSTILE}, "resources": {name: fields(n="i8") for name in HOSTILE}}
        journal = "<b>\"it's\".journal"
        for tick, mark in enumerate(HOSTILE):
            entities = [{"id": f"{i + 1}v0", "components": {"Name": {"text": name}, name: {name: tick}},
                         "relations": {name: [{"target": f"{(i + 1) % len(HOSTILE) + 1}v0"}]}}
                        for i, name in enumerate(HOSTILE)]
            self.stele("record", journal, self.write_world("hostile.json", schema, entities), "--mark", mark)
        self.view(journal, fragment="view=graph&tick=constructor")
        self.assertEqual(self.browser.title, journal + " · stele")
        self.assertEqual(self.texts("#list .name"), HOSTILE)
        self.assertEqual(self.texts("#marks option")[1:], [f"{name} ({i})" for i, name in enumerate(HOSTILE)])
        for name in HOSTILE:
            self.press(Keys.DOWN)
            self.assertIn(name, self.texts("#inspector h3"))
            self.assertIn(name, self.texts("#inspector .key"))
            self.assertIn(name, self.texts("#spots .via"))
            self.assertIn(name, self.texts("#changes .name"))
            self.browser.execute_script("document.querySelector('#inspector button.number').click()")
            self.settle()
            self.assertEqual(self.text("#plot-range"), "from 0 to 5")
        self.assertEqual(self.search("has:__proto__"), ["5v0"])
        self.assertEqual(self.search("constructor.constructor=5"), ["6v0"])
        self.assertEqual((len(self.texts("script:not(.block)")), self.texts("img, b")), (1, []))
        self.press(Keys.HOME)
        self.assert_shows([f"{journal}@{tick}" for tick in range(len(HOSTILE))])

    def test_the_policy_refuses_other_scripts_and_all_loads(self):
        page = self.stele("view", "0.json", "-o", "-")
        (self.folder / "page.html").write_text(page.replace(
            "</body>", '<script>window.ran = true</script><script src="data:text/javascript,window.ran = true"></script>'
            '<iframe src="data:text/html,framed"></iframe></body>'))
        self.open("page.html")
        self.assertIsNone(self.browser.execute_script("return window.ran"))
        refusals = [entry for entry in self.browser.get_log("browser") if "Content Security Policy" in entry["message"]]
        self.assertGreaterEqual(len(refusals), 3)

    def test_each_tick_is_the_recorded_world_both_ways(self):
        rng = random.Random(1)
        entities = []
        for tick in range(60):
            schema, entities = random_world(rng, entities, tick)
            self.write_world(f"random{tick}.json", schema, entities)
        self.stele("record", "random.journal", *(f"random{tick}.json" for tick in range(60)))
        self.view("random.journal", fragment="entity=1v0&view=graph")
        self.assert_shows([f"random.journal@{tick}" for tick in range(60)])

    def test_a_click_counts_while_playing(self):
        self.run_program("hunt", "--until", "30", "--record", "play.journal")
        self.view("play.journal", fragment="tick=0")
        self.press(" ")
        row = self.find("#list").rect
        click = ActionChains(self.browser, duration=0)
        click.w3c_actions.pointer_action.move_to_location(int(row["x"]) + 40, int(row["y"]) + 10)
        click.click_and_hold().pause(0.3).release().perform()
        self.settle()
        self.assertEqual(self.selected(), "1v0")

    def test_relations_go_both_ways(self):
        self.view("0.json", fragment="entity=2v0&view=tree")
        self.assertEqual(self.texts("#tree .id"), ["1v0", "3v0", "2v0"])
        self.click("#tree-side option[value=targets]")
        self.assertEqual(self.texts("#tree .id"), ["2v0", "1v0", "3v0", "1v0"])
        self.click("#tree [data-id='3v0'] .twisty")
        self.assertEqual(self.texts("#tree .id"), ["2v0", "1v0", "3v0"])
        self.press(Keys.DOWN, "3")
        self.assertEqual(self.texts("#spots .id"), ["2v0", "3v0", "2v0", "1v0"])
        self.click("#spots [data-id='3v0']")
        self.assertEqual(self.texts("#inspector h3")[-2:], ["ChildOf →target", "Likes ←source"])
        self.click("#inspector [data-id='2v0']")
        self.assertEqual(self.selected(), "2v0")

    def test_scrubbing_by_keys_and_mouse(self):
        self.view("game.journal", fragment="entity=2v0")
        for key, tick in ((Keys.END, "3"), (Keys.LEFT, "2"), (Keys.HOME, "0"), ("]", "2"), (Keys.HOME, "0"), (".", "2")):
            self.press(key)
            self.assertEqual(self.tick(), tick)
        self.assertIn("hp30→26", self.texts("#inspector .field.changed"))
        self.assertEqual(self.texts("#change-summary > *"), ["+1 spawned", "−1 despawned", "~1 changed"])
        self.click("#inspector .pair button.number")
        self.assertEqual((self.text("#plot-value"), self.text("#plot-range")), ("1", "from 0 to 1"))
        track = self.find("#track")
        drag = ActionChains(self.browser, duration=0).move_to_element_with_offset(track, 500, 0).click_and_hold()
        drag.move_by_offset(-600, 0).release().perform()
        self.settle()
        self.assertEqual((self.tick(), self.text("#plot-value")), ("1", "0"))

        WebDriverWait(self.browser, 30, 0.05).until(lambda browser: "tick=1&entity=2v0" in browser.current_url)
        self.browser.refresh()
        self.settle()
        self.assertEqual((self.tick(), self.selected(), self.text("#plot-value")), ("1", "2v0", "0"))

    def test_a_dead_entity_leads_to_its_life(self):
        self.view("game.journal", "--from", "1", fragment="tick=3&entity=4v0")
        self.assertEqual(self.text("#span"), "3 ticks, 1 to 3")
        self.assertEqual(self.text("#inspector .life"), "ArrowDespawned at 2. Alive from 1 to 1.")
        self.click("#inspector .life .link")
        self.assertEqual((self.tick(), self.text("#inspector h2")), ("1", "4v0Arrow"))

    def test_gaps_and_huge_ticks(self):
        journal = self.make_journal("gaps.journal", (SOURCE / "tests/viewer/gaps.sql").read_text())
        self.view(journal)
        self.assert_shows([f"{journal}@{2**53 + tick}" for tick in (0, 1, 7)])
        self.press(Keys.RIGHT)
        self.assertEqual((self.tick(), self.text("#gap")), (str(2**53 + 1), ""))
        self.press(Keys.RIGHT)
        self.assertEqual((self.tick(), self.text("#gap")), (str(2**53 + 7), "after a gap of 5"))

    def test_nothing_to_show(self):
        for name, facts in ((self.make_journal("empty.journal"), "no ticks"),
                            (self.write_world("empty.json", {}, []), "0 entities")):
            self.view(name, fragment="tick=x&entity=<&view=x&plot={")
            self.press(Keys.DOWN, Keys.END, "3", "c", " ")
            self.assertIn(facts, self.text("#facts"))

    def test_diff(self):
        self.stele("diff", "0.json", "3.json", "--html", "diff.html", "--ignore", "Likes", status=1)
        self.open("diff.html")
        self.assert_shows(["3.json"])
        self.assertLessEqual({"Clock.turn0→3", "Health.hp30→26", '−Name{text: "Arrow"}'}, set(self.texts("#changes .row")))
        self.assertNotIn("Likes", self.text("#changes"))
        self.press("c")
        self.assertEqual(self.texts("#list .row > .sign, #list .name"), ["~", "Hero", "−", "Arrow", "+", "Bolt"])
        self.click("#old-side")
        self.assert_shows(["0.json", "3.json"])

    def test_a_diff_says_what_narrows_it(self):
        self.stele("diff", "0.json", "3.json", "--html", "diff.html", "--type", "Health", status=1)
        self.open("diff.html")
        self.assertEqual(self.text("#note"), "Compared with --type Health")
        self.assertEqual(self.texts("#change-summary > *"), ["+1 spawned", "−1 despawned", "~1 changed"])
        self.stele("diff", "0.json", "3.json", "--html", "diff.html", "--key", "Name.text", status=1)
        self.open("diff.html")
        self.assertIn("--key Name.text", self.text("#note"))
        self.assertNotIn("hash", self.text("#facts"))

    def test_the_first_tick_of_a_range_has_its_changes(self):
        self.view("game.journal", "--from", "2", fragment="tick=2")
        self.assertIn("Health.hp30→26", self.texts("#changes .row"))
        self.assert_shows(["game.journal@2", "game.journal@3"])

    def test_damaged_marks_are_left_out(self):
        self.stele("record", "marked.journal", "0.json", "--mark", "start")
        with closing(sqlite3.connect(self.folder / "marked.journal")) as database, database:
            database.execute("UPDATE marks SET name = 'other'")
        self.assertIn("mark", self.stele("view", "marked.journal", "-o", "page.html", status=2))
        self.open("page.html")
        self.assertIn("marks are damaged", self.text("#note"))
        self.assert_shows(["0.json"])

    def test_diff_of_equal_worlds_and_of_other_schemas(self):
        self.stele("diff", "0.json", "game.journal@0", "--html", "diff.html")
        self.open("diff.html")
        self.assertEqual(self.text("#change-count"), "No differences")
        other = str(SOURCE / "tests/project/every_type.json")
        self.stele("diff", "0.json", other, "--html", "diff.html", status=1)
        self.open("diff.html", "side=old&entity=1v0")
        self.assertIn("−Health{hp: 50}", self.texts("#changes .row"))
        self.press(Keys.ESCAPE)
        self.assertIn("schema Health", self.texts("#changes .what"))
        self.assert_shows(["0.json", other])

    def test_a_big_world_makes_a_small_document(self):
        count = 100_000
        entities = [{"id": f"{i}v0", "components": {"Position": {"x": i % 400, "y": i // 400}},
                     "relations": {"ChildOf": [{"target": "1v0"}] if i > 1 else []}} for i in range(1, count + 1)]
        self.view(self.write_world("big.json", GAME, entities), fragment="entity=1v0")
        for key in "123":
            self.press(key)
            self.assertLess(self.browser.execute_script("return document.querySelectorAll('*').length"), 1000)
        self.browser.execute_script("document.getElementById('list').scrollTop = 1e9")
        self.settle()
        self.assertEqual(self.texts("#list .id")[-1], f"{count}v0")
        self.assertEqual(self.search("Position.x=7 Position.y=200"), ["80007v0"])

    def test_a_journal_that_does_not_fit_says_which_ticks_do(self):
        self.run_program("hunt", "--until", "20", "--record", "hunt.journal")
        complaint = self.stele("view", "hunt.journal", "--max-page", "1", "-o", "hunt.html", status=2)
        self.assertRegex(complaint, r"at most 1 MiB cannot hold all 21 ticks.*: ticks 0 to \d+; .*serve.* --from and --to")
        self.assertFalse((self.folder / "hunt.html").exists())
        last = complaint.split("ticks 0 to ")[1].split(";")[0]
        self.view("hunt.journal", "--max-page", "1", "--to", last, fragment="tick=1")
        self.assertLessEqual((self.folder / "page.html").stat().st_size, 1 << 20)
        self.assertEqual(self.text("#inputs"), "Input {dx: 1, dy: 0}")

    def test_refusals(self):
        for words, reason in ((("view", "0.json", "-o", "./0.json"), "will not replace a world"),
                              (("view", "game.journal@1", "-o", "game.journal"), "will not replace a journal"),
                              (("diff", "0.json", "1.json", "--html", "1.json"), "will not replace a world"),
                              (("view", "0.json", "-o", "game.journal"), "journal"),
                              (("view", "0.json", "--last", "2", "-o", "-"), "need a whole journal"),
                              (("view", "game.journal", "--from", "9", "-o", "-"), "tick 9"),
                              (("view", "0.json", "--max-page", "lots", "-o", "-"), "--max-page takes")):
            self.assertIn(reason, self.stele(*words, status=2))
        self.stele("verify", "0.json", "1.json", "game.journal")


if __name__ == "__main__":
    unittest.main()
