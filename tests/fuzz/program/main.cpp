// The entry points for libFuzzer, which leaves arguments that start with `--` alone.
#include "fuzz/program/mutate.hpp"
#include "fuzz/targets.hpp"

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <fstream>

namespace {

const fuzz::Target* chosen = nullptr;

std::string option(int count, char** arguments, std::string_view prefix) {
    for (int i = 1; i < count; ++i) {
        const std::string_view argument = arguments[i];
        if (argument.starts_with(prefix)) return std::string(argument.substr(prefix.size()));
    }
    return {};
}

} // namespace

// NOLINTBEGIN(readability-identifier-naming): the names are libFuzzer's

extern "C" int LLVMFuzzerInitialize(int* count, char*** arguments) {
    for (const fuzz::Target& target : fuzz::targets) {
        if (target.name == option(*count, *arguments, "--target=")) chosen = &target;
    }
    if (chosen == nullptr) {
        std::fputs("usage: stele_fuzz --target=binary|json|diff|delta|journal|pages "
                   "[--write-seeds=FOLDER] "
                   "[libFuzzer's arguments]\n",
                   stderr);
        std::exit(2);
    }
    const std::string folder = option(*count, *arguments, "--write-seeds=");
    if (folder.empty()) return 0;
    int number = 0;
    for (const std::string& seed : chosen->seeds()) {
        std::ofstream(folder + "/seed-" + std::to_string(number++), std::ios::binary) << seed;
    }
    std::exit(0);
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    chosen->run({reinterpret_cast<const char*>(data), size});
    return 0;
}

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size,
                                               std::size_t room, unsigned seed) {
    std::minstd_rand random(seed);
    if (random() % 4 == 0) return LLVMFuzzerMutate(data, size, room);
    const auto mutate = chosen->takes_json ? fuzz::mutate_json : fuzz::mutate_pieces;
    char* input = reinterpret_cast<char*>(data);
    return mutate({input, size}, random).copy(input, room);
}

// NOLINTEND(readability-identifier-naming)
