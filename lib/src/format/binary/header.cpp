#include "format/binary/header.hpp"

#include "base/text.hpp"
#include "schema/limits.hpp"
#include "schema/recursion.hpp"
#include "schema/schema_access.hpp"

#include <header_generated.h>

namespace stele::detail {
namespace {

using Builder = flatbuffers::FlatBufferBuilder;
template <class T> using Offset = flatbuffers::Offset<T>;

constexpr std::size_t max_metadata_bytes = std::size_t{1} << 28;
constexpr std::size_t max_metadata_entries = 100'000;

/// Leaves an empty list out.
template <class T>
Offset<flatbuffers::Vector<T>> write_list(Builder& out, const std::vector<T>& items) {
    return items.empty() ? Offset<flatbuffers::Vector<T>>() : out.CreateVector(items);
}

// The order of the calls decides the bytes, so none is left to the compiler as an argument.
Offset<wire::Type> write_type(Builder& out, const Type& type) {
    if (const std::uint32_t label = reference_of(type)) {
        return wire::CreateType(out, reference_kind, {}, {}, 0, {}, label);
    }
    std::vector<Offset<wire::Field>> fields;
    for (const Field& field : type.fields()) {
        const auto name = out.CreateSharedString(field.name);
        fields.push_back(wire::CreateField(out, name, write_type(out, field.type)));
    }
    std::vector<Offset<wire::Enumerator>> enumerators;
    for (const Enumerator& named : type.enumerators()) {
        enumerators.push_back(
            wire::CreateEnumerator(out, out.CreateSharedString(named.name), named.value));
    }
    const auto element =
        has_element(type.kind()) ? write_type(out, type.element()) : Offset<wire::Type>();
    const auto field_list = write_list(out, fields);
    const auto enumerator_list = write_list(out, enumerators);
    return wire::CreateType(out, static_cast<std::uint8_t>(type.kind()), field_list, element,
                            static_cast<std::uint32_t>(type.size()), enumerator_list,
                            label_of(type), static_cast<std::uint8_t>(multi_of(type)));
}

Offset<wire::Declaration> write_declaration(Builder& out, const Declaration& declared) {
    const RelationOptions& options = declared.options;
    const auto name = out.CreateSharedString(declared.name);
    const auto type =
        write_type(out, declared.role == Role::reader ? Type() : outline_of(declared.type));
    const auto unless_empty = [&](const std::string& text) {
        return text.empty() ? Offset<flatbuffers::String>() : out.CreateSharedString(text);
    };
    const auto aspect = unless_empty(options.aspect);
    const auto relation = unless_empty(declared.relation);
    const auto owner = unless_empty(declared.module);
    return wire::CreateDeclaration(out, static_cast<std::uint8_t>(declared.role), name, type,
                                   aspect, options.exclusive, options.ordered, options.allow_self,
                                   static_cast<std::uint8_t>(options.on_target_despawn), relation,
                                   owner);
}

Offset<flatbuffers::Vector<std::uint8_t>> write_bytes(Builder& out, std::string_view text) {
    return out.CreateVector(reinterpret_cast<const std::uint8_t*>(text.data()), text.size());
}

template <class List> std::string read_text(const List* list) {
    return list == nullptr ? std::string()
                           : std::string(reinterpret_cast<const char*>(list->Data()), list->size());
}

template <class List> std::uint64_t size_of(const List* list) {
    return list == nullptr ? 0 : list->size();
}

template <class List, class Visit> void each(const List* list, const Visit& visit) {
    for (flatbuffers::uoffset_t i = 0; list != nullptr && i < list->size(); ++i) {
        visit(*list->Get(i));
    }
}

/// A FlatBuffer can use one string or table any number of times, so this counts what it makes.
class SchemaReader {
  public:
    explicit SchemaReader(const Limits& limits) : limits_(limits), room_(limits.max_schema_bytes) {}

    Result<Schema> read(const wire::Header& stored) {
        STELE_TRY(
            check_type_count(size_of(stored.declarations()) + size_of(stored.modules()), limits_));
        schema_.set_version(stored.schema_version());
        each(stored.modules(), [&](const wire::Module& listed) {
            std::string called = name(listed.name());
            if (!error_) {
                keep(SchemaAccess::declare_module(schema_, std::move(called), listed.version()));
            }
        });
        for (const bool readers : {false, true}) {
            each(stored.declarations(), [&](const wire::Declaration& one) {
                if ((static_cast<Role>(one.role()) == Role::reader) == readers) declaration(one);
            });
        }
        if (error_) return *error_;
        STELE_TRY(check_limits(schema_, limits_));
        return std::move(schema_);
    }

