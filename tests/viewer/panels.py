"""The viewer's Changes panel, inspector, tree and graph."""
import json
import re
import shutil
import unittest

from browser import SOURCE, PageTest
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.wait import WebDriverWait

# The text of the elements that are cut off by their own box or by the window's edge.
CLIPPED = """
return Array.from(document.querySelectorAll(arguments[0])).filter((one) =>
    one.scrollWidth > one.clientWidth + 1 || one.getBoundingClientRect().right > innerWidth + 1
).map((one) => one.textContent);
"""


def fields(**types):
    return {"fields": [{"name": name, "type": kind} for name, kind in types.items()]}


LEVEL = {
    "components": {"Name": fields(text="string"), "Health": fields(hp="i32"), "Locked": {},
                   "Bag": fields(slots={"map": "u8", "key": "string"})},
    "relations": {"ChildOf": {"exclusive": True, "ordered": True}, "Hunts": {"exclusive": True},
                  "Likes": fields(amount="u8")},
}


def thing(entity, name, parent=None, relations=(), **components):
    pairs = {"ChildOf": [{"target": parent}]} if parent else {}
    return {"id": entity, "components": {"Name": {"text": name}, **components}, "relations": {**pairs, **dict(relations)}}


def level(new):
    """In the new one the key is gone, the coin is in the hall, and the rat and the cat have changed."""
    likes = {} if new else {"Likes": [{"target": "4v0", "value": {"amount": 7}}]}
    rat = {"Health": {"hp": 1}, "Bag": {"slots": []}} if new else {"Health": {"hp": 5}, "Bag": {"slots": [["rope", 2]]}}
    return [thing("1v0", "Castle"), thing("2v0", "Sewers", "1v0"), thing("3v0", "Hall", "1v0"), thing("4v0", "Chest", "2v0"),
            *([] if new else [thing("5v0", "Key", "4v0")]),
            thing("6v0", "Rat", "2v0", likes, **rat),
            thing("7v0", "Cat", "3v0", {"Hunts": [{"target": "6v0"}]}, **({} if new else {"Health": {"hp": 9}, "Locked": {}})),
            thing("8v0", "Coin", "3v0" if new else "2v0"), thing("9v0", "Tower", "1v0"), thing("10v0", "Flag", "9v0")]


