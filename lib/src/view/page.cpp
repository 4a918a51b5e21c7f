#include "view/page.hpp"

#include "base/attempt.hpp"
#include "base/support.hpp"
#include "view/bundle.hpp"

#include <websocketpp/base64/base64.hpp>
#include <zlib.h>

#include <algorithm>

namespace stele {
namespace detail {
namespace {

constexpr std::uint64_t mebibyte = 1 << 20;
/// No browser can hold a longer string.
constexpr std::uint64_t longest_text = 500 * mebibyte;

/// As an element of the page. Its letters cannot end that, whatever the users' text in it.
Result<std::string> block_of(std::string_view text) {
    if (text.size() > longest_text) {
        return Error(ErrorCode::limit, "a browser cannot hold a tick of over 500 MiB of text");
    }
    // Higher levels take two to three times as long on digits, and save a few percent.
    constexpr int level = 3;
    uLongf size = compressBound(static_cast<uLong>(text.size()));
    std::vector<Bytef> packed(size);
    if (compress2(packed.data(), &size, reinterpret_cast<const Bytef*>(text.data()),
                  static_cast<uLong>(text.size()), level) != Z_OK) {
        return Error(ErrorCode::limit, "there is not enough memory");
    }
    return cat(R"(<script class="block" type="text/plain">)",
               websocketpp::base64_encode(packed.data(), size), "</script>\n");
}

/// A page of one frame, which starts from `before`. `what` is for the error.
Result<std::string> single_page(const ViewOptions& options, const FrameWriter& frames,
                                const Snapshot& before, FunctionRef<std::string()> frame,
                                Value outline, std::string_view what) {
    PageFile page(options);
    STELE_LET(const PageFile::Size size, PageFile::estimate(frames, before));
    if (!page.can_take(size)) return page.too_big(what);
    STELE_TRY(page.add(frames, before, frame()));
    STELE_TRY(page.close(std::move(outline)));
    if (!page.fits()) return page.too_big(what);
    return page.html();
}

} // namespace

FrameNotes still_notes(const Snapshot& world) {
    return {{"tick", tick_text(0)}, {"hash", to_hex(world.hash())}};
}

FrameNotes diff_notes(const Diff& changes) {
    FrameNotes notes{{"tick", tick_text(0)}, {"oldHash", to_hex(changes.before().hash())}};
    if (!changes.by_key()) notes.push_back({"hash", to_hex(changes.after().hash())});
    return notes;
}

Value basic_outline(std::string_view kind, std::string_view title, std::string_view note) {
    const TickRange only_frame{0, 1};
    return Value::object({{"kind", kind},
                          {"title", printable(title)},
                          {"note", printable(note)},
                          {"ticks", ranges_text({&only_frame, 1})},
                          {"gaps", Value::list({})},
                          {"marks", Value::list({})}});
}

Result<std::uint64_t> block_size(std::string_view text) {
    STELE_LET(const std::string block, block_of(text));
    return block.size();
}

Result<PageFile::Size> PageFile::estimate(const FrameWriter& frames, const Snapshot& world) {
    // Runs of neighbours, since those are what compresses.
    constexpr std::size_t runs = 16;
    constexpr std::size_t run = 256;
    const std::vector<Entity> all = world.entities();
    std::vector<Entity> some;
    for (std::size_t i = 0; i < all.size(); ++i) {
        if (i % std::max(run, all.size() / runs) < run) some.push_back(all[i]);
    }
    const std::string rest = frames.sample(world, {});
    const std::string text = frames.sample(world, some);
    STELE_LET(const std::uint64_t rest_stored, block_size(rest));
    STELE_LET(const std::uint64_t stored, block_size(text));
    const auto for_all = [&](std::uint64_t fixed, std::uint64_t with_some) {
        return fixed + (std::max(with_some, fixed) - fixed) * all.size() /
                           std::max<std::size_t>(some.size(), 1);
    };
    return Size{for_all(rest_stored, stored), for_all(rest.size(), text.size())};
}

std::uint64_t PageFile::block_text_for(std::uint64_t first_line) {
    return std::clamp(5 * first_line, 2 * mebibyte, longest_text / 2);
}

bool PageFile::can_take(Size size) const {
    return size.text <= longest_text && bytes() + size.stored <= max_bytes_;
}

std::uint64_t PageFile::bytes() const {
    static const std::size_t viewer = bundled_viewer(" ").size();
    return viewer + blocks_.size();
}

Error PageFile::too_big(std::string_view what) const {
    return {ErrorCode::limit, cat("a page of at most ",
                                  max_bytes_ % mebibyte == 0 ? cat(max_bytes_ / mebibyte, " MiB")
                                                             : cat(max_bytes_, " bytes"),
                                  " cannot hold ", what)};
}

Result<void> PageFile::add(const FrameWriter& frames, const Snapshot& before,
                           std::string_view frame) {
    if (text_.size() > text_limit_) STELE_TRY(end_block());
    if (text_.empty()) {
        text_ = frames.lead(std::nullopt, before);
        text_limit_ = block_text_for(text_.size());
    }
    (text_ += '\n') += frame;
    ++count_;
    return {};
}

Result<void> PageFile::end_block() {
    STELE_LET(const std::string block, block_of(text_));
    blocks_ += block;
    counts_.emplace_back(std::exchange(count_, 0));
    text_.clear();
    return {};
}

Result<void> PageFile::close(Value outline) {
    if (!text_.empty()) STELE_TRY(end_block());
    outline.set("blocks", Value::list(counts_));
    text_ = to_json(outline);
    return end_block();
}

std::string PageFile::html() const { return bundled_viewer(blocks_); }

} // namespace detail

using namespace detail;

Result<std::string> to_html(const Snapshot& snapshot, const ViewOptions& options) {
    return within_memory([&]() -> Result<std::string> {
        STELE_TRY(options.filter.check(snapshot.schema(), snapshot.schema()));
        const FrameWriter frames(options.filter);
        Value outline = basic_outline("world", options.title, options.note);
        outline.set("partial", !options.filter.entities.empty());
        const auto frame = [&] { return frames.lead(snapshot, snapshot, still_notes(snapshot)); };
        return single_page(options, frames, snapshot, frame, std::move(outline),
                           cat("this world of ", snapshot.size(), " entities"));
    });
}

Result<std::string> to_html(const Diff& changes, const ViewOptions& options) {
    return within_memory([&] {
        const FrameWriter frames;
        const auto frame = [&] {
            return frames.step(diff(changes.before(), changes.after()), changes.changes(),
                               diff_notes(changes));
        };
        return single_page(options, frames, changes.before(), frame,
                           basic_outline("diff", options.title, options.note),
                           cat("these worlds of ", changes.before().size(), " and ",
                               changes.after().size(), " entities with their ", changes.size(),
                               " changes"));
    });
}

} // namespace stele
