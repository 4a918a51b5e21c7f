// Printing the figures, as Markdown or as JSON.
#pragma once

#include "rows.hpp"

namespace bench {

struct Figure {
    const Row* row;
    std::size_t entities;
    Measured measured;

    [[nodiscard]] double ratio() const { return measured.stele / measured.peer; }
    [[nodiscard]] bool met() const { return ratio() <= row->target; }
};

void print_heading(std::size_t entities);
void print_line(const Figure& figure);
/// How each row's figure rises from one size to the next.
void print_growth(const std::vector<Figure>& figures);
void print_json(const std::vector<Figure>& figures);

} // namespace bench
