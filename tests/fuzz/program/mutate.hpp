// Mutations that keep an input's shape, which libFuzzer's own nearly always break.
#pragma once

#include <cstdint>
#include <random>
#include <string>

// NOLINTNEXTLINE(readability-identifier-naming): the name is libFuzzer's
extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t room);

namespace fuzz {

/// Drops, repeats or swaps a piece, or leaves one to libFuzzer. Small pieces get as many turns as
/// big ones.
std::string mutate_pieces(std::string_view input, std::minstd_rand& random);

/// Drops or repeats a member or element, or gives it another value.
std::string mutate_json(std::string_view input, std::minstd_rand& random);

} // namespace fuzz
