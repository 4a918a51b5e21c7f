"""`stele serve` over HTTP, with no browser. CTest sets SOURCE and BUILD."""
import contextlib
import http.client
import json
import os
import re
import shutil
import signal
import socket
import subprocess
import tempfile
import time
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import urlencode, urlsplit

PROGRAMS = Path(os.environ["BUILD"]) / "bin"
PATIENCE = 60


def eventually(condition):
    """Its first result that is true."""
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise AssertionError("it never happened")
        time.sleep(0.01)
    return result


class Server:
    """A running `stele serve`, and a connection to it."""

    def __init__(self, process):
        self.process = process
        self.address = process.stdout.readline().removesuffix("\n")
        if not self.address:
            raise AssertionError(process.stderr.read())
        parts = urlsplit(self.address)
        self.host, self.port, self.path = parts.netloc, parts.port, parts.path
        self.connection = self.connect()

    def connect(self):
        return http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE)

    def request(self, path, method="GET", headers=None, connection=None):
        connection = connection or self.connection
        connection.request(method, path, headers=headers or {})
        response = connection.getresponse()
        response.text = response.read().decode()
        return response

    def exchange(self, *pieces):
        """All that it sends until it hangs up. Each piece but the first is sent once it has begun to answer."""
        received = b""
        with socket.create_connection(("127.0.0.1", self.port), PATIENCE) as raw, contextlib.suppress(ConnectionError):
            for piece in pieces:
                raw.sendall(piece.encode())
                received += raw.recv(65536)
            while more := raw.recv(65536):
                received += more
        return received.decode()

    def question(self, **members):
        return self.path + "ask?" + urlencode({"q": json.dumps({key: str(value) for key, value in members.items()})})

    def outline(self):
        return json.loads(self.request(self.question(ask="outline")).text)

    def frames(self, tick=0, connection=None):
        """The whole world at a tick, as the page gets it."""
        return self.request(self.question(ask="frames", tick=tick), connection=connection).text

    def hash(self, tick=0, connection=None):
        return json.loads(self.frames(tick, connection).split("\n")[0])["have"].split("-")[1]


class ServerTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.write("a.json", 1)
        self.write("b.json", 2)

    def write(self, name, hp, entity="1v0"):
        """In place. For one digit of `hp` it always has the same size."""
        schema = {"components": {"Unit": {"fields": [{"name": name, "type": "i32"} for name in ("hp", "number")]}}}
        entities = [{"id": entity, "components": {"Unit": {"hp": hp, "number": 7}}}]
        world = {"format": "stele-world", "version": 1, "schema": schema, "entities": entities}
        (self.folder / name).write_text(json.dumps(world))

    def stele(self, *words, status=0):
        done = subprocess.run([PROGRAMS / "stele", *words], cwd=self.folder, capture_output=True, encoding="utf-8",
                              timeout=PATIENCE)
        self.assertEqual(done.returncode, status, done.stderr)
        if status == 2:
            self.assertEqual(done.stdout, "")
        return (done.stderr if status == 2 else done.stdout).strip()

    def start(self, program, *words, **options):
        process = subprocess.Popen([PROGRAMS / program, *words], cwd=self.folder, encoding="utf-8",
                                   stdout=subprocess.PIPE, stderr=subprocess.PIPE, **options)
        self.addCleanup(process.communicate)
        self.addCleanup(process.kill)
        return process

    def serve(self, *words, opens=False, **options):
        server = Server(self.start("stele", "serve", *words, *([] if opens else ["--no-open"]), **options))
        self.addCleanup(server.connection.close)
        return server

    def refusal(self, *words):
        return self.stele("serve", "--no-open", *words, status=2)

    def assert_shows(self, server, world, tick=0):
        self.assertEqual(server.hash(tick), self.stele("hash", world))
        self.assertEqual(server.outline()["complaint"], "")


