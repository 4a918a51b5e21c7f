"""A reader that shares no code with the library must agree with it on the saved files of version 1, and on today's.

SOURCE is the checkout, and BUILD has bin/stele and bin/stele_tests.
"""
import json
import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from files import read_network_delta, read_stele
from header import KINDS
from journals import read_journal
from values import text
from wire import used
from world import index_of

FEATURES = {
    *KINDS, *(f"section {kind}" for kind in range(5)), *(f"form {form}" for form in range(4)), "borrow", "drop", "change",
    "insert", "splice", "form 3 of another size", "large value", "halved range", "one source on several pages",
    "tree of height 2",
    "gap in a branch", "several blocks", "byte planes", "wide rows", "aspect", "dead target", "keyframe", "delta", "list of gaps",
    "keyframe before the first tick", "mark", "checkpoint with a world", "checkpoint without a world",
    "large value inside a large value", "table without types", "removed range", "form 2 of another size",
    "pieces", "row of gaps", "copy of a header", "tick without a world", "input with tails", "input with a large value",
    "new rows", "rows of its own section", "rows of another table", "predicted rows with tails", "grid", "miss", "run of hits",
    "predicted range of several pages", "recent value", *(f"number kind {kind}" for kind in range(6)),
    *(f"prediction {how}" for how in range(6)), *(f"sum of kind {kind}" for kind in (2, 4, 5))}


def exactly(value):
    """Text in which 1 is 1.0, but is not true, and -0.0 is not 0."""
    def number(digits):
        return int(float(digits)) if float(digits).is_integer() and digits != "-0.0" else float(digits)
    return json.dumps(json.loads(json.dumps(value), parse_float=number), sort_keys=True)


class SavedFiles(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        own = cls.folder / "reader"
        shutil.copytree(Path(os.environ["SOURCE"], "tests/formats/v1"), own)
        subprocess.check_output([Path(os.environ["BUILD"], "bin/stele_tests"), "[.write]"],
                                env={**os.environ, "STELE_FILES": own / "today"})
        # The tool gets a copy of its own, so that it too meets the -wal file.
        shutil.copytree(own, cls.folder / "tool")
        cls.worlds = {str(path.relative_to(own)): read_stele(path) for path in own.rglob("*.stele") if "today" not in path.parts}
        cls.journals = {str(path.relative_to(own)): read_journal(path) for path in own.rglob("*.journal")}
        for name, journal in cls.journals.items():
            cls.worlds.update({f"{name}@{place}": world for place, world in journal.worlds.items()})

    def tool(self, *arguments):
        return subprocess.check_output([Path(os.environ["BUILD"], "bin/stele").resolve(), *arguments], cwd=self.folder / "tool")

    def test_hashes(self):
        lines = (self.folder / "tool/hashes.txt").read_text().splitlines()
        listed = {name: int(digits, 16) for digits, name in map(str.split, lines)}
        for name, expected in listed.items():
            # Only pages have a hash, so the tool makes them of JSON.
            if name.endswith(".json"):
                self.tool("convert", name, "converted.stele")
            world = read_stele(self.folder / "tool/converted.stele") if name.endswith(".json") else self.worlds[name]
            self.assertEqual(world.hash, expected, name)
        self.assertLessEqual({name for name in self.worlds if name.startswith("run.journal")}, set(listed))

    def test_worlds_are_those_of_the_tool(self):
        for name, world in self.worlds.items():
            with self.subTest(name):
                document = json.loads(self.tool("convert", name, "-"))
                self.compare(world, document)
                self.assertEqual({key: text(value) for key, value in world.metadata.items()}, document.get("metadata", {}))

    def compare(self, world, document):
        layout, entities = document.get("layout", {}), {one.pop("id"): one for one in document.get("entities", [])}
        sources = {key: sorted(own, key=index_of) for key, own in world.sources.items()}
        for target, entity in entities.items():
            sources.update({(relation, target): own for relation, own in entity.pop("sources", {}).items()})
        for relation, targets in layout.get("sources", {}).items():
            sources.update({(relation, target): own for target, own in targets.items()})
        self.assertEqual(world.sources, sources)
        self.assertEqual(world.entities.keys(), entities.keys())
        for key, entity in entities.items():
            self.assertEqual(exactly(world.entities[key]), exactly(entity), key)
        self.assertEqual(exactly(world.resources), exactly(document.get("resources", {})))
        self.assertEqual(exactly(world.unread), exactly(layout.get("unread", {})))
        self.assertCountEqual([ids for ids in world.tables if ids != sorted(ids, key=index_of)],
                              [table["entities"] for table in layout.get("rows", [])])
        self.assertLessEqual(set(layout.get("free_slots", [])), set(world.free_slots))

    def test_ticks_are_those_of_the_tool(self):
        for name, journal in self.journals.items():
            with self.subTest(name):
                ticks = json.loads(self.tool("log", name, "--json"))["ticks"]
                self.assertEqual(journal.hashes, {one["tick"]: int(one["hash"], 16) for one in ticks})
                self.assertEqual(exactly(journal.inputs), exactly({one["tick"]: one["inputs"] for one in ticks}))

    def test_a_network_delta_leads_to_the_next_tick(self):
        world = read_network_delta(self.folder / "reader/today/swarm.delta", self.worlds["today/swarm.journal@0"])
        self.assertEqual(world.hash, self.worlds["today/swarm.journal@1"].hash)

    def test_origins_are_those_of_the_tool(self):
        lines = ["1v0-2v0 found 00000000000000aa", "3v1 spawned 00000000000000bb", "200v0 spawned 00000000000000cc as 3v1",
                 "201v0 found 00000000000000aa as 3v1 despawned"]
        (self.folder / "tool/origins.json").write_text(json.dumps({
            "format": "stele-world", "version": 2, "entities": [{"id": one} for one in ("1v0", "2v0", "3v1", "200v0")],
            "origins": lines}))
        self.tool("convert", "origins.json", "origins.stele")
        self.assertEqual(read_stele(self.folder / "tool/origins.stele").origins, lines)
        self.assertEqual(json.loads(self.tool("convert", "origins.stele", "-"))["origins"], lines)

    def test_recursive_types_are_those_of_the_tool(self):
        def node(name, next=None, below=()):
            return {"name": name, "next": next, "below": list(below), "brackets": [[], [[]]]}
        fields = {"name": "string", "next": {"optional": {"ref": 7}}, "below": {"list": {"ref": 7}},
                  "brackets": {"id": 3, "list": {"ref": 3}}}
        declared = {"id": 7, "fields": [{"name": name, "type": of} for name, of in fields.items()]}
        tree = node("root", node("a" * 3000, node("b" * 3000)), [node("c", node("d")), node("e")])
        (self.folder / "tool/tree.json").write_text(json.dumps({
            "format": "stele-world", "version": 2,
            "schema": {"components": {"Tree": declared}, "relations": {"Path": declared},
                       "readers": {"log": {"relation": "Path"}}},
            "entities": [{"id": "1v0", "components": {"Tree": tree}}],
            "layout": {"unread": {"log": [{"source": "1v0", "target": "2v0", "event": "added", "value": tree}]}}}))
        self.tool("convert", "tree.json", "tree.stele")
        world = read_stele(self.folder / "tool/tree.stele")
        self.assertEqual(world.entities["1v0"]["components"]["Tree"], tree)
        self.compare(world, json.loads(self.tool("convert", "tree.stele", "-")))

    def test_the_files_use_every_feature(self):
        self.assertEqual(FEATURES - used, set())


if __name__ == "__main__":
    unittest.main()
