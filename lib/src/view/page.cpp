#include "view/page.hpp"

#include "base/attempt.hpp"
#include "base/support.hpp"
#include "base/text.hpp"
#include "view/edit.hpp"

#include <stele/codec.hpp>

#include <algorithm>

namespace stele {

using namespace detail;

namespace {

/// page.html with its style sheet and script. Its Content-Security-Policy has the hashes of both.
std::string bundled_viewer() {
    std::map<std::string, std::string> files = viewer_files();
    // A page on disk cannot import, so the modules share one scope. Only main.js runs anything.
    std::string script;
    for (const auto& [name, text] : files) {
        if (name.ends_with(".js") && name != "main.js") script += '\n' + text;
    }
    script += '\n' + files["main.js"];
    for (std::size_t at = 0; (at = script.find("\nimport ", at)) != std::string::npos;) {
        script.erase(at, script.find(';', at) + 1 - at);
    }
    for (std::size_t at = 0; (at = script.find("\nexport ", at)) != std::string::npos;) {
        script.erase(at + 1, 7);
    }
    std::string page = files["page.html"];
    page.replace(page.find("@script@"), 8, script);
    return page.replace(page.find("@style@"), 7, files["style.css"]);
}

Value globals_of(const Snapshot& world) {
    std::vector<Value::Member> resources;
    for (const Declaration* type : world.schema().declarations(Role::resource)) {
        resources.push_back({type->name, world.resource(type->name)});
    }
    std::vector<Value> metadata;
    for (const auto& [key, text] : world.metadata()) {
        metadata.push_back(Value::list({printable(key), cut_short(printable(text), 400)}));
    }
    return Value::object({{"schema", describe(world.schema())},
                          {"resources", Value::object(std::move(resources))},
                          {"metadata", Value::list(std::move(metadata))}});
}

/// Those whose components, targets or sources may differ.
std::vector<Entity> touched_by(const Diff& step) {
    std::vector<Entity> touched;
    if (describe(step.before().schema()) == describe(step.after().schema())) {
        for (const Change& change : step) {
            if (change.entity) touched.push_back(change.entity);
            if (change.target) touched.push_back(change.target);
        }
    } else {
        touched = step.before().entities();
        const std::vector<Entity> after = step.after().entities();
        touched.insert(touched.end(), after.begin(), after.end());
    }
    std::ranges::sort(touched);
    touched.erase(std::ranges::unique(touched).begin(), touched.end());
    return touched;
}

} // namespace

ViewerPage::ViewerPage(std::string_view kind, const ViewOptions& options)
    : max_bytes_(options.max_page_bytes), out_(bundled_viewer()) {
    const std::size_t data = out_.find("@data@");
    closing_ = cat("]}", out_.substr(data + 6));
    out_.resize(data);
    out_ += '{';
    put("kind", kind);
    put("title", printable(options.title));
    out_ += R"(,"note":)";
    note_at_ = out_.size();
    out_ += R"(,"frames":[)";
    set_note(options.note);
}

void ViewerPage::set_note(std::string_view note) {
    const std::string rest = out_.substr(note_at_ + note_size_);
    out_.resize(note_at_);
    put(printable(note));
    note_size_ = out_.size() - note_at_;
    out_ += rest;
}

bool ViewerPage::start(const Snapshot& world, std::span<const Value::Member> notes) {
    return add_frame(world, world.entities(), {}, notes);
}

bool ViewerPage::add(const Diff& step, std::span<const Change> listed,
                     std::span<const Value::Member> notes) {
    return add_frame(step.after(), touched_by(step), listed, notes);
}

Error ViewerPage::too_big(std::string_view what) const {
    constexpr std::uint64_t mebibyte = 1 << 20;
    return {ErrorCode::limit, cat("a page of at most ",
                                  max_bytes_ % mebibyte == 0 ? cat(max_bytes_ / mebibyte, " MiB")
                                                             : cat(max_bytes_, " bytes"),
                                  " cannot hold ", what)};
}

bool ViewerPage::add_frame(const Snapshot& world, std::span<const Entity> touched,
                           std::span<const Change> listed, std::span<const Value::Member> notes) {
    separate();
    out_ += "\n{";
    for (const auto& [key, value] : notes) put(key, value);
    Value globals = globals_of(world);
    put("globals", edit_between(&globals_, &globals).value_or(Value::object({})));
    out_ += R"(,"entities":{)";
    add_entity_edits(world, touched);
    out_ += R"(},"changes":[)";
    for (const Change& change : listed) {
        if (!fits()) return false;
        separate();
        put(change_row(change));
    }
    out_ += "]}";
    world_ = world;
    globals_ = std::move(globals);
    return fits();
}

void ViewerPage::add_entity_edits(const Snapshot& world, std::span<const Entity> touched) {
    // In batches, so that a world that is far too big costs no more than one that just fits.
    constexpr std::size_t batch_size = 16384;
    while (!touched.empty() && fits()) {
        const std::span<const Entity> batch = touched.first(std::min(touched.size(), batch_size));
        touched = touched.subspan(batch.size());
        Value before = describe(world_, batch);
        Value after = describe(world, batch);
        for (std::size_t i = 0; i < batch.size(); ++i) {
            before[i].take("id");
            after[i].take("id");
            if (const auto edit = edit_between(world_.alive(batch[i]) ? &before[i] : nullptr,
                                               world.alive(batch[i]) ? &after[i] : nullptr)) {
                put(to_string(batch[i]), *edit);
            }
        }
    }
}

// The data is inside a <script>, which only a `<` can end. JSON has those only in strings.
void ViewerPage::put(const Value& value) {
    bool quoted = false;
    bool escaped = false;
    for (const char next : to_json(value)) {
        if (next == '<') {
            out_ += "\\u003c";
        } else if (quoted || next != ' ') {
            out_ += next;
        }
        if (next == '"' && !escaped) quoted = !quoted;
        escaped = next == '\\' && !escaped;
    }
}

void ViewerPage::put(std::string_view key, const Value& value) {
    separate();
    put(key);
    out_ += ':';
    put(value);
}

void ViewerPage::separate() {
    if (out_.back() != '{' && out_.back() != '[') out_ += ',';
}

Result<std::string> to_html(const Snapshot& snapshot, const ViewOptions& options) {
    return within_memory([&]() -> Result<std::string> {
        ViewerPage page("world", options);
        if (page.start(snapshot, std::vector{hash_note(snapshot)})) return page.finish();
        return page.too_big(cat("this world of ", snapshot.size(), " entities"));
    });
}

Result<std::string> to_html(const Diff& changes, const ViewOptions& options) {
    return within_memory([&]() -> Result<std::string> {
        ViewerPage page("diff", options);
        std::vector<Value::Member> new_notes;
        if (!changes.by_key()) new_notes.push_back(hash_note(changes.after()));
        if (page.start(changes.before(), std::vector{hash_note(changes.before())}) &&
            page.add(diff(changes.before(), changes.after()), changes.changes(), new_notes)) {
            return page.finish();
        }
        return page.too_big(cat("these worlds of ", changes.before().size(), " and ",
                                changes.after().size(), " entities with their ", changes.size(),
                                " changes"));
    });
}

} // namespace stele
