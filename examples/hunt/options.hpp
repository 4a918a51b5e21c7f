#pragma once

#include <stele/step.hpp>

namespace hunt {

extern const char* const usage;

struct Options {
    std::uint64_t from = 0;
    std::optional<std::uint64_t> until;
    std::uint64_t seed = 1;
    std::uint64_t keep_last = 0;
    std::string load;
    std::string save;
    std::string record;
    std::string resimulate;
    std::string expand;
    std::string moves = "ddwwaass";
    std::optional<stele::Checkpoints> checkpoints;
    bool inputs_only = false;
    bool sync_test = false;
    bool bug = false;
    bool escape = false;
    bool help = false;
};

stele::Result<Options> parse_options(std::span<char* const> words);

} // namespace hunt
