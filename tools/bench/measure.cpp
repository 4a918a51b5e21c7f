#include "measure.hpp"

#include <fcntl.h>
#include <malloc.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <climits>
#include <cstdio>
#include <fstream>

namespace bench {

namespace {

double memory_figure(const std::string& name) {
    std::ifstream status("/proc/self/status");
    for (std::string line; std::getline(status, line);) {
        if (line.starts_with(name)) return std::stod(line.substr(name.size())) * 1024;
    }
    throw std::runtime_error("/proc/self/status has no " + name);
}

} // namespace

double median(std::vector<double> amounts) {
    std::ranges::sort(amounts);
    return amounts[amounts.size() / 2];
}

Measured compare(const Setup& setup, const Side& stele, const Side& peer) {
    std::vector<double> ours;
    std::vector<double> theirs;
    for (std::size_t round = 0; round <= setup.repeats; ++round) {
        const Sample a = stele();
        const Sample b = peer();
        require(a.result == b.result, "the two sides computed different results");
        if (round == 0) continue;
        ours.push_back(a.amount);
        theirs.push_back(b.amount);
    }
    return {median(ours), median(theirs)};
}

[[gnu::noinline]] double time(const std::function<void()>& work) {
    const auto start = std::chrono::steady_clock::now();
    work();
    const auto end = std::chrono::steady_clock::now();
    return std::chrono::duration<double, std::milli>(end - start).count();
}

double time_each(std::size_t rounds, const std::function<void()>& work) {
    double total = 0;
    for (std::size_t round = 0; round < rounds; ++round) total += time(work);
    return total / static_cast<double>(rounds);
}

Measured in_new_process(const std::function<Measured()>& work) {
    struct Answer {
        Measured measured;
        std::array<char, 400> problem{};
    } answer;
    std::array<int, 2> ends{};
    require(::pipe(ends.data()) == 0, "cannot make a pipe");
    std::fflush(nullptr);
    const pid_t child = ::fork();
    if (child == 0) {
        try {
            answer.measured = work();
        } catch (const std::exception& error) {
            std::snprintf(answer.problem.data(), answer.problem.size(), "%s", error.what());
        }
        ::_exit(::write(ends[1], &answer, sizeof answer) < 0 ? 1 : 0);
    }
    ::close(ends[1]);
    const bool answered = ::read(ends[0], &answer, sizeof answer) == sizeof answer;
    ::close(ends[0]);
    require(child > 0 && ::waitpid(child, nullptr, 0) == child && answered, "its process died");
    require(answer.problem[0] == 0, answer.problem.data());
    return answer.measured;
}

Measured run_program(const std::vector<std::string>& arguments, int status) {
    std::vector<char*> words;
    words.reserve(arguments.size() + 1);
    for (const std::string& word : arguments) words.push_back(const_cast<char*>(word.c_str()));
    words.push_back(nullptr);
    int outcome = -1;
    rusage used{};
    const double taken = time([&] {
        const pid_t child = ::fork();
        if (child == 0) {
            ::dup2(::open("/dev/null", O_WRONLY), STDOUT_FILENO);
            ::execvp(words[0], words.data());
            ::_exit(127);
        }
        if (child > 0) ::wait4(child, &outcome, 0, &used);
    });
    require(WIFEXITED(outcome) && WEXITSTATUS(outcome) == status, "the program failed");
    return {taken, 0, static_cast<double>(used.ru_maxrss) * 1024};
}

double resident_bytes() {
    ::malloc_trim(0);
    return memory_figure("VmRSS:");
}

double peak_bytes() { return memory_figure("VmHWM:"); }

void forget_peak() {
    ::malloc_trim(0);
    require(static_cast<bool>(std::ofstream("/proc/self/clear_refs") << "5" << std::flush),
            "cannot reset the peak of memory");
}

void keep_freed_memory(bool keep) {
    ::mallopt(M_MMAP_MAX, keep ? 0 : 65536);
    ::mallopt(M_TRIM_THRESHOLD, keep ? -1 : 128 * 1024);
}

} // namespace bench
