// The worlds that every target makes its seeds from.
#pragma once

#include <stele/snapshot.hpp>

namespace fuzz {

/// A world at a few moments in a row.
using Story = std::vector<stele::Snapshot>;

/// Small, but between them they have every kind of type, section and page.
const std::vector<Story>& stories();

/// JSON as a person writes it, with much left out.
std::vector<std::string> written_worlds();

} // namespace fuzz
