// A packed delta as pieces of an input, with nothing compressed. Each is known by its first byte:
//
//     S  a keyframe's copy of its header
//     P  the start of predicted rows: four bytes for the size of the pages that they make, and the
//        low bits of their residuals
//     Q  their script
//     B  a block of the ordinary delta
//     D  bytes as they are
#pragma once

#include <string>
#include <string_view>

namespace fuzz {

/// Other kinds of piece add nothing.
void add_to_delta(std::string& delta, char kind, std::string_view body);

/// The reverse, with a separator before each piece.
std::string pieces_of_delta(std::string_view delta);

} // namespace fuzz
