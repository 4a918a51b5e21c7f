// The forms in which conditions compare text. viewer/unicode.js gives the same ones.
#pragma once

#include <string>
#include <string_view>

namespace stele::detail::conditions {

/// In NFC. If `text` is not UTF-8, each byte but printable ASCII becomes `\xNN`, as in the viewer.
std::string normalized(std::string_view text);

/// The same in NFKC, with its case folded.
std::string caseless(std::string_view text);

std::string utf8_of(char32_t code);

} // namespace stele::detail::conditions
