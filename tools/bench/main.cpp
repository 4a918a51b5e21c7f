// Runs stele and EnTT side by side. A missed target is reported; only a wrong result is a failure.
#include "report.hpp"

#include <stele/text.hpp>

#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <cstdio>
#include <span>

namespace bench {

namespace {

constexpr const char* usage = R"(usage: tools/dev bench [OPTION...]

  --entities N    the size of the reference world (1000000); give it again to see the growth
  --only TEXT     the rows whose names hold this text; can be given again
  --skip TEXT     leave such rows out
  --repeats N     how many samples a median is taken of (7)
  --ticks N       the length of each journal (10000); an hour is 216000
  --fresh-memory  let freed memory go back to the system, so that both sides pay for page faults
  --json          print JSON in place of tables
)";

struct Options {
    Setup setup;
    std::vector<std::size_t> sizes;
    std::vector<std::string> only;
    std::vector<std::string> skip;
    bool fresh_memory = false;
    bool json = false;
    bool help = false;
};

std::size_t whole_number(const std::string& flag, std::string_view text, std::size_t least,
                         std::size_t most) {
    std::size_t number = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    if (error == std::errc() && end == text.data() + text.size() && number >= least &&
        number <= most) {
        return number;
    }
    throw std::runtime_error(flag + " takes a number from " + std::to_string(least) + " to " +
                             std::to_string(most));
}

Options parse(std::span<char*> words) {
    Options options;
    for (std::size_t i = 0; i < words.size(); ++i) {
        const std::string flag = words[i];
        const auto value = [&]() -> std::string {
            if (++i == words.size()) throw std::runtime_error(flag + " needs a value");
            return words[i];
        };
        if (flag == "--entities") {
            options.sizes.push_back(whole_number(flag, value(), 10'000, 16'000'000));
        } else if (flag == "--repeats") {
            options.setup.repeats = whole_number(flag, value(), 1, 1000);
        } else if (flag == "--ticks") {
            options.setup.ticks = whole_number(flag, value(), 2, 1'000'000);
        } else if (flag == "--only" || flag == "--skip") {
            (flag == "--only" ? options.only : options.skip).push_back(value());
        } else if (flag == "--fresh-memory" || flag == "--json") {
            (flag == "--json" ? options.json : options.fresh_memory) = true;
        } else if (flag == "--help" || flag == "-h") {
            options.help = true;
        } else {
            throw std::runtime_error("there is no option " + flag + "; see --help");
        }
    }
    if (options.sizes.empty()) options.sizes = {options.setup.entities};
    return options;
}

Rows chosen_rows(const Options& options) {
    Rows chosen;
    for (const auto list :
         {entity_rows, pair_rows, hunt_rows, file_rows, snapshot_rows, bridge_rows, type_rows,
          edit_rows, index_rows, journal_rows, recording_rows, condition_rows, memory_rows,
          compile_rows, shape_rows, table_rows, growth_rows, list_rows, tool_rows}) {
        for (Row& row : list()) {
            const auto named = [&](const std::string& text) {
                return row.name.find(text) != std::string::npos;
            };
            if ((options.only.empty() || std::ranges::any_of(options.only, named)) &&
                std::ranges::none_of(options.skip, named)) {
                chosen.push_back(std::move(row));
            }
        }
    }
    require(!chosen.empty(), "no row has such a name");
    return chosen;
}

/// Files go under the current folder: the temporary one may be memory, where `fsync` is free.
Measured measure(const Row& row, Setup setup) {
    setup.folder = std::filesystem::absolute("bench-" + std::to_string(::getpid()));
    std::filesystem::create_directory(setup.folder);
    try {
        const Measured measured = in_new_process([&] { return row.run(setup); });
        std::filesystem::remove_all(setup.folder);
        return measured;
    } catch (const std::runtime_error& error) {
        std::filesystem::remove_all(setup.folder);
        throw std::runtime_error(row.name + ": " + error.what());
    }
}

void run(Options options) {
    if (options.help) return void(std::fputs(usage, stdout));
    if (!options.fresh_memory) keep_freed_memory(true);
    const Rows rows = chosen_rows(options);
    std::vector<Figure> figures;
    for (const std::size_t entities : options.sizes) {
        options.setup.entities = entities;
        if (!options.json) print_heading(entities);
        for (const Row& row : rows) {
            figures.push_back({&row, entities, measure(row, options.setup)});
            if (!options.json) print_line(figures.back());
        }
    }
    options.json ? print_json(figures) : print_growth(figures);
}

} // namespace

} // namespace bench

int main(int argc, char** argv) {
    try {
        bench::run(bench::parse({argv + 1, argv + argc}));
        return 0;
    } catch (const std::exception& error) {
        std::fprintf(stderr, "bench: %s\n", stele::printable(error.what()).c_str());
        return 2;
    }
}
