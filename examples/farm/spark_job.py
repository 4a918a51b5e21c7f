"""Makes a heat map of where prey were caught in a folder of hunt's recordings, with Spark.

It reads JOURNALS/*.journal, and writes their positions to OUT/positions.parquet and the answer to OUT/heat_map.csv. OUT
must not exist yet. Every worker must have the stele tool, and see both folders under the same paths. The exit status is 1
if some journals were left out, and 2 if there is no answer.
"""
import argparse
import csv
import json
import re
import shutil
import subprocess
import sys
import traceback
from collections import defaultdict
from dataclasses import dataclass
from functools import reduce
from pathlib import Path

from pyspark.sql import DataFrame, SparkSession
from pyspark.sql.types import BooleanType, DecimalType, DoubleType, LongType, StringType, StructField, StructType

Columns = tuple[tuple[str, str], ...]


@dataclass
class Export:
    journal: Path
    file: Path
    # The name and type of each column, as the tool reports them.
    columns: Columns = ()
    # Why the journal is left out, if it is.
    problem: str = ""


def run_export(stele: str, type_name: str, journal: Path, file: Path) -> Export:
    """Runs on a worker. The tool writes a file whole or not at all, so Spark can safely run this again."""
    command = [stele, "export", str(journal), f"--states={type_name}", f"--recording={journal.name}", "--json", "-o", str(file)]
    done = subprocess.run(command, capture_output=True, encoding="utf-8")
    if done.returncode != 0:
        return Export(journal, file, problem=done.stderr.strip() or f"stele ended with status {done.returncode}")
    report = json.loads(done.stdout)
    if "ticks_without_world" in report:
        return Export(journal, file, problem="it is an input journal, and the question needs every tick")
    if not all(report["columns"].get(name) in ("BIGINT", "DOUBLE") for name in ("x", "y")):
        return Export(journal, file, problem="its Position has no numbers called x and y")
    return Export(journal, file, tuple(report["columns"].items()))


def pattern_for(path: Path) -> str:
    """Spark reads a path as a pattern, and looks on the cluster's own file system unless it is told otherwise."""
    return "file:" + re.sub(r"[][{}*?\\]", r"\\\g<0>", str(path))


def read_exports(spark: SparkSession, exports: list[Export]) -> DataFrame:
    """Recordings of different builds can have different columns. A column that a recording lacks is NULL in its rows."""
    types = {"BOOLEAN": BooleanType(), "BIGINT": LongType(), "DECIMAL(20,0)": DecimalType(20, 0), "DOUBLE": DoubleType(),
             "STRING": StringType()}
    files: dict[Columns, list[str]] = defaultdict(list)
    kinds: dict[str, set[str]] = defaultdict(set)
    for export in exports:
        files[export.columns].append(pattern_for(export.file))
        for name, kind in export.columns:
            kinds[name.lower()].add(kind)

    def field(name: str, kind: str) -> StructField:
        """Spark can unite different kinds of number. Where builds differ by more than that, the column is text."""
        others = kinds[name.lower()]
        fits = others == {kind} or others <= {"BIGINT", "DECIMAL(20,0)", "DOUBLE"}
        return StructField(name, types[kind if fits else "STRING"])

    # By default, Spark refuses a text of more than 20 million characters.
    reader = spark.read.options(mode="FAILFAST", maxStringLen=2**31 - 1)
    frames = [reader.json(paths, StructType([field(*column) for column in columns]))
              for columns, paths in files.items()]
    return reduce(lambda some, more: some.unionByName(more, allowMissingColumns=True), frames)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("journals", metavar="JOURNALS", type=Path)
    parser.add_argument("out", metavar="OUT", type=Path)
    parser.add_argument("--stele", default="stele", help="the tool, if it is not on the workers' PATH")
    arguments = parser.parse_args()
    journals = sorted(arguments.journals.resolve().glob("*.journal"))
    out = arguments.out.resolve()
    if not journals:
        parser.error(f"{arguments.journals} has no files called *.journal")
    if out.exists():
        parser.error(f"{arguments.out} exists already")
    folder = out / "exports"
    folder.mkdir(parents=True)

    spark = SparkSession.builder.appName("stele heat map").getOrCreate()
    stele = arguments.stele
    # Each journal is a task of its own, so that a long one holds up no others.
    tasks = spark.sparkContext.parallelize(list(enumerate(journals)), len(journals))
    exports = tasks.map(lambda task: run_export(stele, "Position", task[1], folder / f"{task[0]}.jsonl.gz")).collect()
    for export in exports:
        if export.problem:
            print(f"left out {export.journal.name!r}: {export.problem}", file=sys.stderr)
    good = [export for export in exports if not export.problem]
    if not good:
        print("no journal could be exported", file=sys.stderr)
        return 2

    parquet = out / "positions.parquet"
    read_exports(spark, good).write.parquet(f"file:{parquet}")
    shutil.rmtree(folder)
    spark.read.parquet(pattern_for(parquet)).createOrReplaceTempView("positions")
    answer = spark.sql(Path(__file__).with_name("heat_map.sql").read_text(encoding="utf-8"))
    rows = [answer.columns, *answer.collect()]
    # The answer is not printed, because spark-submit mixes a job's errors into its output.
    with (out / "heat_map.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows(rows)
    return 0 if len(good) == len(exports) else 1


if __name__ == "__main__":
    try:
        sys.exit(main())
    except Exception:
        # Python's own status for this is 1.
        traceback.print_exc()
        sys.exit(2)