class Panels(PageTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.write_world("old.json", LEVEL, level(False))
        cls.write_world("new.json", LEVEL, level(True))
        cls.stele("diff", "old.json", "new.json", "--html", "level.html", "--ignore-layout", status=1)

        schema = {"components": {"Position": fields(x="f32", y="f32")}, "resources": {"Log": fields(lines={"list": "string"})}}
        for tick in range(3):
            entities = [{"id": f"{i}v0", "components": {"Position": {"x": 1000.125 * i + tick, "y": -123.45678 - tick}}}
                        for i in range(1, 201)]
            cls.write_world("crowd.json", schema, entities, resources={"Log": {"lines": [f"line {tick}"] + ["x"] * 99}})
            cls.stele("record", "crowd.journal", "crowd.json")
        cls.stele("view", "crowd.journal", "-o", "crowd.html")
        shutil.copy(SOURCE / "tests/formats/v1/run.journal", cls.folder)

    def compare(self, schema, old, new, fragment=""):
        """Opens the diff of two lists of entities, and returns its text."""
        names = [self.write_world(name, schema, entities) for name, entities in (("a.json", old), ("b.json", new))]
        self.stele("diff", *names, "--html", "diff.html", status=1)
        self.open("diff.html", fragment)
        return self.stele("diff", *names, status=1)

    def scroll(self, panel, top=None):
        if top is not None:
            self.browser.execute_script("document.getElementById(arguments[0]).scrollTop = arguments[1]", panel, top)
            self.settle()
        return self.browser.execute_script("return Math.round(document.getElementById(arguments[0]).scrollTop)", panel)

    def test_an_entity_of_a_registry_shows_its_entt_id(self):
        schema = {"components": {"Name": fields(text="string")},
                  "resources": {"EnTT": fields(index_bits="u8"), "stele.layout": fields(next_index="u32")}}
        for name, next_index in (("a.json", 6), ("b.json", 7)):
            self.write_world(name, schema, [thing("6v1", name)],
                             resources={"EnTT": {"index_bits": 20}, "stele.layout": {"next_index": next_index}})
        self.stele("diff", "a.json", "b.json", "--html", "entt.html", status=1)
        self.open("entt.html", "entity=6v1&layout=1")
        self.assertEqual(self.texts("#inspector h2 .note"), ["EnTT 1048581"])
        self.assertIn("stele.layout", "".join(self.texts(".row.change")))

    def test_every_kind_of_value_is_shown(self):
        world = json.loads((SOURCE / "tests/project/every_type.json").read_text())
        world["entities"][0]["components"]["Sprite"]["file"] = {"bytes": "41ff"}
        (self.folder / "every.json").write_text(json.dumps(world))
        self.view("every.json")
        self.assertIn("turn7", self.texts("#inspector .field"))
        self.press(Keys.DOWN)
        shown = set(self.texts("#inspector .field"))
        self.assertLessEqual({"gold18446744073709551615", "kindbow", "[1]inf", "[2]nan", "ownernull", "ring2.5",
                              '["rope"]true', "fileA\\xff", "9v4not alive", "coins3"}, shown)
        self.assertEqual(self.search("Kit.gold>18446744073709551614"), ["1v0"])
        self.assertTrue(self.find("#tree-view").is_displayed())

    def test_the_tree_has_cycles_that_no_root_leads_to(self):
        entities = [thing(f"{i}v0", "Link", f"{i % 2 + 1}v0") for i in (1, 2)]
        self.view(self.write_world("ring.json", LEVEL, entities), fragment="view=tree")
        self.assertEqual(self.texts("#tree .id")[:2], ["1v0", "2v0"])

    def test_long_values_show_where_they_differ(self):
        schema = {"components": {"Sign": fields(text="string", cells={"list": "u8"})}}
        for name, end, cells in (("a.json", "west", [1] * 9), ("b.json", "east", [1, 1, 0, 0, 0, 1, 1, 1, 1])):
            sign = {"text": "é" * 300 + end, "cells": cells}
            self.write_world(name, schema, [{"id": "1v0", "components": {"Sign": sign}}])
        self.stele("diff", "a.json", "b.json", "--html", "diff.html", status=1)
        self.open("diff.html")
        self.assertLessEqual({"Sign.cells[2..4]all 1→all 0", 'Sign.text...éééééwest"→...éééééeast"'},
                             set(self.texts("#changes .row")))

    def test_the_inspector_shows_what_went(self):
        self.open("level.html", "entity=7v0")
        self.assertEqual(self.texts("#inspector section.elsewhere"), ["−Healthremovedhp9", "−Lockedtagremoved"])
        self.click("#inspector [data-id='6v0']")
        self.assertEqual(self.texts("#inspector .elsewhere"), ["−4v0Chestremovedamount7"])
        self.assertEqual(self.texts("#inspector .change"), ['−slots["rope"]2'])
        self.click("#inspector .elsewhere [data-id='4v0']")
        self.assertEqual(self.texts("#inspector .elsewhere"), ["−5v0Keynot aliveremoved", "−6v0Ratremoved"])
        self.click("#inspector [data-id='5v0']")
        self.assertEqual(self.text("#inspector h2"), "5v0Key")
        self.assertEqual(self.texts("#inspector .elsewhere"), ["−NametextKey", "−4v0Chest"])

        self.open("level.html", "entity=8v0&side=old")
        self.assertEqual(self.texts("#inspector .pair"), ["+3v0Halladded", "−2v0Sewersremoved"])
        self.assertEqual(self.texts("#inspector .elsewhere .name"), ["Hall"])

    def test_the_inspector_leaves_out_what_a_filter_does(self):
        self.stele("diff", "old.json", "new.json", "--html", "diff.html", "--type", "Health", status=1)
        for entity, gone in (("7v0", ["−Healthremovedhp9"]), ("6v0", []), ("4v0", [])):
            self.open("diff.html", f"entity={entity}")
            self.assertEqual(self.texts("#inspector .elsewhere"), gone)

    def test_a_search_narrows_the_changes_to_a_room_and_its_contents(self):
        def shown():
            return self.text("#change-count"), self.texts("#change-summary > *"), self.texts("#changes .owner")

        self.open("level.html")
        self.assertEqual(shown()[:2], ("10 changes", ["−1 despawned", "~3 changed"]))
        self.search("Sewers")
        inside = ["−5v0Keynot aliveunder Sewers", "~6v0Ratunder Sewers", "~8v0Coinunder Sewers"]
        self.assertEqual(shown(), ("8 of 10 changes", ["−1 despawned", "~2 changed"], inside))
        self.search("Rat")
        self.assertEqual(shown(), ("3 of 10 changes", ["~1 changed"], ["~6v0Rat"]))
        self.open("level.html", "q=Sewers&side=old&contents=0")
        self.assertEqual(shown(), ("0 of 10 changes", [], []))
        self.click("#with-contents")
        self.assertEqual(self.texts("#changes .owner .id"), ["5v0", "6v0", "8v0"])

    def test_the_tree_of_a_diff(self):
        self.open("level.html", "view=tree&entity=5v0")
        self.assertEqual(self.texts("#tree .name"), ["Castle", "Sewers", "Chest", "Key", "Rat", "Coin", "Hall", "Tower"])
        self.assertEqual(self.texts("#tree .despawned ~ .handle .name"), ["Key"])
        marked = self.browser.execute_script(
            "return Array.from(document.querySelectorAll('#tree .inside'), (one) => one.parentNode.dataset.id)")
        self.assertEqual(marked, ["1v0", "2v0", "4v0", "3v0"])
        self.assertEqual(self.texts("#tree .dimmed .note"), ["here only in the old world"])

    def test_the_tree_follows_the_search(self):
        self.view("old.json", fragment="view=tree&q=Key")
        self.assertEqual(self.texts("#tree .name"), ["Castle", "Sewers", "Chest", "Key"])
        self.assertEqual(self.texts("#tree .row:not(.dimmed) .name"), ["Key"])
        self.search("Tower")
        self.assertEqual(self.texts("#tree .name"), ["Castle", "Tower", "Flag"])
        self.search("nothing")
        self.assertIn("search finds nothing", self.find("#tree-empty").text)

    def test_the_address_keeps_the_relation_and_direction_of_the_tree(self):
        self.view("old.json", fragment="view=tree&relation=none&direction=up")
        self.assertEqual(self.texts("#tree .name")[0], "Castle")
        self.click("#tree-relation option[value=Hunts]")
        self.click("#tree-side option[value=targets]")
        WebDriverWait(self.browser, 30, 0.05).until(lambda browser: "relation=Hunts&direction=targets" in browser.current_url)
        self.browser.refresh()
        self.settle()
        self.assertEqual(self.texts("#tree .name"), ["Cat", "Rat"])
        self.assertEqual(self.find("#tree-relation").get_property("value"), "Hunts")

    def test_a_list_that_changes_its_length_reads_as_in_stele_diff(self):
        schema = {"components": {"Grid": fields(cells={"list": "u8"})}}
        cells = [index % 7 for index in range(64)]
        worlds = [[{"id": "1v0", "components": {"Grid": {"cells": one}}}]
                  for one in (cells, cells[:3] + cells[5:32] + [9] * 8 + cells[32:])]
        text = self.compare(schema, *worlds, fragment="entity=1v0")
        expected = [re.sub(r"\s", "", line).replace("->", "→").replace("-", "−") for line in text.splitlines()[1:]]
        self.assertEqual(expected, ["Grid.cells64→70elements", "−Grid.cells[3..4][3,4]", "+Grid.cells[30..37]all9"])
        self.assertEqual([line.replace(" ", "") for line in self.texts("#changes .change")], expected)
        self.assertEqual(self.text("#change-count"), "1 change")
        self.assertEqual(self.texts("#inspector summary, #inspector .change"),
                         ["cells64→70 elements", "−cells[3..4][3, 4]", "+cells[30..37]all 9"])

    def test_the_layout_is_one_line_that_opens(self):
        world = json.loads((SOURCE / "tests/project/every_type.json").read_text())
        (self.folder / "a.json").write_text(json.dumps(world))
        del world["layout"]
        (self.folder / "b.json").write_text(json.dumps(world))
        self.stele("diff", "a.json", "b.json", "--html", "diff.html", status=1)
        self.open("diff.html")
        self.assertEqual(len(self.texts("#changes .row")), 1)
        self.click("#changes .fold")
        self.assertEqual(sorted(self.texts("#changes .change")), [
            "next in a free slot4v2→4v0", "next in a free slot5v1→5v0", "order of the Owes sources of 3v0",
            "order of the table (ChildOf, Owes)from 3v0→from 2v0", "unread events of family2→0", "unread events of ledger4→0"])

    def test_handles_are_links_and_edges_wherever_they_are(self):
        target = {"struct": fields(who="entity")["fields"]}
        schema = {"components": {"Mind": fields(goal={"optional": target}, fear={"map": "entity", "key": "entity"},
                                                mode={"enum": ["1v0"]})},
                  "relations": {"Owes": fields(witness="entity")}}
        others = [{"id": f"{i}v0"} for i in range(2, 7)]
        mind = {"goal": {"who": "2v0"}, "fear": [["3v0", "4v0"]], "mode": "1v0"}
        self.compare(schema, [{"id": "1v0"}, *others],
                     [{"id": "1v0", "components": {"Mind": mind},
                       "relations": {"Owes": [{"target": "5v0", "value": {"witness": "6v0"}}]}}, *others],
                     fragment="entity=1v0&view=graph")
        for panel in ("#inspector", "#changes"):
            self.assertEqual(self.texts(f"{panel} button.handle .id"), ["2v0", "3v0", "4v0", "5v0", "6v0"])
        self.assertEqual(self.texts("#spots .via"), ["", "Owes", "Mind.goal.who", "Mind.fear", "Mind.fear", "Owes.witness"])
        self.click("#inspector .key [data-id='3v0']")
        self.assertEqual(self.selected(), "3v0")

    def test_a_long_string_can_be_read_to_its_end(self):
        text = "word " * 1000 + "end"
        self.view(self.write_world("long.json", LEVEL, [thing("1v0", text)]), fragment="entity=1v0")
        self.assertLess(len(self.text("#inspector .string")), 1000)
        self.click("#inspector .more")
        self.assertEqual(self.text("#inspector .string"), text)

    def test_a_step_keeps_the_scroll_the_focus_and_what_is_open(self):
        self.open("crowd.html", "tick=1")
        self.click("#inspector summary")
        self.click("#inspector .more")
        self.browser.execute_script("(window.kept = document.querySelector('#inspector summary')).focus()")
        self.scroll("changes", 2400)
        self.scroll("inspector", 900)
        rows = self.texts("#changes .owner .id")
        self.press(Keys.RIGHT)
        self.assertEqual(self.texts("#inspector .string")[-100:], ["line 2"] + ["x"] * 99)
        self.assertEqual([self.scroll("changes"), self.scroll("inspector")], [2400, 900])
        self.assertEqual(self.texts("#changes .owner .id"), rows)
        self.assertTrue(self.browser.execute_script("return document.activeElement === window.kept"))

    def test_the_changes_follow_the_selected_entity_until_they_are_scrolled_away(self):
        self.open("crowd.html", "tick=0&entity=150v0")
        self.press(Keys.RIGHT)
        self.assertEqual(self.text("#changes .row"), "~150v0Position")
        self.scroll("changes", 240)
        self.press(Keys.RIGHT)
        self.assertEqual(self.scroll("changes"), 240)

    def test_a_click_outlasts_a_step(self):
        self.open("crowd.html", "tick=1&entity=2v0")
        number = self.find("#inspector button.number")
        ActionChains(self.browser, duration=0).click_and_hold(number).perform()
        self.browser.execute_script("document.dispatchEvent(new KeyboardEvent('keydown', {key: 'ArrowRight'}))")
        self.settle()
        ActionChains(self.browser, duration=0).release().perform()
        self.settle()
        self.assertEqual((number.text, number.get_attribute("aria-pressed")), ("2002.25", "true"))

    def test_the_rows_in_sight_are_those_of_stele_diff(self):
        changes = json.loads(self.stele("diff", "crowd.journal@1", "crowd.journal@2", "--json", status=1))["changes"]
        self.open("crowd.html", "tick=2&entity=150v0")
        self.assertEqual(self.text("#change-count"), f"{len(changes)} changes")
        expected = [f"Position.{one['field']}{one['old']}→{one['new']}" for one in changes if one.get("entity") == "150v0"]
        self.assertEqual(self.texts("#changes .change[data-id='150v0']"), expected)
        self.scroll("changes", 10**6)
        self.assertEqual(self.texts("#changes .row")[-1], "Position.y-124.45678→-125.45678")

    def test_changes_say_since_when(self):
        self.view("run.journal", fragment="tick=120")
        self.assertRegex(self.text("#change-count"), r"changes? since tick 112$")
        self.press(Keys.RIGHT)
        self.assertRegex(self.text("#change-count"), r"changes?$")

    def test_all_inputs_can_be_read(self):
        self.view("run.journal", fragment="tick=103")
        self.click("#inputs")
        self.assertEqual(self.find("#all-inputs").text.splitlines(),
                         ["Nudge {by: 0.5, whom: 2v0}", "Nudge {by: -2, whom: 4v0} of player 3"])
        self.press(Keys.RIGHT)
        self.assertEqual(self.find("#all-inputs").text, "no inputs")

    def test_two_runs_have_differences_and_no_spawns(self):
        self.stele("record", "first.journal", "old.json", "old.json")
        self.stele("record", "second.journal", "old.json", "new.json")
        self.serve("first.journal", "second.journal", fragment="tick=1&entity=7v0")
        self.assertRegex(self.text("#change-count"), r"^\d+ differences$")
        self.assertEqual(self.texts("#change-summary > *"), ["−1 only in the first run", "~3 different"])
        self.assertEqual(self.texts("#inspector section.elsewhere .despawned.note"), ["only in the first run"] * 2)
        # Blame is about one run's past, which has changes.
        inspector = self.text("#inspector").replace(self.text(".blame"), "")
        self.assertNotRegex(self.find("#changes-bar").text + self.text("#changes") + inspector, "spawn|change")
        self.press(Keys.LEFT)
        self.assertEqual(self.text("#change-count"), "No differences")

    def test_two_runs_show_both_inputs_where_they_differ(self):
        for key in "ad":
            self.run_program("hunt", "--until", "1", "--moves", key, "--record", f"{key}.journal")
        self.serve("a.journal", "d.journal", fragment="tick=1")
        self.assertEqual(self.find("#all-inputs").text.splitlines(),
                         ["First run", "Input {dx: -1, dy: 0}", "Second run", "Input {dx: 1, dy: 0}"])
        self.press(Keys.LEFT)
        self.assertFalse(self.find("#all-inputs").is_displayed())

    def test_a_narrow_window_has_readable_values(self):
        # A frame, since a browser's own window cannot be so narrow.
        (self.folder / "phone.html").write_text('<iframe width="390" height="780" src="crowd.html#tick=1"></iframe>')
        self.browser.get((self.folder / "phone.html").as_uri())
        self.browser.switch_to.frame(0)
        self.addCleanup(self.browser.switch_to.default_content)
        self.settle()
        self.click("#list [data-id='3v0']")
        self.click("#changes-pane")
        self.assertEqual(self.find("#changes .change[data-id='3v0'] .values").text.split(), ["3000.375", "→", "3001.375"])
        self.assertEqual(self.browser.execute_script(CLIPPED, "body, #changes .change span, #inspector, #inspector .field"), [])
        self.assertFalse(self.find("#list").is_displayed())
        self.click("#stage-pane")
        self.assertGreater(self.find("#stage").size["width"], 380)


if __name__ == "__main__":
    unittest.main()
