"""The viewer's map, and its pictures of grids."""
import unittest

from browser import PageTest
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.select import Select
from selenium.webdriver.support.wait import WebDriverWait

# From a copy, since Chromium warns of a canvas that is read twice.
READ_CANVAS = """
const canvas = document.querySelector(arguments[0]);
const pen = new OffscreenCanvas(canvas.width, canvas.height).getContext("2d");
pen.drawImage(canvas, 0, 0);
const {data} = pen.getImageData(0, 0, canvas.width, canvas.height);
"""

# The colours of 8 by 4 cells of 10 pixels.
CELL_COLOURS = READ_CANVAS + """
return Array.from({length: 32}, (_, i) => 4 * ((7 + 10 * (i >> 3)) * canvas.width + 7 + 10 * (i % 8)))
    .map((at) => String(data.slice(at, at + 4)));
"""

# The box around the pixels that have a colour of the theme, and how many they are.
PIXELS_OF = READ_CANVAS + """
const hex = getComputedStyle(canvas).getPropertyValue("--" + arguments[1]).trim();
const rgba = [1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16)).concat(255);
const found = {count: 0, left: 1e9, top: 1e9, right: -1, bottom: -1};
for (let i = 0; i < data.length / 4; ++i) {
    if (rgba.some((channel, c) => data[4 * i + c] !== channel)) continue;
    const [x, y] = [i % canvas.width, Math.floor(i / canvas.width)];
    Object.assign(found, {count: found.count + 1, left: Math.min(found.left, x), top: Math.min(found.top, y),
                          right: Math.max(found.right, x), bottom: Math.max(found.bottom, y)});
}
return found;
"""


def struct(**types):
    return {"struct": [{"name": name, "type": kind} for name, kind in types.items()]}


def fields(**types):
    return {"fields": struct(**types)["struct"]}


def array(size, kind="f32"):
    return {"array": kind, "size": size}


def at(x, y, **components):
    return {"Position": {"x": x, "y": y}, **components}


