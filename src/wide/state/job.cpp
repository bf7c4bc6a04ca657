#include "wide/state/job.hpp"

#include <nlohmann/json.hpp>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "wide/state/wide_table.hpp"

namespace zipper {

using Json = nlohmann::json;

// The library finds these by argument-dependent lookup. The members' names are the stored format.
void to_json(Json& json, const Field& field) { json = Json::array({field.name, type_name(field.type)}); }
void from_json(const Json& json, Field& field) {
  field = {json.at(0), parse_type(json.at(1).get<std::string>())};
}
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(WideJob, kind, timezone, columns, detail_columns, counts_users, paths,
                                   page, previous_page)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(FileMark, offset, stamp, tail)

namespace {

std::string describe(const Schema& columns) {
  Names parts;
  for (const Field& field : columns) parts.push_back(printable(field.name) + ":" + type_name(field.type));
  return join(parts);
}

}  // namespace

WideJob job_of(const Contents& contents) { return Json::parse(contents.state).at("job"); }

FileMarks recent_marks_of(const Contents& contents) {
  return contents.state.empty() ? FileMarks() : Json::parse(contents.state).at("marks").get<FileMarks>();
}

void remember_job(const WideJob& job, const FileMarks& recent, Contents& contents) {
  const WideTable table(job);
  contents.kind = job.kind;
  contents.state = Json{{"job", job}, {"marks", recent}}.dump();
  contents.settings.timezone = job.timezone;
  contents.settings.open_end.clear();
  contents.columns.clear();
  for (const Field& field : table.schema) {
    contents.columns.push_back({static_cast<ColumnId>(contents.columns.size()), field.name, field.type});
  }
  contents.key.assign(table.key.begin(), table.key.end());
}

void require_same_job(const WideJob& job, const Version& version) {
  if (version.number == 0) return;
  const std::string state = printable(version.directory);
  if (version.contents.kind != job.kind) {
    fail(
        Exit::usage, "{} holds {}; give 'zipper {}' a directory of its own", state,
        is_wide(version.contents) ? "the state of 'zipper " + version.contents.kind + "'" : "a history table",
        job.kind);
  }
  const WideJob made = job_of(version.contents);
  const auto require = [&](std::string_view what, const std::string& then, const std::string& now) {
    if (then == now) return;
    fail(Exit::refused, "{} was made with {} {}, and this job has {}; use the first job, or a new state",
         state, what, then, now);
  };
  const auto counted = [](const WideJob& of) { return of.counts_users ? "users" : "devices"; };
  require("the columns", describe(made.columns), describe(job.columns));
  require("the details' columns", describe(made.detail_columns), describe(job.detail_columns));
  require("the fields", printable(join(made.paths)), printable(join(job.paths)));
  require("--page", quote(made.page), quote(job.page));
  require("--previous-page", quote(made.previous_page), quote(job.previous_page));
  require("--timezone", quote(made.timezone), quote(job.timezone));
  require("--count", counted(made), counted(job));
}

}  // namespace zipper