  private:
    void keep(const Result<void>& declared) {
        if (declared) return;
        const Error& cause = declared.error();
        error_ = cause.code() == ErrorCode::limit ? cause : damaged(cause.message());
    }

    /// Returns whether all is well so far.
    bool require(bool whole) {
        if (!whole && !error_) error_ = damaged("a type's description is not whole");
        return !error_;
    }

    bool spend(std::uint64_t bytes) {
        if (bytes > room_ && !error_) error_ = schema_too_big(limits_);
        room_ -= error_ ? 0 : bytes;
        return !error_;
    }

    std::string name(const flatbuffers::String* text) {
        return spend(size_of(text)) ? read_text(text) : std::string();
    }

    /// `Schema::declare` checks what this does not.
    Type type(const wire::Type* stored) {
        if (!require(stored != nullptr) || !spend(schema_part_bytes)) return {};
        if (stored->kind() == reference_kind) {
            return require(stored->id() != 0) ? reference_to(stored->id()) : Type();
        }
        const Type outline = unlabelled_type(stored);
        return stored->id() == 0 ? outline : with_label(outline, stored->id());
    }

    Type unlabelled_type(const wire::Type* stored) {
        if (!require(stored->kind() <= static_cast<std::uint8_t>(TypeKind::set))) return {};
        const auto kind = static_cast<TypeKind>(stored->kind());
        if (is_scalar(kind)) return kind;
        if (!has_element(kind)) {
            std::vector<Field> fields;
            each(stored->fields(), [&](const wire::Field& field) {
                if (!error_) fields.push_back({name(field.name()), type(field.type())});
            });
            return kind == TypeKind::structure ? Type::structure(std::move(fields))
                                               : Type::variant(std::move(fields));
        }
        const Type element = type(stored->element());
        switch (kind) {
        case TypeKind::list:
            if (!require(stored->multi() <= static_cast<std::uint8_t>(Multi::map))) return {};
            return TypeAccess::list(element, static_cast<Multi>(stored->multi()));
        case TypeKind::set: return Type::set(element);
        case TypeKind::array: return Type::array(element, stored->size());
        case TypeKind::optional: return Type::optional(element);
        case TypeKind::map:
            if (!require(element.fields().size() == 2)) return {};
            return Type::map(element.fields()[0].type, element.fields()[1].type);
        default: return enumeration(*stored, element.kind());
        }
    }

    Type enumeration(const wire::Type& stored, TypeKind width) {
        std::vector<Enumerator> enumerators;
        each(stored.enumerators(), [&](const wire::Enumerator& named) {
            if (spend(schema_part_bytes)) {
                enumerators.push_back({name(named.name()), named.value()});
            }
        });
        return require(is_integer(width)) ? Type::enumeration(width, std::move(enumerators))
                                          : Type();
    }

    void declaration(const wire::Declaration& stored) {
        require(stored.role() <= static_cast<std::uint8_t>(Role::reader) &&
                stored.on_target_despawn() <= static_cast<std::uint8_t>(Cleanup::ignore));
        Declaration declared{static_cast<Role>(stored.role()), name(stored.name())};
        const Type outline = type(stored.type());
        if (!error_) {
            const Result<Type> resolved = resolve_references(outline);
            if (!resolved) return keep(resolved.error());
            declared.type = *resolved;
        }
        declared.options = {stored.exclusive(), stored.ordered(), stored.allow_self(),
                            static_cast<Cleanup>(stored.on_target_despawn()),
                            name(stored.aspect())};
        declared.relation = name(stored.relation());
        declared.module = name(stored.module_name());
        if (!error_) keep(schema_.declare(std::move(declared)));
    }

