// A user's query, on a database in memory that holds only the tables that it reads.
//
// The database starts empty, and gets a table each time that SQLite misses one. So a table that the
// query reads is never left unfilled, as it would be by asking the authorizer, which is not told of
// one that is used only in `USING`. The user's text is only ever compiled or run under a
// `ReadOnlyGuard`.
#include <stele/sql.hpp>

#include "base/attempt.hpp"
#include "base/float_modes.hpp"
#include "base/text.hpp"
#include "sql/world_tables.hpp"

#include <sqlite3.h>

#include <algorithm>

namespace stele {

using namespace detail;

namespace {

constexpr const char* digits_collation = "digits";

int compare_digits(void*, int a_size, const void* a, int b_size, const void* b) {
    return a_size != b_size ? a_size - b_size : std::memcmp(a, b, static_cast<std::size_t>(a_size));
}

int authorize(void*, int action, const char* first, const char* second, const char*, const char*) {
    const auto among = [](const char* name, std::initializer_list<const char*> names) {
        return std::ranges::any_of(
            names, [&](const char* known) { return sqlite3_stricmp(name, known) == 0; });
    };
    bool allowed = action == SQLITE_SELECT || action == SQLITE_READ || action == SQLITE_RECURSIVE;
    if (action == SQLITE_FUNCTION) allowed = !among(second, {"load_extension", "fts3_tokenizer"});
    if (action == SQLITE_PRAGMA) {
        allowed = among(first, {"table_info", "table_xinfo", "table_list", "function_list"});
    }
    // SQLite asks this when it first meets `json_each`. It refuses a real update of it anyway.
    if (action == SQLITE_UPDATE) allowed = among(first, {"sqlite_master"});
    return allowed ? SQLITE_OK : SQLITE_DENY;
}

/// While it lives, the connection can only read.
class ReadOnlyGuard : NonCopyable {
  public:
    explicit ReadOnlyGuard(sqlite3* connection) : connection_(connection) {
        sqlite3_set_authorizer(connection_, authorize, nullptr);
    }
    ~ReadOnlyGuard() { sqlite3_set_authorizer(connection_, nullptr, nullptr); }

  private:
    sqlite3* connection_;
};

Error only_reads() { return invalid("a query can only read the world, as SELECT does"); }

Value result_value(sqlite3_stmt* statement, int column) {
    switch (sqlite3_column_type(statement, column)) {
    case SQLITE_NULL: return {};
    case SQLITE_INTEGER: return sqlite3_column_int64(statement, column);
    case SQLITE_FLOAT: return sqlite3_column_double(statement, column);
    default: return text_of(SqlRow(statement).bytes(column));
    }
}

class QueryRunner {
  public:
    QueryRunner(Database& database, const Snapshot& snapshot, std::string_view query)
        : database_(database), connection_(database.connection()), tables_(tables_of(snapshot)),
          query_(query) {}

    Result<SqlRows> answer(const Limits& limits) {
        STELE_TRY(configure());
        STELE_TRY(database_.writing([&] { return load(); }));
        const ReadOnlyGuard guard(connection_);
        const Statement statement = database_.prepare(query_.c_str());
        if (statement == nullptr) return failure();
        return collect(statement.get(), limits);
    }

  private:
    Result<void> configure() {
        // Or else a misspelt "name" would be taken for text.
        sqlite3_db_config(connection_, SQLITE_DBCONFIG_DQS_DML, 0, nullptr);
        sqlite3_limit(connection_, SQLITE_LIMIT_ATTACHED, 0);
        // Or else one such as `dbstat` would hide a type of its name.
        auto kept = table_functions;
        sqlite3_drop_modules(connection_, kept.data());
        sqlite3_create_collation(connection_, digits_collation, SQLITE_UTF8, nullptr,
                                 compare_digits);
        return database_.script("PRAGMA temp_store = MEMORY");
    }

    [[nodiscard]] bool failed() const { return sqlite3_errcode(connection_) != SQLITE_OK; }

    [[nodiscard]] Error failure() const {
        const int status = sqlite3_errcode(connection_);
        if (status == SQLITE_AUTH) return only_reads();
        if (status == SQLITE_NOMEM || status == SQLITE_TOOBIG) return database_.last_error();
        return invalid(with_advice(sqlite3_errmsg(connection_), tables_, named_));
    }

