#include "cli/request/shared_options.hpp"

namespace zipper::cli {

void add_table_argument(Form& form, std::string& table) {
  form.add("table", "TABLE", table, "The table's directory").positional().required();
}

void add_dry_run(Form& form, bool& dry_run) {
  form.flag("dry-run", dry_run, "Report what would change, and change nothing");
}

void add_input_options(Form& form, InputOptions& input, const std::string& prefix) {
  form.group(prefix.empty() ? "Input" : "Input of OLD");
  form.add(prefix.empty() ? "input-format" : prefix + "format",
           "csv|hive|jsonl|parquet|orc|h5|maxwell|canal|debezium", input.format,
           "By default told from the extension and content");
  form.add(prefix + "delimiter", "CHAR", input.delimiter,
           "The field separator, such as ';', '\\t' or '\\001'");
  form.add(prefix + "encoding", "NAME", input.encoding,
           "Such as gbk; by default UTF-8 or the byte order mark's");
  form.add(prefix + "null", "TEXT", input.null_text, "The only spelling of NULL");
  form.add(prefix + "names", "COLS", input.names, "The columns of text that has no header");
  form.add(prefix + "rename", "FILE_NAME:TABLE_NAME", input.rename, "Read a column under another name");
  form.add(prefix + "source", "DB.TABLE", input.source, "The table to take from a mixed change log");
  form.add(prefix + "zero-dates", "refuse|null", input.zero_dates, "What to do with 0000-00-00");
  form.add(prefix + "date-order", "ymd|dmy|mdy", input.date_order, "How to read a date such as 03/04/2020");
  form.flag(prefix + "decimal-comma", input.decimal_comma, "Read 1,5 as one and a half");
  form.add(prefix + "rejects", "FILE", input.rejects, "Set bad rows aside in this file");
  form.add(prefix + "max-rejects", "N", input.max_rejects, "Refuse the input past this many bad rows");
}

void add_output_options(Form& form, OutputOptions& output) {
  form.group("Output");
  form.add("output", "OUT", output.path, "A file, or with a final / a directory of parts").also("-o");
  form.add("format", "csv|tsv|hive|jsonl|parquet|orc|h5", output.format,
           "By default told from the extension");
  const bool reads_text = form.find("delimiter") != nullptr;
  form.add("output-delimiter", "CHAR", output.delimiter, "The field separator to write")
      .also(reads_text ? "" : "--delimiter");
  form.flag("dates-as-text", output.dates_as_text, "Write start_date and end_date as strings");
  form.add("partition-by", "NAME=COL", output.partition_by, "Write Hive partitions, such as dt=end_date");
  form.flag("sort", output.sort, "Order the rows by key and start");
  form.rows_path = &output.path;
}

void add_open_end(Form& form, std::string& open_end) {
  form.add("open-end", "TEXT", open_end, "How text spells an open row's end: 9999-99-99, 99991231 or null");
}

void add_table_options(Form& form, TableOptions& settings, bool needs_key) {
  form.group("Table");
  form.add("key", "COLS", settings.key, "The columns that identify a row").is_required = needs_key;
  form.add("type", "COL:TYPE", settings.types,
           "bool, int32, int64, float64, decimal(p,s), string, binary, date or timestamp");
  form.add("effective", "COLS", settings.effective, "Date each row by the first of these that is not NULL");
  form.add("sequence", "COL", settings.sequence, "Orders a key's rows within one instant");
  form.add("ignore", "COLS", settings.ignore, "Stored, but a change in them starts no row");
  form.add("skip", "COLS", settings.skip, "Never stored");
  form.add("delete-when", "COL=VALUE", settings.delete_when, "Such a row deletes its key");
  form.add("timezone", "ZONE", settings.timezone,
           "The zone that picks an instant's day, such as Asia/Shanghai");
  add_open_end(form, settings.open_end);
  form.add("retain", "AGE", settings.retain, "How long superseded versions are kept, such as 14d or 12h");
}

void add_batch_options(Form& form, BatchOptions& batch) {
  form.group("Batch");
  form.add("date", "DATE", batch.date, "The day that the batch describes").required();
  form.add("batch", "ID", batch.id, "Tells apart several batches of one day; by default the date");
  form.flag("replace", batch.replace, "Swap the batch of this id, and keep all later ones");
  form.flag("snapshot", batch.snapshot, "The batch is the whole source: keys that it lacks are deleted");
  form.flag("allow-deletes", batch.allow_deletes, "Accept a snapshot that lacks many keys");
  form.flag("backfill", batch.backfill, "Accept a batch dated before a flat table's last day");
  form.add("changed-on", "COLS", batch.changed_on, "Keep only rows in which one of these falls on the date");
  form.flag("add-columns", batch.add_columns, "Accept columns that the table lacks");
  form.add("missing-as-null", "COLS", batch.missing_as_null, "Accept a batch that lacks these columns");
}

void add_flat_options(Form& form, FlatOptions& flat) {
  form.group("Flat table");
  form.add("start-column", "COL", flat.start_column, "Holds a row's first day; by default start_date");
  form.add("end-column", "COL", flat.end_column, "Holds a row's last day; by default end_date");
  form.flag("half-open", flat.half_open, "The end is the day after a row's last");
  form.flag("repair", flat.repair, "Mend overlaps and reversed rows, and report each change");
}

}  // namespace zipper::cli
