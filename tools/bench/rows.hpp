// What is measured. docs/performance.md says how.
#pragma once

#include "measure.hpp"

namespace bench {

enum class Unit : std::uint8_t { milliseconds, bytes };

struct Row {
    std::string name;
    /// What stele's figure is divided by; empty if the row only shows how stele grows.
    std::string peer;
    /// The most that the ratio should be; 0 if it has no target.
    double target = 0;
    std::function<Measured(const Setup&)> run;
    Unit unit = Unit::milliseconds;
    /// Whether the other side is a count of things, and not in the unit.
    bool counts = false;
};

using Rows = std::vector<Row>;

Rows entity_rows();
Rows pair_rows();
Rows hunt_rows();
Rows file_rows();
Rows snapshot_rows();
Rows bridge_rows();
Rows type_rows();
Rows edit_rows();
Rows index_rows();
Rows journal_rows();
Rows recording_rows();
Rows condition_rows();
Rows memory_rows();
Rows compile_rows();
Rows shape_rows();
Rows table_rows();
Rows growth_rows();
Rows list_rows();
Rows tool_rows();

/// How often to repeat a pass over the world, so that it lasts long enough to time.
inline std::size_t passes(const Setup& setup) { return 1 + 4'000'000 / setup.entities; }

} // namespace bench
