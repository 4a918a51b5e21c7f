#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

namespace stele {

/// Takes a text piece by piece, so that it never has to be in memory as a whole.
using TextSink = std::function<void(std::string_view piece)>;

/// `text` with control characters and bytes that are not UTF-8 escaped: safe on a terminal.
[[nodiscard]] std::string printable(std::string_view text);

/// A hash as 16 hex digits.
[[nodiscard]] std::string to_hex(std::uint64_t hash);

} // namespace stele
