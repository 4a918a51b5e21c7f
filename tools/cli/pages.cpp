#include "pages.hpp"

#include "outputs.hpp"
#include "recorded_entities.hpp"

#include <fmt/format.h>

namespace cli {

std::string page_title(const std::string& input) {
    if (input == "-") return "standard input";
    const std::string file = journal_before_at(input).value_or(input);
    return stele::utf8_path(file).filename().string() + input.substr(file.size());
}

stele::ViewOptions page_options(const std::optional<std::string>& max_page, std::string title) {
    stele::ViewOptions options{.title = std::move(title)};
    if (max_page) {
        const auto size = parse_number(*max_page);
        // No browser can hold a longer string.
        if (!size || *size == 0 || *size > 500) {
            throw Trouble(fmt::format("--max-page takes a number of MiB from 1 to 500, not \"{}\"",
                                      *max_page));
        }
        options.max_page_bytes = *size << 20;
    }
    return options;
}

void write_page(stele::Result<std::string> page, const std::string& output) {
    if (!page && page.error().message().starts_with("a page of at most")) {
        const std::string& message = page.error().message();
        const bool some_ticks_fit = message.find("only the first") != std::string::npos;
        throw Trouble(message + "; `stele serve` shows any size. For a page, " +
                      (some_ticks_fit ? "narrow the range with --from and --to or with --last, "
                                        "thin it with --every, choose a part with --type, --ignore "
                                        "or --entity, or raise --max-page"
                                      : "raise --max-page"));
    }
    const std::string text = must(std::move(page));
    output == "-" ? print(text) : write_text(text, output);
}

std::string filter_note(const CompareArguments& arguments, bool compared) {
    const stele::DiffFilter& filter = arguments.filter;
    std::string words;
    const auto add = [&](const char* option, const std::vector<std::string>& values) {
        for (const std::string& value : values) words += fmt::format(" {} {}", option, value);
    };
    add("--key", arguments.keys);
    add("--ignore", filter.ignore);
    add("--type", filter.only);
    add("--entity", arguments.entities);
    if (filter.incoming) words += " --incoming";
    if (filter.tolerance) words += fmt::format(" --tolerance {}", *filter.tolerance);
    if (filter.ignore_layout) words += " --ignore-layout";
    if (words.empty()) return "";
    return (compared ? "Compared with" : "Shown with") + words +
           (arguments.keys.empty() ? "" : ". The new world is shown with the old world's ids.");
}

std::vector<stele::Entity> entities_called(const std::vector<std::string>& texts,
                                           std::span<const stele::Journal> journals,
                                           const std::string& file, stele::TickRange ticks) {
    std::vector<stele::Entity> found;
    for (const std::string& text : texts) {
        found.push_back(recorded_entity(journals.front(), file, text, ticks));
        // Of two runs, an id may be the second's alone.
        if (found.back() && journals.size() == 1) {
            require_life(journals[0], file, found.back(), ticks);
        }
    }
    return found;
}

} // namespace cli
