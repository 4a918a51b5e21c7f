// Taking one measurement fairly.
#pragma once

#include <stele/result.hpp>

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <stdexcept>
#include <string>
#include <vector>

namespace bench {

struct Setup {
    /// Of the reference world. Every other size is in proportion.
    std::size_t entities = 1'000'000;
    std::size_t repeats = 7;
    /// Of each journal.
    std::size_t ticks = 10'000;
    std::filesystem::path folder;
};

struct Sample {
    /// Milliseconds or bytes.
    double amount = 0;
    /// What was computed, which has to be the same on both sides.
    std::uint64_t result = 0;
};

struct Measured {
    double stele = 0;
    /// 0 in a row that has no other side.
    double peer = 0;
    /// In such a row, the most memory that it held.
    double peak_bytes = 0;
};

using Side = std::function<Sample()>;

/// Runs the sides in turn, once to warm up and then `repeats` times, and gives their medians. It
/// throws if their results ever differ.
Measured compare(const Setup& setup, const Side& stele, const Side& peer);

double median(std::vector<double> amounts);

/// In milliseconds. The compiler can move nothing of `work` out, nor anything else in.
double time(const std::function<void()>& work);

/// The mean of several rounds, for work that is over too soon for the clock.
double time_each(std::size_t rounds, const std::function<void()>& work);

/// So that no row inherits another's heap. What `work` throws is thrown again here.
Measured in_new_process(const std::function<Measured()>& work);

/// Its time and its peak memory. It throws unless the program's status is `status`.
Measured run_program(const std::vector<std::string>& arguments, int status = 0);

/// What this process has in memory now, and the most that it has had since `forget_peak`.
double resident_bytes();
double peak_bytes();
void forget_peak();

/// Whether freed memory stays with the process, as it does under a game's allocator.
void keep_freed_memory(bool keep);

inline void require(bool holds, const char* problem) {
    if (!holds) throw std::runtime_error(problem);
}

inline void must(const stele::Result<void>& result) {
    if (!result) throw std::runtime_error(result.error().message());
}

template <class T> T must(stele::Result<T> result) {
    if (!result) must(stele::Result<void>(result.error()));
    return std::move(*result);
}

} // namespace bench
