// The commands. Each returns its exit status, or throws `Trouble`.
#pragma once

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
    std::string from;
    std::string to;
    stele::Limits limits;
    bool json = false;
    bool stat = false;
};

int convert(const Arguments& arguments);
int info(const Arguments& arguments);
int show(const Arguments& arguments);
int hash(const Arguments& arguments);
int verify(const Arguments& arguments);
int diff(const Arguments& arguments);

int record(const Arguments& arguments);
int log(const Arguments& arguments);
int replay(const Arguments& arguments);

} // namespace cli
