// The commands. Each returns its exit status, or throws `Trouble`.
#pragma once

#include <stele/diff.hpp>
#include <stele/limits.hpp>

#include <string>
#include <vector>

namespace cli {

inline constexpr int success = 0;
inline constexpr int different = 1;
inline constexpr int trouble = 2;

/// What was on the command line; each command reads its own part.
struct Arguments {
    std::string first;
    std::string second;
    std::vector<std::string> rest;

    std::optional<std::string> from;
    std::optional<std::string> to;
    std::optional<std::string> last;
    std::optional<std::string> mark;
    std::optional<std::string> at;
    stele::DiffFilter filter;
    stele::Limits limits;
    bool json = false;
    bool stat = false;
    bool checkpoints = false;
    bool marks_only = false;
};

int convert(const Arguments& arguments);
int info(const Arguments& arguments);
int show(const Arguments& arguments);
int hash(const Arguments& arguments);
int verify(const Arguments& arguments);
int diff(const Arguments& arguments);

int record(const Arguments& arguments);
int mark(const Arguments& arguments);
int trim(const Arguments& arguments);
int copy(const Arguments& arguments);

int log(const Arguments& arguments);
int replay(const Arguments& arguments);
int history(const Arguments& arguments);
int diverge(const Arguments& arguments);

} // namespace cli
