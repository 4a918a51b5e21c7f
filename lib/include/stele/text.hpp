/// @file
/// Helpers for text output.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

namespace stele {

/// Receives a text piece by piece, so that the whole text never has to be in memory.
using TextSink = std::function<void(std::string_view piece)>;

/// Escapes control characters and invalid UTF-8, so that the text is safe to print on a terminal.
[[nodiscard]] std::string printable(std::string_view text);

/// Formats a hash as 16 hexadecimal digits.
[[nodiscard]] std::string to_hex(std::uint64_t hash);

} // namespace stele
