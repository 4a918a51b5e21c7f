"""The search box. Its table of cases, conditions.txt, is also that of stele::Condition."""
import unittest

from browser import SOURCE, PageTest
from selenium.webdriver import Keys

WORLD = SOURCE / "tests/viewer/conditions.json"

# Types each query, and gives what the list then says, as the table writes it.
OUTCOMES = """
const [queries, done] = arguments;
const text = (id) => document.getElementById(id).textContent;
(async () => {
    const outcomes = [];
    for (const query of queries) {
        Object.assign(document.getElementById("query"), {value: query}).dispatchEvent(new Event("input"));
        await new Promise(requestAnimationFrame);
        const ids = Array.from(document.querySelectorAll("#list .id"), (one) => one.textContent);
        const problem = text("query-problem") && `error: ${text("query-problem")}`;
        outcomes.push([problem, ...ids, text("found") === "It holds" && "holds"].filter(Boolean).join(" ") || "none");
    }
    return outcomes;
})().then(done);
"""


def fields(**types):
    return {"fields": [{"name": name, "type": kind} for name, kind in types.items()]}


def unit(entity, name, hp, room=None):
    return {"id": entity, "components": {"Name": {"text": name}, "Health": {"hp": hp}},
            "relations": {"ChildOf": [{"target": room}]} if room else {}}


class Search(PageTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        schema = {"components": {"Name": fields(text="string"), "Health": fields(hp="i32")}, "relations": {"ChildOf": {}},
                  "resources": {"Score": fields(caught="u32")}}
        cursed = {**schema, "components": {**schema["components"], "Curse": fields(level="u8")}}
        old = [unit("1v0", "Cellar", 99), unit("2v0", "Goblin", 30, "1v0"), unit("3v0", "Rat", 2, "1v0"), unit("4v0", "Hero", 50)]
        old[3]["components"]["Curse"] = {"level": 3}
        new = [unit("1v0", "Vault", 99), unit("2v0", "Goblin", 8), unit("4v0", "Hero", 50), unit("5v0", "Bat", 1, "1v0")]
        cls.write_world("old.json", cursed, old, resources={"Score": {"caught": 0}})
        cls.write_world("new.json", schema, new, resources={"Score": {"caught": 1}})

    def assert_outcomes(self, cases):
        outcomes = self.browser.execute_async_script(OUTCOMES, list(cases))
        self.assertEqual([(query, outcome) for query, outcome in zip(cases, outcomes) if outcome != cases[query]], [])

    def test_a_recursive_type_is_searched_at_every_level(self):
        joint = {"id": 1, **fields(label="string", holds="entity", below={"list": {"ref": 1}}, twin={"optional": {"ref": 1}})}
        leg = {"label": "hip", "below": [{"label": "knee", "twin": {"label": "toe", "holds": "2v0"}}]}
        self.write_world("leg.json", {"components": {"Joint": joint}},
                         [{"id": "1v0", "components": {"Joint": leg}}, {"id": "2v0", "components": {"Joint": {}}}])
        self.view("leg.json")
        self.assert_outcomes({"toe": "1v0", "heel": "none", "Joint.below[0].twin.label=toe": "1v0",
                              "Joint.below[0].twin.holds=2v0": "1v0", "Joint.below[0].twin.twin!=null": "none"})

    def test_the_table_that_the_library_shares(self):
        lines = (SOURCE / "tests/viewer/conditions.txt").read_text(encoding="utf-8").split("\n")
        rows = (line.split(" :: ") for line in lines if line and line[0] != "#")
        cases = {query.rstrip(" "): outcome for query, outcome in rows}
        self.assertGreater(len(cases), 250)
        self.view(WORLD)
        self.assert_outcomes(cases)

    def test_a_huge_query_is_refused(self):
        self.view(WORLD)
        ids = " or ".join(["id:12", *(f"id:{index}" for index in range(100, 1099))])
        self.assert_outcomes({
            **{piece * 20_000: "error: the condition nests more than 64 deep" for piece in ("(", "!", "not ", "ChildOf->")},
            ids: "12v0", f"{ids} or hero": "error: the condition has more than 1000 terms"})

    def test_the_keys_lead_from_a_query_to_its_first_entity(self):
        self.view(WORLD)
        self.press("/", " ")
        self.assertEqual((self.text("#found"), self.text("#query-problem")), ("12 entities", ""))
        self.press("Item ChildOf->Sewers1", Keys.ENTER)
        self.assertEqual((self.text("#found"), self.selected()), ("2 found", "7v0"))

    def test_a_diff_finds_an_entity_by_either_world(self):
        self.stele("diff", "old.json", "new.json", "--html", "diff.html", status=1)
        for side, score in (("new", "holds"), ("old", "none")):
            self.open("diff.html", f"side={side}")
            self.assert_outcomes({
                "cellar": "1v0", "vault": "1v0", "Health.hp=30": "2v0", "Health.hp<10": "2v0 3v0 5v0",
                "ChildOf->cellar": "2v0 3v0", "ChildOf->vault": "5v0", "ChildOf<-rat": "1v0", "Curse.level=3": "4v0",
                "Health.hp=30 Health.hp=8": "none", "not has:Name": "none", "Score.caught=0 Health.hp<10": "3v0",
                "Score.caught=1": score, "Health.mana=1": 'error: Health has no field "mana"'})

    def test_a_recording_is_searched_at_the_tick_that_is_shown(self):
        self.stele("record", "game.journal", "old.json", "new.json")
        self.view("game.journal", fragment="tick=0")
        self.assertEqual((self.search("Score.caught>0"), self.text("#found")), ([], "It does not hold"))
        self.press(Keys.END)
        self.assertEqual(self.text("#found"), "It holds")
        self.assert_outcomes({"cellar": "none", "Health.hp=30": "none", "Health.hp<10": "2v0 5v0"})
        self.press("c")
        self.assert_outcomes({"Health.hp<10": "2v0 3v0 5v0", "ChildOf->cellar": "3v0"})


if __name__ == "__main__":
    unittest.main()