    const Limits& limits_;
    std::uint64_t room_;
    Schema schema_;
    std::optional<Error> error_;
};

Result<Metadata> read_notes(const wire::Header& stored, std::size_t header_size) {
    std::uint64_t bytes = 0;
    each(stored.metadata(),
         [&](const wire::Note& note) { bytes += size_of(note.key()) + size_of(note.value()); });
    if (bytes > header_size) return damaged("the metadata is bigger than the header");
    Metadata metadata;
    each(stored.metadata(), [&](const wire::Note& note) {
        metadata.emplace(read_text(note.key()), read_text(note.value()));
    });
    if (auto checked = check_metadata(metadata); !checked) {
        return damaged(checked.error().message());
    }
    return metadata;
}

} // namespace

Result<void> check_metadata(const Metadata& metadata) {
    std::size_t bytes = 0;
    for (const auto& [key, value] : metadata) {
        if (!is_utf8(key)) return invalid("the metadata key ", quote(key), " is not UTF-8");
        bytes += key.size() + value.size();
    }
    if (bytes <= max_metadata_bytes && metadata.size() <= max_metadata_entries) return {};
    return Error(ErrorCode::limit,
                 cat("the metadata has ", metadata.size(), " entries of ", bytes,
                     " bytes; the limits are ", max_metadata_entries, " and ", max_metadata_bytes));
}

Bytes write_header(const Header& header) {
    check_metadata(header.metadata).value();
    Builder out;
    std::vector<Offset<wire::Declaration>> declarations;
    for (const SchemaEntry& entry : SchemaAccess::entries(*header.schema)) {
        declarations.push_back(write_declaration(out, *entry.declaration));
    }
    std::vector<Offset<wire::Note>> notes;
    for (const auto& [key, value] : header.metadata) {
        const auto stored_key = write_bytes(out, key);
        notes.push_back(wire::CreateNote(out, stored_key, write_bytes(out, value)));
    }
    std::vector<Offset<wire::Module>> modules;
    for (const auto& [name, version] : header.schema->modules()) {
        modules.push_back(wire::CreateModule(out, out.CreateSharedString(name), version));
    }
    std::vector<wire::Block> blocks;
    blocks.reserve(header.blocks.size());
    for (const Header::BlockEntry& block : header.blocks) {
        blocks.emplace_back(block.checksum, block.stored_size, block.raw_size);
    }
    const auto declaration_list = write_list(out, declarations);
    const auto note_list = write_list(out, notes);
    const auto module_list = write_list(out, modules);
    const auto block_list = blocks.empty() ? Offset<flatbuffers::Vector<const wire::Block*>>()
                                           : out.CreateVectorOfStructs(blocks);
    out.Finish(wire::CreateHeader(out, header.schema->version(), declaration_list, note_list,
                                  header.state_hash, header.entities, block_list, module_list,
                                  header.origin_blocks));
    const auto* first = reinterpret_cast<const std::byte*>(out.GetBufferPointer());
    return {first, first + out.GetSize()};
}

Result<Header> read_header(ByteView bytes, const Limits& limits) {
    if (bytes.size() >= FLATBUFFERS_MAX_BUFFER_SIZE) return damaged("the header is too big");
    std::vector<std::uint64_t> aligned(bytes.size() / 8 + 1);
    copy_bytes(aligned.data(), bytes.data(), bytes.size());
    // A table takes four bytes or more, so only a header that reuses them can have more.
    flatbuffers::Verifier verifier(reinterpret_cast<const std::uint8_t*>(aligned.data()),
                                   bytes.size(), Type::max_depth * 2 + 4,
                                   static_cast<flatbuffers::uoffset_t>(bytes.size() / 4 + 1));
    if (!wire::VerifyHeaderBuffer(verifier)) return damaged("the header is malformed");
    const wire::Header& stored = *wire::GetHeader(aligned.data());

    STELE_LET(Schema schema, SchemaReader(limits).read(stored));
    STELE_LET(Metadata metadata, read_notes(stored, bytes.size()));
    Header header{std::make_shared<const Schema>(std::move(schema)), std::move(metadata),
                  stored.state_hash(), stored.entities()};
    if (stored.blocks() != nullptr) {
        // The verifier does not check that a list of structs is aligned.
        static_assert(sizeof(Header::BlockEntry) == sizeof(wire::Block));
        header.blocks.resize(stored.blocks()->size());
        copy_bytes(header.blocks.data(), stored.blocks()->Data(),
                   header.blocks.size() * sizeof(wire::Block));
    }
    header.origin_blocks = stored.origin_blocks();
    if (header.origin_blocks > header.blocks.size()) return damaged("the origins have no blocks");
    return header;
}

} // namespace stele::detail