def crowd(count):
    return [at(i % 10 * 10, i // 10 * 10) for i in range(count)]


FLAT = {"Position": fields(x="f32", y="f32")}


class MapTest(PageTest):
    def world(self, name, types, entities, parents=None):
        """Each entity is its components, or None for an empty slot."""
        links = {child: {"ChildOf": [{"target": f"{parent}v0"}]} for child, parent in (parents or {}).items()}
        listed = [{"id": f"{i}v0", "components": one, "relations": links.get(i, {})}
                  for i, one in enumerate(entities, 1) if one is not None]
        return self.write_world(name, {"components": types, "relations": {"ChildOf": {"exclusive": True}}}, listed)

    def show(self, types, *ticks, parents=None, fragment=""):
        journal = self.folder / "map.journal"
        journal.unlink(missing_ok=True)
        self.stele("record", journal, *(self.world(f"{i}.json", types, one, parents) for i, one in enumerate(ticks)))
        self.view(journal, fragment=f"tick=0&{fragment}")

    def pixels(self, colour, canvas="#map"):
        return self.browser.execute_script(PIXELS_OF, canvas, colour)

    def picture(self, canvas="#map"):
        return self.browser.execute_script("return document.querySelector(arguments[0]).toDataURL()", canvas)


class Map(MapTest):
    def choose(self, option, value):
        if not self.find("#map-choices").is_displayed():
            self.click("#map-choose")
        Select(self.find(f"#map-{option}")).select_by_value(value)
        self.click("#map-choose")

    def middle(self):
        """The label of what is in the middle of the map."""
        moves = ActionChains(self.browser, duration=0).move_to_element(self.find("#map-fit"))
        moves.move_to_element(self.find("#map")).perform()
        return " ".join(self.text("#map-hover").split())

    def address(self, holding):
        WebDriverWait(self.browser, 30, 0.05).until(lambda browser: holding in browser.current_url)
        return self.browser.current_url.split("#")[1]

    def notices(self):
        return self.texts("#map-notices > :not([hidden])")

    def test_a_click_selects(self):
        self.show(FLAT, [at(0, 0), at(50, 50), at(100, 100)])
        self.click("#map")
        self.assertEqual(self.selected(), "2v0")

    def test_a_3d_world_is_seen_from_above_and_stays_so(self):
        def world(climb):
            places = [(i % 5 * 10, i * climb, i // 5 * 10) for i in range(25)] + [(0, -99999, 0)]
            return [{"Position": dict(zip("xyz", place))} for place in places]
        self.show({"Position": fields(x="f32", y="f32", z="f32")}, [], world(0), world(100))
        self.assertEqual(self.notices(), ["No entity has Position"])
        self.press(Keys.RIGHT)
        self.assertEqual((self.text("#map-choose"), self.middle()), ("Position: x, z", "13v0 at 20, 0, 20"))
        self.press(Keys.RIGHT)
        self.assertEqual(self.text("#map-choose"), "Position: x, z")
        self.assertIn("xaxis=x&yaxis=z", self.address("tick=2"))
        self.choose("yaxis", "y")
        self.assertEqual((self.text("#map-choose"), self.notices()), ("Position: x, y", ["1 entity far from the rest"]))
        self.choose("xaxis", "y")
        self.assertEqual(self.text("#map-choose"), "Position: y, x")
        # A link with no axes gets those of its own tick, not of the one that was shown.
        self.browser.execute_script("location.hash = 'tick=1'")
        self.assertIn("xaxis=x&yaxis=z", self.address("tick=1&xaxis"))

    def test_positions_of_every_shape_are_found(self):
        vector = struct(x="f32", y="f32", z="f32")
        for title, shape, value in (
                ("Body: x, y", fields(X="i32", Y="f64"), lambda n: {"X": n, "Y": n}),
                ("Body.p: x, y", fields(p=array(2, "i64")), lambda n: {"p": [n, n]}),
                ("Body.p: x, z", fields(p=array(4)), lambda n: {"p": [n, 0, n, 1]}),
                ("Body.m: x, z", fields(m=array(16)), lambda n: {"m": [0] * 12 + [n, 0, n, 1]}),
                ("Body.m: y, z", fields(m=array(4, array(4))), lambda n: {"m": [[0] * 4] * 3 + [[0, n, n, 1]]}),
                ("Body.pose.translation: x, z", fields(velocity=vector, pose=struct(localScale=vector, translation=vector)),
                 lambda n: {"pose": {"translation": {"x": n, "y": 0, "z": n}}})):
            with self.subTest(title):
                self.show({"Body": shape}, [{"Body": value(n)} for n in (0, 50, 100)])
                self.assertEqual((self.text("#map-choose"), self.middle()[:3]), (title, "2v0"))

    def test_with_no_position_any_two_fields_can_be_chosen(self):
        self.show({"Stats": fields(hp="i32", colour=array(3)), "Wallet": fields(gold="u64")},
                  [{"Stats": {"hp": n}, "Wallet": {"gold": 2 * n}} for n in (0, 50, 100)])
        self.assertTrue(self.find("#tree-view").is_displayed())
        self.click("#map-tab")
        self.assertIn("no component looks like a position", self.find("#map-reason").text)
        self.click("#map-pick")
        self.choose("xaxis", "Stats.hp")
        self.choose("yaxis", "Wallet.gold")
        self.assertEqual(self.middle(), "2v0 at 50, 100")

    def test_parents_are_added(self):
        def world(x):
            return [at(x, 200), at(10, 20), {}, at(1, 2), at(5, 5), at(7, 7), at(1, 1)]
        self.show(FLAT, world(100), world(300), parents={2: 1, 3: 2, 4: 3, 5: 6, 6: 5, 7: 6},
                  fragment="entity=4v0&follow=1&scale=20")
        self.assertEqual(self.middle(), "4v0 at 1, 2")
        self.choose("parent", "ChildOf")
        self.assertEqual(self.middle(), "4v0 at 111, 222")
        self.press(Keys.RIGHT)
        self.assertEqual(self.middle(), "4v0 at 311, 222")
        for label in ("5v0 at 5, 5", "6v0 at 7, 7", "7v0 at 8, 8"):
            self.press(Keys.DOWN)
            self.assertEqual(self.middle(), label)

    def test_a_texture_is_no_box_unless_it_is_chosen(self):
        sides = fields(width="u16", height="u16")
        self.show({**FLAT, "Size": sides, "Texture": sides},
                  [at(0, 0, Texture={"width": 512, "height": 512}), at(20, 20, Size={"width": 60, "height": 60})],
                  fragment="at=50,50&scale=3")
        self.assertEqual(self.middle(), "2v0 at 20, 20")
        for option, value, label in (("size", "-", ""), ("size", "Texture", "1v0 at 0, 0"), ("size", "Size", "2v0 at 20, 20")):
            self.choose(option, value)
            self.assertEqual(self.middle(), label)

    def test_strays_leave_a_usable_fit_and_a_notice_that_leads_to_them(self):
        self.show(FLAT, crowd(40), crowd(40) + [at(5, -99999), at(3e38, 0), at("nan", 0), at(0, "-inf")], crowd(40))
        plain = self.pixels("faint")
        self.press(Keys.RIGHT)
        self.assertEqual(self.pixels("faint"), plain)
        self.assertEqual(self.notices(), ["2 entities far from the rest", "2 entities at NaN or infinity"])
        for label in ("41v0 at 5, -99999", "42v0 at 3e+38, 0"):
            self.click("#map-far")
            self.assertEqual(self.middle(), label)
        for entity in ("43v0", "44v0", "43v0"):
            self.click("#map-lost")
            self.assertEqual(self.selected(), entity)
        self.press(Keys.ESCAPE, Keys.RIGHT, "f")
        self.assertEqual((self.pixels("faint"), self.notices()), (plain, []))

    def test_the_fit_stays_while_entities_move_a_little(self):
        self.show({**FLAT, "Bird": {}}, *([at(0, 0), at(70, 70), at(edge, edge, Bird={})] for edge in (94, 100, 101)))
        still = self.pixels("faint")
        for _ in range(2):
            self.press(Keys.RIGHT)
            self.assertEqual(self.pixels("faint"), still)

    def test_the_camera_and_the_label_follow_an_entity(self):
        self.show(FLAT, *([at(x, 50), at(0, 0), at(100, 100)] for x in (50, 70, 90)))
        self.assertEqual(self.middle(), "1v0 at 50, 50")
        self.press(Keys.RIGHT)
        self.assertEqual(self.text("#map-hover").split(), "1v0 at 70, 50".split())
        self.press(Keys.DOWN, "F")
        self.press("+", Keys.RIGHT)
        self.assertEqual(self.middle(), "1v0 at 90, 50")
        self.press("a")
        self.assertEqual((self.middle(), self.find("#map-follow").get_attribute("aria-pressed")), ("", "false"))
        self.search("1v0")
        self.click("#map-fit")
        self.press(Keys.HOME)
        self.assertEqual(self.middle(), "1v0 at 50, 50")

    def test_spawns_and_despawns_are_marked_among_many_changes(self):
        def world(shift):
            return [at(i % 30 + shift, i // 30) for i in range(600)]
        self.show(FLAT, world(0) + [at(0, 25), None], world(0.5) + [None, at(29, 25)])
        self.press(Keys.RIGHT)
        self.assertEqual(self.texts("#map-marks > *"), ["spawned", "despawned", "over 500 changed, not outlined"])
        spawned, despawned = self.pixels("spawned"), self.pixels("despawned")
        self.assertGreater(min(spawned["count"], despawned["count"]), 0)
        self.assertLess(despawned["right"], spawned["left"])

    def test_a_comparison_shows_what_differs_and_dims_the_rest(self):
        types = {**FLAT, "Health": fields(hp="i32")}
        for count in (1, 600):
            for name, hp in (("a.json", 1), ("b.json", 2)):
                self.world(name, types, [at(i % 30, i // 30, Health={"hp": hp if i < count else 1}) for i in range(900)])
            self.stele("diff", "a.json", "b.json", "--html", "diff.html", status=1)
            self.open("diff.html")
            self.assertEqual(self.texts("#map-marks > *"), ["changed"])
            marked, bright = self.pixels("changed"), self.pixels("hue0")
            self.assertGreaterEqual(marked["count"], 9 * count)
            self.assertLessEqual(bright["bottom"], marked["bottom"])

    def test_two_runs_mark_what_differs_in_each(self):
        for run, x in (("one", 10), ("two", 90)):
            self.stele("record", f"{run}.journal", self.world("run.json", FLAT, [at(0, 0), at(100, 100), at(x, 50)]))
        self.serve("one.journal", "two.journal")
        self.assertEqual(self.texts("#map-marks > *"), ["different"])
        second = self.pixels("changed")
        self.click("#old-side")
        self.assertLess(self.pixels("changed")["left"], second["left"])

    def test_a_link_gives_one_picture_from_any_tick(self):
        def world(birds, fish, far):
            return ([at(i, i, Bird={}) for i in range(birds)] + [at(i, i, Fish={}) for i in range(fish)]
                    + [at(3, 0, Bird={}, Fish={}), at(far, 0)])
        self.show({**FLAT, "Bird": {}, "Fish": {}}, world(0, 9, 20), world(5, 3, 10), world(9, 0, 15))
        self.press(Keys.RIGHT)
        forward = self.picture(), self.text("#legend")
        self.open("page.html", "tick=2")
        self.press(Keys.LEFT)
        self.assertEqual((self.picture(), self.text("#legend")), forward)

        self.click("#map-choose")
        self.click("#map-up")
        self.click("#map-choose")
        self.press("+")
        ActionChains(self.browser, duration=0).drag_and_drop_by_offset(self.find("#map"), 40, 30).perform()
        self.press(Keys.DOWN)
        moved = self.picture()
        self.assertNotEqual(moved, forward[0])
        self.open("page.html", self.address("entity="))
        self.assertEqual(self.picture(), moved)

    def test_options_that_make_no_sense_give_the_defaults(self):
        self.show(FLAT, crowd(20))
        usual = self.picture()
        self.open("page.html", "pos=constructor&xaxis=q&yaxis=__proto__&parent=toString&size=x&anchor=valueOf&at=1,x&scale=-1")
        self.assertEqual(self.picture(), usual)


class Grids(MapTest):
    CANVAS = "#inspector .grid canvas"

    def show_grids(self, columns, *ticks, kind="u8"):
        self.show({"Grid": fields(columns="u16", cells={"list": kind})},
                  *([{"Grid": {"columns": columns, "cells": cells}}] for cells in ticks), fragment="entity=1v0")

    def test_a_big_grid_shows_every_changed_cell(self):
        for columns, rows, first, count in ((300, 100, 51 * 300, 300), (700, 40, 7 * 700 + 333, 1)):
            before = [0] * (columns * rows)
            self.show_grids(columns, before, before[:first] + [2] * count + before[first + count:])
            self.assertEqual(self.pixels("changed", self.CANVAS)["count"], 0)
            self.press(Keys.RIGHT)
            cells, outline = self.pixels("hue0", self.CANVAS), self.pixels("changed", self.CANVAS)
            self.assertEqual((cells["count"], outline["top"] + 2, outline["right"] - 2), (count, cells["top"], cells["right"]))
            self.assertTrue(self.text("#inspector figcaption").endswith(f", {count} changed"))

    def test_a_cells_colour_goes_by_its_own_value(self):
        for kind, values, old, new in (("u8", [13, 14, 15, 16], 20, 12), ("f32", [0.5, 1.5, -2.5, 3.5], 0.25, 900.5),
                                       ({"enum": list("abcdef")}, list("bcde"), "f", "a")):
            self.show_grids(8, [old] + (values * 8)[1:], [new] + (values * 8)[1:], kind=kind)
            before = self.browser.execute_script(CELL_COLOURS, self.CANVAS)
            self.press(Keys.RIGHT)
            after = self.browser.execute_script(CELL_COLOURS, self.CANVAS)
            self.assertEqual(after[1:], before[1:])
            self.assertEqual(len({before[0], *after}), 6)


if __name__ == "__main__":
    unittest.main()
