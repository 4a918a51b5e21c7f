#include "view/page.hpp"

#include "types/support.hpp"
#include "types/text.hpp"
#include "view/assets.hpp"
#include "view/change_row.hpp"
#include "view/edit.hpp"

#include <stele/codec.hpp>

#include <algorithm>

namespace stele::detail {
namespace {

constexpr std::string_view end_of_frames = "]}";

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
    : max_bytes_(options.max_page_bytes), out_(viewer_opening()) {
    out_ += '{';
    put("kind", kind);
    put("title", printable(options.title));
    put("note", printable(options.note));
    out_ += R"(,"frames":[)";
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

std::string ViewerPage::finish() {
    out_ += end_of_frames;
    out_ += viewer_closing();
    return std::move(out_);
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

bool ViewerPage::fits() const {
    return out_.size() + end_of_frames.size() + viewer_closing().size() <= max_bytes_;
}

} // namespace stele::detail