class Requests(ServerTest):
    def test_it_serves_the_page_and_its_answers_at_a_new_secret_address(self):
        server = self.serve("a.json")
        self.assertRegex(server.address, r"^http://127\.0\.0\.1:\d+/[0-9a-f]{32}/$")
        self.assertNotEqual(self.serve("a.json").path, server.path)
        page = server.request(server.path)
        self.assertEqual((page.status, page.headers["Content-Type"]), (200, "text/html; charset=utf-8"))
        self.assertTrue(page.text.startswith("<!DOCTYPE html>"))
        head = server.request(server.path, "HEAD")
        self.assertEqual((head.status, int(head.headers["Content-Length"])), (200, len(page.text.encode())))
        self.assert_shows(server, "a.json")
        for query in ("", "?q=", "?q=%7B", "?q=%FF%00", "?q=" + "%5B" * 2000):
            self.assertIn("error", json.loads(server.request(server.path + "ask" + query).text))

    def test_every_request_needs_the_whole_secret(self):
        server = self.serve("a.json")
        secret = server.path.strip("/")
        for path in ("/", "/ask", f"/{secret[:-1]}/", f"/{secret}0/", f"/x{secret[1:]}/", f"/{secret[:-1]}x/ask"):
            response = server.request(path)
            self.assertEqual(response.status, 403, path)
            self.assertNotIn(secret, response.text + str(response.headers))

    def test_it_refuses_any_other_host(self):
        server = self.serve("a.json")
        for host in (f"other.invalid:{server.port}", f"localhost:{server.port}", "127.0.0.1", server.host + "0", ""):
            self.assertEqual(server.request(server.path, headers={"Host": host}).status, 403, host)
        for hosts in ("", f"Host: {server.host}\r\nHost: other.invalid\r\n"):
            self.assertRegex(server.exchange(f"GET {server.path} HTTP/1.1\r\n{hosts}\r\n"), "^HTTP/1.1 40[03]")

    def test_it_serves_no_file(self):
        server = self.serve("a.json")
        for name in ("a.json", "b.json", "../b.json", "%2e%2e/b.json", str(self.folder / "b.json"), "ask/", "ask%00"):
            self.assertEqual(server.request(server.path + name).status, 404, name)

    def test_it_takes_only_get_and_head(self):
        server = self.serve("a.json")
        for method in ("POST", "PUT", "DELETE", "PATCH", "OPTIONS"):
            response = server.request(server.question(ask="outline"), method)
            self.assertEqual((response.status, response.headers["Allow"]), (405, "GET, HEAD"))

    def test_a_body_is_neither_awaited_nor_taken_for_a_request(self):
        server = self.serve("a.json")
        body = f"GET {server.path} HTTP/1.1\r\nHost: {server.host}\r\n\r\n"
        for method, status in (("POST", "405"), ("GET", "400"), ("HEAD", "400")):
            head = f"{method} {server.path} HTTP/1.1\r\nHost: {server.host}\r\nContent-Length: {len(body)}\r\n\r\n"
            self.assertEqual(re.findall(r"HTTP/1.1 (\d+)", server.exchange(head, body)), [status], method)

    def test_no_response_may_be_kept_framed_or_shared(self):
        server = self.serve("a.json")
        expected = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff", "Referrer-Policy": "no-referrer",
                    "X-Frame-Options": "DENY", "Content-Security-Policy": "frame-ancestors 'none'",
                    "Cross-Origin-Resource-Policy": "same-origin", "Access-Control-Allow-Origin": None}
        for path in (server.path, server.question(ask="outline"), server.path + "other", "/"):
            headers = server.request(path).headers
            self.assertEqual({name: headers[name] for name in expected}, expected)

    def test_responses_are_whole_and_not_compressed(self):
        server = self.serve("a.json")
        for path in (server.path, server.question(ask="outline"), "/"):
            plain = server.request(path)
            for headers in ({"Accept-Encoding": "gzip, br, zstd"}, {"Range": "bytes=2-5,900000000-"}):
                response = server.request(path, headers=headers)
                self.assertEqual((response.status, response.text), (plain.status, plain.text))

    def test_one_connection_lasts_for_many_requests(self):
        server = self.serve("a.json")
        server.outline()
        first = server.connection.sock
        for _ in range(300):
            server.outline()
            self.assertIs(server.connection.sock, first)

    def test_many_connections_are_answered_at_once(self):
        self.stele("record", "run.journal", "a.json", "b.json")
        server = self.serve("run.journal")

        def play(_):
            with contextlib.closing(server.connect()) as connection:
                return [server.hash(tick % 2, connection) for tick in range(20)]
        with ThreadPoolExecutor(6) as pool:
            played = list(pool.map(play, range(6)))
        self.assertEqual(played, [[self.stele("hash", "a.json"), self.stele("hash", "b.json")] * 10] * 6)


