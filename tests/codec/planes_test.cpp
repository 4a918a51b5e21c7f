// Rows are stored as byte planes, by code that works on sixteen rows and up to sixteen bytes at
// once.
#include "support/catch.hpp"

#include <stele/stele.hpp>

#include <random>

namespace test::planes {

TEST_CASE("rows of any size and number come back from a file", "[codec]") {
    std::mt19937 random(1);
    for (const std::size_t size :
         {1U, 2U, 3U, 4U, 5U, 8U, 9U, 15U, 16U, 17U, 21U, 33U, 128U, 129U}) {
        stele::Schema schema;
        schema.component("Row", stele::Type::structure(
                                    {{"bytes", stele::Type::array(stele::TypeKind::u8, size)}}));
        stele::World world(schema);
        std::vector<stele::Value> bytes(size);
        for (const std::size_t rows : {1U, 15U, 17U, 18U, 32U, 33U, 130U, 145U, 300U, 1100U}) {
            while (world.size() < rows) {
                for (stele::Value& byte : bytes) byte = random() % 256;
                world.add(world.spawn(), "Row",
                          stele::Value::object({{"bytes", stele::Value::list(bytes)}}));
            }
            CAPTURE(size, rows);
            CHECK(stele::from_bytes(*stele::to_bytes(world))->hash() == world.snapshot().hash());
        }
    }
}

} // namespace test::planes
