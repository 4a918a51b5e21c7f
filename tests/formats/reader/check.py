"""A reader that shares no code with the library must agree with it on the saved files of every version, and on today's.

SOURCE is the checkout, and BUILD has bin/stele and bin/stele_tests.
"""
import itertools
import json
import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any

import zstandard

from diffs import apply_diff
from engines import draws
from files import read_network_delta, read_stele
from header import KINDS
from journals import Journal, read_journal
from json_worlds import read_json_world
from origins import by_entity
from sections import column_hash, page_words, section_hash, shape_hash
from slots import stem_of
from state import State
from values import text
from wire import used
from world import World

SINCE_VERSION_1 = {
    *KINDS, *(f"section {kind}" for kind in range(5)), *(f"form {form}" for form in range(4)), "borrow", "drop", "change",
    "insert", "form 3 of another size", "large value", "halved range", "one source on several pages", "tree of height 2",
    "gap in a branch", "several blocks", "byte planes", "wide rows", "aspect", "dead target", "keyframe", "delta", "list of gaps",
    "keyframe before the first tick", "mark", "checkpoint with a world", "checkpoint without a world",
    "large value inside a large value", "table without types", "removed range", "form 2 of another size",
    *(f"op {op}" for op in ("spawn", "despawn", "add", "remove", "set", "link", "unlink", "order", "schema")),
    *(f"layout of {what}" for what in ("rows", "free_slot", "targets", "sources", "unread"))}

SINCE_VERSION_2 = {
    "origin found", "origins found", "origin spawned", "origins spawned", "origin found as", "origin spawned as",
    "origins spawned as", "origin found as despawned", "several origins", "origin from a migration",
    *(f"reference to a {kind}" for kind in ("struct", "list", "variant")), "optional of a recursive type", "multi 1", "multi 2",
    "splice", "delta without a header", "delta with new metadata", "delta with a new schema", "empty delta",
    "predicted rows alone", "predicted rows and blocks", "new rows", "rows of its own section", "rows of another table",
    "predicted rows with tails", "predicted range of several pages", "grid", "miss", "run of hits", "recent value",
    *(f"number kind {kind}" for kind in range(6)), *(f"prediction {how}" for how in range(6)),
    *(f"sum of kind {kind}" for kind in (2, 4, 5)), *(f"pieces of {what}" for what in ("a tick", "inputs", "checkpoints")),
    "row of gaps", "copy of a header", "tick without a world", *(f"session flag {flag}" for flag in (1, 2, 4)), "mark",
    "inputs as JSON", "oldest events", "layout of resource",
    "checkpoint with a world", "checkpoint without a world", "input of a player", "input of player 0", "input with tails",
    "input with a large value"}

# Each diff's two worlds, which are in its folder.
DIFFS = {"v1/diff.json": ("world.stele", "later.stele"), "v2/diff.json": ("world.stele", "later.stele"),
         "v2/entt/diff.json": ("registry.stele", "later.stele"),
         "v2/journals/backlog_diff.json": ("backlog.journal@0", "backlog.journal@1")}


def exactly(value: Any) -> str:
    """Text in which 1 is 1.0, but is not true, and -0.0 is not 0."""
    def number(digits: str) -> float:
        return int(float(digits)) if float(digits).is_integer() and digits != "-0.0" else float(digits)
    return json.dumps(json.loads(json.dumps(value), parse_float=number), sort_keys=True)


