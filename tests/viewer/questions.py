"""The viewer's questions about time, in a page in a file and in a served one, against the tool's answers."""
import json
import unittest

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
        for term in ("Bat", "3v0"):
            self.assertEqual(self.search(term), [])
            self.assertEqual(self.texts("#lives p"), ["3v0 BatAlive from 60 to 66"])
        self.click("#lives .link")
        self.assertEqual((self.tick(), self.selected(), self.texts("#lives p")), ("60", "3v0", []))


class Served(InFile):
    def show(self, *words, fragment=""):
        self.serve(*words, fragment=fragment)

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
