"""The timeline, its plots, playing, and the address, in a page's own ticks and in served ones."""
import sqlite3
import unittest
from contextlib import closing
from urllib.parse import parse_qsl, urlsplit

from browser import SOURCE, PageTest
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.wait import WebDriverWait

HUGE = 2**64 - 9

# From now on the page's frames have the time that the test gives them, and its questions are kept.
TAKE_OVER = """
window.now = 0;
window.asked = [];
const [request, load] = [requestAnimationFrame, fetch];
window.requestAnimationFrame = (draw) => request(() => draw(window.now));
window.fetch = (address) => {
    if (address.startsWith("ask?")) window.asked.push(JSON.parse(new URLSearchParams(address.slice(4)).get("q")));
    return load(address);
};
"""

# For each of some places across a canvas, from 0 to 1: the top and bottom of what is drawn there, in a colour if one is given.
INK = """
const [canvas, places, name] = arguments;
const hex = name && getComputedStyle(canvas).getPropertyValue(`--${name}`).trim();
const copy = new OffscreenCanvas(canvas.width, canvas.height).getContext("2d", {willReadFrequently: true});
copy.drawImage(canvas, 0, 0);
return places.map((place) => {
    const {data} = copy.getImageData(Math.floor(place * canvas.width), 0, 1, canvas.height);
    const rows = [...Array(canvas.height).keys()].filter((row) => data[4 * row + 3] > 128 &&
        (!hex || [0, 1, 2].every((part) => Math.abs(data[4 * row + part] - parseInt(hex.substr(1 + 2 * part, 2), 16)) < 9)));
    return rows.length ? [rows[0], rows.at(-1)] : null;
});
"""


def fields(**types):
    return {"fields": [{"name": name, "type": kind} for name, kind in types.items()]}


SCHEMA = {
    "components": {"Kit": fields(hp="i32", big="u64", fine="f64", spare={"optional": {"optional": "u8"}},
                                 cells={"map": "u8", "key": {"array": "i8", "size": 2}})},
    "resources": {"Clock": fields(turn="u32")},
}