    [[nodiscard]] bool is_named(const WorldTable& table) const {
        return std::ranges::find(named_, &table) != named_.end();
    }

    /// The table that the query needs next, or null once it compiles.
    Result<const WorldTable*> check() {
        const ReadOnlyGuard guard(connection_);
        const char* rest = nullptr;
        const Statement statement = database_.prepare(query_.c_str(), &rest);
        if (failed()) {
            const WorldTable* table = missing_table(sqlite3_errmsg(connection_), tables_, named_);
            if (table == nullptr) return failure();
            return table;
        }
        if (statement == nullptr) {
            return invalid("the query is empty; try `SELECT * FROM ", tables_.back().name, "`");
        }
        if (sqlite3_stmt_readonly(statement.get()) == 0 ||
            sqlite3_column_count(statement.get()) == 0) {
            return only_reads();
        }
        if (sqlite3_bind_parameter_count(statement.get()) != 0) {
            return invalid("the query has a parameter, but nothing gives it a value");
        }
        if (database_.prepare(rest) != nullptr || failed()) {
            return invalid("a query is one statement only");
        }
        return nullptr;
    }

    /// Whether it is one pass over one table, for which an index costs more than it saves.
    bool is_one_scan() {
        const ReadOnlyGuard guard(connection_);
        const Statement plan = database_.prepare(cat("EXPLAIN QUERY PLAN ", query_).c_str());
        int loops = 0;
        while (plan != nullptr && sqlite3_step(plan.get()) == SQLITE_ROW) {
            const std::string_view step = text_of(SqlRow(plan.get()).bytes(3));
            if (step.starts_with("SCAN") || step.starts_with("SEARCH")) ++loops;
        }
        return loops == 1;
    }

    Result<void> load() {
        for (;;) {
            STELE_LET(const WorldTable* needed, check());
            if (needed == nullptr) break;
            STELE_TRY(needed->create(database_, digits_collation));
            named_.push_back(needed);
        }
        const bool indexed = !is_one_scan();
        for (const WorldTable* table : named_) {
            STELE_TRY(table->fill(database_));
            if (indexed) STELE_TRY(table->index(database_));
        }
        // A query that may ask SQLite what tables there are has to find them all.
        const std::string words = folded(query_);
        if (words.find("sqlite_") == std::string::npos &&
            words.find("pragma") == std::string::npos) {
            return {};
        }
        for (const WorldTable& table : tables_) {
            if (!is_named(table)) STELE_TRY(table.create(database_, digits_collation));
        }
        return {};
    }

    Result<SqlRows> collect(sqlite3_stmt* statement, const Limits& limits) const {
        SqlRows found;
        const int width = sqlite3_column_count(statement);
        for (int i = 0; i < width; ++i) {
            const char* name = sqlite3_column_name(statement, i);
            found.columns.emplace_back(name == nullptr ? "" : name);
        }
        std::uint64_t bytes = 0;
        int status = sqlite3_step(statement);
        for (; status == SQLITE_ROW; status = sqlite3_step(statement)) {
            std::vector<Value>& row = found.rows.emplace_back();
            row.reserve(found.columns.size());
            bytes += sizeof(std::vector<Value>) + found.columns.size() * sizeof(Value);
            for (int i = 0; i < width; ++i) {
                const Value& value = row.emplace_back(result_value(statement, i));
                if (value.kind() == Value::Kind::string) bytes += value.as_string().size();
            }
            if (bytes > limits.max_bytes) {
                return Error(ErrorCode::limit,
                             cat("the answer takes at least ", bytes,
                                 " bytes, but the limit max_bytes is ", limits.max_bytes));
            }
        }
        if (status != SQLITE_DONE) return failure();
        return found;
    }

    Database& database_;
    sqlite3* connection_;
    std::vector<WorldTable> tables_;
    std::string query_;
    /// Those that the query reads.
    std::vector<const WorldTable*> named_;
};

} // namespace

Result<SqlRows> sql(const Snapshot& snapshot, std::string_view query, const Limits& limits) {
    const StandardFloatModes modes;
    if (query.find('\0') != std::string_view::npos) return invalid("the query has a zero byte");
    return within_memory([&]() -> Result<SqlRows> {
        STELE_LET(Database database, Database::open({}, Database::Access::memory));
        return QueryRunner(database, snapshot, query).answer(limits);
    });
}

} // namespace stele