class Process(ServerTest):
    def test_it_listens_on_the_loopback_address_alone(self):
        process = Path("/proc") / str(self.serve("a.json").process.pid)
        if not process.exists():
            self.skipTest("this system has no /proc")
        own = {os.readlink(link) for link in (process / "fd").iterdir()}
        rows = [line.split() for table in (process / "net").glob("tcp*") for line in table.read_text().splitlines()[1:]]
        self.assertEqual([row[1].split(":")[0] for row in rows if f"socket:[{row[9]}]" in own], ["0100007F"])

    def test_a_port_is_never_shared(self):
        port = self.serve("a.json").port
        self.assertIn(f"port {port} is taken", self.refusal("a.json", "--port", str(port)))
        with self.assertRaises(OSError):
            socket.create_server(("127.0.0.1", port), reuse_port=True).close()
        with socket.create_server(("127.0.0.1", 0), reuse_port=True) as other:
            self.assertIn("is taken", self.refusal("a.json", "--port", str(other.getsockname()[1])))

    def test_ctrl_c_ends_it_and_frees_its_port_and_leaves_the_files_as_they_were(self):
        self.stele("record", "run.journal", "a.json", "b.json")
        self.stele("convert", "a.json", "a.stele")

        def files():
            return {path.name: (path.read_bytes(), path.stat().st_mtime_ns) for path in self.folder.iterdir()}
        before, port = files(), []
        for words in (["run.journal"], ["run.journal", "run.journal"], ["a.stele", "run.journal@1"]):
            # Whatever runs the tests may be ignoring the signal.
            server = self.serve(*words, *port, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
            self.assertEqual(server.hash(1), self.stele("hash", "b.json"))
            server.process.send_signal(signal.SIGINT)
            self.assertEqual(server.process.wait(PATIENCE), -signal.SIGINT)
            self.assertEqual(server.process.stdout.read() + server.process.stderr.read(), "")
            self.assertEqual(files(), before)
            port = ["--port", str(server.port)]

    def with_opener(self, script):
        """An environment in which this script is all that there is to open a browser."""
        for name in ("xdg-open", "open"):
            (self.folder / name).write_text("#!/bin/sh\n" + script)
            (self.folder / name).chmod(0o755)
        return {**os.environ, "PATH": str(self.folder)}

    def test_the_browser_gets_the_address_in_a_private_file(self):
        environment = self.with_opener('echo noise; echo "$# $1" >>opened\n')
        opened = self.folder / "opened"
        self.serve("a.json", env=environment).outline()
        server = self.serve("a.json", opens=True, env=environment)
        count, name = eventually(lambda: opened.exists() and opened.read_text().split())
        file = Path(name)
        self.assertEqual((count, file.parent.stat().st_mode & 0o777), ("1", 0o700))
        self.assertIn(f'url=http://{server.host}{server.path}"', file.read_text())
        server.outline()
        eventually(lambda: not file.parent.exists())
        server.process.terminate()
        self.assertEqual(server.process.stdout.read() + server.process.stderr.read(), "")

    def test_the_file_for_the_browser_goes_with_the_server(self):
        server = self.serve("a.json", opens=True, env=self.with_opener('echo "$1" >told\n'))
        told = self.folder / "told"
        file = Path(eventually(lambda: told.exists() and told.read_text().strip()))
        server.process.terminate()
        self.assertEqual((server.process.wait(), file.parent.exists()), (-signal.SIGTERM, False))

    def test_a_browser_that_does_not_start_is_only_a_remark(self):
        for environment in ({**os.environ, "PATH": str(self.folder / "nothing")}, self.with_opener("exit 3\n")):
            server = self.serve("a.json", opens=True, env=environment)
            self.assertIn("cannot start a browser", server.process.stderr.readline())
            self.assert_shows(server, "a.json")


class Inputs(ServerTest):
    def test_it_takes_every_spelling_of_a_world(self):
        self.stele("record", "run.journal", "a.json", "b.json", "--mark", "end")
        self.assert_shows(self.serve("run.journal@0"), "a.json")
        self.assert_shows(self.serve("run.journal@end"), "b.json")
        for name in ("-", "/dev/stdin"):
            reader, writer = os.pipe()
            os.write(writer, (self.folder / "a.json").read_bytes())
            os.close(writer)
            server = self.serve("b.json", name, stdin=reader)
            os.close(reader)
            self.write("b.json", 3)
            self.assert_shows(server, "a.json")

    def test_two_worlds_are_compared_with_the_filters_and_keys(self):
        self.write("moved.json", 1, entity="2v0")
        outline = self.serve("a.json", "b.json", "--ignore", "Unit.hp").outline()
        self.assertEqual([outline[key] for key in ("kind", "title", "note")],
                         ["diff", "a.json -> b.json", "Compared with --ignore Unit.hp"])
        self.assertIn("2v0", self.serve("a.json", "moved.json").frames())
        self.assertNotIn("2v0", self.serve("a.json", "moved.json", "--key", "Unit.number").frames())

    def test_two_journals_open_at_their_first_difference(self):
        self.stele("record", "one.journal", "a.json", "a.json", "a.json", "a.json")
        self.stele("record", "two.journal", "a.json", "b.json", "a.json", "b.json")
        for words, tick in (([], "1"), (["--from", "2"], "3"), (["--ignore", "Unit.hp"], None)):
            self.assertEqual(self.serve("one.journal", "two.journal", *words).outline().get("difference"), tick)

    def test_a_range_chooses_the_ticks(self):
        self.stele("record", "run.journal", *["a.json"] * 5)
        self.assertEqual(self.serve("run.journal", "--from", "1", "--to", "3").outline()["ticks"], [["1", "4"]])
        self.assertEqual(self.serve("run.journal", "--last", "2").outline()["ticks"], [["3", "5"]])

    def test_bad_input_is_refused_before_an_address_is_printed(self):
        self.stele("record", "run.journal", "a.json")
        (self.folder / "cut.json").write_text('{"format": ')
        for words, said in (("missing.stele", "missing.stele: no such file"), ("a.json cut.json", "cut.json"),
                            ("- -", "only once"), ("run.journal@9", "9"), ("run.journal --from 9", "9"),
                            ("a.json run.journal", "choose one of its ticks"), ("a.json --last 1", "whole journal"),
                            ("a.json --type Unit", "need a journal or two worlds"),
                            ("a.json --key Unit.hp", "two worlds"), ("a.json --type Nothing", "Nothing"),
                            ("a.json b.json a.json", "a.json"), ("a.json --limit max_file_bytes=9", "max_file_bytes"),
                            *((f"a.json --port {port}", "--port takes") for port in ("0", "65536", "http", "+80"))):
            self.assertIn(said, self.refusal(*words.split()), words)


class Changes(ServerTest):
    def test_a_save_that_is_replaced_is_reloaded(self):
        self.stele("convert", "a.json", "slot.stele")
        server = self.serve("slot.stele")
        version = server.outline()["version"]
        self.assertEqual(server.outline()["version"], version)
        self.stele("convert", "b.json", "slot.stele")
        self.assertNotEqual(server.outline()["version"], version)
        self.assert_shows(server, "b.json")

    def test_a_save_that_is_overwritten_is_reloaded_even_with_its_old_size_and_time(self):
        server = self.serve("b.json", "a.json")
        old = (self.folder / "a.json").stat()
        self.write("a.json", 5)
        os.utime(self.folder / "a.json", ns=(old.st_atime_ns, old.st_mtime_ns))
        self.assert_shows(server, "a.json")

    def test_the_old_world_stays_until_the_file_is_good_again(self):
        server, path = self.serve("a.json"), self.folder / "a.json"
        for hp, spoil in enumerate((path.unlink, lambda: path.write_text("{"), lambda: path.write_text(""),
                                    lambda: (path.unlink(), os.mkfifo(path))), 3):
            old = server.hash()
            spoil()
            for _ in range(2):
                self.assertIn("a.json", server.outline()["complaint"])
                self.assertEqual(server.hash(), old)
            path.unlink(missing_ok=True)
            self.write("a.json", hp)
            self.assert_shows(server, "a.json")

    def test_a_journal_that_is_replaced_or_overwritten_is_opened_again(self):
        for put in (os.replace, shutil.copyfile):
            for name, world in (("run.journal", "a.json"), ("other.journal", "b.json")):
                (self.folder / name).unlink(missing_ok=True)
                self.stele("record", name, world, world)
            whole, tick = self.serve("run.journal"), self.serve("run.journal@1")
            self.assert_shows(whole, "a.json", 1)
            put(self.folder / "other.journal", self.folder / "run.journal")
            self.assert_shows(whole, "b.json", 1)
            self.assert_shows(tick, "b.json")

    def test_a_range_is_chosen_again_in_the_new_journal(self):
        self.stele("record", "run.journal", *["a.json"] * 9)
        self.stele("record", "other.journal", *["b.json"] * 3)
        server = self.serve("run.journal", "--last", "2")
        os.replace(self.folder / "other.journal", self.folder / "run.journal")
        self.assertEqual(server.outline()["ticks"], [["1", "3"]])

    def test_a_flight_recorder_that_drops_the_known_ticks_is_not_opened_again(self):
        self.stele("record", "run.journal", "a.json")
        server = self.serve("run.journal")
        version = server.outline()["version"]
        self.stele("record", "run.journal", "b.json", "a.json")
        self.stele("trim", "run.journal", "--from", "2")
        self.assertEqual(server.outline()["version"], version)
        dropped = server.request(server.question(ask="when", condition="Unit.hp>0", first="0", end="2")).text
        self.assertEqual(json.loads(dropped), {"complete": False, "held": False})

    def test_a_journal_that_grows_is_followed_and_not_opened_again(self):
        self.stele("record", "run.journal", "a.json")
        server = self.serve("run.journal")
        version = server.outline()["version"]
        for end in range(2, 5):
            self.stele("record", "run.journal", "b.json")
            outline = server.outline()
            self.assertEqual((outline["ticks"], outline["version"]), ([["0", str(end)]], version))
        self.assert_shows(server, "b.json", 3)

    def test_the_page_hears_of_the_missing_file_when_another_log_lies_in_its_place(self):
        self.stele("record", "run.journal", "a.json")
        server = self.serve("run.journal")
        game = self.start("hunt", "--until", "1000000", "--record", "other.journal")
        log = self.folder / "other.journal-wal"
        eventually(lambda: log.exists() and log.stat().st_size > 500_000)
        game.kill()
        game.wait()
        (self.folder / "run.journal").unlink()
        log.rename(self.folder / "run.journal-wal")
        self.assertEqual(server.outline(), {"error": "run.journal: no such file"})
        (self.folder / "other.journal").rename(self.folder / "run.journal")
        self.assertEqual(server.outline()["complaint"], "")

    def test_a_game_that_starts_a_new_recording_is_followed(self):
        self.stele("record", "run.journal", "a.json")
        whole, tick = self.serve("run.journal"), self.serve("run.journal@0")
        (self.folder / "run.journal").unlink()
        self.assertIn("no such file", whole.outline()["complaint"])
        game = self.start("hunt", "--until", "1000000", "--record", "run.journal")

        def follows():
            outlines = whole.outline(), tick.outline()
            troubled = any(one.get("error") or one["complaint"] for one in outlines)
            return not troubled and any(int(end) > 3 for _, end in outlines[0]["ticks"])
        eventually(follows)
        self.assert_shows(whole, "run.journal@2", 2)
        self.assert_shows(tick, "run.journal@0")
        self.assertIsNone(game.poll())


if __name__ == "__main__":
    unittest.main()
