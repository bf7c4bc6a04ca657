#include "cli/request/wide_forms.hpp"

#include "cli/request/shared_options.hpp"
#include "cli/request/work.hpp"

namespace zipper::cli {
namespace {

/// What a watch will have to read is not there yet.
constexpr int64_t kWatchBytes = 256 << 20;

void add_dimensions(Form& form, Pairs& dimensions) {
  form.add("dim", "NAME=SOURCE", dimensions, "Add columns from users=TABLE or provinces=FILE")
      .separated_by('=');
}

void add_timezone(Form& form, std::string& timezone) {
  form.add("timezone", "ZONE", timezone, "The zone that picks an instant's day, such as Asia/Shanghai");
}

void add_state_argument(Form& form, WideOptions& wide) {
  form.add("state", "STATE", wide.state, "The state's directory, created on first use")
      .positional()
      .required();
}

void add_wide_options(Form& form, WideOptions& wide) {
  add_timezone(form, wide.timezone);
  form.group("Running");
  form.flag("watch", wide.watch, "Keep reading complete new lines and files");
  form.add("interval", "TIME", wide.interval, "How often --watch looks, such as 5s, 500ms or 1m");
  form.add("retain", "AGE", wide.retain, "How long superseded versions are kept, such as 14d or 12h");
  add_dry_run(form, wide.dry_run);
  add_input_options(form, wide.input);
  add_output_options(form, wide.output);
  add_dimensions(form, wide.dimensions);
  form.rows_path = nullptr;
}

int64_t work_of(const WideOptions& wide, int64_t input_bytes) {
  return input_bytes + (wide.watch ? kWatchBytes : 0) +
         (wide.output.path.empty() ? 0 : text_bytes_in({wide.state}));
}

}  // namespace

void describe(Form& form, Enrich& enrich) {
  form.words("facts", "FACTS", enrich.facts.paths, "Files, or directories of files").positional().required();
  form.add("with", "TABLE", enrich.table, "The history table").required();
  form.add("on", "COLS", enrich.on, "The facts' columns that hold the table's key").required();
  form.add("at", "COL", enrich.at, "The facts' column that holds a date or a time").required();
  form.add("version", "N", enrich.version, "Read an older version of the table");
  form.add("columns", "COLS", enrich.columns, "Only these columns");
  // A job's shared keys describe the table's batches, not the facts.
  form.add("type", "COL:TYPE", enrich.types, "The type of a column of the facts").in_section_only();
  form.add("skip", "COLS", enrich.skip, "Columns of the facts to leave out");
  add_timezone(form, enrich.timezone);
  add_input_options(form, enrich.facts);
  add_output_options(form, enrich.output);
  add_open_end(form, enrich.open_end);
  form.work_bytes = [&enrich] { return text_bytes_in(enrich.facts.paths) + text_bytes_in({enrich.table}); };
}

void describe(Form& form, Dau& dau) {
  add_state_argument(form, dau.wide);
  form.words("logs", "LOG", dau.wide.input.paths, "App logs: files, or directories of files")
      .positional()
      .required();
  form.group("Job");
  form.add("field", "COL:PATH", dau.fields, "A column to keep, and where a record has it");
  form.add("type", "COL:TYPE", dau.types, "A kept column's type; by default string");
  form.add("page", "PATH", dau.page, "What only a page's record has; by default page");
  form.add("previous-page", "PATH", dau.previous_page,
           "What an entry page lacks; by default page.last_page_id");
  form.add("count", "devices|users", dau.count, "Whose first visit of a day is kept; by default devices");
  add_wide_options(form, dau.wide);
  form.work_bytes = [&dau] { return work_of(dau.wide, text_bytes_in(dau.wide.input.paths)); };
}

void describe(Form& form, Orders& orders) {
  add_state_argument(form, orders.wide);
  form.words("orders", "INPUT", orders.orders, "Orders: files, change logs or directories");
  form.words("details", "INPUT", orders.details, "Their details, likewise");
  form.group("Job");
  form.add("order-column", "COL:TYPE", orders.order_columns, "A column of the orders to keep");
  form.add("detail-column", "COL:TYPE", orders.detail_columns, "A column of the details to keep");
  form.add("order-source", "DB.TABLE", orders.order_source, "The orders' table in a mixed change log");
  form.add("detail-source", "DB.TABLE", orders.detail_source, "The details' table in a mixed change log");
  add_wide_options(form, orders.wide);
  form.work_bytes = [&orders] {
    return work_of(orders.wide, text_bytes_in(orders.orders) + text_bytes_in(orders.details));
  };
}

void add_view_options(Form& form, Export& command) {
  form.group("State of dau or orders");
  add_dimensions(form, command.dimensions);
  form.add("on", "DATE", command.on, "Only this day").in_section_only();
  form.add("count-by", "COLS", command.count_by, "Count the rows for each value of these columns");
  form.add("sum", "COL", command.sum, "With --count-by, also add up this column");
  form.flag("unmatched", command.unmatched, "The orders and details that still wait for the other side");
}

}  // namespace zipper::cli
