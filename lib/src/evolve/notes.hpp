#pragma once

#include <stele/evolution.hpp>

#include <set>

namespace stele::detail {

using What = LoadReport::What;
using Notes = std::set<LoadReport::Note>;

} // namespace stele::detail
