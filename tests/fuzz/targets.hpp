// Each reader of files, behind a function that takes any bytes.
#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

namespace fuzz {

using Inputs = std::vector<std::string>;

/// Each returns whether the reader accepted all of the input, and throws if it broke a promise.
bool run_binary(std::string_view input);
bool run_json(std::string_view input);
bool run_diff(std::string_view input);
bool run_delta(std::string_view input);
bool run_journal(std::string_view input);
bool run_pages(std::string_view input);

Inputs binary_seeds();
Inputs json_seeds();
Inputs diff_seeds();
Inputs delta_seeds();
Inputs journal_seeds();
Inputs pages_seeds();

struct Target {
    std::string_view name;
    bool (*run)(std::string_view input);
    /// Inputs that `run` accepts.
    Inputs (*seeds)();
    bool takes_json = false;
};

inline constexpr std::array targets{
    Target{"binary", run_binary, binary_seeds},    Target{"json", run_json, json_seeds, true},
    Target{"diff", run_diff, diff_seeds, true},    Target{"delta", run_delta, delta_seeds},
    Target{"journal", run_journal, journal_seeds}, Target{"pages", run_pages, pages_seeds},
};

} // namespace fuzz