class SavedFiles(unittest.TestCase):
    folder: Path
    own: Path
    worlds: dict[str, World] = {}
    journals: dict[str, Journal] = {}
    documents: dict[str, Any] = {}
    # What each network delta or diff made, and the name of the world that it should have made.
    deltas: list[tuple[World, str]] = []
    patched: list[tuple[State, str]] = []
    used: dict[str, set[str]] = {}

    @classmethod
    def setUpClass(cls) -> None:
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        cls.own = cls.folder / "reader"
        for version in ("v1", "v2"):
            shutil.copytree(Path(os.environ["SOURCE"], "tests/formats", version), cls.own / version)
        # The tool gets a copy of its own, so that it too meets the -wal file.
        shutil.copytree(cls.own, cls.folder / "tool")
        for version in ("v1", "v2"):
            used.clear()
            cls.read_folder(version)
            cls.used[version] = set(used)

    @classmethod
    def read_folder(cls, version: str) -> None:
        def named(pattern: str) -> dict[str, Path]:
            return {str(path.relative_to(cls.own)): path for path in (cls.own / version).rglob(pattern)}
        for name, path in named("*.stele").items():
            cls.worlds[name] = read_stele(path)
        for name, path in named("*.journal").items():
            cls.journals[name] = read_journal(path)
            cls.worlds.update({f"{name}@{place}": world for place, world in cls.journals[name].worlds.items()})
        for name, path in named("*.json").items():
            document = cls.documents[name] = json.loads(path.read_text())
            by_entity(document.get("origins", []))
            if document["format"] == "stele-diff":
                base, result = (str(Path(name).parent / one) for one in DIFFS[name])
                cls.patched.append((apply_diff(cls.worlds[base].state, document), result))
        for path in named("deltas.txt").values():
            for name, base, result in map(str.split, path.read_text().splitlines()):
                made = read_network_delta(cls.own / version / name, cls.worlds[f"{version}/{base}"])
                cls.deltas.append((made, f"{version}/{result}"))

    def tool(self, *arguments: str) -> bytes:
        return subprocess.check_output([Path(os.environ["BUILD"], "bin/stele").resolve(), *arguments], cwd=self.folder / "tool")

    def documents_of(self, kind: str) -> dict[str, Any]:
        return {name: document for name, document in self.documents.items() if document["format"] == kind}

    def test_every_file_is_read(self) -> None:
        source = Path(os.environ["SOURCE"], "tests/formats")
        deltas = [f"v2/{line.split()[0]}" for line in (source / "v2/network/deltas.txt").read_text().splitlines()]
        documents = [name for kind in ("world", "diff", "merge") for name in self.documents_of(f"stele-{kind}")]
        stored = {str(path.relative_to(source)) for path in source.glob("v*/**/*") if path.is_file() and path.suffix != ".txt"}
        self.assertEqual({re.sub(r"-(wal|shm)$", "", name) for name in stored},
                         {*(name for name in self.worlds if "@" not in name), *self.journals, *deltas, *documents})

    def test_hashes(self) -> None:
        listed = {str((path.parent / name).relative_to(self.own)): int(digits, 16) for path in self.own.glob("v*/**/hashes.txt")
                  for digits, name in map(str.split, path.read_text().splitlines())}
        for name, expected in listed.items():
            # Only pages have a hash. Another test shows that a JSON world equals the .stele file beside it.
            self.assertEqual(self.worlds[name.replace(".json", ".stele")].hash, expected, name)
        self.assertLessEqual({name for name in self.worlds if "@" in name and "crashed" not in name}, set(listed))

    def test_todays_files_have_the_hashes_that_they_state(self) -> None:
        today = self.folder / "today"
        subprocess.check_output([Path(os.environ["BUILD"], "bin/stele_tests"), "[.write]"],
                                env={**os.environ, "STELE_FILES": today})
        for path in today.rglob("*.journal"):
            self.assertEqual(read_journal(path).hashes, self.journals[f"v2/{path.relative_to(today)}"].hashes, path)
        for path in today.glob("*/*.stele"):
            self.assertIn(read_stele(path).hash, {world.hash for world in self.worlds.values()}, path)

    def test_worlds_are_those_of_the_tool(self) -> None:
        for name, world in self.worlds.items():
            with self.subTest(name):
                self.compare(world, json.loads(self.tool("convert", name, "-")))

    def test_saved_json_is_the_same_world(self) -> None:
        for name, document in self.documents_of("stele-world").items():
            with self.subTest(name):
                world = self.worlds[name.replace(".json", ".stele")]
                self.assertEqual(by_entity(world.origins), by_entity(document.get("origins", [])))
                self.compare(world, document)

    def test_diffs_lead_to_their_worlds(self) -> None:
        self.assertEqual(len(self.patched), len(DIFFS))
        for made, expected in self.patched:
            with self.subTest(expected):
                self.compare_states(made, self.worlds[expected].state)

    def compare(self, world: World, document: dict[str, Any]) -> None:
        self.assertEqual({key: text(value) for key, value in world.metadata.items()}, document.get("metadata", {}))
        self.compare_states(world.state, read_json_world(document))

    def compare_states(self, one: State, other: State) -> None:
        for part in ("schema", "sources", "tables", "free_slots"):
            self.assertEqual(getattr(one, part), getattr(other, part), part)
        self.assertEqual(one.entities.keys(), other.entities.keys())
        for key, entity in one.entities.items():
            self.assertEqual(exactly(entity), exactly(other.entities[key]), key)
        self.assertEqual(exactly([one.resources, one.unread]), exactly([other.resources, other.unread]))

    def test_ticks_are_those_of_the_tool(self) -> None:
        for name, journal in self.journals.items():
            with self.subTest(name):
                ticks = json.loads(self.tool("log", name, "--json"))["ticks"]
                self.assertEqual(journal.hashes, {one["tick"]: int(one["hash"], 16) for one in ticks})
                self.assertEqual(exactly(journal.inputs), exactly({one["tick"]: one["inputs"] for one in ticks}))
                for mark, tick in journal.marks.items():
                    self.assertEqual(int(self.tool("hash", f"{name}@{mark}"), 16), journal.hashes[tick])

    def test_network_deltas_lead_to_their_worlds(self) -> None:
        self.assertEqual(len(self.deltas), 6)
        for made, expected in self.deltas:
            self.assertEqual((made.hash, made.metadata), (self.worlds[expected].hash, self.worlds[expected].metadata))

    def test_standard_types_have_their_documented_forms(self) -> None:
        world = self.worlds["v2/types/caravan.stele"].state
        wagon, driver = (world.entities[one]["components"] for one in ("1v0", "2v0"))
        self.assertEqual((wagon["Status"], driver["Status"]), ({"value": ["burning", 16, "frozen"]}, {"value": []}))
        self.assertEqual(wagon["Stores"], {
            "stock": [{"key": "iron", "value": 5}, {"key": "iron", "value": 2}, {"key": "salt", "value": 1}],
            "debts": [{"key": 1, "value": 30}, {"key": 7, "value": 10}, {"key": 7, "value": 20}],
            "coins": [1, 5, 5], "chores": [9, 4, 4, 1]})
        self.assertEqual(world.resources["Diary"], {
            "rest": {"milliseconds": 1500}, "march": {"minutes": 90}, "frames": {"ticks_of_1_over_60_s": -7},
            "dawn": {"since_1970": {"seconds": 86400}}, "noon": {"since_1970": {"seconds": -1, "nanoseconds": 999999999}},
            "alarm": {"since_epoch": {"milliseconds": 42}}, "date": {"year": 1271, "month": 5, "day": 9}})
        self.assertEqual(driver["Driver"], {
            "plan": {"Steps": {"all": [{"Dig": {"depth": 3}}, None, {"Task": {}}, {"Steps": {"all": []}}]}},
            "wage": -12, "motto": "Onward", "nothing": None, "papers": {"first": True, "second": 2, "third": "1v0"},
            "heading": {"real": 0.5, "imag": -1}, "name": "Zo\u00eb \U0001f42b", "portrait": "faces/zoe.png"})

    def test_engines_draw_what_the_game_drew(self) -> None:
        dice = self.worlds["v2/types/caravan.stele"].state.resources["Dice"]
        self.assertEqual(len(dice["draws"]), 5)
        for field, numbers in dice["draws"]:
            self.assertEqual(list(itertools.islice(draws(dice[field]), 30)), numbers, field)

    def test_slots_have_their_names_and_keys(self) -> None:
        odd, long = (f"v2/slots/{stem_of(slot)}" for slot in ("Sp\u00e4ter/1".encode(), b"z" * 200))
        newest, backup = (self.worlds[odd + ending].metadata for ending in (".stele", ".backup-1.stele"))
        self.assertEqual(self.worlds[long + ".stele"].metadata["stele.slot"], b"z" * 200)
        self.assertEqual(newest["stele.thumbnail"], b"\1\2")
        self.assertEqual((backup["stele.number"], newest["stele.number"]), (b"1", b"2"))
        self.assertEqual(int(newest["stele.order"]), max(int(newest["stele.time"]), int(backup["stele.order"]) + 1))

    def test_a_registry_has_its_layout(self) -> None:
        first = self.worlds["v2/entt/registry.stele"].state.resources
        self.assertEqual(first["EnTT"], {"index_bits": 20})
        self.assertEqual(first["stele.layout"], {
            "free_list": [9, 1, 8], "next_index": 20, "holes": [["Body", [2, 7]]],
            "groups": [[{"with": ["Label", "Body"], "without": ["Pinned"]}, [5, 2, 11, 0, 3]]]})

    def test_merges_have_their_conflicts(self) -> None:
        unchecked = self.documents_of("stele-merge")

        def conflict(name: str, *keys: str) -> list[Any]:
            only, = unchecked.pop(name if name.endswith(".json") else f"v2/merges/{name}.json")["conflicts"]
            return [only.get(key) for key in ("kind", "choice", *keys)]
        for version in ("v1", "v2"):
            values = [self.worlds[f"{version}/{name}.stele"].state.entities["4v0"]["components"]["Spot"]["x"]
                      for name in ("world", "ours", "theirs")]
            self.assertEqual(conflict(f"{version}/merge.json", "entity", "component", "field", "base", "ours", "theirs"),
                             ["value", "theirs", "4v0", "Spot", "x", *values])
        self.assertEqual(conflict("insert", "base", "ours", "theirs"), ["insert", "both", None, ["green"], ["white"]])
        self.assertEqual(conflict("new_field", "ours", "theirs"), ["new_field", {"value": 35}, 9, 0])
        self.assertEqual(conflict("identity"), ["identity", "ours"])
        self.assertEqual(conflict("multimap", "field"), ["value", "theirs", 'stock[key="iron"].value'])
        newer = {"version": 2, "modules": {}, "hash": f"{self.worlds['v2/merges/version_ours.stele'].hash:016x}"}
        self.assertEqual(conflict("version", "ours"), ["version", "theirs", newer])
        self.assertEqual(unchecked, {})

    def test_origins_are_those_of_the_tool(self) -> None:
        lines = ["1v0-2v0 found 00000000000000aa", "3v1 spawned 00000000000000bb", "200v0 spawned 00000000000000cc as 3v1",
                 "201v0 found 00000000000000aa as 3v1 despawned"]
        (self.folder / "tool/origins.json").write_text(json.dumps({
            "format": "stele-world", "version": 2, "entities": [{"id": one} for one in ("1v0", "2v0", "3v1", "200v0")],
            "origins": lines}))
        self.tool("convert", "origins.json", "origins.stele")
        self.assertEqual(read_stele(self.folder / "tool/origins.stele").origins, lines)
        self.assertEqual(json.loads(self.tool("convert", "origins.stele", "-"))["origins"], lines)

    def test_recursive_types_are_those_of_the_tool(self) -> None:
        def node(name: str, next: Any = None, below: Any = ()) -> dict[str, Any]:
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
        self.assertEqual(world.state.entities["1v0"]["components"]["Tree"], tree)
        self.compare(world, json.loads(self.tool("convert", "tree.stele", "-")))

    def test_the_manuals_example_is_a_saved_file(self) -> None:
        page = Path(os.environ["SOURCE"], "docs/binary-formats.md").read_text()
        data, world = (self.own / "v2/origins/base.stele").read_bytes(), self.worlds["v2/origins/base.stele"]
        sizes = [size for _, size, _ in world.header.blocks]
        blocks = [zstandard.decompress(data[-sum(sizes[nth:]):][:size]) for nth, size in enumerate(sizes)]
        shown = [bytes.fromhex("".join(line.split("  ")[0] for line in dump.splitlines()))
                 for dump in re.findall(r"```text\n(.*?)```", page, re.S)]
        self.assertEqual(shown, [data[:24], *blocks])
        table, = world.sections
        hashes = [*(one for column in table.columns for one in (page_words(column[0][0])[0], column_hash(column))),
                  shape_hash(table), section_hash(table), world.hash]
        self.assertEqual(re.findall(r"\| `([0-9a-f]{16})` \|", page), [f"{one:016x}" for one in hashes])

    def test_the_manuals_json_is_a_world_and_its_diff(self) -> None:
        page = Path(os.environ["SOURCE"], "docs/formats.md").read_text()
        world, changes = re.findall(r"```json\n(.*?)```", page, re.S)
        for name, shown in (("shown.json", world), ("shown_diff.json", changes)):
            (self.folder / "tool" / name).write_text(shown)
        self.tool("patch", "shown.json", "shown_diff.json", "-o", "shown.stele")
        self.compare_states(read_stele(self.folder / "tool/shown.stele").state,
                            apply_diff(read_json_world(json.loads(world)), json.loads(changes)))

    def test_the_files_use_every_feature(self) -> None:
        self.assertEqual(SINCE_VERSION_1 - self.used["v1"], set())
        self.assertEqual(SINCE_VERSION_2 - self.used["v2"], set())


if __name__ == "__main__":
    unittest.main()
