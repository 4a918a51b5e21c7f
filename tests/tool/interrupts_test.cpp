// Linux can signal a process at the moment that it touches a folder, so these need no timing.
#ifdef __linux__

#include "tool/files.hpp"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

namespace test::tool::interrupts {

struct Interrupted : Files {
    /// Runs the tool, which gets `signal` at the first `event` in the folder. Returns the signal
    /// that ended it, or else 0 for success and -1 for failure.
    [[nodiscard]] int ended_by(const std::string& words, int signal, int event,
                               void (*handler)(int) = SIG_DFL) const {
        const std::string line =
            "PATH='" STELE_PROGRAMS "':$PATH; exec stele " + words + " >/dev/null";
        const std::filesystem::path folder = *this / "";
        const pid_t child = fork();
        REQUIRE(child >= 0);
        if (child == 0) {
            std::signal(signal, handler);
            const int watched = open(folder.c_str(), O_RDONLY);
            if (fchdir(watched) == 0 && fcntl(watched, F_SETSIG, signal) == 0 &&
                fcntl(watched, F_NOTIFY, event) == 0) {
                execl("/bin/sh", "sh", "-c", line.c_str(), nullptr);
            }
            _exit(1);
        }
        int status = 0;
        REQUIRE(waitpid(child, &status, 0) == child);
        if (WIFSIGNALED(status)) return WTERMSIG(status);
        return status == 0 ? 0 : -1;
    }
};

TEST_CASE_METHOD(Interrupted, "an interrupt leaves an output as it was, and no temporary file",
                 "[tool]") {
    write("fix", output("stele diff a.stele b.stele --json", 1));
    write("old", "old");
    write("old.csv", "old");
    const std::vector<std::string> before = names();
    for (const char* words :
         {"convert a.stele old", "convert a.stele new.json", "patch a.stele fix -o old",
          "merge a.stele a.stele b.stele -o old", "view a.stele -o old", "view run -o old",
          "diff a.stele b.stele --html old", "export a.stele -o old", "export run -o old",
          "copy run -o new", "record new a.stele b.stele", "record run a.stele b.stele"}) {
        for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
            for (const int event : {DN_CREATE, DN_MODIFY}) {
                CAPTURE(words, signal, event);
                CHECK(ended_by(words, signal, event) == signal);
                REQUIRE(names() == before);
                REQUIRE(read("old") == "old");
            }
        }
    }
    CHECK(ended_by("export run -o old.csv", SIGINT, DN_CREATE) == SIGINT);
    CHECK(ended_by("trim run --last 1", SIGINT, DN_CREATE) == SIGINT);
    CHECK(ended_by("mark run here", SIGINT, DN_MODIFY) == SIGINT);
    CHECK(names() == before);
    CHECK(read("old.csv") == "old");
    CHECK(output("stele verify run") == "run: ok, 2 ticks\n");
}

TEST_CASE_METHOD(Interrupted, "a signal that the tool was told to ignore stops nothing", "[tool]") {
    CHECK(ended_by("convert a.stele new", SIGHUP, DN_CREATE, SIG_IGN) == 0);
    CHECK(output("stele hash new") == hash_a + '\n');
}

TEST_CASE_METHOD(Interrupted, "record can be stopped while it waits for a pipe", "[tool]") {
    // Opening the pipe waits until the tool has done so.
    CHECK(
        run("mkfifo pipe; stele record new a.stele pipe & exec 3>pipe; kill $!; wait $!").status ==
        128 + SIGTERM);
    CHECK(names() == std::vector<std::string>{"a.stele", "b.stele", "pipe", "run"});
    CHECK(output("cat b.stele >pipe & stele record new a.stele pipe a.stele && stele hash new@1") ==
          "recorded ticks 0 to 2\n" + hash_b + '\n');
}

} // namespace test::tool::interrupts

#endif
