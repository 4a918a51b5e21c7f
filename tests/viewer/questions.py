"""The viewer's questions about time, in a page in a file and in a served one, against the tool's answers."""
import json
import shutil
import sqlite3
import unittest
from contextlib import closing

from browser import PageTest
from selenium.webdriver import Keys

SCHEMA = {
    "components": {"Name": {"fields": [{"name": "text", "type": "string"}]},
                   "Health": {"fields": [{"name": "hp", "type": "i32"}]}},
    "resources": {"Score": {"fields": [{"name": "points", "type": "u32"}]}},
}
TICKS = 120


def unit(entity, name, hp):
    return {"id": entity, "components": {"Name": {"text": name}, "Health": {"hp": hp}}}


def world_at(tick):
    """The hero is hurt from 15 to 19 and from 90 on, the dog from 40 to 49, and a bat lives from 60 to 66."""
    entities = [unit("1v0", "Hero", 5 if 15 <= tick < 20 or tick >= 90 else 30), unit("2v0", "Dog", 3 if 40 <= tick < 50 else 12)]
    return entities + ([unit("3v0", "Bat", 11)] if 60 <= tick <= 66 else [])


class InFile(PageTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.stele("record", "game.journal", *(
            cls.write_world(f"{tick}.json", SCHEMA, world_at(tick), resources={"Score": {"points": tick // 50}})
            for tick in range(TICKS)))

    def show(self, *words, fragment=""):
        self.view(*words, fragment=fragment)

    def test_when_goes_to_each_beginning(self):
        self.show("game.journal", fragment="tick=70")
        self.search("Health.hp<10")
        self.click("#when-first")
        told = json.loads(self.stele("when", "game.journal", "Health.hp<10", "--json"))
        self.assertEqual((self.tick(), self.selected(), told["tick"]), ("15", "1v0", 15))
        for tick, entity in (("40", "2v0"), ("90", "1v0")):
            self.press("n")
            self.assertEqual((self.tick(), self.selected()), (tick, entity))
        self.press("n")
        self.assertEqual(self.tick(), "90")
        self.assertIn("does not begin to hold again", self.text("#answer"))

    def test_when_for_one_entity_for_resources_and_never(self):
        self.show("game.journal", fragment="entity=2v0&q=Health.hp<10")
        self.click("#when-selected")
        self.click("#when-first")
        self.assertEqual((self.tick(), self.selected()), ("40", "2v0"))
        self.press(Keys.ESCAPE)
        self.search("Score.points>1")
        self.click("#when-first")
        self.assertEqual(self.tick(), "100")
        self.search("Health.hp<0")
        self.click("#when-first")
        self.assertIn("never holds", self.text("#answer"))
        self.search("Helth.hp<0")
        self.click("#when-first")
        self.assertIn('"Helth"', self.text("#answer"))

    def test_resources_hold_for_a_chosen_entity_only_while_it_lives(self):
        self.show("game.journal", fragment="entity=3v0&q=Score.points>0")
        self.click("#when-selected")
        self.click("#when-first")
        told = json.loads(self.stele("when", "game.journal", "Score.points>0", "--entity", "Bat", "--json"))
        self.assertEqual((self.tick(), told["tick"]), ("60", 60))

    def test_ticks_without_a_world_begin_nothing(self):
        (self.folder / "inputs.journal").unlink(missing_ok=True)
        self.stele("copy", "game.journal", "--inputs-only", "--keyframe-every", "8", "-o", "inputs.journal")
        self.show("inputs.journal", fragment="q=Health.hp<10")
        for key, tick in zip("Nnnn", (16, 40, 96, 96)):
            self.press(key)
            self.assertEqual(self.tick(), str(tick))
            self.assertIn("Some ticks were not looked at", self.text("#answer"))

    def test_searches_go_past_damage_and_say_so(self):
        (self.folder / "hurt.journal").unlink(missing_ok=True)
        self.stele("record", "hurt.journal", "14.json", "14.json", self.write_world("other.json", {}, []), "15.json", "20.json")
        with closing(sqlite3.connect(self.folder / "hurt.journal")) as database, database:
            database.execute("UPDATE ticks SET data = zeroblob(9) WHERE tick = 2")
        self.show_damaged("hurt.journal", "entity=1v0")
        self.press(".")
        self.assertEqual(self.tick(), "3")
        self.click(".blame .link")
        self.assertIn("Some ticks were not looked at", self.text(".blame"))

    def show_damaged(self, journal, fragment):
        self.stele("view", journal, "-o", "page.html", status=2)
        self.open("page.html", fragment)

    def test_blame_finds_a_field_that_came_with_a_new_schema(self):
        wider = json.loads(json.dumps(SCHEMA))
        wider["components"]["Health"]["fields"].append({"name": "max", "type": "i32"})
        self.write_world("wider.json", wider, world_at(0), resources={"Score": {"points": 0}})
        (self.folder / "wider.journal").unlink(missing_ok=True)
        self.stele("record", "wider.journal", "0.json", "wider.json", "wider.json")
        self.show("wider.journal", fragment="tick=2&entity=1v0")
        self.click(".blame .link")
        self.assertEqual(self.texts(".moment, .cause")[:2], ["At tick 1", "Health.max added"])

    def test_the_next_change_of_an_entity_or_of_the_resources(self):
        self.show("game.journal", fragment="entity=1v0")
        for key, tick in zip("....,,,", (15, 20, 90, 90, 20, 15, 15)):
            self.press(key)
            self.assertEqual(self.tick(), str(tick))
        self.assertIn("no earlier change", self.text("#answer"))
        self.press(Keys.ESCAPE, ".")
        self.assertEqual(self.tick(), "50")

    def test_blame(self):
        self.show("game.journal", fragment="tick=85&entity=1v0")
        self.click(".blame .link")
        self.assertEqual(self.texts(".moment, .cause"), ["At tick 20", "Health.hp 5 → 30", "Unchanged since tick 0", "Name.text"])
        self.click(".moment .link")
        self.assertEqual(self.tick(), "20")
        self.press(Keys.END, Keys.ESCAPE)
        self.click(".blame .link")
        self.assertEqual(self.texts(".moment, .cause"), ["At tick 100", "Score.points 1 → 2"])

    def test_an_entity_that_is_not_alive_says_when_it_is(self):
        self.show("game.journal", fragment="tick=3&entity=3v0")
        self.assertEqual(self.text("#inspector .life"), "BatSpawns at 60. Alive from 60 to 66.")
        self.press(Keys.END)
        self.assertEqual(self.text("#inspector .life"), "BatDespawned at 67. Alive from 60 to 66.")
        self.click("#inspector .life .link")
        self.assertEqual((self.tick(), self.texts("#inspector h2 .name")), ("60", ["Bat"]))
        self.show("game.journal", fragment="entity=9v0")
        self.assertIn("not alive anywhere", self.text("#inspector .life"))

    def test_a_search_finds_who_lived_at_other_ticks(self):
        self.show("game.journal")
        for term in ("Bat", "bAT", "3v0"):
            self.assertEqual(self.search(term), [])
            self.assertEqual(self.texts("#lives p"), ["3v0 BatAlive from 60 to 66"])
        self.click("#lives .link")
        self.assertEqual((self.tick(), self.selected(), self.texts("#lives p")), ("60", "3v0", []))


class Served(InFile):
    def show(self, *words, fragment=""):
        self.serve(*words, fragment=fragment)

    def show_damaged(self, journal, fragment):
        self.serve(journal, fragment=fragment)

    def test_a_tick_that_has_been_dropped_has_no_blame(self):
        shutil.copy(self.folder / "game.journal", self.folder / "flight.journal")
        self.serve("flight.journal", fragment="tick=10&entity=1v0")
        self.stele("trim", "flight.journal", "--from", "100")
        self.wait_for(lambda: self.text("#span") == "20 ticks, 100 to 119")
        self.click(".blame .link")
        self.assertIn("Tick 10 is no longer in the recording", self.text(".blame"))

    def test_answers_go_when_the_file_is_replaced(self):
        shutil.copy(self.folder / "game.journal", self.folder / "swapped.journal")
        self.serve("swapped.journal", fragment="entity=1v0&q=Bat")
        self.click(".blame .link")
        self.stele("record", "next.journal", "0.json", "60.json")
        (self.folder / "next.journal").replace(self.folder / "swapped.journal")
        self.wait_for(lambda: self.texts("#lives p") == ["3v0 BatAlive from 1 to 1"])
        self.assertEqual(self.texts(".cause"), [])
        self.stele("record", "swapped.journal", "61.json")
        self.press(Keys.HOME)
        self.wait_for(lambda: self.texts("#lives p") == ["3v0 BatAlive from 1 to 2"])

    def test_two_runs_are_searched_in_the_one_that_is_shown(self):
        self.stele("copy", "game.journal", "--to", "9", "-o", "short.journal")
        self.serve("game.journal", "short.journal", fragment="tick=5&q=Health.hp<10")
        self.press("N")
        self.assertEqual(self.text("#answer"), "It never holds in ticks 0 to 9 of the second run.")
        self.press(Keys.END)
        self.press("N")
        self.assertEqual(self.tick(), "15")

    def test_blame_names_the_system_and_the_inputs(self):
        self.run_program("hunt", "--until", "40", "--record", "hunt.journal", "--checkpoints", "worlds")
        self.serve("hunt.journal", fragment="tick=40&entity=1v0")
        self.click(".blame .link")
        told = json.loads(self.stele("blame", "hunt.journal@40", "1v0", "Position.x", "--json"))["fields"][0]
        (row,) = [row for row in self.texts(".blame .cause") if row.startswith("Position.x")]
        self.assertEqual(row, f"Position.x {told['old']} → {told['new']} by {told['system']}")
        self.assertEqual(self.text(".moment"), f"At tick {told['tick']}Input {{dx: 1, dy: 0}}")


if __name__ == "__main__":
    unittest.main()
