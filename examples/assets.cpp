// Saving what a game does not describe field by field: glm's types, and a pointer to an asset.
#include <stele/glm.hpp>
#include <stele/stele.hpp>

#include <glm/glm.hpp>
#include <glm/gtc/quaternion.hpp>

#include <cstdio>

struct Mesh {
    std::string name;
};
using Meshes = std::map<std::string, Mesh>;

// An address means nothing in the next run, so a mesh is saved by its name.
template <> struct stele::Adapter<const Mesh*> {
    static std::string save(const Mesh* mesh, Context) { return mesh == nullptr ? "" : mesh->name; }

    static Result<const Mesh*> load(const std::string& name, Context context) {
        if (name.empty()) return nullptr;
        const Meshes& meshes = context.get<Meshes>();
        const auto found = meshes.find(name);
        if (found == meshes.end()) return Error(ErrorCode::not_found, "there is no mesh " + name);
        return &found->second;
    }
};

struct Transform {
    glm::vec3 position{};
    glm::quat rotation{1, 0, 0, 0};
};
STELE_FIELDS(Transform, position, rotation);

struct Model {
    const Mesh* mesh = nullptr;
    glm::mat4 offset{1};
};
STELE_FIELDS(Model, mesh, offset);

int main() {
    stele::Schema schema;
    schema.component<Transform>("Transform").component<Model>("Model");

    Meshes meshes{{"barrel", {"barrel"}}};
    stele::World world(schema, {.context = &meshes});
    const stele::Entity barrel = world.spawn(Transform{{1, 2, 3}}, Model{&meshes["barrel"]});
    const std::vector<std::byte> save = stele::to_bytes(world).value();

    // Another run, whose meshes lie elsewhere.
    Meshes reloaded = meshes;
    stele::World next(schema, {.context = &reloaded});
    const stele::Result<stele::Snapshot> loaded = stele::from_bytes(save);
    if (!loaded || !next.restore(*loaded)) return 1;
    std::fputs(next.dump(barrel).c_str(), stdout);
    if (next.get<Model>(barrel)->mesh != &reloaded["barrel"]) return 1;

    // A run that lacks the mesh is told so, and its world stays as it was.
    Meshes none;
    stele::World last(schema, {.context = &none});
    const stele::Result<void> restored = last.restore(*loaded);
    if (restored) return 1;
    std::puts(restored.error().message().c_str());
}
