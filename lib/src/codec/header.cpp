#include "codec/header.hpp"

#include "types/layout.hpp"
#include "types/schema_access.hpp"
#include "types/text.hpp"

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
                            static_cast<std::uint32_t>(type.size()), enumerator_list);
}

Offset<wire::Declaration> write_declaration(Builder& out, const Declaration& declared) {
    const RelationOptions& options = declared.options;
    const auto name = out.CreateSharedString(declared.name);
    const auto type = write_type(out, declared.role == Role::reader ? Type() : declared.type);
    const auto unless_empty = [&](const std::string& text) {
        return text.empty() ? Offset<flatbuffers::String>() : out.CreateSharedString(text);
    };
    const auto aspect = unless_empty(options.aspect);
    const auto relation = unless_empty(declared.relation);
    return wire::CreateDeclaration(out, static_cast<std::uint8_t>(declared.role), name, type,
                                   aspect, options.exclusive, options.ordered, options.allow_self,
                                   static_cast<std::uint8_t>(options.on_target_despawn), relation);
}

Offset<flatbuffers::Vector<std::uint8_t>> write_bytes(Builder& out, std::string_view text) {
    return out.CreateVector(reinterpret_cast<const std::uint8_t*>(text.data()), text.size());
}

template <class List> std::string read_text(const List* list) {
    return list == nullptr ? std::string()
                           : std::string(reinterpret_cast<const char*>(list->Data()), list->size());
}

template <class List, class Visit> void each(const List* list, const Visit& visit) {
    for (flatbuffers::uoffset_t i = 0; list != nullptr && i < list->size(); ++i) {
        visit(*list->Get(i));
    }
}

/// Clears `ok` when the description is not whole. `Schema::declare` checks the rest.
Type read_type(const wire::Type* type, bool& ok) {
    ok = ok && type != nullptr && type->kind() <= static_cast<std::uint8_t>(TypeKind::set);
    if (!ok) return {};
    const auto kind = static_cast<TypeKind>(type->kind());
    if (is_scalar(kind)) return kind;
    if (!has_element(kind)) {
        std::vector<Field> fields;
        each(type->fields(), [&](const wire::Field& field) {
            fields.push_back({read_text(field.name()), read_type(field.type(), ok)});
        });
        return kind == TypeKind::structure ? Type::structure(std::move(fields))
                                           : Type::variant(std::move(fields));
    }
    const Type element = read_type(type->element(), ok);
    switch (kind) {
    case TypeKind::list: return Type::list(element);
    case TypeKind::set: return Type::set(element);
    case TypeKind::array: return Type::array(element, type->size());
    case TypeKind::optional: return Type::optional(element);
    case TypeKind::map:
        ok = ok && element.fields().size() == 2;
        return ok ? Type::map(element.fields()[0].type, element.fields()[1].type) : Type();
    default: {
        std::vector<Enumerator> enumerators;
        each(type->enumerators(), [&](const wire::Enumerator& named) {
            enumerators.push_back({read_text(named.name()), named.value()});
        });
        ok = ok && is_integer(element.kind());
        return ok ? Type::enumeration(element.kind(), std::move(enumerators)) : Type();
    }
    }
}

Result<void> read_declaration(const wire::Declaration& stored, Schema& schema) {
    bool ok = stored.role() <= static_cast<std::uint8_t>(Role::reader) &&
              stored.on_target_despawn() <= static_cast<std::uint8_t>(Cleanup::ignore);
    Type type = read_type(stored.type(), ok);
    if (!ok) return invalid("a type's description is not whole");
    RelationOptions options{stored.exclusive(), stored.ordered(), stored.allow_self(),
                            static_cast<Cleanup>(stored.on_target_despawn()),
                            read_text(stored.aspect())};
    return schema.declare({static_cast<Role>(stored.role()), read_text(stored.name()),
                           std::move(type), std::move(options), read_text(stored.relation())});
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
    std::vector<wire::Block> blocks;
    blocks.reserve(header.blocks.size());
    for (const Header::BlockEntry& block : header.blocks) {
        blocks.emplace_back(block.checksum, block.stored_size, block.raw_size);
    }
    const auto declaration_list = write_list(out, declarations);
    const auto note_list = write_list(out, notes);
    const auto block_list = blocks.empty() ? Offset<flatbuffers::Vector<const wire::Block*>>()
                                           : out.CreateVectorOfStructs(blocks);
    out.Finish(wire::CreateHeader(out, header.schema->version(), declaration_list, note_list,
                                  header.state_hash, header.entities, block_list));
    const auto* first = reinterpret_cast<const std::byte*>(out.GetBufferPointer());
    return {first, first + out.GetSize()};
}

Result<Header> read_header(ByteView bytes) {
    if (bytes.size() >= FLATBUFFERS_MAX_BUFFER_SIZE) return damaged("the header is too big");
    std::vector<std::uint64_t> aligned(bytes.size() / 8 + 1);
    copy_bytes(aligned.data(), bytes.data(), bytes.size());
    flatbuffers::Verifier verifier(reinterpret_cast<const std::uint8_t*>(aligned.data()),
                                   bytes.size(), Type::max_depth * 2 + 4);
    if (!wire::VerifyHeaderBuffer(verifier)) return damaged("the header is malformed");
    const wire::Header& stored = *wire::GetHeader(aligned.data());

    auto schema = std::make_shared<Schema>();
    schema->set_version(stored.schema_version());
    Result<void> declared;
    for (const bool readers : {false, true}) {
        each(stored.declarations(), [&](const wire::Declaration& declaration) {
            if (declared && (static_cast<Role>(declaration.role()) == Role::reader) == readers) {
                declared = read_declaration(declaration, *schema);
            }
        });
    }
    if (!declared) return damaged(declared.error().message());

    Header header{std::move(schema), {}, stored.state_hash(), stored.entities()};
    each(stored.metadata(), [&](const wire::Note& note) {
        header.metadata.emplace(read_text(note.key()), read_text(note.value()));
    });
    if (auto checked = check_metadata(header.metadata); !checked) {
        return damaged(checked.error().message());
    }
    if (stored.blocks() != nullptr) {
        // The verifier does not check that a list of structs is aligned.
        static_assert(sizeof(Header::BlockEntry) == sizeof(wire::Block));
        header.blocks.resize(stored.blocks()->size());
        copy_bytes(header.blocks.data(), stored.blocks()->Data(),
                   header.blocks.size() * sizeof(wire::Block));
    }
    return header;
}

} // namespace stele::detail
