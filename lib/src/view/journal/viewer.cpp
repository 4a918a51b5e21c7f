#include <stele/viewer.hpp>

#include "base/attempt.hpp"
#include "base/support.hpp"
#include "view/bundle.hpp"
#include "view/journal/session.hpp"

#include <stele/text.hpp>

#include <deque>
#include <mutex>

namespace stele {

using namespace detail;

namespace {

Result<std::shared_ptr<ViewSession>> new_session(const std::vector<Viewer::Subject>& subjects,
                                                 const ViewerOptions& options) {
    std::vector<Snapshot> worlds;
    std::vector<OpenJournalFunction> journals;
    for (const Viewer::Subject& subject : subjects) {
        if (const auto* world = std::get_if<Snapshot>(&subject)) {
            worlds.push_back(*world);
        } else {
            journals.push_back(std::get<OpenJournalFunction>(subject));
        }
    }
    if (!worlds.empty() && !journals.empty()) {
        return invalid(
            "a whole journal cannot be compared with one world; choose one of its ticks");
    }
    return within_memory([&] {
        return worlds.empty() ? show_journals(journals, options) : show_worlds(worlds, options);
    });
}

bool is_same_world(const Snapshot& a, const Snapshot& b) {
    return a.hash() == b.hash() && &a.schema() == &b.schema() && a.metadata() == b.metadata();
}

} // namespace

namespace detail {

/// The last few worlds that pages were sent, so that the next answer holds only what differs.
class SentWorlds {
  public:
    [[nodiscard]] std::optional<Snapshot> take(std::string_view name) {
        const auto found = std::ranges::find(worlds_, name, &Sent::name);
        if (found == worlds_.end()) return std::nullopt;
        Snapshot world = std::move(found->world);
        worlds_.erase(found);
        return world;
    }

    /// Returns what the page calls it.
    std::string add(Snapshot world) {
        constexpr std::size_t most_pages = 4;
        if (worlds_.size() == most_pages) worlds_.pop_front();
        worlds_.push_back({cat(++count_, "-", to_hex(world.hash())), std::move(world)});
        return worlds_.back().name;
    }

  private:
    struct Sent {
        std::string name;
        Snapshot world;
    };

    std::deque<Sent> worlds_;
    std::uint64_t count_ = 0;
};

} // namespace detail

struct Viewer::Shared {
    ViewerOptions options;
    std::size_t subjects = 0;
    /// For all that follows.
    std::mutex mutex;
    std::shared_ptr<ViewSession> session;
    std::uint64_t replacements = 0;
    std::string complaint;
    SentWorlds sent;

    Result<std::string> outline(ViewSession& shown, std::uint64_t generation) {
        STELE_LET(Value outline, shown.outline());
        outline["version"] = cat(generation, ".", outline["version"].as_int());
        const std::scoped_lock lock(mutex);
        return to_json(outline.set("complaint", complaint));
    }

    /// Lines: what the page now has, a frame that leads to the start of the last, and that last.
    Result<std::string> frames(ViewSession& shown, const Question& question) {
        STELE_LET(const ServedFrame frame, shown.frame(question));
        std::unique_lock lock(mutex);
        const std::optional<Snapshot> had = sent.take(question.text("have"));
        std::string lines =
            to_json(Value::object({{"have", sent.add(frame.after)}, {"detour", frame.detour}}));
        lock.unlock();
        if (!had || !is_same_world(*had, frame.before)) {
            (lines += '\n') += shown.frames().lead(had, frame.before);
        }
        return std::move((lines += '\n') += frame.text);
    }

    Result<std::string> answer(std::string_view json) {
        STELE_LET(const Question question, Question::parse(json));
        std::unique_lock lock(mutex);
        const std::shared_ptr<ViewSession> shown = session;
        const std::uint64_t generation = replacements;
        lock.unlock();
        if (question.text("ask") == "outline") return outline(*shown, generation);
        if (question.text("ask") == "frames") return frames(*shown, question);
        STELE_LET(const Value found, shown->search(question));
        return to_json(found);
    }
};

Viewer::Viewer(std::unique_ptr<Shared> shared) : shared_(std::move(shared)) {}
Viewer::Viewer(Viewer&&) noexcept = default;
Viewer& Viewer::operator=(Viewer&&) noexcept = default;
Viewer::~Viewer() = default;

Result<Viewer> Viewer::open(const std::vector<Subject>& subjects, ViewerOptions options) {
    if (subjects.empty() || subjects.size() > 2) misuse("a Viewer takes one subject or two");
    auto shared = std::make_unique<Shared>();
    shared->subjects = subjects.size();
    shared->options = std::move(options);
    STELE_LET(shared->session, new_session(subjects, shared->options));
    return Viewer(std::move(shared));
}

Result<void> Viewer::replace(const std::vector<Subject>& subjects) {
    if (subjects.size() != shared_->subjects) misuse("a Viewer keeps its number of subjects");
    STELE_LET(std::shared_ptr<ViewSession> session, new_session(subjects, shared_->options));
    const std::scoped_lock lock(shared_->mutex);
    shared_->session.swap(session);
    shared_->complaint.clear();
    ++shared_->replacements;
    return {};
}

void Viewer::complain(std::string_view text) {
    const std::scoped_lock lock(shared_->mutex);
    shared_->complaint = printable(text);
}

std::string Viewer::page() { return bundled_viewer(""); }

std::string Viewer::answer(std::string_view question) {
    Result<std::string> answered = within_memory([&] { return shared_->answer(question); });
    if (answered) return std::move(*answered);
    return to_json(Value::object({{"error", printable(answered.error().message())}}));
}

} // namespace stele
