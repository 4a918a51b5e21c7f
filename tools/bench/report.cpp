#include "report.hpp"

#include <stele/value.hpp>

#include <algorithm>
#include <array>
#include <cstdio>

namespace bench {

namespace {

std::string rounded(double number) {
    std::array<char, 32> text{};
    std::snprintf(text.data(), text.size(), number < 999.5 ? "%.3g" : "%.0f", number);
    return text.data();
}

std::string with_unit(double amount, Unit unit) {
    if (unit == Unit::bytes) {
        return amount < 1e6 ? rounded(amount / 1e3) + " kB" : rounded(amount / 1e6) + " MB";
    }
    if (amount < 0.1) return rounded(amount * 1e3) + " us";
    return amount < 1e3 ? rounded(amount) + " ms" : rounded(amount / 1e3) + " s";
}

} // namespace

void print_heading(std::size_t entities) {
    std::printf(
        "\n%zu entities\n\n| %-34s | %-8s | %-30s | %-8s | %-14s |\n|---|--:|--:|--:|---|\n",
        entities, "Work", "stele", "Against", "Ratio", "Target");
}

void print_line(const Figure& figure) {
    const Row& row = *figure.row;
    const Measured& measured = figure.measured;
    const bool alone = row.peer.empty();
    const std::string peer =
        alone ? "peak memory " + with_unit(measured.peak_bytes, Unit::bytes)
              : row.peer + " " +
                    (row.counts ? rounded(measured.peer) : with_unit(measured.peer, row.unit));
    const std::string target =
        row.target == 0 ? "" : rounded(row.target) + (figure.met() ? "" : ", missed");
    std::printf("| %-34s | %8s | %30s | %8s | %-14s |\n", row.name.c_str(),
                with_unit(measured.stele, row.unit).c_str(), peer.c_str(),
                alone ? "" : rounded(figure.ratio()).c_str(), target.c_str());
    std::fflush(stdout);
}

void print_growth(const std::vector<Figure>& figures) {
    std::size_t heading = 0;
    for (auto small = figures.begin(); small != figures.end(); ++small) {
        const auto big = std::ranges::find(small + 1, figures.end(), small->row, &Figure::row);
        if (big == figures.end()) continue;
        if (std::exchange(heading, big->entities) != big->entities) {
            std::printf("\nGrowth from %zu to %zu entities\n\n| %-34s | %-8s | %-30s |\n"
                        "|---|--:|--:|\n",
                        small->entities, big->entities, "Work", "stele", "Against");
        }
        const auto growth = [&](double Measured::*part) {
            return rounded(big->measured.*part / small->measured.*part);
        };
        const Row& row = *small->row;
        const std::string other = row.peer.empty() ? "peak memory " + growth(&Measured::peak_bytes)
                                                   : row.peer + " " + growth(&Measured::peer);
        std::printf("| %-34s | %8s | %30s |\n", row.name.c_str(), growth(&Measured::stele).c_str(),
                    other.c_str());
    }
}

void print_json(const std::vector<Figure>& figures) {
    using stele::Value;
    std::vector<Value> rows;
    for (const Figure& figure : figures) {
        const Row& row = *figure.row;
        Value& out =
            rows.emplace_back(Value::object({{"name", row.name},
                                             {"entities", figure.entities},
                                             {"unit", row.unit == Unit::bytes ? "bytes" : "ms"},
                                             {"stele", figure.measured.stele}}));
        if (row.peer.empty()) {
            out.set("peak_bytes", figure.measured.peak_bytes);
            continue;
        }
        out.set("against", row.peer);
        out.set("peer", figure.measured.peer);
        out.set("ratio", figure.ratio());
        if (row.target == 0) continue;
        out.set("target", row.target);
        out.set("met", figure.met());
    }
    std::puts(to_json(Value::object({{"rows", Value::list(std::move(rows))}})).c_str());
}

} // namespace bench
