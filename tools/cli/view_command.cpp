#include "commands.hpp"
#include "console.hpp"
#include "inputs.hpp"
#include "outputs.hpp"
#include "pages.hpp"
#include "terminal.hpp"

#include <stele/view.hpp>

#include <fmt/format.h>

namespace cli {
namespace {

/// Pages get passed around, so they do not name folders.
std::string page_title(const std::string& input) {
    if (input == "-") return "standard input";
    const std::string file = journal_before_at(input).value_or(input);
    return stele::utf8_path(file).filename().string() + input.substr(file.size());
}

stele::ViewOptions page_options(const Arguments& arguments, std::string title) {
    stele::ViewOptions options{.title = std::move(title)};
    if (arguments.max_page) {
        const auto size = parse_number(*arguments.max_page);
        // No browser can hold a longer string.
        if (!size || *size == 0 || *size > 500) {
            throw Trouble(fmt::format("--max-page takes a number of MiB from 1 to 500, not \"{}\"",
                                      *arguments.max_page));
        }
        options.max_page_bytes = *size << 20;
    }
    return options;
}

/// The options that decide which changes a diff has, as they were given.
std::string diff_note(const Arguments& arguments) {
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
    return "Compared with" + words +
           (arguments.keys.empty() ? "" : ". The new world is shown with the old world's ids.");
}

void write_page(stele::Result<std::string> page, const std::string& output) {
    if (!page && page.error().message().starts_with("a page of at most")) {
        const std::string& message = page.error().message();
        const bool some_ticks_fit = message.find("only the first") != std::string::npos;
        throw Trouble(message + (some_ticks_fit ? "; narrow the range with --from and --to or "
                                                  "with --last, or raise --max-page"
                                                : "; raise --max-page"));
    }
    const std::string text = must(std::move(page));
    output == "-" ? print(text) : write_text(text, output);
}

int view(const Arguments& arguments) {
    const std::string& input = arguments.first;
    stele::ViewOptions options = page_options(arguments, page_title(input));
    if (is_journal(input)) {
        const stele::Journal journal = read_journal(input, arguments.limits);
        options.ticks = chosen_ticks(journal, arguments);
        options.progress = progress_of("reading ticks");
        write_page(to_html(journal, options), arguments.output);
        return marks_or_complaint(journal) ? success : trouble;
    }
    const stele::Snapshot world = read_world(input, arguments.limits);
    if (arguments.from || arguments.to || arguments.last) {
        throw Trouble(input + ": this is one world; --from, --to and --last need a whole journal");
    }
    write_page(to_html(world, options), arguments.output);
    return success;
}

} // namespace

void write_diff_page(const stele::Diff& changes, const Arguments& arguments) {
    const std::string output = arguments.html.value_or("-");
    const std::string title = page_title(arguments.first) + " -> " + page_title(arguments.second);
    stele::ViewOptions options = page_options(arguments, title);
    options.note = diff_note(arguments);
    write_page(to_html(changes, options), output);
}

void declare_view_command(Grammar& command) {
    Arguments& given = command.arguments();
    command("view", "Write a web page to explore a world or scrub through a journal", view)
        .word("FILE", given.first, "A WORLD, or a whole journal")
        .output("The page to write, or - to print it")
        .range()
        .option("--max-page", given.max_page, "MIB", max_page_help)
        .help(
            "The page is one file and needs no network. Press ? in it for the keys. If a journal\n"
            "does not fit, the error says how many ticks do; choose them with --from and --to, "
            "or --last.",
            "view run.journal --last 100 -o run.html");
}

} // namespace cli