class Timeline(PageTest):
    @classmethod
    def world(cls, hp):
        """With None, it lacks the entity."""
        kit = hp is not None and {"hp": hp, "big": HUGE + hp % 3, "fine": 1e6 + hp % 3 / 64, "spare": [hp % 3],
                                  "cells": [[[1, 2], hp % 3]]}
        entities = [{"id": "1v0", "components": {"Kit": kit}}] if kit else []
        return cls.write_world(f"hp{hp}.json", SCHEMA, entities, resources={"Clock": {"turn": abs(hp or 0)}})

    @classmethod
    def record(cls, journal, values, *words):
        names = {hp: cls.world(hp) for hp in set(values)}
        cls.stele("record", journal, *(names[hp] for hp in values), *words)
        return journal

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.record("game.journal", range(41), "--mark", "boss")
        cls.record("game.journal", [tick % 40 for tick in range(41, 200)])

    def take_over(self):
        self.browser.execute_script(TAKE_OVER)

    def pass_time(self, seconds):
        self.settle()
        self.browser.execute_script("window.now += arguments[0]", seconds * 1000)
        self.settle()
        self.settle()

    def asked(self, ask):
        return [one for one in self.browser.execute_script("return window.asked") if one["ask"] == ask]

    def until(self, holds):
        WebDriverWait(self.browser, 60, 0.05).until(lambda _: holds())
        self.settle()

    def address(self):
        return dict(parse_qsl(urlsplit(self.browser.current_url).fragment))

    def plot(self, field):
        self.click(f"#inspector button.number[title*='{field} ']")

    def ink(self, canvas, places, colour=None):
        return self.browser.execute_script(INK, self.find(canvas), places, colour)

    def point_at(self, place):
        track = self.find("#track").rect
        actions = ActionChains(self.browser, duration=0)
        actions.w3c_actions.pointer_action.move_to_location(int(track["x"] + place * track["width"]), int(track["y"]) + 30)
        return actions

    def tip_at(self, place):
        # Firefox's driver sends nothing for a move to where it last moved, even in another page.
        self.point_at(place).move_by_offset(0, 1).perform()
        self.settle()
        return self.texts("#track-tip > *")

    def test_it_plays_by_the_clock(self):
        for show in (self.view, self.serve):
            show("game.journal")
            self.take_over()
            self.press(" ")
            for seconds, tick in ((1 / 60, 1), (0.016, 2), (0.018, 3), (1, 63)):
                self.pass_time(seconds)
                self.assertEqual(self.tick(), str(tick))
            self.press("<")
            self.pass_time(1)
            self.assertEqual(self.tick(), "93")
            self.until(lambda: self.address() == {"tick": "93", "speed": "30"})
            self.pass_time(10)
            self.assertEqual((self.tick(), self.text("#play")), ("199", "Play"))
            self.press(" ")
            self.pass_time(0.1)
            self.click("#back")
            self.pass_time(1)
            self.assertEqual((self.tick(), self.text("#play")), ("2", "Play"))

    def test_a_page_of_every_tenth_tick_plays_as_long(self):
        self.view("game.journal", "--every", "10")
        self.take_over()
        self.press(" ")
        for tick in (0, 10, 10, 20, 30):
            self.pass_time(0.1)
            self.assertEqual(self.tick(), str(tick))

    def test_gaps_take_no_time(self):
        with closing(sqlite3.connect(self.folder / "gaps.journal")) as database:
            database.executescript(next((SOURCE / "migrations").glob("0001_*.sql")).read_text())
            database.executescript(f"PRAGMA application_id = {0x5354454C}; PRAGMA user_version = 1;")
            database.executescript((SOURCE / "tests/viewer/gaps.sql").read_text())
        for show in (self.view, self.serve):
            show("gaps.journal", fragment="speed=1")
            self.take_over()
            self.press(" ")
            for tick in (1, 7):
                self.pass_time(1)
                self.assertEqual(self.tick(), str(2**53 + tick))
            self.click("#inspector button.number")
            self.assertEqual(self.text("#plot-range"), "from 0 to 7")
            self.assertEqual(self.tip_at(0.5)[0], f"Tick {2**53 + 1}")

    def test_an_input_journal_plays_from_one_stored_world_to_the_next(self):
        self.run_program("hunt", "--until", "20", "--inputs-only", "--record", "inputs.journal")
        self.serve("inputs.journal", fragment="speed=5")
        self.take_over()
        self.press(" ")
        for tick in (0, 0, 0, 20):
            self.pass_time(1)
            self.assertEqual(self.tick(), str(tick))
        self.assertEqual([one["tick"] for one in self.asked("frames")], ["5", "20"])
        self.click("#inspector button.number")
        self.assertEqual([bool(rows) for rows in self.ink("#plot", [0.02, 0.5, 0.98])], [True, False, True])
        self.assertIn("The world is stored at tick 20", self.tip_at(0.98))

    def test_a_click_counts_though_its_element_is_replaced(self):
        self.view("game.journal", fragment="entity=1v0")
        number = self.find("#inspector button.number[title*='Kit.hp ']")
        ActionChains(self.browser, duration=0).click_and_hold(number).perform()
        self.browser.execute_script("document.dispatchEvent(new KeyboardEvent('keydown', {key: 'ArrowRight'}))")
        self.settle()
        ActionChains(self.browser, duration=0).release().perform()
        self.settle()
        self.assertEqual((self.tick(), self.text("#plot-range")), ("1", "from 0 to 40"))

    def test_the_tick_box(self):
        self.view("game.journal", fragment="tick=12")
        for keys, tick in ((("30", Keys.ENTER), "30"), (("7", Keys.ESCAPE), "30"), (("boss", Keys.ENTER), "40")):
            self.click("#tick")
            self.press(*keys)
            self.assertEqual((self.tick(), self.find("#track").get_attribute("aria-valuenow")), (tick, tick))
        self.take_over()
        self.press(" ")
        self.click("#tick")
        self.pass_time(1)
        self.assertEqual(self.tick(), "100")
        self.click("#play")
        self.assertEqual((self.tick(), self.text("#play")), ("100", "Play"))

    def test_a_control_keeps_its_keys_only_after_tab(self):
        self.view("game.journal")
        self.take_over()
        self.click("#marks option:last-child")
        self.browser.execute_script("document.getElementById('marks').focus()")
        self.press(Keys.RIGHT)
        self.assertEqual(self.tick(), "41")
        self.click("#changed-only")
        self.press(" ")
        self.assertEqual((self.text("#play"), self.find("#changed-only").is_selected()), ("Pause", True))
        self.press("[", Keys.TAB)
        self.browser.execute_script("document.getElementById('changed-only').focus()")
        self.press(" ")
        self.assertEqual((self.tick(), self.text("#play"), self.find("#changed-only").is_selected()), ("40", "Play", False))

    def test_the_address_follows_playing_and_back_returns(self):
        self.view("game.journal")
        self.take_over()
        self.press(" ")
        self.pass_time(1)
        self.press(Keys.DOWN)
        self.pass_time(1)
        self.browser.back()
        self.pass_time(1)
        self.assertEqual((self.tick(), self.text("#inspector h2"), self.text("#play")), ("60", "World", "Play"))
        self.press(" ")
        self.pass_time(1)
        self.until(lambda: self.address().get("tick") == "120")
        self.browser.refresh()
        self.settle()
        self.assertEqual(self.tick(), "120")

    def test_a_link_to_what_the_page_lacks_says_so(self):
        for show in (self.view, self.serve):
            for tick, notice in (("900", "Tick 900 is not in"), ("nowhere", 'There is no tick or mark "nowhere"')):
                show("game.journal", fragment=f"tick={tick}&zoom=9-1&speed=-1")
                self.assertIn(notice, self.text("#notice"))
                self.assertEqual(self.text("#span"), "200 ticks, 0 to 199")

    def test_zooming_and_panning(self):
        for show in (self.view, self.serve):
            show("game.journal", fragment="tick=0&entity=1v0&zoom=50-69")
            self.plot("Kit.hp")
            self.assertEqual((self.text("#span"), self.text("#plot-range")), ("20 of 200 ticks, 50 to 69", "from 10 to 29"))
            self.point_at(0.51).click().perform()
            self.settle()
            self.assertEqual(self.tick(), "60")
            for key, span in (("}", "60 to 79"), (Keys.LEFT, "41 to 60"), (Keys.END, "180 to 199"), ("o", "160 to 199")):
                self.press(key)
                self.assertEqual(self.text("#span").split(", ")[1], span)
            self.until(lambda: self.address().get("zoom") == "160-199")
            self.click("#time-all")
            self.assertEqual(self.text("#plot-range"), "from 0 to 40")
            self.browser.execute_script(
                "const {left} = arguments[0].getBoundingClientRect();"
                "arguments[0].dispatchEvent(new WheelEvent('wheel', {deltaY: -240, clientX: left}))", self.find("#track"))
            self.settle()
            self.assertEqual(self.text("#span"), "100 of 200 ticks, 0 to 99")

    def test_a_plot_has_exact_values(self):
        self.record("values.journal", [1, 2, None, 0])
        for show in (self.view, self.serve):
            show("values.journal", fragment="entity=1v0")
            for field, least, greatest in (("Kit.big", HUGE, HUGE + 2), ("Kit.fine", 1000000, 1000000.03125),
                                           ("Kit.spare", 0, 2), ("Kit.cells[[1, 2]]", 0, 2)):
                self.plot(field)
                self.assertEqual(self.text("#plot-range"), f"from {least} to {greatest}")
                middle, top, hole, bottom = self.ink("#plot", [0.1, 0.4, 0.6, 0.9])
                self.assertIsNone(hole)
                self.assertTrue(top[0] + 20 < middle[0] < bottom[0] - 20, field)
            self.assertEqual([self.tip_at(place) for place in (0.4, 0.6)],
                             [["Tick 1", "cells[[1, 2]]: 2"], ["Tick 2", "cells[[1, 2]]: no value"]])
            for end, tick, value in (("least", "3", "0"), ("greatest", "1", "2")):
                self.click(f"#plot-range .{end}")
                self.assertEqual((self.tick(), self.text("#plot-value")), (tick, value))

    def test_a_long_plot_is_sampled_and_then_misses_no_tick(self):
        self.record("long.journal", [{1234: -5, 4001: 99, 4002: 99}.get(tick, 7) for tick in range(4200)])
        self.serve("long.journal", fragment="entity=1v0")
        self.take_over()
        self.plot("Kit.hp")
        self.assertEqual((self.text("#plot-range"), len(self.asked("samples"))), ("from -5 to 99", 1))
        self.assertFalse(self.find("#plot-progress").is_displayed())
        self.click("#plot-range .greatest")
        self.assertEqual(self.tick(), "4001")
        self.press("iii")
        self.assertEqual(self.text("#plot-range"), "from 7 to 99")
        count = len(self.asked("values"))
        self.press("0")
        self.assertEqual((self.text("#plot-range"), len(self.asked("values"))), ("from -5 to 99", count))

    def test_damage_is_a_hole(self):
        self.record("damaged.journal", [1, 2, 3])
        self.stele("record", "damaged.journal", self.write_world("other.json", {"resources": SCHEMA["resources"]}, []))
        with closing(sqlite3.connect(self.folder / "damaged.journal")) as database, database:
            database.execute("UPDATE ticks SET hash = 1 WHERE tick = 1")
        self.serve("damaged.journal")
        self.plot("Clock.turn")
        self.assertEqual((self.text("#plot-range"), self.text("#plot-problem")), ("from 0 to 1", ""))
        self.assertEqual([bool(rows) for rows in self.ink("#plot", [0.1, 0.4, 0.6, 0.9])], [True, False, False, True])

    def test_it_follows_a_journal_that_grows_and_is_trimmed(self):
        self.serve(self.record("live.journal", [9, 1, 2]), fragment="tick=0&entity=1v0")
        self.plot("Kit.hp")
        self.take_over()
        self.assertFalse(self.find("#live").is_displayed())
        self.record("live.journal", [3, -4], "--mark", "late")
        self.until(lambda: self.text("#plot-range") == "so far from -4 to 9")
        self.assertEqual([(one["first"], one["end"]) for one in self.asked("values") + self.asked("activity")], [("3", "5")] * 2)
        self.assertEqual((self.tick(), self.texts("#marks option")[1:]), ("0", ["late (4)"]))
        self.press(" ")
        self.pass_time(1)
        self.assertEqual(self.find("#live").get_attribute("aria-pressed"), "true")
        self.record("live.journal", [5])
        self.until(lambda: self.tick() == "5")
        self.click("#live")
        self.record("live.journal", [6])
        self.stele("trim", "live.journal", "--from", "1")
        self.until(lambda: self.text("#span") == "6 ticks, 1 to 6")
        self.assertEqual((self.tick(), self.text("#plot-range")), ("5", "so far from -4 to 6"))
        self.stele("trim", "live.journal", "--to", "1")
        self.record("live.journal", [20] * 5)
        self.until(lambda: self.text("#plot-range") == "so far from 1 to 20")

    def test_two_runs(self):
        self.serve(self.record("first.journal", [1, 2, 3, 4, 5]), self.record("second.journal", [1, 2, 8]), fragment="entity=1v0")
        self.plot("Kit.hp")
        self.assertEqual(self.tip_at(0.5), ["Tick 2", "First run: 3", "Second run: 8", "The hashes differ at tick 2"])
        self.assertEqual(self.tip_at(0.7), ["Tick 3", "First run: 4", "Second run: no value"])
        places = [0.35, 0.45, 0.75]
        self.assertEqual([bool(rows) for rows in self.ink("#ticks", places, "despawned")], [False, True, False])
        self.record("second.journal", [9])
        self.until(lambda: self.text("#plot-range") == "from 1 to 9")
        self.assertEqual([bool(rows) for rows in self.ink("#ticks", places, "despawned")], [False, True, True])


if __name__ == "__main__":
    unittest.main()
